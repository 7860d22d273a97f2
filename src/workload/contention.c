/* The endless sharing patterns, in which workloads fight over the same lines. */
#include "workload/program.h"
#include "workload/source.h"

#define WORD_BYTES 8U

/* Steps of `stress` that stall it or touch many lines come once in this many. */
#define FLIP_PERIOD 256U
#define FLUSH_CACHE_PERIOD 4096U

struct contention {
    struct program program;
    struct sharing_setup setup;
    struct random random;
    uint64_t lines;
    uint64_t read_threshold; /* out of 2^32 */
    struct script_step step; /* of `counter`: its only one; of `stress`: its last swap */
};

/* Loads are a third, since they are what shows a wrong value. */
static const uint8_t stress_operations[32] = {
    OP_LOAD,          OP_LOAD,           OP_LOAD,           OP_LOAD,          OP_LOAD,
    OP_LOAD,          OP_LOAD_ANY,       OP_LOAD_ANY,       OP_LOAD_OWN,      OP_LOAD_UNCACHED,
    OP_LOAD_UNCACHED, OP_STORE,          OP_STORE,          OP_STORE,         OP_STORE,
    OP_STORE,         OP_STORE_UNCACHED, OP_STORE_UNCACHED, OP_STORE_THROUGH, OP_STORE_THROUGH,
    OP_STORE_ORDERED, OP_STORE_WEAK,     OP_STORE_WEAK,     OP_ATOMIC,        OP_ATOMIC,
    OP_ATOMIC,        OP_ATOMIC,         OP_PREFETCH_OWN,   OP_EVICT,         OP_EVICT,
    OP_EVICT,         OP_FLUSH,
};

/* Starts an access to all of a random line. */
static void begin(struct contention *contention, struct script_step *step, enum operation operation)
{
    step->verb = VERB_ACCESS;
    step->operation = operation;
    step->buffer = OWN_TARGET;
    step->address = flitsim_random_below(&contention->random, contention->lines) << LINE_SHIFT;
    step->data.offset = 0;
    step->data.size = LINE_BYTES;
    step->has_expected = false;
}

static const struct script_step *next_false_sharing(struct program *program,
                                                    struct script_step *step)
{
    struct contention *contention = CONTAINER_OF(program, struct contention, program);
    const struct sharing_setup *setup = &contention->setup;
    bool load = flitsim_random_next(&contention->random) >> 32 < contention->read_threshold;

    begin(contention, step, load ? setup->requests.load : setup->requests.store);
    step->data.size = (uint8_t)min_u64(WORD_BYTES, LINE_BYTES / setup->pattern.peers);
    step->data.offset = (uint8_t)(setup->pattern.rank * step->data.size);
    flitsim_store_le64(step->data.operand, flitsim_random_next(&contention->random));
    return step;
}

static const struct script_step *next_counter(struct program *program, struct script_step *spare)
{
    (void)spare;
    return &CONTAINER_OF(program, struct contention, program)->step;
}

/* A random value would never compare equal, so a compare-and-swap tries to replace the last swap's
 * value, which succeeds unless someone has changed it since. */
static void draw_atomic(struct contention *contention, struct script_step *step)
{
    struct script_step *swap = &contention->step;
    struct atomic *atomic = &step->data;

    atomic->kind = (enum atomic_kind)flitsim_random_below(&contention->random, ATOMIC_RECORD + 1);
    if (atomic->kind == ATOMIC_RECORD) {
        atomic->size = ATOMIC_RECORD_BYTES;
        atomic->offset %= LINE_BYTES - ATOMIC_RECORD_BYTES + 1;
    } else if (atomic->kind == ATOMIC_COMPARE_SWAP) {
        step->address = swap->address;
        atomic->offset = swap->data.offset;
        atomic->size = swap->data.size;
        memcpy(atomic->compare, swap->data.operand, LINE_BYTES);
    }
    if (atomic->kind == ATOMIC_SWAP || atomic->kind == ATOMIC_COMPARE_SWAP) {
        swap->address = step->address;
        swap->data = *atomic;
    }
}

/* Takes a number below `bound` from the low end of `bits`. */
static inline unsigned take(uint64_t *bits, unsigned bound)
{
    unsigned value = (unsigned)(*bits % bound);

    *bits /= bound;
    return value;
}

static const struct script_step *next_stress(struct program *program, struct script_step *step)
{
    struct contention *contention = CONTAINER_OF(program, struct contention, program);
    uint64_t bits = flitsim_random_next(&contention->random);

    begin(contention, step, stress_operations[take(&bits, COUNT_OF(stress_operations))]);
    if (UNLIKELY(take(&bits, FLUSH_CACHE_PERIOD) == 0)) {
        step->operation = OP_FLUSH_CACHE;
    } else if (UNLIKELY(take(&bits, FLIP_PERIOD) == 0) && contention->setup.pattern.may_flip) {
        step->verb = VERB_FLIP;
        step->operation = take(&bits, 2) == 0 ? OP_SET_DEVICE_BIAS : OP_SET_HOST_BIAS;
    }
    if (!flitsim_is_load(step->operation) && !flitsim_script_writes(step))
        return step;

    /* A quarter are whole lines, for which most stores send another request. */
    if (take(&bits, 4) != 0) {
        unsigned a = take(&bits, LINE_BYTES);
        unsigned b = take(&bits, LINE_BYTES);

        step->data.offset = (uint8_t)min_u64(a, b);
        step->data.size = (uint8_t)(max_u64(a, b) - min_u64(a, b) + 1);
    }
    if (flitsim_script_writes(step))
        flitsim_fill_line(flitsim_random_next(&contention->random), step->data.operand);
    if (step->operation == OP_ATOMIC)
        draw_atomic(contention, step);
    return step;
}

struct program *flitsim_contention_new(struct sim *sim, const struct sharing_setup *setup)
{
    struct contention *contention = ARENA_NEW(&sim->arena, struct contention);
    enum pattern kind = setup->pattern.kind;

    if (contention == NULL)
        return NULL;
    *contention = (struct contention){
        .program = { kind == PATTERN_STRESS ? next_stress : next_false_sharing },
        .setup = *setup,
        .random = flitsim_random_stream(sim->seed, setup->name, "pattern"),
        .lines = setup->pattern.footprint_bytes >> LINE_SHIFT,
        .read_threshold = (uint64_t)(setup->pattern.read_share * 0x1p32),
        .step = { .operation = OP_ATOMIC,
                  .buffer = OWN_TARGET,
                  .data = { .kind = ATOMIC_ADD, .size = WORD_BYTES, .operand = { 1 } } },
    };
    if (kind == PATTERN_COUNTER)
        contention->program.next = next_counter;
    return &contention->program;
}
