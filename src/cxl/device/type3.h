/* A Type 3 device: a memory expander that speaks CXL.mem (CXL 2.0 section 3.3, appendix B).
 * It drops MemSpecRd, as it may. Without telemetry it always reports a light load. */
#ifndef FLITSIM_CXL_DEVICE_TYPE3_H
#define FLITSIM_CXL_DEVICE_TYPE3_H

#include "cxl/device/mailbox/memdev.h"
#include "cxl/device/qos.h"
#include "cxl/device/write_buffer.h"
#include "cxl/link/port.h"
#include "cxl/regs/route.h"

struct type3_stats {
    uint64_t reads;
    uint64_t writes;
    uint64_t partial_writes; /* of those */
    uint64_t poisoned_reads;
};

/* The requests between a device's link and its media. Its logical devices share them. */
struct type3_queue {
    struct port *port; /* NULL while it is not plugged in */
    uint64_t depth;
    struct fifo received; /* still in the link's buffers, since the queue is full */
    uint64_t received_count;
    uint64_t in_media; /* of this life of the link */
    struct pool jobs;
    uint64_t link_life; /* counts up each time that the link goes down */
    uint64_t most_queued;

    struct qos *qos;                 /* NULL without telemetry */
    unsigned ld_mask;                /* the bits of an LD-ID that count */
    struct type3 *devices[MOST_LDS]; /* by LD-ID */
};

/* A whole device, or a logical one. */
struct type3 {
    struct type3_queue *queue;
    struct media *media;
    struct write_buffer *buffer; /* NULL unless it has persistent memory, and power may fail */
    struct decoder decoder;      /* of the route that starts at its address 0 */
    unsigned ld_id;
    bool stamps; /* its responses need an LD-ID or a DevLoad */
    struct type3_stats stats;
    struct store store;
    struct memdev memdev; /* takes faults and resets */

    struct sim *sim;
    const char *name;
    struct type3_config config;
    struct mailbox *mailbox;
    struct route routes[USUAL_DECODERS];
};

/* `name` outlives it. NULL when memory has run out. */
struct type3 *flitsim_type3_new(struct sim *sim, const char *name,
                                const struct type3_config *config);

/* Becomes the user of `port`. It answers to no address until it is given a decoder. */
void flitsim_type3_plug(struct type3 *device, struct port *port);

/* The same in steps, for a multi-logical device. The first two give false when memory has run out.
 */

bool flitsim_type3_queue_init(struct type3_queue *queue, struct sim *sim,
                              const struct type3_config *config);

/* Becomes the owner of `media`. */
bool flitsim_type3_add_ld(struct type3_queue *queue, unsigned ld_id, const char *name,
                          const struct type3_config *config, struct media *media);

void flitsim_type3_queue_plug(struct type3_queue *queue, struct port *port, const char *name);

/* Takes what its HDM decoders serve from now on. */
void flitsim_type3_follow_decoders(struct type3 *device, const struct route *routes, size_t count);

/* What the telemetry of a queue that is plugged in sees now. */
struct qos_moment flitsim_type3_moment(const struct type3_queue *queue);

/* Whether CXL.mem reaches a host's address in it now, and where. */
bool flitsim_type3_decode(const struct type3 *device, uint64_t address, uint64_t *offset);

/* As a reference, which takes no time: performs a request, and turns it into its response. False if
 * it has none. */
bool flitsim_type3_answer(struct type3 *device, struct message *message);

/* Whether an M2S request is legal for such a device. */
bool flitsim_type3_takes(const struct message *request);

#endif
