/* What the firmware sets, and how the registers govern the transactor and the link. */
#include "cxl/function/site.h"

static const struct io_settings *settings_of(const struct function *function)
{
    return &function->setup.transactor->settings;
}

SITE_TEST(the_boot_sets_what_both_ends_can_do,
          PAIR("max_payload: 512B, capacity: 3TiB",
               "type2, max_payload: 1KiB, max_read_request: 2KiB", ""))
{
    const struct io_settings *device = settings_of(site->device);
    const struct io_settings *root = settings_of(site->root);

    assert_int_equal(device->id, 0x0100);
    assert_true(device->bus_master && device->relaxed_ordering && device->no_snoop && device->ats);
    assert_int_equal(device->tag_bits, 10);
    assert_int_equal(device->max_payload_bytes, 512);
    assert_int_equal(root->max_payload_bytes, 512);
    assert_int_equal(device->max_read_bytes, 2048);
    assert_int_equal(root->memory_base, 0);
    assert_int_equal(root->memory_bytes, 3 * TIB + 16 * GIB);
    assert_int_equal(device->memory_bytes, 16 * GIB);
    assert_true(device->memory_base > root->memory_bytes && device->memory_base % (16 * GIB) == 0);
    assert_in_range(site->firmware->transactions, 50, 200);
}

SITE_TEST(each_control_reaches_the_transactor, DEVICE("type2"))
{
    const struct io_settings *settings = settings_of(site->device);
    uint16_t id = site->firmware->ends[AT_DEVICE].id;
    unsigned pcie = (unsigned)site->firmware->ends[AT_DEVICE].blocks[REGS_PCIE].address;

    flitsim_config_write(site->firmware, id, pcie + 0x28, 2, 0x0001);
    assert_false(settings->atomic_ops);
    assert_int_equal(settings->tag_bits, 8);
    assert_int_equal(settings->timeout_ps, 100 * US);
    flitsim_config_write(site->firmware, id, pcie + 0x28, 2, 0x0010);
    assert_int_equal(settings->timeout_ps, NEVER);
    flitsim_config_write(site->firmware, id, pcie + 0x08, 2, 0x5000);
    assert_false(settings->relaxed_ordering || settings->no_snoop);
    assert_int_equal(settings->tag_bits, 5);
    assert_int_equal(settings->max_payload_bytes, 128);
    assert_int_equal(settings->max_read_bytes, 4096);

    poke(site, AT_DEVICE, POWER_STATE, 3);
    assert_false(settings->bus_master);
    poke(site, AT_DEVICE, POWER_STATE, 0);
    assert_true(settings->bus_master);
    flitsim_config_write(site->firmware, id, 0x04, 2, 0);
    assert_false(settings->bus_master);
    assert_int_equal(settings->memory_bytes, 0);
    poke(site, AT_PORT, PCI_BUS_MASTER, 0);
    assert_int_equal(settings_of(site->root)->memory_bytes, 0);
}

SITE_TEST(flr_takes_the_addresses_and_configuring_gives_the_same_back, DEVICE("type2"))
{
    const struct io_settings *settings = settings_of(site->device);
    uint64_t base = settings->memory_base;

    poke(site, AT_DEVICE, PCIE_START_FLR, 1);
    assert_false(settings->bus_master || settings->ats);
    assert_int_equal(settings->max_payload_bytes, 256);
    assert_int_equal(peek(site, AT_DEVICE, CXLDEV_CACHE_ENABLE), 1);
    (void)peek(site, AT_DEVICE, HDM_COMMITTED);
    assert_int_equal(site->firmware->result, IO_UNSUPPORTED);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_true(settings->bus_master);
    assert_int_equal(settings->memory_base, base);
}

static void bounce_both_ways(struct site *site)
{
    static const unsigned fields[] = { BRIDGE_BUS_RESET, PCIE_LINK_DISABLE };

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        bounce_link(site, fields[i]);
        assert_int_equal(dw_at(site, AT_DEVICE, REGS_PCI, 0x04), 0x00100000);
        assert_int_equal(peek(site, AT_PORT, AER_UE_STATUS), 0);
        assert_true(flitsim_firmware_configure(site->firmware));
        assert_true(settings_of(site->device)->bus_master);
    }
}

TEST(a_root_port_can_reset_and_disable_its_link)
{
    run_on_site(DEVICE("pcie"), bounce_both_ways);
    run_on_site(DEVICE("type1"), bounce_both_ways);
    run_on_site(PAIR("version: 1.1", "type3", ""), bounce_both_ways);
    run_on_site(PAIR("version: 1.1", "pcie", ""), bounce_both_ways);
    run_on_site(PAIR("protocols: []", "type3", ""), bounce_both_ways);
}

/* Linux takes an I/O window whose registers are not zero for one that it must find room for. */
SITE_TEST(a_port_has_two_memory_windows_and_none_for_io, DEVICE("type3"))
{
    uint64_t low = 0xD0100000;

    poke(site, AT_DEVICE, PCI_BAR0, low);
    poke(site, AT_PORT, BRIDGE_MEMORY_BASE, 0xD00);
    poke(site, AT_PORT, BRIDGE_MEMORY_LIMIT, 0xD01);
    assert_int_equal(dw_at(site, AT_PORT, REGS_PCI, 0x1C), 0);
    assert_int_equal(dw_at(site, AT_PORT, REGS_PCI, 0x20), 0xD010D000);
    assert_int_equal(flitsim_mmio_read(site->firmware, low + 0x1000, 2), 1);

    poke(site, AT_PORT, BRIDGE_MEMORY_LIMIT, 0xD00);
    assert_int_equal(flitsim_mmio_read(site->firmware, low + 0x1000, 2), 0xFFFF);
}

