/* What is in each new flit: INIT.Param, credits, acknowledgments and messages. */
#include "check/cachemem/lane.h"

/* By then a device has given the first credits of each protocol that it has. */
#define FLITS_WITH_FIRST_CREDITS 8U

static struct shape shape_of(enum direction direction)
{
    return (struct shape){ direction, CXL_CACHE | CXL_MEM, true };
}

RARELY_RUN void flitsim_lane_lose(struct link_check *check, struct lane *lane)
{
    if (lane->reading == FOLLOWING) {
        lane->reading = HUNTING;
        flitsim_referee_forget(&check->referee);
    }
    lane->hunt = (struct hunt){ 0 };
    lane->sequence = (struct sequence){ 0 };
    lane->originals.count = 0;
    lane->originals.is_open = false;
    lane->request.may_be_forgotten = true;
    lane->must_announce = false;
    check->counts_credits = false;
}

static void follow(struct link_check *check, struct lane *lane, unsigned rollover)
{
    struct note allowed = flitsim_link_note(check->link, lane->direction, "multi_header");

    lane->reading = FOLLOWING;
    lane->last_header = NO_RECORD;
    lane->unpacker =
        (struct unpacker){ lane->direction, strcmp(allowed.text, "no") != 0, .memo = check->memo };
    flitsim_unpacker_join(&lane->unpacker, rollover);
}

/* Initialisation */

static void await_announcement(struct link_check *check, struct lane *lane, bool is_sure)
{
    flitsim_lane_lose(check, lane);
    lane->reading = HUNTING;
    lane->announcement = NO_RECORD;
    lane->must_announce = is_sure;
}

void flitsim_lanes_reset(struct link_check *check)
{
    for (struct lane *lane = check->lanes; lane < check->lanes + DIRECTION_COUNT; lane++) {
        if (lane->interruption.is_on && lane->interruption.culprit.number != NO_RECORD)
            flitsim_cachemem_omit(check->link, OMIT_UNREPAIRED, lane->interruption.culprit.number);
        await_announcement(check, lane, true);
        lane->interruption.is_on = false;
        lane->open_requests = 0;
    }
}

/* Its RETRY.Ack may have been damaged. */
static bool is_replayed_announcement(const struct lane *lane)
{
    return lane->announcement != NO_RECORD && lane->interruption.is_on &&
           lane->sequence.has_numbers && lane->sequence.most_unacked == lane->sequence.taken;
}

/* Where the capture does not tell of resets, a second INIT.Param does. */
static void begin_life(struct link_check *check, struct lane *lane, struct lane *other)
{
    if (lane->announcement != NO_RECORD && check->link->tells_states)
        flitsim_check_violate(
            check->link,
            BROKEN(RULE_FLIT_INIT, check->record, { lane->announcement, "the first INIT.Param" }),
            "a second INIT.Param, with no reset between");
    else if (lane->announcement != NO_RECORD || (!other->must_announce && !lane->must_announce))
        await_announcement(check, other, lane->announcement != NO_RECORD);
    flitsim_lane_lose(check, lane);
    flitsim_referee_restart(&check->referee);
    other->is_silent = true;
    check->credits = (struct credits){ 0 };
    memset(check->most_credits, 0, sizeof(check->most_credits));
    memset(check->last_credit, 0, sizeof(check->last_credit));
    memset(check->last_message, 0, sizeof(check->last_message));
}

NEVER_INLINED void flitsim_lane_take_init_param(struct link_check *check, struct lane *lane)
{
    const uint8_t *bytes = check->record->bytes;
    const uint64_t head[2] = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) };
    struct lane *other = flitsim_other_lane(check, lane);
    bool is_second_end = other->announcement != NO_RECORD && other->sequence.has_numbers &&
                         lane->announcement == NO_RECORD && lane->is_silent;

    if (is_replayed_announcement(lane))
        return;
    if (is_second_end)
        flitsim_lane_lose(check, lane);
    else
        begin_life(check, lane, other);
    check->counts_credits = is_second_end;
    check->referee.knows_all = is_second_end;
    if (lane->direction == UP)
        check->referee.keeps_poison =
            flitsim_bits_get(head, INIT_PARAM_VERSION) >= INIT_VERSION_2_0;
    lane->announcement = check->record->number;
    lane->depth = (unsigned)flitsim_bits_get(head, INIT_PARAM_WRAP) + 1;
    lane->interruption.is_on = false;
    lane->sequence = (struct sequence){ .has_numbers = true, .knows_unacked = true };
    lane->doubtful_flits = 0;
    follow(check, lane, 0);
    lane->reading = check->link->is_encrypted ? ENCRYPTED : FOLLOWING;
    (void)flitsim_lane_keep(check, lane);
    lane->sequence.least_unacked = 1;
}

