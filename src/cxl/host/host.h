/* A host: it keeps the accesses to each line in order, and decodes each to its own memory or to a
 * root port. */
#ifndef FLITSIM_CXL_HOST_HOST_H
#define FLITSIM_CXL_HOST_HOST_H

#include "cxl/host/config.h"
#include "cxl/host/root_port.h"
#include "media/local_memory.h"
#include "sim/decoder.h"
#include "sim/line_order.h"

/* A range of addresses that goes to root ports. */
struct window {
    struct decoder decoder;
    unsigned closed_ways; /* a bit for each whose root port does not decode the range */
    struct root_port *targets[MOST_DECODER_WAYS];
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

/* Gives the window the next free addresses, which set its decoder's base, and adds it.
 * Returns the host's own copy. */
struct window *flitsim_host_map(struct host *host, struct window *window);

/* Opens a way if its root port's decoder covers the window, and closes it otherwise. */
void flitsim_window_follow(struct window *window, unsigned way, const struct decoder *decoder);

/* The name of the part that holds an address. Takes a `const struct host *`. */
const char *flitsim_host_part_at(const void *host, uint64_t address);

#endif
