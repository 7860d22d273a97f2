#include "base/pages.h"

#include <sys/mman.h>

#include "base/common.h"

#define HUGE_PAGE_BYTES (2 * MIB)

void *flitsim_pages_alloc(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGE_BYTES)
        (void)madvise(pages, bytes, MADV_HUGEPAGE); /* only advice */
#endif
    return pages;
}

void flitsim_pages_free(void *pages, size_t bytes)
{
    (void)munmap(pages, bytes);
}
