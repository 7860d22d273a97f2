#include "support/test.h"

#include "sim/operation.h"

#define GUARD 0xA5

/* A number of any width: its lowest byte, those between, and its highest. One byte is `high`. */
struct number {
    uint8_t low, middle, high;
};

static void spell(uint8_t *to, struct number number, size_t size)
{
    memset(to, number.middle, size);
    to[0] = number.low;
    to[size - 1] = number.high;
}

static void check(struct atomic atomic, const uint8_t *before, const uint8_t *after)
{
    uint8_t line[LINE_BYTES];
    uint8_t expected[LINE_BYTES];

    memset(line, GUARD, LINE_BYTES);
    memset(expected, GUARD, LINE_BYTES);
    memcpy(line + atomic.offset, before, atomic.size);
    memcpy(expected + atomic.offset, after, atomic.size);
    flitsim_atomic_apply(&atomic, line);
    assert_memory_equal(line, expected, LINE_BYTES);
}

TEST(every_kind_works_at_every_width_and_offset)
{
    /* clang-format off */
    static const struct {
        enum atomic_kind kind;
        uint8_t least_size;
        struct number before, operand, compare, after;
    } rows[] = {
        { ATOMIC_ADD,  1, { 1, 2, 3 },          { 16, 32, 48 }, { 0 }, { 17, 34, 51 } },
        { ATOMIC_ADD,  2, { 0xFF, 0xFF, 7 },    { 1, 0, 0 },    { 0 }, { 0, 0, 8 } },
        { ATOMIC_ADD,  2, { 0xFF, 0xFF, 0xFF }, { 2, 0, 0 },    { 0 }, { 1, 0, 0 } },
        { ATOMIC_ADD,  1, { 0, 0, 0x90 },       { 0, 0, 0x80 }, { 0 }, { 0, 0, 0x10 } },
        { ATOMIC_SWAP, 1, { 1, 2, 3 },          { 4, 5, 6 },    { 0 }, { 4, 5, 6 } },
        { ATOMIC_COMPARE_SWAP, 1, { 1, 2, 3 },  { 4, 5, 6 }, { 1, 2, 3 }, { 4, 5, 6 } },
        { ATOMIC_COMPARE_SWAP, 1, { 1, 2, 3 },  { 4, 5, 6 }, { 1, 2, 9 }, { 1, 2, 3 } },
        { ATOMIC_COMPARE_SWAP, 2, { 1, 2, 3 },  { 4, 5, 6 }, { 9, 2, 3 }, { 1, 2, 3 } },
        /* The highest byte decides, and has no sign. */
        { ATOMIC_MIN,  1, { 0, 0, 0x80 }, { 9, 9, 0x7F }, { 0 }, { 9, 9, 0x7F } },
        { ATOMIC_MIN,  1, { 9, 9, 0x7F }, { 0, 0, 0x80 }, { 0 }, { 9, 9, 0x7F } },
        { ATOMIC_MIN,  2, { 5, 7, 7 },    { 4, 7, 7 },    { 0 }, { 4, 7, 7 } },
        { ATOMIC_MAX,  1, { 0, 0, 0x80 }, { 9, 9, 0x7F }, { 0 }, { 0, 0, 0x80 } },
        { ATOMIC_MAX,  1, { 9, 9, 0x7F }, { 0, 0, 0x80 }, { 0 }, { 0, 0, 0x80 } },
        { ATOMIC_MAX,  2, { 4, 7, 7 },    { 5, 7, 7 },    { 0 }, { 5, 7, 7 } },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (unsigned size = rows[i].least_size; size <= LINE_BYTES; size++) {
            struct atomic atomic = { .kind = rows[i].kind, .size = (uint8_t)size };
            uint8_t before[LINE_BYTES];
            uint8_t after[LINE_BYTES];

            spell(before, rows[i].before, size);
            spell(after, rows[i].after, size);
            spell(atomic.operand, rows[i].operand, size);
            spell(atomic.compare, rows[i].compare, size);
            for (; atomic.offset + size <= LINE_BYTES; atomic.offset++)
                check(atomic, before, after);
        }
    }
}

TEST(a_record_counts_sums_and_keeps_the_maximum)
{
    /* 255 samples that sum to 0x1F0, of which the largest is 0x120. Then 0x130, and then 0x40. */
    static const uint8_t records[][ATOMIC_RECORD_BYTES] = {
        { 0xFF, 0, [8] = 0xF0, 1, [16] = 0x20, 1 },
        { 0x00, 1, [8] = 0x20, 3, [16] = 0x30, 1 },
        { 0x01, 1, [8] = 0x60, 3, [16] = 0x30, 1 },
    };

    check((struct atomic){ ATOMIC_RECORD, 40, 24, { 0x30, 1 }, { 0 } }, records[0], records[1]);
    check((struct atomic){ ATOMIC_RECORD, 3, 24, { 0x40 }, { 0 } }, records[1], records[2]);
}

TEST(the_sum_of_a_record_wraps_within_its_word)
{
    static const uint8_t before[ATOMIC_RECORD_BYTES] = { [15] = 0x80, [23] = 0x90 };
    static const uint8_t after[ATOMIC_RECORD_BYTES] = { 1, [23] = 0x90 };

    check((struct atomic){ ATOMIC_RECORD, 0, 24, { [7] = 0x80 }, { 0 } }, before, after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_works_at_every_width_and_offset),
        cmocka_unit_test(a_record_counts_sums_and_keeps_the_maximum),
        cmocka_unit_test(the_sum_of_a_record_wraps_within_its_word),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
