/* Switches that misroute, reset too much or too little, or misinform their fabric manager. */
#include "cxl/flaws/flaws.h"
#include "cxl/switch/switch.h"

/* One place where a flaw is at work. It has only the members that its flaw uses. */
struct graft {
    struct io_filter io;
    struct port_filter filter;
    struct io_service service;
    struct function *function;
    struct switch_port *port;
    unsigned ld_id;         /* of the latest request */
    unsigned ignored_holds; /* enum link_hold bits */

    /* Changes a response of the FM API. */
    void (*edit)(struct fm_message *response);

    /* What it has replaced. */
    struct function_hooks hooks;
    struct switch_manager manager;
};

/* NULL unless the function is an upstream port. */
static struct vcs *vcs_of(const struct function *function)
{
    if (function->setup.kind != FUNCTION_UPSTREAM_PORT)
        return NULL;
    return ((const struct switch_port *)function->setup.port->user.part)->vcs;
}

/* Puts a copy of `how` on a port, with its filters. NULL when memory has run out. */
static struct graft *graft_on(struct switch_port *port, struct graft how)
{
    struct graft *graft = ARENA_NEW(&port->port->sim->arena, struct graft);

    if (graft == NULL)
        return NULL;
    *graft = how;
    graft->port = port;
    if (how.io.inbound != NULL || how.io.outbound != NULL)
        flitsim_io_add_filter(port->port->io, &graft->io);
    if (how.filter.inbound != NULL || how.filter.outbound != NULL)
        flitsim_port_add_filter(port->port, &graft->filter);
    return graft;
}

static bool graft_above(struct function *function, struct graft how)
{
    return vcs_of(function) == NULL || graft_on(vcs_of(function)->port, how) != NULL;
}

/* Once for each switch, on each port that serves logical devices. */
static bool graft_on_pools(struct function *function, struct graft how)
{
    const struct vcs *vcs = vcs_of(function);
    bool ok = true;

    for (size_t i = 0; vcs != NULL && vcs->id == 0 && i < vcs->port->owner->port_count; i++) {
        struct switch_port *port = &vcs->port->owner->ports[i];

        ok = ok && (port->ld_count == 0 || graft_on(port, how) != NULL);
    }
    return ok;
}

#define FIT(name, where, ...)                                  \
    static bool fit_##name(struct function *function)          \
    {                                                          \
        return where(function, (struct graft){ __VA_ARGS__ }); \
    }

/* Routing */

static bool alias_vppb(struct io_filter *filter, struct io_parcel *parcel)
{
    const struct vcs *vcs = CONTAINER_OF(filter, struct graft, io)->port->vcs;
    struct tlp_header *header = &parcel->tlp.header;

    if (flitsim_tlp_kind(header) != TLP_CFG_RD1)
        return true;

    uint64_t id = flitsim_tlp_get(header, TLP_TARGET);

    if (flitsim_bridge_adjoins(vcs->function, id) && id / 8 % 32 + id % 8 * 32 >= vcs->vppb_count)
        flitsim_tlp_set(header, TLP_TARGET, id & ~(uint64_t)UINT8_MAX);
    return true;
}
FIT(phantom_vppb, graft_above, .io.inbound = alias_vppb)

/* What the decoders say passes through this on its way to the switch. */
struct decoding {
    void (*decode)(void *router, const struct route *routes, size_t count);
    void *router;
    struct route routes[MOST_DECODERS];
};

static void keep_routes(void *router, const struct route *routes, size_t count)
{
    struct decoding *decoding = router;

    for (size_t i = 0; i < count; i++)
        if (routes[i].decoder.size_bytes > 0)
            decoding->routes[i] = routes[i];
    decoding->decode(decoding->router, decoding->routes, count);
}

static void use_first_target(void *router, const struct route *routes, size_t count)
{
    struct decoding *decoding = router;

    for (size_t i = 0; i < count; i++) {
        decoding->routes[i] = routes[i];
        decoding->routes[i].decoder.ways = 1;
    }
    decoding->decode(decoding->router, decoding->routes, count);
}

static bool misdecode(struct function *function,
                      void (*decode)(void *router, const struct route *routes, size_t count))
{
    if (function->setup.kind != FUNCTION_UPSTREAM_PORT)
        return true;

    struct decoding *decoding = ARENA_NEW(&function->setup.port->sim->arena, struct decoding);

    if (decoding == NULL)
        return false;
    decoding->decode = function->setup.decode;
    decoding->router = function->setup.router;
    function->setup.decode = decode;
    function->setup.router = decoding;
    return true;
}

static bool fit_stale_decoders(struct function *function)
{
    return misdecode(function, keep_routes);
}

static bool fit_ignore_interleave(struct function *function)
{
    return misdecode(function, use_first_target);
}

