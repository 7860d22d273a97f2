#include "observe/marks.h"

#include <stdlib.h>

#include "check/sighting.h"

const char *const flitsim_mark_kinds[MARK_KINDS] = {
    [MARK_EVENT] = "event",
    [MARK_VIOLATION] = "violation",
    [MARK_GENZ_EVENT] = "genz-event",
    [MARK_LINK] = "link",
};

/* NULL if it is not to be kept. Otherwise the caller gives it its words. */
static struct mark *add(struct marks *marks, enum mark_kind kind, uint64_t at_ps)
{
    const struct selection *selection = &marks->setup.selection;

    if (at_ps < selection->from_ps || at_ps >= selection->to_ps)
        return NULL;
    if (marks->of_kind[kind]++ >= marks->setup.most_of_a_kind) {
        marks->omitted++;
        return NULL;
    }
    marks->all[marks->count] = (struct mark){ at_ps, marks->count, kind, NULL, NULL, NULL };
    return &marks->all[marks->count++];
}

static void word(struct marks *marks, struct mark *mark, const char *where, const char *text)
{
    mark->where = where;
    mark->text = text;
    marks->failed |= text == NULL;
}

/* The steps of training are left out. */
static void hear_state(struct wire_listener *listener, size_t link, enum ltssm_state state)
{
    struct marks *marks = CONTAINER_OF(listener, struct marks, listener);
    const char *name = flitsim_wire_spec(marks->system->scenario, link).entry->name;

    if (!marks->system->boot.is_over || state == LTSSM_POLLING || state == LTSSM_LANENUM ||
        state == LTSSM_COMPLETE || marks->link_states[link] == state + 1)
        return;
    marks->link_states[link] = (uint8_t)(state + 1);

    struct mark *mark = add(marks, MARK_LINK, flitsim_observed_ps(marks->system));

    if (mark != NULL)
        word(marks, mark, name,
             state == LTSSM_DETECT ? flitsim_arena_printf(marks->setup.arena, "%s goes down", name)
                                   : flitsim_arena_printf(marks->setup.arena, "%s enters %s", name,
                                                          flitsim_state_name(state)));
}

bool flitsim_marks_attach(struct marks *marks, struct system *system,
                          const struct marks_setup *setup)
{
    *marks = (struct marks){
        .setup = *setup,
        .system = system,
        .listener.state = hear_state,
        .link_states = ARENA_ARRAY(setup->arena, uint8_t, flitsim_wire_count(system->scenario)),
        .all = ARENA_ARRAY(setup->arena, struct mark, MARK_KINDS * setup->most_of_a_kind),
    };
    return marks->link_states != NULL && marks->all != NULL &&
           flitsim_wires_listen(system, setup->chosen, &marks->listener);
}

/* What the system has kept */

static const char *place_of(const struct scenario *scenario, const struct event_spec *event)
{
    if (event->verb == DO_BIND || event->verb == DO_UNBIND)
        return event->binding.name;
    if (event->link != NO_INDEX)
        return event->link_is_genz ? scenario->genz_links[event->link].entry.name
                                   : scenario->links[event->link].entry.name;
    return event->part != NO_INDEX ? scenario->components[event->part].entry.name : NULL;
}

/* How often it had been done before that time. */
static uint64_t done_before(const struct scheduled_event *event, uint64_t time_ps)
{
    const struct event_spec *spec = event->spec;

    if (time_ps <= spec->at_ps)
        return 0;
    if (spec->every_ps == 0)
        return event->done;
    return min_u64(event->done, (time_ps - spec->at_ps - 1) / spec->every_ps + 1);
}

/* One that repeats very often gets only its share of the room. */
static void add_event(struct marks *marks, const struct scheduled_event *event)
{
    const struct scenario *scenario = marks->system->scenario;
    const struct event_spec *spec = event->spec;
    const char *verb = flitsim_event_verb_name(spec->verb);
    const char *where = place_of(scenario, spec);
    uint64_t first = done_before(event, marks->setup.selection.from_ps);
    uint64_t count = done_before(event, marks->setup.selection.to_ps) - first;
    uint64_t kept = min_u64(count, max_u64(marks->setup.most_of_a_kind / scenario->event_count, 1));
    const char *text = flitsim_arena_printf(marks->setup.arena, "%s%s%s (event %s)", verb,
                                            where != NULL ? " " : "", where != NULL ? where : "",
                                            spec->entry.name);
    uint64_t kept_demands = min_u64(event->demands, KEPT_DEMANDS);

    marks->omitted += count - kept + event->demands - kept_demands;
    for (uint64_t i = 0; i < kept + kept_demands; i++) {
        struct mark *mark = add(marks, MARK_EVENT,
                                i < kept ? spec->at_ps + (first + i) * spec->every_ps
                                         : event->demanded_ps[i - kept]);

        if (mark != NULL) {
            word(marks, mark, where, text);
            mark->verb = verb;
        }
    }
}

static void add_violations(struct marks *marks)
{
    const struct sim *sim = &marks->system->sim;

    for (size_t i = 0; i < min_u64(sim->violation_count, KEPT_VIOLATIONS); i++) {
        const struct violation *violation = &sim->violations[i];
        struct mark *mark =
            add(marks, MARK_VIOLATION, flitsim_system_time_ps(marks->system, violation->at_ps));

        if (mark != NULL)
            word(marks, mark, violation->part, violation->message);
    }
}

static void add_genz_events(struct marks *marks)
{
    const struct system *system = marks->system;

    for (size_t i = 0; i < system->genz_log.life_count; i++) {
        const struct genz_life *life = system->genz_log.lives[i];
        struct mark *mark = life->raised_ps >= system->sim.zero_ps
                                ? add(marks, MARK_GENZ_EVENT, life->raised_ps - system->sim.zero_ps)
                                : NULL;

        if (mark != NULL)
            word(marks, mark, life->component,
                 flitsim_arena_printf(marks->setup.arena, "%s raises %s", life->component,
                                      flitsim_genz_causes[life->event.cause].name));
    }
}

/* A cause comes before its effects. */
static int compare(const void *first, const void *second)
{
    const struct mark *a = first;
    const struct mark *b = second;

    if (a->at_ps != b->at_ps)
        return a->at_ps < b->at_ps ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

bool flitsim_marks_finish(struct marks *marks)
{
    for (size_t i = 0; i < marks->system->scenario->event_count; i++)
        add_event(marks, &marks->system->events[i]);
    add_violations(marks);
    add_genz_events(marks);
    qsort(marks->all, marks->count, sizeof(*marks->all), compare);
    return !marks->failed;
}
