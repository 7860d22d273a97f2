/* The transaction layer packets of CXL.io, which are those of PCIe 5.0 (CXL 2.0 section 3.1).
 * A header is held as its wire bits: bit 32n + k is bit k of its DW n. */
#ifndef FLITSIM_CXL_WIRE_TLP_H
#define FLITSIM_CXL_WIRE_TLP_H

#include "base/bits.h"

#define DW_BYTES 4U
#define TLP_MOST_PAYLOAD_BYTES 4096U
#define TLP_PAGE_BYTES 4096U /* no request crosses a multiple of this */

/* A prefix, a header of four DWs, the payload and an ECRC. */
#define TLP_MOST_BYTES (6 * DW_BYTES + TLP_MOST_PAYLOAD_BYTES)

/* clang-format off */
#define TLP_COMMON_FIELDS(X)                        \
    X(TLP_FMT,            "Fmt",            29,  3) \
    X(TLP_TYPE,           "Type",           24,  5) \
    X(TLP_TAG9,           "T9",             23,  1) \
    X(TLP_TC,             "TC",             20,  3) \
    X(TLP_TAG8,           "T8",             19,  1) \
    X(TLP_IDO,            "IDO",            18,  1) \
    X(TLP_LN,             "LN",             17,  1) \
    X(TLP_TH,             "TH",             16,  1) \
    X(TLP_TD,             "TD",             15,  1) \
    X(TLP_EP,             "EP",             14,  1) \
    X(TLP_RO,             "RO",             13,  1) \
    X(TLP_NS,             "NS",             12,  1) \
    X(TLP_AT,             "AT",             10,  2) \
    X(TLP_LENGTH,         "Length",          0, 10)
#define TLP_REQUEST_FIELDS(X)                       \
    X(TLP_REQUESTER,      "Requester",      48, 16) \
    X(TLP_TAG,            "Tag",            40,  8)
#define TLP_ENABLE_FIELDS(X)                        \
    X(TLP_LAST_BE,        "LastBE",         36,  4) \
    X(TLP_FIRST_BE,       "FirstBE",        32,  4)
#define TLP_CONFIG_FIELDS(X)                        \
    X(TLP_TARGET,         "Target",         80, 16) /* also of a message that is routed by ID */ \
    X(TLP_REGISTER,       "Register",       66, 10) /* counts DWs */
#define TLP_MESSAGE_FIELDS(X)                       \
    X(TLP_CODE,           "Code",           32,  8)
#define TLP_VENDOR_FIELDS(X)                        \
    X(TLP_VENDOR,         "Vendor",         64, 16)
#define TLP_COMPLETION_FIELDS(X)                    \
    X(CPL_COMPLETER,      "Completer",      48, 16) \
    X(CPL_STATUS,         "Status",         45,  3) \
    X(CPL_BCM,            "BCM",            44,  1) \
    X(CPL_BYTE_COUNT,     "ByteCount",      32, 12) \
    X(CPL_REQUESTER,      "Requester",      80, 16) \
    X(CPL_TAG,            "Tag",            72,  8) \
    X(CPL_LOWER_ADDRESS,  "LowerAddress",   64,  7)

enum tlp_field {
    TLP_COMMON_FIELDS(FIELD_CONSTANT) TLP_REQUEST_FIELDS(FIELD_CONSTANT)
    TLP_ENABLE_FIELDS(FIELD_CONSTANT) TLP_CONFIG_FIELDS(FIELD_CONSTANT)
    TLP_MESSAGE_FIELDS(FIELD_CONSTANT) TLP_VENDOR_FIELDS(FIELD_CONSTANT)
    TLP_COMPLETION_FIELDS(FIELD_CONSTANT)
    TLP_OPCODE = FIELD(24, 8), /* Fmt and Type together: an enum tlp_opcode */
    TLP_ROUTING = FIELD(24, 3), /* of a message */
    TLP_DW2 = FIELD(64, 32),
    TLP_DW3 = FIELD(96, 32),
};
/* clang-format on */

/* Byte 0. TLP_WIDE makes the form of a memory request with a 64-bit address, and a message adds its
 * routing. */
