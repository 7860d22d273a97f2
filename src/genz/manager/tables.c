/* Brings a node's tables into line with the plan, by writing the chunks that differ. All tables of
 * one kind in a switch get the same rows. */
#include "genz/manager/internal.h"

/* As many whole rows as one packet holds. */
struct chunk {
    uint32_t index;
    uint32_t first_row;
    uint32_t rows;
    size_t offset;
    size_t size_bytes;
};

static size_t row_bytes(const struct node *node)
{
    return node->routes * ROUTE_BYTES;
}

static uint32_t rows_per_chunk(const struct node *node)
{
    return (uint32_t)(GENZ_MOST_PAYLOAD_BYTES / row_bytes(node));
}

static uint32_t chunks_for(const struct node *node, uint64_t rows)
{
    return (uint32_t)(round_up(rows, rows_per_chunk(node)) / rows_per_chunk(node));
}

static struct chunk chunk_at(const struct node *node, enum table_kind kind, uint32_t index)
{
    uint32_t first_row = index * rows_per_chunk(node);
    uint32_t rows = (uint32_t)min_u64(node->tables[kind].rows - first_row, rows_per_chunk(node));

    return (struct chunk){ index, first_row, rows, first_row * row_bytes(node),
                           rows * row_bytes(node) };
}

/* Lists the tables that packets can come to, with their digests made. Returns how many. */
static size_t tables_in_use(struct genz_manager *manager, struct node *node, enum table_kind kind,
                            struct table *tables[GENZ_MOST_INTERFACES + 1])
{
    struct table_set *set = &node->tables[kind];
    size_t count = 0;

    if (set->own.address == 0)
        return 0;
    tables[count++] = &set->own;
    for (size_t i = 0; i < node->seen.interface_count; i++)
        if (node->ports[i].live && node->ports[i].tables[kind].address != 0)
            tables[count++] = &node->ports[i].tables[kind];
    for (size_t i = 0; i < count; i++) {
        if (tables[i]->digests == NULL)
            tables[i]->digests =
                flitsim_genz_manager_alloc(manager, chunks_for(node, set->rows), sizeof(uint64_t));
        if (tables[i]->digests == NULL)
            return 0;
    }
    return count;
}

static void forget_table(const struct table_set *set, struct table *table, bool blank)
{
    table->unread = !blank;
    if (table->digests != NULL)
        memset(table->digests, 0, set->chunks_used * sizeof(*table->digests));
}

void flitsim_genz_forget_tables(struct node *node, bool blank)
{
    node->inherits = false;
    for (enum table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        struct table_set *set = &node->tables[kind];

        forget_table(set, &set->own, blank);
        for (size_t i = 0; i < node->seen.interface_count; i++)
            forget_table(set, &node->ports[i].tables[kind], blank);
    }
}

/* Reading. A reply's index tells both the chunk and the kind. */

static void take_chunk(struct genz_manager *manager, const struct errand *errand,
                       const uint64_t *words)
{
    struct table_set *set = &errand->to->tables[errand->index % TABLE_KINDS];

    (void)manager;
    (void)words;
    if (*errand->digest != 0)
        set->chunks_used = (uint32_t)max_u64(set->chunks_used, errand->index / TABLE_KINDS + 1);
}

/* A CID that has a route belongs to somebody, even if we have not met them. A route without hops
 * even tells where they were. */
static void note_cid(struct node *node, uint16_t cid, uint64_t entry)
{
    uint64_t interface = flitsim_bits_get(&entry, ROUTE_INTERFACE);

    if (!flitsim_bits_get(&entry, ROUTE_VALID) || node->subnet->owners[cid] != NULL)
        return;
    node->subnet->reserved[cid] = true;
    if (flitsim_bits_get(&entry, ROUTE_HOPS) == 0 && interface < node->seen.interface_count) {
        struct cid_list *former = &node->ports[interface].former;

        if (former->count < GENZ_MOST_OWN_CIDS)
            former->cids[former->count++] = cid;
    }
}

static void inherit_chunk(struct genz_manager *manager, const struct errand *errand,
                          const uint64_t *words)
{
    struct node *node = errand->to;
    enum table_kind kind = errand->index % TABLE_KINDS;
    struct chunk chunk = chunk_at(node, kind, (uint32_t)(errand->index / TABLE_KINDS));

    take_chunk(manager, errand, words);
    memcpy(node->tables[kind].inherited + chunk.offset, errand->control.data, chunk.size_bytes);
    for (size_t i = 0; kind == BY_CID && i < chunk.size_bytes / ROUTE_BYTES; i++)
        note_cid(node, (uint16_t)(chunk.first_row + i / node->routes),
                 flitsim_load_le32(errand->control.data + i * ROUTE_BYTES));
}

