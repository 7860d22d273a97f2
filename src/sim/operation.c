#include "sim/operation.h"

#include <string.h>

#define WORD_BYTES 8U

static void add(uint8_t *sum, const uint8_t *addend, size_t size)
{
    unsigned carry = 0;

    for (size_t i = 0; i < size; i++) {
        carry += (unsigned)sum[i] + addend[i];
        sum[i] = (uint8_t)carry;
        carry >>= 8;
    }
}

static bool is_less(const uint8_t *a, const uint8_t *b, size_t size)
{
    while (size > 1 && a[size - 1] == b[size - 1])
        size--;
    return a[size - 1] < b[size - 1];
}

static void replace_if(bool condition, uint8_t *target, const uint8_t *operand, size_t size)
{
    if (condition)
        memcpy(target, operand, size);
}

static void record(uint8_t *count, const uint8_t *sample)
{
    static const uint8_t one[WORD_BYTES] = { 1 };
    uint8_t *sum = count + WORD_BYTES;
    uint8_t *maximum = sum + WORD_BYTES;

    add(count, one, WORD_BYTES);
    add(sum, sample, WORD_BYTES);
    replace_if(is_less(maximum, sample, WORD_BYTES), maximum, sample, WORD_BYTES);
}

void flitsim_atomic_apply(const struct atomic *atomic, uint8_t line[LINE_BYTES])
{
    uint8_t *target = line + atomic->offset;
    const uint8_t *operand = atomic->operand;
    size_t size = atomic->size;

    assert(size > 0 && atomic->offset + size <= LINE_BYTES);
    switch (atomic->kind) {
    case ATOMIC_ADD:
        add(target, operand, size);
        break;
    case ATOMIC_SWAP:
        replace_if(true, target, operand, size);
        break;
    case ATOMIC_COMPARE_SWAP:
        replace_if(memcmp(target, atomic->compare, size) == 0, target, operand, size);
        break;
    case ATOMIC_MIN:
        replace_if(is_less(operand, target, size), target, operand, size);
        break;
    case ATOMIC_MAX:
        replace_if(is_less(target, operand, size), target, operand, size);
        break;
    case ATOMIC_RECORD:
        assert(size == ATOMIC_RECORD_BYTES);
        record(target, operand);
        break;
    }
}
