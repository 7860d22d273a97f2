/* Builds a tree from libyaml's events, within the limits of tree.h. */
#include <inttypes.h>
#include <string.h>

#include "scenario/names.h"
#include "scenario/syntax.h"
#include "scenario/tree.h"

#define MERGE_KEY "<<"
#define STANDARD_TAGS "tag:yaml.org,2002:"

struct parser {
    yaml_parser_t yaml;
    yaml_event_t event; /* the one in hand */
    const char *bytes;
    size_t length;
    struct location origin;

    struct arena *arena;
    struct names anchors;
    size_t nodes; /* so far, with aliases expanded */
    flitsim_error **err;
};

/* A list or a map that is still growing. */
struct collection {
    struct node *node;
    size_t capacity;
    struct names keys; /* to the location of each */
};

#define REJECT(parser, at, ...) flitsim_fail((parser)->err, FLITSIM_ERR_SCENARIO, at, __VA_ARGS__)

static enum flitsim_status parse_node(struct parser *parser, unsigned depth, struct node **out);

static struct location here(const struct parser *parser)
{
    return flitsim_syntax_locate(parser->origin, parser->event.start_mark);
}

static enum flitsim_status advance(struct parser *parser)
{
    yaml_event_delete(&parser->event);
    if (yaml_parser_parse(&parser->yaml, &parser->event))
        return FLITSIM_OK;
    if (parser->yaml.error == YAML_MEMORY_ERROR || parser->yaml.problem == NULL)
        return flitsim_fail_memory(parser->err);
    flitsim_syntax_explain(&parser->yaml, parser->bytes, parser->length, parser->origin,
                           parser->err);
    return FLITSIM_ERR_SCENARIO;
}

static enum flitsim_status check_limits(struct parser *parser, size_t weight, unsigned depth)
{
    parser->nodes += weight;
    if (parser->nodes > MOST_NODES)
        return REJECT(parser, here(parser),
                      "the scenario has over %u keys and values, with its aliases expanded; "
                      "use 'count' to repeat a part",
                      MOST_NODES);
    if (depth > MOST_DEPTH)
        return REJECT(parser, here(parser), "lists and maps nest over %u deep; flatten them",
                      MOST_DEPTH);
    return FLITSIM_OK;
}

static enum flitsim_status append(struct parser *parser, struct collection *collection,
                                  struct item item)
{
    struct node *node = collection->node;

    if (node->count == collection->capacity) {
        const struct node *grown = flitsim_tree_copy(parser->arena, node, node->count + 2);

        if (grown == NULL)
            return flitsim_fail_memory(parser->err);
        node->items = grown->items;
        collection->capacity = 2 * node->count + 2;
    }
    node->items[node->count++] = item;
    node->weight += item.value->weight + (item.key != NULL);
    if (item.value->height >= node->height)
        node->height = item.value->height + 1;
    return FLITSIM_OK;
}

static enum flitsim_status add_key(struct parser *parser, struct collection *map, const char *key,
                                   struct location *at)
{
    if (!flitsim_names_put(&map->keys, parser->arena, key, at))
        return flitsim_fail_memory(parser->err);
    return FLITSIM_OK;
}

/* A map's own keys stand, and after them those of the first source that has them. */
static enum flitsim_status merge(struct parser *parser, struct collection *map,
                                 const struct node *sources, struct location at)
{
    bool is_list = sources->kind == NODE_LIST;

    for (size_t i = 0; i < (is_list ? sources->count : 1); i++) {
        const struct node *source = is_list ? sources->items[i].value : sources;

        if (source->kind != NODE_MAP)
            return REJECT(parser, at, "'<<' merges maps only; write '<<: *NAME' for a map &NAME");
        for (struct item *item = source->items; item != source->items + source->count; item++) {
            if (flitsim_names_get(&map->keys, item->key) != NULL)
                continue;
            TRY(add_key(parser, map, item->key, &item->at));
            TRY(append(parser, map, *item));
        }
    }
    return FLITSIM_OK;
}

/* Between braces, YAML reads both `a:1` and the end of `a: 1,000` as a key without a value. */
static enum flitsim_status check_lone_key(struct parser *parser, const struct item *item)
{
    if (!flitsim_tree_is_blank(item->value))
        return FLITSIM_OK;
    if (strchr(item->key, ':') != NULL)
        return REJECT(parser, item->at, "'%s' has no value; put a space after the colon",
                      item->key);
    if (item->key[0] >= '0' && item->key[0] <= '9')
        return REJECT(parser, item->at,
                      "'%s' has no value; if it ends a number, write that without commas",
                      item->key);
    return FLITSIM_OK;
}

static enum flitsim_status parse_key(struct parser *parser, struct collection *map, unsigned depth,
                                     struct item *item)
{
    struct node *key = NULL;

    TRY(parse_node(parser, depth, &key));
    if (key->text == NULL)
        return REJECT(parser, item->at, "a key is a list or a map; use a name");
    item->key = key->text;

    const struct location *first = flitsim_names_get(&map->keys, key->text);
    if (first != NULL && first->line != 0)
        return REJECT(parser, item->at, "'%s' is given twice, first on line %" PRIu64 "; keep one",
                      key->text, first->line);
    if (first != NULL)
        return REJECT(parser, item->at, "'%s' is given twice; keep one", key->text);
    return add_key(parser, map, key->text, &key->at);
}

static enum flitsim_status parse_items(struct parser *parser, unsigned depth, struct node *node)
{
    struct collection collection = { .node = node };
    struct item merged = { 0 };

