/* The pool recycles before it grows, and never hands one object out twice. */
#include "base/pool.h"

#include "base/random.h"
#include "support/test.h"

struct object {
    uint64_t owner;
    uint64_t rest[2];
};

TEST(the_last_given_is_the_first_taken)
{
    struct arena arena = { 0 };
    struct pool pool = POOL_OF(struct object, &arena);
    struct object *first = flitsim_pool_take(&pool);
    struct object *second = flitsim_pool_take(&pool);

    flitsim_pool_give(&pool, first);
    flitsim_pool_give(&pool, second);
    assert_ptr_equal(flitsim_pool_take(&pool), second);
    assert_ptr_equal(flitsim_pool_take(&pool), first);
    flitsim_arena_free(&arena);
}

TEST(it_grows_only_to_the_most_in_use)
{
    struct arena arena = { 0 };
    struct pool pool = POOL_OF(struct object, &arena);
    struct random random = { 1 };
    struct object *held[40] = { 0 };
    uint64_t in_use = 0;
    uint64_t most_in_use = 0;
    uint64_t made = 0;

    for (int step = 0; step < 20000; step++) {
        uint64_t i = flitsim_random_below(&random, COUNT_OF(held));

        if (held[i] == NULL) {
            held[i] = flitsim_pool_take(&pool);
            assert_non_null(held[i]);
            made += held[i]->rest[1] == 0; /* only a new object is zeroed */
            *held[i] = (struct object){ i, { 1, 1 } };
            most_in_use = max_u64(most_in_use, ++in_use);
        } else {
            assert_int_equal(held[i]->owner, i);
            flitsim_pool_give(&pool, held[i]);
            held[i] = NULL;
            in_use--;
        }
    }
    assert_int_equal(made, most_in_use);
    flitsim_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_given_is_the_first_taken),
        cmocka_unit_test(it_grows_only_to_the_most_in_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
