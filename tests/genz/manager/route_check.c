/* Checks real tables against real links. It shares no code with the manager, and decodes entries by
 * their bit numbers. */
#include <stdlib.h>

#include "genz/manager/site.h"

#define FAR UINT16_MAX

struct check {
    const struct site *site;
    const struct genz_rig *rig;
    bool reached[RIG_MOST_PARTS];

    /* For one destination. */
    size_t goal;
    uint32_t gcid;
    uint16_t near_hops[RIG_MOST_PARTS]; /* to it, inside its subnet */
    uint16_t far_hops[RIG_MOST_PARTS];  /* to its subnet */
};

static size_t index_of(const struct genz_component *component)
{
    return component->config->serial - 1;
}

static bool is_switch(const struct check *check, size_t part)
{
    return check->rig->parts[part]->relay != NULL;
}

static uint64_t sid_of(const struct check *check, size_t part)
{
    return check->site->wishes[part].sid;
}

/* NULL unless a link with explicit classes is up there. */
static const struct genz_interface *beyond(const struct genz_interface *interface)
{
    return interface->port != NULL && flitsim_genz_link_is_up(interface->port->link) &&
                   flitsim_genz_opclasses_of(interface) == GENZ_EXPLICIT
               ? flitsim_genz_peer_of(interface)
               : NULL;
}

/* The survey */

static bool reaches_subnet(const struct check *check, uint64_t sid)
{
    for (size_t part = 0; part < check->rig->part_count; part++)
        if (check->reached[part] && sid_of(check, part) == sid)
            return true;
    return false;
}

static void check_edges(const struct check *check, const struct genz_node *node, bool leads_on)
{
    size_t part = node->serial - 1;
    const struct genz_component *component = check->rig->parts[part]->component;

    assert_int_equal(node->interface_count, component->config->interface_count);
    assert_int_equal(flitsim_genz_core(component, CORE_C_STATE), C_UP);
    for (size_t i = 0; i < node->interface_count; i++) {
        const struct genz_interface *far = beyond(&component->interfaces[i]);
        size_t peer = far != NULL ? index_of(far->component) : 0;

        assert_int_equal(node->edges[i].up, far != NULL && check->reached[peer]);
        if (far != NULL && node->edges[i].up) {
            assert_int_equal(node->edges[i].peer->serial, peer + 1);
            assert_int_equal(node->edges[i].peer_interface, far->id);
            assert_int_equal(flitsim_genz_iface(far, IFACE_I_STATE), I_UP);
        } else if (far != NULL && leads_on &&
                   (node->edges[i].peer == NULL ||
                    node->edges[i].peer->rejection == REJECTED_NOT)) {
            /* Only a piece that has been cut off from its subnet may be left out. */
            assert_int_not_equal(sid_of(check, peer), sid_of(check, part));
            assert_true(reaches_subnet(check, sid_of(check, peer)));
        }
    }
}

static void check_survey(struct check *check)
{
    const struct genz_node *nodes = site_surveyor(check->site)->nodes;

    for (const struct genz_node *node = nodes; node != NULL; node = node->next)
        if (node->reachable)
            check->reached[node->serial - 1] = true;
    for (const struct genz_node *node = nodes; node != NULL; node = node->next)
        if (node->reachable)
            check_edges(check, node, node == nodes || node->class == GENZ_CLASS_SWITCH);
}

/* Distances */

static void measure(const struct check *check, uint16_t *hops, bool inside)
{
    uint16_t queue[RIG_MOST_PARTS];
    uint64_t sid = sid_of(check, check->goal);
    size_t count = 0;

    for (size_t part = 0; part < check->rig->part_count; part++) {
        bool arrived =
            !inside && check->reached[part] && is_switch(check, part) && sid_of(check, part) == sid;

        hops[part] = arrived ? 0 : FAR;
        if (arrived)
            queue[count++] = (uint16_t)part;
    }
    if (count == 0) {
        hops[check->goal] = 0;
        queue[count++] = (uint16_t)check->goal;
    }
    for (size_t at = 0; at < count; at++) {
        const struct genz_component *component = check->rig->parts[queue[at]]->component;
        bool passes = hops[queue[at]] == 0 || is_switch(check, queue[at]);

        for (size_t i = 0; passes && i < component->config->interface_count; i++) {
            const struct genz_interface *far = beyond(&component->interfaces[i]);
            size_t peer = far != NULL ? index_of(far->component) : 0;

            if (far != NULL && check->reached[peer] && hops[peer] == FAR &&
                (!inside || sid_of(check, peer) == sid)) {
                hops[peer] = (uint16_t)(hops[queue[at]] + 1);
                queue[count++] = (uint16_t)peer;
            }
        }
    }
}

