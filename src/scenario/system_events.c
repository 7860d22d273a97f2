/* Does each event of a scenario when its time comes. */
#include "scenario/genz/system.h"

typedef void action(struct system *system, const struct event_spec *event);

static action *const actions[DO_COUNT] = {
    [DO_CUT] = flitsim_do_cut,       [DO_RESTORE] = flitsim_do_cut,
    [DO_REMOVE] = flitsim_do_remove, [DO_INSERT] = flitsim_do_remove,
    [DO_KILL] = flitsim_do_kill,     [DO_REVIVE] = flitsim_do_kill,
    [DO_RAISE] = flitsim_do_raise,   [DO_ANSWER] = flitsim_do_answer,
    [DO_SPOIL] = flitsim_do_spoil,   [DO_LOSE] = flitsim_do_lose,
    [DO_SEND] = flitsim_do_send,
};

static void fire(struct timer *timer)
{
    struct scheduled_event *event = CONTAINER_OF(timer, struct scheduled_event, timer);
    struct sim *sim = &event->system->sim;

    actions[event->spec->verb](event->system, event->spec);
    if (++event->done < event->spec->repeat)
        flitsim_timer_set(&sim->clock, timer, flitsim_now(sim) + event->spec->every_ps);
}

/* Those of the boot are done at once, since a manager's first step is due already. */
void flitsim_system_start_events(struct system *system, bool of_boot)
{
    for (size_t i = 0; i < system->scenario->event_count; i++) {
        const struct event_spec *spec = &system->scenario->events[i];
        struct scheduled_event *event = &system->events[i];

        if (spec->at_boot != of_boot)
            continue;
        *event = (struct scheduled_event){ flitsim_timer(fire), system, spec, 0 };
        if (of_boot)
            fire(&event->timer);
        else
            flitsim_timer_set(&system->sim.clock, &event->timer, system->sim.zero_ps + spec->at_ps);
    }
}
