/* Where software finds the registers, by offsets and values typed from the specification. */
#include "cxl/function/site.h"

static void assert_dws(const struct site *site, enum reg_block block, unsigned offset,
                       const uint32_t *expected, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(dw_at(site, AT_DEVICE, block, offset + 4 * i), expected[i]);
}

#define ASSERT_DWS(block, offset, ...)                                 \
    assert_dws(site, block, offset, (const uint32_t[]){ __VA_ARGS__ }, \
               COUNT_OF(((const uint32_t[]){ __VA_ARGS__ })))

static uint32_t mmio(const struct site *site, uint64_t address)
{
    return (uint32_t)flitsim_mmio_read(site->firmware, address, DW_BYTES);
}

/* The figures are those of a real 16 GiB device, in pciutils' tests/cap-dvsec-cxl. Ours adds CXL
 * Reset (0C80h) to its capabilities, enables viral, and has trained as CXL 2.0 (20h). */
SITE_TEST(the_dvsecs_are_those_of_a_real_type_3_device, DEVICE("type3, capacity: 16GiB"))
{
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_PCI, 0x08) >> 8, 0x050210);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_CXLDEV, 0) & 0xFFFFF, 0x10023);
    ASSERT_DWS(REGS_CXLDEV, 0x04, 0x03811E98, 0x401E0000 | 0x8C800000, 0x0006 | 0x4000);
    ASSERT_DWS(REGS_CXLDEV, 0x14, 0, 4, 3);
    ASSERT_DWS(REGS_FLEXBUS, 0x04, 0x01411E98, 0x00260007, 0x00060026 | 0x00200000);
    ASSERT_DWS(REGS_LOCATOR, 0x08, 8, 0x00000100, 0, 0x00010300, 0);
    ASSERT_DWS(REGS_DEVGPF, 0x04, 0x01001E98, 5);
    assert_int_equal(dw_at(site, AT_PORT, REGS_CXLPORT, 0x04), 0x02801E98);
    assert_int_equal(dw_at(site, AT_PORT, REGS_PORTGPF, 0x08), 4);
}

SITE_TEST(the_arrays_behind_bar0_lead_to_their_blocks, DEVICE("type3"))
{
    uint64_t cachemem = site->firmware->ends[AT_DEVICE].bar0 + 0x1000;
    uint64_t device = site->firmware->ends[AT_DEVICE].bar0 + 0x10000;

    assert_int_equal(mmio(site, cachemem), 0x03110001);
    assert_int_equal(mmio(site, cachemem + 4) & 0xFFFFF, 0x20002);
    assert_int_equal(mmio(site, cachemem + 8) & 0xFFFF, 4);
    assert_int_equal(mmio(site, cachemem + 12) & 0xFFFF, 5);

    uint64_t hdm = cachemem + (mmio(site, cachemem + 12) >> 20);

    assert_int_equal(mmio(site, hdm + 0x04), 2);
    assert_int_equal(flitsim_mmio_read(site->firmware, hdm + 0x10, 8), 64 * GIB);
    assert_int_equal(flitsim_mmio_read(site->firmware, hdm + 0x18, 8), 64 * GIB);
    assert_int_equal(mmio(site, hdm + 0x20), 0x1600);

    assert_int_equal(flitsim_mmio_read(site->firmware, device, 8), 0x300010000);
    assert_int_equal(mmio(site, device + 0x10), 0x10001);
    assert_int_equal(mmio(site, device + 0x20), 0x10002);
    assert_int_equal(mmio(site, device + 0x28), 0x20 + 2048);
    assert_int_equal(mmio(site, device + 0x30), 0x14000);
    assert_int_equal(mmio(site, device + mmio(site, device + 0x34)), 0x14);
}

SITE_TEST(the_link_registers_show_the_link,
          PAIR("", "type3", "credits: 100, retry_buffer: 64, io_weight: 3, cachemem_weight: 9"))
{
    for (enum link_end end = AT_PORT; end <= AT_DEVICE; end++) {
        assert_int_equal(mmio(site, site->firmware->ends[end].bar0 + 0xE180), 0x30);
        assert_int_equal(mmio(site, site->firmware->ends[end].bar0 + 0xE1C0), 0x90);
        assert_int_equal(dw_at(site, end, REGS_LL, 0x00), 0x3F3F22);
        assert_int_equal(dw_at(site, end, REGS_LL, 0x08) >> 3 & 3, 3);
        assert_int_equal(dw_at(site, end, REGS_LL, 0x24) >> 8, 100);
    }
}

