/* Fill, copy, sum and search, with the payloads of docs/mailbox.md. */
#include "cxl/device/mailbox/stand.h"

enum {
    FILL,
    COPY,
    SUM,
    SEARCH
};

#define NO_ADDRESS "ffffffffffffffff"

static unsigned start(struct stand *stand, unsigned operation, uint64_t address, uint64_t lines,
                      uint64_t operand)
{
    return ASK_WORDS(stand, 0xC000, 0x28, address, lines, operation, operand);
}

/* Leaves the result in the stand, and returns the time that it gives. */
static uint64_t finish(struct stand *stand)
{
    rig_settle(stand->rig);
    assert_int_equal(stand_status(stand).code, 0);
    assert_int_equal(ask(stand, 0xC001, ""), 0);
    assert_int_equal(stand->size_bytes, 0x28);
    return output_word(stand, 0x20);
}

static uint64_t run(struct stand *stand, unsigned operation, uint64_t address, uint64_t lines,
                    uint64_t operand)
{
    assert_int_equal(start(stand, operation, address, lines, operand), 1);
    return finish(stand);
}

TEST(fill_and_copy_change_their_lines_and_no_others_and_send_no_flit)
{
    struct stand *stand = stand_with(stand_config("ddr5-4800"));
    const struct flit_stats *sent = &stand->device->queue->port->stats;

    (void)run(stand, FILL, 64, 1000, 0x1122334455667788);
    for (uint64_t line = 1; line <= 1000; line += 37)
        write_word(stand, 64 * line, line);

    uint64_t flits = sent->flits;

    (void)run(stand, COPY, 64, 1000, MIB + 64);
    assert_int_equal(sent->flits, flits);
    for (uint64_t line = 0; line <= 1001; line++) {
        uint64_t expected = line % 37 == 1 ? line : 0x1122334455667788;

        assert_int_equal(read_word(stand, MIB + 64 * line + 56), line % 1001 == 0 ? 0 : expected);
    }
    assert_int_equal(stand->completions, 2);
    stand_free(stand);
}

TEST(sum_and_search_see_what_the_host_wrote)
{
    struct stand *stand = stand_new();
    struct message mixed = write_request(64 * 101, 0);

    for (uint64_t line = 1; line <= 100; line++)
        write_word(stand, 64 * line, line);
    (void)run(stand, SUM, 0, 1000, 0);
    assert_int_equal(output_word(stand, 0), 8 * 5050);

    flitsim_store_le64(mixed.data + 24, 0xAB00);
    (void)exchange(stand, mixed);
    (void)run(stand, SEARCH, 0, 1000, 0xAB00);
    assert_output_at(stand, 0, "01(7) 5819(6) 00(7)" NO_ADDRESS);
    (void)run(stand, SEARCH, 0, 1000, 0xAB01);
    assert_output_at(stand, 0, "00(7)" NO_ADDRESS "00(7)" NO_ADDRESS);

    /* The words from 20h to 2Fh. */
    assert_int_equal(ask(stand, 0xC000, "00(7) e803(6) 03(7) 25(7) 0f(7)"), 1);
    (void)finish(stand);
    assert_output_at(stand, 0, "80(7) 0008(6)");
    stand_free(stand);
}

TEST(poison_is_left_out_of_results_carried_by_a_copy_and_cured_by_a_fill)
{
    struct stand *stand = stand_new();

    (void)run(stand, FILL, 0, 10, 1);
    flitsim_memdev_fault(stand->memdev, FAULT_POISON, 0x80);
    flitsim_memdev_fault(stand->memdev, FAULT_UNCORRECTABLE, 0x100);
    for (unsigned operation = SUM; operation <= SEARCH; operation++) {
        (void)run(stand, operation, 0, 10, 1);
        assert_output_at(stand, 0, "40(7)");
        assert_output_at(stand, 0x10, "02(7) 80(7)");
    }
    (void)run(stand, COPY, 0, 10, 0x1000);
    assert_output_at(stand, 0x10, "02(7) 80(7)");
    assert_true(reads_poison(stand, 0x1080));
    assert_false(reads_poison(stand, 0x10C0));
    assert_int_equal(count_poison(stand), 4);
    (void)run(stand, FILL, 0, 0x1100 / 64, 0);
    assert_int_equal(count_poison(stand), 1);
    assert_false(reads_poison(stand, 0x1080));
    stand_free(stand);
}

