/* A rule is applied only where the packets leave no doubt, so there are no false alarms. */
#include "genz/component/monitor.h"

#include <inttypes.h>

#include "base/units.h"
#include "genz/component/component.h"

/* The format names the component first. */
#define BLAME(component, check, format, ...)                                          \
    (void)flitsim_violation((component)->sim, check, (component)->name, "%s " format, \
                            (component)->name, __VA_ARGS__)
#define TIME(time_ps) flitsim_quantity_format(QUANTITY_TIME, time_ps).text

/* Requests */

/* What the last request with one Tag has been told. */
struct genz_verdict {
    uint32_t request;
    uint32_t answers;
    uint64_t answered_ps;
    uint8_t reason;
    uint8_t rnr_code;
    bool overlapped; /* a copy went out before the last was answered, so either answer may count */
    bool forged;     /* the Tag once got an answer that no request had caused */
};

static const char *reason_name(unsigned reason)
{
    return flitsim_genz_reasons[reason].name != NULL ? flitsim_genz_reasons[reason].name
                                                     : "unassigned";
}

/* NULL if the component has no such Tag, or memory has run out. */
static struct genz_verdict *verdict_on(struct genz_component *component,
                                       const struct genz_parcel *parcel)
{
    struct genz_monitor *monitor = &component->monitor;
    uint16_t tag = parcel->packet.fields.tag;

    if (tag >= component->config->tags)
        return NULL;
    if (monitor->verdicts == NULL)
        monitor->verdicts =
            ARENA_ARRAY(&component->sim->arena, struct genz_verdict, component->config->tags);
    if (monitor->verdicts == NULL) {
        flitsim_halt_memory(component->sim);
        return NULL;
    }
    struct genz_verdict *verdict = &monitor->verdicts[tag];

    if (verdict->request != parcel->notes.request)
        *verdict =
            (struct genz_verdict){ .request = parcel->notes.request, .forged = verdict->forged };
    verdict->forged |= parcel->notes.request == 0;
    return verdict;
}

static void note_answer(struct genz_component *component, const struct genz_parcel *parcel)
{
    struct genz_verdict *verdict = verdict_on(component, parcel);

    if (verdict == NULL)
        return;
    verdict->answers++;
    verdict->answered_ps = flitsim_now(component->sim);
    verdict->reason = parcel->packet.fields.reason;
    verdict->rnr_code = parcel->packet.fields.rnr_qd;
}

static void check_rnr_retry(struct genz_component *component, const struct genz_fields *request,
                            const struct genz_verdict *verdict)
{
    const struct genz_conventions *conventions = component->fabric->conventions;
    uint64_t waited_ps = flitsim_now(component->sim) - verdict->answered_ps;
    uint64_t interval_ps = conventions->rnr_intervals_ps[verdict->rnr_code];
    unsigned epoch = verdict->reason == REASON_RNR_EPOCH1;

    if (waited_ps < interval_ps)
        BLAME(component, "protocol",
              "sent the request with Tag 0x%03x again %s after an RNR NAK that asked for %s",
              request->tag, TIME(waited_ps), TIME(interval_ps));
    if (flitsim_genz_format(request) != GENZ_OPAQUE &&
        request->fps != conventions->fps_codes[SCREEN_EPOCH0 + epoch])
        BLAME(component, "protocol",
              "sent the request with Tag 0x%03x again with FPS %u, but its RNR NAK gave it epoch "
              "%u, which is FPS %u",
              request->tag, request->fps, epoch, conventions->fps_codes[SCREEN_EPOCH0 + epoch]);
}

static void check_retransmission(struct genz_component *component, const struct genz_parcel *parcel)
{
    struct genz_verdict *verdict = verdict_on(component, parcel);

    if (verdict == NULL)
        return;
    verdict->overlapped |= verdict->answers != parcel->notes.transmission;
    if (verdict->overlapped || verdict->forged)
        return;

    enum reason_class class = component->fabric->conventions->reason_classes[verdict->reason];

    if (class == CLASS_NON_TRANSIENT_ERROR || class == CLASS_NON_TRANSIENT_CONDITION)
        BLAME(component, "protocol",
              "sent the request with Tag 0x%03x again after Reason 0x%02x (%s), which is not "
              "transient",
              parcel->packet.fields.tag, verdict->reason, reason_name(verdict->reason));
    else if (flitsim_genz_is_transient(class) && flitsim_genz_is_rnr(verdict->reason))
        check_rnr_retry(component, &parcel->packet.fields, verdict);
}

static void check_read_response(struct genz_component *component, const struct genz_fields *fields)
{
    if (fields->reason != REASON_NO_ERROR && !flitsim_genz_is_of_media(fields->reason))
        BLAME(component, "protocol",
              "sent a Read Response with Reason 0x%02x (%s), which says nothing of its media",
              fields->reason, reason_name(fields->reason));
}

/* Unsolicited Events */

bool flitsim_genz_is_halt(const struct genz_packet *packet)
{
    const struct genz_fields *fields = &packet->fields;
    unsigned byte = FIELD_LSB(CORE_HALT_UERT) / 8;

    return flitsim_genz_format(fields) == GENZ_CONTROL_WRITE && fields->address <= byte &&
           byte - fields->address < fields->payload_bytes &&
           (packet->payload[byte - fields->address] >> FIELD_LSB(CORE_HALT_UERT) % 8 & 1) != 0;
}

