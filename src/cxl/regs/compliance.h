/* How software asks a device to test itself: the values of the test registers (CXL 2.0 section
 * 14.16.2), and the objects of the compliance DOE (14.16.4). */
#ifndef FLITSIM_CXL_REGS_COMPLIANCE_H
#define FLITSIM_CXL_REGS_COMPLIANCE_H

#include "cxl/regs/doe.h"

#define TEST_SPACE_BYTES 256U /* that TESTCAP_BASE decodes */

enum test_algorithm {
    ALGORITHM_NONE = 0,
    ALGORITHM_1A = 1, /* write streaming */
    ALGORITHM_1B = 2, /* the same, with bogus writes */
    ALGORITHM_2 = 4,  /* producer and consumer */
};

enum test_protocol {
    TEST_ON_PCIE = 0,
    TEST_ON_IO = 1,
    TEST_ON_CACHE = 2,
    TEST_ON_BOTH = 4,
};

enum test_write {
    WRITE_BY_ITOM_WR, /* a clean line goes by CleanEvict */
    WRITE_BY_MEM_WR,  /* a clean line goes by CleanEvictNoData */
    WRITE_BY_DIRTY_EVICT,
    WRITE_BY_WO_WR_INV,
    WRITE_BY_WO_WR_INV_F,
    WRITE_BY_WR_INV,
    WRITE_BY_CL_FLUSH,
    WRITE_BY_ANY,
};

enum test_own {
    OWN_BY_RD_OWN = 0,
    OWN_BY_RD_ANY = 1,
    OWN_BY_RD_OWN_NO_DATA = 2,
    OWN_BY_ANY = 4,
};

enum test_verify {
    VERIFY_BY_RD_CURR = 0,
    VERIFY_BY_RD_SHARED = 1,
    VERIFY_BY_RD_OWN = 2,
    VERIFY_BY_RD_ANY = 4,
};

/* Of TEST_EVENT. The specification leaves the codes to the vendor. */
enum test_event {
    COUNT_CLOCK_TICKS,
    COUNT_ACCESSES, /* of the engine, by the enum counted_access bits of TEST_SUB_EVENTS */
    COUNT_LOOPS,
};

enum counted_access {
    COUNTED_WRITE = 1,
    COUNTED_READ = 2,
    COUNTED_FAILURE = 4, /* either of those, if it failed */
};

#define TEST_TICK_PS NS

/* The DOE */

enum compliance_code {
    COMPLY_CAPABILITIES,
    COMPLY_STATUS,
    COMPLY_HALT,
    COMPLY_STREAM,
    COMPLY_PRODUCE,
    COMPLY_BOGUS_WRITES,
    COMPLY_POISON,
    COMPLY_CRC,
    COMPLY_FLOW_CONTROL,
    COMPLY_FLUSH_CACHE,
    COMPLY_DELAY_MAC,
    COMPLY_UNEXPECTED_MAC,
    COMPLY_VIRAL,
    COMPLY_INJECT_ALMP,
    COMPLY_IGNORE_ALMPS,
    COMPLY_FLIP_BIT,
    COMPLIANCE_CODES,
};

enum compliance_status {
    COMPLY_SUCCESS,
    COMPLY_NOT_AUTHORISED,
    COMPLY_UNKNOWN_FAILURE,
    COMPLY_UNSUPPORTED,
    COMPLY_INTERNAL_ERROR,
    COMPLY_BUSY,
    COMPLY_NOT_INITIALISED,
};

/* The first argument of COMPLY_POISON and COMPLY_VIRAL. */
enum injected_protocol {
    INJECT_ON_IO,
    INJECT_ON_CACHE,
    INJECT_ON_MEM,
};

/* That of COMPLY_UNEXPECTED_MAC. */
enum mac_injection {
    INSERT_MAC = 1,
    DELETE_MAC = 2,
};

#define MAC_OF_CACHEMEM 1U /* the second of that and of COMPLY_DELAY_MAC */

#define DOE_BYTES(offset, size) FIELD(8 * (offset), 8 * (size))

enum compliance_field {
    COMPLY_CODE = DOE_BYTES(0x08, 1),
    COMPLY_VERSION = DOE_BYTES(0x09, 1),

    /* The arguments of the short requests. */
    COMPLY_FIRST = DOE_BYTES(0x0C, 1),
    COMPLY_SECOND = DOE_BYTES(0x0D, 1),
    COMPLY_THIRD = DOE_BYTES(0x0E, 1),

    STREAM_PROTOCOL = DOE_BYTES(0x0C, 1),
    STREAM_VIRTUAL = DOE_BYTES(0x0D, 1),
    STREAM_SELF_CHECK = DOE_BYTES(0x0E, 1),
    STREAM_VERIFY_BY = DOE_BYTES(0x0F, 1),
    STREAM_STEPS = DOE_BYTES(0x10, 1),
    STREAM_SETS = DOE_BYTES(0x11, 1),
    STREAM_LOOPS = DOE_BYTES(0x12, 1),
    STREAM_START = DOE_BYTES(0x14, 8),
    STREAM_WRITE_BACK = DOE_BYTES(0x24, 8),
    STREAM_BYTE_MASK = DOE_BYTES(0x2C, 8),
    STREAM_STRIDE = DOE_BYTES(0x34, 4),
    STREAM_SET_OFFSET = DOE_BYTES(0x38, 4),
    STREAM_PATTERN = DOE_BYTES(0x3C, 4),

    PRODUCE_PROTOCOL = DOE_BYTES(0x0C, 1),
    PRODUCE_STEPS = DOE_BYTES(0x0D, 1),
    PRODUCE_ITERATIONS = DOE_BYTES(0x0E, 1),
    PRODUCE_LOOPS = DOE_BYTES(0x0F, 1),
    PRODUCE_WRITE_BY = DOE_BYTES(0x10, 1),
    PRODUCE_START = DOE_BYTES(0x14, 8),
    PRODUCE_BYTE_MASK = DOE_BYTES(0x1C, 8),
    PRODUCE_STRIDE = DOE_BYTES(0x24, 4),
    PRODUCE_SET_OFFSET = DOE_BYTES(0x28, 4),
    PRODUCE_PATTERN = DOE_BYTES(0x2C, 4),

    BOGUS_COUNT = DOE_BYTES(0x0C, 1),
    BOGUS_PATTERN = DOE_BYTES(0x0E, 4),

    /* Of a response. */
    COMPLY_PACKAGE_BYTES = DOE_BYTES(0x0A, 1),
    COMPLY_RESULT = DOE_BYTES(0x0B, 1),
    COMPLY_AVAILABLE = DOE_BYTES(0x0C, 8), /* a bit for each code */
    COMPLY_ENABLED = DOE_BYTES(0x14, 8),

    /* That to COMPLY_STATUS has no result. Its table gives the first of these four bytes, but room
     * for three, which is what the DVSEC's capabilities need. */
    COMPLY_ABILITIES = DOE_BYTES(0x0B, 3),
    COMPLY_CACHE_SIZE = DOE_BYTES(0x0E, 2),
    COMPLY_CACHE_UNIT = DOE_BYTES(0x10, 1),
};

/* With the header. */
static inline unsigned flitsim_compliance_request_dws(uint64_t code)
{
    switch (code) {
    case COMPLY_STREAM:
        return 17;
    case COMPLY_PRODUCE:
        return 12;
    case COMPLY_BOGUS_WRITES:
        return 5;
    default:
        return code <= COMPLY_HALT ? 3 : 4;
    }
}

#endif
