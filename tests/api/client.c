#include "api/client.h"

#include <stdlib.h>

void check_status(enum flitsim_status gave, flitsim_error *error, enum flitsim_status wanted,
                  const char *part, const char *call)
{
    if (gave != wanted || (error == NULL) != (gave == FLITSIM_OK))
        fail_msg("%s gives %d, not %d: %s", call, gave, wanted, flitsim_error_message(error));
    assert_contains(flitsim_error_message(error), part);
    flitsim_error_free(error);
}

flitsim_setup *setup_of(const char *text)
{
    flitsim_setup *setup = NULL;

    OK(flitsim_setup_from_text(text, NULL, &setup, &error));
    return setup;
}

flitsim_sim *boot(flitsim_setup *setup)
{
    flitsim_sim *sim = NULL;

    OK(flitsim_sim_new(setup, &sim, &error));
    flitsim_setup_free(setup);
    return sim;
}

flitsim_sim *expander(const char *path, const char *value)
{
    flitsim_setup *setup = setup_of(EXPANDER);

    if (path != NULL)
        OK(flitsim_setup_set(setup, path, value, &error));
    return boot(setup);
}

flitsim_memory *memory_of(flitsim_sim *sim, const char *workload)
{
    flitsim_memory *memory = NULL;

    OK(flitsim_sim_memory(sim, workload, &memory, &error));
    return memory;
}

double number(flitsim_sim *sim, const char *path)
{
    double value = 0;

    OK(flitsim_sim_result_number(sim, path, &value, &error));
    return value;
}

uint64_t count(flitsim_sim *sim, const char *path)
{
    return (uint64_t)number(sim, path);
}

uint64_t digest(flitsim_sim *sim)
{
    static const char key[] = "\"digest\":\"";
    const char *json = "";

    OK(flitsim_sim_result_json(sim, &json, &error));
    assert_contains(json, key);
    return strtoull(strstr(json, key) + strlen(key), NULL, 16);
}

bool finish(flitsim_sim *sim)
{
    bool passed = false;

    OK(flitsim_sim_run(sim, FLITSIM_END, &error));
    assert_true(flitsim_sim_is_over(sim));
    OK(flitsim_sim_passed(sim, &passed, &error));
    return passed;
}
