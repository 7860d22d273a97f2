#include "cxl/link/training.h"

/* The symbols */

#define K28_5 0xBCU
#define ALL_RATES 0x1FU /* even a slower part offers them until the negotiation is over */
#define KNOWS_MODIFIED 3U
#define TS1 UINT64_C(0x4A4A)
#define TS2 UINT64_C(0x4545)
#define ALTERNATE_PROTOCOL 2U
#define CXL_VENDOR 0x1E98U

enum flex_bus_bit {
    FLEX_PCIE = 1 << 0,
    FLEX_IO = 1 << 1,
    FLEX_MEM = 1 << 2,
    FLEX_CACHE = 1 << 3,
    FLEX_CXL_2_0 = 1 << 4,
    FLEX_MULTI_LOGICAL = 1 << 8,
    FLEX_BYPASS = 1 << 10,
    FLEX_RETIMER_1_AWARE = 1 << 12,
    FLEX_RETIMER_2_AWARE = 1 << 14,
};

static const struct {
    enum cxl_protocol protocol;
    enum flex_bus_bit bit;
} protocol_bits[] = { { PROTOCOL_IO, FLEX_IO },
                      { PROTOCOL_MEM, FLEX_MEM },
                      { PROTOCOL_CACHE, FLEX_CACHE } };

static const uint32_t aware_bits[] = { 0, FLEX_RETIMER_1_AWARE,
                                       FLEX_RETIMER_1_AWARE | FLEX_RETIMER_2_AWARE };

static struct ordered_set standard_set(uint64_t identifier, bool knows_modified)
{
    struct ordered_set set = { { 0, identifier * UINT64_C(0x0001000100010001) } };

    flitsim_bits_set(set.bits, TS_COMMA, K28_5);
    flitsim_bits_set(set.bits, TS_RATES, ALL_RATES);
    flitsim_bits_set(set.bits, TS_MODIFIED, knows_modified ? KNOWS_MODIFIED : 0);
    flitsim_bits_set(set.bits, TS_IDENTIFIER, identifier);
    return set;
}

/* A standard one, unless both ends negotiate. */
static struct ordered_set modified_set(const struct ltssm *ltssm, uint64_t identifier,
                                       uint32_t flex_bus)
{
    struct ordered_set set = standard_set(identifier, ltssm->negotiates);

    if (!ltssm->negotiates)
        return set;
    set.bits[1] = 0;
    flitsim_bits_set(set.bits, TS_USAGE, ALTERNATE_PROTOCOL);
    flitsim_bits_set(set.bits, TS_COMMON_CLOCK, ltssm->offers_bypass);
    flitsim_bits_set(set.bits, TS_VENDOR, CXL_VENDOR);
    flitsim_bits_set(set.bits, TS_FLEX_BUS, flex_bus);
    return set;
}

static bool is_modified(const struct ordered_set *set)
{
    return flitsim_bits_get(set->bits, TS_USAGE) == ALTERNATE_PROTOCOL &&
           flitsim_bits_get(set->bits, TS_VENDOR) == CXL_VENDOR;
}

static uint32_t flex_bus_of(const struct ordered_set *set)
{
    return is_modified(set) ? (uint32_t)flitsim_bits_get(set->bits, TS_FLEX_BUS) : 0;
}

void flitsim_retimers_mark(struct ordered_set *set, unsigned retimers, bool cxl_aware)
{
    if (flitsim_bits_get(set->bits, TS_IDENTIFIER) == TS2)
        flitsim_bits_set(set->bits, TS_RETIMERS, (1U << retimers) - 1);
    else if (cxl_aware && is_modified(set))
        flitsim_bits_set(set->bits, TS_FLEX_BUS, flex_bus_of(set) | aware_bits[retimers]);
}

/* The negotiation */