/* Credits */

static void take_credits(struct link_check *check, enum direction direction, uint64_t header)
{
    const struct credits before = check->credits;

    flitsim_credits_collect(&check->credits, shape_of(direction), header);
    FOR_EACH_CHANNEL (channel, shape_of(direction)) {
        uint32_t usable = check->credits.usable[channel];

        check->most_credits[channel] = (uint32_t)max_u64(check->most_credits[channel], usable);
        if (usable != before.usable[channel])
            check->last_credit[channel] = check->record->number;
    }
}

static void take_header(struct link_check *check, struct lane *lane, uint64_t header, unsigned acks)
{
    if (header >> FIELD_LSB(FLIT_RSP_CRD) & flitsim_ones(3 * FIELD_WIDTH(FLIT_RSP_CRD)))
        take_credits(check, flitsim_opposite(lane->direction), header);
    acks += (unsigned)flitsim_bits_get(&header, FLIT_AK) * FLITS_PER_AK;
    if (acks > 0)
        flitsim_lane_acknowledge(check, flitsim_other_lane(check, lane), acks);
}

static void spend_credit(struct link_check *check, unsigned channel)
{
    if (UNLIKELY(!check->counts_credits))
        flitsim_cachemem_omit(check->link, OMIT_CREDITS, check->record->number);
    else if (LIKELY(check->credits.usable[channel] > 0))
        check->credits.usable[channel]--;
    else
        flitsim_check_violate(check->link,
                              BROKEN(RULE_CREDIT_OVERRUN, check->record,
                                     { check->last_credit[channel], "the latest credit" },
                                     { check->last_message[channel], "the message before" }),
                              "this %s has no credit", flitsim_channels[channel].name);
    check->last_message[channel] = check->record->number;
}

void flitsim_lanes_count_credits(struct link_check *check)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT && check->counts_credits; channel++) {
        uint32_t most = check->most_credits[channel];
        struct record last = { .direction = channel < flitsim_first_channel(UP) ? DOWN : UP,
                               .number = check->last_message[channel],
                               .at_ps = NEVER };

        if (check->credits.usable[channel] < most)
            flitsim_check_violate(
                check->link,
                BROKEN(RULE_CREDIT_LEAK, &last, { check->last_credit[channel], "the last credit" }),
                "after this last %s, %u of its channel's %u credits never come back",
                flitsim_channels[channel].name, most - check->credits.usable[channel], most);
    }
}

/* Messages */

/* A Type 2 device may do without CXL.cache, and a switch may have both types below it. */
static bool leads_to_type3(const struct link_check *check)
{
    return check->referee.has_plain_memory && check->link->notes[DOWN] == NULL &&
           check->counts_credits && check->most_credits[H2D_RSP] == 0 &&
           check->lanes[UP].sequence.taken > FLITS_WITH_FIRST_CREDITS;
}

ALL_INLINED static void take_message(void *context, const struct message *message)
{
    struct link_check *check = context;
    struct referee *referee = &check->referee;

    if (UNLIKELY(message->channel == UNSEEN_CHANNEL))
        return;
    spend_credit(check, message->channel);
    if (referee->device == ANY_DEVICE && leads_to_type3(check))
        referee->device = PLAIN_MEMORY;
    if (message->channel == D2H_REQ)
        flitsim_check_pass_request(check->link, check->record, message);
    if (LIKELY(check->lanes[DOWN].reading == FOLLOWING && check->lanes[UP].reading == FOLLOWING))
        flitsim_referee_take(referee, check->record, message);
    else
        flitsim_referee_take_alone(referee, check->record, message);
}

