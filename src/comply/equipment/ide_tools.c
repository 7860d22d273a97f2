#include "comply/equipment/ide_tools.h"

#include "comply/equipment/link_station.h"
#include "comply/trial.h"

static struct port *port_of(const struct station *at)
{
    return &at->trial->system->links[at->subject.slot->link]->ports[DOWN];
}

void flitsim_refresh_keys(struct station *at)
{
    flitsim_link_rekey(port_of(at)->link);
}

void flitsim_send_by_wrong_key(struct station *at)
{
    port_of(at)->ide->sender.stream.keys.state = flitsim_random_next(at->random);
    flitsim_refresh_keys(at);
}

void flitsim_spoil_mac(struct station *at, enum mac_fault fault, unsigned delay_flits)
{
    flitsim_ide_inject(&port_of(at)->ide->sender, fault, delay_flits);
}

void flitsim_tamper(struct station *at, enum link_fault fault)
{
    flitsim_port_inject(port_of(at), fault, 1);
}

const char *flitsim_needs_ide(const struct subject *subject)
{
    return subject->link == NULL || subject->link->config.ide == IDE_NONE ||
                   subject->spec->kind == COMPONENT_SWITCH
               ? "a device with IDE"
               : flitsim_needs_cachemem_link(subject);
}

const char *flitsim_needs_ide_memory(const struct subject *subject)
{
    const char *needed = flitsim_needs_ide(subject);

    return needed != NULL ? needed : flitsim_needs_memory(subject);
}