enum tlp_opcode {
    TLP_MRD = 0x00,
    TLP_MRD_LK = 0x01,
    TLP_IO_RD = 0x02,
    TLP_CFG_RD0 = 0x04,
    TLP_CFG_RD1 = 0x05,
    TLP_CPL = 0x0A,
    TLP_CPL_LK = 0x0B,
    TLP_MSG = 0x30,
    TLP_MWR = 0x40,
    TLP_IO_WR = 0x42,
    TLP_CFG_WR0 = 0x44,
    TLP_CFG_WR1 = 0x45,
    TLP_CPL_D = 0x4A,
    TLP_CPL_D_LK = 0x4B,
    TLP_FETCH_ADD = 0x4C,
    TLP_SWAP = 0x4D,
    TLP_CAS = 0x4E,
    TLP_DMWR = 0x5B,
    TLP_MSG_D = 0x70,
};

#define TLP_WIDE 0x20U
#define TLP_WITH_DATA 0x40U
#define TLP_PREFIX_FMT 4U

/* On the link of a multi-logical device, each TLP has a prefix with an LD-ID (CXL 2.0 section
 * 3.1.5). */
#define LD_ID_PREFIX 0x8EU
#define PREFIX_LD_ID FIELD(8, 16)
#define MOST_LDS 16U
#define MANAGER_LD_ID 0xFFFFU

static inline uint32_t flitsim_ld_prefix(unsigned ld_id)
{
    return LD_ID_PREFIX << 24 | ld_id << FIELD_LSB(PREFIX_LD_ID);
}

/* A TLP without that prefix counts as the fabric manager's. */
static inline unsigned flitsim_prefix_ld_id(uint32_t prefix)
{
    return prefix >> 24 == LD_ID_PREFIX ? prefix >> FIELD_LSB(PREFIX_LD_ID) & UINT16_MAX
                                        : MANAGER_LD_ID;
}

/* Which fields a header has. */
enum tlp_form {
    FORM_RESERVED,
    FORM_MEMORY,
    FORM_IO,
    FORM_CONFIG,
    FORM_MESSAGE,
    FORM_COMPLETION,
};

enum credit_class {
    POSTED,
    NON_POSTED,
    COMPLETION,
};

#define CREDIT_CLASSES 3U

enum address_type {
    AT_UNTRANSLATED,
    AT_TRANSLATION_REQUEST,
    AT_TRANSLATED,
};

enum completion_status {
    CPL_SUCCESS = 0,
    CPL_UNSUPPORTED = 1,
    CPL_RETRY = 2,
    CPL_ABORT = 4,
};

enum message_routing {
    ROUTE_TO_ROOT,
    ROUTE_BY_ADDRESS,
    ROUTE_BY_ID,
    ROUTE_BROADCAST,
    ROUTE_LOCAL,
    ROUTE_GATHER,
};

enum message_code {
    MSG_INVALIDATE = 0x01,
    MSG_INVALIDATED = 0x02,
    MSG_PME_TURN_OFF = 0x19,
    MSG_PME_TO_ACK = 0x1B,
    MSG_ERR_COR = 0x30,
    MSG_ERR_NONFATAL = 0x31,
    MSG_ERR_FATAL = 0x33,
    MSG_VENDOR_0 = 0x7E,
    MSG_VENDOR_1 = 0x7F,
};

struct tlp_header {
    uint64_t bits[2];
};

struct tlp {
    struct tlp_header header;
    uint32_t prefix;                         /* or 0 */
    uint8_t payload[TLP_MOST_PAYLOAD_BYTES]; /* whole DWs, in address order */
};

static inline uint64_t flitsim_tlp_get(const struct tlp_header *header, unsigned field)
{
    return flitsim_bits_get(header->bits, field);
}

static inline void flitsim_tlp_set(struct tlp_header *header, unsigned field, uint64_t value)
{
    flitsim_bits_set(header->bits, field, value);
}

/* A Requester or Completer ID. */
static inline uint16_t flitsim_pci_id(unsigned bus, unsigned device, unsigned function)
{
    return (uint16_t)(bus << 8 | device << 3 | function);
}

/* Reading a header */

/* Its opcode, without TLP_WIDE or a routing. */
enum tlp_opcode flitsim_tlp_kind(const struct tlp_header *header);

enum tlp_form flitsim_tlp_form(const struct tlp_header *header);
enum credit_class flitsim_tlp_class(const struct tlp_header *header);

/* "MRd", or NULL for a reserved opcode. */
const char *flitsim_tlp_name(const struct tlp_header *header);

static inline bool flitsim_tlp_has_data(const struct tlp_header *header)
{
    return flitsim_tlp_get(header, TLP_OPCODE) & TLP_WITH_DATA;
}

