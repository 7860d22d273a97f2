/* The device's side of an exercise: what it is to run, and whether it has. */
#include "comply/equipment/exercise.h"

#include <inttypes.h>

#include "cxl/coherence/encoding.h"

#define CONTENDED_LINES 4U

/* Plans */

static uint64_t draw(struct station *at, uint64_t least, uint64_t most)
{
    return least + flitsim_random_below(at->random, most - least + 1);
}

void flitsim_plan_contention(struct station *at, struct exercise *exercise)
{
    struct test_program *program = &exercise->program;

    program->start = exercise->pages[0] + (uint64_t)__builtin_ctzll(program->byte_mask);
    program->write_back = exercise->pages[1];
    program->stride = draw(at, 1, 2);
    program->set_offset = 0;
    program->pattern = draw(at, 0, UINT32_MAX);
    program->bogus_pattern = draw(at, 0, UINT32_MAX);
    program->pattern_bytes = draw(at, 1, 4);
    program->pattern_goes_on = 1;
    program->self_check = 1;
    program->steps = CONTENDED_LINES - 1;
    program->sets = flitsim_ones(FIELD_WIDTH(TEST_SETS));
    program->bogus_writes = program->algorithm == ALGORITHM_1B ? draw(at, 1, 3) : 0;
    program->loops = 2;
}

void flitsim_plan_copy(struct station *at, struct exercise *exercise)
{
    struct test_program *program = &exercise->program;

    flitsim_plan_contention(at, exercise);
    program->set_offset = program->stride == 1 ? draw(at, CONTENDED_LINES, EXERCISE_LINES / 2) : 1;
    program->pattern_goes_on = draw(at, 0, 1);
    program->self_check = 0;
    program->sets = 2;
    program->loops = 1;
}

void flitsim_exercise_place(struct station *at, struct exercise *exercise, unsigned page,
                            uint64_t address)
{
    exercise->pages[page] = exercise->frames[page] = address;
    for (size_t i = 0; i < EXERCISE_LINES; i++) {
        flitsim_random_line(at, exercise->expected[page][i]);
        flitsim_core_do(at, exercise->cores[0], OP_STORE_UNCACHED, address + i * LINE_BYTES,
                        WHOLE_LINE, exercise->expected[page][i]);
    }
}

/* Twelve bytes that adjoin, or two groups of them, so that each size of pattern fits. */
static uint64_t draw_mask(struct station *at)
{
    uint64_t group = flitsim_ones(12);

    return (group | group * draw(at, 0, 1) << 20) << draw(at, 0, 32);
}

struct exercise *flitsim_exercise_new(struct station *at, enum test_algorithm algorithm,
                                      enum test_protocol protocol)
{
    struct exercise *exercise = flitsim_test_allocate(at, sizeof(*exercise));
    uint64_t base = flitsim_open_host_memory(at);

    exercise->program = (struct test_program){
        .algorithm = algorithm,
        .protocol = protocol,
        .byte_mask = draw_mask(at),
        .write_by = WRITE_BY_ANY,
        .own_by = OWN_BY_ANY,
    };
    exercise->by_doe = flitsim_needs_test_registers(&at->subject) != NULL;
    if (!exercise->by_doe)
        flitsim_open_test_registers(at);
    if (flitsim_program_uses_cache(&exercise->program))
        flitsim_set_trust(at, FULL_TRUST);
    flitsim_start_referee(at);
    for (size_t i = 0; i < EXERCISE_CORES; i++)
        exercise->cores[i] = flitsim_add_core(at);
    for (unsigned page = 0; page < EXERCISE_PAGES; page++)
        flitsim_exercise_place(at, exercise, page, base + page * TEST_PAGE_BYTES);
    flitsim_plan_contention(at, exercise);
    return exercise;
}

/* Starting */

#define WRITE_MEMBER(member, field) flitsim_test_write(at, AT_DEVICE, field, program->member);

static void start_by_registers(struct station *at, const struct test_program *program)
{
    flitsim_test_write(at, AT_DEVICE, TEST_ALGORITHM, ALGORITHM_NONE);
    flitsim_test_write(at, AT_DEVICE, TEST_EVENT, COUNT_LOOPS);
    flitsim_test_write(at, AT_DEVICE, TEST_CLEAR_COUNT, 1);
    TEST_PROGRAM_FIELDS(WRITE_MEMBER)
}

