/* One end of the way by which a switch reaches the management of a device: MCTP packets in
 * vendor-defined messages (DMTF DSP0238).
 *
 * Not modelled: endpoint IDs, which stay null, and MCTP's control messages. */
#ifndef FLITSIM_CXL_IO_MCTP_H
#define FLITSIM_CXL_IO_MCTP_H

#include "cxl/io/transactor.h"
#include "cxl/wire/fm_api.h"

struct mctp_end {
    struct io_service service;
    struct transactor *transactor;
    /* It may change the message, which lasts until it returns. */
    void (*receive)(struct mctp_end *end, struct fm_message *message);

    uint8_t *body; /* so far; made on first use */
    size_t body_bytes;
};

/* `end` is zeroed. */
void flitsim_mctp_init(struct mctp_end *end, struct transactor *transactor,
                       void (*receive)(struct mctp_end *end, struct fm_message *message));

void flitsim_mctp_send(struct mctp_end *end, const struct fm_message *message, uint64_t ready_ps);

bool flitsim_is_mctp_packet(const struct tlp_header *header);

#endif
