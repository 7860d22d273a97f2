/* The making of a switch, and what its ports hear from their links. */
#include "cxl/switch/internal.h"

#define MOST_PAYLOAD_BYTES 4096U

struct cxl_switch *flitsim_switch_new(struct fabric *fabric, const char *name,
                                      const struct switch_config *config, size_t port_count,
                                      uint64_t serial_number)
{
    struct arena *arena = &fabric->sim->arena;
    struct cxl_switch *sw = ARENA_NEW(arena, struct cxl_switch);

    assert(port_count <= MOST_SWITCH_PORTS);
    if (sw == NULL)
        return NULL;
    sw->fabric = fabric;
    sw->config = *config;
    sw->name = name;
    sw->serial_number = serial_number;
    sw->ports = ARENA_ARRAY(arena, struct switch_port, port_count);
    sw->port_count = port_count;
    for (size_t i = 0; sw->ports != NULL && i < port_count; i++)
        sw->ports[i] = (struct switch_port){ .owner = sw, .id = (uint8_t)i };
    return sw->ports != NULL ? sw : NULL;
}

/* Viral stays within its VCS (CXL 2.0 section 12.4). */
static void spread_viral(struct vcs *vcs)
{
    flitsim_function_go_viral(vcs->function);
    for (struct vppb *vppb = vcs->vppbs; vppb < vcs->vppbs + vcs->vppb_count; vppb++)
        if (vppb->outlet != NULL && vppb->outlet->serves != NULL)
            flitsim_function_go_viral(vppb->function);
}

/* Upstream ports */

static void decode_in_vcs(void *router, const struct route *routes, size_t count)
{
    flitsim_vcs_follow_decoders(router, routes, count);
}

static void govern_vcs(void *part)
{
    struct vcs *vcs = part;

    for (size_t i = 0; i < vcs->vppb_count; i++)
        flitsim_vppb_follow(&vcs->vppbs[i]);
}

static void hear_viral_above(void *part)
{
    spread_viral(part);
}

static void govern_vppb(void *part)
{
    flitsim_vppb_follow(part);
}

static void hear_viral_below(void *part)
{
    spread_viral(((struct vppb *)part)->vcs);
}

/* All the functions of a VCS answer on the link of its upstream port. */
static struct function *add_function(struct vcs *vcs, struct function_setup setup)
{
    const struct cxl_switch *sw = vcs->port->owner;

    setup.port = vcs->port->port;
    setup.transactor = flitsim_transactor_share(setup.port->io, 0);
    setup.io.max_payload_bytes = MOST_PAYLOAD_BYTES;
    setup.serial_number = sw->serial_number;
    setup.latency_ps = sw->config.latency_ps;
    return setup.transactor != NULL ? flitsim_function_new(&setup) : NULL;
}

static bool add_vppb(struct vcs *vcs, struct vppb *vppb)
{
    vppb->vcs = vcs;
    vppb->function = add_function(vcs, (struct function_setup){
                                           .kind = FUNCTION_DOWNSTREAM_PORT,
                                           .slot = (unsigned)(vppb - vcs->vppbs),
                                       });
    if (vppb->function == NULL)
        return false;
    vppb->function->hooks = (struct function_hooks){ .part = vppb,
                                                     .heard_viral = hear_viral_below,
                                                     .govern_slot = govern_vppb };
    return true;
}

static void take_link(struct switch_port *port)
{
    flitsim_switch_take_messages(port);
    flitsim_switch_take_tlps(port);
}

struct vcs *flitsim_switch_add_upstream(struct cxl_switch *sw, uint8_t id, struct port *port,
                                        size_t vppb_count, size_t decoder_count)
{
    struct arena *arena = &sw->fabric->sim->arena;
    struct vcs *vcs = ARENA_NEW(arena, struct vcs);

    assert(vppb_count <= MOST_VPPBS && decoder_count <= MOST_DECODERS);
    if (vcs == NULL)
        return NULL;
    vcs->port = &sw->ports[id];
    vcs->port->port = port;
    vcs->port->vcs = vcs;
    port->ltssm.needs_2_0 = true;
    vcs->id = (uint8_t)sw->vcs_count;
    sw->vcss[sw->vcs_count++] = vcs;
    take_link(vcs->port);

    vcs->vppbs = vcs->latest = ARENA_ARRAY(arena, struct vppb, vppb_count);
    vcs->vppb_count = vppb_count;
    vcs->lookups = ARENA_ARRAY(arena, struct lookup, flitsim_decoders_for(decoder_count));
    if (vcs->vppbs == NULL || vcs->lookups == NULL)
        return NULL;
    vcs->function = add_function(vcs, (struct function_setup){ .kind = FUNCTION_UPSTREAM_PORT,
                                                               .route_count = decoder_count,
                                                               .decode = decode_in_vcs,
                                                               .router = vcs });

    bool ok = vcs->function != NULL && flitsim_vcs_add_power(vcs);

    for (size_t i = 0; ok && i < vppb_count; i++)
        ok = add_vppb(vcs, &vcs->vppbs[i]);
    if (ok)
        vcs->function->hooks = (struct function_hooks){ .part = vcs,
                                                        .heard_viral = hear_viral_above,
                                                        .govern_slot = govern_vcs };
    return ok ? vcs : NULL;
}

/* Downstream ports */

/* The link of a multi-logical device belongs to the fabric manager, so no host hears of its errors.
 */
static void hear_notice(void *registers, enum port_notice notice)
{
    const struct switch_port *port = registers;
    unsigned heard = port->ld_count == 0 || notice == NOTICE_UP ? UINT16_MAX : 0;

    if (notice == NOTICE_VIRAL)
        heard = port->port->retry.peer_viral;
    for (size_t i = 0; i < flitsim_outlet_count(port); i++)
        if (port->outlets[i].vppb != NULL && (heard >> i & 1))
            flitsim_function_notice(port->outlets[i].vppb->function, notice);
}

static void leave_tunnel(struct mctp_end *end, struct fm_message *message)
{
    flitsim_switch_end_tunnel(CONTAINER_OF(end, struct switch_port, tunnel), message);
}

static bool add_outlet(struct switch_port *port, struct outlet *outlet)
{
    outlet->port = port;
    outlet->ld_id = (uint8_t)(outlet - port->outlets);
    outlet->transactor =
        flitsim_is_ld(outlet)
            ? flitsim_transactor_share(port->port->io, flitsim_ld_prefix(outlet->ld_id))
            : port->manager;
    return outlet->transactor != NULL && flitsim_outlet_add_power(outlet);
}

bool flitsim_switch_add_downstream(struct cxl_switch *sw, uint8_t id,
                                   const struct downstream_setup *setup)
{
    struct switch_port *port = &sw->ports[id];

    port->port = setup->port;
    port->ld_count = setup->ld_count;
    port->leads_to_switch = setup->leads_to_switch;
    port->outlets = ARENA_ARRAY(&sw->fabric->sim->arena, struct outlet, max_u64(port->ld_count, 1));
    port->manager = flitsim_transactor_share(
        port->port->io, port->ld_count > 0 ? flitsim_ld_prefix(MANAGER_LD_ID) : 0);

    bool ok = port->outlets != NULL && port->manager != NULL;

    for (size_t i = 0; ok && i < flitsim_outlet_count(port); i++)
        ok = add_outlet(port, &port->outlets[i]);
    if (!ok)
        return false;
    flitsim_mctp_init(&port->tunnel, port->manager, leave_tunnel);
    take_link(port);
    port->port->owner = (struct port_owner){ port, hear_notice };
    return true;
}
