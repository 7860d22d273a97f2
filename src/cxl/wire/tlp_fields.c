#include "cxl/wire/tlp_fields.h"

#include <inttypes.h>

#include "base/suggest.h"

#define IN_MESSAGE(field) ((field) + FIELD(64 * PM_FIRST_WORD, 0))
#define ALL_BYTES 0xFU

/* clang-format off */
enum {
    TLP_HINT_IN_DW2 = FIELD(64, 2),
    TLP_HINT_IN_DW3 = FIELD(96, 2),
};
/* clang-format on */

/* Names */

static const char *const formats[] = {
    "3DW", "4DW", "3DW with data", "4DW with data", "prefix",
};

static const char *const address_types[] = {
    [AT_UNTRANSLATED] = "untranslated",
    [AT_TRANSLATION_REQUEST] = "translation request",
    [AT_TRANSLATED] = "translated",
};

static const char *const statuses[] = {
    [CPL_SUCCESS] = "SC",
    [CPL_UNSUPPORTED] = "UR",
    [CPL_RETRY] = "CRS",
    [CPL_ABORT] = "CA",
};

static const char *const routings[] = {
    [ROUTE_TO_ROOT] = "to root",     [ROUTE_BY_ADDRESS] = "by address", [ROUTE_BY_ID] = "by ID",
    [ROUTE_BROADCAST] = "broadcast", [ROUTE_LOCAL] = "local",           [ROUTE_GATHER] = "gather",
};

static const char *const codes[] = {
    [0x00] = "Unlock",
    [MSG_INVALIDATE] = "Invalidate_Request",
    [MSG_INVALIDATED] = "Invalidate_Completion",
    [0x04] = "Page_Request",
    [0x05] = "PRG_Response",
    [0x10] = "LTR",
    [0x12] = "OBFF",
    [0x14] = "PM_Active_State_Nak",
    [0x18] = "PM_PME",
    [MSG_PME_TURN_OFF] = "PME_Turn_Off",
    [MSG_PME_TO_ACK] = "PME_TO_Ack",
    [0x20] = "Assert_INTA",
    [0x21] = "Assert_INTB",
    [0x22] = "Assert_INTC",
    [0x23] = "Assert_INTD",
    [0x24] = "Deassert_INTA",
    [0x25] = "Deassert_INTB",
    [0x26] = "Deassert_INTC",
    [0x27] = "Deassert_INTD",
    [MSG_ERR_COR] = "ERR_COR",
    [MSG_ERR_NONFATAL] = "ERR_NONFATAL",
    [MSG_ERR_FATAL] = "ERR_FATAL",
    [0x50] = "Set_Slot_Power_Limit",
    [MSG_VENDOR_0] = "Vendor_Type0",
    [MSG_VENDOR_1] = "Vendor_Type1",
};

static const char *const vdm_codes[] = {
    [0x00] = "memory error notification",
    [PM_VDM_CODE] = "power management",
};

static const char *const pm_opcodes[] = {
    [PM_AGENT_INFO] = "AGENT_INFO", [PM_RESETPREP] = "RESETPREP",
    [PM_PMREQ] = "PMREQ",           [PM_GPF] = "GPF",
    [PM_CREDIT_RTN] = "CREDIT_RTN",
};

static const char *const reset_types[] = {
    [PM_TO_S1] = "S1", [PM_TO_S3] = "S3",       [PM_TO_S4] = "S4",
    [PM_TO_S5] = "S5", [PM_TO_RESET] = "reset",
};

const struct value_names *flitsim_tlp_value_names(unsigned field)
{
    static const struct field_names table[] = {
        NAMES_OF(TLP_FMT, formats),
        NAMES_OF(TLP_AT, address_types),
        NAMES_OF(CPL_STATUS, statuses),
        NAMES_OF(TLP_ROUTING, routings),
        NAMES_OF(TLP_CODE, codes),
        NAMES_OF(TLP_VDM_CODE, vdm_codes),
        { 0 },
    };

    return flitsim_find_names(table, field);
}

const struct value_names *flitsim_pm_value_names(unsigned field)
{
    static const struct field_names table[] = {
        NAMES_OF(PM_OPCODE, pm_opcodes),
        NAMES_OF(PM_RESET_TYPE, reset_types),
        { 0 },
    };

    return flitsim_find_names(table, field);
}

