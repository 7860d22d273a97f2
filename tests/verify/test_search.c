/* The search, on toy models whose answers can be worked out by hand, and on random graphs. */
#include "base/random.h"
#include "support/test.h"
#include "verify/search.h"

/* Counters, a word each, that go from 0 to `top` and may then start again. */
struct counters {
    struct model model;
    uint64_t top;
    bool wraps;
    uint64_t illegal; /* for two counters to have reached; 0 for nothing */
};

static void start_at_zero(const struct model *model, uint64_t *words)
{
    memset(words, 0, model->state_words * sizeof(uint64_t));
}

static void count_up(const struct model *model, const uint64_t *words, struct successors *out)
{
    const struct counters *counters = CONTAINER_OF(model, const struct counters, model);

    for (uint32_t i = 0; i < model->state_words; i++) {
        bool at_top = words[i] == counters->top;
        size_t others = 0;

        if (at_top && !counters->wraps)
            continue;
        out->fired[at_top]++;
        for (size_t j = 0; j < model->state_words; j++)
            others += words[j] == counters->illegal;
        if (words[i] + 1 == counters->illegal && others != 0) {
            flitsim_add_violation(out, i, "two-there");
            continue;
        }
        uint64_t *next = flitsim_add_step(out, i);

        memcpy(next, words, model->state_words * sizeof(uint64_t));
        next[i] = at_top ? 0 : words[i] + 1;
    }
}

static void sort_counters(const struct model *model, uint64_t *words)
{
    for (size_t i = 1; i < model->state_words; i++) {
        for (size_t j = i; j > 0 && words[j - 1] > words[j]; j--) {
            uint64_t larger = words[j - 1];

            words[j - 1] = words[j];
            words[j] = larger;
        }
    }
}

static bool all_at_zero(const struct model *model, const uint64_t *words)
{
    uint64_t any = 0;

    for (size_t i = 0; i < model->state_words; i++)
        any |= words[i];
    return any == 0;
}

static struct counters counters_of(size_t count, uint64_t top)
{
    return (struct counters){
        .model = { .state_words = count,
                   .row_count = 2,
                   .initial = start_at_zero,
                   .expand = count_up,
                   .canonicalize = sort_counters,
                   .is_quiescent = all_at_zero },
        .top = top,
        .wraps = true,
    };
}

static struct arena arena;

static struct search_result search(const struct model *model, struct search_options options)
{
    struct search_result result;

    if (options.memory_bytes == 0)
        options.memory_bytes = 64 * MIB;
    assert_int_equal(flitsim_search(model, &options, &arena, &result, NULL), FLITSIM_OK);
    return result;
}

TEST(counts_are_exact_on_any_number_of_threads)
{
    struct counters counters = counters_of(5, 9);

    for (unsigned jobs = 1; jobs <= 7; jobs += 2) {
        struct search_result result =
            search(&counters.model, (struct search_options){ .jobs = jobs, .no_symmetry = true });

        assert_int_equal(result.end, SEARCH_PROVED);
        assert_int_equal(result.states, 100000);
        assert_int_equal(result.transitions, 500000);
        assert_int_equal(result.depth, 45);
        assert_int_equal(result.fired[0], 450000);
        assert_int_equal(result.fired[1], 50000);
    }
}

TEST(symmetry_leaves_the_multisets)
{
    struct counters counters = counters_of(5, 9);
    struct search_result result = search(&counters.model, (struct search_options){ 0 });

    assert_int_equal(result.end, SEARCH_PROVED);
    assert_int_equal(result.states, 2002); /* 14 choose 5 */
}

TEST(symmetry_does_not_show_in_a_counterexample)
{
    static const uint32_t labels[] = { 0, 0, 0, 1, 1, 1 };
    struct counters counters = counters_of(4, 9);

    counters.illegal = 3;
    for (int plain = 0; plain < 2; plain++) {
        struct counterexample found =
            search(&counters.model, (struct search_options){ .no_symmetry = plain }).counterexample;

        assert_string_equal(found.invariant, "two-there");
        assert_false(found.stuck);
        assert_int_equal(found.length, COUNT_OF(labels));
        assert_memory_equal(found.labels, labels, sizeof(labels));
        assert_memory_equal(&found.states[20], ((uint64_t[]){ 3, 2, 0, 0 }), 4 * sizeof(uint64_t));
    }
}

TEST(a_state_without_steps_is_a_deadlock)
{
    struct counters counters = counters_of(3, 4);

    counters.wraps = false;

    struct counterexample found =
        search(&counters.model, (struct search_options){ 0 }).counterexample;

    assert_string_equal(found.invariant, "deadlock");
    assert_true(found.stuck);
    assert_int_equal(found.length, 12);
    assert_memory_equal(&found.states[36], ((uint64_t[]){ 4, 4, 4 }), 3 * sizeof(uint64_t));
}

TEST(the_memory_limit_ends_at_the_same_level_and_proves_nothing)
{
    struct counters counters = counters_of(6, 9);
    struct search_options options = { .jobs = 1, .memory_bytes = MIB, .no_symmetry = true };
    struct search_result alone = search(&counters.model, options);

    options.jobs = 4;

    struct search_result together = search(&counters.model, options);

    assert_int_equal(alone.end, SEARCH_MEMORY_LIMIT);
    assert_int_equal(together.end, SEARCH_MEMORY_LIMIT);
    assert_in_range(alone.states, 10000, MIB / (6 * sizeof(uint64_t)));
    assert_int_equal(together.states, alone.states);
    assert_int_equal(together.transitions, alone.transitions);
}

