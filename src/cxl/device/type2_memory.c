/* Data and metadata change at once, in the order of the rows. The media only says how long a reply
 * or an operation must wait. */
#include "cxl/device/type2_memory.h"

/* An access to the media, and who waits for it, if anyone. */
struct job {
    struct media_request request;
    struct type2_memory *memory;
    struct parcel *replies[2];
    struct tracker *tracker;
    struct timer done;
    uint64_t link_losses; /* when it began; a later one has made its replies void */
};

static struct type2_memory *memory_of(struct own_memory *own)
{
    return CONTAINER_OF(own, struct type2_memory, own);
}

static uint64_t offset_of(const struct type2_memory *memory, uint64_t address)
{
    return flitsim_decoder_offset(&memory->own.decoder, address);
}

/* Bias */

static bool in_device_bias(const struct type2_memory *memory, uint64_t offset)
{
    uint64_t entry = flitsim_map_get(&memory->biases, offset / BIAS_PAGE_BYTES);

    return entry != 0 ? entry == 2 : memory->config.device_bias;
}

static void set_bias(struct own_memory *own, uint64_t address, bool device_bias)
{
    struct type2_memory *memory = memory_of(own);
    uint64_t offset = offset_of(memory, address);

    if (in_device_bias(memory, offset) == device_bias)
        return;
    uint64_t *entry = flitsim_map_put(&memory->biases, offset / BIAS_PAGE_BYTES);
    if (entry == NULL) {
        flitsim_halt_memory(memory->port->sim);
        return;
    }
    *entry = 1U + device_bias;
    *(device_bias ? &memory->stats.flips_to_device : &memory->stats.flips_to_host) += 1;
}

static unsigned facts(struct own_memory *own, uint64_t address, unsigned message_meta)
{
    const struct type2_memory *memory = memory_of(own);
    uint64_t offset = offset_of(memory, address);

    return flitsim_dcoh_facts(in_device_bias(memory, offset),
                              flitsim_store_marks(&memory->store, offset) & MARK_META,
                              message_meta);
}

/* Timing */

static void release_tracker(struct timer *done)
{
    struct job *job = CONTAINER_OF(done, struct job, done);
    struct type2_memory *memory = job->memory;
    struct tracker *tracker = job->tracker;

    flitsim_pool_give(&memory->jobs, job);
    flitsim_agent_media_done(memory->agent, tracker);
}

static void media_done(void *owner, struct media_request *request, uint64_t done_ps)
{
    struct type2_memory *memory = owner;
    struct job *job = CONTAINER_OF(request, struct job, request);

    if (job->tracker != NULL) {
        if (job->tracker->operation != NULL)
            flitsim_media_mark(&job->tracker->operation->journey, request, done_ps);
        flitsim_timer_set(&memory->port->sim->clock, &job->done, done_ps);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(job->replies) && job->replies[i] != NULL; i++) {
        uint64_t ready_ps = done_ps + memory->config.latency_ps;

        if (UNLIKELY(job->link_losses != memory->link_losses)) {
            flitsim_fabric_free_parcel(memory->port->fabric, job->replies[i]);
            continue;
        }
        flitsim_media_mark(job->replies[i]->journey, request, done_ps);
        flitsim_journey_mark(job->replies[i]->journey, STAGE_DEVICE, ready_ps);
        flitsim_port_send(memory->port, job->replies[i], ready_ps);
    }
    flitsim_pool_give(&memory->jobs, job);
}

/* `wanted` says who waits. */
static void use_media(struct type2_memory *memory, uint64_t offset, bool write, struct job wanted)
{
    struct job *job = flitsim_pool_take(&memory->jobs);

    if (job == NULL) {
        flitsim_halt_memory(memory->port->sim);
        return;
    }
    *job = wanted;
    job->request = (struct media_request){ .address = offset, .write = write };
    job->memory = memory;
    job->link_losses = memory->link_losses;
    job->done = flitsim_timer(release_tracker);
    if (job->tracker != NULL)
        job->tracker->in_media = true;
    *(write ? &memory->stats.writes : &memory->stats.reads) += 1;
    flitsim_media_submit(memory->media, &job->request);
}

/* Actions */

static void set_view(struct type2_memory *memory, uint64_t offset, unsigned view)
{
    if ((flitsim_store_marks(&memory->store, offset) & MARK_META) != view)
        flitsim_store_write(&memory->store, offset, NULL, 0, MARK_POISON, view);
}

/* Any reply but that to a write tells the metadata from before the request. */
static void tell_view(struct message *reply, unsigned view)
{
    flitsim_message_set(reply, S2M_META_FIELD, META_STATE);
    flitsim_message_set(reply, S2M_META_VALUE, view);
}

