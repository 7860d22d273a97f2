/* The requests for a function's registers: which are its own, and how they are performed. */
#include "cxl/function/internal.h"

#define MOST_ACCESS_BYTES 8U

struct target {
    enum reg_space space;
    unsigned offset;
};

/* Decoding */

static bool is_in_bar(const struct function *function, unsigned bar, uint64_t address,
                      struct target *target)
{
    uint64_t offset = address - (get(function, bar) & ~BAR_FLAG_BITS);

    *target = (struct target){ offset < COMPONENT_SPACE_BYTES ? SPACE_COMPONENT : SPACE_BAR0,
                               (unsigned)offset };
    return offset < flitsim_function_bar_bytes(function, bar);
}

/* 0 while it has none. */
static uint64_t rcrb_base(const struct function *function)
{
    if (!(function->traits & TRAIT_RESTRICTED))
        return 0;
    if (!faces_down(function))
        return function->rcrb_base;
    return get(function, CXLPORT_RCRB_ENABLE) * get(function, CXLPORT_RCRB_BASE) * 2 * RCRB_BYTES;
}

static bool decodes_memory(const struct function *function)
{
    return get(function, PCI_MEMORY_ENABLE) && get(function, POWER_STATE) == 0;
}

static bool is_in_test_space(const struct function *function, uint64_t address,
                             struct target *target)
{
    uint64_t base = get(function, TESTCAP_BASE) & ~BAR_FLAG_BITS;

    *target = (struct target){ SPACE_TEST, (unsigned)(address - base) };
    return base != 0 && address - base < TEST_SPACE_BYTES;
}

static bool find_in_memory(const struct function *function, uint64_t address, struct target *target)
{
    uint64_t rcrb = rcrb_base(function);

    if (rcrb != 0 && address - rcrb < RCRB_BYTES) {
        *target = (struct target){ SPACE_RCRB, (unsigned)(address - rcrb) };
        return true;
    }
    if (rcrb != 0 && get(function, RCRB_MEMORY_ENABLE) &&
        is_in_bar(function, RCRB_MEMBAR0, address, target))
        return true;
    if (!decodes_memory(function))
        return false;
    if (!is_in_bar(function, PCI_BAR0, address, target))
        return is_in_test_space(function, address, target);
    if (!(function->traits & TRAIT_2_0))
        target->space = SPACE_BAR0; /* which is empty where the component registers would be */
    return true;
}

static bool find_target(const struct function *function, const struct tlp_header *request,
                        struct target *target)
{
    enum tlp_opcode kind = flitsim_tlp_kind(request);

    if (kind == TLP_MRD || kind == TLP_MWR)
        return flitsim_tlp_get(request, TLP_AT) == AT_UNTRANSLATED &&
               find_in_memory(function, flitsim_tlp_address(request), target);
    if (kind != TLP_CFG_RD0 && kind != TLP_CFG_WR0)
        return false;

    uint64_t id = flitsim_tlp_get(request, TLP_TARGET);

    *target = (struct target){ SPACE_CONFIG,
                               (unsigned)flitsim_tlp_get(request, TLP_REGISTER) * DW_BYTES };
    if (is_root(function))
        return id == function->setup.id;
    return faces_down(function) || id % 8 == 0; /* a switch picks among its ports */
}

bool flitsim_function_claims(const struct function *function, const struct tlp_header *request)
{
    struct target target;

    return find_target(function, request, &target);
}

/* At the far end of a link there is only device 0. */
static bool forwards_id(const struct function *bridge, uint64_t id)
{
    if (flitsim_bridge_adjoins(bridge, id))
        return id >> 8 != 0 && (!faces_down(bridge) || id / 8 % 32 == 0);
    return id >> 8 > get(bridge, BRIDGE_SECONDARY_BUS) &&
           id >> 8 <= get(bridge, BRIDGE_SUBORDINATE_BUS);
}

