#include "comply/ide_tools.h"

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

void flitsim_stay_awake(struct station *at)
{
    flitsim_test_write(at, AT_DEVICE, PCIE_ASPM_L1, 0);
    (void)flitsim_fill_memory(at, 1);
    flitsim_test_sleep(at, 5 * US);
}

/* Retry would send a spoilt flit again unharmed. The link of a logical device is no host's. */
const char *flitsim_needs_ide(const struct subject *subject)
{
    if (flitsim_needs_memory(subject) != NULL || subject->link->config.ide == IDE_NONE)
        return "a device with CXL.mem and IDE";
    if (subject->spec->whole != NO_INDEX)
        return "a device with IDE that is not a logical device";
    return subject->link->config.bit_error_rate > 0 ? "a link without bit errors" : NULL;
}
