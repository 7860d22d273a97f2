/* Error injection, by the offsets, bits and codes of CXL 2.0 sections 14.12 and 14.16. */
#include "cxl/function/site.h"

#define MEMORY DEVICE("type3, media: ideal")
#define SECURE(mode) PAIR("", "type3, media: ideal", "ide: " mode)
#define ONLY_IO DEVICE("type3, protocols: [io]")

#define LINK_LAYER 0x00U
#define IO_LAYER 0x04U
#define PHY 0x08U
#define UNSUPPORTED 3U

static void write_dw(const struct site *site, enum link_end end, enum reg_block block,
                     unsigned offset, uint32_t value)
{
    flitsim_mmio_write(site->firmware, site->firmware->ends[end].blocks[block].address + offset,
                       DW_BYTES, value);
}

static void inject(const struct site *site, enum link_end end, unsigned offset, uint32_t value)
{
    write_dw(site, end, REGS_INJECT, offset, value);
    flitsim_firmware_delay(site->firmware, 20 * US);
}

static uint32_t injection(const struct site *site, enum link_end end, unsigned offset)
{
    return dw_at(site, end, REGS_INJECT, offset);
}

/* Returns the status. `arguments` is the DW at offset Ch. */
static unsigned request(const struct site *site, uint8_t code, uint32_t arguments)
{
    struct doe_object object = { { UINT64_C(4) << 32 | 0x1E98, (uint64_t)arguments << 32 | code } };

    assert_true(flitsim_exchange_object(site->firmware, &object));
    assert_int_equal(object.bits[1] & 0xFF, code);
    return object.bits[1] >> 24 & 0xFF;
}

static struct link *link_of(const struct site *site)
{
    return site->system->links[0];
}

static enum access_result load(const struct site *site)
{
    uint8_t byte = 0;

    return touch(site, site->base, false, &byte);
}

/* One that injection does not spare. */
static enum io_result read_a_register(const struct site *site)
{
    (void)peek(site, AT_DEVICE, RAS_UE_STATUS);

    enum io_result result = site->firmware->result;

    site->firmware->result = IO_DONE;
    return result;
}

static void expect_no_filters(const struct site *site)
{
    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        assert_null(link_of(site)->ports[i].filters);
        assert_null(link_of(site)->ports[i].io->filters);
    }
}

SITE_TEST(poison_strikes_one_line_of_data_and_leaves_no_filter, MEMORY)
{
    uint8_t byte = 1;

    expect_no_filters(site);
    inject(site, AT_DEVICE, LINK_LAYER, 1 << 2);
    assert_int_equal(touch(site, site->base, true, &byte), ACCESS_DONE);
    assert_int_equal(injection(site, AT_DEVICE, LINK_LAYER), 1 << 3);
    assert_int_equal(load(site), ACCESS_POISONED);
    assert_int_equal(injection(site, AT_DEVICE, LINK_LAYER), 0);
    assert_int_equal(load(site), ACCESS_DONE);
    assert_int_equal(request(site, 6, 2), 0);
    assert_int_equal(load(site), ACCESS_POISONED);
    expect_no_filters(site);
}

SITE_TEST(poison_on_cxl_io_spares_the_polling_of_its_busy_bits, MEMORY)
{
    for (unsigned way = 0; way < 3; way++) {
        if (way < 2)
            inject(site, AT_DEVICE, way == 0 ? LINK_LAYER : IO_LAYER, way == 0 ? 1 << 4 : 1);
        else
            assert_int_equal(request(site, 6, 0), 0);
        assert_int_equal(injection(site, AT_DEVICE, LINK_LAYER), 1 << 5);
        assert_int_equal(injection(site, AT_DEVICE, IO_LAYER), 1 << 1);
        assert_int_equal(read_a_register(site), IO_POISONED);
        assert_int_equal(injection(site, AT_DEVICE, IO_LAYER), 0);
        assert_int_equal(read_a_register(site), IO_DONE);
    }
    expect_no_filters(site);
}

