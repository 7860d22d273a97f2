#include "cxl/regs/registers.h"

enum rule {
    RO = 0,
    RW = 1,
    RW1C = 2,
    TRIGGER = 4,
    HWINIT = 8,
    STICKY = 16,
    LOCKABLE = 32,
    OF_LINK = 64,

    ROS = RO | STICKY,
    RWS = RW | STICKY,
    RW1CS = RW1C | STICKY,
    RWL = RW | LOCKABLE,
};

struct row {
    unsigned field;
    unsigned rule;
    uint32_t initial;
};

#define ROW(constant, block, offset, lsb, width, rule, initial) { constant, rule, initial },
static const struct row rows[] = { PCI_REGISTER_FIELDS(ROW) CXL_REGISTER_FIELDS(ROW) };

#define BLOCK_ROW(name, ...) \
    { #name, __VA_ARGS__, offsetof(struct block_words, name) / sizeof(uint64_t) },
const struct block_info flitsim_reg_blocks[REG_BLOCK_COUNT] = { REGISTER_BLOCKS(BLOCK_ROW) };

static_assert(MOST_DECODERS <= 32, "a file has a lock bit for each copy of a block");

unsigned flitsim_reg_row(size_t index)
{
    return index < COUNT_OF(rows) ? rows[index].field : 0;
}

#define NAME(constant, ...) #constant,

const char *flitsim_reg_name(unsigned field)
{
    static const char *const names[] = { PCI_REGISTER_FIELDS(NAME) CXL_REGISTER_FIELDS(NAME) };
    const struct block_info *block = &flitsim_reg_blocks[REG_BLOCK(field)];
    unsigned first_copy =
        field - FIELD(REG_BIT(field) / (8U * block->size_bytes) * 8U * block->size_bytes, 0);

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].field == first_copy)
            return names[i];
    return block->name;
}

/* Hardware's side */

void flitsim_reg_set(struct reg_file *file, unsigned field, uint64_t value)
{
    flitsim_bits_set(file->words, flitsim_reg_place(field), value);
}

void flitsim_reg_raise(struct reg_file *file, unsigned field, uint64_t bits)
{
    flitsim_reg_set(file, field, flitsim_reg_get(file, field) | bits);
}

uint64_t flitsim_reg_take(struct reg_file *file, unsigned field)
{
    uint64_t value = flitsim_reg_get(file, field);

    flitsim_reg_set(file, field, 0);
    return value;
}

void flitsim_regs_lock(struct reg_file *file, enum reg_block block, unsigned copy, bool locked)
{
    file->locked[block] = (file->locked[block] & ~(1U << copy)) | (unsigned)locked << copy;
}

static bool is_frozen(const struct reg_file *file, const struct row *row, unsigned copy)
{
    return (row->rule & LOCKABLE) && (file->locked[REG_BLOCK(row->field)] >> copy & 1);
}

/* Resets */

static void restore(struct reg_file *file, const struct row *row, bool spares_locked)
{
    for (unsigned copy = 0; copy < flitsim_reg_blocks[REG_BLOCK(row->field)].copies; copy++)
        if (!spares_locked || !is_frozen(file, row, copy))
            flitsim_reg_set(file, flitsim_reg_copy(row->field, copy), row->initial);
}

void flitsim_regs_init(struct reg_file *file)
{
    *file = (struct reg_file){ 0 };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].initial != 0)
            restore(file, &rows[i], false);
}

/* FLR and CXL Reset each leave the other's blocks alone. */
static bool survives(const struct row *row, enum reset_strength strength)
{
    if (row->rule & HWINIT)
        return true;
    if (row->rule & STICKY)
        return strength != RESETS_POWER;
    if (strength >= RESETS_LINK)
        return false;
    return flitsim_reg_blocks[REG_BLOCK(row->field)].weakest_reset != strength ||
           (row->rule & OF_LINK);
}

void flitsim_regs_reset(struct reg_file *file, enum reset_strength strength)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!survives(&rows[i], strength))
            restore(file, &rows[i], strength == RESETS_CXL);
    for (enum reg_block block = 0; block < REG_BLOCK_COUNT; block++)
        if (strength != RESETS_CXL &&
            (strength >= RESETS_LINK || flitsim_reg_blocks[block].weakest_reset == strength))
            file->locked[block] = 0;
}

/* Software's side */

static unsigned dw_field(enum reg_block block, unsigned offset)
{
    assert(offset % 4 == 0);
    return (unsigned)block << 24 | FIELD(8 * offset, 32U);
}

/* Rows stand in the order of their blocks. */
static const struct row *first_row(enum reg_block block)
{
    const struct row *first = rows;

    for (size_t count = COUNT_OF(rows); count > 1; count -= count / 2)
        first += REG_BLOCK(first[count / 2 - 1].field) < block ? count / 2 : 0;
    return first;
}

static bool is_row_of(const struct row *row, enum reg_block block)
{
    return row != rows + COUNT_OF(rows) && REG_BLOCK(row->field) == block;
}

/* The bits of a DW of one copy that belong to a row. */
static uint32_t bits_of(const struct row *row, unsigned offset)
{
    uint64_t dw_bit = UINT64_C(8) * offset;
    uint64_t from = max_u64(REG_BIT(row->field), dw_bit);
    uint64_t to = min_u64(REG_BIT(row->field) + FIELD_WIDTH(row->field), dw_bit + 32);

    return from < to ? (uint32_t)(flitsim_ones((unsigned)(to - from)) << (from - dw_bit)) : 0;
}

uint32_t flitsim_regs_read(const struct reg_file *file, enum reg_block block, unsigned offset)
{
    return (uint32_t)flitsim_reg_get(file, dw_field(block, offset));
}

void flitsim_regs_write(struct reg_file *file, enum reg_block block, unsigned offset,
                        uint32_t value, unsigned enables)
{
    uint32_t dw = flitsim_regs_read(file, block, offset);
    unsigned copy = offset / flitsim_reg_blocks[block].size_bytes;
    uint32_t enabled = 0;

    for (unsigned byte = 0; byte < 4; byte++)
        enabled |= (enables >> byte & 1) * 0xFFU << 8 * byte;
    for (const struct row *row = first_row(block); is_row_of(row, block); row++) {
        uint32_t bits = bits_of(row, offset % flitsim_reg_blocks[block].size_bytes) & enabled;

        if (row->rule & RW1C)
            dw &= ~(value & bits);
        else if ((row->rule & (RW | TRIGGER)) && !is_frozen(file, row, copy))
            dw = (dw & ~bits) | (value & bits);
    }
    flitsim_reg_set(file, dw_field(block, offset), dw);
}

uint32_t flitsim_regs_acting_bits(enum reg_block block, unsigned offset)
{
    uint32_t bits = 0;

    for (const struct row *row = first_row(block); is_row_of(row, block); row++)
        if (row->rule & (RW1C | TRIGGER))
            bits |= bits_of(row, offset % flitsim_reg_blocks[block].size_bytes);
    return bits;
}
