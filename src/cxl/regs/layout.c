#include "cxl/regs/layout.h"

#include "cxl/regs/mailbox.h"

#define DW(offset) (1U << (offset) / 4)
#define COMMON_DWS (DW(0x00) | DW(0x04) | DW(0x08) | DW(0x0C) | DW(0x10) | DW(0x14) | DW(0x34))
#define AER_ROOT_DWS (DW(0x2C) | DW(0x30) | DW(0x34))
#define ADDED_IN_2_0 DW(0x10) /* to both DVSECs that 1.1 has */

#define ROOT TRAIT_ROOT
#define BRIDGE TRAIT_BRIDGE
#define DOWNWARD TRAIT_FACES_DOWN
#define CXL_2 (TRAIT_CXL | TRAIT_2_0)
#define RESTRICTED TRAIT_RESTRICTED

struct placement {
    enum reg_space space;
    unsigned offset;
    enum reg_block block;
    unsigned needs; /* all these traits */
    unsigned lacks; /* and none of these */
    uint32_t hidden_dws;
};

/* In the order of their lists. A CXL 1.1 device is an integrated endpoint, so the registers of its
 * link move to its RCRB (CXL 2.0 section 8.2.1). */
/* clang-format off */
static const struct placement placements[] = {
    { SPACE_CONFIG, 0x000, REGS_PCI,      0,                  0,                   ~COMMON_DWS },
    { SPACE_CONFIG, 0x000, REGS_ENDPOINT, 0,                  BRIDGE,              COMMON_DWS },
    { SPACE_CONFIG, 0x000, REGS_BRIDGE,   BRIDGE,             0,                   COMMON_DWS },
    { SPACE_CONFIG, 0x040, REGS_PCIE,     BRIDGE,             0,                   0 },
    { SPACE_CONFIG, 0x040, REGS_PCIE,     0,                  BRIDGE | RESTRICTED, 0 },
    { SPACE_CONFIG, 0x040, REGS_PCIE,     RESTRICTED,         BRIDGE,              PCIE_LINK_DWS },
    { SPACE_CONFIG, 0x080, REGS_POWER,    0,                  0,                   0 },
    { SPACE_CONFIG, 0x090, REGS_MSIX,     TRAIT_INTERRUPTS,   0,                   0 },
    { SPACE_CONFIG, 0x100, REGS_AER,      ROOT,               0,                   0 },
    { SPACE_CONFIG, 0x100, REGS_AER,      0,                  ROOT,                AER_ROOT_DWS },
    { SPACE_CONFIG, 0x150, REGS_SERIAL,   0,                  DOWNWARD,            0 },
    { SPACE_CONFIG, 0x160, REGS_ATSCAP,   TRAIT_ATS,          0,                   0 },
    { SPACE_CONFIG, 0x170, REGS_DOE,      CXL_2,              BRIDGE,              0 },
    { SPACE_CONFIG, 0x200, REGS_CXLDEV,   CXL_2,              BRIDGE,              0 },
    { SPACE_CONFIG, 0x200, REGS_CXLDEV,   TRAIT_CXL,          BRIDGE | TRAIT_2_0,  ADDED_IN_2_0 },
    { SPACE_CONFIG, 0x200, REGS_CXLPORT,  BRIDGE | CXL_2,     0,                   0 },
    { SPACE_CONFIG, 0x200, REGS_CXLPORT,  ROOT | RESTRICTED,  TRAIT_2_0,           0 },
    { SPACE_CONFIG, 0x240, REGS_FLEXBUS,  CXL_2,              RESTRICTED,          0 },
    { SPACE_CONFIG, 0x260, REGS_LOCATOR,  CXL_2,              0,                   0 },
    { SPACE_CONFIG, 0x260, REGS_LOCATOR,  TRAIT_MAILBOX,      TRAIT_2_0,           0 },
    { SPACE_CONFIG, 0x290, REGS_PORTGPF,  DOWNWARD | CXL_2,   0,                   0 },
    { SPACE_CONFIG, 0x290, REGS_DEVGPF,   CXL_2,              BRIDGE,              0 },
    { SPACE_CONFIG, MLD_DVSEC_OFFSET, REGS_MLD, TRAIT_MLD,    0,                   0 },
    { SPACE_CONFIG, 0x2C0, REGS_TESTCAP,  TRAIT_TESTS,        0,                   0 },
    { SPACE_TEST,   0x000, REGS_TEST,     TRAIT_TESTS,        0,                   0 },

    { SPACE_RCRB,   0x000, REGS_RCRB,     0,                  0,                   0 },
    { SPACE_RCRB,   0x040, REGS_PCIE,     0,                  0,                   ~PCIE_LINK_DWS },
    { SPACE_RCRB,   0x100, REGS_FLEXBUS,  TRAIT_2_0,          0,                   0 },
    { SPACE_RCRB,   0x100, REGS_FLEXBUS,  0,                  TRAIT_2_0,           ADDED_IN_2_0 },

    { SPACE_COMPONENT, 0x1080,        REGS_RAS,      0,             0, 0 },
    { SPACE_COMPONENT, 0x10F0,        REGS_SECURITY, ROOT,          0, 0 },
    { SPACE_COMPONENT, 0x1100,        REGS_LL,       0,             0, 0 },
    { SPACE_COMPONENT, 0x1180,        REGS_HDM,      TRAIT_DECODER, 0, 0 },
    { SPACE_COMPONENT, 0x1190,        REGS_DECODER,  TRAIT_DECODER, 0, 0 },
    { SPACE_COMPONENT, 0x1600,        REGS_IDE,      TRAIT_IDE,     0, 0 },
    { SPACE_COMPONENT, INJECT_OFFSET, REGS_INJECT,   0,             0, 0 },
    { SPACE_COMPONENT, ARBMUX_OFFSET, REGS_ARBMUX,   0,             0, 0 },

    { SPACE_BAR0, DEVICE_REGISTERS_OFFSET + 0x0100, REGS_DEVSTATUS, TRAIT_MAILBOX,    0, 0 },
    { SPACE_BAR0, DEVICE_REGISTERS_OFFSET + 0x1000, REGS_MBOX,      TRAIT_MAILBOX,    0, 0 },
    { SPACE_BAR0, DEVICE_REGISTERS_OFFSET + 0x0180, REGS_MEMDEV,    TRAIT_MAILBOX,    0, 0 },
    { SPACE_BAR0, VECTOR_TABLE_OFFSET,              REGS_VECTOR,    TRAIT_INTERRUPTS, 0, 0 },
    { SPACE_BAR0, PENDING_BITS_OFFSET,              REGS_PENDING,   TRAIT_INTERRUPTS, 0, 0 },
};
/* clang-format on */

