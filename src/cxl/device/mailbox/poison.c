/* Poison, and the list of it (CXL 2.0 section 8.2.9.5.4). The store knows every poisoned line and
 * its source. The list is what the host can ask for at once: it has a limit, and once it has
 * overflowed it takes nothing new until it is rebuilt. */
#include "cxl/device/mailbox/internal.h"

#define ERRORS_IN_PAYLOAD ((MAILBOX_PAYLOAD_BYTES - MEDIA_ERRORS_AT) / MEDIA_ERROR_BYTES)

static const struct {
    enum poison_source source;
    enum severity severity;
    enum media_event_type type;
    enum media_transaction transaction;
} causes[] = {
    [CAUSE_HOST_WRITE] = { POISON_EXTERNAL, SEVERITY_WARNING, MEDIA_DATA_PATH_ERROR,
                           BY_HOST_WRITE },
    [CAUSE_INJECTION] = { POISON_INJECTED, SEVERITY_INFORMATION, MEDIA_ECC_ERROR,
                          BY_INJECT_POISON },
    [CAUSE_MEDIA_ERROR] = { POISON_INTERNAL, SEVERITY_FAILURE, MEDIA_ECC_ERROR, BY_SCRUB },
    [CAUSE_COPY] = { POISON_INTERNAL, SEVERITY_WARNING, MEDIA_DATA_PATH_ERROR,
                     BY_MEDIA_MANAGEMENT },
};

