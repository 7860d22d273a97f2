/* Expands the entries of a section into members: by their `count`, or by the groups they name. */
#include <string.h>

#include "scenario/loader.h"

/* Members share their entry's nodes, but each takes the time to read them. */
#define MOST_EXPANDED_NODES (8 * MOST_NODES)

/* How one entry is repeated. */
struct repetition {
    uint64_t count; /* 0 if it is no group */
    enum pairing pairing;
    const struct part *groups[MOST_NAMED_GROUPS];
    size_t group_count;
};

/* An entry as it was written. */
struct draft {
    const struct item *item;
    const struct node *body;
    bool is_override; /* of a member of another entry */
    struct repetition repetition;
    struct member *members;
    size_t member_count;
};

struct expansion {
    struct loader *loader;
    const struct key *section;
    struct draft *drafts;
    size_t draft_count;
    struct names drafts_by_name;
    size_t member_count;
    size_t nodes;
};

const char *flitsim_pairing_word(size_t index)
{
    static const char *const words[] = { [PAIRING_ORDER] = "order", [PAIRING_ALL] = "all" };

    return index < COUNT_OF(words) ? words[index] : NULL;
}

size_t flitsim_paired_index(const struct loader *loader, const struct part *group)
{
    const struct repetition *repetition = loader->member->repetition;
    size_t block = repetition != NULL ? repetition->count : 0;

    for (size_t i = 0; repetition != NULL && i < repetition->group_count; i++) {
        size_t size = repetition->groups[i]->count;

        block = (repetition->pairing == PAIRING_ALL ? block : repetition->count) / size;
        if (repetition->groups[i] == group)
            return loader->member->index / block % size;
    }
    return NO_INDEX;
}

static enum flitsim_status note_group(struct loader *loader, enum repeats over, const char *name,
                                      struct location at, struct repetition *repetition)
{
    const struct part *part = name != NULL ? flitsim_group_named(loader, over, name) : NULL;

    if (part == NULL)
        return FLITSIM_OK;
    for (size_t i = 0; i < repetition->group_count; i++)
        if (repetition->groups[i] == part)
            return FLITSIM_OK;
    if (repetition->group_count == MOST_NAMED_GROUPS)
        return REFUSE(loader, at, "an entry names over %u groups; split it", MOST_NAMED_GROUPS);
    repetition->groups[repetition->group_count++] = part;
    return FLITSIM_OK;
}

/* A value names groups by its text, its items or its keys. */
static enum flitsim_status note_groups(struct loader *loader, enum repeats over,
                                       const struct node *value, struct repetition *repetition)
{
    TRY(note_group(loader, over, value->text, value->at, repetition));
    for (size_t i = 0; i < value->count; i++) {
        const struct item *item = &value->items[i];

        if (item->value->kind != NODE_NULL)
            TRY(note_group(loader, over, item->key != NULL ? item->key : item->value->text,
                           item->at, repetition));
    }
    return FLITSIM_OK;
}

static enum flitsim_status pair_groups(struct loader *loader, struct draft *draft)
{
    struct repetition *repetition = &draft->repetition;
    const struct part *largest = repetition->groups[0];
    uint64_t product = 1;

    for (size_t i = 0; i < repetition->group_count; i++) {
        const struct part *group = repetition->groups[i];

        largest = group->count > largest->count ? group : largest;
        product = min_u64(product * group->count, MOST_ENTRIES + 1);
    }
    repetition->count = repetition->pairing == PAIRING_ALL ? product : largest->count;

    for (size_t i = 0; repetition->pairing == PAIRING_ORDER && i < repetition->group_count; i++) {
        const struct part *group = repetition->groups[i];

        if (largest->count % group->count != 0)
            return REFUSE(loader, draft->item->at,
                          "'%s' cannot pair the %zu of '%s' with the %zu of '%s' in equal blocks; "
                          "make one count a multiple of the other, or use 'pairing: all'",
                          draft->item->key, largest->count, largest->name, group->count,
                          group->name);
    }
    return FLITSIM_OK;
}

static enum flitsim_status find_repetition(struct loader *loader, const struct key_table *table,
                                           struct draft *draft)
{
    struct repetition *repetition = &draft->repetition;

    if (flitsim_key_find(table, "count") != NULL)
        return flitsim_read_key(loader, table, "count", draft->body, &repetition->count);
    if (flitsim_key_find(table, "pairing") == NULL)
        return FLITSIM_OK;

