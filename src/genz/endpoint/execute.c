/* Performs a request on a memory's contents and media, and answers it. */
#include "genz/endpoint/memory_internal.h"

/* The lines that the largest payload can touch. */
#define MOST_LINES (GENZ_MOST_PAYLOAD_BYTES / LINE_BYTES + 1)

/* More than the requests that a wide link brings in GENZ_EARLY_PS. */
#define SPARE_PLACES 128U

/* A value of `faults` holds a Reason, and is never zero. */
#define FAULT_ENTRY 0x100U

struct job_line {
    struct media_request request;
    struct job *job;
};

/* A request in the media. Its parcel already holds the answer. */
struct job {
    struct genz_parcel *parcel;
    size_t lines_left;
    uint64_t done_ps;
    bool wants_answer;
    struct job_line lines[MOST_LINES];
};

/* Faults of the media */

void flitsim_genz_memory_spoil(struct genz_memory *memory, uint64_t address, unsigned reason)
{
    uint64_t *entry = flitsim_map_put(&memory->faults, address >> LINE_SHIFT);

    if (entry != NULL)
        *entry = FAULT_ENTRY | reason;
    else
        flitsim_halt_memory(memory->component->sim);
}

static unsigned fault_at(const struct genz_memory *memory, uint64_t line)
{
    return flitsim_map_get(&memory->faults, line >> LINE_SHIFT) % FAULT_ENTRY;
}

RARELY_RUN static void report_fault(struct genz_memory *memory, const struct genz_fields *fields,
                                    unsigned reason)
{
    if (reason != REASON_FATAL_MEDIA) {
        flitsim_genz_signal_reason(memory->component, fields, reason);
        return;
    }
    flitsim_genz_signal_packet(memory->component, fields, CAUSE_FATAL_MEDIA_ERROR, 0);
    flitsim_genz_contain(memory->component);
}

/* Contents */

/* These two take the bytes of one line from `offset` on, and give the Reason of that line. */

static unsigned read_line(struct genz_memory *memory, uint64_t line, size_t offset, uint8_t *bytes,
                          size_t size_bytes)
{
    uint8_t data[LINE_BYTES];

    if (LIKELY(size_bytes == LINE_BYTES)) {
        (void)flitsim_store_read(&memory->store, line, bytes);
    } else {
        (void)flitsim_store_read(&memory->store, line, data);
        memcpy(bytes, data + offset, size_bytes);
    }
    return fault_at(memory, line);
}

static void write_line(struct genz_memory *memory, uint64_t line, size_t offset,
                       const uint8_t *bytes, size_t size_bytes, uint64_t mask)
{
    uint8_t data[LINE_BYTES];

    if (UNLIKELY(size_bytes < LINE_BYTES)) {
        memcpy(data + offset, bytes, size_bytes);
        bytes = data;
        mask = (mask & flitsim_ones((unsigned)size_bytes)) << offset;
    }
    flitsim_store_write(&memory->store, line, bytes, mask, 0, 0);
    if (UNLIKELY(flitsim_genz_is_of_media(fault_at(memory, line))) && mask == WHOLE_LINE)
        flitsim_genz_memory_spoil(memory, line, REASON_NO_ERROR);
}

/* Moves the bytes, and lists their lines in the job. Returns the gravest Reason of a read, which is
 * the highest. */
static unsigned move_bytes(struct genz_memory *memory, struct genz_packet *packet, struct job *job)
{
    const struct genz_fields *fields = &packet->fields;
    size_t total_bytes = flitsim_genz_access_bytes(fields);
    bool write = fields->opcode != GENZ_OP_READ;
    unsigned reason = REASON_NO_ERROR;

    job->lines_left = 0;
    for (size_t at = 0, size_bytes = 0; at < total_bytes; at += size_bytes) {
        size_t offset = (fields->address + at) % LINE_BYTES;
        uint64_t line = fields->address + at - offset;
        uint8_t *bytes = packet->payload + at;

        size_bytes = min_u64(LINE_BYTES - offset, total_bytes - at);
        if (write)
            write_line(memory, line, offset, bytes, size_bytes,
                       fields->opcode == GENZ_OP_WRITE_PARTIAL ? fields->mask >> at : WHOLE_LINE);
        else
            reason = (unsigned)max_u64(reason, read_line(memory, line, offset, bytes, size_bytes));
        job->lines[job->lines_left++] =
            (struct job_line){ { .address = line, .write = write }, job };
    }
    return reason;
}

/* Answers */

/* A vendor class has no room for the state of the media, so it is told only of data that is bad. */
static void make_answer(struct genz_memory *memory, const struct admission *admission,
                        unsigned read_reason)
{
    struct genz_packet *packet = &admission->parcel->packet;
    uint16_t size_bytes = packet->fields.rd_size;
    bool reads = packet->fields.opcode == GENZ_OP_READ;
    bool is_vendors = admission->class.uuid != NULL;
    bool has_data = reads && read_reason <= (is_vendors ? REASON_CORRECTED : REASON_POISON);

    flitsim_genz_turn_round(memory->component, admission->parcel,
                            has_data ? GENZ_OP_READ_RESPONSE : GENZ_OP_ACK,
                            reads ? read_reason : admission->reason);
    packet->fields.payload_bytes = has_data ? size_bytes : 0;
    if (UNLIKELY(is_vendors) && has_data)
        flitsim_genz_vendor_wrap(packet, admission->class);
}

