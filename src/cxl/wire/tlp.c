#include "cxl/wire/tlp.h"

#include <zlib.h>

#include "cxl/wire/atomic_op.h"

#define ROUTING_BITS 7U
#define ALL_BYTES 0xFU

static const struct tlp_info {
    const char *name;
    enum tlp_form form;
    enum credit_class class;
} kinds[TLP_MSG_D + 1] = {
    [TLP_MRD] = { "MRd", FORM_MEMORY, NON_POSTED },
    [TLP_MRD_LK] = { "MRdLk", FORM_MEMORY, NON_POSTED },
    [TLP_MWR] = { "MWr", FORM_MEMORY, POSTED },
    [TLP_FETCH_ADD] = { "FetchAdd", FORM_MEMORY, NON_POSTED },
    [TLP_SWAP] = { "Swap", FORM_MEMORY, NON_POSTED },
    [TLP_CAS] = { "CAS", FORM_MEMORY, NON_POSTED },
    [TLP_DMWR] = { "DMWr", FORM_MEMORY, NON_POSTED },
    [TLP_IO_RD] = { "IORd", FORM_IO, NON_POSTED },
    [TLP_IO_WR] = { "IOWr", FORM_IO, NON_POSTED },
    [TLP_CFG_RD0] = { "CfgRd0", FORM_CONFIG, NON_POSTED },
    [TLP_CFG_WR0] = { "CfgWr0", FORM_CONFIG, NON_POSTED },
    [TLP_CFG_RD1] = { "CfgRd1", FORM_CONFIG, NON_POSTED },
    [TLP_CFG_WR1] = { "CfgWr1", FORM_CONFIG, NON_POSTED },
    [TLP_MSG] = { "Msg", FORM_MESSAGE, POSTED },
    [TLP_MSG_D] = { "MsgD", FORM_MESSAGE, POSTED },
    [TLP_CPL] = { "Cpl", FORM_COMPLETION, COMPLETION },
    [TLP_CPL_D] = { "CplD", FORM_COMPLETION, COMPLETION },
    [TLP_CPL_LK] = { "CplLk", FORM_COMPLETION, COMPLETION },
    [TLP_CPL_D_LK] = { "CplDLk", FORM_COMPLETION, COMPLETION },
};

/* Reading a header */

static const struct tlp_info *info_of(unsigned kind)
{
    static const struct tlp_info reserved = { 0 };

    return kind < COUNT_OF(kinds) ? &kinds[kind] : &reserved;
}

enum tlp_opcode flitsim_tlp_kind(const struct tlp_header *header)
{
    unsigned opcode = (unsigned)flitsim_tlp_get(header, TLP_OPCODE);

    if (info_of(opcode & ~TLP_WIDE)->form == FORM_MEMORY)
        return opcode & ~TLP_WIDE;
    return info_of(opcode & ~ROUTING_BITS)->form == FORM_MESSAGE ? opcode & ~ROUTING_BITS : opcode;
}

enum tlp_form flitsim_tlp_form(const struct tlp_header *header)
{
    return info_of(flitsim_tlp_kind(header))->form;
}

enum credit_class flitsim_tlp_class(const struct tlp_header *header)
{
    return info_of(flitsim_tlp_kind(header))->class;
}

const char *flitsim_tlp_name(const struct tlp_header *header)
{
    return info_of(flitsim_tlp_kind(header))->name;
}

static unsigned low_tag_field(const struct tlp_header *header)
{
    return flitsim_tlp_form(header) == FORM_COMPLETION ? CPL_TAG : TLP_TAG;
}

unsigned flitsim_tlp_tag(const struct tlp_header *header)
{
    return (unsigned)(flitsim_tlp_get(header, TLP_TAG9) << 9 |
                      flitsim_tlp_get(header, TLP_TAG8) << 8 |
                      flitsim_tlp_get(header, low_tag_field(header)));
}

void flitsim_tlp_set_tag(struct tlp_header *header, unsigned tag)
{
    flitsim_tlp_set(header, TLP_TAG9, tag >> 9);
    flitsim_tlp_set(header, TLP_TAG8, tag >> 8 & 1);
    flitsim_tlp_set(header, low_tag_field(header), tag & UINT8_MAX);
}

