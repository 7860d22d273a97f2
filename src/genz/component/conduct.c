#include "genz/component/conduct.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/units.h"
#include "genz/component/registers.h"

#define TIME(time_ps) flitsim_quantity_format(QUANTITY_TIME, time_ps).text

PRINTF_LIKE(3, 4)
static void blame(const struct genz_judge *judge, enum genz_misconduct what, const char *format,
                  ...)
{
    char deed[160];
    va_list args;

    va_start(args, format);
    (void)vsnprintf(deed, sizeof(deed), format, args);
    va_end(args);
    judge->blame(judge->context, what, deed);
}

/* Requests */

static const char *reason_name(unsigned reason)
{
    return flitsim_genz_reasons[reason].name != NULL ? flitsim_genz_reasons[reason].name
                                                     : "unassigned";
}

static void judge_rnr_retry(const struct genz_judge *judge, const struct genz_fields *request,
                            struct genz_answer nak)
{
    const struct genz_conventions *conventions = judge->conventions;
    uint64_t waited_ps = judge->now_ps - nak.at_ps;
    uint64_t interval_ps = conventions->rnr_intervals_ps[nak.rnr_code];
    unsigned epoch = nak.reason == REASON_RNR_EPOCH1;

    if (waited_ps < interval_ps)
        blame(judge, RETRY_TOO_SOON,
              "sent the request with Tag 0x%03x again %s after an RNR NAK that asked for %s",
              request->tag, TIME(waited_ps), TIME(interval_ps));
    if (flitsim_genz_format(request) != GENZ_OPAQUE &&
        request->fps != conventions->fps_codes[SCREEN_EPOCH0 + epoch])
        blame(judge, RETRY_IN_WRONG_EPOCH,
              "sent the request with Tag 0x%03x again with FPS %u, but its RNR NAK gave it epoch "
              "%u, which is FPS %u",
              request->tag, request->fps, epoch, conventions->fps_codes[SCREEN_EPOCH0 + epoch]);
}

void flitsim_genz_judge_retry(const struct genz_judge *judge, const struct genz_fields *request,
                              struct genz_answer answer)
{
    enum reason_class class = judge->conventions->reason_classes[answer.reason];

    if (class == CLASS_NON_TRANSIENT_ERROR || class == CLASS_NON_TRANSIENT_CONDITION)
        blame(judge, RETRY_IN_VAIN,
              "sent the request with Tag 0x%03x again after Reason 0x%02x (%s), which is not "
              "transient",
              request->tag, answer.reason, reason_name(answer.reason));
    else if (flitsim_genz_is_transient(class) && flitsim_genz_is_rnr(answer.reason))
        judge_rnr_retry(judge, request, answer);
}

void flitsim_genz_judge_read_response(const struct genz_judge *judge,
                                      const struct genz_fields *response)
{
    if (response->reason != REASON_NO_ERROR && !flitsim_genz_is_of_media(response->reason))
        blame(judge, READ_REASON_NOT_OF_MEDIA,
              "sent a Read Response with Reason 0x%02x (%s), which says nothing of its media",
              response->reason, reason_name(response->reason));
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

/* The write may yet be refused, so only its acknowledgment shows that the event is halted.
 * If it was lost, another write may take its Tag. */
void flitsim_genz_note_control_write(struct genz_watched_event *event,
                                     const struct genz_packet *write)
{
    event->may_be_over = true;
    if (!flitsim_genz_is_halt(write)) {
        event->halting &=
            write->fields.scid != event->halt_cid || write->fields.tag != event->halt_tag;
        return;
    }
    event->halting = true;
    event->halt_cid = write->fields.scid;
    event->halt_tag = write->fields.tag;
}

void flitsim_genz_note_control_ack(struct genz_watched_event *event, const struct genz_fields *ack)
{
    if (!event->halting || ack->dcid != event->halt_cid || ack->tag != event->halt_tag)
        return;
    event->halting = false;
    event->halted |= ack->reason == REASON_NO_ERROR;
}

static uint64_t most_transmissions(const struct genz_judge *judge)
{
    return 1 + judge->conventions->event_retransmissions;
}

static void judge_repeat(const struct genz_judge *judge, const struct genz_watched_event *event,
                         uint32_t manager, uint64_t uert_ps)
{
    uint64_t gap_ps = judge->now_ps - event->last_ps;
    uint64_t least_ps = min_u64(event->uert_ps, uert_ps);

    if (event->halted)
        blame(judge, EVENT_AFTER_HALT, "sent Event ID %u again after it had acknowledged Halt UERT",
              event->id);
    else if (gap_ps < least_ps)
        blame(judge, EVENT_TOO_SOON, "sent Event ID %u again after %s, but its UERT is %s",
              event->id, TIME(gap_ps), TIME(least_ps));
    else if (manager == event->manager && event->sent_to_manager == most_transmissions(judge))
        blame(judge, EVENT_TOO_OFTEN,
              "sent Event ID %u to the manager at %s more than 1 + %" PRIu64 " times", event->id,
              flitsim_genz_gcid_format(manager).text, most_transmissions(judge) - 1);
}

/* Whether the last event may have made way for one with that code. */
static bool may_be_over(const struct genz_judge *judge, const struct genz_watched_event *event,
                        unsigned code)
{
    const struct genz_conventions *conventions = judge->conventions;

    return event->may_be_over || event->sent_to_manager >= most_transmissions(judge) ||
           (conventions->events_displace &&
            conventions->event_levels[code] < conventions->event_levels[event->code]);
}

static void judge_successor(const struct genz_judge *judge, const struct genz_watched_event *event,
                            const struct genz_fields *fields)
{
    if (!may_be_over(judge, event, fields->event))
        blame(judge, EVENT_BESIDE_ANOTHER, "sent Event ID %u while Event ID %u was outstanding",
              fields->event_id, event->id);
    else if (fields->event_id != (uint16_t)(event->id + 1))
        blame(judge, EVENT_ID_NOT_NEXT, "went from Event ID %u to %u, which is not the next",
              event->id, fields->event_id);
}

void flitsim_genz_judge_event(const struct genz_judge *judge, struct genz_watched_event *event,
                              const struct genz_fields *fields, uint32_t manager, uint64_t uert_ps)
{
    if (event->seen && fields->event_id == event->id) {
        judge_repeat(judge, event, manager, uert_ps);
    } else {
        if (event->seen)
            judge_successor(judge, event, fields);
        *event = (struct genz_watched_event){ .id = fields->event_id, .code = fields->event };
    }
    event->seen = true;
    event->sent_to_manager = manager == event->manager ? event->sent_to_manager + 1 : 1;
    event->manager = manager;
    event->last_ps = judge->now_ps;
    event->uert_ps = uert_ps;
}
