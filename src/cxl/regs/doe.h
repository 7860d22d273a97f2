/* The objects of Data Object Exchange, and the Coherent Device Attribute Table that CXL's table
 * access reads (CXL 2.0 section 8.1.11). */
#ifndef FLITSIM_CXL_REGS_DOE_H
#define FLITSIM_CXL_REGS_DOE_H

#include "base/bits.h"

#define DOE_MOST_DWS 32U
#define DOE_HEADER_DWS 2U

#define DOE_PCI_VENDOR 1U
#define DOE_DISCOVERY 0U    /* a type of that vendor */
#define DOE_COMPLIANCE 0U   /* a type of CXL's */
#define DOE_TABLE_ACCESS 2U /* likewise */
#define DOE_LAST_HANDLE 0xFFFFU

#define CDAT_HEADER_BYTES 16U
#define CDAT_LONG_ENTRY_BYTES 24U /* of DSMAS and DSLBIS */
#define CDAT_MOST_BYTES 512U

/* Bit 32n + k is bit k of DW n. */
struct doe_object {
    uint64_t bits[DOE_MOST_DWS / 2];
};

#define DOE_DW(index) FIELD(32 * (index), 32U)

enum doe_field {
    DOE_VENDOR = FIELD(0, 16),
    DOE_TYPE = FIELD(16, 8),
    DOE_LENGTH = FIELD(32, 18), /* in DWs, with the header */

    DISCOVERY_INDEX = FIELD(64, 8), /* of a request */
    DISCOVERY_VENDOR = FIELD(64, 16),
    DISCOVERY_TYPE = FIELD(80, 8),
    DISCOVERY_NEXT = FIELD(88, 8),

    TABLE_CODE = FIELD(64, 8),    /* 0 reads an entry */
    TABLE_TYPE = FIELD(72, 8),    /* 0 is CDAT */
    TABLE_HANDLE = FIELD(80, 16), /* in a response, the next */
};

#define TABLE_ENTRY_DW 3U

enum cdat_type {
    CDAT_DSMAS = 0,  /* a range of memory */
    CDAT_DSLBIS = 1, /* one of its latencies or bandwidths */
    CDAT_DSIS = 3,   /* an initiator */
};

enum dslbis_kind {
    DSLBIS_READ_LATENCY = 1, /* in ps */
    DSLBIS_WRITE_LATENCY = 2,
    DSLBIS_READ_BANDWIDTH = 4, /* in MB/s */
    DSLBIS_WRITE_BANDWIDTH = 5,
};

enum cdat_field {
    CDAT_LENGTH = FIELD(0, 32),
    CDAT_REVISION = FIELD(32, 8),
    CDAT_CHECKSUM = FIELD(40, 8),

    CDAT_ENTRY_TYPE = FIELD(0, 8),
    CDAT_ENTRY_LENGTH = FIELD(16, 16),
    CDAT_RANGE_HANDLE = FIELD(32, 8), /* of DSMAS and DSLBIS */

    DSMAS_NON_VOLATILE = FIELD(42, 1),
    DSMAS_BASE = FIELD(64, 64),
    DSMAS_LENGTH = FIELD(128, 64),

    DSLBIS_KIND = FIELD(48, 8),
    DSLBIS_UNIT = FIELD(64, 64),
    DSLBIS_VALUE = FIELD(128, 16),

    DSIS_HAS_MEMORY = FIELD(32, 1),
};

#endif
