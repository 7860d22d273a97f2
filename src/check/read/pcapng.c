/* Makes records of the packets of a pcapng file, whoever wrote it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/capture_format.h"
#include "check/notes.h"
#include "check/read/blocks.h"
#include "check/read/readers.h"
#include "cxl/wire/framing.h"

#define MOST_INTERFACES 65536U
#define DEFAULT_RESOLUTION 6U   /* microseconds */
#define BINARY_RESOLUTION 0x80U /* the rest is then a power of two, not of ten */
#define FLAGS_DIRECTION 3U
#define FLAGS_INBOUND 1U
#define FLAGS_OUTBOUND 2U

__extension__ typedef __int128 wide_ps;

struct interface {
    struct capture_link *link; /* NULL for a link type that is not ours */
    unsigned link_type;
    uint32_t snap_bytes;
    bool has_direction; /* in its name */
    enum direction direction;

    /* A tick is ps_per_ticks / ticks picoseconds long. */
    uint64_t ps_per_ticks;
    uint64_t ticks;
    wide_ps offset_ps;
};

struct pcapng {
    struct checker *checker;
    struct block_reader blocks;
    record_number packets;

    /* Of this section. */
    struct interface *interfaces;
    size_t interface_count;
    bool has_notes;
    bool has_origin;
    wide_ps origin_ps;
};

/* The bytes are NULL if there is none. */
static struct span option_of(const struct pcapng *file, struct span options, unsigned code)
{
    struct span value = { 0 };

    return flitsim_block_option(&file->blocks, &options, code, &value) ? value : (struct span){ 0 };
}

/* Users may add comments of their own. */
static struct note comment_on(const struct pcapng *file, struct span options, const char *key)
{
    struct note note = { "" };
    struct span comment;

    while (note.text[0] == '\0' &&
           flitsim_block_option(&file->blocks, &options, PCAPNG_COMMENT, &comment))
        note = flitsim_note_in((const char *)comment.bytes, comment.size_bytes, key);
    return note;
}

static enum flitsim_status take_section(struct pcapng *file, struct span body, flitsim_error **err)
{
    struct note version = comment_on(file, flitsim_span_after(body, 16), "flitsim-capture");

    if (flitsim_block_u16(&file->blocks, body.bytes + 4) != PCAPNG_MAJOR_VERSION)
        return flitsim_block_fail(&file->blocks, "has a version of pcapng other than 1", err);
    if (strtoul(version.text, NULL, 10) > CAPTURE_VERSION)
        return flitsim_stream_fail(err, file->blocks.stream,
                                   "the capture is in a later format than %u; check it with the "
                                   "flitsim that wrote it",
                                   CAPTURE_VERSION);
    flitsim_checker_end_section(file->checker);
    *file = (struct pcapng){ file->checker, file->blocks, file->packets,
                             .has_notes = version.text[0] != '\0' };
    return FLITSIM_OK;
}

/* Interfaces */

static bool set_clock(const struct pcapng *file, struct interface *interface, struct span options)
{
    struct span resolution = option_of(file, options, PCAPNG_IF_RESOLUTION);
    struct span offset = option_of(file, options, PCAPNG_IF_TIME_OFFSET);
    unsigned code = resolution.size_bytes == 1 ? resolution.bytes[0] : DEFAULT_RESOLUTION;
    unsigned base = code & BINARY_RESOLUTION ? 2 : 10;

    interface->ps_per_ticks = SECOND;
    interface->ticks = 1;
    for (unsigned i = 0; i < code % BINARY_RESOLUTION; i++) {
        if (interface->ps_per_ticks % base == 0)
            interface->ps_per_ticks /= base;
        else if (__builtin_mul_overflow(interface->ticks, base, &interface->ticks))
            return false;
    }
    if (offset.size_bytes == sizeof(uint64_t)) {
        uint64_t seconds = flitsim_load_le64(offset.bytes);

        seconds = file->blocks.is_big_endian ? __builtin_bswap64(seconds) : seconds;
        interface->offset_ps = (wide_ps)(int64_t)seconds * SECOND;
    }
    return true;
}

