/* The CXL.cache and CXL.mem messages of 68-byte flits (CXL 2.0 sections 3.2, 3.3 and 4.2.3).
 * A message is held as its wire bits, so no part can say what a flit could not carry. */
#ifndef FLITSIM_CXL_WIRE_MESSAGE_H
#define FLITSIM_CXL_WIRE_MESSAGE_H

#include "base/bits.h"

enum direction {
    DOWN, /* host to device */
    UP,
};

#define DIRECTION_COUNT 2U
#define CHANNELS_PER_DIRECTION 5U

/* Each channel has one layout, and its own credits. Those of DOWN come first. */
enum channel {
    H2D_REQ,
    H2D_RSP,
    H2D_DATA,
    M2S_REQ,
    M2S_RWD,
    D2H_REQ,
    D2H_RSP,
    D2H_DATA,
    S2M_NDR,
    S2M_DRS,
    CHANNEL_COUNT,
};

static inline enum direction flitsim_opposite(enum direction direction)
{
    return direction == DOWN ? UP : DOWN;
}

static inline enum channel flitsim_first_channel(enum direction direction)
{
    return direction == DOWN ? H2D_REQ : D2H_REQ;
}

static inline bool flitsim_carries_data(enum channel channel)
{
    return (1U << H2D_DATA | 1U << M2S_RWD | 1U << D2H_DATA | 1U << S2M_DRS) >> channel & 1;
}

/* Bit 0 of every message is Valid. Bits that no field names are reserved. */
enum {
    MESSAGE_VALID = FIELD(0, 1)
};

/* clang-format off */
/* The 2.0 field table lists MetaField before SnpType; the slot figures give this order. */
#define M2S_COMMON_FIELDS(X)                 \
    X(M2S_OPCODE,       "Opcode",     1,  4) \
    X(M2S_SNP_TYPE,     "SnpType",    5,  3) \
    X(M2S_META_FIELD,   "MetaField",  8,  2) \
    X(M2S_META_VALUE,   "MetaValue", 10,  2) \
    X(M2S_TAG,          "Tag",       12, 16) \
    X(M2S_TC,           "TC",        75,  2) \
    X(M2S_LD_ID,        "LD-ID",     77,  4)
#define M2S_REQ_FIELDS(X)                    \
    X(M2S_REQ_ADDR,     "Addr",      28, 47) /* address bits 51:5 */
#define M2S_RWD_FIELDS(X)                    \
    X(M2S_RWD_ADDR,     "Addr",      28, 46) /* address bits 51:6 */ \
    X(M2S_RWD_POISON,   "Poison",    74,  1)

#define S2M_COMMON_FIELDS(X)                 \
    X(S2M_OPCODE,       "Opcode",     1,  3) \
    X(S2M_META_FIELD,   "MetaField",  4,  2) \
    X(S2M_META_VALUE,   "MetaValue",  6,  2) \
    X(S2M_TAG,          "Tag",        8, 16)
#define S2M_NDR_FIELDS(X)                    \
    X(S2M_NDR_LD_ID,    "LD-ID",     24,  4) \
    X(S2M_NDR_DEV_LOAD, "DevLoad",   28,  2)
#define S2M_DRS_FIELDS(X)                    \
    X(S2M_DRS_POISON,   "Poison",    24,  1) \
    X(S2M_DRS_LD_ID,    "LD-ID",     25,  4) \
    X(S2M_DRS_DEV_LOAD, "DevLoad",   29,  2)

#define D2H_REQ_FIELDS(X)                          \
    X(D2H_REQ_OPCODE,       "Opcode",      1,  5)  \
    X(D2H_REQ_CQID,         "CQID",        6, 12)  \
    X(D2H_REQ_NT,           "NT",         18,  1)  \
    X(D2H_REQ_ADDR,         "Addr",       26, 46)  /* address bits 51:6 */
#define D2H_RSP_FIELDS(X)                          \
    X(D2H_RSP_OPCODE,       "Opcode",      1,  5)  \
    X(D2H_RSP_UQID,         "UQID",        6, 12)
#define D2H_DATA_FIELDS(X)                         \
    X(D2H_DATA_UQID,        "UQID",        1, 12)  \
    X(D2H_DATA_CHUNK_VALID, "ChunkValid", 13,  1)  \
    X(D2H_DATA_BOGUS,       "Bogus",      14,  1)  \
    X(D2H_DATA_POISON,      "Poison",     15,  1)