static inline bool flitsim_tlp_is_atomic(const struct tlp_header *header)
{
    return flitsim_tlp_kind(header) >= TLP_FETCH_ADD && flitsim_tlp_kind(header) <= TLP_CAS;
}

static inline size_t flitsim_tlp_header_bytes(const struct tlp_header *header)
{
    return flitsim_tlp_get(header, TLP_OPCODE) & TLP_WIDE ? 4 * DW_BYTES : 3 * DW_BYTES;
}

static inline bool flitsim_is_message(const struct tlp_header *header, enum message_code code)
{
    return flitsim_tlp_form(header) == FORM_MESSAGE && flitsim_tlp_get(header, TLP_CODE) == code;
}

static inline bool flitsim_is_error_message(const struct tlp_header *header)
{
    return flitsim_is_message(header, MSG_ERR_COR) ||
           flitsim_is_message(header, MSG_ERR_NONFATAL) ||
           flitsim_is_message(header, MSG_ERR_FATAL);
}

/* Of a message. */
static inline enum message_routing flitsim_tlp_routing(const struct tlp_header *header)
{
    return (enum message_routing)(flitsim_tlp_get(header, TLP_TYPE) & 7);
}

/* What Length says, of the payload or of what is asked for. */
static inline size_t flitsim_tlp_length_bytes(const struct tlp_header *header)
{
    return ((flitsim_tlp_get(header, TLP_LENGTH) - 1) % 1024 + 1) * DW_BYTES;
}

static inline size_t flitsim_tlp_payload_bytes(const struct tlp_header *header)
{
    return flitsim_tlp_has_data(header) ? flitsim_tlp_length_bytes(header) : 0;
}

/* All ten bits, of a request or of a completion. */
unsigned flitsim_tlp_tag(const struct tlp_header *header);
void flitsim_tlp_set_tag(struct tlp_header *header, unsigned tag);

/* Whether no other completion follows for its request. */
bool flitsim_tlp_is_last_completion(const struct tlp_header *header);

/* Of the first DW of a memory or I/O request. */
uint64_t flitsim_tlp_address(const struct tlp_header *header);

/* The byte enables of DW `index` of a request. */
unsigned flitsim_tlp_enables(const struct tlp_header *header, size_t index);

/* Making a header. The Requester ID and the Tag are left zero. */

/* TLP_MRD or TLP_MWR, of at least one byte and within a page. */
struct tlp_header flitsim_tlp_memory(enum tlp_opcode kind, uint64_t address, size_t size_bytes);

/* Of one to four bytes within a DW. */
struct tlp_header flitsim_tlp_config(enum tlp_opcode kind, uint16_t target, unsigned offset,
                                     size_t size_bytes);

struct tlp_header flitsim_tlp_message(enum message_routing routing, unsigned code,
                                      size_t payload_bytes);

/* The part of the answer to a request that carries `size_bytes` from `offset` in its DWs. Both are
 * zero for an answer without data. */
struct tlp_header flitsim_tlp_completion(const struct tlp_header *request,
                                         enum completion_status status, size_t offset,
                                         size_t size_bytes);

/* How much data the successful completions of a non-posted request carry together. */
size_t flitsim_tlp_answer_bytes(const struct tlp_header *request);

/* Whether a successful completion is the one that should come after that much data. */
bool flitsim_completion_fits(const struct tlp_header *completion, const struct tlp_header *request,
                             size_t received_bytes);

/* Bytes */

/* Adds an ECRC if TD is set. Returns the size. */
size_t flitsim_tlp_pack(const struct tlp *tlp, uint8_t bytes[TLP_MOST_BYTES]);

/* Safe on any bytes. Returns NULL, or the rule that makes the TLP malformed. */
const char *flitsim_tlp_unpack(const uint8_t *bytes, size_t size_bytes, struct tlp *tlp);

/* Of a packed TLP, less its last DW. */
uint32_t flitsim_tlp_ecrc(const uint8_t *bytes, size_t size_bytes);

/* Of a packed TLP that is not malformed. True if it has none. */
bool flitsim_tlp_has_good_ecrc(const struct tlp_header *header, const uint8_t *bytes,
                               size_t size_bytes);

/* Of a sequence number and a packed TLP. Both CRCs go on the wire low byte first. */
uint32_t flitsim_tlp_lcrc(unsigned sequence, const uint8_t *bytes, size_t size_bytes);

#endif
