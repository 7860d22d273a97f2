/* A coherence domain: one host, or several joined by socket links, with their cores and caching
 * devices. Each host's Home agent serves the lines of its own memory and of its devices' memory.
 * A core speaks to it as a device does, over a path inside the host in place of a link. */
#ifndef FLITSIM_CXL_HOST_DOMAIN_H
#define FLITSIM_CXL_HOST_DOMAIN_H

#include "cxl/cache/agent.h"
#include "cxl/cache/pipe.h"
#include "cxl/host/host.h"
#include "cxl/host/snoop_filter.h"
#include "sim/line_set.h"

struct home_stats {
    uint64_t requests;
    uint64_t conflicts; /* requests that found their line being served */
    uint64_t snoops;
    uint64_t needless_snoops; /* that found nothing */
    uint64_t back_invalidations;
};

/* A host, with its Home agent. */
struct socket {
    struct domain *domain;
    struct host *host;
    size_t number;
    struct home_config config;
    struct pipe *links; /* to each other socket, by its number */
    struct snoop_filter filter;
    struct map grants;         /* without a filter: from the address of a line to an enum grant */
    struct delay_line refused; /* accesses that cannot reach their memory */
    struct home_stats stats;
    struct chooser chooser;
};

/* The Device Trust Level of a root port's security policy (CXL 2.0 section 8.2.5.10). */
enum trust {
    TRUSTED,
    TRUSTED_WITH_OWN_MEMORY,
    UNTRUSTED,
};

/* A cache, as the domain reaches it. */
struct attachment {
    struct socket *socket;
    unsigned number;
    struct port *port;      /* the root port of a device; NULL for a core */
    struct port_user *user; /* that the port's messages come by */
    struct agent *core;
    struct pipe to_core;
    struct pipe from_core; /* of a device: from its stand-in */

    enum trust trust;
    bool is_viral;
    bool link_is_down;
    bool memory_closed; /* its root port does not decode the memory of a Type 2 device */
    bool memory_was_open;
    bool settling;     /* the lines of the cache that vanished are still being taken back */
    bool has_stand_in; /* for either reason, the host answers in the cache's place */
    struct join settled;
    struct fifo held; /* requests that came over the new link meanwhile */
};

struct memory_range {
    uint64_t base;
    uint64_t size_bytes;
    const char *name;
    struct socket *socket;
    struct attachment *type2; /* the device whose memory it is, or NULL */
};

struct domain {
    struct fabric *fabric;
    struct socket *sockets;
    size_t socket_count;
    struct memory_range *ranges; /* in order of address */
    size_t range_count;
    struct attachment *caches[MOST_CACHES];
    uint64_t
        active_caches; /* all but those that have sent CacheFlushed, and cached nothing since */

    /* UQIDs are given out for the whole domain. */
    struct transaction *by_uqid[QUEUE_IDS];
    unsigned transactions_made;
    struct transaction *free_transactions;
    struct fifo ready;   /* requests that are to be tried, or tried again */
    struct fifo starved; /* requests that found no free UQID */

    bool wary; /* for good, once any request needs more than the table: see home_chores.c */
    struct pool chores;
    struct map lost; /* the addresses of lines whose memory has missed a write, to 1 */

    struct monitor monitor;
};

/* Building, in this order. Each gives NULL or false when memory has run out. */

struct domain *flitsim_domain_new(struct fabric *fabric, size_t socket_count, size_t most_ranges);

/* The domain has room for the socket of that number. */
bool flitsim_domain_add_socket(struct domain *domain, size_t number, struct host *host,
                               const struct home_config *config, const struct habits *habits);

void flitsim_domain_link(struct socket *a, struct socket *b,
                         const struct socket_link_config *config);

/* Becomes the user of `port`, whose peer is the device with that cache. */
struct attachment *flitsim_domain_add_device(struct socket *socket, struct port *port,
                                             const struct agent *cache);

/* In order of address. */
void flitsim_domain_add_range(struct domain *domain, struct memory_range range);

/* `name` outlives the domain. */
struct agent *flitsim_domain_add_core(struct socket *socket, const char *name,
                                      const struct cache_config *cache, bool random_choices);

/* Running */

/* No snoop could reach that cache, so it gets none until it asks for a line. */
static inline void flitsim_domain_spare_cache(const struct attachment *cache)
{
    cache->socket->domain->active_caches &= ~(UINT64_C(1) << cache->number);
}

/* NULL if no memory has the address. */
const struct memory_range *flitsim_domain_range(const struct domain *domain, uint64_t address);

/* The name of the memory that holds an address. Takes a `const struct domain *`. */
const char *flitsim_domain_part_at(const void *domain, uint64_t address);

/* Takes over a message from a Home agent to a cache. */
void flitsim_domain_send(struct socket *from, struct attachment *to, struct parcel *parcel);

/* Writes back and invalidates the lines in every cache, but for a Type 2 device's copies of its own
 * memory. The jobs that `flushed` gets end when memory has them. */
void flitsim_domain_flush(struct domain *domain, const struct line_set *lines,
                          struct join *flushed);

/* A write that nobody waits for has failed, so the line reads as poison until it is written. */
void flitsim_domain_lose_line(struct domain *domain, uint64_t address);

/* Memory has lost or replaced the lines, which were flushed, so failed writes are forgotten. */
void flitsim_domain_forget(struct domain *domain, const struct line_set *lines);

/* The Home agent refuses the requests that a device is not trusted with, but no eviction. A device
 * starts as TRUSTED. */
void flitsim_domain_set_trust(struct attachment *device, enum trust trust);

/* While a Type 2 device's memory is closed, every request for it fails. It starts open. */
void flitsim_domain_close_memory(struct attachment *device, bool closed);

/* The device has signalled viral. All data from it counts as poisoned, until its link goes down. */
void flitsim_domain_contain_viral(struct attachment *device);

#endif
