/* CXL's power-management messages, which are vendor-defined messages of CXL.io (CXL 2.0 section
 * 3.1.2). One is held as its 16 bytes of data, least significant first. */
#ifndef FLITSIM_CXL_WIRE_POWER_H
#define FLITSIM_CXL_WIRE_POWER_H

#include "cxl/wire/tlp.h"

#define PM_MESSAGE_BYTES 16U

/* What marks one in the header of its TLP. */
#define PM_VENDOR 0x1E98U
#define PM_VENDOR_OF_1_1 0x8086U /* as the text of CXL 1.1 has it; only received */
#define PM_VDM_CODE 0x68U

/* The Parameter is bits 31:16, and the Payload begins at bit 32. */
/* clang-format off */
#define PM_COMMON_FIELDS(X)                          \
    X(PM_OPCODE,       "PMOpcode",       0,  8)      \
    X(PM_AGENT,        "AgentID",        8,  7)
#define PM_EXCHANGE_FIELDS(X) /* of all but CREDIT_RTN */ \
    X(PM_REQUEST,      "Request",       16,  1)
#define PM_AGENT_INFO_FIELDS(X)                      \
    X(PM_INDEX,        "Index",         17,  7)      \
    X(PM_HAS_MESSAGES, "HasPM",         32,  1) /* those of CXL 1.1 */ \
    X(PM_HAS_GPF,      "HasGPF",        33,  1)
#define PM_RESETPREP_FIELDS(X)                       \
    X(PM_RESET_TYPE,   "ResetType",     32,  8)      \
    X(PM_PREP_TYPE,    "PrepType",      40,  8)
#define PM_PMREQ_FIELDS(X)                           \
    X(PM_GO,           "GO",            18,  1)      \
    X(PM_LTR,          "LTR",           32, 32)
#define PM_GPF_FIELDS(X)                             \
    X(PM_POWER_FAILS,  "PowerFail",     32,  1)      \
    X(PM_FLUSH_CACHES, "FlushCaches",   33,  1)      \
    X(PM_PHASE1_ERROR, "Phase1Error",   40,  1)      \
    X(PM_PHASE,        "Phase",         48,  2)
#define PM_CREDIT_RTN_FIELDS(X)                      \
    X(PM_CREDITS,      "Credits",       32,  8)      \
    X(PM_TARGET_AGENT, "TargetAgentID", 40,  7) /* only in the host's first */

enum pm_field {
    PM_COMMON_FIELDS(FIELD_CONSTANT) PM_EXCHANGE_FIELDS(FIELD_CONSTANT)
    PM_AGENT_INFO_FIELDS(FIELD_CONSTANT) PM_RESETPREP_FIELDS(FIELD_CONSTANT)
    PM_PMREQ_FIELDS(FIELD_CONSTANT) PM_GPF_FIELDS(FIELD_CONSTANT)
    PM_CREDIT_RTN_FIELDS(FIELD_CONSTANT)
    TLP_VDM_CODE = FIELD(96, 8), /* of the header */
};
/* clang-format on */

enum pm_opcode {
    PM_AGENT_INFO = 0x00,
    PM_RESETPREP = 0x02,
    PM_PMREQ = 0x04,
    PM_GPF = 0x06,
    PM_CREDIT_RTN = 0xFE,
};

/* What a RESETPREP prepares for. */
enum pm_reset_type {
    PM_TO_S1 = 0x01,
    PM_TO_S3 = 0x03,
    PM_TO_S4 = 0x04,
    PM_TO_S5 = 0x05,
    PM_TO_RESET = 0x10,
};

struct pm_message {
    uint64_t bits[2];
};

static inline uint64_t flitsim_pm_get(const struct pm_message *message, unsigned field)
{
    return flitsim_bits_get(message->bits, field);
}

static inline void flitsim_pm_set(struct pm_message *message, unsigned field, uint64_t value)
{
    flitsim_bits_set(message->bits, field, value);
}

/* A GPF must go even if the peer has kept the credits. */
static inline bool flitsim_pm_takes_credit(const struct pm_message *message)
{
    uint64_t opcode = flitsim_pm_get(message, PM_OPCODE);

    return opcode != PM_GPF && opcode != PM_CREDIT_RTN;
}

/* A request, or a CREDIT_RTN, with all else zero. */
static inline struct pm_message flitsim_pm_message(enum pm_opcode opcode)
{
    struct pm_message message = { 0 };

    flitsim_pm_set(&message, PM_OPCODE, opcode);
    flitsim_pm_set(&message, PM_REQUEST, opcode != PM_CREDIT_RTN);
    return message;
}

static inline struct pm_message flitsim_pm_reset_prep(enum pm_reset_type type)
{
    struct pm_message message = flitsim_pm_message(PM_RESETPREP);

    flitsim_pm_set(&message, PM_RESET_TYPE, type);
    return message;
}

static inline struct tlp_header flitsim_pm_header(void)
{
    struct tlp_header header = flitsim_tlp_message(ROUTE_LOCAL, MSG_VENDOR_0, PM_MESSAGE_BYTES);

    flitsim_tlp_set(&header, TLP_VENDOR, PM_VENDOR);
    flitsim_tlp_set(&header, TLP_VDM_CODE, PM_VDM_CODE);
    return header;
}

static inline bool flitsim_is_pm_message(const struct tlp_header *header)
{
    uint64_t vendor = flitsim_tlp_get(header, TLP_VENDOR);

    return flitsim_tlp_get(header, TLP_OPCODE) == (TLP_MSG_D | (unsigned)ROUTE_LOCAL) &&
           flitsim_tlp_get(header, TLP_CODE) == MSG_VENDOR_0 &&
           (vendor == PM_VENDOR || vendor == PM_VENDOR_OF_1_1) &&
           flitsim_tlp_get(header, TLP_VDM_CODE) == PM_VDM_CODE &&
           flitsim_tlp_length_bytes(header) == PM_MESSAGE_BYTES;
}

static inline void flitsim_pm_pack(const struct pm_message *message,
                                   uint8_t bytes[PM_MESSAGE_BYTES])
{
    flitsim_store_le64(bytes, message->bits[0]);
    flitsim_store_le64(bytes + sizeof(uint64_t), message->bits[1]);
}

static inline struct pm_message flitsim_pm_unpack(const uint8_t bytes[PM_MESSAGE_BYTES])
{
    return (struct pm_message){ { flitsim_load_le64(bytes),
                                  flitsim_load_le64(bytes + sizeof(uint64_t)) } };
}

#endif
