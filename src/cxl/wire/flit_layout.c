/* Joins the tables of flit.h, slot.h and message.h into one flat list. */
#include "cxl/wire/flit_layout.h"

#include <stdio.h>

/* clang-format off */
static const struct named_field
    header_fields[]   = { FLIT_HEADER_FIELDS(FIELD_ROW) { 0 } },
    protocol_fields[] = { PROTOCOL_FLIT_FIELDS(FIELD_ROW) { 0 } },
    control_fields[]  = { CONTROL_FLIT_FIELDS(FIELD_ROW) { 0 } },
    llcrd[]           = { LLCRD_FIELDS(FIELD_ROW) { 0 } },
    retry_req[]       = { RETRY_REQ_FIELDS(FIELD_ROW) { 0 } },
    retry_ack[]       = { RETRY_ACK_FIELDS(FIELD_ROW) { 0 } },
    init_param[]      = { INIT_PARAM_FIELDS(FIELD_ROW) { 0 } },
    ide_tmac[]        = { { "MAC7_0", FIELD(24, 8) }, { "MAC95_8", FIELD(40, 88) }, { 0 } };

static const struct control {
    enum control_kind kind;
    const char *name;
    const struct named_field *payload;
} controls[] = {
    { LLCRD,       "LLCRD",             NULL },
    { LLCRD_ACK,   "LLCRD.Acknowledge", llcrd },
    { RETRY_IDLE,  "RETRY.Idle",        NULL },
    { RETRY_REQ,   "RETRY.Req",         retry_req },
    { RETRY_ACK,   "RETRY.Ack",         retry_ack },
    { RETRY_FRAME, "RETRY.Frame",       NULL },
    { IDE_IDLE,    "IDE.Idle",          NULL },
    { IDE_START,   "IDE.Start",         NULL },
    { IDE_TMAC,    "IDE.TMAC",          ide_tmac },
    { INIT_PARAM,  "INIT.Param",        init_param },
};

#define GENERIC_FORMATS { "G0", "G1", "G2", "G3", "G4", "G5", "G6" }

static const struct {
    const char *field;
    const char *values[16];
} value_names[] = {
    { "Type",      { "protocol", "control" } },
    { "Slot0",     { "H0", "H1", "H2", "H3", "H4", "H5", "H6" } },
    { "Slot1",     GENERIC_FORMATS },
    { "Slot2",     GENERIC_FORMATS },
    { "Slot3",     GENERIC_FORMATS },
    { "LLCTRL",    { "LLCRD", "RETRY", "IDE", [0xC] = "INIT" } },
    { "SnpType",   { [M2S_SNP_NO_OP] = "No-Op", [M2S_SNP_DATA] = "SnpData",
                     [M2S_SNP_CUR] = "SnpCur", [M2S_SNP_INV] = "SnpInv" } },
    { "MetaField", { [META_STATE] = "Meta0-State", [META_NO_OP] = "No-Op" } },
    { "MetaValue", { [META_INVALID] = "Invalid", [META_ANY] = "Any", [META_SHARED] = "Shared" } },
    { "DevLoad",   { "light", "optimal", "moderate", "severe" } },
};
/* clang-format on */

static uint64_t header_get(const struct flit_layout *layout, unsigned field)
{
    uint64_t header = (uint64_t)layout->slots[0];

    return flitsim_bits_get(&header, field);
}

static const struct control *find_control(uint64_t kind)
{
    static const struct control reserved = { 0 };

    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        if (controls[i].kind == kind)
            return &controls[i];
    }
    return &reserved;
}

static struct placed_field *add(struct flit_layout *layout, const char *prefix, const char *name,
                                unsigned slot, unsigned at)
{
    assert(layout->field_count < MOST_FIELDS);
    struct placed_field *field = &layout->fields[layout->field_count++];

    *field = (struct placed_field){
        .own_name = name,
        .slot = slot,
        .lsb = FIELD_LSB(at),
        .width = FIELD_WIDTH(at),
        .mask = ~(slot_bits)0 >> (SLOT_BITS - FIELD_WIDTH(at)),
        .stage = STAGE_CONTENT,
    };
    snprintf(field->name, sizeof(field->name), "%s%s", prefix, name);
    return field;
}

static struct placed_field *add_to_slot(struct flit_layout *layout, const char *name, unsigned slot,
                                        unsigned at)
{
    char prefix[] = "Slot0.";

    prefix[4] = (char)('0' + slot);
    return add(layout, prefix, name, slot, at);
}

static void add_header_fields(struct flit_layout *layout, const struct named_field *rows,
                              enum direction direction)
{
    for (; rows != NULL && rows->name != NULL; rows++) {
        struct placed_field *field = add(layout, "", rows->name, 0, rows->field);

        if (rows == header_fields) {
            field->stage = STAGE_TYPE;
        } else if (rows->field == CONTROL_TYPE) {
            field->stage = STAGE_FORMAT;
        } else if (rows->field == CONTROL_SUBTYPE) {
            field->stage = STAGE_SUBTYPE;
        } else if (strncmp(rows->name, "Slot", strlen("Slot")) == 0) {
            /* H5 down and H3 up, then G4: the formats of a CXL.mem read and of its answer. */
            field->stage = STAGE_FORMAT;
            field->preset = 4;
            if (rows->field == FLIT_SLOT0)
                field->preset = direction == DOWN ? 5 : 3;
        }
    }
}

