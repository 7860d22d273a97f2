/* Algorithm 1a with each choice of opcodes in the configuration register (CXL 2.0 table 268). */
#include <inttypes.h>

#include "comply/equipment/exercise.h"
#include "cxl/coherence/events.h"
#include "cxl/coherence/table.h"

/* A cache may give up a clean line at any time. */
#define CLEAN_EVICTIONS SET(CLEAN_EVICT, CLEAN_EVICT_NO_DATA)

enum written {
    SOME_BYTES,
    WHOLE_LINES,
    NO_BYTES,
};

struct choice_of_opcodes {
    enum written written;
    enum test_write write_by;
    enum test_own own_by;
    enum test_verify verify_by;
    uint64_t required; /* the requests that the device must send when it is alone */
    uint64_t optional;
};

static void plan(struct station *at, struct exercise *exercise, enum written written)
{
    flitsim_plan_contention(at, exercise);
    exercise->program.pattern_bytes *= written != NO_BYTES;
}

static void expect_requests(struct station *at, const struct exercise *exercise,
                            const struct choice_of_opcodes *choice)
{
    for (unsigned event = 0; event < REQUEST_COUNT; event++)
        if ((choice->required >> event & 1) && flitsim_count_requests(at, exercise, event) == 0)
            flitsim_test_fail(at, flitsim_test_text(at, "%s requests", flitsim_home_events[event]),
                              "none");
    for (unsigned event = 0; event < REQUEST_COUNT; event++)
        if (!((choice->required | choice->optional) >> event & 1) &&
            flitsim_count_requests(at, exercise, event) > 0)
            flitsim_test_fail(at, "only the requests that the registers choose", "%s",
                              flitsim_home_events[event]);
}

static void try_each(struct station *at, const struct choice_of_opcodes *choices, size_t count)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);
    struct test_program *program = &exercise->program;
    uint64_t some_bytes = program->byte_mask;

    for (const struct choice_of_opcodes *choice = choices; choice < choices + count; choice++) {
        program->byte_mask = choice->written == WHOLE_LINES ? WHOLE_LINE : some_bytes;
        program->write_by = choice->write_by;
        program->own_by = choice->own_by;
        program->verify_by = choice->verify_by;
        plan(at, exercise, choice->written);
        program->sets = 2;
        program->loops = 1;
        flitsim_exercise_run(at, exercise, false);
        expect_requests(at, exercise, choice);
        plan(at, exercise, choice->written);
        flitsim_exercise_run(at, exercise, true);
    }
}

#define TRY_EACH(at, ...)                                           \
    try_each(at, (const struct choice_of_opcodes[]){ __VA_ARGS__ }, \
             COUNT_OF(((const struct choice_of_opcodes[]){ __VA_ARGS__ })))

static void line_writes(struct station *at)
{
    TRY_EACH(at, { WHOLE_LINES, WRITE_BY_ITOM_WR, .required = SET(ITOM_WR, RD_CURR) },
             { WHOLE_LINES, WRITE_BY_MEM_WR, .required = SET(WR_CUR, RD_CURR) },
             { WHOLE_LINES, WRITE_BY_WO_WR_INV_F, .required = SET(WO_WR_INV_F, RD_CURR) });
}

static void partial_writes(struct station *at)
{
    TRY_EACH(at, { SOME_BYTES, WRITE_BY_WO_WR_INV, .required = SET(WO_WR_INV, RD_CURR) },
             { SOME_BYTES, WRITE_BY_WR_INV, .required = SET(WR_INV, RD_CURR) });
}

static void dirty_evictions(struct station *at)
{
    TRY_EACH(
        at, { SOME_BYTES, WRITE_BY_DIRTY_EVICT, .required = SET(RD_OWN, DIRTY_EVICT, RD_CURR) },
        { SOME_BYTES, WRITE_BY_CL_FLUSH, .required = SET(RD_OWN, DIRTY_EVICT, CL_FLUSH, RD_CURR) });
}

static void clean_evictions(struct station *at)
{
    TRY_EACH(at, { NO_BYTES, WRITE_BY_ITOM_WR, .required = SET(RD_OWN, CLEAN_EVICT, RD_CURR) },
             { NO_BYTES, WRITE_BY_MEM_WR, .required = SET(RD_OWN, CLEAN_EVICT_NO_DATA, RD_CURR) });
}

