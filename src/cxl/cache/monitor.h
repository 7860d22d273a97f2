/* Checks the coherence of one domain as it runs: one writer or many readers, and a legal value for
 * every load. It only watches. The first violation stops the run, since all that would follow
 * comes from it.
 *
 * It keeps its own copy of shared memory, which a store changes at the moment when it takes
 * effect. A hit, a store and an atomic must find that copy's data. A load that waited may also
 * return what the line held at any time during its wait. A poisoned line
 * holds no value, but must bear the traces of an error. */
#ifndef FLITSIM_CXL_CACHE_MONITOR_H
#define FLITSIM_CXL_CACHE_MONITOR_H

#include "base/pool.h"
#include "cxl/cache/history.h"
#include "cxl/wire/message.h"
#include "media/store.h"
#include "sim/access.h"
#include "sim/line_set.h"

#define WATCH_BUCKETS 256U

/* A load that is waiting, and what its line has held since. */
struct watch {
    struct watch *next;
    uint64_t address;
    struct old_line *old_lines;
};

/* A cache, as the monitor sees it. */
struct witness {
    const void *cache;
    const struct state_info *(*state_of)(const void *cache, uint64_t address);
};

/* Of a cache that is not ours, whose maker needs to know which of its messages was at fault. */
struct informant {
    /* The latest that it has sent about a line; or NULL. */
    const struct message *(*last_sent)(const struct informant *informant, uint64_t address);
};

struct monitor {
    struct sim *sim;
    bool is_silent; /* a compliance test is to find the faults, so the run goes on */
    const char *names[PARTY_COUNT];
    struct witness caches[MOST_CACHES];
    const struct informant *informants[MOST_CACHES]; /* each may be NULL */
    unsigned cache_count;

    struct shared_range *shared; /* a list */
    struct store truth;
    struct pool old_lines;
    struct watch *watches[WATCH_BUCKETS];
    uint64_t reads_checked;

    /* Whether the Home agent will throw away the data that it pulls under a UQID. */
    bool (*is_discarded)(const struct monitor *monitor, unsigned uqid);

    struct history history;
};

/* `monitor` is zeroed. False when memory has run out, here and below. */
bool flitsim_monitor_init(struct monitor *monitor, struct sim *sim);

/* Returns the cache's number. */
unsigned flitsim_monitor_add_cache(struct monitor *monitor, const char *name,
                                   struct witness witness);

/* Values are checked only in shared ranges. A workload checks its private addresses itself. */
bool flitsim_monitor_share(struct monitor *monitor, uint64_t base, uint64_t size_bytes);
bool flitsim_monitor_is_shared(const struct monitor *monitor, uint64_t address);

/* These four are for shared lines. `watch` is NULL for an access that must find the latest data. */
void flitsim_monitor_watch(struct monitor *monitor, struct watch *watch, uint64_t address);
void flitsim_monitor_unwatch(struct monitor *monitor, struct watch *watch);
void flitsim_monitor_found(struct monitor *monitor, unsigned cache, const struct access *access,
                           const uint8_t line[LINE_BYTES], const struct watch *watch);
void flitsim_monitor_stored(struct monitor *monitor, const struct access *access);

/* A load or an atomic of `agent`, which has no cache of its own, has come back with its data. */
void flitsim_monitor_delivered(struct monitor *monitor, const char *agent,
                               const struct access *access, const struct watch *watch);

/* In place of flitsim_monitor_found(), where the line is poisoned. */
RARELY_RUN void flitsim_monitor_found_poison(struct monitor *monitor, unsigned cache,
                                             uint64_t address, const uint8_t line[LINE_BYTES]);

/* These three are for lines that no cache holds, and whose memory has changed by other means. */

/* They are zeros again. */
void flitsim_monitor_forget(struct monitor *monitor, const struct line_set *lines);
void flitsim_monitor_overwrite(struct monitor *monitor, uint64_t address,
                               const uint8_t data[LINE_BYTES]);
/* If the line is shared, gives what it must hold. */
void flitsim_monitor_expects(const struct monitor *monitor, uint64_t address,
                             uint8_t data[LINE_BYTES]);

/* A cache has entered a state with other rights. */
void flitsim_monitor_gained(struct monitor *monitor, unsigned cache, uint64_t address,
                            const struct state_info *state);

/* Reports a violation with the line's history, and stops the run. */
PRINTF_LIKE(5, 6)
RARELY_RUN void flitsim_monitor_fail(struct monitor *monitor, const char *check, const char *part,
                                     uint64_t address, const char *format, ...);

/* The same, for a message that has no row. `entry.next` is NO_ROW. */
RARELY_RUN void flitsim_monitor_illegal(struct monitor *monitor, struct history_entry entry);

/* Adds the line's history to a violation, which may be NULL. */
void flitsim_monitor_illustrate(struct monitor *monitor, struct violation *violation,
                                uint64_t address);

#endif
