/* A link with a scripted user at each end. A test may put a real part in place of either. */
#ifndef FLITSIM_TESTS_CXL_RIG_H
#define FLITSIM_TESTS_CXL_RIG_H

#include "support/test.h"

#include "cxl/link/link.h"

#define INBOX_MESSAGES 256U
#define ALL_PROTOCOLS (PROTOCOL_IO | PROTOCOL_CACHE | PROTOCOL_MEM)

struct rig;

/* May change the flit, of CXL.cache and CXL.mem, which has just left in `direction`. */
typedef void tap_fn(struct rig *rig, enum direction direction, uint8_t flit[FLIT_BYTES]);

struct rig {
    struct sim sim;
    struct fabric fabric;
    struct link *link;

    /* The test's. */
    void *context;
    void (*on_message)(struct rig *rig, const struct message *message);
    tap_fn *tap; /* only on bytes */
    bool holds;  /* buffers stay occupied until rig_release() */

    uint64_t failures_heard;
    uint64_t received[CHANNEL_COUNT];
    uint64_t received_total;
    uint64_t last_arrival_ps;
    struct message inbox[INBOX_MESSAGES]; /* a ring of the newest, from both ends */
};

/* x16 at 32 GT/s without errors, with buffers deep enough to fill it. Both ends have all of
 * CXL 2.0, and training takes no time. */
struct link_config rig_config(void);

/* The ends are named "host" and "device". The link has not begun to train. */
struct rig *rig_new(const struct link_config *config, unsigned channels, bool bytes);
void rig_free(struct rig *rig);

void rig_run_until(struct rig *rig, uint64_t until_ps);

/* Runs until no timer is set, and fails if that never comes. */
void rig_settle(struct rig *rig);

/* Sends from the end that the message's channel leaves. */
void rig_send_at(struct rig *rig, const struct message *message, uint64_t ready_ps);
void rig_send(struct rig *rig, const struct message *message);
void rig_release(struct rig *rig, enum channel channel);

const struct message *rig_newest(const struct rig *rig);

/* Any bits that fit the channel, with a whole line of data. */
struct message random_message(struct random *random, enum channel channel);

void assert_same_message(const struct message *message, const struct message *expected);
void assert_no_violation(const struct sim *sim);

/* There is one violation, of that check, and its message holds `words`. */
void assert_violation(const struct sim *sim, const char *check, const char *words);

#endif
