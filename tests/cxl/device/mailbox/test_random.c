/* Random commands, requests, faults and resets. None may crash the device, and its poison list
 * always agrees with what the host reads. */
#include "cxl/device/mailbox/stand.h"

/* Around the border of the partitions. */
#define LINES 96U
#define FIRST_ADDRESS (PERSISTENT_AT - LINES / 2 * LINE_BYTES)

static const struct {
    unsigned opcode;
    size_t size_bytes;
} commands[] = {
    { 0x0100, 1 },  { 0x0101, 8 },  { 0x0102, 0 },  { 0x0103, 4 },  { 0x0300, 0 },  { 0x0301, 8 },
    { 0x0400, 0 },  { 0x0401, 24 }, { 0x4000, 0 },  { 0x4100, 0 },  { 0x4101, 9 },  { 0x4102, 8 },
    { 0x4103, 40 }, { 0x4200, 0 },  { 0x4201, 0 },  { 0x4202, 12 }, { 0x4203, 0 },  { 0x4204, 1 },
    { 0x4300, 16 }, { 0x4301, 8 },  { 0x4302, 72 }, { 0x4303, 16 }, { 0x4304, 17 }, { 0x4305, 0 },
    { 0xC000, 40 }, { 0xC001, 0 },
};

static uint64_t random_address(struct random *random)
{
    return FIRST_ADDRESS + flitsim_random_below(random, LINES) * LINE_BYTES;
}

/* Mostly of a sort that some field takes. */
static uint64_t random_word(struct random *random)
{
    switch (flitsim_random_below(random, 8)) {
    case 0:
        return flitsim_random_next(random);
    case 1:
        return UINT64_MAX - flitsim_random_below(random, 128);
    case 2:
    case 3:
        return random_address(random);
    default:
        return flitsim_random_below(random, 4);
    }
}

/* Returns a bit for its code. */
static uint64_t ask_at_random(struct stand *stand, struct random *random)
{
    size_t index = flitsim_random_below(random, COUNT_OF(commands));
    bool wild = flitsim_random_below(random, 8) == 0;
    unsigned opcode = commands[index].opcode;

    for (size_t at = 0; at < 128; at += 8)
        flitsim_store_le64(stand->payload + at, random_word(random));
    stand->size_bytes = commands[index].size_bytes;
    if (wild && flitsim_random_below(random, 2))
        opcode = (unsigned)flitsim_random_below(random, 0x10000);
    else if (wild)
        stand->size_bytes = flitsim_random_below(random, 2 * MAILBOX_PAYLOAD_BYTES);

    unsigned code = ask_as_is(stand, opcode);

    assert_in_range(code, 0, 0x16);
    return UINT64_C(1) << code;
}

static void disturb(struct stand *stand, struct random *random)
{
    uint64_t choice = flitsim_random_below(random, 100);
    struct message write = write_request(random_address(random), choice);

    flitsim_message_set(&write, M2S_RWD_POISON, choice % 4 == 0);
    if (choice < 40)
        rig_send(stand->rig, &write);
    else if (choice < 60)
        flitsim_memdev_fault(stand->memdev, choice % 3, random_address(random));
    else if (choice < 62)
        flitsim_memdev_reset(stand->memdev,
                             (unsigned)flitsim_random_below(random, MEMDEV_COLD_RESET + 1));
    else if (choice < 63)
        flitsim_memdev_go_viral(stand->memdev);
    else
        stand_wait(stand, flitsim_random_below(random, 200 * NS));
}

static void check_list(struct stand *stand)
{
    uint64_t poisoned[LINES];
    size_t count = 0;

    flitsim_memdev_reset(stand->memdev, MEMDEV_FUNCTION_RESET);
    rig_settle(stand->rig);
    for (uint64_t line = 0; line < LINES; line++)
        if (reads_poison(stand, FIRST_ADDRESS + line * LINE_BYTES))
            poisoned[count++] = FIRST_ADDRESS + line * LINE_BYTES;
    assert_int_equal(ASK_WORDS(stand, 0x4300, 16, FIRST_ADDRESS, LINES), 0);
    assert_int_equal(stand->payload[0xA], count);
    for (size_t i = 0; i < count; i++)
        assert_in_range(output_word(stand, 0x20 + 16 * i), poisoned[i] + 1, poisoned[i] + 3);
}

TEST(nothing_crashes_and_the_list_stays_true)
{
    uint64_t codes = 0;

    for (uint64_t seed = 0; flitsim_media_preset(seed) != NULL; seed++) {
        struct stand *stand = stand_with(stand_config(flitsim_media_preset(seed)->preset));
        struct random random = { seed };

        for (unsigned i = 1; i <= 20000; i++) {
            codes |= ask_at_random(stand, &random);
            disturb(stand, &random);
            if (i % 500 == 0)
                check_list(stand);
        }
        assert_true(stand->completions > 0);
        stand_free(stand);
    }
    /* Every code that a command can give at once: 0 to 4, 6, Eh, Fh and 16h. */
    assert_int_equal(codes, 0x40C05F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_crashes_and_the_list_stays_true),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
