/* The layouts as tables, and decode and encode as functions. */
#include "support/test.h"

#include <stdio.h>

#include "base/bits.h"
#include "genz/wire/image.h"
#include "genz/wire/packet_codec.h"
#include "genz/wire/samples.h"

TEST(no_rows_overlap_and_the_pieces_of_a_field_follow_each_other)
{
    for (enum genz_format format = 0; format < GENZ_FORMAT_COUNT; format++) {
        uint64_t used[WORD_COUNT] = { 0 };
        unsigned body_end = WORD_BODY0 + flitsim_genz_shapes[format].body_words;

        for (const struct genz_row *row = flitsim_genz_rows[format]; row->name != NULL; row++) {
            const struct genz_row *first = flitsim_genz_find_row(format, row->name);
            uint64_t bits = flitsim_ones(row->width) << row->lsb;
            unsigned width = 0;

            assert_int_equal(bits & (used[row->word] | ~(uint64_t)UINT32_MAX), 0);
            assert_true(row->word < body_end || row->word == WORD_LAST);
            used[row->word] |= bits;
            for (; first->name != NULL && strcmp(first->name, row->name) == 0; first++)
                width += first->width;
            assert_true(row < first && width > 0);
            assert_int_equal(flitsim_genz_largest(format, row->name), flitsim_ones(width));
        }
        for (enum genz_word word = 0; word < WORD_COUNT; word++) {
            assert_true(used[word] != 0 || word < WORD_BODY0 || word >= body_end);
            assert_true(flitsim_genz_reserved_bits(format, word) == 0 ||
                        flitsim_genz_reserved_names[word] != NULL);
        }
    }
}

static void assert_encodes_to(const struct assignment *assignments, size_t count,
                              const struct packet *packet)
{
    struct packet encoded = { 0 };

    assert_int_equal(flitsim_genz_encode(0, assignments, count, &encoded, NULL), FLITSIM_OK);
    assert_int_equal(encoded.size_bytes, packet->size_bytes);
    assert_memory_equal(encoded.bytes, packet->bytes, packet->size_bytes);
}

/* Returns whether the packet was sound. */
static bool check_round_trip(const struct packet *packet, struct random *random)
{
    struct assignment assignments[MOST_FIELDS] = { 0 };
    struct decoded decoded;

    assert_int_equal(flitsim_genz_decode(0, packet, &decoded, NULL), FLITSIM_OK);
    for (size_t i = 0; i < decoded.field_count; i++) {
        size_t at = flitsim_random_below(random, i + 1);

        assignments[i] = assignments[at];
        assignments[at] = (struct assignment){ decoded.fields[i].name, decoded.fields[i].value };
    }
    assert_encodes_to(assignments, decoded.field_count, packet);
    return decoded.crc_ok && decoded.broken_rule == NULL;
}

TEST(any_bytes_come_back_from_their_fields_in_any_order)
{
    struct random random = { 1 };

    for (unsigned round = 0; round < 2000; round++) {
        struct packet packet = random_bytes(&random);

        assert_false(check_round_trip(&packet, &random));
    }
}

static void check_packed(const struct genz_packet *packet)
{
    bool tagged_event = flitsim_genz_format(&packet->fields) == GENZ_EVENT && packet->fields.tag;
    struct packet wire = { 0 };

    wire.size_bytes = flitsim_genz_pack(packet, wire.bytes);
    assert_int_equal(check_round_trip(&wire, &(struct random){ packet->fields.tag }),
                     !tagged_event);
}

TEST(what_the_simulator_packs_decodes_as_sound)
{
    for_random_packets(&(struct random){ 1 }, check_packed);
}

static void encode_vector(const struct vector *vector)
{
    static char values[MOST_FIELDS][2 * MOST_PACKET_BYTES];
    struct assignment assignments[MOST_FIELDS] = { { "kind", vector->kind } };

    for (size_t i = 0; i < vector->field_count; i++) {
        const struct assignment *field = &vector->fields[i];

        snprintf(values[i], sizeof(values[i]), "%s%s",
                 strcmp(field->name, "MGRUUID") == 0 ? "" : "0x", field->value);
        assignments[i + 1] = (struct assignment){ field->name, values[i] };
    }
    assert_encodes_to(assignments, vector->field_count + 1, &vector->packet);
    assert_true(check_round_trip(&vector->packet, &(struct random){ 1 }));
}

TEST(every_vector_encodes_to_its_bytes)
{
    for_each_vector(encode_vector);
}

TEST(only_whole_words_from_4_to_126_are_decoded)
{
    struct decoded decoded;

    for (size_t size_bytes = 0; size_bytes <= 520; size_bytes++) {
        bool fits = size_bytes >= 16 && size_bytes <= 504 && size_bytes % 4 == 0;

        assert_int_equal(
            flitsim_genz_decode(0, &(struct packet){ .size_bytes = size_bytes }, &decoded, NULL),
            fits ? FLITSIM_OK : FLITSIM_ERR_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_rows_overlap_and_the_pieces_of_a_field_follow_each_other),
        cmocka_unit_test(any_bytes_come_back_from_their_fields_in_any_order),
        cmocka_unit_test(what_the_simulator_packs_decodes_as_sound),
        cmocka_unit_test(every_vector_encodes_to_its_bytes),
        cmocka_unit_test(only_whole_words_from_4_to_126_are_decoded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
