/* The test engine, by offsets and values typed from CXL 2.0 section 14.16.2. */
#include "cxl/function/site.h"

#define CACHING DEVICE("type1")
#define ONE_LOOP (UINT64_C(1) << 24)
#define ON_IO (UINT64_C(1) << 33)
#define ON_CACHE (UINT64_C(2) << 33)
#define BY_WR_INV (UINT64_C(5) << 36)

static void put(const struct site *site, unsigned offset, uint64_t value)
{
    flitsim_mmio_write(site->firmware, site->firmware->ends[AT_DEVICE].test_base + offset, 8,
                       value);
}

static uint64_t get(const struct site *site, unsigned offset)
{
    return flitsim_mmio_read(site->firmware, site->firmware->ends[AT_DEVICE].test_base + offset, 8);
}

/* X is 1004h, Z 8000h, Y 2 lines and the set offset 16. P has three bytes, in bytes 4 to 9. */
static void set_up(const struct site *site)
{
    site->device->hooks = site->device_hooks;
    assert_true(flitsim_system_serve_dma(site->system, 1));
    poke(site, AT_DEVICE, TESTCAP_BASE, site->firmware->ends[AT_DEVICE].test_base);
    put(site, 0x00, 0x1004);
    put(site, 0x08, 0x8000);
    put(site, 0x10, UINT64_C(16) << 32 | 2);
    put(site, 0x18, 0x0BADBAD077FFFFFE);
    put(site, 0x20, 0x3F0);
    put(site, 0x28, 8 | 3);
    put(site, 0x60, 1 << 17 | 2);
}

/* The algorithm comes last. */
static void run(const struct site *site, uint64_t configuration)
{
    put(site, 0x30, configuration & ~UINT64_C(7));
    put(site, 0x30, configuration);
    flitsim_firmware_delay(site->firmware, 100 * US);
}

struct look {
    struct access access;
    struct beacon over;
};

static void end_look(struct access *access)
{
    flitsim_beacon_light(&CONTAINER_OF(access, struct look, access)->over);
}

/* Bytes 3 to 10 of a line, as a core finds them. */
static uint64_t bytes_of(const struct site *site, uint64_t line)
{
    struct look look = { .access = { line, WHOLE_LINE, end_look, .operation = OP_LOAD_UNCACHED } };

    flitsim_journey_begin(&look.access.journey, flitsim_now(&site->system->sim));
    flitsim_submit(flitsim_system_core(site->system, 0, 0), &look.access);
    assert_true(flitsim_task_wait(site->firmware->task, &look.over, NEVER));
    return flitsim_load_le64(look.access.data + 3);
}

static void check_stream(struct site *site, uint64_t protocol)
{
    set_up(site);
    run(site, protocol | ONE_LOOP | 3 << 20 | 2 << 16 | 1 << 8 | 2);
    assert_int_equal(get(site, 0x68), 1);
    for (uint64_t base = 0x1000; base <= 0x8000; base += 0x7000) {
        assert_int_equal(bytes_of(site, base), 0x00FFFFFEFFFFFE00);
        assert_int_equal(bytes_of(site, base + 0x40), 0);
        assert_int_equal(bytes_of(site, base + 0x80), 0x00FFFFFFFFFFFF00);
        assert_int_equal(bytes_of(site, base + 0x100), 0);
        assert_int_equal(bytes_of(site, base + 0x400), 0); /* P has wrapped */
        assert_int_equal(bytes_of(site, base + 0x480), 0x0000000100000100);
        assert_int_equal(bytes_of(site, base + 0x800), 0);
    }
}

SITE_TEST(a_stream_on_cxl_io_is_written_and_copied, CACHING)
{
    check_stream(site, ON_IO);
}

SITE_TEST(a_stream_on_cxl_cache_is_written_and_copied, CACHING)
{
    check_stream(site, ON_CACHE | UINT64_C(2) << 36);
}

SITE_TEST(a_producer_counts_its_iterations_in_eight_bits, CACHING)
{
    set_up(site);
    put(site, 0x08, 0x8003);
    put(site, 0x10, 1);
    run(site, ON_CACHE | BY_WR_INV | ONE_LOOP | 0x21 << 16 | 4);
    assert_int_equal(bytes_of(site, 0x1000), 0x0000001E00001E00);
    assert_int_equal(bytes_of(site, 0x8000), 0x20);
}

