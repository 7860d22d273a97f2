/* The names, sizes and layouts of messages, for code that walks them. */
#include "cxl/wire/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
static const struct named_field
    h2d_req[]  = { H2D_REQ_FIELDS(FIELD_ROW) { 0 } },
    h2d_rsp[]  = { H2D_RSP_FIELDS(FIELD_ROW) { 0 } },
    h2d_data[] = { H2D_DATA_FIELDS(FIELD_ROW) { 0 } },
    m2s_req[]  = { M2S_COMMON_FIELDS(FIELD_ROW) M2S_REQ_FIELDS(FIELD_ROW) { 0 } },
    m2s_rwd[]  = { M2S_COMMON_FIELDS(FIELD_ROW) M2S_RWD_FIELDS(FIELD_ROW) { 0 } },
    d2h_req[]  = { D2H_REQ_FIELDS(FIELD_ROW) { 0 } },
    d2h_rsp[]  = { D2H_RSP_FIELDS(FIELD_ROW) { 0 } },
    d2h_data[] = { D2H_DATA_FIELDS(FIELD_ROW) { 0 } },
    s2m_ndr[]  = { S2M_COMMON_FIELDS(FIELD_ROW) S2M_NDR_FIELDS(FIELD_ROW) { 0 } },
    s2m_drs[]  = { S2M_COMMON_FIELDS(FIELD_ROW) S2M_DRS_FIELDS(FIELD_ROW) { 0 } };

const struct channel_info flitsim_channels[CHANNEL_COUNT] = {
    /*             name     width  per flit */
    [H2D_REQ]  = { "H2D Req",  64, 2, h2d_req },
    [H2D_RSP]  = { "H2D Rsp",  32, 4, h2d_rsp },
    [H2D_DATA] = { "H2D Data", 24, 4, h2d_data },
    [M2S_REQ]  = { "M2S Req",  87, 2, m2s_req },
    [M2S_RWD]  = { "M2S RwD",  87, 1, m2s_rwd },
    [D2H_REQ]  = { "D2H Req",  79, 4, d2h_req },
    [D2H_RSP]  = { "D2H Rsp",  20, 2, d2h_rsp },
    [D2H_DATA] = { "D2H Data", 17, 4, d2h_data },
    [S2M_NDR]  = { "S2M NDR",  30, 2, s2m_ndr },
    [S2M_DRS]  = { "S2M DRS",  40, 3, s2m_drs },
};

#define MOST_OPCODES 32U

static const struct {
    unsigned field; /* 0 for the CXL.cache data headers, which have no opcode */
    const char *names[MOST_OPCODES];
} opcodes[CHANNEL_COUNT] = {
    [H2D_REQ] = { H2D_REQ_OPCODE, { [1] = "SnpData", [2] = "SnpInv", [3] = "SnpCur" } },
    [H2D_RSP] = { H2D_RSP_OPCODE, {
        [0x1] = "WritePull",         [0x4] = "GO",                [0x5] = "GO_WritePull",
        [0x6] = "ExtCmp",            [0x8] = "GO_WritePull_Drop", [0xC] = "Fast_GO",
        [0xD] = "Fast_GO_WritePull", [0xF] = "GO_ERR_WritePull" } },
    [M2S_REQ] = { M2S_OPCODE, {
        [MEM_INV] = "MemInv",      [MEM_RD] = "MemRd",        [MEM_RD_DATA] = "MemRdData",
        [MEM_RD_FWD] = "MemRdFwd", [MEM_WR_FWD] = "MemWrFwd", [MEM_SPEC_RD] = "MemSpecRd",
        [MEM_INV_NT] = "MemInvNT" } },
    [M2S_RWD] = { M2S_OPCODE, { [MEM_WR] = "MemWr", [MEM_WR_PTL] = "MemWrPtl" } },
    [D2H_REQ] = { D2H_REQ_OPCODE, {
        [0x01] = "RdCurr",     [0x02] = "RdOwn",            [0x03] = "RdShared",
        [0x04] = "RdAny",      [0x05] = "RdOwnNoData",      [0x06] = "ItoMWr",
        [0x07] = "MemWr",      [0x08] = "CLFlush",          [0x09] = "CleanEvict",
        [0x0A] = "DirtyEvict", [0x0B] = "CleanEvictNoData", [0x0C] = "WOWrInv",
        [0x0D] = "WOWrInvF",   [0x0E] = "WrInv",            [0x10] = "CacheFlushed" } },
    [D2H_RSP] = { D2H_RSP_OPCODE, {
        [0x01] = "RspSHitSE", [0x04] = "RspIHitI", [0x05] = "RspIHitSE", [0x06] = "RspVHitV",
        [0x07] = "RspSFwdM",  [0x0F] = "RspIFwdM", [0x16] = "RspVFwdV" } },
    [S2M_NDR] = { S2M_OPCODE, { [NDR_CMP] = "Cmp", [NDR_CMP_S] = "Cmp-S", [NDR_CMP_E] = "Cmp-E" } },
    [S2M_DRS] = { S2M_OPCODE, { [DRS_MEM_DATA] = "MemData" } },
};
/* clang-format on */

const char *flitsim_opcode_name(const struct message *message)
{
    unsigned field = opcodes[message->channel].field;

    return field == 0 ? NULL : opcodes[message->channel].names[flitsim_message_get(message, field)];
}

const char *flitsim_opcode_name_of(enum channel channel, uint64_t opcode)
{
    assert(opcode < MOST_OPCODES);
    return opcodes[channel].names[opcode];
}

static bool is_always_shown(const char *field)
{
    return strcmp(field, "Opcode") == 0 || strcmp(field, "Tag") == 0 ||
           strcmp(field, "CQID") == 0 || strcmp(field, "UQID") == 0;
}

struct message_name flitsim_message_name(const struct message *message)
{
    const struct channel_info *channel = &flitsim_channels[message->channel];
    const char *opcode = flitsim_opcode_name(message);
    struct message_name name;

    (void)snprintf(name.text, sizeof(name.text), "%s", channel->name);
    for (const struct named_field *field = channel->fields; field->name != NULL; field++) {
        uint64_t value = flitsim_message_get(message, field->field);
        char *end = name.text + strlen(name.text);
        size_t room = sizeof(name.text) - (size_t)(end - name.text);

        if (opcode != NULL && strcmp(field->name, "Opcode") == 0)
            (void)snprintf(end, room, " %s", opcode);
        else if (strcmp(field->name, "Addr") == 0)
            (void)snprintf(end, room, " Addr=0x%" PRIx64, flitsim_message_address(message));
        else if (value != 0 || is_always_shown(field->name))
            (void)snprintf(end, room, " %s=0x%" PRIx64, field->name, value);
    }
    return name;
}
