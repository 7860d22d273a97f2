#include "cxl/io/target.h"

#include "cxl/wire/atomic_op.h"
#include "workload/store_order.h"

struct target {
    struct io_service service;
    struct target_setup setup;
    struct sim *sim;
    struct memory *in_order; /* in front of the cache */
    struct fifo writes;      /* jobs, oldest first */
    struct pool jobs;
    struct pool pieces;
};

/* A request. The data of its answer gathers in its own payload. */
struct job {
    struct fifo_node node;
    struct target *target;
    struct io_parcel *parcel;
    uint64_t address; /* physical */
    size_t size_bytes;
    unsigned open_lines;
    uint64_t poisoned_lines;
    bool failed;
    struct atomic atomic;
};

/* One line of a job. */
struct piece {
    struct access access;
    struct job *job;
};

/* Where a line meets a job. */
struct overlap {
    size_t in_line;
    size_t in_job;
    size_t size_bytes;
};

static uint64_t line_of(uint64_t address)
{
    return address - address % LINE_BYTES;
}

static struct overlap overlap_of(const struct job *job, uint64_t line)
{
    uint64_t begin = max_u64(line, job->address);
    uint64_t end = min_u64(line + LINE_BYTES, job->address + job->size_bytes);

    return (struct overlap){ begin - line, begin - job->address, end - begin };
}

static uint64_t line_bit(const struct job *job, uint64_t address)
{
    return UINT64_C(1) << (address / LINE_BYTES - job->address / LINE_BYTES);
}

/* Answering */

static bool is_poisoned(const struct job *job, size_t offset)
{
    return (job->poisoned_lines & line_bit(job, job->address + offset)) != 0;
}

/* A completion ends on a line, and is poisoned as a whole or not at all. */
static size_t end_of_completion(const struct job *job, size_t offset, size_t most_bytes)
{
    size_t end = offset;

    while (end < job->size_bytes && is_poisoned(job, end) == is_poisoned(job, offset)) {
        size_t next = end + overlap_of(job, line_of(job->address + end)).size_bytes;

        if (next - offset > most_bytes)
            break;
        end = next;
    }
    return end;
}

static void send_data(const struct job *job, uint64_t ready_ps)
{
    struct transactor *transactor = job->target->setup.transactor;
    const struct io_parcel *request = job->parcel;

    for (size_t offset = 0, end = 0; offset < job->size_bytes; offset = end) {
        end = end_of_completion(job, offset, transactor->settings.max_payload_bytes);

        struct io_parcel *answer = flitsim_io_parcel_new(
            transactor->port,
            flitsim_tlp_completion(&request->tlp.header, CPL_SUCCESS, offset, end - offset));

        if (answer == NULL)
            return;
        flitsim_tlp_set(&answer->tlp.header, TLP_EP, is_poisoned(job, offset));
        memcpy(answer->tlp.payload, request->tlp.payload + offset, end - offset);
        answer->journey = request->journey;
        flitsim_journey_mark(&answer->journey, flitsim_io_stage(transactor), ready_ps);
        flitsim_io_post(transactor, answer, ready_ps);
    }
}

static void answer(struct job *job)
{
    struct target *target = job->target;
    struct transactor *transactor = target->setup.transactor;
    uint64_t ready_ps = flitsim_now(target->sim) + target->setup.latency_ps;

    if (job->failed) {
        flitsim_io_error(transactor, IO_COMPLETER_ABORT, &job->parcel->tlp.header);
        flitsim_io_answer(transactor, job->parcel, CPL_ABORT, NULL, ready_ps);
    } else {
        if (!flitsim_io_is_stale(transactor->port, job->parcel))
            send_data(job, ready_ps);
        flitsim_io_release(transactor->port, job->parcel);
    }
    flitsim_pool_give(&target->jobs, job);
}

static void retire_writes(struct target *target)
{
    struct transactor *transactor = target->setup.transactor;

    while (!flitsim_fifo_empty(&target->writes) &&
           FIFO_HEAD(&target->writes, struct job)->open_lines == 0) {
        struct job *job = FIFO_POP(&target->writes, struct job);

        if (job->failed)
            flitsim_io_error(transactor, IO_COMPLETER_ABORT, &job->parcel->tlp.header);
        flitsim_io_release(transactor->port, job->parcel);
        flitsim_pool_give(&target->jobs, job);
        flitsim_io_write_done(transactor);
    }
}

static void complete(struct access *access)
{
    struct piece *piece = CONTAINER_OF(access, struct piece, access);
    struct job *job = piece->job;
    struct target *target = job->target;
    struct overlap overlap = overlap_of(job, access->address);
    bool is_posted = flitsim_is_store(access->operation);

    if (!is_posted)
        memcpy(job->parcel->tlp.payload + overlap.in_job, access->data + overlap.in_line,
               overlap.size_bytes);
    if (access->result == ACCESS_POISONED)
        job->poisoned_lines |= line_bit(job, access->address);
    else
        job->failed |= access->result != ACCESS_DONE;
    if (is_posted && access->result != ACCESS_DONE)
        target->setup.lose(target->setup.owner, access->address);
    if (--job->open_lines == 0)
        job->parcel->journey = access->journey;
    flitsim_pool_give(&target->pieces, piece);
    if (is_posted)
        retire_writes(target);
    else if (job->open_lines == 0)
        answer(job);
}

