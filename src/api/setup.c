/* What is chosen before a simulation boots. */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "scenario/examples.h"

/* NULL stays NULL. */
static enum flitsim_status keep(flitsim_setup *setup, const char *text, const char **kept,
                                flitsim_error **err)
{
    const char *copy = text != NULL ? flitsim_arena_printf(&setup->arena, "%s", text) : NULL;

    if (text != NULL && copy == NULL)
        return flitsim_fail_memory(err);
    *kept = copy;
    return FLITSIM_OK;
}

static enum flitsim_status make(const char *path, const char *text, flitsim_setup **out,
                                flitsim_error **err)
{
    flitsim_setup *setup = calloc(1, sizeof(*setup));

    if (setup == NULL || keep(setup, path, &setup->source.path, NULL) != FLITSIM_OK ||
        keep(setup, text, &setup->source.text, NULL) != FLITSIM_OK) {
        flitsim_setup_free(setup);
        return flitsim_fail_memory(err);
    }
    *out = setup;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_setup_from_file(const char *path, flitsim_setup **out,
                                            flitsim_error **err)
{
    if (path == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;
    return make(path, NULL, out, err);
}

enum flitsim_status flitsim_setup_from_text(const char *text, const char *name, flitsim_setup **out,
                                            flitsim_error **err)
{
    if (text == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;
    return make(name != NULL ? name : "<text>", text, out, err);
}

enum flitsim_status flitsim_setup_from_example(const char *name, flitsim_setup **out,
                                               flitsim_error **err)
{
    const struct embedded_file *example = NULL;

    if (name == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;
    TRY(flitsim_example_find(name, "example", &example, err));
    return make(name, example->text, out, err);
}

const char *flitsim_example_name(size_t index)
{
    const struct embedded_file *example = flitsim_examples;

    for (; index > 0 && example->name != NULL; index--)
        example++;
    return example->name;
}

enum flitsim_status flitsim_setup_set(flitsim_setup *setup, const char *path, const char *value,
                                      flitsim_error **err)
{
    if (setup == NULL || path == NULL || value == NULL)
        return flitsim_refuse_null(__func__, err);
    if (strchr(path, '=') != NULL)
        return MISUSE(err, "the path '%s' has a '='; give the value as an argument of its own",
                      path);

    const char *setting = flitsim_arena_printf(&setup->arena, "%s=%s", path, value);
    const char **settings = flitsim_arena_grow(&setup->arena, setup->settings,
                                               setup->source.setting_count, sizeof(*settings));

    if (setting == NULL || settings == NULL)
        return flitsim_fail_memory(err);
    settings[setup->source.setting_count++] = setting;
    setup->source.settings = setup->settings = settings;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_setup_set_seed(flitsim_setup *setup, uint64_t seed, flitsim_error **err)
{
    if (setup == NULL)
        return flitsim_refuse_null(__func__, err);
    setup->seed = seed;
    setup->source.seed = &setup->seed;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_setup_set_trace(flitsim_setup *setup, const char *path,
                                            flitsim_error **err)
{
    if (setup == NULL)
        return flitsim_refuse_null(__func__, err);
    return keep(setup, path, &setup->source.trace, err);
}

enum flitsim_status flitsim_setup_set_output(flitsim_setup *setup, enum flitsim_output output,
                                             const char *path, flitsim_error **err)
{
    if (setup == NULL)
        return flitsim_refuse_null(__func__, err);
    if ((unsigned)output >= OUTPUT_COUNT)
        return MISUSE(err, "there is no output %d; use one of enum flitsim_output", (int)output);
    return keep(setup, path, &setup->outputs[output], err);
}

enum flitsim_status flitsim_setup_observe(flitsim_setup *setup, const char *links,
                                          flitsim_traffic_fn *observe, void *context,
                                          flitsim_error **err)
{
    if (setup == NULL)
        return flitsim_refuse_null(__func__, err);
    TRY(keep(setup, links, &setup->observer.links, err));
    setup->observer.observe = observe;
    setup->observer.context = context;
    return FLITSIM_OK;
}

void flitsim_setup_free(flitsim_setup *setup)
{
    if (setup != NULL)
        flitsim_arena_free(&setup->arena);
    free(setup);
}
