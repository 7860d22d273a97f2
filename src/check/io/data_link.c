/* The data link layer of CXL.io: sequence numbers, Acks, replay and credits. A damaged packet is no
 * violation; it is one if its receiver takes it. */
#include "check/io/internal.h"

#define HALF_THE_NUMBERS (SEQUENCE_NUMBERS / 2)
#define MOST_UNHEARD_REPLAYS 3U

/* A replay skips what an Ack has covered meanwhile, and the capture may have begun after that Ack.
 * This is more TLPs than follow it. */
#define LONGEST_REPLAY_AFTER_ACK 256U

void flitsim_io_lose_count(struct io_rules *self, enum direction direction)
{
    struct io_sequence *sequence = &self->sequences[direction];

    sequence->has_begun = sequence->is_known = sequence->is_sure = false;
    sequence->is_active = true;
    flitsim_io_forget_transactions(self);
}

void flitsim_io_start_afresh(struct io_rules *self)
{
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++)
        self->sequences[direction] = (struct io_sequence){ 0 };
    flitsim_io_forget_transactions(self);
}

static void count_from(struct io_sequence *sequence, unsigned number)
{
    sequence->is_known = true;
    sequence->is_level = sequence->has_begun;
    sequence->expected = number;
    sequence->count = 0;
    sequence->accepted = sequence->damaged = NO_RECORD;
}

/* DLLPs */

static bool knows_credits(const struct io_rules *self)
{
    return flitsim_io_is_whole(self) && !self->has_unknown_credits;
}

/* An InitFC1 from an end that had got further shows that the link has been down. */
static void take_flow_packet(struct io_rules *self, const struct record *record, uint64_t dllp)
{
    struct io_sequence *own = &self->sequences[record->direction];
    struct io_sequence *other = &self->sequences[flitsim_opposite(record->direction)];
    uint64_t class = flitsim_bits_get(&dllp, DLLP_CLASS);

    self->has_unknown_credits |= flitsim_bits_get(&dllp, DLLP_VC) != 0;
    if (class == CREDIT_CLASSES || flitsim_bits_get(&dllp, DLLP_VC) != 0)
        return;
    if (flitsim_bits_get(&dllp, DLLP_FLOW) == INIT_FC1) {
        if (own->is_active)
            flitsim_io_start_afresh(self);
        own->has_begun = own->is_sure = true;
        count_from(own, 0);
    } else {
        own->is_active = true;
    }
    if (flitsim_flow_take(&other->flow, dllp))
        other->updates[class] = record->number;
    else if (knows_credits(self))
        flitsim_check_violate(
            self->link,
            IO_BREACH(IO_RULE_UPDATE, record, { other->updates[class], "the one before" }),
            "the DLLP 0x%08x gives more %s credits than its counters can tell apart",
            (unsigned)dllp, flitsim_credit_class_names[class]);
}

static void take_ack(struct io_rules *self, const struct record *record, uint64_t dllp)
{
    enum direction direction = flitsim_opposite(record->direction);
    struct io_sequence *sequence = &self->sequences[direction];
    unsigned number = (unsigned)flitsim_bits_get(&dllp, DLLP_SEQUENCE);
    unsigned behind = (sequence->expected - 1 - number) % SEQUENCE_NUMBERS;

    if (!sequence->is_known || behind <= HALF_THE_NUMBERS) {
        sequence->is_sure |= sequence->is_known && behind < sequence->count;
        sequence->is_level |= sequence->is_known && behind == 0;
        return;
    }
    if (sequence->is_sure)
        flitsim_check_violate(
            self->link,
            IO_BREACH(IO_RULE_ACK, record, { sequence->accepted, "the last intact TLP" },
                      { sequence->damaged, "a damaged packet" }),
            "TLP %u is acknowledged, but TLP %u has not arrived intact: flits are missing, or the "
            "receiver has taken a damaged one",
            number, sequence->expected);
    flitsim_io_lose_stream(self, direction);
}

/* TLPs */

static void spend_credits(struct io_rules *self, const struct record *record,
                          const struct tlp_header *header)
{
    struct io_sequence *sequence = &self->sequences[record->direction];
    enum credit_class class = flitsim_tlp_class(header);

    if (!knows_credits(self) || flitsim_tlp_form(header) == FORM_RESERVED) {
        IO_OMIT(self, IO_OMIT_CREDITS, record);
        self->has_unknown_credits |= flitsim_io_is_whole(self);
        return;
    }
    if (!flitsim_flow_allows(&sequence->flow, header))
        flitsim_check_violate(self->link,
                              IO_BREACH(IO_RULE_CREDITS, record,
                                        { sequence->updates[class], "the last grant of credits" }),
                              "%s is sent without enough %s credits", flitsim_tlp_name(header),
                              flitsim_credit_class_names[class]);
    flitsim_flow_consume(&sequence->flow, header);
}

