/* The bytes of ATS and of AtomicOps, worked out by hand from CXL 2.0 section 3.1.4 and from
 * cocotbext-pcie's header layouts. */
#include "support/test.h"

#include "base/hex.h"
#include "cxl/wire/atomic_op.h"
#include "cxl/wire/ats.h"

static void assert_bytes(const uint8_t *bytes, size_t size_bytes, const char *hex)
{
    uint8_t expected[LINE_BYTES];
    size_t expected_bytes = 0;

    assert_int_equal(flitsim_hex_parse(hex, expected, sizeof(expected), &expected_bytes, NULL),
                     FLITSIM_OK);
    assert_int_equal(size_bytes, expected_bytes);
    assert_memory_equal(bytes, expected, size_bytes);
}

static void assert_tlp(const struct tlp *tlp, const char *hex)
{
    uint8_t bytes[TLP_MOST_BYTES];
    size_t size_bytes = flitsim_tlp_pack(tlp, bytes);
    struct tlp again;

    assert_bytes(bytes, size_bytes, hex);
    assert_null(flitsim_tlp_unpack(bytes, size_bytes, &again));
}

TEST(a_translation_request_says_whether_it_comes_from_cxl)
{
    assert_tlp(&(struct tlp){ .header = flitsim_ats_request(0x7F1234567ABC, true) },
               "20000402 000000ff 00007f12 34567008");
    assert_tlp(&(struct tlp){ .header = flitsim_ats_request(0x34567ABC, false) },
               "00000402 000000ff 34567000");
}

TEST(a_translation_has_its_size_in_its_address)
{
    static const struct {
        struct ats_page page;
        const char *hex;
    } rows[] = {
        { { 0x123456000, 12, ATS_READ | ATS_WRITE }, "00000001 23456003" },
        { { 0x123456000, 12, ATS_READ | ATS_IO_ONLY }, "00000001 23456201" },
        { { 0x123456000, 13, ATS_READ }, "00000001 23456801" },
        { { 0x123400000, 21, ATS_READ | ATS_WRITE }, "00000001 234ff803" },
        { { 0, 64, 0 }, "7fffffff fffff800" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint8_t bytes[ATS_ENTRY_BYTES];

        flitsim_ats_pack(rows[i].page, bytes);
        assert_bytes(bytes, sizeof(bytes), rows[i].hex);

        struct ats_page page = flitsim_ats_unpack(bytes);

        assert_memory_equal(&page, &rows[i].page, sizeof(page));
    }
}

TEST(an_invalidation_and_its_completion_are_routed_by_id)
{
    struct tlp request = { .header = flitsim_ats_invalidate(0x0100, 5) };

    flitsim_ats_pack((struct ats_page){ 0x7F1234567000, 12, 0 }, request.payload);
    assert_tlp(&request, "72000002 00000501 01000000 00000000 00007f12 34567000");
    assert_tlp(&(struct tlp){ .header = flitsim_ats_invalidated(0x0008, 5) },
               "32000000 00000002 00080001 00000020");
}

TEST(a_cas_carries_what_it_compares_first)
{
    struct atomic cas = { ATOMIC_COMPARE_SWAP, 0x3C, 4, { 1, 2, 3, 4 }, { 5, 6, 7, 8 } };
    struct atomic again;
    struct tlp tlp = { 0 };

    tlp.header = flitsim_atomic_op_pack(&cas, 0xFC0, tlp.payload);
    assert_tlp(&tlp, "4e000002 00000000 00000ffc 05060708 01020304");
    assert_true(flitsim_atomic_op_unpack(&tlp, &again));
    assert_int_equal(again.kind, cas.kind);
    assert_int_equal(again.offset, cas.offset);
    assert_memory_equal(again.operand, cas.operand, LINE_BYTES);
    assert_memory_equal(again.compare, cas.compare, LINE_BYTES);

    tlp.header = flitsim_atomic_op_pack(&(struct atomic){ ATOMIC_ADD, 8, 8, { 1 }, { 0 } }, GIB * 4,
                                        tlp.payload);
    assert_tlp(&tlp, "6c000002 00000000 00000001 00000008 01000000 00000000");
    flitsim_tlp_set(&tlp.header, TLP_DW3, 4);
    assert_false(flitsim_atomic_op_unpack(&tlp, &again));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_translation_request_says_whether_it_comes_from_cxl),
        cmocka_unit_test(a_translation_has_its_size_in_its_address),
        cmocka_unit_test(an_invalidation_and_its_completion_are_routed_by_id),
        cmocka_unit_test(a_cas_carries_what_it_compares_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
