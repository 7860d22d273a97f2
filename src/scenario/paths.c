/* Checks the workloads that take CXL.io, or that use virtual addresses. */
#include "cxl/wire/atomic_op.h"
#include "scenario/loader.h"

#define LEAST_ATS_PAGE_BYTES (4 * KIB)

static const char *agent_name(const struct loader *loader, const struct workload_spec *workload)
{
    return loader->scenario->components[workload->agent].entry.name;
}

/* What would take a workload off CXL.io. */
static const char *remedy_of(const struct loader *loader, const struct workload_spec *workload)
{
    return flitsim_is_device(loader->scenario->components[workload->agent].kind) &&
                   !(flitsim_shared_protocols(loader->scenario, workload->agent) & PROTOCOL_CACHE)
               ? "use an agent whose link has CXL.cache"
               : "remove 'path: io'";
}

static bool is_mmio_target(const struct scenario *scenario, size_t host, size_t region)
{
    const struct region_spec *spec = &scenario->regions[region];

    return spec->host == host && spec->ways == 1 &&
           scenario->components[spec->devices[0]].kind == COMPONENT_TYPE2;
}

static enum flitsim_status check_mmio(struct loader *loader, const struct workload_spec *workload,
                                      const struct target_spec *target)
{
    const struct scenario *scenario = loader->scenario;

    if (target->share_count == 0)
        return FLITSIM_OK;

    size_t region = target->shares[0].region;

    /* The device serves it through its cache. */
    if (is_mmio_target(scenario, workload->agent, region) &&
        scenario->components[scenario->regions[region].devices[0]].is_external)
        return REFUSE(loader, target->at,
                      "the memory of an external device is only on CXL.mem; remove 'path'");
    if (target->share_count == 1 && is_mmio_target(scenario, workload->agent, region))
        return flitsim_want_protocol(loader, scenario->regions[region].slots[0], PROTOCOL_CACHE,
                                     "MMIO to", target->at);
    return REFUSE(loader, target->at,
                  "with 'path: io', '%s' reaches only the memory of one of its Type 2 devices; "
                  "name that, or remove 'path'",
                  agent_name(loader, workload));
}

static enum flitsim_status check_step(struct loader *loader, const struct workload_spec *workload,
                                      const struct script_step *step)
{
    const struct scenario *scenario = loader->scenario;
    enum operation operation = step->operation;

    if (step->verb != VERB_ACCESS && step->verb != VERB_WAIT && step->verb != VERB_FLIP)
        return FLITSIM_OK;
    if (operation == OP_ATOMIC && !flitsim_has_atomic_op(&step->data))
        return REFUSE(loader, step->at,
                      "CXL.io has no atomic for '%s'; use add, swap or cas on 4 or 8 aligned bytes",
                      step->text);
    if (operation != OP_ATOMIC && operation != workload->requests.load &&
        operation != workload->requests.store)
        return REFUSE(loader, step->at, "'%s' needs a cache, and CXL.io has none; remove it, or %s",
                      step->text, remedy_of(loader, workload));
    if (scenario->components[workload->agent].kind == COMPONENT_HOST &&
        step->buffer != OWN_TARGET &&
        scenario->buffers[step->buffer].region != workload->target.shares[0].region)
        return REFUSE(
            loader, step->at,
            "with 'path: io', a host's script stays in one Type 2 device; move '%s' there",
            scenario->buffers[step->buffer].entry.name);
    return FLITSIM_OK;
}

static enum flitsim_status check_io(struct loader *loader, const struct node *body,
                                    const struct workload_spec *workload)
{
    static const char *const cache_keys[] = { "read_request", "write_request", "ownership_prefetch",
                                              "io_only", "cached" };

    for (size_t i = 0; i < COUNT_OF(cache_keys); i++)
        if (flitsim_tree_get(body, cache_keys[i]) != NULL &&
            (i + 1 < COUNT_OF(cache_keys) || workload->cached == CHOICE_YES))
            return REFUSE(loader, flitsim_tree_item(body, cache_keys[i])->at,
                          "'%s' needs a cache, and CXL.io has none; remove it, or %s",
                          cache_keys[i], remedy_of(loader, workload));
    if (workload->pattern.kind == PATTERN_STRESS || workload->pattern.kind == PATTERN_OFFLOAD)
        return REFUSE(loader, flitsim_locate_key(body, "pattern"),
                      "this pattern needs a cache, and CXL.io has none; choose another, or %s",
                      remedy_of(loader, workload));
    if (loader->scenario->components[workload->agent].kind == COMPONENT_HOST) {
        TRY(check_mmio(loader, workload, &workload->target));
        TRY(check_mmio(loader, workload, &workload->baseline));
    }
    for (size_t i = 0; i < workload->script.step_count; i++)
        TRY(check_step(loader, workload, &workload->script.steps[i]));
    return FLITSIM_OK;
}

static enum flitsim_status check_ats(struct loader *loader, const struct node *body,
                                     const struct workload_spec *workload)
{
    const struct component_spec *agent = &loader->scenario->components[workload->agent];
    bool shares = flitsim_shares_memory(workload);

    if (agent->io.dtlb_entries == 0)
        return REFUSE(loader, flitsim_locate_key(body, "ats"),
                      "'%s' has no DTLB; remove 'ats', or make a CXL or PCIe device the agent",
                      agent->entry.name);
    if (workload->page_bytes < LEAST_ATS_PAGE_BYTES ||
        workload->page_bytes > (shares ? LEAST_ATS_PAGE_BYTES : MOST_ATS_PAGE_BYTES))
        return REFUSE(loader, flitsim_locate_key(body, "page_size"),
                      "with 'ats', a page has 4KiB to 2MiB, and that of a buffer 4KiB; change it");
    if (workload->io_only_share > 0 && (shares || workload->requests.ordered))
        return REFUSE(loader, flitsim_locate_key(body, "io_only"),
                      "'io_only' does not go with a buffer, a script or 'ordered'; remove it");
    return FLITSIM_OK;
}

/* Bulk data needs no order; memory that is shared does. */
static enum flitsim_status settle_relaxed(struct loader *loader, const struct node *body,
                                          struct workload_spec *workload)
{
    struct request_config *requests = &workload->requests;
    bool is_dma = flitsim_is_device(loader->scenario->components[workload->agent].kind);

    if (flitsim_tree_get(body, "relaxed_ordering") == NULL) {
        requests->relaxed = is_dma && !requests->ordered && !flitsim_shares_memory(workload);
        return FLITSIM_OK;
    }

    struct location at = flitsim_tree_item(body, "relaxed_ordering")->at;

    if (workload->path != PATH_IO && workload->io_only_share == 0)
        return REFUSE(loader, at,
                      "only CXL.io has 'relaxed_ordering'; remove it, or add 'path: io'");
    if (requests->relaxed && requests->ordered)
        return REFUSE(loader, at, "relaxed writes cannot be 'ordered'; remove one of the two keys");
    return FLITSIM_OK;
}

enum flitsim_status flitsim_check_path(struct loader *loader, const struct node *body,
                                       struct workload_spec *workload)
{
    if (workload->path == PATH_IO &&
        flitsim_is_genz(loader->scenario->components[workload->agent].kind))
        return REFUSE(loader, flitsim_locate_key(body, "path"),
                      "Gen-Z has no CXL.io; remove 'path'");
    if (workload->path == PATH_IO)
        TRY(check_io(loader, body, workload));
    if (workload->ats)
        TRY(check_ats(loader, body, workload));
    return settle_relaxed(loader, body, workload);
}
