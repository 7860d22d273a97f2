/* A rig whose ends also send TLPs and hear notices. Each of its streams checks what arrives. */
#ifndef FLITSIM_TESTS_CXL_LINK_FLEX_RIG_H
#define FLITSIM_TESTS_CXL_LINK_FLEX_RIG_H

#include "cxl/rig.h"

#define NOTICES (NOTICE_OVERFLOW + 1)

/* It starts anew when the link has been down. */
struct stream {
    struct random to_send;
    struct random to_expect;
    uint64_t sent;
    uint64_t received;
    uint64_t floods; /* each arrival sends another, this many times more */
};

struct flex_end {
    struct flex *flex;
    struct port *port;
    uint64_t notices[NOTICES];
    uint64_t messages_at_viral; /* that the rig had delivered, when this end heard of it */
    struct stream tlps;         /* that it sends */
    struct fifo held;
};

struct flex {
    struct rig *rig;
    struct link *link;
    struct flex_end ends[DIRECTION_COUNT];
    struct stream messages[CHANNEL_COUNT];
    size_t payload_bytes; /* of each TLP; 0 for random sizes */
    bool holds_tlps;      /* and their credits */
    uint64_t digest;      /* of what arrived when */
};

/* It has not begun to train. */
struct flex *flex_new(const struct link_config *config, bool bytes);

/* It is trained and at rest, with its counts cleared. */
struct flex *flex_ready(const struct link_config *config, bool bytes);

/* There was no violation. */
void flex_free(struct flex *flex);

/* These two send nothing while their link layer is down. */
void flex_send_tlps(struct flex *flex, enum direction direction, uint64_t count);
void flex_send_messages(struct flex *flex, enum channel channel, uint64_t count);

void flex_release_tlps(struct flex *flex);

void flex_run_for(struct flex *flex, uint64_t time_ps);

/* Runs until it is at rest. Everything has then arrived, and every credit is back. */
void flex_finish(struct flex *flex);

#endif
