/* The test DVSEC and the registers that it points to (CXL 2.0 section 14.16). The engine that they
 * govern is the device's. */
#include "cxl/function/internal.h"

#define WIDE_BASE 4U /* the type of a 64-bit base */

void flitsim_test_identify(struct function *function)
{
    uint64_t size = function->setup.cache_bytes;
    unsigned unit = 0;

    if (!get(function, CXLDEV_HAS_CACHE))
        return;
    for (; size > flitsim_ones(FIELD_WIDTH(TESTCAP_CACHE_SIZE)) && unit < 2; unit++)
        size = round_up(size, KIB) / KIB;
    set(function, TESTCAP_OPCODES, flitsim_ones(FIELD_WIDTH(TESTCAP_OPCODES)));
    set(function, TESTCAP_CACHE_SIZE, min_u64(size, flitsim_ones(FIELD_WIDTH(TESTCAP_CACHE_SIZE))));
    set(function, TESTCAP_CACHE_UNIT, unit);
}

void flitsim_test_obey_dvsec(struct function *function)
{
    bool locked = get(function, TESTCAP_LOCK);

    set(function, TESTCAP_BASE,
        get(function, TESTCAP_BASE) / TEST_SPACE_BYTES * TEST_SPACE_BYTES | WIDE_BASE);
    flitsim_regs_lock(&function->regs, REGS_TESTCAP, 0, locked);
    flitsim_regs_lock(&function->regs, REGS_TEST, 0, locked);
    flitsim_regs_lock(&function->regs, REGS_INJECT, 0, locked);
}

/* The event counter. Clock ticks are added when somebody looks. */

void flitsim_test_refresh(struct function *function)
{
    struct test_state *test = &function->test;
    uint64_t ticks = (now_ps(function) - test->counted_ps) / TEST_TICK_PS;

    flitsim_injection_refresh(function);
    test->counted_ps += ticks * TEST_TICK_PS;
    if (test->counts_ticks)
        set(function, TEST_COUNT, get(function, TEST_COUNT) + ticks);
}

void flitsim_function_count(struct function *function, enum test_event event, unsigned conditions)
{
    if (get(function, TEST_EVENT) == event &&
        (conditions == 0 || (get(function, TEST_SUB_EVENTS) & conditions)))
        set(function, TEST_COUNT, get(function, TEST_COUNT) + 1);
}

/* The clock never has a rising edge to count, since it ticks in every cycle. */
static void obey_counter(struct function *function)
{
    flitsim_test_refresh(function);
    if (flitsim_reg_take(&function->regs, TEST_CLEAR_COUNT))
        set(function, TEST_COUNT, 0);
    function->test.counts_ticks =
        get(function, TEST_EVENT) == COUNT_CLOCK_TICKS && !get(function, TEST_COUNT_EDGES);
}

void flitsim_test_obey(struct function *function)
{
    flitsim_injection_obey(function);
    obey_counter(function);
    if (function->hooks.govern_test != NULL)
        function->hooks.govern_test(function->hooks.part);
}

void flitsim_test_reset(struct function *function)
{
    function->test = (struct test_state){ .counted_ps = now_ps(function) };
}
