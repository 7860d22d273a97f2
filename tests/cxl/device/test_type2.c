/* A Type 2 device: against a scripted host, by the tables of CXL 2.0 appendix B, and then with a
 * real one. */
#include "cxl/bench.h"
#include "cxl/rig.h"

#define OFFSET 0x3040U
#define TAG 0xBEEFU
#define PART UINT64_C(0x00F000000000000F)

/* What the memory holds, a dirty cache, and a write of the host's. */
#define OLD 0x11
#define DIRTY 0x22
#define WRITTEN 0x33

/* An M2S request. `meta` is I, A or S, '-' for No-Op, or '?' for the reserved MetaValue. */
struct request {
    uint8_t channel, opcode;
    char meta;
    uint8_t snoop;
};

/* clang-format off */
enum { INV = 0, RD = 1, RD_DATA = 2, SPEC_RD = 8, INV_NT = 9, WR = 1, WR_PTL = 2 };
enum { NO_SNOOP, SNOOP_D, SNOOP_C, SNOOP_I };

/* For each state of the device's cache: I, S, E and M. '=' is no change, and a space no case. */
static const struct pair {
    struct request request;
    const char *reply, *cache_after;
    char view_after;
} pairs[] = {
    { { M2S_REQ, RD,     'A', SNOOP_I },  "Cmp-E MemData", "IIII", 'A' },
    { { M2S_REQ, RD,     'S', SNOOP_D },  "Cmp-S MemData", "ISSS", 'S' },
    { { M2S_REQ, RD,     'I', SNOOP_I },  "Cmp MemData",   "IIII", '=' },
    { { M2S_REQ, RD,     '-', SNOOP_I },  "Cmp MemData",   "IIII", '=' },
    { { M2S_REQ, RD,     'I', SNOOP_C },  "Cmp MemData",   "ISEM", '=' },
    { { M2S_REQ, RD,     '-', SNOOP_C },  "Cmp MemData",   "ISEM", '=' },
    { { M2S_REQ, RD,     '-', NO_SNOOP }, "Cmp MemData",   "ISEM", '=' },
    { { M2S_REQ, INV,    'A', SNOOP_I },  "Cmp-E",         "IIII", 'A' },
    { { M2S_REQ, INV_NT, 'A', SNOOP_I },  "Cmp-E",         "IIII", 'A' },
    { { M2S_REQ, INV,    'S', SNOOP_D },  "Cmp-S",         "ISSS", 'S' },
    { { M2S_REQ, INV_NT, 'S', SNOOP_D },  "Cmp-S",         "ISSS", 'S' },
    { { M2S_REQ, INV,    'I', SNOOP_I },  "Cmp",           "IIII", 'I' },
    { { M2S_REQ, INV_NT, 'I', SNOOP_I },  "Cmp",           "IIII", 'I' },
    { { M2S_REQ, INV,    '-', SNOOP_I },  "Cmp",           "IIII", '=' },
    { { M2S_REQ, INV_NT, '-', SNOOP_I },  "Cmp",           "IIII", '=' },
    { { M2S_REQ, SPEC_RD, '-', NO_SNOOP }, "",             "ISEM", '=' },
    { { M2S_RWD, WR,     'A', NO_SNOOP }, "Cmp",           "I   ", 'A' },
    { { M2S_RWD, WR,     'S', NO_SNOOP }, "Cmp",           "I   ", 'S' },
    { { M2S_RWD, WR,     'I', NO_SNOOP }, "Cmp",           "I   ", 'I' },
    { { M2S_RWD, WR_PTL, 'A', NO_SNOOP }, "Cmp",           "I   ", 'A' },
    { { M2S_RWD, WR_PTL, 'S', NO_SNOOP }, "Cmp",           "I   ", 'S' },
    { { M2S_RWD, WR_PTL, 'I', NO_SNOOP }, "Cmp",           "I   ", 'I' },
    { { M2S_RWD, WR,     'I', SNOOP_I },  "Cmp",           "IIII", 'I' },
    { { M2S_RWD, WR_PTL, 'I', SNOOP_I },  "Cmp",           "IIII", 'I' },
};
/* clang-format on */

static const char metas[] = "I?AS-";

static uint64_t line_of(struct party gpu)
{
    return bench_base(gpu.bench, "gpu") + OFFSET;
}

static struct type2_memory *memory_of(struct party gpu)
{
    return bench_part(gpu.bench, "gpu")->accelerator->memory;
}