static bool forwards_address(const struct function *bridge, uint64_t address)
{
    uint64_t base = get(bridge, BRIDGE_BASE_HIGH) << 32 | get(bridge, BRIDGE_BASE_LOW) * MIB;
    uint64_t limit = get(bridge, BRIDGE_LIMIT_HIGH) << 32 | get(bridge, BRIDGE_LIMIT_LOW) * MIB;
    bool is_prefetchable = address >= base && address <= limit + (MIB - 1);
    bool is_plain = address / MIB >= get(bridge, BRIDGE_MEMORY_BASE) &&
                    address / MIB <= get(bridge, BRIDGE_MEMORY_LIMIT);

    if (rcrb_base(bridge) != 0 && address - rcrb_base(bridge) - RCRB_BYTES < RCRB_BYTES)
        return true;
    return decodes_memory(bridge) && (is_prefetchable || is_plain);
}

bool flitsim_bridge_forwards(const struct function *bridge, const struct tlp_header *header)
{
    switch (flitsim_tlp_form(header)) {
    case FORM_MEMORY:
        return forwards_address(bridge, flitsim_tlp_address(header));
    case FORM_CONFIG:
        return forwards_id(bridge, flitsim_tlp_get(header, TLP_TARGET));
    case FORM_COMPLETION:
        return forwards_id(bridge, flitsim_tlp_get(header, CPL_REQUESTER));
    case FORM_MESSAGE:
        return flitsim_tlp_routing(header) == ROUTE_BY_ID &&
               forwards_id(bridge, flitsim_tlp_get(header, TLP_TARGET));
    default:
        return false;
    }
}

/* Performing */

static uint8_t *payload_at(const struct function *function, struct reg_spot spot)
{
    bool is_payload = spot.block == REGS_MBOX && spot.offset >= MBOX_PAYLOAD_OFFSET;

    return is_payload ? function->payload + (spot.offset - MBOX_PAYLOAD_OFFSET) : NULL;
}

/* The table has room for more decoders than a function may have. */
static struct reg_spot spot_of(const struct function *function, struct target target)
{
    struct reg_spot spot = flitsim_layout_spot(function->traits, target.space, target.offset);

    if (spot.block == REGS_DECODER &&
        spot.offset / flitsim_reg_blocks[REGS_DECODER].size_bytes >= function->route_count)
        spot.block = REG_BLOCK_COUNT;
    return spot;
}

static bool is_overlaid(const struct function *function, struct target target, unsigned enables,
                        uint32_t *value)
{
    struct register_overlay *overlay = function->overlay;

    return overlay != NULL && overlay->access(overlay, target.space, target.offset, enables, value);
}

static uint32_t read_dw(struct function *function, struct target target)
{
    struct reg_spot spot = spot_of(function, target);
    uint32_t value = flitsim_layout_list_bits(function->traits, target.space, target.offset);
    const uint8_t *payload = payload_at(function, spot);

    if (payload != NULL)
        return flitsim_load_le32(payload);
    if (spot.block == REG_BLOCK_COUNT)
        return value;
    flitsim_function_refresh(function, spot.block);
    return value | flitsim_regs_read(&function->regs, spot.block, spot.offset);
}

static void write_dw(struct function *function, struct target target, const uint8_t *bytes,
                     unsigned enables)
{
    struct reg_spot spot = spot_of(function, target);
    uint8_t *payload = payload_at(function, spot);

    if (spot.block == REG_BLOCK_COUNT)
        return;
    if (payload != NULL) {
        for (unsigned byte = 0; byte < DW_BYTES; byte++)
            if ((enables >> byte & 1) && !get(function, MBOX_DOORBELL))
                payload[byte] = bytes[byte];
        return;
    }
    flitsim_regs_write(&function->regs, spot.block, spot.offset, flitsim_load_le32(bytes), enables);
    if (spot.block == REGS_DOE)
        flitsim_doe_written(function, spot.offset);
    else
        flitsim_function_obey(function, spot.block);
}