SITE_TEST(what_the_link_lacks_is_not_injected, MEMORY)
{
    inject(site, AT_DEVICE, LINK_LAYER, 1);
    inject(site, AT_DEVICE, PHY, 1 << 2);
    assert_int_equal(injection(site, AT_DEVICE, LINK_LAYER) | injection(site, AT_DEVICE, PHY), 0);
    assert_int_equal(request(site, 6, 1), UNSUPPORTED);
    assert_int_equal(request(site, 6, 3), UNSUPPORTED);
    assert_int_equal(request(site, 7, 0x0111), UNSUPPORTED);
    assert_int_equal(request(site, 0xA, 0x020101), UNSUPPORTED);
    assert_int_equal(request(site, 0xC, 1), UNSUPPORTED);
    for (uint8_t code = 0xD; code <= 0xF; code++)
        assert_int_equal(request(site, code, 2), UNSUPPORTED);
    expect_no_filters(site);
}

SITE_TEST(a_reset_takes_an_injection_back, MEMORY)
{
    inject(site, AT_DEVICE, LINK_LAYER, 1 << 2);
    inject(site, AT_PORT, LINK_LAYER, 1 << 2);
    assert_int_equal(request(site, 0xE, 1), 0);
    bounce_link(site, BRIDGE_BUS_RESET);
    assert_true(flitsim_firmware_configure(site->firmware));
    assert_int_equal(load(site), ACCESS_DONE);
    expect_no_filters(site);
}

SITE_TEST(the_test_lock_bars_injection, MEMORY)
{
    poke(site, AT_DEVICE, TESTCAP_LOCK, 1);
    inject(site, AT_DEVICE, LINK_LAYER, 1 << 2);
    assert_int_equal(load(site), ACCESS_DONE);
}

struct crc_tap {
    struct link_tap tap;
    crc16_fn *crc16;
    uint64_t bits[4]; /* that are wrong in each bad flit */
    size_t count;
};

static void count_wrong_bits(struct link_tap *tap, const struct wire_flit *flit)
{
    const uint8_t *bytes = flit->bytes;
    struct crc_tap *own = CONTAINER_OF(tap, struct crc_tap, tap);
    uint8_t good[FLIT_BYTES];

    memcpy(good, bytes, FLIT_BYTES);
    flitsim_flit_seal(good, own->crc16);
    if (flit->direction == UP && flitsim_wire_protocol(flit) == FLIT_OF_CACHEMEM &&
        memcmp(good, bytes, FLIT_BYTES) != 0)
        own->bits[own->count++ % COUNT_OF(own->bits)] = (uint64_t)__builtin_popcount(
            flitsim_load_le32(good + 62) ^ flitsim_load_le32(bytes + 62));
}

SITE_TEST(as_many_bits_of_as_many_crcs_are_flipped_as_asked, SECURE("skid"))
{
    static struct crc_tap tap = { .tap.flit = count_wrong_bits };

    tap.crc16 = flitsim_crc16_best();
    flitsim_link_rekey(link_of(site)); /* a tap needs the ARB/MUX at work */
    flitsim_link_tap(link_of(site), &tap.tap);
    flitsim_firmware_delay(site->firmware, US);
    inject(site, AT_DEVICE, LINK_LAYER, 2 << 8 | 3 << 6);
    assert_int_equal(injection(site, AT_DEVICE, LINK_LAYER), 1 << 10 | 2 << 8);
    assert_int_equal(load(site), ACCESS_DONE);
    assert_int_equal(injection(site, AT_DEVICE, LINK_LAYER), 2 << 8);
    assert_int_equal(request(site, 7, 0x010B), 0);
    assert_int_equal(load(site), ACCESS_DONE);
    assert_int_equal(tap.count, 3);
    assert_memory_equal(tap.bits, ((uint64_t[]){ 3, 3, 11, 0 }), sizeof(tap.bits));
}

