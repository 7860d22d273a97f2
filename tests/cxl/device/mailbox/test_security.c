/* Sanitize and passphrases, by tables 195 to 199 of CXL 2.0. */
#include "support/test.h"

#include "cxl/device/mailbox/stand.h"

#define MASTER "00 (31)"
#define USER "01 (31)"
#define NONE "(32)"
#define RED "726564 (29)"
#define BLUE "(31) 62"

/* 7 in a line of each partition. */
static struct stand *filled_stand(void)
{
    struct stand *stand = stand_new();

    write_word(stand, 0, 7);
    write_word(stand, PERSISTENT_AT, 7);
    return stand;
}

static struct stand *locked_stand(void)
{
    struct stand *stand = filled_stand();

    assert_int_equal(ask(stand, 0x4501, MASTER NONE BLUE), 0);
    assert_int_equal(ask(stand, 0x4501, USER NONE RED), 0);
    assert_answer(stand, 0x4500, "", "03000000");
    flitsim_memdev_reset(stand->memdev, MEMDEV_CXL_RESET);
    assert_int_equal(read_word(stand, PERSISTENT_AT), 7);
    flitsim_memdev_reset(stand->memdev, MEMDEV_WARM_RESET);
    assert_answer(stand, 0x4500, "", "07000000");
    return stand;
}

TEST(a_lock_hides_the_persistent_partition_until_the_passphrase_comes)
{
    struct stand *stand = locked_stand();

    assert_true(reads_poison(stand, PERSISTENT_AT));
    write_word(stand, PERSISTENT_AT, 8);
    assert_int_equal(read_word(stand, 0), 7);
    assert_int_equal(ASK_WORDS(stand, 0xC000, 40, PERSISTENT_AT, 1, 2), 0x13);
    assert_int_equal(ask(stand, 0x4401, ""), 0x13);
    assert_int_equal(ask(stand, 0x4400, ""), 0x13);
    assert_int_equal(ask(stand, 0x4102, "00000000 04000000"), 0);

    assert_int_equal(ask(stand, 0x4503, BLUE), 0x14);
    assert_int_equal(ask(stand, 0x4503, RED), 0);
    assert_int_equal(ask(stand, 0x4503, RED), 0x13);
    assert_int_equal(read_word(stand, PERSISTENT_AT), 7);

    assert_int_equal(ask(stand, 0x4501, MASTER BLUE RED), 0x13);
    assert_int_equal(ask(stand, 0x4501, USER BLUE BLUE), 0x14);
    assert_int_equal(ask(stand, 0x4502, "02 (31)" RED), 2);
    assert_int_equal(ask(stand, 0x4502, USER RED), 0);
    flitsim_memdev_reset(stand->memdev, MEMDEV_COLD_RESET);
    assert_answer(stand, 0x4500, "", "02000000");
    stand_free(stand);
}

TEST(three_wrong_attempts_and_a_freeze_last_until_a_cold_reset)
{
    struct stand *stand = locked_stand();

    for (int i = 0; i < 3; i++)
        assert_int_equal(ask(stand, 0x4503, NONE), 0x14);
    assert_int_equal(ask(stand, 0x4503, RED), 0x13);
    assert_int_equal(ask(stand, 0x4504, ""), 0);
    assert_int_equal(ask(stand, 0x4505, MASTER BLUE), 0x13);
    flitsim_memdev_reset(stand->memdev, MEMDEV_WARM_RESET);
    assert_answer(stand, 0x4500, "", "1f000000");
    flitsim_memdev_reset(stand->memdev, MEMDEV_COLD_RESET);
    assert_answer(stand, 0x4500, "", "07000000");
    assert_int_equal(ask(stand, 0x4503, RED), 0);
    stand_free(stand);
}

TEST(the_master_passphrase_erases_what_it_cannot_read)
{
    struct stand *stand = locked_stand();

    assert_int_equal(ask(stand, 0x4505, MASTER RED), 0x14);
    assert_int_equal(ask(stand, 0x4505, MASTER BLUE), 0);
    assert_answer(stand, 0x4500, "", "02000000");
    assert_int_equal(read_word(stand, PERSISTENT_AT), 0);
    assert_int_equal(read_word(stand, 0), 7);

    assert_int_equal(ask(stand, 0x4502, MASTER BLUE), 0);
    assert_int_equal(ask(stand, 0x4501, USER NONE RED), 0);
    assert_int_equal(ask(stand, 0x4505, MASTER NONE), 2);
    stand_free(stand);
}

TEST(only_sanitize_takes_the_labels_and_the_records_too)
{
    for (unsigned opcode = 0x4400; opcode <= 0x4401; opcode++) {
        struct stand *stand = filled_stand();

        write_poison(stand, 64);
        assert_int_equal(ask(stand, 0x4103, "(8) ab"), 0);
        assert_int_equal(ask(stand, opcode, ""), 0);
        assert_int_equal(read_word(stand, 0) | read_word(stand, 64), 0);
        assert_int_equal(read_word(stand, PERSISTENT_AT), 0);
        assert_int_equal(count_poison(stand), 0);
        assert_int_equal(count_records(stand, 1), opcode == 0x4401);
        assert_answer(stand, 0x4102, "00000000 01000000", opcode == 0x4401 ? "ab" : "00");
        stand_free(stand);
    }
}

static void count_line(void *count, uint64_t address)
{
    (void)address;
    ++*(unsigned *)count;
}

/* 7 is on the media, and 8 in its buffer. Returns what is left after the command and the cut. */
static uint64_t word_after_power_loss(unsigned opcode, const char *input)
{
    struct stand *stand = stand_with(stand_config("3dxp"));
    struct type3 *device = stand->device;
    unsigned undone = 0;

    write_word(stand, PERSISTENT_AT, 7);
    device->buffer = flitsim_write_buffer_new(device->media, &device->store);
    assert_non_null(device->buffer);
    write_word(stand, PERSISTENT_AT, 8);
    assert_int_equal(ask(stand, opcode, input), 0);
    flitsim_write_buffer_cut(device->buffer);
    flitsim_write_buffer_undo(device->buffer, count_line, &undone);
    assert_int_equal(undone, 1);

    uint64_t word = read_word(stand, PERSISTENT_AT);

    stand_free(stand);
    return word;
}

TEST(a_loss_of_power_does_not_bring_back_what_was_erased)
{
    assert_int_equal(word_after_power_loss(0x4500, ""), 7);
    assert_int_equal(word_after_power_loss(0x4400, ""), 0);
    assert_int_equal(word_after_power_loss(0x4401, ""), 0);
    assert_int_equal(word_after_power_loss(0x4505, USER NONE), 0);
}

TEST(a_volatile_device_has_no_passphrases)
{
    struct type3_config config = stand_config("ideal");

    config.persistent_bytes = 0;

    struct stand *stand = stand_with(config);

    assert_int_equal(ask(stand, 0x4501, USER NONE RED), 3);
    assert_answer(stand, 0x4500, "", "00000000");
    assert_int_equal(ask(stand, 0x4400, ""), 0);
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_hides_the_persistent_partition_until_the_passphrase_comes),
        cmocka_unit_test(three_wrong_attempts_and_a_freeze_last_until_a_cold_reset),
        cmocka_unit_test(the_master_passphrase_erases_what_it_cannot_read),
        cmocka_unit_test(only_sanitize_takes_the_labels_and_the_records_too),
        cmocka_unit_test(a_loss_of_power_does_not_bring_back_what_was_erased),
        cmocka_unit_test(a_volatile_device_has_no_passphrases),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
