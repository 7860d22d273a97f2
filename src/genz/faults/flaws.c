#include "genz/faults/flaws.h"

#include "genz/faults/filter.h"

/* A flaw strikes the first packet that it applies to, and then one in this many. */
#define PERIOD 100U

#define REASON_NON_FATAL 0x04U /* a transient error */

struct installed_flaw {
    struct genz_filter filter;
    struct genz_component *component;
    uint64_t chances;
    bool remembers;
    struct genz_packet remembered;
};

static struct installed_flaw *flaw_of(struct genz_filter *filter)
{
    return CONTAINER_OF(filter, struct installed_flaw, filter);
}

static bool strikes(struct genz_filter *filter)
{
    return flaw_of(filter)->chances++ % PERIOD == 0;
}

static bool is_rnr_nak(const struct genz_parcel *parcel)
{
    return is(parcel, GENZ_ACK) && flitsim_genz_is_rnr(parcel->packet.fields.reason);
}

static void remember(struct installed_flaw *flaw, const struct genz_parcel *parcel)
{
    flaw->remembers = true;
    flaw->remembered = parcel->packet;
}

/* NULL when memory has run out. */
static struct genz_parcel *recall(struct installed_flaw *flaw)
{
    struct genz_parcel *parcel = flitsim_genz_parcel_new(flaw->component->fabric);

    if (parcel != NULL)
        parcel->packet = flaw->remembered;
    return parcel;
}

/* Requesters */

FILTER(ignore_rnr_interval)
{
    if (is_rnr_nak(parcel))
        parcel->packet.fields.rnr_qd = 0;
    return true;
}

FILTER(wrong_epoch)
{
    if (is_rnr_nak(parcel))
        parcel->packet.fields.reason ^= REASON_RNR_EPOCH0 ^ REASON_RNR_EPOCH1;
    return true;
}

FILTER(rnr_as_success)
{
    const struct genz_component *component = flaw_of(filter)->component;
    struct genz_fields *fields = &parcel->packet.fields;

    if (!is_rnr_nak(parcel) || fields->tag >= component->config->tags)
        return true;
    const struct genz_request *request = component->requests.tags[fields->tag].request;

    if (request != NULL && request->ocl == OCL_CORE64 && request->opcode != GENZ_OP_READ)
        fields->reason = REASON_NO_ERROR;
    return true;
}

FILTER(retry_non_transient)
{
    const struct genz_conventions *conventions = flaw_of(filter)->component->fabric->conventions;
    struct genz_fields *fields = &parcel->packet.fields;
    enum reason_class class = conventions->reason_classes[fields->reason];

    if (is(parcel, GENZ_ACK) && class != CLASS_NO_ERROR && !flitsim_genz_is_transient(class))
        fields->reason = REASON_NON_FATAL;
    return true;
}

/* Keeps a write until its line is written again, and lets it follow that write. */
FILTER(replay_write)
{
    struct installed_flaw *flaw = flaw_of(filter);

    if (!is(parcel, GENZ_WRITE))
        return true;
    if (!flaw->remembers) {
        if (strikes(filter))
            remember(flaw, parcel);
        return true;
    }
    if (parcel->packet.fields.address != flaw->remembered.fields.address ||
        parcel->packet.fields.dcid != flaw->remembered.fields.dcid)
        return true;

    struct genz_parcel *replay = recall(flaw);

    flaw->remembers = false;
    flitsim_genz_port_send(interface->port, parcel);
    if (replay != NULL)
        flitsim_genz_port_send(interface->port, replay);
    return false;
}

/* The replay's Tag is another request's by now. */
FILTER(hide_replay)
{
    if (!is(parcel, GENZ_ACK) || parcel->notes.request != 0)
        return true;
    flitsim_genz_parcel_free(flaw_of(filter)->component->fabric, parcel);
    return false;
}

/* Memories */

/* The same bit of every byte, so that a load of any size sees it. */
FILTER(corrupt_payload)
{
    struct genz_packet *packet = &parcel->packet;

    if (is(parcel, GENZ_READ_RESPONSE) && packet->fields.ocl == OCL_CORE64 && strikes(filter))
        for (size_t i = 0; i < packet->fields.payload_bytes; i++)
            packet->payload[i] ^= 0x10;
    return true;
}

