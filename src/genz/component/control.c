/* Reads and writes of control space. */
#include "genz/component/control_map.h"

#define WORD_BYTES 8U

struct register_row {
    unsigned field; /* 0 ends a table */
    enum register_access access;
};

#define ROW(constant, offset, lsb, width, access) { constant, access },
#define ROWS(FIELDS) ((const struct register_row[]){ FIELDS(ROW){ 0, RO } })

/* A region without rows is read-only. */
static const struct register_row *const region_rows[REGION_COUNT] = {
    [REGION_CORE] = ROWS(CORE_FIELDS),
    [REGION_OPCODES] = ROWS(OPCODES_FIELDS),
    [REGION_INTERFACES] = ROWS(IFACE_FIELDS),
    [REGION_DESTINATIONS] = ROWS(DESTINATIONS_FIELDS),
    [REGION_SWITCH] = ROWS(SWITCH_FIELDS),
    [REGION_EVENT] = ROWS(EVENT_FIELDS),
    [REGION_MECHANICAL] = ROWS(MECHANICAL_FIELDS),
    [REGION_TARGET_ROWS] = ROWS(TARGET_FIELDS),
};

#define WRITABLE_BITS(constant, offset, lsb, width, access) \
    | ((access) == RW ? ((UINT32_C(1) << (width)) - 1) << (lsb) : 0)
static const uint32_t route_mask = 0 ROUTE_FIELDS(WRITABLE_BITS);

/* As much of an access as lies in one item. */
struct piece {
    enum region_kind kind;
    size_t index;
    void *item;
    size_t offset;
    size_t size_bytes;
};

static bool is_inside(const struct genz_control_map *map, uint64_t address, size_t size_bytes)
{
    return address < map->size_bytes && size_bytes <= map->size_bytes - address;
}

static struct piece piece_at(const struct genz_control_map *map, uint64_t address,
                             size_t most_bytes)
{
    enum region_kind kind = REGION_COUNT - 1;

    /* An empty region starts where the next does, so this passes it by. */
    while (map->regions[kind].start > address)
        kind--;

    const struct control_region *region = &map->regions[kind];
    size_t index = (address - region->start) / region->item_bytes;
    size_t offset = (address - region->start) % region->item_bytes;
    return (struct piece){ kind, index, flitsim_genz_region_item(region, index), offset,
                           min_u64(most_bytes, region->item_bytes - offset) };
}

/* Structures */

static void read_words(const struct piece *piece, uint8_t *bytes)
{
    const uint64_t *words = piece->item;

    for (size_t i = 0, at = piece->offset; i < piece->size_bytes; i++, at++)
        bytes[i] = (uint8_t)(words[at / WORD_BYTES] >> 8 * (at % WORD_BYTES));
}

/* A PULSE bit is kept too, until its effect clears it. */
static void write_words(const struct piece *piece, const uint8_t *bytes)
{
    uint64_t *words = piece->item;
    size_t end = piece->offset + piece->size_bytes;

    for (const struct register_row *row = region_rows[piece->kind]; row->field != 0; row++) {
        size_t word = FIELD_LSB(row->field) / 64;
        size_t first = max_u64(word * WORD_BYTES, piece->offset);
        size_t last = min_u64((word + 1) * WORD_BYTES, end);
        uint8_t written[WORD_BYTES] = { 0 };

        if (row->access == RO || first >= last)
            continue;
        memcpy(&written[first % WORD_BYTES], &bytes[first - piece->offset], last - first);

        uint64_t mask = flitsim_ones(FIELD_WIDTH(row->field)) << FIELD_LSB(row->field) % 64 &
                        flitsim_ones(8 * (unsigned)(last - first)) << 8 * (first % WORD_BYTES);
        uint64_t value = flitsim_load_le64(written) & mask;
        words[word] = row->access == W1C ? words[word] & ~value : (words[word] & ~mask) | value;
    }
}

/* Route tables */