SITE_TEST(a_flipped_bit_is_found_by_the_crc, MEMORY)
{
    assert_int_equal(request(site, 0xF, 1), 0);
    assert_int_equal(load(site), ACCESS_DONE);
    assert_int_equal(link_of(site)->ports[UP].stats.crc_errors, 1);
    assert_int_equal(link_of(site)->ports[UP].stats.retries, 1);
}

SITE_TEST(a_bad_update_is_a_flow_control_error, MEMORY)
{
    inject(site, AT_DEVICE, IO_LAYER, 1 << 2);
    assert_int_equal(injection(site, AT_DEVICE, IO_LAYER), 0);
    assert_int_equal(dw_at(site, AT_PORT, REGS_AER, 0x04), 1 << 13);
    poke(site, AT_PORT, AER_UE_STATUS, 1 << 13);
    assert_int_equal(request(site, 8, 0), 0);
    assert_int_equal(dw_at(site, AT_PORT, REGS_AER, 0x04), 0);
    assert_int_equal(request(site, 8, 1), 0);
    assert_int_equal(dw_at(site, AT_PORT, REGS_AER, 0x04), 1 << 13);
}

SITE_TEST(each_error_of_a_protocol_id_reaches_its_status_bit, ONLY_IO)
{
    for (unsigned bit = 0; bit < 3; bit++) {
        inject(site, AT_DEVICE, PHY, 1U << bit);
        assert_int_equal(read_a_register(site), IO_DONE);
        assert_int_equal(injection(site, AT_DEVICE, PHY), 0);
        assert_int_equal(dw_at(site, AT_PORT, REGS_FLEXBUS, 0x0C) >> 24 & 7, (2U << bit) - 1);
        assert_int_equal(link_of(site)->stats.retrains, bit);
    }
}

SITE_TEST(a_completion_is_sent_twice_or_dropped, MEMORY)
{
    struct known_function *device = &site->firmware->ends[AT_DEVICE];

    poke(site, AT_DEVICE, TESTCAP_BASE, device->test_base);
    device->blocks[REGS_TEST] = (struct block_place){ BLOCK_IN_MEMORY, device->test_base };
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TESTCAP, 0x0C) >> 19 & 3, 3);

    write_dw(site, AT_DEVICE, REGS_TEST, 0x38, 1);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TEST, 0x38), 2);
    assert_int_equal(read_a_register(site), IO_DONE);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TEST, 0x38), 0);
    assert_int_equal(dw_at(site, AT_PORT, REGS_AER, 0x04), 1 << 16);

    write_dw(site, AT_DEVICE, REGS_TEST, 0x38, 4);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TEST, 0x38), 8);
    assert_int_equal(read_a_register(site), IO_TIMED_OUT);
    assert_int_equal(dw_at(site, AT_DEVICE, REGS_TEST, 0x38), 0);
    assert_int_equal(dw_at(site, AT_PORT, REGS_AER, 0x04), 1 << 16 | 1 << 14);
    expect_no_filters(site);
}

SITE_TEST(viral_is_injected_only_while_it_is_enabled, MEMORY)
{
    poke(site, AT_DEVICE, CXLDEV_VIRAL_ENABLE, 0);
    assert_int_equal(request(site, 0xC, 2), UNSUPPORTED);
    assert_int_equal(peek(site, AT_PORT, CXLPORT_VIRAL), 0);
    poke(site, AT_DEVICE, CXLDEV_VIRAL_ENABLE, 1);
    assert_int_equal(request(site, 0xC, 2), 0);
    assert_int_equal(peek(site, AT_PORT, CXLPORT_VIRAL), 1);
}

SITE_TEST(a_stray_almp_makes_the_host_retrain, MEMORY)
{
    assert_int_equal(request(site, 0xD, 0), 0);
    assert_int_equal(link_of(site)->stats.retrains, 0);
    assert_int_equal(request(site, 0xD, 1), 0);
    assert_int_equal(load(site), ACCESS_DONE);
    assert_int_equal(link_of(site)->stats.retrains, 1);
}

