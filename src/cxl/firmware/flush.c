/* A root port's part in the Global Persistent Flush (CXL 2.0 section 9.8). */
#include "cxl/firmware/driver.h"

static uint64_t timeout_ps(const struct driver *driver, unsigned phase)
{
    const struct reg_file *regs = &driver->firmware->setup.root->regs;
    uint64_t base = flitsim_reg_get(regs, phase == 1 ? PORTGPF_PHASE1_BASE : PORTGPF_PHASE2_BASE);
    uint64_t scale =
        flitsim_reg_get(regs, phase == 1 ? PORTGPF_PHASE1_SCALE : PORTGPF_PHASE2_SCALE);
    uint64_t time_ps = base * US;

    for (scale = min_u64(scale, MOST_GPF_SCALE); scale > 0; scale--)
        time_ps *= 10;
    return time_ps;
}

static void hear_answer(struct power_request *request)
{
    struct flush_phase *phase = CONTAINER_OF(request, struct flush_phase, request);

    phase->failed = request->result == POWER_ANSWERED
                        ? flitsim_pm_get(&request->message, PM_PHASE1_ERROR) != 0
                        : request->result != POWER_UNSUPPORTED;
    flitsim_join_end_job(phase->over);
}

void flitsim_start_flush_phase(struct driver *driver, unsigned number, bool after_error,
                               struct join *over)
{
    struct flush_phase *phase = &driver->flush;
    struct pm_message message = flitsim_pm_message(PM_GPF);

    phase->failed = false;
    if (!driver->power->enabled || !driver->power->owner.has_gpf)
        return;
    flitsim_pm_set(&message, PM_REQUEST, 1);
    flitsim_pm_set(&message, PM_POWER_FAILS, 1);
    flitsim_pm_set(&message, PM_FLUSH_CACHES, number == 1);
    flitsim_pm_set(&message, PM_PHASE1_ERROR, after_error);
    flitsim_pm_set(&message, PM_PHASE, number);
    phase->request = (struct power_request){
        .message = message,
        .patience_ps = timeout_ps(driver, number),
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