static bool is_wide(const struct tlp_header *header)
{
    return flitsim_tlp_get(header, TLP_OPCODE) & TLP_WIDE;
}

/* A Byte Count of 0 stands for the most. */
bool flitsim_tlp_is_last_completion(const struct tlp_header *header)
{
    size_t left_bytes = (flitsim_tlp_get(header, CPL_BYTE_COUNT) - 1) % TLP_MOST_PAYLOAD_BYTES + 1;

    return !flitsim_tlp_has_data(header) ||
           flitsim_tlp_get(header, CPL_LOWER_ADDRESS) % DW_BYTES + left_bytes <=
               flitsim_tlp_payload_bytes(header);
}

uint64_t flitsim_tlp_address(const struct tlp_header *header)
{
    uint64_t address = flitsim_tlp_get(header, TLP_DW2);

    if (is_wide(header))
        address = address << 32 | flitsim_tlp_get(header, TLP_DW3);
    return address & ~(uint64_t)(DW_BYTES - 1);
}

unsigned flitsim_tlp_enables(const struct tlp_header *header, size_t index)
{
    if (index == 0)
        return (unsigned)flitsim_tlp_get(header, TLP_FIRST_BE);
    if ((index + 1) * DW_BYTES == flitsim_tlp_length_bytes(header))
        return (unsigned)flitsim_tlp_get(header, TLP_LAST_BE);
    return ALL_BYTES;
}

/* Making a header */

static struct tlp_header header_of(unsigned opcode, size_t dws)
{
    struct tlp_header header = { 0 };

    flitsim_tlp_set(&header, TLP_OPCODE, opcode);
    flitsim_tlp_set(&header, TLP_LENGTH, dws % 1024);
    return header;
}

static struct tlp_header request_of(unsigned opcode, uint64_t address, size_t size_bytes)
{
    uint64_t last = address + size_bytes - 1;
    size_t dws = last / DW_BYTES - address / DW_BYTES + 1;
    unsigned first_enables = ALL_BYTES << address % DW_BYTES & ALL_BYTES;
    unsigned last_enables = ALL_BYTES >> (DW_BYTES - 1 - last % DW_BYTES);
    struct tlp_header header = header_of(opcode, dws);

    assert(size_bytes > 0 && address / TLP_PAGE_BYTES == last / TLP_PAGE_BYTES);
    flitsim_tlp_set(&header, TLP_FIRST_BE, dws == 1 ? first_enables & last_enables : first_enables);
    flitsim_tlp_set(&header, TLP_LAST_BE, dws == 1 ? 0 : last_enables);
    return header;
}

struct tlp_header flitsim_tlp_memory(enum tlp_opcode kind, uint64_t address, size_t size_bytes)
{
    bool wide = address > UINT32_MAX;
    struct tlp_header header = request_of(kind | (wide ? TLP_WIDE : 0), address, size_bytes);

    if (wide)
        flitsim_tlp_set(&header, TLP_DW2, address >> 32);
    flitsim_tlp_set(&header, wide ? TLP_DW3 : TLP_DW2, (uint32_t)address & ~(DW_BYTES - 1));
    return header;
}

struct tlp_header flitsim_tlp_config(enum tlp_opcode kind, uint16_t target, unsigned offset,
                                     size_t size_bytes)
{
    struct tlp_header header = request_of(kind, offset, size_bytes);

    assert(offset % DW_BYTES + size_bytes <= DW_BYTES);
    flitsim_tlp_set(&header, TLP_TARGET, target);
    flitsim_tlp_set(&header, TLP_REGISTER, offset / DW_BYTES);
    return header;
}

struct tlp_header flitsim_tlp_message(enum message_routing routing, unsigned code,
                                      size_t payload_bytes)
{
    struct tlp_header header =
        header_of((payload_bytes > 0 ? TLP_MSG_D : TLP_MSG) | routing, payload_bytes / DW_BYTES);

    flitsim_tlp_set(&header, TLP_CODE, code);
    return header;
}

