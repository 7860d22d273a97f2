/* What every Gen-Z component is: interfaces, a control space, a sender of Unsolicited Events and a
 * maker of requests. It validates and answers Control requests and does directed relay. A memory,
 * a switch or a manager adds its own work through hooks. */
#ifndef FLITSIM_GENZ_COMPONENT_COMPONENT_H
#define FLITSIM_GENZ_COMPONENT_COMPONENT_H

#include "genz/component/config.h"
#include "genz/component/control.h"
#include "genz/component/events.h"
#include "genz/component/monitor.h"
#include "genz/component/requests.h"
#include "genz/link/link.h"

/* A response takes the VC below its request's, so that neither can block the other. Control
 * packets have the last pair of every link. */
#define GENZ_DATA_VC 1U
#define GENZ_CONTROL_VC (GENZ_VCS - 1)

struct genz_interface {
    struct genz_component *component;
    struct genz_port *port; /* NULL if nothing is plugged in */
    uint16_t id;
    struct genz_interface_registers registers;
};

/* Stands between a component and its interfaces, for a flaw or a fault. A function may be NULL. It
 * may change the parcel; if it gives false, it has taken it. */
struct genz_filter {
    bool (*inbound)(struct genz_filter *filter, struct genz_interface *interface,
                    struct genz_parcel *parcel);
    bool (*outbound)(struct genz_filter *filter, struct genz_interface *interface,
                     struct genz_parcel *parcel);
    struct genz_filter *next;
};

/* Takes a parcel that has arrived. */
struct genz_hook {
    void (*take)(void *owner, struct genz_interface *interface, struct genz_parcel *parcel);
    void *owner;
};

struct genz_component_stats {
    uint64_t reasons_sent[GENZ_REASONS];
    uint64_t control_reads;
    uint64_t control_writes;
    uint64_t directed_relays;
    uint64_t discarded;  /* packets that were not for it, or that it could not take in its state */
    uint64_t unroutable; /* packets of its own, or to be relayed, that had no usable route */
};

struct genz_component {
    struct genz_fabric *fabric;
    struct sim *sim;
    const char *name;
    const struct genz_component_config *config;
    struct genz_interface *interfaces;
    struct genz_filter *filters;
    uint64_t *losses; /* by sort, the packets that a fault has yet to take; or NULL */
    bool absent;      /* it has been taken out */

    /* A hook whose `take` is NULL is not there. */
    struct genz_hook data_request; /* of any class but Control */
    struct genz_hook relay;        /* a packet for another component */
    struct genz_hook event;        /* an Unsolicited Event on an explicit link */
    struct timer *awaits_enable;   /* or NULL; if it is set, Component Enable fires it early */

    struct genz_interface loopback; /* without a port, for its packets to itself */
    struct genz_conveyor looping;
    struct genz_requests requests;
    struct genz_control control;
    struct genz_events events;
    struct genz_monitor monitor;
    struct genz_component_stats stats;
};

/* `config` and `log` outlive it. NULL when memory has run out. */
struct genz_component *flitsim_genz_component_new(struct genz_fabric *fabric,
                                                  struct genz_event_log *log, const char *name,
                                                  const struct genz_component_config *config);

void flitsim_genz_plug(struct genz_component *component, size_t interface, struct genz_port *port);

/* Once all its links are plugged in; and again to reset it. */
void flitsim_genz_power_on(struct genz_component *component);

void flitsim_genz_add_filter(struct genz_component *component, struct genz_filter *filter);

static inline uint64_t flitsim_genz_core(const struct genz_component *component, unsigned field)
{
    return flitsim_bits_get(component->control.core, field);
}

static inline uint64_t flitsim_genz_iface(const struct genz_interface *interface, unsigned field)
{
    return flitsim_bits_get(interface->registers.words, field);
}

static inline uint64_t flitsim_genz_tick_ps(const struct genz_component *component)
{
    return max_u64(flitsim_genz_core(component, CORE_DEADLINE_TICK), 1) * NS;
}

/* Of one of the Core's Deadlines, and of one of its timers that count microseconds. */
static inline uint64_t flitsim_genz_deadline_ps(const struct genz_component *component,
                                                unsigned field)
{
    return flitsim_genz_core(component, field) * flitsim_genz_tick_ps(component);
}

static inline uint64_t flitsim_genz_timer_ps(const struct genz_component *component, unsigned field)
{
    return max_u64(flitsim_genz_core(component, field), 1) * US;
}

static inline struct uuid flitsim_genz_mgr_uuid(const struct genz_component *component)
{
    struct uuid uuid;

    for (size_t at = 0; at < UUID_BYTES; at += 8)
        flitsim_store_le64(uuid.bytes + at, component->control.core[(CORE_MGR_UUID + at) / 8]);
    return uuid;
}

/* Of its first CID; GENZ_NO_GCID while it has none. */
uint32_t flitsim_genz_own_gcid(const struct genz_component *component);

/* The interface at the other end of its link, up or down; or NULL. */
static inline struct genz_interface *flitsim_genz_peer_of(const struct genz_interface *interface)
{
    return interface->port != NULL ? interface->port->peer->user.part : NULL;
}

/* GENZ_EXPLICIT if nothing is plugged in. */
static inline enum genz_opclasses flitsim_genz_opclasses_of(const struct genz_interface *interface)
{
    return interface->port != NULL ? interface->port->link->config.opclasses : GENZ_EXPLICIT;
}

/* Until it is up, an interface carries only the Control class. */
static inline bool flitsim_genz_carries(const struct genz_interface *interface,
                                        const struct genz_fields *fields)
{
    uint64_t state = flitsim_genz_iface(interface, IFACE_I_STATE);

    return state == I_UP || (state == I_CFG && fields->ocl == OCL_CONTROL);
}

