/* The table of commands, and those on identity, time, partitions and labels. */
#include "cxl/device/mailbox/stand.h"

#define CEL "0da9c0b5 bf41 4b78 8f79 96b1623b3f17"

TEST(identify_gives_what_linux_reads)
{
    struct stand *stand = stand_new();

    /* struct cxl_mbox_identify of drivers/cxl/cxlmem.h. */
    assert_answer(stand, 0x4000, "",
                  "666c697473696d (9)  04(7) 02(7) 00(7) 01(7)  2000 2000 2000 2000"
                  "00000200 000100 0000 01 00");
    stand_free(stand);
}

TEST(a_small_volatile_device_counts_as_one_unit_and_has_no_partitions)
{
    struct type3_config config = stand_config("ideal");

    config.capacity_bytes = 4 * KIB;
    config.persistent_bytes = 0;
    struct stand *stand = stand_with(config);

    assert_int_equal(ask(stand, 0x4000, ""), 0);
    assert_output_at(stand, 0x10, "01(7) 01(7) 00(7) 00(7)");
    assert_answer(stand, 0x4100, "", "01(7) (24)");
    assert_int_equal(ask(stand, 0x4101, "00(7) 01"), 3);
    stand_free(stand);
}

TEST(the_effects_log_is_the_specifications)
{
    struct stand *stand = stand_new();

    assert_answer(stand, 0x0400, "", "0100 (6)" CEL "88000000");
    assert_answer(stand, 0x0401, CEL "00000000 88000000",
                  "0001 0000  0101 1000  0201 0000  0301 0800  0003 0000  0103 0800"
                  "0004 0000  0104 0000  0040 0000  0041 0000  0141 0700  0241 0000"
                  "0341 0600  0042 0000  0142 0000  0242 0800  0342 0000  0442 0800"
                  "0043 0000  0143 0400  0243 0400  0343 0000  0443 4000  0543 0000"
                  "0044 2400  0144 2400  0045 0000  0145 2000  0245 2000  0345 2000"
                  "0445 2000  0545 2400  00c0 4400  01c0 0000");
    assert_answer(stand, 0x0401, CEL "05000000 02000000", "01 10");
    assert_int_equal(ask(stand, 0x0401, CEL "01000000 88000000"), 2);
    assert_int_equal(ask(stand, 0x0401, CEL "ffffffff 02000000"), 2);
    assert_int_equal(ask(stand, 0x0401, "5e1819d9 11a9 400c 811f d60719403d86 (8)"), 2);
    stand_free(stand);
}

TEST(an_opcode_is_supported_if_the_effects_log_has_it)
{
    struct stand *stand = stand_new();
    static bool listed[0x10000];

    assert_int_equal(ask(stand, 0x0401, CEL "00000000 88000000"), 0);
    for (size_t at = 0; at < stand->size_bytes; at += 4)
        listed[flitsim_load_le32(stand->payload + at) & 0xFFFF] = true;
    for (unsigned opcode = 0; opcode < COUNT_OF(listed); opcode++) {
        stand->size_bytes = MAILBOX_PAYLOAD_BYTES + 1;
        assert_int_equal(ask_as_is(stand, opcode), listed[opcode] ? 0x16 : 3);
    }
    stand_free(stand);
}

TEST(the_sizes_are_those_that_linux_sends_and_expects)
{
    /* From the table of commands in drivers/cxl/core/mbox.c. */
    static const struct {
        unsigned opcode;
        size_t in_bytes, out_bytes;
    } sizes[] = {
        { 0x4000, 0, 0x43 }, { 0x4100, 0, 0x20 }, { 0x4101, 0xA, 0 },  { 0x4200, 0, 0x12 },
        { 0x4201, 0, 0x10 }, { 0x4202, 0xC, 0 },  { 0x4203, 0, 1 },    { 0x4204, 1, 0 },
        { 0x4301, 8, 0 },    { 0x4302, 0x48, 0 }, { 0x4303, 0x10, 4 }, { 0x0300, 0, 8 },
    };
    struct stand *stand = stand_new();

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(ASK_WORDS(stand, sizes[i].opcode, sizes[i].in_bytes, 0, 2), 0);
        assert_int_equal(stand->size_bytes, sizes[i].out_bytes);
        stand->size_bytes = sizes[i].in_bytes + 1;
        assert_int_equal(ask_as_is(stand, sizes[i].opcode), 0x16);
        stand->size_bytes = sizes[i].in_bytes > 0 ? sizes[i].in_bytes / 2 : 0x1FFFFF;
        assert_int_equal(ask_as_is(stand, sizes[i].opcode), 0x16);
    }
    stand_free(stand);
}

