/* The life of a simulation: its boot, its time and its end. */
#include <stdlib.h>

#include "api/handles.h"
#include "report/usage.h"

#define MOST_ADDED_EVENTS 1024U

const char *flitsim_version(void)
{
    return FLITSIM_VERSION;
}

static void guard(void *owner, bool is_in_hook)
{
    ((flitsim_sim *)owner)->callback = is_in_hook ? CALLBACK_OTHER : CALLBACK_NONE;
}

static enum flitsim_status give_devices(void *context, const struct scenario *scenario,
                                        struct device_list *out, flitsim_error **err)
{
    (void)scenario;
    (void)err;
    *out = ((const flitsim_sim *)context)->devices;
    out->driver = (struct dock_driver){ .owner = context, .guard = guard };
    return FLITSIM_OK;
}

static enum flitsim_status boot(flitsim_sim *sim, const flitsim_setup *setup, flitsim_error **err)
{
    struct scenario_source source = *flitsim_setup_source(setup);

    source.spare_events = MOST_ADDED_EVENTS;
    TRY(flitsim_outputs_open(sim, setup, err));
    if (setup->observer.observe != NULL && !flitsim_sim_observe(sim, &setup->observer))
        return flitsim_fail_memory(err);
    if (!flitsim_hold_devices(setup, &sim->arena, &sim->devices))
        return flitsim_fail_memory(err);

    struct run_options options = { .watchers = sim->watchers,
                                   .find_devices = give_devices,
                                   .context = sim };