static uint32_t lcrc_of(const struct frame *frame)
{
    return flitsim_load_le32(frame->bytes + frame->size_bytes);
}

static void accept(struct io_rules *self, const struct record *record, const struct frame *frame)
{
    struct io_sequence *sequence = &self->sequences[record->direction];
    struct tlp tlp;
    const char *broken = flitsim_tlp_unpack(frame->bytes, frame->size_bytes, &tlp);

    self->tlps++;
    sequence->lcrcs[frame->sequence] = lcrc_of(frame);
    sequence->expected = (frame->sequence + 1) % SEQUENCE_NUMBERS;
    sequence->count++;
    sequence->accepted = record->number;
    sequence->damaged = NO_RECORD;
    spend_credits(self, record, &tlp.header);
    flitsim_io_check_tlp(self, record, frame, &tlp, broken);
}

RARELY_RUN static void take_replay(struct io_rules *self, const struct record *record,
                                   const struct frame *frame, unsigned behind)
{
    struct io_sequence *sequence = &self->sequences[record->direction];
    bool goes_back = (sequence->latest - frame->sequence) % SEQUENCE_NUMBERS < HALF_THE_NUMBERS;

    if (behind <= sequence->count && sequence->lcrcs[frame->sequence] != lcrc_of(frame)) {
        flitsim_check_violate(self->link, IO_BREACH(IO_RULE_REPLAY, record),
                              "TLP %u comes again with other contents", frame->sequence);
        flitsim_io_lose_count(self, record->direction);
    }
    /* A receiver must answer a duplicate, but not what follows a TLP that it has asked for. */
    if (goes_back && sequence->is_level && ++sequence->unheard_replays == MOST_UNHEARD_REPLAYS &&
        self->link->records[flitsim_opposite(record->direction)] > 0)
        flitsim_check_violate(
            self->link,
            IO_BREACH(IO_RULE_SILENCE, record, { sequence->accepted, "the last new TLP" }),
            "TLP %u is replayed for the third time, and its receiver has sent nothing meanwhile",
            frame->sequence);
}

RARELY_RUN static void take_after_gap(struct io_rules *self, const struct record *record,
                                      const struct frame *frame)
{
    struct io_sequence *sequence = &self->sequences[record->direction];

    if (sequence->damaged != NO_RECORD)
        return;
    if (sequence->is_sure || sequence->count > LONGEST_REPLAY_AFTER_ACK)
        flitsim_check_violate(
            self->link,
            IO_BREACH(IO_RULE_SEQUENCE, record, { sequence->accepted, "the TLP before" }),
            "TLP %u comes where TLP %u is due: flits are missing, or the sender has skipped a "
            "number",
            frame->sequence, sequence->expected);
    flitsim_io_lose_count(self, record->direction);
    count_from(sequence, frame->sequence);
    accept(self, record, frame);
}

static void take_tlp(struct io_rules *self, const struct record *record, const struct frame *frame)
{
    struct io_sequence *sequence = &self->sequences[record->direction];

    if (UNLIKELY(!sequence->is_known))
        count_from(sequence, frame->sequence);
    sequence->is_active = true;

    unsigned behind = (sequence->expected - frame->sequence) % SEQUENCE_NUMBERS;

    if (LIKELY(behind == 0))
        accept(self, record, frame);
    else if (behind <= HALF_THE_NUMBERS)
        take_replay(self, record, frame, behind);
    else
        take_after_gap(self, record, frame);
    sequence->latest = frame->sequence;
}

void flitsim_io_check_frame(struct io_rules *self, const struct record *record,
                            const struct frame *frame)
{
    uint64_t type = flitsim_bits_get(&frame->dllp, DLLP_TYPE);

    if (UNLIKELY(!frame->crc_ok)) {
        self->damaged_packets++;
        self->sequences[record->direction].damaged = record->number;
    } else if (frame->kind == FRAME_TLP) {
        take_tlp(self, record, frame);
    } else if (frame->kind == FRAME_DLLP) {
        self->dllps++;
        if (flitsim_bits_get(&frame->dllp, DLLP_FLOW) != NO_FLOW_PACKET)
            take_flow_packet(self, record, frame->dllp);
        else if (type == DLLP_ACK || type == DLLP_NAK)
            take_ack(self, record, frame->dllp);
    }
}