/* Byte Count and Lower Address go by the enabled bytes. A read of none counts as its first. */
static void place_read_completion(struct tlp_header *completion, const struct tlp_header *read,
                                  size_t offset)
{
    size_t length_bytes = flitsim_tlp_length_bytes(read);
    unsigned first_enables = flitsim_tlp_enables(read, 0);
    unsigned last_enables = flitsim_tlp_enables(read, length_bytes / DW_BYTES - 1);
    size_t begin = offset > 0 || first_enables == 0 ? offset : (size_t)__builtin_ctz(first_enables);
    size_t end = length_bytes - DW_BYTES + log2_u64(last_enables | 1) + 1;

    flitsim_tlp_set(completion, CPL_BYTE_COUNT, (end - begin) % TLP_MOST_PAYLOAD_BYTES);
    flitsim_tlp_set(completion, CPL_LOWER_ADDRESS, (flitsim_tlp_address(read) + begin) % 128);
}

struct tlp_header flitsim_tlp_completion(const struct tlp_header *request,
                                         enum completion_status status, size_t offset,
                                         size_t size_bytes)
{
    static const unsigned copied[] = { TLP_TC, TLP_RO, TLP_NS };
    struct tlp_header header =
        header_of(size_bytes > 0 ? TLP_CPL_D : TLP_CPL, size_bytes / DW_BYTES);

    for (size_t i = 0; i < COUNT_OF(copied); i++)
        flitsim_tlp_set(&header, copied[i], flitsim_tlp_get(request, copied[i]));
    flitsim_tlp_set(&header, CPL_STATUS, status);
    flitsim_tlp_set(&header, CPL_REQUESTER, flitsim_tlp_get(request, TLP_REQUESTER));
    flitsim_tlp_set_tag(&header, flitsim_tlp_tag(request));
    if (flitsim_tlp_kind(request) == TLP_MRD)
        place_read_completion(&header, request, offset);
    else
        flitsim_tlp_set(&header, CPL_BYTE_COUNT,
                        max_u64(size_bytes, DW_BYTES) % TLP_MOST_PAYLOAD_BYTES);
    return header;
}

size_t flitsim_tlp_answer_bytes(const struct tlp_header *request)
{
    if (flitsim_is_atomic_op(request))
        return flitsim_atomic_op_bytes(request);
    return flitsim_tlp_has_data(request) ? 0 : flitsim_tlp_length_bytes(request);
}

bool flitsim_completion_fits(const struct tlp_header *completion, const struct tlp_header *request,
                             size_t received_bytes)
{
    size_t size_bytes = flitsim_tlp_payload_bytes(completion);
    size_t wanted_bytes = flitsim_tlp_answer_bytes(request);

    if (received_bytes + size_bytes > wanted_bytes || (size_bytes > 0) != (wanted_bytes > 0))
        return false;

    struct tlp_header next =
        flitsim_tlp_completion(request, CPL_SUCCESS, received_bytes, size_bytes);

    return flitsim_tlp_get(completion, CPL_BYTE_COUNT) == flitsim_tlp_get(&next, CPL_BYTE_COUNT);
}

/* Bytes. A DW of a prefix or a header goes most significant byte first. */

static void store_dw(uint8_t *bytes, uint64_t value)
{
    flitsim_store_le32(bytes, __builtin_bswap32((uint32_t)value));
}

static uint32_t load_dw(const uint8_t *bytes)
{
    return __builtin_bswap32(flitsim_load_le32(bytes));
}

static size_t header_dws(const struct tlp_header *header)
{
    return flitsim_tlp_header_bytes(header) / DW_BYTES;
}

static size_t prefix_bytes(const uint8_t *bytes)
{
    return bytes[0] >> 5 == TLP_PREFIX_FMT ? DW_BYTES : 0;
}

size_t flitsim_tlp_pack(const struct tlp *tlp, uint8_t bytes[TLP_MOST_BYTES])
{
    const struct tlp_header *header = &tlp->header;
    size_t at = tlp->prefix != 0 ? DW_BYTES : 0;

    store_dw(bytes, tlp->prefix);
    for (unsigned dw = 0; dw < header_dws(header); dw++, at += DW_BYTES)
        store_dw(bytes + at, flitsim_tlp_get(header, FIELD(32 * dw, 32)));
    memcpy(bytes + at, tlp->payload, flitsim_tlp_payload_bytes(header));
    at += flitsim_tlp_payload_bytes(header);
    if (!flitsim_tlp_get(header, TLP_TD))
        return at;
    flitsim_store_le32(bytes + at, flitsim_tlp_ecrc(bytes, at));
    return at + DW_BYTES;
}

