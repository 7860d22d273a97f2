/* What the events of a scenario do to Gen-Z parts. */
#include "genz/faults/faults.h"
#include "scenario/genz/system.h"

void flitsim_do_remove(struct system *system, const struct event_spec *event)
{
    flitsim_genz_set_absent(system->components[event->part].genz, true);
}

void flitsim_do_insert(struct system *system, const struct event_spec *event)
{
    flitsim_genz_set_absent(system->components[event->part].genz, false);
}

void flitsim_do_kill(struct system *system, const struct event_spec *event)
{
    flitsim_genz_manager_set_dead(system->components[event->part].genz_manager, true);
}

void flitsim_do_revive(struct system *system, const struct event_spec *event)
{
    flitsim_genz_manager_set_dead(system->components[event->part].genz_manager, false);
}

uint32_t flitsim_system_gcid(const struct system *system, size_t index, unsigned nth)
{
    const struct genz_component *component = system->components[index].genz;
    uint64_t sid = component->config->multi_subnet
                       ? flitsim_genz_core(component, CORE_SID)
                       : system->scenario->components[index].genz.wishes.sid;

    if ((flitsim_genz_core(component, CORE_CIDS_VALID) >> nth & 1) == 0)
        return GENZ_NO_GCID;
    return flitsim_genz_gcid(sid, flitsim_genz_core(component, flitsim_genz_cid_field(nth)));
}

void flitsim_do_raise(struct system *system, const struct event_spec *event)
{
    struct genz_occurrence what = event->genz.occurrence;

    if (event->genz.culprit != NO_INDEX)
        what.culprit = flitsim_system_gcid(system, event->genz.culprit, 0);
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
