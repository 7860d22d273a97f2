#include "verify/litmus_values.h"

#include <inttypes.h>
#include <stdio.h>

/* In `effects`, above the two numbers. */
#define KNOWN (1U << 16)
#define UNEXPECTED (1U << 17)
#define OVERFLOW (1U << 18)

bool flitsim_litmus_values_init(struct litmus_values *values)
{
    values->count = 1;
    return pthread_mutex_init(&values->lock, NULL) == 0;
}

void flitsim_litmus_values_free(void *values)
{
    (void)pthread_mutex_destroy(&((struct litmus_values *)values)->lock);
}

/* MOST_LITMUS_VALUES if there is no room. */
static uint32_t number_of(struct litmus_values *values, const uint8_t bytes[LINE_BYTES])
{
    uint32_t number = 0;

    while (number < values->count && memcmp(values->bytes[number], bytes, LINE_BYTES) != 0)
        number++;
    if (number == values->count && number < MOST_LITMUS_VALUES)
        memcpy(values->bytes[values->count++], bytes, LINE_BYTES);
    return number;
}

static uint32_t work_out(struct litmus_values *values, const struct script_step *step,
                         uint8_t contents)
{
    const struct atomic *data = &step->data;
    uint8_t line[LINE_BYTES];
    uint8_t old[LINE_BYTES] = { 0 };

    memcpy(line, values->bytes[contents], LINE_BYTES);
    if (flitsim_is_load(step->operation) || step->operation == OP_ATOMIC)
        memcpy(old, &line[data->offset], data->size);
    if (step->operation == OP_ATOMIC)
        flitsim_atomic_apply(data, line);
    else if (flitsim_is_store(step->operation))
        memcpy(&line[data->offset], data->operand, data->size);

    uint32_t after = number_of(values, line);
    uint32_t returned = number_of(values, old);
    bool unexpected = step->has_expected && memcmp(old, step->expected, data->size) != 0;

    if (after == MOST_LITMUS_VALUES || returned == MOST_LITMUS_VALUES) {
        values->overflowed_at = step;
        return KNOWN | OVERFLOW;
    }
    return KNOWN | (unexpected ? UNEXPECTED : 0) | returned << 8 | after;
}

struct effect flitsim_litmus_effect(struct litmus_values *values, const struct litmus_plan *plan,
                                    size_t operation, uint8_t contents)
{
    _Atomic uint32_t *entry = &values->effects[operation][contents];
    uint32_t effect = atomic_load_explicit(entry, memory_order_acquire);

    if (UNLIKELY(effect == 0)) {
        (void)pthread_mutex_lock(&values->lock);
        effect = work_out(values, plan->operations[operation].step, contents);
        (void)pthread_mutex_unlock(&values->lock);
        atomic_store_explicit(entry, effect, memory_order_release);
    }
    return (struct effect){ .contents = (uint8_t)effect,
                            .returned = (uint8_t)(effect >> 8),
                            .unexpected = effect & UNEXPECTED,
                            .overflow = effect & OVERFLOW };
}

struct value_text flitsim_litmus_value_text(const uint8_t *bytes, size_t size)
{
    struct value_text out = { "0x" };
    uint8_t low[sizeof(uint64_t)] = { 0 };

    while (size > 0 && bytes[size - 1] == 0)
        size--;
    if (size <= sizeof(low)) {
        memcpy(low, bytes, size);
        (void)snprintf(out.text, sizeof(out.text), "%" PRIu64, flitsim_load_le64(low));
        return out;
    }
    for (size_t i = 0; i < size; i++)
        (void)snprintf(&out.text[2 + 2 * i], sizeof("ff"), "%02x", bytes[size - 1 - i]);
    return out;
}