/* The kind */

static uint64_t get(const struct walk *walk, unsigned field)
{
    return flitsim_bits_get(walk->bits, field);
}

static void preset_header(struct walk *walk, struct tlp_header header)
{
    memcpy(walk->bits, header.bits, sizeof(header.bits));
}

/* Whether `text` names a TLP or a power-management message, which the bits then become. */
static bool take_kind(struct walk *walk, struct suggestion *suggestion)
{
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        struct tlp_header header = { { (uint64_t)opcode << FIELD_LSB(TLP_OPCODE) } };
        const char *names[] = { flitsim_tlp_name(&header),
                                opcode < COUNT_OF(pm_opcodes) ? pm_opcodes[opcode] : NULL };

        for (size_t is_pm = 0; is_pm < COUNT_OF(names); is_pm++) {
            if (names[is_pm] == NULL)
                continue;
            flitsim_suggest(suggestion, names[is_pm]);
            if (!flitsim_same_word(names[is_pm], suggestion->wrong))
                continue;
            preset_header(walk, is_pm ? flitsim_pm_header() : header);
            walk->bits[PM_FIRST_WORD] = is_pm ? flitsim_pm_message(opcode).bits[0] : 0;
            return true;
        }
    }
    return false;
}

static bool is_address_wide(const struct walk *walk)
{
    const struct number_field field = { "Addr", .largest = UINT64_MAX };
    const char *text = flitsim_walk_given(walk, field.name);
    uint64_t address = 0;

    return text != NULL && flitsim_codec_number(&field, text, &address, NULL) == FLITSIM_OK &&
           address > UINT32_MAX;
}

/* decode shows the kind beside the Type, so it is a name for that too. */
static bool type_is_kind(const struct walk *walk)
{
    const char *text = flitsim_walk_given(walk, "Type");

    return text != NULL && (*text < '0' || *text > '9');
}

void flitsim_choose_tlp_kind(struct walk *walk, size_t payload_bytes)
{
    const char *name = type_is_kind(walk) ? "Type" : "kind";
    struct suggestion suggestion = { .wrong = flitsim_walk_given(walk, name) };

    if (flitsim_walk_has(walk, "kind", false) && type_is_kind(walk))
        flitsim_walk_refuse(walk, "kind and Type both name the kind; give one of the two");
    if (suggestion.wrong != NULL && !take_kind(walk, &suggestion)) {
        flitsim_walk_refuse(walk, "%s cannot be '%s'; use a name such as %s, or give Fmt and Type",
                            name, suggestion.wrong,
                            suggestion.best != NULL ? suggestion.best : "MRd");
    }
    if (is_address_wide(walk))
        flitsim_walk_preset(walk, TLP_OPCODE, get(walk, TLP_OPCODE) | TLP_WIDE);
    if (payload_bytes > 0)
        flitsim_walk_preset(walk, TLP_LENGTH, payload_bytes / DW_BYTES % 1024);
}

/* The header */

static void walk_id(struct walk *walk, const char *name, unsigned field)
{
    unsigned id = (unsigned)flitsim_walk_field(walk, name, field, NULL);

    flitsim_walk_mean(walk, "%02x:%02x.%u", id >> 8, id >> 3 & 0x1F, id & 7);
}

static void walk_tag(struct walk *walk)
{
    const struct number_field field = { "Tag", .largest = 0x3FF };
    struct tlp_header header = flitsim_walked_header(walk);
    uint64_t tag = flitsim_walk_number(walk, &field, flitsim_tlp_tag(&header));

    flitsim_walk_put(walk, TLP_TAG9, tag >> 9);
    flitsim_walk_put(walk, TLP_TAG8, tag >> 8 & 1);
    flitsim_walk_put(walk, flitsim_tlp_form(&header) == FORM_COMPLETION ? CPL_TAG : TLP_TAG,
                     tag & UINT8_MAX);
}

