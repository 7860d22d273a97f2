/* The registers that CXL 2.0 adds, as rows of the table in registers.h. Bases and sizes of memory
 * count 256 MiB. */
#ifndef FLITSIM_CXL_REGS_CXL_FIELDS_H
#define FLITSIM_CXL_REGS_CXL_FIELDS_H

/* clang-format off */
#define CXL_REGISTER_FIELDS(X)                                                                     \
    /* 8.1.3, the DVSEC for CXL devices. Its second range is not in use. */                        \
    X(CXLDEV_HAS_CACHE,          CXLDEV,   0x0A,  0,  1, HWINIT, 0)                                \
    X(CXLDEV_HAS_IO,             CXLDEV,   0x0A,  1,  1, RO,     1)                                \
    X(CXLDEV_HAS_MEM,            CXLDEV,   0x0A,  2,  1, HWINIT, 0)                                \
    X(CXLDEV_INITIALISES_MEM,    CXLDEV,   0x0A,  3,  1, HWINIT, 0)                                \
    X(CXLDEV_RANGES,             CXLDEV,   0x0A,  4,  2, HWINIT, 0)                                \
    X(CXLDEV_HAS_WRITE_BACK,     CXLDEV,   0x0A,  6,  1, HWINIT, 0)                                \
    X(CXLDEV_HAS_RESET,          CXLDEV,   0x0A,  7,  1, HWINIT, 0)                                \
    X(CXLDEV_RESET_TIMEOUT,      CXLDEV,   0x0A,  8,  3, HWINIT, 0) /* 10 ms x 10^n */             \
    X(CXLDEV_CAN_CLEAR,          CXLDEV,   0x0A, 11,  1, HWINIT, 0)                                \
    X(CXLDEV_IS_LD,              CXLDEV,   0x0A, 13,  1, HWINIT, 0)                                \
    X(CXLDEV_HAS_VIRAL,          CXLDEV,   0x0A, 14,  1, RO,     1)                                \
    X(CXLDEV_REPORTS_PM_INIT,    CXLDEV,   0x0A, 15,  1, HWINIT, 0)                                \
    X(CXLDEV_CACHE_ENABLE,       CXLDEV,   0x0C,  0,  1, RWL,    0)                                \
    X(CXLDEV_IO_ENABLE,          CXLDEV,   0x0C,  1,  1, RO,     1)                                \
    X(CXLDEV_MEM_ENABLE,         CXLDEV,   0x0C,  2,  1, RWL,    0)                                \
    X(CXLDEV_FILTER_COVERAGE,    CXLDEV,   0x0C,  3,  5, RWL,    0)                                \
    X(CXLDEV_FILTER_GRANULE,     CXLDEV,   0x0C,  8,  3, RWL,    0)                                \
    X(CXLDEV_NO_CLEAN_EVICTS,    CXLDEV,   0x0C, 11,  1, RWL,    0)                                \
    X(CXLDEV_VIRAL_ENABLE,       CXLDEV,   0x0C, 14,  1, RWL,    0)                                \
    X(CXLDEV_VIRAL,              CXLDEV,   0x0E, 14,  1, RW1CS,  0)                                \
    X(CXLDEV_DISABLE_CACHING,    CXLDEV,   0x10,  0,  1, RW,     0)                                \
    X(CXLDEV_START_WRITE_BACK,   CXLDEV,   0x10,  1,  1, TRIGGER, 0)                               \
    X(CXLDEV_START_RESET,        CXLDEV,   0x10,  2,  1, TRIGGER, 0)                               \
    X(CXLDEV_CLEAR_ON_RESET,     CXLDEV,   0x10,  3,  1, RW,     0)                                \
    X(CXLDEV_CACHE_INVALID,      CXLDEV,   0x12,  0,  1, RO,     0)                                \
    X(CXLDEV_RESET_DONE,         CXLDEV,   0x12,  1,  1, RO,     0)                                \
    X(CXLDEV_RESET_ERROR,        CXLDEV,   0x12,  2,  1, RO,     0)                                \
    X(CXLDEV_PM_INIT_DONE,       CXLDEV,   0x12, 15,  1, RO | OF_LINK, 0)                          \
    X(CXLDEV_LOCK,               CXLDEV,   0x14,  0,  1, RWL,    0)                                \
    X(CXLDEV_CACHE_UNIT,         CXLDEV,   0x16,  0,  4, HWINIT, 0) /* 1: 64 KiB, 2: 1 MiB */      \
    X(CXLDEV_CACHE_SIZE,         CXLDEV,   0x16,  8,  8, HWINIT, 0)                                \
    X(CXLDEV_SIZE_HIGH,          CXLDEV,   0x18,  0, 32, HWINIT, 0)                                \
    X(CXLDEV_RANGE_VALID,        CXLDEV,   0x1C,  0,  1, HWINIT, 0)                                \
    X(CXLDEV_RANGE_ACTIVE,       CXLDEV,   0x1C,  1,  1, RO,     0)                                \
    X(CXLDEV_MEDIA,              CXLDEV,   0x1C,  2,  3, HWINIT, 0) /* 1: non-volatile */          \
    X(CXLDEV_SIZE_LOW,           CXLDEV,   0x1C, 28,  4, HWINIT, 0)                                \
    X(CXLDEV_BASE_HIGH,          CXLDEV,   0x20,  0, 32, RWL,    0)                                \
    X(CXLDEV_BASE_LOW,           CXLDEV,   0x24, 28,  4, RWL,    0)                                \
    /* 8.1.5, the extensions for ports */                                                          \
    X(CXLPORT_PM_INIT_DONE,      CXLPORT,  0x0A,  0,  1, RO,     0)                                \
    X(CXLPORT_VIRAL,             CXLPORT,  0x0A, 14,  1, RW1CS,  0)                                \
    X(CXLPORT_UNMASK_RESET,      CXLPORT,  0x0C,  0,  1, RW,     0)                                \
    X(CXLPORT_UNMASK_DISABLE,    CXLPORT,  0x0C,  1,  1, RW,     0)                                \
    X(CXLPORT_VIRAL_ENABLE,      CXLPORT,  0x0C, 14,  1, RW,     0)                                \
    X(CXLPORT_RCRB_ENABLE,       CXLPORT,  0x20,  0,  1, RW,     0)                                \
    X(CXLPORT_RCRB_BASE,         CXLPORT,  0x20, 13, 51, RW,     0) /* in 8 KiB */                 \
    /* 8.1.6 and 8.1.7, Global Persistent Flush. A time is base x 10^scale us. */                  \
    X(PORTGPF_PHASE1_BASE,       PORTGPF,  0x0C,  0,  4, RW,     0)                                \
    X(PORTGPF_PHASE1_SCALE,      PORTGPF,  0x0C,  8,  4, RW,     0)                                \
    X(PORTGPF_PHASE2_BASE,       PORTGPF,  0x0E,  0,  4, RW,     0)                                \
    X(PORTGPF_PHASE2_SCALE,      PORTGPF,  0x0E,  8,  4, RW,     0)                                \
    X(DEVGPF_PHASE2_BASE,        DEVGPF,   0x0A,  0,  4, HWINIT, 0)                                \
    X(DEVGPF_PHASE2_SCALE,       DEVGPF,   0x0A,  8,  4, HWINIT, 0)                                \
    X(DEVGPF_PHASE2_POWER,       DEVGPF,   0x0C,  0, 32, HWINIT, 0)                                \
    /* 8.2.1.3, the Flex Bus port. Each mode is made of enum flex_bus_mode bits. */                \
    X(FLEXBUS_ABLE,              FLEXBUS,  0x0A,  0,  7, HWINIT, 0)                                \
    X(FLEXBUS_OFFERED,           FLEXBUS,  0x0C,  0,  7, HWINIT, 0)                                \
    X(FLEXBUS_RETIMERS,          FLEXBUS,  0x0C,  8,  2, RO,     0) /* a bit for each */           \
    X(FLEXBUS_MODE,              FLEXBUS,  0x0E,  0,  7, RO,     0)                                \
    X(FLEXBUS_ID_CORRECTED,      FLEXBUS,  0x0E,  8,  1, RW1CS,  0)                                \
    X(FLEXBUS_ID_UNCORRECTABLE,  FLEXBUS,  0x0E,  9,  1, RW1CS,  0)                                \
    X(FLEXBUS_ID_UNEXPECTED,     FLEXBUS,  0x0E, 10,  1, RW1CS,  0)                                \
    X(FLEXBUS_RETIMER_MISMATCH,  FLEXBUS,  0x0E, 11,  1, RW1CS,  0)                                \
    X(FLEXBUS_PHASE2_MISMATCH,   FLEXBUS,  0x0E, 12,  1, RW1CS,  0)                                \
    X(FLEXBUS_RECEIVED,          FLEXBUS,  0x10,  0, 24, RO,     0)                                \
    /* 8.1.9, an entry of the register locator, and a second */                                    \
    X(LOCATOR_BAR,               LOCATOR,  0x0C,  0,  3, RO,     0)                                \
    X(LOCATOR_KIND,              LOCATOR,  0x0C,  8,  8, HWINIT, 0) /* enum located */             \
    X(LOCATOR_OFFSET,            LOCATOR,  0x0C, 16, 48, HWINIT, 0) /* in 64 KiB */                \
    X(LOCATOR_SECOND_KIND,       LOCATOR,  0x14,  8,  8, HWINIT, 0)                                \
    X(LOCATOR_SECOND_OFFSET,     LOCATOR,  0x14, 16, 48, HWINIT, 0)                                \
    /* 8.1.10, of the fabric manager's logical device */                                           \
    X(MLD_LD_COUNT,              MLD,      0x0A,  0, 16, HWINIT, 0)                                \
    X(MLD_HOT_RESET,             MLD,      0x0C,  0, 16, TRIGGER, 0) /* a bit for each */          \
    /* 14.16.1, the DVSEC for tests */                                                             \
    X(TESTCAP_LOCK,              TESTCAP,  0x0A,  0,  1, RWL,    0)                                \
    X(TESTCAP_SELF_CHECKS,       TESTCAP,  0x0C,  0,  1, RO,     1)                                \
    X(TESTCAP_ALGORITHMS,        TESTCAP,  0x0C,  1,  3, RO,     7) /* enum test_algorithm */      \
    X(TESTCAP_OPCODES,           TESTCAP,  0x0C,  4, 15, HWINIT, 0) /* by D2H opcode */            \
    X(TESTCAP_REPEATS_CPL,       TESTCAP,  0x0C, 19,  1, RO,     1)                                \
    X(TESTCAP_DROPS_CPL,         TESTCAP,  0x0C, 20,  1, RO,     1)                                \
    X(TESTCAP_BLOCK_BYTES,       TESTCAP,  0x0C, 24,  8, RO,     0x90)                             \
    X(TESTCAP_CACHE_SIZE,        TESTCAP,  0x10,  0, 14, HWINIT, 0)                                \
    X(TESTCAP_CACHE_UNIT,        TESTCAP,  0x10, 14,  2, HWINIT, 0) /* B, KiB, MiB */              \
    X(TESTCAP_BASE,              TESTCAP,  0x14,  0, 64, RW,     0)                                \
    /* 14.16.2 and 14.16.3. The values are in compliance.h. Offsets from 70h are ours. */          \
    X(TEST_START,                TEST,     0x00,  0, 64, RW,     0) /* X */                        \
    X(TEST_WRITE_BACK,           TEST,     0x08,  0, 64, RW,     0) /* Z, or the flag */           \
    X(TEST_STRIDE,               TEST,     0x10,  0, 32, RW,     0) /* Y, in lines */              \
    X(TEST_SET_OFFSET,           TEST,     0x10, 32, 32, RW,     0) /* in lines */                 \
    X(TEST_PATTERN,              TEST,     0x18,  0, 32, RW,     0) /* P */                        \
    X(TEST_BOGUS_PATTERN,        TEST,     0x18, 32, 32, RW,     0) /* B */                        \
    X(TEST_BYTE_MASK,            TEST,     0x20,  0, 64, RW,     0)                                \
    X(TEST_PATTERN_BYTES,        TEST,     0x28,  0,  3, RW,     0)                                \
    X(TEST_PATTERN_GOES_ON,      TEST,     0x28,  3,  1, RW,     0)                                \
    X(TEST_ALGORITHM,            TEST,     0x30,  0,  3, RWL,    0)                                \
    X(TEST_SELF_CHECK,           TEST,     0x30,  3,  1, RW,     0)                                \
    X(TEST_STEPS,                TEST,     0x30,  8,  8, RW,     0) /* N */                        \
    X(TEST_SETS,                 TEST,     0x30, 16,  4, RW,     0)                                \
    X(TEST_BOGUS_WRITES,         TEST,     0x30, 20,  4, RW,     0) /* J */                        \
    X(TEST_LOOPS,                TEST,     0x30, 24,  8, RW,     0)                                \
    X(TEST_VIRTUAL,              TEST,     0x30, 32,  1, RW,     0)                                \
    X(TEST_PROTOCOL,             TEST,     0x30, 33,  3, RW,     0)                                \
    X(TEST_WRITE_BY,             TEST,     0x30, 36,  4, RW,     0)                                \
    X(TEST_FLUSH_CACHE,          TEST,     0x30, 40,  1, RWL,    0)                                \
    X(TEST_OWN_BY,               TEST,     0x30, 41,  3, RW,     0)                                \
    X(TEST_VERIFY_BY,            TEST,     0x30, 44,  3, RW,     0)                                \
    X(TEST_REPEAT_CPL,           TEST,     0x38,  0,  1, RWL,    0)                                \
    X(TEST_REPEAT_CPL_BUSY,      TEST,     0x38,  1,  1, RO,     0)                                \
    X(TEST_DROP_CPL,             TEST,     0x38,  2,  1, RWL,    0)                                \
    X(TEST_DROP_CPL_BUSY,        TEST,     0x38,  3,  1, RO,     0)                                \
    X(TEST_FIRST_EXPECTED,       TEST,     0x40,  0, 32, RW,     0)                                \
    X(TEST_FIRST_OBSERVED,       TEST,     0x40, 32, 32, RW,     0)                                \
    X(TEST_LATEST_EXPECTED,      TEST,     0x48,  0, 32, RW,     0)                                \
    X(TEST_LATEST_OBSERVED,      TEST,     0x48, 32, 32, RW,     0)                                \
    X(TEST_ERROR_BYTE,           TEST,     0x50,  0,  8, RW,     0)                                \
    X(TEST_ERROR_LOOP,           TEST,     0x50,  8,  8, RW,     0)                                \
    X(TEST_ERROR,                TEST,     0x50, 16,  1, RW1C,   0)                                \
    X(TEST_EVENT,                TEST,     0x60,  0,  8, RW,     0)                                \
    X(TEST_SUB_EVENTS,           TEST,     0x60,  8,  8, RW,     0)                                \
    X(TEST_CLEAR_COUNT,          TEST,     0x60, 17,  1, TRIGGER, 0)                               \
    X(TEST_COUNT_EDGES,          TEST,     0x60, 18,  1, RW,     0)                                \
    X(TEST_COUNT,                TEST,     0x68,  0, 64, RO,     0)                                \
    /* 8.2.1, the head of a CXL 1.1 port's RCRB */                                                 \
    X(RCRB_VERSION,              RCRB,     0x00, 16,  4, RO,     1) /* of a null capability */     \
    X(RCRB_FIRST_EXTENDED,       RCRB,     0x00, 20, 12, RO,     0x100)                            \
    X(RCRB_MEMORY_ENABLE,        RCRB,     0x04,  1,  1, RW,     0)                                \
    X(RCRB_HAS_CAPABILITIES,     RCRB,     0x06,  4,  1, RO,     1)                                \
    X(RCRB_MEMBAR0,              RCRB,     0x10,  0, 64, RW,     0)                                \
    X(RCRB_FIRST_CAPABILITY,     RCRB,     0x34,  0,  8, RO,     0x40)                             \
    X(RCRB_PCIE_ID,              RCRB,     0x40,  0,  8, RO,     0x10)                             \
    X(RCRB_PCIE_VERSION,         RCRB,     0x42,  0,  4, RO,     2)                                \
    X(RCRB_PCIE_TYPE,            RCRB,     0x42,  4,  4, HWINIT, 0)                                \
    /* 8.2.5.9, RAS. A bit stands for an enum ras_error. */                                        \
    X(RAS_UE_STATUS,             RAS,      0x00,  0, 17, RW1CS,  0)                                \
    X(RAS_UE_MASK_DATA,          RAS,      0x04,  0, 12, RWS,    0xFFF)                            \
    X(RAS_UE_MASK_OTHER,         RAS,      0x04, 14,  3, RWS,    7)                                \
    X(RAS_FATAL_DATA,            RAS,      0x08,  0, 12, RWS,    0xFFF)                            \
    X(RAS_FATAL_OTHER,           RAS,      0x08, 14,  3, RWS,    7)                                \
    X(RAS_CE_STATUS,             RAS,      0x0C,  0,  7, RW1CS,  0)                                \
    X(RAS_CE_MASK,               RAS,      0x10,  0,  7, RWS,    0x7F)                             \
    X(RAS_FIRST_ERROR,           RAS,      0x14,  0,  6, ROS,    0)                                \
    X(RAS_POISON_CORRECTABLE,    RAS,      0x14, 13,  1, RWS,    1)                                \
    X(RAS_HEADER_LOW,            RAS,      0x18,  0, 64, ROS,    0)                                \
    X(RAS_HEADER_HIGH,           RAS,      0x20,  0, 64, ROS,    0)                                \
    /* 8.2.5.10, a root port's security policy */                                                  \
    X(SECURITY_TRUST,            SECURITY, 0x00,  0,  2, RW,     2) /* 0: full; 2: none */         \
    /* 8.2.5.11, the link layer. Credits are five counts of 10 bits. */                            \
    X(LL_VERSION,                LL,       0x00,  0,  4, HWINIT, 0)                                \
    X(LL_PEER_VERSION,           LL,       0x00,  4,  4, RO,     0)                                \
    X(LL_WRAP,                   LL,       0x00,  8,  8, RO,     0)                                \
    X(LL_PEER_WRAP,              LL,       0x00, 16,  8, RO,     0)                                \
    X(LL_NO_RESET,               LL,       0x00, 58,  1, RO,     1)                                \
    X(LL_STATE,                  LL,       0x08,  3,  2, RO,     0)                                \
    X(LL_RETRY_ENTRIES,          LL,       0x08,  5,  8, RO,     0)                                \
    X(LL_ADVERTISED_CREDITS,     LL,       0x10,  0, 50, RO,     0)                                \
    X(LL_OWED_CREDITS,           LL,       0x18,  0, 50, RO,     0)                                \
    X(LL_USABLE_CREDITS,         LL,       0x20,  0, 50, RO,     0)                                \
    X(LL_NO_MULTI_HEADER,        LL,       0x30,  0,  1, HWINIT, 0)                                \
    /* 8.2.5.12, the head of the HDM decoders, and one of them */                                  \
    X(HDM_DECODER_COUNT,         HDM,      0x00,  0,  4, HWINIT, 0)                                \
    X(HDM_TARGET_COUNT,          HDM,      0x00,  4,  4, HWINIT, 0)                                \
    X(HDM_INTERLEAVE_BITS,       HDM,      0x00,  8,  2, RO,     3) /* 11:8 and 14:12 */           \
    X(HDM_MORE_WAYS,             HDM,      0x00, 11,  2, HWINIT, 0) /* 3, 6 and 12; 16 */          \
    X(HDM_ENABLE,                HDM,      0x04,  1,  1, RW,     0)                                \
    X(HDM_BASE,                  DECODER,  0x00, 28, 36, RWL,    0)                                \
    X(HDM_SIZE,                  DECODER,  0x08, 28, 36, RWL,    0)                                \
    X(HDM_GRANULARITY,           DECODER,  0x10,  0,  4, RWL,    0) /* 256 << n bytes */           \
    X(HDM_WAYS,                  DECODER,  0x10,  4,  4, RWL,    0)                                \
    X(HDM_LOCK_ON_COMMIT,        DECODER,  0x10,  8,  1, RWL,    0)                                \
    X(HDM_COMMIT,                DECODER,  0x10,  9,  1, RWL,    0)                                \
    X(HDM_COMMITTED,             DECODER,  0x10, 10,  1, RO,     0)                                \
    X(HDM_ERROR,                 DECODER,  0x10, 11,  1, RO,     0)                                \
    X(HDM_HOST_ONLY,             DECODER,  0x10, 12,  1, RWL,    0)                                \
    X(HDM_TARGETS,               DECODER,  0x14,  0, 64, RWL,    0) /* in a device, the DPA skip */ \
    /* 8.2.5.14, IDE. The scenario sets it up, so software can only look. */                       \
    X(IDE_CAPABLE,               IDE,      0x00,  0,  3, RO,     7) /* and of both modes */        \
    X(IDE_RECEIVE_STATE,         IDE,      0x08,  0,  4, RO,     0)                                \
    X(IDE_TRANSMIT_STATE,        IDE,      0x08,  4,  4, RO,     0)                                \
    X(IDE_RECEIVE_ERROR,         IDE,      0x0C,  0,  4, RW1CS,  0)                                \
    X(IDE_REFRESH_NEEDED,        IDE,      0x10,  0, 32, RO,     0)                                \
    X(IDE_TRUNCATION_NEEDED,     IDE,      0x14,  0,  8, RO,     0)                                \
    X(IDE_REFRESH_SET,           IDE,      0x18,  0, 32, RO,     0)                                \
    X(IDE_TRUNCATION_SET,        IDE,      0x1C,  0,  8, RO,     0)                                \
    /* 14.12, error injection. What starts one reads as zero. */                                   \
    X(INJECT_CACHE_POISON,       INJECT,   0x00,  0,  1, RWL,    0)                                \
    X(INJECT_CACHE_POISON_BUSY,  INJECT,   0x00,  1,  1, RO,     0)                                \
    X(INJECT_MEM_POISON,         INJECT,   0x00,  2,  1, RWL,    0)                                \
    X(INJECT_MEM_POISON_BUSY,    INJECT,   0x00,  3,  1, RO,     0)                                \
    X(INJECT_IO_POISON_ALIAS,    INJECT,   0x00,  4,  1, RWL,    0)                                \
    X(INJECT_IO_ALIAS_BUSY,      INJECT,   0x00,  5,  1, RO,     0)                                \
    X(INJECT_CRC_BITS,           INJECT,   0x00,  6,  2, RWL,    0)                                \
    X(INJECT_CRC_FLITS,          INJECT,   0x00,  8,  2, RWL,    0)                                \
    X(INJECT_CRC_BUSY,           INJECT,   0x00, 10,  1, RO,     0)                                \
    X(INJECT_IO_POISON,          INJECT,   0x04,  0,  1, RWL,    0)                                \
    X(INJECT_IO_POISON_BUSY,     INJECT,   0x04,  1,  1, RO,     0)                                \
    X(INJECT_FLOW_CONTROL,       INJECT,   0x04,  2,  1, RWL,    0)                                \
    X(INJECT_FLOW_CONTROL_BUSY,  INJECT,   0x04,  3,  1, RO,     0)                                \
    X(INJECT_ID_CORRECTABLE,     INJECT,   0x08,  0,  1, RWL,    0)                                \
    X(INJECT_ID_UNCORRECTABLE,   INJECT,   0x08,  1,  1, RWL,    0)                                \
    X(INJECT_ID_UNEXPECTED,      INJECT,   0x08,  2,  1, RWL,    0)                                \
    X(INJECT_ID_BUSY,            INJECT,   0x08,  3,  1, RO,     0)                                \
    /* 8.2.6, the ARB/MUX */                                                                       \
    X(ARBMUX_IO_WEIGHT,          ARBMUX,   0x00,  4,  4, RW,     0)                                \
    X(ARBMUX_CACHEMEM_WEIGHT,    ARBMUX,   0x40,  4,  4, RW,     0)                                \
    /* 8.2.8.3, 8.2.8.4 and 8.2.8.5. The doorbell locks the mailbox. */                            \
    X(DEVSTATUS_EVENT_LOGS,      DEVSTATUS, 0x00,  0,  4, RO,     0)                               \
    X(MBOX_PAYLOAD_LOG2,         MBOX,     0x00,  0,  5, RO,     11)                               \
    X(MBOX_HAS_INTERRUPTS,       MBOX,     0x00,  5,  2, RO,     3)                                \
    X(MBOX_VECTOR,               MBOX,     0x00,  7,  4, RO,     0)                                \
    X(MBOX_DOORBELL,             MBOX,     0x04,  0,  1, RWL,    0)                                \
    X(MBOX_DOORBELL_INTERRUPT,   MBOX,     0x04,  1,  1, RWL,    0)                                \
    X(MBOX_BACKGROUND_INTERRUPT, MBOX,     0x04,  2,  1, RWL,    0)                                \
    X(MBOX_OPCODE,               MBOX,     0x08,  0, 16, RWL,    0)                                \
    X(MBOX_LENGTH,               MBOX,     0x08, 16, 21, RWL,    0)                                \
    X(MBOX_RUNNING,              MBOX,     0x10,  0,  1, RO,     0)                                \
    X(MBOX_CODE,                 MBOX,     0x10, 32, 16, RO,     0)                                \
    X(MBOX_BACKGROUND_OPCODE,    MBOX,     0x18,  0, 16, RO,     0)                                \
    X(MBOX_BACKGROUND_PERCENT,   MBOX,     0x18, 16,  7, RO,     0)                                \
    X(MBOX_BACKGROUND_CODE,      MBOX,     0x18, 32, 16, RO,     0)                                \
    X(MEMDEV_FATAL,              MEMDEV,   0x00,  0,  1, RO,     0)                                \
    X(MEMDEV_MEDIA,              MEMDEV,   0x00,  2,  2, RO,     0) /* 1: ready */                 \
    X(MEMDEV_MAILBOX_READY,      MEMDEV,   0x00,  4,  1, RO,     0)
/* clang-format on */

#endif
