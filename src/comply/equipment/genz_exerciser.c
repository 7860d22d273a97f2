/* The hardware around a Gen-Z subject. It sends and receives by the ports of the subject's peers,
 * which are cut off from those. */
#include "comply/equipment/genz_exerciser.h"

#include <inttypes.h>

#include "comply/equipment/genz_station.h"
#include "comply/excerpt.h"
#include "genz/wire/opcodes.h"

/* Up to twice this. The slowest switch takes a millisecond over each request. */
#define LEAST_UERT_MS 8U

struct far_end {
    struct genz_filter filter;
    struct exerciser *exerciser;
    struct genz_port *port; /* NULL for an interface without a link */
    uint16_t interface;     /* of the subject */
};

struct exerciser {
    struct genz_terms terms;
    struct genz_component *subject;
    struct far_end *ends; /* by interface */
    struct fifo queues[GENZ_QUEUE_COUNT];
    struct beacon news;

    const struct genz_sighting *latest[EXCERPT_LINES]; /* a ring */
    size_t latest_count;
};

/* Packets */

/* NULL when memory has run out, which halts the simulation. */
static struct genz_sighting *note(struct far_end *end, const struct genz_parcel *parcel)
{
    struct exerciser *exerciser = end->exerciser;
    struct sim *sim = exerciser->subject->sim;
    struct genz_sighting *seen = ARENA_NEW(&sim->arena, struct genz_sighting);

    if (seen == NULL) {
        flitsim_halt_memory(sim);
        return NULL;
    }
    *seen = (struct genz_sighting){ .at_ps = parcel->aged_ps,
                                    .interface = end->interface,
                                    .notes = parcel->notes,
                                    .packet = parcel->packet };
    exerciser->latest[exerciser->latest_count++ % EXCERPT_LINES] = seen;
    return seen;
}

static enum genz_queue queue_of(const struct genz_fields *fields)
{
    if (flitsim_genz_format(fields) == GENZ_EVENT)
        return GENZ_EVENTS;
    return flitsim_genz_is_request(fields) ? GENZ_REQUESTS : GENZ_ANSWERS;
}

static bool receive(struct genz_filter *filter, struct genz_interface *interface,
                    struct genz_parcel *parcel)
{
    struct far_end *end = CONTAINER_OF(filter, struct far_end, filter);

    if (interface->port != end->port)
        return true;

    struct genz_sighting *seen = note(end, parcel);

    if (seen != NULL) {
        seen->is_from_subject = true;
        flitsim_fifo_push(&end->exerciser->queues[queue_of(&seen->packet.fields)], &seen->node);
        flitsim_beacon_light(&end->exerciser->news);
    }
    flitsim_genz_parcel_free(interface->component->fabric, parcel);
    return false;
}

static bool silence_peer(struct genz_filter *filter, struct genz_interface *interface,
                         struct genz_parcel *parcel)
{
    (void)filter;
    flitsim_genz_parcel_free(interface->component->fabric, parcel);
    return false;
}

static void transmit(struct station *at, uint16_t interface, const struct genz_packet *packet,
                     struct genz_notes notes)
{
    struct far_end *end = &at->trial->exerciser->ends[interface];
    struct genz_parcel *parcel = flitsim_genz_parcel_new(end->port->link->fabric);

    if (parcel == NULL)
        return;
    parcel->packet = *packet;
    parcel->packet.fields.opclasses = (uint8_t)end->port->link->config.opclasses;
    parcel->notes = notes;
    parcel->aged_ps = parcel->journey.reached_ps = flitsim_test_now(at);
    (void)note(end, parcel);
    flitsim_genz_port_send(end->port, parcel);
}

void flitsim_genz_put_on_wire(struct station *at, uint16_t interface,
                              const struct genz_packet *packet)
{
    transmit(at, interface, packet, (struct genz_notes){ 0 });
}

void flitsim_genz_put_answer(struct station *at, const struct genz_sighting *request,
                             const struct genz_fields *answer)
{
    transmit(at, request->interface, &(struct genz_packet){ .fields = *answer }, request->notes);
}

const struct genz_sighting *flitsim_genz_next(struct station *at, enum genz_queue queue,
                                              uint64_t span_ps)
{
    struct exerciser *exerciser = at->trial->exerciser;
    uint64_t until_ps = flitsim_test_now(at) + span_ps;

    while (flitsim_fifo_empty(&exerciser->queues[queue]))
        if (until_ps <= flitsim_test_now(at) ||
            !flitsim_task_wait(at->task, &exerciser->news, until_ps))
            return NULL;
    return FIFO_POP(&exerciser->queues[queue], struct genz_sighting);
}

uint64_t flitsim_genz_credits_out(struct station *at)
{
    const struct exerciser *exerciser = at->trial->exerciser;
    const struct genz_port *port = exerciser->ends[exerciser->terms.interface].port;
    uint64_t count = 0;

    for (size_t vc = 0; vc < port->link->config.vcs; vc++)
        count += port->channels[vc].in_use;
    return count;
}

/* What else acts on the subject */

void flitsim_genz_provoke(struct station *at, enum genz_cause cause)
{
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    flitsim_genz_undergo(at->trial->exerciser->subject, &what);
}

static void end_access(struct access *access)
{
    CONTAINER_OF(access, struct genz_access, access)->is_over = true;
}

static struct component *part_of(const struct station *at)
{
    return &at->trial->system->components[at->subject.spec - at->subject.scenario->components];
}

