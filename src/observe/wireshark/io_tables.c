/* The dissector's tables of framing tokens, TLPs and DLLPs. */
#include "cxl/wire/framing.h"
#include "cxl/wire/io_codec.h"
#include "cxl/wire/tlp_fields.h"
#include "observe/wireshark/lua.h"

#define ROWS(...) ((const struct named_field[]){ __VA_ARGS__{ 0 } })

typedef const struct value_names *names_fn(unsigned field);

static void write_rows(struct text *out, const struct named_field *row, names_fn *names_of)
{
    for (; row->name != NULL; row++)
        flitsim_lua_row(out, row->name, row->field, 0, names_of(row->field));
}

/* Framing */

static void write_framing(struct text *out)
{
    flitsim_lua_number(out, "piece_bytes", IO_PIECE_BYTES);
    flitsim_lua_number(out, "sdp", SDP);
    flitsim_lua_number(out, "edb", EDB);
    flitsim_lua_number(out, "framed_dllp_bytes", FRAMED_DLLP_BYTES);
    flitsim_lua_number(out, "least_framed_tlp_bytes", LEAST_FRAMED_TLP_BYTES);
    flitsim_lua_number(out, "most_framed_tlp_bytes", FRAMED_TLP_MOST_BYTES);
    flitsim_lua_number(out, "sequence_numbers", SEQUENCE_NUMBERS);
    flitsim_lua_open(out, "stp");
    flitsim_lua_row(out, "Size", STP_LENGTH, log2_u64(DW_BYTES), NULL);
    flitsim_lua_row(out, "Seq", STP_SEQUENCE_LOW, 0, NULL);
    flitsim_lua_row(out, "Seq", STP_SEQUENCE_HIGH, FIELD_WIDTH(STP_SEQUENCE_LOW), NULL);
    flitsim_lua_close(out);

    uint32_t empty = flitsim_stp_token(0, 0);

    flitsim_lua_number(out, "empty_stp", empty);
    flitsim_lua_open(out, "stp_length_bits");
    for (unsigned bit = 0; bit < FIELD_WIDTH(STP_LENGTH); bit++)
        flitsim_lua_item(out, flitsim_stp_token((size_t)DW_BYTES << bit, 0) ^ empty);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "stp_sequence_bits");
    for (unsigned bit = 1; bit < SEQUENCE_NUMBERS; bit *= 2)
        flitsim_lua_item(out, flitsim_stp_token(0, bit) ^ empty);
    flitsim_lua_close(out);
}

static unsigned dllp_crc(uint64_t dllp)
{
    uint8_t bytes[DLLP_BYTES];

    flitsim_dllp_pack(dllp, bytes);
    return (unsigned)bytes[DLLP_BYTES - 1] << 8 | bytes[DLLP_BYTES - 2];
}

static uint32_t lcrc(uint8_t byte)
{
    return flitsim_tlp_lcrc(0, &byte, 1);
}

static void write_crcs(struct text *out)
{
    flitsim_lua_open(out, "dllp_crc_bits");
    for (unsigned bit = 0; bit < 8; bit++)
        flitsim_lua_item(out, dllp_crc(1U << bit) ^ dllp_crc(0));
    flitsim_lua_close(out);
    flitsim_lua_open(out, "lcrc_bits");
    for (unsigned bit = 0; bit < 8; bit++)
        flitsim_lua_item(out, lcrc((uint8_t)(1U << bit)) ^ lcrc(0));
    flitsim_lua_close(out);
}

/* DLLPs */

