#include "cxl/io/mctp.h"

#define DMTF_VENDOR 0x1AB4U
#define PACKET_BYTES 64U /* MCTP's baseline */
#define MOST_BODY_BYTES (1 + sizeof(struct fm_message))

/* The first byte of a body (DMTF DSP0239). */
enum message_type {
    OF_FM_API = 7,
    OF_MAILBOX = 8,
};

/* In the header of the TLP. */
enum {
    MCTP_PAD_BYTES = FIELD(44, 2),
    MCTP_VERSION = FIELD(120, 4),
    MCTP_IS_FIRST = FIELD(103, 1),
    MCTP_IS_LAST = FIELD(102, 1),
    MCTP_SEQUENCE = FIELD(100, 2),
    MCTP_OWNS_TAG = FIELD(99, 1),
};

bool flitsim_is_mctp_packet(const struct tlp_header *header)
{
    return flitsim_is_message(header, MSG_VENDOR_1) && flitsim_tlp_has_data(header) &&
           flitsim_tlp_get(header, TLP_VENDOR) == DMTF_VENDOR;
}

void flitsim_mctp_send(struct mctp_end *end, const struct fm_message *message, uint64_t ready_ps)
{
    struct io_port *port = end->transactor->port;
    size_t body_bytes = 1 + flitsim_fm_bytes(message);
    uint8_t body[MOST_BODY_BYTES];

    body[0] = flitsim_fm_get(message, FM_OPCODE) >= FM_EVENT_NOTIFICATION ? OF_FM_API : OF_MAILBOX;
    memcpy(body + 1, message, body_bytes - 1);
    for (size_t at = 0; at < body_bytes; at += PACKET_BYTES) {
        size_t size_bytes = min_u64(body_bytes - at, PACKET_BYTES);
        size_t padded_bytes = round_up(size_bytes, DW_BYTES);
        struct tlp_header header =
            flitsim_tlp_message(port->setup.direction == DOWN ? ROUTE_BY_ID : ROUTE_TO_ROOT,
                                MSG_VENDOR_1, padded_bytes);

        flitsim_tlp_set(&header, TLP_VENDOR, DMTF_VENDOR);
        flitsim_tlp_set(&header, MCTP_PAD_BYTES, padded_bytes - size_bytes);
        flitsim_tlp_set(&header, MCTP_VERSION, 1);
        flitsim_tlp_set(&header, MCTP_IS_FIRST, at == 0);
        flitsim_tlp_set(&header, MCTP_IS_LAST, at + size_bytes == body_bytes);
        flitsim_tlp_set(&header, MCTP_SEQUENCE, at / PACKET_BYTES % 4);
        flitsim_tlp_set(&header, MCTP_OWNS_TAG, flitsim_fm_is(message, FM_REQUEST));

        struct io_parcel *parcel = flitsim_io_parcel_new(port, header);

        if (parcel == NULL)
            return;
        memset(parcel->tlp.payload, 0, padded_bytes);
        memcpy(parcel->tlp.payload, body + at, size_bytes);
        flitsim_io_post(end->transactor, parcel, ready_ps);
    }
}

/* A message that is too long, or lacks its start, is dropped. Returns whether one is whole. */
static bool add_packet(struct mctp_end *end, const struct tlp *tlp)
{
    size_t size_bytes =
        flitsim_tlp_payload_bytes(&tlp->header) - flitsim_tlp_get(&tlp->header, MCTP_PAD_BYTES);

    if (flitsim_tlp_get(&tlp->header, MCTP_IS_FIRST))
        end->body_bytes = 0;
    else if (end->body_bytes == 0)
        return false;
    if (end->body_bytes + size_bytes > MOST_BODY_BYTES) {
        end->body_bytes = 0;
        return false;
    }
    memcpy(end->body + end->body_bytes, tlp->payload, size_bytes);
    end->body_bytes += size_bytes;
    return flitsim_tlp_get(&tlp->header, MCTP_IS_LAST);
}

static bool take(struct io_service *service, struct io_parcel *parcel)
{
    struct mctp_end *end = CONTAINER_OF(service, struct mctp_end, service);
    struct sim *sim = end->transactor->sim;
    struct fm_message message;

    if (!flitsim_is_mctp_packet(&parcel->tlp.header))
        return false;
    if (end->body == NULL)
        end->body = ARENA_ARRAY(&sim->arena, uint8_t, MOST_BODY_BYTES);
    if (end->body == NULL)
        flitsim_halt_memory(sim);

    bool is_whole = end->body != NULL && add_packet(end, &parcel->tlp);
    size_t body_bytes = end->body_bytes;

    flitsim_io_release(end->transactor->port, parcel);
    if (!is_whole)
        return true;
    end->body_bytes = 0;
    if ((end->body[0] == OF_FM_API || end->body[0] == OF_MAILBOX) &&
        flitsim_fm_read(&message, end->body + 1, body_bytes - 1))
        end->receive(end, &message);
    return true;
}

void flitsim_mctp_init(struct mctp_end *end, struct transactor *transactor,
                       void (*receive)(struct mctp_end *end, struct fm_message *message))
{
    end->service.take = take;
    end->transactor = transactor;
    end->receive = receive;
    flitsim_io_add_service(transactor, &end->service);
}
