/* A flit as four bars, one for each slot, with each message where its bits lie. */
#include "base/hex.h"
#include "cxl/wire/flit_layout.h"

#define BITS_PER_COLUMN 2U
#define BAR_COLUMNS (SLOT_BITS / BITS_PER_COLUMN + 1)
#define MARGIN 8 /* for "slot 0" */
#define HEADER_BITS 32U

struct bar {
    char lines[2][BAR_COLUMNS + 1];
};

/* Boxes come from the lowest bit up, so a later one has the last word on a shared wall. */
static void add_box(struct bar *bar, unsigned lsb, unsigned width, const char *title,
                    const char *detail)
{
    const char *texts[] = { title, detail };
    size_t left = lsb / BITS_PER_COLUMN;
    size_t right = (lsb + width) / BITS_PER_COLUMN;
    size_t room = right - left - 1;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t length = min_u64(strlen(texts[i]), room);

        bar->lines[i][left] = '|';
        bar->lines[i][right] = '|';
        memset(&bar->lines[i][left + 1], ' ', room);
        memcpy(&bar->lines[i][left + 1 + (room - length) / 2], texts[i], length);
    }
}

/* What the first field of that name in a place is set to, in words; or `otherwise`. */
static const char *value_of(const struct flit_layout *layout, const char *name, unsigned slot,
                            const struct place *place, const char *otherwise)
{
    for (const struct placed_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++) {
        if (field->slot == slot && field->place == place && flitsim_field_is(field, name)) {
            const char *value = flitsim_layout_value_name(
                layout, field, (uint64_t)flitsim_layout_get(layout, field));

            return value != NULL ? value : "reserved";
        }
    }
    return otherwise;
}

static void add_message(struct bar *bar, const struct flit_layout *layout,
                        const struct placed_field *valid)
{
    const struct place *place = valid->place;
    const struct channel_info *channel = &flitsim_channels[place->channel];
    unsigned width = place->dev_load_lsb != 0 ? FIELD_WIDTH(SHORT_NDR_BITS) : channel->width;
    const char *detail = flitsim_layout_get(layout, valid) != 0
                             ? value_of(layout, "Opcode", valid->slot, place, "header")
                             : "(empty)";

    add_box(bar, place->lsb, width, flitsim_channel_word(place->channel).text, detail);
}

static void fill_bar(struct bar *bar, const struct flit_layout *layout, unsigned slot)
{
    const char *control = value_of(layout, "SubType", slot, NULL, NULL);

    for (size_t i = 0; i < COUNT_OF(bar->lines); i++) {
        memset(bar->lines[i], '.', BAR_COLUMNS);
        bar->lines[i][0] = '|';
        bar->lines[i][BAR_COLUMNS - 1] = '|';
        bar->lines[i][BAR_COLUMNS] = '\0';
    }
    if (control != NULL) {
        add_box(bar, 0, SLOT_BITS, "control flit", control);
        return;
    }
    for (const struct placed_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++) {
        char hex[2 * CHUNK_BYTES + 1];
        uint8_t bytes[CHUNK_BYTES];

        if (field->slot != slot)
            continue;
        if (flitsim_field_is(field, "Type")) {
            add_box(bar, 0, HEADER_BITS, "flit header", "");
        } else if (flitsim_field_is(field, "Valid")) {
            add_message(bar, layout, field);
        } else if (flitsim_field_is(field, "Data") || flitsim_field_is(field, "MAC")) {
            flitsim_slot_store(bytes, flitsim_layout_get(layout, field));
            flitsim_hex_format(bytes, field->width / 8, hex);
            add_box(bar, field->lsb, field->width, field->own_name, hex);
        }
    }
}

static void draw_rule(struct text *out)
{
    char dashes[BAR_COLUMNS - 1] = "";

    memset(dashes, '-', sizeof(dashes) - 1);
    flitsim_text_printf(out, "%*s+%s+\n", MARGIN, "", dashes);
}

void flitsim_flit_draw(unsigned kind, const struct packet *packet, struct text *out)
{
    struct flit_layout layout;

    flitsim_layout_read(&layout, (enum flit_kind)kind, packet);
    flitsim_text_printf(out, "%*sbit 0%*u\n", MARGIN, "", (int)BAR_COLUMNS - 5, SLOT_BITS - 1);
    draw_rule(out);
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        struct bar bar;
        char format[] = "Slot0";

        format[4] = (char)('0' + slot);
        fill_bar(&bar, &layout, slot);
        flitsim_text_printf(out, "slot %-*u%s\n%-*.*s%s\n", MARGIN - 5, slot, bar.lines[0], MARGIN,
                            MARGIN, value_of(&layout, format, 0, NULL, ""), bar.lines[1]);
        draw_rule(out);
    }
}
