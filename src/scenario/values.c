/* The general types of value: quantities, words, text and maps. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "scenario/loader.h"

static const char *const shapes[] = {
    [NODE_NULL] = "null",
    [NODE_LIST] = "a list",
    [NODE_MAP] = "a map",
};

enum flitsim_status flitsim_want_scalar(struct loader *loader, const char *name,
                                        const struct node *value)
{
    if (value->kind != NODE_SCALAR)
        return REFUSE(loader, value->at, "'%s' has %s where a single value belongs; write one",
                      name, shapes[value->kind]);
    if (flitsim_tree_is_blank(value))
        return REFUSE(loader, value->at, "'%s' has no value; give one, or remove it", name);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_want_list(struct loader *loader, const char *name,
                                      const struct node *value)
{
    if (value->kind == NODE_MAP)
        return REFUSE(loader, value->at, "'%s' takes a list; write all of it, as [a, b]", name);
    for (size_t i = 0; i < flitsim_tree_length(value); i++)
        TRY(flitsim_want_scalar(loader, name, flitsim_tree_at(value, i)));
    return FLITSIM_OK;
}

/* Parses text from a table, up to a comma. */
static union amount stated(enum quantity quantity, const char *text)
{
    struct quantity_text first;
    struct complaint why;
    union amount amount = { 0 };

    snprintf(first.text, sizeof(first.text), "%.*s", (int)strcspn(text, ","), text);

    bool is_valid = flitsim_quantity_parse(quantity, first.text, &amount, &why);
    assert(is_valid);
    return amount;
}

static bool is_less(enum quantity quantity, union amount a, union amount b)
{
    return flitsim_quantity_is_real(quantity) ? a.real < b.real : a.whole < b.whole;
}

static bool is_listed(enum quantity quantity, uint64_t value, const char *list)
{
    while (stated(quantity, list).whole != value) {
        list = strchr(list, ' ');
        if (list == NULL)
            return false;
        list++;
    }
    return true;
}

/* The wording of the first limit that an amount breaks, with the limit itself; or NULL. */
static const char *broken_limit(const struct key *key, enum quantity quantity, union amount amount,
                                const char **limit)
{
    const struct {
        bool is_broken;
        const char *wording;
        const char *limit;
    } rules[] = {
        { key->least != NULL && is_less(quantity, amount, stated(quantity, key->least)),
          "at least ", key->least },
        { key->most != NULL && is_less(quantity, stated(quantity, key->most), amount), "at most ",
          key->most },
        { key->one_of != NULL && !is_listed(quantity, amount.whole, key->one_of), "one of ",
          key->one_of },
        { key->multiple_of != NULL && amount.whole % stated(quantity, key->multiple_of).whole != 0,
          "a multiple of ", key->multiple_of },
        { key->power_of_two && !is_power_of_two(amount.whole), "a power of two", "" },
    };

    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        *limit = rules[i].limit;
        if (rules[i].is_broken)
            return rules[i].wording;
    }
    return NULL;
}

enum flitsim_status flitsim_read_amount(struct loader *loader, const struct key *key,
                                        enum quantity quantity, const struct node *value,
                                        union amount *out)
{
    struct complaint why;
    const char *limit = NULL;

    TRY(flitsim_want_scalar(loader, key->name, value));
    if (!flitsim_quantity_parse(quantity, value->text, out, &why))
        return REFUSE(loader, value->at, "%s: '%s' %s", key->name, value->text, why.text);

    const char *wording = broken_limit(key, quantity, *out, &limit);
    if (wording != NULL)
        return REFUSE(loader, value->at, "'%s' cannot be %s; use %s%s", key->name, value->text,
                      wording, limit);
    if (quantity == QUANTITY_TIME && out->whole > MAX_TIME_PS)
        return REFUSE(loader, value->at, "'%s' cannot be %s; use at most %s, the longest run",
                      key->name, value->text, flitsim_quantity_format(quantity, MAX_TIME_PS).text);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_read_address(struct loader *loader, const struct key *key,
                                         const struct node *value, const char *owner,
                                         uint64_t capacity_bytes, uint64_t *out)
{
    union amount address;

    TRY(flitsim_read_amount(loader, key, QUANTITY_ADDRESS, value, &address));
    if (address.whole >= capacity_bytes)
        return REFUSE(loader, value->at, "%s is outside '%s'; use an address below 0x%" PRIx64,
                      value->text, owner, capacity_bytes);
    *out = address.whole;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_read_addresses(struct loader *loader, const struct key *key,
                                           const struct node *value, uint64_t capacity_bytes,
                                           const uint64_t **out, size_t *count)
{
    TRY(flitsim_want_list(loader, key->name, value));
    *count = flitsim_tree_length(value);

    uint64_t *addresses = ARENA_ARRAY(loader->arena, uint64_t, *count);

    TRY(GOT(loader, addresses != NULL));
    *out = addresses;
    for (size_t i = 0; i < *count; i++)
        TRY(flitsim_read_address(loader, key, flitsim_tree_at(value, i), loader->member->entry.name,
                                 capacity_bytes, &addresses[i]));
    return FLITSIM_OK;
}

static enum flitsim_status read_quantity(struct loader *loader, const struct key *key,
                                         const struct node *value, void *field)
{
    union amount amount;

    TRY(flitsim_read_amount(loader, key, key->type->quantity, value, &amount));
    if (flitsim_quantity_is_real(key->type->quantity))
        *(double *)field = amount.real;
    else
        *(uint64_t *)field = amount.whole;
    return FLITSIM_OK;
}

static enum flitsim_status read_lanes(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    struct node number = *value;

    if (value->kind == NODE_SCALAR && strspn(value->text, "xX") == 1 && value->text[1] != '\0')
        number.text++;
    return read_quantity(loader, key, &number, field);
}

static enum flitsim_status read_flag(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };

    TRY(flitsim_want_scalar(loader, key->name, value));
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (flitsim_same_word(value->text, words[i])) {
            *(bool *)field = i % 2 != 0;
            return FLITSIM_OK;
        }
    }
    return REFUSE(loader, value->at, "'%s' cannot be '%s'; use true or false", key->name,
                  value->text);
}

