/* A Gen-Z memory: a Responder with media behind it. */
#ifndef FLITSIM_GENZ_ENDPOINT_MEMORY_H
#define FLITSIM_GENZ_ENDPOINT_MEMORY_H

#include "genz/component/component.h"
#include "genz/endpoint/config.h"
#include "genz/endpoint/screens.h"
#include "media/media.h"
#include "media/store.h"

struct genz_memory_stats {
    uint64_t reads;
    uint64_t writes;
    uint64_t partial_writes;
    uint64_t vendor_requests;
    uint64_t most_queued;
    uint64_t late_answers; /* dropped, since they missed the Responder deadline */
};

struct genz_memory {
    struct genz_component *component;
    const struct genz_memory_config *config;
    struct media *media;
    struct store store;
    struct pool jobs;
    struct fifo answers[2]; /* to reads and to writes, in the order in which they are due */
    struct timer timer;
    uint64_t queued;
    uint8_t rnr_code;
    struct genz_screens screens;

    struct map faults; /* from a line to the Reason that reading it gives */
    uint8_t forced_reason;
    uint64_t forced_count;
    struct genz_memory_stats stats;
};

/* `config` outlives it. NULL when memory has run out. */
struct genz_memory *flitsim_genz_memory_new(struct genz_component *component,
                                            const struct genz_memory_config *config);

/* From now on, reading the line gives that Reason: one of the media's, which a write of the whole
 * line cures, or REASON_FATAL_MEDIA, which contains the component. */
void flitsim_genz_memory_spoil(struct genz_memory *memory, uint64_t address, unsigned reason);

/* The next `count` valid requests get that Reason. One that is no error goes to writes alone, which
 * take effect. */
void flitsim_genz_memory_force(struct genz_memory *memory, unsigned reason, uint64_t count);

#endif
