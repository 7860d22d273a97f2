/* The layouts of control space by themselves. */
#include "genz/component/registers.h"
#include "support/test.h"

#define ROW(constant, offset, lsb, width, access) { #constant, constant },
#define CHECK(size_bytes, ...) \
    check_layout((const struct named_field[]){ __VA_ARGS__{ NULL, 0 } }, size_bytes)

static void check_layout(const struct named_field *rows, size_t size_bytes)
{
    uint64_t taken[CORE_BYTES / 8] = { 0 };

    for (; rows->name != NULL; rows++) {
        unsigned lsb = FIELD_LSB(rows->field);
        unsigned width = FIELD_WIDTH(rows->field);

        if (lsb + width > 8 * size_bytes || lsb % 64 + width > 64)
            fail_msg("%s runs out of its word or its structure", rows->name);
        if (flitsim_bits_get(taken, rows->field) != 0)
            fail_msg("%s overlaps another field", rows->name);
        flitsim_bits_set(taken, rows->field, flitsim_ones(width));
    }
}

TEST(no_fields_overlap_and_each_lies_in_one_word_of_its_structure)
{
    CHECK(0x200, HEADER_FIELDS(ROW) CORE_FIELDS(ROW));
    CHECK(0xB0, HEADER_FIELDS(ROW) IFACE_FIELDS(ROW));
    CHECK(0x30, HEADER_FIELDS(ROW) OPCODES_FIELDS(ROW));
    CHECK(0x70, HEADER_FIELDS(ROW) SWITCH_FIELDS(ROW));
    CHECK(0x40, HEADER_FIELDS(ROW) DESTINATIONS_FIELDS(ROW));
    CHECK(0x110, HEADER_FIELDS(ROW) EVENT_FIELDS(ROW));
    CHECK(0x40, HEADER_FIELDS(ROW) MECHANICAL_FIELDS(ROW));
    CHECK(0x10, HEADER_FIELDS(ROW) LIST_FIELDS(ROW));
    CHECK(0x10, TARGET_FIELDS(ROW));
    CHECK(4, ROUTE_FIELDS(ROW));
    CHECK(3, PATH_FIELDS(ROW));
}

#define assert_at(field, offset, high, low) \
    assert_int_equal(field, FIELD(8 * (offset) + (low), (high) - (low) + 1))

TEST(the_managers_and_identifiers_are_where_the_linux_genz_tools_have_them)
{
    assert_at(CORE_HALT_UERT, 0x10, 4, 4);
    assert_at(CORE_CONTAINED, 0x08, 10, 10);
    assert_at(CORE_THERMAL_STATUS, 0x08, 9, 8);
    assert_at(CORE_SFM_SID, 0xA8, 63, 48);
    assert_at(CORE_PM_CID, 0xB0, 11, 0);
    assert_at(CORE_PFM_CID, 0xB0, 35, 24);
    assert_at(CORE_PFM_SID, 0xB0, 51, 36);
    assert_at(CORE_SFM_CID, 0xB0, 63, 52);
    assert_at(flitsim_genz_cid_field(1), 0xC0, 31, 20);
    assert_at(flitsim_genz_cid_field(3), 0xC0, 55, 44);
    assert_at(CORE_FABRIC_MANAGED, 0x158, 5, 5);
    assert_at(CORE_MGR_UUID_ENABLE, 0x158, 38, 38);
    assert_at(CORE_PM_CID_VALID, 0x168, 1, 1);
    assert_at(CORE_PFM_CID_VALID, 0x168, 2, 2);
    assert_at(CORE_SFM_CID_VALID, 0x168, 3, 3);
    assert_at(CORE_PFM_SID_VALID, 0x168, 4, 4);
    assert_at(CORE_SFM_SID_VALID, 0x168, 5, 5);
}

TEST(so_are_the_fields_of_routing)
{
    assert_at(IFACE_ENABLE, 0x08, 32, 32);
    assert_at(IFACE_INGRESS_DR, 0x08, 32 + 19, 32 + 19);
    assert_at(IFACE_OPCLASS_SELECT, 0x10, 32 + 8, 32 + 6);
    assert_at(IFACE_LPRT_ENABLE, 0x10, 32 + 11, 32 + 11);
    assert_at(IFACE_MPRT_ENABLE, 0x10, 32 + 12, 32 + 12);
    assert_at(SWITCH_RELAY_ENABLE, 0x08, 48, 48);
    assert_at(DESTINATIONS_ROUTES, 0x08, 63, 52);
    assert_at(DESTINATIONS_MSDT_ROWS, 0x10, 63, 48);
    assert_at(DESTINATIONS_SSDT_POINTER, 0x20, 31, 0);
    assert_at(ROUTE_LEAST_HOPS, 0, 5, 0);
    assert_at(ROUTE_VALID, 0, 8, 8);
    assert_at(ROUTE_HOPS, 0, 14, 9);
    assert_at(ROUTE_INTERFACE, 0, 31, 20);
}

TEST(and_those_of_events)
{
    assert_at(IFACE_ERROR_DETECT, 0x20, 31, 16);
    assert_at(flitsim_genz_signal_field(IFACE_ERROR_TARGETS, 15), 0x28, 47, 45);
    assert_at(EVENT_EVENT_SID, 0x10, 27, 12);
    assert_at(EVENT_C_ERROR_DETECT, 0x38, 63, 0);
    assert_at(flitsim_genz_signal_field(EVENT_C_ERROR_TARGETS, 63), 0x68, 63, 61);
    assert_at(EVENT_I_EVENT_DETECT, 0x98, 63, 0);
    assert_at(flitsim_genz_signal_field(EVENT_I_EVENT_TARGETS, 2), 0xA8, 8, 6);
    assert_at(flitsim_genz_path_field(2), 0xC0, 53, 36);
    assert_at(flitsim_genz_path_field(3), 0xC8, 17, 0);
    assert_at(flitsim_genz_path_field(7), 0xD0, 35, 18);
    assert_at(flitsim_genz_path_mask_field(7), 0xD8, 63, 56);
    assert_at(EVENT_MECHANICAL_SID, 0xE0, 27, 12);
    assert_at(MECHANICAL_DETECT, 0x20, 31, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_fields_overlap_and_each_lies_in_one_word_of_its_structure),
        cmocka_unit_test(the_managers_and_identifiers_are_where_the_linux_genz_tools_have_them),
        cmocka_unit_test(so_are_the_fields_of_routing),
        cmocka_unit_test(and_those_of_events),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