#define H2D_REQ_FIELDS(X)                          \
    X(H2D_REQ_OPCODE,       "Opcode",      1,  3)  \
    X(H2D_REQ_ADDR,         "Addr",        4, 46)  /* address bits 51:6 */ \
    X(H2D_REQ_UQID,         "UQID",       50, 12)
#define H2D_RSP_FIELDS(X)                          \
    X(H2D_RSP_OPCODE,       "Opcode",      1,  4)  \
    X(H2D_RSP_DATA,         "RspData",     5, 12)  \
    X(H2D_RSP_PRE,          "RSP_PRE",    17,  2)  \
    X(H2D_RSP_CQID,         "CQID",       19, 12)
#define H2D_DATA_FIELDS(X)                         \
    X(H2D_DATA_CQID,        "CQID",        1, 12)  \
    X(H2D_DATA_CHUNK_VALID, "ChunkValid", 13,  1)  \
    X(H2D_DATA_POISON,      "Poison",     14,  1)  \
    X(H2D_DATA_GO_ERR,      "GO-Err",     15,  1)

enum message_field {
    M2S_COMMON_FIELDS(FIELD_CONSTANT) M2S_REQ_FIELDS(FIELD_CONSTANT) M2S_RWD_FIELDS(FIELD_CONSTANT)
    S2M_COMMON_FIELDS(FIELD_CONSTANT) S2M_NDR_FIELDS(FIELD_CONSTANT) S2M_DRS_FIELDS(FIELD_CONSTANT)
    D2H_REQ_FIELDS(FIELD_CONSTANT) D2H_RSP_FIELDS(FIELD_CONSTANT) D2H_DATA_FIELDS(FIELD_CONSTANT)
    H2D_REQ_FIELDS(FIELD_CONSTANT) H2D_RSP_FIELDS(FIELD_CONSTANT) H2D_DATA_FIELDS(FIELD_CONSTANT)
};
/* clang-format on */

#define M2S_REQ_ADDR_SHIFT 5
#define ADDRESS_BITS 52

enum m2s_req_opcode {
    MEM_INV = 0x0,
    MEM_RD = 0x1,
    MEM_RD_DATA = 0x2,
    MEM_RD_FWD = 0x3,
    MEM_WR_FWD = 0x4,
    MEM_SPEC_RD = 0x8,
    MEM_INV_NT = 0x9,
};

enum m2s_rwd_opcode {
    MEM_WR = 0x1,
    MEM_WR_PTL = 0x2,
};

enum s2m_ndr_opcode {
    NDR_CMP = 0,
    NDR_CMP_S = 1,
    NDR_CMP_E = 2,
};

enum s2m_drs_opcode {
    DRS_MEM_DATA = 0,
};

enum m2s_snoop {
    M2S_SNP_NO_OP = 0,
    M2S_SNP_DATA = 1,
    M2S_SNP_CUR = 2,
    M2S_SNP_INV = 3,
};

enum meta_field {
    META_STATE = 0,
    META_NO_OP = 3,
};

enum meta_value {
    META_INVALID = 0,
    META_ANY = 2,
    META_SHARED = 3,
};

enum dev_load {
    LOAD_LIGHT,
    LOAD_OPTIMAL,
    LOAD_MODERATE, /* overload, as is the next */
    LOAD_SEVERE,
};

/* Data travels in 16-byte chunks, one to a slot. */
#define CHUNK_BYTES 16U

/* How a message's data travels. The bits are the flit header's BE, and its Sz inverted. */
enum transfer {
    TRANSFER_LINE = 0,    /* four chunks */
    TRANSFER_ENABLES = 1, /* then a chunk of byte enables; only RwD and D2H Data */
    TRANSFER_HALF = 2,    /* two chunks, held in the first 32 bytes of `data`; never RwD */
};

static inline unsigned flitsim_transfer_chunks(unsigned transfer)
{
    return 4 - (transfer & TRANSFER_HALF) + (transfer & TRANSFER_ENABLES);
}

struct message {
    uint64_t bits[2];
    uint8_t channel;       /* an enum channel */
    uint8_t transfer;      /* enum transfer bits; TRANSFER_LINE on a channel without data */
    uint64_t byte_enables; /* only with TRANSFER_ENABLES */
    uint8_t data[LINE_BYTES];
};

