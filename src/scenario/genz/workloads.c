/* What a Gen-Z requester's workloads may ask for, and which memories they use. */
#include <inttypes.h>
#include <stdlib.h>

#include "scenario/genz/loader.h"

static enum flitsim_status want_path(struct loader *loader, size_t requester, size_t memory,
                                     struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct genz_spec *from = &scenario->components[requester].genz;
    const struct genz_spec *to = &scenario->components[memory].genz;

    if (flitsim_p2p_link(scenario, requester, memory) != NO_INDEX)
        return FLITSIM_OK;
    if (!flitsim_genz_reaches(scenario, requester, memory))
        return REFUSE(loader, at,
                      "'%s' cannot reach '%s'; link both to switches that are joined, or add a "
                      "link with ends: [%s, %s]",
                      from->wishes.name, to->wishes.name, from->wishes.name, to->wishes.name);

    const struct genz_spec *local = from->component.multi_subnet ? to : from;

    if (from->wishes.sid != to->wishes.sid && !local->component.multi_subnet)
        return REFUSE(loader, at,
                      "'%s' is in subnet %" PRIu64 " and '%s' in subnet %" PRIu64
                      ", but '%s' works only inside its own; remove its 'multi_subnet', or name "
                      "memory in the agent's subnet",
                      from->wishes.name, from->wishes.sid, to->wishes.name, to->wishes.sid,
                      local->wishes.name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_want_genz_path(struct loader *loader, size_t requester,
                                           const struct region_spec *region, struct location at)
{
    if (region->ways == 0 && region->host != requester)
        return REFUSE(loader, at,
                      "'%s' cannot reach the memory of '%s', which answers no requests; "
                      "name a genz-memory",
                      loader->scenario->components[requester].entry.name, region->entry.name);
    for (size_t way = 0; way < region->ways; way++)
        TRY(want_path(loader, requester, region->devices[way], at));
    return FLITSIM_OK;
}

static enum flitsim_status refuse_coherence(struct loader *loader, const struct node *body,
                                            const struct workload_spec *workload)
{
    static const char *const keys[] = { "script", "read_request", "write_request", "ordered" };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (flitsim_tree_get(body, keys[i]) != NULL)
            return REFUSE(loader, flitsim_tree_item(body, keys[i])->at,
                          "'%s' needs a coherent cache, which a genz-requester lacks; "
                          "remove it, or make a host the agent",
                          keys[i]);
    if (flitsim_is_sharing(workload->pattern.kind))
        return REFUSE(loader, flitsim_locate_key(body, "pattern"),
                      "'pattern: %s' shares memory, which a genz-requester cannot; "
                      "use a pattern such as random, or make a host the agent",
                      flitsim_tree_get(body, "pattern")->text);
    return FLITSIM_OK;
}

size_t flitsim_vendor_slot(const struct genz_spec *genz, struct uuid class)
{
    for (size_t slot = 0; !flitsim_uuid_is_nil(class) && slot < GENZ_VENDOR_CLASSES; slot++)
        if (flitsim_uuid_equal(genz->component.vendor_classes[slot], class))
            return slot;
    return NO_INDEX;
}

/* Refuses a class that the agent cannot send to a memory, or to NO_INDEX for its own. */
static enum flitsim_status want_class(struct loader *loader, const struct workload_spec *workload,
                                      size_t memory, struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct genz_spec *agent = &scenario->components[workload->agent].genz;
    size_t p2p =
        memory != NO_INDEX ? flitsim_p2p_link(scenario, workload->agent, memory) : NO_INDEX;
    bool is_p2p_class =
        flitsim_uuid_equal(workload->vendor_class, agent->component.p2p_vendor_class);

    if (p2p != NO_INDEX &&
        (scenario->genz_links[p2p].config.opclasses != GENZ_P2P_VENDOR || !is_p2p_class))
        return REFUSE(loader, at,
                      "'%s' is reached over '%s', which carries only its own class; "
                      "remove 'vendor_class', or give that link 'opclass: explicit'",
                      scenario->components[memory].entry.name,
                      scenario->genz_links[p2p].entry.name);
    if (p2p == NO_INDEX && flitsim_vendor_slot(agent, workload->vendor_class) == NO_INDEX &&
        (memory != NO_INDEX || !is_p2p_class))
        return REFUSE(loader, at, "'%s' lacks the vendor class %s; add it to its 'vendor_classes'",
                      agent->wishes.name, flitsim_uuid_format(workload->vendor_class).text);
    return FLITSIM_OK;
}

static enum flitsim_status check_class(struct loader *loader, const struct workload_spec *workload,
                                       const struct target_spec *target, struct location at)
{
    for (size_t i = 0; i < target->share_count; i++) {
        const struct region_spec *region = &loader->scenario->regions[target->shares[i].region];

        if (region->ways == 0)
            TRY(want_class(loader, workload, NO_INDEX, at));
        for (size_t way = 0; way < region->ways; way++)
            TRY(want_class(loader, workload, region->devices[way], at));
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_check_genz_workload(struct loader *loader, const struct node *body,
                                                struct workload_spec *workload)
{
    struct location class_at = flitsim_locate_key(body, "vendor_class");

    TRY(refuse_coherence(loader, body, workload));
    if (flitsim_uuid_is_nil(workload->vendor_class))
        return FLITSIM_OK;
    if (workload->cached == CHOICE_YES)
        return REFUSE(loader, class_at,
                      "'vendor_class' does not go with 'cached', since a cache sends plain reads "
                      "and writes; remove one of them");
    workload->cached = CHOICE_NO;
    TRY(check_class(loader, workload, &workload->target, class_at));
    return check_class(loader, workload, &workload->baseline, class_at);
}

/* A requester's workloads use a region. */
struct use {
    size_t requester;
    size_t region;
};

static int compare_uses(const void *first, const void *second)
{
    const struct use *a = first;
    const struct use *b = second;

    if (a->requester != b->requester)
        return a->requester < b->requester ? -1 : 1;
    return (a->region > b->region) - (a->region < b->region);
}

/* Counts the uses, and stores them unless `uses` is NULL. */
static size_t gather_uses(const struct scenario *scenario, struct use *uses)
{
    size_t count = 0;

    for (size_t i = 0; i < 2 * scenario->workload_count; i++) {
        const struct workload_spec *workload = &scenario->workloads[i / 2];
        const struct target_spec *target = i % 2 == 0 ? &workload->target : &workload->baseline;

        if (!flitsim_is_genz(scenario->components[workload->agent].kind))
            continue;
        for (size_t k = 0; uses != NULL && k < target->share_count; k++)
            uses[count + k] = (struct use){ workload->agent, target->shares[k].region };
        count += target->share_count;
    }
    return count;
}

/* `uses` are those of one requester, in order. */
static enum flitsim_status list_targets(struct loader *loader, const struct use *uses, size_t count)
{
    const struct scenario *scenario = loader->scenario;
    struct genz_spec *genz = &scenario->components[uses->requester].genz;
    size_t *regions = ARENA_ARRAY(loader->arena, size_t, count);
    size_t ways = 0;

    TRY(GOT(loader, regions != NULL));
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && uses[i].region == uses[i - 1].region)
            continue;
        regions[genz->region_count++] = uses[i].region;
        ways += scenario->regions[uses[i].region].ways;
    }

    uint64_t *targets = ARENA_ARRAY(loader->arena, uint64_t, ways);

    TRY(GOT(loader, targets != NULL));
    for (size_t i = 0; i < genz->region_count; i++) {
        const struct region_spec *region = &scenario->regions[regions[i]];

        for (size_t way = 0; way < region->ways; way++)
            if (flitsim_p2p_link(scenario, uses->requester, region->devices[way]) == NO_INDEX)
                targets[genz->component.target_count++] = flitsim_serial_of(region->devices[way]);
    }
    genz->regions = regions;
    genz->component.targets = targets;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_list_genz_targets(struct loader *loader)
{
    size_t count = gather_uses(loader->scenario, NULL);
    struct use *uses = ARENA_ARRAY(loader->arena, struct use, count);

    TRY(GOT(loader, uses != NULL));
    gather_uses(loader->scenario, uses);
    qsort(uses, count, sizeof(*uses), compare_uses);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && uses[end].requester == uses[first].requester)
            end++;
        TRY(list_targets(loader, &uses[first], end - first));
    }
    return FLITSIM_OK;
}
