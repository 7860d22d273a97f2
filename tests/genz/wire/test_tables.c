/* Reasons, event codes and causes, against the two 2017 presentations and the manual. */
#include "support/test.h"

#include <stdio.h>

#include "base/text.h"
#include "genz/wire/causes.h"
#include "genz/wire/reasons.h"

TEST(reasons_have_the_classes_that_the_presentation_gives_as_examples)
{
    assert_int_equal(flitsim_genz_class_of(0x00), CLASS_NO_ERROR);
    assert_int_equal(flitsim_genz_class_of(0x1A), CLASS_TRANSIENT_ERROR); /* SOD, out of order */
    assert_int_equal(flitsim_genz_class_of(0x03), CLASS_NON_TRANSIENT_ERROR); /* malformed */
    assert_int_equal(flitsim_genz_class_of(0x0A), CLASS_TRANSIENT_CONDITION); /* RNR NAK */
    assert_int_equal(flitsim_genz_class_of(0x0B), CLASS_TRANSIENT_CONDITION);
    assert_int_equal(flitsim_genz_class_of(0x0E), CLASS_NON_TRANSIENT_CONDITION); /* poison */
    assert_int_equal(flitsim_genz_class_of(0x15), CLASS_NON_TRANSIENT_CONDITION); /* no service */
}

TEST(reasons_up_to_2a_have_names_of_their_own_and_the_rest_are_errors)
{
    for (unsigned reason = 0; reason <= 0x2A; reason++) {
        assert_non_null(flitsim_genz_reasons[reason].name);
        for (unsigned lower = 0; lower < reason; lower++)
            assert_string_not_equal(flitsim_genz_reasons[lower].name,
                                    flitsim_genz_reasons[reason].name);
    }
    for (unsigned reason = 0x2B; reason < GENZ_REASONS; reason++) {
        assert_null(flitsim_genz_reasons[reason].name);
        assert_int_equal(flitsim_genz_class_of(reason), CLASS_NON_TRANSIENT_ERROR);
    }
}

TEST(events_have_the_levels_that_the_presentation_gives_as_examples)
{
    static const uint8_t examples[LEVEL_COUNT][4] = {
        [LEVEL_CRITICAL] = { 0x04, 0x0D, 0x23, 0x2A },    /* containment, failures */
        [LEVEL_SERIOUS] = { 0x01, 0x02, 0x0B, 0x29 },     /* unrecoverable, malicious, retries */
        [LEVEL_RECOVERABLE] = { 0x00, 0x00, 0x00, 0x00 }, /* recoverable errors */
        [LEVEL_RESOURCE] = { 0x09, 0x12, 0x16, 0x1D },    /* discovery, low power, service */
    };

    for (enum genz_level level = 0; level < LEVEL_COUNT; level++) {
        for (size_t i = 0; i < COUNT_OF(examples[level]); i++)
            assert_int_equal(flitsim_genz_level_of(examples[level][i]), level);
    }
}

TEST(codes_from_f0_are_the_vendors)
{
    assert_null(flitsim_genz_event_name(0xEF));
    assert_int_equal(flitsim_genz_cause_of(0xEF, 0), CAUSE_COUNT);
    assert_int_equal(flitsim_genz_level_of(0xEF), LEVEL_RESOURCE);
    for (unsigned code = 0xF0; code <= 0xFF; code++) {
        assert_contains(flitsim_genz_event_name(code), "vendor");
        assert_int_equal(flitsim_genz_cause_of(code, code),
                         code < 0xF4 ? CAUSE_VENDOR_ERROR : CAUSE_VENDOR_EVENT);
    }
}

TEST(a_cause_is_known_again_from_its_code_and_es)
{
    for (enum genz_cause cause = CAUSE_CONTAINMENT; cause < CAUSE_COUNT; cause++) {
        const struct genz_cause_info *info = &flitsim_genz_causes[cause];

        assert_int_equal(flitsim_genz_cause_of(info->code, info->es), cause);
        assert_int_equal(flitsim_genz_cause_of(info->code, info->es | 0xFFFFFFE0), cause);
    }
    assert_int_equal(flitsim_genz_cause_of(0x00, 0x04), CAUSE_PROTOCOL_ERROR);
    assert_int_equal(flitsim_genz_cause_of(0x01, 0x03), CAUSE_PROTOCOL_ERROR);
    assert_int_equal(flitsim_genz_cause_of(0x01, 0x06), CAUSE_ACCESS_VIOLATION);
    assert_int_equal(flitsim_genz_cause_of(0x00, 0x47), CAUSE_ACCESS_VIOLATION);
    assert_int_equal(flitsim_genz_cause_of(0x03, 0x15), CAUSE_LINK_FAILURE); /* with containment */
    assert_int_equal(flitsim_genz_cause_of(0x03, 0x01), CAUSE_COUNT);
    assert_int_equal(flitsim_genz_cause_of(0x16, 0x02), CAUSE_COUNT); /* C-DLP */
}

