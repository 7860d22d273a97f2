/* Loads scenarios from text, and checks their errors. */
#include "scenario/loading.h"

#include <stdio.h>

#include "base/text.h"

static struct scenario *loaded;

int unload(void **state)
{
    (void)state;
    flitsim_scenario_free(loaded);
    loaded = NULL;
    return 0;
}

static struct scenario_source source_of(const char *text, const char *const *settings)
{
    struct scenario_source source = { .path = "s.yaml", .text = text, .settings = settings };

    while (source.setting_count < MOST_SETTINGS && settings[source.setting_count] != NULL)
        source.setting_count++;
    return source;
}

const struct scenario *load_source(const struct scenario_source *source)
{
    flitsim_error *error = NULL;

    unload(NULL);
    if (flitsim_scenario_load(source, &loaded, &error) != FLITSIM_OK)
        fail_msg("%s: %s", flitsim_error_location(error), flitsim_error_message(error));
    return loaded;
}

const struct scenario *load_input(struct input input)
{
    struct scenario_source source = source_of(input.text, input.settings);

    source.trace = input.trace;
    return load_source(&source);
}

static bool is_refused(const struct scenario_source *source, const char *location, const char *says)
{
    flitsim_error *error = NULL;

    unload(NULL);

    enum flitsim_status status = flitsim_scenario_load(source, &loaded, &error);
    if (status == FLITSIM_OK) {
        print_error("loaded, but expected %s: %s\n", location, says);
        return false;
    }

    const char *message = flitsim_error_message(error);
    bool is_right = (status == FLITSIM_ERR_SCENARIO || status == FLITSIM_ERR_USAGE) &&
                    loaded == NULL && strcmp(flitsim_error_location(error), location) == 0 &&
                    strstr(message, says) != NULL && strstr(message, "; ") != NULL;

    if (!is_right)
        print_error("expected %s: %s\n but got %s: %s\n", location, says,
                    flitsim_error_location(error), message);
    flitsim_error_free(error);
    return is_right;
}

void check_refused(const struct scenario_source *source, const char *location, const char *says)
{
    assert_true(is_refused(source, location, says));
}

void check_refusals(const struct refusal *refusals, size_t count)
{
    size_t wrong = 0;

    for (const struct refusal *refusal = refusals; refusal != refusals + count; refusal++) {
        struct scenario_source source = source_of(refusal->text, refusal->settings);
        char location[256];

        if (refusal->at != NULL)
            snprintf(location, sizeof(location), "s.yaml:%s", refusal->at);
        else
            snprintf(location, sizeof(location), "--set %s",
                     refusal->settings[source.setting_count - 1]);
        wrong += !is_refused(&source, location, refusal->says);
    }
    assert_int_equal(wrong, 0);
}

static bool is_found(const struct mistake *mistake)
{
    const char *mark = strchr(mistake->text, '^');
    const char *line_start = mistake->text;
    unsigned line = 1;
    struct text text = { 0 };
    char location[64];

    assert_non_null(mark);
    for (const char *letter = mistake->text; letter != mark; letter++) {
        if (*letter == '\n') {
            line++;
            line_start = letter + 1;
        }
    }
    snprintf(location, sizeof(location), "s.yaml:%u:%td", line, mark - line_start + 1);
    flitsim_text_printf(&text, "%.*s%s", (int)(mark - mistake->text), mistake->text, mark + 1);

    bool is_right = is_refused(&(struct scenario_source){ .path = "s.yaml", .text = text.bytes },
                               location, mistake->says);

    flitsim_text_free(&text);
    return is_right;
}

void check_mistakes(const struct mistake *mistakes, size_t count)
{
    size_t wrong = 0;

    for (size_t i = 0; i < count; i++)
        wrong += !is_found(&mistakes[i]);
    assert_int_equal(wrong, 0);
}
