#include "genz/endpoint/requester.h"

#include "genz/endpoint/vendor.h"

/* An access that is a request on the fabric. */
struct transfer {
    struct genz_request request;
    struct genz_requester *requester;
    struct access *access;
    struct genz_interface *p2p;
    uint32_t gcid;
    uint64_t address; /* in the memory */
    struct genz_vendor_class class;
};

/* Keeps later writes off a line while a copy of an earlier one may still arrive and undo them. */
struct hold {
    struct timer timer;
    struct genz_requester *requester;
    struct line_claim *claim;
};

static const struct genz_window *window_at(const struct genz_requester *requester, uint64_t address)
{
    const struct genz_window *first = requester->windows;

    for (size_t count = requester->window_count; count > 1; count -= count / 2)
        first += first[count / 2].decoder.base <= address ? count / 2 : 0;
    assert(flitsim_decoder_claims(&first->decoder, address));
    return first;
}

const char *flitsim_genz_part_at(const void *requester, uint64_t address)
{
    const struct genz_window *window = window_at(requester, address);

    if (window->ways == NULL)
        return ((const struct genz_requester *)requester)->component->name;
    return window->ways[flitsim_decoder_way(&window->decoder, address)].name;
}

/* The order of each line */

/* The requester's delay both ways is spent before a request leaves. */
static void dispatch(struct genz_requester *requester, struct access *access)
{
    uint64_t due_ps = flitsim_now(requester->component->sim) + requester->config->latency_ps;

    if (requester->local != NULL && window_at(requester, access->address)->ways == NULL) {
        flitsim_local_memory_submit(requester->local, access);
        return;
    }
    flitsim_journey_mark(&access->journey, STAGE_HOST, due_ps);
    access->due_ps = due_ps;
    flitsim_fifo_push(&requester->leaving, &access->node);
    flitsim_timer_set_by(&requester->component->sim->clock, &requester->timer, due_ps);
}

static void dispatch_freed(struct genz_requester *requester, struct fifo freed)
{
    while (UNLIKELY(!flitsim_fifo_empty(&freed))) {
        struct access *next = FIFO_POP(&freed, struct access);

        flitsim_journey_mark(&next->journey, STAGE_ORDER_WAIT,
                             flitsim_now(requester->component->sim));
        dispatch(requester, next);
    }
}

ALL_INLINED static void submit(struct memory *memory, struct access *access)
{
    struct genz_gate *gate = CONTAINER_OF(memory, struct genz_gate, memory);

    access->operation = gate->slot;
    if (flitsim_line_order_enter(&gate->requester->order, access))
        dispatch(gate->requester, access);
}

static void complete(void *owner, struct access *access)
{
    struct genz_requester *requester = owner;

    dispatch_freed(requester, flitsim_line_order_leave(&requester->order, access->claim));
    access->complete(access);
}

/* Those that wait for the line have a lost packet to thank for it, not each other. */
RARELY_RUN static void charge_to_retries(struct line_claim *claim, uint64_t now_ps)
{
    for (struct fifo_node *node = claim->waiting.head; node != NULL; node = node->next)
        flitsim_journey_mark(&CONTAINER_OF(node, struct access, node)->journey, STAGE_RETRY_WAIT,
                             now_ps);
}

static void end_hold(struct timer *timer)
{
    struct hold *hold = CONTAINER_OF(timer, struct hold, timer);
    struct genz_requester *requester = hold->requester;

    charge_to_retries(hold->claim, flitsim_now(requester->component->sim));
    dispatch_freed(requester, flitsim_line_order_leave(&requester->order, hold->claim));
    flitsim_pool_give(&requester->holds, hold);
}

/* Reads may go on, since the copy would only write the same bytes again. */
static void complete_and_hold(struct genz_requester *requester, struct access *access,
                              uint64_t until_ps)
{
    struct sim *sim = requester->component->sim;
    struct hold *hold = flitsim_pool_take(&requester->holds);

    if (hold == NULL) {
        flitsim_halt_memory(sim);
        return;
    }
    *hold = (struct hold){ flitsim_timer(end_hold), requester, access->claim };
    flitsim_timer_set(&sim->clock, &hold->timer, until_ps);
    requester->stats.held_writes++;
    dispatch_freed(requester, flitsim_line_order_share(access->claim));
    access->complete(access);
}

/* A copy of its request got no answer, and may be on its way until `stray_until_ps`. */
RARELY_RUN static void complete_after_loss(struct genz_requester *requester, struct access *access,
                                           uint64_t stray_until_ps)
{
    uint64_t now_ps = flitsim_now(requester->component->sim);

    charge_to_retries(access->claim, now_ps);
    if (access->write && stray_until_ps > now_ps)
        complete_and_hold(requester, access, stray_until_ps);
    else
        complete(requester, access);
}

/* Requests */

