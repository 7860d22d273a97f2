/* Finds out which links of a node have gone and come, and who is beyond the new ones.
 *
 * An interface is enabled before we look beyond it. A link that fails disables it, so one that is
 * still I-Up later leads to the same component, which has not been reset. */
#include "genz/manager/internal.h"

/* The half of the Core structure that says who a component is. */
#define IDENTITY_ADDRESS (CORE_BYTES - GENZ_MOST_PAYLOAD_BYTES)

static void lose_link(struct genz_manager *manager, struct node *node, size_t interface)
{
    struct node *peer = flitsim_genz_peer_at(node, interface);
    struct port *near = &node->ports[interface];
    struct port *far = &peer->ports[node->seen.edges[interface].peer_interface];

    near->usable = near->opened = far->usable = far->opened = false;
    peer->checked = false;
    manager->sweep.lost = manager->sweep.outdated = manager->work.cut_short = true;
}

static void take_state(struct genz_manager *manager, const struct errand *errand,
                       const uint64_t *words)
{
    struct port *port = &errand->to->ports[errand->index];
    uint64_t state = flitsim_bits_get(words, IFACE_I_STATE);

    memcpy(port->words, words, sizeof(port->words));
    port->live = state != I_DOWN;
    if (port->usable && (!port->live || (port->opened && state == I_CFG)))
        lose_link(manager, errand->to, errand->index);
    if (state == I_CFG)
        flitsim_genz_distrust(manager);
}

void flitsim_genz_read_links(struct genz_manager *manager, struct node *node)
{
    for (size_t i = 0; !node->checked && i < node->seen.interface_count; i++) {
        const struct port *port = &node->ports[i];

        if (port->address != 0 && !port->p2p)
            flitsim_genz_fetch(manager, node, port->address, sizeof(port->words), take_state, i);
    }
}

/* Opening */

static bool is_new(const struct node *node, size_t interface)
{
    const struct port *port = &node->ports[interface];
    const struct genz_node *peer = node->seen.edges[interface].peer;

    return !node->checked && port->live && !port->opened &&
           (port->usable || port->strikes < MOST_STRIKES) &&
           (peer == NULL || peer->rejection == REJECTED_NOT);
}

static void set_open(struct genz_manager *manager, struct node *node, size_t interface, bool open)
{
    struct port *port = &node->ports[interface];

    flitsim_bits_set(port->words, IFACE_ENABLE, open);
    flitsim_bits_set(port->words, IFACE_FETCH_PEER, open);
    flitsim_bits_set(port->words, IFACE_INGRESS_DR, open && node->is_switch);
    flitsim_bits_set(port->words, IFACE_LPRT_ENABLE, open && port->tables[BY_CID].address != 0);
    flitsim_bits_set(port->words, IFACE_MPRT_ENABLE, open && port->tables[BY_SID].address != 0);
    flitsim_genz_put(manager, node, port->address, port->words, IFACE_ENABLE, IFACE_MPRT_ENABLE,
                     NULL);
}

void flitsim_genz_open_links(struct genz_manager *manager, struct node *node)
{
    for (size_t i = 0; i < node->seen.interface_count; i++)
        if (is_new(node, i))
            set_open(manager, node, i, true);
}

/* Meeting */

static void unlink_edge(struct genz_manager *manager, struct node *node, size_t interface)
{
    struct genz_edge *edge = &node->seen.edges[interface];

    if (node->ports[interface].usable)
        lose_link(manager, node, interface);
    if (edge->peer != NULL && edge->peer->rejection == REJECTED_NOT)
        edge->peer->edges[edge->peer_interface] = (struct genz_edge){ 0 };
    *edge = (struct genz_edge){ 0 };
}

/* A component that another manager has given a CID is met as a new one, until we read its serial
 * number. What we knew of it under its old GCID then goes. */
void flitsim_genz_drop_double(struct genz_manager *manager, struct node *node)
{
    if (node->learned || !node->routed)
        return;

    struct node *old = flitsim_genz_node_by_serial(manager, flitsim_genz_noted(node, CORE_SERIAL));
    if (old == NULL || old == node || old == manager->own)
        return;
    for (size_t i = 0; i < old->seen.interface_count; i++)
        unlink_edge(manager, old, i);
    flitsim_genz_strike_off(manager, old);
    flitsim_genz_identify(manager, node);
    manager->sweep.outdated = manager->work.cut_short = true;
}

/* What we now see replaces what we saw, which may have been the same component under a GCID that it
 * has lost. But a link that is in use stays: then the peer only has the GCID of another. */
static bool link_edges(struct genz_manager *manager, struct node *node, size_t interface,
                       struct node *peer, uint16_t far_interface)
{
    if (peer == node || !flitsim_genz_make_ports(manager, peer, far_interface + 1U))
        return false;

    struct genz_edge *back = &peer->seen.edges[far_interface];
    if (back->peer == &node->seen && back->peer_interface == interface)
        return true;
    if (back->up && peer->ports[far_interface].usable)
        return false;
    unlink_edge(manager, node, interface);
    unlink_edge(manager, peer, far_interface);
    node->seen.edges[interface] = (struct genz_edge){ &peer->seen, far_interface, false };
    *back = (struct genz_edge){ &node->seen, (uint16_t)interface, false };
    return true;
}

static void join(struct genz_manager *manager, struct node *node, size_t interface,
                 struct node *peer)
{
    struct port *near = &node->ports[interface];
    uint16_t far_interface = near->found.interface;

    if (peer->seen.rejection != REJECTED_NOT) {
        unlink_edge(manager, node, interface);
        node->seen.edges[interface] = (struct genz_edge){ &peer->seen, far_interface, false };
    }
    if (peer->seen.rejection != REJECTED_NOT ||
        !link_edges(manager, node, interface, peer, far_interface)) {
        set_open(manager, node, interface, false);
        return;
    }

