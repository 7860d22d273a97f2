/* How a manager's work runs: as a sequence of steps over a group of nodes.
 *
 * A step is called for each node, and may send it on errands: Control Reads and Writes, of which a
 * window is in flight at a time. A reply may add more. The next step begins when all are done, so
 * what must happen in order takes two steps. An errand that fails ends the sequence. */
#ifndef FLITSIM_GENZ_MANAGER_ERRANDS_H
#define FLITSIM_GENZ_MANAGER_ERRANDS_H

#include "genz/manager/model.h"

/* The digest of registers whose contents we do not know. That of zeros is 0. */
#define UNKNOWN_DIGEST UINT64_MAX

struct errand;

/* `words` are those that were read, and then zeros. */
typedef void errand_reply(struct genz_manager *manager, const struct errand *errand,
                          const uint64_t *words);

struct errand {
    struct genz_control_request control;
    struct fifo_node node;
    struct genz_manager *manager;
    uint64_t sequence; /* that it belongs to */
    struct node *to;
    size_t index; /* for the reply: an interface, a row, a word */
    errand_reply *reply;
    uint64_t *digest; /* of the registers that it reads or writes; or NULL */
    uint64_t new_digest;
    bool probes; /* it is for whatever lies beyond interface `index` of `to` */
};

enum step_scope {
    ON_GROUP,
    ON_OWN, /* the manager's own node alone */
};

/* One without `each` ends a sequence. */
struct step {
    void (*each)(struct genz_manager *manager, struct node *node);
    enum step_scope scope;
};

struct work {
    const struct step *step; /* NULL while no sequence runs */
    struct node *group;
    struct node *next_node;
    void (*then)(struct genz_manager *manager);
    bool failed;
    bool cut_short; /* a step sets this to be the last */

    uint64_t sequence;
    size_t in_flight;
    struct fifo waiting;
    struct pool errands;
    struct errand spare; /* stands in when memory has run out */
    struct timer timer;
};

void flitsim_genz_work_init(struct genz_manager *manager);

/* It begins in a later event. `group` is linked by `next_in_group`. */
void flitsim_genz_run_steps(struct genz_manager *manager, const struct step *steps,
                            struct node *group, void (*then)(struct genz_manager *manager));

/* Ends the sequence at once, without its `then`. Answers that still come are ignored. */
void flitsim_genz_drop_work(struct genz_manager *manager);

/* The errand leaves after the step or reply has returned, which may first fill in more of it. */
struct errand *flitsim_genz_fetch(struct genz_manager *manager, struct node *node, uint64_t address,
                                  size_t size_bytes, errand_reply *reply, size_t index);

/* `*digest` becomes `new_digest` when the write is acknowledged. `digest` may be NULL. */
void flitsim_genz_put_bytes(struct genz_manager *manager, struct node *node, uint64_t address,
                            const uint8_t *bytes, size_t size_bytes, uint64_t *digest,
                            uint64_t new_digest);

/* Writes the words of a structure, from that of one field to that of another; but not if there is
 * a `digest`, and it shows that they are there. */
void flitsim_genz_put(struct genz_manager *manager, struct node *node, uint64_t structure,
                      const uint64_t *words, unsigned first, unsigned last, uint64_t *digest);

uint64_t flitsim_genz_digest(const uint8_t *bytes, size_t size_bytes);

#endif
