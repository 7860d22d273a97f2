/* "Did you mean": the known name that is closest to a wrong one.
 *
 *     struct suggestion suggestion = { .wrong = "lnaes" };
 *     for (each name)
 *         flitsim_suggest(&suggestion, name);
 *     if (suggestion.best != NULL) ...
 */
#ifndef FLITSIM_BASE_SUGGEST_H
#define FLITSIM_BASE_SUGGEST_H

#include "base/common.h"

/* Longer names are never suggested, and get no suggestion. */
#define MOST_SUGGESTED_BYTES 64U

struct suggestion {
    const char *wrong;
    const char *best; /* NULL while no name has been close enough */
    size_t distance;  /* of `best` */
};

/* Offers a name, which outlives the suggestion. Of equally close names the first stands.
 *
 * Distance counts insertions, deletions, replacements and swaps of neighbours, and ignores letter
 * case. A name is close within one edit for every three letters, or if one of the two starts with
 * the other. */
void flitsim_suggest(struct suggestion *suggestion, const char *name);

/* Whether two words differ in nothing but the case of ASCII letters, in any locale. */
bool flitsim_same_word(const char *a, const char *b);

#endif
