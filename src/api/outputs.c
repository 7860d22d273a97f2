/* The files that a simulation writes: its capture, its timeline, its page and its result. */
#include <string.h>
#include <sys/stat.h>

#include "api/handles.h"
#include "base/whole_file.h"
#include "observe/capture.h"
#include "observe/recording.h"
#include "observe/timeline.h"
#include "report/html.h"

struct outputs {
    struct watcher watcher;
    const char *paths[OUTPUT_COUNT]; /* NULL for one that is not wanted */
    struct file_sink *files[OUTPUT_COUNT];
    struct capture capture;
    struct timeline *timeline;
    struct recording *recording;
    struct scenario_source source; /* for the page; it has no text or seed */
};

static enum flitsim_status conclude(const char *path, int cause, flitsim_error **err)
{
    char reason[128] = "";

    if (cause == 0)
        return FLITSIM_OK;
    (void)strerror_r(cause, reason, sizeof(reason));
    return flitsim_fail(err, FLITSIM_ERR_SYSTEM, NOWHERE, "cannot write '%s': %s", path, reason);
}

/* `path` may be NULL. */
static enum flitsim_status spare(const struct outputs *outputs, const char *what, const char *path,
                                 flitsim_error **err)
{
    for (size_t i = 0; path != NULL && i < OUTPUT_COUNT; i++)
        if (outputs->paths[i] != NULL && flitsim_file_is_same(outputs->paths[i], path))
            return MISUSE(err, "an output would overwrite the %s '%s'; name another file", what,
                          path);
    return FLITSIM_OK;
}

static enum flitsim_status spare_inputs(struct watcher *watcher, struct system *system,
                                        flitsim_error **err)
{
    const struct outputs *outputs = CONTAINER_OF(watcher, struct outputs, watcher);
    const struct scenario *scenario = system->scenario;

    for (size_t i = 0; i < scenario->workload_count; i++)
        TRY(spare(outputs, "trace", scenario->workloads[i].trace.path, err));
    for (size_t i = 0; i < scenario->component_count; i++)
        TRY(spare(outputs, "image", scenario->components[i].image.path, err));
    return FLITSIM_OK;
}

static void release(void *object)
{
    struct outputs *outputs = object;

    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        if (outputs->files[i] != NULL)
            flitsim_file_abandon(&outputs->files[i]->file);
    flitsim_timeline_free(outputs->timeline);
    flitsim_recording_free(outputs->recording);
}

/* NULL stays NULL. */
static bool keep(struct arena *arena, const char *text, const char **kept)
{
    *kept = text != NULL ? flitsim_arena_printf(arena, "%s", text) : NULL;
    return text == NULL || *kept != NULL;
}

static bool keep_source(struct arena *arena, const struct scenario_source *source,
                        struct scenario_source *kept)
{
    const char **settings = ARENA_ARRAY(arena, const char *, source->setting_count);
    bool ok = settings != NULL && keep(arena, source->path, &kept->path) &&
              keep(arena, source->trace, &kept->trace);

    for (size_t i = 0; ok && i < source->setting_count; i++)
        ok = keep(arena, source->settings[i], &settings[i]);
    kept->settings = settings;
    kept->setting_count = source->setting_count;
    return ok;
}

static enum flitsim_status open_file(flitsim_sim *sim, size_t output, const char *path,
                                     struct file_sink *file, flitsim_error **err)
{
    struct outputs *outputs = sim->outputs;
    struct stat old;

    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return MISUSE(err, "'%s' is no regular file; name one for the output", path);
    TRY(spare(outputs, "output", path, err));
    if (!keep(&sim->arena, path, &outputs->paths[output]))
        return flitsim_fail_memory(err);
    flitsim_file_sink_init(file);
    outputs->files[output] = file;
    return conclude(path, flitsim_file_begin(&file->file, path), err);
}

