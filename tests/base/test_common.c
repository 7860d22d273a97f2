/* The integer helpers, at their edges. */
#include "base/common.h"

#include "support/test.h"

TEST(powers_of_two_and_their_neighbours)
{
    for (unsigned bit = 2; bit < 63; bit++) {
        uint64_t power = UINT64_C(1) << bit;

        assert_true(is_power_of_two(power));
        assert_false(is_power_of_two(power - 1) || is_power_of_two(power + 1));
        assert_int_equal(log2_u64(power), bit);
        assert_int_equal(log2_u64(power - 1), bit - 1);
        assert_int_equal(next_power_of_two(power - 1), power);
        assert_int_equal(next_power_of_two(power), power);
        assert_int_equal(next_power_of_two(power + 1), 2 * power);
    }
    assert_false(is_power_of_two(0));
    assert_int_equal(next_power_of_two(0), 1);
    assert_int_equal(next_power_of_two(1), 1);
    assert_int_equal(log2_u64(UINT64_MAX), 63);
}

TEST(rounding_up_leaves_multiples_alone)
{
    assert_int_equal(round_up(0, 68), 0);
    assert_int_equal(round_up(1, 68), 68);
    assert_int_equal(round_up(68, 68), 68);
    assert_int_equal(round_up(69, 68), 136);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_of_two_and_their_neighbours),
        cmocka_unit_test(rounding_up_leaves_multiples_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
