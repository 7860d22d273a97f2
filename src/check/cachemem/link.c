/* The set of rules for CXL.cache and CXL.mem: sorts a link's records, and its flits by their kind.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "check/cachemem/lane.h"
#include "cxl/link/flit_record.h"
#include "cxl/link/retry.h"
#include "cxl/wire/almp.h"
#include "cxl/wire/framing.h"

/* So many bad flits and no good one are no noise. */
#define HOPELESS_FLITS 16U

struct all_links {
    struct survey_memo *memo;
    struct referees referees;
};

static void begin(void *state, struct checked_link *link)
{
    struct link_check *check = state;
    struct all_links *all = flitsim_check_shared(link, &flitsim_cachemem_rules);

    /* Without one the unpackers are only slower. */
    all->memo = all->memo != NULL ? all->memo : flitsim_survey_memo_new(link->arena);
    check->link = link;
    check->memo = all->memo;
    check->crc16 = flitsim_crc16_best();
    flitsim_referee_init(&check->referee, link, &all->referees);
    for (enum direction direction = DOWN; direction <= UP; direction++) {
        struct lane *lane = &check->lanes[direction];
        unsigned long depth =
            strtoul(flitsim_link_note(link, direction, "retry_buffer").text, NULL, 10);

        lane->direction = direction;
        lane->depth = depth <= KEPT_FLITS ? (unsigned)depth : 0;
        lane->reading = link->is_encrypted ? ENCRYPTED : HUNTING;
        lane->must_announce = link->is_from_power_on;
    }
}

/* Flits */

static void take_bad_flit(struct link_check *check, struct lane *lane)
{
    if (lane->bad_count++ == 0)
        lane->first_bad = *check->record;
    flitsim_lane_interrupt(lane, check->record, true);
    lane->frames = lane->good_flits = 0;
}

static bool is_control(struct link_check *check, struct lane *lane, const uint64_t head[2])
{
    const uint8_t *bytes = check->record->bytes;

    if (UNLIKELY(lane->must_announce))
        return flitsim_bits_get(head, FLIT_TYPE);
    if (UNLIKELY(lane->reading != FOLLOWING || lane->interruption.is_on ||
                 lane->sequence.replay_left > 0))
        return flitsim_passes_for_control(bytes);
    if (!flitsim_unpacker_expects_all_data(&lane->unpacker))
        return flitsim_bits_get(head, FLIT_TYPE);
    if (LIKELY(check->link->tells_states || !flitsim_passes_for_control(bytes)) ||
        (!flitsim_is_retry_flit(head) && flitsim_bits_get(head, CONTROL_KIND) != INIT_PARAM))
        return false;

    /* Either data looks like this, or the link has been retrained or reset unseen. */
    flitsim_cachemem_omit(check->link, OMIT_ROLLOVER, check->record->number);
    flitsim_lane_lose(check, lane);
    return true;
}

static void take_flit(struct link_check *check, struct lane *lane)
{
    const uint8_t *bytes = check->record->bytes;
    const uint64_t head[2] = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) };
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);
    bool is_replayed = lane->sequence.replay_left > 0 && flitsim_lane_replays(check, lane);
    bool control = !is_replayed && is_control(check, lane, head);

    if (UNLIKELY(is_replayed)) {
        /* It has been taken before. */
    } else if (UNLIKELY(control && flitsim_is_retry_flit(head))) {
        if (lane->reading == HUNTING && !lane->interruption.is_on)
            flitsim_hunt_pass(&lane->hunt);
        flitsim_lane_take_retry(check, lane, head);
    } else if (UNLIKELY(control && kind == INIT_PARAM)) {
        flitsim_lane_take_init_param(check, lane);
    } else if (UNLIKELY(lane->interruption.is_on || lane->sequence.replay_left > 0)) {
        flitsim_lane_take_stray(check, lane);
    } else {
        flitsim_lane_take_new(check, lane, control);
    }
    lane->frames = control && kind == RETRY_FRAME ? lane->frames + 1 : 0;
    lane->good_flits += lane->good_flits <= FRAMES_PER_SEQUENCE;
    lane->good_count++;
    if (UNLIKELY(lane->misfit.fault != NULL) && lane->frames > 0)
        lane->misfit.fault = NULL;
    else if (UNLIKELY(lane->misfit.fault != NULL) && ++lane->misfit.flits_since == DOUBTFUL_FLITS)
        flitsim_lane_blame_misfit(check, lane);
}

/* Other records */

/* `is_told` by a capture that was made at the receivers. */
static void recover(struct link_check *check, bool is_told)
{
    for (struct lane *lane = check->lanes; lane < check->lanes + DIRECTION_COUNT; lane++) {
        lane->frames = lane->good_flits = 0;
        lane->request.may_be_forgotten = true;
        flitsim_lane_interrupt(lane, NULL, is_told);
        lane->interruption.culprit.number = NO_RECORD;
    }
}

