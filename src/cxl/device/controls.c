#include "cxl/device/controls.h"

/* The cache */

static void govern_cache(void *part, bool enabled, bool caching_disabled)
{
    struct device_controls *controls = part;

    if (controls->accelerator == NULL)
        return;
    flitsim_agent_set_enabled(controls->accelerator->agent, enabled);
    flitsim_agent_disable_caching(controls->accelerator->agent, caching_disabled);
}

/* One that is running for the same cause serves again. */
static void write_back(struct device_controls *controls, enum write_back_cause cause,
                       void (*done)(void *part))
{
    struct write_back *job = &controls->write_backs[cause];
    struct accelerator *accelerator = controls->accelerator;

    if (job->running)
        return;
    job->running = true;
    flitsim_join_begin(&job->join, &controls->function->setup.transactor->sim->clock, done,
                       controls);
    if (flitsim_device_has_cache(controls)) {
        if (cause != FOR_SOFTWARE)
            flitsim_agent_disable_caching(accelerator->agent, true);
        if (controls->foreign_cache != NULL)
            controls->foreign_cache->write_back(controls->foreign_cache, cause, &job->join);
        else
            flitsim_agent_write_back(accelerator->agent, &job->join);
    }
    flitsim_join_close(&job->join);
}

static void end_write_back(void *part)
{
    struct device_controls *controls = part;

    controls->write_backs[FOR_SOFTWARE].running = false;
    flitsim_function_end_write_back(controls->function);
}

static void start_write_back(void *part)
{
    write_back(part, FOR_SOFTWARE, end_write_back);
}

static void govern_test(void *part)
{
    flitsim_engine_govern(part);
}

/* Resets. The bias of a page goes with its data. */

static void reset(void *part, enum reset_strength strength)
{
    struct device_controls *controls = part;

    flitsim_engine_abort(controls);
    if (strength >= RESETS_LINK) {
        controls->drain.is_clean = false;
        controls->function->is_flushed = false;
    }
    if (controls->dtlb != NULL)
        flitsim_dtlb_clear(controls->dtlb);
    if (strength == RESETS_POWER && controls->accelerator != NULL)
        flitsim_accelerator_reset(controls->accelerator, true);
}

/* It fails if the cache has been used meanwhile. */
static void end_cxl_reset(void *part)
{
    struct device_controls *controls = part;
    struct accelerator *accelerator = controls->accelerator;
    bool failed = accelerator != NULL && !flitsim_agent_is_invalid(accelerator->agent);

    controls->write_backs[FOR_CXL_RESET].running = false;
    if (!failed && accelerator != NULL && controls->clears_memory &&
        controls->function->in_cxl_reset)
        flitsim_accelerator_reset(accelerator, true);
    flitsim_function_end_cxl_reset(controls->function, failed);
}

static void start_cxl_reset(void *part, bool clear_memory)
{
    struct device_controls *controls = part;

    controls->clears_memory = clear_memory;
    flitsim_engine_abort(controls);
    write_back(controls, FOR_CXL_RESET, end_cxl_reset);
}

/* Power management */

static void end_preparing(void *part)
{
    struct device_controls *controls = part;

    controls->write_backs[FOR_MESSAGE].running = false;
    if (flitsim_pm_get(&controls->request, PM_OPCODE) == PM_GPF)
        flitsim_pm_set(&controls->request, PM_PHASE1_ERROR, controls->function->viral);
    flitsim_power_answer(controls->power, controls->ticket, controls->request);
}

static void end_draining(void *part)
{
    struct device_controls *controls = part;

    controls->drain.job.running = false;
    controls->drain.ended_ps = flitsim_now(controls->function->setup.transactor->sim);
    controls->drain.is_clean = controls->drain.ticket == controls->power->ticket &&
                               !flitsim_pm_get(&controls->drain.request, PM_PHASE1_ERROR);
    controls->function->is_flushed = true;
    flitsim_power_answer(controls->power, controls->drain.ticket, controls->drain.request);
}