void flitsim_function_perform(struct function *function, const struct tlp_header *request,
                              uint8_t *data)
{
    size_t size_bytes = flitsim_tlp_length_bytes(request);
    struct target target = { 0 };
    bool is_own = find_target(function, request, &target);
    bool is_write = flitsim_tlp_has_data(request);

    assert(is_own && size_bytes <= MOST_ACCESS_BYTES);
    for (size_t at = 0; at < size_bytes; at += DW_BYTES, target.offset += DW_BYTES) {
        unsigned enables = is_write ? flitsim_tlp_enables(request, at / DW_BYTES) : 0;
        uint32_t value = is_write ? flitsim_load_le32(data + at) : read_dw(function, target);

        if (!is_write) {
            (void)is_overlaid(function, target, 0, &value);
            flitsim_store_le32(data + at, value);
        } else if (enables != 0 && !is_overlaid(function, target, enables, &value)) {
            write_dw(function, target, data + at, enables);
        }
    }
}

/* What comes over the link */

static bool take_at_root(struct function *root, struct io_parcel *parcel)
{
    const struct tlp_header *header = &parcel->tlp.header;
    bool is_interrupt =
        flitsim_tlp_kind(header) == TLP_MWR && get(root, PCI_BUS_MASTER) &&
        flitsim_tlp_address(header) - root->setup.interrupt_address < INTERRUPT_RANGE_BYTES;

    if (!is_interrupt && !flitsim_root_hear_message(root, header))
        return false;
    if (is_interrupt && root->listener.interrupt != NULL)
        root->listener.interrupt(root->listener.software, flitsim_tlp_address(header),
                                 flitsim_load_le32(parcel->tlp.payload));
    flitsim_io_release(root->setup.transactor->port, parcel);
    return true;
}

/* A device learns its ID from each config write, and where its RCRB is from the first memory read
 * after a reset (CXL 2.0 section 8.2.1.2). */
static void learn_from(struct function *device, const struct tlp_header *request)
{
    enum tlp_opcode kind = flitsim_tlp_kind(request);

    if (kind == TLP_CFG_WR0 && flitsim_function_claims(device, request))
        device->setup.transactor->settings.id = (uint16_t)flitsim_tlp_get(request, TLP_TARGET);
    if (kind == TLP_MRD && (device->traits & TRAIT_RESTRICTED) && !is_bridge(device) &&
        device->rcrb_base == 0)
        device->rcrb_base = flitsim_tlp_address(request) / RCRB_BYTES * RCRB_BYTES;
}

/* Whether test software steers injection by such requests. */
static bool is_for_steering(const struct function *function, const struct tlp_header *request)
{
    struct target target = { 0 };

    (void)find_target(function, request, &target);
    return target.space == SPACE_CONFIG || target.space == SPACE_TEST ||
           spot_of(function, target).block == REGS_INJECT;
}

bool flitsim_function_take(struct io_service *service, struct io_parcel *parcel)
{
    struct function *function = CONTAINER_OF(service, struct function, service);
    struct transactor *transactor = function->setup.transactor;
    const struct tlp_header *request = &parcel->tlp.header;
    enum completion_status status = CPL_SUCCESS;

    if (is_root(function))
        return take_at_root(function, parcel);
    learn_from(function, request);
    if (!flitsim_function_claims(function, request))
        return false;

    if (flitsim_tlp_length_bytes(request) > MOST_ACCESS_BYTES) {
        flitsim_io_error(transactor, IO_COMPLETER_ABORT, request);
        status = CPL_ABORT;
    } else if (flitsim_tlp_has_data(request) && flitsim_tlp_get(request, TLP_EP)) {
        flitsim_io_error(transactor, IO_POISONED_TLP, request);
        status = CPL_UNSUPPORTED;
    } else {
        flitsim_function_perform(function, request, parcel->tlp.payload);
    }

    bool has_read = status == CPL_SUCCESS && !flitsim_tlp_has_data(request);

    function->injector.spares = function->injector.armed != 0 && is_for_steering(function, request);
    if (flitsim_tlp_class(request) == POSTED)
        flitsim_io_release(transactor->port, parcel);
    else
        flitsim_io_answer(transactor, parcel, status, has_read ? parcel->tlp.payload : NULL,
                          now_ps(function) + function->setup.latency_ps);
    function->injector.spares = false;
    return true;
}
