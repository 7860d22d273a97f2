/* How CXL.io crosses a switch: down by the bus numbers and windows of its bridges, and all else up.
 * A TLP keeps its credits until the next link has delivered it. */
#include "cxl/switch/internal.h"

#define DEVICES_PER_BUS 32U

struct open_tlp {
    struct fifo_node node;
    struct tlp_header header;
};

static struct transactor *transactor_of(const struct function *function)
{
    return function->setup.transactor;
}

static bool ends_at_receiver(const struct tlp_header *header)
{
    return flitsim_tlp_form(header) == FORM_MESSAGE &&
           (flitsim_tlp_routing(header) >= ROUTE_BROADCAST || flitsim_is_mctp_packet(header));
}

static void relay(struct switch_port *from, struct switch_port *to, struct io_parcel *parcel,
                  uint32_t prefix)
{
    uint64_t ready_ps = flitsim_switch_exit_ps(from->owner);

    from->owner->stats.tlps++;
    parcel->tlp.prefix = prefix;
    flitsim_journey_mark(&parcel->journey, STAGE_SWITCHES, ready_ps);
    flitsim_io_relay(from->port->io, to->port->io, parcel, ready_ps);
}

/* As for a link that is down, this is no error of the port's. */
static void turn_back(struct transactor *transactor, struct io_parcel *parcel)
{
    if (flitsim_tlp_class(&parcel->tlp.header) == NON_POSTED)
        flitsim_io_answer(transactor, parcel, CPL_UNSUPPORTED, NULL, flitsim_now(transactor->sim));
    else
        flitsim_io_release(transactor->port, parcel);
}

/* The requests that a vPPB must answer if its device goes */

static void note_request(struct vppb *vppb, const struct tlp_header *header)
{
    struct cxl_switch *sw = vppb->vcs->port->owner;
    struct open_tlp *open = flitsim_pool_take(&sw->open_tlps);

    if (open == NULL) {
        flitsim_halt_memory(sw->fabric->sim);
        return;
    }
    open->header = *header;
    flitsim_fifo_push(&vppb->open_tlps, &open->node);
}

static void note_completion(struct vppb *vppb, const struct tlp_header *header)
{
    struct fifo passed = { 0 };

    while (!flitsim_fifo_empty(&vppb->open_tlps)) {
        struct open_tlp *open = FIFO_POP(&vppb->open_tlps, struct open_tlp);

        if (flitsim_tlp_tag(&open->header) == flitsim_tlp_tag(header)) {
            flitsim_pool_give(&vppb->vcs->port->owner->open_tlps, open);
            break;
        }
        flitsim_fifo_push(&passed, &open->node);
    }
    flitsim_fifo_prepend(&vppb->open_tlps, &passed);
}

void flitsim_vppb_end_tlps(struct vppb *vppb)
{
    struct cxl_switch *sw = vppb->vcs->port->owner;
    struct transactor *transactor = transactor_of(vppb->function);

    while (!flitsim_fifo_empty(&vppb->open_tlps)) {
        struct open_tlp *open = FIFO_POP(&vppb->open_tlps, struct open_tlp);
        struct io_parcel *answer = flitsim_io_parcel_new(
            transactor->port, flitsim_tlp_completion(&open->header, CPL_UNSUPPORTED, 0, 0));

        flitsim_pool_give(&sw->open_tlps, open);
        if (answer != NULL)
            flitsim_io_post(transactor, answer, flitsim_switch_exit_ps(sw));
    }
}

/* Down */

static bool is_type1(const struct tlp_header *header)
{
    return flitsim_tlp_kind(header) == TLP_CFG_RD1 || flitsim_tlp_kind(header) == TLP_CFG_WR1;
}

/* Makes a config request one of type 0 if it is for the bus below the bridge. */
static bool reaches_its_bus(const struct function *bridge, struct tlp_header *header)
{
    if (!is_type1(header) || !flitsim_bridge_adjoins(bridge, flitsim_tlp_get(header, TLP_TARGET)))
        return false;
    flitsim_tlp_set(header, TLP_OPCODE, flitsim_tlp_has_data(header) ? TLP_CFG_WR0 : TLP_CFG_RD0);
    return true;
}

static bool ends_request(const struct tlp_header *header)
{
    return flitsim_tlp_class(header) == COMPLETION && flitsim_tlp_is_last_completion(header);
}

