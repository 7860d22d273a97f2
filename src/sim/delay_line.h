/* Holds accesses until they are due, on one timer for all of them. */
#ifndef FLITSIM_SIM_DELAY_LINE_H
#define FLITSIM_SIM_DELAY_LINE_H

#include "sim/access.h"
#include "sim/clock.h"

struct delay_line {
    struct timer timer;
    struct clock *clock;
    struct fifo accesses;
    void (*release)(void *owner, struct access *access);
    void *owner;
};

void flitsim_delay_line_init(struct delay_line *line, struct clock *clock,
                             void (*release)(void *owner, struct access *access), void *owner);

/* A `release` that completes the access. It needs no owner. */
void flitsim_release_to_issuer(void *owner, struct access *access);

/* `due_ps` is not before that of the access added last. */
void flitsim_delay_line_add(struct delay_line *line, struct access *access, uint64_t due_ps);

#endif
