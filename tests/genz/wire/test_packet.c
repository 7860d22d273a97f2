/* Packing and unpacking. Known bytes come from the encoder of linux-genz/genz-utils (commit
 * 6a64a235), and not from hardware. */
#include "support/test.h"

#include <stdlib.h>

#include "genz/wire/crc.h"
#include "genz/wire/layout.h"
#include "genz/wire/samples.h"

/* Written out again, so that a row of the layout with the wrong member is found. */
/* clang-format off */
#define MEMBERS(X)                                                                               \
    X("OCL", ocl) X("OpCode", opcode) X("DCID", dcid) X("SCID", scid) X("Tag", tag) X("VC", vc)  \
    X("AKey", akey) X("Deadline", deadline) X("ECN", ecn) X("GC", gc) X("NH", nh) X("PM", pm)    \
    X("DSID", dsid) X("SSID", ssid) X("FPS", fps) X("MS", ms) X("RK", rk) X("LP", lp)            \
    X("TA", ta) X("TC", tc) X("NS", ns) X("UN", un) X("PU", pu) X("RC", rc) X("PD", pd)          \
    X("DR", dr) X("RDSize", rd_size) X("DRIface", dr_interface) X("RKey", rkey)                  \
    X("Addr", address) X("Mask", mask) X("Reason", reason) X("RRSPReason", reason)               \
    X("RNR_QD", rnr_qd) X("RS", rs) X("CV", cv) X("SV", sv) X("IV", iv) X("Event", event)        \
    X("RCCID", rc_cid) X("RCSID", rc_sid) X("IfaceID", interface) X("EventID", event_id)         \
    X("ES", es) X("Opaque", opaque) X("Tail", tail)
/* clang-format on */

static void assert_same_packet(const struct genz_packet *a, const struct genz_packet *b)
{
#define SAME(name, member) assert_int_equal(a->fields.member, b->fields.member);
    MEMBERS(SAME)
    assert_int_equal(a->fields.opclasses, GENZ_EXPLICIT);
    assert_int_equal(a->fields.payload_bytes, b->fields.payload_bytes);
    assert_memory_equal(a->payload, b->payload, a->fields.payload_bytes);
    assert_memory_equal(a->mgr_uuid.bytes, b->mgr_uuid.bytes, UUID_BYTES);
    assert_memory_equal(a->next_header, b->next_header, GENZ_NEXT_HEADER_BYTES);
}

static void check_both_ways(const struct genz_packet *packet, const struct packet *known)
{
    struct genz_packet unpacked = { 0 };
    uint8_t bytes[GENZ_MOST_BYTES];

    memset(bytes, 0xA5, sizeof(bytes));
    memset(&unpacked.fields, 1, sizeof(unpacked.fields));
    assert_int_equal(flitsim_genz_pack(packet, bytes), known->size_bytes);
    assert_memory_equal(bytes, known->bytes, known->size_bytes);
    assert_int_equal(4 * flitsim_genz_words(&packet->fields), known->size_bytes);
    assert_int_equal(flitsim_genz_unpack(known->bytes, known->size_bytes, &unpacked),
                     GENZ_RECEIVED);
    assert_same_packet(&unpacked, packet);
}

static struct packet packed(const struct genz_packet *packet)
{
    struct packet wire = { 0 };

    wire.size_bytes = flitsim_genz_pack(packet, wire.bytes);
    return wire;
}

TEST(a_read_two_acknowledgments_and_an_event_have_their_known_bytes)
{
    static const struct {
        const char *hex;
        struct genz_fields fields;
    } examples[] = {
        { "c2000063 06011000 00000020 00000000 00100000 0035a995",
          { .opcode = 0x1B, .scid = 1, .dcid = 2, .tag = 1, .rd_size = 64, .address = 0x1000 } },
        { "8100001c 00022000 00000000 00b02041", { .scid = 2, .dcid = 1, .tag = 2 } },
        /* clang-format off */
        { "81000830 00032000 c0923028 00903189",
          { .scid = 2, .dcid = 1, .tag = 3, .vc = 1, .deadline = 0x24B, .reason = 0x0A,
            .rnr_qd = 3 } },
        { "e10000aa 0a004000 c0ffc004 00300000 00000100 00000000 008719db",
          { .ocl = 1, .opcode = 0x0A, .scid = 4, .dcid = 1, .deadline = 0x3FF, .iv = true,
            .event = 9, .interface = 3, .event_id = 1 } },
        /* clang-format on */
    };

    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct packet known = packet_of_hex(examples[i].hex);

        check_both_ways(&(struct genz_packet){ .fields = examples[i].fields }, &known);
    }
}

static uint64_t number_of(const struct vector *vector, const char *name)
{
    const char *text = vector_field(vector, name);

    return text == NULL ? 0 : strtoull(text, NULL, 16);
}