static size_t entry_count(const struct genz_component *component,
                          const struct genz_route_table *table)
{
    return table->rows * component->config->routes;
}

/* Leaves out the padding after a table's last entry. */
static size_t bytes_in_table(const struct genz_component *component, const struct piece *piece)
{
    size_t table_bytes = entry_count(component, piece->item) * ROUTE_BYTES;

    return min_u64(piece->size_bytes, table_bytes - min_u64(piece->offset, table_bytes));
}

static void read_table(const struct genz_component *component, const struct piece *piece,
                       uint8_t *bytes)
{
    const struct genz_route_table *table = piece->item;
    size_t size_bytes = table->entries != NULL ? bytes_in_table(component, piece) : 0;

    memset(bytes, 0, piece->size_bytes);
    for (size_t i = 0, at = piece->offset; i < size_bytes; i++, at++)
        bytes[i] = (uint8_t)(table->entries[at / ROUTE_BYTES] >> 8 * (at % ROUTE_BYTES));
}

static bool all_zero(const uint8_t *bytes, size_t size_bytes)
{
    return size_bytes == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size_bytes - 1) == 0);
}

static void write_entry_byte(uint32_t *entries, size_t at, uint8_t byte)
{
    uint32_t *entry = &entries[at / ROUTE_BYTES];
    size_t shift = 8 * (at % ROUTE_BYTES);

    *entry = ((*entry & ~(UINT32_C(0xFF) << shift)) | (uint32_t)byte << shift) & route_mask;
}

static void write_table(struct genz_component *component, const struct piece *piece,
                        const uint8_t *bytes)
{
    struct genz_route_table *table = piece->item;
    size_t at = piece->offset;
    size_t end = at + bytes_in_table(component, piece);

    if (table->entries == NULL) {
        if (all_zero(bytes, end - at))
            return;
        table->entries =
            ARENA_ARRAY(&component->sim->arena, uint32_t, entry_count(component, table));
        if (table->entries == NULL) {
            flitsim_halt_memory(component->sim);
            return;
        }
    }

    uint32_t *entries = table->entries;
    for (; at < end && at % ROUTE_BYTES != 0; at++)
        write_entry_byte(entries, at, *bytes++);
    for (; at + ROUTE_BYTES <= end; at += ROUTE_BYTES, bytes += ROUTE_BYTES)
        entries[at / ROUTE_BYTES] = flitsim_load_le32(bytes) & route_mask;
    for (; at < end; at++)
        write_entry_byte(entries, at, *bytes++);
}

/* Accesses */

unsigned flitsim_genz_control_read(const struct genz_component *component, uint64_t address,
                                   uint8_t *bytes, size_t size_bytes)
{
    const struct genz_control_map *map = component->control.map;

    if (!is_inside(map, address, size_bytes))
        return REASON_BAD_ADDRESS;
    for (size_t done = 0; done < size_bytes;) {
        struct piece piece = piece_at(map, address + done, size_bytes - done);

        if (piece.kind >= REGION_SSDT)
            read_table(component, &piece, bytes + done);
        else
            read_words(&piece, bytes + done);
        done += piece.size_bytes;
    }
    return REASON_NO_ERROR;
}

unsigned flitsim_genz_control_write(struct genz_component *component, uint64_t address,
                                    const uint8_t *bytes, size_t size_bytes)
{
    const struct genz_control_map *map = component->control.map;

    if (!is_inside(map, address, size_bytes))
        return REASON_BAD_ADDRESS;
    for (size_t done = 0; done < size_bytes;) {
        struct piece piece = piece_at(map, address + done, size_bytes - done);

        if (piece.kind >= REGION_SSDT) {
            write_table(component, &piece, bytes + done);
        } else if (region_rows[piece.kind] != NULL) {
            write_words(&piece, bytes + done);
            flitsim_genz_control_take_effect(component, piece.kind, piece.index);
        }
        done += piece.size_bytes;
    }
    return REASON_NO_ERROR;
}