FILTER(ack_without_write)
{
    struct genz_fields *fields = &parcel->packet.fields;

    if (is(parcel, GENZ_WRITE) && fields->payload_bytes == LINE_BYTES && strikes(filter)) {
        fields->opcode = GENZ_OP_WRITE_PARTIAL;
        fields->mask = 0;
    }
    return true;
}

FILTER(wrong_read_reason)
{
    struct genz_fields *fields = &parcel->packet.fields;

    if (is(parcel, GENZ_READ_RESPONSE) && fields->ocl == OCL_CORE64 && strikes(filter))
        fields->reason = REASON_PERMISSION;
    return true;
}

FILTER(wrong_rnr_interval)
{
    if (is_rnr_nak(parcel))
        parcel->packet.fields.rnr_qd ^= 1;
    return true;
}

/* The first request that waits is given epoch 1. */
FILTER(jump_screens)
{
    const uint8_t *codes = interface->component->fabric->conventions->fps_codes;
    struct genz_fields *fields = &parcel->packet.fields;

    if ((is(parcel, GENZ_READ) || is(parcel, GENZ_WRITE)) && fields->fps == codes[SCREEN_NONE])
        fields->fps = codes[SCREEN_EPOCH1];
    return true;
}

/* Switches */

FILTER(alter_address)
{
    if (is(parcel, GENZ_WRITE) && strikes(filter))
        parcel->packet.fields.address ^= LINE_BYTES;
    return true;
}

/* Any component */

/* Discovery has its own VCs, and is left alone. */
FILTER(keep_credit)
{
    if (parcel->packet.fields.ocl != OCL_CONTROL && strikes(filter))
        parcel->port = NULL;
    return true;
}

FILTER(hide_refusal)
{
    struct genz_fields *fields = &parcel->packet.fields;

    if (is(parcel, GENZ_ACK) && fields->reason == REASON_UNSUPPORTED)
        fields->reason = REASON_NO_ERROR;
    return true;
}

static bool is_own_halt(const struct genz_interface *interface, const struct genz_packet *packet)
{
    return flitsim_genz_is_halt(packet) &&
           (packet->fields.opclasses != GENZ_EXPLICIT ||
            flitsim_genz_is_addressee(interface->component, &packet->fields));
}

FILTER(ignore_halt)
{
    struct genz_packet *packet = &parcel->packet;
    unsigned bit = FIELD_LSB(CORE_HALT_UERT);

    if (is_own_halt(interface, packet))
        packet->payload[bit / 8 - packet->fields.address] ^= (uint8_t)(1U << bit % 8);
    return true;
}

FILTER(halt_all_events)
{
    if (is_own_halt(interface, &parcel->packet))
        flitsim_genz_events_reset(interface->component);
    return true;
}

/* Each write is undone as it is acknowledged. */
FILTER(report_unselected)
{
    if (is(parcel, GENZ_ACK) && parcel->packet.fields.ocl == OCL_CONTROL)
        flitsim_genz_report_everything(interface->component);
    return true;
}

/* The copy passes this filter too, while the event is remembered. */
FILTER(hasty_event)
{
    struct installed_flaw *flaw = flaw_of(filter);

    if (!is_own_event(parcel) || flaw->remembers)
        return true;
    remember(flaw, parcel);

    struct genz_parcel *copy = recall(flaw);

    if (copy != NULL)
        flitsim_genz_send(flaw->component, interface, copy);
    flaw->remembers = false;
    return true;
}

FILTER(skip_event_id)
{
    if (is_own_event(parcel))
        parcel->packet.fields.event_id = (uint16_t)(2 * parcel->packet.fields.event_id);
    return true;
}

FILTER(renumber_event)
{
    if (is_own_event(parcel))
        parcel->packet.fields.event_id = (uint16_t)++flaw_of(filter)->chances;
    return true;
}

FILTER(no_failover)
{
    struct installed_flaw *flaw = flaw_of(filter);
    struct genz_fields *fields = &parcel->packet.fields;

    if (!is_own_event(parcel))
        return true;
    if (flaw->remembers && fields->event_id == flaw->remembered.fields.event_id)
        *fields = flaw->remembered.fields;
    else
        remember(flaw, parcel);
    return true;
}

