/* Parses the expectations: PATH OP VALUE. */
#include <string.h>

#include "scenario/loader.h"

#define SPACES " \t\n"
#define PATH_LETTERS NAME_LETTERS ".*"

/* The longer ones first. */
static const struct {
    const char *sign;
    enum comparison comparison;
} operators[] = {
    { "<=", COMPARE_LESS_EQUAL }, { ">=", COMPARE_GREATER_EQUAL }, { "==", COMPARE_EQUAL },
    { "!=", COMPARE_NOT_EQUAL },  { "<", COMPARE_LESS },           { ">", COMPARE_GREATER },
};

static bool is_path(const char *text)
{
    size_t length = strlen(text);

    return length != 0 && strspn(text, PATH_LETTERS) == length && text[0] != '.' &&
           text[length - 1] != '.' && strstr(text, "..") == NULL;
}

static bool has_unit(const char *text)
{
    union amount amount;
    struct complaint why;

    for (enum quantity quantity = QUANTITY_SIZE; quantity <= QUANTITY_SHARE; quantity++)
        if (flitsim_quantity_parse(quantity, text, &amount, &why))
            return true;
    return false;
}

static enum flitsim_status parse_value(struct loader *loader, const char *start,
                                       struct expectation *out)
{
    size_t length = strlen(start);
    union amount number;
    struct complaint why;

    while (length > 0 && strchr(SPACES, start[length - 1]) != NULL)
        length--;

    bool is_quoted = length >= 2 && strchr("'\"", *start) != NULL && start[length - 1] == *start;
    const char *value = flitsim_arena_printf(loader->arena, "%.*s",
                                             (int)length - (is_quoted ? 2 : 0), start + is_quoted);

    TRY(GOT(loader, value != NULL));
    out->value = value;
    if (is_quoted)
        return FLITSIM_OK;

    out->is_number =
        flitsim_quantity_parse(QUANTITY_NUMBER, value + (*value == '-'), &number, &why);
    if (out->is_number)
        out->number = *value == '-' ? -number.real : number.real;
    else if (has_unit(value))
        return REFUSE(loader, out->at,
                      "'%s' has a unit; write a plain number, in the unit of the result", value);
    else if (!is_path(value))
        return REFUSE(loader, out->at,
                      "'%s' is no number, word or path; end the expectation with one of those",
                      value);
    return FLITSIM_OK;
}

static enum flitsim_status parse_expectation(struct loader *loader, const struct node *line,
                                             struct expectation *out)
{
    const char *start = line->text + strspn(line->text, SPACES);
    size_t length = strspn(start, PATH_LETTERS);
    const char *sign = start + length + strspn(start + length, SPACES);

    out->text = line->text;
    out->at = line->at;
    out->path = flitsim_arena_printf(loader->arena, "%.*s", (int)length, start);
    TRY(GOT(loader, out->path != NULL));

    for (size_t i = 0; is_path(out->path) && i < COUNT_OF(operators); i++) {
        size_t width = strlen(operators[i].sign);

        if (strncmp(sign, operators[i].sign, width) == 0) {
            out->comparison = operators[i].comparison;
            return parse_value(loader, sign + width + strspn(sign + width, SPACES), out);
        }
    }
    return REFUSE(loader, line->at,
                  "'%s' is not PATH OP VALUE; write one such as workloads.load.gb_per_s > 30, "
                  "with <, <=, ==, !=, >= or >",
                  line->text);
}

static enum flitsim_status read_expect(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    struct scenario *scenario = field;

    TRY(flitsim_want_list(loader, key->name, value));
    scenario->expectation_count = flitsim_tree_length(value);
    scenario->expectations =
        ARENA_ARRAY(loader->arena, struct expectation, scenario->expectation_count);
    TRY(GOT(loader, scenario->expectations != NULL));
    for (size_t i = 0; i < scenario->expectation_count; i++)
        TRY(parse_expectation(loader, flitsim_tree_at(value, i), &scenario->expectations[i]));
    return FLITSIM_OK;
}

const struct key_type flitsim_expect_type = { .name = "list", .read = read_expect };
