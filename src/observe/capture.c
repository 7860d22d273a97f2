#include "observe/capture.h"

#include <inttypes.h>
#include <stdio.h>

#include "observe/pcapng.h"

#define LINK_TYPES (LINK_TYPE_GENZ - LINK_TYPE_CXL + 1)

/* What a link has been through since its last packet. Each implies those before it. */
enum upset {
    NO_UPSET,
    AFTER_RECOVERY,
    AFTER_L1,
    AFTER_DOWN,
};

struct captured_link {
    /* For each link type, one more than the number of its interface down; or 0. Up is the next. */
    uint32_t interfaces[LINK_TYPES];
    enum upset upset;
    bool is_down;
    bool has_been_down;  /* since its last packet in the capture */
    bool has_missed_end; /* something crossed it after the selected time */
};

static struct capture *capture_of(struct wire_listener *listener)
{
    return CONTAINER_OF(listener, struct capture, listener);
}

/* Interfaces */

static void describe_cxl(struct text *notes, const struct link_config *config)
{
    flitsim_text_printf(notes, " ide=%s multi_header=%s retry_buffer=%" PRIu64,
                        flitsim_ide_mode_name(config->ide), config->multi_header ? "yes" : "no",
                        config->retry_buffer);
}

/* With the conventions that its packets can be held to. */
static void describe_genz(struct text *notes, const struct genz_link_config *config,
                          const struct genz_conventions *conventions)
{
    flitsim_text_printf(notes, " opclasses=%s vcs=%" PRIu64 " rnr_intervals_ps=",
                        config->opclasses == GENZ_EXPLICIT ? "explicit" : "p2p", config->vcs);
    for (size_t code = 0; code < GENZ_RNR_CODES; code++)
        flitsim_text_printf(notes, "%s%" PRIu64, code > 0 ? "," : "",
                            conventions->rnr_intervals_ps[code]);
    flitsim_text_printf(
        notes, " fps_codes=%u,%u,%u reason_classes=", conventions->fps_codes[SCREEN_NONE],
        conventions->fps_codes[SCREEN_EPOCH0], conventions->fps_codes[SCREEN_EPOCH1]);
    for (size_t reason = 0; reason < GENZ_REASONS; reason++)
        flitsim_text_printf(notes, "%u", conventions->reason_classes[reason]);
    flitsim_text_printf(notes, " event_retransmissions=%" PRIu64 " events_displace=%s",
                        conventions->event_retransmissions,
                        conventions->events_displace ? "yes" : "no");
}

static void describe(const struct capture *capture, struct text *notes,
                     const struct wire_spec *spec, enum direction direction)
{
    const struct component_spec *sender = spec->ends[direction];
    const struct component_spec *receiver = spec->ends[flitsim_opposite(direction)];

    flitsim_text_printf(notes, "sender=%s receiver=%s sender_kind=%s receiver_kind=%s",
                        sender->entry.name, receiver->entry.name,
                        flitsim_component_kind_name(sender->kind),
                        flitsim_component_kind_name(receiver->kind));
    if (spec->cxl != NULL)
        describe_cxl(notes, &spec->cxl->config);
    else
        describe_genz(notes, &spec->genz->config, &capture->system->scenario->genz_conventions);
    if (capture->selection.links == NULL)
        flitsim_text_printf(notes, " all_links=yes");
}

RARELY_RUN static void add_interfaces(struct capture *capture, size_t link,
                                      enum capture_link_type type)
{
    struct wire_spec spec = flitsim_wire_spec(capture->system->scenario, link);

    capture->links[link].interfaces[type - LINK_TYPE_CXL] = capture->interface_count + 1;
    for (enum direction direction = DOWN; direction <= UP; direction++) {
        struct text name = { 0 };
        struct text notes = { 0 };

        flitsim_text_printf(&name, "%s %s", spec.entry->name, direction == DOWN ? "down" : "up");
        describe(capture, &notes, &spec, direction);
        if (name.failed || notes.failed)
            flitsim_halt_memory(&capture->system->sim);
        flitsim_pcapng_interface(capture->sink, type, flitsim_text_string(&name),
                                 flitsim_text_string(&notes));
        capture->interface_count++;
        flitsim_text_free(&name);
        flitsim_text_free(&notes);
    }
}

/* Training has the last word. */
static enum capture_link_type expected_type(const struct scenario *scenario, size_t link)
{
    const struct link_spec *spec = flitsim_wire_spec(scenario, link).cxl;

    if (spec == NULL)
        return LINK_TYPE_GENZ;
    return spec->config.ends[DOWN].protocols & spec->config.ends[UP].protocols & PROTOCOL_IO
               ? LINK_TYPE_CXL
               : LINK_TYPE_PCIE;
}

/* Packets */

/* The packet's `interface` comes as its direction. */
static void record(struct capture *capture, size_t index, enum capture_link_type type,
                   struct pcapng_packet packet)
{
    static const char *const notes[] = {
        [AFTER_RECOVERY] = "after=recovery", [AFTER_L1] = "after=l1", [AFTER_DOWN] = "after=down"
    };
    struct captured_link *link = &capture->links[index];
    const uint32_t *interfaces = &link->interfaces[type - LINK_TYPE_CXL];
    uint64_t now_ps = flitsim_observed_ps(capture->system);

