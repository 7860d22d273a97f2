/* The keys of the events that move memory behind a switch. The types take the whole event. */
#include "scenario/topology.h"

static enum flitsim_status want_movable(struct loader *loader, size_t device, struct location at)
{
    const struct scenario *scenario = loader->scenario;
    const struct component_spec *spec = &scenario->components[device];

    TRY(flitsim_want_single_device(loader, device, at));
    if (!flitsim_is_behind_a_switch(scenario, device))
        return REFUSE(
            loader, at,
            "'%s' is not behind a switch; put one between it and its host, or use 'do: cut'",
            spec->entry.name);
    for (size_t i = 0; i < scenario->workload_count; i++)
        if (scenario->workloads[i].agent == device)
            return REFUSE(loader, at,
                          "'%s' is the agent of '%s', and must stay with its host; name another",
                          spec->entry.name, scenario->workloads[i].entry.name);
    return FLITSIM_OK;
}

static enum flitsim_status read_part(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct event_spec *event = field;
    struct binding_spec *binding = &event->binding;
    struct part *part = NULL;

    TRY(flitsim_find_event_part(loader, key, value, event, &part));
    binding->name = part->name;
    if (part->component == NO_INDEX && part->set != NULL) {
        binding->devices = part->set->devices;
        binding->count = part->set->ways;
    } else {
        TRY(flitsim_want_kinds(loader, part, KIND(COMPONENT_TYPE3),
                               "a type3 device, a logical device or a region", value->at));
        binding->devices = &part->component;
        binding->count = 1;
    }
    for (size_t i = 0; i < binding->count; i++)
        TRY(want_movable(loader, binding->devices[i], value->at));
    return FLITSIM_OK;
}

static enum flitsim_status read_host(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct event_spec *event = field;
    struct binding_spec *binding = &event->binding;
    struct part *host = NULL;

    TRY(flitsim_find_event_part(loader, key, value, event, &host));
    TRY(flitsim_want_kinds(loader, host, KIND(COMPONENT_HOST), "a host", value->at));
    event->part = host->component;
    binding->slots = ARENA_ARRAY(loader->arena, size_t, binding->count);
    TRY(GOT(loader, binding->slots != NULL));
    for (size_t i = 0; i < binding->count; i++)
        TRY(flitsim_slot_for(loader, binding->devices[i], host->component, value->at,
                             &binding->slots[i]));
    return FLITSIM_OK;
}

static const struct key_type part_type = { .name = "name", .read = read_part };
static const struct key_type host_type = { .name = "name", .read = read_host };

#define MOVED_KEY                                                                            \
    {                                                                                        \
        "part", &part_type, WHOLE,                                                           \
            .required = true, .repeats = OVER_PARTS,                                         \
            .meaning =                                                                       \
                "The Type 3 device, logical device or region behind a [switch](pooling.md)." \
    }

#define WARNING_KEY                                                                                \
    {                                                                                              \
        "warning", &flitsim_flag_type, offsetof(struct event_spec, on_device.warning),             \
            .fallback = "true",                                                                    \
            .meaning = "The host that has it first stops its users. False removes it by surprise." \
    }

static const struct key bind_keys[] = {
    MOVED_KEY,
    { "to", &host_type, WHOLE, .required = true, .repeats = OVER_PARTS,
      .meaning = "The host that gets it. Any other host loses it first." },
    WARNING_KEY,
};

static const struct key unbind_keys[] = { MOVED_KEY, WARNING_KEY };

const struct key_table flitsim_bind_keys = VERB_TABLE("Event `bind`", "a 'bind' event", bind_keys);
const struct key_table flitsim_unbind_keys =
    VERB_TABLE("Event `unbind`", "an 'unbind' event", unbind_keys);
