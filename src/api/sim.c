/* The public handle of a simulation. */
#include <flitsim/flitsim.h>

#include <stdlib.h>

#include "study/run.h"

struct flitsim_sim {
    struct run *run;
    struct json_object *result; /* owns the text that was handed out last */
};

static enum flitsim_status refuse_null(const char *function, flitsim_error **err)
{
    return flitsim_fail(err, FLITSIM_ERR_USAGE, NOWHERE, "%s() was given a null pointer", function);
}

const char *flitsim_version(void)
{
    return FLITSIM_VERSION;
}

enum flitsim_status flitsim_sim_open(const char *path, uint64_t seed, flitsim_sim **out,
                                     flitsim_error **err)
{
    struct scenario_source source = { .path = path,
                                      .seed = seed != FLITSIM_SCENARIO_SEED ? &seed : NULL };
    struct run *run = NULL;

    if (path == NULL || out == NULL)
        return refuse_null(__func__, err);
    *out = NULL;
    TRY(flitsim_run_open(&source, &(struct run_options){ 0 }, &run, err));
    *out = calloc(1, sizeof(**out));
    if (*out == NULL) {
        flitsim_run_free(run);
        return flitsim_fail_memory(err);
    }
    (*out)->run = run;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_sim_run(flitsim_sim *sim, uint64_t until_ps, flitsim_error **err)
{
    if (sim == NULL)
        return refuse_null(__func__, err);
    while (flitsim_run_has_work(sim->run, until_ps))
        TRY(flitsim_run_step(sim->run, until_ps, err));
    return FLITSIM_OK;
}

enum flitsim_status flitsim_sim_result_json(flitsim_sim *sim, const char **json,
                                            flitsim_error **err)
{
    if (sim == NULL || json == NULL)
        return refuse_null(__func__, err);
    json_object_put(sim->result);
    sim->result = flitsim_run_result(sim->run);
    *json = sim->result == NULL
                ? NULL
                : json_object_to_json_string_ext(sim->result, JSON_C_TO_STRING_NOSLASHESCAPE);
    return *json != NULL ? FLITSIM_OK : flitsim_fail_memory(err);
}

void flitsim_sim_free(flitsim_sim *sim)
{
    if (sim == NULL)
        return;
    json_object_put(sim->result);
    flitsim_run_free(sim->run);
    free(sim);
}
