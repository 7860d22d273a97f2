/* A host's end of a link: it turns accesses into CXL.mem requests, and matches the responses. */
#ifndef FLITSIM_CXL_HOST_ROOT_PORT_H
#define FLITSIM_CXL_HOST_ROOT_PORT_H

#include "base/text.h"
#include "cxl/host/config.h"
#include "cxl/link/port.h"
#include "sim/delay_line.h"

struct root_port {
    struct port *port;
    uint64_t latency_ps;
    void (*finish)(void *host, struct access *access);
    void *host;

    struct access **by_tag; /* NULL for a free tag */
    uint16_t *free_tags;    /* a stack */
    uint32_t tag_count;
    uint32_t free_count;
    struct fifo untagged;

    bool link_is_down; /* then every request ends as ACCESS_UNREACHABLE */
    struct delay_line refused;
};

/* Becomes the user of `port`. Each access goes to `finish` when it is over. NULL when memory has
 * run out. */
struct root_port *flitsim_root_port_new(struct port *port, const char *host_name,
                                        const struct host_config *config,
                                        void (*finish)(void *host, struct access *access),
                                        void *host);

void flitsim_root_port_submit(struct root_port *root, struct access *access);

/* The device has signalled viral. All data from it counts as poisoned, until its link goes down. */
void flitsim_root_port_contain_viral(struct root_port *root);

/* Adds a clause if it waits for responses. */
void flitsim_root_port_describe_waits(const struct root_port *root, struct text *text);

#endif