static uint32_t own_offer(const struct ltssm *ltssm)
{
    if (ltssm->needs_2_0 && !(ltssm->received_offer & FLEX_CXL_2_0))
        return FLEX_PCIE;

    uint32_t offer = FLEX_PCIE | (ltssm->own.version == CXL_2_0 ? FLEX_CXL_2_0 : 0) |
                     (ltssm->own.multi_logical ? FLEX_MULTI_LOGICAL : 0) |
                     (ltssm->offers_bypass ? FLEX_BYPASS : 0);

    for (size_t i = 0; i < COUNT_OF(protocol_bits); i++)
        offer |= ltssm->own.protocols & protocol_bits[i].protocol ? protocol_bits[i].bit : 0;
    return offer;
}

bool flitsim_ltssm_retimers_mismatch(const struct ltssm *ltssm)
{
    return ltssm->negotiates && (aware_bits[ltssm->retimers] & ~ltssm->received_offer) != 0;
}

/* PCIe or CXL, but not both. A retimer that does not know CXL needs its sync headers. */
static uint32_t choice(const struct ltssm *ltssm)
{
    uint32_t shared = own_offer(ltssm) & ltssm->received_offer;

    if (!(shared & FLEX_IO))
        return ltssm->negotiates ? FLEX_PCIE : 0;
    return shared &
           ~(uint32_t)(FLEX_PCIE | (flitsim_ltssm_retimers_mismatch(ltssm) ? FLEX_BYPASS : 0));
}

struct abilities flitsim_ltssm_mode(const struct ltssm *ltssm)
{
    struct abilities mode = { .version = ltssm->enabled & FLEX_CXL_2_0 ? CXL_2_0 : CXL_1_1,
                              .multi_logical = (ltssm->enabled & FLEX_MULTI_LOGICAL) != 0 };

    for (size_t i = 0; i < COUNT_OF(protocol_bits); i++)
        mode.protocols |= ltssm->enabled & protocol_bits[i].bit ? protocol_bits[i].protocol : 0;
    return mode;
}

bool flitsim_ltssm_bypasses(const struct ltssm *ltssm)
{
    return (ltssm->enabled & FLEX_BYPASS) != 0;
}

/* The machine */

enum end {
    HOST = 1,
    DEVICE = 2,
    EITHER = HOST | DEVICE,
};

enum note {
    NO_NOTE,
    NOTE_PARTNER,
    NOTE_OFFER,
    NOTE_AND_CHOOSE,
    NOTE_CHOICE,
};

enum answer {
    SILENCE,
    SEND_POLL,
    SEND_OFFER,
    SEND_CHOICE,
    SEND_SPEED_CHANGE,
};

static const struct row {
    enum end end;
    enum ltssm_state state;
    enum ltssm_event event;
    enum ltssm_state next;
    enum note note;
    enum answer answer;
} rows[] = {
    /* clang-format off */
    { HOST,   LTSSM_DETECT,   ON_PARTNER,    LTSSM_POLLING,  NO_NOTE,         SEND_POLL },
    { DEVICE, LTSSM_DETECT,   ON_TS2,        LTSSM_POLLING,  NOTE_PARTNER,    SEND_POLL },
    { HOST,   LTSSM_POLLING,  ON_TS2,        LTSSM_LANENUM,  NOTE_PARTNER,    SEND_OFFER },
    { DEVICE, LTSSM_POLLING,  ON_TS1,        LTSSM_LANENUM,  NOTE_OFFER,      SEND_OFFER },
    { HOST,   LTSSM_LANENUM,  ON_TS1,        LTSSM_COMPLETE, NOTE_AND_CHOOSE, SEND_CHOICE },
    { DEVICE, LTSSM_LANENUM,  ON_TS2,        LTSSM_COMPLETE, NOTE_CHOICE,     SEND_CHOICE },
    { HOST,   LTSSM_COMPLETE, ON_WRONG_ECHO, LTSSM_DETECT,   NO_NOTE,         SILENCE },
    { HOST,   LTSSM_COMPLETE, ON_TS2,        LTSSM_RECOVERY, NO_NOTE,         SEND_SPEED_CHANGE },
    { DEVICE, LTSSM_COMPLETE, ON_TS1,        LTSSM_RECOVERY, NO_NOTE,         SILENCE },

    { EITHER, LTSSM_RECOVERY, ON_LOCK,       LTSSM_L0,       NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L0,       ON_RETRAIN,    LTSSM_RECOVERY, NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L0,       ON_L1,         LTSSM_L1,       NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L0,       ON_L2,         LTSSM_L2,       NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L1,       ON_RETRAIN,    LTSSM_RECOVERY, NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L2,       ON_PERST,      LTSSM_DETECT,   NO_NOTE,         SILENCE },

    { EITHER, LTSSM_POLLING,  ON_LOSS,       LTSSM_DETECT,   NO_NOTE,         SILENCE },
    { EITHER, LTSSM_LANENUM,  ON_LOSS,       LTSSM_DETECT,   NO_NOTE,         SILENCE },
    { EITHER, LTSSM_COMPLETE, ON_LOSS,       LTSSM_DETECT,   NO_NOTE,         SILENCE },
    { EITHER, LTSSM_RECOVERY, ON_LOSS,       LTSSM_DETECT,   NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L0,       ON_LOSS,       LTSSM_DETECT,   NO_NOTE,         SILENCE },
    { EITHER, LTSSM_L1,       ON_LOSS,       LTSSM_DETECT,   NO_NOTE,         SILENCE },
    /* clang-format on */
};