static inline bool flitsim_genz_can_route(const struct genz_interface *interface,
                                          const struct genz_fields *fields)
{
    return flitsim_genz_carries(interface, fields) &&
           flitsim_genz_iface(interface, IFACE_OPCLASS_SELECT) == SELECT_EXPLICIT;
}

static inline bool flitsim_genz_leaves_subnet(const struct genz_component *component,
                                              const struct genz_fields *fields)
{
    return fields->gc && component->config->multi_subnet &&
           fields->dsid != flitsim_genz_core(component, CORE_SID);
}

/* Of a packet that has arrived; GENZ_NO_GCID on a point-to-point link. */
static inline uint32_t flitsim_genz_sender(const struct genz_component *component,
                                           const struct genz_fields *fields)
{
    return fields->opclasses != GENZ_EXPLICIT
               ? GENZ_NO_GCID
               : flitsim_genz_source(fields, (uint16_t)flitsim_genz_core(component, CORE_SID));
}

/* Receiving (component.c) */

bool flitsim_genz_is_addressee(const struct genz_component *component,
                               const struct genz_fields *fields);

/* Takes a parcel that has come by an interface, which `part` is. */
void flitsim_genz_receive(void *part, struct genz_parcel *parcel);

RARELY_RUN void flitsim_genz_discard(struct genz_component *component, struct genz_parcel *parcel);

/* Sending (originate.c) */

/* Addresses a request or an event to `gcid`, from the component's first CID, and gives it its
 * Deadline. The SID word is there if the subnets differ. */
void flitsim_genz_address(const struct genz_component *component, struct genz_fields *fields,
                          uint32_t gcid);

/* The interface that a row of a table gives for a packet, or NULL. Choice 0 is the best usable
 * route, and each further choice the next, round and round. */
struct genz_interface *flitsim_genz_look_up(struct genz_component *component,
                                            const struct genz_route_table *table, uint32_t row,
                                            const struct genz_fields *fields, unsigned choice);

/* The same for an addressed packet of its own, by the SSDT or the MSDT. */
struct genz_interface *flitsim_genz_route(struct genz_component *component,
                                          const struct genz_fields *fields, unsigned choice);

/* Takes a parcel of the component's own. Without an interface, one for the component itself loops
 * back in a later event, and any other is unroutable. On a point-to-point link it loses its CIDs.
 */
void flitsim_genz_send(struct genz_component *component, struct genz_interface *interface,
                       struct genz_parcel *parcel);

/* Takes another component's parcel. The interface has a link. */
void flitsim_genz_forward(struct genz_interface *interface, struct genz_parcel *parcel);

RARELY_RUN void flitsim_genz_drop_unroutable(struct genz_component *component,
                                             struct genz_parcel *parcel);

/* Answering (respond.c) */

/* What each validation has against a request. */
struct genz_findings {
    uint8_t reasons[VALIDATION_COUNT];
};

/* Makes the validations that do not depend on the operation. */
struct genz_findings flitsim_genz_validate(const struct genz_interface *ingress,
                                           const struct genz_parcel *parcel);

/* The Reason of the first validation that failed, if any. */
unsigned flitsim_genz_verdict(const struct genz_component *component,
                              struct genz_findings findings);

/* SCREEN_COUNT for a malformed FPS field. */
enum genz_screen flitsim_genz_screen_of(const struct genz_component *component, unsigned fps);

/* These two name the packet's sender as the culprit. A Reason that is no error signals nothing. */
RARELY_RUN void flitsim_genz_signal_packet(struct genz_component *component,
                                           const struct genz_fields *fields, enum genz_cause cause,
                                           unsigned reason);
RARELY_RUN void flitsim_genz_signal_reason(struct genz_component *component,
                                           const struct genz_fields *fields, unsigned reason);

/* It refuses any other request, as unsupported. */
NEVER_INLINED void flitsim_genz_take_control_request(struct genz_interface *ingress,
                                                     struct genz_parcel *parcel);

/* Turns a request into the header of its response. The payload stays as it is. */
void flitsim_genz_turn_round(struct genz_component *component, struct genz_parcel *parcel,
                             unsigned opcode, unsigned reason);

/* Sends a response to a request that came by `ingress`. */
void flitsim_genz_respond(struct genz_component *component, struct genz_interface *ingress,
                          struct genz_parcel *parcel);

/* Answers a request with a Standalone Acknowledgment, and signals the error if it is one. */
RARELY_RUN void flitsim_genz_refuse(struct genz_component *component,
                                    struct genz_interface *ingress, struct genz_parcel *parcel,
                                    unsigned reason);

/* States (states.c) */

/* Brings I-State up to date with the link and with IFACE_ENABLE. Nothing is signalled. */
void flitsim_genz_settle_interface(struct genz_interface *interface);

/* The same, and it signals a failure or a new peer. */
void flitsim_genz_link_changed(struct genz_interface *interface);

/* It refuses data requests until a manager clears CORE_CONTAINED. Signals that, if it is new. */
void flitsim_genz_contain(struct genz_component *component);

/* Signals a cause from outside the model, and gives it its effect: a thermal shutdown or a
 * power-off stops data requests until power is restored, low power gets them RNR NAKs and is
 * signalled by the peers too, and a fatal error contains. */
void flitsim_genz_undergo(struct genz_component *component, const struct genz_occurrence *what);

/* Takes its links down or up, and has its peers signal that. It comes back reset. */
void flitsim_genz_set_absent(struct genz_component *component, bool absent);

#endif
