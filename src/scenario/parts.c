/* The names that entries use to refer to components, regions, buffers, links and their groups. */
#include <stdio.h>
#include <string.h>

#include "scenario/loader.h"

/* Room for the name of an entry, with a member's number after it. */
#define NAME_BUFFER_BYTES (MOST_NAME_BYTES + sizeof("18446744073709551615"))

#define MEMORYLESS_KINDS                                                          \
    (KIND(COMPONENT_TYPE1) | KIND(COMPONENT_PCIE) | KIND(COMPONENT_GENZ_SWITCH) | \
     KIND(COMPONENT_GENZ_MANAGER))

static const char *noun_of(const struct loader *loader, const struct part *part)
{
    if (part->component != NO_INDEX)
        return flitsim_component_kind_keys(loader->scenario->components[part->component].kind)
            ->noun;
    return part->is_buffer ? flitsim_buffer_keys.noun : flitsim_region_keys.noun;
}

static enum flitsim_status add_name(struct loader *loader, struct names *names, struct part part,
                                    struct location at)
{
    struct part *added = ARENA_NEW(loader->arena, struct part);
    const struct part *rival = flitsim_names_get(names, part.name);

    if (rival != NULL)
        return REFUSE(loader, at, "'%s' is the name of %s already; choose another", part.name,
                      rival->component != NO_INDEX ? "a component" : noun_of(loader, rival));
    TRY(GOT(loader, added != NULL));
    *added = part;
    return GOT(loader, flitsim_names_put(names, loader->arena, part.name, added));
}

enum flitsim_status flitsim_add_part(struct loader *loader, struct part part, struct location at)
{
    return add_name(loader, &loader->parts, part, at);
}

enum flitsim_status flitsim_add_member(struct loader *loader, struct names *names,
                                       const struct member *member, struct part part)
{
    const struct entry *entry = &member->entry;
    struct part group = part;

    group.name = entry->group;
    group.is_group = true;
    if (entry->group != NULL && member->index == 0)
        TRY(add_name(loader, names, group, entry->at));
    if (entry->group != NULL)
        ((struct part *)flitsim_names_get(names, entry->group))->count++;
    part.name = entry->name;
    part.count = 1;
    return add_name(loader, names, part, entry->at);
}

const struct part *flitsim_group_named(const struct loader *loader, enum repeats over,
                                       const char *name)
{
    const struct part *part =
        flitsim_names_get(over == OVER_LINKS ? &loader->links : &loader->cores, name);
    char owner[NAME_BUFFER_BYTES];

    snprintf(owner, sizeof(owner), "%.*s", (int)strcspn(name, "."), name);
    if (part == NULL && over == OVER_PARTS)
        part = flitsim_names_get(&loader->parts, owner);
    return part != NULL && part->is_group ? part : NULL;
}

/* Offers an entry's name, after its group's unless that is *last_group. */
static void offer_entry(struct hint *hint, const struct entry *entry, const char **last_group)
{
    if (entry->group != NULL && entry->group != *last_group)
        flitsim_hint_offer(hint, entry->group);
    *last_group = entry->group;
    flitsim_hint_offer(hint, entry->name);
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

    for (size_t i = 0; i < scenario->component_count; i++)
        offer_entry(&hint, &scenario->components[i].entry, &group);
    for (size_t i = 0; i < scenario->region_count; i++)
        if (flitsim_part(loader, scenario->regions[i].entry.name)->component == NO_INDEX)
            flitsim_hint_offer(&hint, scenario->regions[i].entry.name);
    for (size_t i = 0; i < scenario->buffer_count; i++)
        flitsim_hint_offer(&hint, scenario->buffers[i].entry.name);
    return REFUSE(loader, at, "no component%s is named '%s'; %s",
                  scenario->buffer_count > 0 ? ", region or buffer" : " or region", name,
                  flitsim_hint_remedy(&hint));
}

/* Replaces a group by the member that the entry being read is paired with. */
static enum flitsim_status pick_member(struct loader *loader, const struct names *names,
                                       struct location at, struct part **out)
{
    const char *name = (*out)->name;

    if (!(*out)->is_group)
        return FLITSIM_OK;

    size_t index = flitsim_paired_index(loader, *out);
    if (index == NO_INDEX)
        return REFUSE(loader, at,
                      "'%s' is a group, but '%s' is a single member; name one, such as '%s0'", name,
                      loader->member->entry.name, name);