static bool ask_ld0(struct port_filter *filter, struct parcel *parcel)
{
    CONTAINER_OF(filter, struct graft, filter)->ld_id =
        (unsigned)flitsim_message_get(&parcel->message, M2S_LD_ID);
    flitsim_message_set(&parcel->message, M2S_LD_ID, 0);
    return true;
}

static bool answer_latest_ld(struct port_filter *filter, struct parcel *parcel)
{
    flitsim_s2m_set_ld_id(&parcel->message, CONTAINER_OF(filter, struct graft, filter)->ld_id);
    return true;
}
FIT(share_ld0, graft_on_pools, .filter = { .inbound = answer_latest_ld, .outbound = ask_ld0 })

static bool credit_error_to_ld0(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)filter;
    if (flitsim_is_error_message(&parcel->tlp.header))
        parcel->tlp.prefix = flitsim_ld_prefix(0);
    return true;
}
FIT(misroute_errors, graft_on_pools, .io.inbound = credit_error_to_ld0)

static bool fit_answer_alone(struct function *function)
{
    if (vcs_of(function) != NULL)
        vcs_of(function)->power->owner.asked = NULL;
    return true;
}

/* Resets */

static void reset_lds(struct io_parcel *parcel, uint16_t lds)
{
    const struct tlp_header *header = &parcel->tlp.header;

    if (flitsim_prefix_ld_id(parcel->tlp.prefix) == MANAGER_LD_ID &&
        flitsim_tlp_kind(header) == TLP_CFG_WR0)
        flitsim_store_le32(parcel->tlp.payload, lds);
}

static bool reset_no_ld(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)filter;
    reset_lds(parcel, 0);
    return true;
}
FIT(skip_ld_reset, graft_on_pools, .io.outbound = reset_no_ld)

static bool reset_each_ld(struct io_filter *filter, struct io_parcel *parcel)
{
    reset_lds(parcel,
              (uint16_t)flitsim_ones(CONTAINER_OF(filter, struct graft, io)->port->ld_count));
    return true;
}
FIT(reset_all_lds, graft_on_pools, .io.outbound = reset_each_ld)

static void reset_all_ports(struct io_service *service, bool active)
{
    const struct cxl_switch *sw = CONTAINER_OF(service, struct graft, service)->port->owner;

    for (size_t i = 0; !active && i < sw->port_count; i++) {
        struct link *link = sw->ports[i].outlets != NULL ? sw->ports[i].port->link : NULL;

        if (link != NULL && link->holds == 0) {
            flitsim_link_hold(link, HOLD_HOT_RESET, true);
            flitsim_link_hold(link, HOLD_HOT_RESET, false);
        }
    }
}

static bool fit_reset_all_hosts(struct function *function)
{
    if (vcs_of(function) == NULL)
        return true;

    struct graft *graft =
        graft_on(vcs_of(function)->port, (struct graft){ .service.link_changed = reset_all_ports });

    if (graft != NULL)
        flitsim_io_add_service(function->setup.transactor, &graft->service);
    return graft != NULL;
}

/* Slots */

static void hear_viral(void *part)
{
    const struct graft *graft = part;

    if (graft->hooks.heard_viral != NULL)
        graft->hooks.heard_viral(graft->hooks.part);
}

static void take_response(void *part, const struct fm_message *message)
{
    const struct graft *graft = part;
    struct fm_message response;

    memcpy(&response, message, flitsim_fm_bytes(message));
    graft->edit(&response);
    graft->manager.receive(graft->manager.part, &response);
}

/* A fabric manager comes after the flaws, so its messages are taken over only now. */
static void govern_slot(void *part)
{
    struct graft *graft = part;

    if (graft->edit != NULL && graft->manager.receive == NULL) {
        graft->manager = graft->port->owner->manager;
        graft->port->owner->manager = (struct switch_manager){ graft, take_response };
    }
    graft->function->holds &= ~graft->ignored_holds;
    graft->hooks.govern_slot(graft->hooks.part);
}

static bool graft_on_slot(struct function *function, struct graft how)
{
    struct graft *graft = ARENA_NEW(&function->setup.port->sim->arena, struct graft);

    if (graft == NULL)
        return false;
    *graft = how;
    graft->function = function;
    graft->hooks = function->hooks;
    function->hooks = (struct function_hooks){ .part = graft,
                                               .heard_viral = hear_viral,
                                               .govern_slot = govern_slot };
    return true;
}
FIT(ignore_bus_reset, graft_on_slot, .ignored_holds = HOLD_HOT_RESET)
FIT(ignore_slot_power, graft_on_slot, .ignored_holds = HOLD_PERST)

static bool drop_own_interrupt(struct io_filter *filter, struct io_parcel *parcel)
{
    const struct vcs *vcs = CONTAINER_OF(filter, struct graft, io)->port->vcs;
    const struct tlp_header *header = &parcel->tlp.header;

    return flitsim_tlp_form(header) != FORM_MEMORY ||
           !flitsim_bridge_adjoins(vcs->function, flitsim_tlp_get(header, TLP_REQUESTER));
}
FIT(mute_slots, graft_above, .io.outbound = drop_own_interrupt)

