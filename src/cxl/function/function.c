/* A function's making, and its resets. */
#include "cxl/function/internal.h"

static void obey_all(struct function *function)
{
    for (enum reg_block block = 0; block < REG_BLOCK_COUNT; block++)
        flitsim_function_obey(function, block);
}

static void reset_memory_device(struct function *function, enum memdev_reset reset)
{
    struct mailbox *mailbox = function->setup.mailbox;

    if (mailbox != NULL)
        mailbox->reset(mailbox, reset);
}

void flitsim_function_reset(struct function *function, enum reset_strength strength)
{
    static const enum memdev_reset resets[] = {
        [RESETS_FUNCTION] = MEMDEV_FUNCTION_RESET,
        [RESETS_LINK] = MEMDEV_WARM_RESET,
        [RESETS_POWER] = MEMDEV_COLD_RESET,
    };

    assert(strength != RESETS_CXL);
    flitsim_regs_reset(&function->regs, strength);
    function->doe = (struct doe_state){ 0 };
    function->reported = 0;
    if (strength >= RESETS_LINK) {
        function->rcrb_base = 0;
        function->in_cxl_reset = false;
        function->viral = false;
    }
    obey_all(function);
    flitsim_io_abandon_requests(function->setup.transactor);
    reset_memory_device(function, resets[strength]);
    if (function->hooks.reset != NULL)
        function->hooks.reset(function->hooks.part, strength);
}

void flitsim_function_end_write_back(struct function *function)
{
    set(function, CXLDEV_CACHE_INVALID, 1);
}

/* CXL 2.0 section 9.7. A reset of the link may have overtaken it. */
void flitsim_function_end_cxl_reset(struct function *function, bool failed)
{
    if (!function->in_cxl_reset)
        return;
    function->in_cxl_reset = false;
    reset_memory_device(function,
                        function->clears_memory ? MEMDEV_CXL_RESET_AND_CLEAR : MEMDEV_CXL_RESET);
    flitsim_regs_reset(&function->regs, RESETS_CXL);
    obey_all(function);
    set(function, failed ? CXLDEV_RESET_ERROR : CXLDEV_RESET_DONE, 1);
}

static void hear_notice(void *registers, enum port_notice notice)
{
    struct function *function = registers;

    if (notice == NOTICE_UP)
        flitsim_function_follow_mode(function);
    else if (notice == NOTICE_DEGRADED)
        set(function, PCIE_BANDWIDTH_CHANGED, is_root(function));
    else if (notice != NOTICE_DOWN && notice != NOTICE_PERST)
        flitsim_function_log_notice(function, notice);
    else if (is_root(function))
        function->viral = false;
    else
        flitsim_function_reset(function, RESETS_LINK);
}

static void link_changed(struct io_service *service, bool active)
{
    struct function *function = CONTAINER_OF(service, struct function, service);

    (void)active;
    set(function, PCIE_LINK_CHANGED, is_root(function));
}

struct function *flitsim_function_new(const struct function_setup *setup)
{
    struct function *function = ARENA_NEW(&setup->transactor->sim->arena, struct function);

    if (function == NULL)
        return NULL;
    function->setup = *setup;
    if (!flitsim_doorbell_init(function))
        return NULL;
    function->service = (struct io_service){ flitsim_function_take, link_changed, NULL };
    flitsim_io_add_service(setup->transactor, &function->service);
    setup->transactor->owner = (struct io_owner){ function, flitsim_function_log_io };
    setup->transactor->settings.id = setup->id;
    setup->port->owner = (struct port_owner){ function, hear_notice };

    flitsim_regs_init(&function->regs);
    flitsim_function_identify(function);
    obey_all(function);
    return function;
}
