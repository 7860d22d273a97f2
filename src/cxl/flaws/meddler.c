#include "cxl/flaws/meddler.h"

/* The logical devices of an MLD share a port. */
static bool is_its_own(const struct meddler *meddler, const struct tlp *tlp)
{
    const struct function_setup *setup = &meddler->function->setup;

    return setup->ld_count == 0 || flitsim_prefix_ld_id(tlp->prefix) == setup->ld_id;
}

static bool see_inbound(struct io_filter *filter, struct io_parcel *parcel)
{
    struct meddler *meddler = CONTAINER_OF(filter, struct meddler, filter);

    return meddler->inbound == NULL || !is_its_own(meddler, &parcel->tlp) ||
           meddler->inbound(meddler, &parcel->tlp);
}

static bool see_outbound(struct io_filter *filter, struct io_parcel *parcel)
{
    struct meddler *meddler = CONTAINER_OF(filter, struct meddler, filter);

    return meddler->outbound == NULL || !is_its_own(meddler, &parcel->tlp) ||
           meddler->outbound(meddler, &parcel->tlp);
}

static bool see_inbound_message(struct port_filter *filter, struct parcel *parcel)
{
    struct meddler *meddler = CONTAINER_OF(filter, struct meddler, port_filter);

    return meddler->inbound_message == NULL || meddler->inbound_message(meddler, &parcel->message);
}

static bool see_outbound_message(struct port_filter *filter, struct parcel *parcel)
{
    struct meddler *meddler = CONTAINER_OF(filter, struct meddler, port_filter);

    return meddler->outbound_message == NULL ||
           meddler->outbound_message(meddler, &parcel->message);
}

static void see_link(struct io_service *service, bool active)
{
    struct meddler *meddler = CONTAINER_OF(service, struct meddler, service);

    if (!active && meddler->link_lost != NULL)
        meddler->link_lost(meddler);
}

bool flitsim_meddle(struct function *function, struct meddler how)
{
    struct transactor *transactor = function->setup.transactor;
    struct meddler *meddler = ARENA_NEW(&transactor->sim->arena, struct meddler);

    if (meddler == NULL)
        return false;
    *meddler = how;
    meddler->function = function;
    meddler->filter = (struct io_filter){ .inbound = see_inbound, .outbound = see_outbound };
    meddler->service.link_changed = see_link;
    flitsim_io_add_filter(transactor->port, &meddler->filter);
    flitsim_io_add_service(transactor, &meddler->service);
    if (how.inbound_message != NULL || how.outbound_message != NULL) {
        meddler->port_filter = (struct port_filter){ .inbound = see_inbound_message,
                                                     .outbound = see_outbound_message };
        flitsim_port_add_filter(function->setup.port, &meddler->port_filter);
    }
    return true;
}

/* Requests for registers */

/* Those for the downstream ports of a switch come in as type 1. */
static bool is_config_for(const struct function *function, const struct tlp_header *request)
{
    enum tlp_opcode kind = flitsim_tlp_kind(request);
    unsigned number = function->setup.slot;

    if (function->setup.kind != FUNCTION_DOWNSTREAM_PORT)
        return kind == TLP_CFG_RD0 || kind == TLP_CFG_WR0;
    return (kind == TLP_CFG_RD1 || kind == TLP_CFG_WR1) &&
           flitsim_tlp_get(request, TLP_TARGET) ==
               flitsim_pci_id((unsigned)flitsim_reg_get(&function->regs, BRIDGE_PRIMARY_BUS),
                              number % 32, number / 32);
}

static uint64_t base_of(const struct function *function, enum reg_space space)
{
    bool is_behind_rcrb = space == SPACE_COMPONENT && (function->traits & TRAIT_RESTRICTED);

    if (space == SPACE_RCRB)
        return function->rcrb_base;
    return flitsim_reg_get(&function->regs, is_behind_rcrb ? RCRB_MEMBAR0 : PCI_BAR0) &
           ~BAR_FLAG_BITS;
}

bool flitsim_is_request_for(const struct function *function, const struct tlp_header *request,
                            enum reg_space space, unsigned field)
{
    uint64_t offset = 0;

    if (space == SPACE_CONFIG && is_config_for(function, request))
        offset = flitsim_tlp_get(request, TLP_REGISTER) * DW_BYTES;
    else if (space != SPACE_CONFIG && flitsim_tlp_form(request) == FORM_MEMORY)
        offset = flitsim_tlp_address(request) - base_of(function, space);
    else
        return false;
    if (offset >= 2 * COMPONENT_SPACE_BYTES)
        return false;
    if (REG_BLOCK(field) == REGS_SPACE)
        return offset == REG_OFFSET(field) + (space == SPACE_BAR0 ? DEVICE_REGISTERS_OFFSET : 0);

    struct reg_spot spot = flitsim_layout_spot(function->traits, space, (unsigned)offset);

    return spot.block == REG_BLOCK(field) && spot.offset == REG_OFFSET(field);
}

bool flitsim_sets_bit(const struct function *function, const struct tlp *request, unsigned field)
{
    unsigned bit = REG_BIT(field) % 32;

    return flitsim_tlp_has_data(&request->header) &&
           flitsim_is_request_for(function, &request->header, SPACE_CONFIG, field) &&
           (flitsim_tlp_enables(&request->header, 0) >> bit / 8 & 1) &&
           (flitsim_load_le32(request->payload) >> bit & 1);
}

void flitsim_replace_field(struct tlp *tlp, unsigned field, uint32_t value)
{
    unsigned lsb = REG_BIT(field) % 32;
    uint32_t mask = (uint32_t)(flitsim_ones(FIELD_WIDTH(field)) << lsb);

    flitsim_store_le32(tlp->payload, (flitsim_load_le32(tlp->payload) & ~mask) | value << lsb);
}