static void walk_address(struct walk *walk)
{
    struct tlp_header header = flitsim_walked_header(walk);
    bool wide = get(walk, TLP_OPCODE) & TLP_WIDE;
    unsigned hint = wide ? TLP_HINT_IN_DW3 : TLP_HINT_IN_DW2;
    const struct number_field field = { "Addr", .largest = wide ? UINT64_MAX : UINT32_MAX };
    uint64_t address = flitsim_walk_number(walk, &field, flitsim_tlp_address(&header));

    if (address % DW_BYTES != 0) {
        flitsim_walk_refuse(walk,
                            "Addr is 0x%" PRIx64 "; give a multiple of 4, and FirstBE for the "
                            "bytes within it",
                            address);
    }
    if (wide)
        flitsim_walk_put(walk, TLP_DW2, address >> 32);
    flitsim_walk_put(walk, wide ? TLP_DW3 : TLP_DW2, (address & UINT32_MAX) | get(walk, hint));
    flitsim_walk_field(walk, "PH", hint, NULL);
}

static void walk_request(struct walk *walk, const struct tlp_header *header)
{
    bool has_enables = !flitsim_tlp_is_atomic(header);

    walk_id(walk, "Requester", TLP_REQUESTER);
    walk_tag(walk);
    flitsim_walk_preset(walk, TLP_LAST_BE,
                        has_enables && get(walk, TLP_LENGTH) != 1 ? ALL_BYTES : 0);
    flitsim_walk_preset(walk, TLP_FIRST_BE, has_enables ? ALL_BYTES : 0);
    flitsim_walk_field(walk, "LastBE", TLP_LAST_BE, NULL);
    flitsim_walk_field(walk, "FirstBE", TLP_FIRST_BE, NULL);
    if (flitsim_tlp_form(header) != FORM_CONFIG) {
        walk_address(walk);
        return;
    }
    walk_id(walk, "Target", TLP_TARGET);

    uint64_t dw = flitsim_walk_field(walk, "Register", TLP_REGISTER, NULL);

    flitsim_walk_mean(walk, "offset 0x%" PRIx64, dw * DW_BYTES);
}

static void walk_message(struct walk *walk)
{
    uint64_t routing = flitsim_walk_field(walk, "Routing", TLP_ROUTING, NAMES(routings));

    walk_id(walk, "Requester", TLP_REQUESTER);
    walk_tag(walk);

    uint64_t code = flitsim_walk_field(walk, "Code", TLP_CODE, NAMES(codes));

    if (routing == ROUTE_BY_ADDRESS) {
        walk_address(walk);
        return;
    }
    if (routing == ROUTE_BY_ID)
        walk_id(walk, "Target", TLP_TARGET);
    if (code != MSG_VENDOR_0 && code != MSG_VENDOR_1)
        return;

    uint64_t vendor = flitsim_walk_field(walk, "Vendor", TLP_VENDOR, NULL);

    if (vendor == PM_VENDOR)
        flitsim_walk_mean(walk, "CXL");
    if (vendor == PM_VENDOR || vendor == PM_VENDOR_OF_1_1)
        flitsim_walk_field(walk, "VDMCode", TLP_VDM_CODE, NAMES(vdm_codes));
}

static void walk_completion(struct walk *walk)
{
    walk_id(walk, "Completer", CPL_COMPLETER);
    flitsim_walk_field(walk, "Status", CPL_STATUS, NAMES(statuses));
    flitsim_walk_field(walk, "BCM", CPL_BCM, NULL);
    flitsim_walk_preset(walk, CPL_BYTE_COUNT,
                        get(walk, TLP_OPCODE) & TLP_WITH_DATA ? get(walk, TLP_LENGTH) * DW_BYTES
                                                              : DW_BYTES);
    flitsim_walk_field(walk, "ByteCount", CPL_BYTE_COUNT, NULL);
    walk_id(walk, "Requester", CPL_REQUESTER);
    walk_tag(walk);
    flitsim_walk_field(walk, "LowerAddress", CPL_LOWER_ADDRESS, NULL);
}

