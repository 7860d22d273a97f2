#include "genz/rig.h"

#define MOST_ARRIVALS 4096U
#define DELAY_PS (30 * NS)

/* A bare link, whose far end keeps what it gets until it is told to let go. */
struct bench {
    struct genz_rig *rig;
    struct genz_link *link;
    bool keeps;
    size_t changes;
    size_t count;
    uint64_t at_ps[MOST_ARRIVALS];
    struct genz_fields fields[MOST_ARRIVALS];
    struct fifo kept;
};

static const struct genz_link_config x8 = {
    .lanes = 8,
    .transfers_per_s = UINT64_C(25000000000),
    .encoding = ENCODING_64B_66B,
    .port_latency_ps = 25 * NS,
    .flight_time_ps = 5 * NS,
    .vcs = 4,
    .credits = 256,
};

/* A write of 64 bytes has 22 words: 704 bits, 726 on the line, at 200 Gb/s. */
#define WRITE_PS UINT64_C(3630)

static void receive(void *part, struct genz_parcel *parcel)
{
    struct bench *bench = part;

    assert_true(bench->count < MOST_ARRIVALS);
    bench->at_ps[bench->count] = flitsim_now(&bench->rig->sim);
    bench->fields[bench->count++] = parcel->packet.fields;
    for (size_t i = 0; i < parcel->packet.fields.payload_bytes; i++)
        assert_int_equal(parcel->packet.payload[i], (uint8_t)parcel->packet.fields.tag);
    if (bench->keeps)
        flitsim_fifo_push(&bench->kept, &parcel->node);
    else
        flitsim_genz_parcel_free(&bench->rig->fabric, parcel);
}

static void count_change(void *part)
{
    ((struct bench *)part)->changes++;
}

static struct bench *bench_new(struct genz_link_config config)
{
    struct genz_rig *rig = rig_new();
    struct bench *bench = ARENA_NEW(&rig->sim.arena, struct bench);

    assert_non_null(bench);
    bench->rig = rig;
    bench->link = flitsim_genz_link_new(&rig->fabric, "link", &config);
    assert_non_null(bench->link);
    for (size_t side = 0; side < 2; side++) {
        bench->link->ports[side].tick_ps = US;
        bench->link->ports[side].user = (struct genz_port_user){ .part = bench,
                                                                 .name = side == 0 ? "a" : "b",
                                                                 .receive = receive,
                                                                 .link_changed = count_change };
    }
    return bench;
}

static void send_write(struct bench *bench, unsigned vc, unsigned tag, unsigned deadline)
{
    struct genz_parcel *parcel = flitsim_genz_parcel_new(&bench->rig->fabric);

    assert_non_null(parcel);
    parcel->packet.fields =
        (struct genz_fields){ .opclasses = (uint8_t)bench->link->config.opclasses,
                              .opcode = GENZ_OP_WRITE,
                              .vc = (uint8_t)vc,
                              .tag = (uint16_t)tag,
                              .deadline = (uint16_t)deadline,
                              .payload_bytes = LINE_BYTES };
    memset(parcel->packet.payload, (uint8_t)tag, LINE_BYTES);
    flitsim_genz_port_send(&bench->link->ports[0], parcel);
}

static void let_go(struct bench *bench)
{
    flitsim_genz_parcel_free(&bench->rig->fabric, FIFO_POP(&bench->kept, struct genz_parcel));
}

TEST(packets_follow_each_other_at_the_line_rate)
{
    struct bench *bench = bench_new(x8);

    for (unsigned i = 0; i < 1000; i++)
        send_write(bench, 1, i, 0);
    rig_run(bench->rig);
    for (unsigned i = 0; i < 1000; i++) {
        assert_int_equal(bench->at_ps[i], DELAY_PS + (i + 1) * WRITE_PS);
        assert_int_equal(bench->fields[i].tag, i);
    }
    assert_int_equal(bench->link->ports[0].stats.bytes, 88000);
    assert_int_equal(bench->link->ports[0].stats.busy_ps, 1000 * WRITE_PS);
    assert_int_equal(flitsim_now(&bench->rig->sim), bench->at_ps[999]);
    rig_free(bench->rig);
}

