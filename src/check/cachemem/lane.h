/* What the checker knows of one link's CXL.cache and CXL.mem flits.
 *
 * It rebuilds the sequence in each sender's retry buffer, and takes every flit of it once. So it
 * does not matter where on the link the capture was made: before the errors strike, or after. */
#ifndef FLITSIM_CHECK_CACHEMEM_LANE_H
#define FLITSIM_CHECK_CACHEMEM_LANE_H

#include "check/cachemem/hunt.h"
#include "check/cachemem/referee.h"
#include "cxl/link/credits.h"
#include "cxl/wire/crc16.h"

#define KEPT_FLITS 256U   /* more than any retry buffer holds */
#define DOUBTFUL_FLITS 5U /* all-data flits come at most four in a row */

/* What is made of the slots. */
enum reading {
    HUNTING,
    FOLLOWING,
    ENCRYPTED,
    UNREADABLE,
};

struct kept_flit {
    uint8_t bytes[FLIT_PAYLOAD_BYTES];
    record_number number;
};

/* From an error until the RETRY.Ack, the receiver drops what comes. */
struct interruption {
    bool is_on;
    bool began_here;       /* the receiver has taken just the flits that the checker has */
    struct record culprit; /* the bad flit; NO_RECORD for any other cause */
    unsigned dropped;      /* good flits in a row that a replay must bring again */
};

/* The good flits that have followed a bad one. That one may or may not have been replayable. */
struct originals {
    bool is_open;
    uint64_t first; /* the place in the sequence of the bad flit */
    unsigned count;
    bool differs[2]; /* from the replay, if that many flits come before them */
    struct kept_flit flits[KEPT_FLITS];
};

struct retry_request {
    record_number number;
    unsigned eseq;
    unsigned num_retry;
    unsigned num_phy_reinit;
    unsigned uncounted_retrains; /* in a row, that its sender must have asked for */
    uint64_t taken;              /* of the lane, then */
    bool may_be_forgotten;       /* the counters may have been cleared since */
};

/* What is known of the sender's retry buffer. Zeroed, that is nothing. */
struct sequence {
    uint64_t taken; /* replayable flits */
    bool has_numbers;
    unsigned next_number;
    bool knows_unacked;
    unsigned least_unacked;
    unsigned most_unacked; /* if it knows */
    unsigned replay_left;
    record_number answer; /* the latest RETRY.Ack */
    unsigned answer_eseq;
    uint64_t answer_taken;
};

/* A flit that makes no sense where it is. If RETRY.Frame flits follow at once, it may be data that
 * was owed across an unseen Recovery. */
struct misfit {
    struct breach breach;
    const char *fault; /* NULL if there is none */
    unsigned rollover;
    unsigned flits_since;
};

/* One direction. */
struct lane {
    enum direction direction;
    enum reading reading;
    struct hunt hunt;
    unsigned
        doubtful_flits; /* still to come in which a wrong rollover may be the checker's fault */
    struct unpacker unpacker;
    struct misfit misfit;
    record_number last_header; /* the latest protocol flit */

    record_number announcement; /* its INIT.Param */
    bool must_announce;         /* the link has been reset since the last */
    bool is_silent;             /* no replayable flit has come since the other's INIT.Param */
    bool asks_almp;
    unsigned depth; /* of the sender's retry buffer; 0 if unknown */

    struct sequence sequence;
    struct interruption interruption;
    unsigned frames;              /* RETRY.Frame flits in a row */
    unsigned good_flits;          /* in a row, up to a few more than that */
    struct retry_request request; /* the latest for this lane, from its receiver */
    unsigned open_requests;

    uint64_t good_count;
    uint64_t bad_count;
    struct record first_bad;

    struct kept_flit history[KEPT_FLITS];
    struct originals originals;
};

struct link_check {
    struct checked_link *link;
    const struct record *record; /* that is being taken */
    crc16_fn *crc16;
    struct survey_memo *memo;
    struct referee referee;

    bool counts_credits;
    struct credits credits;
    uint32_t most_credits[CHANNEL_COUNT];
    record_number last_credit[CHANNEL_COUNT];
    record_number last_message[CHANNEL_COUNT];

    uint64_t retry_count;
    uint64_t replay_count;
    struct lane lanes[DIRECTION_COUNT];
};

static inline struct lane *flitsim_other_lane(struct link_check *check, const struct lane *lane)
{
    return &check->lanes[flitsim_opposite(lane->direction)];
}

/* Without protocol IDs no ALMP tells of Recovery. */
static inline bool flitsim_hides_recovery(const struct link_check *check)
{
    return check->record->id == NULL && !check->link->tells_states;
}

/* flits.c */

/* Starts afresh, as in the middle of a stream. */
void flitsim_lane_lose(struct link_check *check, struct lane *lane);

/* Takes the record's flit, which is good, replayable and new. */
void flitsim_lane_take_new(struct link_check *check, struct lane *lane, bool is_control);

void flitsim_lane_take_init_param(struct link_check *check, struct lane *lane);

/* The link has gone down. */
void flitsim_lanes_reset(struct link_check *check);

/* The misfit is the sender's fault, if there is one. */
void flitsim_lane_blame_misfit(struct link_check *check, struct lane *lane);

/* At rest. */
void flitsim_lanes_count_credits(struct link_check *check);

/* replay.c */

/* `culprit` is the bad flit, or NULL. */
void flitsim_lane_interrupt(struct lane *lane, const struct record *culprit, bool began_here);

/* Adds the record's flit to the sequence. False if the lane has been lost over it. */
bool flitsim_lane_keep(struct link_check *check, struct lane *lane);

/* Whether the record's flit is the next of a replay, which then moves on. */
bool flitsim_lane_replays(struct link_check *check, struct lane *lane);

/* The record's flit is good and replayable, but comes in an interruption or spoils a replay. */
void flitsim_lane_take_stray(struct link_check *check, struct lane *lane);

void flitsim_lane_take_retry(struct link_check *check, struct lane *lane, const uint64_t head[2]);

/* The record's flit acknowledges that many of the lane's. */
void flitsim_lane_acknowledge(struct link_check *check, struct lane *lane, unsigned count);

/* The link has gone on without a retry. `how` follows "but". */
void flitsim_lane_blame_culprit(struct link_check *check, struct lane *lane, const char *how);

#endif
