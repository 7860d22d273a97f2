/* Reads the links: it plugs each device in, and joins hosts into domains. */
#include <stdio.h>

#include "scenario/loader.h"

/* The name of a pair of hosts, in either order. */
struct pair_name {
    char text[2 * sizeof("65535")];
};

static struct pair_name name_pair(size_t a, size_t b)
{
    struct pair_name name;

    snprintf(name.text, sizeof(name.text), "%u %u", (uint16_t)min_u64(a, b),
             (uint16_t)max_u64(a, b));
    return name;
}

static enum flitsim_status read_end(struct loader *loader, const struct node *name, unsigned kinds,
                                    const char *wanted, size_t *out)
{
    struct part *part = NULL;

    TRY(flitsim_find_single(loader, name->text, name->at, &part));
    TRY(flitsim_want_kinds(loader, part, kinds, wanted, name->at));
    *out = part->component;
    return FLITSIM_OK;
}

/* `field` is two indices of components. */
static enum flitsim_status read_ends(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    size_t *ends = field;

    TRY(flitsim_want_list(loader, key->name, value));
    if (flitsim_tree_length(value) != 2)
        return REFUSE(loader, value->at, "a link has two ends; write [HOST, DEVICE]");
    TRY(read_end(loader, flitsim_tree_at(value, 0), KIND(COMPONENT_HOST), "a host as the first end",
                 &ends[0]));
    return read_end(loader, flitsim_tree_at(value, 1), ANY_KIND,
                    "a device or a host as the second end", &ends[1]);
}

static struct location second_end_at(const struct member *member)
{
    return flitsim_tree_at(flitsim_tree_get(member->body, "ends"), 1)->at;
}

static enum flitsim_status add_link(struct loader *loader, struct member *member,
                                    const size_t ends[2])
{
    struct scenario *scenario = loader->scenario;
    struct link_spec *link = &scenario->links[scenario->link_count];
    struct component_spec *device = &scenario->components[ends[1]];

    if (device->link != NO_INDEX)
        return REFUSE(loader, second_end_at(member),
                      "'%s' is on the link '%s' already, and has one port; add a device for '%s'",
                      device->entry.name, scenario->links[device->link].entry.name,
                      member->entry.name);
    *link = (struct link_spec){ .entry = member->entry, .host = ends[0], .device = ends[1] };
    device->link = scenario->link_count++;
    return flitsim_read_member(loader, &flitsim_link_keys, member, link);
}

/* Each host takes the lowest of its neighbours as its domain, which is right if each is linked to
 * each. `pairs` leads from a pair of hosts to their link. */
static enum flitsim_status add_socket_link(struct loader *loader, struct member *member,
                                           const size_t ends[2], struct names *pairs)
{
    struct scenario *scenario = loader->scenario;
    struct socket_link_spec *link = &scenario->socket_links[scenario->socket_link_count++];
    struct component_spec *first = &scenario->components[ends[0]];
    struct component_spec *second = &scenario->components[ends[1]];
    const char *pair = flitsim_arena_printf(loader->arena, "%s", name_pair(ends[0], ends[1]).text);

    TRY(GOT(loader, pair != NULL));

    const struct socket_link_spec *earlier = flitsim_names_get(pairs, pair);

    if (first == second)
        return REFUSE(loader, second_end_at(member),
                      "'%s' is linked to itself; name another host or a device", first->entry.name);
    if (earlier != NULL)
        return REFUSE(loader, second_end_at(member),
                      "'%s' links '%s' and '%s' already; keep one, and raise its 'bandwidth'",
                      earlier->entry.name, first->entry.name, second->entry.name);
    *link = (struct socket_link_spec){ .entry = member->entry, .hosts = { ends[0], ends[1] } };
    first->domain = min_u64(first->domain, ends[1]);
    second->domain = min_u64(second->domain, ends[0]);
    TRY(GOT(loader, flitsim_names_put(pairs, loader->arena, pair, link)));
    return flitsim_read_member(loader, &flitsim_socket_link_keys, member, link);
}

static enum flitsim_status want_linked(struct loader *loader, const struct names *pairs, size_t a,
                                       size_t b, struct location at)
{
    const struct component_spec *hosts = loader->scenario->components;

    if (a == b || flitsim_names_get(pairs, name_pair(a, b).text) != NULL)
        return FLITSIM_OK;
    return REFUSE(loader, at,
                  "'%s' and '%s' are joined only through another host, and sockets do not forward; "
                  "add a link with ends: [%s, %s]",
                  hosts[a].entry.name, hosts[b].entry.name, hosts[a].entry.name,
                  hosts[b].entry.name);
}

/* Hosts are each linked to each if the ends of every link agree on their first host, and that
 * host's neighbours are linked to one another. */
static enum flitsim_status check_domains(struct loader *loader, const struct names *pairs)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *hosts = scenario->components;
    /* From each host to the one before it in its domain. */
    size_t *previous = ARENA_ARRAY(loader->arena, size_t, scenario->component_count);
    size_t *latest = ARENA_ARRAY(loader->arena, size_t, scenario->component_count);

    TRY(GOT(loader, previous != NULL && latest != NULL));
    for (size_t i = 0; i < scenario->socket_link_count; i++) {
        const struct socket_link_spec *link = &scenario->socket_links[i];

        for (size_t end = 0; end < 2; end++)
            TRY(want_linked(loader, pairs, hosts[link->hosts[end]].domain, link->hosts[1 - end],
                            link->entry.at));
    }
    for (size_t i = 0; i < scenario->component_count; i++) {
        size_t domain = hosts[i].domain;

        previous[i] = i == domain ? NO_INDEX : latest[domain];
        latest[domain] = i;
        for (size_t k = previous[i]; k != NO_INDEX; k = previous[k])
            TRY(want_linked(loader, pairs, k, i, hosts[i].entry.at));
    }
    return FLITSIM_OK;
}

static enum flitsim_status read_links(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    struct scenario *scenario = field;
    struct members members;
    struct names pairs = { 0 };

    TRY(flitsim_expand(loader, key, value, &members));
    scenario->links = ARENA_ARRAY(loader->arena, struct link_spec, members.count);
    scenario->socket_links = ARENA_ARRAY(loader->arena, struct socket_link_spec, members.count);
    TRY(GOT(loader, scenario->links != NULL && scenario->socket_links != NULL));

    for (struct member *member = members.list; member != members.list + members.count; member++) {
        size_t ends[2] = { 0 };

        loader->member = member;
        TRY(flitsim_read_key(loader, key->table, "ends", member->body, ends));
        if (scenario->components[ends[1]].kind == COMPONENT_HOST)
            TRY(add_socket_link(loader, member, ends, &pairs));
        else
            TRY(add_link(loader, member, ends));
    }
    return check_domains(loader, &pairs);
}

const struct key_type flitsim_links_type = { .name = "entries", .read = read_links };
const struct key_type flitsim_ends_type = { .name = "two names", .read = read_ends };