static inline uint64_t flitsim_message_get(const struct message *message, unsigned field)
{
    return flitsim_bits_get(message->bits, field);
}

static inline void flitsim_message_set(struct message *message, unsigned field, uint64_t value)
{
    flitsim_bits_set(message->bits, field, value);
}

/* Makes it a valid message whose other fields are zero. The data is left alone. */
static inline void flitsim_message_init(struct message *message, enum channel channel)
{
    message->bits[0] = 1;
    message->bits[1] = 0;
    message->channel = (uint8_t)channel;
    message->transfer = TRANSFER_LINE;
}

/* M2S Req has one more address bit than RwD, below the others. */
static inline uint64_t flitsim_m2s_address(const struct message *request)
{
    bool has_data = request->channel == M2S_RWD;
    uint64_t line = flitsim_message_get(request, M2S_REQ_ADDR) >> !has_data;

    return (line & flitsim_ones(FIELD_WIDTH(M2S_RWD_ADDR))) << LINE_SHIFT;
}

#define NO_ADDRESS_SEEN UINT64_MAX

/* In bytes, of a request on any channel. */
static inline uint64_t flitsim_message_address(const struct message *message)
{
    switch (message->channel) {
    case M2S_REQ:
    case M2S_RWD:
        return flitsim_m2s_address(message);
    case D2H_REQ:
        return flitsim_message_get(message, D2H_REQ_ADDR) << LINE_SHIFT;
    case H2D_REQ:
        return flitsim_message_get(message, H2D_REQ_ADDR) << LINE_SHIFT;
    default:
        return NO_ADDRESS_SEEN;
    }
}

/* NDR and DRS have these two fields in different places. */

static inline unsigned flitsim_s2m_ld_id_lsb(const struct message *response)
{
    return response->channel == S2M_DRS ? FIELD_LSB(S2M_DRS_LD_ID) : FIELD_LSB(S2M_NDR_LD_ID);
}

static inline unsigned flitsim_s2m_ld_id(const struct message *response)
{
    return (unsigned)(response->bits[0] >> flitsim_s2m_ld_id_lsb(response) &
                      flitsim_ones(FIELD_WIDTH(M2S_LD_ID)));
}

static inline void flitsim_s2m_set_ld_id(struct message *response, unsigned ld_id)
{
    response->bits[0] ^= (uint64_t)(flitsim_s2m_ld_id(response) ^ ld_id)
                         << flitsim_s2m_ld_id_lsb(response);
}

static inline unsigned flitsim_s2m_load_field(const struct message *response)
{
    return response->channel == S2M_DRS ? S2M_DRS_DEV_LOAD : S2M_NDR_DEV_LOAD;
}

static inline bool flitsim_is_mem_channel(enum channel channel)
{
    return (1U << M2S_REQ | 1U << M2S_RWD | 1U << S2M_NDR | 1U << S2M_DRS) >> channel & 1;
}

/* Turns a request into the plain response on a channel, leaving the data alone. */
static inline void flitsim_s2m_answer(struct message *message, enum channel channel,
                                      unsigned meta_field, unsigned meta_value)
{
    uint64_t tag = flitsim_message_get(message, M2S_TAG);

    flitsim_message_init(message, channel);
    flitsim_message_set(message, S2M_OPCODE, channel == S2M_DRS ? DRS_MEM_DATA : NDR_CMP);
    flitsim_message_set(message, S2M_META_FIELD, meta_field);
    flitsim_message_set(message, S2M_META_VALUE, meta_value);
    flitsim_message_set(message, S2M_TAG, tag);
}

struct channel_info {
    const char *name;                 /* "M2S Req" */
    uint8_t width;                    /* of a message, in bits */
    uint8_t most_per_flit;            /* CXL 2.0 section 4.2.5 */
    const struct named_field *fields; /* all but Valid */
};

extern const struct channel_info flitsim_channels[CHANNEL_COUNT];

/* "MemRd", or NULL for a reserved opcode and for a channel that has none. */
const char *flitsim_opcode_name(const struct message *message);
const char *flitsim_opcode_name_of(enum channel channel, uint64_t opcode);

struct message_name {
    char text[160];
};

/* "M2S Req MemRd MetaField=0x3 Tag=0x0 Addr=0x40". Of the fields that are zero, it has only the
 * opcode, an identifier and the address. */
struct message_name flitsim_message_name(const struct message *message);

#endif