    char member[NAME_BUFFER_BYTES];

    snprintf(member, sizeof(member), "%s%zu", name, index);
    *out = flitsim_names_get(names, member);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_find_single(struct loader *loader, const char *name, struct location at,
                                        struct part **out)
{
    TRY(flitsim_find_part(loader, name, at, out));
    return pick_member(loader, &loader->parts, at, out);
}

enum flitsim_status flitsim_find_owner(struct loader *loader, const struct node *name,
                                       struct part **out)
{
    const char *owner =
        flitsim_arena_printf(loader->arena, "%.*s", (int)strcspn(name->text, "."), name->text);

    TRY(GOT(loader, owner != NULL));
    return flitsim_find_single(loader, owner, name->at, out);
}

enum flitsim_status flitsim_find_link(struct loader *loader, const char *name, struct location at,
                                      struct part **out)
{
    *out = flitsim_names_get(&loader->links, name);
    if (*out != NULL)
        return pick_member(loader, &loader->links, at, out);

    struct hint hint = HINT_FOR(name);
    const char *group = NULL;

    for (size_t i = 0; i < loader->link_members.count; i++)
        offer_entry(&hint, &loader->link_members.list[i].entry, &group);
    return REFUSE(loader, at, "no link is named '%s'; %s", name, flitsim_hint_remedy(&hint));
}

bool flitsim_is_numbered(const char *name, const char *prefix, uint64_t *number)
{
    size_t length = strlen(prefix);
    const char *digits = strncmp(name, prefix, length) == 0 ? name + length : "";
    union amount amount;
    struct complaint why;

    if (digits[strspn(digits, "0123456789")] != '\0' ||
        !flitsim_quantity_parse(QUANTITY_COUNT, digits, &amount, &why))
        return false;
    *number = amount.whole;
    return true;
}

enum flitsim_status flitsim_want_kinds(struct loader *loader, const struct part *part,
                                       unsigned kinds, const char *wanted, struct location at)
{
    if (part->component != NO_INDEX &&
        (kinds & KIND(loader->scenario->components[part->component].kind)) != 0)
        return FLITSIM_OK;
    return REFUSE(loader, at, "'%s' is %s; name %s", part->name, noun_of(loader, part), wanted);
}

enum flitsim_status flitsim_want_protocol(struct loader *loader, size_t device,
                                          enum cxl_protocol protocol, const char *need,
                                          struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *spec = &scenario->components[device];
    const struct link_spec *link = &scenario->links[spec->link];
    const struct component_spec *host = &scenario->components[link->host];
    const char *word = protocol == PROTOCOL_MEM ? "mem" : "cache";
    bool host_has_it = host->abilities.protocols & protocol;

    if (flitsim_shared_protocols(scenario, device) & protocol)
        return FLITSIM_OK;
    return REFUSE(loader, at,
                  "%s '%s' needs CXL.%s, and the link '%s' trains without it; "
                  "list io and %s in the 'protocols' of '%s'",
                  need, spec->entry.name, word, link->entry.name, word,
                  (host_has_it ? spec : host)->entry.name);
}

static enum flitsim_status want_mapped(struct loader *loader, const struct region_spec *region,
                                       struct location at)
{
    for (size_t i = 0; i < region->ways && !flitsim_is_genz_region(loader->scenario, region); i++)
        TRY(flitsim_want_protocol(loader, region->devices[i], PROTOCOL_MEM, "the memory of", at));
    return FLITSIM_OK;
}

enum flitsim_status flitsim_want_memory(struct loader *loader, const struct part *part,
                                        const char *host, struct location at)
{
    const struct region_spec *regions = loader->scenario->regions;

    if (part->component == NO_INDEX)
        return want_mapped(loader, &regions[part->region], at);
    TRY(flitsim_want_kinds(loader, part, ~MEMORYLESS_KINDS, "a part that has memory", at));
    if (part->region == NO_INDEX)
        return REFUSE(loader, at, "'%s' is not plugged in; add a link with ends: [%s, %s]",
                      part->name, host, part->name);

    const char *region = regions[part->region].entry.name;

    if (strcmp(region, part->name) != 0)
        return REFUSE(loader, at, "'%s' is interleaved in the region '%s'; name that instead",
                      part->name, region);
    return want_mapped(loader, &regions[part->region], at);
}
