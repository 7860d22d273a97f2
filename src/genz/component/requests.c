/* One timer serves all time-outs: it fires when the earliest may be due, and looks at every Tag.
 * So a request that is answered in time costs no timer of its own. */
#include "genz/component/component.h"

#define ES_OPCODE_SHIFT 5  /* in the event for excessive RNR NAKs, above the OCL */
#define MOST_DOUBLINGS 16U /* enough to take a microsecond past any lifetime */

/* How long a copy of a request, or an answer to it, can exist. The manager gives every component
 * the same Deadlines. */
static uint64_t lifetime_ps(const struct genz_component *component)
{
    return flitsim_genz_deadline_ps(component, CORE_REQUEST_DEADLINE) +
           flitsim_genz_deadline_ps(component, CORE_RESPONDER_DEADLINE) +
           flitsim_genz_deadline_ps(component, CORE_RESPONSE_DEADLINE);
}

/* Whom a packet names, without what its sender's own SID would add. */
static uint32_t named_gcid(bool gc, uint16_t sid, uint16_t cid)
{
    return flitsim_genz_gcid(gc ? sid : 0, cid);
}

/* Sending */

/* A time-out that is shorter than the queues on the way would fill them with ever more copies, so
 * each doubles the next. It is no use to wait for longer than a copy lives. */
static uint64_t patience_ps(const struct genz_request *request)
{
    const struct genz_component *component = request->component;

    if (LIKELY(request->timeouts == 0) || !component->fabric->conventions->timeouts_double)
        return request->timeout_ps;
    return min_u64(request->timeout_ps << min_u64(request->timeouts, MOST_DOUBLINGS),
                   max_u64(request->timeout_ps, lifetime_ps(component)));
}

/* Each time-out moves on to another route. */
static void transmit(struct genz_request *request)
{
    struct genz_component *component = request->component;
    struct genz_requests *requests = &component->requests;
    struct genz_tag *tag = &requests->tags[request->tag];
    struct genz_parcel *parcel = flitsim_genz_parcel_new(component->fabric);
    uint64_t sent_ps = max_u64(flitsim_now(component->sim), request->first_sent_ps);

    if (UNLIKELY(parcel == NULL))
        return;

    struct genz_fields *fields = &parcel->packet.fields;

    fields->tag = request->tag;
    fields->fps = component->fabric->conventions->fps_codes[request->screen];

    struct genz_interface *interface = request->type->build(request, &parcel->packet);

    if (interface == NULL)
        interface = flitsim_genz_route(component, fields, request->timeouts);
    parcel->notes = request->notes;
    parcel->aged_ps = parcel->journey.reached_ps = sent_ps;
    parcel->journey.spent_ps[STAGE_RETRY_WAIT] = sent_ps - request->first_sent_ps;
    request->gcid = named_gcid(fields->gc, fields->dsid, fields->dcid);
    request->ocl = fields->ocl;
    request->opcode = fields->opcode;
    request->last_sent_ps = sent_ps;
    request->unanswered++;
    tag->due_ps = sent_ps + patience_ps(request);
    flitsim_timer_set_by(&component->sim->clock, &requests->timer, tag->due_ps);
    flitsim_genz_send(component, interface, parcel);
}

NEVER_INLINED static void retransmit(struct genz_request *request)
{
    request->component->requests.stats.retransmissions++;
    request->notes.transmission++;
    transmit(request);
}

static void end_rnr_interval(struct timer *timer)
{
    retransmit(CONTAINER_OF(timer, struct genz_request, timer));
}

/* Tags */

static struct genz_tag *take_tag(struct genz_component *component)
{
    struct genz_requests *requests = &component->requests;
    struct genz_tag *tag = requests->free;

    if (LIKELY(tag != NULL))
        requests->free = tag->next_free;
    else if (requests->tags_used < component->config->tags - component->config->houses_manager)
        tag = &requests->tags[requests->tags_used++];
    return tag;
}

static struct genz_tag *take_kept_tag(struct genz_requests *requests)
{
    struct genz_tag *tag = requests->kept;

    if (tag == NULL || tag->request != NULL || tag->unanswered != 0)
        return NULL;
    requests->tags_used = (size_t)(tag - requests->tags) + 1;
    return tag;
}

static void free_tag(struct genz_requests *requests, struct genz_tag *tag)
{
    *tag = (struct genz_tag){ .due_ps = NEVER, .next_free = requests->free };
    if (LIKELY(tag != requests->kept))
        requests->free = tag;
}

static void start(struct genz_request *request, struct genz_tag *tag)
{
    struct genz_requests *requests = &request->component->requests;

    tag->request = request;
    requests->open++;
    request->tag = (uint16_t)(tag - requests->tags);
    request->first_sent_ps = max_u64(flitsim_now(request->component->sim), request->ready_ps);
    transmit(request);
}