static uint16_t bytes_of(const struct vector *vector, const char *name, uint8_t *bytes)
{
    const char *text = vector_field(vector, name);
    struct packet parsed = packet_of_hex(text == NULL ? "" : text);

    memcpy(bytes, parsed.bytes, parsed.size_bytes);
    return (uint16_t)parsed.size_bytes;
}

static void check_vector(const struct vector *vector)
{
    struct genz_packet packet = { 0 };
    const char *uuid = vector_field(vector, "MGRUUID");

#define READ(name, member) \
    packet.fields.member |= (__typeof__(packet.fields.member))number_of(vector, name);
    MEMBERS(READ)
    packet.fields.payload_bytes = bytes_of(vector, "payload", packet.payload);
    bytes_of(vector, "NextHdr", packet.next_header);
    assert_true(uuid == NULL || flitsim_uuid_parse(uuid, &packet.mgr_uuid));
    check_both_ways(&packet, &vector->packet);
}

TEST(every_vector_packs_to_its_bytes_and_unpacks_to_its_fields)
{
    for_each_vector(check_vector);
}

static void check_round_trip(const struct genz_packet *packet)
{
    struct packet wire = packed(packet);

    check_both_ways(packet, &wire);
}

TEST(packets_of_every_format_and_length_come_back_as_they_went)
{
    for (uint64_t seed = 0; seed < 8; seed++)
        for_random_packets(&(struct random){ seed }, check_round_trip);
}