/* "slot0 down", "slot0.tx" or only "up" has a direction. Any other name is that of the link. */
static enum flitsim_status find_link(struct pcapng *file, struct interface *interface,
                                     struct span option, flitsim_error **err)
{
    const char *name = (const char *)option.bytes;
    size_t length = name != NULL ? strnlen(name, option.size_bytes) : 0;
    size_t word = length;
    char numbered[32];

    while (word > 0 && strchr(" ._-/:", name[word - 1]) == NULL)
        word--;
    interface->has_direction =
        length > 0 && flitsim_direction_named(name + word, length - word, &interface->direction);
    if (interface->has_direction) {
        name = word > 1 ? name : "link";
        length = word > 1 ? word - 1 : strlen(name);
    } else if (length == 0) {
        name = numbered;
        length =
            (size_t)snprintf(numbered, sizeof(numbered), "interface%zu", file->interface_count);
    }
    return flitsim_checker_link(file->checker, name, length, &interface->link, err);
}

static bool keep_notes(const struct pcapng *file, const struct interface *interface,
                       struct span notes)
{
    struct checked_link *link = &interface->link->link;

    link->tells_states = file->has_notes;
    if (notes.bytes == NULL || !interface->has_direction ||
        link->notes[interface->direction] != NULL)
        return true;
    link->notes[interface->direction] =
        flitsim_arena_printf(link->arena, "%.*s", (int)notes.size_bytes, (const char *)notes.bytes);

    struct note ide = flitsim_link_note(link, interface->direction, "ide");

    link->is_encrypted |= ide.text[0] != '\0' && strcmp(ide.text, "none") != 0;
    return link->notes[interface->direction] != NULL;
}

static enum flitsim_status take_interface(struct pcapng *file, struct span body,
                                          flitsim_error **err)
{
    struct span options = flitsim_span_after(body, 8);
    struct interface interface = { .link_type = flitsim_block_u16(&file->blocks, body.bytes),
                                   .snap_bytes = flitsim_block_u32(&file->blocks, body.bytes + 4) };

    if (file->interface_count == MOST_INTERFACES)
        return flitsim_block_fail(&file->blocks, "passes the limit of 65,536 interfaces", err);
    if (interface.link_type >= LINK_TYPE_CXL && interface.link_type <= LINK_TYPE_GENZ) {
        if (!set_clock(file, &interface, options))
            return flitsim_block_fail(&file->blocks, "has a resolution finer than any clock", err);
        TRY(find_link(file, &interface, option_of(file, options, PCAPNG_IF_NAME), err));
        if (!keep_notes(file, &interface, option_of(file, options, PCAPNG_IF_DESCRIPTION)))
            return flitsim_fail_memory(err);
    }
    file->interfaces = flitsim_arena_grow(&file->checker->section, file->interfaces,
                                          file->interface_count, sizeof(interface));
    if (file->interfaces == NULL)
        return flitsim_fail_memory(err);
    file->interfaces[file->interface_count++] = interface;
    return FLITSIM_OK;
}

static enum flitsim_status interface_at(const struct pcapng *file, uint32_t index,
                                        const struct interface **interface, flitsim_error **err)
{
    if (UNLIKELY(index >= file->interface_count))
        return flitsim_block_fail(&file->blocks, "is for an interface that is not described", err);
    *interface = &file->interfaces[index];
    return FLITSIM_OK;
}

/* Packets */

