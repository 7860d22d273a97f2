#include "cxl/coherence/encoding.h"

/* clang-format off */
#define D2H_REQUESTS(X)                                                                           \
    X(RD_CURR, 0x01) X(RD_OWN, 0x02) X(RD_SHARED, 0x03) X(RD_ANY, 0x04) X(RD_OWN_NO_DATA, 0x05)   \
    X(ITOM_WR, 0x06) X(WR_CUR, 0x07) X(CL_FLUSH, 0x08) X(CLEAN_EVICT, 0x09) X(DIRTY_EVICT, 0x0A)  \
    X(CLEAN_EVICT_NO_DATA, 0x0B) X(WO_WR_INV, 0x0C) X(WO_WR_INV_F, 0x0D) X(WR_INV, 0x0E)          \
    X(CACHE_FLUSHED, 0x10)
#define D2H_ANSWERS(X)                                                                            \
    X(RSP_I_HIT_I, 0x04) X(RSP_V_HIT_V, 0x06) X(RSP_I_HIT_SE, 0x05) X(RSP_S_HIT_SE, 0x01)         \
    X(RSP_S_FWD_M, 0x07) X(RSP_I_FWD_M, 0x0F) X(RSP_V_FWD_V, 0x16)
#define COMPLETIONS(X) X(CMP, NDR_CMP) X(CMP_S, NDR_CMP_S) X(CMP_E, NDR_CMP_E)

#define H2D_SNOOPS(X) X(SNP_DATA, 0x1) X(SNP_INV, 0x2) X(SNP_CUR, 0x3)
#define H2D_RESPONSES(X)                                                                          \
    X(WRITE_PULL, 0x1) X(GO_WRITE_PULL, 0x5) X(EXT_CMP, 0x6) X(GO_WRITE_PULL_DROP, 0x8)           \
    X(FAST_GO_WRITE_PULL, 0xD) X(GO_ERR_WRITE_PULL, 0xF)
/* These share the opcode of GO, and have their code in RspData. */
#define GO_OPCODE 0x4U
#define GO_STATES(X) X(GO_S, 0x1) X(GO_E, 0x2) X(GO_I, 0x3) X(GO_ERR, 0x4) X(GO_M, 0x6)

#define CODE_OF(event, code) [event] = (code),
#define EVENT_OF(event, code) [code] = (event) + 1, /* so a reserved code gives ILLEGAL_EVENT */

static const uint8_t home_codes[] = { D2H_REQUESTS(CODE_OF) D2H_ANSWERS(CODE_OF) COMPLETIONS(CODE_OF) };
static const uint8_t cache_codes[] = { H2D_SNOOPS(CODE_OF) H2D_RESPONSES(CODE_OF) GO_STATES(CODE_OF) };
static const uint8_t requests[32] = { D2H_REQUESTS(EVENT_OF) };
static const uint8_t answers[32] = { D2H_ANSWERS(EVENT_OF) };
static const uint8_t completions[8] = { COMPLETIONS(EVENT_OF) };
static const uint8_t snoops[8] = { H2D_SNOOPS(EVENT_OF) };
static const uint8_t responses[16] = { H2D_RESPONSES(EVENT_OF) };
static const uint8_t go_states[16] = { GO_STATES(EVENT_OF) };

/* As the metadata of a request: MetaField is No-Op, or MetaValue is any legal one. */
#define NO_META 4U
#define ANY_META 5U
#define RESERVED_META 1U /* also stands for a reserved MetaField */

