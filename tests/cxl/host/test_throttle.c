/* A host's answer to DevLoad, against CXL 2.0 section 3.3.2.2 and its Table 26. */
#include "cxl/host/throttle.h"

#include "support/test.h"

#include "base/random.h"

/* The host sends all that it may before each. */
static void respond(struct throttle *throttle, enum dev_load load, uint64_t count)
{
    for (; count > 0; count--) {
        while (flitsim_throttle_has_room(throttle))
            throttle->open++;
        flitsim_throttle_note(throttle, load);
    }
}

TEST(overload_acts_at_once_and_then_not_for_a_round_trip)
{
    struct throttle throttle = flitsim_throttle(128);

    respond(&throttle, LOAD_SEVERE, 1);
    assert_int_equal(throttle.limit, 64);
    respond(&throttle, LOAD_SEVERE, 127); /* all that were sent before the cut */
    assert_int_equal(throttle.limit, 64);
    respond(&throttle, LOAD_MODERATE, 1);
    assert_int_equal(throttle.limit, 56);
    respond(&throttle, LOAD_MODERATE, 63);
    assert_int_equal(throttle.limit, 56);
    respond(&throttle, LOAD_MODERATE, 1);
    assert_int_equal(throttle.limit, 49);
}

TEST(only_a_round_trip_of_light_loads_eases_it)
{
    struct throttle throttle = flitsim_throttle(128);

    respond(&throttle, LOAD_SEVERE, 128);
    respond(&throttle, LOAD_OPTIMAL, 10 * 63);
    assert_int_equal(throttle.limit, 64);

    respond(&throttle, LOAD_LIGHT, 30);
    respond(&throttle, LOAD_OPTIMAL, 1);
    respond(&throttle, LOAD_LIGHT, 32 + 62);
    assert_int_equal(throttle.limit, 64);
    respond(&throttle, LOAD_LIGHT, 1);
    assert_int_equal(throttle.limit, 72);
}

TEST(the_limit_stays_between_one_and_all_and_comes_back)
{
    static const uint64_t mosts[] = { 1, 2, 7, 1024 };
    struct random random = flitsim_random_stream(1, "throttle", "loads");

    for (size_t i = 0; i < COUNT_OF(mosts); i++) {
        struct throttle throttle = flitsim_throttle(mosts[i]);

        for (unsigned round = 0; round < 1000; round++) {
            respond(&throttle, (enum dev_load)flitsim_random_below(&random, 4),
                    flitsim_random_below(&random, 50));
            assert_in_range(throttle.limit, 1, mosts[i]);
        }
        respond(&throttle, LOAD_SEVERE, 3 * mosts[i]);
        assert_int_equal(throttle.limit, 1);
        respond(&throttle, LOAD_LIGHT, 12 * mosts[i]);
        assert_int_equal(throttle.limit, mosts[i]);
    }
}

/* Its load follows the requests in flight: optimal from 100, and overloaded from 200 and 400. */
TEST(it_settles_where_a_device_is_optimally_loaded)
{
    for (uint64_t first_limit = 1; first_limit <= 4096; first_limit *= 8) {
        struct throttle throttle = flitsim_throttle(4096);

        throttle.limit = throttle.open = first_limit;
        for (unsigned i = 0; i < 30000; i++) {
            uint64_t open = throttle.open;

            respond(&throttle, (enum dev_load)((open >= 100) + (open >= 200) + (open >= 400)), 1);
            if (i > 20000)
                assert_in_range(throttle.limit, 100, 200);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overload_acts_at_once_and_then_not_for_a_round_trip),
        cmocka_unit_test(only_a_round_trip_of_light_loads_eases_it),
        cmocka_unit_test(the_limit_stays_between_one_and_all_and_comes_back),
        cmocka_unit_test(it_settles_where_a_device_is_optimally_loaded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
