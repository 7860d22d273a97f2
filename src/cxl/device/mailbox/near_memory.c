/* Near-memory processing: fill, copy, sum and search on the device's own media. The device has no
 * way to snoop, so the host flushes the lines from its caches first. */
#include "cxl/device/mailbox/internal.h"

#define WORD_BYTES 8U

/* Counts the line if it is. */
static bool is_poisoned(struct near_memory *near, const struct line_in_hand *line)
{
    if (!(line->marks & MARK_POISON))
        return false;
    near->poisoned_lines++;
    near->first_poisoned = min_u64(near->first_poisoned, line->address);
    return true;
}

static bool fill(struct memdev *memdev, struct line_in_hand *line)
{
    for (size_t i = 0; i < LINE_BYTES; i += WORD_BYTES)
        flitsim_store_le64(line->data + i, memdev->near.operand);
    return true;
}

/* Poison goes with the data. */
static bool copy(struct memdev *memdev, struct line_in_hand *line)
{
    (void)is_poisoned(&memdev->near, line);
    return true;
}

static bool sum(struct memdev *memdev, struct line_in_hand *line)
{
    if (is_poisoned(&memdev->near, line))
        return true;
    for (size_t i = 0; i < LINE_BYTES; i += WORD_BYTES)
        memdev->near.value += flitsim_load_le64(line->data + i);
    return true;
}

static bool search(struct memdev *memdev, struct line_in_hand *line)
{
    struct near_memory *near = &memdev->near;

    if (is_poisoned(near, line))
        return true;
    for (size_t i = 0; i < LINE_BYTES; i += WORD_BYTES) {
        if (((flitsim_load_le64(line->data + i) ^ near->operand) & ~near->ignored_bits) == 0) {
            near->value++;
            near->first_match = min_u64(near->first_match, line->address + i);
        }
    }
    return true;
}

static void finish(struct memdev *memdev)
{
    memdev->near.time_ps = flitsim_now(memdev->sim) - memdev->background.started_ps;
    memdev->near.has_result = true;
}

static const struct pass passes[NEAR_OPERATION_COUNT] = {
    [NEAR_FILL] = { .writes = true, .visit = fill, .finish = finish },
    [NEAR_COPY] = { .reads = true, .writes = true, .visit = copy, .finish = finish },
    [NEAR_SUM] = { .reads = true, .visit = sum, .finish = finish },
    [NEAR_SEARCH] = { .reads = true, .visit = search, .finish = finish },
};

static enum return_code check_whole_lines(const struct memdev *memdev, struct extent extent)
{
    return extent.address % LINE_BYTES != 0 ? RETURN_INVALID_INPUT
                                            : flitsim_check_extent(memdev, extent);
}

static enum return_code check_copy(const struct memdev *memdev, struct extent from,
                                   struct extent to)
{
    enum return_code code = check_whole_lines(memdev, to);

    if (code == RETURN_SUCCESS && from.address < flitsim_extent_end(to) &&
        to.address < flitsim_extent_end(from))
        return RETURN_INVALID_INPUT;
    return code;
}

enum return_code flitsim_start_near_memory(struct memdev *memdev, struct call *call)
{
    uint64_t operation = flitsim_payload_get(call->in, NEAR_OPERATION);
    uint64_t operand = flitsim_payload_get(call->in, NEAR_OPERAND);
    struct extent extent = { flitsim_payload_get(call->in, EXTENT_ADDRESS),
                             flitsim_payload_get(call->in, EXTENT_LINES) };
    enum return_code code =
        operation < NEAR_OPERATION_COUNT ? check_whole_lines(memdev, extent) : RETURN_INVALID_INPUT;

    if (code == RETURN_SUCCESS && operation == NEAR_COPY)
        code = check_copy(memdev, extent, (struct extent){ operand, extent.lines });
    if (code != RETURN_SUCCESS)
        return code;
    memdev->near = (struct near_memory){
        .operand = operand,
        .ignored_bits = flitsim_payload_get(call->in, NEAR_IGNORED_BITS),
        .first_match = NEAR_NOWHERE,
        .first_poisoned = NEAR_NOWHERE,
    };
    return flitsim_background_start(memdev, CMD_START_NEAR_MEMORY, &passes[operation], extent,
                                    operation == NEAR_COPY ? operand : extent.address);
}

enum return_code flitsim_get_near_memory_result(struct memdev *memdev, struct call *call)
{
    const struct near_memory *near = &memdev->near;

    if (!near->has_result)
        return flitsim_background_runs(memdev, CMD_START_NEAR_MEMORY) ? RETURN_BUSY
                                                                      : RETURN_UNSUPPORTED;
    flitsim_payload_set(call->out, NEAR_RESULT_VALUE, near->value);
    flitsim_payload_set(call->out, NEAR_RESULT_FIRST_MATCH, near->first_match);
    flitsim_payload_set(call->out, NEAR_RESULT_POISONED_LINES, near->poisoned_lines);
    flitsim_payload_set(call->out, NEAR_RESULT_FIRST_POISONED, near->first_poisoned);
    flitsim_payload_set(call->out, NEAR_RESULT_TIME_PS, near->time_ps);
    return RETURN_SUCCESS;
}
