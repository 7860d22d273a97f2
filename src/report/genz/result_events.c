/* The Unsolicited Events of a result: their counts, and the life of each that was kept. */
#include "report/genz/result.h"

void flitsim_result_event_counts(struct json_node node, const struct genz_event_counts *counts)
{
    flitsim_json_count(node, "raised", counts->raised);
    flitsim_json_count(node, "sent", counts->transmissions);

    struct json_node fates = flitsim_json_object(node, "by_fate");
    for (size_t fate = 0; fate < FATE_COUNT; fate++)
        flitsim_json_count(fates, flitsim_genz_fate_names[fate], counts->fates[fate]);
}

/* A life, and what it takes to tell it. */
struct story {
    const struct system *system;
    const struct genz_life *life;
    size_t sender;     /* in `components` */
    uint64_t epoch_ps; /* from which its times count */
};

static void add_time(struct json_node node, const char *key, const struct story *story,
                     uint64_t at_ps)
{
    if (at_ps != NEVER)
        flitsim_json_ns(node, key, (double)(at_ps - story->epoch_ps));
    else
        flitsim_json_null(node, key);
}

static bool has_gcid(const struct system *system, size_t index, uint32_t gcid)
{
    for (unsigned i = 0; i < GENZ_MOST_OWN_CIDS; i++)
        if (flitsim_system_gcid(system, index, i) == gcid)
            return true;
    return false;
}

/* The component that has that GCID in the sender's fabric; NULL if none has, now. */
static const char *name_at(const struct story *story, uint32_t gcid)
{
    const struct scenario *scenario = story->system->scenario;
    const struct genz_spec *sender = &scenario->components[story->sender].genz;

    /* To one that knows no SIDs, every CID is of its own subnet. */
    if (gcid != GENZ_NO_GCID && !sender->component.multi_subnet)
        gcid = flitsim_genz_gcid(sender->wishes.sid, flitsim_genz_cid_of(gcid));
    for (size_t i = 0; i < scenario->component_count && gcid != GENZ_NO_GCID; i++) {
        const struct genz_component *component = story->system->components[i].genz;

        if (component != NULL && has_gcid(story->system, i, gcid) &&
            scenario->components[i].genz.fabric == sender->fabric)
            return component->name;
    }
    return NULL;
}

/* Transmissions */

static bool went_alike(const struct genz_transmission *a, const struct genz_transmission *b)
{
    return a->interface == b->interface && a->looped_back == b->looped_back;
}

static struct port_name exit_of(const struct genz_transmission *transmission)
{
    if (transmission->interface != GENZ_NO_INTERFACE)
        return flitsim_port_name(transmission->interface);
    return transmission->looped_back ? (struct port_name){ "itself" }
                                     : (struct port_name){ "none" };
}

static void add_exits(struct json_node parent, const struct genz_transmission *first,
                      const struct genz_transmission *end)
{
    struct json_node ports = flitsim_json_object(parent, "by_port");
    size_t changes = 0;

    for (const struct genz_transmission *it = first; it < end; it++) {
        struct port_name name = exit_of(it);

        flitsim_json_count(ports, name.text,
                           1 + (uint64_t)flitsim_json_number_at(ports.json, name.text));
        changes += it > first && !went_alike(it - 1, it);
    }
    flitsim_json_count(parent, "port_changes", changes);
}

/* A point-to-point link has no GCIDs; there the manager is the Requester at its other end. */
static const char *recipient_of(const struct story *story, const struct genz_transmission *first,
                                const struct genz_transmission *end)
{
    const struct genz_component *sender = story->system->components[story->sender].genz;

    if (first->manager != GENZ_NO_GCID)
        return name_at(story, first->manager);
    for (const struct genz_transmission *it = first; it < end; it++)
        if (it->interface != GENZ_NO_INTERFACE)
            return sender->interfaces[it->interface].port->peer->user.name;
    return NULL;
}