void flitsim_lane_blame_misfit(struct link_check *check, struct lane *lane)
{
    struct misfit *misfit = &lane->misfit;

    if (misfit->fault != NULL)
        flitsim_check_violate(check->link, misfit->breach, "%s; the rollover is %u", misfit->fault,
                              misfit->rollover);
    misfit->fault = NULL;
}

RARELY_RUN static void take_misfit(struct link_check *check, struct lane *lane,
                                   enum cachemem_rule rule, const char *fault)
{
    flitsim_lane_blame_misfit(check, lane);
    if (lane->doubtful_flits > 0)
        flitsim_cachemem_omit(check->link, OMIT_ROLLOVER, check->record->number);
    else
        lane->misfit = (struct misfit){
            .breach =
                BROKEN(rule, check->record, { lane->last_header, "the protocol flit before" }),
            .fault = fault,
            .rollover = lane->unpacker.rollover,
        };
    if (!flitsim_hides_recovery(check))
        flitsim_lane_blame_misfit(check, lane);
    flitsim_lane_lose(check, lane);
}

static void take_slots(struct link_check *check, struct lane *lane)
{
    const struct record *record = check->record;
    unsigned owed = lane->unpacker.rollover;
    const char *broken = flitsim_unpack(&lane->unpacker, record->bytes, take_message, check);

    if (UNLIKELY(broken != NULL)) {
        take_misfit(check, lane, RULE_FLIT_PACKING, broken);
    } else if (owed < FLIT_SLOTS) {
        lane->last_header = record->number;
        take_header(check, lane, flitsim_load_le64(record->bytes), 0);
    }
}

/* Any new flit */

NEVER_INLINED static void take_control(struct link_check *check, struct lane *lane)
{
    const uint8_t *bytes = check->record->bytes;
    const uint64_t head[2] = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) };
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);

    if (flitsim_is_ide_control(kind) && flitsim_passes_for_control(bytes)) {
        if (lane->reading == FOLLOWING)
            flitsim_referee_forget(&check->referee);
        lane->reading = ENCRYPTED;
        check->counts_credits = false;
    } else if (lane->reading == FOLLOWING && (kind == LLCRD || kind == LLCRD_ACK)) {
        take_header(check, lane, head[0], flitsim_more_acks(head));
    } else if (lane->reading == FOLLOWING) {
        take_misfit(check, lane, RULE_FLIT_CONTROL,
                    "a control flit of a reserved type, or data that is not owed");
    }
}

NEVER_INLINED static void hunt(struct link_check *check, struct lane *lane)
{
    unsigned rollover = 0;
    enum hunt_outcome outcome =
        flitsim_hunt(&lane->hunt, lane->direction, check->record->bytes, &rollover);

    if (outcome == HUNT_HOPELESS)
        lane->reading = UNREADABLE;
    if (outcome == HUNT_FOUND || outcome == HUNT_GUESSED)
        follow(check, lane, rollover);
    lane->doubtful_flits = outcome == HUNT_GUESSED ? DOUBTFUL_FLITS : 0;
}

void flitsim_lane_take_new(struct link_check *check, struct lane *lane, bool is_control)
{
    static const enum cachemem_omission unread[] = {
        [HUNTING] = OMIT_ROLLOVER, [ENCRYPTED] = OMIT_ENCRYPTED, [UNREADABLE] = OMIT_UNREADABLE
    };

    if (UNLIKELY(lane->must_announce)) {
        flitsim_check_violate(
            check->link,
            BROKEN(RULE_FLIT_INIT, check->record,
                   { flitsim_other_lane(check, lane)->announcement, "the other end's INIT.Param" }),
            "a flit other than RETRY before INIT.Param");
        flitsim_lane_lose(check, lane);
    }
    lane->is_silent = false;
    if (UNLIKELY(!flitsim_lane_keep(check, lane)))
        return;
    if (UNLIKELY(lane->reading == HUNTING))
        hunt(check, lane);
    if (is_control)
        take_control(check, lane);
    else if (LIKELY(lane->reading == FOLLOWING))
        take_slots(check, lane);
    else
        flitsim_cachemem_omit(check->link, unread[lane->reading], check->record->number);
    lane->doubtful_flits -= lane->doubtful_flits > 0;
}
