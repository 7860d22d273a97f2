/* Acknowledgments, retry and replay (CXL 2.0 section 4.2.8). */
#include "check/cachemem/lane.h"
#include "cxl/link/retry.h"

#define RETRAINS_BEYOND_CHANCE 3U

#define MOST_UNACKED (KEPT_FLITS - 2) /* a buffer of 255 entries, which never fills */

static unsigned most_unacked(const struct lane *lane)
{
    return lane->depth != 0 ? lane->depth - 1 : MOST_UNACKED;
}

static const struct kept_flit *kept_before(const struct lane *lane, unsigned back)
{
    return &lane->history[(lane->sequence.taken - back) % KEPT_FLITS];
}

static record_number number_before(const struct lane *lane, unsigned back)
{
    return back > 0 && back <= lane->sequence.taken ? kept_before(lane, back)->number : NO_RECORD;
}

static void copy_flit(struct kept_flit *kept, const struct record *record)
{
    memcpy(kept->bytes, record->bytes, FLIT_PAYLOAD_BYTES);
    kept->number = record->number;
}

static bool is_same_flit(const struct kept_flit *kept, const struct record *record)
{
    return memcmp(kept->bytes, record->bytes, FLIT_PAYLOAD_BYTES) == 0;
}

/* Errors */

NEVER_INLINED void flitsim_lane_interrupt(struct lane *lane, const struct record *culprit,
                                          bool began_here)
{
    struct originals *originals = &lane->originals;
    bool is_first = !lane->interruption.is_on;

    originals->is_open =
        is_first && culprit != NULL && lane->sequence.replay_left == 0 && lane->frames == 0;
    if (originals->is_open) {
        originals->first = lane->sequence.taken;
        originals->count = 0;
        originals->differs[0] = originals->differs[1] = false;
    }
    if (is_first)
        lane->interruption = (struct interruption){
            .is_on = true,
            .began_here = began_here && lane->sequence.replay_left == 0,
            .culprit = culprit != NULL ? *culprit : (struct record){ 0 },
        };
    lane->interruption.dropped = 0;
    lane->sequence.replay_left = 0;
}

NEVER_INLINED void flitsim_lane_blame_culprit(struct link_check *check, struct lane *lane,
                                              const char *how)
{
    const struct record *culprit = &lane->interruption.culprit;
    bool is_of_id = culprit->kind == RECORD_DROPPED;

    if (culprit->number != NO_RECORD)
        flitsim_check_violate(check->link,
                              BROKEN(is_of_id ? RULE_PROTOCOL_ID : RULE_FLIT_CRC, culprit),
                              "its %s is bad, but %s", is_of_id ? "protocol ID" : "CRC", how);
    lane->interruption.is_on = false;
    flitsim_lane_lose(check, lane);
}

static void fail_replay(struct link_check *check, struct lane *lane, record_number original)
{
    flitsim_check_violate(check->link,
                          BROKEN(RULE_RETRY_REPLAY, check->record,
                                 { original, "the flit that was to come again" },
                                 { lane->sequence.answer, "the RETRY.Ack" }),
                          "the replay has another flit here than was sent before");
    flitsim_lane_lose(check, lane);
}

NEVER_INLINED void flitsim_lane_take_stray(struct link_check *check, struct lane *lane)
{
    struct originals *originals = &lane->originals;

    if (!lane->interruption.is_on) {
        fail_replay(check, lane, number_before(lane, lane->sequence.replay_left));
        return;
    }
    if (originals->is_open && originals->count < KEPT_FLITS)
        copy_flit(&originals->flits[originals->count++], check->record);
    if (++lane->interruption.dropped > most_unacked(lane))
        flitsim_lane_blame_culprit(check, lane,
                                   "more flits follow without a retry than a retry buffer holds");
}

/* The sequence */

