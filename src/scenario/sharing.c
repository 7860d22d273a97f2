/* Checks the sharing patterns, and gives each workload its part among those on its buffer. */
#include "scenario/loader.h"
#include "workload/program.h"

#define PATTERN(name) (1U << PATTERN_##name)
#define PLAIN (PATTERN(EXTERNAL) - 1)
#define BUILT_IN (~PATTERN(EXTERNAL))
#define LEADERS (PATTERN(PRODUCER) | PATTERN(OFFLOAD_HOST))
#define HANDOFFS (LEADERS | PATTERN(CONSUMER) | PATTERN(OFFLOAD))
#define ENDLESS (~HANDOFFS)

/* The keys that only some patterns take. */
static const struct {
    const char *key;
    unsigned patterns;
} restrictions[] = {
    { "baseline", PLAIN },
    { "page_size", PLAIN | PATTERN(EXTERNAL) },
    { "read_share", PLAIN | PATTERN(FALSE_SHARING) },
    { "footprint", ENDLESS & ~PATTERN(COUNTER) },
    { "cached", ~(PATTERN(COUNTER) | PATTERN(STRESS)) },
    { "read_request", ~(PATTERN(COUNTER) | PATTERN(STRESS)) },
    { "write_request", ~(PATTERN(COUNTER) | PATTERN(STRESS)) },
    { "requests", (ENDLESS & BUILT_IN) },
    { "duration", (ENDLESS & BUILT_IN) },
    { "start", BUILT_IN },
    { "offered", BUILT_IN },
    { "rounds", LEADERS },
    { "timeout", HANDOFFS },
};

/* The workloads on one buffer. */
struct party {
    uint64_t false_sharers;
    struct workload_spec *leader;
};

static const char *name_of(enum pattern kind)
{
    return flitsim_key_find(&flitsim_workload_keys, "pattern")->words(kind);
}

static enum pattern partner_of(enum pattern kind)
{
    static const enum pattern partners[] = {
        [PATTERN_PRODUCER] = PATTERN_CONSUMER,
        [PATTERN_CONSUMER] = PATTERN_PRODUCER,
        [PATTERN_OFFLOAD_HOST] = PATTERN_OFFLOAD,
        [PATTERN_OFFLOAD] = PATTERN_OFFLOAD_HOST,
    };

    return partners[kind];
}

static bool leads(enum pattern kind)
{
    return (LEADERS >> kind & 1) != 0;
}

enum flitsim_status flitsim_check_pattern(struct loader *loader, const struct node *body,
                                          struct workload_spec *workload)
{
    struct pattern_config *pattern = &workload->pattern;
    const struct buffer_spec *buffer = workload->target.buffer;

    for (size_t i = 0; i < COUNT_OF(restrictions); i++) {
        const char *key = restrictions[i].key;

        if (flitsim_tree_get(body, key) != NULL &&
            (restrictions[i].patterns >> pattern->kind & 1) == 0)
            return REFUSE(loader, flitsim_tree_item(body, key)->at,
                          "'%s' does not go with 'pattern: %s'; remove it", key,
                          name_of(pattern->kind));
    }
    if (!flitsim_is_sharing(pattern->kind))
        return FLITSIM_OK;
    if (buffer == NULL)
        return REFUSE(loader, workload->target.at,
                      "'pattern: %s' shares its memory; add an entry to 'buffers', and name that",
                      name_of(pattern->kind));
    if (flitsim_tree_get(body, "read_share") == NULL)
        pattern->read_share = 0.5;
    pattern->may_flip = flitsim_may_flip(loader->scenario, workload, buffer->region);
    if (pattern->kind == PATTERN_OFFLOAD && !pattern->may_flip)
        return REFUSE(loader, workload->target.at,
                      "'pattern: offload' flips the bias of '%s'; use a type2 agent, and put the "
                      "buffer in its memory",
                      buffer->entry.name);
    if (!flitsim_is_handoff(pattern->kind))
        return FLITSIM_OK;

    uint64_t flag_bytes = flitsim_handoff_data_offset(pattern->kind);

    pattern->footprint_bytes = buffer->size_bytes;
    if (buffer->size_bytes <= flag_bytes)
        return REFUSE(loader, workload->target.at,
                      "'pattern: %s' keeps its flags in the first %s of '%s', which leaves no "
                      "data; raise that buffer's 'size'",
                      name_of(pattern->kind),
                      flitsim_quantity_format(QUANTITY_SIZE, flag_bytes).text, buffer->entry.name);
    return FLITSIM_OK;
}

static enum flitsim_status refuse_alone(struct loader *loader, const struct workload_spec *workload)
{
    return REFUSE(loader, workload->entry.at,
                  "'%s' would wait for ever; add a workload with 'pattern: %s' on '%s'",
                  workload->entry.name, name_of(partner_of(workload->pattern.kind)),
                  workload->target.buffer->entry.name);
}

