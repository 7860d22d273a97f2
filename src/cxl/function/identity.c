/* What a function is: its traits, and the fields that hardware initialises. */
#include "cxl/function/internal.h"

#define FIRST_DEVICE_ID 0xC000U
#define ANY_L1_EXIT 7U
#define CXL_RESET_WITHIN_100_S 4U

static struct abilities abilities_of(const struct function *function)
{
    const struct port *port = function->setup.port;

    return port->link->config.ends[port->direction];
}

unsigned flitsim_flex_bus_mode(struct abilities abilities, bool sync_header_bypass)
{
    if (abilities.protocols == 0)
        return 0;
    return FLEX_IO | (abilities.protocols & PROTOCOL_CACHE ? FLEX_CACHE : 0) |
           (abilities.protocols & PROTOCOL_MEM ? FLEX_MEM : 0) |
           (sync_header_bypass ? FLEX_SYNC_BYPASS : 0) |
           (abilities.version == CXL_2_0 ? FLEX_CXL_2_0 : 0) |
           (abilities.multi_logical ? FLEX_MLD : 0);
}

unsigned flitsim_speed_code(uint64_t transfers_per_s)
{
    uint64_t gt_per_s = transfers_per_s / 1000000000;

    return gt_per_s < 4 ? 1 : log2_u64(gt_per_s);
}

uint64_t flitsim_function_bar_bytes(const struct function *function, unsigned bar)
{
    if (bar == RCRB_MEMBAR0)
        return COMPONENT_SPACE_BYTES;
    if (bar == ENDPOINT_BAR2)
        return function->setup.kind == FUNCTION_TYPE2
                   ? next_power_of_two(function->setup.memory.capacity_bytes)
                   : 0;
    if (!(function->traits & TRAIT_INTERRUPTS))
        return function->traits & TRAIT_2_0 ? COMPONENT_SPACE_BYTES : 0;
    return 2 * COMPONENT_SPACE_BYTES;
}

/* A 1.1 device decodes by its DVSEC's range. A root port has a decoder whatever its version. */
static unsigned traits_of(const struct function_setup *setup, struct abilities abilities)
{
    static const unsigned of_ports[] = {
        [FUNCTION_ROOT_PORT] = TRAIT_BRIDGE | TRAIT_FACES_DOWN | TRAIT_ROOT,
        [FUNCTION_UPSTREAM_PORT] = TRAIT_BRIDGE,
        [FUNCTION_DOWNSTREAM_PORT] = TRAIT_BRIDGE | TRAIT_FACES_DOWN | TRAIT_INTERRUPTS,
        [FUNCTION_HOST_BRIDGE] = TRAIT_BRIDGE,
    };
    bool is_device = of_ports[setup->kind] == 0;
    bool is_cxl = abilities.protocols != 0;
    bool is_2_0 = is_cxl && abilities.version == CXL_2_0;
    bool is_managers = setup->ld_count > 0 && setup->ld_id == MANAGER_LD_ID;
    bool decodes = (abilities.protocols & PROTOCOL_MEM) && !is_managers &&
                   setup->kind != FUNCTION_DOWNSTREAM_PORT &&
                   (is_2_0 || setup->kind == FUNCTION_ROOT_PORT);

    return (is_device ? TRAIT_INTERRUPTS : of_ports[setup->kind]) | (is_cxl ? TRAIT_CXL : 0) |
           (is_2_0 ? TRAIT_2_0 : 0) | (decodes ? TRAIT_DECODER : 0) |
           (is_cxl && setup->mailbox != NULL ? TRAIT_MAILBOX : 0) | (is_managers ? TRAIT_MLD : 0) |
           (is_device && is_cxl && setup->ld_count == 0 && !setup->lacks_tests ? TRAIT_TESTS : 0) |
           (is_device && setup->io.dtlb_entries > 0 ? TRAIT_ATS : 0);
}

static enum pcie_type pcie_type_of(const struct function *function)
{
    if (!is_bridge(function))
        return function->traits & TRAIT_RESTRICTED ? PCIE_INTEGRATED : PCIE_ENDPOINT;
    if (is_root(function))
        return PCIE_ROOT_PORT;
    return faces_down(function) ? PCIE_DOWNSTREAM_PORT : PCIE_UPSTREAM_PORT;
}

static void set_all(struct function *function, unsigned field)
{
    set(function, field, flitsim_ones(FIELD_WIDTH(field)));
}