/* It saves what it can, even after an error. */
static void drain(struct device_controls *controls, const struct pm_message *request,
                  uint64_t ticket)
{
    struct write_back *job = &controls->drain.job;

    controls->drain.request = *request;
    controls->drain.ticket = ticket;
    if (job->running)
        return;
    job->running = true;
    flitsim_join_begin(&job->join, &controls->function->setup.transactor->sim->clock, end_draining,
                       controls);
    if (controls->persistent != NULL)
        flitsim_write_buffer_drain(controls->persistent->buffer, &job->join);
    flitsim_join_close(&job->join);
}

/* The reset that follows counts a shutdown state that is dirty. */
bool flitsim_device_cut_power(struct device_controls *controls)
{
    struct type3 *memory = controls->persistent;

    if (memory == NULL)
        return true;
    memory->memdev.health.dirty =
        !controls->drain.is_clean || memory->buffer->line_count > 0 || memory->memdev.viral;
    flitsim_write_buffer_cut(memory->buffer);
    return !memory->memdev.health.dirty;
}

static void hear_request(void *part, const struct pm_message *request, uint64_t ticket)
{
    struct device_controls *controls = part;
    bool is_gpf = flitsim_pm_get(request, PM_OPCODE) == PM_GPF;

    if (is_gpf || flitsim_pm_get(request, PM_OPCODE) == PM_RESETPREP)
        flitsim_engine_abort(controls);
    if (is_gpf && flitsim_pm_get(request, PM_PHASE) == 2) {
        drain(controls, request, ticket);
    } else if (is_gpf ? flitsim_pm_get(request, PM_FLUSH_CACHES) != 0
                      : flitsim_pm_get(request, PM_OPCODE) == PM_RESETPREP) {
        controls->request = *request;
        controls->ticket = ticket;
        write_back(controls, FOR_MESSAGE, end_preparing);
    } else if (!flitsim_pm_get(request, PM_GO)) {
        flitsim_power_answer(controls->power, ticket, *request);
    }
}

static bool is_in_cxl_mode(void *part)
{
    return !flitsim_link_is_pcie(
        ((const struct device_controls *)part)->function->setup.port->link);
}

/* PCIe's way into L2. The link sleeps when it has nothing more to send. */
static bool take_turn_off(struct io_service *service, struct io_parcel *parcel)
{
    const struct function_setup *setup =
        &CONTAINER_OF(service, struct device_controls, service)->function->setup;
    struct transactor *transactor = setup->transactor;

    if (!flitsim_is_message(&parcel->tlp.header, MSG_PME_TURN_OFF))
        return false;
    flitsim_io_release(transactor->port, parcel);

    struct io_parcel *answer = flitsim_io_parcel_new(
        transactor->port, flitsim_tlp_message(ROUTE_GATHER, MSG_PME_TO_ACK, 0));

    if (answer != NULL)
        flitsim_io_post(transactor, answer, flitsim_now(transactor->sim) + setup->latency_ps);
    flitsim_port_request_l2(setup->port);
    return true;
}

struct device_controls *flitsim_device_controls_new(struct function *function,
                                                    struct accelerator *accelerator)
{
    struct transactor *transactor = function->setup.transactor;
    struct device_controls *controls = ARENA_NEW(&transactor->sim->arena, struct device_controls);

    if (controls == NULL)
        return NULL;
    controls->function = function;
    controls->accelerator = accelerator;
    controls->service.take = take_turn_off;
    flitsim_io_add_service(transactor, &controls->service);
    function->hooks = (struct function_hooks){
        .part = controls,
        .reset = reset,
        .start_cxl_reset = start_cxl_reset,
        .start_write_back = start_write_back,
        .govern_cache = govern_cache,
        .govern_test = govern_test,
    };
    govern_cache(controls, false, false);
    controls->power = flitsim_power_agent_new(
        transactor, &(struct power_owner){ .part = controls,
                                           .has_gpf = flitsim_function_has_gpf(function),
                                           .is_in_cxl_mode = is_in_cxl_mode,
                                           .asked = hear_request });
    return controls->power != NULL ? controls : NULL;
}
