/* Poison, its list, scans, and viral. */
#include "cxl/device/mailbox/stand.h"

static void inject(struct stand *stand, uint64_t first_line, uint64_t count)
{
    for (uint64_t line = first_line; line < first_line + count; line++)
        assert_int_equal(ASK_WORDS(stand, 0x4301, 8, 64 * line), 0);
}

TEST(the_list_names_each_line_once_with_its_first_source)
{
    static const uint64_t at_boot[] = { 0x3000 };
    struct type3_config config = stand_config("ideal");

    config.poisoned = at_boot;
    config.poisoned_count = 1;
    struct stand *stand = stand_with(config);

    assert_int_equal(stand_status(stand).logs_with_events, 0);
    assert_answer(stand, 0x4301, "3f20(6)", "");
    assert_answer(stand, 0x4301, "0020(6)", "");
    write_poison(stand, 0x1000);
    write_poison(stand, 0x2000);
    assert_int_equal(stand->poisoned_writes, 2);

    /* struct cxl_mbox_poison_out of Linux's drivers/cxl/cxlmem.h. */
    assert_answer(stand, 0x4300, "(8) 00000001(4)",
                  "00 00 (8) 0300 (20)  0110(6) 01(7)  0320(6) 01(7)  0230(6) 01(7)");
    assert_answer(stand, 0x4300, "4010(6) 7f(7)", "00 00 (8) 0100 (20)  0320(6) 01(7)");
    assert_int_equal(count_records(stand, 0), 1);
    assert_output_at(stand, 0x50, "0120(6) 01 00 04");
    assert_int_equal(count_records(stand, 1), 1);
    assert_output_at(stand, 0x50, "0110(6) 01 02 02");
    assert_true(reads_poison(stand, 0x2000));
    stand_free(stand);
}

TEST(a_whole_write_or_clear_poison_takes_a_line_off_the_list)
{
    struct stand *stand = stand_new();
    struct message partial = write_request(0, 1);

    inject(stand, 0, 2);
    flitsim_message_set(&partial, M2S_OPCODE, MEM_WR_PTL);
    partial.transfer = TRANSFER_ENABLES;
    partial.byte_enables = 0xFF;
    (void)exchange(stand, partial);
    assert_true(reads_poison(stand, 0));
    assert_int_equal(count_poison(stand), 2);

    write_word(stand, 0, 7);
    assert_int_equal(count_poison(stand), 1);
    assert_answer(stand, 0x4302, "40(7)  (56) 09(7)", "");
    assert_int_equal(count_poison(stand), 0);
    assert_int_equal(read_word(stand, 0), 7);
    assert_int_equal(read_word(stand, 0x78), 9);
    stand_free(stand);
}

TEST(addresses_beyond_the_device_are_refused)
{
    static const unsigned sizes[][2] = { { 0x4300, 16 }, { 0x4303, 16 }, { 0x4304, 17 } };
    struct stand *stand = stand_new();

    assert_int_equal(ASK_WORDS(stand, 0x4301, 8, STAND_BYTES), 0xF);
    assert_int_equal(ASK_WORDS(stand, 0x4302, 0x48, STAND_BYTES), 0xF);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(ASK_WORDS(stand, sizes[i][0], sizes[i][1], STAND_BYTES - 64, 2), 0xF);
        assert_int_equal(ASK_WORDS(stand, sizes[i][0], sizes[i][1], 64, UINT64_C(1) << 58), 0xF);
        assert_int_equal(ASK_WORDS(stand, sizes[i][0], sizes[i][1], 0, 0), 2);
        assert_in_range(ASK_WORDS(stand, sizes[i][0], sizes[i][1], STAND_BYTES - 64, 1), 0, 1);
    }
    stand_free(stand);
}

TEST(a_long_list_comes_in_parts_and_then_starts_again)
{
    struct stand *stand = stand_new();

    inject(stand, 0, 256);
    for (unsigned round = 0; round < 2; round++) {
        for (uint64_t part = 0; part < 3; part++) {
            assert_int_equal(count_poison(stand), part < 2 ? 126 : 4);
            assert_int_equal(stand->payload[0], part < 2);
            assert_int_equal(output_word(stand, 0x20), part * 126 * 64 + 3);
        }
    }
    stand_free(stand);
}

TEST(an_overflowed_list_is_frozen_until_the_whole_device_is_scanned)
{
    struct type3_config config = stand_config("ideal");

    config.capacity_bytes = 256 * MIB;
    config.persistent_bytes = 0;
    struct stand *stand = stand_with(config);

    assert_answer(stand, 0x0301, "77(7)", "");
    inject(stand, 0, 256);
    flitsim_memdev_fault(stand->memdev, FAULT_UNCORRECTABLE, MIB);
    assert_int_equal(count_records(stand, 2), 1);
    assert_output_at(stand, 0x58, "05");
    for (uint64_t line = 0; line < 256; line++)
        write_word(stand, 64 * line, 1);
    write_poison(stand, 2 * MIB);
    assert_int_equal(count_poison(stand), 0);
    assert_output_at(stand, 0, "02 00 77(7)");

    assert_int_equal(ASK_WORDS(stand, 0x4304, 17, MIB, 1, 1), 1);
    rig_settle(stand->rig);
    assert_int_equal(count_poison(stand), 0);
    assert_int_equal(ASK_WORDS(stand, 0x4304, 17, 0, 4 * MIB, 1), 1);
    assert_int_equal(count_poison(stand), 0);
    assert_output_at(stand, 0, "06");
    flitsim_clock_run(&stand->rig->sim.clock, NEVER, UINT64_MAX);
    assert_int_equal(count_poison(stand), 2);
    assert_output_at(stand, 0, "00 00 (8) 0200 (20)  020010(5) 01(7)  010020(5) 01(7)");
    stand_free(stand);
}