ALL_INLINED static struct genz_interface *build(struct genz_request *request,
                                                struct genz_packet *packet)
{
    const struct transfer *transfer = CONTAINER_OF(request, struct transfer, request);
    const struct access *access = transfer->access;
    struct genz_fields *fields = &packet->fields;

    fields->vc = (uint8_t)(GENZ_DATA_VC + 2 * transfer->requester->config->traffic_class);
    fields->akey = (uint8_t)request->component->config->akey;
    fields->address = transfer->address;
    flitsim_genz_address(request->component, fields, transfer->gcid);
    if (access->write) {
        bool is_partial = access->mask != WHOLE_LINE;

        fields->opcode = is_partial ? GENZ_OP_WRITE_PARTIAL : GENZ_OP_WRITE;
        fields->mask = is_partial ? access->mask : 0;
        fields->payload_bytes = LINE_BYTES;
        memcpy(packet->payload, access->data, LINE_BYTES);
    } else {
        fields->opcode = GENZ_OP_READ;
        fields->rd_size = LINE_BYTES;
    }
    if (UNLIKELY(transfer->class.uuid != NULL))
        flitsim_genz_vendor_wrap(packet, transfer->class);
    return transfer->p2p;
}

RARELY_RUN static enum access_result result_of(const struct genz_component *component,
                                               const struct genz_parcel *answer, unsigned reason)
{
    if (answer == NULL)
        return ACCESS_UNREACHABLE;
    if (flitsim_genz_is_of_media(reason))
        return reason == REASON_CORRECTED ? ACCESS_DONE : ACCESS_POISONED;
    return component->fabric->conventions->reason_classes[reason] == CLASS_NO_ERROR
               ? ACCESS_DONE
               : ACCESS_REFUSED;
}

static void take_data(const struct transfer *transfer, const struct genz_packet *answer)
{
    struct access *access = transfer->access;

    if (UNLIKELY(answer->fields.payload_bytes != LINE_BYTES)) {
        access->result = ACCESS_REFUSED;
        return;
    }
    memcpy(access->data, answer->payload, LINE_BYTES);
    if (UNLIKELY(transfer->class.uuid != NULL))
        flitsim_genz_vendor_mix(access->data, LINE_BYTES, transfer->class);
}

ALL_INLINED static void done(struct genz_request *request, const struct genz_parcel *answer,
                             unsigned reason)
{
    struct transfer *transfer = CONTAINER_OF(request, struct transfer, request);
    struct genz_requester *requester = transfer->requester;
    struct access *access = transfer->access;
    uint64_t now_ps = flitsim_now(request->component->sim);
    uint64_t stray_until_ps = request->stray_until_ps;

    access->result = LIKELY(reason == REASON_NO_ERROR)
                         ? ACCESS_DONE
                         : result_of(request->component, answer, reason);
    if (!access->write && LIKELY(access->result == ACCESS_DONE))
        take_data(transfer, &answer->packet);
    else if (!access->write)
        flitsim_line_ruin(access->data);
    flitsim_journey_mark(&access->journey, STAGE_TAG_WAIT, request->first_sent_ps);
    if (LIKELY(answer != NULL)) {
        flitsim_stages_add(access->journey.spent_ps, answer->journey.spent_ps);
        access->journey.reached_ps = now_ps;
    } else {
        flitsim_journey_mark(&access->journey, STAGE_RETRY_WAIT, now_ps);
    }
    requester->stats.longest_wait_ps =
        max_u64(requester->stats.longest_wait_ps, now_ps - request->first_sent_ps);
    flitsim_pool_give(&requester->transfers, transfer);
    if (UNLIKELY(stray_until_ps != 0))
        complete_after_loss(requester, access, stray_until_ps);
    else
        complete(requester, access);
}

static const struct genz_request_type transfer_type = { .build = build, .done = done };

const struct access *flitsim_genz_access_of(const struct genz_requester *requester,
                                            const struct genz_parcel *parcel)
{
    const struct genz_requests *requests = &requester->component->requests;
    uint16_t tag = parcel->packet.fields.tag;
    struct genz_request *request = tag < requests->tags_used ? requests->tags[tag].request : NULL;

    if (request == NULL || request->type != &transfer_type ||
        request->notes.request != parcel->notes.request)
        return NULL;
    return CONTAINER_OF(request, struct transfer, request)->access;
}

/* No manager has told it the memory's GCID, or given the class a label. It says so once, until it
 * next reaches that memory. An access that is not due yet goes back instead, which gives false. */
RARELY_RUN static bool fail_unsent(struct genz_requester *requester, struct access *access,
                                   const struct genz_way *way)
{
    struct genz_occurrence what = flitsim_genz_occurrence(CAUSE_UNREACHABLE);

    if (access->due_ps > flitsim_now(requester->component->sim)) {
        flitsim_fifo_push_front(&requester->leaving, &access->node);
        return false;
    }
    if (!requester->missed[way->target])
        flitsim_genz_signal(requester->component, &what);
    requester->missed[way->target] = true;
    requester->stats.unsent++;
    access->result = ACCESS_UNREACHABLE;
    complete(requester, access);
    return true;
}

