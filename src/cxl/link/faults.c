/* Errors that a port makes on purpose in the flits that it sends; and viral, which is one. */
#include "cxl/link/internal.h"

/* Two bits: the CRC is sure to find them, and they make no other protocol ID. */
#define DAMAGE 0x03U

static void note_faults(struct port *port)
{
    port->has_faults = false;
    for (size_t fault = 0; fault < LINK_FAULTS; fault++)
        port->has_faults |= port->faults[fault] > 0;
}

static bool strikes(struct port *port, enum link_fault fault)
{
    if (port->faults[fault] == 0)
        return false;
    port->faults[fault]--;
    return true;
}

static void damage_id(struct port *port, uint8_t id[PROTOCOL_ID_BYTES])
{
    if (strikes(port, BAD_ID_BYTE)) {
        id[0] ^= DAMAGE;
    } else if (strikes(port, BAD_ID)) {
        id[0] ^= DAMAGE;
        id[1] ^= DAMAGE;
    } else if (!flitsim_link_has_cachemem(port->link) && strikes(port, UNEXPECTED_ID)) {
        id[0] = id[1] = flitsim_protocol_id(FLIT_OF_CACHEMEM, false);
    }
}

void flitsim_faults_apply(struct port *port, enum flit_protocol protocol, struct flit_record *flit,
                          struct flit_label *label)
{
    label->is_plain = false;
    label->bad_crc = protocol == FLIT_OF_CACHEMEM && strikes(port, BAD_CRC);
    if (label->bad_crc)
        flit->bytes[FLIT_PAYLOAD_BYTES] ^= DAMAGE;
    if (protocol == FLIT_OF_ALMP && strikes(port, BAD_ALMP))
        flit->bytes[0] ^= DAMAGE;
    damage_id(port, label->id);
    note_faults(port);
}

void flitsim_port_inject(struct port *port, enum link_fault fault, uint64_t count)
{
    uint64_t *left = fault == BAD_LCRC ? &port->io->bad_lcrcs : &port->faults[fault];

    *left = max_u64(*left, count);
    port->link->futile_repairs = 0;
    note_faults(port);
    flitsim_mux_wake(port->link);
}

/* A bad CRC that is to signal viral stays. */
void flitsim_faults_clear(struct port *port)
{
    bool signals = port->retry.viral && port->faults[BAD_CRC] > 0;

    memset(port->faults, 0, sizeof(port->faults));
    port->faults[BAD_CRC] = signals;
    port->io->bad_lcrcs = 0;
    note_faults(port);
}

/* The peer asks for a replay of the bad flit, and the RETRY.Ack tells it (CXL 2.0 section 4.2.9).
 */
void flitsim_port_go_viral(struct port *port)
{
    if (port->retry.viral || !port->link->trained || !flitsim_link_has_cachemem(port->link))
        return;
    port->retry.viral = true;
    port->llcrd_due_ps = flitsim_now(port->sim);
    flitsim_port_inject(port, BAD_CRC, 1);
}