static void flip_each_bit(struct packet wire)
{
    const uint32_t under_pcrc = 0xFCF8F0E0; /* of the first word: LEN, VC and the PCRC itself */
    struct genz_packet untouched;
    struct genz_packet packet;

    memset(&untouched, 1, sizeof(untouched));
    memset(&packet, 1, sizeof(packet));
    for (size_t bit = 0; bit < 8 * wire.size_bytes; bit++) {
        wire.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_int_equal(flitsim_genz_unpack(wire.bytes, wire.size_bytes, &packet),
                         bit < 32 && under_pcrc >> bit & 1 ? GENZ_BAD_PCRC : GENZ_BAD_ECRC);
        wire.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    assert_memory_equal(&packet, &untouched, sizeof(packet));
}

static void flip_vector(const struct vector *vector)
{
    flip_each_bit(vector->packet);
}

static void flip_packet(const struct genz_packet *packet)
{
    flip_each_bit(packed(packet));
}

TEST(any_flipped_bit_of_a_vector_is_detected)
{
    for_each_vector(flip_vector);
}

TEST(any_flipped_bit_of_every_format_and_length_is_detected)
{
    for_random_packets(&(struct random){ 1 }, flip_packet);
}

/* Makes LEN and both CRCs right. */
static void reframe(struct packet *wire)
{
    unsigned len = (unsigned)wire->size_bytes / 4;

    wire->bytes[0] = (uint8_t)((wire->bytes[0] & 0x1FU) | len << 5);
    wire->bytes[1] = (uint8_t)((wire->bytes[1] & 0x0FU) | len >> 3 << 4);
    wire->bytes[3] =
        (uint8_t)((wire->bytes[3] & 3) | flitsim_genz_pcrc(wire->bytes[2] >> 3, len) << 2);
    flitsim_genz_seal(wire->bytes, wire->size_bytes);
}

TEST(a_len_that_is_not_the_size_is_a_bad_ecrc)
{
    struct packet wire = packet_of_hex("8100001c 00022000 00000000 00000000 00000000");
    struct genz_packet packet;

    flitsim_genz_seal(wire.bytes, wire.size_bytes);
    assert_int_equal(flitsim_genz_unpack(wire.bytes, wire.size_bytes, &packet), GENZ_BAD_ECRC);
}

TEST(each_format_has_only_its_own_lengths)
{
    static const struct {
        struct genz_fields fields;
        unsigned least_words, most_words;
    } formats[] = {
        { { .opcode = 0x1B }, 6, 6 },
        { { .opcode = 0x1B, .gc = true, .rk = true, .nh = true }, 12, 12 },
        { { .opcode = 0x04 }, 6, 70 },
        { { .opcode = 0x04, .payload_bytes = 1 }, 7, 70 }, /* padding needs a payload */
        { { .opcode = 0x13, .payload_bytes = 64 }, 24, 24 },
        { { .opcode = 0x01 }, 4, 68 },
        { { .opcode = 0x00, .gc = true }, 5, 5 },
        { { .ocl = 1, .opcode = 0x1B }, 10, 10 },
        { { .ocl = 1, .opcode = 0x04, .rk = true }, 11, 75 },
        { { .ocl = 1, .opcode = 0x0A }, 7, 7 },
        { { .ocl = 0x18 }, 4, 126 },
        { { .ocl = 0x02, .gc = true, .nh = true }, 9, 126 },
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (unsigned words = 4; words <= 126; words++) {
            struct genz_packet packet = { .fields = formats[i].fields };
            struct packet wire = packed(&packet);
            bool fits = words >= formats[i].least_words && words <= formats[i].most_words;

            memset(wire.bytes + 12, 0, sizeof(wire.bytes) - 12);
            wire.size_bytes = 4 * (size_t)words;
            reframe(&wire);
            assert_int_equal(flitsim_genz_unpack(wire.bytes, wire.size_bytes, &packet),
                             fits ? GENZ_RECEIVED : GENZ_MISSHAPEN);
        }
    }
}

TEST(a_misshapen_request_still_says_whom_to_answer)
{
    struct genz_packet header = {
        .fields = { .opcode = 0x1B, .scid = 5, .dcid = 6, .tag = 7, .gc = true, .ssid = 8 },
    };
    struct genz_packet read = header;
    struct genz_packet packet = { 0 };

    read.fields.rd_size = 64;

    struct packet wire = packed(&read);

    wire.size_bytes += 4;
    reframe(&wire);
    assert_int_equal(flitsim_genz_unpack(wire.bytes, wire.size_bytes, &packet), GENZ_MISSHAPEN);
    assert_same_packet(&packet, &header);
}

TEST(random_bytes_with_good_crcs_are_misshapen_or_pack_to_the_same_size)
{
    struct random random = { 2 };
    unsigned received = 0;

    for (unsigned round = 0; round < 50000; round++) {
        struct packet wire = random_bytes(&random);
        struct genz_packet packet;

        reframe(&wire);

        uint8_t *exact = malloc(wire.size_bytes); /* so that a sanitizer sees a read past the end */

        assert_non_null(exact);
        memcpy(exact, wire.bytes, wire.size_bytes);

        enum genz_reception reception = flitsim_genz_unpack(exact, wire.size_bytes, &packet);

        free(exact);
        if (reception == GENZ_MISSHAPEN)
            continue;
        assert_int_equal(reception, GENZ_RECEIVED);
        assert_int_equal(packed(&packet).size_bytes, wire.size_bytes);
        received++;
    }
    assert_in_range(received, 10000, 40000);
}

TEST(a_gcid_is_a_sid_above_a_cid)
{
    assert_int_equal(flitsim_genz_gcid(0xBEEF, 0xABC), 0xBEEFABC);
    assert_int_equal(flitsim_genz_sid_of(0xBEEFABC), 0xBEEF);
    assert_int_equal(flitsim_genz_cid_of(0xBEEFABC), 0xABC);
    assert_string_equal(flitsim_genz_gcid_format(0x100A).text, "0001:00a");
    assert_string_equal(flitsim_genz_gcid_format(0xFFFFFFF).text, "ffff:fff");
    assert_string_equal(flitsim_genz_gcid_format(GENZ_NO_GCID).text, "none");
}

TEST(sids_add_one_word_and_leave_the_cids_where_they_are)
{
    struct genz_packet packet = { .fields = { .scid = 0x123, .dcid = 0xABC } };
    struct packet local = packed(&packet);

    assert_int_equal(flitsim_genz_source(&packet.fields, 7), 0x7123);
    packet.fields.gc = true;
    packet.fields.dsid = 0xBEEF;
    packet.fields.ssid = 0x1234;

    struct packet global = packed(&packet);

    assert_int_equal(flitsim_genz_source(&packet.fields, 7), 0x1234123);
    assert_int_equal(global.size_bytes, local.size_bytes + 4);
    assert_int_equal(global.bytes[0] & 0x1F, local.bytes[0] & 0x1F);
    assert_memory_equal(global.bytes + 1, local.bytes + 1, 2);
    assert_memory_equal(global.bytes + 4, local.bytes + 4, 4);
    assert_memory_equal(global.bytes + 12, "\xEF\xBE\x34\x12", 4);
}

TEST(the_z_uuid_is_the_one_that_genz_utils_looks_for)
{
    assert_string_equal(flitsim_uuid_format(flitsim_genz_z_uuid).text,
                        "4813ea5f-074e-4be2-a355-a354145c9927");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_two_acknowledgments_and_an_event_have_their_known_bytes),
        cmocka_unit_test(every_vector_packs_to_its_bytes_and_unpacks_to_its_fields),
        cmocka_unit_test(packets_of_every_format_and_length_come_back_as_they_went),
        cmocka_unit_test(any_flipped_bit_of_a_vector_is_detected),
        cmocka_unit_test(any_flipped_bit_of_every_format_and_length_is_detected),
        cmocka_unit_test(a_len_that_is_not_the_size_is_a_bad_ecrc),
        cmocka_unit_test(each_format_has_only_its_own_lengths),
        cmocka_unit_test(a_misshapen_request_still_says_whom_to_answer),
        cmocka_unit_test(random_bytes_with_good_crcs_are_misshapen_or_pack_to_the_same_size),
        cmocka_unit_test(a_gcid_is_a_sid_above_a_cid),
        cmocka_unit_test(sids_add_one_word_and_leave_the_cids_where_they_are),
        cmocka_unit_test(the_z_uuid_is_the_one_that_genz_utils_looks_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