/* Fills in where the transfer goes and in what class. False if it cannot go. */
static bool aim(struct transfer *transfer, const struct genz_way *way, unsigned slot)
{
    struct genz_requester *requester = transfer->requester;
    const struct genz_component *component = requester->component;

    transfer->p2p = way->p2p;
    transfer->gcid = 0;
    transfer->class.uuid = NULL;
    if (way->p2p != NULL) {
        transfer->class =
            flitsim_genz_vendor_class(component, flitsim_genz_opclasses_of(way->p2p), slot);
        return true;
    }

    const uint64_t *target = component->control.targets[way->target].words;

    if (UNLIKELY(slot != NO_SLOT))
        transfer->class = flitsim_genz_vendor_class(component, GENZ_EXPLICIT, slot);
    if (!flitsim_bits_get(target, TARGET_VALID) ||
        (slot != NO_SLOT && transfer->class.uuid == NULL))
        return false;
    transfer->gcid = (uint32_t)flitsim_bits_get(target, TARGET_GCID);
    requester->missed[way->target] = false;
    return true;
}

/* Makes a request of the first access that is leaving. False if that must wait until it is due. */
static bool leave(struct genz_requester *requester)
{
    struct genz_component *component = requester->component;
    struct access *access = FIFO_POP(&requester->leaving, struct access);
    const struct genz_window *window = window_at(requester, access->address);
    const struct genz_way *way =
        &window->ways[flitsim_decoder_way(&window->decoder, access->address)];
    struct transfer *transfer = flitsim_pool_take(&requester->transfers);

    if (UNLIKELY(transfer == NULL)) {
        flitsim_halt_memory(component->sim);
        return true;
    }
    transfer->requester = requester;
    if (UNLIKELY(!aim(transfer, way, access->operation))) {
        flitsim_pool_give(&requester->transfers, transfer);
        return fail_unsent(requester, access, way);
    }
    transfer->access = access;
    transfer->address = flitsim_decoder_offset(&window->decoder, access->address);
    transfer->request.type = &transfer_type;
    transfer->request.timeout_ps = way->slow ? flitsim_genz_timer_ps(component, CORE_NLMUTO)
                                             : flitsim_genz_timer_ps(component, CORE_LLMUTO);
    transfer->request.ready_ps = access->due_ps;
    flitsim_genz_request(component, &transfer->request);
    return true;
}

static uint64_t first_due_ps(const struct genz_requester *requester)
{
    return flitsim_fifo_empty(&requester->leaving)
               ? NEVER
               : FIFO_HEAD(&requester->leaving, struct access)->due_ps;
}

ALL_INLINED static void let_leave(struct timer *timer)
{
    struct genz_requester *requester = CONTAINER_OF(timer, struct genz_requester, timer);
    struct clock *clock = &requester->component->sim->clock;

    while (first_due_ps(requester) <= clock->now_ps + GENZ_EARLY_PS && leave(requester))
        ;
    if (first_due_ps(requester) != NEVER)
        flitsim_timer_set(clock, timer, first_due_ps(requester));
    else
        flitsim_timer_cancel(clock, timer);
}

/* Making one */

static bool add_local_memory(struct genz_requester *requester)
{
    struct sim *sim = requester->component->sim;
    const struct genz_requester_config *config = requester->config;

    requester->local = ARENA_NEW(&sim->arena, struct local_memory);
    return requester->local != NULL &&
           flitsim_local_memory_init(requester->local, sim, &config->media, config->latency_ps,
                                     complete, requester);
}

struct genz_requester *flitsim_genz_requester_new(struct genz_component *component,
                                                  const struct genz_requester_config *config,
                                                  const struct genz_window *windows, size_t count)
{
    struct sim *sim = component->sim;
    struct genz_requester *requester = ARENA_NEW(&sim->arena, struct genz_requester);
    bool *missed = ARENA_ARRAY(&sim->arena, bool, component->config->target_count);

    if (requester == NULL || missed == NULL)
        return NULL;
    requester->component = component;
    requester->config = config;
    requester->core64 = (struct genz_gate){ { submit }, requester, NO_SLOT };
    for (uint8_t slot = 0; slot < GENZ_VENDOR_CLASSES; slot++)
        requester->vendor[slot] = (struct genz_gate){ { submit }, requester, slot };
    requester->windows = windows;
    requester->window_count = count;
    requester->missed = missed;
    requester->transfers = POOL_OF(struct transfer, &sim->arena);
    requester->holds = POOL_OF(struct hold, &sim->arena);
    requester->timer = flitsim_timer(let_leave);
    flitsim_line_order_init(&requester->order, sim);
    for (size_t i = 0; i < count; i++)
        if (windows[i].ways == NULL && !add_local_memory(requester))
            return NULL;
    return requester;
}