static char view_of(struct party gpu)
{
    return metas[flitsim_store_marks(&memory_of(gpu)->store, OFFSET) & 3];
}

static char meta_in(const struct message *reply)
{
    return metas[flitsim_message_get(reply, S2M_META_FIELD) == 3
                     ? 4
                     : flitsim_message_get(reply, S2M_META_VALUE)];
}

static struct message message_of(struct request request, uint64_t address)
{
    struct message message = { .byte_enables = PART };
    uint64_t meta = (uint64_t)(strchr(metas, request.meta) - metas);

    flitsim_message_init(&message, request.channel);
    flitsim_message_set(&message, M2S_OPCODE, request.opcode);
    flitsim_message_set(&message, M2S_SNP_TYPE, request.snoop);
    flitsim_message_set(&message, M2S_META_FIELD, meta == 4 ? 3 : 0);
    flitsim_message_set(&message, M2S_META_VALUE, meta % 4);
    flitsim_message_set(&message, M2S_TAG, TAG);
    flitsim_message_set(&message, request.channel == M2S_REQ ? M2S_REQ_ADDR : M2S_RWD_ADDR,
                        address >> (request.channel == M2S_REQ ? 5 : 6));
    if (request.channel == M2S_RWD && request.opcode == WR_PTL)
        message.transfer = TRANSFER_ENABLES;
    memset(message.data, WRITTEN, LINE_BYTES);
    return message;
}

/* Leaves only the replies in the tap. */
static void ask(struct party gpu, struct request request)
{
    struct message message = message_of(request, line_of(gpu));

    inject(gpu, &message);
    forget_traffic(gpu);
    bench_settle(gpu.bench);
}

/* `start` is the state of the device's cache, and then the host view. */
static struct party scripted(const char *start)
{
    struct party gpu = bench_device(BENCH("components.gpu.bias=device"), "gpu");

    unplug_host(gpu);
    op_do(gpu, OP_STORE_UNCACHED, line_of(gpu), OLD);
    if (start[1] != 'I')
        ask(gpu, (struct request){ M2S_REQ, INV, start[1], start[1] == 'S' ? SNOOP_D : SNOOP_I });
    if (start[0] != 'I')
        op_do(gpu, start[0] == 'S' ? OP_LOAD : OP_LOAD_OWN, line_of(gpu), 0);
    if (start[0] == 'M')
        op_do(gpu, OP_STORE, line_of(gpu), DIRTY);
    assert_int_equal(state_in(gpu, line_of(gpu))[0], start[0]);
    assert_int_equal(view_of(gpu), start[1]);
    return gpu;
}

static const char *const starts[] = { "II", "IS", "IA", "SI", "SS", "EI", "MI" };

static void check_pair(const struct pair *pair, const char *start, char cache_after)
{
    struct party gpu = scripted(start);
    bool writes = pair->request.channel == M2S_RWD;
    uint64_t mask = pair->request.opcode == WR_PTL ? PART : WHOLE_LINE;
    uint8_t latest = start[0] == 'M' ? DIRTY : OLD;

    ask(gpu, pair->request);
    for (size_t i = 0; i < gpu.tap->count; i++) {
        const struct message *reply = &gpu.tap->messages[i];
        assert_int_equal(flitsim_message_get(reply, S2M_TAG), TAG);
        assert_int_equal(meta_in(reply), writes ? '-' : start[1]);
        if (reply->channel == S2M_DRS)
            assert_filled(reply->data, latest);
    }
    assert_traffic(gpu, pair->reply);
    assert_int_equal(state_in(gpu, line_of(gpu))[0], cache_after);
    assert_int_equal(view_of(gpu), pair->view_after == '=' ? start[1] : pair->view_after);
    ask(gpu, (struct request){ M2S_REQ, RD, '-', SNOOP_C });
    assert_bytes(gpu.tap->messages[1].data, writes ? mask : 0, WRITTEN, latest);
}

TEST(every_legal_pair_from_every_state)
{
    static const char states[] = "ISEM";

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        for (size_t j = 0; j < COUNT_OF(starts); j++) {
            char after = pairs[i].cache_after[strchr(states, starts[j][0]) - states];
            if (after != ' ')
                check_pair(&pairs[i], starts[j], after);
        }
    }
}

static bool is_listed(struct request request)
{
    bool listed =
        request.channel == M2S_REQ && request.opcode == RD_DATA && request.snoop == SNOOP_D;

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        listed |= memcmp(&pairs[i].request, &request, sizeof(request)) == 0;
    return listed;
}

