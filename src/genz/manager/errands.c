/* Runs sequences of steps, and sends their errands. */
#include "base/random.h"
#include "genz/manager/internal.h"

/* Enough to keep a link busy across a few switches, and few enough to wait behind each other for
 * far less than a time-out. */
#define WINDOW 32U

uint64_t flitsim_genz_digest(const uint8_t *bytes, size_t size_bytes)
{
    uint64_t digest = 0;
    size_t at = 0;

    for (; at + sizeof(uint64_t) <= size_bytes; at += sizeof(uint64_t))
        digest = flitsim_mix(digest + flitsim_load_le64(bytes + at));
    for (; at < size_bytes; at++)
        digest = flitsim_mix(digest + bytes[at]);
    return digest;
}

/* Making errands */

struct errand *flitsim_genz_fetch(struct genz_manager *manager, struct node *node, uint64_t address,
                                  size_t size_bytes, errand_reply *reply, size_t index)
{
    struct work *work = &manager->work;
    struct errand *errand = flitsim_pool_take(&work->errands);

    if (errand == NULL) {
        flitsim_halt_memory(manager->sim);
        return &work->spare;
    }
    *errand = (struct errand){
        .control = { .address = address, .size_bytes = (uint16_t)size_bytes },
        .manager = manager,
        .sequence = work->sequence,
        .to = node,
        .index = index,
        .reply = reply,
    };
    flitsim_fifo_push(&work->waiting, &errand->node);
    return errand;
}

void flitsim_genz_put_bytes(struct genz_manager *manager, struct node *node, uint64_t address,
                            const uint8_t *bytes, size_t size_bytes, uint64_t *digest,
                            uint64_t new_digest)
{
    struct errand *errand = flitsim_genz_fetch(manager, node, address, size_bytes, NULL, 0);

    errand->control.write = true;
    errand->digest = digest;
    errand->new_digest = new_digest;
    memcpy(errand->control.data, bytes, size_bytes);
}

void flitsim_genz_put(struct genz_manager *manager, struct node *node, uint64_t structure,
                      const uint64_t *words, unsigned first, unsigned last, uint64_t *digest)
{
    uint8_t bytes[GENZ_MOST_PAYLOAD_BYTES];
    size_t size_bytes = 0;

    for (size_t word = WORD_OF(first); word <= WORD_OF(last); word++) {
        flitsim_store_le64(bytes + size_bytes, words[word]);
        size_bytes += sizeof(uint64_t);
    }

    uint64_t new_digest = flitsim_genz_digest(bytes, size_bytes);
    if (digest == NULL || *digest != new_digest)
        flitsim_genz_put_bytes(manager, node, structure + WORD_OF(first) * sizeof(uint64_t), bytes,
                               size_bytes, digest, new_digest);
}

/* Sending them */

static void advance(struct genz_manager *manager);

static void take_reply(struct genz_manager *manager, const struct errand *errand)
{
    const struct genz_control_request *control = &errand->control;

    if (control->reason != REASON_NO_ERROR) {
        uint8_t *strikes =
            errand->probes ? &errand->to->ports[errand->index].strikes : &errand->to->strikes;

        /* All that were in flight with it may fail too, for the same cause. */
        if (!manager->work.failed && *strikes < MOST_STRIKES)
            ++*strikes;
        manager->work.failed = true;
        manager->survey.stats.control_failures++;
        return;
    }
    if (errand->digest != NULL)
        *errand->digest = control->write ? errand->new_digest
                                         : flitsim_genz_digest(control->data, control->size_bytes);
    if (errand->reply != NULL) {
        uint64_t words[WORDS_OF(GENZ_MOST_PAYLOAD_BYTES)];

        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = flitsim_load_le64(control->data + i * sizeof(uint64_t));
        errand->reply(manager, errand, words);
    }
}

static void errand_done(struct genz_control_request *control)
{
    struct errand *errand = CONTAINER_OF(control, struct errand, control);
    struct genz_manager *manager = errand->manager;
    bool wanted = errand->sequence == manager->work.sequence;

    if (wanted)
        take_reply(manager, errand);
    flitsim_pool_give(&manager->work.errands, errand);
    if (wanted) {
        manager->work.in_flight--;
        advance(manager);
    }
}