static void pass_down(struct vppb *vppb, struct io_parcel *parcel)
{
    struct tlp_header *header = &parcel->tlp.header;
    const struct outlet *outlet = vppb->outlet;
    bool was_last = ends_request(header) && vppb->asked_above > 0 && --vppb->asked_above == 0;

    if (outlet == NULL || outlet->serves == NULL) {
        turn_back(transactor_of(vppb->function), parcel);
        if (was_last)
            flitsim_vppb_follow(vppb);
        return;
    }
    (void)reaches_its_bus(vppb->function, header);
    if (flitsim_tlp_class(header) == NON_POSTED)
        note_request(vppb, header);
    relay(vppb->vcs->port, outlet->port, parcel, outlet->transactor->prefix);
}

/* Returns whether the TLP was one for the vPPB, or for what is below it. */
static bool offer(struct vppb *vppb, struct io_parcel *parcel)
{
    struct tlp_header *header = &parcel->tlp.header;

    if (flitsim_function_claims(vppb->function, header))
        flitsim_io_deliver(transactor_of(vppb->function), parcel);
    else if (flitsim_bridge_forwards(vppb->function, header))
        pass_down(vppb, parcel);
    else
        return false;
    vppb->vcs->latest = vppb;
    return true;
}

static bool route_down(struct vcs *vcs, struct io_parcel *parcel)
{
    struct tlp_header *header = &parcel->tlp.header;

    if (reaches_its_bus(vcs->function, header)) {
        uint64_t id = flitsim_tlp_get(header, TLP_TARGET);
        size_t number = id / 8 % DEVICES_PER_BUS + id % 8 * DEVICES_PER_BUS;

        if (number < vcs->vppb_count)
            flitsim_io_deliver(transactor_of(vcs->vppbs[number].function), parcel);
        else
            turn_back(transactor_of(vcs->function), parcel);
        return true;
    }
    if (vcs->vppb_count > 0 && offer(vcs->latest, parcel))
        return true;
    for (struct vppb *vppb = vcs->vppbs; vppb < vcs->vppbs + vcs->vppb_count; vppb++)
        if (offer(vppb, parcel))
            return true;
    return false;
}

/* The upstream port refuses what nothing claims. */
static void receive_from_above(void *part, struct io_parcel *parcel)
{
    struct vcs *vcs = ((struct switch_port *)part)->vcs;
    const struct tlp_header *header = &parcel->tlp.header;

    if (ends_at_receiver(header) || flitsim_function_claims(vcs->function, header) ||
        !flitsim_bridge_forwards(vcs->function, header) || !route_down(vcs, parcel))
        flitsim_io_deliver(transactor_of(vcs->function), parcel);
}

/* Up */

static bool lets_up(const struct function *bridge, const struct tlp_header *header)
{
    if (flitsim_tlp_form(header) == FORM_MEMORY)
        return transactor_of(bridge)->settings.bus_master;
    return !flitsim_is_error_message(header) || flitsim_reg_get(&bridge->regs, BRIDGE_SERR_ENABLE);
}

static void receive_from_below(void *part, struct io_parcel *parcel)
{
    struct switch_port *port = part;
    const struct tlp_header *header = &parcel->tlp.header;
    unsigned ld = port->ld_count > 0 ? flitsim_prefix_ld_id(parcel->tlp.prefix) : 0;

    if (ld >= flitsim_outlet_count(port)) {
        flitsim_io_deliver(port->manager, parcel);
        return;
    }

    struct outlet *outlet = &port->outlets[ld];
    struct vcs *vcs = outlet->serves;

    if (ends_at_receiver(header)) {
        flitsim_io_deliver(outlet->transactor, parcel);
    } else if (vcs == NULL || !lets_up(outlet->vppb->function, header) ||
               !lets_up(vcs->function, header)) {
        turn_back(outlet->transactor, parcel);
    } else {
        outlet->vppb->asked_above += flitsim_tlp_class(header) == NON_POSTED;
        if (ends_request(header))
            note_completion(outlet->vppb, header);
        relay(port, vcs->port, parcel, 0);
    }
}

/* Both */

static void link_changed(void *part, bool active)
{
    flitsim_switch_link_changed(part, active);
}

static void log_error(void *part, enum io_error error, const struct tlp_header *header)
{
    const struct switch_port *port = part;

    if (port->vcs != NULL)
        flitsim_io_error(transactor_of(port->vcs->function), error, header);
    else if (port->ld_count == 0 && port->outlets->vppb != NULL)
        flitsim_io_error(transactor_of(port->outlets->vppb->function), error, header);
}

void flitsim_switch_take_tlps(struct switch_port *port)
{
    struct cxl_switch *sw = port->owner;
    struct io_port *io = port->port->io;

    sw->open_tlps = POOL_OF(struct open_tlp, &sw->fabric->sim->arena);
    io->relays = true;
    io->user = (struct io_user){ port, sw->name,
                                 port->vcs != NULL ? receive_from_above : receive_from_below,
                                 link_changed, log_error };
}
