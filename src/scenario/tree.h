/* A YAML document as a tree that knows where each part was written.
 *
 * Nodes never change once they are built. So an alias is just a second pointer to its node, and a
 * change makes new nodes along its path, which the alias's other users do not see. */
#ifndef FLITSIM_SCENARIO_TREE_H
#define FLITSIM_SCENARIO_TREE_H

#include "base/arena.h"
#include "base/error.h"

#define MOST_DEPTH 64U
#define MOST_NODES 1000000U /* with aliases expanded */
#define MOST_SCALAR_BYTES 4096U

enum node_kind {
    NODE_NULL, /* `null` or `~`, which stands for a key that is not there */
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
};

/* Who gave a key. Where two keys cannot both stand, the one from the higher layer wins. */
enum layer {
    LAYER_FILE = 0,
    LAYER_MEMBER = 1, /* added to either of the others: it was given for one member of a group */
    LAYER_COMMAND_LINE = 2,
};

/* A list's item, or a map's key and value. */
struct item {
    const char *key; /* NULL in a list */
    struct location at;
    const struct node *value;
    unsigned layer;
    bool replaces; /* it took the place of an item with the same key */
};

struct node {
    enum node_kind kind;
    struct location at; /* without a line if it came from the command line */
    const char *text;   /* of a scalar */
    struct item *items;
    size_t count;
    size_t weight;   /* nodes in it and under it, with aliases expanded */
    unsigned height; /* levels of lists and maps */

    bool is_patch;           /* a map that changes only the keys that it has */
    const struct node *stem; /* the scalar that a patch turned into this map; or NULL */
};

/* Parses one document; an empty one gives an empty scalar. `origin` is its start: with a line, a
 * file's; without, every node gets just that location. It tidies `bytes` in place. */
enum flitsim_status flitsim_tree_parse(struct arena *arena, char *bytes, size_t length,
                                       struct location origin, const struct node **out,
                                       flitsim_error **err);

/* The item of a key, even if its value is null; or NULL. Only a map has keys. */
struct item *flitsim_tree_item(const struct node *map, const char *key);

/* The value of a key; NULL if it is absent or null. */
const struct node *flitsim_tree_get(const struct node *map, const char *key);

/* A map like `map`, with its own items and room for `extra` more. NULL when memory has run out. */
struct node *flitsim_tree_copy(struct arena *arena, const struct node *map, size_t extra);

/* `base` with the keys of the map `changes` laid over it, and `layer` added to theirs. A value
 * replaces the old one, unless it is a patch. NULL when memory has run out. */
const struct node *flitsim_tree_overlay(struct arena *arena, const struct node *base,
                                        const struct node *changes, unsigned layer);

/* Whether a key was left without a value, as in `links:`. */
static inline bool flitsim_tree_is_blank(const struct node *node)
{
    return node->kind == NODE_SCALAR && node->text[0] == '\0';
}

/* These two see a lone scalar as a list of one. */
static inline size_t flitsim_tree_length(const struct node *list)
{
    return list->kind == NODE_SCALAR ? !flitsim_tree_is_blank(list) : list->count;
}

static inline const struct node *flitsim_tree_at(const struct node *list, size_t index)
{
    return list->kind == NODE_SCALAR ? list : list->items[index].value;
}

#endif
