/* Memory that is freed all at once, so that set-up code has no unwinding. Zeroed, it is empty. */
#ifndef FLITSIM_BASE_ARENA_H
#define FLITSIM_BASE_ARENA_H

#include "base/common.h"

struct arena {
    struct arena_block *newest;
    char *spare;
    size_t spare_bytes;
};

/* Zeroed memory for `count` items, or NULL. Large blocks cost nothing until they are touched.
 * Items whose size is a multiple of 64 bytes start on a cache line. */
NEVER_INLINED void *flitsim_arena_alloc(struct arena *arena, size_t count, size_t size);

/* Makes room for one more after `count` elements, in an array that only this function has ever
 * made. It may move the array. NULL when memory has run out. */
void *flitsim_arena_grow(struct arena *arena, void *array, size_t count, size_t size);

#define ARENA_NEW(arena, type) ((type *)flitsim_arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)flitsim_arena_alloc(arena, count, sizeof(type)))

/* A formatted string, or NULL. */
PRINTF_LIKE(2, 3) char *flitsim_arena_printf(struct arena *arena, const char *format, ...);

/* Has flitsim_arena_free() call `release(object)`, before the memory that was allocated so far
 * goes. If there is no memory to note that, calls it now and returns false. */
bool flitsim_arena_defer(struct arena *arena, void (*release)(void *), void *object);

void flitsim_arena_free(struct arena *arena);

#endif