static void assert_refused(struct party gpu, const struct message *message)
{
    inject(gpu, message);
    bench_run(gpu.bench);
    assert_violation(gpu.bench->sim, "protocol", "illegal message: gpu got");
}

/* That includes a forward for which no request waits. */
TEST(every_other_pair_is_refused)
{
    static const uint8_t opcodes[][2] = {
        { M2S_REQ, INV }, { M2S_REQ, RD },     { M2S_REQ, RD_DATA }, { M2S_REQ, 3 },
        { M2S_REQ, 4 },   { M2S_REQ, INV_NT }, { M2S_REQ, 5 },       { M2S_RWD, 0 },
        { M2S_RWD, WR },  { M2S_RWD, WR_PTL },
    };

    for (size_t i = 0; i < COUNT_OF(opcodes) * 5 * 4; i++) {
        struct request request = { opcodes[i / 20][0], opcodes[i / 20][1], metas[i % 5],
                                   (uint8_t)(i / 5 % 4) };
        if (is_listed(request))
            continue;
        struct party gpu = scripted("II");
        struct message message = message_of(request, line_of(gpu));
        assert_refused(gpu, &message);
    }
}

TEST(a_write_without_a_snoop_is_refused_while_the_device_has_the_line)
{
    struct party gpu = scripted("MI");
    struct message write = message_of((struct request){ M2S_RWD, WR, 'I', NO_SNOOP }, line_of(gpu));

    assert_refused(gpu, &write);
}

TEST(in_host_bias_the_host_answers_with_a_forward)
{
    /* clang-format off */
    static const struct {
        enum operation core, device;
        const char *traffic, *after; /* the device's state, and the host view */
    } rows[] = {
        { OP_EVICT,    OP_LOAD_UNCACHED, "RdCurr MemRdFwd/I/-",                    "II" },
        { OP_LOAD,     OP_LOAD_UNCACHED, "RdCurr MemRdFwd/S/-",                    "IS" },
        { OP_LOAD_OWN, OP_LOAD_UNCACHED, "RdCurr MemRdFwd/A/-",                    "IA" },
        { OP_STORE,    OP_LOAD_UNCACHED, "RdCurr MemWr/A/- Cmp MemRdFwd/A/-",      "IA" },
        { OP_EVICT,    OP_LOAD,          "RdShared MemRdFwd/I/-",                  "SI" },
        { OP_LOAD_OWN, OP_LOAD,          "RdShared MemRdFwd/S/-",                  "SS" },
        { OP_EVICT,    OP_LOAD_ANY,      "RdAny MemRdFwd/I/-",                     "EI" },
        { OP_LOAD,     OP_LOAD_ANY,      "RdAny MemRdFwd/S/-",                     "SS" },
        { OP_STORE,    OP_LOAD_OWN,      "RdOwn MemWr/I/- Cmp MemRdFwd/I/-",       "EI" },
        { OP_LOAD,     OP_STORE,         "RdOwnNoData MemRdFwd/I/-",               "MI" },
        { OP_STORE,    OP_RECLAIM,       "RdOwnNoData MemWr/I/- Cmp MemRdFwd/I/-", "II" },
        { OP_LOAD,     OP_FLUSH,         "CLFlush MemRdFwd/I/-",                   "IS" },
        { OP_LOAD,     OP_STORE_WEAK,    "WOWrInvF MemWrFwd/I/-",                  "II" },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct party gpu = bench_device(BENCH("seed=1"), "gpu");
        struct party core = bench_core(gpu.bench, "cpu", 0);
        uint64_t line = line_of(gpu);

        op_do(core, rows[i].core, line, OLD);
        forget_traffic(gpu);
        op_do(gpu, rows[i].device, line, DIRTY);
        assert_traffic(gpu, rows[i].traffic);
        assert_int_equal(state_in(gpu, line)[0], rows[i].after[0]);
        assert_int_equal(view_of(gpu), rows[i].after[1]);
        op_do(gpu, OP_EVICT, line, 0);
        assert_traffic(gpu, "");
    }
}

TEST(in_device_bias_no_flit_moves)
{
    struct party gpu = bench_device(
        BENCH("components.gpu.bias=device", "components.gpu.cache={size: 128B, ways: 2}"), "gpu");
    struct random random = { 1 };

    for (size_t i = 0; i < 500; i++) {
        struct op *op = op_new(gpu, (enum operation)flitsim_random_below(&random, OP_FLUSH + 1),
                               line_of(gpu) + flitsim_random_below(&random, 8) * LINE_BYTES,
                               i % 2 ? PART : WHOLE_LINE, (uint8_t)i);
        op->atomic = (struct atomic){ ATOMIC_ADD, 0, 8, { 1 }, { 0 } };
        op_submit(gpu, op);
    }
    bench_settle(gpu.bench);
    assert_true(memory_of(gpu)->stats.reads > 100);
    assert_int_equal(gpu.link->ports[DOWN].stats.flits + gpu.link->ports[UP].stats.flits, 0);
}

