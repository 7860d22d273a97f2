#include "genz/component/event_log.h"

const char *const flitsim_genz_fate_names[FATE_COUNT] = {
    [FATE_OPEN] = "open",   [FATE_HALTED] = "halted",   [FATE_ABANDONED] = "abandoned",
    [FATE_RESET] = "reset", [FATE_NO_SLOT] = "no-slot", [FATE_UNREPORTED] = "not-reported",
};

static bool take_allowance(struct genz_event_log *log, const struct sim *sim, enum genz_fate fate)
{
    if (log->zero_ps != sim->zero_ps) {
        log->zero_ps = sim->zero_ps;
        memset(log->kept, 0, sizeof(log->kept));
    }
    if (log->kept[fate] == (fate == FATE_OPEN ? GENZ_KEPT_HELD : GENZ_KEPT_UNHELD))
        return false;
    log->kept[fate]++;
    return true;
}

struct genz_life *flitsim_genz_log_life(struct genz_event_log *log, struct sim *sim,
                                        const char *component, const struct genz_event *event,
                                        enum genz_fate fate)
{
    if (!take_allowance(log, sim, fate))
        return NULL;

    struct genz_life *life = ARENA_NEW(&sim->arena, struct genz_life);
    if (life == NULL) {
        flitsim_halt_memory(sim);
        return NULL;
    }
    *life = (struct genz_life){
        .component = component,
        .event = *event,
        .fate = fate,
        .raised_ps = flitsim_now(sim),
        .ended_ps = fate == FATE_OPEN ? NEVER : flitsim_now(sim),
    };
    assert(log->life_count < GENZ_KEPT_LIVES); /* the boot ends only once */
    log->lives[log->life_count++] = life;
    return life;
}

void flitsim_genz_log_transmission(struct genz_life *life, struct sim *sim,
                                   const struct genz_transmission *transmission)
{
    if (life->sent++ == 0)
        life->transmissions =
            ARENA_ARRAY(&sim->arena, struct genz_transmission, GENZ_KEPT_TRANSMISSIONS);
    if (life->transmissions == NULL)
        flitsim_halt_memory(sim);
    else if (life->transmission_count < GENZ_KEPT_TRANSMISSIONS)
        life->transmissions[life->transmission_count++] = *transmission;
}
