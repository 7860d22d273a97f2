/* Event logs, their interrupts, and health. */
#include "cxl/device/mailbox/stand.h"

#define GENERAL_MEDIA "fbcd0a77 c260 417f 85a9 088b1621eba6"
#define MEMORY_MODULE "fe927475 dd59 4339 a586 79bab113b774"
#define ONE_RECORD "(20) 0100 (10)"

static void correct_errors(struct stand *stand, unsigned count, uint64_t address)
{
    for (unsigned i = 0; i < count; i++)
        flitsim_memdev_fault(stand->memdev, FAULT_CORRECTABLE, address);
}

TEST(each_fault_has_its_record_in_its_log)
{
    struct stand *stand = stand_new();

    assert_answer(stand, 0x0100, "00", "(32)");
    assert_answer(stand, 0x0301, "1122334455667788", "");
    flitsim_memdev_fault(stand->memdev, FAULT_CORRECTABLE, 0x1244);
    assert_int_equal(stand_status(stand).logs_with_events, 1);
    flitsim_memdev_fault(stand->memdev, FAULT_UNCORRECTABLE, PERSISTENT_AT + 0x80);
    assert_false(stand_status(stand).fatal);
    flitsim_memdev_fail(stand->memdev);
    assert_true(stand_status(stand).fatal);
    assert_int_equal(stand_status(stand).logs_with_events, 0xD);

    assert_answer(stand, 0x0100, "00",
                  ONE_RECORD GENERAL_MEDIA "80 000000 0100 0000 1122334455667788 (16)"
                                           "4112(6) 00 00 05 (69)");
    assert_answer(stand, 0x0100, "02",
                  ONE_RECORD GENERAL_MEDIA "80 020000 0100 0000 1122334455667788 (16)"
                                           "80000020(4) 01 00 05 (69)");
    assert_answer(stand, 0x0100, "03",
                  ONE_RECORD MEMORY_MODULE "80 030000 0100 0000 1122334455667788 (16)"
                                           "04  01 00 00 ff ffff (4) 01000000 (4)  (61)");
    assert_int_equal(ask(stand, 0x0100, "04"), 2);
    assert_false(reads_poison(stand, 0x1240));
    assert_true(reads_poison(stand, PERSISTENT_AT + 0x80));
    stand_free(stand);
}

TEST(records_stay_until_they_are_cleared_by_good_handles)
{
    struct stand *stand = stand_new();

    correct_errors(stand, 3, 0);
    assert_int_equal(ask(stand, 0x0101, "00 00 02 (3) 0100 0400"), 0xE);
    assert_int_equal(ask(stand, 0x0101, "00 00 02 (3) 0100 0100"), 0xE);
    assert_int_equal(ask(stand, 0x0101, "00 00 01 (3) 0000"), 0xE);
    assert_int_equal(ask(stand, 0x0101, "01 00 01 (3) 0100"), 0xE);
    assert_int_equal(ask(stand, 0x0101, "00 00 02 (3) 0100"), 0x16);
    assert_int_equal(ask(stand, 0x0101, "00 01 01 (3) 0100"), 2);
    assert_int_equal(ask(stand, 0x0101, "04 00 00 (3)"), 2);
    assert_int_equal(count_records(stand, 0), 3);

    assert_answer(stand, 0x0101, "00 00 02 (3) 0300 0100", "");
    assert_int_equal(count_records(stand, 0), 1);
    assert_output_at(stand, 0x34, "0200");
    assert_answer(stand, 0x0101, "00 01 00 (3)", "");
    assert_int_equal(stand_status(stand).logs_with_events, 0);
    stand_free(stand);
}

TEST(a_handle_is_never_zero_nor_one_in_use)
{
    struct stand *stand = stand_new();

    correct_errors(stand, 1, 0);
    for (uint64_t handle = 2; handle <= 0xFFFF; handle++) {
        correct_errors(stand, 1, 0);
        assert_int_equal(ASK_WORDS(stand, 0x0101, 8, 1 << 16 | handle << 48), 0);
    }
    correct_errors(stand, 1, 0);
    assert_int_equal(count_records(stand, 0), 2);
    assert_output_at(stand, 0x20 + 0x80 + 0x14, "0200");
    stand_free(stand);
}

