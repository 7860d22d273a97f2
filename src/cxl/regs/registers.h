/* The registers of one function: one table of fields, and the rules by which writes and resets
 * change them. Where the blocks lie is in layout.h, and what they govern in cxl/function.
 *
 * A row is X(CONSTANT, block, offset, lsb, width, rule, default). Bits in no row read as zero.
 *
 *   RO       only hardware changes it          RW       software writes it
 *   HWINIT   set once; no reset changes it     RW1C     writing a one clears that bit
 *   TRIGGER  written to act, and reads as 0    RWL      RW until its block is locked
 *   ...S     sticky: only a cold reset         OF_LINK  only a reset of the link */
#ifndef FLITSIM_CXL_REGS_REGISTERS_H
#define FLITSIM_CXL_REGS_REGISTERS_H

#include "base/bits.h"
#include "cxl/regs/cxl_fields.h"
#include "cxl/regs/pci_fields.h"
#include "cxl/regs/route.h"

#define MSIX_VECTORS 16U

/* In BAR0. */
#define DEVICE_REGISTERS_OFFSET 0x10000U
#define VECTOR_TABLE_OFFSET 0x18000U
#define PENDING_BITS_OFFSET 0x19000U

enum reset_strength {
    RESETS_FUNCTION, /* FLR: the blocks of PCIe, and the mailbox */
    RESETS_CXL,      /* CXL Reset: those of CXL.cache and CXL.mem, but for what is locked */
    RESETS_LINK,     /* a hot or a warm reset: all that is not sticky */
    RESETS_POWER,    /* a cold reset */
};

/* How software finds a block. */
enum block_list {
    IN_NO_LIST,
    IN_CAPABILITIES,
    IN_EXTENDED,
    IN_DVSECS, /* among the extended capabilities */
    IN_CACHEMEM,
    IN_DEVICE_ARRAY,
};

/* clang-format off */
#define REGISTER_BLOCKS(X)                                                               \
    /* name      size  copies        weakest reset    list             ID      version */ \
    X(PCI,       0x40, 1,            RESETS_FUNCTION, IN_NO_LIST,      0,      0)        \
    X(ENDPOINT,  0x40, 1,            RESETS_FUNCTION, IN_NO_LIST,      0,      0)        \
    X(BRIDGE,    0x40, 1,            RESETS_LINK,     IN_NO_LIST,      0,      0)        \
    X(PCIE,      0x3C, 1,            RESETS_FUNCTION, IN_CAPABILITIES, 0x10,   0)        \
    X(POWER,     0x08, 1,            RESETS_FUNCTION, IN_CAPABILITIES, 0x01,   0)        \
    X(MSIX,      0x0C, 1,            RESETS_FUNCTION, IN_CAPABILITIES, 0x11,   0)        \
    X(VECTOR,    0x10, MSIX_VECTORS, RESETS_FUNCTION, IN_NO_LIST,      0,      0)        \
    X(PENDING,   0x08, 1,            RESETS_FUNCTION, IN_NO_LIST,      0,      0)        \
    X(AER,       0x38, 1,            RESETS_FUNCTION, IN_EXTENDED,     0x01,   2)        \
    X(SERIAL,    0x0C, 1,            RESETS_FUNCTION, IN_EXTENDED,     0x03,   1)        \
    X(ATSCAP,    0x08, 1,            RESETS_FUNCTION, IN_EXTENDED,     0x0F,   1)        \
    X(DOE,       0x18, 1,            RESETS_FUNCTION, IN_EXTENDED,     0x2E,   1)        \
    X(CXLDEV,    0x38, 1,            RESETS_CXL,      IN_DVSECS,       0,      1)        \
    X(CXLPORT,   0x28, 1,            RESETS_LINK,     IN_DVSECS,       3,      0)        \
    X(PORTGPF,   0x10, 1,            RESETS_LINK,     IN_DVSECS,       4,      0)        \
    X(DEVGPF,    0x10, 1,            RESETS_LINK,     IN_DVSECS,       5,      0)        \
    X(FLEXBUS,   0x14, 1,            RESETS_LINK,     IN_DVSECS,       7,      1)        \
    X(LOCATOR,   0x1C, 1,            RESETS_LINK,     IN_DVSECS,       8,      0)        \
    X(MLD,       0x10, 1,            RESETS_LINK,     IN_DVSECS,       9,      0)        \
    X(TESTCAP,   0x24, 1,            RESETS_FUNCTION, IN_DVSECS,       0x0A,   0)        \
    X(TEST,      0x90, 1,            RESETS_FUNCTION, IN_NO_LIST,      0,      0)        \
    X(RCRB,      0x44, 1,            RESETS_LINK,     IN_NO_LIST,      0,      0)        \
    X(RAS,       0x58, 1,            RESETS_CXL,      IN_CACHEMEM,     2,      2)        \
    X(SECURITY,  0x04, 1,            RESETS_LINK,     IN_CACHEMEM,     3,      1)        \
    X(LL,        0x38, 1,            RESETS_LINK,     IN_CACHEMEM,     4,      1)        \
    X(HDM,       0x10, 1,            RESETS_CXL,      IN_CACHEMEM,     5,      1)        \
    X(DECODER,   0x20, MOST_DECODERS, RESETS_CXL,     IN_NO_LIST,      0,      0)        \
    X(IDE,       0x20, 1,            RESETS_LINK,     IN_CACHEMEM,     7,      1)        \
    X(INJECT,    0x0C, 1,            RESETS_LINK,     IN_NO_LIST,      0,      0)        \
    X(ARBMUX,    0x44, 1,            RESETS_LINK,     IN_NO_LIST,      0,      0)        \
    X(DEVSTATUS, 0x08, 1,            RESETS_FUNCTION, IN_DEVICE_ARRAY, 1,      1)        \
    X(MBOX,      0x20, 1,            RESETS_FUNCTION, IN_DEVICE_ARRAY, 2,      1)        \
    X(MEMDEV,    0x08, 1,            RESETS_FUNCTION, IN_DEVICE_ARRAY, 0x4000, 1)

