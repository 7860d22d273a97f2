/* Makes an allocation fail. Include it once, and link with --wrap=calloc,--wrap=realloc. */
#ifndef FLITSIM_TESTS_SUPPORT_FAILING_ALLOC_H
#define FLITSIM_TESTS_SUPPORT_FAILING_ALLOC_H

#include <stdbool.h>
#include <stddef.h>

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *old, size_t size) __asm__("__wrap_realloc");

/* One makes the next allocation fail, two the one after it, and so on. Zero fails none. */
static unsigned countdown;

static bool is_due(void)
{
    return countdown != 0 && --countdown == 0;
}

void *failing_calloc(size_t count, size_t size)
{
    return is_due() ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *old, size_t size)
{
    return is_due() ? NULL : real_realloc(old, size);
}

#endif
