/* TLPs, DLLPs and ALMPs as bytes, and the framing of the first two. The CRCs were computed by the
 * methods of cocotbext-pcie (DLLPs) and pcievhost (LCRC). */
#include "support/test.h"

#include "base/hex.h"
#include "base/random.h"
#include "cxl/wire/almp.h"
#include "cxl/wire/framing.h"

static size_t parse(const char *hex, uint8_t *bytes, size_t capacity)
{
    size_t size_bytes = 0;

    assert_int_equal(flitsim_hex_parse(hex, bytes, capacity, &size_bytes, NULL), FLITSIM_OK);
    return size_bytes;
}

static void assert_bytes(const uint8_t *bytes, size_t size_bytes, const char *hex)
{
    uint8_t expected[IO_PIECE_BYTES];

    assert_int_equal(size_bytes, parse(hex, expected, sizeof(expected)));
    assert_memory_equal(bytes, expected, size_bytes);
}

static void assert_header(struct tlp_header header, const char *hex)
{
    struct tlp tlp = { .header = header };
    uint8_t bytes[TLP_MOST_BYTES];

    assert_bytes(bytes, flitsim_tlp_pack(&tlp, bytes) - flitsim_tlp_payload_bytes(&header), hex);
}

TEST(known_dllps_have_their_crcs)
{
    static const struct {
        uint64_t dllp;
        const char *hex;
    } rows[] = {
        { 0x00000000, "f0ac 00000000 b362" }, { 0x00000001, "f0ac 00000001 1279" },
        { 0x10000000, "f0ac 10000000 5805" }, { 0x40080100, "f0ac 40080100 4b75" },
        { 0x60000000, "f0ac 60000000 d892" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint8_t bytes[FRAMED_DLLP_BYTES];
        uint64_t dllp = 0;

        assert_bytes(bytes, flitsim_frame_dllp(rows[i].dllp, bytes), rows[i].hex);
        assert_true(flitsim_dllp_unpack(bytes + 2, &dllp));
        assert_int_equal(dllp, rows[i].dllp);
    }
}

/* The tokens are worked out from the equations of the check bits. */
TEST(known_tlps_have_their_tokens_and_lcrcs)
{
    struct tlp read = { .header = flitsim_tlp_config(TLP_CFG_RD0, flitsim_pci_id(1, 0, 0), 0, 4) };
    struct tlp write = { flitsim_tlp_memory(TLP_MWR, 0xFDAFF040, 4),
                         .payload = { 0x12, 0x34, 0x56, 0x78 } };
    uint8_t bytes[FRAMED_TLP_MOST_BYTES];

    assert_bytes(bytes, flitsim_frame_tlp(&read, 0, bytes),
                 "5f006000 04000001 0000000f 01000000 4fa62aff");
    assert_bytes(bytes, flitsim_frame_tlp(&write, 1, bytes),
                 "6f802001 40000001 0000000f fdaff040 12345678 68d64d3f");
    flitsim_frame_tlp(&read, 0xABC, bytes);
    assert_bytes(bytes, DW_BYTES, "5f006abc");
}

TEST(a_known_almp_is_sent_four_times)
{
    uint8_t bytes[ALMP_COPIES * ALMP_BYTES];
    uint64_t almp = 0;

    flitsim_almp_pack(flitsim_almp(VLSM_CACHEMEM, true, VLSM_ACTIVE), bytes);
    assert_bytes(bytes, sizeof(bytes), "00088102 00088102 00088102 00088102");
    assert_true(flitsim_almp_unpack(bytes, &almp));
    for (size_t i = 0; i < sizeof(bytes); i++) {
        bytes[i] ^= 1;
        assert_false(flitsim_almp_unpack(bytes, &almp));
        bytes[i] ^= 1;
    }
}

TEST(headers_are_made_from_byte_ranges)
{
    struct tlp_header read = flitsim_tlp_memory(TLP_MRD, 0x123456709E, 0x105);

    assert_header(flitsim_tlp_memory(TLP_MWR, 0x1001, 2), "40000001 00000006 00001000");
    assert_header(flitsim_tlp_memory(TLP_MRD, 0x1000, 4096), "00000000 000000ff 00001000");
    assert_header(flitsim_tlp_config(TLP_CFG_WR1, 0x0208, 0xFFE, 2), "45000001 0000000c 02080ffc");
    assert_header(flitsim_tlp_message(ROUTE_TO_ROOT, MSG_ERR_FATAL, 0),
                  "30000000 00000033 00000000 00000000");

    flitsim_tlp_set(&read, TLP_REQUESTER, 0x0100);
    flitsim_tlp_set_tag(&read, 0x2A5);
    assert_header(read, "20800042 0100a57c 00000012 3456709c");
    assert_header(flitsim_tlp_completion(&read, CPL_SUCCESS, 0, 100), "4a800019 00000105 0100a51e");
    assert_header(flitsim_tlp_completion(&read, CPL_SUCCESS, 100, 164),
                  "4a800029 000000a3 0100a500");
}

TEST(malformed_tlps_are_named)
{
    static const char *const rows[][2] = {
        { "20000001 0000000f 00000001", "cut short" },
        { "03000001 0000000f 00000000", "reserved" },
        { "40000002 000000ff 00000000 01020304", "a size other" },
        { "00008001 0000000f 00000000", "a size other" },
        { "04000002 000000ff 00000000", "more than one DW" },
        { "04100001 0000000f 00000000", "traffic class" },
        { "00000002 000000ff 00000ffc", "4 KiB" },
        { "00000001 000000ff 00000000", "LastBE" },
        { "00000002 0000000f 00000000", "no byte enabled" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint8_t bytes[IO_PIECE_BYTES];
        struct tlp tlp;
        const char *rule = flitsim_tlp_unpack(bytes, parse(rows[i][0], bytes, sizeof(bytes)), &tlp);

        assert_non_null(rule);
        assert_contains(rule, rows[i][1]);
    }
}

TEST(the_ecrc_ignores_only_what_may_change_on_the_way)
{
    uint8_t bytes[4 * DW_BYTES];
    size_t size_bytes = parse("8e000100 04008001 0000000f 01000000", bytes, sizeof(bytes));
    uint32_t ecrc = flitsim_tlp_ecrc(bytes + DW_BYTES, size_bytes - DW_BYTES);

    assert_int_equal(ecrc, 0xB65E5B29); /* zlib's CRC-32 of 0500c001 0000000f 01000000 */
    assert_int_equal(flitsim_tlp_ecrc(bytes, size_bytes), ecrc);
    for (unsigned bit = 8; bit < 8 * size_bytes; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_int_equal(flitsim_tlp_ecrc(bytes, size_bytes) == ecrc, bit <= 32 || bit == 54);
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}

/* A letter for each frame of a piece: DLLP, TLP, Nullified, Error; in lower case for a bad CRC. */
static void assert_frames(const uint8_t piece[IO_PIECE_BYTES], const char *expected)
{
    struct deframer deframer = { 0 };
    struct frame frame;
    char found[IO_PIECE_BYTES] = "";

    for (size_t at = 0, count = 0; flitsim_deframe(&deframer, piece, &at, &frame); count++)
        found[count] = (frame.crc_ok ? "DTNE" : "dtnE")[frame.kind];
    assert_string_equal(found, expected);
}

#define READ "5f006000 04000001 0000000f 01000000 "
#define ACK "f0ac00000000b362 "

TEST(a_piece_is_cut_into_frames)
{
    static const char *const rows[][2] = {
        { ACK READ "4fa62aff" ACK, "DTD" },
        { READ "4fa62afe" ACK, "tD" },
        { READ "b059d500 c0c0c0c0" ACK, "ND" },
        { READ "4fa62aff c0c0c0c0", "n" },
        { "f0ac00000001b362 00000000 00000000" ACK, "dD" },
        { "00000000" ACK ACK, "E" },
        { "f0ad00000000b362" ACK, "E" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint8_t piece[IO_PIECE_BYTES] = { 0 };

        parse(rows[i][0], piece, sizeof(piece));
        assert_frames(piece, rows[i][1]);
    }
}

TEST(a_token_finds_up_to_three_wrong_bits_in_its_length)
{
    const uint32_t guarded = 0x00F0FFF0;
    uint8_t piece[IO_PIECE_BYTES] = { 0 };

    parse(READ "4fa62aff", piece, sizeof(piece));

    uint32_t token = flitsim_load_le32(piece);

    for (uint32_t wrong = guarded; wrong != 0; wrong = (wrong - 1) & guarded) {
        flitsim_store_le32(piece, token ^ wrong);
        if (__builtin_popcount(wrong) <= 3)
            assert_frames(piece, "E");
    }
}

TEST(a_tlp_of_any_length_crosses_pieces)
{
    struct random random = flitsim_random_stream(1, "framing", "test");
    struct tlp sent = { 0 };
    struct tlp got;

    for (size_t i = 0; i < sizeof(sent.payload); i++)
        sent.payload[i] = (uint8_t)flitsim_random_next(&random);
    for (size_t size_bytes = DW_BYTES; size_bytes <= sizeof(sent.payload); size_bytes += DW_BYTES) {
        uint8_t stream[FRAMED_TLP_MOST_BYTES + 2 * IO_PIECE_BYTES] = { 0 };
        unsigned sequence = (unsigned)flitsim_random_below(&random, SEQUENCE_NUMBERS);
        struct deframer deframer = { 0 };
        struct frame frame;
        const uint8_t *piece = stream;

        sent.header = flitsim_tlp_memory(TLP_MWR, sequence % 2 * TIB, size_bytes);
        sent.prefix = sequence % 3 == 0 ? 0x8E000100 : 0;
        flitsim_tlp_set(&sent.header, TLP_TD, sequence % 5 < 2);
        flitsim_frame_tlp(&sent, sequence, stream + sequence % 4 * (size_t)IO_ROW_BYTES);
        while (!flitsim_deframe(&deframer, piece, &(size_t){ 0 }, &frame))
            piece += IO_PIECE_BYTES;
        assert_true(frame.kind == FRAME_TLP && frame.crc_ok && frame.sequence == sequence);
        assert_null(flitsim_tlp_unpack(frame.bytes, frame.size_bytes, &got));
        assert_int_equal(got.prefix, sent.prefix);
        assert_memory_equal(&got.header, &sent.header, sizeof(got.header));
        assert_memory_equal(got.payload, sent.payload, size_bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_dllps_have_their_crcs),
        cmocka_unit_test(known_tlps_have_their_tokens_and_lcrcs),
        cmocka_unit_test(a_known_almp_is_sent_four_times),
        cmocka_unit_test(headers_are_made_from_byte_ranges),
        cmocka_unit_test(malformed_tlps_are_named),
        cmocka_unit_test(the_ecrc_ignores_only_what_may_change_on_the_way),
        cmocka_unit_test(a_piece_is_cut_into_frames),
        cmocka_unit_test(a_token_finds_up_to_three_wrong_bits_in_its_length),
        cmocka_unit_test(a_tlp_of_any_length_crosses_pieces),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
