/* Devices that take a reset, or the messages before one, in the wrong way. */
#include "cxl/device/controls.h"
#include "cxl/device/engine.h"
#include "cxl/flaws/meddler.h"

#define RANGE_DELAY_PS (2 * SECOND)
#define AWAKE_PS (5 * US)

/* Whether the TLP is such a message, which it then gives. */
static bool is_pm(const struct tlp *tlp, enum pm_opcode opcode, struct pm_message *message)
{
    if (!flitsim_is_pm_message(&tlp->header))
        return false;
    *message = flitsim_pm_unpack(tlp->payload);
    return flitsim_pm_get(message, PM_OPCODE) == opcode;
}

/* Warnings */

static bool drop_resetprep(struct meddler *meddler, struct tlp *tlp)
{
    (void)meddler;
    return !is_pm(tlp, PM_RESETPREP, &(struct pm_message){ 0 });
}

static bool drop_turn_off(struct meddler *meddler, struct tlp *tlp)
{
    (void)meddler;
    return !flitsim_is_message(&tlp->header, MSG_PME_TURN_OFF);
}

enum composure {
    UNWARNED,
    WARNED,
    STUCK,
};

static bool hear_warning(struct meddler *meddler, struct tlp *tlp)
{
    if (meddler->note == UNWARNED && is_pm(tlp, PM_RESETPREP, &(struct pm_message){ 0 }))
        meddler->note = WARNED;
    return true;
}

static void get_stuck(struct meddler *meddler)
{
    meddler->note = meddler->note == WARNED ? UNWARNED : STUCK;
}

static bool answer_unless_stuck(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    return meddler->note != STUCK;
}

/* Each becomes a PMREQ, which the device answers at once. The note is the opcode that it had. */
static bool disguise_request(struct meddler *meddler, struct tlp *tlp)
{
    struct pm_message message;

    if (is_pm(tlp, PM_RESETPREP, &message) || is_pm(tlp, PM_GPF, &message)) {
        meddler->note = flitsim_pm_get(&message, PM_OPCODE);
        flitsim_pm_set(&message, PM_OPCODE, PM_PMREQ);
        flitsim_pm_pack(&message, tlp->payload);
    }
    return true;
}

/* The host returns no credit for a GPF. */
static bool disguise_response(struct meddler *meddler, struct tlp *tlp)
{
    struct device_controls *controls = meddler->function->hooks.part;
    struct pm_message message;

    if (meddler->note != 0 && is_pm(tlp, PM_PMREQ, &message)) {
        flitsim_pm_set(&message, PM_OPCODE, meddler->note);
        flitsim_pm_pack(&message, tlp->payload);
        controls->power->credits += meddler->note == PM_GPF;
        meddler->note = 0;
    }
    return true;
}

/* Registers */

static void forget_severities(struct meddler *meddler)
{
    flitsim_reg_set(&meddler->function->regs, RAS_FATAL_DATA, 0xFFF);
}

static bool forget_on_cxl_reset(struct meddler *meddler, struct tlp *tlp)
{
    if (flitsim_sets_bit(meddler->function, tlp, CXLDEV_START_RESET))
        forget_severities(meddler);
    return true;
}

/* It cannot go back to 0. */
static bool keep_coverage(struct meddler *meddler, struct tlp *tlp)
{
    struct reg_file *regs = &meddler->function->regs;

    (void)tlp;
    if (flitsim_reg_get(regs, CXLDEV_FILTER_COVERAGE) == 0)
        flitsim_reg_set(regs, CXLDEV_FILTER_COVERAGE, meddler->note);
    meddler->note = flitsim_reg_get(regs, CXLDEV_FILTER_COVERAGE);
    return true;
}

/* The note is when the range becomes valid. */
static void delay_range(struct meddler *meddler)
{
    meddler->note = flitsim_now(meddler->function->setup.transactor->sim) + RANGE_DELAY_PS;
}

static bool show_range(struct meddler *meddler, struct tlp *tlp)
{
    struct function *function = meddler->function;

    (void)tlp;
    flitsim_reg_set(&function->regs, CXLDEV_RANGE_VALID,
                    flitsim_reg_get(&function->regs, CXLDEV_HAS_MEM) &&
                        flitsim_now(function->setup.transactor->sim) >= meddler->note);
    return true;
}

/* Memory */

static bool clear_on_flr(struct meddler *meddler, struct tlp *tlp)
{
    struct mailbox *mailbox = meddler->function->setup.mailbox;

    if (mailbox != NULL && flitsim_sets_bit(meddler->function, tlp, PCIE_START_FLR))
        mailbox->reset(mailbox, MEMDEV_CXL_RESET_AND_CLEAR);
    return true;
}

static bool drop_clear_bit(struct meddler *meddler, struct tlp *tlp)
{
    if (flitsim_sets_bit(meddler->function, tlp, CXLDEV_CLEAR_ON_RESET))
        flitsim_replace_field(tlp, CXLDEV_CLEAR_ON_RESET, 0);
    return true;
}

/* Global Persistent Flush */

static bool replace_in_gpf(struct tlp *tlp, unsigned field, uint64_t value)
{
    struct pm_message message;

    if (is_pm(tlp, PM_GPF, &message)) {
        flitsim_pm_set(&message, field, value);
        flitsim_pm_pack(&message, tlp->payload);
    }
    return true;
}

