/* The same traffic through the shared library, from a built-in workload or through the back end.
 *
 *     backend SCENARIO built-in|callback|clock REQUESTS [PATH VALUE]...
 *
 * The workload `load` is random, with 67% reads. With `callback`, each completion submits the next
 * request; with `clock`, a loop does that and ticks 1 ns. It prints the result. */
#include <flitsim/flitsim.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TICK_PS 1000U
#define READ_PERCENT 67U

struct client {
    flitsim_memory *memory;
    uint64_t lines;
    uint64_t random;
    uint64_t to_submit;
    uint64_t to_complete;
};

static flitsim_error *error;

static void check(enum flitsim_status status)
{
    if (status == FLITSIM_OK)
        return;
    fprintf(stderr, "%s: %s\n", flitsim_error_location(error), flitsim_error_message(error));
    exit(EXIT_FAILURE);
}

static void submit(struct client *client)
{
    client->random = client->random * 6364136223846793005U + 1442695040888963407U; /* Knuth's */

    uint64_t offset = ((client->random >> 32) * client->lines >> 32) * FLITSIM_LINE_BYTES;
    uint64_t tag = client->to_submit--;

    if (((client->random >> 16 & 0xFFFF) * 100 >> 16) < READ_PERCENT)
        check(flitsim_memory_submit_read(client->memory, offset, FLITSIM_LINE_BYTES, tag, &error));
    else
        check(flitsim_memory_submit_write(client->memory, offset, NULL, FLITSIM_LINE_BYTES, tag,
                                          &error));
}

static void fill(struct client *client)
{
    while (client->to_submit > 0 && flitsim_memory_can_accept(client->memory))
        submit(client);
}

static void count(void *context, const struct flitsim_completion *completion)
{
    struct client *client = context;

    (void)completion;
    client->to_complete--;
}

static void submit_next(void *context, const struct flitsim_completion *completion)
{
    struct client *client = context;

    (void)completion;
    if (client->to_submit > 0)
        submit(client);
}

static void drive(flitsim_sim *sim, uint64_t requests, bool ticks)
{
    struct client client = { .to_submit = requests, .to_complete = requests };

    check(flitsim_sim_memory(sim, "load", &client.memory, &error));
    check(
        flitsim_memory_on_completion(client.memory, ticks ? count : submit_next, &client, &error));
    client.lines = flitsim_memory_size_bytes(client.memory) / FLITSIM_LINE_BYTES;
    fill(&client);
    while (ticks && client.to_complete > 0) {
        check(flitsim_sim_advance(sim, TICK_PS, &error));
        fill(&client);
    }
    check(flitsim_sim_run(sim, FLITSIM_END, &error));
}

int main(int argc, char **argv)
{
    flitsim_setup *setup = NULL;
    flitsim_sim *sim = NULL;
    const char *json = NULL;
    bool passed = false;

    if (argc < 4 || argc % 2 != 0) {
        fputs("usage: backend SCENARIO built-in|callback|clock REQUESTS [PATH VALUE]...\n", stderr);
        return EXIT_FAILURE;
    }
    bool is_built_in = strcmp(argv[2], "built-in") == 0;

    check(flitsim_setup_from_file(argv[1], &setup, &error));
    check(flitsim_setup_set(setup, "workloads.load.requests", is_built_in ? argv[3] : "~", &error));
    if (!is_built_in) {
        check(flitsim_setup_set(setup, "workloads.load.pattern", "external", &error));
        check(flitsim_setup_set(setup, "workloads.load.read_share", "~", &error));
    }
    for (int i = 4; i < argc; i += 2)
        check(flitsim_setup_set(setup, argv[i], argv[i + 1], &error));
    check(flitsim_sim_new(setup, &sim, &error));
    flitsim_setup_free(setup);

    if (is_built_in)
        check(flitsim_sim_run(sim, FLITSIM_END, &error));
    else
        drive(sim, strtoull(argv[3], NULL, 10), strcmp(argv[2], "clock") == 0);
    check(flitsim_sim_result_json(sim, &json, &error));
    check(flitsim_sim_passed(sim, &passed, &error));
    puts(json);
    flitsim_sim_free(sim);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
