/* A served host, as the processor of its guest sees it: one host bridge with the host's root ports.
 * Each access goes where the registers that the guest has written send it. */
#ifndef FLITSIM_ATTACH_GUEST_H
#define FLITSIM_ATTACH_GUEST_H

#include "attach/window.h"

struct guest_access {
    uint64_t address;  /* any */
    size_t size_bytes; /* 1 to 8 */
    bool writes;
    uint64_t value; /* a read that fails gets ones */
};

struct guest_listener {
    void *context;
    /* A message for the guest's interrupt controllers. It is called from an event. */
    void (*interrupt)(void *context, uint64_t address, uint32_t data);
};

struct guest {
    struct system *system;
    const char *name; /* of its host */
    struct function *bridge;
    struct slot *roots[MOST_GUEST_ROOT_PORTS];
    size_t root_count;
    struct guest_window *window;

    bool is_busy;
    bool has_begun; /* it has made an access since it was last reset */
    struct guest_access access;
};

/* `host` is served, and the system has booted and owns the guest. NULL when memory has run out. */
struct guest *flitsim_guest_new(struct system *system, size_t host, struct guest_listener listener);

/* Each of these makes a guest busy that was not, until the simulation has run far enough. */

void flitsim_guest_access(struct guest *guest, const struct guest_access *access);

/* What a reboot does to the hierarchy. */
void flitsim_guest_reset(struct guest *guest);

/* It is busy, and nothing moves. This has the run fail, and say so. */
void flitsim_guest_give_up(struct guest *guest);

#endif