static void write_dllps(struct text *out)
{
    flitsim_lua_open(out, "dllp_ack");
    write_rows(out, ROWS(DLLP_ACK_FIELDS(FIELD_ROW)), flitsim_dllp_value_names);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "dllp_credits");
    write_rows(out, ROWS({ "VC", DLLP_VC }, DLLP_CREDIT_FIELDS(FIELD_ROW)),
               flitsim_dllp_value_names);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "dllp");
    flitsim_lua_row(out, "Opcode", DLLP_TYPE, 0, NULL);
    flitsim_lua_close(out);

    flitsim_lua_open(out, "dllp_kinds");
    for (uint64_t type = 0; type <= UINT8_MAX; type++) {
        uint64_t dllp = type << FIELD_LSB(DLLP_TYPE);

        if (flitsim_dllp_name(dllp) == NULL)
            continue;
        flitsim_lua_open_at(out, type);
        flitsim_lua_string(out, "name", flitsim_dllp_name(dllp));
        if (flitsim_bits_get(&dllp, DLLP_FLOW) != NO_FLOW_PACKET)
            flitsim_lua_string(out, "layout", "dllp_credits");
        else if (type == DLLP_ACK || type == DLLP_NAK)
            flitsim_lua_string(out, "layout", "dllp_ack");
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

/* TLPs */

/* The Tag's two high bits join its others. */
static void write_tlp_rows(struct text *out, const char *key, const struct named_field *row)
{
    flitsim_lua_open(out, key);
    for (; row->name != NULL; row++) {
        if (row->field != TLP_TAG8 && row->field != TLP_TAG9)
            flitsim_lua_row(out, row->name, row->field, 0, flitsim_tlp_value_names(row->field));
        if (strcmp(row->name, "Tag") == 0) {
            flitsim_lua_row(out, row->name, TLP_TAG8, FIELD_WIDTH(TLP_TAG), NULL);
            flitsim_lua_row(out, row->name, TLP_TAG9, FIELD_WIDTH(TLP_TAG) + 1, NULL);
        }
    }
    flitsim_lua_close(out);
}

static void write_address(struct text *out, const char *key, bool is_wide)
{
    unsigned shift = log2_u64(DW_BYTES);
    unsigned low = is_wide ? TLP_DW3 : TLP_DW2;

    flitsim_lua_open(out, key);
    flitsim_lua_row(out, "Addr", FIELD(FIELD_LSB(low) + shift, FIELD_WIDTH(low) - shift), shift,
                    NULL);
    if (is_wide)
        flitsim_lua_row(out, "Addr", TLP_DW2, FIELD_WIDTH(low), NULL);
    flitsim_lua_close(out);
}

static void write_tlp_parts(struct text *out)
{
    flitsim_lua_open(out, "tlp_parts");
    write_tlp_rows(out, "common", ROWS({ "Opcode", TLP_OPCODE }, TLP_COMMON_FIELDS(FIELD_ROW)));
    write_tlp_rows(out, "request", ROWS(TLP_REQUEST_FIELDS(FIELD_ROW)));
    write_tlp_rows(out, "enables", ROWS(TLP_ENABLE_FIELDS(FIELD_ROW)));
    write_tlp_rows(out, "config", ROWS(TLP_CONFIG_FIELDS(FIELD_ROW)));
    write_tlp_rows(out, "message", ROWS({ "Routing", TLP_ROUTING }, TLP_MESSAGE_FIELDS(FIELD_ROW)));
    write_tlp_rows(out, "target", ROWS({ "Target", TLP_TARGET }, ));
    write_tlp_rows(out, "vendor", ROWS(TLP_VENDOR_FIELDS(FIELD_ROW)));
    write_tlp_rows(out, "cxl_vendor", ROWS({ "VDMCode", TLP_VDM_CODE }, ));
    write_tlp_rows(out, "completion", ROWS(TLP_COMPLETION_FIELDS(FIELD_ROW)));
    write_address(out, "narrow_address", false);
    write_address(out, "wide_address", true);
    flitsim_lua_close(out);
}

static void write_tlp_kind(struct text *out, const struct tlp_header *header)
{
    static const char *const parts[] = {
        [FORM_MEMORY] = "\"request\", \"enables\"",
        [FORM_IO] = "\"request\", \"enables\"",
        [FORM_CONFIG] = "\"request\", \"enables\", \"config\"",
        [FORM_MESSAGE] = "\"request\", \"message\"",
        [FORM_COMPLETION] = "\"completion\"",
    };
    enum tlp_form form = flitsim_tlp_form(header);
    bool is_wide = flitsim_tlp_get(header, TLP_OPCODE) & TLP_WIDE;

    flitsim_lua_string(out, "name", flitsim_tlp_name(header));
    flitsim_lua_number(out, "header_bytes", flitsim_tlp_header_bytes(header));
    flitsim_lua_flag(out, "has_data", flitsim_tlp_has_data(header));
    flitsim_text_printf(out, "%s, ", parts[form]);
    if (form == FORM_MESSAGE && flitsim_tlp_routing(header) == ROUTE_BY_ID)
        flitsim_text_printf(out, "\"target\", ");
    if (form == FORM_MEMORY || form == FORM_IO ||
        (form == FORM_MESSAGE && flitsim_tlp_routing(header) == ROUTE_BY_ADDRESS))
        flitsim_text_printf(out, "\"%s_address\", ", is_wide ? "wide" : "narrow");
}

static void write_tlp_kinds(struct text *out)
{
    flitsim_lua_open(out, "tlp_kinds");
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        struct tlp_header header = { 0 };

        flitsim_tlp_set(&header, TLP_OPCODE, opcode);
        if (flitsim_tlp_form(&header) == FORM_RESERVED)
            continue;
        flitsim_lua_open_at(out, opcode);
        write_tlp_kind(out, &header);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

static void write_prefix(struct text *out)
{
    flitsim_lua_number(out, "most_payload_bytes", TLP_MOST_PAYLOAD_BYTES);
    flitsim_lua_number(out, "prefix_fmt", TLP_PREFIX_FMT);
    flitsim_lua_number(out, "ld_prefix", LD_ID_PREFIX);
    write_tlp_rows(out, "ld_id", ROWS({ "LD-ID", PREFIX_LD_ID }, ));
}

static void write_vendor_messages(struct text *out)
{
    flitsim_text_printf(out, "vendor_codes = { [%u] = true, [%u] = true },\n", MSG_VENDOR_0,
                        MSG_VENDOR_1);
    flitsim_text_printf(out, "cxl_vendors = { [%u] = true, [%u] = true },\n", PM_VENDOR,
                        PM_VENDOR_OF_1_1);
    flitsim_lua_number(out, "pm_code", PM_VDM_CODE);
    flitsim_lua_number(out, "pm_bytes", PM_MESSAGE_BYTES);
    flitsim_lua_open(out, "pm");
    write_rows(out, ROWS(PM_COMMON_FIELDS(FIELD_ROW)), flitsim_pm_value_names);
    flitsim_lua_close(out);
    flitsim_lua_open(out, "pm_kinds");
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        if (flitsim_pm_rows(opcode) == NULL)
            continue;
        flitsim_lua_open_at(out, opcode);
        for (const struct named_field *row = flitsim_pm_rows(opcode); row->name != NULL; row++)
            flitsim_lua_row(out, row->name, row->field, 0,
                            opcode == PM_RESETPREP ? flitsim_pm_value_names(row->field) : NULL);
        flitsim_lua_close(out);
    }
    flitsim_lua_close(out);
}

void flitsim_lua_io_tables(struct text *out)
{
    write_framing(out);
    write_crcs(out);
    write_dllps(out);
    write_tlp_parts(out);
    write_tlp_kinds(out);
    write_prefix(out);
    write_vendor_messages(out);
}
