/* A coherent cache: that of a device, or of a host's core. It takes every enum operation, keeps
 * those of one line in order, and does what the rows of cxl/coherence/cache_protocol.h say. */
#ifndef FLITSIM_CXL_CACHE_AGENT_H
#define FLITSIM_CXL_CACHE_AGENT_H

#include "cxl/cache/chooser.h"
#include "cxl/cache/monitor.h"
#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/encoding.h"
#include "cxl/link/link.h"
#include "sim/decoder.h"
#include "sim/delay_line.h"
#include "sim/join.h"
#include "workload/cache_array.h"
#include "workload/config.h"

/* A line that is between states, or that waits for the device's own media. */
struct tracker {
    struct tracker *next; /* in its bucket, or among the free */
    uint64_t address;
    size_t way;               /* or NO_WAY, and then its data is in `data` */
    struct access *operation; /* NULL once that is over, and for a victim */
    struct fifo waiting;
    uint16_t cqid;
    uint16_t uqid; /* of the last snoop or pull */
    uint8_t state;
    bool is_miss;
    bool in_media;
    bool watching;
    bool poisoned;     /* of `data` */
    bool half_refused; /* of a line of its own memory: one of two refusals has come */
    struct watch watch;
    alignas(64) uint8_t data[LINE_BYTES];
};

/* A line while a row runs on it. */
struct line {
    uint64_t address;
    uint8_t state;
    uint16_t uqid;
    size_t way;
    uint8_t *data;
    struct tracker *tracker;       /* or NULL */
    struct access *operation;      /* or NULL */
    struct signal signal;          /* the event */
    const struct parcel *incoming; /* NULL unless the event is a message */
};

/* What a Type 2 device adds: the lines of its own memory follow the DCOH's table. */
struct own_memory {
    struct decoder decoder;
    bool closed; /* to the host's requests, since the registers do not decode it */
    struct chooser chooser;
    unsigned (*facts)(struct own_memory *own, uint64_t address, unsigned message_meta);
    /* Does an action that only the DCOH has. If it sets the tracker's `in_media`, it later calls
     * flitsim_agent_media_done(). */
    void (*act)(struct own_memory *own, const struct line *line, struct action action);
    /* Answers an M2S request, other than a forward, for an address that it does not decode. */
    void (*serve_undecoded)(struct own_memory *own, const struct line *line);
    void (*set_bias)(struct own_memory *own, uint64_t address, bool device_bias);
};

struct agent_setup {
    const char *name; /* outlives the agent */
    struct cache_config cache;
    uint64_t latency_ps; /* from the cache to where its messages leave */
    struct habits habits;
    struct fabric *fabric;
    struct monitor *monitor;
    struct own_memory *own; /* or NULL */
    /* Takes a D2H message, which is ready at `ready_ps`. */
    void (*send)(void *owner, struct parcel *parcel, uint64_t ready_ps);
    void *owner;
};

struct agent_stats {
    uint64_t hits; /* also behind a miss to the same line */
    uint64_t misses;
    uint64_t writebacks;
    uint64_t snoops;
    uint64_t requests[REQUEST_COUNT];
};

/* Why operations cannot simply start. */
enum restraint {
    AWAITS_FLUSHED = 1, /* CacheFlushed has gone, and has no answer yet */
    LINK_IS_DOWN = 2,
    CACHE_IS_OFF = 4,
    CACHING_IS_DISABLED = 8,
};

struct agent {
    struct memory memory;
    struct agent_setup setup;
    struct sim *sim;
    unsigned number; /* in the monitor, and for the Home agent */

    struct cache_array array;
    uint64_t resident_lines;
    struct fifo blocked;    /* behind an operation that found no room */
    size_t crowded_set;     /* in which that one waits for a way, if that is why; or NO_WAY */
    size_t flush_way;       /* how far a flush of the whole cache has come */
    unsigned restraints;    /* enum restraint bits */
    uint8_t clean_eviction; /* the request that a test wants for that, where it is legal; or 0 */
    struct pool errands;    /* operations that it gives itself */

    struct tracker **by_cqid;
    struct tracker **buckets;
    struct tracker *free_trackers;
    uint64_t bucket_mask;
    unsigned tracker_limit;
    unsigned trackers_made;
    unsigned trackers_busy;
    unsigned misses_busy;

    struct delay_line answers;
    double line_time_ps;
    double free_ps; /* of the cache's bandwidth */

    struct agent_stats stats;
    struct chooser chooser;
};

/* NULL when memory has run out. */
struct agent *flitsim_agent_new(const struct agent_setup *setup);

/* Takes over an H2D message or an M2S request. */
void flitsim_agent_receive(struct agent *agent, struct parcel *parcel);

void flitsim_agent_media_done(struct agent *agent, struct tracker *tracker);

/* Adds a clause if it waits for the host. */
void flitsim_agent_describe_waits(const struct agent *agent, struct text *text);

/* Where it says whether `line->data` is poisoned. */
static inline bool *flitsim_agent_poison_of(const struct agent *agent, const struct line *line)
{
    return line->way != NO_WAY ? &agent->array.ways[line->way].poisoned : &line->tracker->poisoned;
}

/* The controls of a device's cache (CXL 2.0 sections 8.1.3.2 and 8.1.3.4). It starts enabled,
 * caching and connected. */

/* Cache_Enable. While it is clear, operations that have yet to begin end as ACCESS_REFUSED. The
 * cache keeps its lines, answers snoops, and can be written back. */
void flitsim_agent_set_enabled(struct agent *agent, bool enabled);

/* Disable Caching. While it is set, loads and stores go as their uncached kinds, a prefetch does
 * nothing, and an atomic's line is evicted at once. */
void flitsim_agent_disable_caching(struct agent *agent, bool disabled);

/* Once earlier operations have begun, evicts every line and sends CacheFlushed. The job that
 * `invalid` gets ends with the host's answer, or when the link goes down. */
void flitsim_agent_write_back(struct agent *agent, struct join *invalid);

/* Cache Invalid. */
static inline bool flitsim_agent_is_invalid(const struct agent *agent)
{
    return agent->resident_lines == 0;
}

/* Without its link, open and later operations end as ACCESS_UNREACHABLE. The cache is emptied:
 * dirty lines of the device's own memory go there, and the others are lost. */
void flitsim_agent_link_changed(struct agent *agent, bool up);

#endif
