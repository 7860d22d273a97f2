/* A request's slices: one for all of it, one for each hop over a link, and one for each *visit* to
 * a part, from when something arrives there until the last that this sets off has left. */
#include <inttypes.h>
#include <xxhash.h>

#include "observe/timeline/internal.h"

/* A request's own steps, in words. */
struct route_taken {
    struct timeline *timeline;
    const char *agent;
    uint64_t end_ps;
    size_t count;
    const struct journal_entry *entries[MOST_STORY_STEPS];
    struct step_words words[MOST_STORY_STEPS];
};

/* A lane inside a host has the host's name before a dot. */
static uint64_t hash_of(const char *lane)
{
    return XXH64(lane, strcspn(lane, "."), 0);
}

bool flitsim_timeline_index_parts(struct timeline *timeline)
{
    const struct scenario *scenario = timeline->system->scenario;

    for (size_t i = 0; i < scenario->component_count && scenario->components[i].whole == NO_INDEX;
         i++) {
        uint64_t *process =
            flitsim_map_put(&timeline->parts, hash_of(scenario->components[i].entry.name));

        if (process == NULL)
            return false;
        *process = flitsim_part_process(i);
    }
    return true;
}

static struct slice slice_on(const struct timeline *timeline, const char *lane, uint64_t from_ps,
                             uint64_t to_ps)
{
    return (struct slice){
        .process = flitsim_map_get(&timeline->parts, hash_of(lane)),
        .track = lane,
        .category = "part",
        .from_ps = flitsim_system_time_ps(timeline->system, from_ps),
        .to_ps = flitsim_system_time_ps(timeline->system, to_ps),
        .flow_role = FLOW_PASSES,
        .flow = timeline->request_count,
    };
}

static bool is_move(const struct step_words *words)
{
    return strcmp(words->from, words->to) != 0;
}

/* `later` is the first step after the arrival. */
static uint64_t visit_end_ps(const struct route_taken *route, const char *lane, uint64_t from_ps,
                             size_t later)
{
    uint64_t next_arrival_ps = NEVER;
    uint64_t end_ps = from_ps;

    for (size_t i = route->count; i-- > later;)
        if (is_move(&route->words[i]) && strcmp(route->words[i].to, lane) == 0)
            next_arrival_ps = route->entries[i]->at_ps;
    if (next_arrival_ps == NEVER && later > 0 && strcmp(lane, route->agent) == 0)
        return route->end_ps;
    for (size_t i = later; i < route->count; i++)
        if (is_move(&route->words[i]) && strcmp(route->words[i].from, lane) == 0 &&
            route->entries[i]->sent_ps < next_arrival_ps)
            end_ps = max_u64(end_ps, route->entries[i]->sent_ps);
    return end_ps;
}

static const char *verb_at(const struct route_taken *route, const struct slice *visit)
{
    const struct component_spec *part =
        &route->timeline->system->scenario->components[visit->process - flitsim_part_process(0)];

    if (part->kind == COMPONENT_SWITCH || part->kind == COMPONENT_GENZ_SWITCH)
        return "relay";
    return strcmp(visit->track, route->agent) == 0 || visit->to_ps == visit->from_ps ? "take"
                                                                                     : "serve";
}

static void add_hop(const struct route_taken *route, size_t step)
{
    struct timeline *timeline = route->timeline;
    const struct journal_entry *entry = route->entries[step];
    struct slice hop = slice_on(timeline, route->words[step].from, entry->sent_ps, entry->at_ps);

    flitsim_text_cut(&timeline->args, 0);
    flitsim_text_printf(&timeline->args, "\"message\":\"");
    flitsim_step_describe(timeline->system, entry, &timeline->args);
    flitsim_text_printf(&timeline->args, "\"");
    hop.process = flitsim_link_process(timeline->system->scenario, entry->link);
    hop.track = entry->direction == DOWN ? "down" : "up";
    hop.category = route->words[step].protocol;
    hop.noun = route->words[step].name;
    hop.args = flitsim_text_string(&timeline->args);
    (void)flitsim_trace_slice(&timeline->writer, &hop);
}

