/* The list keeps its order, however often it runs empty. */
#include "base/fifo.h"

#include "base/random.h"
#include "support/test.h"

struct item {
    unsigned number;
    struct fifo_node node;
};

TEST(items_leave_in_the_order_they_came)
{
    struct random random = { 1 };
    struct fifo fifo = { 0 };
    struct item items[5];
    unsigned pushed = 0;
    unsigned popped = 0;

    while (popped < 10000) {
        assert_true(flitsim_fifo_empty(&fifo) == (pushed == popped));
        if (flitsim_random_below(&random, 2) == 0 && pushed - popped < COUNT_OF(items)) {
            struct item *item = &items[pushed % COUNT_OF(items)];
            item->number = pushed++;
            flitsim_fifo_push(&fifo, &item->node);
        } else if (!flitsim_fifo_empty(&fifo)) {
            assert_int_equal(FIFO_HEAD(&fifo, struct item)->number, popped);
            assert_int_equal(FIFO_POP(&fifo, struct item)->number, popped++);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_leave_in_the_order_they_came),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
