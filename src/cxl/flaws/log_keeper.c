#include "cxl/flaws/log_keeper.h"

static void hear_io_error(void *registers, enum io_error error, const struct tlp_header *header)
{
    struct log_keeper *keeper = registers;

    if (keeper->io_error == NULL || keeper->io_error(keeper, error, header))
        keeper->io_logs.error(keeper->io_logs.registers, error, header);
}

static void hear_notice(void *registers, enum port_notice notice)
{
    struct log_keeper *keeper = registers;

    if (keeper->notice == NULL || keeper->notice(keeper, notice))
        keeper->port_logs.notice(keeper->port_logs.registers, notice);
}

bool flitsim_keep_logs(struct function *function, struct log_keeper how)
{
    const struct function_setup *setup = &function->setup;
    struct log_keeper *keeper = ARENA_NEW(&setup->transactor->sim->arena, struct log_keeper);

    if (keeper == NULL)
        return false;
    *keeper = how;
    keeper->function = function;
    keeper->io_logs = setup->transactor->owner;
    keeper->port_logs = setup->port->owner;
    setup->transactor->owner = (struct io_owner){ keeper, hear_io_error };
    setup->port->owner = (struct port_owner){ keeper, hear_notice };
    return true;
}