const struct genz_access *flitsim_genz_start_access(struct station *at, bool write)
{
    struct genz_access *own = flitsim_test_allocate(at, sizeof(*own));

    own->access = (struct access){
        .address = at->trial->system->zones[flitsim_genz_far_region(&at->subject)].base,
        .mask = WHOLE_LINE,
        .complete = end_access,
        .write = write,
    };
    for (size_t i = 0; write && i < LINE_BYTES; i++)
        own->access.data[i] = (uint8_t)flitsim_random_next(at->random);
    flitsim_journey_begin(&own->access.journey, flitsim_test_now(at));
    flitsim_submit(&part_of(at)->genz_requester->core64.memory, &own->access);
    return own;
}

/* Setting up */

void flitsim_stop_genz_managers(struct system *system)
{
    for (size_t i = 0; i < system->scenario->component_count; i++)
        if (system->components[i].genz_manager != NULL)
            flitsim_genz_manager_set_dead(system->components[i].genz_manager, true);
}

static void take_far_end(struct far_end *end, struct genz_interface *peer)
{
    struct genz_link *link = peer->port->link;

    end->filter = (struct genz_filter){ .inbound = receive, .outbound = silence_peer };
    end->port = peer->port;
    end->port->user.delay_ps = 0;
    flitsim_genz_add_filter(peer->component, &end->filter);
    for (size_t side = 0; side < COUNT_OF(link->ports); side++)
        link->ports[side].noise = flitsim_noise(0, (struct random){ 0 });
    for (unsigned fault = FAULT_CUT; fault <= FAULT_SECOND_END_ABSENT; fault <<= 1)
        flitsim_genz_link_set_fault(link, (enum genz_link_fault)fault, false);
}

/* The three CIDs differ in more than one bit. */
static struct genz_terms choose_terms(struct station *at)
{
    uint16_t cid = (uint16_t)flitsim_random_below(at->random, GENZ_CIDS);
    uint16_t sid = (uint16_t)flitsim_random_next(at->random);
    struct genz_terms terms = {
        .conventions = &at->subject.scenario->genz_conventions,
        .interface = flitsim_genz_first_interface(&at->subject),
        .has_cids = flitsim_genz_explicit_interface(&at->subject, 0) != GENZ_NO_INTERFACE,
        .cid = cid,
        .sid = at->subject.spec->genz.component.multi_subnet ? sid : 0,
        .own = cid ^ 0xA5AU,
        .other = cid ^ 0x5A5U,
        .uert_ps = (LEAST_UERT_MS + flitsim_random_below(at->random, LEAST_UERT_MS)) * MS,
    };

    for (size_t i = 0; i < UUID_BYTES; i++)
        terms.mgr_uuid.bytes[i] = (uint8_t)flitsim_random_next(at->random);
    return terms;
}

void flitsim_attach_exerciser(struct station *at)
{
    struct genz_component *subject = part_of(at)->genz;
    size_t count = subject->config->interface_count;
    struct exerciser *exerciser = flitsim_test_allocate(at, sizeof(*exerciser));

    exerciser->terms = choose_terms(at);
    exerciser->subject = subject;
    exerciser->ends = flitsim_test_allocate(at, count * sizeof(*exerciser->ends));
    for (size_t id = 0; id < count; id++) {
        struct genz_interface *peer = flitsim_genz_peer_of(&subject->interfaces[id]);

        exerciser->ends[id] = (struct far_end){ .exerciser = exerciser, .interface = (uint16_t)id };
        if (peer != NULL)
            take_far_end(&exerciser->ends[id], peer);
    }
    flitsim_genz_set_absent(subject, false);
    flitsim_genz_power_on(subject);
    at->trial->exerciser = exerciser;
}

struct genz_terms *flitsim_genz_terms(struct station *at)
{
    return &at->trial->exerciser->terms;
}

/* Reports */

void flitsim_genz_describe(const struct genz_fields *fields, struct text *out)
{
    const char *name = flitsim_genz_kind_name(fields->ocl, fields->opcode);

    if (name != NULL)
        flitsim_text_printf(out, "%s", name);
    else
        flitsim_text_printf(out, "OpCode 0x%02x of OpClass 0x%02x", fields->opcode, fields->ocl);
    if (fields->gc)
        flitsim_text_printf(out, " %04x:%03x>%04x:%03x", fields->ssid, fields->scid, fields->dsid,
                            fields->dcid);
    else if (fields->opclasses == GENZ_EXPLICIT)
        flitsim_text_printf(out, " %03x>%03x", fields->scid, fields->dcid);

    if (queue_of(fields) == GENZ_EVENTS)
        flitsim_text_printf(out, " event=0x%02x id=%u", fields->event, fields->event_id);
    else if (queue_of(fields) == GENZ_ANSWERS)
        flitsim_text_printf(out, " tag=0x%x reason=0x%02x", fields->tag, fields->reason);
    else
        flitsim_text_printf(out, " tag=0x%x address=0x%" PRIx64 "%s", fields->tag, fields->address,
                            fields->dr ? " directed" : "");
}

/* Times count from power-on. */
void flitsim_exerciser_describe(const struct exerciser *exerciser, struct text *out)
{
    size_t count = exerciser->latest_count;

    for (size_t i = count - min_u64(count, EXCERPT_LINES); i < count; i++) {
        const struct genz_sighting *seen = exerciser->latest[i % EXCERPT_LINES];

        flitsim_text_printf(out, "%11" PRIu64 " ns  %-4s  port%u ", seen->at_ps / NS,
                            seen->is_from_subject ? "from" : "to", seen->interface);
        flitsim_genz_describe(&seen->packet.fields, out);
        flitsim_text_printf(out, "\n");
    }
}
