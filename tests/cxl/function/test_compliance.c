/* The test DVSEC and the compliance DOE, by offsets and values typed from CXL 2.0 section 14.16. */
#include "cxl/function/site.h"

static uint64_t open_registers(const struct site *site)
{
    uint64_t base = site->firmware->ends[AT_DEVICE].test_base;

    poke(site, AT_DEVICE, TESTCAP_BASE, base);
    return base;
}

/* Returns the third DW of the response, which stays in `object`. */
static uint64_t ask(const struct site *site, struct doe_object *object, uint64_t dws, uint64_t body)
{
    *object = (struct doe_object){ { dws << 32 | 0x1E98, body } };
    assert_true(flitsim_exchange_object(site->firmware, object));
    return object->bits[1] & UINT32_MAX;
}

SITE_TEST(the_dvsec_tells_what_can_be_tested, DEVICE("type1, version: 1.1, cache: {size: 64KiB}"))
{
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x04), 0x02201E98);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x08), 0x0A);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x0C) & 0xFF07FFFF, 0x9007FFFF);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x10), 0x4000 | 64);
    poke(site, AT_DEVICE, TESTCAP_BASE, UINT64_MAX);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x14), 0xFFFFFF04);
}

SITE_TEST(the_lock_freezes_the_algorithm_and_the_doe, DEVICE("type3"))
{
    uint64_t base = open_registers(site);
    struct doe_object object;

    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x0C) & 0x7FFFF, 0xF);
    poke(site, AT_DEVICE, TESTCAP_LOCK, 1);
    poke(site, AT_DEVICE, TESTCAP_LOCK, 0);
    flitsim_mmio_write(site->firmware, base + 0x30, 8, UINT64_MAX);
    assert_int_equal(flitsim_mmio_read(site->firmware, base + 0x30, 8), 0x7EFFFFFFFF08);
    assert_int_equal(ask(site, &object, 3, 2), 0x01040102);
}

SITE_TEST(the_counter_counts_nanoseconds, DEVICE("type3"))
{
    uint64_t base = open_registers(site);

    flitsim_firmware_delay(site->firmware, 50 * US);
    flitsim_mmio_write(site->firmware, base + 0x60, 4, 1U << 17);
    flitsim_firmware_delay(site->firmware, 10 * US);
    assert_in_range(flitsim_mmio_read(site->firmware, base + 0x68, 8), 9900, 10100);
}

SITE_TEST(the_doe_tells_what_it_can_do, DEVICE("type2, cache: {size: 64KiB}"))
{
    struct doe_object object = { { UINT64_C(3) << 32 | 1, 2 } };

    assert_true(flitsim_exchange_object(site->firmware, &object));
    assert_int_equal(object.bits[1] & UINT32_MAX, 0x1E98);
    assert_int_equal(ask(site, &object, 3, 0), 0x00140100);
    assert_int_equal(object.bits[1] >> 32 & 0x23F, 0x23F);
    assert_int_equal(ask(site, &object, 3, 1), 0xFF0C0101);
    assert_int_equal(object.bits[1] >> 48, 64);
    assert_int_equal(object.bits[2] & 0xFF, 1);
    assert_int_equal(ask(site, &object, 3, 0x77), 0x03040177);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dvsec_tells_what_can_be_tested),
        cmocka_unit_test(the_lock_freezes_the_algorithm_and_the_doe),
        cmocka_unit_test(the_counter_counts_nanoseconds),
        cmocka_unit_test(the_doe_tells_what_it_can_do),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