RARELY_RUN static bool compare_with_originals(struct link_check *check, struct lane *lane)
{
    struct originals *originals = &lane->originals;
    uint64_t place = lane->sequence.taken - originals->first;
    record_number original = NO_RECORD;
    bool was_compared = false;

    for (unsigned before = 0; before < COUNT_OF(originals->differs); before++) {
        if (originals->differs[before] || place - before >= originals->count)
            continue;
        original = originals->flits[place - before].number;
        originals->differs[before] =
            !is_same_flit(&originals->flits[place - before], check->record);
        was_compared |= !originals->differs[before];
    }
    check->replay_count += was_compared;
    if (place >= originals->count)
        originals->count = 0;
    if (!originals->differs[0] || !originals->differs[1])
        return true;
    fail_replay(check, lane, original);
    return false;
}

bool flitsim_lane_keep(struct link_check *check, struct lane *lane)
{
    struct sequence *sequence = &lane->sequence;
    const struct lane *other = flitsim_other_lane(check, lane);
    bool hears_acks = other->reading == FOLLOWING && !other->interruption.is_on;

    if (UNLIKELY(lane->originals.count > 0) && !compare_with_originals(check, lane))
        return false;
    copy_flit(&lane->history[sequence->taken++ % KEPT_FLITS], check->record);
    sequence->next_number =
        sequence->next_number + 1 == lane->depth ? 0 : sequence->next_number + 1;
    sequence->most_unacked = sequence->knows_unacked
                                 ? (unsigned)min_u64(sequence->most_unacked + 1, MOST_UNACKED)
                                 : MOST_UNACKED;
    sequence->knows_unacked = true;
    sequence->least_unacked = hears_acks ? sequence->least_unacked + 1 : 0;
    if (LIKELY(sequence->least_unacked <= most_unacked(lane)))
        return true;
    flitsim_check_violate(
        check->link,
        BROKEN(RULE_RETRY_BUFFER, check->record,
               { number_before(lane, sequence->least_unacked), "the oldest of them" }),
        "%u flits await an acknowledgment, and the retry buffer holds at most %u",
        sequence->least_unacked, most_unacked(lane));
    flitsim_lane_lose(check, lane);
    return false;
}

bool flitsim_lane_replays(struct link_check *check, struct lane *lane)
{
    if (!is_same_flit(kept_before(lane, lane->sequence.replay_left), check->record))
        return false;
    lane->sequence.replay_left--;
    check->replay_count++;
    return true;
}

void flitsim_lane_acknowledge(struct link_check *check, struct lane *lane, unsigned count)
{
    struct sequence *sequence = &lane->sequence;

    sequence->least_unacked -= (unsigned)min_u64(count, sequence->least_unacked);
    if (LIKELY(count <= sequence->most_unacked)) {
        sequence->most_unacked -= count;
    } else if (sequence->knows_unacked && lane->interruption.is_on) {
        flitsim_lane_blame_culprit(check, lane,
                                   "the receiver acknowledges it and asks for no retry");
    } else if (sequence->knows_unacked) {
        flitsim_check_violate(
            check->link,
            BROKEN(RULE_FLIT_MISSING, check->record,
                   { number_before(lane, 1), "the latest flit the other way" }),
            "it acknowledges %u flits, but the capture has at most %u that await it", count,
            sequence->most_unacked);
        flitsim_lane_lose(check, lane);
    }
}

/* RETRY flits */

/* How many flits were sent from number `eseq` on. If that cannot be, the lane is lost. */
static unsigned sent_since(struct link_check *check, struct lane *lane, unsigned eseq)
{
    const struct sequence *sequence = &lane->sequence;
    unsigned back = (sequence->next_number + lane->depth - eseq % lane->depth) % lane->depth;
    unsigned unacked = (unsigned)min_u64(sequence->most_unacked, sequence->taken);

    if (eseq < lane->depth && back <= unacked)
        return back;
    /* After a reset that the capture does not tell of, INIT.Param may have to be sent again. */
    if (eseq != 0 || check->link->tells_states)
        flitsim_check_violate(
            check->link,
            BROKEN(RULE_RETRY_SEQUENCE, check->record,
                   { number_before(lane, 1), "the last good flit of the sequence" }),
            "ESeq is %u, but the next flit has number %u, and %u before it may be "
            "unacknowledged",
            eseq, sequence->next_number, unacked);
    flitsim_lane_lose(check, lane);
    return 0;
}

