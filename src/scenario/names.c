/* A table of names with linear probing, and the wording of hints. */
#include "scenario/names.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

struct name_slot {
    const char *name; /* NULL while the slot is free */
    void *object;
};

/* The name's slot, or the free one where it belongs. */
static struct name_slot *probe(const struct names *names, const char *name)
{
    size_t mask = names->capacity - 1;
    size_t index = XXH3_64bits(name, strlen(name)) & mask;

    while (names->slots[index].name != NULL && strcmp(names->slots[index].name, name) != 0)
        index = (index + 1) & mask;
    return &names->slots[index];
}

static bool grow(struct names *names, struct arena *arena)
{
    struct names grown = { .capacity = max_u64(2 * names->capacity, 4), .count = names->count };

    grown.slots = ARENA_ARRAY(arena, struct name_slot, grown.capacity);
    if (grown.slots == NULL)
        return false;
    for (size_t i = 0; i < names->capacity; i++)
        if (names->slots[i].name != NULL)
            *probe(&grown, names->slots[i].name) = names->slots[i];
    *names = grown;
    return true;
}

void *flitsim_names_get(const struct names *names, const char *name)
{
    return names->count == 0 ? NULL : probe(names, name)->object;
}

bool flitsim_names_put(struct names *names, struct arena *arena, const char *name, void *object)
{
    if (2 * names->count >= names->capacity && !grow(names, arena))
        return false;

    struct name_slot *slot = probe(names, name);

    names->count += slot->name == NULL;
    *slot = (struct name_slot){ name, object };
    return true;
}

void flitsim_hint_offer(struct hint *hint, const char *name)
{
    flitsim_suggest(&hint->suggestion, name);
    if (hint->count < MOST_HINTED_NAMES)
        hint->names[hint->count] = name;
    hint->count++;
}

static void append(struct hint *hint, const char *first, const char *second)
{
    size_t length = strlen(hint->text);

    snprintf(hint->text + length, sizeof(hint->text) - length, "%s%s", first, second);
}

static const char *list_after(struct hint *hint, const char *opening)
{
    hint->text[0] = '\0';
    for (size_t i = 0; i < min_u64(hint->count, MOST_HINTED_NAMES); i++) {
        const char *joint = i + 1 < hint->count ? ", " : " or ";

        append(hint, i == 0 ? opening : joint, hint->names[i]);
    }
    if (hint->count > MOST_HINTED_NAMES)
        append(hint, " or ", "another");
    return hint->text;
}

const char *flitsim_hint_list(struct hint *hint)
{
    return list_after(hint, "");
}

const char *flitsim_hint_remedy(struct hint *hint)
{
    if (hint->count == 0)
        return "there are none yet, so add one";
    if (hint->suggestion.best == NULL)
        return list_after(hint, "use ");
    snprintf(hint->text, sizeof(hint->text), "did you mean '%s'?", hint->suggestion.best);
    return hint->text;
}