static void identify_slot(struct function *bridge)
{
    unsigned slot = bridge->setup.slot;

    set(bridge, PCIE_HAS_SLOT, 1);
    set_all(bridge, PCIE_REPORTS_LINK);
    set(bridge, PCIE_PORT_NUMBER, slot & flitsim_ones(FIELD_WIDTH(PCIE_PORT_NUMBER)));
    set(bridge, PCIE_SLOT_NUMBER, slot & flitsim_ones(FIELD_WIDTH(PCIE_SLOT_NUMBER)));
    if (is_root(bridge))
        return;
    set(bridge, PCI_MULTI_FUNCTION, 1);
    set_all(bridge, PCIE_HAS_BUTTON_AND_POWER);
    set_all(bridge, PCIE_HAS_HOT_PLUG);
    set(bridge, PCIE_NO_COMMAND_COMPLETED, 1);
}

static void identify_pcie(struct function *function)
{
    static const uint32_t classes[] = {
        [FUNCTION_PCIE] = CLASS_CODE_ETHERNET,
        [FUNCTION_TYPE1] = CLASS_CODE_ACCELERATOR,
        [FUNCTION_TYPE2] = CLASS_CODE_ACCELERATOR,
        [FUNCTION_TYPE3] = CLASS_CODE_CXL_MEMORY,
    };
    const struct function_setup *setup = &function->setup;

    set(function, PCI_DEVICE, FIRST_DEVICE_ID + setup->kind);
    set(function, PCI_CLASS, is_bridge(function) ? CLASS_CODE_BRIDGE : classes[setup->kind]);
    set(function, PCI_HEADER_TYPE, is_bridge(function));
    set(function, PCIE_TYPE, pcie_type_of(function));
    set(function, PCIE_MOST_PAYLOAD, log2_u64(setup->io.max_payload_bytes / 128));
    set(function, PCIE_ROUTES_ATOMICS, is_bridge(function) && !is_root(function));
    set(function, SERIAL_NUMBER, setup->serial_number);
    if (is_root(function) || setup->kind == FUNCTION_TYPE2)
        set_all(function, PCIE_COMPLETES_ATOMICS);
    if (faces_down(function))
        identify_slot(function);
    if (!is_bridge(function)) {
        set(function, PCIE_HAS_FLR, 1);
        set(function, PCIE_TOLERATED_L1_EXIT, ANY_L1_EXIT);
    }
}

void flitsim_function_identify_link(struct function *function)
{
    const struct port *port = function->setup.port;
    const struct link_config *link = &port->link->config;
    struct abilities abilities = abilities_of(function);
    unsigned speed = flitsim_speed_code(link->transfers_per_s);

    function->traits &= ~(unsigned)TRAIT_IDE;
    function->traits |= port->ide != NULL ? TRAIT_IDE : 0;
    set(function, PCIE_MOST_SPEED, speed);
    set(function, PCIE_TARGET_SPEED, speed);
    set(function, PCIE_SPEEDS, flitsim_ones(speed));
    set(function, PCIE_MOST_WIDTH, link->lanes);
    set(function, FLEXBUS_ABLE, flitsim_flex_bus_mode(abilities, false));
    set(function, FLEXBUS_OFFERED, flitsim_flex_bus_mode(abilities, link->sync_header_bypass));
    set(function, LL_NO_MULTI_HEADER, !link->multi_header);
}

static void identify_cxl_port(struct function *function)
{
    bool is_2_0 = function->traits & TRAIT_2_0;

    set(function, RCRB_PCIE_TYPE,
        faces_down(function) ? pcie_type_of(function) : PCIE_UPSTREAM_PORT);
    set(function, LL_VERSION, is_2_0 ? 2 : 1);
    set(function, HDM_DECODER_COUNT, flitsim_hdm_count_code(function->route_count));
    if (is_bridge(function))
        set(function, HDM_TARGET_COUNT, is_root(function) ? 1 : MOST_TARGETS);
    else
        set_all(function, HDM_MORE_WAYS);
    set(function, LOCATOR_KIND, is_2_0 ? LOCATED_COMPONENT : 0);
    if (function->traits & TRAIT_MAILBOX) {
        set(function, LOCATOR_SECOND_KIND, LOCATED_DEVICE);
        set(function, LOCATOR_SECOND_OFFSET, DEVICE_REGISTERS_OFFSET / COMPONENT_SPACE_BYTES);
    }
}