struct argument {
    unsigned field;
    uint64_t value;
};

static void request(struct station *at, enum compliance_code code, const struct argument *arguments,
                    size_t count)
{
    struct doe_object object = { 0 };

    for (size_t i = 0; i < count; i++)
        flitsim_bits_set(object.bits, arguments[i].field, arguments[i].value);
    flitsim_send_request(at, code, &object);
}

static void stream_by_doe(struct station *at, const struct test_program *program)
{
    const struct argument bogus[] = { { BOGUS_COUNT, program->bogus_writes },
                                      { BOGUS_PATTERN, program->bogus_pattern } };
    const struct argument stream[] = {
        { STREAM_PROTOCOL, program->protocol },     { STREAM_VIRTUAL, program->is_virtual },
        { STREAM_SELF_CHECK, program->self_check }, { STREAM_VERIFY_BY, program->verify_by },
        { STREAM_STEPS, program->steps },           { STREAM_SETS, program->sets },
        { STREAM_LOOPS, program->loops },           { STREAM_START, program->start },
        { STREAM_WRITE_BACK, program->write_back }, { STREAM_BYTE_MASK, program->byte_mask },
        { STREAM_STRIDE, program->stride },         { STREAM_SET_OFFSET, program->set_offset },
        { STREAM_PATTERN, program->pattern },
    };

    request(at, COMPLY_BOGUS_WRITES, bogus, COUNT_OF(bogus));
    request(at, COMPLY_STREAM, stream, COUNT_OF(stream));
}

static void produce_by_doe(struct station *at, const struct test_program *program)
{
    const struct argument produce[] = {
        { PRODUCE_PROTOCOL, program->protocol },
        { PRODUCE_STEPS, program->steps },
        { PRODUCE_ITERATIONS, flitsim_program_sets(program) },
        { PRODUCE_LOOPS, program->loops },
        { PRODUCE_WRITE_BY, program->write_by },
        { PRODUCE_START, program->start },
        { PRODUCE_BYTE_MASK, program->byte_mask },
        { PRODUCE_STRIDE, program->stride },
        { PRODUCE_SET_OFFSET, program->set_offset },
        { PRODUCE_PATTERN, program->pattern },
    };

    request(at, COMPLY_PRODUCE, produce, COUNT_OF(produce));
}

/* A request to the DOE cannot say everything, so the program becomes what the device assumes. */
void flitsim_exercise_start(struct station *at, struct exercise *exercise)
{
    struct test_program *program = &exercise->program;

    exercise->first_sighting = at->recorder->count;
    if (!exercise->by_doe) {
        start_by_registers(at, program);
        return;
    }
    program->pattern_bytes = DW_BYTES;
    program->pattern_goes_on = 0;
    if (program->algorithm == ALGORITHM_2) {
        program->write_back = program->start + (program->steps + 1) * program->stride * LINE_BYTES;
        produce_by_doe(at, program);
    } else {
        stream_by_doe(at, program);
    }
}

/* Waiting */

static void expect_no_mismatch(struct station *at)
{
    if (!flitsim_test_read(at, AT_DEVICE, TEST_ERROR))
        return;
    flitsim_expect_answer(at);

    uint64_t expected = flitsim_test_read(at, AT_DEVICE, TEST_FIRST_EXPECTED);
    uint64_t observed = flitsim_test_read(at, AT_DEVICE, TEST_FIRST_OBSERVED);
    uint64_t byte = flitsim_test_read(at, AT_DEVICE, TEST_ERROR_BYTE);

    flitsim_test_fail(
        at, flitsim_test_text(at, "the device to read back its pattern 0x%" PRIx64, expected),
        "0x%" PRIx64 " in its error log, with a wrong byte at offset %" PRIu64, observed, byte);
}

