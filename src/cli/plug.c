#include "cli/plug.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MAKER "flitsim_make_device"

/* A bare name is a file here, not a library to search for. It stays loaded until the exit, since
 * its code may have left threads or handlers behind. */
static enum flitsim_status load(const char *path, flitsim_make_device_fn **maker,
                                flitsim_error **err)
{
    struct text file = { 0 };

    flitsim_text_printf(&file, "%s%s", strchr(path, '/') == NULL ? "./" : "", path);
    if (file.failed)
        return flitsim_fail_memory(err);

    void *library = dlopen(flitsim_text_string(&file), RTLD_NOW);

    flitsim_text_free(&file);
    if (library == NULL) /* NOLINTNEXTLINE(concurrency-mt-unsafe): the command has one thread */
        return MISUSE(err, "cannot load %s; give --plug a file from 'cc -shared -fPIC'", dlerror());

    void *symbol = dlsym(library, MAKER);

    if (symbol == NULL)
        return MISUSE(err, "%s has no " MAKER "(); define it, with C linkage and not static", path);
    memcpy((void *)maker, (const void *)&symbol, sizeof(*maker));
    return FLITSIM_OK;
}

static enum flitsim_status add_device(struct plug *plug, flitsim_make_device_fn *maker,
                                      const char *name, flitsim_error **err)
{
    struct flitsim_device_hooks hooks = { 0 };

    if (!maker(name, &hooks))
        return MISUSE(err, "%s makes no device for '%s'; see its " MAKER "()", plug->path, name);
    TRY(flitsim_device_new(name, &hooks, &plug->devices[plug->count], err));
    plug->count++;
    if (hooks.wake == NULL)
        return MISUSE(err, "%s gives '%s' no 'wake' hook, so it would never run; set one",
                      plug->path, name);
    return FLITSIM_OK;
}

enum flitsim_status cli_plug_make(void *context, const struct scenario *scenario,
                                  struct device_list *out, flitsim_error **err)
{
    struct plug *plug = context;
    flitsim_make_device_fn *maker = NULL;

    if (plug->path == NULL)
        return FLITSIM_OK;
    plug->devices = calloc(scenario->component_count, sizeof(flitsim_device *));
    if (plug->devices == NULL)
        return flitsim_fail_memory(err);
    for (size_t i = 0; i < scenario->component_count; i++) {
        const struct component_spec *spec = &scenario->components[i];

        if (spec->is_external && maker == NULL)
            TRY(load(plug->path, &maker, err));
        if (spec->is_external)
            TRY(add_device(plug, maker, spec->entry.name, err));
    }
    *out = (struct device_list){ .devices = plug->devices, .count = plug->count };
    return plug->count > 0 ? FLITSIM_OK
                           : MISUSE(err, "--plug needs a scenario with a component of kind "
                                         "'external'; add one, or leave the option out");
}

void cli_plug_free(struct plug *plug)
{
    for (size_t i = 0; i < plug->count; i++)
        flitsim_device_free(plug->devices[i]);
    free((void *)plug->devices);
}