/* Returns the row that it took, or NULL. */
static const struct row *step(struct ltssm *ltssm, enum ltssm_event event)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (row->end & (ltssm->is_host ? HOST : DEVICE) && row->state == ltssm->state &&
            row->event == event) {
            ltssm->state = row->next;
            return row;
        }
    }
    return NULL;
}

static void take_note(struct ltssm *ltssm, enum note note, const struct ordered_set *set)
{
    if (note == NOTE_PARTNER) {
        ltssm->negotiates =
            ltssm->own.protocols != 0 && flitsim_bits_get(set->bits, TS_MODIFIED) == KNOWS_MODIFIED;
        ltssm->retimers = (unsigned)__builtin_popcountll(flitsim_bits_get(set->bits, TS_RETIMERS));
    }
    if (note == NOTE_OFFER || note == NOTE_AND_CHOOSE)
        ltssm->received_offer = flex_bus_of(set);
    if (note == NOTE_AND_CHOOSE)
        ltssm->enabled = choice(ltssm);
    if (note == NOTE_CHOICE)
        ltssm->enabled = flex_bus_of(set) & own_offer(ltssm);
}

static struct ordered_set make_answer(const struct ltssm *ltssm, enum answer answer)
{
    switch (answer) {
    case SEND_POLL:
        return standard_set(TS2, ltssm->own.protocols != 0);
    case SEND_OFFER:
        return modified_set(ltssm, TS1, own_offer(ltssm));
    case SEND_CHOICE:
        return modified_set(ltssm, TS2, ltssm->enabled);
    default:
        return standard_set(TS1, false);
    }
}

void flitsim_ltssm_step(struct ltssm *ltssm, enum ltssm_event event)
{
    (void)step(ltssm, event);
}

struct ordered_set flitsim_ltssm_begin(struct ltssm *host)
{
    const struct row *row = step(host, ON_PARTNER);

    assert(row != NULL);
    return make_answer(host, row->answer);
}

static enum ltssm_event event_of(const struct ltssm *ltssm, const struct ordered_set *set)
{
    if (flitsim_bits_get(set->bits, TS_IDENTIFIER) == TS1)
        return ON_TS1;
    return ltssm->state == LTSSM_COMPLETE && flex_bus_of(set) != ltssm->enabled ? ON_WRONG_ECHO
                                                                                : ON_TS2;
}

bool flitsim_ltssm_hear(struct ltssm *ltssm, struct ordered_set *set)
{
    const struct row *row = step(ltssm, event_of(ltssm, set));

    if (row == NULL)
        return false;
    take_note(ltssm, row->note, set);
    if (row->answer != SILENCE)
        *set = make_answer(ltssm, row->answer);
    return row->answer != SILENCE;
}
