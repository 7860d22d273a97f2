/* What the events of a scenario do to Gen-Z parts. */
#include "genz/faults/faults.h"
#include "scenario/genz/system.h"

void flitsim_do_cut(struct system *system, const struct event_spec *event)
{
    flitsim_genz_link_set_fault(system->genz_links[event->link], FAULT_CUT, event->verb == DO_CUT);
}

void flitsim_do_remove(struct system *system, const struct event_spec *event)
{
    flitsim_genz_set_absent(system->components[event->part].genz, event->verb == DO_REMOVE);
}

void flitsim_do_kill(struct system *system, const struct event_spec *event)
{
    flitsim_genz_manager_set_dead(system->components[event->part].genz_manager,
                                  event->verb == DO_KILL);
}

void flitsim_do_raise(struct system *system, const struct event_spec *event)
{
    struct genz_occurrence what = event->genz.occurrence;

    if (event->genz.culprit != NO_INDEX)
        what.culprit = flitsim_genz_own_gcid(system->components[event->genz.culprit].genz);
    flitsim_genz_undergo(system->components[event->part].genz, &what);
}

void flitsim_do_answer(struct system *system, const struct event_spec *event)
{
    flitsim_genz_memory_force(system->components[event->part].genz_memory,
                              (unsigned)event->genz.reason, event->genz.count);
}

void flitsim_do_spoil(struct system *system, const struct event_spec *event)
{
    flitsim_genz_memory_spoil(system->components[event->part].genz_memory, event->genz.address,
                              (unsigned)event->genz.reason);
}

void flitsim_do_lose(struct system *system, const struct event_spec *event)
{
    flitsim_genz_lose(system->components[event->part].genz, event->genz.packets, event->genz.count);
}

void flitsim_do_send(struct system *system, const struct event_spec *event)
{
    flitsim_genz_inject(&system->components[event->part].genz->interfaces[event->genz.port],
                        event->genz.packet, event->genz.packet_bytes);
}
