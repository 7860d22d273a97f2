#include "cxl/link/packer.h"

#define FIRST_QUEUE_ENTRIES 8U
#define MOST_PER_CHANNEL 4U /* in one flit */
#define ALL_SLOTS 0xFU

/* Each flit that passes a channel over shifts another one into its byte of `passed_over`. The
 * fourth reaches the urgent bit. */
#define IN_EACH_CHANNEL(byte) ((byte)*UINT64_C(0x0101010101))
#define URGENT_BIT (1U << FIELD_LSB(DEMAND_URGENT))

static bool resize(struct arena *arena, struct send_queue *queue, uint32_t count)
{
    struct queued_parcel *entries = ARENA_ARRAY(arena, struct queued_parcel, count);

    if (entries == NULL)
        return false;
    for (uint32_t i = 0; i < count; i++)
        entries[i] = i < queue->length ? queue->entries[(queue->head + i) & queue->mask]
                                       : (struct queued_parcel){ .ready_ps = NEVER };
    queue->entries = entries;
    queue->mask = count - 1;
    queue->head = 0;
    return true;
}

bool flitsim_packer_grow(struct packer *packer, struct send_queue *queue)
{
    return resize(packer->planner->arena, queue, 2 * (queue->mask + 1));
}

bool flitsim_packer_init(struct packer *packer, struct planner *planner, enum direction direction,
                         unsigned channels, bool multi_header)
{
    unsigned first = flitsim_first_channel(direction);

    *packer = (struct packer){
        .planner = planner,
        .wait_stage = direction == DOWN ? STAGE_DOWN_WAIT : STAGE_UP_WAIT,
    };
    flitsim_bits_set(&packer->fixed_demand, DEMAND_DIRECTION, direction);
    flitsim_bits_set(&packer->fixed_demand, DEMAND_MULTI_HEADER, multi_header);

    for (unsigned channel = first; channel < first + CHANNELS_PER_DIRECTION; channel++) {
        struct send_queue *queue = &packer->queues[channel];
        if ((channels >> channel & 1) == 0)
            continue;
        packer->channels[packer->channel_count++] = (uint8_t)channel;
        queue->most_per_flit = flitsim_channels[channel].most_per_flit;
        queue->demand_lsb = (uint8_t)DEMAND_CHANNEL_LSB(channel);
        if (!resize(planner->arena, queue, FIRST_QUEUE_ENTRIES))
            return false;
    }
    return true;
}

/* Choosing a plan */

static const struct queued_parcel *queue_entry(const struct send_queue *queue, uint32_t index)
{
    return &queue->entries[(queue->head + index) & queue->mask];
}

/* Only whole lines may share a slot, so any other transfer goes alone. */
static uint64_t irregular_demand(const struct send_queue *queue, uint64_t waiting)
{
    uint32_t lines = 0;

    while (lines < waiting && queue_entry(queue, lines)->parcel->message.transfer == TRANSFER_LINE)
        lines++;
    if (lines > 0 || waiting == 0)
        return lines;
    return 1 | (uint64_t)queue_entry(queue, 0)->parcel->message.transfer
                   << FIELD_LSB(DEMAND_TRANSFER);
}

/* The channels' part of the demand. It counts without branches, which could not be predicted. */
static uint64_t waiting_demand(const struct packer *packer, const struct credits *credits,
                               uint64_t now_ps)
{
    uint64_t demand = 0;

    for (unsigned i = 0; i < packer->channel_count; i++) {
        const struct send_queue *queue = &packer->queues[packer->channels[i]];
        uint64_t waiting = 0;

#pragma GCC unroll 4
        for (uint32_t k = 0; k < MOST_PER_CHANNEL; k++)
            waiting += queue_entry(queue, k)->ready_ps <= now_ps;
        waiting = min_u64(waiting, queue->most_per_flit);
        waiting = min_u64(waiting, credits->usable[packer->channels[i]]);
        if (UNLIKELY(queue->irregular > 0))
            waiting = irregular_demand(queue, waiting);
        demand |= waiting << queue->demand_lsb;
    }
    return demand;
}

/* Carrying it out */

static struct parcel *dequeue(struct packer *packer, struct credits *credits, unsigned channel)
{
    struct send_queue *queue = &packer->queues[channel];
    struct parcel *parcel = queue->entries[queue->head].parcel;

    queue->entries[queue->head].ready_ps = NEVER;
    queue->head = (queue->head + 1) & queue->mask;
    queue->length--;
    queue->irregular -= parcel->message.transfer != TRANSFER_LINE;
    packer->stats.messages[channel]++;
    packer->stats.credit_stalls += --credits->usable[channel] == 0;
    return parcel;
}

