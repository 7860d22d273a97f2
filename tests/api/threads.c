/* Two simulations in two threads, which must give what each gives alone. With `share`, the threads
 * use one setup against the rules, for ThreadSanitizer to find. */
#include <flitsim/flitsim.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGEST_BYTES sizeof("\"digest\":\"0123456789abcdef\"")

/* Between them: tasks on stacks of their own, both fabrics, caches, DMA, ciphers and bit errors. */
static const char *const examples[] = { "poison", "genz-discovery", "ide", "noisy-link" };

static const char driven[] =
    "components: {cpu: {kind: host}, sw: {kind: switch}, mem: {kind: type3}}\n"
    "links: {up: {ends: [cpu, sw]}, down: {ends: [sw, mem]}}\n"
    "workloads: {app: {agent: cpu, target: mem, pattern: external}}\n";

#define RUNS (sizeof(examples) / sizeof(*examples) + 1)

struct worker {
    const flitsim_setup *shared; /* which all threads may read */
    flitsim_sim *begun;          /* by another thread */
    char digests[RUNS + 1][DIGEST_BYTES];
};

static void check(enum flitsim_status status)
{
    if (status != FLITSIM_OK) {
        fprintf(stderr, "a call gave status %d\n", (int)status);
        abort();
    }
}

static void finish(flitsim_sim *sim, char digest[DIGEST_BYTES])
{
    const char *text = NULL;

    check(flitsim_sim_run(sim, 20000000, NULL));
    check(flitsim_sim_result_text(sim, &text, NULL));
    check(flitsim_sim_result_json(sim, &text, NULL));
    snprintf(digest, DIGEST_BYTES, "%s", strstr(text, "\"digest\""));
    flitsim_sim_free(sim);
}

/* It is left in the middle of a reset, which is a task. */
static flitsim_sim *begin(const flitsim_setup *setup)
{
    flitsim_sim *sim = NULL;
    flitsim_memory *memory = NULL;

    check(flitsim_sim_new(setup, &sim, NULL));
    check(flitsim_sim_memory(sim, "app", &memory, NULL));
    check(flitsim_memory_write(memory, 5, driven, sizeof(driven), NULL));
    check(flitsim_sim_add_event(sim, "r", "{do: reset, part: mem, kind: hot}", NULL));
    check(flitsim_sim_advance(sim, 100000, NULL));
    return sim;
}

static void *work(void *context)
{
    struct worker *worker = context;

    for (size_t i = 0; i < RUNS - 1; i++) {
        flitsim_setup *setup = NULL;
        flitsim_sim *sim = NULL;

        check(flitsim_setup_from_example(examples[i], &setup, NULL));
        check(flitsim_sim_new(setup, &sim, NULL));
        flitsim_setup_free(setup);
        finish(sim, worker->digests[i]);
    }
    finish(begin(worker->shared), worker->digests[RUNS - 1]);
    finish(worker->begun, worker->digests[RUNS]);
    return NULL;
}

static void *race(void *context)
{
    check(flitsim_setup_set_seed(context, 2, NULL));
    return NULL;
}

static void in_two_threads(void *(*body)(void *), void *first, void *second)
{
    pthread_t threads[2];

    if (pthread_create(&threads[0], NULL, body, first) != 0 ||
        pthread_create(&threads[1], NULL, body, second) != 0)
        abort();
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

int main(int argc, char **argv)
{
    flitsim_setup *setup = NULL;
    struct worker workers[3] = { 0 };
    bool differs = false;

    check(flitsim_setup_from_text(driven, NULL, &setup, NULL));
    if (argc > 1 && strcmp(argv[1], "share") == 0)
        in_two_threads(race, setup, setup);
    for (size_t i = 0; i < 3; i++)
        workers[i] = (struct worker){ .shared = setup, .begun = begin(setup) };
    in_two_threads(work, &workers[0], &workers[1]);
    work(&workers[2]);
    flitsim_setup_free(setup);
    for (size_t i = 0; i < 2; i++)
        differs |= memcmp(workers[i].digests, workers[2].digests, sizeof(workers[i].digests)) != 0;
    puts(differs ? "the digests differ" : "the digests agree");
    return differs;
}
