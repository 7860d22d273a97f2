/* The decoders and Mem_Enable govern CXL.mem. */
#include "cxl/function/site.h"

#define STORED 0x5AU

static void store(const struct site *site, uint64_t address)
{
    uint8_t byte = STORED;

    assert_int_equal(touch(site, address, true, &byte), ACCESS_DONE);
}

static void assert_load(const struct site *site, uint64_t address, enum access_result result)
{
    uint8_t byte = 0;

    assert_int_equal(touch(site, address, false, &byte), result);
    if (result != ACCESS_UNREACHABLE)
        assert_int_equal(byte, result == ACCESS_DONE ? STORED : 0xFF);
}

/* The device completes a write that it does not decode, and drops it. */
static void assert_gates_device(const struct site *site, unsigned field)
{
    uint8_t other = 0x11;

    store(site, site->base);
    poke(site, AT_DEVICE, field, 0);
    assert_load(site, site->base, ACCESS_POISONED);
    assert_int_equal(touch(site, site->base, true, &other), ACCESS_DONE);
    poke(site, AT_DEVICE, field, 1);
    assert_load(site, site->base, ACCESS_DONE);
}

static void check_gates(struct site *site)
{
    assert_gates_device(site, CXLDEV_MEM_ENABLE);
    if (flitsim_has_block(site->firmware, AT_DEVICE, REGS_HDM))
        assert_gates_device(site, HDM_COMMIT);

    uint64_t flits = site->root->setup.port->stats.flits;
    uint8_t byte = 0;

    flitsim_firmware_take_offline(site->firmware);
    assert_int_not_equal(touch(site, site->base, false, &byte), ACCESS_DONE);
    assert_in_range(site->root->setup.port->stats.flits, flits, flits + 1); /* an acknowledgment */
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_load(site, site->base, ACCESS_DONE);
}

TEST(what_is_not_committed_or_not_enabled_routes_nothing)
{
    run_on_site(DEVICE("type3"), check_gates);
    run_on_site(DEVICE("type3, version: 1.1"), check_gates);
    run_on_site(PAIR("version: 1.1", "type3", ""), check_gates);
    run_on_site(DEVICE("type2"), check_gates);
}

SITE_TEST(a_device_serves_the_base_that_was_committed, DEVICE("type3, capacity: 1GiB"))
{
    store(site, site->base);
    poke(site, AT_DEVICE, HDM_BASE, site->base / (256 * MIB) + 1);
    assert_load(site, site->base, ACCESS_DONE);
    poke(site, AT_DEVICE, HDM_COMMIT, 0);
    poke(site, AT_DEVICE, HDM_COMMIT, 1);
    assert_load(site, site->base, ACCESS_POISONED);
    assert_load(site, site->base + 256 * MIB, ACCESS_DONE);
}

SITE_TEST(a_decoder_refuses_what_it_cannot_do, DEVICE("type3"))
{
    static const struct {
        unsigned field;
        uint64_t value;
    } mistakes[] = { { HDM_WAYS, 5 },
                     { HDM_GRANULARITY, 7 },
                     { HDM_SIZE, 0xFFFFFFFFF },
                     { HDM_TARGETS, UINT64_C(1) << 52 } };

    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        poke(site, AT_DEVICE, HDM_COMMIT, 0);
        poke(site, AT_DEVICE, mistakes[i].field, mistakes[i].value);
        poke(site, AT_DEVICE, HDM_COMMIT, 1);
        assert_int_equal(dw_at(site, AT_DEVICE, REGS_HDM, 0x20) >> 10 & 3, 2);
        assert_load(site, site->base, ACCESS_POISONED);
        assert_true(flitsim_firmware_configure(site->firmware));
        store(site, site->base);
    }
}

/* Sizes and places count 256 MiB, and `base` is from the site's. */
struct setting {
    unsigned base;
    unsigned size;
    unsigned ways;
    unsigned skip;
};

static void program(const struct site *site, unsigned index, struct setting wanted)
{
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_COMMIT, index), 0);
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_BASE, index),
         site->base / (256 * MIB) + wanted.base);
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_SIZE, index), wanted.size);
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_GRANULARITY, index), 0);
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_WAYS, index), flitsim_hdm_ways_code(wanted.ways));
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_TARGETS, index), wanted.skip * 256 * MIB);
    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_COMMIT, index), 1);
    assert_int_equal(peek(site, AT_DEVICE, flitsim_reg_copy(HDM_COMMITTED, index)), 1);
}

static void assert_lands(const struct site *site, uint64_t offset, uint64_t device_address)
{
    struct store *contents = &site->system->components[1].type3->store;
    uint8_t line[LINE_BYTES];

    (void)flitsim_store_read(contents, device_address, line);
    assert_int_equal(line[0], 0);
    store(site, site->base + offset);
    (void)flitsim_store_read(contents, device_address, line);
    assert_int_equal(line[0], STORED);
    assert_load(site, site->base + offset, ACCESS_DONE);
}