static void write_headers(const struct packer *packer, const struct plan *plan, uint8_t *bytes)
{
    uint64_t slots[FLIT_SLOTS][2] = { { plan->header } };
    uint8_t written[CHANNEL_COUNT] = { 0 };

    for (unsigned i = 0; i < plan->message_count; i++) {
        struct place place = plan->messages[i].place;
        const struct parcel *parcel =
            queue_entry(&packer->queues[place.channel], written[place.channel]++)->parcel;
        flitsim_slot_put(slots[plan->messages[i].slot], place, parcel->message.bits);
    }
    for (size_t word = 0; word < FLIT_PAYLOAD_BYTES / 8; word++)
        flitsim_store_le64(bytes + 8 * word, slots[word / 2][word % 2]);
}

/* Fills the slots in the mask with the next chunks of the parcels that are being sent. */
static void write_chunks(const struct packer *packer, unsigned slots, uint8_t *bytes)
{
    const struct fifo_node *node = packer->sending.head;
    size_t chunk = packer->chunks_sent;

    for (; slots != 0; slots &= slots - 1) {
        const struct message *message = &CONTAINER_OF(node, const struct parcel, node)->message;
        uint8_t *slot = bytes + (size_t)CHUNK_BYTES * (unsigned)__builtin_ctz(slots);
        bool last = chunk + 1 == flitsim_transfer_chunks(message->transfer);

        if (UNLIKELY((message->transfer & TRANSFER_ENABLES) != 0) && last) {
            flitsim_store_le64(slot, message->byte_enables);
            flitsim_store_le64(slot + 8, 0);
        } else {
            memcpy(slot, message->data + CHUNK_BYTES * chunk, CHUNK_BYTES);
        }
        node = last ? node->next : node;
        chunk = last ? 0 : chunk + 1;
    }
}

/* Returns how many parcels these chunks finish. */
static unsigned count_chunks(struct packer *packer, unsigned chunks)
{
    unsigned finished = 0;

    packer->stats.chunk_slots += chunks;
    packer->chunks_sent += chunks;
    while (!flitsim_fifo_empty(&packer->sending)) {
        unsigned needed =
            flitsim_transfer_chunks(FIFO_HEAD(&packer->sending, struct parcel)->message.transfer);
        if (packer->chunks_sent < needed)
            break;
        packer->chunks_sent -= needed;
        flitsim_fifo_push(&packer->sent, flitsim_fifo_pop(&packer->sending));
        finished++;
    }
    return finished;
}

void flitsim_pack_all_data(struct packer *packer, struct flit_record *flit, bool bytes)
{
    if (bytes)
        write_chunks(packer, ALL_SLOTS, flit->bytes);
    packer->rollover -= FLIT_SLOTS;
    flit->head[0] = 0;
    flit->all_data = true;
    flit->parcels = (uint8_t)count_chunks(packer, FLIT_SLOTS);
}

bool flitsim_pack(struct packer *packer, struct credits *credits, uint64_t now_ps,
                  struct flit_record *flit, bool bytes)
{
    uint64_t demand = waiting_demand(packer, credits, now_ps) | (uint64_t)packer->rollover
                                                                    << FIELD_LSB(DEMAND_ROLLOVER);

    if (demand == 0)
        return false;
    demand |= packer->fixed_demand | (packer->passed_over & IN_EACH_CHANNEL(URGENT_BIT));

    const struct plan *plan = flitsim_plan(packer->planner, demand);
    unsigned without_data = (unsigned)plan->message_count - plan->data_headers;

    if (bytes)
        write_headers(packer, plan, flit->bytes);
    for (unsigned i = 0; i < plan->message_count; i++) {
        struct parcel *parcel = dequeue(packer, credits, plan->messages[i].place.channel);
        flitsim_journey_mark(parcel->journey, packer->wait_stage, now_ps);
        flitsim_fifo_push(i < without_data ? &packer->sent : &packer->sending, &parcel->node);
    }
    if (bytes)
        write_chunks(packer, plan->chunk_slots, flit->bytes);

    packer->queued -= plan->message_count;
    packer->rollover = plan->rollover;
    packer->passed_over = (packer->passed_over << 1 | IN_EACH_CHANNEL(1)) & plan->passed_over &
                          IN_EACH_CHANNEL(2 * URGENT_BIT - 1);
    packer->stats.header_slots += plan->header_slots;
    flit->head[0] = plan->header;
    flit->all_data = false;
    flit->parcels = (uint8_t)(without_data + count_chunks(packer, plan->chunks));
    return true;
}
