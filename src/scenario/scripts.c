/* Reads a workload's script: a list of steps, where a `repeat` is a map to a list of its own. */
#include "scenario/loader.h"

/* Each member of a group has a copy of its script. */
#define MOST_STEPS_IN_ALL (16 * MOST_SCRIPT_STEPS)

struct listing {
    struct loader *loader;
    struct workload_spec *workload;
    struct script_step *steps;
    size_t count;
    size_t timed_count; /* of the steps that take time */
};

static enum flitsim_status read_list(struct listing *listing, const struct node *list,
                                     unsigned depth);

static bool is_loop(const struct node *item)
{
    return item->kind == NODE_MAP && item->count == 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth is bounded */
static size_t count_steps(const struct node *list)
{
    size_t count = 0;

    for (size_t i = 0; i < flitsim_tree_length(list); i++) {
        const struct node *item = flitsim_tree_at(list, i);

        count += is_loop(item) ? 2 + count_steps(item->items[0].value) : 1;
    }
    return count;
}

static enum flitsim_status read_line(struct listing *listing, const struct node *line)
{
    struct script_step *step = &listing->steps[listing->count++];

    if (line->kind != NODE_SCALAR)
        return REFUSE(
            listing->loader, line->at,
            "this is no step; write a line such as 'load data', or 'repeat N:' and a list");
    TRY(flitsim_read_step(listing->loader, listing->workload, line->text, line->at, step));
    if (step->verb == VERB_REPEAT)
        return REFUSE(listing->loader, line->at,
                      "'%s' has no steps; put a colon after it, and then a list", line->text);
    listing->timed_count += step->verb != VERB_FENCE;
    return FLITSIM_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_SCRIPT_DEPTH bounds it */
static enum flitsim_status read_loop(struct listing *listing, const struct item *loop,
                                     unsigned depth)
{
    struct loader *loader = listing->loader;
    struct script_step *step = &listing->steps[listing->count++];
    size_t timed_count = listing->timed_count;

    TRY(flitsim_read_step(loader, listing->workload, loop->key, loop->at, step));
    if (step->verb != VERB_REPEAT)
        return REFUSE(loader, loop->at, "only 'repeat' takes a colon; remove the one after '%s'",
                      loop->key);
    if (depth == MOST_SCRIPT_DEPTH)
        return REFUSE(loader, loop->at, "'repeat' is nested over %u deep; multiply the counts",
                      MOST_SCRIPT_DEPTH);
    TRY(read_list(listing, loop->value, depth + 1));
    if (listing->timed_count == timed_count)
        return REFUSE(loader, loop->at, "'%s' has no step that takes time; add one, or remove it",
                      loop->key);
    listing->steps[listing->count++] = (struct script_step){
        .verb = VERB_END, .buffer = OWN_TARGET, .text = loop->key, .at = loop->at
    };
    return FLITSIM_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static enum flitsim_status read_list(struct listing *listing, const struct node *list,
                                     unsigned depth)
{
    if (list->kind == NODE_MAP)
        return REFUSE(listing->loader, list->at, "steps are a list; start each with a dash");
    for (size_t i = 0; i < flitsim_tree_length(list); i++) {
        const struct node *item = flitsim_tree_at(list, i);

        TRY(is_loop(item) ? read_loop(listing, &item->items[0], depth) : read_line(listing, item));
    }
    return FLITSIM_OK;
}

static enum flitsim_status check_targets(struct loader *loader,
                                         const struct workload_spec *workload)
{
    const struct target_spec *target = &workload->target;
    const struct target_spec *baseline = &workload->baseline;

    if (target->share_count > 1 || baseline->share_count > 1)
        return REFUSE(loader, target->share_count > 1 ? target->at : baseline->at,
                      "a script's addresses cannot be spread by shares; name one target");
    if (baseline->share_count > 0 &&
        (target->share_count == 0 || target->buffer != NULL || baseline->buffer != NULL))
        return REFUSE(loader, baseline->at,
                      "a baseline moves only a script's own addresses; make 'target' and "
                      "'baseline' a host, a device or a region");
    return FLITSIM_OK;
}

/* The first buffer that the script names; or else the memory of the agent's host. */
static enum flitsim_status choose_target(struct loader *loader, struct workload_spec *workload)
{
    const struct scenario *scenario = loader->scenario;
    const struct script *script = &workload->script;
    const struct entry *entry =
        &scenario->components[flitsim_host_of(scenario, workload->agent)].entry;

    for (size_t i = script->step_count; i-- > 0;)
        if (script->steps[i].buffer != OWN_TARGET)
            entry = &scenario->buffers[script->steps[i].buffer].entry;

    const struct node name = { .kind = NODE_SCALAR, .at = workload->entry.at, .text = entry->name };

    return flitsim_target_type.read(loader, flitsim_key_find(&flitsim_workload_keys, "target"),
                                    &name, &workload->target);
}

/* The pages of its own that a script reaches into. */
static uint64_t own_bytes(const struct script *script)
{
    uint64_t last = 0;

    for (size_t i = 0; i < script->step_count; i++)
        if (script->steps[i].buffer == OWN_TARGET)
            last = max_u64(last, script->steps[i].address);
    return round_up(last + LINE_BYTES, BIAS_PAGE_BYTES);
}

/* The workload's other keys have been read. */
static enum flitsim_status read_script(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    struct workload_spec *workload = field;
    struct listing listing = { .loader = loader, .workload = workload };
    size_t count = count_steps(value);

    loader->script_steps += count;
    if (count == 0)
        return REFUSE(loader, value->at, "'%s' has no steps; add one, such as 'load 0'", key->name);
    if (count > MOST_SCRIPT_STEPS || loader->script_steps > MOST_STEPS_IN_ALL)
        return REFUSE(loader, value->at,
                      "this script has over %u steps, or all together over %u; use 'repeat'",
                      MOST_SCRIPT_STEPS, MOST_STEPS_IN_ALL);
    TRY(check_targets(loader, workload));
    listing.steps = ARENA_ARRAY(loader->arena, struct script_step, count);
    TRY(GOT(loader, listing.steps != NULL));
    TRY(read_list(&listing, value, 0));

    workload->script = (struct script){ listing.steps, listing.count };
    workload->pattern.footprint_bytes = own_bytes(&workload->script);
    return workload->target.share_count == 0 ? choose_target(loader, workload) : FLITSIM_OK;
}

const struct key_type flitsim_script_type = { .name = "list of steps", .read = read_script };
