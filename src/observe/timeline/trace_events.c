#include "observe/timeline/trace_events.h"

#include <inttypes.h>
#include <json.h>
#include <string.h>
#include <xxhash.h>

#define NO_LANE SIZE_MAX
#define NS_PER_US 1000U

struct track {
    uint64_t *free_ns; /* of each lane: from when */
    size_t lane_count;
};

/* Events */

static void begin_event(struct trace_writer *writer, char phase, size_t process)
{
    flitsim_text_cut(&writer->event, 0);
    flitsim_text_printf(&writer->event, ",\n{\"ph\":\"%c\",\"pid\":%zu", phase, process + 1);
}

static void add_time(struct trace_writer *writer, const char *key, uint64_t time_ns)
{
    flitsim_text_printf(&writer->event, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, time_ns / NS_PER_US,
                        time_ns % NS_PER_US);
}

static void end_event(struct trace_writer *writer)
{
    flitsim_text_append(&writer->event, "}", 1);
    writer->failed |= writer->event.failed;
    if (writer->failed)
        return;
    flitsim_sink_write(writer->sink, writer->event.bytes, writer->event.length);
    writer->written_bytes += writer->event.length;
}

/* Processes and threads. Their names are the scenario's, and so need no escapes. */

static void name_process(struct trace_writer *writer, size_t index)
{
    struct trace_process *process = &writer->processes[index];

    if (process->is_named)
        return;
    process->is_named = true;
    begin_event(writer, 'M', index);
    flitsim_text_printf(&writer->event,
                        ",\"name\":\"process_name\",\"args\":{\"name\":\"%s (%s)\"}", process->name,
                        process->kind);
    end_event(writer);
}

/* Perfetto takes threads of one number for the same, whatever their process. */
static uint64_t thread_of(const struct trace_writer *writer, const struct track *track, size_t lane)
{
    return round_up(writer->process_count + 1, MOST_LANES) +
           (uint64_t)(track - writer->tracks) * MOST_LANES + lane;
}

/* NULL when memory has run out. */
static struct track *track_of(struct trace_writer *writer, size_t process, const char *name)
{
    uint64_t *number = flitsim_map_put(&writer->track_numbers, XXH64(name, strlen(name), process));

    if (number != NULL && *number == 0) {
        struct track *tracks =
            flitsim_arena_grow(writer->arena, writer->tracks, writer->track_count, sizeof(*tracks));

        if (tracks == NULL)
            return NULL;
        writer->tracks = tracks;
        tracks[writer->track_count] = (struct track){ 0 };
        *number = ++writer->track_count;
    }
    return number != NULL ? &writer->tracks[*number - 1] : NULL;
}

static size_t open_lane(struct trace_writer *writer, struct track *track, const struct slice *slice)
{
    if (track->lane_count == MOST_LANES || thread_of(writer, track, MOST_LANES) > INT32_MAX)
        return NO_LANE;

    uint64_t *free_ns =
        flitsim_arena_grow(writer->arena, track->free_ns, track->lane_count, sizeof(*free_ns));

    writer->failed |= free_ns == NULL;
    if (free_ns == NULL)
        return NO_LANE;
    track->free_ns = free_ns;
    name_process(writer, slice->process);
    begin_event(writer, 'M', slice->process);
    flitsim_text_printf(&writer->event,
                        ",\"tid\":%" PRIu64 ",\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}",
                        thread_of(writer, track, track->lane_count), slice->track);
    end_event(writer);
    return track->lane_count++;
}

/* A nanosecond stays free between two slices, in case a reader rounds microseconds down. */
static size_t take_lane(struct trace_writer *writer, struct track *track, const struct slice *slice)
{
    size_t lane = 0;

    while (lane < track->lane_count && track->free_ns[lane] > slice->from_ps / NS)
        lane++;
    if (lane == track->lane_count)
        lane = open_lane(writer, track, slice);
    if (lane != NO_LANE)
        track->free_ns[lane] = slice->to_ps / NS + 1;
    return lane;
}

/* What callers write */

void flitsim_trace_begin(struct trace_writer *writer)
{
    static const char head[] =
        "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_sort_index\",\"args\":{\"sort_index\":0}}";

    flitsim_sink_write(writer->sink, head, strlen(head));
}

bool flitsim_trace_slice(struct trace_writer *writer, const struct slice *slice)
{
    struct track *track = writer->failed ? NULL : track_of(writer, slice->process, slice->track);
    size_t lane = track != NULL ? take_lane(writer, track, slice) : NO_LANE;

    writer->failed |= track == NULL;
    writer->lost_slices += lane == NO_LANE;
    if (lane == NO_LANE)
        return false;
    begin_event(writer, 'X', slice->process);
    flitsim_text_printf(&writer->event, ",\"tid\":%" PRIu64 ",\"cat\":\"%s\",\"name\":\"%s%s%s\"",
                        thread_of(writer, track, lane), slice->category,
                        slice->verb != NULL ? slice->verb : "", slice->verb != NULL ? " " : "",
                        slice->noun);
    add_time(writer, "ts", slice->from_ps / NS);
    add_time(writer, "dur", slice->to_ps / NS - slice->from_ps / NS);
    if (slice->flow_role != FLOW_NONE)
        flitsim_text_printf(&writer->event, ",\"bind_id\":%" PRIu64 "%s,\"flow_out\":true",
                            slice->flow,
                            slice->flow_role == FLOW_PASSES ? ",\"flow_in\":true" : "");
    if (slice->args != NULL)
        flitsim_text_printf(&writer->event, ",\"args\":{%s}", slice->args);
    end_event(writer);
    return true;
}

void flitsim_trace_instant(struct trace_writer *writer, size_t process, const char *category,
                           const char *text, uint64_t at_ps)
{
    struct json_object *string = json_object_new_string(text);
    const char *quoted =
        string != NULL ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_PLAIN) : NULL;

    writer->failed |= quoted == NULL;
    if (quoted != NULL) {
        name_process(writer, process);
        begin_event(writer, 'i', process);
        flitsim_text_printf(&writer->event, ",\"s\":\"p\",\"cat\":\"%s\",\"name\":%s", category,
                            quoted);
        add_time(writer, "ts", at_ps / NS);
        end_event(writer);
    }
    json_object_put(string);
}

void flitsim_trace_counter(struct trace_writer *writer, size_t process, const char *name,
                           const char *unit, uint64_t at_ps, uint64_t value)
{
    name_process(writer, process);
    begin_event(writer, 'C', process);
    flitsim_text_printf(&writer->event, ",\"name\":\"%s\"", name);
    add_time(writer, "ts", at_ps / NS);
    flitsim_text_printf(&writer->event, ",\"args\":{\"%s\":%" PRIu64 "}", unit, value);
    end_event(writer);
}

void flitsim_trace_end(struct trace_writer *writer)
{
    static const char tail[] = "\n]}\n";

    flitsim_sink_write(writer->sink, tail, strlen(tail));
}

void flitsim_trace_release(struct trace_writer *writer)
{
    flitsim_map_free(&writer->track_numbers);
    flitsim_text_free(&writer->event);
}