/* A cache's change of state makes a slice of no length, unless its message has made a visit. */
static void add_visit(const struct route_taken *route, size_t step)
{
    struct timeline *timeline = route->timeline;
    const struct step_words *words = &route->words[step];
    uint64_t from_ps = route->entries[step]->at_ps;
    uint64_t to_ps = is_move(words) ? visit_end_ps(route, words->to, from_ps, step + 1) : from_ps;
    struct slice visit = slice_on(timeline, words->to, from_ps, to_ps);

    visit.noun = words->name;
    visit.verb = is_move(words) ? verb_at(route, &visit) : NULL;
    if (!is_move(words)) {
        visit.category = "state";
        visit.flow_role = FLOW_NONE;
    }
    if (words->states[0] != NULL) {
        flitsim_text_cut(&timeline->args, 0);
        flitsim_text_printf(&timeline->args, "\"state\":\"%s -> %s\"", words->states[0],
                            words->states[1]);
        visit.args = flitsim_text_string(&timeline->args);
    }
    if (is_move(words) || words->states[0] != NULL)
        (void)flitsim_trace_slice(&timeline->writer, &visit);
}

static void describe_access(struct text *args, const struct access *access, uint64_t address)
{
    flitsim_text_cut(args, 0);
    flitsim_text_printf(args, "\"address\":\"0x%" PRIx64 "\"", address);
    if (access->result != ACCESS_DONE)
        flitsim_text_printf(args, ",\"result\":\"%s\"", flitsim_result_word(access->result));
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        uint64_t spent_ps = access->journey.spent_ps[stage];

        if (spent_ps > 0)
            flitsim_text_printf(args, ",\"%s_ns\":%" PRIu64 ".%03" PRIu64,
                                flitsim_stages[stage].name, spent_ps / NS, spent_ps % NS);
    }
}

/* False if it crosses none of the links that the timeline is narrowed to. */
static bool find_route(struct route_taken *route, size_t workload, const struct ended_access *ended)
{
    struct timeline *timeline = route->timeline;
    struct story *story = &timeline->story;
    bool is_chosen = timeline->selection.links == NULL;

    flitsim_story_of_access(story, &timeline->journal, workload, ended);
    route->count = 0;
    for (const struct story_step *step = story->steps; step < story->steps + story->step_count;
         step++) {
        if (step->is_other ||
            !flitsim_step_words(timeline->system, &step->entry, &route->words[route->count]))
            continue;
        route->entries[route->count++] = &step->entry;
        is_chosen |= step->entry.kind != ENTRY_ROW && timeline->chosen[step->entry.link];
    }
    return is_chosen;
}

void flitsim_timeline_add_request(struct timeline *timeline, size_t workload,
                                  const struct ended_access *ended)
{
    struct route_taken route;

    route.timeline = timeline;
    route.agent = flitsim_agent_lane(timeline->system, workload);
    route.end_ps = flitsim_now(&timeline->system->sim);
    if (!find_route(&route, workload, ended))
        return;
    timeline->request_count++;

    struct slice whole = slice_on(timeline, route.agent, ended->issued_ps, route.end_ps);
    struct slice issue = slice_on(timeline, route.agent, ended->issued_ps,
                                  visit_end_ps(&route, route.agent, ended->issued_ps, 0));
    bool moves = false;

    for (size_t i = 0; i < route.count; i++)
        moves |= is_move(&route.words[i]);
    describe_access(&timeline->args, ended->access, timeline->story.address);
    whole.track = timeline->system->scenario->workloads[workload].entry.name;
    whole.category = "request";
    whole.noun = issue.noun = flitsim_operation_word(ended->operation);
    whole.flow_role = moves ? FLOW_BEGINS : FLOW_NONE;
    whole.args = flitsim_text_string(&timeline->args);
    issue.verb = "issue";
    if (!flitsim_trace_slice(&timeline->writer, &whole))
        return;
    if (moves)
        (void)flitsim_trace_slice(&timeline->writer, &issue);
    for (size_t i = 0; i < route.count; i++) {
        if (route.words[i].link != NULL)
            add_hop(&route, i);
        add_visit(&route, i);
    }
}