SITE_TEST(a_reserved_value_starts_nothing, CACHING)
{
    static const uint64_t configurations[] = {
        ON_IO | 3,
        UINT64_C(3) << 33 | 1,
        ON_CACHE | UINT64_C(8) << 36 | 1,
        ON_CACHE | UINT64_C(3) << 41 | 1,
        ON_CACHE | UINT64_C(3) << 44 | 1,
    };

    set_up(site);
    for (size_t i = 0; i < COUNT_OF(configurations); i++)
        run(site, ONE_LOOP | configurations[i]);
    assert_int_equal(get(site, 0x68), 0);
    assert_int_equal(bytes_of(site, 0x1000), 0);
}

/* With no stride, the third write replaces the other two. */
SITE_TEST(the_logs_hold_the_first_and_the_latest_mismatch, CACHING)
{
    set_up(site);
    put(site, 0x10, 0);
    put(site, 0x18, 0x123400);
    run(site, ON_IO | ONE_LOOP | 2 << 8 | 8 | 1);
    assert_int_equal(get(site, 0x40), 0x0012340200123400);
    assert_int_equal(get(site, 0x48), 0x0012340200123401);
    assert_int_equal(get(site, 0x50), 0x10004);
    assert_int_equal(peek(site, AT_DEVICE, RAS_UE_STATUS), 1 << 14);
}

/* Two lines are each written four times and read once, and then copied. */
SITE_TEST(the_counter_counts_the_chosen_accesses, CACHING)
{
    set_up(site);
    put(site, 0x60, 1 << 17 | 1 << 8 | 1);
    run(site, ON_CACHE | BY_WR_INV | ONE_LOOP | 3 << 20 | 1 << 8 | 2);
    assert_int_equal(get(site, 0x68), 10);
    put(site, 0x60, 1 << 17 | 2 << 8 | 1);
    run(site, ON_CACHE | BY_WR_INV | ONE_LOOP | 3 << 20 | 1 << 8 | 2);
    assert_int_equal(get(site, 0x68), 2);
}

SITE_TEST(an_address_that_no_message_can_carry_is_left_out, CACHING)
{
    set_up(site);
    put(site, 0x00, UINT64_MAX - 0x1000);
    run(site, ON_CACHE | ONE_LOOP | 1);
    assert_int_equal(get(site, 0x68), 1);
}

/* The site's clock would otherwise never run out. */
static void end_endless_run(struct site *site, unsigned trigger)
{
    set_up(site);
    run(site, UINT64_C(4) << 33 | UINT64_C(7) << 36 | 2 << 16 | 7 << 8 | 8 | 1);
    assert_true(get(site, 0x68) > 10);
    assert_true(site->device->test.is_running);
    if (trigger == BRIDGE_BUS_RESET)
        bounce_link(site, trigger);
    else
        flitsim_field_write(site->firmware, AT_DEVICE, trigger, 1);
    flitsim_firmware_delay(site->firmware, 100 * US);
    assert_false(site->device->test.is_running);
    assert_int_equal(flitsim_reg_get(&site->device->regs, RAS_UE_STATUS), 0);
}

SITE_TEST(a_hot_reset_ends_an_endless_run, CACHING)
{
    end_endless_run(site, BRIDGE_BUS_RESET);
}

SITE_TEST(an_flr_ends_an_endless_run, CACHING)
{
    end_endless_run(site, PCIE_START_FLR);
}

SITE_TEST(a_cxl_reset_ends_an_endless_run, CACHING)
{
    end_endless_run(site, CXLDEV_START_RESET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_on_cxl_io_is_written_and_copied),
        cmocka_unit_test(a_stream_on_cxl_cache_is_written_and_copied),
        cmocka_unit_test(a_producer_counts_its_iterations_in_eight_bits),
        cmocka_unit_test(a_reserved_value_starts_nothing),
        cmocka_unit_test(the_logs_hold_the_first_and_the_latest_mismatch),
        cmocka_unit_test(the_counter_counts_the_chosen_accesses),
        cmocka_unit_test(an_address_that_no_message_can_carry_is_left_out),
        cmocka_unit_test(a_hot_reset_ends_an_endless_run),
        cmocka_unit_test(an_flr_ends_an_endless_run),
        cmocka_unit_test(a_cxl_reset_ends_an_endless_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
