/* One port's link credits (CXL 2.0 section 4.2.2). A credit is room for one message, with its
 * data, in the receiver's queue for that channel. */
#ifndef FLITSIM_CXL_LINK_CREDITS_H
#define FLITSIM_CXL_LINK_CREDITS_H

#include "cxl/wire/flit.h"

/* Stands for the two channels that a credit field can name but that do not exist. */
#define NO_CHANNEL CHANNEL_COUNT

struct credits {
    /* For the channels that the port sends. */
    uint32_t usable[CHANNEL_COUNT + 1];

    /* For those that it receives. */
    uint32_t buffers[CHANNEL_COUNT];  /* none for a protocol that the link does not carry */
    uint32_t occupied[CHANNEL_COUNT]; /* by messages that the part has not released */
    uint32_t owed[CHANNEL_COUNT + 1]; /* free again, which the peer does not know yet */
    uint32_t owed_total;
};

/* The CXL.cache and the CXL.mem channel that each credit field serves, by the direction of
 * those channels. */
static const struct credit_field {
    unsigned field;
    uint8_t channels[DIRECTION_COUNT][2];
} flitsim_credit_fields[] = {
    { FLIT_REQ_CRD, { { H2D_REQ, M2S_REQ }, { D2H_REQ, NO_CHANNEL } } },
    { FLIT_DATA_CRD, { { H2D_DATA, M2S_RWD }, { D2H_DATA, S2M_DRS } } },
    { FLIT_RSP_CRD, { { H2D_RSP, NO_CHANNEL }, { D2H_RSP, S2M_NDR } } },
};

static inline void flitsim_credits_owe(struct credits *credits, enum channel channel,
                                       uint32_t count)
{
    credits->owed[channel] += count;
    credits->owed_total += count;
}

/* Returns credit fields for a flit header, which pay back as much as they can for the channels
 * that arrive in `inbound`. Of two protocols, the one that is owed more gets the field. */
static inline uint64_t flitsim_credits_repay(struct credits *credits, enum direction inbound)
{
    uint64_t header = 0;

#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(flitsim_credit_fields); i++) {
        const uint8_t *channels = flitsim_credit_fields[i].channels[inbound];
        bool mem = credits->owed[channels[1]] > credits->owed[channels[0]];
        uint32_t *owed = &credits->owed[channels[mem]];
        uint64_t field = mem * CREDIT_MEM | flitsim_credit_code(*owed);

        *owed -= flitsim_credit_count(field);
        credits->owed_total -= flitsim_credit_count(field);
        header |= field << FIELD_LSB(flitsim_credit_fields[i].field);
    }
    return header;
}

/* Takes the credits in a flit header, for the channels that leave in `outbound`. */
static inline void flitsim_credits_collect(struct credits *credits, enum direction outbound,
                                           uint64_t header)
{
#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(flitsim_credit_fields); i++) {
        uint64_t field = flitsim_bits_get(&header, flitsim_credit_fields[i].field);
        unsigned channel = flitsim_credit_fields[i].channels[outbound][field / CREDIT_MEM];

        credits->usable[channel] += flitsim_credit_count(field);
    }
}

#endif