TEST(no_status_bit_has_two_causes_and_each_of_a_reason_has_one)
{
    uint64_t owned[STATUS_REGISTER_COUNT] = { 0 };
    uint64_t of_reasons = 0;

    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const struct genz_cause_info *info = &flitsim_genz_causes[cause];

        assert_int_equal(owned[info->status] & info->bits, 0);
        owned[info->status] |= info->bits;
    }
    for (unsigned reason = 0; flitsim_genz_reasons[reason].name != NULL; reason++) {
        if (flitsim_genz_reasons[reason].error_bit != NO_ERROR_BIT)
            of_reasons |= UINT64_C(1) << flitsim_genz_reasons[reason].error_bit;
    }
    assert_int_equal(of_reasons & ~owned[C_ERROR], 0);
    assert_int_equal(flitsim_genz_causes[CAUSE_PROTOCOL_ERROR].bits & ~of_reasons, 0);
}

/* `rows` are the whole of a table, but for its heading and the stars that mark assumptions. */
static void assert_in_manual(struct text *rows)
{
    FILE *file = fopen(MANUAL, "r");
    struct text manual = { 0 };

    assert_non_null(file);
    for (int character = getc(file); character != EOF; character = getc(file)) {
        if (character != '*' && character != '\\')
            flitsim_text_printf(&manual, "%c", character);
    }
    fclose(file);
    flitsim_text_printf(&manual, "\n");
    flitsim_text_printf(rows, "\n");

    const char *table = strstr(flitsim_text_string(&manual), flitsim_text_string(rows));

    if (table == NULL || strncmp(table - strlen("-|\n"), "-|\n", strlen("-|\n")) != 0) {
        fputs(flitsim_text_string(rows), stderr);
        fail_msg("%s should have the table above", MANUAL);
    }
    flitsim_text_free(&manual);
    flitsim_text_free(rows);
}

TEST(the_manual_lists_the_reasons)
{
    struct text rows = { 0 };

    for (unsigned code = 0; flitsim_genz_reasons[code].name != NULL; code++) {
        const struct genz_reason *reason = &flitsim_genz_reasons[code];

        flitsim_text_printf(&rows, "| %02X | `%s` | %s |", code, reason->name,
                            flitsim_genz_class_names[reason->class]);
        if (reason->error_bit != NO_ERROR_BIT)
            flitsim_text_printf(&rows, " %u", reason->error_bit);
        flitsim_text_printf(&rows, " |\n");
    }
    assert_in_manual(&rows);
}

static void list_causes(struct text *rows, unsigned code)
{
    const char *separator = " ";

    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        uint32_t es = 0;

        while (es < GENZ_REASONS && flitsim_genz_cause_of(code, es) != cause)
            es++;
        if (es < GENZ_REASONS) {
            flitsim_text_printf(rows, "%s`%s`", separator, flitsim_genz_causes[cause].name);
            separator = ", ";
        }
    }
}

TEST(the_manual_lists_the_events_and_their_causes)
{
    struct text rows = { 0 };

    for (unsigned code = 0; code < GENZ_EVENT_CODES; code++) {
        const char *name = flitsim_genz_event_name(code);
        unsigned last = code;

        if (name == NULL)
            continue;
        while (last + 1 < GENZ_EVENT_CODES && flitsim_genz_event_name(last + 1) != NULL &&
               strcmp(flitsim_genz_event_name(last + 1), name) == 0)
            last++;
        flitsim_text_printf(&rows, "| %02X", code);
        if (last != code)
            flitsim_text_printf(&rows, " to %02X", last);
        flitsim_text_printf(&rows, " | %s | %s |", name,
                            flitsim_genz_level_names[flitsim_genz_level_of(code)]);
        list_causes(&rows, code);
        flitsim_text_printf(&rows, " |\n");
        code = last;
    }
    assert_in_manual(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reasons_have_the_classes_that_the_presentation_gives_as_examples),
        cmocka_unit_test(reasons_up_to_2a_have_names_of_their_own_and_the_rest_are_errors),
        cmocka_unit_test(events_have_the_levels_that_the_presentation_gives_as_examples),
        cmocka_unit_test(codes_from_f0_are_the_vendors),
        cmocka_unit_test(a_cause_is_known_again_from_its_code_and_es),
        cmocka_unit_test(no_status_bit_has_two_causes_and_each_of_a_reason_has_one),
        cmocka_unit_test(the_manual_lists_the_reasons),
        cmocka_unit_test(the_manual_lists_the_events_and_their_causes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
