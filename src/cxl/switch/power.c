/* Power-management messages end at each link. A switch asks all that is bound in a VCS what the
 * host has asked it, and answers for them together (CXL 2.0 section 7.4.3). */
#include "cxl/switch/internal.h"

static void hear_answer(struct power_request *request)
{
    flitsim_join_end_job(&CONTAINER_OF(request, struct vppb, power)->vcs->relay);
}

static void end_relay(void *context);

static void start_relay(struct vcs *vcs)
{
    const struct pm_message *message = &vcs->relayed.message;
    bool is_gpf = flitsim_pm_get(message, PM_OPCODE) == PM_GPF;

    flitsim_join_begin(&vcs->relay, &vcs->port->port->sim->clock, end_relay, vcs);
    for (struct vppb *vppb = vcs->vppbs; vppb < vcs->vppbs + vcs->vppb_count; vppb++) {
        const struct outlet *outlet = vppb->outlet;

        vppb->was_asked = outlet != NULL && outlet->serves != NULL && outlet->power->enabled;
        if (!vppb->was_asked)
            continue;
        vppb->power = (struct power_request){
            .message = *message,
            .patience_ps = is_gpf ? flitsim_bridge_gpf_timeout_ps(
                                        vppb->function, (unsigned)flitsim_pm_get(message, PM_PHASE))
                                  : 0,
            .complete = hear_answer,
        };
        flitsim_join_add_job(&vcs->relay);
        flitsim_power_ask(outlet->power, &vppb->power);
    }
    flitsim_join_close(&vcs->relay);
}

/* A time-out in a GPF becomes its error bit. */
static void end_relay(void *context)
{
    struct vcs *vcs = context;
    struct pm_message response = vcs->relayed.message;
    bool failed = false;

    for (size_t i = 0; i < vcs->vppb_count; i++)
        failed |= vcs->vppbs[i].was_asked && flitsim_gpf_has_failed(&vcs->vppbs[i].power);
    if (failed && flitsim_pm_get(&response, PM_OPCODE) == PM_GPF)
        flitsim_pm_set(&response, PM_PHASE1_ERROR, 1);
    if (flitsim_pm_get(&response, PM_REQUEST))
        flitsim_power_answer(vcs->power, vcs->relayed.ticket, response);
    vcs->relayed = vcs->next_relayed;
    vcs->next_relayed.is_there = false;
    if (vcs->relayed.is_there)
        start_relay(vcs);
}

/* A host that has given up on one request may ask the next. */
static void hear_request(void *part, const struct pm_message *request, uint64_t ticket)
{
    struct vcs *vcs = part;
    bool is_busy = vcs->relayed.is_there;

    *(is_busy ? &vcs->next_relayed : &vcs->relayed) = (struct relayed){ *request, ticket, true };
    if (!is_busy)
        start_relay(vcs);
}

static bool is_cxl_above(void *part)
{
    return !flitsim_link_is_pcie(((const struct vcs *)part)->port->port->link);
}

static bool is_cxl_below(void *part)
{
    return !flitsim_link_is_pcie(((const struct outlet *)part)->port->port->link);
}

bool flitsim_vcs_add_power(struct vcs *vcs)
{
    vcs->power = flitsim_power_agent_new(
        vcs->function->setup.transactor,
        &(struct power_owner){
            .part = vcs, .has_gpf = true, .is_in_cxl_mode = is_cxl_above, .asked = hear_request });
    vcs->function->power = vcs->power;
    return vcs->power != NULL;
}

bool flitsim_outlet_add_power(struct outlet *outlet)
{
    outlet->power = flitsim_power_agent_new(
        outlet->transactor,
        &(struct power_owner){ .part = outlet, .has_gpf = true, .is_in_cxl_mode = is_cxl_below });
    return outlet->power != NULL;
}