/* A store asks anew if a small snoop filter has taken the line meanwhile. */
static void upgrades(struct station *at)
{
    TRY_EACH(at,
             { SOME_BYTES, WRITE_BY_DIRTY_EVICT, OWN_BY_RD_ANY, VERIFY_BY_RD_CURR,
               SET(RD_ANY, DIRTY_EVICT, RD_CURR), SET(RD_OWN_NO_DATA, RD_OWN) },
             { SOME_BYTES, WRITE_BY_DIRTY_EVICT, OWN_BY_RD_ANY, VERIFY_BY_RD_SHARED,
               SET(RD_ANY, DIRTY_EVICT, RD_SHARED), SET(RD_OWN_NO_DATA, RD_OWN) | CLEAN_EVICTIONS },
             { WHOLE_LINES, WRITE_BY_DIRTY_EVICT, OWN_BY_RD_OWN_NO_DATA,
               .required = SET(RD_OWN_NO_DATA, DIRTY_EVICT, RD_CURR) });
}

static void verifying_reads(struct station *at)
{
    TRY_EACH(at,
             { SOME_BYTES, WRITE_BY_WR_INV, .verify_by = VERIFY_BY_RD_SHARED,
               SET(WR_INV, RD_SHARED), CLEAN_EVICTIONS },
             { SOME_BYTES, WRITE_BY_WR_INV, .verify_by = VERIFY_BY_RD_OWN, SET(WR_INV, RD_OWN),
               CLEAN_EVICTIONS },
             { SOME_BYTES, WRITE_BY_WR_INV, .verify_by = VERIFY_BY_RD_ANY, SET(WR_INV, RD_ANY),
               CLEAN_EVICTIONS });
}

#define OF_CACHE "CXL 1.1 14.3.6.1.2", .setup = "A device with CXL.cache, on a link without IDE."
#define TWICE " It does each alone, and then while two cores use the lines."
#define AS_CHOSEN "It sends the chosen requests, every byte is right, and no message breaks a rule."

static const struct compliance_test tests[] = {
    { "transaction.line-writes", OF_CACHE,
      .steps = "It writes whole lines by ItoMWr, by MemWr and by WOWrInvF." TWICE,
      .pass = AS_CHOSEN, .flaws = "wrong-write-opcode", .needs = flitsim_needs_visible_cache,
      .run = line_writes },
    { "transaction.partial-writes", OF_CACHE,
      .steps = "It writes some bytes of each line by WOWrInv and by WrInv." TWICE,
      .pass = AS_CHOSEN, .flaws = "wrong-write-opcode wide-byte-mask",
      .needs = flitsim_needs_visible_cache, .run = partial_writes },
    { "transaction.dirty-evictions", OF_CACHE,
      .steps = "It owns lines by RdOwn, and writes them back by DirtyEvict and with CLFlush." TWICE,
      .pass = AS_CHOSEN " An eviction that a snoop has met is Bogus.",
      .flaws = "drop-dirty-evict no-bogus", .needs = flitsim_needs_visible_cache,
      .run = dirty_evictions },
    { "transaction.clean-evictions", OF_CACHE,
      .steps = "It owns lines, and gives them up by CleanEvict and by CleanEvictNoData." TWICE,
      .pass = AS_CHOSEN, .flaws = "wrong-write-opcode wrong-answer",
      .needs = flitsim_needs_visible_cache, .run = clean_evictions },
    { "transaction.upgrades", OF_CACHE,
      .steps = "It gets lines by RdAny or by RdOwnNoData, and stores to them." TWICE,
      .pass = AS_CHOSEN,
      .flaws = "keep-invalidated silent-upgrade stale-upgrade ignore-snoop grant-without-snoop",
      .needs = flitsim_needs_visible_cache, .run = upgrades },
    { "transaction.verifying-reads", OF_CACHE,
      .steps = "It reads its writes back by RdShared, by RdOwn and by RdAny." TWICE,
      .pass = AS_CHOSEN, .flaws = "wrong-read-opcode", .needs = flitsim_needs_visible_cache,
      .run = verifying_reads },
};

const struct test_list flitsim_opcodes_tests = TEST_LIST(tests);
