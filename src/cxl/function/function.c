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
    flitsim_test_reset(function);
    if (strength >= RESETS_LINK) {
        function->rcrb_base = 0;
        function->in_cxl_reset = false;
        function->viral = false;
        flitsim_function_disarm(function);
    }
    if (strength >= RESETS_LINK && function->is_bound && !function->governs_link)
        flitsim_port_end_viral(function->setup.port, (uint16_t)(1U << function->setup.ld_id));
    obey_all(function);
    flitsim_io_abandon_requests(function->setup.transactor);
    reset_memory_device(function, resets[strength]);
    if (function->hooks.reset != NULL)
        function->hooks.reset(function->hooks.part, strength);
}

void flitsim_host_bridge_reset(struct function *bridge, uint64_t base)
{
    flitsim_function_reset(bridge, RESETS_LINK);
    set(bridge, PCI_BAR0, base);
    set(bridge, PCI_MEMORY_ENABLE, 1);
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

void flitsim_function_notice(struct function *function, enum port_notice notice)
{
    if (notice == NOTICE_DOWN)
        flitsim_function_disarm(function);
    if (notice == NOTICE_UP)
        flitsim_function_follow_mode(function);
    else if (notice == NOTICE_DEGRADED)
        set(function, PCIE_BANDWIDTH_CHANGED, faces_down(function));
    else if (notice != NOTICE_DOWN && notice != NOTICE_PERST)
        flitsim_function_log_notice(function, notice);
    else if (faces_down(function))
        function->viral = false;
    else
        flitsim_function_reset(function, RESETS_LINK);
}

static void hear_notice(void *registers, enum port_notice notice)
{
    flitsim_function_notice(registers, notice);
}

static void link_changed(struct io_service *service, bool active)
{
    struct function *function = CONTAINER_OF(service, struct function, service);

    if (!is_root(function))
        return;
    function->link_active = active;
    set(function, PCIE_LINK_CHANGED, 1);
}

struct function *flitsim_function_new(const struct function_setup *setup)
{
    struct arena *arena = &setup->transactor->sim->arena;
    struct function *function = ARENA_NEW(arena, struct function);

    if (function == NULL)
        return NULL;
    function->setup = *setup;
    function->is_bound =
        setup->kind != FUNCTION_DOWNSTREAM_PORT && setup->kind != FUNCTION_HOST_BRIDGE;
    function->governs_link =
        function->is_bound && (setup->ld_count == 0 || setup->ld_id == MANAGER_LD_ID);
    function->route_count =
        setup->kind == FUNCTION_TYPE2 ? 1 : flitsim_decoders_for(setup->route_count);
    function->routes = ARENA_ARRAY(arena, struct route, function->route_count);
    if (function->routes == NULL || !flitsim_doorbell_init(function))
        return NULL;
    function->service = (struct io_service){ flitsim_function_take, link_changed, NULL };
    flitsim_io_add_service(setup->transactor, &function->service);
    setup->transactor->owner = (struct io_owner){ function, flitsim_function_log_io };
    setup->transactor->settings.id = setup->id;
    if (function->is_bound && setup->ld_count == 0)
        setup->port->owner = (struct port_owner){ function, hear_notice };

    flitsim_regs_init(&function->regs);
    flitsim_function_identify(function);
    obey_all(function);
    return function;
}