static const struct genz_flaw flaws[] = {
    { { "ignore-rnr-interval", "sends again at once after an RNR NAK; needs RNR NAKs",
        IN_GENZ_REQUESTER, false },
      { .inbound = ignore_rnr_interval } },
    { { "wrong-epoch", "quotes the other epoch than it was given; needs RNR NAKs",
        IN_GENZ_REQUESTER, false },
      { .inbound = wrong_epoch } },
    { { "rnr-as-success", "takes a refused write for done; needs RNR NAKs", IN_GENZ_REQUESTER,
        false },
      { .inbound = rnr_as_success } },
    { { "retry-non-transient", "sends again after any Reason; needs failing requests",
        IN_GENZ_REQUESTER, false },
      { .inbound = retry_non_transient } },
    { { "replay-write", "repeats an old write after a new one; needs few lines", IN_GENZ_REQUESTER,
        false },
      { .inbound = hide_replay, .outbound = replay_write } },
    { { "corrupt-payload", "flips bits in one of every 100 Read Responses", IN_GENZ_MEMORY, false },
      { .outbound = corrupt_payload } },
    { { "ack-without-write", "acknowledges one of every 100 writes, but stores nothing",
        IN_GENZ_MEMORY, false },
      { .inbound = ack_without_write } },
    { { "wrong-read-reason", "puts Reason 0x07 in one of every 100 Read Responses", IN_GENZ_MEMORY,
        false },
      { .outbound = wrong_read_reason } },
    { { "wrong-rnr-interval", "asks for another interval than its own; needs RNR NAKs",
        IN_GENZ_MEMORY, false },
      { .outbound = wrong_rnr_interval } },
    { { "jump-screens", "lets a new request pass for one that has waited; needs RNR NAKs",
        IN_GENZ_MEMORY, false },
      { .inbound = jump_screens } },
    { { "alter-address", "moves one of every 100 writes to the line beside it", IN_GENZ_SWITCH,
        false },
      { .inbound = alter_address } },
    { { "keep-credit", "never returns one of every 100 credits for data", IN_ANY_GENZ_PART, false },
      { .inbound = keep_credit } },
    { { "hide-refusal", "acknowledges a request that it does not support as done", IN_ANY_GENZ_PART,
        false },
      { .outbound = hide_refusal } },
    { { "report-unselected", "sends events that no manager has selected", IN_ANY_GENZ_PART, false },
      { .outbound = report_unselected } },
    { { "halt-all-events", "forgets the events that wait, and its Event ID, at Halt UERT",
        IN_ANY_GENZ_PART, false },
      { .inbound = halt_all_events } },
    { { "ignore-halt", "acknowledges Halt UERT, but goes on; needs an event", IN_ANY_GENZ_PART,
        false },
      { .inbound = ignore_halt } },
    { { "hasty-event", "sends each event twice at once; needs an event", IN_ANY_GENZ_PART, false },
      { .outbound = hasty_event } },
    { { "skip-event-id", "counts Event IDs in twos; needs two events", IN_ANY_GENZ_PART, false },
      { .outbound = skip_event_id } },
    { { "renumber-event", "repeats an event under a new ID; needs a lost event", IN_ANY_GENZ_PART,
        false },
      { .outbound = renumber_event } },
    { { "no-failover", "never turns to the next manager; needs a dead one", IN_ANY_GENZ_PART,
        false },
      { .outbound = no_failover } },
};

const struct flaw *flitsim_genz_flaw(size_t index)
{
    return index < COUNT_OF(flaws) ? &flaws[index].flaw
                                   : flitsim_genz_identifier_flaw(index - COUNT_OF(flaws));
}

bool flitsim_genz_flaw_install(const struct flaw *flaw, struct genz_component *component)
{
    struct installed_flaw *installed = ARENA_NEW(&component->sim->arena, struct installed_flaw);

    if (installed == NULL)
        return false;
    installed->filter = CONTAINER_OF(flaw, const struct genz_flaw, flaw)->filter;
    installed->component = component;
    flitsim_genz_add_filter(component, &installed->filter);
    return true;
}
