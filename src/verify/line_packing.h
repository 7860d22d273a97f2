/* A line's state in few bits: a number for each agent, and one for the Home agent with the memory.
 * With values of one bit, each is below 2^31. */
#ifndef FLITSIM_VERIFY_LINE_PACKING_H
#define FLITSIM_VERIFY_LINE_PACKING_H

#include "verify/line.h"

/* Each field is listed once, for both directions: a plain one with its width, or a slot with its
 * width and the first event that it can hold. */
#define AGENT_FIELDS(PLAIN, SLOT)             \
    PLAIN(agent->state, 5)                    \
    PLAIN(agent->access, 3)                   \
    PLAIN(agent->value, value_bits)           \
    SLOT(agent->d2h_request, 4, RD_CURR)      \
    SLOT(agent->d2h_response, 3, RSP_I_HIT_I) \
    SLOT(agent->d2h_data, 2, LINE_DATA)       \
    PLAIN(agent->d2h_value, value_bits)       \
    SLOT(agent->h2d_request, 2, SNP_DATA)     \
    SLOT(agent->h2d_response, 4, GO_I)        \
    SLOT(agent->h2d_data, 2, DATA)            \
    PLAIN(agent->h2d_value, value_bits)       \
    PLAIN(sharer, 1)                          \
    PLAIN(snooped, 1)

#define HOST_FIELDS(PLAIN, SLOT)                    \
    PLAIN(line->home.requester, REQUESTER_BITS)     \
    PLAIN(line->home.state, 5)                      \
    PLAIN(line->home.owned, 1)                      \
    PLAIN(line->home.promised, 2)                   \
    PLAIN(line->home.has_data, 1)                   \
    PLAIN(line->home.saving, 1)                     \
    PLAIN(line->home_value, value_bits)             \
    PLAIN(line->memory.value, value_bits)           \
    PLAIN(line->memory.view, 2)                     \
    PLAIN(line->memory.device_bias, 1)              \
    PLAIN(exchange, 5)                              \
    PLAIN(line->memory.request_meta, 2)             \
    PLAIN(line->memory.carried, value_bits)         \
    SLOT(line->memory.forward, 2, MEM_READ_FORWARD) \
    PLAIN(line->memory.forward_meta, 2)

/* The requester is lowest, for those who rename agents. */
#define REQUESTER_BITS 3U

/* The memory's request or reply is one field: zero, a request, or from here on a reply. */
#define FIRST_REPLY_CODE 16U

_Static_assert(CACHE_STATE_COUNT <= 32 && HOME_STATE_COUNT <= 32 && REQUEST_COUNT < 16 &&
                   LINE_DATA - RSP_I_HIT_I < 8 && DATA - GO_I < 16 &&
                   CACHE_EVENT_COUNT - FIRST_MEM_REQUEST < FIRST_REPLY_CODE &&
                   MOST_LINE_AGENTS <= 1U << REQUESTER_BITS,
               "a field is too narrow");

static inline uint8_t flitsim_slot_code(uint8_t event, unsigned first)
{
    return (uint8_t)(event == NO_EVENT ? 0 : event - first + 1);
}

static inline uint8_t flitsim_slot_event(unsigned code, unsigned first)
{
    return (uint8_t)(code == 0 ? NO_EVENT : code + first - 1);
}

static inline uint8_t flitsim_shift_out(uint64_t *bits, unsigned width)
{
    uint8_t field = (uint8_t)(*bits & ((1U << width) - 1));

    *bits >>= width;
    return field;
}

#define PACK_PLAIN(field, width)        \
    bits |= (uint64_t)(field) << shift; \
    shift += (width);
#define PACK_SLOT(field, width, first) PACK_PLAIN(flitsim_slot_code(field, first), width)
#define UNPACK_PLAIN(field, width) (field) = flitsim_shift_out(&bits, width);
#define UNPACK_SLOT(field, width, first) \
    (field) = flitsim_slot_event(flitsim_shift_out(&bits, width), first);

static inline uint64_t flitsim_pack_agent(const struct line *line, unsigned index,
                                          unsigned value_bits)
{
    const struct line_agent *agent = &line->agents[index];
    uint64_t sharer = line->home.sharers >> index & 1;
    uint64_t snooped = line->home.snooped >> index & 1;
    uint64_t bits = 0;
    unsigned shift = 0;

    AGENT_FIELDS(PACK_PLAIN, PACK_SLOT)
    assert(shift <= 28 + 3 * value_bits);
    return bits;
}

static inline uint64_t flitsim_pack_host(const struct line *line, unsigned value_bits)
{
    unsigned exchange = line->memory.reply != NO_EVENT
                            ? FIRST_REPLY_CODE + line->memory.reply - CMP
                            : flitsim_slot_code(line->memory.request, FIRST_MEM_REQUEST);
    uint64_t bits = 0;
    unsigned shift = 0;

    HOST_FIELDS(PACK_PLAIN, PACK_SLOT)
    assert(shift <= 28 + 3 * value_bits);
    return bits;
}

/* NO_AGENT in the states that have no requester, where the field is zero. */
static inline unsigned flitsim_packed_requester(uint64_t host)
{
    unsigned requester = flitsim_shift_out(&host, REQUESTER_BITS);
    unsigned state = flitsim_shift_out(&host, 5);

    return state == HOME_IDLE || state == SNOOP_FILTER ? NO_AGENT : requester;
}

/* This comes before the agents. */
static inline void flitsim_unpack_host(struct line *line, uint64_t bits, unsigned value_bits)
{
    unsigned exchange = 0;

    HOST_FIELDS(UNPACK_PLAIN, UNPACK_SLOT)
    line->home.sharers = line->home.snooped = 0;
    line->memory.request = line->memory.reply = NO_EVENT;
    if (exchange >= FIRST_REPLY_CODE)
        line->memory.reply = (uint8_t)(exchange - FIRST_REPLY_CODE + CMP);
    else
        line->memory.request = flitsim_slot_event(exchange, FIRST_MEM_REQUEST);
}

static inline void flitsim_unpack_agent(struct line *line, unsigned index, uint64_t bits,
                                        unsigned value_bits)
{
    struct line_agent *agent = &line->agents[index];
    uint64_t sharer = 0;
    uint64_t snooped = 0;

    AGENT_FIELDS(UNPACK_PLAIN, UNPACK_SLOT)
    line->home.sharers |= sharer << index;
    line->home.snooped |= snooped << index;
}

#endif