TEST(bad_inputs_are_refused_and_one_command_runs_at_a_time)
{
    struct stand *stand = stand_new();

    assert_int_equal(ask(stand, 0xC001, ""), 3);
    assert_int_equal(start(stand, 4, 0, 1, 0), 2);
    assert_int_equal(start(stand, SUM, 8, 1, 0), 2);
    assert_int_equal(start(stand, SUM, 0, 0, 0), 2);
    assert_int_equal(start(stand, SUM, 64, STAND_BYTES / 64, 0), 0xF);
    assert_int_equal(start(stand, COPY, 0, 2, 0x88), 2);
    assert_int_equal(start(stand, COPY, 0, 2, 64), 2);
    assert_int_equal(start(stand, COPY, 64, 2, 0), 2);
    assert_int_equal(start(stand, COPY, 0, 2, STAND_BYTES - 64), 0xF);

    assert_int_equal(start(stand, COPY, 0, 2, 128), 1);
    assert_int_equal(start(stand, SUM, 0, 1, 0), 6);
    assert_int_equal(ASK_WORDS(stand, 0x4304, 17, 0, 1), 6);
    assert_int_equal(ask(stand, 0xC001, ""), 6);
    assert_int_equal(ask(stand, 0x4000, ""), 0);
    assert_int_equal(finish(stand), 40 * NS + 2 * 10 * NS); /* a read, and a write at once */
    stand_free(stand);
}

static double gb_per_s(uint64_t bytes, uint64_t time_ps)
{
    return (double)bytes * 1000 / (double)time_ps;
}

/* Two channels of DDR5-4800 carry 76.8 GB/s at most, and two Optane modules read 13.2 GB/s and
 * write 4.6 GB/s (arXiv 1903.05714). */
TEST(the_media_bounds_the_speed)
{
    static const struct {
        const char *preset;
        unsigned operation;
        double most_gb_per_s;
    } cases[] = {
        { "ddr5-4800", SUM, 76.8 }, { "ddr5-4800", FILL, 76.8 }, { "ddr5-4800", COPY, 38.4 },
        { "3dxp", SEARCH, 13.3 },   { "3dxp", FILL, 4.7 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct stand *stand = stand_with(stand_config(cases[i].preset));
        uint64_t time_ps = run(stand, cases[i].operation, 0, 4 * MIB / 64, 64 * MIB);

        assert_near(gb_per_s(4 * MIB, time_ps), 0.85 * cases[i].most_gb_per_s, 0.15 / 0.85);
        stand_free(stand);
    }
}

TEST(a_command_and_the_hosts_requests_slow_each_other)
{
    struct stand *stand = stand_with(stand_config("3dxp"));
    struct rig *rig = stand->rig;
    uint64_t alone_ps = run(stand, SUM, 0, 4096, 0);
    uint64_t reading_ps[2];

    for (uint64_t both = 0; both < 2; both++) {
        uint64_t start_ps = flitsim_now(&rig->sim);

        if (both)
            assert_int_equal(start(stand, SUM, 0, 4096, 0), 1);
        for (uint64_t line = 0; line < 4096; line++) {
            struct message request = read_request(64 * MIB + 64 * line);
            rig_send(rig, &request);
        }
        rig_settle(rig);
        reading_ps[both] = rig->last_arrival_ps - start_ps;
    }
    assert_true(finish(stand) > alone_ps * 3 / 2);
    assert_true(reading_ps[1] > reading_ps[0] * 5 / 4);
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fill_and_copy_change_their_lines_and_no_others_and_send_no_flit),
        cmocka_unit_test(sum_and_search_see_what_the_host_wrote),
        cmocka_unit_test(poison_is_left_out_of_results_carried_by_a_copy_and_cured_by_a_fill),
        cmocka_unit_test(bad_inputs_are_refused_and_one_command_runs_at_a_time),
        cmocka_unit_test(the_media_bounds_the_speed),
        cmocka_unit_test(a_command_and_the_hosts_requests_slow_each_other),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
