/* Works out routes. Each switch has its distance to each destination, and a row follows from its
 * neighbours' distances.
 *
 * Every route of a switch leads strictly closer, so no choice among them can loop. An end component
 * relays nothing, so it may have longer ones too. */
#include "genz/manager/internal.h"

#define NO_WAY UINT16_MAX

/* A component of one's own subnet, or another subnet. */
struct goal {
    const struct subnet *subnet;
    const struct node *node; /* NULL for a subnet that has switches */
    enum table_kind kind;
    bool by_tree;
    uint32_t slot; /* in the `hops` of a switch */
};

static struct goal node_goal(const struct node *node)
{
    return (struct goal){ node->subnet, node, BY_CID, false,
                          flitsim_genz_cid_of(node->seen.gcids[0]) };
}

static struct goal subnet_goal(const struct subnet *subnet, bool by_tree)
{
    return (struct goal){ subnet, subnet->has_switches ? NULL : subnet->gate, BY_SID, by_tree,
                          GENZ_CIDS + 2U * subnet->sid + by_tree };
}

static bool is_routed(const struct subnet *subnet)
{
    return subnet != NULL && subnet->gate != NULL && subnet->gate->routed;
}

static bool may_carry(const struct node *node, const struct goal *goal)
{
    return node->is_switch &&
           (goal->kind == BY_CID ? node->subnet == goal->subnet : node->seen.multi_subnet);
}

static bool may_cross(const struct node *node, size_t interface, const struct goal *goal)
{
    const struct genz_edge *edge = &node->seen.edges[interface];
    const struct node *peer = flitsim_genz_peer_at(node, interface);

    return edge->up &&
           (!goal->by_tree || (peer->parent == node && peer->parent_interface == interface) ||
            (node->parent == peer && node->parent_interface == edge->peer_interface));
}

static unsigned hops_from(const struct node *node, const struct goal *goal)
{
    if (node == goal->node)
        return 0;
    return may_carry(node, goal) ? node->hops[goal->slot] : NO_WAY;
}

/* Distances */

/* Breadth first from the goal. Returns the greatest distance. */
static unsigned measure(const struct genz_manager *manager, const struct goal *goal,
                        struct node *end)
{
    struct node *first = end;
    struct node *last = end;
    unsigned hops = 0;

    for (struct node *node = manager->own; node != NULL; node = node->next_walker) {
        if (!may_carry(node, goal))
            continue;
        node->hops[goal->slot] = node == end ? 0 : NO_WAY;
        if (end == NULL && node->subnet == goal->subnet) {
            node->hops[goal->slot] = 0;
            *(last == NULL ? &first : &last->next_in_flood) = node;
            last = node;
        }
    }
    for (struct node *node = first; node != NULL;
         node = node != last ? node->next_in_flood : NULL) {
        hops = hops_from(node, goal);
        for (size_t i = 0; i < node->trunk_count; i++) {
            struct node *peer = flitsim_genz_peer_at(node, node->trunks[i]);

            if (may_carry(peer, goal) && peer->hops[goal->slot] == NO_WAY &&
                may_cross(node, node->trunks[i], goal)) {
                peer->hops[goal->slot] = (uint16_t)(hops + 1);
                last = last->next_in_flood = peer;
            }
        }
    }
    return hops;
}

void flitsim_genz_plan_routes(struct genz_manager *manager)
{
    struct routing *routing = &manager->routing;

    for (struct node *node = manager->own; node != NULL; node = flitsim_genz_next_node(node)) {
        if (node->routed) {
            struct goal goal = node_goal(node);

            measure(manager, &goal, node);
        }
    }
    routing->most_hops = 0;
    for (struct subnet *subnet = manager->first_subnet; subnet != NULL; subnet = subnet->next) {
        if (!is_routed(subnet))
            continue;

        struct node *end = subnet->has_switches ? NULL : subnet->gate;
        struct goal by_tree = subnet_goal(subnet, true);
        struct goal shortest = subnet_goal(subnet, false);
        measure(manager, &by_tree, end);
        routing->most_hops =
            (uint16_t)max_u64(routing->most_hops, measure(manager, &shortest, end));
    }
    routing->plan++;
}

/* Rows */

static size_t insert_route(struct genz_route *routes, size_t count, struct genz_route route)
{
    size_t at = count;

    for (; at > 0 && routes[at - 1].hops > route.hops; at--)
        routes[at] = routes[at - 1];
    routes[at] = route;
    return count + 1;
}

