/* Health, alerts and the shutdown state (CXL 2.0 section 8.2.9.5.3). */
#include "cxl/device/mailbox/internal.h"

static bool is_alarming(const struct health *health, unsigned partition)
{
    return health->thresholds[partition] != 0 &&
           health->corrected[partition] >= health->thresholds[partition];
}

void flitsim_describe_health(const struct health *health, uint8_t out[HEALTH_BYTES])
{
    unsigned warnings = 0;

    for (unsigned i = 0; i < PARTITION_COUNT; i++) {
        flitsim_payload_set(out, HEALTH_CORRECTED(i), health->corrected[i]);
        warnings |= is_alarming(health, i) ? HEALTH_CORRECTED_WARNING(i) : 0;
    }
    flitsim_payload_set(out, HEALTH_STATUS, health->fatal ? HEALTH_MAINTENANCE_NEEDED : 0);
    flitsim_payload_set(out, HEALTH_ADDITIONAL, warnings);
    flitsim_payload_set(out, HEALTH_DIRTY_SHUTDOWNS, health->dirty_shutdowns);

    /* All ones say that these are not measured. */
    flitsim_payload_set(out, HEALTH_LIFE_USED, UINT8_MAX);
    flitsim_payload_set(out, HEALTH_TEMPERATURE, UINT16_MAX);
}

/* With an alert set, errors are not logged until they reach its threshold. */
void flitsim_count_corrected_error(struct memdev *memdev, uint64_t address)
{
    enum partition partition = flitsim_partition_of(memdev, address);
    uint32_t *count = &memdev->health.corrected[partition];
    uint32_t threshold = memdev->health.thresholds[partition];
    struct media_event event = { SEVERITY_INFORMATION, 0, MEDIA_ECC_ERROR, BY_SCRUB };

    memdev->stats.corrected_errors++;
    if (*count < UINT32_MAX)
        (*count)++;
    if (*count == threshold) {
        event.severity = SEVERITY_WARNING;
        event.descriptor = DESCRIPTOR_THRESHOLD;
    }
    if (*count >= threshold)
        flitsim_log_media_event(memdev, address, event);
}

enum return_code flitsim_get_health_info(struct memdev *memdev, struct call *call)
{
    flitsim_describe_health(&memdev->health, call->out);
    return RETURN_SUCCESS;
}

enum return_code flitsim_get_alerts(struct memdev *memdev, struct call *call)
{
    unsigned valid = 0;

    for (unsigned i = 0; i < PARTITION_COUNT; i++) {
        flitsim_payload_set(call->out, ALERTS_CORRECTED(i), memdev->health.thresholds[i]);
        valid |= memdev->health.thresholds[i] != 0 ? ALERT_ON_CORRECTED(i) : 0;
    }
    flitsim_payload_set(call->out, ALERTS_VALID, valid);
    flitsim_payload_set(call->out, ALERTS_PROGRAMMABLE,
                        ALERT_ON_CORRECTED(IN_VOLATILE) | ALERT_ON_CORRECTED(IN_PERSISTENT));
    return RETURN_SUCCESS;
}

enum return_code flitsim_set_alerts(struct memdev *memdev, struct call *call)
{
    uint64_t changed = flitsim_payload_get(call->in, SET_ALERTS_VALID);
    uint64_t enabled = flitsim_payload_get(call->in, SET_ALERTS_ENABLE) & changed;
    uint16_t thresholds[PARTITION_COUNT] = { 0 };
    bool already_met = false;

    if (enabled & ALERT_ON_LIFE_OR_TEMPERATURE)
        return RETURN_INVALID_INPUT;
    for (unsigned i = 0; i < PARTITION_COUNT; i++) {
        if (!(enabled & ALERT_ON_CORRECTED(i)))
            continue;
        thresholds[i] = (uint16_t)flitsim_payload_get(call->in, SET_ALERTS_CORRECTED(i));
        if (thresholds[i] == 0)
            return RETURN_INVALID_INPUT;
    }
    for (unsigned i = 0; i < PARTITION_COUNT; i++) {
        if (changed & ALERT_ON_CORRECTED(i)) {
            memdev->health.thresholds[i] = thresholds[i];
            already_met |= is_alarming(&memdev->health, i);
        }
    }
    if (already_met)
        flitsim_log_module_event(memdev, SEVERITY_WARNING, MODULE_HEALTH_CHANGE);
    return RETURN_SUCCESS;
}

enum return_code flitsim_get_shutdown_state(struct memdev *memdev, struct call *call)
{
    flitsim_payload_set(call->out, SHUTDOWN_STATE, memdev->health.dirty ? SHUTDOWN_DIRTY : 0);
    return RETURN_SUCCESS;
}

enum return_code flitsim_set_shutdown_state(struct memdev *memdev, struct call *call)
{
    bool dirty = flitsim_payload_get(call->in, SHUTDOWN_STATE) & SHUTDOWN_DIRTY;

    if (memdev->viral && memdev->health.dirty && !dirty)
        return RETURN_INTERNAL_ERROR; /* section 12.4.2 */
    memdev->health.dirty = dirty;
    return RETURN_SUCCESS;
}
