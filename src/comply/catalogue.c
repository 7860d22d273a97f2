/* The tests in words, for `--list` and for the manual. */
#include <string.h>

#include "comply/suite.h"
#include "report/table.h"

void flitsim_describe_test(const struct compliance_test *test, struct json_node node)
{
    flitsim_json_string(node, "id", test->id);
    flitsim_json_string(node, "area", flitsim_area_of(test));
    flitsim_json_string(node, "source", test->source);
    flitsim_json_string(node, "setup", test->setup);
    flitsim_json_string(node, "steps", test->steps);
    flitsim_json_string(node, "pass", test->pass);
    flitsim_json_string(node, "flaws", test->flaws);
}

void flitsim_catalogue_text(struct text *out, const struct json_object *catalogue)
{
    const struct json_object *tests = flitsim_json_at(catalogue, "tests");

    for (size_t i = 0; i < json_object_array_length(tests); i++) {
        const struct json_object *test = json_object_array_get_idx(tests, i);

        flitsim_text_printf(out, "%s%s (%s)\n", i > 0 ? "\n" : "", flitsim_json_text_at(test, "id"),
                            flitsim_json_text_at(test, "source"));
        flitsim_say(out, "Set-up: %s", flitsim_json_text_at(test, "setup"));
        flitsim_say(out, "Steps: %s", flitsim_json_text_at(test, "steps"));
        flitsim_say(out, "Pass: %s", flitsim_json_text_at(test, "pass"));
        flitsim_say(out, "Fails with: %s", flitsim_json_text_at(test, "flaws"));
    }
}

static void write_row(const struct compliance_test *test, struct text *out)
{
    flitsim_text_printf(out, "| `%s`<br>%s | %s | %s | %s |", test->id, test->source, test->setup,
                        test->steps, test->pass);
    for (const char *name = test->flaws; *name != '\0'; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " ");

        flitsim_text_printf(out, " `%.*s`", length, name);
        name += length;
    }
    flitsim_text_printf(out, " |\n");
}

void flitsim_write_tests_page(struct text *out)
{
    const char *area = NULL;

    flitsim_text_printf(out, "# Compliance tests\n\n"
                             "`flitsim tests` prints this page. "
                             "[Compliance](comply.md) says how to run the tests.\n");
    for (size_t i = 0; flitsim_test(i) != NULL; i++) {
        if (flitsim_area_of(flitsim_test(i)) != area) {
            area = flitsim_area_of(flitsim_test(i));
            flitsim_text_printf(out,
                                "\n## %s\n\n| Test | Set-up | Steps | Pass | Fails with |\n"
                                "|---|---|---|---|---|\n",
                                area);
        }
        write_row(flitsim_test(i), out);
    }
}
