/* Walks the lists by which a function says where its registers are. */
#include "cxl/firmware/access.h"

/* So that a list with a loop ends too. */
#define MOST_LISTED 64U

struct walk {
    struct firmware *firmware;
    enum link_end end;
    struct block_place base;
};

static struct block_place in_memory(uint64_t address)
{
    return (struct block_place){ BLOCK_IN_MEMORY, address };
}

static uint64_t read_dw(const struct walk *walk, uint64_t offset)
{
    return flitsim_place_read(walk->firmware, walk->end, walk->base, (unsigned)offset, DW_BYTES);
}

static uint64_t read_two_dws(const struct walk *walk, uint64_t offset)
{
    uint64_t low = read_dw(walk, offset);

    return read_dw(walk, offset + DW_BYTES) << 32 | low;
}

static uint64_t part(uint64_t bits, unsigned field)
{
    return flitsim_bits_get(&bits, field);
}

/* What comes after a failure is all ones. */
static bool may_go_on(const struct walk *walk, unsigned step)
{
    return step < MOST_LISTED && (flitsim_is_local(walk->firmware, walk->end) ||
                                  flitsim_firmware_is_well(walk->firmware));
}

static void note(const struct walk *walk, enum block_list list, uint64_t id, uint64_t offset)
{
    for (size_t block = 0; block < REG_BLOCK_COUNT; block++)
        if (flitsim_reg_blocks[block].list == list && flitsim_reg_blocks[block].id == id)
            walk->firmware->ends[walk->end].blocks[block] =
                (struct block_place){ walk->base.space, walk->base.address + offset };
}

/* Config space, and an RCRB */

static void walk_capabilities(const struct walk *walk)
{
    uint64_t offset = read_dw(walk, REG_OFFSET(PCI_FIRST_CAPABILITY)) & 0xFC;

    for (unsigned step = 0; offset != 0 && may_go_on(walk, step); step++) {
        uint64_t header = read_dw(walk, offset);

        note(walk, IN_CAPABILITIES, part(header, CAPABILITY_ID), offset);
        offset = part(header, CAPABILITY_NEXT) & 0xFC;
    }
}

static void walk_extended(const struct walk *walk)
{
    uint64_t offset = FIRST_EXTENDED_OFFSET;

    for (unsigned step = 0; offset != 0 && may_go_on(walk, step); step++) {
        uint64_t header = read_dw(walk, offset);

        if (part(header, LISTED_ID) == DVSEC_CAPABILITY_ID) {
            uint64_t dvsec = read_two_dws(walk, offset + DW_BYTES);

            if (part(dvsec, DVSEC_VENDOR) == CXL_DVSEC_VENDOR)
                note(walk, IN_DVSECS, part(dvsec, DVSEC_ID), offset);
        } else {
            note(walk, IN_EXTENDED, part(header, LISTED_ID), offset);
        }
        offset = part(header, LISTED_OFFSET) & 0xFFC;
    }
}

void flitsim_find_capabilities(struct firmware *firmware, enum link_end end)
{
    struct known_function *known = &firmware->ends[end];
    struct walk walk = { firmware, end, { BLOCK_IN_CONFIG, 0 } };

    memset(known->blocks, 0, sizeof(known->blocks));
    known->blocks[REGS_PCI] = walk.base;
    known->blocks[end == AT_PORT ? REGS_BRIDGE : REGS_ENDPOINT] = walk.base;
    walk_capabilities(&walk);
    walk_extended(&walk);
    known->link_registers = known->blocks[REGS_PCIE];
}

void flitsim_find_in_rcrb(struct firmware *firmware, enum link_end end)
{
    struct known_function *known = &firmware->ends[end];
    struct walk walk = { firmware, end, in_memory(known->rcrb) };
    struct block_place in_config = known->blocks[REGS_PCIE];

    known->blocks[REGS_RCRB] = walk.base;
    walk_capabilities(&walk);
    walk_extended(&walk);
    known->link_registers = known->blocks[REGS_PCIE];
    known->blocks[REGS_PCIE] = in_config;
}

