/* ChampSim's records and gem5's messages. */
#include "workload/trace/fixture.h"

#include "base/bits.h"

#define STANDARD_WORDS 8U
#define CLOUDSUITE_WORDS 12U

static void add_words(struct text *trace, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[8];

        flitsim_store_le64(bytes, words[i]);
        flitsim_text_append(trace, (const char *)bytes, sizeof(bytes));
    }
}

/* Straight-line code whose every instruction has `address` in one word. */
static struct text champsim_code(size_t record_words, size_t records, size_t word, uint64_t address)
{
    struct text trace = { 0 };

    for (size_t i = 0; i < records; i++) {
        uint64_t words[CLOUDSUITE_WORDS] = { 0x400000 + 4 * i };

        words[word] = address;
        add_words(&trace, words, record_words);
    }
    return trace;
}

TEST(champsim_gives_loads_then_stores_from_any_slot)
{
    /* Its first bytes are also a byte order mark. */
    static const uint64_t records[][STANDARD_WORDS] = {
        { 0x40FEFF, 0x0101 },
        { 0x40FF02, 0x0605041A06190000, 0, 0xB0, 0xA1, 0, 0, 0xA4 },
        { 0x40FF08 },
    };
    struct text trace = { 0 };

    for (size_t i = 0; i < COUNT_OF(records); i++)
        add_words(&trace, records[i], STANDARD_WORDS);
    struct outcome outcome = read_built(&trace);

    assert_string_equal(outcome.text, "champsim: R a1 +2; R a4; W b0; C +1");
    assert_int_equal(outcome.counts.fetches, 3);
    flitsim_text_free(&trace);
}

TEST(cloudsuite_has_four_of_each)
{
    static const uint64_t record[CLOUDSUITE_WORDS] = { 0x400000, 0,    0xFFFF, 0xB1, 0xB2, 0xB3,
                                                       0xB4,     0xA1, 0xA2,   0xA3, 0xA4, 0xFFFF };
    struct text trace = { 0 };

    add_words(&trace, record, CLOUDSUITE_WORDS);
    struct outcome outcome =
        read_bytes(trace.bytes, trace.length, (struct reading){ .capacity = 3 });

    assert_string_equal(outcome.text,
                        "champsim-cloudsuite: R a1 +1; R a2; R a3; R a4; W b1; W b2; W b3; W b4");
    flitsim_text_free(&trace);
}

static void assert_layout_found(const char *format, size_t record_words, size_t word)
{
    static const size_t lengths[] = { 1, 2, 3, 6, 3000 };

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct text trace = champsim_code(record_words, lengths[i], word, 0x7FFC12340000);
        struct outcome outcome = read_built(&trace);

        assert_int_equal(outcome.status, FLITSIM_OK);
        assert_string_equal(outcome.traits.format, format);
        assert_int_equal(outcome.records, lengths[i]);
        flitsim_text_free(&trace);
    }
}

TEST(the_layout_is_found_whichever_slot_is_used)
{
    for (size_t word = 2; word < STANDARD_WORDS; word++)
        assert_layout_found("champsim", STANDARD_WORDS, word);
    for (size_t word = 3; word < CLOUDSUITE_WORDS - 1; word++)
        assert_layout_found("champsim-cloudsuite", CLOUDSUITE_WORDS, word);
}

TEST(a_layout_in_doubt_is_not_guessed)
{
    struct text trace = champsim_code(STANDARD_WORDS, 3, 4, 0x400002);

    assert_refused(read_built(&trace), "trace: cannot tell whether the ChampSim records have 64 or "
                                       "96 bytes; set `format`");
    trace.length = 128;
    assert_string_equal(read_built(&trace).traits.format, "champsim");
    flitsim_text_free(&trace);
}

TEST(champsim_errors_give_the_record)
{
    struct text trace = champsim_code(STANDARD_WORDS, 9, 4, 0x7FFC12340000);

    for (size_t length = 65; length < trace.length; length++)
        assert_int_equal(read_bytes(trace.bytes, length, PLAINLY).status,
                         length % 64 == 0 ? FLITSIM_OK : FLITSIM_ERR_TRACE);
    assert_refused(read_bytes(trace.bytes, 4 * 64 + 32, PLAINLY),
                   "trace: record 5: found 32 bytes, expected 64");

    memset(trace.bytes + 8 * 64, 0, 64);
    assert_refused(read_built(&trace), "trace: record 9: found only zeros");
    trace.bytes[64 + 9] = 7;
    assert_refused(read_built(&trace), "trace: record 2: found branch flags 0 and 7");
    flitsim_text_free(&trace);
}

