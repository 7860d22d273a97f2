/* A rule is applied only where the packets leave no doubt, so there are no false alarms. */
#include "genz/component/monitor.h"

#include "genz/component/component.h"

static void blame(void *context, enum genz_misconduct what, const char *deed)
{
    const struct genz_component *component = context;

    (void)flitsim_violation(component->sim, what >= EVENT_AFTER_HALT ? "events" : "protocol",
                            component->name, "%s %s", component->name, deed);
}

static struct genz_judge judge_of(struct genz_component *component)
{
    return (struct genz_judge){ component->fabric->conventions, flitsim_now(component->sim), blame,
                                component };
}

/* Requests */

/* What the last request with one Tag has been told. */
struct genz_verdict {
    uint32_t request;
    uint32_t answers;
    struct genz_answer last;
    bool overlapped; /* a copy went out before the last was answered, so either answer may count */
    bool forged;     /* the Tag once got an answer that no request had caused */
};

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
    verdict->last = (struct genz_answer){ flitsim_now(component->sim), parcel->packet.fields.reason,
                                          parcel->packet.fields.rnr_qd };
}

static void check_retransmission(const struct genz_judge *judge, struct genz_component *component,
                                 const struct genz_parcel *parcel)
{
    struct genz_verdict *verdict = verdict_on(component, parcel);

    if (verdict == NULL)
        return;
    verdict->overlapped |= verdict->answers != parcel->notes.transmission;
    if (!verdict->overlapped && !verdict->forged)
        flitsim_genz_judge_retry(judge, &parcel->packet.fields, verdict->last);
}

/* Unsolicited Events */

/* An event for the Requester beyond a point-to-point link has no CIDs, even if that link is down.
 */
static uint32_t manager_of(const struct genz_component *component, const struct genz_fields *fields)
{
    uint64_t sid = fields->gc ? fields->dsid : flitsim_genz_core(component, CORE_SID);

    return fields->gc || fields->dcid != 0 || fields->scid != 0
               ? flitsim_genz_gcid(sid, fields->dcid)
               : GENZ_NO_GCID;
}

void flitsim_genz_watch_outbound(struct genz_component *component, const struct genz_parcel *parcel)
{
    const struct genz_fields *fields = &parcel->packet.fields;
    enum genz_format format = flitsim_genz_format(fields);
    struct genz_judge judge = judge_of(component);

    if (format == GENZ_EVENT)
        flitsim_genz_judge_event(&judge, &component->monitor.event, fields,
                                 manager_of(component, fields),
                                 flitsim_genz_core(component, CORE_UERT) * MS);
    else if (format == GENZ_READ_RESPONSE)
        flitsim_genz_judge_read_response(&judge, fields);
    else if (format == GENZ_ACK && fields->ocl == OCL_CONTROL)
        flitsim_genz_note_control_ack(&component->monitor.event, fields);
    else if (flitsim_genz_is_request(fields) && parcel->notes.transmission > 0)
        check_retransmission(&judge, component, parcel);
}

void flitsim_genz_watch_inbound(struct genz_component *component, const struct genz_parcel *parcel)
{
    const struct genz_fields *fields = &parcel->packet.fields;

    if (flitsim_genz_format(fields) == GENZ_CONTROL_WRITE)
        flitsim_genz_note_control_write(&component->monitor.event, &parcel->packet);
    else if (!flitsim_genz_is_request(fields) && fields->reason != REASON_NO_ERROR)
        note_answer(component, parcel);
}

void flitsim_genz_monitor_reset(struct genz_component *component)
{
    component->monitor.event = (struct genz_watched_event){ 0 };
}