static enum flitsim_status refuse_rival(struct loader *loader, const struct workload_spec *workload,
                                        enum pattern kind)
{
    return REFUSE(loader, workload->entry.at,
                  "'%s' has a workload with 'pattern: %s' already; give '%s' a buffer of its own",
                  workload->target.buffer->entry.name, name_of(kind), workload->entry.name);
}

static enum flitsim_status arrive(struct loader *loader, struct party *party,
                                  struct workload_spec *workload)
{
    struct pattern_config *pattern = &workload->pattern;

    if (pattern->kind == PATTERN_FALSE_SHARING)
        pattern->rank = party->false_sharers++;
    if (pattern->rank == LINE_BYTES)
        return REFUSE(loader, workload->entry.at,
                      "a line has no byte left for '%s'; use at most %u workloads with "
                      "'pattern: false-sharing' on one buffer",
                      workload->entry.name, LINE_BYTES);
    if (leads(pattern->kind) && party->leader != NULL)
        return refuse_rival(loader, workload, party->leader->pattern.kind);
    if (leads(pattern->kind))
        party->leader = workload;
    return FLITSIM_OK;
}

static enum flitsim_status meet(struct loader *loader, struct party *party,
                                struct workload_spec *workload)
{
    struct pattern_config *pattern = &workload->pattern;

    if (pattern->kind == PATTERN_FALSE_SHARING)
        pattern->peers = party->false_sharers;
    if (!flitsim_is_handoff(pattern->kind) || leads(pattern->kind))
        return FLITSIM_OK;
    if (party->leader == NULL || party->leader->pattern.kind != partner_of(pattern->kind))
        return refuse_alone(loader, workload);
    if (++party->leader->pattern.peers > 1 && pattern->kind == PATTERN_OFFLOAD)
        return refuse_rival(loader, workload, pattern->kind);
    pattern->rounds = party->leader->pattern.rounds;
    return FLITSIM_OK;
}

static enum flitsim_status visit_all(struct loader *loader, struct party *parties,
                                     enum flitsim_status (*visit)(struct loader *, struct party *,
                                                                  struct workload_spec *))
{
    struct scenario *scenario = loader->scenario;

    for (size_t i = 0; i < scenario->workload_count; i++) {
        struct workload_spec *workload = &scenario->workloads[i];

        if (flitsim_is_sharing(workload->pattern.kind))
            TRY(visit(loader, &parties[workload->target.buffer - scenario->buffers], workload));
    }
    return FLITSIM_OK;
}

/* The first of those that take all of the same region. It may be `workload` itself. */
static struct workload_spec *first_on_region(struct workload_spec *workloads,
                                             const struct workload_spec *workload)
{
    while (!workloads->takes_all ||
           workloads->target.shares[0].region != workload->target.shares[0].region)
        workloads++;
    return workloads;
}

enum flitsim_status flitsim_join_externals(struct loader *loader, const struct members *members)
{
    struct scenario *scenario = loader->scenario;

    for (size_t i = 0; i < scenario->workload_count; i++) {
        struct workload_spec *workload = &scenario->workloads[i];
        const struct node *body = members->list[i].body;

        if (workload->pattern.kind != PATTERN_EXTERNAL)
            continue;
        scenario->is_driven = true;
        if (flitsim_tree_get(body, "footprint") != NULL)
            continue;
        workload->pattern.footprint_bytes = UNLIMITED;
        workload->takes_all = workload->target.share_count == 1 &&
                              workload->target.buffer == NULL &&
                              workload->page_bytes == BIAS_PAGE_BYTES;

        struct workload_spec *first =
            workload->takes_all ? first_on_region(scenario->workloads, workload) : workload;

        if (first != workload)
            first->joins = workload->joins = first;
    }
    for (size_t i = 0; i < scenario->workload_count; i++) {
        struct workload_spec *workload = &scenario->workloads[i];

        if (workload->joins == NULL || flitsim_is_genz(scenario->components[workload->agent].kind))
            continue;
        workload->coherent = true;
        TRY(flitsim_check_path(loader, members->list[i].body, workload));
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_cast_sharers(struct loader *loader)
{
    const struct scenario *scenario = loader->scenario;
    struct party *parties = ARENA_ARRAY(loader->arena, struct party, scenario->buffer_count);

    TRY(GOT(loader, parties != NULL));
    TRY(visit_all(loader, parties, arrive));
    TRY(visit_all(loader, parties, meet));
    for (size_t i = 0; i < scenario->buffer_count; i++)
        if (parties[i].leader != NULL && parties[i].leader->pattern.peers == 0)
            return refuse_alone(loader, parties[i].leader);
    return FLITSIM_OK;
}
