#include "genz/manager/site.h"

#include <stdlib.h>

struct site *site_new(void)
{
    struct site *site = calloc(1, sizeof(*site));

    assert_non_null(site);
    site->rig = rig_new();
    site->plan.wishes = site->wishes;
    return site;
}

void site_free(struct site *site)
{
    const struct sim *sim = &site->rig->sim;

    if (sim->violation_count != 0)
        fail_msg("%s: %s", sim->violations[0].part, sim->violations[0].message);
    rig_free(site->rig);
    free(site);
}

struct genz_wishes *site_wishes(struct site *site, const struct rig_part *part)
{
    return &site->wishes[part->config.serial - 1];
}

static struct rig_part *add(struct site *site, const char *sort, enum genz_class class,
                            struct rig_part *to)
{
    const char *name =
        flitsim_arena_printf(&site->rig->sim.arena, "%s%zu", sort, ++site->plan.count);
    struct rig_part *part = rig_add(site->rig, name, class);

    site_wishes(site, part)->name = part->name;
    if (to != NULL) {
        rig_connect(to, part);
        site_wishes(site, part)->sid = site_wishes(site, to)->sid;
    }
    return part;
}

struct rig_part *site_switch(struct site *site, struct rig_part *to)
{
    return add(site, "switch", GENZ_CLASS_SWITCH, to);
}

struct rig_part *site_memory(struct site *site, struct rig_part *to)
{
    return add(site, "memory", GENZ_CLASS_MEMORY, to);
}

struct rig_part *site_requester(struct site *site, struct rig_part *to)
{
    return add(site, "requester", GENZ_CLASS_PROCESSOR, to);
}

struct site_manager *site_manager(struct site *site, enum genz_manager_role role,
                                  struct rig_part *to)
{
    struct rig_part *part = add(site, flitsim_genz_role_name(role), GENZ_CLASS_PROCESSOR, to);

    part->config.services[part->config.service_count++] = flitsim_genz_role_uuid(role);
    site->managers[role] = (struct site_manager){
        .part = part,
        .config = { .role = role,
                    .event_time_ps = US,
                    .queue_depth = 64,
                    .patience_ps = 10 * SECOND,
                    .packet_deadline_ps = 200 * US,
                    .responder_deadline_ps = 400 * US },
    };
    return &site->managers[role];
}

void site_build(struct site *site)
{
    rig_build(site->rig);
    site->managers[ROLE_FABRIC].config.awaits_primary = site->managers[ROLE_PRIMARY].part != NULL;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        struct site_manager *one = &site->managers[role];

        if (one->part == NULL)
            continue;
        one->manager = flitsim_genz_manager_new(one->part->component, &one->config, &site->plan);
        assert_non_null(one->manager);
        one->survey = flitsim_genz_manager_survey(one->manager);
    }
}

void site_boot(struct site *site)
{
    site_build(site);
    rig_run(site->rig);
}

/* The fabric passes from role to role in their order. */
const struct genz_survey *site_surveyor(const struct site *site)
{
    for (size_t role = ROLE_SECONDARY + 1; role-- > 0;) {
        const struct site_manager *one = &site->managers[role];

        if (one->part != NULL && one->survey->nodes != NULL)
            return one->survey;
    }
    fail_msg("no manager has surveyed the fabric");
    abort();
}

const struct genz_node *site_node(const struct site *site, const struct rig_part *part)
{
    const struct genz_node *node = site_surveyor(site)->nodes;

    while (node != NULL && node->serial != part->config.serial)
        node = node->next;
    return node;
}

struct rig_link *site_link(const struct rig_part *a, const struct rig_part *b)
{
    for (size_t i = 0; i < a->rig->link_count; i++) {
        struct rig_link *link = a->rig->links[i];

        if ((link->ends[0] == a && link->ends[1] == b) ||
            (link->ends[0] == b && link->ends[1] == a))
            return link;
    }
    fail_msg("%s and %s have no link", a->name, b->name);
    abort();
}

void site_cut(struct rig_link *link, bool cut)
{
    flitsim_genz_link_set_fault(link->link, FAULT_CUT, cut);
}

void site_signal(struct rig_part *part, enum genz_cause cause)
{
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    flitsim_genz_signal(part->component, &what);
}

uint32_t site_gcid(const struct rig_part *part)
{
    return flitsim_genz_own_gcid(part->component);
}

uint32_t site_route(const struct rig_part *part, uint32_t cid, size_t route)
{
    const uint32_t *entries = part->component->control.ssdt.entries;

    return entries != NULL ? entries[cid * part->config.routes + route] : 0;
}

bool site_carries(struct rig_part *requester, uint64_t address)
{
    uint8_t value = (uint8_t)(1 + requester->rig->sim.clock.fired % 200);

    rig_store(requester, address, value);
    rig_run(requester->rig);

    const struct rig_access *load = rig_load(requester, address);
    rig_run(requester->rig);
    return load->done_ps != NEVER && load->access.data[0] == value;
}
