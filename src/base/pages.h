/* Zeroed memory straight from the system, for large tables that are used at random. Huge pages,
 * where the system grants them, spare most page faults and TLB misses. */
#ifndef FLITSIM_BASE_PAGES_H
#define FLITSIM_BASE_PAGES_H

#include <stddef.h>

/* NULL when memory has run out. */
void *flitsim_pages_alloc(size_t bytes);

void flitsim_pages_free(void *pages, size_t bytes);

#endif
