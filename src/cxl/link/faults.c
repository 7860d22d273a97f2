/* Errors that a port makes on purpose in the flits that it sends; and viral, which is one. */
#include "cxl/link/internal.h"

/* Two bits: the CRC is sure to find them, and they make no other protocol ID. */
#define DAMAGE 0x03U

#define LAST_BIT 0x80U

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

static void damage_crc(const struct port *port, uint8_t crc[2])
{
    unsigned damage = port->crc_damage != 0 ? port->crc_damage : DAMAGE;

    crc[0] ^= (uint8_t)damage;
    crc[1] ^= (uint8_t)(damage >> 8);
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

/* What an attacker does to a protocol flit. Its Ak and credits stay, and a flit that is dropped
 * leaves an LLCRD in its place, so that the link layer notices nothing. */
static void tamper(struct port *port, struct flit_record *flit)
{
    static const unsigned kept[] = { FLIT_AK, FLIT_REQ_CRD, FLIT_DATA_CRD, FLIT_RSP_CRD };
    struct ide *ide = port->ide;

    if (strikes(port, ALTERED_FLIT)) {
        flit->bytes[FLIT_PAYLOAD_BYTES - 1] ^= LAST_BIT;
    } else if (strikes(port, DROPPED_FLIT)) {
        memset(flit->bytes, 0, FLIT_PAYLOAD_BYTES);
        flit->bytes[0] = 1U << FIELD_LSB(FLIT_TYPE);
    } else if (ide->has_recording && strikes(port, REPLAYED_FLIT)) {
        memcpy(flit->bytes, ide->recording, FLIT_PAYLOAD_BYTES);
    } else if (!flit->all_data) {
        memcpy(ide->recording, flit->bytes, FLIT_PAYLOAD_BYTES);
        ide->has_recording = true;
    }

    uint64_t head[2] = { flitsim_load_le64(flit->bytes) };

    for (size_t i = 0; i < COUNT_OF(kept) && !flit->all_data; i++)
        flitsim_bits_set(head, kept[i], flitsim_bits_get(flit->head, kept[i]));
    flitsim_store_le64(flit->bytes, head[0]);
    flitsim_flit_seal(flit->bytes, port->link->crc16);
}

void flitsim_faults_apply(struct port *port, enum flit_protocol protocol, struct flit_record *flit,
                          struct flit_label *label)
{
    label->is_plain = false;
    if (port->ide != NULL && protocol == FLIT_OF_CACHEMEM &&
        !flitsim_bits_get(flit->head, FLIT_TYPE) &&
        flitsim_flit_intact(flit->bytes, port->link->crc16))
        tamper(port, flit);
    label->bad_crc = protocol == FLIT_OF_CACHEMEM && strikes(port, BAD_CRC);
    if (label->bad_crc)
        damage_crc(port, flit->bytes + FLIT_PAYLOAD_BYTES);
    if (protocol != FLIT_OF_IO && strikes(port, BAD_BIT)) {
        flit->bytes[CHUNK_BYTES - 1] ^= LAST_BIT;
        label->bad_crc = protocol == FLIT_OF_CACHEMEM;
    }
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
    bool signals = port->retry.viral != 0 && port->faults[BAD_CRC] > 0;

    memset(port->faults, 0, sizeof(port->faults));
    port->faults[BAD_CRC] = signals;
    port->io->bad_lcrcs = 0;
    note_faults(port);
}

static bool has_faults_left(const struct port *port)
{
    return port->has_faults || port->io->bad_lcrcs > 0;
}

const char *flitsim_faults_blame(const struct link *link)
{
    if (link->raw_end != NULL)
        return "the device's own CRCs or its retry may be at fault";
    if (link->config.bit_error_rate == 0)
        return "the event 'corrupt' spoils more in a row than retry can repair";
    if (has_faults_left(&link->ports[DOWN]) || has_faults_left(&link->ports[UP]))
        return "bit errors and the event 'corrupt' spoil more than retry can repair";
    return "the bit error rate is too high for retry to repair";
}

/* The peer asks for a replay of the bad flit, and the RETRY.Ack tells it (CXL 2.0 section 4.2.9).
 */
void flitsim_port_go_viral(struct port *port, uint16_t lds)
{
    if (!(lds & ~port->retry.viral) || !port->link->trained ||
        !flitsim_link_has_cachemem(port->link) ||
        (port->link->raw_end != NULL && port->direction == UP))
        return;
    port->retry.viral |= lds;
    port->llcrd_due_ps = flitsim_now(port->sim);
    flitsim_port_inject(port, BAD_CRC, 1);
}

void flitsim_port_end_viral(struct port *port, uint16_t lds)
{
    port->retry.viral &= (uint16_t)~lds;
    port->retry.peer_viral &= (uint16_t)~lds;
}
