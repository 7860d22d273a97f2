/* Hands hosts over to the guests of `flitsim serve`. A guest is all the software of its host: it
 * takes the place of the firmware and of the workloads, and is reported as one of those. */
#include <string.h>

#include "base/suggest.h"
#include "scenario/topology.h"

enum flitsim_status flitsim_find_named_host(const struct scenario *scenario, const char *name,
                                            size_t *host, flitsim_error **err)
{
    struct suggestion suggestion = { .wrong = name };
    const char *first = NULL;

    for (*host = 0; *host < scenario->component_count; ++*host) {
        const struct component_spec *component = &scenario->components[*host];
        bool is_named = name != NULL && strcmp(name, component->entry.name) == 0;

        if (is_named && flitsim_is_genz(component->kind))
            return MISUSE(err,
                          "'%s' is a %s, and Gen-Z has no config space; name a CXL host, or "
                          "use 'flitsim run'",
                          name, flitsim_component_kind_name(component->kind));
        if (component->kind != COMPONENT_HOST)
            continue;
        if (name == NULL || is_named)
            return FLITSIM_OK;
        first = first != NULL ? first : component->entry.name;
        flitsim_suggest(&suggestion, component->entry.name);
    }
    if (first == NULL)
        return MISUSE(err, "the scenario has no host, and so no config space; "
                           "'flitsim run' shows a Gen-Z fabric");
    return MISUSE(err, "there is no host '%s'; did you mean '%s'?", name,
                  suggestion.best != NULL ? suggestion.best : first);
}

/* What a guest can be shown */

static enum flitsim_status check_part(struct loader *loader, const struct component_spec *part)
{
    if (part->abilities.protocols != 0 && part->abilities.version == CXL_1_1)
        return REFUSE(loader, part->entry.at,
                      "'%s' is a CXL 1.1 part, whose RCRB a guest cannot be shown; "
                      "give it 'version: 2.0'",
                      part->entry.name);
    if (part->kind == COMPONENT_TYPE2)
        return REFUSE(loader, part->entry.at,
                      "'%s' is a Type 2 device, whose memory and its BAR a guest cannot be shown; "
                      "make it a type3, or plug it into a host that is not served",
                      part->entry.name);
    return FLITSIM_OK;
}

static enum flitsim_status check_slots(struct loader *loader, size_t host)
{
    const struct scenario *scenario = loader->scenario;
    const struct entry *entry = &scenario->components[host].entry;
    size_t count = 0;
    size_t root_count = 0;

    for (size_t i = 0; i < scenario->slot_count; i++) {
        const struct slot_spec *slot = &scenario->slots[i];

        if (slot->host != host)
            continue;
        TRY(check_part(loader, &scenario->components[slot->device]));
        count++;
        root_count += slot->parent == NO_INDEX;
    }
    if (count == 0)
        return REFUSE(loader, entry->at,
                      "nothing is plugged into '%s', so a guest would see nothing; add a link",
                      entry->name);
    if (root_count > MOST_GUEST_ROOT_PORTS)
        return REFUSE(loader, entry->at,
                      "'%s' has %zu root ports, but a guest's root bus holds %u; "
                      "put devices behind a switch",
                      entry->name, root_count, MOST_GUEST_ROOT_PORTS);
    if (count > MOST_GUEST_SLOTS)
        return REFUSE(loader, entry->at,
                      "'%s' has %zu devices and switches, but a guest has room for the buses and "
                      "BARs of %u; use fewer",
                      entry->name, count, MOST_GUEST_SLOTS);
    return FLITSIM_OK;
}

static enum flitsim_status check_host(struct loader *loader, size_t host)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *spec = &scenario->components[host];

    TRY(check_part(loader, spec));
    if (!(spec->abilities.protocols & PROTOCOL_MEM))
        return REFUSE(loader, spec->entry.at,
                      "'%s' has no CXL.mem, which a guest's host bridge needs; "
                      "add it to its 'protocols'",
                      spec->entry.name);
    for (size_t i = 0; i < scenario->socket_link_count; i++) {
        const struct socket_link_spec *link = &scenario->socket_links[i];

        if (link->hosts[0] == host || link->hosts[1] == host)
            return REFUSE(loader, link->entry.at,
                          "'%s' joins '%s' to another socket, but a guest has only one; remove it",
                          link->entry.name, spec->entry.name);
    }
    return check_slots(loader, host);
}

/* What the host's own software would do */

/* Whether it is a served host, or a device that is ever in one. */
static bool belongs_to_guest(const struct scenario *scenario, size_t component)
{
    const struct component_spec *spec = &scenario->components[component];

    if (flitsim_is_genz(spec->kind))
        return false;
    for (size_t i = spec->slot; i != NO_INDEX; i = scenario->slots[i].next)
        if (scenario->components[scenario->slots[i].host].is_served)
            return true;
    return spec->is_served;
}

