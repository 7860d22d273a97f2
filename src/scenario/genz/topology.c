/* Finds what explicit links join: fabrics, their subnets, and the islands of switches that can
 * relay to one another. It checks that each subnet holds together, and has CIDs for all. */
#include <inttypes.h>

#include "base/map.h"
#include "scenario/genz/loader.h"

/* The ways in which components are joined. */
enum bond {
    BOND_FABRIC,       /* by any explicit links */
    BOND_SUBNET,       /* by those inside a subnet */
    BOND_ISLAND,       /* by those between switches */
    BOND_LOCAL_ISLAND, /* by those between the switches of a subnet */
    BOND_COUNT,
};

struct topology {
    struct loader *loader;
    struct component_spec *components;
    size_t *parents[BOND_COUNT]; /* disjoint sets, each led by its first component */
    uint64_t *cid_counts;        /* by the first component of a subnet */

    /* These lead to a component's serial number. */
    struct map firsts[BOND_COUNT]; /* from a set and a SID */
    struct map owners;             /* from a subnet's first component and a CID */
};

static size_t leader_of(const struct topology *topology, enum bond bond, size_t member)
{
    size_t *parents = topology->parents[bond];

    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

static void join(const struct topology *topology, enum bond bond, size_t a, size_t b)
{
    a = leader_of(topology, bond, a);
    b = leader_of(topology, bond, b);
    topology->parents[bond][max_u64(a, b)] = min_u64(a, b);
}

static bool is_switch(const struct component_spec *spec)
{
    return spec->kind == COMPONENT_GENZ_SWITCH;
}

/* A switch's SID is taken before that of any other peer. */
static void inherit_sids(const struct scenario *scenario, bool from_switches)
{
    for (size_t i = 0; i < 2 * scenario->genz_link_count; i++) {
        const struct genz_link_spec *link = &scenario->genz_links[i / 2];
        const struct component_spec *peer = &scenario->components[link->ends[1 - i % 2].component];
        uint64_t *sid = &scenario->components[link->ends[i % 2].component].genz.wishes.sid;

        if (link->config.opclasses == GENZ_EXPLICIT && *sid == UNSETTLED_SID &&
            is_switch(peer) == from_switches)
            *sid = peer->genz.wishes.sid;
    }
}

static void settle_sids(const struct scenario *scenario)
{
    struct component_spec *end = scenario->components + scenario->component_count;
    uint64_t highest = 0;

    for (struct component_spec *spec = scenario->components; spec != end; spec++)
        if (is_switch(spec) && spec->genz.wishes.sid == UNSETTLED_SID)
            spec->genz.wishes.sid = 0;
    inherit_sids(scenario, true);
    inherit_sids(scenario, false);
    for (struct component_spec *spec = scenario->components; spec != end; spec++) {
        if (spec->genz.wishes.sid == UNSETTLED_SID)
            spec->genz.wishes.sid = 0;
        highest = max_u64(highest, spec->genz.wishes.sid);
    }
    for (struct component_spec *spec = scenario->components; spec != end; spec++)
        spec->genz.component.subnet_rows = highest + 1;
}

static enum flitsim_status add_link(const struct topology *topology,
                                    const struct genz_link_spec *link)
{
    size_t side = is_switch(&topology->components[link->ends[0].component]);
    size_t a = link->ends[side].component;
    size_t b = link->ends[1 - side].component;
    const struct genz_wishes *near = &topology->components[a].genz.wishes;
    const struct genz_wishes *far = &topology->components[b].genz.wishes;
    bool relays = is_switch(&topology->components[a]) && is_switch(&topology->components[b]);

    if (near->sid != far->sid && !relays)
        return REFUSE(topology->loader, link->entry.at,
                      "'%s' joins '%s' in subnet %" PRIu64 " to '%s' in subnet %" PRIu64
                      ", but only two switches can join subnets; give both one 'subnet'",
                      link->entry.name, near->name, near->sid, far->name, far->sid);
    join(topology, BOND_FABRIC, a, b);
    if (near->sid == far->sid)
        join(topology, BOND_SUBNET, a, b);
    if (relays)
        join(topology, BOND_ISLAND, a, b);
    if (relays && near->sid == far->sid)
        join(topology, BOND_LOCAL_ISLAND, a, b);
    return FLITSIM_OK;
}

/* Gives the key to a component, unless an earlier one has it. *holder is whichever has. */
static enum flitsim_status claim(const struct topology *topology, struct map *map, uint64_t key,
                                 size_t component, size_t *holder)
{
    uint64_t *serial = flitsim_map_put(map, key);

    TRY(GOT(topology->loader, serial != NULL));
    if (*serial == 0)
        *serial = flitsim_serial_of(component);
    *holder = *serial - flitsim_serial_of(0);
    return FLITSIM_OK;
}

/* What is in one `outer` set and has one SID must be in one `inner` set. */
static enum flitsim_status want_joined(struct topology *topology, enum bond outer, enum bond inner,
                                       size_t component)
{
    const struct genz_wishes *wishes = &topology->components[component].genz.wishes;
    uint64_t key = wishes->sid * MOST_ENTRIES + leader_of(topology, outer, component);
    size_t first = 0;

    TRY(claim(topology, &topology->firsts[outer], key, component, &first));
    if (leader_of(topology, inner, first) == leader_of(topology, inner, component))
        return FLITSIM_OK;
    return REFUSE(topology->loader,
                  flitsim_locate_component_key(topology->loader, component, "subnet"),
                  "subnet %" PRIu64 " is in pieces: only other subnets join '%s' to '%s'; "
                  "link its switches to one another, or give one piece another 'subnet'",
                  wishes->sid, wishes->name, topology->components[first].entry.name);
}

static enum flitsim_status take_cids(struct topology *topology, size_t component)
{
    struct loader *loader = topology->loader;
    const struct genz_spec *genz = &topology->components[component].genz;
    const struct node *cids = flitsim_tree_get(loader->components.list[component].body, "cid");
    size_t subnet = leader_of(topology, BOND_SUBNET, component);

    topology->cid_counts[subnet] += genz->component.cid_count;
    if (topology->cid_counts[subnet] > GENZ_CIDS)
        return REFUSE(loader, topology->components[component].entry.at,
                      "with '%s', subnet %" PRIu64 " needs more than the %u CIDs that it has; "
                      "move some switches to another 'subnet'",
                      genz->wishes.name, genz->wishes.sid, GENZ_CIDS);
    for (size_t i = 0; i < genz->wishes.cid_count; i++) {
        uint64_t key = subnet * GENZ_CIDS + genz->wishes.cids[i];
        bool is_taken = flitsim_map_get(&topology->owners, key) != 0;
        size_t owner = 0;

        TRY(claim(topology, &topology->owners, key, component, &owner));
        if (is_taken)
            return REFUSE(loader, flitsim_tree_at(cids, i)->at,
                          "CID %s is used twice in subnet %" PRIu64 ", by '%s' and by '%s'; "
                          "choose another, or leave it to the manager",
                          flitsim_tree_at(cids, i)->text, genz->wishes.sid,
                          topology->components[owner].entry.name, genz->wishes.name);
    }
    return FLITSIM_OK;
}

static enum flitsim_status survey(struct topology *topology)
{
    const struct scenario *scenario = topology->loader->scenario;

    settle_sids(scenario);
    for (size_t i = 0; i < scenario->genz_link_count; i++)
        if (scenario->genz_links[i].config.opclasses == GENZ_EXPLICIT)
            TRY(add_link(topology, &scenario->genz_links[i]));

    for (size_t i = 0; i < scenario->component_count; i++) {
        struct component_spec *spec = &scenario->components[i];

        if (!flitsim_is_genz(spec->kind))
            continue;
        spec->genz.fabric = leader_of(topology, BOND_FABRIC, i);
        spec->genz.island = leader_of(topology, BOND_ISLAND, i);
        TRY(want_joined(topology, BOND_FABRIC, BOND_SUBNET, i));
        TRY(want_joined(topology, BOND_ISLAND, BOND_LOCAL_ISLAND, i));
        TRY(take_cids(topology, i));
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_find_fabrics(struct loader *loader)
{
    size_t count = loader->scenario->component_count;
    struct topology topology = { .loader = loader, .components = loader->scenario->components };

    topology.cid_counts = ARENA_ARRAY(loader->arena, uint64_t, count);
    TRY(GOT(loader, topology.cid_counts != NULL));
    for (size_t bond = 0; bond < BOND_COUNT; bond++) {
        topology.parents[bond] = ARENA_ARRAY(loader->arena, size_t, count);
        TRY(GOT(loader, topology.parents[bond] != NULL));
        for (size_t i = 0; i < count; i++)
            topology.parents[bond][i] = i;
    }

    enum flitsim_status status = survey(&topology);

    for (size_t bond = 0; bond < BOND_COUNT; bond++)
        flitsim_map_free(&topology.firsts[bond]);
    flitsim_map_free(&topology.owners);
    return status;
}

/* Whether `from` is linked to a switch of the island that `relay` is in, if that is a switch. */
static bool enters_island(const struct scenario *scenario, size_t from, size_t relay)
{
    const struct component_spec *components = scenario->components;

    if (!is_switch(&components[relay]))
        return false;
    for (size_t port = 0; port < components[from].genz.component.interface_count; port++) {
        size_t peer = flitsim_explicit_peer(scenario, from, port);

        if (peer != NO_INDEX && components[peer].genz.island == components[relay].genz.island)
            return true;
    }
    return false;
}

bool flitsim_genz_reaches(const struct scenario *scenario, size_t from, size_t to)
{
    const struct component_spec *spec = &scenario->components[to];

    if (is_switch(spec))
        return enters_island(scenario, from, to);
    for (size_t port = 0; port < spec->genz.component.interface_count; port++) {
        size_t peer = flitsim_explicit_peer(scenario, to, port);

        if (peer == from || (peer != NO_INDEX && enters_island(scenario, from, peer)))
            return true;
    }
    return from == to;
}
