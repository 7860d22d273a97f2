/* The non-posted requests that a transactor sends: their Tags, completions and time-outs. */
#include "cxl/io/transactor.h"

/* A 10-bit Tag never has both of its top bits clear, so that no 8-bit completer can echo it. */
#define FIRST_WIDE_TAG 256U

static void set_timer(struct transactor *transactor)
{
    struct clock *clock = &transactor->sim->clock;

    if (!flitsim_fifo_empty(&transactor->failed))
        flitsim_timer_set_by(clock, &transactor->timer, clock->now_ps);
    else if (transactor->oldest != NULL)
        flitsim_timer_set_by(clock, &transactor->timer,
                             max_u64(transactor->oldest->due_ps, clock->now_ps));
    else
        flitsim_timer_cancel(clock, &transactor->timer);
}

/* Tags */

static unsigned first_tag(const struct io_settings *settings)
{
    return settings->tag_bits == 10 ? FIRST_WIDE_TAG : 0;
}

static bool has_free_tag(const struct transactor *transactor)
{
    const struct io_settings *settings = &transactor->settings;

    return transactor->open + transactor->orphan_count <
           (1U << settings->tag_bits) - first_tag(settings);
}

static unsigned take_tag(struct transactor *transactor, struct io_request *request)
{
    const struct io_settings *settings = &transactor->settings;
    unsigned tag = 0;

    do {
        tag = transactor->next_tag;
        if (tag < first_tag(settings) || tag >= 1U << settings->tag_bits)
            tag = first_tag(settings);
        transactor->next_tag = tag + 1;
    } while (transactor->tags->requests[tag] != NULL || transactor->tags->is_orphan[tag]);

    transactor->tags->requests[tag] = request;
    transactor->open++;
    request->older = transactor->newest;
    request->newer = NULL;
    *(request->older != NULL ? &request->older->newer : &transactor->oldest) = request;
    transactor->newest = request;
    return tag;
}

static void free_tag(struct transactor *transactor, struct io_request *request)
{
    transactor->tags->requests[flitsim_tlp_tag(&request->header)] = NULL;
    transactor->open--;
    *(request->older != NULL ? &request->older->newer : &transactor->oldest) = request->newer;
    *(request->newer != NULL ? &request->newer->older : &transactor->newest) = request->older;
}

/* Its completions may yet come, and must not be taken for those of another request. */
static void orphan_tag(struct transactor *transactor, struct io_request *request)
{
    free_tag(transactor, request);
    transactor->tags->is_orphan[flitsim_tlp_tag(&request->header)] = true;
    transactor->orphan_count++;
}

/* Sending */

static void send(struct transactor *transactor, struct io_request *request)
{
    uint64_t ready_ps = max_u64(request->ready_ps, flitsim_now(transactor->sim));
    uint64_t timeout_ps = transactor->settings.timeout_ps;

    flitsim_tlp_set(&request->header, TLP_REQUESTER, transactor->settings.id);
    flitsim_tlp_set_tag(&request->header, take_tag(transactor, request));
    request->due_ps = timeout_ps == NEVER ? NEVER : ready_ps + timeout_ps;
    flitsim_journey_mark(&request->journey, STAGE_TAG_WAIT, ready_ps);

    struct io_parcel *parcel = flitsim_io_parcel_new(transactor->port, request->header);

    if (parcel == NULL)
        return;
    if (flitsim_tlp_has_data(&request->header))
        memcpy(parcel->tlp.payload, request->data, flitsim_tlp_payload_bytes(&request->header));
    parcel->tlp.prefix = transactor->prefix;
    parcel->journey = request->journey;
    flitsim_io_send(transactor->port, parcel, ready_ps);
}

static void send_untagged(struct transactor *transactor)
{
    while (!flitsim_fifo_empty(&transactor->untagged) && has_free_tag(transactor))
        send(transactor, FIFO_POP(&transactor->untagged, struct io_request));
    set_timer(transactor);
}

static void fail(struct transactor *transactor, struct io_request *request, enum io_result result)
{
    request->result = result;
    flitsim_fifo_push(&transactor->failed, &request->node);
}

void flitsim_io_request(struct transactor *transactor, struct io_request *request)
{
    if (transactor->tags == NULL)
        transactor->tags = ARENA_NEW(&transactor->sim->arena, struct io_tags);
    if (transactor->tags == NULL) {
        flitsim_halt_memory(transactor->sim);
        return;
    }
    request->result = IO_DONE;
    request->poisoned_lines = 0;
    request->received_bytes = 0;
    if (flitsim_io_is_active(transactor))
        flitsim_fifo_push(&transactor->untagged, &request->node);
    else
        fail(transactor, request, IO_NO_LINK);
    send_untagged(transactor);
}