SITE_TEST(a_device_that_ignores_almps_does_not_come_out_of_recovery, MEMORY)
{
    for (unsigned ignores = 0; ignores <= 1; ignores++) {
        assert_int_equal(request(site, 0xE, 1), 0);
        assert_int_equal(request(site, 0xE, ignores), 0);
        flitsim_firmware_delay(site->firmware, 20 * US);
        flitsim_field_write(site->firmware, AT_PORT, PCIE_RETRAIN, 1);
        flitsim_firmware_delay(site->firmware, 20 * US);
        assert_int_equal(link_of(site)->ports[UP].mux.layers[FLIT_OF_IO].vlsm.phase,
                         ignores ? PHASE_SYNCING : PHASE_RUNNING);
    }
    bounce_link(site, BRIDGE_BUS_RESET);
    assert_true(flitsim_firmware_configure(site->firmware));
}

/* Returns the host's Rx Error Status, and mends the link. */
static uint32_t mac_error_after(const struct site *site, uint8_t code, uint32_t arguments)
{
    assert_int_equal(request(site, code, arguments), 0);
    (void)load(site);
    flitsim_firmware_delay(site->firmware, 20 * US);

    uint32_t error = dw_at(site, AT_PORT, REGS_IDE, 0x0C);

    assert_int_equal(site->firmware->link_active, error == 0);
    if (error != 0) {
        bounce_link(site, BRIDGE_BUS_RESET);
        assert_true(flitsim_firmware_configure(site->firmware));
        assert_int_equal(dw_at(site, AT_PORT, REGS_IDE, 0x0C), error);
        poke(site, AT_PORT, IDE_RECEIVE_ERROR, error);
    }
    assert_int_equal(load(site), ACCESS_DONE);
    return error;
}

static void try_mac_faults(struct site *site)
{
    for (uint32_t flits = 0; flits <= 7; flits++)
        assert_int_equal(mac_error_after(site, 0xA, flits << 16 | 0x0101), flits < 6 ? 0 : 4);
    assert_int_equal(mac_error_after(site, 0xA, 0xFF0100), 0);
    assert_int_equal(mac_error_after(site, 0xB, 0x0101), 3);
    assert_int_equal(mac_error_after(site, 0xB, 0x0102), 4);
    assert_int_equal(request(site, 0xB, 0x0002), UNSUPPORTED);
}

TEST(a_mac_may_come_five_flits_late_but_not_six_nor_out_of_place_nor_never)
{
    run_on_site(SECURE("containment"), try_mac_faults);
    run_on_site(SECURE("skid"), try_mac_faults);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poison_strikes_one_line_of_data_and_leaves_no_filter),
        cmocka_unit_test(poison_on_cxl_io_spares_the_polling_of_its_busy_bits),
        cmocka_unit_test(what_the_link_lacks_is_not_injected),
        cmocka_unit_test(a_reset_takes_an_injection_back),
        cmocka_unit_test(the_test_lock_bars_injection),
        cmocka_unit_test(as_many_bits_of_as_many_crcs_are_flipped_as_asked),
        cmocka_unit_test(a_flipped_bit_is_found_by_the_crc),
        cmocka_unit_test(a_bad_update_is_a_flow_control_error),
        cmocka_unit_test(each_error_of_a_protocol_id_reaches_its_status_bit),
        cmocka_unit_test(a_completion_is_sent_twice_or_dropped),
        cmocka_unit_test(viral_is_injected_only_while_it_is_enabled),
        cmocka_unit_test(a_stray_almp_makes_the_host_retrain),
        cmocka_unit_test(a_device_that_ignores_almps_does_not_come_out_of_recovery),
        cmocka_unit_test(a_mac_may_come_five_flits_late_but_not_six_nor_out_of_place_nor_never),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