/* Destinations take turns at which of the shortest routes comes first. */
static void spread(struct genz_route *routes, size_t count, uint32_t row)
{
    struct genz_route equals[GENZ_MOST_INTERFACES];
    size_t equal_count = 0;

    for (; equal_count < count && routes[equal_count].hops == routes[0].hops; equal_count++)
        equals[equal_count] = routes[equal_count];
    for (size_t i = 0; i < equal_count; i++)
        routes[i] = equals[(i + row) % equal_count];
}

/* All of them, best first. */
static size_t routes_to(const struct node *node, const struct goal *goal, uint32_t row,
                        struct genz_route *routes)
{
    unsigned most_hops = node->is_switch ? hops_from(node, goal) : NO_WAY - 1;
    bool by_trunks = node->is_switch && most_hops > 1;
    size_t interfaces = by_trunks ? node->trunk_count : node->seen.interface_count;
    size_t count = 0;

    if (most_hops == NO_WAY || node == goal->node)
        return 0;
    for (size_t i = 0; i < interfaces; i++) {
        uint16_t interface = by_trunks ? node->trunks[i] : (uint16_t)i;

        if (!may_cross(node, interface, goal))
            continue;

        unsigned hops = hops_from(flitsim_genz_peer_at(node, interface), goal) + 1;
        if (hops <= most_hops)
            count = insert_route(routes, count, (struct genz_route){ interface, hops });
    }
    if (count > 1)
        spread(routes, count, row);
    return count;
}

static struct goal goal_beyond(const struct genz_manager *manager, const struct node *node,
                               const struct subnet *subnet)
{
    struct goal shortest = subnet_goal(subnet, false);

    return subnet_goal(subnet, hops_from(node, &shortest) > manager->routing.settled_hops);
}

bool flitsim_genz_plan_row(const struct genz_manager *manager, const struct node *node,
                           enum table_kind kind, uint32_t row,
                           struct genz_route routes[GENZ_MOST_INTERFACES], size_t *count)
{
    struct goal goal;

    if (kind == BY_CID) {
        const struct node *owner = node->subnet->owners[row];

        if (owner == NULL || !owner->routed)
            return false;
        goal = node_goal(owner);
    } else {
        const struct subnet *subnet = manager->subnets[row];

        if (subnet == node->subnet || !is_routed(subnet))
            return false;
        goal = goal_beyond(manager, node, subnet);
    }
    *count = min_u64(routes_to(node, &goal, row, routes), node->routes);
    return true;
}

/* From one node to another */

/* False if no packet can go from one to the other. */
static bool find_goal(const struct genz_manager *manager, const struct node *from,
                      const struct node *to, struct goal *goal)
{
    if (!from->routed || !to->routed)
        return false;
    *goal = from->subnet == to->subnet ? node_goal(to) : goal_beyond(manager, from, to->subnet);
    return goal->kind == BY_CID || (from->seen.multi_subnet && to->seen.multi_subnet);
}

static uint32_t first_row(const struct goal *goal)
{
    return goal->kind == BY_CID ? goal->slot : goal->subnet->sid;
}

/* Whether a switch that is no closer can get a packet there without handing it back. */
static bool is_detour(const struct node *from, const struct node *peer, const struct goal *goal)
{
    struct genz_route routes[GENZ_MOST_INTERFACES];
    size_t count = min_u64(routes_to(peer, goal, first_row(goal), routes), peer->routes);

    for (size_t i = 0; i < count; i++)
        if (flitsim_genz_peer_at(peer, routes[i].interface) != from)
            return true;
    return false;
}

size_t flitsim_genz_ways_out(const struct genz_manager *manager, const struct node *from,
                             const struct node *to, uint16_t interfaces[EVENT_WAYS])
{
    struct genz_route routes[GENZ_MOST_INTERFACES];
    struct goal goal;

    if (!find_goal(manager, from, to, &goal))
        return 0;

    size_t count = min_u64(routes_to(from, &goal, first_row(&goal), routes), EVENT_WAYS);
    for (size_t i = 0; i < count; i++)
        interfaces[i] = routes[i].interface;
    for (size_t i = 0; count == 1 && i < from->trunk_count; i++) {
        uint16_t trunk = from->trunks[i];

        if (trunk != interfaces[0] && is_detour(from, flitsim_genz_peer_at(from, trunk), &goal))
            interfaces[count++] = trunk;
    }
    return count;
}
