/* The result of a simulation, in its several forms. */
#include "api/handles.h"
#include "report/summary.h"

enum flitsim_status flitsim_sim_result(flitsim_sim *sim, struct json_object **result,
                                       flitsim_error **err)
{
    if (sim->result == NULL || sim->is_result_stale) {
        json_object_put(sim->result);
        sim->result = flitsim_run_result(sim->run);
        sim->is_result_stale = false;
    }
    *result = sim->result;
    return *result != NULL ? FLITSIM_OK : flitsim_fail_memory(err);
}

/* `out` is the caller's pointer to write to. */
static enum flitsim_status result_for(flitsim_sim *sim, const char *function, const void *out,
                                      struct json_object **result, flitsim_error **err)
{
    TRY(flitsim_sim_check_turn(sim, function, err));
    if (out == NULL)
        return flitsim_refuse_null(function, err);
    return flitsim_sim_result(sim, result, err);
}

enum flitsim_status flitsim_sim_result_json(flitsim_sim *sim, const char **json,
                                            flitsim_error **err)
{
    struct json_object *result = NULL;

    TRY(result_for(sim, __func__, json, &result, err));
    json_object_get(result);
    json_object_put(sim->shown_json);
    sim->shown_json = result;
    *json = json_object_to_json_string_ext(result, JSON_C_TO_STRING_NOSLASHESCAPE);
    return *json != NULL ? FLITSIM_OK : flitsim_fail_memory(err);
}

enum flitsim_status flitsim_sim_result_text(flitsim_sim *sim, const char **text,
                                            flitsim_error **err)
{
    struct json_object *result = NULL;

    TRY(result_for(sim, __func__, text, &result, err));
    flitsim_text_free(&sim->shown_text);
    flitsim_summary(&sim->shown_text, result);
    *text = flitsim_text_string(&sim->shown_text);
    return sim->shown_text.failed ? flitsim_fail_memory(err) : FLITSIM_OK;
}

enum flitsim_status flitsim_sim_result_number(flitsim_sim *sim, const char *path, double *value,
                                              flitsim_error **err)
{
    struct json_object *result = NULL;

    TRY(result_for(sim, __func__, path != NULL ? value : NULL, &result, err));
    return flitsim_result_number(result, path, value, err);
}

enum flitsim_status flitsim_sim_passed(flitsim_sim *sim, bool *passed, flitsim_error **err)
{
    struct json_object *result = NULL;

    TRY(result_for(sim, __func__, passed, &result, err));
    *passed = sim->status == FLITSIM_OK && flitsim_result_is_good(result);
    return FLITSIM_OK;
}