/* The legal requests to a Type 2 device (appendix B). An event is sent as its first row. */
static const struct m2s_form {
    uint8_t event, channel, opcode, meta, snoop;
} m2s_forms[] = {
    { MEM_READ_OWN,         M2S_REQ, MEM_RD,      META_ANY,     M2S_SNP_INV },
    { MEM_READ_SHARED,      M2S_REQ, MEM_RD,      META_SHARED,  M2S_SNP_DATA },
    { MEM_READ_ANY,         M2S_REQ, MEM_RD_DATA, NO_META,      M2S_SNP_DATA },
    { MEM_READ_CURRENT,     M2S_REQ, MEM_RD,      NO_META,      M2S_SNP_CUR },
    { MEM_READ_INVALIDATE,  M2S_REQ, MEM_RD,      NO_META,      M2S_SNP_INV },
    { MEM_READ_UNSNOOPED,   M2S_REQ, MEM_RD,      NO_META,      M2S_SNP_NO_OP },
    { MEM_INV_OWN,          M2S_REQ, MEM_INV,     META_ANY,     M2S_SNP_INV },
    { MEM_INV_SHARED,       M2S_REQ, MEM_INV,     META_SHARED,  M2S_SNP_DATA },
    { MEM_INV_FLUSH,        M2S_REQ, MEM_INV,     META_INVALID, M2S_SNP_INV },
    { MEM_INV_KEEP,         M2S_REQ, MEM_INV,     NO_META,      M2S_SNP_INV },
    { MEM_WRITE,            M2S_RWD, MEM_WR,      ANY_META,     M2S_SNP_NO_OP },
    { MEM_WRITE_INVALIDATE, M2S_RWD, MEM_WR,      META_INVALID, M2S_SNP_INV },
    { MEM_READ_FORWARD,     M2S_REQ, MEM_RD_FWD,  ANY_META,     M2S_SNP_NO_OP },
    { MEM_WRITE_FORWARD,    M2S_REQ, MEM_WR_FWD,  ANY_META,     M2S_SNP_NO_OP },
    { MEM_READ_ANY,         M2S_REQ, MEM_RD_DATA, ANY_META,     M2S_SNP_DATA },
    { MEM_READ_ANY,         M2S_REQ, MEM_RD_DATA, RESERVED_META, M2S_SNP_DATA },
    { MEM_READ_CURRENT,     M2S_REQ, MEM_RD,      META_INVALID, M2S_SNP_CUR },
    { MEM_READ_INVALIDATE,  M2S_REQ, MEM_RD,      META_INVALID, M2S_SNP_INV },
};
/* clang-format on */

#define GET(field) flitsim_message_get(message, field)
#define PUT(field, value) flitsim_message_set(message, field, value)

static uint8_t event_for(const uint8_t *events, uint64_t code)
{
    return (uint8_t)(events[code] - 1);
}

/* To the Home agent */

void flitsim_encode_for_home(struct message *message, struct signal signal)
{
    if (signal.event < REQUEST_COUNT) {
        flitsim_message_init(message, D2H_REQ);
        PUT(D2H_REQ_OPCODE, home_codes[signal.event]);
        PUT(D2H_REQ_CQID, signal.cqid);
        PUT(D2H_REQ_ADDR, signal.address >> LINE_SHIFT);
    } else if (signal.event < LINE_DATA) {
        flitsim_message_init(message, D2H_RSP);
        PUT(D2H_RSP_OPCODE, home_codes[signal.event]);
        PUT(D2H_RSP_UQID, signal.uqid);
    } else {
        flitsim_message_init(message, D2H_DATA);
        PUT(D2H_DATA_UQID, signal.uqid);
        PUT(D2H_DATA_BOGUS, signal.event == BOGUS_DATA);
    }
}

void flitsim_encode_completion(struct message *message, unsigned event, uint16_t tag)
{
    flitsim_message_init(message, S2M_NDR);
    PUT(S2M_OPCODE, home_codes[event]);
    PUT(S2M_META_FIELD, META_NO_OP);
    PUT(S2M_TAG, tag);
}

struct signal flitsim_decode_for_home(const struct message *message)
{
    switch (message->channel) {
    case D2H_REQ:
        return (struct signal){ .event = event_for(requests, GET(D2H_REQ_OPCODE)),
                                .cqid = (uint16_t)GET(D2H_REQ_CQID),
                                .address = GET(D2H_REQ_ADDR) << LINE_SHIFT };
    case D2H_RSP:
        return (struct signal){ .event = event_for(answers, GET(D2H_RSP_OPCODE)),
                                .uqid = (uint16_t)GET(D2H_RSP_UQID) };
    case D2H_DATA:
        return (struct signal){ .event = GET(D2H_DATA_BOGUS) ? BOGUS_DATA : LINE_DATA,
                                .uqid = (uint16_t)GET(D2H_DATA_UQID) };
    default:
        assert(message->channel == S2M_NDR);
        return (struct signal){ .event = event_for(completions, GET(S2M_OPCODE)),
                                .uqid = (uint16_t)GET(S2M_TAG) };
    }
}

/* To a cache */

static bool is_go_state(unsigned event)
{
    return event >= GO_I && event <= GO_ERR;
}

