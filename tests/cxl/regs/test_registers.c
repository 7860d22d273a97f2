/* The table of fields, and its rules. Offsets and masks are typed from the specifications. */
#include "support/test.h"

#include "cxl/regs/layout.h"

#define ALL_BYTES 0xFU

static struct reg_file fresh(void)
{
    struct reg_file file;

    flitsim_regs_init(&file);
    return file;
}

TEST(no_two_fields_share_a_bit)
{
    struct reg_file file = { 0 };
    size_t count = 0;

    for (unsigned field = 0; (field = flitsim_reg_row(count)) != 0; count++) {
        assert_int_equal(flitsim_reg_get(&file, field), 0);
        flitsim_reg_set(&file, field, flitsim_ones(FIELD_WIDTH(field)));
    }
    assert_true(count > 200);
    assert_true(sizeof(file) < 3072);
}

TEST(each_register_has_its_default_and_takes_only_its_writable_bits)
{
    static const struct {
        enum reg_block block;
        unsigned offset;
        uint32_t initial, after_ones, after_zeros;
    } rows[] = {
        { REGS_PCI, 0x04, 0x00100000, 0x00100546, 0x00100000 },
        { REGS_PCIE, 0x08, 0x00002810, 0x0000F9FF, 0 },
        { REGS_PCIE, 0x28, 0, 0x0000105F, 0 },
        { REGS_AER, 0x08, 0x00400000, 0x005FF030, 0 },
        { REGS_AER, 0x0C, 0x00462030, 0x005FF030, 0 },
        { REGS_AER, 0x14, 0x00006000, 0x000071C1, 0 },
        { REGS_ATSCAP, 0x04, 0x00000020, 0x801F0020, 0x00000020 },
        { REGS_VECTOR, 0x30, 0, 0xFFFFFFFC, 0 },
        { REGS_VECTOR, 0xFC, 1, 1, 0 },
        { REGS_CXLDEV, 0x0C, 0x00000002, 0x00004FFF, 0x00000002 },
        { REGS_CXLDEV, 0x10, 0, 0x0000000F, 0 },
        { REGS_CXLDEV, 0x24, 0, 0xF0000000, 0 },
        { REGS_CXLPORT, 0x20, 0, 0xFFFFE001, 0 },
        { REGS_PORTGPF, 0x0C, 0, 0x0F0F0F0F, 0 },
        { REGS_RAS, 0x04, 0x0001CFFF, 0x0001CFFF, 0 },
        { REGS_RAS, 0x08, 0x0001CFFF, 0x0001CFFF, 0 },
        { REGS_RAS, 0x10, 0x0000007F, 0x0000007F, 0 },
        { REGS_RAS, 0x14, 0x00002000, 0x00002000, 0 },
        { REGS_DECODER, 0x00, 0, 0xF0000000, 0 },
        { REGS_DECODER, 0x0C, 0, 0xFFFFFFFF, 0 },
        { REGS_DECODER, 0x10, 0, 0x000013FF, 0 },
        { REGS_MBOX, 0x00, 0x0000006B, 0x0000006B, 0x0000006B },
        { REGS_MBOX, 0x0C, 0, 0x0000001F, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct reg_file file = fresh();

        assert_int_equal(flitsim_regs_read(&file, rows[i].block, rows[i].offset), rows[i].initial);
        flitsim_regs_write(&file, rows[i].block, rows[i].offset, UINT32_MAX, ALL_BYTES);
        assert_int_equal(flitsim_regs_read(&file, rows[i].block, rows[i].offset),
                         rows[i].after_ones);
        flitsim_regs_write(&file, rows[i].block, rows[i].offset, 0, ALL_BYTES);
        assert_int_equal(flitsim_regs_read(&file, rows[i].block, rows[i].offset),
                         rows[i].after_zeros);
    }
}

TEST(a_one_clears_a_status_bit_in_an_enabled_byte)
{
    struct reg_file file = fresh();

    flitsim_reg_set(&file, RAS_UE_STATUS, 0x4481);
    flitsim_regs_write(&file, REGS_RAS, 0, 0, ALL_BYTES);
    assert_int_equal(flitsim_regs_read(&file, REGS_RAS, 0), 0x4481);
    flitsim_regs_write(&file, REGS_RAS, 0, 0x04FF, 0x2);
    assert_int_equal(flitsim_regs_read(&file, REGS_RAS, 0), 0x4081);
    assert_int_equal(flitsim_regs_acting_bits(REGS_CXLDEV, 0x0C), 0x40000000);
}

TEST(a_lock_freezes_only_the_lockable_fields)
{
    struct reg_file file = fresh();

    flitsim_regs_lock(&file, REGS_CXLDEV, 0, true);
    flitsim_regs_write(&file, REGS_CXLDEV, 0x0C, 0x4005, ALL_BYTES);
    flitsim_regs_write(&file, REGS_CXLDEV, 0x10, 1, ALL_BYTES);
    flitsim_regs_write(&file, REGS_DECODER, 0x04, 7, ALL_BYTES);
    assert_int_equal(flitsim_regs_read(&file, REGS_CXLDEV, 0x0C), 2);
    assert_int_equal(flitsim_regs_read(&file, REGS_CXLDEV, 0x10), 1);
    assert_int_equal(flitsim_regs_read(&file, REGS_DECODER, 0x04), 7);
}

TEST(each_reset_keeps_what_it_must)
{
    /* Whether a field outlives FLR, CXL Reset, a hot or warm reset, and a cold one. */
    static const struct {
        unsigned field;
        const char *kept;
    } rows[] = {
        { PCI_BUS_MASTER, "-k--" },    { PCIE_MAX_PAYLOAD, "kk--" },
        { MSIX_ENABLE, "-k--" },       { AER_UE_STATUS, "kkk-" },
        { RAS_CE_STATUS, "kkk-" },     { CXLDEV_VIRAL, "kkk-" },
        { HDM_COMMIT, "k---" },        { CXLDEV_DISABLE_CACHING, "k---" },
        { CXLDEV_MEM_ENABLE, "kk--" }, /* which is locked */
        { ARBMUX_IO_WEIGHT, "kk--" },  { SERIAL_NUMBER, "kkkk" },
    };

    for (enum reset_strength strength = 0; strength <= RESETS_POWER; strength++) {
        struct reg_file file = fresh();

        for (size_t i = 0; i < COUNT_OF(rows); i++)
            flitsim_reg_set(&file, rows[i].field, 1);
        flitsim_regs_lock(&file, REGS_CXLDEV, 0, true);
        flitsim_regs_reset(&file, strength);
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            assert_int_equal(flitsim_reg_get(&file, rows[i].field), rows[i].kept[strength] == 'k');
        assert_int_equal(file.locked[REGS_CXLDEV] != 0, strength < RESETS_LINK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_fields_share_a_bit),
        cmocka_unit_test(each_register_has_its_default_and_takes_only_its_writable_bits),
        cmocka_unit_test(a_one_clears_a_status_bit_in_an_enabled_byte),
        cmocka_unit_test(a_lock_freezes_only_the_lockable_fields),
        cmocka_unit_test(each_reset_keeps_what_it_must),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
