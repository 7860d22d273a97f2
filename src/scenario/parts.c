/* The names that entries use to refer to components, regions, buffers and their groups. */
#include <stdio.h>
#include <string.h>

#include "scenario/loader.h"

/* Room for the name of an entry, with a member's number after it. */
#define NAME_BUFFER_BYTES (MOST_NAME_BYTES + sizeof("18446744073709551615"))

static const char *noun_of(const struct loader *loader, const struct part *part)
{
    if (part->component != NO_INDEX)
        return flitsim_component_kind_keys(loader->scenario->components[part->component].kind)
            ->noun;
    return part->is_buffer ? flitsim_buffer_keys.noun : flitsim_region_keys.noun;
}

enum flitsim_status flitsim_add_part(struct loader *loader, struct part part, struct location at)
{
    struct part *added = ARENA_NEW(loader->arena, struct part);
    const struct part *rival = flitsim_names_get(&loader->parts, part.name);

    if (rival != NULL)
        return REFUSE(loader, at, "'%s' is the name of %s already; choose another", part.name,
                      rival->component != NO_INDEX ? "a component" : noun_of(loader, rival));
    TRY(GOT(loader, added != NULL));
    *added = part;
    return GOT(loader, flitsim_names_put(&loader->parts, loader->arena, part.name, added));
}

enum flitsim_status flitsim_add_member(struct loader *loader, const struct member *member,
                                       struct part part)
{
    const struct entry *entry = &member->entry;
    struct part group = part;

    group.name = entry->group;
    group.is_group = true;
    if (entry->group != NULL && member->index == 0)
        TRY(flitsim_add_part(loader, group, entry->at));
    if (entry->group != NULL)
        flitsim_part(loader, entry->group)->count++;
    part.name = entry->name;
    part.count = 1;
    return flitsim_add_part(loader, part, entry->at);
}

const struct part *flitsim_group_named(const struct loader *loader, const char *name)
{
    const struct part *part = flitsim_names_get(&loader->cores, name);
    char owner[NAME_BUFFER_BYTES];

    snprintf(owner, sizeof(owner), "%.*s", (int)strcspn(name, "."), name);
    if (part == NULL)
        part = flitsim_names_get(&loader->parts, owner);
    return part != NULL && part->is_group ? part : NULL;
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
    for (size_t i = 0; i < scenario->buffer_count; i++)
        flitsim_hint_offer(&hint, scenario->buffers[i].entry.name);
    return REFUSE(loader, at, "no component%s is named '%s'; %s",
                  scenario->buffer_count > 0 ? ", region or buffer" : " or region", name,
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

    char member[NAME_BUFFER_BYTES];

    snprintf(member, sizeof(member), "%s%zu", name, index);
    *out = flitsim_part(loader, member);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_want_kinds(struct loader *loader, const struct part *part,
                                       unsigned kinds, const char *wanted, struct location at)
{
    if (part->component != NO_INDEX &&
        (kinds & KIND(loader->scenario->components[part->component].kind)) != 0)
        return FLITSIM_OK;
    return REFUSE(loader, at, "'%s' is %s; name %s", part->name, noun_of(loader, part), wanted);
}

enum flitsim_status flitsim_want_memory(struct loader *loader, const struct part *part,
                                        const char *host, struct location at)
{
    if (part->component == NO_INDEX)
        return FLITSIM_OK;
    TRY(flitsim_want_kinds(loader, part, ~KIND(COMPONENT_TYPE1), "a part that has memory", at));
    if (part->region == NO_INDEX)
        return REFUSE(loader, at, "'%s' is not plugged in; add a link with ends: [%s, %s]",
                      part->name, host, part->name);

    const char *region = loader->scenario->regions[part->region].entry.name;

    if (strcmp(region, part->name) != 0)
        return REFUSE(loader, at, "'%s' is interleaved in the region '%s'; name that instead",
                      part->name, region);
    return FLITSIM_OK;
}