static bool make_phase_1(struct meddler *meddler, struct tlp *tlp)
{
    (void)meddler;
    return replace_in_gpf(tlp, PM_PHASE, 1);
}

static bool drop_error_bit(struct meddler *meddler, struct tlp *tlp)
{
    (void)meddler;
    return replace_in_gpf(tlp, PM_PHASE1_ERROR, 0);
}

/* The note is the phase of the latest request. */
static bool want_phase_1(struct meddler *meddler, struct tlp *tlp)
{
    struct pm_message message;
    uint64_t before = meddler->note;

    if (!is_pm(tlp, PM_GPF, &message))
        return true;
    meddler->note = flitsim_pm_get(&message, PM_PHASE);
    return meddler->note == 1 || before == 1;
}

struct alarm {
    struct timer timer;
    struct function *function;
};

static void ring(struct timer *timer)
{
    struct function *function = CONTAINER_OF(timer, struct alarm, timer)->function;

    function->is_flushed = false;
    flitsim_function_interrupt(function, 0);
}

static bool stay_awake(struct meddler *meddler, struct tlp *tlp)
{
    struct sim *sim = meddler->function->setup.transactor->sim;
    struct pm_message message;

    if (!is_pm(tlp, PM_GPF, &message) || flitsim_pm_get(&message, PM_PHASE) != 2)
        return true;

    struct alarm *alarm = ARENA_NEW(&sim->arena, struct alarm);

    if (alarm == NULL) {
        flitsim_halt_memory(sim);
        return true;
    }
    *alarm = (struct alarm){ flitsim_timer(ring), meddler->function };
    flitsim_timer_set(&sim->clock, &alarm->timer, flitsim_now(sim) + AWAKE_PS);
    return true;
}

static void complete_at_once(void *part, bool clear_memory)
{
    struct device_controls *controls = part;

    (void)clear_memory;
    flitsim_engine_abort(controls);
    flitsim_function_end_cxl_reset(controls->function, false);
}

static bool fit_hasty_reset(struct function *function)
{
    function->hooks.start_cxl_reset = complete_at_once;
    return true;
}

MEDDLER(fit_hollow_answers, .inbound = disguise_request, .outbound = disguise_response)
MEDDLER(fit_ignore_resetprep, .inbound = drop_resetprep)
MEDDLER(fit_ignore_turn_off, .inbound = drop_turn_off)
MEDDLER(fit_need_resetprep, .inbound = hear_warning, .outbound = answer_unless_stuck,
        .link_lost = get_stuck)
MEDDLER(fit_lose_sticky, .inbound = forget_on_cxl_reset, .link_lost = forget_severities)
MEDDLER(fit_keep_control, .inbound = keep_coverage)
MEDDLER(fit_late_range, .inbound = show_range, .link_lost = delay_range)
MEDDLER(fit_flr_clears, .inbound = clear_on_flr)
MEDDLER(fit_ignore_clear, .inbound = drop_clear_bit)
MEDDLER(fit_wrong_phase, .outbound = make_phase_1)
MEDDLER(fit_need_phase_1, .inbound = want_phase_1)
MEDDLER(fit_stay_awake, .outbound = stay_awake)
MEDDLER(fit_ignore_error, .inbound = drop_error_bit)

static const struct fitted_flaw flaws[] = {
    { { "ignore-resetprep", "never answers RESETPREP", IN_CXL_DEVICE, false },
      fit_ignore_resetprep },
    { { "ignore-turn-off", "never answers PME_Turn_Off", IN_CXL_DEVICE, false },
      fit_ignore_turn_off },
    { { "hollow-answers", "answers RESETPREP and GPF at once, and does nothing else", IN_CXL_DEVICE,
        false },
      fit_hollow_answers },
    { { "need-resetprep", "answers nothing once its link has gone down without RESETPREP",
        IN_CXL_DEVICE, false },
      fit_need_resetprep },
    { { "lose-sticky-bits", "loses its RAS severities with its link, and in a CXL Reset",
        IN_CXL_DEVICE, false },
      fit_lose_sticky },
    { { "keep-control", "keeps Cache_SF_Coverage through every reset", IN_CXL_DEVICE, false },
      fit_keep_control },
    { { "late-range-info", "sets Memory_Info_Valid 2 s after its link has gone down", IN_TYPE2_OR_3,
        false },
      fit_late_range },
    { { "flr-clears-memory", "clears its volatile memory on FLR", IN_TYPE3, false },
      fit_flr_clears },
    { { "ignore-memory-clear", "keeps its memory in a CXL Reset that is to clear it", IN_TYPE2_OR_3,
        false },
      fit_ignore_clear },
    { { "hasty-cxl-reset", "completes a CXL Reset without writing its cache back", IN_TYPE1_OR_2,
        false },
      fit_hasty_reset },
    { { "wrong-gpf-phase", "answers phase 2 of GPF as phase 1", IN_CXL_DEVICE, false },
      fit_wrong_phase },
    { { "need-gpf-phase-1", "ignores phase 2 of GPF unless phase 1 came before", IN_CXL_DEVICE,
        false },
      fit_need_phase_1 },
    { { "stay-awake", "interrupts 5 us after it has answered phase 2 of GPF", IN_CXL_DEVICE,
        false },
      fit_stay_awake },
    { { "ignore-gpf-error", "counts a shutdown as clean despite the error bit of GPF", IN_TYPE3,
        false },
      fit_ignore_error },
};

const struct flaw_list flitsim_resets_flaws = FLAW_LIST(flaws);