#define BLOCK_CONSTANT(name, ...) REGS_##name,
enum reg_block { REGISTER_BLOCKS(BLOCK_CONSTANT) REG_BLOCK_COUNT };

/* A field's block, and its place in that, as one integer constant. */
#define REG(block, offset, lsb, width) (REGS_##block << 24 | FIELD(8 * (offset) + (lsb), width))
#define REG_BLOCK(field) ((enum reg_block)((unsigned)(field) >> 24))
#define REG_BIT(field) (FIELD_LSB(field) & 0xFFFFU)
#define REG_OFFSET(field) (REG_BIT(field) / 32 * 4) /* of its first DW */

#define REG_CONSTANT(constant, block, offset, lsb, width, ...) constant = REG(block, offset, lsb, width),
enum reg_field {
    PCI_REGISTER_FIELDS(REG_CONSTANT)
    CXL_REGISTER_FIELDS(REG_CONSTANT)

    /* Whole registers of several rows. */
    AER_UE_MASK = REG(AER, 0x08, 0, 32),
    AER_FATAL = REG(AER, 0x0C, 0, 32),
    AER_CE_MASK = REG(AER, 0x14, 0, 32),
    AER_ROOT_STATUS = REG(AER, 0x30, 0, 32),
    PCIE_SLOT_CONTROL = REG(PCIE, 0x18, 0, 16),
    PCIE_SLOT_STATUS = REG(PCIE, 0x1A, 0, 16),
    RAS_UE_MASK = REG(RAS, 0x04, 0, 32),
    RAS_FATAL = REG(RAS, 0x08, 0, 32),
    TESTCAP_ABILITIES = REG(TESTCAP, 0x0C, 0, 24),
    TEST_ITERATIONS = REG(TEST, 0x30, 16, 8), /* of algorithm 2 */
};

#define BLOCK_WORDS(name, size, copies, ...) uint64_t name[((size) * (copies) + 7) / 8];
struct block_words { REGISTER_BLOCKS(BLOCK_WORDS) };
/* clang-format on */

/* Values of fields */

enum class_code {
    CLASS_CODE_ETHERNET = 0x020000,
    CLASS_CODE_CXL_MEMORY = 0x050210,
    CLASS_CODE_BRIDGE = 0x060400,
    CLASS_CODE_ACCELERATOR = 0x120000,
};

enum pcie_type {
    PCIE_ENDPOINT = 0,
    PCIE_ROOT_PORT = 4,
    PCIE_UPSTREAM_PORT = 5,
    PCIE_DOWNSTREAM_PORT = 6,
    PCIE_INTEGRATED = 9,
};

enum error_class {
    CLASS_CORRECTABLE = 1,
    CLASS_NONFATAL = 2,
    CLASS_FATAL = 4,
    CLASS_UNSUPPORTED = 8, /* beside one of the others */
};

enum flex_bus_mode {
    FLEX_CACHE = 1,
    FLEX_IO = 2,
    FLEX_MEM = 4,
    FLEX_SYNC_BYPASS = 8,
    FLEX_CXL_2_0 = 32,
    FLEX_MLD = 64,
};

/* The bits of PCIE_SLOT_STATUS. */
enum slot_status {
    SLOT_BUTTON_PRESSED = 1,
    SLOT_PRESENCE_CHANGED = 8,
    SLOT_LINK_CHANGED = 0x100,
};

enum located {
    LOCATED_COMPONENT = 1,
    LOCATED_DEVICE = 3,
};

