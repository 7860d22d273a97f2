/* How messages cross a switch. Once the system has booted, the test stands in for its hosts and
 * devices at the ends of their links. */
#include "cxl/switch/console.h"

#include "cxl/coherence/encoding.h"

#define MOST_HEARD 1024U
#define BIND 0x5201
#define UNBIND 0x5202

struct end {
    struct port_filter filter;
    struct port *port;
    unsigned hoarded; /* a bit for each channel whose buffers it keeps */
    size_t count;
    struct message heard[MOST_HEARD];
};

static void hear(struct port_filter *filter, struct parcel *parcel)
{
    struct end *end = CONTAINER_OF(filter, struct end, filter);

    assert_true(end->count < MOST_HEARD);
    end->heard[end->count++] = parcel->message;
    if (!(end->hoarded >> parcel->message.channel & 1))
        flitsim_port_release(end->port, parcel->message.channel);
    flitsim_fabric_free_parcel(end->port->fabric, parcel);
}

/* The end lasts as long as the system. */
static struct end *take_over(struct system *system, const char *link, enum direction sends)
{
    struct end *end = ARENA_NEW(&system->sim.arena, struct end);

    assert_non_null(end);
    end->port = &link_named(system, link)->ports[sends];
    end->filter.hold = hear;
    flitsim_port_add_filter(end->port, &end->filter);
    return end;
}

static void send(const struct end *end, struct message message)
{
    struct parcel *parcel = flitsim_fabric_new_parcel(end->port->fabric);

    assert_non_null(parcel);
    parcel->message = message;
    flitsim_port_send(end->port, parcel, flitsim_now(end->port->sim));
}

/* A read on M2S_REQ, or a write on M2S_RWD. */
static struct message request(enum channel channel, const struct slot *slot, unsigned tag)
{
    struct message message = { 0 };

    flitsim_message_init(&message, channel);
    flitsim_message_set(&message, M2S_OPCODE, 1);
    flitsim_message_set(&message, M2S_TAG, tag);
    flitsim_message_set(&message, M2S_RWD_ADDR, slot->region.base >> (channel == M2S_REQ ? 5 : 6));
    return message;
}

static struct message data_for(unsigned ld, unsigned tag)
{
    struct message message = { 0 };

    flitsim_message_init(&message, S2M_DRS);
    flitsim_message_set(&message, S2M_DRS_LD_ID, ld);
    flitsim_message_set(&message, S2M_TAG, tag);
    return message;
}

static uint64_t field_of(const struct end *end, size_t nth, unsigned field)
{
    assert_true(nth < end->count);
    return flitsim_message_get(&end->heard[nth], field);
}

static void release(struct system *system, const struct end *end, enum channel channel)
{
    flitsim_port_release(end->port, channel);
    yard_settle(system);
}

/* Exits */

static const char two_devices[] =
    "components: {cpu: {kind: host}, sw: {kind: switch, buffers: 3},\n"
    "  m: {kind: type3, count: 2}}\n"
    "links: {up: {ends: [cpu, sw], credits: 8}, down: {ends: [sw, m], credits: 4}}\n";

TEST(a_full_exit_blocks_one_channel_of_its_entrance)
{
    struct system *system = yard_boot(two_devices);
    struct end *host = take_over(system, "up", DOWN);
    struct end *slow = take_over(system, "down0", UP);
    struct end *fast = take_over(system, "down1", UP);
    unsigned tag = 0;

    /* The device's 4 buffers and the exit's 3 take these. */
    slow->hoarded = 1U << M2S_REQ;
    while (tag < 7)
        send(host, request(M2S_REQ, slot_of(system, "m0", "cpu"), tag++));
    send(host, request(M2S_REQ, slot_of(system, "m1", "cpu"), 100));
    yard_settle(system);
    assert_int_equal(slow->count, 4);
    assert_int_equal(fast->count, 1);

    /* The entrance keeps 8 more, and the host has no credit for the rest. */
    send(host, request(M2S_REQ, slot_of(system, "m0", "cpu"), tag++));
    send(host, request(M2S_REQ, slot_of(system, "m1", "cpu"), 101));
    send(host, request(M2S_RWD, slot_of(system, "m1", "cpu"), 102));
    while (tag < 20)
        send(host, request(M2S_REQ, slot_of(system, "m0", "cpu"), tag++));
    yard_settle(system);
    assert_int_equal(fast->count, 2);
    assert_int_equal(field_of(fast, 1, M2S_TAG), 102);
    assert_int_equal(flitsim_port_queued(host->port), 6);

    release(system, slow, M2S_REQ);
    assert_int_equal(field_of(fast, 2, M2S_TAG), 101);
    for (unsigned i = 1; i < 20; i++)
        release(system, slow, M2S_REQ);
    for (unsigned i = 0; i < 20; i++)
        assert_int_equal(field_of(slow, i, M2S_TAG), i);
    yard_free(system);
}