struct channel_word flitsim_channel_word(enum channel channel)
{
    const char *name = flitsim_channels[channel].name;
    struct channel_word word;

    snprintf(word.text, sizeof(word.text), "%.3s%.4s", name, name + strlen("M2S "));
    return word;
}

/* `index` counts the places of its channel in the slot. */
static void add_message(struct flit_layout *layout, unsigned slot, const struct place *place,
                        unsigned index)
{
    const struct channel_info *channel = &flitsim_channels[place->channel];
    char prefix[FIELD_TEXT_BYTES / 2];

    snprintf(prefix, sizeof(prefix), "Slot%u.%s%u.", slot,
             flitsim_channel_word(place->channel).text, index);
    add(layout, prefix, "Valid", slot, FIELD((unsigned)place->lsb, 1U))->place = place;
    for (const struct named_field *row = channel->fields; row->name != NULL; row++) {
        struct placed_field *field = add(layout, prefix, row->name, slot, row->field);

        field->place = place;
        field->lsb += place->lsb;
        if (place->dev_load_lsb != 0 && row->field == S2M_NDR_DEV_LOAD)
            field->lsb = place->dev_load_lsb;
    }
}

static void add_protocol_slot(struct flit_layout *layout, enum direction direction, unsigned slot)
{
    unsigned number = (unsigned)header_get(layout, FLIT_SLOT_FORMAT(slot));
    const struct slot_format *format = flitsim_slot_format(direction, slot, number);
    unsigned counts[CHANNEL_COUNT] = { 0 };

    if (slot == 0 && number == FORMAT_H6)
        add_to_slot(layout, "MAC", slot, FIELD(32, 96));
    if (slot != 0 && number == FORMAT_G0)
        add_to_slot(layout, "Data", slot, FIELD(0, SLOT_BITS));
    for (unsigned i = 0; i < format->place_count; i++)
        add_message(layout, slot, &format->places[i], counts[format->places[i].channel]++);
}

static void add_control_fields(struct flit_layout *layout, enum direction direction)
{
    if (header_get(layout, CONTROL_TYPE) == LLCRD)
        add_header_fields(layout, header_fields, direction);
    else /* Ak and the credits are reserved, or payload */
        add(layout, "", header_fields->name, 0, FLIT_TYPE)->stage = STAGE_TYPE;
    add_header_fields(layout, control_fields, direction);
    add_header_fields(layout, find_control(header_get(layout, CONTROL_KIND))->payload, direction);
}

static void add_reserved(struct flit_layout *layout, unsigned slot)
{
    slot_bits unnamed = ~(slot_bits)0;

    for (size_t i = 0; i < layout->field_count; i++) {
        const struct placed_field *field = &layout->fields[i];

        if (field->slot == slot)
            unnamed &= ~(field->mask << field->lsb);
    }
    if (unnamed != 0)
        add_to_slot(layout, "Reserved", slot, FIELD(0, SLOT_BITS))->mask = unnamed;
}

void flitsim_layout_list(struct flit_layout *layout, enum flit_kind kind)
{
    enum direction direction = kind == FLIT_UP ? UP : DOWN;
    bool control = kind != FLIT_ALL_DATA && header_get(layout, FLIT_TYPE);

    layout->field_count = 0;
    add(layout, "", "ProtocolID", FRAMING, FRAMING_PROTOCOL_ID);
    if (control) {
        add_control_fields(layout, direction);
    } else if (kind != FLIT_ALL_DATA) {
        add_header_fields(layout, header_fields, direction);
        add_header_fields(layout, protocol_fields, direction);
    }
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        if (kind == FLIT_ALL_DATA)
            add_to_slot(layout, "Data", slot, FIELD(0, SLOT_BITS));
        else if (!control)
            add_protocol_slot(layout, direction, slot);
        add_reserved(layout, slot);
    }
    add(layout, "", "CRC", FRAMING, FRAMING_CRC);
}

void flitsim_layout_read(struct flit_layout *layout, enum flit_kind kind,
                         const struct packet *packet)
{
    const uint8_t *flit = packet->bytes + packet->size_bytes - FLIT_BYTES;
    const uint8_t framing[CHUNK_BYTES] = { flit[FLIT_PAYLOAD_BYTES], flit[FLIT_PAYLOAD_BYTES + 1],
                                           packet->bytes[0], packet->bytes[1] };

    for (size_t slot = 0; slot < FLIT_SLOTS; slot++)
        layout->slots[slot] = flitsim_slot_load(flit + slot * CHUNK_BYTES);
    layout->slots[FRAMING] = flitsim_slot_load(framing);
    flitsim_layout_list(layout, kind);
}

const char *flitsim_layout_value_name(const struct flit_layout *layout,
                                      const struct placed_field *field, uint64_t value)
{
    if (field->stage == STAGE_SUBTYPE)
        return find_control(value << 4 | header_get(layout, CONTROL_TYPE))->name;
    if (flitsim_field_is(field, "Opcode"))
        return flitsim_opcode_name_of(field->place->channel, value);
    for (size_t i = 0; i < COUNT_OF(value_names); i++) {
        if (flitsim_field_is(field, value_names[i].field))
            return value_names[i].values[value];
    }
    return NULL;
}