/* A port that alone has run out of retries is the cause of the retrain that follows. Once may be
 * chance. Returns how many such retrains in a row it has not counted. */
static unsigned count_retrains(struct link_check *check, struct lane *lane,
                               const struct retry_request *request)
{
    const struct retry_request *last = &lane->request;

    if (last->eseq != request->eseq || last->taken != request->taken ||
        last->num_phy_reinit != request->num_phy_reinit)
        return 0;
    if (request->num_retry > last->num_retry)
        return last->uncounted_retrains;
    if (!last->may_be_forgotten || last->num_retry + 1 < MAX_NUM_RETRY ||
        flitsim_other_lane(check, lane)->request.num_retry > 1)
        return 0;
    if (last->uncounted_retrains + 1 == RETRAINS_BEYOND_CHANCE)
        flitsim_check_violate(
            check->link,
            BROKEN(RULE_RETRY_COUNT, check->record, { last->number, "the RETRY.Req before" }),
            "NUM_PHY_REINIT is still %u, though its sender has run out of retries %u times",
            request->num_phy_reinit, RETRAINS_BEYOND_CHANCE);
    return last->uncounted_retrains + 1;
}

/* Recovery loses flits, and then both ends ask for a retry although no flit was bad. */
static void suspect_recovery(struct link_check *check, struct lane *asked, struct lane *asker)
{
    if (!asker->interruption.is_on) {
        asker->doubtful_flits = DOUBTFUL_FLITS;
    } else if (asker->interruption.culprit.number == NO_RECORD) {
        flitsim_lane_lose(check, asked);
        flitsim_lane_lose(check, asker);
    }
}

/* `lane` is the one that is asked to replay. */
static void take_request(struct link_check *check, struct lane *lane, const uint64_t head[2])
{
    const struct record *record = check->record;
    const struct retry_request last = lane->request;
    struct retry_request request = {
        .number = record->number,
        .eseq = (unsigned)flitsim_bits_get(head, RETRY_REQ_ESEQ),
        .num_retry = (unsigned)flitsim_bits_get(head, RETRY_REQ_NUM_RETRY),
        .num_phy_reinit = (unsigned)flitsim_bits_get(head, RETRY_REQ_NUM_PHY_REINIT),
        .taken = lane->sequence.taken,
        .may_be_forgotten =
            check->link->records[lane->direction] == 0 || flitsim_hides_recovery(check),
    };

    if (last.number != NO_RECORD && !last.may_be_forgotten && last.eseq == request.eseq &&
        last.taken == request.taken && request.num_retry <= last.num_retry)
        flitsim_check_violate(
            check->link, BROKEN(RULE_RETRY_COUNT, record, { last.number, "the RETRY.Req before" }),
            "NUM_RETRY is %u after %u, and ESeq is still %u", request.num_retry, last.num_retry,
            request.eseq);
    if (flitsim_hides_recovery(check) && !lane->interruption.is_on)
        suspect_recovery(check, lane, flitsim_other_lane(check, lane));
    if (lane->sequence.has_numbers)
        (void)sent_since(check, lane, request.eseq);
    request.uncounted_retrains = count_retrains(check, lane, &request);
    lane->request = request;
    lane->open_requests++;

    /* The flits that are still on their way are originals too. */
    bool is_open = lane->originals.is_open;

    flitsim_lane_interrupt(lane, NULL, false);
    lane->originals.is_open = is_open;
}

