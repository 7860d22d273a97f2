/* The mailbox, interrupts and DOE, through their registers. */
#include "cxl/function/site.h"

SITE_TEST(identify_comes_back_through_the_mailbox, DEVICE("type3, capacity: 16GiB"))
{
    uint8_t payload[MAILBOX_PAYLOAD_BYTES];
    size_t size_bytes = 0;

    assert_int_equal(flitsim_run_command(site->firmware, 0x4000, payload, &size_bytes), 0);
    assert_int_equal(size_bytes, 0x43);
    assert_int_equal(flitsim_load_le64(payload + 0x10), 64);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x08), 0x00434000);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x20 + 0x10), 64);

    size_bytes = 0;
    assert_int_equal(flitsim_run_command(site->firmware, 0x4FFF, payload, &size_bytes), 3);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x14), 3);
}

SITE_TEST(a_whole_payload_crosses_both_ways, DEVICE("type3"))
{
    uint8_t labels[MAILBOX_PAYLOAD_BYTES] = { 0 };
    uint8_t payload[MAILBOX_PAYLOAD_BYTES];
    size_t size_bytes = sizeof(payload) - 3;

    for (size_t i = 8; i < size_bytes; i++)
        labels[i] = (uint8_t)(i * 7 + i / 256);
    memcpy(payload, labels, sizeof(payload));
    assert_int_equal(flitsim_run_command(site->firmware, 0x4103, payload, &size_bytes), 0);
    flitsim_store_le64(payload, (sizeof(payload) - 8) << 32);
    size_bytes = 8;
    assert_int_equal(flitsim_run_command(site->firmware, 0x4102, payload, &size_bytes), 0);
    assert_int_equal(size_bytes, sizeof(payload) - 8);
    assert_memory_equal(payload, labels + 8, size_bytes);
}

SITE_TEST(the_doorbell_locks_the_command, DEVICE("type3"))
{
    uint64_t mailbox = site->firmware->ends[AT_DEVICE].blocks[REGS_MBOX].address;

    flitsim_mmio_write(site->firmware, mailbox + 0x08, 8, 0x4000);
    flitsim_mmio_write(site->firmware, mailbox + 0x04, 4, 3);
    flitsim_mmio_write(site->firmware, mailbox + 0x08, 8, 0x4FFF);
    flitsim_mmio_write(site->firmware, mailbox + 0x04, 4, 0);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x04), 3);
    flitsim_firmware_delay(site->firmware, 2 * US);
    assert_int_equal(site->firmware->interrupts[0], 1);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x04), 2);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x08), 0x00434000);
}

SITE_TEST(a_background_command_ends_with_an_interrupt, DEVICE("type3"))
{
    uint8_t payload[MAILBOX_PAYLOAD_BYTES] = { 0 };
    size_t size_bytes = NEAR_BYTES;
    uint8_t byte = 0;

    flitsim_store_le64(payload + 8, 16384);
    flitsim_payload_set(payload, NEAR_OPERAND, 0x77);
    assert_int_equal(flitsim_run_command(site->firmware, 0xC000, payload, &size_bytes), 1);
    assert_int_equal(flitsim_await_background(site->firmware, 0), MAILBOX_NO_ANSWER);
    assert_int_equal(flitsim_await_background(site->firmware, SECOND), 0);
    assert_int_equal(site->firmware->interrupts[0], 1);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_MBOX, 0x18), 100 << 16 | 0xC000);
    assert_int_equal(touch(site, site->base + 16383 * 64, false, &byte), ACCESS_DONE);
    assert_int_equal(byte, 0x77);
}

SITE_TEST(a_masked_interrupt_waits, DEVICE("pcie"))
{
    static const struct {
        unsigned field;
        unsigned shut;
    } gates[] = { { VECTOR_MASK, 1 }, { MSIX_MASK_ALL, 1 }, { PCI_BUS_MASTER, 0 } };

    for (size_t i = 0; i < COUNT_OF(gates); i++) {
        poke(site, AT_DEVICE, gates[i].field, gates[i].shut);
        flitsim_function_interrupt(site->device, 0);
        assert_int_equal(dw_at(site, AT_DEVICE, REGS_PENDING, 0), 1);
        assert_int_equal(site->firmware->interrupts[0], i);
        poke(site, AT_DEVICE, gates[i].field, !gates[i].shut);
        assert_int_equal(dw_at(site, AT_DEVICE, REGS_PENDING, 0), 0);
        assert_int_equal(site->firmware->interrupts[0], i + 1);
    }
    poke(site, AT_DEVICE, VECTOR_DW_ADDRESS, UINT64_C(1) << 58);
    flitsim_function_interrupt(site->device, 0);
    (void)peek(site, AT_DEVICE, PCI_VENDOR);
    assert_int_equal(site->firmware->interrupts[0], COUNT_OF(gates));
    assert_int_equal(peek(site, AT_PORT, AER_UE_STATUS), 1 << 20);
}

/* Returns the third DW of the response, or 0 after an error. */
static uint64_t exchange(const struct site *site, uint32_t first, uint32_t third)
{
    struct doe_object object = { { UINT64_C(3) << 32 | first, third } };

    return flitsim_exchange_object(site->firmware, &object) ? (uint32_t)object.bits[1] : 0;
}

SITE_TEST(doe_lists_its_protocols_and_refuses_others, DEVICE("type1"))
{
    assert_int_equal(exchange(site, 0x00000001, 0), 0x01000001);
    assert_int_equal(exchange(site, 0x00000001, 1), 0x02021E98);
    assert_int_equal(exchange(site, 0x00000001, 2), 0x00001E98);
    assert_int_equal(exchange(site, 0x00000001, 3), 0);
    assert_int_equal(exchange(site, 0x00071E98, 0), 0);
    assert_int_equal(exchange(site, 0x00021E98, 2 << 16), 0);
    assert_int_equal(exchange(site, 0x00021E98, 1 << 16), 0xFFFF0000);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_DOE, 0x0C), 0);
}

/* Two 64-bit channels of DDR4-3200 move 51.2 GB/s. */
SITE_TEST(cdat_describes_the_memory, DEVICE("type2, capacity: 8GiB, media: ddr4-3200"))
{
    uint8_t table[CDAT_MOST_BYTES];

    assert_int_equal(flitsim_read_cdat(site->firmware, table), 16 + 5 * 24 + 8);
    assert_int_equal(flitsim_load_le64(table + 16), 0x00180000);
    assert_int_equal(flitsim_load_le64(table + 16 + 0x10), 8 * GIB);

    const uint8_t *bandwidth = table + 16 + 3 * 24;

    assert_int_equal(flitsim_load_le64(bandwidth), 0x0004000000180001);
    assert_int_equal(flitsim_load_le64(bandwidth + 8) * flitsim_load_le32(bandwidth + 0x10), 51200);
    assert_int_equal(flitsim_load_le64(table + 16 + 5 * 24), 0x0000000100080003);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identify_comes_back_through_the_mailbox),
        cmocka_unit_test(a_whole_payload_crosses_both_ways),
        cmocka_unit_test(the_doorbell_locks_the_command),
        cmocka_unit_test(a_background_command_ends_with_an_interrupt),
        cmocka_unit_test(a_masked_interrupt_waits),
        cmocka_unit_test(doe_lists_its_protocols_and_refuses_others),
        cmocka_unit_test(cdat_describes_the_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
