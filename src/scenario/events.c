/* Reads the events: what is done to the system, and when. The verbs are in event_spec.h. */
#include "scenario/loader.h"

#define EVENT(member) offsetof(struct event_spec, member)

#define VERB_ROW(verb, name, keys, action) [verb] = { name, &(keys) },

static const struct {
    const char *name;
    const struct key_table *keys;
} verbs[DO_COUNT] = { EVENT_VERBS(VERB_ROW) };

const char *flitsim_event_verb_name(size_t verb)
{
    return verb < DO_COUNT ? verbs[verb].name : NULL;
}

static const struct key_table *verb_keys(size_t verb)
{
    return verbs[verb].keys;
}

const struct key_table *flitsim_verb_table(size_t index)
{
    for (size_t verb = 0; verb < DO_COUNT; verb++)
        if ((verb == 0 || verbs[verb].keys != verbs[verb - 1].keys) && index-- == 0)
            return verbs[verb].keys;
    return NULL;
}

static enum flitsim_status read_moment(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    struct event_spec *event = field;

    event->at_boot = value->kind == NODE_SCALAR && flitsim_same_word(value->text, "boot");
    if (value->kind == NODE_SCALAR && flitsim_same_word(value->text, "demand")) {
        event->at_ps = NEVER;
        return FLITSIM_OK;
    }
    return event->at_boot ? FLITSIM_OK : flitsim_time_type.read(loader, key, value, &event->at_ps);
}

static const struct key_type moment_type = { "time, `boot` or `demand`", read_moment,
                                             QUANTITY_TIME };

static const struct key event_keys[] = {
    { "do", &flitsim_enum_type, READ_FIRST, .required = true, .words = flitsim_event_verb_name,
      .meaning = "What is done. Each verb has further keys." },
    { "at", &moment_type, WHOLE, .fallback = "0",
      .meaning = "When. `boot` is at power-on, before discovery. `demand` is only when "
                 "[a program](library.md#events) or a guest asks for it." },
    { "repeat", &flitsim_count_type, EVENT(repeat), .fallback = "1", .least = "1", .most = "1e9",
      .meaning = "How often it is done in all." },
    { "every", &flitsim_time_type, EVENT(every_ps), .fallback = "1us", .needs = "repeat",
      .meaning = "The time from one to the next." },
    PAIRING_KEY,
};

const struct key_table flitsim_event_keys = { "Any event", "an event", KEYS(event_keys),
                                              .variant = verb_keys };

static enum flitsim_status read_event(struct loader *loader, struct member *member,
                                      struct event_spec *event)
{
    *event = (struct event_spec){ .entry = member->entry, .part = NO_INDEX, .link = NO_INDEX };
    loader->member = member;
    TRY(flitsim_read_key(loader, &flitsim_event_keys, "do", member->body, &event->verb));
    TRY(flitsim_read_member(loader, verbs[event->verb].keys, member, event));
    if (event->at_ps == NEVER && event->repeat > 1)
        return REFUSE(loader, flitsim_locate_key(member->body, "repeat"),
                      "'at: demand' is done once each time that it is asked for; remove 'repeat'");
    if (event->every_ps != 0 && event->repeat - 1 > (MAX_TIME_PS - event->at_ps) / event->every_ps)
        return REFUSE(loader, flitsim_locate_key(member->body, "repeat"),
                      "the last of these comes after %s, the longest run; "
                      "lower 'repeat' or 'every'",
                      flitsim_quantity_format(QUANTITY_TIME, MAX_TIME_PS).text);
    return FLITSIM_OK;
}

static enum flitsim_status read_events(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    struct scenario *scenario = field;
    struct members members;

    TRY(flitsim_expand(loader, key, value, &members));
    scenario->events = ARENA_ARRAY(loader->arena, struct event_spec, members.count);
    TRY(GOT(loader, scenario->events != NULL));
    for (size_t i = 0; i < members.count; i++)
        TRY(read_event(loader, &members.list[i], &scenario->events[scenario->event_count++]));
    return FLITSIM_OK;
}

const struct key_type flitsim_events_type = { .name = "entries", .read = read_events };
