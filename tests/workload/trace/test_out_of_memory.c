/* Opening a trace when one allocation fails. The linker sends calloc here. */
#include "workload/trace/fixture.h"

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

static unsigned calls;
static unsigned failing_call;

void *counted_calloc(size_t count, size_t size)
{
    return ++calls == failing_call ? NULL : real_calloc(count, size);
}

/* Compressed UTF-16 stacks the most streams. */
TEST(each_failed_allocation_is_reported)
{
    static const uint16_t trace[] = u"\uFEFFLD 16";

    for (enum packing packing = 0; packing < PACKINGS; packing++) {
        struct text archive = { 0 };

        failing_call = 0;
        add_packed(&archive, packing, trace, sizeof(trace) - sizeof(trace[0]));
        calls = 0;
        assert_int_equal(read_built(&archive).status, FLITSIM_OK);
        assert_true(calls > 3);

        for (failing_call = calls; failing_call > 0; failing_call--) {
            calls = 0;
            assert_int_equal(read_built(&archive).status, FLITSIM_ERR_MEMORY);
        }
        flitsim_text_free(&archive);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_reported),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
