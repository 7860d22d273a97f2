/* Where one access spent its time. The parts that it passes note this beside the messages; it
 * is no part of the protocol, and nothing that a part decides depends on it. */
#ifndef FLITSIM_SIM_JOURNEY_H
#define FLITSIM_SIM_JOURNEY_H

#include <string.h>

#include "base/common.h"

/* In the order of an access's way. A WAIT is time behind other work, and is near zero in an idle
 * system. */
enum stage {
    STAGE_TRANSLATION_WAIT,
    STAGE_CACHE_WAIT,
    STAGE_CACHE,
    STAGE_ORDER_WAIT, /* behind an earlier access to the same line */
    STAGE_TAG_WAIT,
    STAGE_RETRY_WAIT, /* until the transmission that is answered; or behind one that was lost */
    STAGE_HOST,
    STAGE_DOWN_WAIT,
    STAGE_DOWN,
    STAGE_SWITCHES,
    STAGE_SOCKET,
    STAGE_SNOOPS,
    STAGE_DEVICE_WAIT,
    STAGE_MEDIA_WAIT,
    STAGE_MEDIA,
    STAGE_DEVICE,
    STAGE_UP_WAIT,
    STAGE_UP,
    STAGE_COUNT,
};

struct stage_info {
    const char *name;  /* in results */
    const char *label; /* for people */
    bool is_wait;
};

extern const struct stage_info flitsim_stages[STAGE_COUNT];

struct journey {
    uint64_t reached_ps; /* the time up to which `spent_ps` accounts */
    uint64_t spent_ps[STAGE_COUNT];
};

static inline void flitsim_journey_begin(struct journey *journey, uint64_t now_ps)
{
    /* In two halves, because gcc clears a block this large with a slow string instruction. */
    memset(journey->spent_ps, 0, sizeof(uint64_t[STAGE_COUNT / 2]));
    journey->reached_ps = now_ps;
    memset(journey->spent_ps + STAGE_COUNT / 2, 0, sizeof(uint64_t[(STAGE_COUNT + 1) / 2]));
}

/* The access was in `stage` from its previous mark until `until_ps`. */
static inline void flitsim_journey_mark(struct journey *journey, enum stage stage,
                                        uint64_t until_ps)
{
    journey->spent_ps[stage] += until_ps - journey->reached_ps;
    journey->reached_ps = until_ps;
}

static inline void flitsim_stages_add(uint64_t *restrict sums_ps, const uint64_t *restrict spent_ps)
{
#pragma GCC unroll 32
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        sums_ps[stage] += spent_ps[stage];
}

/* The access has waited for `leader` to arrive, and so shared the end of its way. */
static inline void flitsim_journey_follow(struct journey *journey, const struct journey *leader)
{
    uint64_t left_ps = leader->reached_ps - journey->reached_ps;

    for (size_t stage = STAGE_COUNT; stage-- > 0;) {
        uint64_t shared_ps = min_u64(left_ps, leader->spent_ps[stage]);
        journey->spent_ps[stage] += shared_ps;
        left_ps -= shared_ps;
    }
    journey->reached_ps = leader->reached_ps;
}

/* The access has failed on its way. Takes back what parts have noted beyond `now_ps`, and counts
 * all its time as `stage`. */
void flitsim_journey_break_off(struct journey *journey, enum stage stage, uint64_t now_ps);

#endif