/* If some are left to wait, the timer fires when the first rest is over. */
NEVER_INLINED static void start_waiting(struct genz_component *component)
{
    struct genz_requests *requests = &component->requests;

    assert(requests->tags != NULL);
    while (!flitsim_fifo_empty(&requests->waiting)) {
        struct genz_tag *tag = take_tag(component);

        if (tag == NULL && FIFO_HEAD(&requests->waiting, struct genz_request)->type->is_control)
            tag = take_kept_tag(requests);
        if (tag == NULL) {
            flitsim_timer_set_by(
                &component->sim->clock, &requests->timer,
                max_u64(requests->first_rest_ends_ps, flitsim_now(component->sim)));
            return;
        }
        start(FIFO_POP(&requests->waiting, struct genz_request), tag);
    }
}

/* Control requests go ahead of all others, in their own order. */
RARELY_RUN static void wait_ahead(struct fifo *waiting, struct genz_request *request)
{
    struct fifo ahead = { 0 };

    while (!flitsim_fifo_empty(waiting) &&
           FIFO_HEAD(waiting, struct genz_request)->type->is_control)
        flitsim_fifo_push(&ahead, flitsim_fifo_pop(waiting));
    flitsim_fifo_push(&ahead, &request->node);
    flitsim_fifo_prepend(waiting, &ahead);
}

void flitsim_genz_request(struct genz_component *component, struct genz_request *request)
{
    struct genz_requests *requests = &component->requests;
    struct genz_tag *tag = flitsim_fifo_empty(&requests->waiting) ? take_tag(component) : NULL;

    assert(component->config->tags > 0);
    request->component = component;
    request->timer.at_ps = NEVER;
    request->timer.fire = end_rnr_interval;
    request->notes = (struct genz_notes){ .request = ++requests->made };
    request->stray_until_ps = 0;
    request->unanswered = request->retransmissions = request->timeouts = request->rnr_naks = 0;
    request->screen = SCREEN_NONE;
    if (LIKELY(tag != NULL)) {
        start(request, tag);
        return;
    }
    if (request->type->is_control)
        wait_ahead(&requests->waiting, request);
    else
        flitsim_fifo_push(&requests->waiting, &request->node);
    start_waiting(component);
}

/* Ending */

RARELY_RUN static void rest_tag(struct genz_request *request, struct genz_tag *tag)
{
    struct genz_component *component = request->component;
    struct genz_requests *requests = &component->requests;

    *tag = (struct genz_tag){ .due_ps = request->last_sent_ps + lifetime_ps(component),
                              .unanswered = request->unanswered };
    requests->first_rest_ends_ps = min_u64(requests->first_rest_ends_ps, tag->due_ps);
    request->stray_until_ps =
        request->last_sent_ps + flitsim_genz_deadline_ps(component, CORE_REQUEST_DEADLINE);
}

static void finish(struct genz_request *request, const struct genz_parcel *answer, unsigned reason)
{
    struct genz_component *component = request->component;
    struct genz_requests *requests = &component->requests;
    struct genz_tag *tag = &requests->tags[request->tag];

    if (UNLIKELY(request->timer.at_ps != NEVER))
        flitsim_timer_cancel(&component->sim->clock, &request->timer);
    if (LIKELY(request->unanswered == 0))
        free_tag(requests, tag);
    else
        rest_tag(request, tag);
    requests->open--;
    if (UNLIKELY(!flitsim_fifo_empty(&requests->waiting)))
        start_waiting(component);
    else if (requests->open == 0)
        flitsim_timer_cancel(&component->sim->clock, &requests->timer);
    request->type->done(request, answer, reason);
}

static void give_up(struct genz_request *request, enum genz_cause cause)
{
    struct genz_component *component = request->component;
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    if (cause == CAUSE_EXCESSIVE_RNR)
        what.es = (uint32_t)request->opcode << ES_OPCODE_SHIFT | request->ocl;
    component->requests.stats.given_up++;
    flitsim_genz_signal(component, &what);
    finish(request, NULL, REASON_RETRANSMISSION_LIMIT);
}

/* Trying again */

static void try_again(struct genz_request *request)
{
    const struct genz_component_config *config = request->component->config;
    bool of_manager = config->houses_manager && request->type->is_control;

    if (request->retransmissions++ <
        (of_manager ? config->manager_retransmissions : config->retransmissions))
        retransmit(request);
    else
        give_up(request, CAUSE_EXCESSIVE_RETRIES);
}

static void take_rnr_nak(struct genz_request *request, const struct genz_parcel *nak)
{
    struct genz_component *component = request->component;
    struct genz_requests *requests = &component->requests;
    const struct genz_fields *fields = &nak->packet.fields;
    uint64_t due_ps = flitsim_now(component->sim) +
                      component->fabric->conventions->rnr_intervals_ps[fields->rnr_qd];

    request->rnr_naks++;
    requests->stats.most_rnr_naks = max_u64(requests->stats.most_rnr_naks, request->rnr_naks);
    if (request->rnr_naks >= component->config->rnr_limit) {
        give_up(request, CAUSE_EXCESSIVE_RNR);
        return;
    }
    request->screen = fields->reason == REASON_RNR_EPOCH0 ? SCREEN_EPOCH0 : SCREEN_EPOCH1;
    request->notes.turn = nak->notes.turn;
    requests->tags[request->tag].due_ps = NEVER;
    if (request->timer.at_ps == NEVER || request->timer.at_ps < due_ps)
        flitsim_timer_set(&component->sim->clock, &request->timer, due_ps);
}