static void encode_m2s(struct message *message, struct signal signal)
{
    const struct m2s_form *form = &m2s_forms[signal.event - FIRST_MEM_REQUEST];

    assert(form->event == signal.event);
    flitsim_message_init(message, form->channel);
    PUT(M2S_OPCODE, form->opcode);
    PUT(M2S_SNP_TYPE, form->snoop);
    if (form->meta == NO_META)
        PUT(M2S_META_FIELD, META_NO_OP);
    else
        PUT(M2S_META_VALUE, form->meta == ANY_META ? signal.meta : form->meta);
    PUT(M2S_TAG, flitsim_is_forward(signal.event) ? signal.cqid : signal.uqid);
    if (form->channel == M2S_REQ)
        PUT(M2S_REQ_ADDR, signal.address >> M2S_REQ_ADDR_SHIFT);
    else
        PUT(M2S_RWD_ADDR, signal.address >> LINE_SHIFT);
}

void flitsim_encode_for_cache(struct message *message, struct signal signal)
{
    if (signal.event <= SNP_CUR) {
        flitsim_message_init(message, H2D_REQ);
        PUT(H2D_REQ_OPCODE, cache_codes[signal.event]);
        PUT(H2D_REQ_ADDR, signal.address >> LINE_SHIFT);
        PUT(H2D_REQ_UQID, signal.uqid);
    } else if (signal.event < DATA) {
        bool is_state = is_go_state(signal.event);
        flitsim_message_init(message, H2D_RSP);
        PUT(H2D_RSP_OPCODE, is_state ? GO_OPCODE : cache_codes[signal.event]);
        PUT(H2D_RSP_DATA, is_state ? cache_codes[signal.event] : signal.uqid);
        PUT(H2D_RSP_CQID, signal.cqid);
    } else if (signal.event < FIRST_MEM_REQUEST) {
        flitsim_message_init(message, H2D_DATA);
        PUT(H2D_DATA_CQID, signal.cqid);
        PUT(H2D_DATA_GO_ERR, signal.event == DATA_ERR);
    } else {
        encode_m2s(message, signal);
    }
}

/* MemInvNT and MemWrPtl are served as MemInv and MemWr are. */
static uint64_t plain_opcode(const struct message *message)
{
    uint64_t opcode = GET(M2S_OPCODE);

    if (message->channel == M2S_REQ)
        return opcode == MEM_INV_NT ? MEM_INV : opcode;
    return opcode == MEM_WR_PTL ? MEM_WR : opcode;
}

static struct signal decode_m2s(const struct message *message)
{
    bool has_meta = GET(M2S_META_FIELD) == META_STATE;
    uint64_t otherwise = GET(M2S_META_FIELD) == META_NO_OP ? NO_META : RESERVED_META;
    uint64_t meta = has_meta ? GET(M2S_META_VALUE) : otherwise;
    bool meta_is_legal = meta == META_INVALID || meta == META_ANY || meta == META_SHARED;
    struct signal signal = {
        .event = ILLEGAL_EVENT,
        .meta = has_meta ? (uint8_t)meta : META_INVALID,
        .cqid = (uint16_t)GET(M2S_TAG),
        .uqid = (uint16_t)GET(M2S_TAG),
        .address = flitsim_m2s_address(message),
    };

    for (const struct m2s_form *form = m2s_forms; form < m2s_forms + COUNT_OF(m2s_forms); form++) {
        if (form->channel == message->channel && form->opcode == plain_opcode(message) &&
            form->snoop == GET(M2S_SNP_TYPE) &&
            (form->meta == ANY_META ? meta_is_legal : form->meta == meta)) {
            signal.event = form->event;
            break;
        }
    }
    return signal;
}

struct signal flitsim_decode_for_cache(const struct message *message)
{
    switch (message->channel) {
    case H2D_REQ:
        return (struct signal){ .event = event_for(snoops, GET(H2D_REQ_OPCODE)),
                                .uqid = (uint16_t)GET(H2D_REQ_UQID),
                                .address = GET(H2D_REQ_ADDR) << LINE_SHIFT };
    case H2D_RSP:
        return (struct signal){ .event = GET(H2D_RSP_OPCODE) == GO_OPCODE
                                             ? event_for(go_states, GET(H2D_RSP_DATA) % 16)
                                             : event_for(responses, GET(H2D_RSP_OPCODE)),
                                .cqid = (uint16_t)GET(H2D_RSP_CQID),
                                .uqid = (uint16_t)GET(H2D_RSP_DATA) };
    case H2D_DATA:
        return (struct signal){ .event = GET(H2D_DATA_GO_ERR) ? DATA_ERR : DATA,
                                .cqid = (uint16_t)GET(H2D_DATA_CQID) };
    default:
        return decode_m2s(message);
    }
}
