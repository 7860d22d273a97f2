/* The optimal string alignment distance, and the rule for what counts as close. */
#include "base/suggest.h"

#include <string.h>

/* A shorter start of a name says too little. */
#define LEAST_PREFIX_BYTES 3U

static bool same_letter(char a, char b)
{
    return a == b || ((a ^ b) == ('a' ^ 'A') && (a | b) >= 'a' && (a | b) <= 'z');
}

static size_t common_prefix(const char *a, const char *b)
{
    size_t length = 0;

    while (a[length] != '\0' && same_letter(a[length], b[length]))
        length++;
    return length;
}

bool flitsim_same_word(const char *a, const char *b)
{
    size_t length = common_prefix(a, b);

    return a[length] == '\0' && b[length] == '\0';
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    /* A swap looks two rows back, so three rows are kept. */
    size_t rows[3][MOST_SUGGESTED_BYTES + 1] = { { 0 } };

    for (size_t k = 0; k <= b_length; k++)
        rows[0][k] = k;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];

        row[0] = i;
        for (size_t k = 1; k <= b_length; k++) {
            row[k] = min_u64(min_u64(above[k], row[k - 1]) + 1,
                             above[k - 1] + !same_letter(a[i - 1], b[k - 1]));
            if (i > 1 && k > 1 && same_letter(a[i - 1], b[k - 2]) &&
                same_letter(a[i - 2], b[k - 1]))
                row[k] = min_u64(row[k], two_above[k - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void flitsim_suggest(struct suggestion *suggestion, const char *name)
{
    size_t wrong_length = strnlen(suggestion->wrong, MOST_SUGGESTED_BYTES + 1);
    size_t name_length = strnlen(name, MOST_SUGGESTED_BYTES + 1);
    size_t shorter = min_u64(wrong_length, name_length);
    size_t longer = max_u64(wrong_length, name_length);

    if (longer > MOST_SUGGESTED_BYTES)
        return;

    size_t distance = edit_distance(suggestion->wrong, wrong_length, name, name_length);
    bool is_prefix =
        shorter >= LEAST_PREFIX_BYTES && common_prefix(suggestion->wrong, name) == shorter;

    if (distance > longer / 3 && !is_prefix)
        return;
    if (suggestion->best == NULL || distance < suggestion->distance) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
