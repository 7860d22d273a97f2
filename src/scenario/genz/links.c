/* Reads the links between Gen-Z components, and gives out their ports. */
#include <inttypes.h>
#include <string.h>

#include "scenario/genz/loader.h"

enum flitsim_status flitsim_read_genz_port(struct loader *loader, const struct node *name,
                                           struct genz_end *end)
{
    const struct component_spec *spec = &loader->scenario->components[end->component];
    const char *dot = strchr(name->text, '.');
    uint64_t ports = spec->genz.component.interface_count;
    uint64_t port = 0;

    end->interface = NO_INDEX;
    if (dot == NULL)
        return FLITSIM_OK;
    if (!flitsim_is_numbered(dot + 1, "port", &port))
        return REFUSE(loader, name->at, "'%s' has no part '%s'; name a port, as in %s.port0",
                      spec->entry.name, dot + 1, spec->entry.name);
    if (port >= GENZ_MOST_INTERFACES)
        return REFUSE(loader, name->at, "no component has a %s; use at most port%u", dot + 1,
                      GENZ_MOST_INTERFACES - 1);
    if (ports != 0 && port >= ports)
        return REFUSE(loader, name->at,
                      "'%s' has no %s, as its last is port%" PRIu64 "; raise its 'ports'",
                      spec->entry.name, dot + 1, ports - 1);
    end->interface = port;
    return FLITSIM_OK;
}