/* The index of the first entry at or above a line. */
static unsigned position_of(const struct poison_list *list, uint64_t address)
{
    unsigned low = 0;
    unsigned high = list->count;

    while (low < high) {
        unsigned middle = (low + high) / 2;

        if (list->entries[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_line(void *context, uint64_t address, unsigned marks)
{
    struct memdev *memdev = context;
    struct poison_list *list = &memdev->poison;

    if (list->count == POISON_RECORDS && !list->overflowed) {
        list->overflowed = true;
        list->overflow_ns = flitsim_memdev_time_ns(memdev);
    }
    list->entries = flitsim_memdev_need(memdev, list->entries, sizeof(uint64_t[POISON_RECORDS]));
    if (list->overflowed || list->entries == NULL)
        return;

    unsigned index = position_of(list, address);

    memmove(&list->entries[index + 1], &list->entries[index],
            (list->count++ - index) * sizeof(uint64_t));
    list->entries[index] = flitsim_poison_entry(address, marks);
}

static void unlist_line(struct poison_list *list, uint64_t address)
{
    unsigned index = position_of(list, address);

    if (index < list->count && flitsim_line_of(list->entries[index]) == address)
        memmove(&list->entries[index], &list->entries[index + 1],
                (--list->count - index) * sizeof(uint64_t));
}

void flitsim_rebuild_poison_list(struct memdev *memdev)
{
    memdev->poison.count = 0;
    memdev->poison.overflowed = false;
    flitsim_store_find_poison(memdev->store, list_line, memdev);
}

/* False if it was poisoned before. */
static bool mark_line(struct memdev *memdev, uint64_t address, enum poison_source source)
{
    static const uint8_t no_data[LINE_BYTES];
    unsigned marks = MARK_POISON | (unsigned)source << MARK_SOURCE_SHIFT;

    if (flitsim_store_marks(memdev->store, address) & MARK_POISON)
        return false;
    flitsim_store_write(memdev->store, address, no_data, 0, MARK_META, marks);
    list_line(memdev, address, marks);
    return true;
}

void flitsim_poison_at_boot(struct memdev *memdev)
{
    for (size_t i = 0; i < memdev->config->poisoned_count; i++)
        (void)mark_line(memdev, memdev->config->poisoned[i], POISON_INTERNAL);
}

void flitsim_poison_line(struct memdev *memdev, uint64_t address, enum poison_cause cause)
{
    struct media_event event = { causes[cause].severity, DESCRIPTOR_UNCORRECTABLE,
                                 causes[cause].type, causes[cause].transaction };

    if (!mark_line(memdev, address, causes[cause].source))
        return;
    if (cause != CAUSE_HOST_WRITE)
        flitsim_store_announce(memdev->store, address);
    memdev->stats.poisoned_lines++;
    if (memdev->poison.overflowed)
        event.descriptor |= DESCRIPTOR_LIST_OVERFLOW;
    flitsim_log_media_event(memdev, address, event);
}

/* `cause` counts only if poison is added. */
static bool write_line(struct memdev *memdev, uint64_t address, const uint8_t data[LINE_BYTES],
                       uint64_t mask, unsigned kept, unsigned added, enum poison_cause cause)
{
    if (memdev->viral && flitsim_partition_of(memdev, address) == IN_PERSISTENT) {
        memdev->stats.dropped_writes++;
        return false;
    }
    if (added & MARK_POISON)
        kept |= POISON_MARKS;
    flitsim_store_write(memdev->store, address, data, mask, kept, added & MARK_META);
    if (added & MARK_POISON)
        flitsim_poison_line(memdev, address, cause);
    else if (!(kept & MARK_POISON))
        unlist_line(&memdev->poison, address);
    return true;
}

bool flitsim_memdev_host_write(struct memdev *memdev, uint64_t address,
                               const uint8_t data[LINE_BYTES], uint64_t mask, unsigned kept,
                               unsigned added)
{
    const struct mailbox_owner *owner = &memdev->mailbox.owner;

    if ((added & MARK_POISON) && owner->poison_received != NULL)
        owner->poison_received(owner->registers);
    return write_line(memdev, flitsim_line_of(address), data, mask, kept, added, CAUSE_HOST_WRITE);
}

bool flitsim_replace_line(struct memdev *memdev, uint64_t address, const uint8_t data[LINE_BYTES],
                          bool poisoned)
{
    bool is_stored = write_line(memdev, address, data, WHOLE_LINE, MARK_META,
                                poisoned ? MARK_POISON : 0, CAUSE_COPY);

    if (is_stored && !poisoned)
        flitsim_store_announce(memdev->store, address);
    return is_stored;
}

unsigned flitsim_put_media_errors(struct call *call, const uint64_t *entries, unsigned first,
                                  unsigned end)
{
    unsigned count = (unsigned)min_u64(end - first, ERRORS_IN_PAYLOAD);

    for (unsigned i = 0; i < count; i++, call->out_bytes += MEDIA_ERROR_BYTES) {
        flitsim_payload_set(call->out + call->out_bytes, MEDIA_ERROR_ADDRESS, entries[first + i]);
        flitsim_payload_set(call->out + call->out_bytes, MEDIA_ERROR_LINES, 1);
    }
    return count;
}

/* The host gets the rest of a long answer by asking the same question again. */
enum return_code flitsim_get_poison_list(struct memdev *memdev, struct call *call)
{
    struct poison_list *list = &memdev->poison;
    struct extent extent;
    enum return_code code = flitsim_read_extent(memdev, call, &extent);

    if (code != RETURN_SUCCESS)
        return code;

    bool resumes = extent.address == list->asked.address && extent.lines == list->asked.lines;
    unsigned first = position_of(list, resumes ? list->resume_address : extent.address);
    unsigned end = position_of(list, flitsim_extent_end(extent));
    unsigned count = flitsim_put_media_errors(call, list->entries, first, end);
    unsigned flags = flitsim_background_runs(memdev, CMD_SCAN_MEDIA) ? POISON_LIST_SCANNING : 0;

    list->asked = (struct extent){ 0 };
    if (first + count < end) {
        flags |= POISON_LIST_MORE;
        list->asked = extent;
        list->resume_address = flitsim_line_of(list->entries[first + count]);
    }
    if (list->overflowed) {
        flags |= POISON_LIST_OVERFLOW;
        flitsim_payload_set(call->out, POISON_LIST_OVERFLOW_TIME, list->overflow_ns);
    }
    flitsim_payload_set(call->out, POISON_LIST_FLAGS, flags);
    flitsim_payload_set(call->out, POISON_LIST_COUNT, count);
    return RETURN_SUCCESS;
}

enum return_code flitsim_inject_poison(struct memdev *memdev, struct call *call)
{
    uint64_t address = flitsim_line_of(flitsim_payload_get(call->in, EXTENT_ADDRESS));

    if (address >= memdev->capacity_bytes)
        return RETURN_INVALID_ADDRESS;
    flitsim_poison_line(memdev, address, CAUSE_INJECTION);
    return RETURN_SUCCESS;
}

enum return_code flitsim_clear_poison(struct memdev *memdev, struct call *call)
{
    uint64_t address = flitsim_line_of(flitsim_payload_get(call->in, EXTENT_ADDRESS));

    if (address >= memdev->capacity_bytes)
        return RETURN_INVALID_ADDRESS;
    if (!flitsim_replace_line(memdev, address, call->in + CLEAR_POISON_DATA_AT, false))
        return RETURN_INTERNAL_ERROR;
    return RETURN_SUCCESS;
}