static void check_restricted(struct site *site)
{
    uint64_t rcrb = site->firmware->ends[AT_PORT].rcrb;

    assert_int_equal(rcrb % 8192, 0);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_PCIE, 0) >> 20 & 0xF, 9);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_PCIE, 0x10), 0);
    for (uint64_t base = rcrb; base < rcrb + 8192; base += 4096) {
        uint64_t membar0 = flitsim_mmio_read(site->firmware, base + 0x10, 8) & ~UINT64_C(0xF);

        assert_int_equal(mmio(site, base) >> 20, 0x100);
        assert_int_equal(mmio(site, base + 0x108) & 0xFFFF, 7);
        assert_int_equal(mmio(site, base + 0x10C) >> 16, 0x0006);
        assert_int_equal(mmio(site, base + 0x50) >> 16 & 0x3FF, 0x105);
        assert_true(membar0 >= rcrb + 8192 || membar0 + 65536 <= rcrb);
        assert_int_equal(mmio(site, membar0 + 0x1000) & 0xFFFFFF, 0x110001);
    }
    assert_true(flitsim_firmware_is_well(site->firmware));
}

TEST(a_1_1_link_has_its_registers_in_two_rcrbs)
{
    run_on_site(PAIR("version: 1.1", "type3", ""), check_restricted);
    run_on_site(PAIR("", "type3, version: 1.1", ""), check_restricted);
    run_on_site(PAIR("version: 1.1", "type3, version: 1.1", ""), check_restricted);
}

SITE_TEST(a_1_1_device_has_the_first_revisions, DEVICE("type1, version: 1.1"))
{
    ASSERT_DWS(REGS_CXLDEV, 0x04, 0x03801E98, 0x40030000, 0x4003);
    ASSERT_DWS(REGS_FLEXBUS, 0x04, 0x01001E98);
    assert_false(flitsim_has_block(site->firmware, AT_DEVICE, REGS_LOCATOR));
    assert_false(flitsim_has_block(site->firmware, AT_DEVICE, REGS_DOE));
}

SITE_TEST(a_bar_tells_its_size, DEVICE("type2, capacity: 3GiB"))
{
    poke(site, AT_DEVICE, PCI_MEMORY_ENABLE, 0);
    poke(site, AT_DEVICE, PCI_BAR0, UINT64_MAX);
    poke(site, AT_DEVICE, ENDPOINT_BAR2, UINT64_MAX);
    ASSERT_DWS(REGS_PCI, 0x10, 0xFFFE000C, 0xFFFFFFFF, 0x0000000C, 0xFFFFFFFF, 0, 0);
}

/* Software may write anything anywhere. A hot reset then brings all back. */
static void scribble(struct site *site)
{
    struct firmware *firmware = site->firmware;
    struct random random = flitsim_random_stream(1, "software", "scribble");

    for (unsigned round = 0; round < 20; round++) {
        for (unsigned i = 0; i < 200; i++) {
            enum reg_block block = (enum reg_block)flitsim_random_below(&random, REG_BLOCK_COUNT);
            struct block_place place = firmware->ends[AT_DEVICE].blocks[block];
            uint64_t at = place.address + flitsim_random_below(&random, 0x60) / 4 * 4;
            uint32_t value = (uint32_t)flitsim_random_next(&random);

            if (place.space == BLOCK_IN_MEMORY)
                flitsim_mmio_write(firmware, at, 4, value);
            else if (place.space == BLOCK_IN_CONFIG)
                flitsim_config_write(firmware, firmware->ends[AT_DEVICE].id, (unsigned)at, 4,
                                     value);
            firmware->result = IO_DONE;
        }
        bounce_link(site, BRIDGE_BUS_RESET);
        assert_true(flitsim_firmware_configure(firmware));
    }
}

TEST(random_writes_break_nothing_for_good)
{
    run_on_site(DEVICE("type3"), scribble);
    run_on_site(DEVICE("type2"), scribble);
    run_on_site(DEVICE("type1, version: 1.1"), scribble);
    run_on_site(DEVICE("pcie"), scribble);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dvsecs_are_those_of_a_real_type_3_device),
        cmocka_unit_test(the_arrays_behind_bar0_lead_to_their_blocks),
        cmocka_unit_test(the_link_registers_show_the_link),
        cmocka_unit_test(a_1_1_link_has_its_registers_in_two_rcrbs),
        cmocka_unit_test(a_1_1_device_has_the_first_revisions),
        cmocka_unit_test(a_bar_tells_its_size),
        cmocka_unit_test(random_writes_break_nothing_for_good),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
