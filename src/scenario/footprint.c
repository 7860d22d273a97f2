/* Shares out the regions among the workloads, each of which gets addresses of its own.
 *
 * The buffers come first, and then the footprints that were given: those bound to one region, then
 * those that can spill. What is left of a region goes in equal parts to its other workloads. A
 * trace counts among those, though its true footprint is known only when it has run. */
#include "scenario/loader.h"

struct room {
    uint64_t free_bytes;
    size_t sharers; /* workloads without a given footprint */
};

/* The placement of all workloads in one run. */
struct plan {
    struct loader *loader;
    const struct members *members;
    bool is_baseline;
    struct room *rooms; /* by region */
};

static const struct target_spec *target_of(const struct plan *plan, size_t index)
{
    const struct workload_spec *workload = &plan->loader->scenario->workloads[index];

    return plan->is_baseline && workload->baseline.share_count != 0 ? &workload->baseline
                                                                    : &workload->target;
}

/* A script gives one by its addresses. */
static const struct node *given_footprint(const struct plan *plan, size_t index)
{
    const struct node *body = plan->members->list[index].body;
    const struct node *script = flitsim_tree_get(body, "script");

    return script != NULL ? script : flitsim_tree_get(body, "footprint");
}

static const char *run_name(const struct plan *plan)
{
    return plan->is_baseline ? " in the baseline run" : "";
}

/* Takes up to `pages`, and says how many there were. */
static uint64_t take(struct room *room, uint64_t pages, uint64_t page_bytes)
{
    pages = min_u64(pages, room->free_bytes / page_bytes);
    room->free_bytes -= pages * page_bytes;
    return pages;
}

static enum flitsim_status place_given(const struct plan *plan, size_t index)
{
    const struct workload_spec *workload = &plan->loader->scenario->workloads[index];
    const struct target_spec *target = target_of(plan, index);
    const struct node *given = given_footprint(plan, index);
    uint64_t page_bytes = workload->page_bytes;
    uint64_t pages = round_up(workload->pattern.footprint_bytes, page_bytes) / page_bytes;
    uint64_t placed = 0;

    for (size_t i = 0; i < target->share_count; i++) {
        uint64_t due = (uint64_t)((double)pages * target->shares[i].weight);

        placed +=
            take(&plan->rooms[target->shares[i].region], min_u64(due, pages - placed), page_bytes);
    }
    for (size_t i = 0; i < target->share_count; i++)
        placed += take(&plan->rooms[target->shares[i].region], pages - placed, page_bytes);

    if (placed < pages && workload->script.step_count > 0)
        return REFUSE(
            plan->loader, given->at,
            "the script's addresses take %s, but '%s' has %s left to it%s; "
            "lower them, or raise a capacity",
            flitsim_quantity_format(QUANTITY_SIZE, pages * page_bytes).text, workload->entry.name,
            flitsim_quantity_format(QUANTITY_SIZE, placed * page_bytes).text, run_name(plan));
    if (placed < pages)
        return REFUSE(plan->loader, given->at,
                      "a footprint of %s does not fit: '%s' has %s left to it%s; "
                      "lower it, or raise a capacity",
                      given->text, workload->entry.name,
                      flitsim_quantity_format(QUANTITY_SIZE, placed * page_bytes).text,
                      run_name(plan));
    return FLITSIM_OK;
}

static enum flitsim_status shrink_default(const struct plan *plan, size_t index)
{
    struct workload_spec *workload = &plan->loader->scenario->workloads[index];
    const struct target_spec *target = target_of(plan, index);
    uint64_t part_bytes = 0;

    for (size_t i = 0; i < target->share_count; i++) {
        const struct room *room = &plan->rooms[target->shares[i].region];

        part_bytes += room->free_bytes / room->sharers & -workload->page_bytes;
    }
    if (part_bytes == 0)
        return REFUSE(plan->loader, target->at,
                      "'%s' has no page of %s left to it%s; "
                      "raise a capacity, or lower 'page_size' or another footprint",
                      workload->entry.name,
                      flitsim_quantity_format(QUANTITY_SIZE, workload->page_bytes).text,
                      run_name(plan));
    workload->pattern.footprint_bytes = min_u64(workload->pattern.footprint_bytes, part_bytes);
    return FLITSIM_OK;
}

static enum flitsim_status fit_buffer(const struct plan *plan, size_t index)
{
    uint64_t *footprint_bytes = &plan->loader->scenario->workloads[index].pattern.footprint_bytes;
    const struct buffer_spec *buffer = target_of(plan, index)->buffer;
    const struct node *given = flitsim_tree_get(plan->members->list[index].body, "footprint");

    if (given != NULL && *footprint_bytes > buffer->size_bytes)
        return REFUSE(plan->loader, given->at,
                      "a footprint of %s does not fit: the buffer '%s' has %s; "
                      "lower it, or raise that size",
                      given->text, buffer->entry.name,
                      flitsim_quantity_format(QUANTITY_SIZE, buffer->size_bytes).text);
    *footprint_bytes = min_u64(*footprint_bytes, buffer->size_bytes);
    return FLITSIM_OK;
}

static enum flitsim_status fit(const struct plan *plan)
{
    const struct scenario *scenario = plan->loader->scenario;

    for (size_t i = 0; i < scenario->region_count; i++)
        plan->rooms[i] = (struct room){ .free_bytes = scenario->regions[i].size_bytes -
                                                      scenario->regions[i].buffer_bytes };

    for (size_t i = 0; i < scenario->workload_count; i++) {
        const struct target_spec *target = target_of(plan, i);

        if (flitsim_follows_another(&scenario->workloads[i]))
            continue;
        if (target->buffer != NULL)
            TRY(fit_buffer(plan, i));
        else if (given_footprint(plan, i) == NULL)
            for (size_t k = 0; k < target->share_count; k++)
                plan->rooms[target->shares[k].region].sharers++;
        else if (target->share_count == 1)
            TRY(place_given(plan, i));
    }
    for (size_t i = 0; i < scenario->workload_count; i++)
        if (given_footprint(plan, i) != NULL && target_of(plan, i)->share_count > 1)
            TRY(place_given(plan, i));
    for (size_t i = 0; i < scenario->workload_count; i++)
        if (given_footprint(plan, i) == NULL && target_of(plan, i)->buffer == NULL)
            TRY(shrink_default(plan, i));
    return FLITSIM_OK;
}

enum flitsim_status flitsim_fit_footprints(struct loader *loader, const struct members *workloads)
{
    struct plan plan = { .loader = loader, .members = workloads };

    plan.rooms = ARENA_ARRAY(loader->arena, struct room, loader->scenario->region_count);
    TRY(GOT(loader, plan.rooms != NULL));
    TRY(fit(&plan));
    plan.is_baseline = true;
    return fit(&plan);
}
