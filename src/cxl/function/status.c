/* What the model shows in the registers. It is looked up when they are read, and costs nothing
 * otherwise. */
#include "cxl/function/internal.h"

#define CREDIT_BITS 10U

enum link_layer_state {
    INIT_NOT_SENT = 0,
    INIT_SENT = 1,
    INIT_DONE = 3,
};

enum ide_state {
    IDE_IS_OFF = 0,
    IDE_CONTAINS = 1,
    IDE_SKIDS = 2,
    IDE_HAS_FAILED = 4,
};

static unsigned retimer_bits(const struct port_status *status)
{
    return (1U << status->retimers) - 1;
}

static void refresh_pcie(struct function *function)
{
    const struct transactor *transactor = function->setup.transactor;
    struct port_status status = link_status(function);

    set(function, PCIE_PENDING, transactor->open > 0);
    set(function, PCIE_SPEED, flitsim_speed_code(status.up ? status.transfers_per_s : 0));
    set(function, PCIE_WIDTH, status.up ? status.lanes : 0);
    set(function, PCIE_RETIMERS, retimer_bits(&status));
    if (!faces_down(function))
        return;
    set(function, PCIE_TRAINING, status.training);
    set(function, PCIE_LINK_ACTIVE, function->link_active);
    if (is_root(function))
        set(function, PCIE_PRESENT, status.present);
}

static void refresh_flex_bus(struct function *function)
{
    struct port_status status = link_status(function);

    set(function, FLEXBUS_MODE,
        status.up ? flitsim_flex_bus_mode(status.mode, status.sync_header_bypass) : 0);
    set(function, FLEXBUS_RETIMERS, retimer_bits(&status));
    set(function, FLEXBUS_RECEIVED, status.received_offer);
}

/* Its agent has exchanged credits and AGENT_INFO. */
static bool has_initialised_pm(const struct function *function)
{
    return function->power != NULL && function->power->introduced;
}

static void refresh_cxl_port(struct function *function)
{
    set(function, CXLPORT_PM_INIT_DONE, has_initialised_pm(function));
}

static void refresh_cxl_device(struct function *function)
{
    const struct mailbox *mailbox = function->setup.mailbox;

    set(function, CXLDEV_RANGE_ACTIVE,
        get(function, CXLDEV_HAS_MEM) && (mailbox == NULL || mailbox->status(mailbox).media_ready));
    set(function, CXLDEV_PM_INIT_DONE,
        get(function, CXLDEV_REPORTS_PM_INIT) && has_initialised_pm(function));
}

/* The five channels of a direction are in the registers' order. A count sticks at the most that
 * fits. */
static uint64_t pack_credits(const uint32_t counts[CHANNEL_COUNT], enum direction direction)
{
    uint64_t packed = 0;

    for (unsigned i = 0; i < CHANNEL_COUNT / DIRECTION_COUNT; i++)
        packed |= min_u64(counts[flitsim_first_channel(direction) + i], flitsim_ones(CREDIT_BITS))
                  << CREDIT_BITS * i;
    return packed;
}

static void refresh_link_layer(struct function *function)
{
    const struct port *port = function->setup.port;
    const struct link_config *config = &port->link->config;
    enum direction inbound = flitsim_opposite(port->direction);
    uint32_t buffers[CHANNEL_COUNT];
    unsigned state = INIT_NOT_SENT;

    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        buffers[i] = (uint32_t)config->credits;
    if (port->phase == PORT_RUNNING)
        state = port->peer_announced ? INIT_DONE : INIT_SENT;
    set(function, LL_STATE, state);
    set(function, LL_WRAP, config->retry_buffer - 1);
    set(function, LL_PEER_WRAP, port->peer_announced ? config->retry_buffer - 1 : 0);
    set(function, LL_PEER_VERSION, port->peer_announced ? config->ends[inbound].version + 1 : 0);
    set(function, LL_RETRY_ENTRIES, port->retry.depth - port->retry.free_entries);
    set(function, LL_ADVERTISED_CREDITS, pack_credits(buffers, inbound));
    set(function, LL_OWED_CREDITS, pack_credits(port->credits.owed, inbound));
    set(function, LL_USABLE_CREDITS, pack_credits(port->credits.usable, port->direction));
}

static void refresh_ide(struct function *function)
{
    const struct port *port = function->setup.port;
    const struct ide *ide = port->ide;
    enum ide_state active = ide->mode == IDE_SKID ? IDE_SKIDS : IDE_CONTAINS;
    enum ide_state state = port->closed ? IDE_IS_OFF : active;

    set(function, IDE_RECEIVE_STATE, ide->receiver.error != IDE_NO_ERROR ? IDE_HAS_FAILED : state);
    set(function, IDE_TRANSMIT_STATE, state);
    set(function, IDE_REFRESH_NEEDED, KEY_REFRESH_FLITS);
    set(function, IDE_REFRESH_SET, KEY_REFRESH_FLITS);
    set(function, IDE_TRUNCATION_NEEDED, TRUNCATION_DELAY_FLITS);
    set(function, IDE_TRUNCATION_SET, TRUNCATION_DELAY_FLITS);
}

void flitsim_function_refresh(struct function *function, enum reg_block block)
{
    static void (*const sources[REG_BLOCK_COUNT])(struct function *) = {
        [REGS_PCIE] = refresh_pcie,
        [REGS_CXLDEV] = refresh_cxl_device,
        [REGS_CXLPORT] = refresh_cxl_port,
        [REGS_FLEXBUS] = refresh_flex_bus,
        [REGS_TEST] = flitsim_test_refresh,
        [REGS_LL] = refresh_link_layer,
        [REGS_IDE] = refresh_ide,
        [REGS_INJECT] = flitsim_injection_refresh,
        [REGS_DEVSTATUS] = flitsim_doorbell_refresh,
        [REGS_MBOX] = flitsim_doorbell_refresh,
        [REGS_MEMDEV] = flitsim_doorbell_refresh,
    };

    if (sources[block] != NULL && (function->is_bound || (block != REGS_LL && block != REGS_IDE)))
        sources[block](function);
}