/* Behind the BARs */

static void walk_component(struct firmware *firmware, enum link_end end, uint64_t base)
{
    struct walk walk = { firmware, end, in_memory(base + CACHEMEM_OFFSET) };
    uint64_t count = part(read_dw(&walk, 0), CACHEMEM_COUNT);
    struct block_place *blocks = firmware->ends[end].blocks;

    blocks[REGS_INJECT] = in_memory(base + INJECT_OFFSET);
    blocks[REGS_ARBMUX] = in_memory(base + ARBMUX_OFFSET);
    for (unsigned i = 1; i <= count && may_go_on(&walk, i); i++) {
        uint64_t entry = read_dw(&walk, i * DW_BYTES);

        note(&walk, IN_CACHEMEM, part(entry, LISTED_ID), part(entry, LISTED_OFFSET));
    }
    blocks[REGS_DECODER] = blocks[REGS_HDM];
    blocks[REGS_DECODER].address += flitsim_reg_blocks[REGS_HDM].size_bytes;
}

static void walk_device_array(struct firmware *firmware, enum link_end end, uint64_t base)
{
    struct walk walk = { firmware, end, in_memory(base) };
    uint64_t count = part(read_two_dws(&walk, 0), DEVICE_ARRAY_COUNT);

    for (unsigned i = 1; i <= count && may_go_on(&walk, i); i++) {
        uint64_t entry = read_two_dws(&walk, i * DEVICE_ENTRY_BYTES);

        note(&walk, IN_DEVICE_ARRAY, part(entry, LISTED_ID), part(entry, DEVICE_ENTRY_OFFSET));
    }
}

/* A field of any entry, by its name in the first. */
static uint64_t located(uint64_t entry, unsigned field)
{
    return part(entry, FIELD(REG_BIT(field) - REG_BIT(LOCATOR_BAR), FIELD_WIDTH(field)));
}

static void walk_locator(struct firmware *firmware, enum link_end end)
{
    const struct known_function *known = &firmware->ends[end];
    struct walk walk = { firmware, end, known->blocks[REGS_LOCATOR] };
    uint64_t length = part(read_dw(&walk, DW_BYTES), DVSEC_LENGTH);
    unsigned first = REG_OFFSET(LOCATOR_BAR);

    for (unsigned i = 0; first + i * LOCATOR_ENTRY_BYTES < length && may_go_on(&walk, i); i++) {
        uint64_t entry = read_two_dws(&walk, first + i * LOCATOR_ENTRY_BYTES);
        uint64_t kind = located(entry, LOCATOR_KIND);
        uint64_t base = known->bar0 + located(entry, LOCATOR_OFFSET) * COMPONENT_SPACE_BYTES;

        if (kind == LOCATED_COMPONENT && !flitsim_has_block(firmware, end, REGS_RCRB))
            walk_component(firmware, end, base);
        else if (kind == LOCATED_DEVICE)
            walk_device_array(firmware, end, base);
    }
}

/* All that the locator and MSI-X point to is behind BAR0. */
void flitsim_find_in_bars(struct firmware *firmware, enum link_end end)
{
    struct known_function *known = &firmware->ends[end];

    if (flitsim_has_block(firmware, end, REGS_RCRB))
        walk_component(firmware, end, known->membar0);
    if (flitsim_has_block(firmware, end, REGS_LOCATOR))
        walk_locator(firmware, end);
    if (flitsim_has_block(firmware, end, REGS_MSIX)) {
        known->blocks[REGS_VECTOR] =
            in_memory(known->bar0 + flitsim_field_read(firmware, end, MSIX_TABLE_PLACE));
        known->blocks[REGS_PENDING] =
            in_memory(known->bar0 + flitsim_field_read(firmware, end, MSIX_PENDING_PLACE));
    }
}
