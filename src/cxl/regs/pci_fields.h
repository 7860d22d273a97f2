/* The registers that PCIe 5.0 defines, as rows of the table in registers.h. */
#ifndef FLITSIM_CXL_REGS_PCI_FIELDS_H
#define FLITSIM_CXL_REGS_PCI_FIELDS_H

/* clang-format off */
#define PCI_REGISTER_FIELDS(X)                                                                     \
    /* The header of every function. A BAR drops the bits that its size leaves out. */             \
    X(PCI_VENDOR,                PCI,      0x00,  0, 16, HWINIT, 0xF117) /* not assigned */        \
    X(PCI_DEVICE,                PCI,      0x02,  0, 16, HWINIT, 0)                                \
    X(PCI_MEMORY_ENABLE,         PCI,      0x04,  1,  1, RW,     0)                                \
    X(PCI_BUS_MASTER,            PCI,      0x04,  2,  1, RW,     0)                                \
    X(PCI_PARITY_RESPONSE,       PCI,      0x04,  6,  1, RW,     0)                                \
    X(PCI_SERR_ENABLE,           PCI,      0x04,  8,  1, RW,     0)                                \
    X(PCI_INTX_DISABLE,          PCI,      0x04, 10,  1, RW,     0)                                \
    X(PCI_HAS_CAPABILITIES,      PCI,      0x06,  4,  1, RO,     1)                                \
    X(PCI_SIGNALED_SERR,         PCI,      0x06, 14,  1, RW1C,   0)                                \
    X(PCI_DETECTED_POISON,       PCI,      0x06, 15,  1, RW1C,   0)                                \
    X(PCI_REVISION,              PCI,      0x08,  0,  8, RO,     1)                                \
    X(PCI_CLASS,                 PCI,      0x09,  0, 24, HWINIT, 0)                                \
    X(PCI_CACHE_LINE,            PCI,      0x0C,  0,  8, RW,     0)                                \
    X(PCI_HEADER_TYPE,           PCI,      0x0E,  0,  7, HWINIT, 0)                                \
    X(PCI_MULTI_FUNCTION,        PCI,      0x0E,  7,  1, HWINIT, 0)                                \
    X(PCI_BAR0,                  PCI,      0x10,  0, 64, RW,     0)                                \
    X(PCI_FIRST_CAPABILITY,      PCI,      0x34,  0,  8, RO,     0x40)                             \
    /* The rest of a type 0 header, and of a type 1 header */                                      \
    X(ENDPOINT_BAR2,             ENDPOINT, 0x18,  0, 64, RW,     0)                                \
    X(ENDPOINT_INTERRUPT_LINE,   ENDPOINT, 0x3C,  0,  8, RW,     0)                                \
    X(BRIDGE_PRIMARY_BUS,        BRIDGE,   0x18,  0,  8, RW,     0)                                \
    X(BRIDGE_SECONDARY_BUS,      BRIDGE,   0x19,  0,  8, RW,     0)                                \
    X(BRIDGE_SUBORDINATE_BUS,    BRIDGE,   0x1A,  0,  8, RW,     0)                                \
    X(BRIDGE_MEMORY_BASE,        BRIDGE,   0x20,  4, 12, RW,     0xFFF) /* in MiB */               \
    X(BRIDGE_MEMORY_LIMIT,       BRIDGE,   0x22,  4, 12, RW,     0)                                \
    X(BRIDGE_BASE_IS_WIDE,       BRIDGE,   0x24,  0,  4, RO,     1) /* the prefetchable window */  \
    X(BRIDGE_BASE_LOW,           BRIDGE,   0x24,  4, 12, RW,     0xFFF) /* in MiB */               \
    X(BRIDGE_LIMIT_IS_WIDE,      BRIDGE,   0x26,  0,  4, RO,     1)                                \
    X(BRIDGE_LIMIT_LOW,          BRIDGE,   0x26,  4, 12, RW,     0)                                \
    X(BRIDGE_BASE_HIGH,          BRIDGE,   0x28,  0, 32, RW,     0)                                \
    X(BRIDGE_LIMIT_HIGH,         BRIDGE,   0x2C,  0, 32, RW,     0)                                \
    X(BRIDGE_SERR_ENABLE,        BRIDGE,   0x3E,  1,  1, RW,     0)                                \
    X(BRIDGE_BUS_RESET,          BRIDGE,   0x3E,  6,  1, RW,     0)                                \
    /* PCI Express. Sizes are 128 << n bytes. */                                                   \
    X(PCIE_VERSION,              PCIE,     0x02,  0,  4, RO,     2)                                \
    X(PCIE_TYPE,                 PCIE,     0x02,  4,  4, HWINIT, 0)                                \
    X(PCIE_HAS_SLOT,             PCIE,     0x02,  8,  1, HWINIT, 0)                                \
    X(PCIE_MOST_PAYLOAD,         PCIE,     0x04,  0,  3, HWINIT, 0)                                \
    X(PCIE_HAS_8_BIT_TAGS,       PCIE,     0x04,  5,  1, RO,     1)                                \
    X(PCIE_TOLERATED_L1_EXIT,    PCIE,     0x04,  9,  3, HWINIT, 0)                                \
    X(PCIE_ROLE_BASED_ERRORS,    PCIE,     0x04, 15,  1, RO,     1)                                \
    X(PCIE_HAS_FLR,              PCIE,     0x04, 28,  1, HWINIT, 0)                                \
    X(PCIE_REPORTING,            PCIE,     0x08,  0,  4, RW,     0) /* enum error_class bits */    \
    X(PCIE_RELAXED_ORDERING,     PCIE,     0x08,  4,  1, RW,     1)                                \
    X(PCIE_MAX_PAYLOAD,          PCIE,     0x08,  5,  3, RW | OF_LINK, 0)                          \
    X(PCIE_8_BIT_TAGS,           PCIE,     0x08,  8,  1, RW,     0)                                \
    X(PCIE_NO_SNOOP,             PCIE,     0x08, 11,  1, RW,     1)                                \
    X(PCIE_MAX_READ,             PCIE,     0x08, 12,  3, RW,     2)                                \
    X(PCIE_START_FLR,            PCIE,     0x08, 15,  1, TRIGGER, 0)                               \
    X(PCIE_DETECTED,             PCIE,     0x0A,  0,  4, RW1C,   0) /* enum error_class bits */    \
    X(PCIE_PENDING,              PCIE,     0x0A,  5,  1, RO,     0)                                \
    X(PCIE_MOST_SPEED,           PCIE,     0x0C,  0,  4, HWINIT, 0) /* the generation */           \
    X(PCIE_MOST_WIDTH,           PCIE,     0x0C,  4,  6, HWINIT, 0)                                \
    X(PCIE_HAS_ASPM_L1,          PCIE,     0x0C, 11,  1, RO,     1)                                \
    X(PCIE_L1_EXIT,              PCIE,     0x0C, 15,  3, RO,     7) /* no promise */               \
    X(PCIE_REPORTS_LINK,         PCIE,     0x0C, 19,  3, HWINIT, 0) /* down, active, bandwidth */  \
    X(PCIE_ASPM_IS_OPTIONAL,     PCIE,     0x0C, 22,  1, RO,     1)                                \
    X(PCIE_PORT_NUMBER,          PCIE,     0x0C, 24,  8, HWINIT, 0)                                \
    X(PCIE_ASPM_L1,              PCIE,     0x10,  1,  1, RW | OF_LINK, 0)                          \
    X(PCIE_LINK_DISABLE,         PCIE,     0x10,  4,  1, RW,     0)                                \
    X(PCIE_RETRAIN,              PCIE,     0x10,  5,  1, TRIGGER, 0)                               \
    X(PCIE_COMMON_CLOCK,         PCIE,     0x10,  6,  1, RW | OF_LINK, 0)                          \
    X(PCIE_SPEED,                PCIE,     0x12,  0,  4, RO,     0)                                \
    X(PCIE_WIDTH,                PCIE,     0x12,  4,  6, RO,     0)                                \
    X(PCIE_TRAINING,             PCIE,     0x12, 11,  1, RO,     0)                                \
    X(PCIE_LINK_ACTIVE,          PCIE,     0x12, 13,  1, RO,     0)                                \
    X(PCIE_BANDWIDTH_CHANGED,    PCIE,     0x12, 14,  1, RW1C,   0)                                \
    X(PCIE_HAS_BUTTON_AND_POWER, PCIE,     0x14,  0,  2, HWINIT, 0)                                \
    X(PCIE_HAS_HOT_PLUG,         PCIE,     0x14,  5,  2, HWINIT, 0) /* by surprise too */          \
    X(PCIE_NO_COMMAND_COMPLETED, PCIE,     0x14, 18,  1, HWINIT, 0)                                \
    X(PCIE_SLOT_NUMBER,          PCIE,     0x14, 19, 13, HWINIT, 0)                                \
    X(PCIE_WATCH_BUTTON,         PCIE,     0x18,  0,  1, RW,     0)                                \
    X(PCIE_WATCH_PRESENCE,       PCIE,     0x18,  3,  1, RW,     0)                                \
    X(PCIE_SLOT_INTERRUPTS,      PCIE,     0x18,  5,  1, RW,     0)                                \
    X(PCIE_POWER_OFF,            PCIE,     0x18, 10,  1, RW,     0)                                \
    X(PCIE_WATCH_LINK,           PCIE,     0x18, 12,  1, RW,     0)                                \
    X(PCIE_BUTTON_PRESSED,       PCIE,     0x1A,  0,  1, RW1C,   0)                                \
    X(PCIE_PRESENCE_CHANGED,     PCIE,     0x1A,  3,  1, RW1C,   0)                                \
    X(PCIE_PRESENT,              PCIE,     0x1A,  6,  1, HWINIT, 0)                                \
    X(PCIE_LINK_CHANGED,         PCIE,     0x1A,  8,  1, RW1C,   0)                                \
    X(PCIE_TIMEOUT_RANGES,       PCIE,     0x24,  0,  4, RO,     0xF)                              \
    X(PCIE_TIMEOUT_IS_OPTIONAL,  PCIE,     0x24,  4,  1, RO,     1)                                \
    X(PCIE_ROUTES_ATOMICS,       PCIE,     0x24,  6,  1, HWINIT, 0)                                \
    X(PCIE_COMPLETES_ATOMICS,    PCIE,     0x24,  7,  2, HWINIT, 0) /* of 32 and 64 bits */        \
    X(PCIE_ECHOES_10_BIT_TAGS,   PCIE,     0x24, 16,  1, RO,     1)                                \
    X(PCIE_HAS_10_BIT_TAGS,      PCIE,     0x24, 17,  1, RO,     1)                                \
    X(PCIE_TIMEOUT,              PCIE,     0x28,  0,  4, RW,     0)                                \
    X(PCIE_TIMEOUT_DISABLE,      PCIE,     0x28,  4,  1, RW,     0)                                \
    X(PCIE_REQUESTS_ATOMICS,     PCIE,     0x28,  6,  1, RW,     0)                                \
    X(PCIE_10_BIT_TAGS,          PCIE,     0x28, 12,  1, RW,     0)                                \
    X(PCIE_SPEEDS,               PCIE,     0x2C,  1,  7, HWINIT, 0)                                \
    X(PCIE_DETECTS_RETIMERS,     PCIE,     0x2C, 23,  2, RO,     3)                                \
    X(PCIE_TARGET_SPEED,         PCIE,     0x30,  0,  4, HWINIT, 0)                                \
    X(PCIE_RETIMERS,             PCIE,     0x32,  6,  2, RO,     0) /* a bit for each */           \
    /* Power management */                                                                         \
    X(POWER_VERSION,             POWER,    0x02,  0,  3, RO,     3)                                \
    X(POWER_STATE,               POWER,    0x04,  0,  2, RW,     0) /* D0, or 3 for D3hot */       \
    X(POWER_NO_SOFT_RESET,       POWER,    0x04,  3,  1, RO,     1)                                \
    /* MSI-X, an entry of its table, and its pending bits */                                       \
    X(MSIX_LAST_VECTOR,          MSIX,     0x02,  0, 11, RO,     MSIX_VECTORS - 1)                 \
    X(MSIX_MASK_ALL,             MSIX,     0x02, 14,  1, RW,     0)                                \
    X(MSIX_ENABLE,               MSIX,     0x02, 15,  1, RW,     0)                                \
    X(MSIX_TABLE_PLACE,          MSIX,     0x04,  0, 32, RO,     VECTOR_TABLE_OFFSET)              \
    X(MSIX_PENDING_PLACE,        MSIX,     0x08,  0, 32, RO,     PENDING_BITS_OFFSET)              \
    X(VECTOR_DW_ADDRESS,         VECTOR,   0x00,  2, 62, RW,     0)                                \
    X(VECTOR_DATA,               VECTOR,   0x08,  0, 32, RW,     0)                                \
    X(VECTOR_MASK,               VECTOR,   0x0C,  0,  1, RW,     1)                                \
    X(PENDING_VECTORS,           PENDING,  0x00,  0, 16, RO,     0)                                \
    /* Advanced Error Reporting. A bit stands for an enum io_error. */                             \
    X(AER_UE_STATUS,             AER,      0x04,  0, 32, RW1CS,  0)                                \
    X(AER_UE_MASK_LINK,          AER,      0x08,  4,  2, RWS,    0)                                \
    X(AER_UE_MASK_TLP,           AER,      0x08, 12,  9, RWS,    0)                                \
    X(AER_UE_MASK_INTERNAL,      AER,      0x08, 22,  1, RWS,    1)                                \
    X(AER_FATAL_LINK,            AER,      0x0C,  4,  2, RWS,    3)                                \
    X(AER_FATAL_TLP,             AER,      0x0C, 12,  9, RWS,    0x62) /* bits 13, 17 and 18 */    \
    X(AER_FATAL_INTERNAL,        AER,      0x0C, 22,  1, RWS,    1)                                \
    X(AER_CE_STATUS,             AER,      0x10,  0, 32, RW1CS,  0)                                \
    X(AER_CE_MASK_RECEIVER,      AER,      0x14,  0,  1, RWS,    0)                                \
    X(AER_CE_MASK_LINK,          AER,      0x14,  6,  3, RWS,    0)                                \
    X(AER_CE_MASK_TIMEOUT,       AER,      0x14, 12,  1, RWS,    0)                                \
    X(AER_CE_MASK_ADVISORY,      AER,      0x14, 13,  1, RWS,    1)                                \
    X(AER_CE_MASK_INTERNAL,      AER,      0x14, 14,  1, RWS,    1)                                \
    X(AER_FIRST_ERROR,           AER,      0x18,  0,  5, ROS,    0)                                \
    X(AER_HEADER_LOW,            AER,      0x1C,  0, 64, ROS,    0)                                \
    X(AER_HEADER_HIGH,           AER,      0x24,  0, 64, ROS,    0)                                \
    X(AER_ROOT_REPORTING,        AER,      0x2C,  0,  3, RW,     0) /* enum error_class bits */    \
    X(AER_ROOT_CE,               AER,      0x30,  0,  1, RW1CS,  0)                                \
    X(AER_ROOT_MORE_CE,          AER,      0x30,  1,  1, RW1CS,  0)                                \
    X(AER_ROOT_UE,               AER,      0x30,  2,  1, RW1CS,  0)                                \
    X(AER_ROOT_MORE_UE,          AER,      0x30,  3,  1, RW1CS,  0)                                \
    X(AER_ROOT_FIRST_FATAL,      AER,      0x30,  4,  1, RW1CS,  0)                                \
    X(AER_ROOT_NONFATAL,         AER,      0x30,  5,  1, RW1CS,  0)                                \
    X(AER_ROOT_FATAL,            AER,      0x30,  6,  1, RW1CS,  0)                                \
    X(AER_CE_SOURCE,             AER,      0x34,  0, 16, ROS,    0)                                \
    X(AER_UE_SOURCE,             AER,      0x36,  0, 16, ROS,    0)                                \
    /* Device Serial Number, and Address Translation Services */                                   \
    X(SERIAL_NUMBER,             SERIAL,   0x04,  0, 64, HWINIT, 0)                                \
    X(ATSCAP_PAGE_ALIGNED,       ATSCAP,   0x04,  5,  1, RO,     1)                                \
    X(ATSCAP_SMALLEST_UNIT,      ATSCAP,   0x06,  0,  5, RW,     0)                                \
    X(ATSCAP_ENABLE,             ATSCAP,   0x06, 15,  1, RW,     0)                                \
    /* Data Object Exchange */                                                                     \
    X(DOE_ABORT,                 DOE,      0x08,  0,  1, TRIGGER, 0)                               \
    X(DOE_GO,                    DOE,      0x08, 31,  1, TRIGGER, 0)                               \
    X(DOE_BUSY,                  DOE,      0x0C,  0,  1, RO,     0)                                \
    X(DOE_ERROR,                 DOE,      0x0C,  2,  1, RO,     0)                                \
    X(DOE_READY,                 DOE,      0x0C, 31,  1, RO,     0)                                \
    X(DOE_WRITE_PORT,            DOE,      0x10,  0, 32, TRIGGER, 0)                               \
    X(DOE_READ_PORT,             DOE,      0x14,  0, 32, RO,     0) /* any write moves it on */
/* clang-format on */

#endif
