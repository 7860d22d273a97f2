/* The arena: zeroed, aligned, separate memory, and the order in which it is let go. */
#include "base/arena.h"

#include <stdalign.h>

#include "base/random.h"
#include "support/test.h"

TEST(allocations_are_zeroed_aligned_and_separate)
{
    struct arena arena = { 0 };
    struct random random = { 1 };
    struct {
        uint8_t *bytes;
        size_t size;
    } blocks[255];

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        size_t unit = i % 3 == 0 ? 64 : 1;
        size_t size = unit * (1 + flitsim_random_below(&random, i % 16 == 1 ? 70000 : 80));
        uint8_t *bytes = flitsim_arena_alloc(&arena, 1, size);

        assert_non_null(bytes);
        assert_int_equal((uintptr_t)bytes % (size % 64 == 0 ? 64 : alignof(max_align_t)), 0);
        for (size_t k = 0; k < size; k++)
            assert_int_equal(bytes[k], 0);
        blocks[i].bytes = memset(bytes, (int)i + 1, size);
        blocks[i].size = size;
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        for (size_t k = 0; k < blocks[i].size; k++)
            assert_int_equal(blocks[i].bytes[k], i + 1);
    flitsim_arena_free(&arena);
}

TEST(no_items_is_not_a_failure)
{
    struct arena arena = { 0 };

    assert_non_null(ARENA_ARRAY(&arena, uint64_t, 0));
    flitsim_arena_free(&arena);
}

TEST(sizes_that_overflow_are_refused)
{
    struct arena arena = { 0 };

    assert_null(flitsim_arena_alloc(&arena, SIZE_MAX / 8 + 2, 8));
    assert_null(flitsim_arena_alloc(&arena, 1, SIZE_MAX));
    assert_null(flitsim_arena_alloc(&arena, SIZE_MAX - 16, 1));
    flitsim_arena_free(&arena);
}

TEST(strings_are_formatted)
{
    struct arena arena = { 0 };

    assert_string_equal(flitsim_arena_printf(&arena, "%s.port%d", "sw", 2), "sw.port2");
    assert_string_equal(flitsim_arena_printf(&arena, "%s", ""), "");
    assert_int_equal(strlen(flitsim_arena_printf(&arena, "%50000d", 1)), 50000);
    flitsim_arena_free(&arena);
}

struct digit {
    unsigned value;
    unsigned *number;
};

static void append_digit(void *object)
{
    const struct digit *digit = object;

    *digit->number = *digit->number * 10 + digit->value;
}

TEST(deferred_calls_run_once_newest_first_while_their_objects_live)
{
    struct arena arena = { 0 };
    unsigned number = 0;

    for (unsigned value = 1; value <= 3; value++) {
        struct digit *digit = ARENA_NEW(&arena, struct digit);
        *digit = (struct digit){ value, &number };
        assert_true(flitsim_arena_defer(&arena, append_digit, digit));
    }
    assert_int_equal(number, 0);
    flitsim_arena_free(&arena);
    assert_int_equal(number, 321);

    assert_non_null(ARENA_NEW(&arena, int));
    flitsim_arena_free(&arena);
    assert_int_equal(number, 321);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_zeroed_aligned_and_separate),
        cmocka_unit_test(no_items_is_not_a_failure),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(strings_are_formatted),
        cmocka_unit_test(deferred_calls_run_once_newest_first_while_their_objects_live),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
