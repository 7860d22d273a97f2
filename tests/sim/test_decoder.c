/* HDM decoders, against published examples and against dealing out granules one by one. */
#include "sim/decoder.h"

#include "support/test.h"

/* CXL 2.0 section 8.2.5.12. There the device's range begins at 4 GB, which gives 1_0800_0004h. */
TEST(the_examples_of_the_specification_hold)
{
    struct decoder decoder = { .base = 128 * GIB, .size_bytes = 32 * GIB, .granule_shift = 9 };
    uint64_t address = 129 * GIB + 1028;

    decoder.ways = 4;
    assert_int_equal(flitsim_decoder_way(&decoder, address), 2);
    decoder.ways = 8;
    assert_int_equal(4 * GIB + flitsim_decoder_offset(&decoder, address), 0x108000004);
}

TEST(three_ways_count_from_the_base)
{
    struct decoder decoder = { 128 * GIB, 3 * GIB, 8, 3 };

    assert_int_equal(flitsim_decoder_way(&decoder, 128 * GIB + 1028), 1);
    assert_int_equal(flitsim_decoder_offset(&decoder, 128 * GIB + 1028), 260);
}

TEST(a_decoder_claims_just_its_range)
{
    struct decoder decoder = { GIB, 256 * MIB, 8, 1 };

    assert_false(flitsim_decoder_claims(&decoder, GIB - 1));
    assert_true(flitsim_decoder_claims(&decoder, GIB));
    assert_true(flitsim_decoder_claims(&decoder, GIB + 256 * MIB - 1));
    assert_false(flitsim_decoder_claims(&decoder, GIB + 256 * MIB));
    decoder.size_bytes = 0;
    assert_false(flitsim_decoder_claims(&decoder, GIB));
}

/* Starts after `rounds` whole rounds of the set. */
static void deal(const struct decoder *decoder, uint64_t rounds)
{
    uint64_t granule_bytes = UINT64_C(1) << decoder->granule_shift;
    uint64_t address = decoder->base + rounds * decoder->ways * granule_bytes;

    for (uint64_t round = rounds; round < rounds + 3; round++) {
        for (unsigned way = 0; way < decoder->ways; way++) {
            for (uint64_t at = 0; at < granule_bytes; at += 32, address += 32) {
                assert_int_equal(flitsim_decoder_way(decoder, address), way);
                assert_int_equal(flitsim_decoder_offset(decoder, address),
                                 round * granule_bytes + at);
            }
        }
    }
}

TEST(every_set_deals_its_granules_in_turn)
{
    static const unsigned ways[] = { 1, 2, 3, 4, 6, 8, 12, 16 };

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        for (unsigned shift = 8; shift <= 14; shift++) {
            struct decoder decoder = { 5 * DECODER_ALIGNMENT_BYTES, 2048 * TIB, shift, ways[i] };
            deal(&decoder, 0);
            deal(&decoder, 5000000001);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_of_the_specification_hold),
        cmocka_unit_test(three_ways_count_from_the_base),
        cmocka_unit_test(a_decoder_claims_just_its_range),
        cmocka_unit_test(every_set_deals_its_granules_in_turn),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
