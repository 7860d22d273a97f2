/* All that a test of a Gen-Z component can do. An exerciser stands at the far end of each of the
 * subject's links, in place of the whole fabric: it is the managers, the memories and the other
 * Requesters. The subject comes fresh from a reset, and its cables have no bit errors. */
#ifndef FLITSIM_COMPLY_GENZ_STATION_H
#define FLITSIM_COMPLY_GENZ_STATION_H

#include "comply/station.h"
#include "genz/component/component.h"

/* Longer than any Deadline, and than a Tag rests. */
#define GENZ_PATIENCE_PS (50 * MS)

/* What the exerciser has chosen by the seed. */
struct genz_terms {
    const struct genz_conventions *conventions;
    uint16_t interface; /* of the subject: the first that has CIDs, if any has */
    bool has_cids;
    uint16_t cid;   /* for the subject, as is the next */
    uint16_t sid;   /* 0 without multi-subnet support */
    uint16_t own;   /* the exerciser's CID: the Primary Manager's, and any memory's */
    uint16_t other; /* another that leads to it: the secondary manager's */
    struct uuid mgr_uuid;
    uint64_t uert_ps;
    bool is_named; /* the subject has its CID; until then requests are directed */
};

struct genz_sighting {
    struct fifo_node node;
    uint64_t at_ps;
    uint16_t interface; /* of the subject */
    bool is_from_subject;
    struct genz_notes notes;
    struct genz_packet packet;
};

/* What the subject sends waits for the test in three queues. */
enum genz_queue {
    GENZ_ANSWERS,
    GENZ_REQUESTS,
    GENZ_EVENTS,
    GENZ_QUEUE_COUNT,
};

/* The exerciser (genz_exerciser.c) */

struct genz_terms *flitsim_genz_terms(struct station *at);

/* Sends it as it is to an interface that has a link. */
void flitsim_genz_put_on_wire(struct station *at, uint16_t interface,
                              const struct genz_packet *packet);

/* The same for an answer to a request of the subject. */
void flitsim_genz_put_answer(struct station *at, const struct genz_sighting *request,
                             const struct genz_fields *answer);

/* Takes the first of a queue, which lasts as long as the test. NULL if none comes within `span_ps`.
 * A packet that the test does not answer is as good as lost. */
const struct genz_sighting *flitsim_genz_next(struct station *at, enum genz_queue queue,
                                              uint64_t span_ps);

/* Those that the exerciser has spent on the terms' interface, and not got back. */
uint64_t flitsim_genz_credits_out(struct station *at);

/* What comes from outside: a press of its button, heat, a fault of its supply. */
void flitsim_genz_provoke(struct station *at, enum genz_cause cause);

/* A load or a store by software in a requester, of the first line of flitsim_genz_far_region(). */
struct genz_access {
    struct access access;
    bool is_over;
};

/* A store has random data. */
const struct genz_access *flitsim_genz_start_access(struct station *at, bool write);

/* Adds a packet in a few words. */
void flitsim_genz_describe(const struct genz_fields *fields, struct text *out);

/* The exerciser's software (genz_software.c) */

/* A request from the exerciser to the subject, with a random Tag. */
struct genz_packet flitsim_genz_request_for(struct station *at, unsigned ocl, unsigned opcode,
                                            uint64_t address, size_t size_bytes);

/* Sends it, and takes its answer. That must come, from its addressee and with its Tag. */
const struct genz_packet *flitsim_genz_ask(struct station *at, const struct genz_packet *request);

/* The same, and the answer must have that Reason, and data only for a read that succeeds. */
const struct genz_packet *flitsim_genz_expect_reason(struct station *at, const char *what,
                                                     const struct genz_packet *request,
                                                     unsigned reason);

/* These two fail the test unless a packet comes, and if one does. `what` follows "expected". */
const struct genz_sighting *flitsim_genz_expect(struct station *at, enum genz_queue queue,
                                                uint64_t span_ps, const char *what);
void flitsim_genz_expect_none(struct station *at, enum genz_queue queue, uint64_t span_ps,
                              const char *what);

/* A Standalone Acknowledgment of a request of the subject. */
struct genz_fields flitsim_genz_ack_of(const struct genz_sighting *request, unsigned reason);

/* A field of the structure at `base` in control space. They touch only its bytes. */
uint64_t flitsim_genz_get(struct station *at, uint64_t base, unsigned field);
void flitsim_genz_set(struct station *at, uint64_t base, unsigned field, uint64_t value);

/* The address that a pointer holds. */
uint64_t flitsim_genz_follow(struct station *at, uint64_t base, unsigned pointer);

/* Where a structure is that the Core's general pointers lead to; 0 if there is none. */
uint64_t flitsim_genz_structure(struct station *at, enum structure_type type);
uint64_t flitsim_genz_interface_structure(struct station *at, uint16_t interface);

/* Makes the nth route to a CID in a table lead to an interface. */
void flitsim_genz_set_route(struct station *at, uint64_t table, uint16_t cid, size_t nth,
                            uint16_t interface);

/* As a manager would: it names and enables the subject, and routes to the exerciser by each of the
 * first two interfaces that have CIDs. No event is selected. */
void flitsim_genz_commission(struct station *at);

/* For `needs` */

/* The nth interface whose link has CIDs; or GENZ_NO_INTERFACE. */
uint16_t flitsim_genz_explicit_interface(const struct subject *subject, size_t nth);

/* The first of those, or else one of P2P-Core or P2P-Coherency; or GENZ_NO_INTERFACE. */
uint16_t flitsim_genz_first_interface(const struct subject *subject);

/* The first region of a requester that it reaches in a class that is not a vendor's; or NO_INDEX.
 */
size_t flitsim_genz_far_region(const struct subject *subject);

const char *flitsim_needs_genz(const struct subject *subject);
const char *flitsim_needs_cids(const struct subject *subject);

#endif