/* Ending */

void flitsim_io_abandon_requests(struct transactor *transactor)
{
    while (transactor->oldest != NULL) {
        struct io_request *request = transactor->oldest;

        orphan_tag(transactor, request);
        fail(transactor, request, IO_NO_LINK);
    }
    if (!flitsim_io_is_active(transactor) && transactor->orphan_count > 0) {
        memset(transactor->tags->is_orphan, 0, sizeof(transactor->tags->is_orphan));
        transactor->orphan_count = 0;
    }
    while (!flitsim_fifo_empty(&transactor->untagged))
        fail(transactor, FIFO_POP(&transactor->untagged, struct io_request), IO_NO_LINK);
    set_timer(transactor);
}

void flitsim_io_end_requests(struct timer *timer)
{
    struct transactor *transactor = CONTAINER_OF(timer, struct transactor, timer);
    uint64_t now_ps = flitsim_now(transactor->sim);

    while (transactor->oldest != NULL && transactor->oldest->due_ps <= now_ps) {
        struct io_request *request = transactor->oldest;

        orphan_tag(transactor, request);
        fail(transactor, request, IO_TIMED_OUT);
        transactor->timeouts++;
        flitsim_io_error(transactor, IO_COMPLETION_TIMEOUT, &request->header);
    }

    struct fifo failed = transactor->failed;

    transactor->failed = (struct fifo){ 0 };
    send_untagged(transactor);
    while (!flitsim_fifo_empty(&failed)) {
        struct io_request *request = FIFO_POP(&failed, struct io_request);

        flitsim_journey_begin(&request->journey, now_ps);
        request->complete(request);
    }
}

/* Completions */

static enum io_result result_of(uint64_t status)
{
    switch (status) {
    case CPL_RETRY:
        return IO_RETRY;
    case CPL_ABORT:
        return IO_ABORTED;
    default: /* as a reserved status counts */
        return IO_UNSUPPORTED;
    }
}

static void take_data(struct transactor *transactor, struct io_request *request,
                      const struct tlp *completion)
{
    size_t size_bytes = flitsim_tlp_payload_bytes(&completion->header);

    if (size_bytes == 0)
        return;
    memcpy(request->data + request->received_bytes, completion->payload, size_bytes);
    if (flitsim_tlp_get(&completion->header, TLP_EP)) {
        size_t from = flitsim_tlp_address(&request->header) % LINE_BYTES + request->received_bytes;

        for (size_t line = from / LINE_BYTES; line * LINE_BYTES < from + size_bytes; line++)
            request->poisoned_lines |= UINT64_C(1) << line;
        request->result = IO_POISONED;
        flitsim_io_error(transactor, IO_POISONED_TLP, &completion->header);
    }
    request->received_bytes += size_bytes;
}

void flitsim_io_drop_completion(struct transactor *transactor, const struct tlp_header *header)
{
    unsigned tag = flitsim_tlp_tag(header);

    if (transactor->orphan_count == 0 || !transactor->tags->is_orphan[tag] ||
        !flitsim_tlp_is_last_completion(header))
        return;
    transactor->tags->is_orphan[tag] = false;
    transactor->orphan_count--;
    send_untagged(transactor);
}

void flitsim_io_take_completion(struct transactor *transactor, struct io_parcel *parcel)
{
    const struct tlp_header *header = &parcel->tlp.header;
    struct io_request *request =
        transactor->open > 0 ? transactor->tags->requests[flitsim_tlp_tag(header)] : NULL;
    uint64_t status = flitsim_tlp_get(header, CPL_STATUS);
    bool is_last = false;

    if (request == NULL ||
        flitsim_tlp_get(header, CPL_REQUESTER) !=
            flitsim_tlp_get(&request->header, TLP_REQUESTER) ||
        (status == CPL_SUCCESS &&
         !flitsim_completion_fits(header, &request->header, request->received_bytes))) {
        flitsim_io_error(transactor, IO_UNEXPECTED_COMPLETION, header);
        flitsim_io_drop_completion(transactor, header);
    } else if (status != CPL_SUCCESS) {
        request->result = result_of(status);
        is_last = true;
    } else {
        take_data(transactor, request, &parcel->tlp);
        is_last = request->received_bytes == flitsim_tlp_answer_bytes(&request->header);
    }
    if (is_last)
        request->journey = parcel->journey;
    flitsim_io_release(transactor->port, parcel);
    if (!is_last)
        return;
    free_tag(transactor, request);
    send_untagged(transactor);
    request->complete(request);
}
