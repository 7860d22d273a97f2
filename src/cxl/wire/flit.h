/* The 68-byte flit, less its protocol ID: four slots and a CRC (CXL 2.0 sections 4.2.2, 4.2.6). */
#ifndef FLITSIM_CXL_WIRE_FLIT_H
#define FLITSIM_CXL_WIRE_FLIT_H

#include "cxl/wire/message.h"

#define FLIT_SLOTS 4U
#define FLIT_PAYLOAD_BYTES 64U /* the slots */
#define FLIT_BYTES 66U         /* and the CRC */
#define FLIT_WIRE_BYTES 68U    /* and the protocol ID before them */

/* clang-format off */
/* The start of slot 0, in every flit but an all-data one. */
#define FLIT_HEADER_FIELDS(X)            \
    X(FLIT_TYPE,     "Type",     0, 1)   /* 1 for a control flit */ \
    X(FLIT_AK,       "Ak",       2, 1)   \
    X(FLIT_REQ_CRD,  "ReqCrd",  24, 4)   \
    X(FLIT_DATA_CRD, "DataCrd", 28, 4)   \
    X(FLIT_RSP_CRD,  "RspCrd",  20, 4)
#define PROTOCOL_FLIT_FIELDS(X)          \
    X(FLIT_BE,       "BE",       3, 1)   \
    X(FLIT_SZ,       "Sz",       4, 1)   \
    X(FLIT_SLOT0,    "Slot0",    5, 3)   \
    X(FLIT_SLOT1,    "Slot1",    8, 3)   \
    X(FLIT_SLOT2,    "Slot2",   11, 3)   \
    X(FLIT_SLOT3,    "Slot3",   14, 3)
#define CONTROL_FLIT_FIELDS(X)           \
    X(CONTROL_FORMAT,  "CTL_FMT",  5, 3) \
    X(CONTROL_TYPE,    "LLCTRL",  32, 4) \
    X(CONTROL_SUBTYPE, "SubType", 36, 4)

/* The payloads of control flits, by their place in slot 0. */
#define LLCRD_FIELDS(X)                                    \
    X(LLCRD_ACK_LOW,            "Acknowledge2_0", 64, 3)   /* bit 3 of the count is Ak */ \
    X(LLCRD_ACK_HIGH,           "Acknowledge7_4", 68, 4)
#define RETRY_REQ_FIELDS(X)                                \
    X(RETRY_REQ_ESEQ,           "ESeq",           64, 8)   \
    X(RETRY_REQ_NUM_RETRY,      "NUM_RETRY",      80, 5)   \
    X(RETRY_REQ_NUM_PHY_REINIT, "NUM_PHY_REINIT", 85, 5)
#define RETRY_ACK_FIELDS(X)                                \
    X(RETRY_ACK_EMPTY,          "Empty",          64, 1)   \
    X(RETRY_ACK_VIRAL,          "Viral",          65, 1)   \
    X(RETRY_ACK_NUM_RETRY,      "NUM_RETRY",      67, 5)   \
    X(RETRY_ACK_WR_PTR,         "WrPtr",          72, 8)   \
    X(RETRY_ACK_ESEQ,           "ESeq",           80, 8)   \
    X(RETRY_ACK_NUM_FREE_BUF,   "NumFreeBuf",     88, 8)   \
    X(RETRY_ACK_VIRAL_LDS,      "ViralLD-ID",     96, 16)
#define INIT_PARAM_FIELDS(X)                               \
    X(INIT_PARAM_VERSION,       "Version",        64, 4)   \
    X(INIT_PARAM_WRAP,          "Wrap",           88, 8)

enum flit_field {
    FLIT_HEADER_FIELDS(FIELD_CONSTANT) PROTOCOL_FLIT_FIELDS(FIELD_CONSTANT)
    CONTROL_FLIT_FIELDS(FIELD_CONSTANT) LLCRD_FIELDS(FIELD_CONSTANT)
    RETRY_REQ_FIELDS(FIELD_CONSTANT) RETRY_ACK_FIELDS(FIELD_CONSTANT)
    INIT_PARAM_FIELDS(FIELD_CONSTANT)
    CONTROL_KIND = FIELD(32, 8), /* SubType and LLCTRL together: an enum control_kind */
};
/* clang-format on */

/* The field that holds the format number of a slot. */
#define FLIT_SLOT_FORMAT(slot) FIELD(FIELD_LSB(FLIT_SLOT0) + 3 * (slot), 3)

enum control_kind {
    LLCRD = 0x00,
    LLCRD_ACK = 0x10,
    RETRY_IDLE = 0x01,
    RETRY_REQ = 0x11,
    RETRY_ACK = 0x21,
    RETRY_FRAME = 0x31,
    IDE_IDLE = 0x02,
    IDE_START = 0x12,
    IDE_TMAC = 0x22,
    INIT_PARAM = 0x8C,
};

#define CONTROL_FORMAT_OF_IDE 1U

static inline bool flitsim_is_ide_control(uint64_t kind)
{
    return kind == IDE_IDLE || kind == IDE_START || kind == IDE_TMAC;
}

#define FLITS_PER_AK 8U
#define INIT_VERSION_1_1 1U
#define INIT_VERSION_2_0 2U

/* The flits that an LLCRD flit acknowledges beside those of its Ak. */
static inline unsigned flitsim_more_acks(const uint64_t head[2])
{
    uint64_t acks =
        flitsim_bits_get(head, LLCRD_ACK_HIGH) << 4 | flitsim_bits_get(head, LLCRD_ACK_LOW);

    return flitsim_bits_get(head, CONTROL_KIND) == LLCRD_ACK ? (unsigned)acks : 0;
}

/* A credit field: bit 3 chooses CXL.mem over CXL.cache, and bits 2:0 one of the counts. */
#define CREDIT_MEM 8U
#define CREDIT_COUNTS 0, 1, 2, 4, 8, 16, 32, 64
#define MOST_CREDITS_PER_FIELD 64U

static inline unsigned flitsim_credit_count(uint64_t field)
{
    static const uint8_t counts[] = { CREDIT_COUNTS };

    return counts[field & 7];
}

/* Bits 2:0 of the field that returns as many of `owed` as one field can. */
static inline unsigned flitsim_credit_code(uint64_t owed)
{
    return log2_u64(2 * min_u64(owed, MOST_CREDITS_PER_FIELD) + 1);
}

#endif