/* An answer to an earlier copy may come during an RNR interval, which then stands. */
NEVER_INLINED static void take_transient(struct genz_request *request,
                                         const struct genz_parcel *nak)
{
    if (flitsim_genz_is_rnr(nak->packet.fields.reason))
        take_rnr_nak(request, nak);
    else if (request->timer.at_ps == NEVER)
        try_again(request);
}

static void time_out(struct genz_request *request)
{
    struct genz_component *component = request->component;

    component->requests.stats.timeouts++;
    request->timeouts++;
    if (flitsim_now(component->sim) - request->last_sent_ps >= lifetime_ps(component))
        request->unanswered = 0;
    try_again(request);
}

static void check_tags(struct timer *timer)
{
    struct genz_component *component = CONTAINER_OF(timer, struct genz_component, requests.timer);
    struct genz_requests *requests = &component->requests;
    uint64_t now_ps = flitsim_now(component->sim);
    uint64_t next_ps = NEVER;

    requests->first_rest_ends_ps = NEVER;
    for (struct genz_tag *tag = requests->tags; tag != requests->tags + requests->tags_used;
         tag++) {
        if (tag->due_ps <= now_ps && tag->request != NULL)
            time_out(tag->request);
        if (tag->due_ps <= now_ps && tag->request == NULL)
            free_tag(requests, tag);
        if (tag->request != NULL)
            next_ps = min_u64(next_ps, tag->due_ps);
        else
            requests->first_rest_ends_ps = min_u64(requests->first_rest_ends_ps, tag->due_ps);
    }
    if (requests->open > 0)
        flitsim_timer_set_by(&component->sim->clock, timer, next_ps);
    start_waiting(component);
}

/* Answers */

/* A Read Response brings its data whatever it says of the media, so it is never transient. */
static enum reason_class class_of(const struct genz_component *component,
                                  const struct genz_fields *answer)
{
    enum reason_class class = component->fabric->conventions->reason_classes[answer->reason];

    return answer->opcode == GENZ_OP_READ_RESPONSE && flitsim_genz_is_transient(class)
               ? CLASS_NO_ERROR
               : class;
}

static bool answers(const struct genz_parcel *parcel, const struct genz_request *request)
{
    const struct genz_fields *fields = &parcel->packet.fields;
    bool has_data = fields->opcode == GENZ_OP_READ_RESPONSE;

    if (request == NULL || parcel->misshapen ||
        (fields->opclasses == GENZ_EXPLICIT &&
         named_gcid(fields->gc, fields->ssid, fields->scid) != request->gcid))
        return false;
    if (request->opcode != GENZ_OP_READ)
        return fields->opcode == GENZ_OP_ACK;
    return has_data || (fields->opcode == GENZ_OP_ACK &&
                        class_of(request->component, fields) != CLASS_NO_ERROR);
}

/* One for a Tag that rests is to be expected, and the last ends the rest. */
RARELY_RUN static void take_stray(struct genz_component *component, struct genz_tag *tag,
                                  const struct genz_fields *fields)
{
    component->requests.stats.stray_answers++;
    if (tag == NULL || tag->unanswered == 0) {
        flitsim_genz_signal_reason(component, fields, REASON_UNEXPECTED);
    } else if (--tag->unanswered == 0) {
        free_tag(&component->requests, tag);
        start_waiting(component);
    }
}

void flitsim_genz_take_answer(struct genz_component *component, struct genz_parcel *parcel)
{
    struct genz_requests *requests = &component->requests;
    const struct genz_fields *fields = &parcel->packet.fields;
    struct genz_tag *tag = fields->tag < requests->tags_used ? &requests->tags[fields->tag] : NULL;

    if (UNLIKELY(tag == NULL || !answers(parcel, tag->request))) {
        take_stray(component, tag, fields);
    } else {
        tag->request->unanswered -= tag->request->unanswered > 0;
        requests->stats.reasons_received[fields->reason]++;
        if (UNLIKELY(flitsim_genz_is_transient(class_of(component, fields))))
            take_transient(tag->request, parcel);
        else
            finish(tag->request, parcel, fields->reason);
    }
    flitsim_genz_parcel_free(component->fabric, parcel);
}

bool flitsim_genz_requests_init(struct genz_component *component)
{
    component->requests = (struct genz_requests){
        .tags = ARENA_ARRAY(&component->sim->arena, struct genz_tag, component->config->tags),
        .first_rest_ends_ps = NEVER,
        .timer = flitsim_timer(check_tags),
    };
    if (component->requests.tags == NULL)
        return false;
    if (component->config->houses_manager)
        component->requests.kept = &component->requests.tags[component->config->tags - 1];
    return true;
}
