/* All the fields of one flit, by name and place, as its own type and formats lay them out. */
#ifndef FLITSIM_CXL_WIRE_FLIT_LAYOUT_H
#define FLITSIM_CXL_WIRE_FLIT_LAYOUT_H

#include "cxl/wire/flit_codec.h"
#include "cxl/wire/slot.h"

#define SLOT_BITS (8 * CHUNK_BYTES)

/* The CRC and the protocol ID are held as if they were a fifth slot. */
#define FRAMING FLIT_SLOTS
enum {
    FRAMING_CRC = FIELD(0, 16),
    FRAMING_PROTOCOL_ID = FIELD(16, 16),
};

/* Which fields exist at a stage depends on the values at the stages before it. */
enum stage {
    STAGE_TYPE,
    STAGE_FORMAT, /* of the slots; or LLCTRL */
    STAGE_SUBTYPE,
    STAGE_CONTENT,
};

struct placed_field {
    char name[FIELD_TEXT_BYTES]; /* in full: "Slot0.M2SReq0.Tag" */
    const char *own_name;        /* "Tag" */
    const struct place *place;   /* of its message; or NULL */
    unsigned slot;
    unsigned lsb; /* in the slot */
    unsigned width;
    slot_bits mask; /* of the value; it has gaps in a slot's Reserved field */
    enum stage stage;
    unsigned preset; /* the value in a flit that does not say otherwise */
};

struct flit_layout {
    slot_bits slots[FLIT_SLOTS + 1];
    size_t field_count;
    struct placed_field fields[MOST_FIELDS];
};

/* Lists the fields that `slots` call for. Each bit of the four slots is in exactly one.
 * ProtocolID is the first, and CRC the last. */
void flitsim_layout_list(struct flit_layout *layout, enum flit_kind kind);

/* Takes a flit of FLIT_BYTES or FLIT_WIRE_BYTES, and lists its fields. */
void flitsim_layout_read(struct flit_layout *layout, enum flit_kind kind,
                         const struct packet *packet);

/* As it stands in the names of fields: "M2SReq". */
struct channel_word {
    char text[8];
};
struct channel_word flitsim_channel_word(enum channel channel);

static inline bool flitsim_field_is(const struct placed_field *field, const char *own_name)
{
    return strcmp(field->own_name, own_name) == 0;
}

/* What a value of the field is called, such as "MemRd", "H5" or "RETRY.Req"; or NULL. */
const char *flitsim_layout_value_name(const struct flit_layout *layout,
                                      const struct placed_field *field, uint64_t value);

static inline slot_bits flitsim_layout_get(const struct flit_layout *layout,
                                           const struct placed_field *field)
{
    return layout->slots[field->slot] >> field->lsb & field->mask;
}

static inline void flitsim_layout_set(struct flit_layout *layout, const struct placed_field *field,
                                      slot_bits value)
{
    layout->slots[field->slot] &= ~(field->mask << field->lsb);
    layout->slots[field->slot] |= value << field->lsb;
}

#endif