    TRY(flitsim_run_open(&source, &options, &sim->run, err));
    sim->system = flitsim_run_system(sim->run);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_sim_new(const flitsim_setup *setup, flitsim_sim **out,
                                    flitsim_error **err)
{
    if (setup == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;

    flitsim_sim *sim = calloc(1, sizeof(*sim));
    enum flitsim_status status = sim != NULL ? boot(sim, setup, err) : flitsim_fail_memory(err);

    if (status == FLITSIM_OK)
        *out = sim;
    else
        flitsim_sim_free(sim);
    return status;
}

enum flitsim_status flitsim_sim_open(const char *path, uint64_t seed, flitsim_sim **out,
                                     flitsim_error **err)
{
    const flitsim_setup setup = {
        .source = { .path = path, .seed = seed != FLITSIM_SCENARIO_SEED ? &seed : NULL },
    };

    if (path == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    return flitsim_sim_new(&setup, out, err);
}

void flitsim_sim_free(flitsim_sim *sim)
{
    if (sim == NULL || sim->callback != CALLBACK_NONE)
        return;
    json_object_put(sim->result);
    json_object_put(sim->shown_json);
    flitsim_text_free(&sim->shown_text);
    flitsim_error_free(sim->error);
    flitsim_run_free(sim->run);
    flitsim_arena_free(&sim->arena);
    free(sim);
}

/* Whose turn it is */

enum flitsim_status flitsim_sim_check_turn(const flitsim_sim *sim, const char *function,
                                           flitsim_error **err)
{
    if (UNLIKELY(sim == NULL))
        return flitsim_refuse_null(function, err);
    if (UNLIKELY(sim->callback != CALLBACK_NONE))
        return MISUSE(err, "%s() was called from inside a callback; call it once that has returned",
                      function);
    return FLITSIM_OK;
}

static enum flitsim_status repeat_error(const flitsim_sim *sim, flitsim_error **err)
{
    if (sim->status != FLITSIM_OK)
        flitsim_error_copy(err, sim->error);
    return sim->status;
}

enum flitsim_status flitsim_sim_admit(flitsim_sim *sim, const char *function, flitsim_error **err)
{
    TRY(flitsim_sim_check_turn(sim, function, err));
    TRY(repeat_error(sim, err));
    if (sim->system->end_ps != NEVER)
        return MISUSE(err,
                      "%s() was called after the run had ended; call it earlier, or keep the run "
                      "going with an external workload or a later 'until'",
                      function);
    sim->is_result_stale = true;
    return FLITSIM_OK;
}

/* Time */

/* `status` is that of a move, which has left any error in `sim`. */
RARELY_RUN static enum flitsim_status end_run(flitsim_sim *sim, enum flitsim_status status,
                                              flitsim_error **err)
{
    sim->is_over = sim->is_result_stale = true;
    if (status == FLITSIM_OK)
        status = flitsim_run_finish(sim->run, &sim->error);
    if (status == FLITSIM_OK)
        status = flitsim_outputs_commit(sim, &sim->error);
    sim->status = status;
    return repeat_error(sim, err);
}

static enum flitsim_status conclude_move(flitsim_sim *sim, enum flitsim_status status,
                                         flitsim_error **err)
{
    sim->is_result_stale = true;
    if (UNLIKELY(status != FLITSIM_OK || flitsim_run_is_over(sim->run)))
        return end_run(sim, status, err);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_sim_settle(flitsim_sim *sim, flitsim_error **err)
{
    const struct sim *inner = &sim->system->sim;

    if (LIKELY(inner->status == FLITSIM_OK))
        return FLITSIM_OK;
    if (sim->callback != CALLBACK_NONE) { /* the move that it is in ends the run */
        flitsim_error_copy(err, inner->error);
        return inner->status;
    }
    flitsim_error_copy(&sim->error, inner->error);
    return end_run(sim, inner->status, err);
}

enum flitsim_status flitsim_sim_move_to(flitsim_sim *sim, uint64_t until_ps, flitsim_error **err)
{
    if (UNLIKELY(sim->is_over))
        return until_ps < flitsim_sim_now_ps(sim) ? FLITSIM_OK : repeat_error(sim, err);

    enum flitsim_status status = flitsim_run_advance(sim->run, until_ps, &sim->error);

    /* Only now is all at rest: until then, callbacks could give it more to do. */
    if (UNLIKELY(until_ps == FLITSIM_END) && status == FLITSIM_OK) {
        flitsim_run_release(sim->run);
        status = flitsim_run_advance(sim->run, NEVER, &sim->error);
    }
    return conclude_move(sim, status, err);
}

enum flitsim_status flitsim_sim_run(flitsim_sim *sim, uint64_t until_ps, flitsim_error **err)
{
    TRY(flitsim_sim_check_turn(sim, __func__, err));
    return flitsim_sim_move_to(sim, until_ps, err);
}

enum flitsim_status flitsim_sim_advance(flitsim_sim *sim, uint64_t span_ps, flitsim_error **err)
{
    TRY(flitsim_sim_check_turn(sim, __func__, err));

    uint64_t now_ps = flitsim_sim_now_ps(sim);

    return flitsim_sim_move_to(sim, now_ps + min_u64(span_ps, FLITSIM_END - now_ps), err);
}

enum flitsim_status flitsim_sim_step(flitsim_sim *sim, uint64_t until_ps, bool *reached,
                                     flitsim_error **err)
{
    TRY(flitsim_sim_check_turn(sim, __func__, err));
    if (reached == NULL)
        return flitsim_refuse_null(__func__, err);
    if (!sim->is_over && flitsim_run_has_work(sim->run, until_ps)) {
        *reached = false;
        TRY(conclude_move(sim, flitsim_run_step(sim->run, until_ps, &sim->error), err));
    }
    *reached = sim->is_over || !flitsim_run_has_work(sim->run, until_ps);
    return *reached ? flitsim_sim_move_to(sim, until_ps, err) : FLITSIM_OK;
}

uint64_t flitsim_sim_now_ps(const flitsim_sim *sim)
{
    return sim != NULL ? flitsim_system_time_ps(sim->system, flitsim_reached_ps(sim->system)) : 0;
}

uint64_t flitsim_sim_next_ps(const flitsim_sim *sim)
{
    if (sim == NULL)
        return 0;
    return sim->is_over ? FLITSIM_END : flitsim_run_next_ps(sim->run);
}

bool flitsim_sim_is_over(const flitsim_sim *sim)
{
    return sim != NULL && sim->is_over;
}