/* The write may yet be refused, so only its acknowledgment shows that the event is halted. */
static void note_control_write(struct genz_watched_event *event, const struct genz_packet *packet)
{
    event->may_be_over = true;
    if (!flitsim_genz_is_halt(packet))
        return;
    event->halting = true;
    event->halt_cid = packet->fields.scid;
    event->halt_tag = packet->fields.tag;
}

static void note_control_ack(struct genz_watched_event *event, const struct genz_fields *ack)
{
    if (!event->halting || ack->dcid != event->halt_cid || ack->tag != event->halt_tag)
        return;
    event->halting = false;
    event->halted |= ack->reason == REASON_NO_ERROR;
}

static uint64_t uert_ps(const struct genz_component *component)
{
    return flitsim_genz_core(component, CORE_UERT) * MS;
}

static uint64_t most_transmissions(const struct genz_component *component)
{
    return 1 + component->fabric->conventions->event_retransmissions;
}

static void check_repeat(struct genz_component *component, uint32_t manager)
{
    const struct genz_watched_event *event = &component->monitor.event;
    uint64_t gap_ps = flitsim_now(component->sim) - event->last_ps;
    uint64_t least_ps = min_u64(event->uert_ps, uert_ps(component));

    if (event->halted)
        BLAME(component, "events", "sent Event ID %u again after it had acknowledged Halt UERT",
              event->id);
    else if (gap_ps < least_ps)
        BLAME(component, "events", "sent Event ID %u again after %s, but its UERT is %s", event->id,
              TIME(gap_ps), TIME(least_ps));
    else if (manager == event->manager && event->sent_to_manager == most_transmissions(component))
        BLAME(component, "events",
              "sent Event ID %u to the manager at %s more than 1 + %" PRIu64 " times", event->id,
              flitsim_genz_gcid_format(manager).text, most_transmissions(component) - 1);
}

/* Whether the last event may have made way for one with that code. */
static bool may_be_over(const struct genz_component *component, unsigned code)
{
    const struct genz_conventions *conventions = component->fabric->conventions;
    const struct genz_watched_event *event = &component->monitor.event;

    return event->may_be_over || event->sent_to_manager >= most_transmissions(component) ||
           (conventions->events_displace &&
            conventions->event_levels[code] < conventions->event_levels[event->code]);
}

static void check_successor(struct genz_component *component, const struct genz_fields *fields)
{
    const struct genz_watched_event *event = &component->monitor.event;

    if (!may_be_over(component, fields->event))
        BLAME(component, "events", "sent Event ID %u while Event ID %u was outstanding",
              fields->event_id, event->id);
    else if (fields->event_id != (uint16_t)(event->id + 1))
        BLAME(component, "events", "went from Event ID %u to %u, which is not the next", event->id,
              fields->event_id);
}

/* An event for the Requester beyond a point-to-point link has no CIDs, even if that link is down.
 */
static uint32_t manager_of(const struct genz_component *component, const struct genz_fields *fields)
{
    uint64_t sid = fields->gc ? fields->dsid : flitsim_genz_core(component, CORE_SID);

    return fields->gc || fields->dcid != 0 || fields->scid != 0
               ? flitsim_genz_gcid(sid, fields->dcid)
               : GENZ_NO_GCID;
}

static void check_event(struct genz_component *component, const struct genz_fields *fields)
{
    struct genz_watched_event *event = &component->monitor.event;
    uint32_t manager = manager_of(component, fields);

    if (event->seen && fields->event_id == event->id) {
        check_repeat(component, manager);
    } else {
        if (event->seen)
            check_successor(component, fields);
        *event = (struct genz_watched_event){ .id = fields->event_id, .code = fields->event };
    }
    event->seen = true;
    event->sent_to_manager = manager == event->manager ? event->sent_to_manager + 1 : 1;
    event->manager = manager;
    event->last_ps = flitsim_now(component->sim);
    event->uert_ps = uert_ps(component);
}

void flitsim_genz_watch_outbound(struct genz_component *component, const struct genz_parcel *parcel)
{
    const struct genz_fields *fields = &parcel->packet.fields;
    enum genz_format format = flitsim_genz_format(fields);

    if (format == GENZ_EVENT)
        check_event(component, fields);
    else if (format == GENZ_READ_RESPONSE)
        check_read_response(component, fields);
    else if (format == GENZ_ACK && fields->ocl == OCL_CONTROL)
        note_control_ack(&component->monitor.event, fields);
    else if (flitsim_genz_is_request(fields) && parcel->notes.transmission > 0)
        check_retransmission(component, parcel);
}

void flitsim_genz_watch_inbound(struct genz_component *component, const struct genz_parcel *parcel)
{
    const struct genz_fields *fields = &parcel->packet.fields;

    if (flitsim_genz_format(fields) == GENZ_CONTROL_WRITE)
        note_control_write(&component->monitor.event, &parcel->packet);
    else if (!flitsim_genz_is_request(fields) && fields->reason != REASON_NO_ERROR)
        note_answer(component, parcel);
}

void flitsim_genz_monitor_reset(struct genz_component *component)
{
    component->monitor.event = (struct genz_watched_event){ 0 };
}