    TRY(flitsim_read_key(loader, table, "pairing", draft->body, &repetition->pairing));
    if (table->variant != NULL && flitsim_tree_get(draft->body, table->keys->name) != NULL) {
        unsigned word = 0;

        TRY(flitsim_read_key(loader, table, table->keys->name, draft->body, &word));
        table = table->variant(word);
    }
    for (const struct key *key = table->keys; key != table->keys + table->count; key++) {
        const struct node *value = flitsim_tree_get(draft->body, key->name);

        if (key->repeats != OVER_NOTHING && value != NULL)
            TRY(note_groups(loader, key->repeats, value, repetition));
    }
    return repetition->group_count != 0 ? pair_groups(loader, draft) : FLITSIM_OK;
}

/* An entry with a count of its own, or of another kind, was meant as a part of its own. */
static bool stands_alone(const struct key_table *table, const struct node *own,
                         const struct node *group)
{
    const struct node *kind = flitsim_tree_get(own, "kind");
    const struct node *group_kind = flitsim_tree_get(group, "kind");

    if (flitsim_key_find(table, "count") != NULL && flitsim_tree_get(own, "count") != NULL)
        return true;
    return kind != NULL && group_kind != NULL && kind->text != NULL && group_kind->text != NULL &&
           !flitsim_same_word(kind->text, group_kind->text);
}

static enum flitsim_status override_member(const struct expansion *expansion, struct draft *own,
                                           struct member *member)
{
    struct loader *loader = expansion->loader;
    const struct entry *entry = &member->entry;

    if (own->body == NULL)
        return REFUSE(loader, own->item->at,
                      "'%s' is a member of '%s' and cannot be removed; make the group smaller",
                      entry->name, entry->group);
    if (stands_alone(expansion->section->table, own->body, member->body))
        return REFUSE(loader, own->item->at,
                      "'%s' clashes with a member of '%s'; rename it, or leave out 'kind' and "
                      "'count' to override that member",
                      entry->name, entry->group);
    own->is_override = true;
    member->body = flitsim_tree_overlay(loader->arena, member->body, own->body, LAYER_MEMBER);
    return GOT(loader, member->body != NULL);
}

static enum flitsim_status make_member(struct expansion *expansion, struct draft *draft,
                                       size_t index)
{
    struct loader *loader = expansion->loader;
    struct member *member = &draft->members[index];
    const char *name = flitsim_arena_printf(loader->arena, "%s%zu", draft->item->key, index);

    TRY(GOT(loader, name != NULL));
    *member = (struct member){
        { name, draft->item->key, draft->item->at }, draft->body, &draft->repetition, index
    };

    struct draft *own = flitsim_names_get(&expansion->drafts_by_name, name);

    return own != NULL ? override_member(expansion, own, member) : FLITSIM_OK;
}

static enum flitsim_status expand_draft(struct expansion *expansion, struct draft *draft)
{
    struct loader *loader = expansion->loader;

    TRY(find_repetition(loader, expansion->section->table, draft));
    draft->member_count = max_u64(draft->repetition.count, 1);
    expansion->member_count += draft->member_count;
    expansion->nodes += draft->member_count * draft->body->weight;
    if (expansion->member_count > MOST_ENTRIES || expansion->nodes > MOST_EXPANDED_NODES)
        return REFUSE(loader, draft->item->at,
                      "with groups expanded, '%s' has over %u entries or %u keys and values; "
                      "use fewer",
                      expansion->section->name, MOST_ENTRIES, MOST_EXPANDED_NODES);

    draft->members = ARENA_ARRAY(loader->arena, struct member, draft->member_count);
    TRY(GOT(loader, draft->members != NULL));
    draft->members[0] = (struct member){ .entry = { draft->item->key, NULL, draft->item->at },
                                         .body = draft->body };
    for (size_t i = 0; i < draft->repetition.count; i++)
        TRY(make_member(expansion, draft, i));
    return FLITSIM_OK;
}

static enum flitsim_status add_draft(struct expansion *expansion, const struct item *item)
{
    struct loader *loader = expansion->loader;
    struct draft *draft = &expansion->drafts[expansion->draft_count++];
    size_t length = strlen(item->key);

