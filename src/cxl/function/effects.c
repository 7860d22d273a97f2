/* What the registers do to the model. */
#include "cxl/function/internal.h"

#define WIDE_PREFETCHABLE 0xCU /* a BAR's flags */
#define D3_HOT 3U
#define LEAST_TRUST 2U
#define MOST_SIZE_CODE 5U

static bool take(struct function *function, unsigned trigger)
{
    return flitsim_reg_take(&function->regs, trigger) != 0;
}

/* The transactor */

/* The end of each of PCIe's ranges. A reserved value counts as the default. */
static uint64_t timeout_ps(const struct function *function)
{
    static const uint64_t timeouts_ps[1U << FIELD_WIDTH(PCIE_TIMEOUT)] = {
        [0x1] = 100 * US, [0x2] = 10 * MS,   [0x5] = 55 * MS,     [0x6] = 210 * MS,
        [0x9] = 900 * MS, [0xA] = 3500 * MS, [0xD] = 13 * SECOND, [0xE] = 64 * SECOND,
    };
    uint64_t chosen_ps = timeouts_ps[get(function, PCIE_TIMEOUT)];

    if (get(function, PCIE_TIMEOUT_DISABLE))
        return NEVER;
    return chosen_ps != 0 ? chosen_ps : flitsim_io_defaults.timeout_ps;
}

static unsigned tag_bits(const struct function *function)
{
    if (get(function, PCIE_10_BIT_TAGS))
        return 10;
    return get(function, PCIE_8_BIT_TAGS) ? 8 : 5;
}

/* A root port's Bus Master Enable is about the requests that come up its link. */
static void govern_transactor(struct function *function)
{
    const struct function_setup *setup = &function->setup;
    struct io_settings *settings = &setup->transactor->settings;
    bool awake = get(function, POWER_STATE) == 0;
    bool master = awake && get(function, PCI_BUS_MASTER);
    bool has_window = awake && get(function, PCI_MEMORY_ENABLE) && setup->kind == FUNCTION_TYPE2;

    settings->bus_master = master || is_root(function);
    settings->relaxed_ordering = get(function, PCIE_RELAXED_ORDERING);
    settings->no_snoop = get(function, PCIE_NO_SNOOP);
    settings->ats = get(function, ATSCAP_ENABLE);
    settings->atomic_ops = get(function, PCIE_REQUESTS_ATOMICS);
    settings->tag_bits = tag_bits(function);
    settings->max_payload_bytes =
        128U << min_u64(get(function, PCIE_MAX_PAYLOAD), get(function, PCIE_MOST_PAYLOAD));
    settings->max_read_bytes = 128U << min_u64(get(function, PCIE_MAX_READ), MOST_SIZE_CODE);
    settings->timeout_ps = timeout_ps(function);
    settings->memory_base = get(function, ENDPOINT_BAR2) & ~BAR_FLAG_BITS;
    settings->memory_bytes = has_window ? setup->memory.capacity_bytes : 0;
    if (is_root(function) && master)
        settings->memory_bytes = setup->host_memory_bytes;
    flitsim_function_send_pending(function);
}

static void trim_bar(struct function *function, unsigned bar)
{
    uint64_t size_bytes = flitsim_function_bar_bytes(function, bar);

    set(function, bar, size_bytes > 0 ? (get(function, bar) & -size_bytes) | WIDE_PREFETCHABLE : 0);
}

static void obey_header(struct function *function)
{
    trim_bar(function, PCI_BAR0);
    trim_bar(function, ENDPOINT_BAR2);
    govern_transactor(function);
}

static void obey_rcrb(struct function *function)
{
    trim_bar(function, RCRB_MEMBAR0);
}

/* There is no D1 or D2. */
static void obey_power(struct function *function)
{
    if (get(function, POWER_STATE) != D3_HOT)
        set(function, POWER_STATE, 0);
    govern_transactor(function);
}

/* The link */

/* Software that knows nothing of CXL must not take a CXL link down (CXL 2.0 section 8.1.5.2). */
static unsigned holds_of(const struct function *bridge)
{
    bool is_masked = faces_down(bridge) && link_status(bridge).mode.protocols != 0;
    bool resets =
        get(bridge, BRIDGE_BUS_RESET) && (!is_masked || get(bridge, CXLPORT_UNMASK_RESET));
    bool disables =
        get(bridge, PCIE_LINK_DISABLE) && (!is_masked || get(bridge, CXLPORT_UNMASK_DISABLE));

    return (resets ? HOLD_HOT_RESET : 0) | (disables ? HOLD_DISABLE : 0) |
           (get(bridge, PCIE_POWER_OFF) ? HOLD_PERST : 0);
}

static void govern_holds(struct function *function)
{
    unsigned changed = function->holds ^ holds_of(function);

    function->holds ^= changed;
    if (function->hooks.govern_slot != NULL)
        function->hooks.govern_slot(function->hooks.part);
    if (!is_root(function))
        return;
    for (; changed != 0; changed &= changed - 1) {
        enum link_hold hold = changed & -changed;

        flitsim_link_hold(function->setup.port->link, hold, (function->holds & hold) != 0);
    }
}

