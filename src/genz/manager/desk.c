/* Takes Unsolicited Events: queues them, knows duplicates, halts each, and acts on it.
 *
 * Halt UERT ends whichever event its sender has outstanding. So a duplicate is halted again only if
 * it must have been sent after the last halt had landed, which shows that the halt was lost. */
#include "genz/manager/internal.h"

/* What we remember of one that has sent us events. */
struct sender {
    uint32_t gcid;
    struct node *stranger; /* its structures, if the survey lacks them; or NULL */

    /* Of its latest event. */
    bool known;
    bool waiting; /* for its halt */
    uint16_t event_id;
    struct genz_event event;
    uint64_t arrived_ps;
    uint64_t halted_ps;
};

struct notice {
    struct fifo_node node;
    struct sender *sender;
    uint16_t event_id;
    struct genz_event event;
    bool repeated; /* it has been acted on, and only needs another halt */
};

static bool is_latest(const struct notice *notice)
{
    return notice->sender->event_id == notice->event_id;
}

/* Arrival */

/* NULL when memory has run out. */
static struct sender *sender_of(struct genz_manager *manager, const struct genz_fields *fields)
{
    uint32_t gcid = flitsim_genz_source(fields, (uint16_t)manager->own->wishes->sid);
    struct subnet *subnet = flitsim_genz_subnet(manager, flitsim_genz_sid_of(gcid));

    if (subnet == NULL)
        return NULL;

    struct sender **sender = &subnet->senders[fields->scid];
    if (*sender == NULL)
        *sender = flitsim_genz_manager_alloc(manager, 1, sizeof(**sender));
    if (*sender != NULL)
        (*sender)->gcid = gcid;
    return *sender;
}

static struct genz_event event_in(const struct genz_fields *fields)
{
    return (struct genz_event){
        .cause = (uint8_t)flitsim_genz_cause_of(fields->event, fields->es),
        .code = fields->event,
        .interface = fields->iv ? fields->interface : GENZ_NO_INTERFACE,
        .es = fields->es,
    };
}

/* Whether a packet that arrives now may have been on its way at that time. */
static bool may_be_from_before(const struct genz_manager *manager, uint64_t time_ps)
{
    uint64_t tick_ps = max_u64(flitsim_genz_noted(manager->own, CORE_DEADLINE_TICK), 1) * NS;
    uint64_t life_ps = tick_ps * flitsim_genz_noted(manager->own, CORE_REQUEST_DEADLINE);

    return flitsim_now(manager->sim) <= time_ps + life_ps;
}

/* A sender that has been reset may use an Event ID again, for something else. */
static bool repeats(const struct sender *sender, uint16_t event_id, const struct genz_event *event)
{
    return sender->known && sender->event_id == event_id && sender->event.code == event->code &&
           sender->event.es == event->es && sender->event.interface == event->interface;
}

/* A copy of the event before the latest, which came by a slower path. */
static bool was_overtaken(const struct genz_manager *manager, const struct sender *sender,
                          uint16_t event_id)
{
    return sender->known && (uint16_t)(event_id + 1) == sender->event_id &&
           may_be_from_before(manager, sender->arrived_ps);
}

static void queue(struct genz_manager *manager, const struct notice *notice)
{
    struct desk *desk = &manager->desk;
    struct sender *sender = notice->sender;

    if (manager->busy && desk->waiting >= manager->config->queue_depth) {
        manager->survey.stats.events_lost += !notice->repeated;
        return;
    }

    struct notice *kept = flitsim_pool_take(&desk->notices);
    if (kept == NULL) {
        flitsim_halt_memory(manager->sim);
        return;
    }
    *kept = *notice;
    flitsim_fifo_push(&desk->queue, &kept->node);
    desk->waiting++;

    sender->known = sender->waiting = true;
    sender->event_id = notice->event_id;
    sender->event = notice->event;
    sender->arrived_ps = flitsim_now(manager->sim);
    if (!manager->busy)
        flitsim_genz_next_job(manager);
}

static void sort_event(struct genz_manager *manager, const struct genz_fields *fields)
{
    struct sender *sender = sender_of(manager, fields);
    struct notice notice = { .sender = sender,
                             .event_id = fields->event_id,
                             .event = event_in(fields) };

    if (sender == NULL)
        return;
    notice.repeated = repeats(sender, notice.event_id, &notice.event);
    if (!notice.repeated && !was_overtaken(manager, sender, notice.event_id)) {
        queue(manager, &notice);
        return;
    }
    manager->survey.stats.events_duplicate++;
    if (notice.repeated && !sender->waiting && !may_be_from_before(manager, sender->halted_ps))
        queue(manager, &notice);
}

/* Until it has read its own serial number, it does not know its subnet. */
static void take_event(void *owner, struct genz_interface *interface, struct genz_parcel *parcel)
{
    struct genz_manager *manager = owner;

    (void)interface;
    if (manager->survey.dead || manager->own->seen.serial == 0)
        manager->survey.stats.events_lost++;
    else
        sort_event(manager, &parcel->packet.fields);
    flitsim_genz_parcel_free(manager->component->fabric, parcel);
}

/* Handling */

static bool leads(const struct genz_manager *manager)
{
    return manager->config->role == ROLE_PRIMARY || manager->config->role == ROLE_FABRIC;
}

/* One that has been replaced leaves the event alone, and its sender turns to the successor. */
static void check_authority(struct genz_manager *manager, struct node *own)
{
    if (!leads(manager))
        return;
    manager->survey.in_charge |=
        flitsim_genz_is_named_by(manager, manager->own) && !manager->survey.deposed;
    flitsim_genz_heed_successor(manager, own);
    manager->work.cut_short = !manager->survey.in_charge;
}

