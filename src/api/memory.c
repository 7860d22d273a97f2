/* The caller's loads and stores, through an external workload. */
#include <inttypes.h>

#include "api/handles.h"
#include "base/suggest.h"
#include "workload/external.h"

static_assert(FLITSIM_LINE_BYTES == LINE_BYTES, "the header tells the size of a line");

/* A blocking read or write. */
struct blocking_call {
    uint64_t number; /* the tag of its requests; one that was given up may complete later */
    uint64_t offset;
    uint8_t *into; /* of a read */
    uint64_t in_flight;
    struct flitsim_completion failure; /* the first, if its outcome says so */
};

struct flitsim_memory {
    flitsim_sim *sim;
    struct workload *workload;
    uint64_t size_bytes;
    flitsim_completion_fn *completed; /* or NULL */
    void *context;
    struct blocking_call call;
    struct flitsim_memory *next;
};

static enum flitsim_status find_workload(const struct scenario *scenario, const char *name,
                                         size_t *index, flitsim_error **err)
{
    struct suggestion suggestion = { .wrong = name };

    for (*index = 0; *index < scenario->workload_count; ++*index) {
        const struct workload_spec *spec = &scenario->workloads[*index];
        bool is_external = spec->pattern.kind == PATTERN_EXTERNAL;

        if (strcmp(spec->entry.name, name) == 0)
            return is_external ? FLITSIM_OK
                               : MISUSE(err,
                                        "the workload '%s' makes its own accesses; "
                                        "name one with 'pattern: external'",
                                        name);
        if (is_external)
            flitsim_suggest(&suggestion, spec->entry.name);
    }
    if (suggestion.best != NULL)
        return MISUSE(err, "no workload is named '%s'; did you mean '%s'?", name, suggestion.best);
    return MISUSE(err,
                  "no workload is named '%s'; add it to the scenario's 'workloads', as "
                  "{agent: AGENT, target: TARGET, pattern: external}",
                  name);
}