/* Times of day are too large for picoseconds, and count from the second before the first. */
static uint64_t time_of(struct pcapng *file, const struct interface *interface, uint64_t ticks)
{
    wide_ps time_ps = (wide_ps)ticks * interface->ps_per_ticks;

    if (interface->ticks > 1)
        time_ps /= interface->ticks;
    time_ps += interface->offset_ps;
    if (UNLIKELY(!file->has_origin) && (time_ps < 0 || time_ps > MAX_TIME_PS))
        file->origin_ps = (time_ps / SECOND - 1) * SECOND;
    file->has_origin = true;
    time_ps -= file->origin_ps;
    return time_ps < 0 ? 0 : time_ps > INT64_MAX ? INT64_MAX : (uint64_t)time_ps;
}

static enum flitsim_status tell_state(struct capture_link *link, struct record record,
                                      enum ltssm_state state, flitsim_error **err)
{
    record.kind = RECORD_STATE;
    record.state = state;
    return flitsim_checker_take(link, &record, err);
}

static enum flitsim_status take_states(struct capture_link *link, const struct record *record,
                                       const char *after, flitsim_error **err)
{
    if (strcmp(after, "down") == 0) {
        link->link.is_from_power_on |= link->link.records[DOWN] + link->link.records[UP] == 0;
        return tell_state(link, *record, LTSSM_DETECT, err);
    }
    if (strcmp(after, "l1") == 0)
        TRY(tell_state(link, *record, LTSSM_L1, err));
    else if (strcmp(after, "recovery") != 0)
        return FLITSIM_OK;
    return tell_state(link, *record, LTSSM_RECOVERY, err);
}

static enum flitsim_status direction_by_flags(const struct pcapng *file, struct span options,
                                              struct record *record, flitsim_error **err)
{
    struct span flags = option_of(file, options, PCAPNG_PACKET_FLAGS);
    uint32_t way = flags.size_bytes == sizeof(way)
                       ? flitsim_block_u32(&file->blocks, flags.bytes) & FLAGS_DIRECTION
                       : 0;

    record->direction = way == FLAGS_INBOUND ? UP : DOWN;
    if (way == FLAGS_INBOUND || way == FLAGS_OUTBOUND)
        return FLITSIM_OK;
    return flitsim_stream_fail(err, file->blocks.stream,
                               "packet %" PRIu64 " has no direction; name its interface "
                               "'LINK down' or 'LINK up', or mark it outbound or inbound",
                               record->number);
}

/* False if it is not all of one. */
static bool fill_record(struct record *record, unsigned link_type, struct span packet)
{
    record->bytes = packet.bytes;
    record->size_bytes = packet.size_bytes;
    if (link_type != LINK_TYPE_CXL) {
        record->kind = link_type == LINK_TYPE_PCIE ? RECORD_PCIE : RECORD_GENZ;
        return link_type == LINK_TYPE_GENZ || packet.size_bytes == IO_PIECE_BYTES;
    }
    if (packet.size_bytes != FLIT_BYTES && packet.size_bytes != FLIT_WIRE_BYTES)
        return false;
    flitsim_record_flit(record, packet.bytes, packet.size_bytes);
    return true;
}

/* The record has its time. */
static enum flitsim_status take_packet(struct pcapng *file, const struct interface *interface,
                                       struct record *record, struct span packet,
                                       uint32_t whole_bytes, struct span options,
                                       flitsim_error **err)
{
    struct capture_link *link = interface->link;

    record->number = ++file->packets;
    record->direction = interface->direction;
    if (UNLIKELY(link == NULL)) {
        flitsim_findings_omit(&file->checker->findings, &flitsim_file_omissions[OMIT_OTHER_PACKETS],
                              record->number);
        return FLITSIM_OK;
    }
    if (!interface->has_direction)
        TRY(direction_by_flags(file, options, record, err));
    if (UNLIKELY(options.size_bytes > 0))
        TRY(take_states(link, record, comment_on(file, options, "after").text, err));
    if (interface->link_type == LINK_TYPE_GENZ && packet.size_bytes == 0) {
        record->kind = RECORD_GENZ;
    } else if (UNLIKELY(packet.size_bytes < whole_bytes ||
                        !fill_record(record, interface->link_type, packet))) {
        record->kind = RECORD_GAP;
        flitsim_check_omit(&link->link, &flitsim_file_omissions[OMIT_INCOMPLETE], record->number);
    }
    return flitsim_checker_take(link, record, err);
}

