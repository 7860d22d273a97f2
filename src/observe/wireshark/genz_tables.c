/* The dissector's tables of Gen-Z packets. Its rows count bits through all the words of
 * enum genz_word, as if a packet had each. */
#include "genz/wire/causes.h"
#include "genz/wire/crc.h"
#include "genz/wire/image.h"
#include "genz/wire/opcodes.h"
#include "genz/wire/reasons.h"
#include "observe/wireshark/lua.h"

#define WORD_BITS (8 * GENZ_WORD_BYTES)

static void write_sizes(struct text *out)
{
    flitsim_lua_number(out, "word_bytes", GENZ_WORD_BYTES);
    flitsim_lua_number(out, "least_bytes", (uint64_t)GENZ_LEAST_BYTES);
    flitsim_lua_number(out, "most_bytes", (uint64_t)GENZ_MOST_BYTES);
    flitsim_lua_number(out, "ecrc_bytes", GENZ_ECRC_BYTES);
    flitsim_lua_number(out, "uuid_bytes", UUID_BYTES);
    flitsim_lua_number(out, "next_header_bytes", GENZ_NEXT_HEADER_BYTES);
    flitsim_lua_number(out, "sids_word", WORD_SIDS);
    flitsim_lua_number(out, "rkey_word", WORD_RKEY);
    flitsim_lua_number(out, "body_word", WORD_BODY0);
    flitsim_lua_number(out, "last_word", WORD_LAST);
}

static uint32_t ecrc(uint8_t byte)
{
    return flitsim_genz_ecrc(&byte, 1);
}

static void write_crcs(struct text *out)
{
    unsigned empty = flitsim_genz_pcrc(0, 0);

    flitsim_lua_open(out, "ecrc_bits");
    for (unsigned bit = 0; bit < 8; bit++)
        flitsim_lua_item(out, ecrc((uint8_t)(1U << bit)) ^ ecrc(0));
    flitsim_lua_close(out);
    flitsim_lua_number(out, "empty_pcrc", empty);
    flitsim_lua_open(out, "pcrc_vc_bits");
    for (unsigned vc = 1; vc <= flitsim_genz_largest(GENZ_OPAQUE, "VC"); vc *= 2)
        flitsim_lua_item(out, flitsim_genz_pcrc(vc, 0) ^ empty);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "pcrc_len_bits");
    for (unsigned len = 1; len <= flitsim_genz_largest(GENZ_OPAQUE, "LEN"); len *= 2)
        flitsim_lua_item(out, flitsim_genz_pcrc(0, len) ^ empty);
    flitsim_lua_close(out);
}

static const char *value_name(const char *field, unsigned value)
{
    if (strcmp(field, "OCL") == 0 && value < GENZ_OPCLASSES)
        return flitsim_genz_opclass_name(value);
    if (strstr(field, "Reason") != NULL && value < GENZ_REASONS)
        return flitsim_genz_reasons[value].name;
    return strcmp(field, "Event") == 0 ? flitsim_genz_event_name(value) : NULL;
}

static void write_format(struct text *out, enum genz_format format)
{
    const struct genz_shape *shape = &flitsim_genz_shapes[format];
    const char *names[GENZ_EVENT_CODES];

    flitsim_lua_open_at(out, format);
    flitsim_lua_number(out, "body_words", shape->body_words);
    flitsim_lua_flag(out, "has_uuid", shape->has_mgr_uuid);
    flitsim_lua_number(out, "least_payload_bytes", shape->least_payload_bytes);
    flitsim_lua_number(out, "most_payload_bytes", shape->most_payload_bytes);
    flitsim_lua_open(out, "rows");
    for (const struct genz_row *row = flitsim_genz_rows[format]; row->name != NULL; row++) {
        for (unsigned value = 0; value < COUNT_OF(names); value++)
            names[value] = value_name(row->name, value);
        flitsim_lua_row(out, row->name, FIELD(row->word * WORD_BITS + row->lsb, row->width),
                        row->from, NAMES(names));
    }
    flitsim_lua_close(out);
    flitsim_lua_close(out);
}

static void write_kinds(struct text *out, unsigned ocl)
{
    flitsim_lua_open_at(out, ocl);
    for (unsigned opcode = 0; opcode < GENZ_OPCODES; opcode++) {
        if (flitsim_genz_opcode_name(ocl, opcode) == NULL)
            continue;
        flitsim_lua_open_at(out, opcode);
        flitsim_lua_string(out, "name", flitsim_genz_opcode_name(ocl, opcode));
        flitsim_lua_number(out, "format", flitsim_genz_formats[ocl][opcode]);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

void flitsim_lua_genz_tables(struct text *out)
{
    write_sizes(out);
    write_crcs(out);
    flitsim_lua_number(out, "opaque", GENZ_OPAQUE);
    flitsim_lua_open(out, "formats");
    for (enum genz_format format = 0; format < GENZ_FORMAT_COUNT; format++)
        write_format(out, format);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "kinds");
    for (unsigned ocl = 0; ocl < COUNT_OF(flitsim_genz_formats); ocl++)
        write_kinds(out, ocl);
    flitsim_lua_close(out);
}