static bool is_there(const struct placement *placement, unsigned traits, enum reg_space space)
{
    return placement->space == space && (traits & placement->needs) == placement->needs &&
           (traits & placement->lacks) == 0;
}

static unsigned span_bytes(enum reg_block block)
{
    return flitsim_reg_blocks[block].size_bytes * flitsim_reg_blocks[block].copies +
           (block == REGS_MBOX ? MAILBOX_PAYLOAD_BYTES : 0);
}

static const struct placement *placement_at(unsigned traits, enum reg_space space, unsigned offset)
{
    for (size_t i = 0; i < COUNT_OF(placements); i++) {
        const struct placement *placement = &placements[i];
        unsigned inside = offset - placement->offset;

        if (is_there(placement, traits, space) && inside < span_bytes(placement->block) &&
            (placement->hidden_dws == 0 || !(placement->hidden_dws & DW(inside))))
            return placement;
    }
    return NULL;
}

struct reg_spot flitsim_layout_spot(unsigned traits, enum reg_space space, unsigned offset)
{
    const struct placement *placement = placement_at(traits, space, offset);

    if (placement == NULL)
        return (struct reg_spot){ REG_BLOCK_COUNT, 0 };
    return (struct reg_spot){ placement->block, offset - placement->offset };
}

/* Lists */

struct list {
    const struct placement *members[REG_BLOCK_COUNT];
    unsigned count;
};

static enum block_list chain_of(enum reg_block block)
{
    enum block_list list = flitsim_reg_blocks[block].list;

    return list == IN_DVSECS ? IN_EXTENDED : list;
}

static struct list list_of(unsigned traits, enum reg_space space, enum block_list chain)
{
    struct list list = { 0 };

    for (size_t i = 0; i < COUNT_OF(placements); i++)
        if (is_there(&placements[i], traits, space) && chain_of(placements[i].block) == chain)
            list.members[list.count++] = &placements[i];
    return list;
}

static unsigned next_offset(unsigned traits, const struct placement *placement)
{
    struct list list = list_of(traits, placement->space, chain_of(placement->block));

    for (unsigned i = 0; i + 1 < list.count; i++)
        if (list.members[i] == placement)
            return list.members[i + 1]->offset;
    return 0;
}

/* That for tests is not a whole number of DWs. */
static unsigned dvsec_bytes(enum reg_block block, bool is_2_0)
{
    unsigned size_bytes = flitsim_reg_blocks[block].size_bytes;

    if (block == REGS_TESTCAP)
        return size_bytes - 2;
    return size_bytes - (block == REGS_FLEXBUS && !is_2_0 ? 4U : 0);
}