TEST(a_full_log_keeps_its_oldest_records_and_counts_the_rest)
{
    struct stand *stand = stand_new();

    assert_answer(stand, 0x0301, "(8)", "");
    for (uint64_t line = 0; line < 35; line++) {
        stand_wait(stand, NS);
        correct_errors(stand, 1, 64 * line);
    }
    assert_int_equal(count_records(stand, 0), 15);
    assert_output_at(stand, 0, "03 00 0300 21(7) 23(7) 0f00");
    assert_output_at(stand, 0x50, "01(7)");

    assert_answer(stand, 0x0101, "00 00 00 (3)", "");
    assert_int_equal(count_records(stand, 0), 15);
    assert_output_at(stand, 0, "03");
    assert_answer(stand, 0x0101, "00 00 01 (3) 0100", "");
    assert_int_equal(count_records(stand, 0), 15);
    assert_output_at(stand, 0, "02 (19) 0f00");

    correct_errors(stand, 70000, 0);
    assert_int_equal(count_records(stand, 0), 15);
    assert_output_at(stand, 0, "03 00 ffff");
    stand_free(stand);
}

TEST(a_log_interrupts_when_it_stops_being_empty_if_the_policy_says_so)
{
    struct stand *stand = stand_new();

    assert_answer(stand, 0x0102, "", "(4)");
    assert_int_equal(ask(stand, 0x0103, "01 01 01 03"), 2);
    assert_answer(stand, 0x0103, "f1 01 00 01", "");
    assert_answer(stand, 0x0102, "", "11 11 00 11");

    flitsim_memdev_fault(stand->memdev, FAULT_UNCORRECTABLE, 0);
    assert_int_equal(stand->interrupts, 0);
    correct_errors(stand, 2, 0);
    assert_int_equal(stand->interrupts, 1);
    assert_answer(stand, 0x0101, "00 01 00 (3)", "");
    correct_errors(stand, 1, 0);
    assert_int_equal(stand->interrupts, 2);
    stand_free(stand);
}

TEST(corrected_errors_are_counted_by_partition_and_logged_from_their_threshold)
{
    struct stand *stand = stand_new();

    assert_answer(stand, 0x4201, "", "00 18 (14)");
    assert_int_equal(ask(stand, 0x4202, "01 01 50 (9)"), 2);
    assert_int_equal(ask(stand, 0x4202, "18 18 (6) 0300 0000"), 2);
    assert_answer(stand, 0x4202, "08 18 (6) 0300 0900", "");
    assert_answer(stand, 0x4201, "", "08 18 (10) 0300 0000");

    correct_errors(stand, 2, 0);
    assert_int_equal(stand_status(stand).logs_with_events, 0);
    correct_errors(stand, 1, 0);
    assert_int_equal(count_records(stand, 1), 1);
    assert_output_at(stand, 0x58, "02");
    correct_errors(stand, 5, PERSISTENT_AT);
    assert_answer(stand, 0x4200, "", "00 00 10 ff ffff (4) 03000000 05000000");

    /* A threshold that is met already is told at once. */
    assert_answer(stand, 0x4202, "18 10 (6) 0000 0400", "");
    assert_int_equal(count_records(stand, 1), 2);
    assert_output_at(stand, 0xA0, MEMORY_MODULE);
    assert_output_at(stand, 0xD0, "00  00 00 20");
    stand_free(stand);
}

TEST(a_conventional_reset_in_the_dirty_state_is_counted)
{
    struct stand *stand = stand_new();

    flitsim_memdev_reset(stand->memdev, MEMDEV_COLD_RESET);
    assert_answer(stand, 0x4204, "01", "");
    flitsim_memdev_reset(stand->memdev, MEMDEV_CXL_RESET);
    assert_answer(stand, 0x4203, "", "01");
    flitsim_memdev_reset(stand->memdev, MEMDEV_WARM_RESET);
    assert_answer(stand, 0x4203, "", "00");
    flitsim_memdev_reset(stand->memdev, MEMDEV_COLD_RESET);
    assert_answer(stand, 0x4200, "", "00 00 00 ff ffff 01000000 (8)");
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_has_its_record_in_its_log),
        cmocka_unit_test(records_stay_until_they_are_cleared_by_good_handles),
        cmocka_unit_test(a_handle_is_never_zero_nor_one_in_use),
        cmocka_unit_test(a_full_log_keeps_its_oldest_records_and_counts_the_rest),
        cmocka_unit_test(a_log_interrupts_when_it_stops_being_empty_if_the_policy_says_so),
        cmocka_unit_test(corrected_errors_are_counted_by_partition_and_logged_from_their_threshold),
        cmocka_unit_test(a_conventional_reset_in_the_dirty_state_is_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
