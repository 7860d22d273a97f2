/* The transaction layer at one end of CXL.io. It gives requests their Tags, gathers their
 * completions and times them out. What arrives it hands to the part's services, but not before the
 * memory writes that came earlier have taken effect. */
#ifndef FLITSIM_CXL_IO_TRANSACTOR_H
#define FLITSIM_CXL_IO_TRANSACTOR_H

#include "cxl/pcie/port.h"

#define IO_TAG_VALUES 1024U

/* What the function's registers say. */
struct io_settings {
    uint16_t id;     /* as requester and as completer */
    bool bus_master; /* it may send memory requests */
    bool relaxed_ordering;
    bool no_snoop;
    bool ats;
    bool atomic_ops;   /* it may send them */
    unsigned tag_bits; /* 5, 8 or 10 */
    size_t max_payload_bytes;
    size_t max_read_bytes;
    uint64_t timeout_ps; /* or NEVER */

    /* The addresses of the requests that go to `memory`; none while their decoding is off. */
    uint64_t memory_base;
    uint64_t memory_bytes;
};

/* Those of a function after a reset. */
extern const struct io_settings flitsim_io_defaults;

enum io_result {
    IO_DONE,
    IO_POISONED, /* it has all its data, and `poisoned_lines` says which is bad */
    IO_UNSUPPORTED,
    IO_RETRY,
    IO_ABORTED,
    IO_TIMED_OUT,
    IO_NO_LINK,
};

/* A non-posted request. The issuer owns the storage. */
struct io_request {
    /* Set by the issuer. The transactor adds the Requester ID and the Tag. */
    struct tlp_header header;
    uint8_t *data; /* the DWs that it writes, or room for those that it reads */
    uint64_t ready_ps;
    void (*complete)(struct io_request *request); /* in a later event */
    struct journey journey;

    enum io_result result;
    uint64_t poisoned_lines; /* a bit for each 64 bytes, from the line in which it begins */

    /* The transactor's. */
    struct fifo_node node;
    struct io_request *older;
    struct io_request *newer;
    uint64_t due_ps;
    size_t received_bytes;
};

/* Serves some of the requests and messages that arrive. */
struct io_service {
    /* Returns whether the TLP is one for it. If so, it takes over the parcel, which holds its
     * credits until flitsim_io_release(). May be NULL, as may the next. */
    bool (*take)(struct io_service *service, struct io_parcel *parcel);
    void (*link_changed)(struct io_service *service, bool active);
    struct io_service *next;
};

/* The registers that log a function's errors. */
struct io_owner {
    void *registers;
    /* `header` is that of the TLP at fault, or NULL. May be NULL. */
    void (*error)(void *registers, enum io_error error, const struct tlp_header *header);
};

/* Most functions never send a request, so these are made with the first. */
struct io_tags {
    struct io_request *requests[IO_TAG_VALUES];
    /* Its request has ended early. It is free again with the last completion, or a new link. */
    bool is_orphan[IO_TAG_VALUES];
};

struct transactor {
    struct io_port *port;
    uint32_t prefix; /* of all that it sends; or 0 */
    struct sim *sim;
    struct io_settings settings;
    struct io_owner owner;
    struct io_service *services;
    /* It takes each memory request in the settings' range, and tells when a write is over. */
    struct io_service *memory;

    /* Requests that it sends. */
    struct io_tags *tags;
    struct fifo untagged;
    struct fifo failed; /* and not yet completed */
    struct io_request *oldest;
    struct io_request *newest;
    unsigned open;
    unsigned orphan_count;
    unsigned next_tag;
    struct timer timer;
    uint64_t timeouts;

    /* What it has received. */
    struct fifo held;
    uint64_t held_posted;
    uint64_t writes_arrived;
    uint64_t writes_done;
};

/* Becomes the user of `port`. `name` outlives it. NULL when memory has run out. */
struct transactor *flitsim_transactor_new(struct io_port *port, const char *name);

/* One of several on a port, whose user hands each its TLPs and news by the next two functions. */
struct transactor *flitsim_transactor_share(struct io_port *port, uint32_t prefix);

void flitsim_io_deliver(struct transactor *transactor, struct io_parcel *parcel);
void flitsim_io_tell(struct transactor *transactor, bool active);

/* A later service is asked first. What none takes is an Unsupported Request. */
static inline void flitsim_io_add_service(struct transactor *transactor, struct io_service *service)
{
    service->next = transactor->services;
    transactor->services = service;
}

static inline bool flitsim_io_is_active(const struct transactor *transactor)
{
    return transactor->port->phase == IO_ACTIVE;
}

/* To which the time in its part counts. */
static inline enum stage flitsim_io_stage(const struct transactor *transactor)
{
    return transactor->port->setup.direction == DOWN ? STAGE_HOST : STAGE_DEVICE;
}

void flitsim_io_error(const struct transactor *transactor, enum io_error error,
                      const struct tlp_header *header);

/* Sending. No `ready_ps` is in the past. */

void flitsim_io_request(struct transactor *transactor, struct io_request *request);

/* Takes over a posted request or a completion, and adds the function's ID. While the link is down
 * it is lost at once. */
void flitsim_io_post(struct transactor *transactor, struct io_parcel *parcel, uint64_t ready_ps);

/* Answers a non-posted request with one completion, and releases it. `data` is NULL, or all the DWs
 * that it asks for. */
void flitsim_io_answer(struct transactor *transactor, struct io_parcel *request,
                       enum completion_status status, const uint8_t *data, uint64_t ready_ps);

/* Treats a TLP as an Unsupported Request, and releases it. */
void flitsim_io_refuse(struct transactor *transactor, struct io_parcel *parcel);

/* Ends each of its requests with IO_NO_LINK, as a reset of the function does. */
void flitsim_io_abandon_requests(struct transactor *transactor);

/* For `memory`: the oldest write that it has taken is over. */
void flitsim_io_write_done(struct transactor *transactor);

/* Between transactor.c and requests.c */

void flitsim_io_take_completion(struct transactor *transactor, struct io_parcel *parcel);
void flitsim_io_drop_completion(struct transactor *transactor, const struct tlp_header *header);
void flitsim_io_end_requests(struct timer *timer);

#endif