/* A tag modulo `count` is the number of its sender. From `first` on, they must take turns. */
static void assert_turns(const struct end *end, unsigned tag_field, size_t first, unsigned count)
{
    assert_true(end->count >= first + 5 * count);
    for (size_t start = first; start + count <= end->count; start++) {
        unsigned senders = 0;

        for (size_t i = start; i < start + count; i++)
            senders |= 1U << field_of(end, i, tag_field) % count;
        assert_int_equal(senders, (1U << count) - 1);
    }
}

static const char *const ups[] = { "up0", "up1", "up2" };
static const char *const downs[] = { "down0", "down1", "down2" };

TEST(hosts_take_turns_at_a_device_however_much_each_sends)
{
    static const char *const hosts[] = { "h0", "h1", "h2" };
    static const char *const lds[] = { "m.ld0", "m.ld1", "m.ld2" };
    struct system *system =
        yard_boot("components: {h: {kind: host, count: 3}, sw: {kind: switch, buffers: 3},\n"
                  "  m: {kind: type3, logical_devices: 3}}\n"
                  "links: {up: {ends: [h, sw]}, down: {ends: [sw, m], credits: 4}}\n"
                  "pools: {p: {hosts: h, devices: m}}\n");
    struct end *device = take_over(system, "down", UP);

    device->hoarded = 1U << M2S_RWD;
    for (unsigned i = 0; i < 3; i++) {
        const struct end *host = take_over(system, ups[i], DOWN);

        for (unsigned k = 0; k < (i == 0 ? 200 : 12); k++)
            send(host, request(M2S_RWD, slot_of(system, lds[i], hosts[i]), i));
        yard_settle(system);
    }
    while (device->count < 7 + 36) {
        size_t count = device->count;

        release(system, device, M2S_RWD);
        assert_int_equal(device->count, count + 1);
        assert_int_equal(field_of(device, count, M2S_LD_ID), field_of(device, count, M2S_TAG));
    }
    assert_turns(device, M2S_TAG, 7, 3);
    yard_free(system);
}

TEST(devices_take_turns_at_a_host)
{
    static const char *const names[] = { "m0", "m1", "m2" };
    struct system *system =
        yard_boot("components: {cpu: {kind: host}, sw: {kind: switch, buffers: 3},\n"
                  "  m: {kind: type3, count: 3}}\n"
                  "links: {up: {ends: [cpu, sw], credits: 4}, down: {ends: [sw, m]}}\n");
    struct end *host = take_over(system, "up", DOWN);

    host->hoarded = 1U << S2M_DRS;
    for (unsigned i = 0; i < 3; i++) {
        const struct end *device = take_over(system, downs[i], UP);
        unsigned count = i == 0 ? 200 : 12;

        for (unsigned k = 0; k < count; k++) {
            send(host, request(M2S_REQ, slot_of(system, names[i], "cpu"), 3 * k + i));
            yard_settle(system);
        }
        for (unsigned k = 0; k < count; k++)
            send(device, data_for(0, 3 * k + i));
        yard_settle(system);
    }

    /* Several buffers come free at once. */
    for (unsigned round = 0; round < 9; round++) {
        for (unsigned i = 0; i < 4; i++)
            flitsim_port_release(host->port, S2M_DRS);
        yard_settle(system);
    }
    assert_int_equal(host->count, 4 + 36);
    assert_turns(host, S2M_TAG, 7, 3);
    yard_free(system);
}

