/* Flaws in how the link layers start, retry and end their flits. */
#include "cxl/flaws/wire.h"

/* Without bytes, no reserved bit is ever set. */
static bool refuse_reserved(struct wire_filter *filter, struct wire_flit *flit)
{
    struct port *port = flitsim_flawed_port(filter);
    uint64_t header = flitsim_load_le64(flit->bytes);

    if (port->link->shape.bytes && !port->peer_announced &&
        flitsim_wire_protocol(flit) == FLIT_OF_CACHEMEM &&
        flitsim_flit_intact(flit->bytes, port->link->crc16) &&
        flitsim_bits_get(&header, CONTROL_KIND) == INIT_PARAM && flit->bytes[CHUNK_BYTES - 1] != 0)
        flitsim_port_notify(port, NOTICE_ILLEGAL_FLIT);
    return true;
}

WIRE_FLAW(strict_init_param, .inbound = refuse_reserved)

/* Only a retry that follows another in vain is cut short, so the link still recovers from most. */
static bool skip_frame(struct wire_filter *filter, struct wire_flit *flit)
{
    struct retry *retry = &flitsim_flawed_port(filter)->retry;

    (void)flit;
    if (retry->sequence == RETRY_REQ && retry->num_retry == 1 && retry->frames_sent == 1)
        retry->frames_sent++;
    return true;
}

WIRE_FLAW(four_frames, .outbound = skip_frame)

static bool forget_retries(struct wire_filter *filter, struct wire_flit *flit)
{
    struct retry *retry = &flitsim_flawed_port(filter)->retry;

    (void)flit;
    if (retry->state == RETRY_LOCAL_NORMAL)
        retry->num_retry = 0;
    return true;
}

WIRE_FLAW(endless_retry, .inbound = forget_retries)

static void forget_retrains(struct wire_filter *filter, enum ltssm_state state)
{
    struct retry *retry = &flitsim_flawed_port(filter)->retry;

    (void)state;
    retry->num_phy_reinit = (unsigned)min_u64(retry->num_phy_reinit, 1);
}

WIRE_FLAW(endless_reinit, .entered = forget_retrains)

static bool stop_at_tlp(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)flit;
    flitsim_flawed_port(filter)->io->ends_on_tlp = false;
    return true;
}

WIRE_FLAW(no_idle_after_tlp, .outbound = stop_at_tlp)

#define UNCHECKED_CRC_BITS 3U

static bool overlook_low_bits(struct wire_filter *filter, struct wire_flit *flit)
{
    const struct link *link = flitsim_flawed_port(filter)->link;

    if (!link->shape.bytes || flitsim_wire_protocol(flit) != FLIT_OF_CACHEMEM)
        return true;
    for (unsigned bits = 0; bits <= UNCHECKED_CRC_BITS; bits++) {
        flit->bytes[FLIT_PAYLOAD_BYTES] ^= (uint8_t)bits;
        if (flitsim_flit_intact(flit->bytes, link->crc16))
            break;
        flit->bytes[FLIT_PAYLOAD_BYTES] ^= (uint8_t)bits;
    }
    return true;
}

WIRE_FLAW(short_crc, .inbound = overlook_low_bits)

static const struct fitted_flaw flaws[] = {
    WIRE_ROW("short-crc", short_crc, "checks only 14 bits of each flit's CRC"),
    WIRE_ROW("strict-init-param", strict_init_param,
             "logs an error for reserved bits in INIT.Param"),
    WIRE_ROW("four-frames", four_frames,
             "sends only four RETRY.Frame flits before a second RETRY.Req in a row"),
    WIRE_ROW("endless-retry", endless_retry,
             "clears NUM_RETRY at each RETRY.Ack, and so never retrains"),
    WIRE_ROW("endless-reinit", endless_reinit,
             "counts NUM_PHY_REINIT only to 1, and so never gives up"),
    WIRE_ROW("no-idle-after-tlp", no_idle_after_tlp,
             "sends nothing after a TLP that ends with its flit"),
};

const struct flaw_list flitsim_link_layer_flaws = FLAW_LIST(flaws);
