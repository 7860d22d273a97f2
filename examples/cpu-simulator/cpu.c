/* A toy CPU simulator whose main memory is flitsim.
 *
 * Its core runs at 2 GHz and sums an array, one cache miss for each line, with a few misses in
 * flight. A real simulator makes the same four calls: can_accept, submit, advance, and the
 * callback.
 *
 *     cc cpu.c $(pkg-config --cflags --libs flitsim) -o cpu
 *     ./cpu [MISSES]
 */
#include <flitsim/flitsim.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CYCLE_PS 500U
#define LINES UINT64_C(4096)
#define WORDS_PER_LINE (FLITSIM_LINE_BYTES / sizeof(uint64_t))

static const char scenario[] = "components:\n"
                               "  cpu: {kind: host}\n"
                               "  mem0: {kind: type3, media: ddr5-4800}\n"
                               "links:\n"
                               "  slot0: {ends: [cpu, mem0]}\n"
                               "workloads:\n"
                               "  core: {agent: cpu, target: mem0, pattern: external}\n";

struct core {
    uint64_t cycles;
    uint64_t lines_asked;
    uint64_t lines_back;
    uint64_t sum;
};

static flitsim_error *error;

static void check(enum flitsim_status status)
{
    const char *location = flitsim_error_location(error);

    if (status == FLITSIM_OK)
        return;
    fprintf(stderr, "%s: %s\n", *location ? location : "cpu", flitsim_error_message(error));
    flitsim_error_free(error);
    exit(EXIT_FAILURE);
}

/* The array holds 0, 1, 2 and so on. This write blocks, and takes simulated time. */
static void load_program(flitsim_memory *memory)
{
    static uint64_t array[LINES * WORDS_PER_LINE];

    for (size_t i = 0; i < LINES * WORDS_PER_LINE; i++)
        array[i] = i;
    check(flitsim_memory_write(memory, 0, array, sizeof(array), &error));
}

static void take_line(void *context, const struct flitsim_completion *completion)
{
    struct core *core = context;
    uint64_t words[WORDS_PER_LINE] = { 0 };

    if (completion->outcome == FLITSIM_DONE)
        memcpy(words, completion->data, sizeof(words));
    for (size_t i = 0; i < WORDS_PER_LINE; i++)
        core->sum += words[i];
    core->lines_back++;
}

static void run_program(struct core *core, flitsim_sim *sim, flitsim_memory *memory)
{
    check(flitsim_memory_on_completion(memory, take_line, core, &error));
    for (; core->lines_back < LINES && !flitsim_sim_is_over(sim); core->cycles++) {
        if (core->lines_asked < LINES && flitsim_memory_can_accept(memory)) {
            uint64_t line = core->lines_asked++;

            check(flitsim_memory_submit_read(memory, line * FLITSIM_LINE_BYTES, FLITSIM_LINE_BYTES,
                                             line, &error));
        }
        check(flitsim_sim_advance(sim, CYCLE_PS, &error));
    }
}

int main(int argc, char **argv)
{
    flitsim_setup *setup = NULL;
    flitsim_sim *sim = NULL;
    flitsim_memory *memory = NULL;
    struct core core = { 0 };
    double latency_ns = 0;
    bool passed = false;

    check(flitsim_setup_from_text(scenario, "cpu.c", &setup, &error));
    check(flitsim_setup_set(setup, "workloads.core.outstanding", argc > 1 ? argv[1] : "8", &error));
    check(flitsim_sim_new(setup, &sim, &error));
    flitsim_setup_free(setup);

    check(flitsim_sim_memory(sim, "core", &memory, &error));
    load_program(memory);
    run_program(&core, sim, memory);

    check(flitsim_sim_run(sim, FLITSIM_END, &error));
    check(
        flitsim_sim_result_number(sim, "workloads.core.read_latency_ns.mean", &latency_ns, &error));
    check(flitsim_sim_passed(sim, &passed, &error));
    printf("sum %" PRIu64 " in %" PRIu64 " cycles; a miss takes %.0f ns\n", core.sum, core.cycles,
           latency_ns);
    flitsim_sim_free(sim);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