/* A walker's tables are written before all destinations are known, so it inherits. */
static void read_table(struct genz_manager *manager, struct node *node, enum table_kind kind,
                       struct table *table)
{
    struct table_set *set = &node->tables[kind];
    bool inherits = table == &set->own && flitsim_genz_is_walker(manager, node);

    if (inherits && set->inherited == NULL)
        set->inherited = flitsim_genz_manager_alloc(manager, set->rows, row_bytes(node));
    if (inherits && set->inherited == NULL)
        return;
    node->inherits |= inherits;
    for (uint32_t index = 0; index < chunks_for(node, set->rows); index++) {
        struct chunk chunk = chunk_at(node, kind, index);

        flitsim_genz_fetch(manager, node, table->address + chunk.offset, chunk.size_bytes,
                           inherits ? inherit_chunk : take_chunk, index * TABLE_KINDS + kind)
            ->digest = &table->digests[index];
    }
}

void flitsim_genz_read_tables(struct genz_manager *manager, struct node *node)
{
    struct table *tables[GENZ_MOST_INTERFACES + 1];

    for (enum table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        size_t count = tables_in_use(manager, node, kind, tables);

        for (size_t i = 0; i < count; i++)
            if (tables[i]->unread)
                read_table(manager, node, kind, tables[i]);
    }
}

/* Writing */

/* As zephyr has it, a hop count leaves out the last link, and only route 0 tells the least. */
static void encode_row(const struct genz_route *routes, size_t count, uint8_t *bytes)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t hops = min_u64(routes[i].hops - 1, flitsim_ones(FIELD_WIDTH(ROUTE_HOPS)));
        uint64_t entry = 0;

        flitsim_bits_set(&entry, ROUTE_VALID, 1);
        flitsim_bits_set(&entry, ROUTE_INTERFACE, routes[i].interface);
        flitsim_bits_set(&entry, ROUTE_HOPS, hops);
        flitsim_bits_set(&entry, ROUTE_LEAST_HOPS, i == 0 ? hops : 0);
        flitsim_store_le32(bytes + i * ROUTE_BYTES, (uint32_t)entry);
    }
}

/* The bytes are zero. */
static void fill_chunk(const struct genz_manager *manager, const struct node *node,
                       enum table_kind kind, const struct chunk *chunk, uint8_t *bytes)
{
    struct genz_route routes[GENZ_MOST_INTERFACES];
    size_t count = 0;

    for (uint32_t i = 0; i < chunk->rows; i++) {
        size_t at = i * row_bytes(node);

        if (flitsim_genz_plan_row(manager, node, kind, chunk->first_row + i, routes, &count))
            encode_row(routes, count, bytes + at);
        else if (node->inherits)
            memcpy(bytes + at, node->tables[kind].inherited + chunk->offset + at, row_bytes(node));
    }
}

static void write_set(struct genz_manager *manager, struct node *node, enum table_kind kind)
{
    struct table_set *set = &node->tables[kind];
    struct table *tables[GENZ_MOST_INTERFACES + 1];
    size_t count = tables_in_use(manager, node, kind, tables);
    uint64_t top_row = kind == BY_CID ? node->subnet->top_cid : manager->top_sid;

    for (size_t i = 0; i < count; i++)
        tables[i]->unread = false;
    if (count == 0 || manager->sweep.trusting)
        return;
    set->chunks_used =
        (uint32_t)max_u64(set->chunks_used, chunks_for(node, min_u64(top_row + 1, set->rows)));
    for (uint32_t index = 0; index < set->chunks_used; index++) {
        struct chunk chunk = chunk_at(node, kind, index);
        uint8_t bytes[GENZ_MOST_PAYLOAD_BYTES] = { 0 };

        fill_chunk(manager, node, kind, &chunk, bytes);

        uint64_t digest = flitsim_genz_digest(bytes, chunk.size_bytes);
        for (size_t i = 0; i < count; i++) {
            if (tables[i]->digests[index] == digest)
                continue;
            flitsim_genz_put_bytes(manager, node, tables[i]->address + chunk.offset, bytes,
                                   chunk.size_bytes, &tables[i]->digests[index], digest);
            manager->sweep.rewrote = true;
        }
    }
}

/* The step before has read those that were unread. */
void flitsim_genz_write_tables(struct genz_manager *manager, struct node *node)
{
    write_set(manager, node, BY_CID);
    write_set(manager, node, BY_SID);
}
