/* Holds a component's events, and sends one at a time until a manager halts it.
 *
 * There is a slot for each precedence level and one for each interface. An event takes its
 * interface's if it can, and else its level's. So a slot never holds a stranger, and an event is
 * lost only while another of its level, and another of its interface, are held. Containment has a
 * slot to itself, since it comes on the heels of the critical error that causes it. */
#include "genz/component/event_delivery.h"

/* Beyond MOST_RECIPIENTS, for managers that are named while an event is outstanding. */
#define MOST_TRIED 8U

enum {
    CONTAINMENT_SLOT = LEVEL_COUNT, /* those of the levels come first */
    FIRST_INTERFACE_SLOT,
};

struct slot {
    struct genz_event event;
    uint64_t order;         /* of arrival, from 1; 0 while the slot is free */
    struct genz_life *life; /* or NULL */
};

/* The outstanding event's way from one manager to the next. */
struct delivery {
    struct slot *slot;          /* NULL while none is outstanding */
    uint32_t tried[MOST_TRIED]; /* GCIDs; the last is that of the present manager */
    unsigned tried_count;
    unsigned turn;          /* transmissions to that manager */
    uint32_t transmissions; /* with the present Event ID */
};

struct genz_tracker {
    struct genz_component *component;
    struct timer timer; /* the UERT; or, with nothing outstanding, the next event's start */
    struct delivery delivery;
    uint64_t arrivals;
    uint16_t next_id;
    size_t slot_count;
    struct slot slots[];
};

/* Counts */

#define TALLIES 3U

static void find_tallies(struct genz_component *component, const struct genz_event *event,
                         struct genz_event_counts *tallies[TALLIES])
{
    tallies[0] = &component->events.counts;
    tallies[1] = &component->events.log->all;
    tallies[2] = &component->events.log->causes[event->cause];
}

static struct genz_life *begin_life(struct genz_component *component,
                                    const struct genz_event *event, enum genz_fate fate)
{
    struct genz_event_counts *tallies[TALLIES];

    find_tallies(component, event, tallies);
    for (size_t i = 0; i < TALLIES; i++) {
        tallies[i]->raised++;
        tallies[i]->fates[fate]++;
    }
    return flitsim_genz_log_life(component->events.log, component->sim, component->name, event,
                                 fate);
}

static void note_transmission(struct genz_component *component, const struct slot *slot,
                              const struct genz_transmission *transmission)
{
    struct genz_event_counts *tallies[TALLIES];

    find_tallies(component, &slot->event, tallies);
    for (size_t i = 0; i < TALLIES; i++)
        tallies[i]->transmissions++;
    if (slot->life != NULL)
        flitsim_genz_log_transmission(slot->life, component->sim, transmission);
}

static void end_life(struct genz_component *component, struct slot *slot, enum genz_fate fate)
{
    struct genz_event_counts *tallies[TALLIES];

    find_tallies(component, &slot->event, tallies);
    for (size_t i = 0; i < TALLIES; i++) {
        tallies[i]->fates[FATE_OPEN]--;
        tallies[i]->fates[fate]++;
    }
    if (slot->life != NULL) {
        slot->life->fate = fate;
        slot->life->ended_ps = flitsim_now(component->sim);
    }
    *slot = (struct slot){ 0 };
}

void flitsim_genz_pass_over_event(struct genz_component *component, const struct genz_event *event)
{
    begin_life(component, event, FATE_UNREPORTED);
}

/* Slots */

static bool goes_before(const struct slot *a, const struct slot *b)
{
    return a->event.level != b->event.level ? a->event.level < b->event.level : a->order < b->order;
}

/* NULL if all are free. */
static struct slot *most_urgent(struct genz_tracker *tracker)
{
    struct slot *best = NULL;

    for (size_t i = 0; i < tracker->slot_count; i++) {
        struct slot *slot = &tracker->slots[i];

        if (slot->order != 0 && (best == NULL || goes_before(slot, best)))
            best = slot;
    }
    return best;
}

/* NULL if there is none for it. */
static struct slot *free_slot(struct genz_tracker *tracker, const struct genz_event *event)
{
    struct slot *of_level = &tracker->slots[event->level];

    if (event->cause == CAUSE_CONTAINMENT && tracker->slots[CONTAINMENT_SLOT].order == 0)
        return &tracker->slots[CONTAINMENT_SLOT];
    if (event->interface != GENZ_NO_INTERFACE) {
        struct slot *of_interface = &tracker->slots[FIRST_INTERFACE_SLOT + event->interface];

        if (of_interface->order == 0)
            return of_interface;

        /* Or else a stream of one error would keep every other event of its level out. */
        if (of_interface->event.cause == event->cause && of_interface->event.code == event->code)
            return NULL;
    }
    return of_level->order == 0 ? of_level : NULL;
}