static uint64_t dvsec_header(unsigned traits, enum reg_block block)
{
    const struct block_info *info = &flitsim_reg_blocks[block];
    bool is_2_0 = traits & TRAIT_2_0;
    uint64_t header = 0;

    flitsim_bits_set(&header, DVSEC_VENDOR, CXL_DVSEC_VENDOR);
    flitsim_bits_set(&header, DVSEC_REVISION, is_2_0 ? info->version : 0);
    flitsim_bits_set(&header, DVSEC_LENGTH, dvsec_bytes(block, is_2_0));
    flitsim_bits_set(&header, DVSEC_ID, info->id);
    return header;
}

static uint32_t capability_bits(unsigned traits, const struct placement *placement, unsigned inside)
{
    const struct block_info *info = &flitsim_reg_blocks[placement->block];
    bool is_dvsec = info->list == IN_DVSECS;
    uint64_t header = 0;

    if (is_dvsec && (inside == 4 || inside == 8))
        return (uint32_t)(dvsec_header(traits, placement->block) >> 8 * (inside - 4));
    if (inside != 0 || info->list == IN_NO_LIST)
        return 0;
    if (info->list == IN_CAPABILITIES) {
        flitsim_bits_set(&header, CAPABILITY_ID, info->id);
        flitsim_bits_set(&header, CAPABILITY_NEXT, next_offset(traits, placement));
    } else {
        flitsim_bits_set(&header, LISTED_ID, is_dvsec ? DVSEC_CAPABILITY_ID : info->id);
        flitsim_bits_set(&header, LISTED_VERSION, is_dvsec ? 1 : info->version);
        flitsim_bits_set(&header, LISTED_OFFSET, next_offset(traits, placement));
    }
    return (uint32_t)header;
}

/* CXL 2.0 section 8.2.5.1. */
static uint32_t cachemem_bits(unsigned traits, unsigned index)
{
    struct list list = list_of(traits, SPACE_COMPONENT, IN_CACHEMEM);
    uint64_t entry = 0;

    if (index == 0) {
        flitsim_bits_set(&entry, LISTED_ID, 1);
        flitsim_bits_set(&entry, LISTED_VERSION, 1);
        flitsim_bits_set(&entry, CACHEMEM_VERSION, 1);
        flitsim_bits_set(&entry, CACHEMEM_COUNT, list.count);
    } else if (index <= list.count) {
        const struct placement *placement = list.members[index - 1];
        const struct block_info *info = &flitsim_reg_blocks[placement->block];

        flitsim_bits_set(&entry, LISTED_ID, info->id);
        flitsim_bits_set(&entry, LISTED_VERSION, traits & TRAIT_2_0 ? info->version : 1);
        flitsim_bits_set(&entry, LISTED_OFFSET, placement->offset - CACHEMEM_OFFSET);
    }
    return (uint32_t)entry;
}

/* CXL 2.0 sections 8.2.8.1 and 8.2.8.2. */
static uint32_t device_array_bits(unsigned traits, unsigned offset)
{
    struct list list = list_of(traits, SPACE_BAR0, IN_DEVICE_ARRAY);
    unsigned index = offset / DEVICE_ENTRY_BYTES;
    uint64_t entry[2] = { 0 };

    if (list.count == 0 || index > list.count)
        return 0;
    if (index == 0) {
        flitsim_bits_set(entry, LISTED_VERSION, 1);
        flitsim_bits_set(entry, DEVICE_ARRAY_COUNT, list.count);
    } else {
        const struct placement *placement = list.members[index - 1];

        flitsim_bits_set(entry, LISTED_ID, flitsim_reg_blocks[placement->block].id);
        flitsim_bits_set(entry, LISTED_VERSION, flitsim_reg_blocks[placement->block].version);
        flitsim_bits_set(entry, DEVICE_ENTRY_OFFSET, placement->offset - DEVICE_REGISTERS_OFFSET);
        flitsim_bits_set(entry, DEVICE_ENTRY_LENGTH, span_bytes(placement->block));
    }
    return (uint32_t)flitsim_bits_get(entry, FIELD(offset % DEVICE_ENTRY_BYTES * 8, 32U));
}

uint32_t flitsim_layout_list_bits(unsigned traits, enum reg_space space, unsigned offset)
{
    if (space == SPACE_COMPONENT)
        return cachemem_bits(traits, (offset - CACHEMEM_OFFSET) / 4);
    if (space == SPACE_BAR0)
        return device_array_bits(traits, offset - DEVICE_REGISTERS_OFFSET);

    const struct placement *placement = placement_at(traits, space, offset);

    return placement != NULL ? capability_bits(traits, placement, offset - placement->offset) : 0;
}