/* Of all the transmissions to one manager. It never comes back to one that it has left. */
static void add_turn(struct json_node managers, struct json_node list, const struct story *story,
                     const struct genz_transmission *first, const struct genz_transmission *end)
{
    struct gcid_text gcid = flitsim_genz_gcid_format(first->manager);
    const char *known = recipient_of(story, first, end);
    const char *name = known != NULL ? known : gcid.text;
    struct json_node node = flitsim_json_object(managers, name);

    flitsim_json_string(node, "role", flitsim_genz_role_name(first->role));
    flitsim_result_gcid(node, "gcid", first->manager);
    flitsim_json_count(node, "event_id", first->event_id);
    flitsim_json_count(node, "sent", (uint64_t)(end - first));
    add_time(node, "first_sent_ns", story, first->at_ps);
    add_exits(node, first, end);
    for (const struct genz_transmission *it = first; it < end; it++) {
        struct json_node entry = flitsim_json_object(list, NULL);

        add_time(entry, "time_ns", story, it->at_ps);
        flitsim_json_string(entry, "manager", name);
        flitsim_json_string(entry, "port", exit_of(it).text);
    }
}

static void add_transmissions(struct json_node node, const struct story *story)
{
    const struct genz_transmission *all = story->life->transmissions;
    size_t count = story->life->transmission_count;
    uint64_t least_gap_ps = NEVER;

    for (size_t i = 1; i < count; i++)
        least_gap_ps = min_u64(least_gap_ps, all[i].at_ps - all[i - 1].at_ps);
    flitsim_json_ns(node, "least_gap_ns", count > 1 ? (double)least_gap_ps : -1);

    struct json_node managers = flitsim_json_object(node, "managers");
    struct json_node list = flitsim_json_array(node, "transmissions");
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && all[end].manager == all[first].manager)
            continue;
        add_turn(managers, list, story, &all[first], &all[end]);
        first = end;
    }
}

/* Lives */

static void add_life(struct json_node node, const struct story *story)
{
    const struct genz_life *life = story->life;
    const struct genz_event *event = &life->event;

    flitsim_json_string(node, "component", life->component);
    flitsim_json_string(node, "cause", flitsim_genz_causes[event->cause].name);
    flitsim_json_count(node, "code", event->code);
    flitsim_json_string(node, "level", flitsim_genz_level_names[event->level]);
    flitsim_json_string(
        node, "port",
        event->interface != GENZ_NO_INTERFACE ? flitsim_port_name(event->interface).text : NULL);
    flitsim_json_string(node, "culprit", name_at(story, event->culprit));
    flitsim_result_gcid(node, "culprit_gcid", event->culprit);
    flitsim_json_count(node, "es", event->es);
    add_time(node, "raised_ns", story, life->raised_ps);
    if (life->transmission_count > 0) {
        flitsim_json_count(node, "event_id", life->transmissions[0].event_id);
        add_time(node, "first_sent_ns", story, life->transmissions[0].at_ps);
    } else {
        flitsim_json_null(node, "event_id");
        flitsim_json_null(node, "first_sent_ns");
    }
    add_time(node, "ended_ns", story, life->ended_ps);
    flitsim_json_string(node, "fate", flitsim_genz_fate_names[life->fate]);
    flitsim_json_count(node, "sent", life->sent);
    add_transmissions(node, story);
}

static size_t index_named(const struct scenario *scenario, const char *name)
{
    size_t index = 0;

    while (strcmp(scenario->components[index].entry.name, name) != 0)
        index++;
    return index;
}

void flitsim_result_events(struct json_node genz, const struct system *system)
{
    const struct genz_event_log *log = &system->genz_log;
    struct json_node node = flitsim_json_object(genz, "events");

    flitsim_result_event_counts(node, &log->all);

    struct json_node causes = flitsim_json_object(node, "by_cause");
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        flitsim_result_event_counts(flitsim_json_object(causes, flitsim_genz_causes[cause].name),
                                    &log->causes[cause]);

    struct json_node boot_lives = flitsim_json_array(node, "boot_lives");
    struct json_node lives = flitsim_json_array(node, "lives");
    for (size_t i = 0; i < log->life_count; i++) {
        const struct genz_life *life = log->lives[i];
        bool in_boot = life->raised_ps < system->sim.zero_ps;
        struct story story = { system, life, index_named(system->scenario, life->component),
                               in_boot ? 0 : system->sim.zero_ps };

        add_life(flitsim_json_object(in_boot ? boot_lives : lives, NULL), &story);
    }
}
