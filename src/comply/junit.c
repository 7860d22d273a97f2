/* The result of a compliance run as JUnit XML, in the form that Jenkins and GitLab read. */
#include <string.h>

#include "comply/comply.h"

#define AT flitsim_json_at
#define WORDS flitsim_json_text_at
#define NUMBER flitsim_json_number_at

/* XML has no way to write a control character. */
static void add_escaped(struct text *out, const char *words)
{
    struct text text = { 0 };

    flitsim_text_printf(&text, "%s", words);
    flitsim_text_make_printable(&text);
    for (const char *at = flitsim_text_string(&text); *at != '\0'; at++)
        flitsim_text_printf(out, strchr("<>&\"'", *at) != NULL ? "&#%d;" : "%c", *at);
    out->failed |= text.failed;
    flitsim_text_free(&text);
}

static void add_line(struct text *out, const char *words)
{
    add_escaped(out, words);
    flitsim_text_printf(out, "\n");
}

static void add_case(struct text *out, const struct json_object *test)
{
    const struct json_object *failure = AT(test, "failure");
    const struct json_object *traffic = AT(failure, "traffic");
    bool has_passed = strcmp(WORDS(test, "result"), "pass") == 0;

    flitsim_text_printf(out, "    <testcase classname=\"%s\" name=\"%s\"%s>\n", WORDS(test, "area"),
                        WORDS(test, "id"), has_passed ? "/" : "");
    if (has_passed)
        return;
    flitsim_text_printf(out, "      <%s message=\"", failure != NULL ? "failure" : "skipped");
    add_escaped(out, WORDS(test, "detail"));
    flitsim_text_printf(out, failure != NULL ? "\">\n" : "\"/>\n");
    if (failure != NULL) {
        for (size_t i = 0; i < json_object_array_length(traffic); i++)
            add_line(out, json_object_get_string(json_object_array_get_idx(traffic, i)));
        add_line(out, WORDS(failure, "command"));
        flitsim_text_printf(out, "      </failure>\n");
    }
    flitsim_text_printf(out, "    </testcase>\n");
}

void flitsim_comply_junit(struct text *out, const struct json_object *result)
{
    const struct json_object *tests = AT(result, "tests");

    flitsim_text_printf(out,
                        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                        "  <testsuite name=\"flitsim comply\" tests=\"%zu\" failures=\"%.0f\" "
                        "errors=\"0\" skipped=\"%.0f\">\n",
                        json_object_array_length(tests), NUMBER(result, "failed"),
                        NUMBER(result, "skipped"));
    for (size_t i = 0; i < json_object_array_length(tests); i++)
        add_case(out, json_object_array_get_idx(tests, i));
    flitsim_text_printf(out, "  </testsuite>\n</testsuites>\n");
}