    if (length == 0 || length > MOST_NAME_BYTES || strspn(item->key, NAME_LETTERS) != length)
        return REFUSE(loader, item->at, "'%s' is no name; use 1 to %u letters, digits, - and _",
                      item->key, MOST_NAME_BYTES);
    draft->item = item;
    if (item->value->kind != NODE_NULL) {
        draft->body = item->value;
        TRY(flitsim_as_map(loader, expansion->section->table, item->key, &draft->body));
    }
    return GOT(loader,
               flitsim_names_put(&expansion->drafts_by_name, loader->arena, item->key, draft));
}

/* The first required key that an entry lacks; or NULL. */
static const char *lacking_key(const struct key_table *table, const struct node *body)
{
    for (const struct key *key = table->keys; key != table->keys + table->count; key++)
        if (flitsim_is_required(key, body) && flitsim_tree_get(body, key->name) == NULL)
            return key->name;
    return NULL;
}

/* Whether a setting names an entry that is not there, without saying enough to make one. */
static bool is_stray(const struct key_table *table, const struct draft *draft)
{
    if (draft->body == NULL)
        return draft->item->layer == LAYER_COMMAND_LINE && !draft->item->replaces;
    return draft->body->is_patch && !draft->is_override && lacking_key(table, draft->body) != NULL;
}

static enum flitsim_status refuse_stray(const struct expansion *expansion, const struct item *stray)
{
    const struct key *section = expansion->section;
    struct hint hint = HINT_FOR(stray->key);

    for (size_t i = 0; i < expansion->draft_count; i++) {
        const struct draft *draft = &expansion->drafts[i];

        if (draft->member_count == 0 || is_stray(section->table, draft))
            continue;
        flitsim_hint_offer(&hint, draft->item->key);
        for (size_t k = 0; k < draft->repetition.count; k++)
            flitsim_hint_offer(&hint, draft->members[k].entry.name);
    }
    if (stray->value->kind == NODE_NULL)
        return REFUSE(expansion->loader, stray->at, "'%s' has no entry '%s' to remove; %s",
                      section->name, stray->key, flitsim_hint_remedy(&hint));
    return REFUSE(expansion->loader, stray->at,
                  "'%s' has no entry '%s', and a new one needs '%s'; %s", section->name, stray->key,
                  lacking_key(section->table, stray->value), flitsim_hint_remedy(&hint));
}

static enum flitsim_status gather(const struct expansion *expansion, struct members *out)
{
    out->list = ARENA_ARRAY(expansion->loader->arena, struct member, expansion->member_count);
    out->count = 0;
    TRY(GOT(expansion->loader, out->list != NULL));

    for (size_t i = 0; i < expansion->draft_count; i++) {
        const struct draft *draft = &expansion->drafts[i];

        if (is_stray(expansion->section->table, draft))
            return refuse_stray(expansion, draft->item);
        for (size_t k = 0; k < draft->member_count; k++)
            out->list[out->count++] = draft->members[k];
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_expand(struct loader *loader, const struct key *section,
                                   const struct node *value, struct members *out)
{
    struct expansion expansion = { .loader = loader, .section = section };

    if (value->kind != NODE_MAP && !flitsim_tree_is_blank(value))
        return REFUSE(loader, value->at, "'%s' takes named entries; write each as NAME: {%s: ...}",
                      section->name, section->table->keys[0].name);
    expansion.drafts = ARENA_ARRAY(loader->arena, struct draft, value->count);
    TRY(GOT(loader, expansion.drafts != NULL));
    for (size_t i = 0; i < value->count; i++)
        TRY(add_draft(&expansion, &value->items[i]));

    /* Shortest name first, so that a group has claimed its overrides before their turn comes. No
     * two groups can then have a member's name in common: 'h' has an 'h10' only after its 'h1'. */
    for (size_t length = 1; length <= MOST_NAME_BYTES; length++) {
        for (size_t i = 0; i < expansion.draft_count; i++) {
            struct draft *draft = &expansion.drafts[i];

            if (draft->body != NULL && !draft->is_override && strlen(draft->item->key) == length)
                TRY(expand_draft(&expansion, draft));
        }
    }
    return gather(&expansion, out);
}

enum flitsim_status flitsim_read_member(struct loader *loader, const struct key_table *table,
                                        struct member *member, void *object)
{
    loader->member = member;
    return flitsim_read_map(loader, table, &member->body, object);
}
