/* A flit as the link holds it: on the wire, and in the retry buffer.
 *
 * The packer always decides real slots. Only a link that needs them also turns the slots into
 * bytes, which the receiver then goes by alone. */
#ifndef FLITSIM_CXL_LINK_FLIT_RECORD_H
#define FLITSIM_CXL_LINK_FLIT_RECORD_H

#include "cxl/wire/flit.h"

struct flit_record {
    /* Slot 0 of a control flit; the header of a protocol flit; zeros for an all-data flit. */
    uint64_t head[2];
    uint64_t finished; /* a tally of the messages that end in this flit */
    uint8_t bytes[FLIT_BYTES];
    bool all_data;
};

static inline bool flitsim_is_retry_flit(const uint64_t head[2])
{
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);

    return flitsim_bits_get(head, FLIT_TYPE) &&
           (kind == RETRY_IDLE || kind == RETRY_FRAME || kind == RETRY_REQ || kind == RETRY_ACK);
}

static inline void flitsim_control_flit(struct flit_record *flit, enum control_kind kind)
{
    flit->head[0] = 0;
    flit->head[1] = 0;
    flit->all_data = false;
    flit->finished = 0;
    flitsim_bits_set(flit->head, FLIT_TYPE, 1);
    flitsim_bits_set(flit->head, CONTROL_KIND, kind);
}

#endif
