/* Growing strings, and what counts as printable. */
#include "base/text.h"

#include "support/test.h"

TEST(a_zeroed_or_freed_text_is_empty)
{
    struct text text = { 0 };

    for (int round = 0; round < 2; round++) {
        flitsim_text_make_printable(&text);
        assert_string_equal(flitsim_text_string(&text), "");
        flitsim_text_append(&text, "lanes", 4);
        flitsim_text_printf(&text, " %02d%%", 7);
        assert_string_equal(flitsim_text_string(&text), "lane 07%");
        flitsim_text_free(&text);
    }
}

TEST(it_stays_whole_and_terminated_at_every_length)
{
    struct text appended = { 0 };
    struct text printed = { 0 };
    char expected[1100] = "";

    for (size_t i = 0; i + 1 < sizeof(expected); i++) {
        expected[i] = (char)('a' + i % 26);
        flitsim_text_append(&appended, &expected[i], 1);
        flitsim_text_printf(&printed, "%c", expected[i]);
        assert_string_equal(flitsim_text_string(&appended), expected);
        assert_string_equal(flitsim_text_string(&printed), expected);
        assert_true(printed.length == i + 1 && appended.length == i + 1);
    }
    flitsim_text_free(&appended);
    flitsim_text_free(&printed);
}

static void check_printable(const char *bytes, size_t length, const char *expected)
{
    struct text text = { 0 };

    flitsim_text_append(&text, bytes, length);
    flitsim_text_make_printable(&text);
    assert_string_equal(flitsim_text_string(&text), expected);
    flitsim_text_free(&text);
}

TEST(malformed_utf8_is_replaced_byte_for_byte)
{
    static const char *const cases[][2] = {
        { "\x80z", "?z" },               /* a lone continuation */
        { "\xC0\xAF", "??" },            /* overlong */
        { "\xE0\x9F\xBF", "???" },       /* overlong */
        { "\xF0\x8F\xBF\xBF", "????" },  /* overlong */
        { "\xF4\x90\x80\x80", "????" },  /* past U+10FFFF */
        { "\xF5\x80\x80\x80", "????" },  /* past U+10FFFF */
        { "\xE2\x82", "??" },            /* cut short by the end */
        { "\xF0\x9F\x98z", "???z" },     /* cut short by a letter */
        { "\xE2\xC2\xB5", "?\xC2\xB5" }, /* cut short by a good character */
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_printable(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

/* RFC 3629, section 3. */
static size_t encode(uint32_t code, char bytes[5])
{
    static const uint8_t first_marks[] = { 0x00, 0xC0, 0xE0, 0xF0 };
    size_t last = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    for (size_t i = last; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(first_marks[last] | code);
    return last + 1;
}

TEST(every_character_but_controls_and_surrogates_is_kept)
{
    for (uint32_t code = 0; code <= 0x10FFFF; code += code <= 0x10000 ? 1 : 2) {
        bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        bool surrogate = code >= 0xD800 && code < 0xE000;
        char bytes[5] = "";
        char marks[5] = "";
        size_t length = encode(code, bytes);

        memset(marks, '?', length);
        check_printable(bytes, length, control || surrogate ? marks : bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_or_freed_text_is_empty),
        cmocka_unit_test(it_stays_whole_and_terminated_at_every_length),
        cmocka_unit_test(malformed_utf8_is_replaced_byte_for_byte),
        cmocka_unit_test(every_character_but_controls_and_surrogates_is_kept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
