/* Flaws in a device's test engine, and in what it or its host makes of a message. */
#include "cxl/device/controls.h"
#include "cxl/flaws/meddler.h"

/* The engine misreads its registers */

static void skip_last_step(struct test_program *program)
{
    program->steps -= program->steps > 0;
}

static void wide_byte_mask(struct test_program *program)
{
    program->byte_mask |= program->byte_mask << 1;
}

static void no_bogus_writes(struct test_program *program)
{
    if (program->algorithm == ALGORITHM_1B)
        program->algorithm = ALGORITHM_1A;
}

static void one_test_protocol(struct test_program *program)
{
    if (program->protocol == TEST_ON_BOTH)
        program->protocol = TEST_ON_CACHE;
}

/* ItoMWr and MemWr trade places, and so do their clean evictions. */
static void wrong_write_opcode(struct test_program *program)
{
    if (program->write_by <= WRITE_BY_MEM_WR)
        program->write_by ^= 1;
    else if (program->write_by == WRITE_BY_WR_INV)
        program->write_by = WRITE_BY_WO_WR_INV;
}

static void wrong_read_opcode(struct test_program *program)
{
    if (program->verify_by == VERIFY_BY_RD_OWN)
        program->verify_by = VERIFY_BY_RD_ANY;
}

/* It copies each line onto itself. */
static void no_self_check(struct test_program *program)
{
    if (program->self_check && program->algorithm != ALGORITHM_2)
        program->write_back = program->start;
    program->self_check = 0;
}

/* A reserved value changes nothing. */
static void ignore_test_stop(struct test_program *program)
{
    if (program->algorithm == ALGORITHM_NONE)
        program->algorithm = ALGORITHM_1A | ALGORITHM_1B;
}

static bool fit_misreading(struct function *function, void (*change)(struct test_program *program))
{
    struct device_controls *controls = function->hooks.part;
    struct program_filter *filter =
        ARENA_NEW(&function->setup.port->sim->arena, struct program_filter);

    if (filter == NULL)
        return false;
    *filter = (struct program_filter){ change, controls->program_filters };
    controls->program_filters = filter;
    return true;
}

#define MISREADING(change)                              \
    static bool fit_##change(struct function *function) \
    {                                                   \
        return fit_misreading(function, change);        \
    }

MISREADING(skip_last_step)
MISREADING(wide_byte_mask)
MISREADING(no_bogus_writes)
MISREADING(one_test_protocol)
MISREADING(wrong_write_opcode)
MISREADING(wrong_read_opcode)
MISREADING(no_self_check)
MISREADING(ignore_test_stop)

/* Filters on a device's port */

static bool stuck_counter(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    meddler->function->test.counts_ticks = false;
    return true;
}

static bool ignore_test_lock(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    flitsim_regs_lock(&meddler->function->regs, REGS_TEST, 0, false);
    return true;
}

/* The completion of the write that has started the FLR finds bus mastering off. The note is whether
 * it was testing. */
static bool flr_upsets_test(struct meddler *meddler, struct tlp *tlp)
{
    struct function *function = meddler->function;
    bool is_upset = meddler->note && !flitsim_reg_get(&function->regs, PCI_BUS_MASTER);

    (void)tlp;
    meddler->note = function->test.is_running && !is_upset;
    if (is_upset)
        flitsim_function_log(function, RAS_INTERNAL, NULL);
    return true;
}

static bool fatal_go_err(struct meddler *meddler, struct message *message)
{
    if (message->channel == H2D_RSP && flitsim_decode_for_cache(message).event == GO_ERR)
        flitsim_function_log(meddler->function, RAS_INTERNAL, NULL);
    return true;
}

static bool no_cache_flushed(struct meddler *meddler, struct message *message)
{
    (void)meddler;
    return message->channel != D2H_REQ || flitsim_decode_for_home(message).event != CACHE_FLUSHED;
}