TEST(a_credit_comes_back_one_delay_after_its_release)
{
    struct genz_link_config config = x8;

    config.credits = 2;

    struct bench *bench = bench_new(config);

    for (unsigned i = 0; i < 6; i++)
        send_write(bench, 1, i, 0);
    rig_run(bench->rig);
    assert_int_equal(bench->count, 6);
    for (unsigned i = 2; i < 6; i++)
        assert_int_equal(bench->at_ps[i] - bench->at_ps[i - 2], 2 * DELAY_PS + WRITE_PS);
    flitsim_genz_link_audit(bench->link);
    assert_int_equal(bench->rig->sim.violation_count, 0);
    rig_free(bench->rig);
}

TEST(virtual_channels_take_turns_behind_the_transmit_buffer)
{
    static const uint8_t vcs[] = { 1, 2, 7 };
    size_t buffered = GENZ_TRANSMIT_BUFFER_BYTES / 88 + 1;
    struct bench *bench = bench_new(x8);

    for (unsigned i = 0; i < 3 * 40; i++)
        send_write(bench, vcs[i / 40], i, 0);
    rig_run(bench->rig);
    for (size_t i = 0; i < buffered; i++)
        assert_int_equal(bench->fields[i].vc, 1);
    for (size_t i = 0; i < 3 * (40 - buffered); i++)
        assert_int_equal(bench->fields[buffered + i].vc, vcs[(i + 1) % 3]);
    assert_int_equal(bench->at_ps[119], DELAY_PS + 120 * WRITE_PS);
    rig_free(bench->rig);
}

TEST(virtual_channels_do_not_block_each_other)
{
    static const uint8_t order[] = { 1, 1, 2, 2, 7, 7 };
    struct genz_link_config config = x8;

    config.credits = 2;

    struct bench *bench = bench_new(config);

    bench->keeps = true;
    for (unsigned i = 0; i < 9; i++)
        send_write(bench, order[i / 3 * 2], i, 0);
    rig_run(bench->rig);
    assert_int_equal(bench->count, COUNT_OF(order));
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_int_equal(bench->fields[i].vc, order[i]);

    send_write(bench, 0, 9, 0);
    let_go(bench);
    rig_run(bench->rig);
    assert_int_equal(bench->count, 8);
    assert_int_equal(bench->fields[6].tag, 9);
    assert_int_equal(bench->fields[7].tag, 2);

    flitsim_genz_link_audit(bench->link);
    assert_string_equal(bench->rig->sim.violations[0].message,
                        "credit leak: b never returned 1 of its 2 credits for VC 0 to a");
    rig_free(bench->rig);
}

TEST(a_hop_costs_a_tick_and_a_packet_dies_before_its_deadline)
{
    struct genz_link_config config = x8;

    config.credits = 1;

    struct bench *bench = bench_new(config);

    bench->keeps = true;
    send_write(bench, 2, 0, 1);
    send_write(bench, 1, 1, 2);
    send_write(bench, 1, 2, 5);
    send_write(bench, 1, 3, 9);
    rig_run_for(bench->rig, 5 * US - 1);
    assert_int_equal(bench->count, 1);
    assert_int_equal(bench->fields[0].deadline, 1);
    assert_int_equal(bench->link->ports[0].stats.expired, 1);
    rig_run_for(bench->rig, 1);
    assert_int_equal(bench->link->ports[0].stats.expired, 2);

    let_go(bench);
    rig_run(bench->rig);
    assert_int_equal(bench->fields[1].tag, 3);
    assert_int_equal(bench->fields[1].deadline, 9 - 6);
    rig_free(bench->rig);
}

