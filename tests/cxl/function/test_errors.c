/* AER, the RAS registers, the messages to the root port, and viral. */
#include "cxl/function/site.h"

static uint32_t root_status(const struct site *site)
{
    flitsim_firmware_delay(site->firmware, US);
    return dw_at(site, AT_PORT, REGS_AER, 0x30);
}

SITE_TEST(a_read_of_nothing_is_an_advisory_error, DEVICE("pcie"))
{
    uint64_t address = site->firmware->window_base + site->firmware->window_bytes - 4;

    assert_int_equal(flitsim_mmio_read(site->firmware, address, 4), UINT32_MAX);
    assert_int_equal(site->firmware->result, IO_UNSUPPORTED);
    site->firmware->result = IO_DONE;
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x04), 1 << 20);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x10), 1 << 13);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x18), 20);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x1C) & 0xFF0003FF, 0x20000001);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x24), address >> 32);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x28), (uint32_t)address);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_PCIE, 0x08) >> 16, 0x9);
    assert_int_equal(root_status(site), 0);
}

static void count_error(void *software, enum error_class class, uint16_t source)
{
    assert_int_equal(class, CLASS_NONFATAL);
    assert_int_equal(source, 0x0100);
    ++*(unsigned *)software;
}

SITE_TEST(a_write_to_nothing_is_reported_once_until_it_is_cleared, DEVICE("pcie"))
{
    uint64_t address = site->firmware->window_base + site->firmware->window_bytes - 4;
    unsigned heard = 0;

    site->firmware->handlers =
        (struct firmware_handlers){ .software = &heard, .error = count_error };
    flitsim_mmio_write(site->firmware, address, 4, 0);
    flitsim_mmio_write(site->firmware, address - 4, 4, 0);
    assert_int_equal(root_status(site), 0x24);
    assert_int_equal(dw_at(site, AT_PORT, REGS_AER, 0x34), 0x01000000);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x28), (uint32_t)address);
    assert_int_equal(heard, 1);

    poke(site, AT_DEVICE, AER_UE_STATUS, 1 << 20);
    flitsim_mmio_write(site->firmware, address - 4, 4, 0);
    assert_int_equal(root_status(site), 0x2C);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x28), (uint32_t)address - 4);
    assert_int_equal(heard, 2);

    poke(site, AT_DEVICE, AER_UE_STATUS, 1 << 20);
    poke(site, AT_DEVICE, AER_UE_MASK, 1 << 20);
    flitsim_mmio_write(site->firmware, address, 4, 0);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x04), 1 << 20);
    assert_int_equal(heard, 2);
}

SITE_TEST(poison_is_correctable_unless_software_says_otherwise, DEVICE("type3"))
{
    flitsim_function_log(site->device, RAS_MEM_POISON, NULL);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x0C), 1 << 5);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x10), 1 << 14);
    assert_int_equal(root_status(site), 0x01);

    poke(site, AT_DEVICE, RAS_POISON_CORRECTABLE, 0);
    poke(site, AT_DEVICE, RAS_FATAL, 0);
    flitsim_function_log(site->device, RAS_MEM_POISON, (const uint64_t[]){ 0x1234, 0 });
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x00), 1 << 10);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x14), 10);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x18), 0x1234);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_AER, 0x04), 1 << 22);
    assert_int_equal(root_status(site), 0x25);
    assert_int_equal(peek(site, AT_PORT, CXLPORT_VIRAL), 0);
}

SITE_TEST(a_fatal_error_goes_viral_and_its_logs_last_until_power_goes, DEVICE("type3"))
{
    flitsim_function_log(site->device, RAS_INTERNAL, NULL);
    assert_int_equal(root_status(site), 0x55); /* the link signals viral by a CRC error */
    assert_int_equal(dw_at(site, AT_PORT, REGS_CXLPORT, 0x08) >> 16, 1 << 14 | 1);

    bounce_link(site, BRIDGE_BUS_RESET);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_false(site->device->viral);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_CXLDEV, 0x0C) >> 16, 1 << 14);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x00), 1 << 14);

    flitsim_function_reset(site->device, RESETS_POWER);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_CXLDEV, 0x0C) >> 16, 0);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x00), 0);
}

SITE_TEST(ide_shows_its_mode_and_its_error, PAIR("", "type3", "ide: containment"))
{
    uint8_t byte = 0;

    assert_int_equal(dw_at(site, AT_DEVICE, REGS_IDE, 0x00), 7);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_IDE, 0x08), 0x11);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_IDE, 0x10), 16);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_IDE, 0x1C), 2);

    flitsim_port_inject(site->device->setup.port, ALTERED_FLIT, 1);
    assert_int_equal(touch(site, site->base, false, &byte), ACCESS_UNREACHABLE);
    assert_int_equal(dw_at(site, AT_PORT, REGS_IDE, 0x08), 0x04);
    assert_int_equal(dw_at(site, AT_PORT, REGS_IDE, 0x0C), 1);
    assert_int_equal(dw_at(site, AT_PORT, REGS_RAS, 0x00), 1 << 16);

    bounce_link(site, BRIDGE_BUS_RESET);
    assert_int_equal(dw_at(site, AT_PORT, REGS_IDE, 0x08), 0x11);
    assert_int_equal(dw_at(site, AT_PORT, REGS_IDE, 0x0C), 1);
    poke(site, AT_PORT, IDE_RECEIVE_ERROR, 1);
    assert_int_equal(dw_at(site, AT_PORT, REGS_IDE, 0x0C), 0);
}

SITE_TEST(viral_needs_its_enable, DEVICE("type3"))
{
    poke(site, AT_DEVICE, CXLDEV_VIRAL_ENABLE, 0);
    flitsim_function_log(site->device, RAS_INTERNAL, NULL);
    assert_int_equal(root_status(site), 0x54);
    assert_int_equal(peek(site, AT_DEVICE, CXLDEV_VIRAL), 0);
    assert_int_equal(peek(site, AT_PORT, CXLPORT_VIRAL), 0);
}

SITE_TEST(the_link_reports_its_errors, DEVICE("type3"))
{
    uint8_t byte = 0;

    flitsim_port_inject(site->root->setup.port, BAD_ID_BYTE, 1);
    flitsim_port_inject(site->root->setup.port, BAD_CRC, 1);
    assert_int_equal(touch(site, site->base, false, &byte), ACCESS_DONE);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_FLEXBUS, 0x0C) >> 24, 1);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_RAS, 0x0C), 1 << 2 | 1 << 6);
    assert_int_equal(root_status(site), 0x01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_of_nothing_is_an_advisory_error),
        cmocka_unit_test(a_write_to_nothing_is_reported_once_until_it_is_cleared),
        cmocka_unit_test(poison_is_correctable_unless_software_says_otherwise),
        cmocka_unit_test(a_fatal_error_goes_viral_and_its_logs_last_until_power_goes),
        cmocka_unit_test(ide_shows_its_mode_and_its_error),
        cmocka_unit_test(viral_needs_its_enable),
        cmocka_unit_test(the_link_reports_its_errors),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
