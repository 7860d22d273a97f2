#include "sim/sim.h"

#include "base/text.h"

struct violation *flitsim_violation(struct sim *sim, const char *check, const char *part,
                                    const char *format, ...)
{
    if (sim->violation_count >= KEPT_VIOLATIONS) {
        sim->violation_count++;
        return NULL;
    }

    struct text text = { 0 };
    va_list args;
    va_start(args, format);
    flitsim_text_vprintf(&text, format, args);
    va_end(args);

    const char *message = flitsim_arena_printf(&sim->arena, "%s", flitsim_text_string(&text));
    bool failed = message == NULL || text.failed;
    flitsim_text_free(&text);
    if (failed) {
        flitsim_halt_memory(sim);
        return NULL;
    }
    struct violation *violation = &sim->violations[sim->violation_count++];
    *violation = (struct violation){ check, part, message, NULL, flitsim_now(sim) };
    return violation;
}

void flitsim_halt(struct sim *sim, enum flitsim_status status, flitsim_error *error)
{
    assert(status != FLITSIM_OK);
    if (sim->status != FLITSIM_OK) {
        flitsim_error_free(error);
        return;
    }
    sim->status = status;
    sim->error = error;
    sim->clock.halted = true;
}

void flitsim_halt_memory(struct sim *sim)
{
    flitsim_error *error = NULL;

    flitsim_error_set_memory(&error);
    flitsim_halt(sim, FLITSIM_ERR_MEMORY, error);
}

void flitsim_excuse_line(struct sim *sim, uint64_t address)
{
    uint64_t *entry = flitsim_map_put(&sim->excused, address);

    if (entry != NULL)
        *entry = 1;
    else
        flitsim_halt_memory(sim);
}

void flitsim_sim_release(struct sim *sim)
{
    flitsim_map_free(&sim->excused);
    flitsim_error_free(sim->error);
    sim->error = NULL;
    flitsim_arena_free(&sim->arena);
}