TEST(a_page_flips_both_ways_while_the_host_uses_it)
{
    struct party gpu = bench_device(BENCH("seed=1"), "gpu");
    struct party core = bench_core(gpu.bench, "cpu", 0);
    uint64_t line = line_of(gpu);

    /* The host takes the line back between the reclaim and the flip. */
    op_do(gpu, OP_RECLAIM, line, 0);
    op_do(core, OP_STORE, line, OLD);
    op_do(gpu, OP_SET_DEVICE_BIAS, line, 0);
    forget_traffic(gpu);
    assert_filled(op_do(gpu, OP_LOAD_UNCACHED, line + LINE_BYTES, 0)->access.data, 0);
    assert_traffic(gpu, "");
    assert_filled(op_do(gpu, OP_LOAD, line, 0)->access.data, OLD);
    assert_traffic(gpu, "RdShared MemWr/S/- Cmp MemRdFwd/S/-");

    /* A shared copy in the host lets the device read, but not write. */
    op_do(gpu, OP_EVICT, line, 0);
    op_do(gpu, OP_LOAD, line, 0);
    assert_traffic(gpu, "");
    op_do(gpu, OP_STORE, line, DIRTY);
    assert_traffic(gpu, "RdOwnNoData MemRdFwd/I/-");
    op_do(gpu, OP_LOAD, line + 4096, 0);
    assert_traffic(gpu, "RdShared MemRdFwd/I/-");

    op_do(gpu, OP_SET_HOST_BIAS, line, 0);
    assert_traffic(gpu, "");
    op_do(gpu, OP_LOAD, line + LINE_BYTES, 0);
    assert_traffic(gpu, "RdShared MemRdFwd/I/-");
    assert_filled(op_do(core, OP_LOAD, line, 0)->access.data, DIRTY);
    assert_int_equal(memory_of(gpu)->stats.flips_to_device, 1);
    assert_int_equal(memory_of(gpu)->stats.flips_to_host, 1);
}

TEST(mem_rd_data_returns_metadata_that_fits_its_completion)
{
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct party gpu = scripted(starts[i]);
        bool shared = starts[i][0] != 'I' || starts[i][1] == 'S';

        ask(gpu, (struct request){ M2S_REQ, RD_DATA, '-', SNOOP_D });
        assert_int_equal(meta_in(&gpu.tap->messages[0]), shared ? 'S' : starts[i][1]);
        assert_int_equal(meta_in(&gpu.tap->messages[1]), shared ? 'S' : starts[i][1]);
        assert_filled(gpu.tap->messages[1].data, starts[i][0] == 'M' ? DIRTY : OLD);
        assert_traffic(gpu, shared ? "Cmp-S MemData" : "Cmp-E MemData");
        assert_string_equal(state_in(gpu, line_of(gpu)), starts[i][0] == 'I' ? "I" : "S");
        assert_int_equal(view_of(gpu), shared ? 'S' : 'A');
    }
}

TEST(a_speculative_read_has_no_snoop_and_no_metadata)
{
    static const struct request requests[] = { { M2S_REQ, SPEC_RD, '-', SNOOP_I },
                                               { M2S_REQ, SPEC_RD, 'A', NO_SNOOP } };

    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct party gpu = scripted("II");
        struct message message = message_of(requests[i], line_of(gpu));
        assert_refused(gpu, &message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_legal_pair_from_every_state),
        cmocka_unit_test(every_other_pair_is_refused),
        cmocka_unit_test(a_write_without_a_snoop_is_refused_while_the_device_has_the_line),
        cmocka_unit_test(in_host_bias_the_host_answers_with_a_forward),
        cmocka_unit_test(in_device_bias_no_flit_moves),
        cmocka_unit_test(a_page_flips_both_ways_while_the_host_uses_it),
        cmocka_unit_test(mem_rd_data_returns_metadata_that_fits_its_completion),
        cmocka_unit_test(a_speculative_read_has_no_snoop_and_no_metadata),
    };

    return cmocka_run_group_tests(tests, NULL, bench_teardown);
}