/* Starting */

/* Only the first and the last DW of a write can have bytes that are not enabled. */
static uint64_t enabled_bytes(const struct tlp_header *header, struct overlap overlap)
{
    size_t last = overlap.size_bytes - DW_BYTES;
    uint64_t first_off = ~flitsim_tlp_enables(header, overlap.in_job / DW_BYTES) & 0xF;
    uint64_t last_off = ~flitsim_tlp_enables(header, (overlap.in_job + last) / DW_BYTES) & 0xF;

    return (flitsim_ones((unsigned)overlap.size_bytes) & ~first_off & ~(last_off << last))
           << overlap.in_line;
}

static enum operation operation_of(const struct tlp_header *header)
{
    if (flitsim_is_atomic_op(header))
        return OP_ATOMIC;
    if (flitsim_tlp_kind(header) == TLP_MRD)
        return OP_LOAD_UNCACHED;
    return flitsim_tlp_get(header, TLP_RO) ? OP_STORE_UNCACHED : OP_STORE;
}

static void start_line(struct job *job, uint64_t line, enum operation operation)
{
    struct target *target = job->target;
    const struct tlp *tlp = &job->parcel->tlp;
    struct overlap overlap = overlap_of(job, line);
    uint64_t mask = flitsim_is_store(operation)
                        ? enabled_bytes(&tlp->header, overlap)
                        : flitsim_ones((unsigned)overlap.size_bytes) << overlap.in_line;

    if (mask == 0)
        return;

    struct piece *piece = flitsim_pool_take(&target->pieces);

    if (piece == NULL) {
        flitsim_halt_memory(target->sim);
        return;
    }
    piece->job = job;
    piece->access = (struct access){
        .address = line,
        .mask = mask,
        .complete = complete,
        .atomic = &job->atomic,
        .write = operation != OP_LOAD_UNCACHED,
        .operation = (uint8_t)operation,
        .journey = job->parcel->journey,
    };
    if (flitsim_is_store(operation))
        memcpy(piece->access.data + overlap.in_line, tlp->payload + overlap.in_job,
               overlap.size_bytes);
    job->open_lines++;
    flitsim_submit(operation == OP_STORE ? target->in_order : target->setup.cache, &piece->access);
}

static void start(struct job *job, enum operation operation)
{
    for (uint64_t line = line_of(job->address); line < job->address + job->size_bytes;
         line += LINE_BYTES)
        start_line(job, line, operation);
}

/* A poisoned write is logged, and changes nothing. A poisoned AtomicOp is refused. */
static bool take(struct io_service *service, struct io_parcel *parcel)
{
    struct target *target = CONTAINER_OF(service, struct target, service);
    struct transactor *transactor = target->setup.transactor;
    const struct tlp_header *header = &parcel->tlp.header;
    enum operation operation = operation_of(header);
    bool poisoned = flitsim_tlp_has_data(header) && flitsim_tlp_get(header, TLP_EP);
    struct atomic atomic;

    if (operation == OP_ATOMIC && (poisoned || !flitsim_atomic_op_unpack(&parcel->tlp, &atomic)))
        return false;

    struct job *job = flitsim_pool_take(&target->jobs);

    if (job == NULL) {
        flitsim_halt_memory(target->sim);
        return true;
    }
    *job = (struct job){
        .target = target,
        .parcel = parcel,
        .address = target->setup.base + parcel->offset,
        .size_bytes = operation == OP_ATOMIC ? atomic.size : flitsim_tlp_length_bytes(header),
    };
    if (operation == OP_ATOMIC)
        job->atomic = atomic;
    if (poisoned)
        flitsim_io_error(transactor, IO_POISONED_TLP, header);
    else
        start(job, operation);
    if (flitsim_is_store(operation)) {
        flitsim_fifo_push(&target->writes, &job->node);
        retire_writes(target);
    }
    return true;
}

bool flitsim_io_add_target(const struct target_setup *setup)
{
    struct sim *sim = setup->transactor->sim;
    struct target *target = ARENA_NEW(&sim->arena, struct target);

    if (target == NULL)
        return false;
    *target = (struct target){
        .service.take = take,
        .setup = *setup,
        .sim = sim,
        .in_order = flitsim_store_order_new(sim, setup->cache, (struct order){ .prefetch = true }),
        .jobs = POOL_OF(struct job, &sim->arena),
        .pieces = POOL_OF(struct piece, &sim->arena),
    };
    setup->transactor->memory = &target->service;
    return target->in_order != NULL;
}