/* The size is rounded up, to at most 255 units. */
static void identify_cache(struct function *function)
{
    uint64_t size_bytes = function->setup.cache_bytes;
    uint64_t unit_bytes =
        size_bytes < 16 * MIB - 64 * KIB && size_bytes % MIB != 0 ? 64 * KIB : MIB;

    set(function, CXLDEV_HAS_CACHE, 1);
    if (!(function->traits & TRAIT_2_0))
        return;
    set(function, CXLDEV_HAS_WRITE_BACK, 1);
    set(function, CXLDEV_CACHE_UNIT, unit_bytes == MIB ? 2 : 1);
    set(function, CXLDEV_CACHE_SIZE, min_u64(round_up(size_bytes, unit_bytes) / unit_bytes, 255));
}

/* Volatile; non-volatile; or, for some of each, "see CDAT". */
static unsigned media_code(const struct memory_rating *memory)
{
    if (memory->persistent_bytes == 0)
        return 0;
    return memory->persistent_bytes == memory->capacity_bytes ? 1 : 2;
}

/* The size is rounded up to what a decoder can cover. */
static void identify_memory(struct function *function)
{
    const struct memory_rating *memory = &function->setup.memory;
    uint64_t size_bytes = round_up(memory->capacity_bytes, DECODER_ALIGNMENT_BYTES);

    set(function, CXLDEV_HAS_MEM, 1);
    set(function, CXLDEV_INITIALISES_MEM, 1);
    set(function, CXLDEV_RANGES, 1);
    set(function, CXLDEV_CAN_CLEAR, (function->traits & TRAIT_2_0) != 0);
    set(function, CXLDEV_RANGE_VALID, 1);
    set(function, CXLDEV_MEDIA, media_code(memory));
    set(function, CXLDEV_SIZE_HIGH, size_bytes >> 32);
    set(function, CXLDEV_SIZE_LOW, (uint32_t)size_bytes / DECODER_ALIGNMENT_BYTES);
}

static void identify_flush(struct function *function)
{
    const struct function_setup *setup = &function->setup;
    struct gpf_time time =
        flitsim_gpf_time(setup->memory.persistent_bytes > 0 ? setup->memory.drain_ps : 0);

    set(function, DEVGPF_PHASE2_BASE, time.base);
    set(function, DEVGPF_PHASE2_SCALE, time.scale);
    set(function, DEVGPF_PHASE2_POWER, setup->flush_power_mw);
}

void flitsim_function_identify(struct function *function)
{
    struct abilities abilities = abilities_of(function);

    function->traits = traits_of(&function->setup, abilities);
    identify_pcie(function);
    flitsim_function_identify_link(function);
    if (function->traits & TRAIT_CXL)
        identify_cxl_port(function);
    if (is_bridge(function))
        return;
    set(function, CXLDEV_IS_LD, function->setup.ld_count > 0);
    set(function, MLD_LD_COUNT, function->setup.ld_count);
    if (function->traits & TRAIT_2_0) {
        set(function, CXLDEV_HAS_RESET, 1);
        set(function, CXLDEV_REPORTS_PM_INIT, 1);
        set(function, CXLDEV_RESET_TIMEOUT, CXL_RESET_WITHIN_100_S);
        identify_flush(function);
    }
    if (abilities.protocols & PROTOCOL_CACHE)
        identify_cache(function);
    if (abilities.protocols & PROTOCOL_MEM)
        identify_memory(function);
    flitsim_test_identify(function);
}

void flitsim_function_resize(struct function *function, uint64_t capacity_bytes,
                             uint64_t persistent_bytes)
{
    function->setup.memory.capacity_bytes = capacity_bytes;
    function->setup.memory.persistent_bytes = persistent_bytes;
    flitsim_function_identify(function);
}

void flitsim_function_follow_mode(struct function *function)
{
    struct abilities mode = link_status(function).mode;
    bool restricted = mode.protocols != 0 && mode.version == CXL_1_1;

    function->traits &= ~(unsigned)TRAIT_RESTRICTED;
    function->traits |= restricted ? TRAIT_RESTRICTED : 0;
    if (!is_bridge(function)) {
        set(function, PCIE_TYPE, pcie_type_of(function));
        set(function, PCIE_TOLERATED_L1_EXIT, restricted ? 0 : ANY_L1_EXIT);
    }
}