static enum flitsim_status check_event(struct loader *loader, const struct event_spec *event)
{
    const struct scenario *scenario = loader->scenario;
    enum event_verb verb = event->verb;

    if (verb != DO_RESET && verb != DO_POWER_LOSS && verb != DO_COMPUTE && verb != DO_REMAP)
        return FLITSIM_OK;

    size_t part =
        verb == DO_REMAP ? scenario->workloads[event->on_device.workload].agent : event->part;

    if (!belongs_to_guest(scenario, part))
        return FLITSIM_OK;
    return REFUSE(loader, event->entry.at,
                  "'%s' of '%s' is a job for its host's software, which is now the guest; "
                  "do it there, and remove the event '%s'",
                  flitsim_event_verb_name(verb), scenario->components[part].entry.name,
                  event->entry.name);
}

/* Workloads */

static struct workload_spec workload_of_guest(const struct scenario *scenario, size_t host)
{
    const struct entry *entry = &scenario->components[host].entry;

    return (struct workload_spec){
        .entry = { .name = entry->name, .at = entry->at },
        .agent = host,
        .page_bytes = BIAS_PAGE_BYTES,
        .cached = CHOICE_NO,
        .pattern.kind = PATTERN_EXTERNAL,
        .schedule = { .requests = UNLIMITED, .duration_ps = UNLIMITED, .outstanding = 1 },
    };
}

/* Keeps a workload of another host, at the end of a new list. */
static enum flitsim_status keep(struct loader *loader, const struct workload_spec *workload,
                                struct workload_spec *list, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        if (strcmp(list[i].entry.name, workload->entry.name) == 0)
            return REFUSE(loader, workload->entry.at,
                          "the guest of '%s' is reported under that name; rename this workload",
                          workload->entry.name);
    list[(*count)++] = *workload;
    return FLITSIM_OK;
}

/* Whether a path of the result leads through `section`.`name`. */
static bool leads_through(const char *path, const char *section, const char *name)
{
    size_t skipped = strlen(section);

    return name != NULL && strncmp(path, section, skipped) == 0 &&
           strncmp(path + skipped, name, strlen(name)) == 0 && path[skipped + strlen(name)] == '.';
}

static bool names_workload(const char *path, const struct entry *workload)
{
    return leads_through(path, "workloads.", workload->name) ||
           leads_through(path, "groups.", workload->group);
}

/* What was expected of it goes too. */
static void displace(struct scenario *scenario, const struct entry *workload)
{
    size_t kept = 0;

    for (size_t i = 0; i < scenario->expectation_count; i++) {
        const struct expectation *expected = &scenario->expectations[i];

        if (!names_workload(expected->path, workload) && !names_workload(expected->value, workload))
            scenario->expectations[kept++] = *expected;
    }
    scenario->expectation_count = kept;
    if (scenario->displaced_workload == NULL)
        scenario->displaced_workload = workload->name;
}

static enum flitsim_status replace_workloads(struct loader *loader, size_t guest_count)
{
    struct scenario *scenario = loader->scenario;
    struct workload_spec *list =
        ARENA_ARRAY(loader->arena, struct workload_spec, scenario->workload_count + guest_count);
    size_t *new_indices = ARENA_ARRAY(loader->arena, size_t, scenario->workload_count);
    size_t count = 0;

    TRY(GOT(loader, list != NULL && new_indices != NULL));
    for (size_t i = 0; i < scenario->component_count; i++)
        if (scenario->components[i].is_served)
            list[count++] = workload_of_guest(scenario, i);
    for (size_t i = 0; i < scenario->workload_count; i++) {
        new_indices[i] = count;
        if (!belongs_to_guest(scenario, scenario->workloads[i].agent))
            TRY(keep(loader, &scenario->workloads[i], list, &count));
        else
            displace(scenario, &scenario->workloads[i].entry);
    }
    for (size_t i = 0; i < scenario->event_count; i++) {
        struct device_event_spec *event = &scenario->events[i].on_device;

        if (scenario->events[i].verb == DO_REMAP)
            event->workload = new_indices[event->workload];
    }
    scenario->workloads = list;
    scenario->workload_count = count;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_admit_guests(struct loader *loader, const char *const *hosts,
                                         size_t count)
{
    struct scenario *scenario = loader->scenario;

    if (count == 0)
        return FLITSIM_OK;
    for (size_t i = 0, host = 0; i < count; i++) {
        TRY(flitsim_find_named_host(scenario, hosts[i], &host, loader->err));
        if (scenario->components[host].is_served)
            return MISUSE(loader->err, "--host %s is given twice; a host has one guest", hosts[i]);
        TRY(check_host(loader, host));
        scenario->components[host].is_served = true;
    }
    for (size_t i = 0; i < scenario->event_count; i++)
        TRY(check_event(loader, &scenario->events[i]));
    scenario->is_driven = true;
    return replace_workloads(loader, count);
}