/* Tables */

static uint32_t entry_of(const struct genz_component *component,
                         const struct genz_route_table *table, uint32_t row, size_t route)
{
    return table->entries != NULL ? table->entries[row * component->config->routes + route] : 0;
}

/* A route leads over a working link to the goal or a switch. That of a switch leads closer, so that
 * no path of any choice of routes can loop. */
static void check_row(const struct check *check, const struct genz_component *component,
                      const struct genz_route_table *table, bool inside)
{
    const uint16_t *hops = inside ? check->near_hops : check->far_hops;
    uint32_t row = inside ? check->gcid % 4096 : check->gcid / 4096;
    size_t part = index_of(component);

    if ((entry_of(component, table, row, 0) >> 8 & 1) != (hops[part] != FAR))
        fail_msg("%s %s a route to %s", component->name, hops[part] != FAR ? "lacks" : "has",
                 check->rig->parts[check->goal]->name);
    for (size_t route = 0; route < component->config->routes; route++) {
        uint32_t entry = entry_of(component, table, row, route);

        if ((entry >> 8 & 1) == 0)
            continue;

        const struct genz_interface *far = beyond(&component->interfaces[entry >> 20]);
        assert_non_null(far);

        size_t next = index_of(far->component);
        assert_true(next == check->goal || is_switch(check, next));
        assert_int_not_equal(hops[next], FAR);
        assert_int_equal(entry >> 9 & 63, min_u64(hops[next], 63));
        if (route == 0 || is_switch(check, part))
            assert_int_equal(hops[next] + 1, hops[part]);
    }
}

static void check_rows(const struct check *check, size_t part)
{
    const struct genz_component *component = check->rig->parts[part]->component;
    bool inside = sid_of(check, part) == sid_of(check, check->goal);

    if (!inside && (!component->config->multi_subnet || !check->reached[check->goal]))
        return;
    check_row(check, component, inside ? &component->control.ssdt : &component->control.msdt,
              inside);
    for (size_t i = 0; is_switch(check, part) && i < component->config->interface_count; i++) {
        const struct genz_interface *interface = &component->interfaces[i];
        const struct genz_interface *far = beyond(interface);

        if (far == NULL || !check->reached[index_of(far->component)])
            continue;
        assert_true(flitsim_genz_iface(interface, inside ? IFACE_LPRT_ENABLE : IFACE_MPRT_ENABLE));
        check_row(check, component,
                  inside ? &interface->registers.lprt : &interface->registers.mprt, inside);
    }
}

static void check_goal(struct check *check, const struct genz_node *node)
{
    const struct genz_component *component = check->rig->parts[node->serial - 1]->component;

    check->goal = node->serial - 1;
    measure(check, check->near_hops, true);
    measure(check, check->far_hops, false);
    if (!node->reachable)
        memset(check->near_hops, 0xFF, sizeof(check->near_hops));
    for (unsigned i = 0; i < node->gcid_count; i++) {
        check->gcid = node->gcids[i];
        assert_int_equal(check->gcid / 4096, sid_of(check, check->goal));
        if (node->reachable)
            assert_int_equal(flitsim_genz_core(component, flitsim_genz_cid_field(i)),
                             check->gcid % 4096);
        for (size_t part = 0; part < check->rig->part_count; part++)
            if (check->reached[part] && part != check->goal)
                check_rows(check, part);
    }
}

void site_check_routes(const struct site *site)
{
    struct check *check = calloc(1, sizeof(*check));

    assert_non_null(check);
    check->site = site;
    check->rig = site->rig;
    check_survey(check);
    for (const struct genz_node *node = site_surveyor(site)->nodes; node != NULL; node = node->next)
        if (node->gcid_count != 0 && node->serial != 0)
            check_goal(check, node);
    free(check);
}
