#include <stdlib.h>

#include "observe/timeline/internal.h"

#define MOST_MARKS_OF_A_KIND 4096U

static bool is_full(struct timeline *timeline)
{
    if (timeline->full_at_ps == NEVER && timeline->writer.written_bytes >= timeline->most_bytes)
        timeline->full_at_ps = flitsim_observed_ps(timeline->system);
    return timeline->full_at_ps != NEVER;
}

static void check_memory(struct timeline *timeline)
{
    if (timeline->writer.failed || timeline->args.failed)
        flitsim_halt_memory(&timeline->system->sim);
}

/* A request that lies partly in the span is there in full. */
static void hear_end(void *context, size_t workload, const struct ended_access *ended)
{
    struct timeline *timeline = context;

    if (flitsim_observed_ps(timeline->system) < timeline->selection.from_ps ||
        flitsim_system_time_ps(timeline->system, ended->issued_ps) >= timeline->selection.to_ps ||
        is_full(timeline))
        return;
    flitsim_timeline_add_request(timeline, workload, ended);
    check_memory(timeline);
}

static void tick(struct watcher *watcher, struct system *system)
{
    struct timeline *timeline = CONTAINER_OF(watcher, struct timeline, watcher);

    (void)system;
    watcher->tick_ps = watcher->tick_ps <= timeline->selection.to_ps && !is_full(timeline)
                           ? flitsim_timeline_count(timeline, watcher->tick_ps)
                           : NEVER;
    check_memory(timeline);
}

static bool list_processes(struct timeline *timeline)
{
    const struct scenario *scenario = timeline->system->scenario;
    size_t count = flitsim_link_process(scenario, flitsim_wire_count(scenario));
    struct trace_process *processes = ARENA_ARRAY(&timeline->arena, struct trace_process, count);

    if (processes == NULL)
        return false;
    processes[RUN_PROCESS] = (struct trace_process){ .name = "events", .kind = "whole run" };
    for (size_t i = 0; i < scenario->component_count; i++)
        processes[flitsim_part_process(i)] = (struct trace_process){
            .name = scenario->components[i].entry.name,
            .kind = flitsim_component_kind_name(scenario->components[i].kind),
        };
    for (size_t i = 0; i < flitsim_wire_count(scenario); i++)
        processes[flitsim_link_process(scenario, i)] =
            (struct trace_process){ .name = flitsim_wire_spec(scenario, i).entry->name,
                                    .kind = "link" };
    timeline->writer.processes = processes;
    timeline->writer.process_count = count;
    return true;
}

static enum flitsim_status attach(struct watcher *watcher, struct system *system,
                                  flitsim_error **err)
{
    struct timeline *timeline = CONTAINER_OF(watcher, struct timeline, watcher);

    timeline->system = system;
    TRY(flitsim_select_links(&timeline->selection, system, &timeline->chosen, err));

    struct journal_setup journal = { &timeline->arena, false, hear_end, timeline };
    struct marks_setup marks = { &timeline->arena, MOST_MARKS_OF_A_KIND, timeline->selection,
                                 timeline->chosen };

    if (!list_processes(timeline) || !flitsim_timeline_index_parts(timeline) ||
        !flitsim_journal_attach(&timeline->journal, system, &journal) ||
        !flitsim_marks_attach(&timeline->marks, system, &marks))
        return flitsim_fail_memory(err);
    return FLITSIM_OK;
}

static enum flitsim_status start(struct watcher *watcher, struct system *system,
                                 flitsim_error **err)
{
    struct timeline *timeline = CONTAINER_OF(watcher, struct timeline, watcher);

    (void)system;
    if (!flitsim_journal_start(&timeline->journal) || !flitsim_timeline_make_counters(timeline))
        return flitsim_fail_memory(err);
    flitsim_trace_begin(&timeline->writer);
    return FLITSIM_OK;
}

static enum flitsim_status finish(struct watcher *watcher, struct system *system,
                                  flitsim_error **err)
{
    struct timeline *timeline = CONTAINER_OF(watcher, struct timeline, watcher);
    struct trace_writer *writer = &timeline->writer;
    const struct marks *marks = &timeline->marks;

    /* One for the interval in which the run has ended, and one to take the rates back to zero. */
    for (unsigned i = 0; i < 2 && watcher->tick_ps != NEVER && timeline->counted_ps != NEVER; i++)
        tick(watcher, system);
    if (!flitsim_marks_finish(&timeline->marks))
        return flitsim_fail_memory(err);
    for (const struct mark *mark = marks->all; mark < marks->all + marks->count; mark++)
        flitsim_trace_instant(writer, RUN_PROCESS, flitsim_mark_kinds[mark->kind], mark->text,
                              mark->at_ps);
    if (timeline->full_at_ps != NEVER)
        flitsim_trace_instant(writer, RUN_PROCESS, "cut", "the timeline is full, and ends here",
                              timeline->full_at_ps);
    flitsim_trace_end(writer);
    return writer->failed ? flitsim_fail_memory(err) : FLITSIM_OK;
}

struct timeline *flitsim_timeline_new(struct sink *sink, const struct selection *selection,
                                      uint64_t most_bytes)
{
    struct timeline *timeline = calloc(1, sizeof(*timeline));

    if (timeline == NULL)
        return NULL;
    timeline->watcher = (struct watcher){
        .needs_bytes = true,
        .attach = attach,
        .start = start,
        .finish = finish,
        .tick = tick,
        .tick_ps = selection->from_ps,
    };
    timeline->selection = *selection;
    timeline->most_bytes = most_bytes;
    timeline->full_at_ps = NEVER;
    timeline->writer = (struct trace_writer){ .sink = sink, .arena = &timeline->arena };
    return timeline;
}

struct watcher *flitsim_timeline_watcher(struct timeline *timeline)
{
    return &timeline->watcher;
}

struct timeline_losses flitsim_timeline_losses(const struct timeline *timeline)
{
    return (struct timeline_losses){ timeline->full_at_ps, timeline->writer.lost_slices,
                                     timeline->marks.omitted };
}

void flitsim_timeline_free(struct timeline *timeline)
{
    if (timeline == NULL)
        return;
    flitsim_trace_release(&timeline->writer);
    flitsim_map_free(&timeline->parts);
    flitsim_text_free(&timeline->args);
    flitsim_arena_free(&timeline->arena);
    free(timeline);
}
