/* A host: it keeps the accesses to each line in order, and decodes each to its own memory or to a
 * root port. */
#ifndef FLITSIM_CXL_HOST_HOST_H
#define FLITSIM_CXL_HOST_HOST_H

#include "cxl/host/config.h"
#include "cxl/host/root_port.h"
#include "cxl/host/throttle.h"
#include "media/local_memory.h"
#include "sim/decoder.h"
#include "sim/line_order.h"

/* A range of addresses that goes to root ports. It has a way for each device, so behind a switch
 * several ways have one target. Each mask has a bit for each way. */
struct window {
    struct decoder decoder;
    unsigned unusual_ways; /* those in either mask below, or with a throttle */
    struct root_port *targets[MOST_DECODER_WAYS];

    unsigned undecoded_ways; /* whose root port does not decode the range */
    unsigned offline_ways;   /* whose device is behind a switch, and is not in use */
    struct throttle *throttles[MOST_DECODER_WAYS];
    const char *names[MOST_DECODER_WAYS]; /* of the devices */
};

struct host {
    struct memory memory;
    struct sim *sim;
    const char *name;
    struct host_config config;
    uint64_t base; /* of its own memory */
    uint64_t end;  /* of the addresses that it has given out */

    struct window *windows; /* in order of address */
    size_t window_count;
    size_t window_capacity;

    struct local_memory local;
    struct delay_line undecoded;
    struct line_order order;
    uint64_t throttled; /* requests that had to wait */
};

/* `name` outlives it. NULL when memory has run out. */
struct host *flitsim_host_new(struct sim *sim, const char *name, const struct host_config *config,
                              size_t most_windows);

/* NULL when memory has run out. */
struct root_port *flitsim_host_add_root_port(struct host *host, struct port *port);

/* Moves its own memory from address 0 to the first free addresses from `least` on. It has no
 * window yet. */
void flitsim_host_rebase(struct host *host, uint64_t least);

/* Sets the decoder's base to the next free addresses. The host itself routes nothing there. */
void flitsim_host_reserve(struct host *host, struct decoder *decoder);

/* For the Home agent, which never has two accesses to one line in flight. */
void flitsim_host_submit_alone(struct host *host, struct access *access);

/* For a guest, whose own decoders have chosen the root port, or none; and which has one access in
 * flight. */
void flitsim_host_submit_to(struct host *host, struct root_port *root, struct access *access);

/* Gives the window the next free addresses, which set its decoder's base, and adds it.
 * Returns the host's own copy. */
struct window *flitsim_host_map(struct host *host, struct window *window);

/* A way works while it is both decoded and online. Going offline fails its open accesses too. */
void flitsim_window_set_decoded(struct window *window, unsigned way, bool decoded);
void flitsim_window_set_online(struct window *window, unsigned way, bool online);

/* Has the way heed the load of its device. False when memory has run out. */
bool flitsim_window_add_throttle(struct window *window, unsigned way);

/* The name of the part that holds an address. Takes a `const struct host *`. */
const char *flitsim_host_part_at(const void *host, uint64_t address);

#endif