SITE_TEST(each_decoder_goes_on_where_the_last_ends, DEVICE("type3, capacity: 2GiB"))
{
    program(site, 0, (struct setting){ .base = 0, .size = 1, .ways = 1, .skip = 1 });
    program(site, 1, (struct setting){ .base = 2, .size = 2, .ways = 2 });
    program(site, 2, (struct setting){ .base = 4, .size = 1, .ways = 1, .skip = 2 });
    program(site, 3, (struct setting){ .base = 5, .size = 3, .ways = 1, .skip = 1 });
    assert_lands(site, 0x40, 0x10000040);
    assert_lands(site, 0x20000440, 0x20000240);
    assert_lands(site, 0x40000080, 0x50000080);
    assert_lands(site, 0x5FFFFFC0, 0x7FFFFFC0);
    assert_load(site, site->base + 0x10000000, ACCESS_POISONED); /* between two */
    assert_load(site, site->base + 0x60000000, ACCESS_POISONED); /* beyond the capacity */

    poke(site, AT_DEVICE, flitsim_reg_copy(HDM_COMMIT, 3), 0);
    assert_load(site, site->base + 0x5FFFFFC0, ACCESS_POISONED);
    assert_load(site, site->base + 0x40000080, ACCESS_DONE);
}

SITE_TEST(a_port_routes_without_decoder_enable, DEVICE("type3"))
{
    store(site, site->base);
    poke(site, AT_PORT, HDM_ENABLE, 0);
    assert_load(site, site->base, ACCESS_DONE);
}

SITE_TEST(locks_hold_until_the_link_is_reset, DEVICE("type3"))
{
    store(site, site->base);
    poke(site, AT_DEVICE, HDM_LOCK_ON_COMMIT, 1);
    poke(site, AT_DEVICE, CXLDEV_LOCK, 1);
    poke(site, AT_DEVICE, CXLDEV_LOCK, 0);
    poke(site, AT_DEVICE, HDM_COMMIT, 0);
    poke(site, AT_DEVICE, CXLDEV_MEM_ENABLE, 0);
    assert_load(site, site->base, ACCESS_DONE);

    poke(site, AT_DEVICE, CXLDEV_START_RESET, 1);
    assert_int_equal(peek(site, AT_DEVICE, CXLDEV_RESET_DONE), 1);
    assert_int_equal(peek(site, AT_DEVICE, HDM_COMMITTED), 1);
    assert_load(site, site->base, ACCESS_DONE);

    bounce_link(site, BRIDGE_BUS_RESET);
    assert_int_equal(peek(site, AT_DEVICE, CXLDEV_LOCK), 0);
    assert_load(site, site->base, ACCESS_UNREACHABLE);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_load(site, site->base, ACCESS_DONE);
}

SITE_TEST(flr_leaves_memory_in_service_and_cxl_reset_does_not, DEVICE("type3"))
{
    store(site, site->base);
    poke(site, AT_DEVICE, PCIE_START_FLR, 1);
    assert_load(site, site->base, ACCESS_DONE);
    assert_true(flitsim_firmware_configure(site->firmware));
    poke(site, AT_DEVICE, CXLDEV_START_RESET, 1);
    assert_load(site, site->base, ACCESS_POISONED);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_load(site, site->base, ACCESS_DONE);
}

SITE_TEST(each_way_of_a_set_has_its_own_decoders,
          "components: {cpu: {kind: host}, m: {kind: type3, count: 3, capacity: 1GiB}}\n"
          "links: {slot: {ends: [cpu, m]}}\n"
          "regions: {set: {devices: [m], granularity: 512B}}\n")
{
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_HDM, 0x20), 0x1681);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_HDM, 0x18), 0xC0000000);
    store(site, site->base + 512);
    flitsim_firmware_take_offline(site->firmware);
    assert_load(site, site->base + 3 * 512, ACCESS_UNREACHABLE);
    assert_load(site, site->base + 512, ACCESS_DONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_committed_or_not_enabled_routes_nothing),
        cmocka_unit_test(a_device_serves_the_base_that_was_committed),
        cmocka_unit_test(a_decoder_refuses_what_it_cannot_do),
        cmocka_unit_test(each_decoder_goes_on_where_the_last_ends),
        cmocka_unit_test(a_port_routes_without_decoder_enable),
        cmocka_unit_test(locks_hold_until_the_link_is_reset),
        cmocka_unit_test(flr_leaves_memory_in_service_and_cxl_reset_does_not),
        cmocka_unit_test(each_way_of_a_set_has_its_own_decoders),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
