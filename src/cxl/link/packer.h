/* Queues the messages of one direction, and puts them into flits as the planner says. */
#ifndef FLITSIM_CXL_LINK_PACKER_H
#define FLITSIM_CXL_LINK_PACKER_H

#include "cxl/link/credits.h"
#include "cxl/link/flit_record.h"
#include "cxl/link/parcel.h"
#include "cxl/link/planner.h"

/* A message may be queued ahead of the time when it is ready. That turns a stage of fixed delay
 * before the link into no event at all. */
struct queued_parcel {
    uint64_t ready_ps; /* NEVER in an unused entry */
    struct parcel *parcel;
};

/* A ring. It grows to what its sender has in flight, which the sender bounds. */
struct send_queue {
    struct queued_parcel *entries;
    uint32_t mask;
    uint32_t head;
    uint32_t length;
    uint32_t irregular; /* parcels whose transfer is not TRANSFER_LINE */
    uint64_t last_ready_ps;
    uint8_t most_per_flit;
    uint8_t demand_lsb;
};

struct packer_stats {
    uint64_t messages[CHANNEL_COUNT];
    uint64_t header_slots;
    uint64_t chunk_slots;
    uint64_t credit_stalls; /* times that a channel used its last credit */
};

struct packer {
    struct planner *planner;
    uint64_t fixed_demand;
    enum stage wait_stage;
    uint8_t channel_count;
    uint8_t channels[CHANNELS_PER_DIRECTION]; /* those in use */

    unsigned rollover;
    unsigned chunks_sent; /* of the first parcel in `sending` */
    uint64_t passed_over; /* for each channel, a bit for each recent flit that left it out */
    uint64_t queued;
    struct fifo sending; /* their header has gone, and not yet all their data */
    struct fifo sent;    /* for the receiver, in the order of flitsim_unpack() */

    struct send_queue queues[CHANNEL_COUNT];
    struct packer_stats stats;
};

/* `channels` has a bit for each channel in use. False when memory has run out. */
bool flitsim_packer_init(struct packer *packer, struct planner *planner, enum direction direction,
                         unsigned channels, bool multi_header);

bool flitsim_packer_grow(struct packer *packer, struct send_queue *queue);

/* The parcel goes no sooner than `ready_ps`, nor before earlier ones of its channel. False when
 * memory has run out. */
static inline bool flitsim_packer_add(struct packer *packer, struct parcel *parcel,
                                      uint64_t ready_ps)
{
    struct send_queue *queue = &packer->queues[parcel->message.channel];

    if (UNLIKELY(queue->length > queue->mask) && !flitsim_packer_grow(packer, queue))
        return false;
    queue->last_ready_ps = max_u64(queue->last_ready_ps, ready_ps);
    queue->entries[(queue->head + queue->length++) & queue->mask] =
        (struct queued_parcel){ queue->last_ready_ps, parcel };
    queue->irregular += parcel->message.transfer != TRANSFER_LINE;
    packer->queued++;
    return true;
}

/* From when there is something to pack with the credits at hand, or NEVER. */
static inline uint64_t flitsim_packer_ready_ps(const struct packer *packer,
                                               const struct credits *credits)
{
    uint64_t ready_ps = packer->rollover > 0 ? 0 : NEVER;

    for (unsigned i = 0; i < packer->channel_count; i++) {
        const struct send_queue *queue = &packer->queues[packer->channels[i]];
        uint64_t if_no_credit = credits->usable[packer->channels[i]] == 0 ? NEVER : 0;
        ready_ps = min_u64(ready_ps, queue->entries[queue->head].ready_ps | if_no_credit);
    }
    return ready_ps;
}

static inline bool flitsim_packer_owes_all_data(const struct packer *packer)
{
    return packer->rollover >= FLIT_SLOTS;
}

/* These make the next flit. With `bytes` they also fill in its slots, but for Ak and credits. */
void flitsim_pack_all_data(struct packer *packer, struct flit_record *flit, bool bytes);

/* Returns false if there is nothing to send. */
bool flitsim_pack(struct packer *packer, struct credits *credits, uint64_t now_ps,
                  struct flit_record *flit, bool bytes);

#endif
