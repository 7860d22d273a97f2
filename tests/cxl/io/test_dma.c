/* A DMA engine, against a plain array that sees its accesses in program order. */
#include "support/test.h"

#include <stdlib.h>

#include "cxl/io/dma.h"
#include "cxl/io/stand.h"

#define WINDOW 48U

struct step {
    struct access access;
    struct program *program;
    struct atomic atomic;
    uint8_t expected[LINE_BYTES];
};

struct program {
    struct step steps[WINDOW];
    struct stand *stand;
    struct memory *dma;
    struct random random;
    uint64_t left;
    uint64_t done;
    uint64_t line;
    enum operation operation;
    uint8_t bytes[STAND_BYTES];
};

static void issue(struct step *step);

static void complete(struct access *access)
{
    struct step *step = CONTAINER_OF(access, struct step, access);

    assert_int_equal(access->result, ACCESS_DONE);
    for (size_t i = 0; i < LINE_BYTES && access->operation != OP_STORE; i++)
        if (access->mask >> i & 1)
            assert_int_equal(access->data[i], step->expected[i]);
    step->program->done++;
    issue(step);
}

/* Runs of whole lines, with a part of a line or an atomic between them. */
static void choose(struct program *program, struct step *step)
{
    static const enum operation operations[] = { OP_LOAD, OP_LOAD, OP_STORE, OP_STORE, OP_ATOMIC };
    struct random *random = &program->random;
    bool goes_on = program->operation != OP_ATOMIC && flitsim_random_below(random, 4) != 0;
    uint64_t offset = goes_on ? 0 : flitsim_random_below(random, LINE_BYTES);
    uint64_t size = goes_on ? LINE_BYTES : 1 + flitsim_random_below(random, LINE_BYTES - offset);

    program->line = goes_on ? program->line + 1 : flitsim_random_next(random);
    program->line %= STAND_LINES;
    if (!goes_on)
        program->operation = operations[flitsim_random_below(random, COUNT_OF(operations))];
    if (program->operation == OP_ATOMIC) {
        size = 4U << size % 2;
        offset &= -size;
        step->atomic = (struct atomic){ (enum atomic_kind)flitsim_random_below(random, 3),
                                        (uint8_t)offset,
                                        (uint8_t)size,
                                        { 0 },
                                        { 0 } };
        flitsim_store_le64(step->atomic.operand, flitsim_random_next(random));
        if (flitsim_random_below(random, 2) == 0)
            memcpy(step->atomic.compare, program->bytes + program->line * LINE_BYTES + offset,
                   size);
    }
    step->access = (struct access){
        .address = program->line * LINE_BYTES,
        .mask = flitsim_ones((unsigned)size) << offset,
        .complete = complete,
        .atomic = &step->atomic,
        .write = program->operation != OP_LOAD,
        .operation = (uint8_t)program->operation,
    };
    for (size_t i = 0; i < LINE_BYTES; i++)
        step->access.data[i] = (uint8_t)flitsim_random_next(random);
}

static void issue(struct step *step)
{
    struct program *program = step->program;

    if (program->left == 0)
        return;
    program->left--;
    choose(program, step);

    uint8_t *line = program->bytes + step->access.address;

    memcpy(step->expected, line, LINE_BYTES);
    if (program->operation == OP_STORE)
        flitsim_line_merge(line, step->access.data, step->access.mask);
    if (program->operation == OP_ATOMIC)
        flitsim_atomic_apply(&step->atomic, line);
    flitsim_journey_begin(&step->access.journey, flitsim_now(&program->stand->pipe->sim));
    flitsim_submit(program->dma, &step->access);
}

/* Returns what the device's port has sent. */
static struct io_stats run(uint64_t seed, struct request_config requests)
{
    struct program *program = aligned_alloc(LINE_BYTES, sizeof(*program));
    struct stand *stand = stand_new(1 + seed % 8, 300 * NS, seed);

    assert_non_null(program);
    stand->host->settings.max_payload_bytes = 128U << seed % 3;
    stand->device->settings.max_payload_bytes = 128U << seed % 3;
    stand->device->settings.max_read_bytes = 128U << seed % 6;
    *program = (struct program){
        .stand = stand,
        .dma = flitsim_dma_new(&(struct dma_setup){ .transactor = stand->device,
                                                    .enabled = &stand->device->settings.bus_master,
                                                    .latency_ps = seed % 2 * 20 * NS,
                                                    .requests = requests }),
        .random = flitsim_random_stream(seed, "program", "steps"),
        .left = 2000,
    };
    memcpy(program->bytes, stand->bytes, STAND_BYTES);
    for (size_t i = 0; i < WINDOW; i++) {
        program->steps[i].program = program;
        issue(&program->steps[i]);
    }
    pipe_rest(stand->pipe);
    assert_int_equal(program->done, 2000);
    assert_memory_equal(stand->bytes, program->bytes, STAND_BYTES);

    struct io_stats stats = stand->device->port->stats;

    stand_free(stand);
    free(program);
    return stats;
}

TEST(each_line_keeps_its_order_though_writes_pass_reads)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct io_stats stats = run(seed, (struct request_config){ .relaxed = seed >= 12 });

        assert_true(stats.passes > 0);
        assert_in_range(stats.tlps[POSTED] + stats.tlps[NON_POSTED], 500, 1900);
    }
}

TEST(an_ordered_write_passes_no_read)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct request_config requests = { .ordered = true, .ordered_loads = seed >= 3 };

        assert_int_equal(run(seed, requests).passes, 0);
    }
}

static void count_failure(struct access *access)
{
    CONTAINER_OF(access, struct step, access)->program->done += access->result != ACCESS_DONE;
}

TEST(an_atomic_fails_unsent_without_its_enable)
{
    struct stand *stand = stand_new(8, 0, 1);
    struct io_settings *settings = &stand->device->settings;
    struct program program = { 0 };
    struct step *step = &program.steps[0];

    settings->atomic_ops = false;
    *step = (struct step){ .access = { .mask = 0xFF,
                                       .complete = count_failure,
                                       .atomic = &step->atomic,
                                       .write = true,
                                       .operation = OP_ATOMIC },
                           .program = &program,
                           .atomic = { .size = 8 } };
    flitsim_journey_begin(&step->access.journey, flitsim_now(&stand->pipe->sim));
    flitsim_submit(flitsim_dma_new(&(struct dma_setup){ .transactor = stand->device,
                                                        .enabled = &settings->bus_master }),
                   &step->access);
    pipe_rest(stand->pipe);
    assert_int_equal(program.done, 1);
    assert_int_equal(stand->device->port->stats.tlps[NON_POSTED], 0);
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_keeps_its_order_though_writes_pass_reads),
        cmocka_unit_test(an_ordered_write_passes_no_read),
        cmocka_unit_test(an_atomic_fails_unsent_without_its_enable),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