    packet.comment = notes[link->upset];
    link->upset = NO_UPSET;
    if (!flitsim_selects_now(&capture->selection, capture->system)) {
        link->has_missed_end = now_ps >= capture->selection.to_ps;
        return;
    }
    link->has_been_down = false;
    if (UNLIKELY(*interfaces == 0))
        add_interfaces(capture, index, type);
    packet.interface += *interfaces - 1;
    packet.time_ns = now_ps / NS;
    flitsim_pcapng_packet(capture->sink, &packet);
}

static void hear_flit(struct wire_listener *listener, size_t link, const struct wire_flit *flit)
{
    uint8_t bytes[PROTOCOL_ID_BYTES + FLIT_BYTES];
    struct pcapng_packet packet = { .interface = flit->direction,
                                    .bytes = bytes,
                                    .size_bytes = flitsim_wire_flit_bytes(flit, bytes) };

    record(capture_of(listener), link, flit->id != NULL ? LINK_TYPE_CXL : LINK_TYPE_PCIE, packet);
}

static void hear_packet(struct wire_listener *listener, size_t link,
                        const struct genz_wire_packet *packet)
{
    record(capture_of(listener), link, LINK_TYPE_GENZ,
           (struct pcapng_packet){ .interface = packet->side,
                                   .bytes = packet->bytes,
                                   .size_bytes = packet->size_bytes });
}

static void hear_state(struct wire_listener *listener, size_t index, enum ltssm_state state)
{
    static const enum upset upsets[] = {
        [LTSSM_DETECT] = AFTER_DOWN,
        [LTSSM_POLLING] = AFTER_DOWN,
        [LTSSM_LANENUM] = AFTER_DOWN,
        [LTSSM_COMPLETE] = AFTER_DOWN,
        [LTSSM_RECOVERY] = AFTER_RECOVERY,
        [LTSSM_L0] = NO_UPSET,
        [LTSSM_L1] = AFTER_L1,
        [LTSSM_L2] = AFTER_DOWN,
    };
    struct captured_link *link = &capture_of(listener)->links[index];

    link->upset = upsets[state] > link->upset ? upsets[state] : link->upset;
    link->is_down = upsets[state] == AFTER_DOWN;
    link->has_been_down |= link->is_down;
}

/* The run */

static enum flitsim_status attach(struct watcher *watcher, struct system *system,
                                  flitsim_error **err)
{
    struct capture *capture = CONTAINER_OF(watcher, struct capture, watcher);
    const struct scenario *scenario = system->scenario;
    char notes[64];

    capture->system = system;
    capture->interface_count = 0;
    TRY(flitsim_select_links(&capture->selection, system, &capture->chosen, err));
    capture->links =
        ARENA_ARRAY(&system->sim.arena, struct captured_link, flitsim_wire_count(scenario));
    if (capture->links == NULL ||
        !flitsim_wires_listen(system, capture->chosen, &capture->listener))
        return flitsim_fail_memory(err);

    (void)snprintf(notes, sizeof(notes), "flitsim-capture=%u seed=%" PRIu64, CAPTURE_VERSION,
                   scenario->seed);
    flitsim_pcapng_section(capture->sink, "flitsim " FLITSIM_VERSION, notes);
    for (size_t link = 0; link < flitsim_wire_count(scenario); link++) {
        capture->links[link].upset = AFTER_DOWN;
        capture->links[link].is_down = link < scenario->link_count;
        if (capture->chosen[link])
            add_interfaces(capture, link, expected_type(scenario, link));
    }
    return FLITSIM_OK;
}

static const char *end_of(const struct captured_link *link, const struct system *system)
{
    if (link->has_missed_end || system->sim.clock.halted ||
        flitsim_clock_next_ps(&system->sim.clock) != NEVER)
        return link->has_been_down ? "end=down" : "end=cut";
    return link->is_down || link->upset == AFTER_DOWN ? "end=down" : "end=rest";
}

static enum flitsim_status finish(struct watcher *watcher, struct system *system,
                                  flitsim_error **err)
{
    struct capture *capture = CONTAINER_OF(watcher, struct capture, watcher);
    uint64_t end_ns = min_u64(flitsim_observed_ps(system), capture->selection.to_ps) / NS;

    (void)err;
    for (size_t index = 0; index < flitsim_wire_count(system->scenario); index++) {
        const struct captured_link *link = &capture->links[index];

        for (size_t type = 0; type < LINK_TYPES; type++)
            for (uint32_t i = 0; link->interfaces[type] != 0 && i < DIRECTION_COUNT; i++)
                flitsim_pcapng_statistics(capture->sink, link->interfaces[type] - 1 + i, end_ns,
                                          end_of(link, system));
    }
    return FLITSIM_OK;
}

void flitsim_capture_init(struct capture *capture, struct sink *sink,
                          const struct selection *selection)
{
    *capture = (struct capture){
        .watcher = { .needs_bytes = true, .attach = attach, .finish = finish },
        .listener = { hear_flit, hear_packet, hear_state },
        .selection = *selection,
        .sink = sink,
    };
}
