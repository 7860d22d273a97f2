/* Decides what a manager can reach, and in which order.
 *
 * A packet for another subnet goes to the nearest of its switches, and must get on from there
 * without leaving it. So each subnet is entered once, at its gate, and is what hangs together with
 * that. A subnet without switches can only be one end component. */
#include "genz/manager/internal.h"

struct walk {
    struct node *last;
    uint32_t last_wave;
};

/* The node beyond an interface, if it could be entered from there; or NULL. */
static struct node *candidate(const struct node *node, size_t interface)
{
    struct node *peer = flitsim_genz_peer_at(node, interface);

    return node->ports[interface].usable && !peer->seen.reachable && peer->strikes < MOST_STRIKES
               ? peer
               : NULL;
}

static void enter(struct node *entered, struct node *from, size_t interface)
{
    entered->seen.reachable = true;
    entered->parent = from;
    entered->parent_interface = (uint16_t)interface;
    if (entered->subnet->gate == NULL)
        entered->subnet->gate = entered;
}

static void add_walker(struct walk *walk, struct node *node, uint32_t wave)
{
    if (walk->last != NULL)
        walk->last->next_walker = node;
    node->next_walker = NULL;
    node->wave = walk->last_wave = wave;
    node->routed = true;
    node->subnet->has_switches |= node->is_switch;
    walk->last = node;
}

/* Breadth first from its gate, which is the last walker. */
static void flood_subnet(struct walk *walk)
{
    for (struct node *node = walk->last; node != NULL; node = node->next_walker) {
        for (size_t i = 0; i < node->seen.interface_count; i++) {
            struct node *peer = candidate(node, i);

            if (peer != NULL && peer->is_switch && peer->subnet == node->subnet &&
                (peer->seen.multi_subnet || node->subnet->gate->parent == NULL)) {
                enter(peer, node, i);
                add_walker(walk, peer, node->wave + 1);
            }
        }
    }
}

/* Answers come back to the switches of our subnet, if it has any. */
static bool may_lead_out(const struct genz_manager *manager, const struct node *node)
{
    return manager->own->seen.multi_subnet && node->seen.multi_subnet &&
           (node->is_switch || !node->subnet->has_switches);
}

static void enter_subnets(const struct genz_manager *manager, struct walk *walk, struct node *node)
{
    for (size_t i = 0; may_lead_out(manager, node) && i < node->seen.interface_count; i++) {
        struct node *peer = candidate(node, i);

        if (peer != NULL && peer->is_switch && peer->seen.multi_subnet &&
            peer->subnet->gate == NULL) {
            enter(peer, node, i);
            add_walker(walk, peer, walk->last_wave + 1);
            flood_subnet(walk);
        }
    }
}

static void enter_ends(const struct genz_manager *manager, struct node *node)
{
    for (size_t i = 0; i < node->seen.interface_count; i++) {
        struct node *peer = candidate(node, i);

        if (peer != NULL && !peer->is_switch &&
            (peer->subnet == node->subnet ||
             (peer->subnet->gate == NULL && may_lead_out(manager, node))))
            enter(peer, node, i);
    }
}

static void settle_edges(struct node *node)
{
    if (!node->seen.reachable)
        node->routed = node->learned = false;
    node->trunk_count = 0;
    for (size_t i = 0; i < node->seen.interface_count; i++) {
        struct genz_edge *edge = &node->seen.edges[i];

        edge->up = node->ports[i].usable && node->seen.reachable && edge->peer->reachable;
        if (edge->up && flitsim_genz_peer_at(node, i)->is_switch)
            node->trunks[node->trunk_count++] = (uint16_t)i;
    }
}

void flitsim_genz_plan_reach(struct genz_manager *manager)
{
    struct node *own = manager->own;
    struct walk walk = { 0 };

    assert(own != NULL);
    for (struct subnet *subnet = manager->first_subnet; subnet != NULL; subnet = subnet->next) {
        subnet->gate = NULL;
        subnet->has_switches = false;
    }
    for (struct node *node = own; node != NULL; node = flitsim_genz_next_node(node))
        node->seen.reachable = false;

    enter(own, NULL, 0);
    add_walker(&walk, own, 0);
    flood_subnet(&walk);
    for (struct node *node = own; node != NULL; node = node->next_walker)
        enter_subnets(manager, &walk, node);
    for (struct node *node = own; node != NULL; node = node->next_walker)
        enter_ends(manager, node);
    for (struct node *node = own; node != NULL; node = flitsim_genz_next_node(node))
        settle_edges(node);
}