static void obey_pcie(struct function *function)
{
    static const unsigned of_hot_plug[] = { PCIE_WATCH_BUTTON, PCIE_WATCH_PRESENCE, PCIE_WATCH_LINK,
                                            PCIE_SLOT_INTERRUPTS, PCIE_POWER_OFF };
    bool retrain = take(function, PCIE_RETRAIN) && faces_down(function);
    bool reset = take(function, PCIE_START_FLR) && get(function, PCIE_HAS_FLR);

    if (!faces_down(function))
        set(function, PCIE_LINK_DISABLE, 0);
    for (size_t i = 0; i < COUNT_OF(of_hot_plug) && !get(function, PCIE_HAS_HOT_PLUG); i++)
        set(function, of_hot_plug[i], 0);
    if (function->governs_link)
        flitsim_port_allow_l1(function->setup.port, get(function, PCIE_ASPM_L1));
    govern_holds(function);
    govern_transactor(function);
    if (retrain && function->governs_link)
        flitsim_link_retrain(function->setup.port->link);
    if (reset)
        flitsim_function_reset(function, RESETS_FUNCTION);
}

static void obey_arbmux(struct function *function)
{
    if (function->governs_link)
        flitsim_port_set_weights(function->setup.port, (unsigned)get(function, ARBMUX_IO_WEIGHT),
                                 (unsigned)get(function, ARBMUX_CACHEMEM_WEIGHT));
}

static void obey_mld(struct function *function)
{
    uint16_t lds = (uint16_t)flitsim_reg_take(&function->regs, MLD_HOT_RESET);

    if (lds != 0 && function->hooks.reset_lds != NULL)
        function->hooks.reset_lds(function->hooks.part, lds);
}

static void obey_aer(struct function *function)
{
    function->reported &= get(function, AER_UE_STATUS) | get(function, AER_CE_STATUS)
                                                             << FIRST_CORRECTABLE;
}

/* The cache and the memory */

/* The reserved level counts as no trust. */
static void obey_security(struct function *function)
{
    if (function->setup.trust != NULL)
        function->setup.trust(function->setup.router,
                              (unsigned)min_u64(get(function, SECURITY_TRUST), LEAST_TRUST));
}

static void govern_caching(struct function *function)
{
    bool enabled = get(function, CXLDEV_HAS_CACHE) && get(function, CXLDEV_CACHE_ENABLE);
    bool disabled = get(function, CXLDEV_DISABLE_CACHING);

    if (enabled && !disabled)
        set(function, CXLDEV_CACHE_INVALID, 0);
    if (function->hooks.govern_cache != NULL)
        function->hooks.govern_cache(function->hooks.part, enabled, disabled);
}

static void start_write_back(struct function *function)
{
    set(function, CXLDEV_CACHE_INVALID, 0);
    if (function->hooks.start_write_back != NULL)
        function->hooks.start_write_back(function->hooks.part);
    else
        flitsim_function_end_write_back(function);
}

static void start_cxl_reset(struct function *function)
{
    function->in_cxl_reset = true;
    function->clears_memory =
        get(function, CXLDEV_CLEAR_ON_RESET) && get(function, CXLDEV_CAN_CLEAR);
    set(function, CXLDEV_RESET_DONE, 0);
    set(function, CXLDEV_RESET_ERROR, 0);
    if (function->hooks.start_cxl_reset != NULL)
        function->hooks.start_cxl_reset(function->hooks.part, function->clears_memory);
    else
        flitsim_function_end_cxl_reset(function, false);
}

static void obey_cxl_device(struct function *function)
{
    bool write_back = take(function, CXLDEV_START_WRITE_BACK);
    bool reset = take(function, CXLDEV_START_RESET);

    flitsim_regs_lock(&function->regs, REGS_CXLDEV, 0, get(function, CXLDEV_LOCK));
    govern_caching(function);
    flitsim_function_decode(function);
    if (write_back && get(function, CXLDEV_HAS_WRITE_BACK))
        start_write_back(function);
    if (reset && !function->in_cxl_reset)
        start_cxl_reset(function);
}

void flitsim_function_obey(struct function *function, enum reg_block block)
{
    static void (*const effects[REG_BLOCK_COUNT])(struct function *) = {
        [REGS_PCI] = obey_header,
        [REGS_ENDPOINT] = obey_header,
        [REGS_BRIDGE] = govern_holds,
        [REGS_PCIE] = obey_pcie,
        [REGS_POWER] = obey_power,
        [REGS_MSIX] = flitsim_function_send_pending,
        [REGS_VECTOR] = flitsim_function_send_pending,
        [REGS_AER] = obey_aer,
        [REGS_ATSCAP] = govern_transactor,
        [REGS_CXLDEV] = obey_cxl_device,
        [REGS_CXLPORT] = govern_holds,
        [REGS_RCRB] = obey_rcrb,
        [REGS_SECURITY] = obey_security,
        [REGS_HDM] = flitsim_function_decode,
        [REGS_DECODER] = flitsim_function_commit,
        [REGS_MLD] = obey_mld,
        [REGS_TESTCAP] = flitsim_test_obey_dvsec,
        [REGS_TEST] = flitsim_test_obey,
        [REGS_INJECT] = flitsim_injection_obey,
        [REGS_ARBMUX] = obey_arbmux,
        [REGS_MBOX] = flitsim_doorbell_obey,
    };

    if (effects[block] != NULL)
        effects[block](function);
}
