/* What a loss of power takes from persistent memory: the writes that are in the media's volatile
 * buffer, or on their way there. The store has each write from its admission on, so this keeps what
 * the line held before, until the media has written it. */
#ifndef FLITSIM_CXL_DEVICE_WRITE_BUFFER_H
#define FLITSIM_CXL_DEVICE_WRITE_BUFFER_H

#include "base/pool.h"
#include "media/media.h"
#include "media/store.h"
#include "sim/join.h"

struct write_buffer {
    struct media_witness witness;
    struct store_witness store_witness;
    struct media *media;
    struct store *store;
    struct map lines; /* from an address to the oldest of its versions */
    uint64_t line_count;
    struct pool versions;
    bool is_cut;

    struct join *drained; /* or NULL */
    struct timer timer;
};

/* Becomes the witness of both. NULL when memory has run out. */
struct write_buffer *flitsim_write_buffer_new(struct media *media, struct store *store);

/* The store is about to take a write to the line, which then goes to the media. */
RARELY_RUN void flitsim_write_buffer_note(struct write_buffer *buffer, uint64_t address);

/* Has the media write all that it holds. The job that `drained` gets ends when it has, or when the
 * power is cut. One drain runs at a time. */
void flitsim_write_buffer_drain(struct write_buffer *buffer, struct join *drained);

/* From now on no write becomes safe. */
void flitsim_write_buffer_cut(struct write_buffer *buffer);

/* After the cut: gives the store what the media has, and calls `undone` for each line that this
 * concerns. Then the buffer is empty, and has power again. */
void flitsim_write_buffer_undo(struct write_buffer *buffer,
                               void (*undone)(void *context, uint64_t address), void *context);

#endif