static enum flitsim_status check_p2p(struct loader *loader, const struct member *member,
                                     const struct genz_link_spec *link)
{
    const struct component_spec *ends[2];

    for (size_t i = 0; i < 2; i++) {
        ends[i] = &loader->scenario->components[link->ends[i].component];
        if (ends[i]->kind != COMPONENT_GENZ_REQUESTER && ends[i]->kind != COMPONENT_GENZ_MEMORY)
            return REFUSE(loader, flitsim_locate_end(member, i),
                          "'%s' is %s, and cannot be on a point-to-point link, whose packets have "
                          "no CIDs; use 'opclass: explicit'",
                          ends[i]->entry.name, flitsim_component_kind_keys(ends[i]->kind)->noun);
    }

    struct uuid class = ends[0]->genz.component.p2p_vendor_class;

    if (link->config.opclasses == GENZ_P2P_VENDOR &&
        (flitsim_uuid_is_nil(class) ||
         !flitsim_uuid_equal(class, ends[1]->genz.component.p2p_vendor_class)))
        return REFUSE(loader, flitsim_locate_key(member->body, "opclass"),
                      "'%s' and '%s' have no vendor class in common; give both the same "
                      "'p2p_vendor_class'",
                      ends[0]->entry.name, ends[1]->entry.name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_add_genz_link(struct loader *loader, struct member *member,
                                          const struct genz_end ends[2])
{
    struct scenario *scenario = loader->scenario;
    struct genz_link_spec *link = &scenario->genz_links[scenario->genz_link_count++];

    if (ends[0].component == ends[1].component)
        return REFUSE(loader, flitsim_locate_end(member, 1),
                      "'%s' is linked to itself; name two components, or two members of a group",
                      scenario->components[ends[0].component].entry.name);
    for (size_t i = 0; i < 2; i++) {
        struct component_spec *spec = &scenario->components[ends[i].component];
        uint64_t ports = spec->genz.component.interface_count;

        if (++spec->genz.link_count > GENZ_MOST_INTERFACES)
            return REFUSE(loader, flitsim_locate_end(member, i),
                          "with '%s', '%s' has over %u links; add a switch", member->entry.name,
                          spec->entry.name, GENZ_MOST_INTERFACES);
        if (ports != 0 && spec->genz.link_count > ports)
            return REFUSE(loader, flitsim_locate_end(member, i),
                          "'%s' has no port left for '%s'; raise its 'ports' from %" PRIu64,
                          spec->entry.name, member->entry.name, ports);
    }
    *link = (struct genz_link_spec){ .entry = member->entry, .ends = { ends[0], ends[1] } };
    TRY(flitsim_read_member(loader, &flitsim_genz_link_keys, member, link));
    return link->config.opclasses == GENZ_EXPLICIT ? FLITSIM_OK : check_p2p(loader, member, link);
}

/* Gives each component as many empty ports as its links need, and at least one. */
static enum flitsim_status make_ports(struct loader *loader)
{
    const struct scenario *scenario = loader->scenario;

    for (size_t i = 0; i < 2 * scenario->genz_link_count; i++) {
        const struct genz_end *end = &scenario->genz_links[i / 2].ends[i % 2];
        uint64_t *count = &scenario->components[end->component].genz.component.interface_count;

        if (end->interface != NO_INDEX)
            *count = max_u64(*count, end->interface + 1);
    }
    for (size_t i = 0; i < scenario->component_count; i++) {
        struct genz_spec *genz = &scenario->components[i].genz;
        uint64_t *count = &genz->component.interface_count;

        if (!flitsim_is_genz(scenario->components[i].kind))
            continue;
        *count = max_u64(*count, max_u64(genz->link_count, 1));
        genz->links = ARENA_ARRAY(loader->arena, size_t, *count);
        TRY(GOT(loader, genz->links != NULL));
        for (size_t port = 0; port < *count; port++)
            genz->links[port] = NO_INDEX;
    }
    return FLITSIM_OK;
}

static enum flitsim_status take_named_port(struct loader *loader, const struct member *member,
                                           size_t link, size_t side)
{
    const struct scenario *scenario = loader->scenario;
    const struct genz_end *end = &scenario->genz_links[link].ends[side];
    const struct component_spec *spec = &scenario->components[end->component];

    if (end->interface == NO_INDEX)
        return FLITSIM_OK;

    size_t *holder = &spec->genz.links[end->interface];

    if (*holder != NO_INDEX)
        return REFUSE(loader, flitsim_locate_end(member, side),
                      "%s.port%zu is on the link '%s' already; name another port for '%s', or none",
                      spec->entry.name, end->interface, scenario->genz_links[*holder].entry.name,
                      member->entry.name);
    *holder = link;
    return FLITSIM_OK;
}

static void take_free_port(const struct scenario *scenario, size_t link, size_t side)
{
    struct genz_end *end = &scenario->genz_links[link].ends[side];
    size_t *links = scenario->components[end->component].genz.links;

    if (end->interface != NO_INDEX)
        return;
    end->interface = 0;
    while (links[end->interface] != NO_INDEX)
        end->interface++;
    links[end->interface] = link;
}

enum flitsim_status flitsim_give_out_ports(struct loader *loader, const struct members *members)
{
    TRY(make_ports(loader));
    for (size_t i = 0; i < 2 * members->count; i++)
        TRY(take_named_port(loader, &members->list[i / 2], i / 2, i % 2));
    for (size_t i = 0; i < 2 * members->count; i++)
        take_free_port(loader->scenario, i / 2, i % 2);
    return FLITSIM_OK;
}

static size_t far_end(const struct genz_link_spec *link, size_t component)
{
    return link->ends[link->ends[0].component == component].component;
}

size_t flitsim_explicit_peer(const struct scenario *scenario, size_t component, size_t interface)
{
    size_t link = scenario->components[component].genz.links[interface];

    if (link == NO_INDEX || scenario->genz_links[link].config.opclasses != GENZ_EXPLICIT)
        return NO_INDEX;
    return far_end(&scenario->genz_links[link], component);
}

size_t flitsim_p2p_link(const struct scenario *scenario, size_t requester, size_t memory)
{
    const struct genz_spec *genz = &scenario->components[memory].genz;
    size_t first = NO_INDEX;

    for (size_t port = 0; port < genz->component.interface_count; port++) {
        size_t link = genz->links[port];

        if (link < first && scenario->genz_links[link].config.opclasses != GENZ_EXPLICIT &&
            far_end(&scenario->genz_links[link], memory) == requester)
            first = link;
    }
    return first;
}