/* 0 for a reserved code of HDM_WAYS. */
static inline unsigned flitsim_hdm_ways(uint64_t code)
{
    if (code <= 4)
        return 1U << code;
    return code >= 8 && code <= 10 ? 3U << (code - 8) : 0;
}

static inline unsigned flitsim_hdm_ways_code(unsigned ways)
{
    return ways % 3 == 0 ? 8 + log2_u64(ways / 3) : log2_u64(ways);
}

/* Of HDM_DECODER_COUNT. */
static inline unsigned flitsim_hdm_count(uint64_t code)
{
    return code == 0 ? 1 : (unsigned)(code <= 8 ? 2 * code : 4 * (code - 4));
}

/* The code of the least count that is enough. */
static inline unsigned flitsim_hdm_count_code(size_t needed)
{
    unsigned code = 0;

    while (flitsim_hdm_count(code) < needed)
        code++;
    return code;
}

/* How many a function has that needs so many for the regions of its scenario. */
static inline unsigned flitsim_decoders_for(size_t needed)
{
    return flitsim_hdm_count(flitsim_hdm_count_code(max_u64(needed, USUAL_DECODERS)));
}

/* Storage */

struct block_info {
    const char *name;
    uint16_t size_bytes;
    uint16_t copies; /* one after another */
    enum reset_strength weakest_reset;
    enum block_list list;
    uint16_t id;
    uint16_t version;
    uint16_t first_word;
};

extern const struct block_info flitsim_reg_blocks[REG_BLOCK_COUNT];

struct reg_file {
    uint64_t words[sizeof(struct block_words) / sizeof(uint64_t)];
    uint32_t locked[REG_BLOCK_COUNT]; /* a bit for each copy */
};

/* The same field in a later copy of its block. */
static inline unsigned flitsim_reg_copy(unsigned field, unsigned copy)
{
    return field + FIELD(8U * copy * flitsim_reg_blocks[REG_BLOCK(field)].size_bytes, 0);
}

/* A time in the GPF registers is a base times ten to the power of a scale, in microseconds. */
#define MOST_GPF_BASE 15U
#define MOST_GPF_SCALE 7U
#define MOST_GPF_TIME_PS (150 * SECOND)

struct gpf_time {
    uint64_t base;
    uint64_t scale;
};

/* Rounds up to what the registers can hold, or down to the most. */
static inline struct gpf_time flitsim_gpf_time(uint64_t time_ps)
{
    struct gpf_time time = { round_up(min_u64(time_ps, MOST_GPF_TIME_PS), US) / US, 0 };

    for (; time.base > MOST_GPF_BASE; time.scale++)
        time.base = (time.base + 9) / 10;
    return time;
}

/* The bits of a field in a wider one. */
static inline uint64_t flitsim_reg_mask(unsigned whole, unsigned field)
{
    return flitsim_ones(FIELD_WIDTH(field)) << (REG_BIT(field) - REG_BIT(whole));
}

/* Hardware's side, which no rule limits */

/* Gives every field its default. */
void flitsim_regs_init(struct reg_file *file);
void flitsim_regs_reset(struct reg_file *file, enum reset_strength strength);

/* A field's place among all the words. */
static inline unsigned flitsim_reg_place(unsigned field)
{
    const struct block_info *block = &flitsim_reg_blocks[REG_BLOCK(field)];

    assert(REG_BIT(field) + FIELD_WIDTH(field) <= 8U * block->size_bytes * block->copies);
    return FIELD(64U * block->first_word + REG_BIT(field), FIELD_WIDTH(field));
}

static inline uint64_t flitsim_reg_get(const struct reg_file *file, unsigned field)
{
    return flitsim_bits_get(file->words, flitsim_reg_place(field));
}

void flitsim_reg_set(struct reg_file *file, unsigned field, uint64_t value);

/* Sets some bits of a field, and leaves the others. */
void flitsim_reg_raise(struct reg_file *file, unsigned field, uint64_t bits);

/* Returns what was written to a TRIGGER field, and clears it. */
uint64_t flitsim_reg_take(struct reg_file *file, unsigned field);

void flitsim_regs_lock(struct reg_file *file, enum reg_block block, unsigned copy, bool locked);

/* Software's side: the DW at an offset in a block */

uint32_t flitsim_regs_read(const struct reg_file *file, enum reg_block block, unsigned offset);

/* `enables` has a bit for each byte. */
void flitsim_regs_write(struct reg_file *file, enum reg_block block, unsigned offset,
                        uint32_t value, unsigned enables);

/* The bits where writing a one acts, so that software must not write back what it has read. */
uint32_t flitsim_regs_acting_bits(enum reg_block block, unsigned offset);

/* As its constant is spelt. A field that is no row goes by its block. */
const char *flitsim_reg_name(unsigned field);

/* The field of each row in turn, then 0. */
unsigned flitsim_reg_row(size_t index);

#endif