static enum flitsim_status read_choice(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    bool flag = false;

    TRY(read_flag(loader, key, value, &flag));
    *(enum choice *)field = flag ? CHOICE_YES : CHOICE_NO;
    return FLITSIM_OK;
}

/* An enum without negative values is an unsigned int, in gcc and clang. */
static enum flitsim_status read_enum(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    TRY(flitsim_want_scalar(loader, key->name, value));
    for (unsigned i = 0; key->words(i) != NULL; i++) {
        if (flitsim_same_word(value->text, key->words(i))) {
            *(unsigned *)field = i;
            return FLITSIM_OK;
        }
    }

    struct hint hint = HINT_FOR(value->text);

    for (size_t i = 0; key->words(i) != NULL; i++)
        flitsim_hint_offer(&hint, key->words(i));
    return REFUSE(loader, value->at, "'%s' cannot be '%s'; %s", key->name, value->text,
                  flitsim_hint_remedy(&hint));
}

static enum flitsim_status read_word(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    unsigned index = 0;

    TRY(read_enum(loader, key, value, &index));
    *(const char **)field = key->words(index);
    return FLITSIM_OK;
}

/* A block scalar ends in a newline, which does not count. */
static enum flitsim_status read_line(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    const char **line = field;

    TRY(flitsim_want_scalar(loader, key->name, value));

    size_t length = strcspn(value->text, "\n");
    if (value->text[length + strspn(value->text + length, "\n")] != '\0')
        return REFUSE(loader, value->at, "'%s' has several lines; keep one, and use # for the rest",
                      key->name);
    *line = flitsim_arena_printf(loader->arena, "%.*s", (int)length, value->text);
    return GOT(loader, *line != NULL);
}

static enum flitsim_status read_path(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    const char **path = field;

    TRY(flitsim_want_scalar(loader, key->name, value));

    bool is_input = strcmp(value->text, "-") == 0;
    bool is_in_file = value->at.line != 0;

    if (is_input && loader->input_taken)
        return REFUSE(loader, value->at,
                      "the scenario or another workload reads standard input already; name a file");
    loader->input_taken |= is_input;
    *path = value->text;
    if (is_in_file && !is_input && value->text[0] != '/')
        *path = flitsim_arena_printf(loader->arena, "%s%s", loader->directory, value->text);
    return GOT(loader, *path != NULL);
}

static enum flitsim_status read_map(struct loader *loader, const struct key *key,
                                    const struct node *value, void *field)
{
    TRY(flitsim_as_map(loader, key->table, key->name, &value));
    return flitsim_read_map(loader, key->table, &value, field);
}

const struct key_type flitsim_count_type = { "count", read_quantity, QUANTITY_COUNT };
const struct key_type flitsim_lanes_type = { "count", read_lanes, QUANTITY_COUNT };
const struct key_type flitsim_size_type = { "size", read_quantity, QUANTITY_SIZE };
const struct key_type flitsim_time_type = { "time", read_quantity, QUANTITY_TIME };
const struct key_type flitsim_bandwidth_type = { "bandwidth", read_quantity, QUANTITY_BANDWIDTH };
const struct key_type flitsim_transfer_rate_type = { "transfer rate", read_quantity,
                                                     QUANTITY_TRANSFER_RATE };
const struct key_type flitsim_frequency_type = { "frequency", read_quantity, QUANTITY_FREQUENCY };
const struct key_type flitsim_power_type = { "power", read_quantity, QUANTITY_POWER };
const struct key_type flitsim_share_type = { "share", read_quantity, QUANTITY_SHARE };
const struct key_type flitsim_number_type = { "number", read_quantity, QUANTITY_NUMBER };
const struct key_type flitsim_flag_type = { .name = "boolean", .read = read_flag };
const struct key_type flitsim_choice_type = { .name = "boolean", .read = read_choice };
const struct key_type flitsim_enum_type = { .name = "word", .read = read_enum };
const struct key_type flitsim_word_type = { .name = "word", .read = read_word };
const struct key_type flitsim_line_type = { .name = "text", .read = read_line };
const struct key_type flitsim_path_type = { .name = "path", .read = read_path };
const struct key_type flitsim_map_type = { .name = "map", .read = read_map };