/* If a later event of the sender's has come, this one is over, and a halt would hit that. */
static void halt(struct genz_manager *manager, struct node *node)
{
    uint64_t core[WORD_OF(CORE_HALT_UERT) + 1] = { 0 };

    if (!is_latest(manager->desk.in_hand))
        return;
    flitsim_bits_set(core, CORE_ENABLE, 1);
    flitsim_bits_set(core, CORE_HALT_UERT, 1);
    flitsim_genz_put(manager, node, 0, core, CORE_HALT_UERT, CORE_HALT_UERT, NULL);
    manager->survey.stats.halts++;
}

static void clear_status(struct genz_manager *manager, struct node *node)
{
    const struct notice *notice = manager->desk.in_hand;

    node->learned = true;
    if (notice->event.cause != CAUSE_COUNT)
        flitsim_genz_clear_status(manager, node, &notice->event);
}

static const struct step handling[] = {
    { flitsim_genz_read_core, ON_OWN },
    { check_authority, ON_OWN },
    { halt, ON_GROUP },
    { flitsim_genz_learn_core, ON_GROUP },
    { flitsim_genz_learn_structures, ON_GROUP },
    { clear_status, ON_GROUP },
    { 0 },
};

/* NULL if it is not in the survey, or is out of reach by the plan. */
static struct node *surveyed(const struct genz_manager *manager, const struct sender *sender)
{
    struct node *node = flitsim_genz_node_by_gcid(manager, sender->gcid);

    return node != NULL && node->learned ? node : NULL;
}

/* Its next copy will be new to us. */
static void lose(struct genz_manager *manager, struct notice *notice)
{
    manager->survey.stats.events_lost += !notice->repeated;
    if (is_latest(notice)) {
        notice->sender->waiting = false;
        notice->sender->known = notice->repeated;
    }
    flitsim_pool_give(&manager->desk.notices, notice);
}

static bool concerns_links(enum genz_cause cause)
{
    return cause == CAUSE_LINK_FAILURE || cause == CAUSE_NEW_PEER || cause == CAUSE_INSERTION ||
           cause == CAUSE_REMOVAL;
}

/* A sender that does not answer shows that our way to it is broken. */
static void act(struct genz_manager *manager, const struct notice *notice)
{
    bool broken = manager->work.failed;
    bool links_changed = broken || (!notice->repeated && concerns_links(notice->event.cause));
    bool takes_over = manager->config->role == ROLE_SECONDARY && !manager->survey.in_charge;

    if (takes_over || (manager->survey.in_charge && links_changed))
        flitsim_genz_sweep(manager, broken ? NULL : surveyed(manager, notice->sender),
                           links_changed);
    else
        flitsim_genz_next_job(manager);
}

static void conclude(struct genz_manager *manager)
{
    struct notice *notice = manager->desk.in_hand;
    struct notice handled = *notice;

    manager->desk.in_hand = NULL;
    if (manager->work.cut_short) {
        lose(manager, notice);
        flitsim_genz_next_job(manager);
        return;
    }
    if (is_latest(notice)) {
        notice->sender->waiting = false;
        notice->sender->halted_ps = flitsim_now(manager->sim);
    }
    manager->survey.stats.events_handled += !notice->repeated;
    flitsim_pool_give(&manager->desk.notices, notice);
    act(manager, &handled);
}

/* NULL when memory has run out. */
static struct node *stranger_for(struct genz_manager *manager, struct sender *sender)
{
    if (sender->stranger == NULL)
        sender->stranger = flitsim_genz_node_new(manager);
    if (sender->stranger != NULL)
        sender->stranger->seen.gcids[0] = sender->gcid;
    return sender->stranger;
}

static void handle(struct timer *timer)
{
    struct genz_manager *manager = CONTAINER_OF(timer, struct genz_manager, desk.timer);
    struct sender *sender = manager->desk.in_hand->sender;
    struct node *node = surveyed(manager, sender);

    if (node == NULL)
        node = stranger_for(manager, sender);
    if (node == NULL)
        return;
    node->next_in_group = NULL;
    flitsim_genz_run_steps(manager, handling, node, conclude);
}

bool flitsim_genz_take_up_event(struct genz_manager *manager)
{
    struct desk *desk = &manager->desk;

    if (desk->waiting == 0)
        return false;
    desk->waiting--;
    desk->in_hand = FIFO_POP(&desk->queue, struct notice);
    flitsim_timer_set(&manager->sim->clock, &desk->timer,
                      flitsim_now(manager->sim) + manager->config->event_time_ps);
    return true;
}

void flitsim_genz_clear_desk(struct genz_manager *manager)
{
    struct desk *desk = &manager->desk;

    flitsim_timer_cancel(&manager->sim->clock, &desk->timer);
    if (desk->in_hand != NULL)
        lose(manager, desk->in_hand);
    desk->in_hand = NULL;
    for (; desk->waiting > 0; desk->waiting--)
        lose(manager, FIFO_POP(&desk->queue, struct notice));
}

void flitsim_genz_forget_events(struct node *node)
{
    struct sender *sender = node->subnet->senders[flitsim_genz_cid_of(node->seen.gcids[0])];

    if (sender != NULL)
        sender->known = false;
}

void flitsim_genz_desk_init(struct genz_manager *manager)
{
    manager->desk.notices = POOL_OF(struct notice, &manager->sim->arena);
    manager->desk.timer = flitsim_timer(handle);
    manager->component->event = (struct genz_hook){ take_event, manager };
}