static bool add_watchers(flitsim_sim *sim, const struct scenario_source *source)
{
    struct outputs *outputs = sim->outputs;
    struct file_sink **files = outputs->files;

    outputs->watcher.attach = spare_inputs;
    flitsim_sim_add_watcher(sim, &outputs->watcher);
    if (files[FLITSIM_OUTPUT_PCAP] != NULL) {
        flitsim_capture_init(&outputs->capture, &files[FLITSIM_OUTPUT_PCAP]->sink, &EVERYTHING);
        flitsim_sim_add_watcher(sim, &outputs->capture.watcher);
    }
    if (files[FLITSIM_OUTPUT_TIMELINE] != NULL) {
        outputs->timeline = flitsim_timeline_new(&files[FLITSIM_OUTPUT_TIMELINE]->sink, &EVERYTHING,
                                                 TIMELINE_BYTES);
        if (outputs->timeline == NULL)
            return false;
        flitsim_sim_add_watcher(sim, flitsim_timeline_watcher(outputs->timeline));
    }
    if (files[FLITSIM_OUTPUT_HTML] != NULL) {
        outputs->recording = flitsim_recording_new();
        if (outputs->recording == NULL || !keep_source(&sim->arena, source, &outputs->source))
            return false;
        flitsim_sim_add_watcher(sim, flitsim_recording_watcher(outputs->recording));
    }
    return true;
}

enum flitsim_status flitsim_outputs_open(flitsim_sim *sim, const flitsim_setup *setup,
                                         flitsim_error **err)
{
    const struct scenario_source *source = flitsim_setup_source(setup);
    size_t count = 0;

    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        count += setup->outputs[i] != NULL;
    if (count == 0)
        return FLITSIM_OK;

    /* The files come before the release that uses them. */
    struct file_sink *files = ARENA_ARRAY(&sim->arena, struct file_sink, count);

    sim->outputs = ARENA_NEW(&sim->arena, struct outputs);
    if (files == NULL || sim->outputs == NULL ||
        !flitsim_arena_defer(&sim->arena, release, sim->outputs))
        return flitsim_fail_memory(err);
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        if (setup->outputs[i] != NULL)
            TRY(open_file(sim, i, setup->outputs[i], files++, err));
    TRY(spare(sim->outputs, "scenario", source->text == NULL ? source->path : NULL, err));
    return add_watchers(sim, source) ? FLITSIM_OK : flitsim_fail_memory(err);
}

static enum flitsim_status write_page(flitsim_sim *sim, flitsim_error **err)
{
    struct outputs *outputs = sim->outputs;
    struct html_report report = { .view = "run" };
    struct text subject = { 0 };
    struct text page = { 0 };

    TRY(flitsim_sim_result(sim, &report.result, err));
    report.extra = flitsim_recording_json(outputs->recording, &outputs->source);
    if (report.extra == NULL)
        return flitsim_fail_memory(err);
    flitsim_text_printf(&subject, "%s", outputs->source.path);
    flitsim_text_make_printable(&subject);
    report.subject = flitsim_text_string(&subject);
    flitsim_html_write(&page, &report);
    flitsim_sink_write(&outputs->files[FLITSIM_OUTPUT_HTML]->sink, flitsim_text_string(&page),
                       page.length);

    bool failed = subject.failed || page.failed;

    json_object_put(report.extra);
    flitsim_text_free(&subject);
    flitsim_text_free(&page);
    return failed ? flitsim_fail_memory(err) : FLITSIM_OK;
}

static enum flitsim_status write_json(flitsim_sim *sim, struct sink *sink, flitsim_error **err)
{
    struct json_object *result = NULL;
    size_t length = 0;

    TRY(flitsim_sim_result(sim, &result, err));

    const char *text = json_object_to_json_string_length(result, JSON_FOR_FILES, &length);

    if (text == NULL)
        return flitsim_fail_memory(err);
    flitsim_sink_write(sink, text, length);
    flitsim_sink_write(sink, "\n", 1);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_outputs_commit(flitsim_sim *sim, flitsim_error **err)
{
    struct outputs *outputs = sim->outputs;

    if (outputs == NULL)
        return FLITSIM_OK;
    if (outputs->recording != NULL)
        TRY(write_page(sim, err));
    if (outputs->files[FLITSIM_OUTPUT_JSON] != NULL)
        TRY(write_json(sim, &outputs->files[FLITSIM_OUTPUT_JSON]->sink, err));
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        if (outputs->files[i] != NULL)
            TRY(conclude(outputs->paths[i], flitsim_file_sink_commit(outputs->files[i]), err));
    return FLITSIM_OK;
}
