/* The names that entries use to refer to components, their groups and regions. */
#include "scenario/loader.h"

enum flitsim_status flitsim_add_part(struct loader *loader, struct part part, struct location at)
{
    struct part *added = ARENA_NEW(loader->arena, struct part);

    if (flitsim_names_get(&loader->parts, part.name) != NULL)
        return REFUSE(loader, at, "'%s' is the name of a component already; choose another",
                      part.name);
    TRY(GOT(loader, added != NULL));
    *added = part;
    return GOT(loader, flitsim_names_put(&loader->parts, loader->arena, part.name, added));
}

enum flitsim_status flitsim_find_part(struct loader *loader, const char *name, struct location at,
                                      struct part **out)
{
    const struct scenario *scenario = loader->scenario;

    *out = flitsim_names_get(&loader->parts, name);
    if (*out != NULL)
        return FLITSIM_OK;

    struct hint hint = HINT_FOR(name);
    const char *group = NULL;

    for (size_t i = 0; i < scenario->component_count; i++) {
        const struct entry *entry = &scenario->components[i].entry;

        if (entry->group != NULL && entry->group != group)
            flitsim_hint_offer(&hint, entry->group);
        group = entry->group;
        flitsim_hint_offer(&hint, entry->name);
    }
    for (size_t i = 0; i < scenario->region_count; i++)
        if (flitsim_part(loader, scenario->regions[i].entry.name)->component == NO_INDEX)
            flitsim_hint_offer(&hint, scenario->regions[i].entry.name);
    return REFUSE(loader, at, "no component or region is named '%s'; %s", name,
                  flitsim_hint_remedy(&hint));
}

enum flitsim_status flitsim_find_single(struct loader *loader, const char *name, struct location at,
                                        struct part **out)
{
    TRY(flitsim_find_part(loader, name, at, out));
    if (!(*out)->is_group)
        return FLITSIM_OK;

    size_t index = flitsim_paired_index(loader, *out);
    if (index == NO_INDEX)
        return REFUSE(loader, at,
                      "'%s' is a group, but '%s' is a single member; name one, such as '%s0'", name,
                      loader->member->entry.name, name);
    *out = flitsim_part(loader, loader->scenario->components[(*out)->component + index].entry.name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_want_kind(struct loader *loader, const struct part *part,
                                      enum component_kind kind, const char *role,
                                      struct location at)
{
    const struct key_table *wanted = flitsim_component_kind_keys(kind);
    const struct key_table *found = &flitsim_region_keys;

    if (part->component != NO_INDEX)
        found = flitsim_component_kind_keys(loader->scenario->components[part->component].kind);
    if (found != wanted)
        return REFUSE(loader, at, "'%s' is %s; name %s as %s", part->name, found->noun,
                      wanted->noun, role);
    return FLITSIM_OK;
}
