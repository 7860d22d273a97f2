#include "cxl/link/credits.h"

#include "cxl/wire/flit.h"

/* CXL.mem has no requests going up, and no responses without data going down. */
#define NO_CHANNEL CHANNEL_COUNT

/* The channels that each credit field serves, by their direction. */
static const struct {
    unsigned field;
    uint8_t cache[DIRECTION_COUNT];
    uint8_t mem[DIRECTION_COUNT];
} fields[] = {
    { FLIT_REQ_CRD, { H2D_REQ, D2H_REQ }, { M2S_REQ, NO_CHANNEL } },
    { FLIT_DATA_CRD, { H2D_DATA, D2H_DATA }, { M2S_RWD, S2M_DRS } },
    { FLIT_RSP_CRD, { H2D_RSP, D2H_RSP }, { NO_CHANNEL, S2M_NDR } },
};

/* What each value of a field gives to either protocol. */
static const uint8_t cache_credits[2 * CREDIT_MEM] = { CREDIT_COUNTS };
static const uint8_t mem_credits[2 * CREDIT_MEM] = { [CREDIT_MEM] = CREDIT_COUNTS };

bool flitsim_credits_are_owed(const struct credits *credits, struct shape inbound)
{
    uint32_t owed = 0;

    FOR_EACH_CHANNEL (channel, inbound)
        owed |= credits->owed[channel];
    return owed > 0;
}

uint64_t flitsim_credits_repay(struct credits *credits, struct shape inbound)
{
    uint64_t header = 0;

#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        unsigned cache = fields[i].cache[inbound.direction];
        unsigned mem = fields[i].mem[inbound.direction];

        if (!flitsim_shape_has(inbound, cache) && !flitsim_shape_has(inbound, mem))
            continue;
        bool is_mem =
            !flitsim_shape_has(inbound, cache) ||
            (flitsim_shape_has(inbound, mem) && credits->owed[mem] > credits->owed[cache]);
        unsigned channel = is_mem ? mem : cache;
        uint64_t code = flitsim_credit_code(credits->owed[channel]);

        credits->owed[channel] -= flitsim_credit_count(code);
        credits->granted[channel] += flitsim_credit_count(code);
        header |= (code | (is_mem & (code != 0)) * CREDIT_MEM) << FIELD_LSB(fields[i].field);
    }
    return header;
}

void flitsim_credits_collect(struct credits *credits, struct shape outbound, uint64_t header)
{
#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        uint64_t field = flitsim_bits_get(&header, fields[i].field);
        unsigned cache = fields[i].cache[outbound.direction];
        unsigned mem = fields[i].mem[outbound.direction];

        if (flitsim_shape_has(outbound, mem))
            credits->usable[mem] += mem_credits[field];
        if (flitsim_shape_has(outbound, cache))
            credits->usable[cache] += cache_credits[field];
    }
}
