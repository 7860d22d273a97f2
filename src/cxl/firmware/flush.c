/* A root port's part in the Global Persistent Flush (CXL 2.0 section 9.8). */
#include "cxl/firmware/driver.h"

static void hear_answer(struct power_request *request)
{
    struct flush_phase *phase = CONTAINER_OF(request, struct flush_phase, request);

    phase->failed = flitsim_gpf_has_failed(request);
    flitsim_join_end_job(phase->over);
}

void flitsim_start_flush_phase(struct driver *driver, unsigned number, bool after_error,
                               struct join *over)
{
    struct flush_phase *phase = &driver->flush;
    struct pm_message message = flitsim_pm_message(PM_GPF);

    phase->failed = false;
    if (driver->power == NULL || !driver->power->enabled || !driver->power->owner.has_gpf)
        return;
    flitsim_pm_set(&message, PM_REQUEST, 1);
    flitsim_pm_set(&message, PM_POWER_FAILS, 1);
    flitsim_pm_set(&message, PM_FLUSH_CACHES, number == 1);
    flitsim_pm_set(&message, PM_PHASE1_ERROR, after_error);
    flitsim_pm_set(&message, PM_PHASE, number);
    phase->request = (struct power_request){
        .message = message,
        .patience_ps = flitsim_bridge_gpf_timeout_ps(driver->firmware->setup.root, number),
        .complete = hear_answer,
    };
    phase->over = over;
    flitsim_join_add_job(over);
    flitsim_power_ask(driver->power, &phase->request);
}

bool flitsim_read_dirty_shutdowns(struct driver *driver, uint64_t *count)
{
    uint8_t payload[MAILBOX_PAYLOAD_BYTES];
    size_t size_bytes = 0;

    if (flitsim_run_command(driver->firmware, CMD_GET_HEALTH_INFO, payload, &size_bytes) !=
        RETURN_SUCCESS)
        return false;
    *count = flitsim_payload_get(payload, HEALTH_DIRTY_SHUTDOWNS);
    return true;
}