TEST(an_exit_that_goes_down_frees_its_entrance_and_each_read_is_answered)
{
    struct system *system = yard_boot(two_devices);
    struct end *host = take_over(system, "up", DOWN);
    struct end *fast = take_over(system, "down1", UP);
    unsigned answered = 0;

    take_over(system, "down0", UP)->hoarded = 1U << M2S_REQ;
    for (unsigned tag = 0; tag < 20; tag++)
        send(host, request(M2S_REQ, slot_of(system, "m0", "cpu"), tag));
    send(host, request(M2S_REQ, slot_of(system, "m1", "cpu"), 100));
    yard_settle(system);
    flitsim_link_hold(link_named(system, "down0"), HOLD_CUT, true);
    yard_settle(system);
    assert_int_equal(fast->count, 1);
    assert_int_equal(host->count, 20);
    for (size_t i = 0; i < 20; i++) {
        assert_int_equal(field_of(host, i, S2M_DRS_POISON), 1);
        answered |= 1U << field_of(host, i, S2M_TAG);
    }
    assert_int_equal(answered, (1U << 20) - 1);
    yard_free(system);
}

/* CXL.cache */

/* The device is slow to take GOs, so they gather in the switch while snoops have credits. */
TEST(a_snoop_never_passes_the_go_before_it)
{
    static const uint8_t events[] = { SNP_INV, GO_E, GO_S, DATA };
    struct system *system = yard_boot(
        "components: {cpu: {kind: host}, sw: {kind: switch, count: 2}, nic: {kind: type1}}\n"
        "links: {up: {ends: [cpu, sw0]}, trunk: {ends: [sw0, sw1], lanes: 4, credits: 3},\n"
        "  down: {ends: [sw1, nic], credits: 2}}\n");
    struct end *host = take_over(system, "up", DOWN);
    struct end *device = take_over(system, "down", UP);
    struct random random = flitsim_random_stream(1, "traffic", "events");
    unsigned gos_before[MOST_HEARD];
    unsigned gos = 0;

    device->hoarded = 1U << H2D_RSP;
    for (uint16_t i = 0; i < MOST_HEARD; i++) {
        struct message message = { 0 };
        uint8_t event = events[flitsim_random_below(&random, COUNT_OF(events))];

        flitsim_encode_for_cache(&message, (struct signal){ .event = event, .cqid = i, .uqid = i });
        send(host, message);
        gos_before[i] = gos;
        gos += flitsim_is_go(event);
    }
    yard_settle(system);
    for (unsigned i = 0; i < gos; i++)
        release(system, device, H2D_RSP);

    assert_int_equal(device->count, MOST_HEARD);
    gos = 0;
    for (size_t i = 0; i < MOST_HEARD; i++) {
        gos += device->heard[i].channel == H2D_RSP;
        if (device->heard[i].channel == H2D_REQ)
            assert_true(gos >= gos_before[field_of(device, i, H2D_REQ_UQID)]);
    }
    yard_free(system);
}

/* Virtual hierarchies */

/* Each host has a device of its own, and one logical device. b has a free vPPB for a's. */
static const char two_hosts[] =
    "components: {a: {kind: host}, b: {kind: host}, sw: {kind: switch},\n"
    "  own: {kind: type3, count: 2}, m: {kind: type3, logical_devices: 2}}\n"
    "links: {from-a: {ends: [a, sw]}, from-b: {ends: [b, sw]}, shared: {ends: [sw, m]},\n"
    "  down: {ends: [sw, own]}}\n"
    "workloads: {s: {agent: a, target: m.ld1}, t: {agent: b, target: m.ld0},\n"
    "  u: {agent: a, target: own0}, v: {agent: b, target: own1}}\n"
    "events: {x: {at: 1s, do: bind, part: m.ld1, to: b}}\n";

TEST(viral_reaches_all_of_its_virtual_hierarchy_and_nothing_else)
{
    static const char *const devices[][2] = {
        { "m.ld1", "a" }, { "own0", "a" }, { "m.ld0", "b" }, { "own1", "b" }
    };

    /* It starts at each device, and at each root port. */
    for (size_t source = 0; source < 2 * COUNT_OF(devices); source++) {
        struct system *system = yard_boot(two_hosts);
        const char *const *origin = devices[source / 2];
        const struct slot *slot = slot_of(system, origin[0], origin[1]);

        flitsim_function_go_viral(source % 2 == 0 ? flitsim_device_in(slot)->controls->function
                                                  : system->slots[slot->spec->top].port);
        yard_settle(system);
        for (size_t i = 0; i < COUNT_OF(devices); i++) {
            bool is_struck = strcmp(devices[i][1], origin[1]) == 0;
            uint64_t word = 0;

            slot = slot_of(system, devices[i][0], devices[i][1]);
            assert_int_equal(flitsim_device_in(slot)->type3->memdev.viral, is_struck);
            if (source % 2 == 0 || !is_struck)
                assert_int_equal(yard_load(slot, 0, &word),
                                 is_struck ? ACCESS_POISONED : ACCESS_DONE);
        }
        yard_free(system);
    }
}