/* The object "m", 10^9 ticks a second, and one name. */
#define HEADER "gem5\x0D\x0A\x01m\x18\x80\x94\xEB\xDC\x03\x22\x02\x08\x01"

/* At tick 150, which is the example varint of the protobuf encoding guide; 64 bytes at 80h. */
#define FIELDS(command) "\x08\x96\x01\x10" command "\x18\x80\x01\x20\x40"
#define PACKET(command) "\x0A" FIELDS(command)

#define READ_LITERAL(literal) read_bytes(literal, sizeof(literal) - 1, PLAINLY)

TEST(gem5_commands_map_to_reads_and_writes)
{
    static const char effects[] = "?R??W??W-W-RRR??W-????R?RR???";
    char trace[] = HEADER PACKET("\x01") PACKET("?");
    char *command = strchr(trace, '?');

    for (size_t i = 0; effects[i] != '\0'; i++) {
        *command = (char)i;
        struct outcome outcome = READ_LITERAL(trace);

        if (effects[i] == '?') {
            assert_refused(outcome, "trace: record 2: found command ");
            continue;
        }
        assert_int_equal(outcome.counts.reads, 1 + (effects[i] == 'R'));
        assert_int_equal(outcome.counts.writes, effects[i] == 'W');
    }
}

TEST(gem5_counts_fetches_and_skips_unknown_fields)
{
    static const char trace[] = HEADER "\x0D" FIELDS(
        "\x01") "\x28\x80\x02"                                        /* a fetch */
                "\x20" FIELDS("\x04") "\x28\x80\x08\x38\x05\x42\x01z" /* uncacheable, a pc */
                                      "\x49zzzzzzzz\x55zzzz";
    struct outcome outcome = READ_LITERAL(trace);

    assert_string_equal(outcome.text, "gem5: W 80,64 @150000");
    assert_int_equal(outcome.counts.fetches, 1);
}

TEST(gem5_errors_give_the_record)
{
    static const struct example examples[] = {
        { HEADER, NULL, "trace: the gem5 trace has no memory access" },
        { "LD 1\n", "gem5", "trace: gem5 header: found other bytes, expected \"gem5\"" },
        { "gem5\x03\x0A\x01m", NULL, "trace: gem5 header: found no tick rate" },
        { "gem5\x04\x18\x01\x20\x01", NULL,
          "trace: gem5 header: found that of an instruction or dependency trace" },
        { HEADER "\x07\x08\x01\x15zzzz", NULL, "trace: record 1: found another kind of message" },
        { HEADER PACKET("\x01") "\x02\x0B\x01", NULL, "trace: record 2: found a malformed field" },
        { HEADER "\x02\x0A\x05", NULL, "trace: record 1: found a malformed field" },
        { HEADER "\x0B\x08\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x02", NULL,
          "trace: record 1: found a malformed field" },
        { HEADER "\x81\x80\x08", NULL, "trace: record 1: found a huge length" },
        { HEADER "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", NULL,
          "trace: record 1: found a huge length" },
        { HEADER "\x0E" FIELDS("\x01") "\x20\x81\x80\x40", NULL,
          "trace: record 1: found command 1 for 1048577 bytes at 0x80 on tick 150, expected a "
          "size" },
        { HEADER "\x12" FIELDS("\x01") "\x08\x80\x80\x80\x80\x80\x80\x10", NULL,
          "trace: record 1: found command 1 for 64 bytes at 0x80 on tick 70368744177664, expected "
          "a time" },
    };

    assert_examples_fail(examples, COUNT_OF(examples));
}

TEST(gem5_cut_within_a_message_is_an_error)
{
    static const char trace[] = HEADER PACKET("\x01") PACKET("\x04");

    for (size_t length = strlen("gem5"); length < strlen(trace); length++) {
        struct outcome outcome = read_bytes(trace, length, PLAINLY);

        if (length != strlen(HEADER) && length != strlen(HEADER PACKET("\x01")))
            assert_contains(outcome.text, "it is truncated");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(champsim_gives_loads_then_stores_from_any_slot),
        cmocka_unit_test(cloudsuite_has_four_of_each),
        cmocka_unit_test(the_layout_is_found_whichever_slot_is_used),
        cmocka_unit_test(a_layout_in_doubt_is_not_guessed),
        cmocka_unit_test(champsim_errors_give_the_record),
        cmocka_unit_test(gem5_commands_map_to_reads_and_writes),
        cmocka_unit_test(gem5_counts_fetches_and_skips_unknown_fields),
        cmocka_unit_test(gem5_errors_give_the_record),
        cmocka_unit_test(gem5_cut_within_a_message_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