TEST(the_timestamp_is_zero_until_it_is_set_and_then_runs)
{
    struct stand *stand = stand_new();

    stand_wait(stand, MS);
    assert_answer(stand, 0x0300, "", "(8)");
    assert_answer(stand, 0x0301, "0000000001020304", "");
    stand_wait(stand, 0x1234 * NS);
    assert_answer(stand, 0x0300, "", "3412000001020304");
    stand_free(stand);
}

TEST(a_partition_waits_for_a_cold_reset_unless_it_is_immediate)
{
    struct stand *stand = stand_new();

    write_word(stand, 0, 1);
    write_word(stand, STAND_BYTES - 64, 2);
    assert_int_equal(ask(stand, 0x4101, "03(7) 00"), 2);
    assert_answer(stand, 0x4101, "00(7) 01", ""); /* as it is, so nothing is lost */
    assert_answer(stand, 0x4101, "01(7) 00", "");
    flitsim_memdev_reset(stand->memdev, MEMDEV_WARM_RESET);
    assert_answer(stand, 0x4100, "", "02(7) 02(7) 03(7) 01(7)");
    assert_int_equal(read_word(stand, STAND_BYTES - 64), 2);

    flitsim_memdev_reset(stand->memdev, MEMDEV_COLD_RESET);
    assert_answer(stand, 0x4100, "", "03(7) 01(7) (16)");
    assert_int_equal(read_word(stand, STAND_BYTES - 64), 0);

    write_word(stand, PERSISTENT_AT - 64, 1);
    write_word(stand, PERSISTENT_AT, 2);
    assert_answer(stand, 0x4101, "02(7) 01", "");
    assert_answer(stand, 0x4100, "", "04(7) (24)");
    assert_int_equal(read_word(stand, PERSISTENT_AT - 64), 1);
    assert_int_equal(read_word(stand, PERSISTENT_AT), 0);
    stand_free(stand);
}

TEST(labels_start_as_zeros_and_hold_what_is_written)
{
    struct stand *stand = stand_new();

    assert_answer(stand, 0x4102, "00000000 00080000", "(2048)");
    assert_answer(stand, 0x4103, "fdff0100 (4) 010203", "");
    assert_answer(stand, 0x4102, "fcff0100 04000000", "00010203");
    assert_int_equal(ask(stand, 0x4103, "feff0100 (4) 010203"), 2);
    assert_int_equal(ask(stand, 0x4103, "ffffffff (4) 0102"), 2);
    assert_int_equal(ask(stand, 0x4102, "fdff0100 04000000"), 2);
    assert_int_equal(ask(stand, 0x4102, "00000000 01080000"), 2);
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identify_gives_what_linux_reads),
        cmocka_unit_test(a_small_volatile_device_counts_as_one_unit_and_has_no_partitions),
        cmocka_unit_test(the_effects_log_is_the_specifications),
        cmocka_unit_test(an_opcode_is_supported_if_the_effects_log_has_it),
        cmocka_unit_test(the_sizes_are_those_that_linux_sends_and_expects),
        cmocka_unit_test(the_timestamp_is_zero_until_it_is_set_and_then_runs),
        cmocka_unit_test(a_partition_waits_for_a_cold_reset_unless_it_is_immediate),
        cmocka_unit_test(labels_start_as_zeros_and_hold_what_is_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
