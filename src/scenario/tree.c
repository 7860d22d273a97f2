/* Finds keys in a tree, and lays one tree over another. */
#include "scenario/tree.h"

#include <string.h>

#include "scenario/names.h"

struct item *flitsim_tree_item(const struct node *map, const char *key)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++)
        if (strcmp(map->items[i].key, key) == 0)
            return &map->items[i];
    return NULL;
}

const struct node *flitsim_tree_get(const struct node *map, const char *key)
{
    const struct item *item = flitsim_tree_item(map, key);

    return item != NULL && item->value->kind != NODE_NULL ? item->value : NULL;
}

struct node *flitsim_tree_copy(struct arena *arena, const struct node *map, size_t extra)
{
    struct node *copy = ARENA_NEW(arena, struct node);
    struct item *items = ARENA_ARRAY(arena, struct item, map->count + extra);

    if (copy == NULL || items == NULL)
        return NULL;
    *copy = *map;
    copy->items = items;
    for (size_t i = 0; i < map->count; i++)
        items[i] = map->items[i];
    return copy;
}

static bool overlay_item(struct arena *arena, struct item *old, struct item change)
{
    if (change.value->is_patch) {
        old->value = flitsim_tree_overlay(arena, old->value, change.value, change.layer);
        return old->value != NULL;
    }
    *old = change;
    old->replaces = true;
    return true;
}

const struct node *flitsim_tree_overlay(struct arena *arena, const struct node *base,
                                        const struct node *changes, unsigned layer)
{
    struct node empty = { .kind = NODE_MAP, .at = changes->at };
    struct names keys = { 0 };

    if (base->kind == NODE_SCALAR && !flitsim_tree_is_blank(base))
        empty.stem = base;

    struct node *map =
        flitsim_tree_copy(arena, base->kind == NODE_MAP ? base : &empty, changes->count);
    if (map == NULL)
        return NULL;
    for (size_t i = 0; i < map->count; i++)
        if (!flitsim_names_put(&keys, arena, map->items[i].key, &map->items[i]))
            return NULL;

    map->weight += changes->weight;
    for (size_t i = 0; i < changes->count; i++) {
        struct item change = changes->items[i];
        struct item *old = flitsim_names_get(&keys, change.key);

        change.layer |= layer;
        if (old == NULL)
            map->items[map->count++] = change;
        else if (!overlay_item(arena, old, change))
            return NULL;
    }
    return map;
}
