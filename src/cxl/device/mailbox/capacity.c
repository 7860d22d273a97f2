/* Identify, partitions and labels (CXL 2.0 sections 8.2.9.5.1 and 8.2.9.5.2). What is persistent
 * at boot may be partitioned; the rest is only ever volatile. */
#include "cxl/device/mailbox/internal.h"

static const char revision[IDENTIFY_REVISION_BYTES] = "flitsim";

enum return_code flitsim_check_extent(const struct memdev *memdev, struct extent extent)
{
    if (extent.address >= memdev->capacity_bytes ||
        extent.lines > (memdev->capacity_bytes - extent.address) / LINE_BYTES)
        return RETURN_INVALID_ADDRESS;
    return extent.lines == 0 ? RETURN_INVALID_INPUT : RETURN_SUCCESS;
}

enum return_code flitsim_read_extent(const struct memdev *memdev, const struct call *call,
                                     struct extent *extent)
{
    extent->address = flitsim_line_of(flitsim_payload_get(call->in, EXTENT_ADDRESS));
    extent->lines = flitsim_payload_get(call->in, EXTENT_LINES);
    return flitsim_check_extent(memdev, *extent);
}

static uint64_t partitionable_units(const struct memdev *memdev)
{
    return (memdev->capacity_bytes - memdev->volatile_only_bytes) / CAPACITY_UNIT_BYTES;
}

enum return_code flitsim_identify(struct memdev *memdev, struct call *call)
{
    uint8_t *out = call->out;

    memcpy(out, revision, sizeof(revision));
    flitsim_payload_set(out, IDENTIFY_TOTAL, memdev->capacity_bytes / CAPACITY_UNIT_BYTES);
    flitsim_payload_set(out, IDENTIFY_VOLATILE_ONLY,
                        memdev->volatile_only_bytes / CAPACITY_UNIT_BYTES);
    flitsim_payload_set(out, IDENTIFY_PARTITION_ALIGNMENT, partitionable_units(memdev) > 0);
    for (unsigned i = 0; i < SEVERITY_COUNT; i++)
        flitsim_payload_set(out, IDENTIFY_LOG_SIZE(i), LOG_RECORDS);
    flitsim_payload_set(out, IDENTIFY_LSA_SIZE, LABEL_BYTES);
    flitsim_payload_set(out, IDENTIFY_POISON_LIST_SIZE, POISON_RECORDS);
    flitsim_payload_set(out, IDENTIFY_POISON_CAPABILITIES, INJECTS_PERSISTENT_POISON);
    return RETURN_SUCCESS;
}

enum return_code flitsim_get_partition_info(struct memdev *memdev, struct call *call)
{
    uint64_t total = memdev->capacity_bytes / CAPACITY_UNIT_BYTES;
    uint64_t active = memdev->volatile_bytes / CAPACITY_UNIT_BYTES;
    uint64_t next = memdev->next_volatile_bytes / CAPACITY_UNIT_BYTES;

    flitsim_payload_set(call->out, PARTITION_VOLATILE, active);
    flitsim_payload_set(call->out, PARTITION_PERSISTENT, total - active);
    if (memdev->partition_pending) {
        flitsim_payload_set(call->out, PARTITION_NEXT_VOLATILE, next);
        flitsim_payload_set(call->out, PARTITION_NEXT_PERSISTENT, total - next);
    }
    return RETURN_SUCCESS;
}

void flitsim_memdev_erase(struct memdev *memdev, uint64_t from, uint64_t to)
{
    if (from == 0 && to == memdev->capacity_bytes)
        flitsim_store_clear(memdev->store);
    else
        flitsim_store_erase(memdev->store, from, to);
    flitsim_rebuild_poison_list(memdev);
}

void flitsim_memdev_restore(struct memdev *memdev, const uint8_t *labels, size_t label_bytes)
{
    assert(label_bytes <= LABEL_BYTES);
    flitsim_rebuild_poison_list(memdev);
    if (label_bytes == 0)
        return;
    memdev->labels = flitsim_memdev_need(memdev, memdev->labels, LABEL_BYTES);
    if (memdev->labels != NULL)
        memcpy(memdev->labels, labels, label_bytes);
}

void flitsim_memdev_repartition(struct memdev *memdev)
{
    if (memdev->partition_pending && memdev->next_volatile_bytes != memdev->volatile_bytes) {
        memdev->volatile_bytes = memdev->next_volatile_bytes;
        flitsim_memdev_erase(memdev, memdev->volatile_only_bytes, memdev->capacity_bytes);
    }
    memdev->partition_pending = false;
}

enum return_code flitsim_set_partition_info(struct memdev *memdev, struct call *call)
{
    uint64_t units = flitsim_payload_get(call->in, SET_PARTITION_VOLATILE);

    if (partitionable_units(memdev) == 0)
        return RETURN_UNSUPPORTED;
    if (units > partitionable_units(memdev))
        return RETURN_INVALID_INPUT;
    if (memdev->viral)
        return RETURN_INTERNAL_ERROR;
    memdev->next_volatile_bytes = memdev->volatile_only_bytes + units * CAPACITY_UNIT_BYTES;
    memdev->partition_pending = true;
    if (flitsim_payload_get(call->in, SET_PARTITION_FLAGS) & SET_PARTITION_IMMEDIATE)
        flitsim_memdev_repartition(memdev);
    return RETURN_SUCCESS;
}

enum return_code flitsim_get_lsa(struct memdev *memdev, struct call *call)
{
    uint64_t offset = flitsim_payload_get(call->in, LSA_OFFSET);
    uint64_t length = flitsim_payload_get(call->in, LSA_LENGTH);

    if (offset + length > LABEL_BYTES || length > MAILBOX_PAYLOAD_BYTES)
        return RETURN_INVALID_INPUT;
    if (memdev->labels != NULL)
        memcpy(call->out, memdev->labels + offset, length);
    call->out_bytes = length;
    return RETURN_SUCCESS;
}

enum return_code flitsim_set_lsa(struct memdev *memdev, struct call *call)
{
    uint64_t offset = flitsim_payload_get(call->in, LSA_OFFSET);
    uint64_t length = call->in_bytes - LSA_HEADER_BYTES;

    if (offset + length > LABEL_BYTES)
        return RETURN_INVALID_INPUT;
    if (memdev->viral)
        return RETURN_INTERNAL_ERROR;
    memdev->labels = flitsim_memdev_need(memdev, memdev->labels, LABEL_BYTES);
    if (memdev->labels == NULL)
        return RETURN_INTERNAL_ERROR;
    memcpy(memdev->labels + offset, call->in + LSA_HEADER_BYTES, length);
    return RETURN_SUCCESS;
}
