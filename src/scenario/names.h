/* Looking names up, and saying what could have been meant when one is not found. */
#ifndef FLITSIM_SCENARIO_NAMES_H
#define FLITSIM_SCENARIO_NAMES_H

#include "base/arena.h"
#include "base/suggest.h"

/* A hash table from strings to objects, which lives in an arena. Zeroed, it is empty. */
struct names {
    struct name_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if the name is absent. */
void *flitsim_names_get(const struct names *names, const char *name);

/* Adds or replaces. `name` is not copied. False when memory has run out. */
bool flitsim_names_put(struct names *names, struct arena *arena, const char *name, void *object);

#define MOST_HINTED_NAMES 24U

/* Collects the names that would have been right. Start from HINT_FOR(). */
struct hint {
    struct suggestion suggestion;
    const char *names[MOST_HINTED_NAMES];
    size_t count;
    char text[512];
};

#define HINT_FOR(wrong_name) ((struct hint){ .suggestion = { .wrong = (wrong_name) } })

void flitsim_hint_offer(struct hint *hint, const char *name);

/* "a, b or c". The text lives in the hint, until the next call. */
const char *flitsim_hint_list(struct hint *hint);

/* "did you mean 'a'?", or else "use a, b or c". Likewise. */
const char *flitsim_hint_remedy(struct hint *hint);

#endif
