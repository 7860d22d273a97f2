/* Reads the links, and plugs each device in. */
#include "scenario/loader.h"

static enum flitsim_status read_end(struct loader *loader, const struct node *name,
                                    enum component_kind kind, const char *role, size_t *out)
{
    struct part *part = NULL;

    TRY(flitsim_find_single(loader, name->text, name->at, &part));
    TRY(flitsim_want_kind(loader, part, kind, role, name->at));
    *out = part->component;
    return FLITSIM_OK;
}

static enum flitsim_status read_ends(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct scenario *scenario = loader->scenario;
    struct link_spec *link = field;

    TRY(flitsim_want_list(loader, key->name, value));
    if (flitsim_tree_length(value) != 2)
        return REFUSE(loader, value->at, "a link has two ends; write [HOST, DEVICE]");

    const struct node *second = flitsim_tree_at(value, 1);

    TRY(read_end(loader, flitsim_tree_at(value, 0), COMPONENT_HOST, "the first end", &link->host));
    TRY(read_end(loader, second, COMPONENT_TYPE3, "the second end", &link->device));

    struct component_spec *device = &scenario->components[link->device];
    if (device->link != NO_INDEX)
        return REFUSE(loader, second->at,
                      "'%s' is on the link '%s' already, and has one port; add a device for '%s'",
                      device->entry.name, scenario->links[device->link].entry.name,
                      link->entry.name);
    device->link = (size_t)(link - scenario->links);
    return FLITSIM_OK;
}

static enum flitsim_status read_links(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    struct scenario *scenario = field;
    struct members members;

    TRY(flitsim_expand(loader, key, value, &members));
    scenario->links = ARENA_ARRAY(loader->arena, struct link_spec, members.count);
    TRY(GOT(loader, scenario->links != NULL));
    scenario->link_count = members.count;

    for (size_t i = 0; i < members.count; i++) {
        scenario->links[i].entry = members.list[i].entry;
        TRY(flitsim_read_member(loader, key->table, &members.list[i], &scenario->links[i]));
    }
    return FLITSIM_OK;
}

const struct key_type flitsim_links_type = { .name = "entries", .read = read_links };
const struct key_type flitsim_ends_type = { .name = "two names", .read = read_ends };
