/* What a recording takes from Gen-Z's packets: what filled the links, and the RNR epochs. */
#include "observe/recording/internal.h"
#include "report/usage.h"

#define MOST_EPOCH_LOGS 16U
#define MOST_EPOCHS 128U

struct epoch {
    uint64_t from_ps;
    uint64_t to_ps;   /* NEVER while it is open */
    uint64_t naks[2]; /* by the epoch that their Reason names */
};

struct epoch_log {
    uint64_t ended;   /* epochs of the screens, as of the last look */
    uint64_t naks[2]; /* likewise */
    struct epoch epochs[MOST_EPOCHS];
    size_t count; /* one more than fit, once it is full */
};

/* Epochs */

static void note_changes(struct epoch_log *log, const struct genz_memory *memory, uint64_t at_ps)
{
    const uint64_t *sent = memory->component->stats.reasons_sent;
    uint64_t naks[2] = { sent[REASON_RNR_EPOCH0], sent[REASON_RNR_EPOCH1] };

    if (log->count > MOST_EPOCHS)
        return;
    if (log->count == 0 || memory->screens.epochs != log->ended) {
        if (log->count > 0)
            log->epochs[log->count - 1].to_ps = at_ps;
        if (log->count++ == MOST_EPOCHS)
            return;
        log->epochs[log->count - 1] = (struct epoch){ .from_ps = at_ps, .to_ps = NEVER };
    }
    for (size_t i = 0; i < COUNT_OF(naks); i++) {
        log->epochs[log->count - 1].naks[i] += naks[i] - log->naks[i];
        log->naks[i] = naks[i];
    }
    log->ended = memory->screens.epochs;
}

/* Screens change only as a request arrives, so what has changed is the last one's doing. */
static bool look_at_screens(struct recording *recording, size_t component)
{
    const struct genz_memory *memory = recording->system->components[component].genz_memory;
    struct epoch_log **log = &recording->epoch_logs[component];

    if (memory == NULL || flitsim_rnr_naks(memory->component->stats.reasons_sent) == 0 ||
        (*log == NULL && recording->epoch_log_count == MOST_EPOCH_LOGS))
        return true;
    if (*log == NULL) {
        *log = ARENA_NEW(&recording->arena, struct epoch_log);
        if (*log == NULL)
            return false;
        recording->epoch_log_count++;
    }
    note_changes(*log, memory, recording->asked_ps[component]);
    return true;
}

static void write_log(struct json_node list, const struct system *system,
                      const struct epoch_log *log)
{
    for (size_t i = 0; i < min_u64(log->count, MOST_EPOCHS); i++) {
        const struct epoch *epoch = &log->epochs[i];
        struct json_node node = flitsim_json_object(list, NULL);

        flitsim_json_time(node, "from_ns", system, epoch->from_ps);
        if (epoch->to_ps != NEVER)
            flitsim_json_time(node, "to_ns", system, epoch->to_ps);
        else
            flitsim_json_null(node, "to_ns");

        struct json_node naks = flitsim_json_array(node, "naks");

        flitsim_json_count(naks, NULL, epoch->naks[0]);
        flitsim_json_count(naks, NULL, epoch->naks[1]);
    }
}

void flitsim_write_epochs(struct json_node root, const struct recording *recording)
{
    const struct scenario *scenario = recording->system->scenario;
    struct json_node list = flitsim_json_array(root, "rnr");

    for (size_t i = 0; i < scenario->component_count; i++) {
        if (recording->epoch_logs[i] == NULL)
            continue;

        struct json_node node = flitsim_json_object(list, NULL);

        flitsim_json_string(node, "name", scenario->components[i].entry.name);
        write_log(flitsim_json_array(node, "epochs"), recording->system, recording->epoch_logs[i]);
    }
}

/* Listening */

static void hear_packet(struct wire_listener *listener, size_t link,
                        const struct genz_wire_packet *packet)
{
    struct recording *recording = CONTAINER_OF(listener, struct recording, genz_listener);
    struct system *system = recording->system;
    size_t genz = link - system->scenario->link_count;
    size_t receiver = system->scenario->genz_links[genz].ends[1 - packet->side].component;
    const struct genz_fields *fields = &packet->parcel->packet.fields;
    struct genz_fill *fill = &recording->genz_fills[genz][packet->side];

    if (!system->boot.is_over)
        return;
    if (fields->ocl == OCL_CONTROL)
        fill->control += packet->size_bytes;
    else if (packet->parcel->notes.transmission > 0 && flitsim_genz_is_request(fields))
        fill->replays += packet->size_bytes;
    else
        fill->data += fields->payload_bytes;
    if (!look_at_screens(recording, receiver))
        flitsim_halt_memory(&system->sim);
    recording->asked_ps[receiver] = flitsim_now(&system->sim);
}

bool flitsim_genz_recording_attach(struct recording *recording)
{
    const struct scenario *scenario = recording->system->scenario;
    struct arena *arena = &recording->arena;
    bool *is_genz = ARENA_ARRAY(arena, bool, flitsim_wire_count(scenario));

    recording->genz_listener.packet = hear_packet;
    recording->genz_fills =
        flitsim_arena_alloc(arena, scenario->genz_link_count, sizeof(*recording->genz_fills));
    recording->epoch_logs = ARENA_ARRAY(arena, struct epoch_log *, scenario->component_count);
    recording->asked_ps = ARENA_ARRAY(arena, uint64_t, scenario->component_count);
    if (is_genz == NULL || recording->genz_fills == NULL || recording->epoch_logs == NULL ||
        recording->asked_ps == NULL)
        return false;
    for (size_t i = scenario->link_count; i < flitsim_wire_count(scenario); i++)
        is_genz[i] = true;
    return flitsim_wires_listen(recording->system, is_genz, &recording->genz_listener);
}

bool flitsim_genz_recording_finish(struct recording *recording)
{
    bool ok = true;

    for (size_t i = 0; ok && i < recording->system->scenario->component_count; i++)
        ok = look_at_screens(recording, i);
    return ok;
}