static void walk_first_dw(struct walk *walk)
{
    static const struct named_field rows[] = { TLP_COMMON_FIELDS(FIELD_ROW) };

    flitsim_walk_field(walk, "Fmt", TLP_FMT, NAMES(formats));
    if (type_is_kind(walk) && flitsim_walk_has(walk, "Type", false))
        flitsim_walk_put(walk, TLP_TYPE, get(walk, TLP_TYPE));
    else
        flitsim_walk_field(walk, "Type", TLP_TYPE, NULL);

    struct tlp_header header = flitsim_walked_header(walk);
    enum tlp_form form = flitsim_tlp_form(&header);
    bool asks = form != FORM_RESERVED && flitsim_tlp_class(&header) == NON_POSTED &&
                !flitsim_tlp_has_data(&header);

    flitsim_walk_mean(walk, "%s", form != FORM_RESERVED ? flitsim_tlp_name(&header) : "reserved");
    if (asks)
        flitsim_walk_preset(walk, TLP_LENGTH, 1);
    for (const struct named_field *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->field != TLP_FMT && row->field != TLP_TYPE && row->field != TLP_TAG9 &&
            row->field != TLP_TAG8)
            flitsim_walk_field(walk, row->name, row->field, flitsim_tlp_value_names(row->field));
    header = flitsim_walked_header(walk);
    if (asks || flitsim_tlp_has_data(&header))
        flitsim_walk_mean(walk, "%zu bytes", flitsim_tlp_length_bytes(&header));
}

void flitsim_walk_tlp_header(struct walk *walk)
{
    static const char *const rests[] = { "DW0", "DW1", "DW2", "DW3" };

    walk_first_dw(walk);

    struct tlp_header header = flitsim_walked_header(walk);
    enum tlp_form form = flitsim_tlp_form(&header);

    if (form == FORM_MESSAGE)
        walk_message(walk);
    else if (form == FORM_COMPLETION)
        walk_completion(walk);
    else if (form != FORM_RESERVED)
        walk_request(walk, &header);
    for (unsigned dw = 0; dw < flitsim_tlp_header_bytes(&header) / DW_BYTES; dw++)
        flitsim_walk_rest(walk, rests[dw], FIELD(32 * dw, 32));
}

/* A power-management message */

/* clang-format off */
#define PM_ROWS(...) (const struct named_field[]){ __VA_ARGS__ { 0 } }

static const struct named_field *const pm_common_rows = PM_ROWS(PM_COMMON_FIELDS(FIELD_ROW));

static const struct named_field *const pm_rows[UINT8_MAX + 1] = {
    [PM_AGENT_INFO] = PM_ROWS(PM_EXCHANGE_FIELDS(FIELD_ROW) PM_AGENT_INFO_FIELDS(FIELD_ROW)),
    [PM_RESETPREP]  = PM_ROWS(PM_EXCHANGE_FIELDS(FIELD_ROW) PM_RESETPREP_FIELDS(FIELD_ROW)),
    [PM_PMREQ]      = PM_ROWS(PM_EXCHANGE_FIELDS(FIELD_ROW) PM_PMREQ_FIELDS(FIELD_ROW)),
    [PM_GPF]        = PM_ROWS(PM_EXCHANGE_FIELDS(FIELD_ROW) PM_GPF_FIELDS(FIELD_ROW)),
    [PM_CREDIT_RTN] = PM_ROWS(PM_CREDIT_RTN_FIELDS(FIELD_ROW)),
};
/* clang-format on */

const struct named_field *flitsim_pm_rows(unsigned opcode)
{
    return pm_rows[opcode];
}

/* `names` are those of the values of the field `named`. */
static void walk_pm_rows(struct walk *walk, const struct named_field *row, unsigned named,
                         const struct value_names *names)
{
    for (; row != NULL && row->name != NULL; row++)
        flitsim_walk_field(walk, row->name, IN_MESSAGE(row->field),
                           row->field == named ? names : NULL);
}

void flitsim_walk_pm_message(struct walk *walk)
{
    static const char *const rests[] = { "Data0", "Data1", "Data2", "Data3" };

    walk_pm_rows(walk, pm_common_rows, PM_OPCODE, NAMES(pm_opcodes));

    uint64_t opcode = get(walk, IN_MESSAGE(PM_OPCODE));

    walk_pm_rows(walk, pm_rows[opcode], PM_RESET_TYPE,
                 opcode == PM_RESETPREP ? NAMES(reset_types) : NULL);
    for (unsigned dw = 0; dw < COUNT_OF(rests); dw++)
        flitsim_walk_rest(walk, rests[dw], IN_MESSAGE(FIELD(32 * dw, 32)));
}
