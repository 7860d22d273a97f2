/* The dissector's tables of protocol IDs, flit headers, slot formats, messages and ALMPs. */
#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/encoding.h"
#include "cxl/link/protocol_id.h"
#include "cxl/link/retry.h"
#include "cxl/wire/almp.h"
#include "cxl/wire/crc16.h"
#include "cxl/wire/flit_layout.h"
#include "cxl/wire/io_codec.h"
#include "observe/wireshark/lua.h"

#define MOST_NAMED_BITS 5U

static void write_sizes(struct text *out)
{
    flitsim_lua_number(out, "id_bytes", PROTOCOL_ID_BYTES);
    flitsim_lua_number(out, "flit_bytes", FLIT_BYTES);
    flitsim_lua_number(out, "slots", FLIT_SLOTS);
    flitsim_lua_number(out, "slot_bytes", CHUNK_BYTES);
    flitsim_lua_number(out, "data_format", FORMAT_G0);
    flitsim_lua_number(out, "mac_format", FORMAT_H6);
    flitsim_lua_number(out, "line_chunks", flitsim_transfer_chunks(TRANSFER_LINE));
    flitsim_lua_number(out, "half_chunks", flitsim_transfer_chunks(TRANSFER_HALF));
    flitsim_lua_number(out, "retry_frames", FRAMES_PER_SEQUENCE);
    flitsim_lua_number(out, "almp_bytes", ALMP_BYTES);
    flitsim_lua_number(out, "almp_copies", ALMP_COPIES);
}