    node->height = 1;
    TRY(advance(parser));
    while (parser->event.type != YAML_SEQUENCE_END_EVENT &&
           parser->event.type != YAML_MAPPING_END_EVENT) {
        struct item item = { .at = here(parser) };
        struct node *value = NULL;

        item.layer = parser->origin.line != 0 ? LAYER_FILE : LAYER_COMMAND_LINE;
        if (node->kind == NODE_MAP)
            TRY(parse_key(parser, &collection, depth, &item));
        TRY(parse_node(parser, depth, &value));
        item.value = value;

        if (item.key != NULL)
            TRY(check_lone_key(parser, &item));
        if (item.key != NULL && strcmp(item.key, MERGE_KEY) == 0)
            merged = item;
        else
            TRY(append(parser, &collection, item));
    }
    return merged.value != NULL ? merge(parser, &collection, merged.value, merged.at) : FLITSIM_OK;
}

static enum flitsim_status parse_scalar(struct parser *parser, struct node *node)
{
    const char *text = (const char *)parser->event.data.scalar.value;
    size_t length = parser->event.data.scalar.length;

    if (length > MOST_SCALAR_BYTES)
        return REJECT(parser, node->at, "a value is over %u bytes long; is this file a scenario?",
                      MOST_SCALAR_BYTES);
    if (strlen(text) != length)
        return REJECT(parser, node->at, "a value holds a NUL; remove it");
    if (parser->event.data.scalar.plain_implicit &&
        (strcmp(text, "~") == 0 || flitsim_same_word(text, "null")))
        node->kind = NODE_NULL;
    node->text = flitsim_arena_printf(parser->arena, "%s", text);
    return node->text != NULL ? FLITSIM_OK : flitsim_fail_memory(parser->err);
}

/* An anchor counts only once its node is complete, so no node can hold itself. */
static enum flitsim_status parse_alias(struct parser *parser, unsigned depth, struct node **out)
{
    const char *name = (const char *)parser->event.data.alias.anchor;

    *out = flitsim_names_get(&parser->anchors, name);
    if (*out == NULL)
        return REJECT(parser, here(parser),
                      "no complete value above is marked &%s; mark one, or quote this text", name);
    return check_limits(parser, (*out)->weight, depth + (*out)->height);
}

static enum flitsim_status parse_content(struct parser *parser, unsigned depth, enum node_kind kind,
                                         const yaml_char_t *anchor, const yaml_char_t *tag,
                                         struct node **out)
{
    if (tag != NULL && strncmp((const char *)tag, STANDARD_TAGS, strlen(STANDARD_TAGS)) != 0)
        return REJECT(parser, here(parser), "the tag '%s' means nothing here; remove it",
                      (const char *)tag);
    TRY(check_limits(parser, 1, depth + (kind != NODE_SCALAR)));

    struct node *node = ARENA_NEW(parser->arena, struct node);
    const char *name = NULL;

    if (anchor != NULL)
        name = flitsim_arena_printf(parser->arena, "%s", (const char *)anchor);
    if (node == NULL || (anchor != NULL && name == NULL))
        return flitsim_fail_memory(parser->err);

    *node = (struct node){ .kind = kind, .at = here(parser), .weight = 1 };
    TRY(kind == NODE_SCALAR ? parse_scalar(parser, node) : parse_items(parser, depth + 1, node));
    if (name != NULL && !flitsim_names_put(&parser->anchors, parser->arena, name, node))
        return flitsim_fail_memory(parser->err);
    *out = node;
    return FLITSIM_OK;
}

/* Takes the events of one node. `depth` lists and maps are open around it. */
static enum flitsim_status parse_node(struct parser *parser, unsigned depth, struct node **out)
{
    const yaml_event_t *event = &parser->event;

    switch (event->type) {
    case YAML_SCALAR_EVENT:
        TRY(parse_content(parser, depth, NODE_SCALAR, event->data.scalar.anchor,
                          event->data.scalar.tag, out));
        break;
    case YAML_SEQUENCE_START_EVENT:
        TRY(parse_content(parser, depth, NODE_LIST, event->data.sequence_start.anchor,
                          event->data.sequence_start.tag, out));
        break;
    case YAML_MAPPING_START_EVENT:
        TRY(parse_content(parser, depth, NODE_MAP, event->data.mapping_start.anchor,
                          event->data.mapping_start.tag, out));
        break;
    default:
        assert(event->type == YAML_ALIAS_EVENT);
        TRY(parse_alias(parser, depth, out));
    }
    return advance(parser);
}

static enum flitsim_status parse_stream(struct parser *parser, struct node **out)
{
    TRY(advance(parser)); /* to the stream's start */
    TRY(advance(parser)); /* to a document's start */
    if (parser->event.type == YAML_STREAM_END_EVENT) {
        *out = ARENA_NEW(parser->arena, struct node);
        if (*out == NULL)
            return flitsim_fail_memory(parser->err);
        **out = (struct node){ .kind = NODE_SCALAR, .at = parser->origin, .text = "", .weight = 1 };
        return FLITSIM_OK;
    }

    TRY(advance(parser));
    TRY(parse_node(parser, 0, out));
    TRY(advance(parser)); /* past the document's end */
    if (parser->event.type != YAML_STREAM_END_EVENT)
        return REJECT(parser, here(parser),
                      "a second YAML document starts here; keep one scenario in a file");
    return FLITSIM_OK;
}

enum flitsim_status flitsim_tree_parse(struct arena *arena, char *bytes, size_t length,
                                       struct location origin, const struct node **out,
                                       flitsim_error **err)
{
    struct parser parser = { .bytes = bytes, .origin = origin, .arena = arena, .err = err };
    struct node *root = NULL;

    if (!yaml_parser_initialize(&parser.yaml))
        return flitsim_fail_memory(err);
    parser.length = flitsim_syntax_tidy(bytes, length);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)bytes, parser.length);

    enum flitsim_status status = parse_stream(&parser, &root);

    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    *out = root;
    return status;
}