TEST(a_scan_runs_in_the_background_and_reports_what_it_finds)
{
    struct stand *stand = stand_new();

    inject(stand, 0x3F, 2);
    assert_int_equal(ask(stand, 0x4305, ""), 3);
    assert_int_equal(ask(stand, 0x4304, "0010(6) 0064(6) 00"), 1);
    assert_int_equal(ask(stand, 0x4304, "0010(6) 0064(6) 00"), 6);
    assert_int_equal(ask(stand, 0x4305, ""), 6);

    /* 100 rounds of 256 lines, each of 40 ns in the media and 10 ns in the controller. */
    stand_wait(stand, 5 * US - 1);
    assert_true(stand_status(stand).running);
    assert_int_equal(stand_status(stand).percent, 99);
    stand_wait(stand, 1);
    assert_int_equal(stand->completions, 1);
    assert_int_equal(stand_status(stand).opcode, 0x4304);
    assert_int_equal(stand_status(stand).percent, 100);
    assert_int_equal(stand_status(stand).code, 0);

    assert_answer(stand, 0x4305, "", "(16) 00 00 0100 (12)  0310(6) 01(7)");
    assert_answer(stand, 0x4305, "", "(32)");
    assert_int_equal(count_records(stand, 1), 1);
    assert_output_at(stand, 0x50, "0110(6) 01 00 03");
    stand_free(stand);
}

TEST(a_scan_that_runs_out_of_room_says_where_to_go_on)
{
    struct stand *stand = stand_new();

    inject(stand, 0, 300);
    assert_int_equal(ASK_WORDS(stand, 0x4304, 17, 0, 1024, 1), 1);
    rig_settle(stand->rig);
    for (unsigned part = 0; part < 3; part++) {
        assert_int_equal(ask(stand, 0x4305, ""), 0);
        assert_output_at(stand, 0, "0040(6) 0003(6)");
        assert_output_at(stand, 0x10, part < 2 ? "03 00 7e00" : "02 00 0400");
    }
    assert_int_equal(count_records(stand, 1), 0);
    stand_free(stand);
}

TEST(the_estimate_of_a_scan_is_near_what_it_takes)
{
    for (size_t i = 0; flitsim_media_preset(i) != NULL; i++) {
        struct stand *stand = stand_with(stand_config(flitsim_media_preset(i)->preset));
        uint64_t start_ps = flitsim_now(&stand->rig->sim);

        assert_int_equal(ASK_WORDS(stand, 0x4304, 17, 0, MIB / 64, 1), 1);
        rig_settle(stand->rig);
        assert_int_equal(ASK_WORDS(stand, 0x4303, 16, 0, GIB / 64), 0);
        assert_near(flitsim_load_le32(stand->payload),
                    (double)(flitsim_now(&stand->rig->sim) - start_ps) * 1024 / (double)MS, 0.4);
        stand_free(stand);
    }
}

TEST(a_viral_device_answers_everything_and_commits_nothing_persistent)
{
    struct stand *stand = stand_new();

    write_word(stand, PERSISTENT_AT, 1);
    assert_answer(stand, 0x4204, "01", "");
    assert_int_equal(flitsim_message_get(exchange(stand, read_request(0)), S2M_META_FIELD),
                     META_STATE);
    stand->device->mailbox->go_viral(stand->device->mailbox);

    write_word(stand, PERSISTENT_AT - 64, 2);
    write_word(stand, PERSISTENT_AT, 2);
    write_poison(stand, PERSISTENT_AT);
    assert_int_equal(ASK_WORDS(stand, 0x4302, 0x48, PERSISTENT_AT, 3), 4);
    assert_int_equal(ASK_WORDS(stand, 0xC000, 0x28, PERSISTENT_AT, 1, 0, 4), 1);
    assert_int_equal(read_word(stand, PERSISTENT_AT), 1);
    assert_int_equal(stand_status(stand).code, 4);
    assert_int_equal(stand->memdev->stats.dropped_writes, 4);
    assert_int_equal(read_word(stand, PERSISTENT_AT - 64), 2);
    assert_int_equal(flitsim_message_get(rig_newest(stand->rig), S2M_META_FIELD), META_NO_OP);

    assert_int_equal(ask(stand, 0x4103, "(8) 01"), 4);
    assert_int_equal(ask(stand, 0x4101, "01(7) 01"), 4);
    assert_int_equal(ask(stand, 0x4204, "00"), 4);
    assert_answer(stand, 0x4203, "", "01");
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_list_names_each_line_once_with_its_first_source),
        cmocka_unit_test(a_whole_write_or_clear_poison_takes_a_line_off_the_list),
        cmocka_unit_test(addresses_beyond_the_device_are_refused),
        cmocka_unit_test(a_long_list_comes_in_parts_and_then_starts_again),
        cmocka_unit_test(an_overflowed_list_is_frozen_until_the_whole_device_is_scanned),
        cmocka_unit_test(a_scan_runs_in_the_background_and_reports_what_it_finds),
        cmocka_unit_test(a_scan_that_runs_out_of_room_says_where_to_go_on),
        cmocka_unit_test(the_estimate_of_a_scan_is_near_what_it_takes),
        cmocka_unit_test(a_viral_device_answers_everything_and_commits_nothing_persistent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