/* A component without multi-subnet support takes no other request from another subnet. */
static bool needs_relay(const struct genz_manager *manager, const struct node *node)
{
    return node->parent != NULL &&
           (!node->has_cid || (!node->seen.multi_subnet && node->subnet != manager->own->subnet));
}

/* Any component that is not yet running takes a directed request for its own. So one must not try
 * another route after a time-out, but keep to our tree, along which all switches are running. */
static uint16_t trunk_toward(const struct genz_manager *manager, const struct node *relay)
{
    while (relay->parent != manager->own)
        relay = relay->parent;
    return relay->parent_interface;
}

static void send_off(struct genz_manager *manager, struct errand *errand)
{
    struct genz_control_request *control = &errand->control;
    const struct node *addressee = errand->to;

    control->beyond = GENZ_NO_INTERFACE;
    if (errand->probes) {
        control->beyond = (uint16_t)errand->index;
    } else if (needs_relay(manager, addressee)) {
        control->beyond = addressee->parent_interface;
        addressee = addressee->parent;
    }
    control->gcid = addressee == manager->own ? GENZ_NO_GCID : addressee->seen.gcids[0];
    control->egress = control->beyond != GENZ_NO_INTERFACE && addressee != manager->own
                          ? trunk_toward(manager, addressee)
                          : GENZ_NO_INTERFACE;
    control->done = errand_done;

    if (errand->digest != NULL)
        *errand->digest = UNKNOWN_DIGEST;
    manager->survey.stats.control_writes += control->write;
    manager->survey.stats.control_reads += !control->write;
    manager->work.in_flight++;
    flitsim_genz_control_request(manager->component, control);
}

/* Sequences */

static void begin_step(struct genz_manager *manager, const struct step *step)
{
    manager->work.step = step;
    manager->work.next_node = step->scope == ON_OWN ? manager->own : manager->work.group;
}

/* Nodes take their turns as the window empties, so that few errands exist at a time. */
static void fill_window(struct genz_manager *manager)
{
    struct work *work = &manager->work;

    while (!work->failed && work->in_flight < WINDOW) {
        struct node *node = work->next_node;

        if (!flitsim_fifo_empty(&work->waiting)) {
            send_off(manager, FIFO_POP(&work->waiting, struct errand));
        } else if (node != NULL) {
            work->next_node = work->step->scope == ON_OWN ? NULL : node->next_in_group;
            work->step->each(manager, node);
        } else {
            return;
        }
    }
}

static void advance(struct genz_manager *manager)
{
    struct work *work = &manager->work;

    for (;;) {
        fill_window(manager);
        if (work->in_flight > 0 || manager->sim->status != FLITSIM_OK)
            return;
        if (work->failed || work->cut_short || work->step[1].each == NULL)
            break;
        begin_step(manager, work->step + 1);
    }
    flitsim_genz_drop_work(manager);
    work->then(manager);
}

static void start(struct timer *timer)
{
    advance(CONTAINER_OF(timer, struct genz_manager, work.timer));
}

void flitsim_genz_run_steps(struct genz_manager *manager, const struct step *steps,
                            struct node *group, void (*then)(struct genz_manager *manager))
{
    struct work *work = &manager->work;

    assert(work->step == NULL);
    work->group = group;
    work->then = then;
    work->failed = false;
    work->cut_short = false;
    begin_step(manager, steps);
    flitsim_timer_set(&manager->sim->clock, &work->timer, flitsim_now(manager->sim));
}

void flitsim_genz_drop_work(struct genz_manager *manager)
{
    struct work *work = &manager->work;

    while (!flitsim_fifo_empty(&work->waiting))
        flitsim_pool_give(&work->errands, FIFO_POP(&work->waiting, struct errand));
    flitsim_timer_cancel(&manager->sim->clock, &work->timer);
    work->step = NULL;
    work->in_flight = 0;
    work->sequence++;
}

void flitsim_genz_work_init(struct genz_manager *manager)
{
    manager->work.errands = POOL_OF(struct errand, &manager->sim->arena);
    manager->work.timer = flitsim_timer(start);
}
