#include "cxl/wire/ats.h"

#define BY_CXL (1U << 3) /* in the last DW of a request's address */

void flitsim_ats_pack(struct ats_page page, uint8_t bytes[ATS_ENTRY_BYTES])
{
    uint64_t entry = page.address | page.flags;

    if (page.shift > ATS_LEAST_PAGE_SHIFT)
        entry |= ATS_LARGE | (flitsim_ones(page.shift - 1) & ~flitsim_ones(ATS_LEAST_PAGE_SHIFT));
    flitsim_store_le64(bytes, __builtin_bswap64(entry));
}

struct ats_page flitsim_ats_unpack(const uint8_t bytes[ATS_ENTRY_BYTES])
{
    uint64_t entry = __builtin_bswap64(flitsim_load_le64(bytes));
    unsigned shift = ATS_LEAST_PAGE_SHIFT;

    if (entry & ATS_LARGE)
        for (shift++; shift < 64 && entry >> (shift - 1) & 1;)
            shift++;
    return (struct ats_page){ entry & ~flitsim_ones(shift), shift, entry % ATS_LARGE };
}

struct tlp_header flitsim_ats_request(uint64_t address, bool by_cxl)
{
    uint64_t page = address & ~flitsim_ones(ATS_LEAST_PAGE_SHIFT);
    struct tlp_header header =
        flitsim_tlp_memory(TLP_MRD, page | (by_cxl ? BY_CXL : 0), ATS_ENTRY_BYTES);

    flitsim_tlp_set(&header, TLP_AT, AT_TRANSLATION_REQUEST);
    return header;
}

struct tlp_header flitsim_ats_invalidate(uint16_t device, unsigned itag)
{
    struct tlp_header header = flitsim_tlp_message(ROUTE_BY_ID, MSG_INVALIDATE, ATS_ENTRY_BYTES);

    flitsim_tlp_set(&header, TLP_TARGET, device);
    flitsim_tlp_set(&header, TLP_TAG, itag);
    return header;
}

/* With one traffic class there is one completion for each request. */
struct tlp_header flitsim_ats_invalidated(uint16_t host, unsigned itag)
{
    struct tlp_header header = flitsim_tlp_message(ROUTE_BY_ID, MSG_INVALIDATED, 0);

    flitsim_tlp_set(&header, ATS_COMPLETION_COUNT, 1);
    flitsim_tlp_set(&header, TLP_TARGET, host);
    flitsim_tlp_set(&header, TLP_DW3, UINT64_C(1) << itag);
    return header;
}
