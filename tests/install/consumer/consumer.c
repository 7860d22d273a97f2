/* A user's program, which sees only the public header and the shared library. It prints the result
 * of the example `slowdown` for a trace. */
#include <flitsim/flitsim.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    flitsim_setup *setup = NULL;
    flitsim_sim *sim = NULL;
    flitsim_error *error = NULL;
    const char *json = NULL;

    if (argc != 2)
        return 2;

    bool is_done = flitsim_setup_from_example("slowdown", &setup, &error) == FLITSIM_OK &&
                   flitsim_setup_set_trace(setup, argv[1], &error) == FLITSIM_OK &&
                   flitsim_sim_new(setup, &sim, &error) == FLITSIM_OK &&
                   flitsim_sim_run(sim, FLITSIM_END, &error) == FLITSIM_OK &&
                   flitsim_sim_result_json(sim, &json, &error) == FLITSIM_OK;

    if (is_done)
        puts(json);
    else
        fprintf(stderr, "%s\n", flitsim_error_message(error));
    flitsim_error_free(error);
    flitsim_sim_free(sim);
    flitsim_setup_free(setup);
    return is_done ? 0 : 1;
}