static const char *request_breaks(const struct tlp_header *header)
{
    size_t length_bytes = flitsim_tlp_length_bytes(header);
    enum tlp_opcode kind = flitsim_tlp_kind(header);
    size_t span_bytes = kind == TLP_CAS ? length_bytes / 2 : length_bytes; /* it has two operands */
    bool has_last = flitsim_tlp_get(header, TLP_LAST_BE) != 0;

    if (flitsim_tlp_form(header) != FORM_MEMORY) {
        if (length_bytes != DW_BYTES)
            return "a config or I/O request of more than one DW";
        if (flitsim_tlp_get(header, TLP_TC) || flitsim_tlp_get(header, TLP_RO) ||
            flitsim_tlp_get(header, TLP_NS))
            return "a config or I/O request with a traffic class or attributes";
    } else if (flitsim_tlp_address(header) % TLP_PAGE_BYTES + span_bytes > TLP_PAGE_BYTES) {
        return "a request that crosses a multiple of 4 KiB";
    }
    if (flitsim_tlp_is_atomic(header) || (kind == TLP_MRD && flitsim_tlp_get(header, TLP_TH)))
        return NULL; /* it has no byte enables, or a steering tag in their place */
    if (length_bytes == DW_BYTES)
        return has_last ? "LastBE set in a request of one DW" : NULL;
    return has_last && flitsim_tlp_get(header, TLP_FIRST_BE) != 0
               ? NULL
               : "no byte enabled in the first or last DW of a longer request";
}

const char *flitsim_tlp_unpack(const uint8_t *bytes, size_t size_bytes, struct tlp *tlp)
{
    struct tlp_header *header = &tlp->header;
    size_t at = size_bytes >= DW_BYTES ? prefix_bytes(bytes) : 0;

    tlp->prefix = at > 0 ? load_dw(bytes) : 0;
    *header = (struct tlp_header){ 0 };
    for (unsigned dw = 0; dw < header_dws(header); dw++, at += DW_BYTES) {
        if (at + DW_BYTES > size_bytes)
            return "a header that is cut short";
        flitsim_tlp_set(header, FIELD(32 * dw, 32), load_dw(bytes + at));
    }

    enum tlp_form form = flitsim_tlp_form(header);
    size_t payload_bytes = flitsim_tlp_payload_bytes(header);

    if (form == FORM_RESERVED)
        return "a reserved Fmt and Type";
    if (size_bytes != at + payload_bytes + flitsim_tlp_get(header, TLP_TD) * DW_BYTES)
        return "a size other than Fmt, Length and TD give";
    memcpy(tlp->payload, bytes + at, payload_bytes);
    return form <= FORM_CONFIG ? request_breaks(header) : NULL;
}

/* A local prefix is left out, and the two bits that may change on the way count as ones. */
uint32_t flitsim_tlp_ecrc(const uint8_t *bytes, size_t size_bytes)
{
    size_t at = prefix_bytes(bytes);
    bool end_to_end = at > 0 && (bytes[0] & 0x10) != 0;
    uint8_t first[DW_BYTES];

    store_dw(first, load_dw(bytes + at) | 1U << FIELD_LSB(TLP_TYPE) | 1U << FIELD_LSB(TLP_EP));

    uLong crc = crc32(crc32(0, bytes, end_to_end ? DW_BYTES : 0), first, DW_BYTES);

    return (uint32_t)crc32(crc, bytes + at + DW_BYTES, (uInt)(size_bytes - at - DW_BYTES));
}

bool flitsim_tlp_has_good_ecrc(const struct tlp_header *header, const uint8_t *bytes,
                               size_t size_bytes)
{
    size_t covered_bytes = size_bytes - DW_BYTES;

    return !flitsim_tlp_get(header, TLP_TD) ||
           flitsim_load_le32(bytes + covered_bytes) == flitsim_tlp_ecrc(bytes, covered_bytes);
}

uint32_t flitsim_tlp_lcrc(unsigned sequence, const uint8_t *bytes, size_t size_bytes)
{
    const uint8_t number[] = { (uint8_t)(sequence >> 8), (uint8_t)sequence };

    return (uint32_t)crc32(crc32(0, number, sizeof(number)), bytes, (uInt)size_bytes);
}