static bool drop_poison(struct port_filter *filter, struct parcel *parcel)
{
    (void)filter;
    return parcel->message.channel != S2M_DRS ||
           !flitsim_message_get(&parcel->message, S2M_DRS_POISON);
}
FIT(abandon_requests, graft_above, .filter.outbound = drop_poison)

/* The FM API */

static bool graft_on_responses(struct function *function, struct graft how)
{
    const struct vcs *vcs = vcs_of(function);

    if (vcs == NULL || vcs->id != 0)
        return true;
    how.port = vcs->port;
    return graft_on_slot(function, how);
}

static bool answers(const struct fm_message *message, enum fm_opcode opcode, enum return_code code)
{
    return flitsim_fm_is(message, FM_RESPONSE) && flitsim_fm_get(message, FM_OPCODE) == opcode &&
           flitsim_fm_get(message, FM_CODE) == code;
}

static void name_port0(struct fm_message *response)
{
    uint8_t *vcs = response->payload + FM_LIST_ENTRIES_AT;

    if (!answers(response, FM_GET_VCS_INFO, RETURN_SUCCESS) ||
        flitsim_payload_get(response->payload, FM_LIST_COUNT) == 0)
        return;
    for (size_t i = 0; i < flitsim_payload_get(vcs, VCS_VPPB_COUNT); i++)
        flitsim_payload_set(vcs + VCS_INFO_BYTES + i * VPPB_INFO_BYTES, VPPB_PORT, 0);
}
FIT(hide_bindings, graft_on_responses, .edit = name_port0)

static void clear_second_half(struct fm_message *response)
{
    struct fm_message inner;

    if (!answers(response, FM_TUNNEL, RETURN_SUCCESS) || !flitsim_fm_unwrap(&inner, response) ||
        !(answers(&inner, FM_GET_LD_ALLOCATIONS, RETURN_SUCCESS) ||
          answers(&inner, FM_GET_QOS_SHARES, RETURN_SUCCESS)))
        return;

    size_t lost_bytes = flitsim_fm_payload_bytes(&inner) / 2;

    memset(response->payload + flitsim_fm_payload_bytes(response) - lost_bytes, 0, lost_bytes);
}
FIT(cut_tunnel, graft_on_responses, .edit = clear_second_half)

static void claim_binding(struct fm_message *response)
{
    if (answers(response, FM_BIND, RETURN_UNSUPPORTED))
        flitsim_payload_set(response->header, FM_CODE, RETURN_STARTED);
}
FIT(accept_old_device, graft_on_responses, .edit = claim_binding)

#define FLAW(name, description, fit)                 \
    {                                                \
        { name, description, IN_SWITCH, false }, fit \
    }

static const struct fitted_flaw flaws[] = {
    FLAW("phantom-vppb", "shows its first vPPB again where there is none", fit_phantom_vppb),
    FLAW("stale-decoders", "goes on routing by a decoder that is no longer committed",
         fit_stale_decoders),
    FLAW("ignore-interleave", "sends all that a decoder claims to its first target",
         fit_ignore_interleave),
    FLAW("share-ld0", "sends every host's CXL.mem requests to logical device 0", fit_share_ld0),
    FLAW("misroute-errors", "tells the host of logical device 0 of the others' errors",
         fit_misroute_errors),
    FLAW("answer-alone", "answers RESETPREP and GPF without asking its devices", fit_answer_alone),
    FLAW("skip-ld-reset", "never resets a logical device", fit_skip_ld_reset),
    FLAW("reset-all-lds", "resets all logical devices of a port in place of one",
         fit_reset_all_lds),
    FLAW("reset-all-hosts", "resets every device when any upstream link goes down",
         fit_reset_all_hosts),
    FLAW("ignore-bus-reset", "ignores Secondary Bus Reset", fit_ignore_bus_reset),
    FLAW("ignore-slot-power", "ignores that a host turns a slot off", fit_ignore_slot_power),
    FLAW("mute-slots", "sends no hot-plug interrupts", fit_mute_slots),
    FLAW("abandon-requests", "sends no poisoned data, so reads of a lost device never end",
         fit_abandon_requests),
    FLAW("hide-bindings", "tells its fabric manager that each vPPB is bound to port 0",
         fit_hide_bindings),
    FLAW("cut-tunnel", "loses half of a tunnelled list of allocations or shares", fit_cut_tunnel),
    FLAW("accept-old-device", "tells its fabric manager that it hot-adds a CXL 1.1 device",
         fit_accept_old_device),
};

const struct flaw_list flitsim_switching_flaws = FLAW_LIST(flaws);