    struct port *far = &peer->ports[far_interface];
    manager->sweep.gained |= !near->usable;
    near->usable = far->usable = near->opened = true;
    peer->checked &= far->opened;
}

/* NULL when memory has run out. */
static struct node *add_peer(struct genz_manager *manager, const struct port *port)
{
    struct node *peer = flitsim_genz_node_new(manager);

    if (peer != NULL)
        flitsim_genz_enrol(manager, peer, port->found.class);
    return peer;
}

static void note_reset(struct genz_manager *manager, struct node *node)
{
    node->has_cid = node->learned = false;
    for (size_t i = 0; i < node->seen.interface_count; i++)
        if (node->ports[i].usable)
            lose_link(manager, node, i);
}

/* `port` of `node` leads to it. */
static void admit(struct genz_manager *manager, struct node *peer, const struct node *node,
                  const struct port *port)
{
    flitsim_genz_identify(manager, peer);

    uint64_t sid = peer->wishes->sid;
    if (!flitsim_uuid_equal(peer->seen.z_uuid, flitsim_genz_z_uuid))
        peer->seen.rejection = REJECTED_Z_UUID;
    else if (port->found.cid == NO_CID)
        flitsim_genz_choose_gcids(manager, peer, sid == node->subnet->sid ? &port->former : NULL);
    else if (!flitsim_genz_claim_gcid(manager, peer, flitsim_genz_gcid(sid, port->found.cid)))
        peer->seen.rejection = REJECTED_NO_CID;
}

static void take_identity(struct genz_manager *manager, const struct errand *errand,
                          const uint64_t *words)
{
    const struct port *port = &errand->to->ports[errand->index];
    uint64_t core[WORDS_OF(CORE_BYTES)] = { 0 };

    memcpy(&core[WORDS_OF(IDENTITY_ADDRESS)], words, GENZ_MOST_PAYLOAD_BYTES);

    struct node *peer = flitsim_genz_node_by_serial(manager, flitsim_bits_get(core, CORE_SERIAL));
    if (peer == NULL) {
        peer = add_peer(manager, port);
        if (peer == NULL)
            return;
        memcpy(peer->core, core, sizeof(core));
        admit(manager, peer, errand->to, port);
    }
    if (peer->has_cid && port->found.cid == NO_CID)
        note_reset(manager, peer);
    peer->has_cid = port->found.cid != NO_CID;
    join(manager, errand->to, errand->index, peer);
}

/* An end component relays nothing, so what only it leads to stays unknown. */
static struct node *peer_by_gcid(struct genz_manager *manager, const struct node *node,
                                 const struct port *port, const uint64_t *words)
{
    bool has_sid = flitsim_bits_get(words, IFACE_PEER_SID_VALID);
    uint32_t gcid = flitsim_genz_gcid(
        has_sid ? flitsim_bits_get(words, IFACE_PEER_SID) : node->subnet->sid, port->found.cid);
    struct node *peer = flitsim_genz_node_by_gcid(manager, gcid);

    if (peer == NULL && flitsim_genz_is_walker(manager, node)) {
        peer = add_peer(manager, port);
        if (peer == NULL || !flitsim_genz_claim_gcid(manager, peer, gcid))
            return NULL;
        peer->seen.multi_subnet = has_sid;
    }
    if (peer != NULL)
        peer->has_cid = true;
    return peer;
}

/* A running switch would pass a directed request on, so it is known by its GCID. */
static void take_peer_state(struct genz_manager *manager, const struct errand *errand,
                            const uint64_t *words)
{
    struct node *node = errand->to;
    struct port *port = &node->ports[errand->index];
    bool has_cid = flitsim_bits_get(words, IFACE_PEER_CID_VALID);
    bool can_relay = flitsim_genz_is_walker(manager, node);
    struct node *peer = NULL;

    if (!flitsim_bits_get(words, IFACE_PEER_IFACE_VALID) ||
        flitsim_bits_get(words, IFACE_PEER_INTERFACE) >= GENZ_MOST_INTERFACES)
        return;
    port->found.interface = (uint16_t)flitsim_bits_get(words, IFACE_PEER_INTERFACE);
    port->found.class = (uint16_t)flitsim_bits_get(words, IFACE_PEER_CLASS);
    port->found.cid = has_cid ? (uint16_t)flitsim_bits_get(words, IFACE_PEER_CID) : NO_CID;

    if (flitsim_bits_get(words, IFACE_PEER_NO_IN_BAND)) {
        peer = add_peer(manager, port);
        if (peer != NULL)
            peer->seen.rejection = REJECTED_NO_IN_BAND;
    } else if (has_cid && (flitsim_bits_get(words, IFACE_PEER_SID_VALID) || !can_relay ||
                           port->found.class == GENZ_CLASS_SWITCH)) {
        peer = peer_by_gcid(manager, node, port, words);
    } else if (port->strikes == MOST_STRIKES) {
        port->opened = true; /* it is usable, so we go by what we saw before */
    } else if (can_relay) {
        flitsim_genz_fetch(manager, node, IDENTITY_ADDRESS, GENZ_MOST_PAYLOAD_BYTES, take_identity,
                           errand->index)
            ->probes = true;
    }
    if (peer != NULL)
        join(manager, node, errand->index, peer);
}

void flitsim_genz_meet_peers(struct genz_manager *manager, struct node *node)
{
    for (size_t i = 0; i < node->seen.interface_count; i++)
        if (is_new(node, i))
            flitsim_genz_fetch(manager, node, node->ports[i].address,
                               (WORD_OF(IFACE_PEER_NO_IN_BAND) + 1) * sizeof(uint64_t),
                               take_peer_state, i);
}