TEST(a_link_that_goes_down_loses_its_packets_and_keeps_its_credits)
{
    struct genz_link_config config = x8;

    config.credits = 12;

    struct bench *bench = bench_new(config);

    bench->keeps = true;
    for (unsigned i = 0; i < 20; i++)
        send_write(bench, 1, i, 0);
    rig_run_for(bench->rig, DELAY_PS + 2 * WRITE_PS);
    flitsim_genz_link_set_fault(bench->link, FAULT_CUT, true);
    flitsim_genz_link_set_fault(bench->link, FAULT_FIRST_END_ABSENT, true);
    flitsim_genz_link_set_fault(bench->link, FAULT_CUT, false);
    send_write(bench, 1, 20, 0);
    assert_int_equal(bench->changes, 2);
    flitsim_genz_link_set_fault(bench->link, FAULT_FIRST_END_ABSENT, false);
    let_go(bench);
    let_go(bench);
    rig_run(bench->rig);
    assert_int_equal(bench->count, 2);
    assert_int_equal(bench->link->ports[0].stats.lost, 19);

    for (unsigned i = 0; i < 20; i++)
        send_write(bench, 1, i, 0);
    rig_run(bench->rig);
    assert_int_equal(bench->count, 2 + 12);
    rig_free(bench->rig);
}

TEST(a_wire_is_not_busy_with_what_a_cut_took_from_its_transmit_buffer)
{
    struct bench *bench = bench_new(x8);

    for (unsigned cuts = 1; cuts <= 3; cuts++) {
        for (unsigned i = 0; i < 20; i++)
            send_write(bench, 1, i, 0);
        rig_run_for(bench->rig, 5 * NS);
        flitsim_genz_link_set_fault(bench->link, FAULT_CUT, true);
        flitsim_genz_link_set_fault(bench->link, FAULT_CUT, false);
        assert_int_equal(bench->link->ports[0].stats.busy_ps, 5 * NS * cuts);
    }
    rig_free(bench->rig);
}

static uint64_t errors_of(enum genz_opclasses opclasses, bool bytes)
{
    struct genz_link_config config = x8;

    config.opclasses = opclasses;
    config.bit_error_rate = 3e-4;

    struct bench *bench = bench_new(config);

    bench->rig->fabric.bytes = bytes;
    for (unsigned i = 0; i < 4000; i++)
        send_write(bench, 1, i, 0);
    rig_run(bench->rig);

    uint64_t errors = bench->link->ports[0].stats.crc_errors;

    assert_int_equal(bench->count + errors, 4000);
    flitsim_genz_link_audit(bench->link);
    assert_int_equal(bench->rig->sim.violation_count, 0);
    rig_free(bench->rig);
    return errors;
}

/* 1 - (1 - 0.0003)^704 is 19.0%; a point-to-point write has 672 bits, which gives 18.3%. */
TEST(bit_errors_drop_whole_packets_with_or_without_bytes)
{
    assert_near((double)errors_of(GENZ_EXPLICIT, false), 0.190 * 4000, 0.1);
    assert_int_equal(errors_of(GENZ_EXPLICIT, true), errors_of(GENZ_EXPLICIT, false));
    assert_near((double)errors_of(GENZ_P2P_CORE, false), 0.183 * 4000, 0.1);
    assert_int_equal(errors_of(GENZ_P2P_CORE, true), errors_of(GENZ_P2P_CORE, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_follow_each_other_at_the_line_rate),
        cmocka_unit_test(a_credit_comes_back_one_delay_after_its_release),
        cmocka_unit_test(virtual_channels_take_turns_behind_the_transmit_buffer),
        cmocka_unit_test(virtual_channels_do_not_block_each_other),
        cmocka_unit_test(a_hop_costs_a_tick_and_a_packet_dies_before_its_deadline),
        cmocka_unit_test(a_link_that_goes_down_loses_its_packets_and_keeps_its_credits),
        cmocka_unit_test(a_wire_is_not_busy_with_what_a_cut_took_from_its_transmit_buffer),
        cmocka_unit_test(bit_errors_drop_whole_packets_with_or_without_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