/* Even a request without data goes to the media, where the metadata is. */
static void serve(struct type2_memory *memory, const struct line *line, uint64_t offset,
                  const struct mem_service *service)
{
    const struct message *request = &line->incoming->message;
    struct fabric *fabric = memory->port->link->fabric;
    struct parcel *ndr = flitsim_fabric_new_parcel(fabric);
    struct parcel *drs = service->reads ? flitsim_fabric_new_parcel(fabric) : NULL;
    unsigned view = flitsim_store_marks(&memory->store, offset) & MARK_META;

    if (ndr == NULL || (service->reads && drs == NULL))
        return;
    /* Appendix B does not let MemRdData have Cmp-S with a MetaValue of I or A. */
    if (line->signal.event == MEM_READ_ANY && service->reply == CMP_S)
        view = META_SHARED;
    flitsim_encode_completion(&ndr->message, service->reply, line->signal.uqid);
    if (service->writes)
        flitsim_store_put(&memory->store, offset, request->data,
                          request->transfer == TRANSFER_LINE ? WHOLE_LINE : request->byte_enables,
                          flitsim_message_get(request, M2S_RWD_POISON));
    else
        tell_view(&ndr->message, view);
    if (drs != NULL) {
        flitsim_message_init(&drs->message, S2M_DRS);
        flitsim_message_set(&drs->message, S2M_TAG, line->signal.uqid);
        tell_view(&drs->message, view);
        if (UNLIKELY(flitsim_store_read(&memory->store, offset, drs->message.data) & MARK_POISON))
            flitsim_message_set(&drs->message, S2M_DRS_POISON, 1);
    }
    if (service->view != VIEW_UNCHANGED)
        set_view(memory, offset, service->view == VIEW_AS_SENT ? line->signal.meta : service->view);
    (drs != NULL ? drs : ndr)->journey = line->incoming->journey;
    memory->stats.host_requests++;
    use_media(memory, offset, service->writes, (struct job){ .replies = { ndr, drs } });
}

/* A read gets poisoned ones; anything else is dropped and completed (CXL 2.0 section 8.2.5.12). */
RARELY_RUN static void serve_undecoded(struct own_memory *own, const struct line *line)
{
    const struct mem_service *service = flitsim_mem_service(line->signal.event);
    struct type2_memory *memory = memory_of(own);
    uint64_t ready_ps = flitsim_now(memory->port->sim) + memory->config.latency_ps;
    struct parcel *ndr = flitsim_fabric_new_parcel(memory->port->fabric);
    struct parcel *drs = service->reads ? flitsim_fabric_new_parcel(memory->port->fabric) : NULL;

    if (ndr != NULL) {
        flitsim_encode_completion(&ndr->message, service->reply, line->signal.uqid);
        flitsim_port_send(memory->port, ndr, ready_ps);
    }
    if (drs != NULL) {
        flitsim_message_init(&drs->message, S2M_DRS);
        flitsim_message_set(&drs->message, S2M_TAG, line->signal.uqid);
        flitsim_message_set(&drs->message, S2M_META_FIELD, META_NO_OP);
        flitsim_message_set(&drs->message, S2M_DRS_POISON, 1);
        flitsim_line_ruin(drs->message.data);
        flitsim_port_send(memory->port, drs, ready_ps);
    }
}

static void act(struct own_memory *own, const struct line *line, struct action action)
{
    struct type2_memory *memory = memory_of(own);
    uint64_t offset = offset_of(memory, line->address);
    struct job for_line = { .tracker = line->tracker };

    switch (action.kind) {
    case READ_MEMORY:
        *flitsim_agent_poison_of(memory->agent, line) =
            flitsim_store_read(&memory->store, offset, line->data) & MARK_POISON;
        use_media(memory, offset, false, for_line);
        break;
    case WRITE_BACK: /* nothing waits for one that the host caused */
        flitsim_store_put(&memory->store, offset, line->data, WHOLE_LINE,
                          *flitsim_agent_poison_of(memory->agent, line));
        use_media(memory, offset, true, line->incoming == NULL ? for_line : (struct job){ 0 });
        break;
    case STORE_TO_MEMORY:
        flitsim_store_put(&memory->store, offset, line->operation->data, line->operation->mask,
                          line->operation->poisoned);
        use_media(memory, offset, true, for_line);
        break;
    case SERVE:
    case SERVE_AS:
        serve(memory, line, offset,
              flitsim_mem_service(action.kind == SERVE ? line->signal.event : action.argument));
        break;
    default:
        assert(action.kind == TAKE_VIEW || action.kind == VIEW_AS_SHARED);
        set_view(memory, offset, action.kind == TAKE_VIEW ? line->signal.meta : META_SHARED);
        memory->stats.forwards++;
    }
}

void flitsim_type2_memory_reset(struct type2_memory *memory, bool clear)
{
    flitsim_map_free(&memory->biases);
    if (clear)
        flitsim_store_clear(&memory->store);
}

struct type2_memory *flitsim_type2_memory_new(struct port *port,
                                              const struct accelerator_config *config,
                                              const struct habits *habits)
{
    struct sim *sim = port->sim;
    struct type2_memory *memory = ARENA_NEW(&sim->arena, struct type2_memory);

    if (memory == NULL)
        return NULL;
    memory->own.facts = facts;
    memory->own.act = act;
    memory->own.serve_undecoded = serve_undecoded;
    memory->own.set_bias = set_bias;
    flitsim_chooser_init(&memory->own.chooser, &flitsim_dcoh_protocol, habits, sim->seed,
                         port->user.name);
    memory->config = *config;
    memory->port = port;
    memory->jobs = POOL_OF(struct job, &sim->arena);
    memory->media = flitsim_media_new(sim, &memory->config.media, media_done, memory);

    bool ready = memory->media != NULL && flitsim_store_init(&memory->store, sim) &&
                 flitsim_arena_defer(&sim->arena, flitsim_map_free, &memory->biases);
    return ready ? memory : NULL;
}
