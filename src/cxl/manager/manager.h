/* The fabric manager of one switch (CXL 2.0 section 7.6.6). It knows the switch only by the FM API.
 * It sets each multi-logical device up when that first appears, and binds and unbinds as asked. */
#ifndef FLITSIM_CXL_MANAGER_MANAGER_H
#define FLITSIM_CXL_MANAGER_MANAGER_H

#include "cxl/manager/channel.h"
#include "cxl/manager/plan.h"

struct binding {
    uint8_t vcs;
    uint8_t vppb;
    uint8_t port;
    uint16_t ld; /* or NO_LD */
};

struct managed_port {
    struct fabric_manager *manager;
    const struct ld_plan *plan; /* or NULL */
    bool is_up;
    bool is_set_up; /* or a task is about to do that */
};

struct fabric_manager {
    struct fm_channel channel;
    struct tasks *tasks;
    struct managed_port *ports;
    bool knows_switch;
    uint64_t unbinds; /* that it has heard the end of */
    struct beacon news;
};

/* NULL when memory has run out. Give its ports their plans before time moves. */
struct fabric_manager *flitsim_manager_new(struct cxl_switch *sw, struct tasks *tasks);

/* The rest is for a task. Each returns NULL, or why it has failed. */

const char *flitsim_manager_bind(struct fabric_manager *manager, struct task *task,
                                 struct binding binding);

/* Returns when it is over, which for a managed removal takes the host's consent. */
const char *flitsim_manager_unbind(struct fabric_manager *manager, struct task *task,
                                   struct binding binding, enum unbind_option option);

/* Sanitizes the device, which is not bound. */
const char *flitsim_manager_clear(struct fabric_manager *manager, struct task *task,
                                  struct binding binding);

#endif