static void write_protocol_ids(struct text *out)
{
    static const char *const protocols[FLIT_PROTOCOLS] = { [FLIT_OF_IO] = "io",
                                                           [FLIT_OF_CACHEMEM] = "cachemem",
                                                           [FLIT_OF_ALMP] = "almp",
                                                           [FLIT_OF_NULL] = "null" };

    flitsim_lua_open(out, "protocol_ids");
    for (unsigned i = 0; i < 2 * FLIT_PROTOCOLS; i++) {
        flitsim_lua_open_at(out, flitsim_protocol_id(i / 2, i % 2));
        flitsim_lua_string(out, "protocol", protocols[i / 2]);
        flitsim_lua_flag(out, "implies_eds", i % 2);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

static void write_crc(struct text *out)
{
    flitsim_lua_open(out, "crc_bits");
    for (unsigned bit = 0; bit < 8; bit++)
        flitsim_lua_item(out, flitsim_crc16_portable(
                                  (const uint8_t[FLIT_PAYLOAD_BYTES]){ (uint8_t)(1U << bit) }));
    flitsim_lua_close(out);
}

static void write_credits(struct text *out)
{
    flitsim_lua_open(out, "credits");
    for (unsigned value = 0; value <= flitsim_ones(FIELD_WIDTH(FLIT_REQ_CRD)); value++) {
        flitsim_lua_open_at(out, value);
        flitsim_lua_number(out, "count", flitsim_credit_count(value));
        flitsim_lua_flag(out, "is_mem", value & CREDIT_MEM);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

/* An address is shown in bytes. */
static void write_field(struct text *out, const struct flit_layout *layout,
                        const struct placed_field *field)
{
    const char *names[1U << MOST_NAMED_BITS] = { 0 };
    bool has_names = field->width <= MOST_NAMED_BITS && field->stage != STAGE_SUBTYPE;

    for (unsigned value = 0; has_names && value < 1U << field->width; value++)
        names[value] = flitsim_layout_value_name(layout, field, value);
    flitsim_lua_row(out, field->own_name, FIELD(field->lsb, field->width),
                    flitsim_field_is(field, "Addr") ? ADDRESS_BITS - field->width : 0,
                    NAMES(names));
}

/* Headers */

/* Lists the fields of a flit that has only these values set. */
static void list_fields(struct flit_layout *layout, enum flit_kind kind, uint64_t header)
{
    memset(layout->slots, 0, sizeof(layout->slots));
    layout->slots[0] = header;
    flitsim_layout_list(layout, kind);
}

static void write_header(struct text *out, const char *key, const struct flit_layout *layout)
{
    flitsim_lua_open(out, key);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct placed_field *field = &layout->fields[i];

        if (field->slot == 0 && field->place == NULL && !flitsim_field_is(field, "Reserved"))
            write_field(out, layout, field);
    }
    flitsim_lua_close(out);
}

static const char *control_name(const struct flit_layout *layout)
{
    const struct placed_field *field = layout->fields;

    while (field->stage != STAGE_SUBTYPE)
        field++;
    return flitsim_layout_value_name(layout, field, (uint64_t)flitsim_layout_get(layout, field));
}

static void write_controls(struct text *out, struct flit_layout *layout)
{
    flitsim_lua_open(out, "control_kind");
    flitsim_lua_row(out, "Type", FLIT_TYPE, 0, NULL);
    flitsim_lua_row(out, "Kind", CONTROL_KIND, 0, NULL);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "controls");
    for (unsigned kind = 0; kind <= flitsim_ones(FIELD_WIDTH(CONTROL_KIND)); kind++) {
        uint64_t header = 0;

        flitsim_bits_set(&header, FLIT_TYPE, 1);
        flitsim_bits_set(&header, CONTROL_KIND, kind);
        list_fields(layout, FLIT_DOWN, header);
        if (control_name(layout) == NULL)
            continue;
        flitsim_lua_open_at(out, kind);
        flitsim_lua_string(out, "name", control_name(layout));
        write_header(out, "rows", layout);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

/* Slots */

static void write_place(struct text *out, const struct flit_layout *layout,
                        const struct place *place, unsigned slot)
{
    flitsim_lua_open(out, NULL);
    flitsim_lua_string(out, "channel", flitsim_channels[place->channel].name);
    flitsim_lua_flag(out, "is_mem", flitsim_is_mem_channel(place->channel));
    flitsim_lua_flag(out, "has_data", flitsim_carries_data(place->channel));
    flitsim_lua_open(out, "rows");
    for (size_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].place == place && layout->fields[i].slot == slot)
            write_field(out, layout, &layout->fields[i]);
    flitsim_lua_close(out);
    flitsim_lua_close(out);
}

static void write_formats(struct text *out, struct flit_layout *layout, enum direction direction,
                          unsigned slot)
{
    flitsim_lua_open(out, slot == 0 ? "header" : "generic");
    for (unsigned number = 0; number < SLOT_FORMATS; number++) {
        const struct slot_format *format = flitsim_slot_format(direction, slot, number);
        uint64_t header = 0;

        if (!format->defined)
            continue;
        flitsim_bits_set(&header, FLIT_SLOT_FORMAT(slot), number);
        list_fields(layout, direction == DOWN ? FLIT_DOWN : FLIT_UP, header);
        flitsim_lua_open_at(out, number);
        for (unsigned i = 0; i < format->place_count; i++)
            write_place(out, layout, &format->places[i], slot);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

/* What a GO is called, by its RspData. */
static void write_go_names(struct text *out)
{
    const char *names[16] = { 0 };
    struct message go;

    flitsim_encode_for_cache(&go, (struct signal){ .event = GO_S });
    for (unsigned state = 0; state < COUNT_OF(names); state++) {
        flitsim_message_set(&go, H2D_RSP_DATA, state);

        unsigned event = flitsim_decode_for_cache(&go).event;

        names[state] = event != ILLEGAL_EVENT ? flitsim_cache_protocol.events[event] : NULL;
    }
    flitsim_lua_names(out, "go_names", NAMES(names));
}

static void write_almp(struct text *out)
{
    static const struct named_field rows[] = { ALMP_FIELDS(FIELD_ROW) };

    flitsim_lua_open(out, "almp");
    for (const struct named_field *row = rows; row < rows + COUNT_OF(rows); row++)
        flitsim_lua_row(out, row->name, row->field, 0, flitsim_almp_value_names(row->field));
    flitsim_lua_close(out);
}

void flitsim_lua_flit_tables(struct text *out)
{
    struct flit_layout layout;

    write_sizes(out);
    write_protocol_ids(out);
    write_crc(out);
    write_credits(out);
    list_fields(&layout, FLIT_DOWN, 0);
    write_header(out, "header", &layout);
    write_controls(out, &layout);
    for (enum direction direction = DOWN; direction <= UP; direction++) {
        flitsim_lua_open(out, direction == DOWN ? "down" : "up");
        write_formats(out, &layout, direction, 0);
        write_formats(out, &layout, direction, 1);
        flitsim_lua_close(out);
    }
    write_go_names(out);
    write_almp(out);
}
