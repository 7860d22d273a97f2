#include "cxl/rig.h"

#include <stdlib.h>

#define MOST_EVENTS 50000000U

struct link_config rig_config(void)
{
    return (struct link_config){
        .ends = { { CXL_2_0, ALL_PROTOCOLS, false }, { CXL_2_0, ALL_PROTOCOLS, false } },
        .lanes = 16,
        .transfers_per_s = 32000000000,
        .multi_header = true,
        .port_latency_ps = 25 * NS,
        .flight_time_ps = 5 * NS,
        .retrain_time_ps = 2 * US,
        .credits = 256,
        .retry_buffer = 128,
    };
}

static struct port *sender_of(const struct rig *rig, unsigned channel)
{
    return &rig->link->ports[channel / CHANNELS_PER_DIRECTION];
}

void rig_release(struct rig *rig, enum channel channel)
{
    flitsim_port_release(sender_of(rig, channel)->peer, channel);
}

static void receive(void *part, struct parcel *parcel)
{
    struct rig *rig = part;
    struct message *message = &rig->inbox[rig->received_total++ % INBOX_MESSAGES];

    *message = parcel->message;
    flitsim_fabric_free_parcel(sender_of(rig, message->channel)->fabric, parcel);
    rig->received[message->channel]++;
    rig->last_arrival_ps = flitsim_now(&rig->sim);
    if (!rig->holds)
        rig_release(rig, message->channel);
    if (rig->on_message != NULL)
        rig->on_message(rig, message);
}

static void link_changed(void *part, bool up)
{
    struct rig *rig = part;

    rig->failures_heard += !up;
}

struct rig *rig_new(const struct link_config *config, unsigned channels, bool bytes)
{
    struct rig *rig = calloc(1, sizeof(*rig));

    assert_non_null(rig);
    rig->sim.seed = 1;
    assert_true(flitsim_fabric_init(&rig->fabric, &rig->sim, bytes));
    rig->link = flitsim_link_new(&rig->fabric, "slot0", config, channels);
    assert_non_null(rig->link);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        rig->link->ports[i].user = (struct port_user){
            .part = rig,
            .name = i == DOWN ? "host" : "device",
            .receive = receive,
            .link_changed = link_changed,
        };
    return rig;
}

void rig_free(struct rig *rig)
{
    assert_int_equal(rig->sim.status, FLITSIM_OK);
    flitsim_sim_release(&rig->sim);
    free(rig);
}

/* The one place where tests reach into a wire. */
static uint8_t *newest_flit(struct wire *wire, enum direction direction)
{
    return wire->beats[(wire->head + wire->length - 1) & wire->mask].flits[direction].bytes;
}

static void fire_one_tapped(struct rig *rig)
{
    struct port *ports = rig->link->ports;
    uint64_t before[DIRECTION_COUNT] = { flitsim_cachemem_flits(&ports[DOWN].stats),
                                         flitsim_cachemem_flits(&ports[UP].stats) };

    flitsim_clock_run(&rig->sim.clock, NEVER, 1);
    for (unsigned i = 0; i < DIRECTION_COUNT; i++) {
        assert_in_range(flitsim_cachemem_flits(&ports[i].stats) - before[i], 0, 1);
        if (flitsim_cachemem_flits(&ports[i].stats) != before[i])
            rig->tap(rig, i, newest_flit(&rig->link->wire, i));
    }
}

void rig_run_until(struct rig *rig, uint64_t until_ps)
{
    struct clock *clock = &rig->sim.clock;

    if (rig->tap == NULL)
        flitsim_clock_run(clock, until_ps, MOST_EVENTS);
    else
        for (unsigned i = 0; i < MOST_EVENTS && flitsim_clock_next_ps(clock) <= until_ps; i++)
            fire_one_tapped(rig);
}

void rig_settle(struct rig *rig)
{
    rig_run_until(rig, MAX_TIME_PS);
    assert_int_equal(flitsim_clock_next_ps(&rig->sim.clock), NEVER);
}

void rig_send_at(struct rig *rig, const struct message *message, uint64_t ready_ps)
{
    struct port *port = sender_of(rig, message->channel);
    struct parcel *parcel = flitsim_fabric_new_parcel(port->fabric);

    assert_non_null(parcel);
    parcel->journey = &rig->fabric.no_journey;
    parcel->message = *message;
    flitsim_port_send(port, parcel, ready_ps);
}

void rig_send(struct rig *rig, const struct message *message)
{
    rig_send_at(rig, message, flitsim_now(&rig->sim));
}

const struct message *rig_newest(const struct rig *rig)
{
    assert_true(rig->received_total > 0);
    return &rig->inbox[(rig->received_total - 1) % INBOX_MESSAGES];
}

struct message random_message(struct random *random, enum channel channel)
{
    struct message message = { .channel = (uint8_t)channel };
    unsigned width = flitsim_channels[channel].width;

    message.bits[0] = (flitsim_random_next(random) | 1) & flitsim_ones(width < 64 ? width : 64);
    if (width > 64)
        message.bits[1] = flitsim_random_next(random) & flitsim_ones(width - 64);
    message.byte_enables = flitsim_random_next(random);
    for (size_t at = 0; at < LINE_BYTES; at += 8)
        flitsim_store_le64(message.data + at, flitsim_random_next(random));
    return message;
}

void assert_same_message(const struct message *message, const struct message *expected)
{
    assert_int_equal(message->channel, expected->channel);
    assert_int_equal(message->bits[0], expected->bits[0]);
    assert_int_equal(message->bits[1], expected->bits[1]);
    assert_int_equal(message->transfer, expected->transfer);
    if (expected->transfer & TRANSFER_ENABLES)
        assert_int_equal(message->byte_enables, expected->byte_enables);
    if (flitsim_carries_data(expected->channel))
        assert_memory_equal(message->data, expected->data,
                            expected->transfer & TRANSFER_HALF ? LINE_BYTES / 2 : LINE_BYTES);
}

void assert_no_violation(const struct sim *sim)
{
    if (sim->violation_count > 0)
        fail_msg("%s", sim->violations[0].message);
}

void assert_violation(const struct sim *sim, const char *check, const char *words)
{
    assert_int_equal(sim->violation_count, 1);
    assert_string_equal(sim->violations[0].check, check);
    assert_contains(sim->violations[0].message, words);
}
