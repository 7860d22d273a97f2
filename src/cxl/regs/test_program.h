/* What the test registers hold for one run of an algorithm. */
#ifndef FLITSIM_CXL_REGS_TEST_PROGRAM_H
#define FLITSIM_CXL_REGS_TEST_PROGRAM_H

#include "cxl/regs/compliance.h"
#include "cxl/regs/registers.h"

/* In an order in which software can write them. */
/* clang-format off */
#define TEST_PROGRAM_FIELDS(X)                  \
    X(start,           TEST_START)              \
    X(write_back,      TEST_WRITE_BACK)         \
    X(stride,          TEST_STRIDE)             \
    X(set_offset,      TEST_SET_OFFSET)         \
    X(pattern,         TEST_PATTERN)            \
    X(bogus_pattern,   TEST_BOGUS_PATTERN)      \
    X(byte_mask,       TEST_BYTE_MASK)          \
    X(pattern_bytes,   TEST_PATTERN_BYTES)      \
    X(pattern_goes_on, TEST_PATTERN_GOES_ON)    \
    X(self_check,      TEST_SELF_CHECK)         \
    X(steps,           TEST_STEPS)              \
    X(sets,            TEST_SETS)               \
    X(bogus_writes,    TEST_BOGUS_WRITES)       \
    X(loops,           TEST_LOOPS)              \
    X(is_virtual,      TEST_VIRTUAL)            \
    X(protocol,        TEST_PROTOCOL)           \
    X(write_by,        TEST_WRITE_BY)           \
    X(own_by,          TEST_OWN_BY)             \
    X(verify_by,       TEST_VERIFY_BY)          \
    X(algorithm,       TEST_ALGORITHM)
/* clang-format on */

#define PROGRAM_MEMBER(member, field) uint64_t member;
struct test_program {
    TEST_PROGRAM_FIELDS(PROGRAM_MEMBER)
};

#define MOST_TEST_STEPS (1U << FIELD_WIDTH(TEST_STEPS))
#define TEST_FLAG_BYTES 4U

/* Of a loop. Algorithm 2 calls them iterations, and counts them in both fields. */
static inline uint64_t flitsim_program_sets(const struct test_program *program)
{
    uint64_t high = program->algorithm == ALGORITHM_2 ? program->bogus_writes : 0;

    return max_u64(high << FIELD_WIDTH(TEST_SETS) | program->sets, 1);
}

static inline bool flitsim_program_uses_cache(const struct test_program *program)
{
    return program->protocol >= TEST_ON_CACHE;
}

#endif