TEST(viral_does_not_move_with_a_logical_device)
{
    struct console *console = console_open(two_hosts);
    struct system *system = console->system;

    flitsim_function_go_viral(part_named(system, "m.ld1")->controls->function);
    yard_settle(system);
    ASK(console, UNBIND, "00 00 02", STARTED, "");
    ASK(console, BIND, "01 02 02 00 0100", STARTED, "");
    assert_int_equal(word_at(slot_of(system, "m.ld1", "b"), 0), 0);

    /* Nor does it when the other logical device next signals it, in another hierarchy. */
    ASK(console, UNBIND, "01 00 02", STARTED, "");
    ASK(console, BIND, "00 00 02 00 0000", STARTED, "");
    flitsim_function_go_viral(part_named(system, "m.ld0")->controls->function);
    yard_settle(system);
    assert_true(part_named(system, "m.ld0")->type3->memdev.viral);
    assert_false(part_named(system, "m.ld1")->type3->memdev.viral);
    assert_int_equal(word_at(slot_of(system, "m.ld1", "b"), 0), 0);
    console_close(console);
}

TEST(the_late_responses_of_an_unbound_logical_device_reach_no_host)
{
    struct console *console = console_open(two_hosts);
    struct system *system = console->system;
    struct end *a = take_over(system, "from-a", DOWN);
    struct end *b = take_over(system, "from-b", DOWN);
    struct end *device = take_over(system, "shared", UP);

    send(a, request(M2S_REQ, slot_of(system, "m.ld1", "a"), 5));
    send(a, request(M2S_REQ, slot_of(system, "m.ld1", "a"), 700));
    send(b, request(M2S_REQ, slot_of(system, "m.ld0", "b"), 5));
    yard_settle(system);
    assert_int_equal(device->count, 3);

    ASK(console, UNBIND, "00 00 02", STARTED, "");
    assert_int_equal(a->count, 2);
    assert_int_equal(field_of(a, 0, S2M_DRS_POISON) + field_of(a, 1, S2M_DRS_POISON), 2);
    assert_int_equal(field_of(a, 0, S2M_TAG) + field_of(a, 1, S2M_TAG), 705);

    /* No other host can have it while a response is due. */
    send(device, data_for(1, 5));
    ASK(console, BIND, "01 02 02 00 0100", BUSY, "");
    ASK(console, BIND, "01 02 02 00 0100", BUSY, "");
    send(device, data_for(1, 700));
    yard_settle(system);
    ASK(console, BIND, "01 02 02 00 0100", STARTED, "");
    assert_int_equal(a->count, 2);
    assert_int_equal(b->count, 0);

    /* Hosts never see an LD-ID. */
    send(b, request(M2S_REQ, slot_of(system, "m.ld1", "b"), 6));
    yard_settle(system);
    assert_int_equal(field_of(device, 3, M2S_LD_ID), 1);
    send(device, data_for(0, 5));
    send(device, data_for(1, 6));
    send(device, data_for(9, 7));
    yard_settle(system);
    assert_int_equal(b->count, 2);
    assert_int_equal(field_of(b, 1, S2M_TAG), 6);
    assert_int_equal(field_of(b, 1, S2M_DRS_LD_ID) + field_of(b, 1, S2M_DRS_POISON), 0);
    assert_int_equal(a->count, 2);
    console_close(console);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_exit_blocks_one_channel_of_its_entrance),
        cmocka_unit_test(hosts_take_turns_at_a_device_however_much_each_sends),
        cmocka_unit_test(devices_take_turns_at_a_host),
        cmocka_unit_test(an_exit_that_goes_down_frees_its_entrance_and_each_read_is_answered),
        cmocka_unit_test(a_snoop_never_passes_the_go_before_it),
        cmocka_unit_test(viral_reaches_all_of_its_virtual_hierarchy_and_nothing_else),
        cmocka_unit_test(viral_does_not_move_with_a_logical_device),
        cmocka_unit_test(the_late_responses_of_an_unbound_logical_device_reach_no_host),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
