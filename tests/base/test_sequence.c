/* Sequence diagrams, character by character. */
#include "base/random.h"
#include "base/sequence.h"
#include "support/test.h"

static void assert_drawn(struct sequence *sequence, const char *expected)
{
    struct text text = { 0 };

    flitsim_sequence_write(sequence, &text);
    assert_string_equal(flitsim_text_string(&text), expected);
    flitsim_text_free(&text);
    flitsim_sequence_free(sequence);
}

TEST(arrows_notes_and_leads_line_up)
{
    struct sequence sequence = { 0 };
    size_t device = flitsim_sequence_column(&sequence, "dev0");
    size_t home = flitsim_sequence_column(&sequence, "home");
    size_t memory = flitsim_sequence_column(&sequence, "mem");

    flitsim_sequence_lead(&sequence, "%d", 9);
    flitsim_sequence_arrow(&sequence, device, home, "RdOwnNoData");
    flitsim_sequence_note(&sequence, device, "%s", "IE_GD");
    flitsim_sequence_lead(&sequence, "%d", 10);
    flitsim_sequence_arrow(&sequence, memory, device, "Data");
    assert_drawn(&sequence, "    dev0             home         mem\n"
                            " 9    |--RdOwnNoData-->|           |\n"
                            "   [IE_GD]             |           |\n"
                            "10    |<---------------------Data--|\n");
}

TEST(unused_columns_are_left_out)
{
    struct sequence sequence = { 0 };

    flitsim_sequence_column(&sequence, "idle");
    assert_drawn(&sequence, "");
    flitsim_sequence_column(&sequence, "a");
    flitsim_sequence_column(&sequence, "idle");
    flitsim_sequence_column(&sequence, "b");
    flitsim_sequence_arrow(&sequence, 0, 2, "x");
    assert_drawn(&sequence, "a           b\n"
                            "|--x------->|\n");
}

static size_t count_of(const struct text *text, char letter)
{
    size_t count = 0;

    for (size_t i = 0; i < text->length; i++)
        count += text->bytes[i] == letter;
    return count;
}

TEST(nothing_is_drawn_over_a_label)
{
    static const char letters[] = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";
    struct random random = { 1 };

    for (int round = 0; round < 500; round++) {
        struct sequence sequence = { 0 };
        struct text text = { 0 };
        size_t columns = 1 + flitsim_random_below(&random, 6);
        size_t total = 0;

        for (size_t i = 0; i < columns + 12; i++) {
            const char *word = &letters[flitsim_random_below(&random, sizeof(letters))];
            size_t to = flitsim_random_below(&random, columns);

            total += strlen(word);
            if (i < columns)
                flitsim_sequence_column(&sequence, word);
            else if (i % 2 == 0)
                flitsim_sequence_lead(&sequence, "%s", word);
            else
                flitsim_sequence_arrow(&sequence, i / 2 % columns, to, "%s", word);
        }
        flitsim_sequence_note(&sequence, 0, "last");
        flitsim_sequence_write(&sequence, &text);
        assert_int_equal(count_of(&text, 'x'), total);
        flitsim_text_free(&text);
        flitsim_sequence_free(&sequence);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrows_notes_and_leads_line_up),
        cmocka_unit_test(unused_columns_are_left_out),
        cmocka_unit_test(nothing_is_drawn_over_a_label),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