/* Nothing is outstanding from now on. The next event, if any, starts at once. */
static void turn_to_next(struct genz_tracker *tracker)
{
    struct genz_component *component = tracker->component;
    bool holds = most_urgent(tracker) != NULL;

    tracker->delivery = (struct delivery){ 0 };
    flitsim_bits_set(component->control.core, CORE_UE_STATUS, holds);
    if (holds)
        flitsim_timer_set(&component->sim->clock, &tracker->timer, flitsim_now(component->sim));
    else
        flitsim_timer_cancel(&component->sim->clock, &tracker->timer);
}

static void clear_tracking(struct genz_tracker *tracker, enum genz_fate fate)
{
    for (size_t i = 0; i < tracker->slot_count; i++) {
        if (tracker->slots[i].order != 0)
            end_life(tracker->component, &tracker->slots[i], fate);
    }
    turn_to_next(tracker);
}

void flitsim_genz_hold_event(struct genz_component *component, const struct genz_event *event)
{
    struct genz_tracker *tracker = component->events.tracker;
    const struct slot *outstanding = tracker->delivery.slot;
    struct slot *slot = free_slot(tracker, event);

    if (slot == NULL) {
        begin_life(component, event, FATE_NO_SLOT);
        return;
    }
    *slot = (struct slot){ *event, ++tracker->arrivals, begin_life(component, event, FATE_OPEN) };

    /* A displaced event keeps its slot, and later starts afresh with a new Event ID. */
    if (outstanding == NULL ||
        (component->fabric->conventions->events_displace && goes_before(slot, outstanding)))
        turn_to_next(tracker);
}

void flitsim_genz_halt_uert(struct genz_component *component)
{
    struct genz_tracker *tracker = component->events.tracker;

    if (tracker->delivery.slot == NULL)
        return;
    end_life(component, tracker->delivery.slot, FATE_HALTED);
    turn_to_next(tracker);
}

/* Delivery */

static bool was_tried(const struct delivery *delivery, uint32_t gcid)
{
    for (size_t i = 0; i < delivery->tried_count; i++) {
        if (delivery->tried[i] == gcid)
            return true;
    }
    return false;
}

/* The registers are read anew each time, since a manager may have taken over. The present manager
 * has its full count while they name it in any role. False if no manager is left. */
static bool choose_recipient(struct genz_tracker *tracker, struct genz_recipient *chosen)
{
    const struct genz_conventions *conventions = tracker->component->fabric->conventions;
    struct delivery *delivery = &tracker->delivery;
    struct genz_recipient recipients[MOST_RECIPIENTS];
    size_t count =
        flitsim_genz_recipients(tracker->component, delivery->slot->event.cause, recipients);
    bool may_stay =
        delivery->tried_count != 0 && delivery->turn <= conventions->event_retransmissions;

    for (size_t i = 0; may_stay && i < count; i++) {
        *chosen = recipients[i];
        if (chosen->gcid == delivery->tried[delivery->tried_count - 1])
            return true;
    }
    for (size_t i = 0; delivery->tried_count < MOST_TRIED && i < count; i++) {
        *chosen = recipients[i];
        if (was_tried(delivery, chosen->gcid))
            continue;
        delivery->tried[delivery->tried_count++] = chosen->gcid;
        delivery->turn = 0;
        if (conventions->new_id_for_next_manager)
            delivery->transmissions = 0;
        return true;
    }
    return false;
}

static void transmit(struct timer *timer)
{
    struct genz_tracker *tracker = CONTAINER_OF(timer, struct genz_tracker, timer);
    struct genz_component *component = tracker->component;
    struct delivery *delivery = &tracker->delivery;
    struct genz_recipient recipient;

    if (delivery->slot == NULL)
        delivery->slot = most_urgent(tracker);
    if (!choose_recipient(tracker, &recipient)) {
        clear_tracking(tracker, FATE_ABANDONED);
        return;
    }
    if (delivery->transmissions == 0)
        component->events.last_event_id = tracker->next_id++;
    flitsim_timer_set(&component->sim->clock, timer,
                      flitsim_now(component->sim) + flitsim_genz_core(component, CORE_UERT) * MS);

    const struct slot *slot = delivery->slot;
    struct genz_transmission transmission =
        flitsim_genz_send_event(component, &slot->event, component->events.last_event_id, recipient,
                                delivery->turn++, delivery->transmissions++);
    note_transmission(component, slot, &transmission);
}

bool flitsim_genz_events_init(struct genz_component *component, struct genz_event_log *log)
{
    size_t slot_count = FIRST_INTERFACE_SLOT + component->config->interface_count;
    struct genz_tracker *tracker = flitsim_arena_alloc(
        &component->sim->arena, 1, sizeof(*tracker) + slot_count * sizeof(struct slot));

    if (tracker == NULL)
        return false;
    tracker->component = component;
    tracker->timer = flitsim_timer(transmit);
    tracker->slot_count = slot_count;
    component->events = (struct genz_events){ .log = log, .tracker = tracker };
    flitsim_genz_events_reset(component);
    return true;
}

void flitsim_genz_events_reset(struct genz_component *component)
{
    struct genz_tracker *tracker = component->events.tracker;

    clear_tracking(tracker, FATE_RESET);
    tracker->next_id = (uint16_t)component->fabric->conventions->first_event_id;
}
