/* A Type 3 device: a memory expander that speaks CXL.mem (CXL 2.0 section 3.3, appendix B).
 * It drops MemSpecRd, as it may, and always reports a light load. */
#ifndef FLITSIM_CXL_DEVICE_TYPE3_H
#define FLITSIM_CXL_DEVICE_TYPE3_H

#include "cxl/device/mailbox/memdev.h"
#include "cxl/device/write_buffer.h"
#include "cxl/link/port.h"
#include "sim/decoder.h"

struct type3_stats {
    uint64_t reads;
    uint64_t writes;
    uint64_t partial_writes; /* of those */
    uint64_t poisoned_reads;
    uint64_t most_queued;
};

struct type3 {
    struct sim *sim;
    const char *name;
    struct type3_config config;
    struct port *port; /* NULL while it is not plugged in */
    struct decoder decoder;
    struct mailbox *mailbox;

    struct fifo received; /* still in the link's buffers, since the queue is full */
    uint64_t in_media;    /* of this life of the link */
    struct pool jobs;
    uint64_t link_life; /* counts up each time that the link goes down */

    struct media *media;
    struct write_buffer *buffer; /* NULL unless it has persistent memory, and power may fail */
    struct store store;
    struct type3_stats stats;
    struct memdev memdev; /* takes faults and resets */
};

/* `name` outlives it. NULL when memory has run out. */
struct type3 *flitsim_type3_new(struct sim *sim, const char *name,
                                const struct type3_config *config);

/* Becomes the user of `port`. It answers to no address until it is given a decoder. */
void flitsim_type3_plug(struct type3 *device, struct port *port);

#endif