/* After Recovery both ends send a status that nobody has asked for (CXL 2.0 section 5.1.1.4). */
static void take_almp(struct link_check *check, struct lane *lane)
{
    struct lane *other = flitsim_other_lane(check, lane);
    uint64_t almp = 0;

    if (check->link->tells_states || !flitsim_almp_unpack(check->record->bytes, &almp) ||
        flitsim_bits_get(&almp, ALMP_VLSM) != VLSM_CACHEMEM)
        return;
    if (flitsim_bits_get(&almp, ALMP_REQUEST))
        lane->asks_almp = true;
    else if (other->asks_almp)
        other->asks_almp = false;
    else
        recover(check, false);
}

static void take_gap(struct link_check *check, struct lane *lane)
{
    struct lane *other = flitsim_other_lane(check, lane);

    flitsim_lane_lose(check, lane);
    lane->announcement = NO_RECORD;
    lane->interruption.is_on = false;
    lane->is_silent = false;
    lane->frames = lane->good_flits = 0;
    other->open_requests = 0;
    other->request.may_be_forgotten = true;
}

/* Any TLP may be a command or a reset, or tell that one is over. DLLPs change nothing. */
static void take_io(struct link_check *check, const struct record *record)
{
    if (flitsim_holds_only_dllps(record->bytes))
        return;
    if (record->direction == DOWN)
        flitsim_referee_doubt_data(&check->referee, record->number);
    else
        flitsim_referee_doubt_bytes(&check->referee, record->number);
}

ALL_INLINED static void take(void *state, const struct record *record)
{
    struct link_check *check = state;
    struct lane *lane = &check->lanes[record->direction];

    check->record = record;
    if (LIKELY(record->kind == RECORD_CACHEMEM && flitsim_flit_intact(record->bytes, check->crc16)))
        take_flit(check, lane);
    else if (record->kind == RECORD_CACHEMEM ||
             (record->kind == RECORD_DROPPED && lane->good_count > 0))
        take_bad_flit(check, lane);
    else if (record->kind == RECORD_IO)
        take_io(check, record);
    else if (record->kind == RECORD_ALMP)
        take_almp(check, lane);
    else if (record->kind == RECORD_GAP)
        take_gap(check, lane);
    else if (record->kind == RECORD_STATE && record->state == LTSSM_RECOVERY)
        recover(check, true);
    else if (record->kind == RECORD_STATE && record->state == LTSSM_DETECT)
        flitsim_lanes_reset(check);
}

/* The end */

static void end_lane(struct link_check *check, struct lane *lane)
{
    record_number culprit =
        lane->interruption.is_on ? lane->interruption.culprit.number : NO_RECORD;

    flitsim_lane_blame_misfit(check, lane);
    flitsim_check_count(check->link, "flits", lane->good_count);
    if (lane->good_count == 0 && lane->bad_count >= HOPELESS_FLITS && culprit != NO_RECORD &&
        lane->request.number == NO_RECORD)
        flitsim_check_violate(check->link, BROKEN(RULE_FLIT_CRC, &lane->first_bad),
                              "its CRC is bad, as are those of all %" PRIu64 " flits this way",
                              lane->bad_count);
    else if (culprit != NO_RECORD && check->link->ends_at_rest)
        flitsim_lane_blame_culprit(check, lane, "the link comes to rest without a retry");
    else if (culprit != NO_RECORD)
        flitsim_cachemem_omit(check->link, OMIT_UNREPAIRED, culprit);
}

static void end(void *state)
{
    struct link_check *check = state;

    end_lane(check, &check->lanes[DOWN]);
    end_lane(check, &check->lanes[UP]);
    flitsim_check_count(check->link, "retries", check->retry_count);
    flitsim_check_count(check->link, "replayed_flits", check->replay_count);
    if (check->link->ends_at_rest)
        flitsim_lanes_count_credits(check);
    flitsim_referee_end(&check->referee);
}

const struct rule_set flitsim_cachemem_rules = {
    .title = "CXL.cache and CXL.mem",
    .rules = flitsim_cachemem_rule_list,
    .omissions = flitsim_cachemem_omissions,
    .records = RECORDS(RECORD_CACHEMEM) | RECORDS(RECORD_IO) | RECORDS(RECORD_ALMP) |
               RECORDS(RECORD_DROPPED) | RECORDS(RECORD_STATE) | RECORDS(RECORD_GAP),
    .state_bytes = sizeof(struct link_check),
    .shared_bytes = sizeof(struct all_links),
    .begin = begin,
    .take = take,
    .end = end,
};
