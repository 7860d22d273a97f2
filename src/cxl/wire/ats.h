/* The packets of Address Translation Services, with CXL's two bits (CXL 2.0 section 3.1.4).
 * Not modelled: page requests, PASIDs, and more than one translation in a request. */
#ifndef FLITSIM_CXL_WIRE_ATS_H
#define FLITSIM_CXL_WIRE_ATS_H

#include "cxl/wire/tlp.h"

#define ATS_LEAST_PAGE_SHIFT 12U
#define ATS_ENTRY_BYTES 8U /* of a translation, and of the range in an Invalidate Request */
#define ATS_ITAGS 32U
#define ATS_COMPLETION_COUNT FIELD(64, 3) /* in the header of an Invalidate Completion */

/* The low bits of a translation. */
enum translation_flag {
    ATS_READ = 1 << 0,
    ATS_WRITE = 1 << 1,
    ATS_IO_ONLY = 1 << 9, /* CXL.cache may not be used for the page */
    ATS_LARGE = 1 << 11,  /* the lowest zero of the address gives the size */
};

/* A page as a translation or an Invalidate Request has it. */
struct ats_page {
    uint64_t address; /* a multiple of its size */
    unsigned shift;   /* 12 to 64 */
    unsigned flags;   /* of a translation, but for ATS_LARGE; none if there is no such page */
};

void flitsim_ats_pack(struct ats_page page, uint8_t bytes[ATS_ENTRY_BYTES]);
struct ats_page flitsim_ats_unpack(const uint8_t bytes[ATS_ENTRY_BYTES]);

static inline bool flitsim_ats_overlap(struct ats_page a, struct ats_page b)
{
    unsigned shift = a.shift > b.shift ? a.shift : b.shift;

    return shift == 64 || (a.address ^ b.address) >> shift == 0;
}

/* `by_cxl` tells the host that the function heeds ATS_IO_ONLY. */
struct tlp_header flitsim_ats_request(uint64_t address, bool by_cxl);

static inline bool flitsim_is_ats_request(const struct tlp_header *header)
{
    return flitsim_tlp_kind(header) == TLP_MRD &&
           flitsim_tlp_get(header, TLP_AT) == AT_TRANSLATION_REQUEST;
}

/* Its payload is the range. */
struct tlp_header flitsim_ats_invalidate(uint16_t device, unsigned itag);
struct tlp_header flitsim_ats_invalidated(uint16_t host, unsigned itag);

#endif