enum flitsim_status flitsim_sim_memory(flitsim_sim *sim, const char *workload, flitsim_memory **out,
                                       flitsim_error **err)
{
    size_t index = 0;

    TRY(flitsim_sim_check_turn(sim, __func__, err));
    if (workload == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;
    TRY(find_workload(sim->system->scenario, workload, &index, err));
    for (*out = sim->memories; *out != NULL; *out = (*out)->next)
        if ((*out)->workload == sim->system->workloads[index])
            return FLITSIM_OK;
    *out = ARENA_NEW(&sim->arena, flitsim_memory);
    if (*out == NULL)
        return flitsim_fail_memory(err);
    **out = (flitsim_memory){
        .sim = sim,
        .workload = sim->system->workloads[index],
        .size_bytes = sim->system->scenario->workloads[index].pattern.footprint_bytes,
        .next = sim->memories,
    };
    sim->memories = *out;
    return FLITSIM_OK;
}

uint64_t flitsim_memory_size_bytes(const flitsim_memory *memory)
{
    return memory != NULL ? memory->size_bytes : 0;
}

static const char *name_of(const flitsim_memory *memory)
{
    return memory->workload->setup.name;
}

static enum flitsim_status check_range(const flitsim_memory *memory, uint64_t offset,
                                       size_t size_bytes, flitsim_error **err)
{
    if (offset <= memory->size_bytes && size_bytes <= memory->size_bytes - offset)
        return FLITSIM_OK;
    return MISUSE(err,
                  "%zu bytes at offset 0x%" PRIx64 " pass the end of '%s' at 0x%" PRIx64
                  "; stay below flitsim_memory_size_bytes()",
                  size_bytes, offset, name_of(memory), memory->size_bytes);
}

static size_t bytes_to_line_end(uint64_t offset)
{
    return LINE_BYTES - offset % LINE_BYTES;
}

/* The back end */

enum flitsim_status flitsim_memory_on_completion(flitsim_memory *memory,
                                                 flitsim_completion_fn *completed, void *context,
                                                 flitsim_error **err)
{
    TRY(flitsim_sim_check_turn(memory != NULL ? memory->sim : NULL, __func__, err));
    memory->completed = completed;
    memory->context = context;
    return FLITSIM_OK;
}

bool flitsim_memory_can_accept(const flitsim_memory *memory)
{
    return memory != NULL && flitsim_external_has_room(memory->workload) &&
           memory->sim->system->end_ps == NEVER && !memory->sim->is_over;
}

static void tell_caller(void *context, const struct flitsim_completion *completion)
{
    flitsim_memory *memory = context;

    if (memory->completed == NULL)
        return;
    memory->sim->callback = CALLBACK_COMPLETION;
    memory->completed(memory->context, completion);
    memory->sim->callback = CALLBACK_NONE;
}

/* Finds out what is wrong with a request. */
RARELY_RUN static enum flitsim_status refuse(flitsim_memory *memory, const char *function,
                                             uint64_t offset, size_t size_bytes,
                                             flitsim_error **err)
{
    if (memory == NULL)
        return flitsim_refuse_null(function, err);
    if (memory->sim->callback != CALLBACK_COMPLETION)
        TRY(flitsim_sim_admit(memory->sim, function, err));
    TRY(check_range(memory, offset, size_bytes, err));
    if (size_bytes == 0 || size_bytes > bytes_to_line_end(offset))
        return MISUSE(err,
                      "a request has 1 to 64 bytes in one line, and not %zu at offset 0x%" PRIx64
                      "; cut it at each multiple of 64",
                      size_bytes, offset);
    return flitsim_fail(err, FLITSIM_ERR_BUSY, NOWHERE,
                        "'%s' takes no request now; move time until flitsim_memory_can_accept()",
                        name_of(memory));
}

static inline enum flitsim_status submit(flitsim_memory *memory, const char *function,
                                         struct external_request request, flitsim_error **err)
{
    /* The size of a memory is a whole number of lines. */
    if (UNLIKELY(!flitsim_memory_can_accept(memory) || memory->sim->callback == CALLBACK_OTHER ||
                 request.offset >= memory->size_bytes ||
                 request.size_bytes - 1 >= bytes_to_line_end(request.offset)))
        return refuse(memory, function, request.offset, request.size_bytes, err);
    request.completed = tell_caller;
    request.context = memory;
    memory->sim->is_result_stale = true;
    flitsim_external_issue(memory->workload, &request);
    return flitsim_sim_settle(memory->sim, err);
}

ALL_INLINED enum flitsim_status flitsim_memory_submit_read(flitsim_memory *memory, uint64_t offset,
                                                           size_t size_bytes, uint64_t tag,
                                                           flitsim_error **err)
{
    struct external_request request = { .offset = offset, .size_bytes = size_bytes, .tag = tag };

    return submit(memory, __func__, request, err);
}

ALL_INLINED enum flitsim_status flitsim_memory_submit_write(flitsim_memory *memory, uint64_t offset,
                                                            const void *data, size_t size_bytes,
                                                            uint64_t tag, flitsim_error **err)
{
    struct external_request request = {
        .offset = offset, .size_bytes = size_bytes, .is_write = true, .data = data, .tag = tag
    };

    return submit(memory, __func__, request, err);
}

/* Blocking reads and writes */

static void take_line(void *context, const struct flitsim_completion *completion)
{
    struct blocking_call *call = context;

    if (completion->tag != call->number)
        return;
    call->in_flight--;
    if (completion->data != NULL)
        memcpy(call->into + (completion->offset - call->offset), completion->data,
               completion->size_bytes);
    if (call->failure.outcome == FLITSIM_DONE)
        call->failure = *completion;
}

static enum flitsim_status report_failure(const flitsim_memory *memory,
                                          const struct flitsim_completion *failure,
                                          flitsim_error **err)
{
    static const char *const causes[] = {
        [FLITSIM_POISONED] = "the line is poisoned; write all of it to clear that",
        [FLITSIM_UNREACHABLE] = "its memory cannot be reached; see the result for links that are "
                                "down",
        [FLITSIM_REFUSED] = "its memory refused it; see the result for that memory's state",
    };

    if (failure->outcome == FLITSIM_DONE)
        return FLITSIM_OK;
    return flitsim_fail(err, FLITSIM_ERR_ACCESS, NOWHERE,
                        "a %s by '%s' at offset 0x%" PRIx64 " failed: %s",
                        failure->is_write ? "store" : "load", name_of(memory), failure->offset,
                        causes[failure->outcome]);
}

static enum flitsim_status await_event(flitsim_memory *memory, flitsim_error **err)
{
    flitsim_sim *sim = memory->sim;
    uint64_t next_ps = flitsim_sim_next_ps(sim);

    if (sim->system->end_ps != NEVER)
        return flitsim_fail(err, FLITSIM_ERR_ACCESS, NOWHERE,
                            "the run ended while '%s' was waiting; see its result, and its 'until'",
                            name_of(memory));
    if (next_ps == FLITSIM_END)
        return flitsim_fail(err, FLITSIM_ERR_ACCESS, NOWHERE,
                            "nothing moves, and '%s' is still waiting; do the event that it waits "
                            "for, or end the run, whose result tells who waits for what",
                            name_of(memory));
    return flitsim_sim_move_to(sim, next_ps, err);
}

/* `rest` is all of it, as if that were one request. No line is issued after one has failed. */
static enum flitsim_status move_lines(flitsim_memory *memory, struct external_request rest,
                                      flitsim_error **err)
{
    struct blocking_call *call = &memory->call;

    for (;;) {
        bool has_more = rest.size_bytes > 0 && call->failure.outcome == FLITSIM_DONE;

        if (!has_more && call->in_flight == 0)
            return report_failure(memory, &call->failure, err);
        if (!has_more || !flitsim_memory_can_accept(memory)) {
            TRY(await_event(memory, err));
            continue;
        }
        struct external_request line = rest;

        line.size_bytes = min_u64(rest.size_bytes, bytes_to_line_end(rest.offset));
        flitsim_external_issue(memory->workload, &line);
        TRY(flitsim_sim_settle(memory->sim, err));
        call->in_flight++;
        rest.offset += line.size_bytes;
        rest.size_bytes -= line.size_bytes;
        if (rest.is_write)
            rest.data = (const uint8_t *)rest.data + line.size_bytes;
    }
}

static enum flitsim_status block_on(flitsim_memory *memory, const char *function,
                                    struct external_request whole, void *into, flitsim_error **err)
{
    if (memory == NULL || (whole.data == NULL && into == NULL))
        return flitsim_refuse_null(function, err);
    TRY(flitsim_sim_admit(memory->sim, function, err));
    TRY(check_range(memory, whole.offset, whole.size_bytes, err));
    whole.tag = memory->call.number;
    whole.completed = take_line;
    whole.context = &memory->call;
    memory->call =
        (struct blocking_call){ .number = whole.tag, .offset = whole.offset, .into = into };

    enum flitsim_status status = move_lines(memory, whole, err);

    memory->call.number++;
    return status;
}

enum flitsim_status flitsim_memory_read(flitsim_memory *memory, uint64_t offset, void *data,
                                        size_t size_bytes, flitsim_error **err)
{
    struct external_request whole = { .offset = offset, .size_bytes = size_bytes };

    return block_on(memory, __func__, whole, data, err);
}

enum flitsim_status flitsim_memory_write(flitsim_memory *memory, uint64_t offset, const void *data,
                                         size_t size_bytes, flitsim_error **err)
{
    struct external_request whole = {
        .offset = offset, .size_bytes = size_bytes, .is_write = true, .data = data
    };

    return block_on(memory, __func__, whole, NULL, err);
}