static enum flitsim_status take_enhanced(struct pcapng *file, struct span body, flitsim_error **err)
{
    const struct block_reader *blocks = &file->blocks;
    struct span rest = flitsim_span_after(body, 20);
    struct span packet = { rest.bytes, flitsim_block_u32(blocks, body.bytes + 12) };
    uint64_t ticks = (uint64_t)flitsim_block_u32(blocks, body.bytes + 4) << 32 |
                     flitsim_block_u32(blocks, body.bytes + 8);
    const struct interface *interface = NULL;

    TRY(interface_at(file, flitsim_block_u32(blocks, body.bytes), &interface, err));
    if (UNLIKELY(packet.size_bytes > rest.size_bytes))
        return flitsim_block_fail(blocks, "is shorter than its packet", err);

    struct record record = { .at_ps =
                                 interface->link != NULL ? time_of(file, interface, ticks) : 0 };

    return take_packet(file, interface, &record, packet, flitsim_block_u32(blocks, body.bytes + 16),
                       flitsim_span_after(rest, packet.size_bytes), err);
}

static enum flitsim_status take_simple(struct pcapng *file, struct span body, flitsim_error **err)
{
    uint32_t whole_bytes = flitsim_block_u32(&file->blocks, body.bytes);
    struct span packet = flitsim_span_after(body, 4);
    const struct interface *interface = NULL;

    TRY(interface_at(file, 0, &interface, err));
    packet.size_bytes = min_u64(packet.size_bytes, whole_bytes);
    if (interface->snap_bytes != 0)
        packet.size_bytes = min_u64(packet.size_bytes, interface->snap_bytes);
    return take_packet(file, interface, &(struct record){ .at_ps = NEVER }, packet, whole_bytes,
                       (struct span){ 0 }, err);
}

static enum flitsim_status take_statistics(struct pcapng *file, struct span body,
                                           flitsim_error **err)
{
    struct note end = comment_on(file, flitsim_span_after(body, 12), "end");
    const struct interface *interface = NULL;

    TRY(interface_at(file, flitsim_block_u32(&file->blocks, body.bytes), &interface, err));
    if (interface->link == NULL)
        return FLITSIM_OK;
    interface->link->link.ends_at_rest = strcmp(end.text, "rest") == 0;
    interface->link->link.ends_up =
        interface->link->link.ends_at_rest || strcmp(end.text, "cut") == 0;
    if (strcmp(end.text, "down") != 0)
        return FLITSIM_OK;
    return tell_state(interface->link, (struct record){ .number = file->packets, .at_ps = NEVER },
                      LTSSM_DETECT, err);
}

enum flitsim_status flitsim_read_pcapng(struct checker *checker, struct stream *stream,
                                        flitsim_error **err)
{
    struct pcapng file = { .checker = checker, .blocks.stream = stream };

    for (;;) {
        uint32_t type = 0;
        struct span body;

        TRY(flitsim_block_next(&file.blocks, &type, &body, err));
        if (body.bytes == NULL)
            break;
        TRY(type == PCAPNG_PACKET          ? take_enhanced(&file, body, err)
            : type == PCAPNG_SIMPLE_PACKET ? take_simple(&file, body, err)
            : type == PCAPNG_INTERFACE     ? take_interface(&file, body, err)
            : type == PCAPNG_STATISTICS    ? take_statistics(&file, body, err)
                                           : take_section(&file, body, err));
    }
    if (file.blocks.is_cut)
        flitsim_findings_omit(&checker->findings, &flitsim_file_omissions[OMIT_CUT_SHORT],
                              file.packets + 1);
    return FLITSIM_OK;
}