static uint64_t first_due_ps(const struct fifo *answers)
{
    return flitsim_fifo_empty(answers) ? NEVER : FIFO_HEAD(answers, struct genz_parcel)->due_ps;
}

/* Handing an answer over early frees its place in the queue early, so that needs a queue with room
 * to spare. No answer that is yet to be made may be due before it. */
static uint64_t early_ps(const struct genz_memory *memory)
{
    const struct genz_memory_config *config = memory->config;

    return memory->queued + SPARE_PLACES <= config->queue_depth
               ? min_u64(GENZ_EARLY_PS, config->latency_ps)
               : 0;
}

ALL_INLINED static void send_answers(struct timer *timer)
{
    struct genz_memory *memory = CONTAINER_OF(timer, struct genz_memory, timer);
    struct genz_component *component = memory->component;
    uint64_t until_ps = flitsim_now(component->sim) + early_ps(memory);

    for (;;) {
        struct fifo *answers =
            &memory->answers[first_due_ps(&memory->answers[1]) < first_due_ps(&memory->answers[0])];

        if (first_due_ps(answers) > until_ps) {
            flitsim_timer_set_by(&component->sim->clock, timer, first_due_ps(answers));
            return;
        }

        struct genz_parcel *parcel = FIFO_POP(answers, struct genz_parcel);

        parcel->aged_ps = parcel->due_ps;
        if (LIKELY(!parcel->doomed))
            flitsim_genz_respond(component, parcel->holder, parcel);
        else
            flitsim_genz_parcel_free(component->fabric, parcel);
    }
}

/* The controller's delay both ways is spent here. An answer that misses the Responder deadline is
 * dropped, since its Tag may be another request's by then. */
ALL_INLINED static void media_done(void *owner, struct media_request *request, uint64_t done_ps)
{
    struct genz_memory *memory = owner;
    struct genz_component *component = memory->component;
    struct job *job = CONTAINER_OF(request, struct job_line, request)->job;
    struct genz_parcel *parcel = job->parcel;

    job->done_ps = max_u64(job->done_ps, done_ps);
    if (UNLIKELY(--job->lines_left > 0))
        return;

    uint64_t ready_ps = job->done_ps + memory->config->latency_ps;
    bool is_late =
        ready_ps - parcel->aged_ps > flitsim_genz_deadline_ps(component, CORE_RESPONDER_DEADLINE);

    memory->stats.late_answers += is_late;
    flitsim_media_mark(&parcel->journey, request, job->done_ps);
    flitsim_journey_mark(&parcel->journey, STAGE_DEVICE, ready_ps);
    parcel->doomed = !job->wants_answer || is_late;
    parcel->due_ps = ready_ps;
    flitsim_fifo_push(&memory->answers[request->write], &parcel->node);
    flitsim_timer_set_by(&component->sim->clock, &memory->timer, ready_ps);
    flitsim_pool_give(&memory->jobs, job);
}

void flitsim_genz_execute(struct genz_memory *memory, const struct admission *admission)
{
    struct genz_parcel *parcel = admission->parcel;
    const struct genz_fields *fields = &parcel->packet.fields;
    struct job *job = flitsim_pool_take(&memory->jobs);

    if (UNLIKELY(job == NULL)) {
        flitsim_halt_memory(memory->component->sim);
        return;
    }
    job->parcel = parcel;
    job->done_ps = 0;
    job->wants_answer = !fields->un;
    parcel->holder = admission->ingress;
    memory->stats.reads += fields->opcode == GENZ_OP_READ;
    memory->stats.writes += fields->opcode != GENZ_OP_READ;
    memory->stats.partial_writes += fields->opcode == GENZ_OP_WRITE_PARTIAL;
    memory->stats.vendor_requests += admission->class.uuid != NULL;

    unsigned read_reason = move_bytes(memory, &parcel->packet, job);

    if (UNLIKELY(read_reason != REASON_NO_ERROR))
        report_fault(memory, fields, read_reason);
    if (LIKELY(job->wants_answer))
        make_answer(memory, admission, read_reason);
    /* The last submission may end the job. */
    for (size_t i = 0, count = job->lines_left; i < count; i++)
        flitsim_media_submit(memory->media, &job->lines[i].request);
}

bool flitsim_genz_execution_init(struct genz_memory *memory)
{
    struct sim *sim = memory->component->sim;

    memory->timer = flitsim_timer(send_answers);
    memory->jobs = POOL_OF(struct job, &sim->arena);
    memory->media = flitsim_media_new(sim, &memory->config->media, media_done, memory);
    return memory->media != NULL && flitsim_store_init(&memory->store, sim) &&
           flitsim_arena_defer(&sim->arena, flitsim_map_free, &memory->faults);
}
