/* A host's end of a link: it turns accesses into CXL.mem requests, and matches the responses. */
#ifndef FLITSIM_CXL_HOST_ROOT_PORT_H
#define FLITSIM_CXL_HOST_ROOT_PORT_H

#include "base/text.h"
#include "cxl/host/config.h"
#include "cxl/link/port.h"
#include "sim/delay_line.h"
#include "sim/line_set.h"

struct root_port {
    struct port *port;
    uint64_t latency_ps;
    void (*finish)(void *host, struct access *access);
    void *host;

    struct access **by_tag; /* NULL for a free tag */
    uint16_t *free_tags;    /* a stack */
    uint32_t first_tag;
    uint32_t tag_end;
    uint32_t free_count;
    struct fifo untagged;

    bool link_is_down; /* then every request ends as ACCESS_UNREACHABLE */
    struct delay_line refused;

    /* Any of these takes responses off the plain path. */
    bool is_viral;
    bool reads_load; /* into each access */
    uint32_t doomed_count;
    bool *is_doomed; /* by tag */
    struct port_user *user;
};

/* Becomes the user of `port`. Each access goes to `finish` when it is over. NULL when memory has
 * run out. */
struct root_port *flitsim_root_port_new(struct port *port, const char *host_name,
                                        const struct host_config *config,
                                        void (*finish)(void *host, struct access *access),
                                        void *host);

/* Before its first request: makes it a user that stands behind the port's own, and leaves the tags
 * below `first_tag` to others. False when memory has run out. */
bool flitsim_root_port_move(struct root_port *root, struct port_user *user, uint32_t first_tag);

/* From now on each access that ends has the DevLoad of its response. */
void flitsim_root_port_read_load(struct root_port *root);

void flitsim_root_port_submit(struct root_port *root, struct access *access);

/* The device has signalled viral. All data from it counts as poisoned, until its link goes down. */
void flitsim_root_port_contain_viral(struct root_port *root);

/* The memory behind a switch has gone. Each open access to the lines ends as ACCESS_UNREACHABLE,
 * whatever its response says. */
void flitsim_root_port_doom(struct root_port *root, const struct line_set *lines);

/* Adds a clause if it waits for responses. */
void flitsim_root_port_describe_waits(const struct root_port *root, struct text *text);

#endif