static bool before_depth_10(void *context, const struct search_progress *progress)
{
    (void)context;
    return progress->depth < 10;
}

static bool before_liveness(void *context, const struct search_progress *progress)
{
    (void)context;
    return !progress->checking_liveness;
}

TEST(a_stopped_search_proves_nothing)
{
    struct counters counters = counters_of(2, 19);
    struct search_options options = { .no_symmetry = true, .go_on = before_depth_10 };
    struct search_result result = search(&counters.model, options);

    assert_int_equal(result.end, SEARCH_STOPPED);
    assert_int_equal(result.states, 66); /* the pairs whose sum is at most 10 */
    options.go_on = before_liveness;
    assert_int_equal(search(&counters.model, options).end, SEARCH_STOPPED);
}

#define NODES 40U
#define EDGES 2U
#define FAR 1000U

struct graph {
    struct model model;
    uint8_t edges[NODES][EDGES];
    uint64_t quiescent; /* a bit for each node */
};

static void follow_edges(const struct model *model, const uint64_t *node, struct successors *out)
{
    for (uint32_t i = 0; i < EDGES; i++)
        *flitsim_add_step(out, i) = CONTAINER_OF(model, const struct graph, model)->edges[*node][i];
}

static bool is_quiescent_node(const struct model *model, const uint64_t *node)
{
    return CONTAINER_OF(model, const struct graph, model)->quiescent >> *node & 1;
}

static void note_node(void *context, const uint64_t *node)
{
    *(uint64_t *)context |= UINT64_C(1) << *node;
}

/* By plain relaxation: the depth of the nearest node that cannot come to rest, or FAR. */
static uint64_t nearest_doom(const struct graph *graph, uint64_t *reached, uint64_t *live)
{
    uint64_t depths[NODES] = { 0 };
    uint64_t nearest = FAR;

    *live = graph->quiescent;
    for (size_t node = 1; node < NODES; node++)
        depths[node] = FAR;
    for (size_t i = 0; i < (size_t)NODES * NODES * EDGES; i++) {
        size_t from = i / EDGES % NODES;
        size_t to = graph->edges[from][i % EDGES];

        depths[to] = min_u64(depths[to], depths[from] + 1);
        *live |= (*live >> to & 1) << from;
    }
    for (size_t node = 0; node < NODES; node++) {
        *reached |= (uint64_t)(depths[node] < FAR) << node;
        if (!(*live >> node & 1))
            nearest = min_u64(nearest, depths[node]);
    }
    return nearest;
}

/* Edges stay near their node, which makes traps likely. */
static struct graph random_graph(struct random *random)
{
    struct graph graph = {
        .model = { .state_words = 1,
                   .initial = start_at_zero,
                   .expand = follow_edges,
                   .is_quiescent = is_quiescent_node },
    };

    for (size_t i = 0; i < (size_t)NODES * EDGES; i++)
        graph.edges[i / EDGES][i % EDGES] =
            (uint8_t)((i / EDGES + NODES - 3 + flitsim_random_below(random, 9)) % NODES);
    for (int i = 0; i < 3; i++)
        graph.quiescent |= UINT64_C(1) << flitsim_random_below(random, NODES);
    return graph;
}

TEST(livelocks_in_random_graphs_are_those_that_relaxation_finds)
{
    struct random random = { 7 };
    unsigned livelocks = 0;

    for (int round = 0; round < 1000; round++) {
        struct graph graph = random_graph(&random);
        uint64_t reached = 0;
        uint64_t live = 0;
        uint64_t rested = 0;
        uint64_t doom = nearest_doom(&graph, &reached, &live);
        struct search_options options = { 1, 8 * KIB, .context = &rested, .at_rest = note_node };
        struct search_result result = search(&graph.model, options);

        assert_int_equal(result.states, __builtin_popcountll(reached));
        assert_int_equal(rested, reached & graph.quiescent);
        assert_int_equal(result.end, doom == FAR ? SEARCH_PROVED : SEARCH_VIOLATION);
        if (doom == FAR)
            continue;
        livelocks++;
        assert_string_equal(result.counterexample.invariant, "liveness");
        assert_int_equal(result.counterexample.length, doom);
        assert_false(live >> result.counterexample.states[doom] & 1);
    }
    assert_in_range(livelocks, 100, 900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_on_any_number_of_threads),
        cmocka_unit_test(symmetry_leaves_the_multisets),
        cmocka_unit_test(symmetry_does_not_show_in_a_counterexample),
        cmocka_unit_test(a_state_without_steps_is_a_deadlock),
        cmocka_unit_test(the_memory_limit_ends_at_the_same_level_and_proves_nothing),
        cmocka_unit_test(a_stopped_search_proves_nothing),
        cmocka_unit_test(livelocks_in_random_graphs_are_those_that_relaxation_finds),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    flitsim_arena_free(&arena);
    return failures;
}
