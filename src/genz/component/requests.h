/* A component as a Requester: it gives each request a Tag, matches the answers, and sends again
 * after a time-out or a transient Reason.
 *
 * A copy that timed out may still be on its way, but only until its Deadlines run out. Until then,
 * or until every copy has been answered, its Tag rests. */
#ifndef FLITSIM_GENZ_COMPONENT_REQUESTS_H
#define FLITSIM_GENZ_COMPONENT_REQUESTS_H

#include "genz/link/fabric.h"

struct genz_component;
struct genz_interface;
struct genz_request;

struct genz_request_type {
    /* Sets the class, the operation and the VC in a packet that has only its Tag and FPS, and
     * addresses it. Returns the interface if it must be a certain one, or else NULL. Each
     * transmission calls it anew. */
    struct genz_interface *(*build)(struct genz_request *request, struct genz_packet *packet);

    /* `answer` is NULL if the Requester gave up. The request is its owner's again. */
    void (*done)(struct genz_request *request, const struct genz_parcel *answer, unsigned reason);

    bool is_control; /* it waits for a Tag ahead of the others */
};

struct genz_request {
    /* Set by the owner, who keeps the storage. */
    const struct genz_request_type *type;
    uint64_t timeout_ps;
    uint64_t ready_ps; /* at most GENZ_EARLY_PS ahead */

    /* For `done` to read. */
    uint64_t first_sent_ps;
    uint64_t stray_until_ps; /* until when another copy may yet reach the Responder; or 0 */

    struct fifo_node node;
    struct timer timer; /* of an RNR interval */
    struct genz_component *component;
    struct genz_notes notes;
    uint64_t last_sent_ps;
    uint32_t gcid; /* that it was last sent to */
    uint32_t unanswered;
    uint32_t retransmissions; /* but those for an RNR NAK */
    uint32_t timeouts;
    uint32_t rnr_naks;
    uint16_t tag;
    uint8_t ocl, opcode;
    uint8_t screen; /* an enum genz_screen */
};

struct genz_tag {
    struct genz_request *request;
    uint64_t due_ps; /* its request's time-out, or the end of its rest; NEVER if it has neither */
    uint32_t unanswered; /* copies of its last request, while it rests */
    struct genz_tag *next_free;
};

struct genz_request_stats {
    uint64_t reasons_received[GENZ_REASONS];
    uint64_t timeouts;
    uint64_t retransmissions; /* for any cause */
    uint64_t given_up;
    uint64_t stray_answers; /* to no open request */
    uint64_t most_rnr_naks; /* of one request */
};

struct genz_requests {
    struct genz_tag *tags;
    struct genz_tag *free;
    struct genz_tag *kept; /* for a manager inside, and never among the free; or NULL */
    size_t tags_used;      /* ever */
    size_t open;
    uint32_t made; /* it wraps */
    uint64_t first_rest_ends_ps;
    struct fifo waiting; /* for a Tag */
    struct timer timer;
    struct genz_request_stats stats;
};

/* False when memory has run out. */
bool flitsim_genz_requests_init(struct genz_component *component);

/* `done` comes in a later event, and always comes. */
void flitsim_genz_request(struct genz_component *component, struct genz_request *request);

/* Takes a response that is addressed to the component. */
void flitsim_genz_take_answer(struct genz_component *component, struct genz_parcel *parcel);

/* A Control Read or Write, with the MGR-UUID of the sender's own Core structure. One to the
 * component's own GCID, or to GENZ_NO_GCID, is for the component itself, and takes no link. */
struct genz_control_request {
    struct genz_request request;

    /* Set by the owner, who keeps the storage. */
    void (*done)(struct genz_control_request *request);
    uint32_t gcid;
    uint16_t beyond; /* for directed relay, the interface of `gcid`; or else GENZ_NO_INTERFACE */
    uint16_t egress; /* the sender's interface; or GENZ_NO_INTERFACE to go by its tables */
    bool write;
    uint64_t address;
    uint16_t size_bytes; /* 1 to GENZ_MOST_PAYLOAD_BYTES */
    uint8_t data[GENZ_MOST_PAYLOAD_BYTES];

    uint8_t reason; /* REASON_RETRANSMISSION_LIMIT if nothing answered */
};

void flitsim_genz_control_request(struct genz_component *component,
                                  struct genz_control_request *request);

#endif
