/* Turns --trace and --set into patches, and lays them over the tree. */
#include <string.h>

#include "scenario/loader.h"

/* Makes *value a patch that holds it under `key`. */
static enum flitsim_status wrap(struct loader *loader, const char *key, struct location at,
                                const struct node **value)
{
    const struct node empty = {
        .kind = NODE_MAP, .at = at, .weight = (*value)->weight + 2, .is_patch = true
    };
    struct node *patch = flitsim_tree_copy(loader->arena, &empty, 1);

    TRY(GOT(loader, patch != NULL));
    patch->items[patch->count++] =
        (struct item){ .key = key, .at = at, .value = *value, .layer = LAYER_COMMAND_LINE };
    *value = patch;
    return FLITSIM_OK;
}

static enum flitsim_status set(struct loader *loader, const char *const *path, size_t length,
                               const struct node *value, const struct node **root)
{
    struct location at = value->at;

    while (length > 0)
        TRY(wrap(loader, path[--length], at, &value));
    *root = flitsim_tree_overlay(loader->arena, *root, value, LAYER_COMMAND_LINE);
    return GOT(loader, *root != NULL);
}

static enum flitsim_status make_leaf(struct loader *loader, enum node_kind kind, const char *text,
                                     struct location at, const struct node **out)
{
    struct node *leaf = ARENA_NEW(loader->arena, struct node);

    text = flitsim_arena_printf(loader->arena, "%s", text);
    TRY(GOT(loader, leaf != NULL && text != NULL));
    *leaf = (struct node){ .kind = kind, .at = at, .text = text, .weight = 1 };
    *out = leaf;
    return FLITSIM_OK;
}

static enum flitsim_status apply_trace(struct loader *loader, const char *file,
                                       const struct node **root)
{
    /* The pattern's keys give way to a trace by the table's rules. These would stay. */
    static const char *const dropped[] = { "requests", "duration", "format", "trace_clock" };
    const struct node *workloads = flitsim_tree_get(*root, "workloads");
    struct location at = { .file = flitsim_arena_printf(loader->arena, "--trace %s", file) };
    size_t count = workloads != NULL && workloads->kind == NODE_MAP ? workloads->count : 0;
    const struct node *value = NULL;

    TRY(GOT(loader, at.file != NULL));
    if (count == 0)
        return REFUSE(loader, at, "the scenario has no workload to take the trace; add one");

    const char *path[] = { "workloads", workloads->items[0].key, "trace" };

    if (count > 1)
        return REFUSE(loader, at,
                      "the scenario has %zu workloads; choose one, as in "
                      "--set workloads.%s.trace=%s",
                      count, path[1], file);
    TRY(make_leaf(loader, NODE_SCALAR, file, at, &value));
    TRY(set(loader, path, COUNT_OF(path), value, root));
    TRY(make_leaf(loader, NODE_NULL, "null", at, &value));
    for (size_t i = 0; i < COUNT_OF(dropped); i++) {
        path[2] = dropped[i];
        TRY(set(loader, path, COUNT_OF(path), value, root));
    }
    return FLITSIM_OK;
}

static enum flitsim_status apply_setting(struct loader *loader, const char *setting,
                                         const struct node **root)
{
    struct location at = { .file = flitsim_arena_printf(loader->arena, "--set %s", setting) };
    char *text = flitsim_arena_printf(loader->arena, "%s", setting);
    const char *path[MOST_DEPTH];
    size_t length = 0;
    const struct node *value = NULL;

    TRY(GOT(loader, at.file != NULL && text != NULL));
    for (bool is_last = false; !is_last;) {
        size_t span = strcspn(text, ".=");

        if (span == 0 || text[span] == '\0' || length == MOST_DEPTH)
            return flitsim_fail(loader->err, FLITSIM_ERR_USAGE, at,
                                "a setting is PATH=VALUE; write one such as links.slot0.lanes=8");
        is_last = text[span] == '=';
        text[span] = '\0';
        path[length++] = text;
        text += span + 1;
    }

    /* To YAML a lone dash is a list, but here it is surely standard input. */
    if (strcmp(text, "-") == 0)
        TRY(make_leaf(loader, NODE_SCALAR, text, at, &value));
    else
        TRY(flitsim_tree_parse(loader->arena, text, strlen(text), at, &value, loader->err));
    return set(loader, path, length, value, root);
}

enum flitsim_status flitsim_apply_overrides(struct loader *loader,
                                            const struct scenario_source *source,
                                            const struct node **root)
{
    if (source->trace != NULL)
        TRY(apply_trace(loader, source->trace, root));
    for (size_t i = 0; i < source->setting_count; i++)
        TRY(apply_setting(loader, source->settings[i], root));
    return FLITSIM_OK;
}
