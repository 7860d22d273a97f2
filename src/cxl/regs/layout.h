/* Where a function's blocks of registers lie, and the lists by which software finds them. */
#ifndef FLITSIM_CXL_REGS_LAYOUT_H
#define FLITSIM_CXL_REGS_LAYOUT_H

#include "cxl/regs/registers.h"

#define CONFIG_SPACE_BYTES 4096U
#define RCRB_BYTES 4096U /* of each port; the host's comes first */
#define COMPONENT_SPACE_BYTES 0x10000U
#define FIRST_EXTENDED_OFFSET 0x100U
#define CACHEMEM_OFFSET 0x1000U   /* in the component registers */
#define ARBMUX_OFFSET 0xE180U     /* likewise */
#define INJECT_OFFSET 0x2000U     /* likewise, where they are left to the vendor */
#define MLD_DVSEC_OFFSET 0x2B0U   /* in config space */
#define MBOX_PAYLOAD_OFFSET 0x20U /* in the mailbox */
#define DEVICE_ENTRY_BYTES 0x10U  /* of the array that heads the device registers */
#define LOCATOR_ENTRY_BYTES 8U
#define BAR_FLAG_BITS UINT64_C(0xF)

/* A bit for each DW of the PCIe capability that is about the link. */
#define PCIE_LINK_DWS (1U << 0x0C / 4 | 1U << 0x10 / 4 | 1U << 0x2C / 4 | 1U << 0x30 / 4)

#define DVSEC_CAPABILITY_ID 0x23U
#define CXL_DVSEC_VENDOR 0x1E98U

/* The headers of the lists. */
enum list_field {
    CAPABILITY_ID = FIELD(0, 8),
    CAPABILITY_NEXT = FIELD(8, 8),

    /* Of an extended capability and of an entry at CACHEMEM_OFFSET; but a device's is 8 bits. */
    LISTED_ID = FIELD(0, 16),
    LISTED_VERSION = FIELD(16, 4),
    LISTED_OFFSET = FIELD(20, 12), /* of the next capability; of the entry's block */

    /* From a DVSEC's second DW on. */
    DVSEC_VENDOR = FIELD(0, 16),
    DVSEC_REVISION = FIELD(16, 4),
    DVSEC_LENGTH = FIELD(20, 12),
    DVSEC_ID = FIELD(32, 16),

    CACHEMEM_VERSION = FIELD(20, 4),
    CACHEMEM_COUNT = FIELD(24, 8),

    DEVICE_ARRAY_COUNT = FIELD(32, 16),
    DEVICE_ENTRY_OFFSET = FIELD(32, 32),
    DEVICE_ENTRY_LENGTH = FIELD(64, 32),
};

enum reg_space {
    SPACE_CONFIG,
    SPACE_RCRB,
    SPACE_COMPONENT,
    SPACE_BAR0, /* from DEVICE_REGISTERS_OFFSET on */
    SPACE_TEST, /* at TESTCAP_BASE */
};

/* What decides which blocks a function has. */
enum trait {
    TRAIT_ROOT = 1,
    TRAIT_CXL = 2,
    TRAIT_2_0 = 4,
    TRAIT_RESTRICTED = 8, /* its link has trained as CXL 1.1 */
    TRAIT_DECODER = 16,
    TRAIT_MAILBOX = 32,
    TRAIT_ATS = 64,
    TRAIT_IDE = 128,
    TRAIT_BRIDGE = 256,      /* a root port, or a port of a switch */
    TRAIT_FACES_DOWN = 512,  /* a root port, or a downstream port */
    TRAIT_INTERRUPTS = 1024, /* a device, or a downstream port */
    TRAIT_MLD = 2048,        /* the fabric manager's logical device */
    TRAIT_TESTS = 4096,      /* a CXL device that is not a logical one (CXL 2.0 table 124) */
};

/* A DW of a block. */
struct reg_spot {
    enum reg_block block; /* REG_BLOCK_COUNT where there is none */
    unsigned offset;      /* in the mailbox, it may be one of the payload */
};

struct reg_spot flitsim_layout_spot(unsigned traits, enum reg_space space, unsigned offset);

/* What the lists add to the DW at an offset. */
uint32_t flitsim_layout_list_bits(unsigned traits, enum reg_space space, unsigned offset);

#endif
