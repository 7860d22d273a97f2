/* The few macros and constants that every layer uses. */
#ifndef FLITSIM_BASE_COMMON_H
#define FLITSIM_BASE_COMMON_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALL_INLINED __attribute__((flatten))       /* whatever it calls is inlined into it */
#define NEVER_INLINED __attribute__((noinline))    /* but not this */
#define RARELY_RUN __attribute__((noinline, cold)) /* nor this */
#define ALWAYS_INLINED __attribute__((always_inline)) inline
#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define TIB (UINT64_C(1) << 40)

/* Time is counted in picoseconds. */
#define NS UINT64_C(1000)
#define US (1000 * NS)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define NEVER UINT64_MAX

/* The longest run. It leaves the top bits of a time free for fixed-point arithmetic. */
#define MAX_TIME_PS (36000 * SECOND)

/* The unit of all memory traffic. A mask has a bit for each byte of a line. */
#define LINE_BYTES 64U
#define LINE_SHIFT 6
#define WHOLE_LINE UINT64_MAX

/* 2^64 over the golden ratio. The top bits of its multiples spread consecutive keys evenly. */
#define GOLDEN_RATIO_64 UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* Rounds down. `value` is not zero. */
static inline unsigned log2_u64(uint64_t value)
{
    return 63U ^ (unsigned)__builtin_clzll(value); /* as a subtraction, but one instruction */
}

static inline uint64_t next_power_of_two(uint64_t value)
{
    return value <= 1 ? 1 : UINT64_C(2) << log2_u64(value - 1);
}

/* The divisor is mostly a power of two, which needs no division. */
static inline uint64_t remainder_u64(uint64_t value, uint64_t divisor)
{
    return (divisor & (divisor - 1)) == 0 ? value & (divisor - 1) : value % divisor;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
