/* Whatever bytes decode as a TLP, a DLLP or an ALMP, their fields encode to the same. */
#include "support/test.h"

#include "base/random.h"
#include "cxl/wire/framing.h"
#include "cxl/wire/io_codec.h"
#include "cxl/wire/power.h"

static const struct codec tlps = { .decode = flitsim_tlp_decode, .encode = flitsim_tlp_encode };
static const struct codec dllps = { .decode = flitsim_dllp_decode, .encode = flitsim_dllp_encode };
static const struct codec almps = { .decode = flitsim_almp_decode, .encode = flitsim_almp_encode };

/* In a random order. Returns whether the bytes could be decoded. */
static bool round_trip(const struct codec *codec, const struct packet *packet,
                       struct random *random)
{
    struct assignment assignments[MOST_FIELDS] = { 0 };
    struct decoded decoded;
    struct packet again;

    if (codec->decode(0, packet, &decoded, NULL) != FLITSIM_OK)
        return false;
    for (size_t i = 0; i < decoded.field_count; i++) {
        size_t at = flitsim_random_below(random, i + 1);

        assignments[i] = assignments[at];
        assignments[at] = (struct assignment){ decoded.fields[i].name, decoded.fields[i].value };
    }
    assert_int_equal(codec->encode(0, assignments, decoded.field_count, &again, NULL), FLITSIM_OK);
    assert_int_equal(again.size_bytes, packet->size_bytes);
    assert_memory_equal(again.bytes, packet->bytes, packet->size_bytes);
    return true;
}

/* From nearly all zeros to wholly random. */
static void scatter(uint8_t *bytes, size_t size_bytes, struct random *random)
{
    uint64_t density = flitsim_random_below(random, 4);

    for (size_t i = 0; i < size_bytes; i++)
        bytes[i] =
            flitsim_random_below(random, 4) <= density ? (uint8_t)flitsim_random_next(random) : 0;
}

TEST(any_bytes_come_back)
{
    const struct codec *const codecs[] = { &tlps, &dllps, &almps };
    struct random random = { 1 };
    unsigned decoded[COUNT_OF(codecs)] = { 0 };

    for (unsigned round = 0; round < 10000; round++) {
        struct packet packet = { .size_bytes = round % 70 };

        scatter(packet.bytes, packet.size_bytes, &random);
        for (size_t i = 0; i < COUNT_OF(codecs); i++)
            decoded[i] += round_trip(codecs[i], &packet, &random);
    }
    assert_true(decoded[0] > 3000 && decoded[1] > 100 && decoded[2] > 500);
}

TEST(every_type_of_dllp_comes_back_with_its_token)
{
    struct random random = { 2 };

    for (uint64_t type = 0; type <= UINT8_MAX; type++) {
        struct packet packet;

        packet.size_bytes =
            flitsim_frame_dllp(type << 24 | flitsim_random_below(&random, 1 << 24), packet.bytes);
        assert_true(round_trip(&dllps, &packet, &random));
    }
}

TEST(framed_tlps_of_every_kind_and_size_come_back)
{
    struct random random = { 3 };

    for (unsigned round = 0; round < 1024; round++) {
        struct tlp tlp = { .prefix = round % 3 == 0 ? 0x9E000100 : 0 };
        struct packet packet;

        scatter((uint8_t *)tlp.header.bits, sizeof(tlp.header.bits), &random);
        scatter(tlp.payload, sizeof(tlp.payload), &random);
        flitsim_tlp_set(&tlp.header, TLP_OPCODE, round % 128);
        packet.size_bytes = flitsim_frame_tlp(&tlp, round * 4, packet.bytes);
        assert_true(round_trip(&tlps, &packet, &random));
    }
}

TEST(power_messages_come_back_with_their_reserved_bits)
{
    struct random random = { 4 };

    for (unsigned round = 0; round < 1024; round++) {
        struct tlp tlp = { .header = flitsim_pm_header() };
        struct packet packet;

        scatter(tlp.payload, PM_MESSAGE_BYTES, &random);
        tlp.payload[0] = (uint8_t)(round % 10 - 2);
        packet.size_bytes = flitsim_tlp_pack(&tlp, packet.bytes) - round / 1000 * DW_BYTES;
        assert_true(round_trip(&tlps, &packet, &random));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_come_back),
        cmocka_unit_test(every_type_of_dllp_comes_back_with_its_token),
        cmocka_unit_test(framed_tlps_of_every_kind_and_size_come_back),
        cmocka_unit_test(power_messages_come_back_with_their_reserved_bits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