static bool forget_metadata(struct meddler *meddler, struct message *message)
{
    (void)meddler;
    flitsim_message_set(message, M2S_META_FIELD, META_NO_OP);
    return true;
}

/* Each partial write to the first line that gets one only pushes out the write before it. */
static bool late_write(struct meddler *meddler, struct message *write)
{
    struct message *held = &meddler->held;
    const struct message before = *held;

    if (write->channel != M2S_RWD || write->transfer != TRANSFER_ENABLES ||
        (before.byte_enables != 0 && flitsim_m2s_address(held) != flitsim_m2s_address(write)))
        return true;
    *held = *write;
    write->byte_enables = before.byte_enables;
    memcpy(write->data, before.data, LINE_BYTES);
    return true;
}

MEDDLER(fit_stuck_counter, .inbound = stuck_counter)
MEDDLER(fit_ignore_test_lock, .inbound = ignore_test_lock)
MEDDLER(fit_flr_upsets_test, .outbound = flr_upsets_test)
MEDDLER(fit_fatal_go_err, .inbound_message = fatal_go_err)
MEDDLER(fit_no_cache_flushed, .outbound_message = no_cache_flushed)
MEDDLER(fit_forget_metadata, .inbound_message = forget_metadata)
MEDDLER(fit_late_write, .inbound_message = late_write)

/* The host */

static bool fit_trust_every_device(struct function *root)
{
    root->setup.trust = NULL;
    return true;
}

static const struct fitted_flaw flaws[] = {
    { { "skip-last-step", "leaves out the last line of each set of a test", IN_CXL_DEVICE, false },
      fit_skip_last_step },
    { { "wide-byte-mask", "writes the byte after those of a test's mask too", IN_CXL_DEVICE,
        false },
      fit_wide_byte_mask },
    { { "no-bogus-writes", "runs test algorithm 1a when it is asked for 1b", IN_CXL_DEVICE, false },
      fit_no_bogus_writes },
    { { "one-test-protocol", "uses only CXL.cache in a test of both protocols", IN_TYPE1_OR_2,
        false },
      fit_one_test_protocol },
    { { "wrong-write-opcode", "mixes up the writes and evictions that a test chooses",
        IN_TYPE1_OR_2, false },
      fit_wrong_write_opcode },
    { { "wrong-read-opcode", "verifies by RdAny when a test chooses RdOwn", IN_TYPE1_OR_2, false },
      fit_wrong_read_opcode },
    { { "no-self-check", "never compares what it reads back in a test", IN_CXL_DEVICE, false },
      fit_no_self_check },
    { { "ignore-test-stop", "goes on with a test that software stops", IN_CXL_DEVICE, false },
      fit_ignore_test_stop },
    { { "stuck-counter", "counts no clock ticks in its test registers", IN_CXL_DEVICE, false },
      fit_stuck_counter },
    { { "ignore-test-lock", "starts tests although its test lock is set", IN_CXL_DEVICE, false },
      fit_ignore_test_lock },
    { { "flr-upsets-test", "logs a fatal error if an FLR ends a test", IN_CXL_DEVICE, false },
      fit_flr_upsets_test },
    { { "fatal-go-err", "logs a fatal error when it gets GO-Err", IN_TYPE1_OR_2, false },
      fit_fatal_go_err },
    { { "no-cache-flushed", "never sends CacheFlushed", IN_TYPE1_OR_2, false },
      fit_no_cache_flushed },
    { { "forget-metadata", "stores no metadata, although it says that it does", IN_TYPE3, false },
      fit_forget_metadata },
    { { "late-write", "keeps the latest partial write to one line where reads miss it", IN_TYPE3,
        false },
      fit_late_write },
    { { "trust-every-device", "ignores the trust level of its root ports", IN_HOST, false },
      fit_trust_every_device },
};

const struct flaw_list flitsim_transactions_flaws = FLAW_LIST(flaws);