static void match_request(struct link_check *check, struct lane *lane, unsigned eseq)
{
    const struct lane *other = flitsim_other_lane(check, lane);

    if (lane->open_requests > 0 && eseq != lane->request.eseq) {
        flitsim_check_violate(
            check->link,
            BROKEN(RULE_RETRY_ACK, check->record, { lane->request.number, "the RETRY.Req" }),
            "the replay starts at number %u, but %u was asked for", eseq, lane->request.eseq);
        flitsim_lane_lose(check, lane);
    } else if (lane->open_requests == 0 && other->announcement != NO_RECORD &&
               lane->announcement != NO_RECORD && other->bad_count == 0) {
        flitsim_check_violate(check->link, BROKEN(RULE_RETRY_ACK, check->record),
                              "no RETRY.Req has asked for this RETRY.Ack");
    }
    lane->open_requests -= lane->open_requests > 0;
}

/* Without numbers, only a replay that starts at the bad flit can be placed. It does unless the
 * receiver was dropping flits already: at the capture's start, or after an Ack that was stale. */
static bool resumes_here(const struct lane *lane, unsigned eseq)
{
    const struct sequence *sequence = &lane->sequence;

    if (!lane->interruption.is_on || !lane->interruption.began_here)
        return false;
    if (sequence->taken - sequence->answer_taken > MOST_UNACKED)
        return true;
    return sequence->answer != NO_RECORD &&
           (eseq != sequence->answer_eseq || sequence->taken == sequence->answer_taken);
}

static void take_answer(struct link_check *check, struct lane *lane, const uint64_t head[2])
{
    struct sequence *sequence = &lane->sequence;
    unsigned eseq = (unsigned)flitsim_bits_get(head, RETRY_ACK_ESEQ);
    unsigned back = 0;

    match_request(check, lane, eseq);
    if (sequence->has_numbers)
        back = sent_since(check, lane, eseq);
    if (!sequence->has_numbers && !lane->must_announce) {
        if (!resumes_here(lane, eseq)) {
            flitsim_cachemem_omit(check->link, OMIT_REPLAY, check->record->number);
            flitsim_lane_lose(check, lane);
        }
        sequence->has_numbers = eseq < lane->depth;
        sequence->next_number = eseq;
    }
    sequence->replay_left = back;
    sequence->answer = check->record->number;
    sequence->answer_eseq = eseq;
    sequence->answer_taken = sequence->taken;
    lane->interruption.is_on = false;
    lane->request.may_be_forgotten |= flitsim_bits_get(head, RETRY_ACK_EMPTY);
    check->referee.is_viral |= flitsim_bits_get(head, RETRY_ACK_VIRAL);
    check->retry_count++;
}

/* Data may look like a lone RETRY.Req, and the frames of a real one may be bad or not captured. */
static void take_unframed(struct link_check *check, struct lane *lane, uint64_t kind)
{
    bool is_surely_control =
        lane->frames > 0 || (lane->reading == FOLLOWING && !lane->interruption.is_on);

    if (lane->good_flits > lane->frames && is_surely_control)
        flitsim_check_violate(check->link, BROKEN(RULE_RETRY_FRAMES, check->record),
                              "this %s follows %u RETRY.Frame flits",
                              kind == RETRY_REQ ? "RETRY.Req" : "RETRY.Ack", lane->frames);
    if (kind == RETRY_ACK && lane->reading == HUNTING)
        lane->hunt = (struct hunt){ 0 };
}

NEVER_INLINED void flitsim_lane_take_retry(struct link_check *check, struct lane *lane,
                                           const uint64_t head[2])
{
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);

    lane->originals.is_open = false;
    if (kind == RETRY_FRAME)
        lane->interruption.dropped = 0;
    else if (kind != RETRY_IDLE && lane->frames < FRAMES_PER_SEQUENCE)
        take_unframed(check, lane, kind);
    else if (kind == RETRY_REQ)
        take_request(check, flitsim_other_lane(check, lane), head);
    else if (kind == RETRY_ACK)
        take_answer(check, lane, head);
}