SITE_TEST(a_cxl_link_ignores_a_masked_reset, DEVICE("type3"))
{
    poke(site, AT_PORT, CXLPORT_UNMASK_RESET, 0);
    poke(site, AT_PORT, BRIDGE_BUS_RESET, 1);
    assert_false(flitsim_firmware_await_link(site->firmware, false, MS));
}

SITE_TEST(link_status_follows_the_link, PAIR("", "type3", "lanes: 8"))
{
    assert_int_equal(dw_at(site, AT_PORT, REGS_PCIE, 0x10) >> 16, 0x2085);
    flitsim_link_degrade(site->system->links[0], 4, 16000000000);
    flitsim_firmware_delay(site->firmware, MS);
    assert_int_equal(dw_at(site, AT_PORT, REGS_PCIE, 0x10) >> 16, 0x6044);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_PCIE, 0x10) >> 16, 0x0044);
    poke(site, AT_PORT, PCIE_RETRAIN, 1);
    assert_int_equal(peek(site, AT_PORT, PCIE_TRAINING), 1);
    assert_true(flitsim_field_poll(site->firmware, AT_PORT, PCIE_TRAINING, 0, MS));
    assert_int_equal(site->system->links[0]->stats.retrains, 2);
}

SITE_TEST(aspm_lets_the_link_sleep, PAIR("", "type3", "l1_after: 10us"))
{
    const struct link *link = site->system->links[0];

    assert_int_equal(flitsim_link_state(link), LTSSM_L1);
    poke(site, AT_DEVICE, PCIE_ASPM_L1, 0);
    flitsim_firmware_delay(site->firmware, MS);
    assert_int_equal(flitsim_link_state(link), LTSSM_L0);
}

SITE_TEST(the_firmware_configures_a_device_that_comes_back, DEVICE("type3"))
{
    struct task *task = site->firmware->task;
    uint8_t byte = 0;

    flitsim_firmware_leave(site->firmware);
    /* Each cut comes later in the configuring that the last one set off. */
    for (uint64_t after_ps = 0; after_ps < 200 * US; after_ps += 1700 * NS) {
        flitsim_link_hold(site->system->links[0], HOLD_CUT, true);
        flitsim_task_sleep(task, US);
        flitsim_link_hold(site->system->links[0], HOLD_CUT, false);
        flitsim_task_sleep(task, after_ps);
    }
    flitsim_task_sleep(task, MS);
    flitsim_firmware_enter(site->firmware, task);
    assert_true(site->firmware->configured);
    assert_int_equal(touch(site, site->base, false, &byte), ACCESS_DONE);
    assert_int_equal(peek(site, AT_PORT, AER_UE_STATUS), 1 << 5);
}

SITE_TEST(the_security_policy_reaches_the_home_agent, DEVICE("type1"))
{
    const struct attachment *device = site->system->components[1].attachment;

    assert_int_equal(dw_at(site, AT_PORT, REGS_SECURITY, 0), 0);
    assert_false(device->socket->domain->wary);
    poke(site, AT_PORT, SECURITY_TRUST, 1);
    assert_int_equal(device->trust, TRUSTED_WITH_OWN_MEMORY);
    flitsim_function_reset(site->root, RESETS_LINK);
    assert_int_equal(device->trust, UNTRUSTED);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_int_equal(device->trust, TRUSTED);
}

static void note_start(void *part)
{
    ++*(unsigned *)part;
}

static void note_reset(void *part, bool clear_memory)
{
    *(unsigned *)part += clear_memory ? 100 : 10;
}

SITE_TEST(the_part_says_when_a_write_back_or_a_cxl_reset_is_over, DEVICE("type2"))
{
    unsigned calls = 0;

    site->device->hooks = (struct function_hooks){ .part = &calls,
                                                   .start_write_back = note_start,
                                                   .start_cxl_reset = note_reset };
    poke(site, AT_DEVICE, CXLDEV_DISABLE_CACHING, 1);
    poke(site, AT_DEVICE, CXLDEV_START_WRITE_BACK, 1);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_CXLDEV, 0x10), 0x80000001);
    flitsim_function_end_write_back(site->device);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_CXLDEV, 0x10), 0x80010001);

    poke(site, AT_DEVICE, CXLDEV_CLEAR_ON_RESET, 1);
    poke(site, AT_DEVICE, CXLDEV_START_RESET, 1);
    assert_false(flitsim_field_poll(site->firmware, AT_DEVICE, CXLDEV_RESET_DONE, 1, MS));
    flitsim_function_end_cxl_reset(site->device, true);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_CXLDEV, 0x10), 0x80040000);
    assert_int_equal(calls, 101);
    site->device->hooks = (struct function_hooks){ 0 };
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_boot_sets_what_both_ends_can_do),
        cmocka_unit_test(each_control_reaches_the_transactor),
        cmocka_unit_test(flr_takes_the_addresses_and_configuring_gives_the_same_back),
        cmocka_unit_test(a_root_port_can_reset_and_disable_its_link),
        cmocka_unit_test(a_port_has_two_memory_windows_and_none_for_io),
        cmocka_unit_test(a_cxl_link_ignores_a_masked_reset),
        cmocka_unit_test(link_status_follows_the_link),
        cmocka_unit_test(aspm_lets_the_link_sleep),
        cmocka_unit_test(the_firmware_configures_a_device_that_comes_back),
        cmocka_unit_test(the_security_policy_reaches_the_home_agent),
        cmocka_unit_test(the_part_says_when_a_write_back_or_a_cxl_reset_is_over),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