static bool has_run(struct station *at, const struct exercise *exercise, uint64_t loops)
{
    struct doe_object object = { 0 };

    if (!exercise->by_doe) {
        expect_no_mismatch(at);
        return flitsim_test_read(at, AT_DEVICE, TEST_COUNT) >= loops;
    }
    flitsim_send_request(at, COMPLY_CAPABILITIES, &object);
    return !(flitsim_bits_get(object.bits, COMPLY_ENABLED) &
             (1U << COMPLY_STREAM | 1U << COMPLY_PRODUCE));
}

void flitsim_exercise_await(struct station *at, const struct exercise *exercise, uint64_t loops)
{
    uint64_t since_ps = flitsim_test_now(at);

    while (!has_run(at, exercise, loops))
        flitsim_test_pause(at, since_ps, "the device to finish its loops");
}

void flitsim_exercise_finish(struct station *at, struct exercise *exercise)
{
    flitsim_exercise_await(at, exercise, exercise->program.loops);
    flitsim_stop_cores(at, exercise);
    flitsim_exercise_predict(exercise);
    flitsim_exercise_check(at, exercise);
}

void flitsim_exercise_run(struct station *at, struct exercise *exercise, bool with_cores)
{
    flitsim_exercise_start(at, exercise);
    if (with_cores)
        flitsim_start_cores(at, exercise);
    flitsim_exercise_finish(at, exercise);
}

/* What the analyser has seen */

static const struct sighting *sighting_of_run(struct station *at, const struct exercise *exercise,
                                              size_t nth)
{
    return flitsim_sighting(at, exercise->first_sighting + nth, 0);
}

uint64_t flitsim_count_requests(struct station *at, const struct exercise *exercise, unsigned event)
{
    const struct sighting *seen = NULL;
    uint64_t count = 0;

    for (size_t i = 0; (seen = sighting_of_run(at, exercise, i)) != NULL; i++) {
        if (seen->kind != SEEN_MESSAGE || seen->message.channel != D2H_REQ)
            continue;

        struct signal request = flitsim_decode_for_home(&seen->message);

        count +=
            request.event == event &&
            (event == CACHE_FLUSHED || request.address - exercise->frames[0] < TEST_PAGE_BYTES);
    }
    return count;
}

uint64_t flitsim_count_posted_writes(struct station *at, const struct exercise *exercise)
{
    const struct sighting *seen = NULL;
    uint64_t count = 0;

    for (size_t i = 0; (seen = sighting_of_run(at, exercise, i)) != NULL; i++)
        count += seen->kind == SEEN_TLP && seen->direction == UP &&
                 flitsim_tlp_kind(&seen->tlp.header) == TLP_MWR &&
                 flitsim_tlp_address(&seen->tlp.header) - exercise->frames[0] < LINE_BYTES;
    return count;
}

/* What tests need */

enum test_protocol flitsim_best_protocol(const struct subject *subject)
{
    return flitsim_has_cxl_cache(subject->spec->kind) &&
                   (flitsim_subject_protocols(subject) & PROTOCOL_CACHE)
               ? TEST_ON_CACHE
               : TEST_ON_IO;
}

const char *flitsim_needs_engine(const struct subject *subject)
{
    if (subject->spec->is_external)
        return NO_ENGINE;
    if (flitsim_needs_test_registers(subject) != NULL &&
        flitsim_needs_compliance_doe(subject) != NULL)
        return "a CXL device";
    return subject->scenario->components[subject->slot->host].host.capacity_bytes >=
                   EXERCISE_PAGES * TEST_PAGE_BYTES
               ? NULL
               : "a host with 8 KiB of memory";
}

const char *flitsim_needs_engine_registers(const struct subject *subject)
{
    const char *needed = flitsim_needs_test_registers(subject);

    return needed != NULL ? needed : flitsim_needs_engine(subject);
}

const char *flitsim_needs_cache_engine(const struct subject *subject)
{
    return flitsim_best_protocol(subject) == TEST_ON_CACHE ? flitsim_needs_engine(subject)
                                                           : "a device with CXL.cache";
}

const char *flitsim_needs_visible_cache(const struct subject *subject)
{
    const char *needed = flitsim_needs_cache_engine(subject);

    return needed != NULL || flitsim_shows_messages(subject) ? needed : "a link without IDE";
}
