/* Checks the links of switches, gives out their ports, and finds the hierarchies that they make. */
#include <inttypes.h>
#include <string.h>

#include "scenario/topology.h"

enum flitsim_status flitsim_read_switch_port(struct loader *loader, const struct node *name,
                                             const struct component_spec *sw, size_t *port)
{
    const char *dot = strchr(name->text, '.');
    uint64_t ports = sw->port_count != 0 ? sw->port_count : MOST_SWITCH_PORTS;
    uint64_t number = 0;

    *port = NO_INDEX;
    if (dot == NULL)
        return FLITSIM_OK;
    if (!flitsim_is_numbered(dot + 1, "port", &number))
        return REFUSE(loader, name->at, "'%s' has no part '%s'; name a port, as in %s.port0",
                      sw->entry.name, dot + 1, sw->entry.name);
    if (number >= ports)
        return REFUSE(loader, name->at, "'%s' has no %s, as its last is port%" PRIu64 "; %s",
                      sw->entry.name, dot + 1, ports - 1,
                      sw->port_count != 0 ? "raise its 'ports'" : "use a lower number");
    *port = number;
    return FLITSIM_OK;
}

/* Which ends may meet */

static enum flitsim_status check_pooled_link(struct loader *loader, const struct member *member,
                                             const struct link_spec *link)
{
    static const char *const keys_of_hosts[] = { "io_weight", "cachemem_weight", "l1_after" };
    const struct component_spec *upper = &loader->scenario->components[link->upper];
    const char *name = loader->scenario->components[link->lower].entry.name;

    if (upper->kind != COMPONENT_SWITCH)
        return REFUSE(loader, flitsim_locate_end(member, 0),
                      "'%s' has logical devices, which only a switch can tell apart; put one "
                      "between it and '%s', or leave out 'logical_devices'",
                      name, upper->entry.name);
    for (size_t i = 0; i < COUNT_OF(keys_of_hosts); i++)
        if (flitsim_tree_get(member->body, keys_of_hosts[i]) != NULL)
            return REFUSE(loader, flitsim_locate_key(member->body, keys_of_hosts[i]),
                          "a host sets '%s', and none owns the link of '%s', which has logical "
                          "devices; remove it",
                          keys_of_hosts[i], name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_check_switch_link(struct loader *loader, const struct member *member,
                                              struct link_spec *link)
{
    const struct component_spec *upper = &loader->scenario->components[link->upper];
    const struct component_spec *lower = &loader->scenario->components[link->lower];

    link->config.ends[DOWN].multi_logical = upper->kind == COMPONENT_SWITCH;
    link->config.ends[UP].multi_logical = flitsim_has_lds(lower);
    if (flitsim_has_lds(lower))
        return check_pooled_link(loader, member, link);
    if (lower->kind == COMPONENT_SWITCH && upper->abilities.version == CXL_1_1)
        return REFUSE(loader, flitsim_locate_end(member, 0),
                      "'%s' is a CXL 1.1 host, whose links cannot train with a switch such as "
                      "'%s'; give it version 2.0, or plug its devices straight in",
                      upper->entry.name, lower->entry.name);
    return FLITSIM_OK;
}

/* Ports */

/* Of one switch. */
struct ports {
    const struct link_spec *links[MOST_SWITCH_PORTS];
    size_t count; /* up to the last in use */
};

static enum flitsim_status take_port(struct loader *loader, struct ports *ports,
                                     struct link_spec *link, enum direction end)
{
    const struct component_spec *sw = &loader->scenario->components[flitsim_end_of(link, end)];
    size_t most = sw->port_count != 0 ? sw->port_count : MOST_SWITCH_PORTS;
    size_t *port = &link->ports[end];

    if (*port == NO_INDEX)
        for (*port = 0; *port < most && ports->links[*port] != NULL;)
            ++*port;
    if (*port == most)
        return REFUSE(
            loader, link->entry.at, "with '%s', '%s' has more links than its %zu ports; %s",
            link->entry.name, sw->entry.name, most,
            most < MOST_SWITCH_PORTS ? "raise its 'ports'"
                                     : "the FM API can name no more, so use several switches");
    if (ports->links[*port] != NULL)
        return REFUSE(loader, link->entry.at, "'%s' and '%s' both take %s.port%zu; change one",
                      ports->links[*port]->entry.name, link->entry.name, sw->entry.name, *port);
    ports->links[*port] = link;
    ports->count = max_u64(ports->count, *port + 1);
    return FLITSIM_OK;
}

/* `ports` is by component. */
static enum flitsim_status take_ports(struct loader *loader, struct ports **ports, bool named)
{
    struct scenario *scenario = loader->scenario;

    for (size_t i = 0; i < DIRECTION_COUNT * scenario->link_count; i++) {
        struct link_spec *link = &scenario->links[i / DIRECTION_COUNT];
        enum direction end = (enum direction)(i % DIRECTION_COUNT);
        struct ports *of_end = ports[flitsim_end_of(link, end)];

        if (of_end != NULL && (link->ports[end] != NO_INDEX) == named)
            TRY(take_port(loader, of_end, link, end));
    }
    return FLITSIM_OK;
}

static enum flitsim_status give_out_ports(struct loader *loader)
{
    struct scenario *scenario = loader->scenario;
    struct ports **ports = ARENA_ARRAY(loader->arena, struct ports *, scenario->component_count);

    TRY(GOT(loader, ports != NULL));
    for (size_t i = 0; i < scenario->component_count; i++) {
        if (scenario->components[i].kind != COMPONENT_SWITCH)
            continue;
        ports[i] = ARENA_NEW(loader->arena, struct ports);
        TRY(GOT(loader, ports[i] != NULL));
    }
    TRY(take_ports(loader, ports, true));
    TRY(take_ports(loader, ports, false));
    for (size_t i = 0; i < scenario->component_count; i++)
        if (ports[i] != NULL && scenario->components[i].port_count == 0)
            scenario->components[i].port_count = ports[i]->count;
    return FLITSIM_OK;
}

/* Hierarchies */

/* The links down to other switches go to its hierarchies in turn. `awaited` counts, for each
 * switch, the links from above that have no slot yet. */
static enum flitsim_status cascade(struct loader *loader, size_t sw, size_t *awaited)
{
    struct scenario *scenario = loader->scenario;
    size_t parent = NO_INDEX;

    for (size_t i = 0; i < scenario->link_count; i++) {
        struct link_spec *link = &scenario->links[i];

        if (link->upper != sw || scenario->components[link->lower].kind != COMPONENT_SWITCH)
            continue;
        parent = parent != NO_INDEX ? scenario->slots[parent].next : NO_INDEX;
        parent = parent != NO_INDEX ? parent : scenario->components[sw].slot;
        TRY(flitsim_add_slot(loader, parent, i, link->lower, link->entry.at, &link->slot));
        awaited[link->lower]--;
    }
    return FLITSIM_OK;
}

/* A switch's turn comes when all the slots that it is in are known. */
static enum flitsim_status find_hierarchies(struct loader *loader)
{
    struct scenario *scenario = loader->scenario;
    size_t *awaited = ARENA_ARRAY(loader->arena, size_t, scenario->component_count);

    TRY(GOT(loader, awaited != NULL));
    for (size_t i = 0; i < scenario->link_count; i++) {
        struct link_spec *link = &scenario->links[i];

        if (scenario->components[link->upper].kind == COMPONENT_HOST)
            TRY(flitsim_add_slot(loader, NO_INDEX, i, link->lower, link->entry.at, &link->slot));
        else
            awaited[link->lower]++;
    }
    for (size_t i = 0; i < scenario->slot_count; i++) {
        size_t device = scenario->slots[i].device;

        if (scenario->components[device].kind == COMPONENT_SWITCH && awaited[device] == 0 &&
            scenario->slots[i].next == NO_INDEX)
            TRY(cascade(loader, device, awaited));
    }
    for (size_t i = 0; i < scenario->link_count; i++) {
        const struct link_spec *link = &scenario->links[i];
        const struct component_spec *upper = &scenario->components[link->upper];

        if (upper->kind == COMPONENT_SWITCH &&
            (upper->slot == NO_INDEX || awaited[link->upper] > 0))
            return REFUSE(loader, link->entry.at,
                          upper->slot == NO_INDEX && awaited[link->upper] == 0
                              ? "no host is above '%s'; add a link with ends: [HOST, %s]"
                              : "the switches above '%s' form a loop, or lack a host; "
                                "write each link above '%s' with its host's side first",
                          upper->entry.name, upper->entry.name);
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_join_switches(struct loader *loader)
{
    TRY(give_out_ports(loader));
    return find_hierarchies(loader);
}
