#include "cxl/device/write_buffer.h"

/* A drain asks again for lines that the media was too busy to take. */
#define RETRY_PS US

/* What a line held before some writes, which the media takes from its buffer together. */
struct version {
    struct version *newer;
    uint64_t left_ps; /* when it did; NEVER so far */
    unsigned marks;
    uint8_t data[LINE_BYTES];
};

static struct version *version_at(uint64_t entry)
{
    return (struct version *)(uintptr_t)entry; /* NOLINT(performance-no-int-to-ptr) */
}

/* NULL for the entry of a line that has none. */
static struct version *newest_of(uint64_t entry)
{
    struct version *version = version_at(entry);

    while (version != NULL && version->newer != NULL)
        version = version->newer;
    return version;
}

/* Returns the next. */
static struct version *discard(struct write_buffer *buffer, struct version *version)
{
    struct version *newer = version->newer;

    flitsim_pool_give(&buffer->versions, version);
    return newer;
}

void flitsim_write_buffer_note(struct write_buffer *buffer, uint64_t address)
{
    struct version *newest = newest_of(flitsim_map_get(&buffer->lines, address));

    if (buffer->media->write_out == NULL || (newest != NULL && newest->left_ps == NEVER))
        return;

    struct version *version = flitsim_pool_take(&buffer->versions);
    uint64_t *entry = version != NULL ? flitsim_map_put(&buffer->lines, address) : NULL;

    if (entry == NULL) {
        flitsim_halt_memory(buffer->media->sim);
        return;
    }
    version->newer = NULL;
    version->left_ps = NEVER;
    version->marks = flitsim_store_read(buffer->store, address, version->data);
    if (newest != NULL) {
        newest->newer = version;
    } else {
        *entry = (uintptr_t)version;
        buffer->line_count++;
    }
}

/* Draining */

static void end_drain(struct write_buffer *buffer)
{
    if (buffer->drained == NULL)
        return;
    flitsim_timer_cancel(&buffer->media->sim->clock, &buffer->timer);
    flitsim_join_end_job(buffer->drained);
    buffer->drained = NULL;
}

static bool write_out(void *context, struct map_entry *line)
{
    struct write_buffer *buffer = context;
    struct media *media = buffer->media;
    const struct version *newest = newest_of(line->value);

    if (newest->left_ps == NEVER)
        media->write_out(media, line->key);
    if (newest->left_ps == NEVER)
        flitsim_timer_set_by(&media->sim->clock, &buffer->timer,
                             flitsim_now(media->sim) + RETRY_PS);
    return true;
}

static void write_all_out(struct timer *timer)
{
    struct write_buffer *buffer = CONTAINER_OF(timer, struct write_buffer, timer);

    flitsim_map_sweep(&buffer->lines, write_out, buffer);
}

void flitsim_write_buffer_drain(struct write_buffer *buffer, struct join *drained)
{
    assert(buffer->drained == NULL);
    if (buffer->line_count == 0 || buffer->is_cut)
        return;
    flitsim_join_add_job(drained);
    buffer->drained = drained;
    write_all_out(&buffer->timer);
}

/* What the media tells */

static void hear_leaving(struct media_witness *witness, uint64_t address)
{
    struct write_buffer *buffer = CONTAINER_OF(witness, struct write_buffer, witness);
    struct version *newest = newest_of(flitsim_map_get(&buffer->lines, address));

    if (newest != NULL && newest->left_ps == NEVER)
        newest->left_ps = flitsim_now(buffer->media->sim);
}

static void hear_written(struct media_witness *witness, uint64_t address, uint64_t left_ps)
{
    struct write_buffer *buffer = CONTAINER_OF(witness, struct write_buffer, witness);
    struct version *oldest = version_at(flitsim_map_get(&buffer->lines, address));

    if (oldest == NULL || buffer->is_cut)
        return;
    while (oldest != NULL && oldest->left_ps <= left_ps)
        oldest = discard(buffer, oldest);
    if (oldest != NULL) {
        flitsim_map_probe(&buffer->lines, address)->value = (uintptr_t)oldest;
        return;
    }
    flitsim_map_remove(&buffer->lines, address);
    if (--buffer->line_count == 0)
        end_drain(buffer);
}

/* An erase is safe at once, so no loss of power brings back what was there before it. */

static bool erase_versions(void *lines, struct map_entry *line)
{
    if (!flitsim_line_set_has(lines, line->key))
        return true;
    for (struct version *version = version_at(line->value); version != NULL;
         version = version->newer) {
        version->marks = 0;
        memset(version->data, 0, LINE_BYTES);
    }
    return true;
}

static void hear_erased(struct store_witness *witness, const struct line_set *lines)
{
    struct write_buffer *buffer = CONTAINER_OF(witness, struct write_buffer, store_witness);
    struct line_set erased = *lines;

    flitsim_map_sweep(&buffer->lines, erase_versions, &erased);
}

/* Losing power */

void flitsim_write_buffer_cut(struct write_buffer *buffer)
{
    buffer->is_cut = true;
    end_drain(buffer);
}

struct undoing {
    struct write_buffer *buffer;
    void (*undone)(void *context, uint64_t address);
    void *context;
};

static bool undo_line(void *context, struct map_entry *line)
{
    const struct undoing *undoing = context;
    struct version *version = version_at(line->value);

    flitsim_store_write(undoing->buffer->store, line->key, version->data, WHOLE_LINE, 0,
                        version->marks);
    undoing->undone(undoing->context, line->key);
    while (version != NULL)
        version = discard(undoing->buffer, version);
    return false;
}

void flitsim_write_buffer_undo(struct write_buffer *buffer,
                               void (*undone)(void *context, uint64_t address), void *context)
{
    assert(buffer->is_cut);
    flitsim_map_sweep(&buffer->lines, undo_line, &(struct undoing){ buffer, undone, context });
    buffer->line_count = 0;
    buffer->is_cut = false;
}

struct write_buffer *flitsim_write_buffer_new(struct media *media, struct store *store)
{
    struct arena *arena = &media->sim->arena;
    struct write_buffer *buffer = ARENA_NEW(arena, struct write_buffer);

    if (buffer == NULL || !flitsim_arena_defer(arena, flitsim_map_free, &buffer->lines))
        return NULL;
    buffer->witness = (struct media_witness){ hear_leaving, hear_written };
    buffer->store_witness = (struct store_witness){ .erased = hear_erased };
    buffer->media = media;
    buffer->store = store;
    buffer->versions = POOL_OF(struct version, arena);
    buffer->timer = flitsim_timer(write_all_out);
    media->witness = &buffer->witness;
    store->witness = &buffer->store_witness;
    return buffer;
}
