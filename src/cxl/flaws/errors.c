/* Devices that log, report or signal their errors in the wrong way. */
#include "cxl/device/type3.h"
#include "cxl/flaws/log_keeper.h"

#define VIRAL_DELAY_PS (2 * US)
#define VENDOR_SPECIFIC_ID 0x0BU

/* AER */

static bool fit_no_aer(struct function *function)
{
    flitsim_reg_set(&function->regs, REG(AER, 0, 0, 16), VENDOR_SPECIFIC_ID);
    return true;
}

/* Logs an error as if a register of AER were 0. */
static bool log_without(struct log_keeper *keeper, unsigned field, enum io_error error,
                        const struct tlp_header *header)
{
    struct reg_file *regs = &keeper->function->regs;
    uint64_t value = flitsim_reg_get(regs, field);

    flitsim_reg_set(regs, field, 0);
    keeper->io_logs.error(keeper->io_logs.registers, error, header);
    flitsim_reg_set(regs, field, value);
    return false;
}

static bool log_unmasked(struct log_keeper *keeper, enum io_error error,
                         const struct tlp_header *header)
{
    return log_without(keeper, AER_UE_MASK, error, header);
}

static bool log_as_nonfatal(struct log_keeper *keeper, enum io_error error,
                            const struct tlp_header *header)
{
    return log_without(keeper, AER_FATAL, error, header);
}

static bool is_not_of_credits(struct log_keeper *keeper, enum io_error error,
                              const struct tlp_header *header)
{
    (void)keeper, (void)header;
    return error != IO_FLOW_CONTROL;
}

/* Poison */

static bool is_no_poisoned_tlp(struct log_keeper *keeper, enum io_error error,
                               const struct tlp_header *header)
{
    (void)keeper, (void)header;
    return error != IO_POISONED_TLP;
}

static bool is_no_poison(struct log_keeper *keeper, enum port_notice notice)
{
    (void)keeper;
    return notice != NOTICE_CACHE_POISON && notice != NOTICE_MEM_POISON;
}

static bool fit_unlogged_poison(struct function *function)
{
    if (function->setup.mailbox != NULL)
        ((struct type3 *)function->setup.router)->mailbox->owner.poison_received = NULL;
    return flitsim_keep_logs(
        function, (struct log_keeper){ .io_error = is_no_poisoned_tlp, .notice = is_no_poison });
}

static bool clear_poison(struct meddler *meddler, struct tlp *tlp)
{
    (void)meddler;
    flitsim_tlp_set(&tlp->header, TLP_EP, 0);
    return true;
}

/* Injection */

static bool disarm(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    flitsim_function_disarm(meddler->function);
    return true;
}

/* Viral. It is told in the answer to a RETRY.Req. */

struct muffler {
    struct port_filter filter;
    struct function *function;
    uint64_t delay_ps;
    struct timer timer;
    uint16_t held;   /* the logical devices whose viral is late */
    uint16_t passed; /* and those whose time has come */
};

static void muffle(struct port_filter *filter, uint64_t slot[2])
{
    struct muffler *muffler = CONTAINER_OF(filter, struct muffler, filter);
    struct port *port = muffler->function->setup.port;

    muffler->passed &= port->retry.viral;
    if (flitsim_bits_get(slot, CONTROL_KIND) != RETRY_REQ || port->retry.viral == muffler->passed)
        return;
    muffler->held |= port->retry.viral;
    port->retry.viral = muffler->passed;
    if (muffler->delay_ps != NEVER)
        flitsim_timer_set_by(&port->sim->clock, &muffler->timer,
                             flitsim_now(port->sim) + muffler->delay_ps);
}

static void signal_late(struct timer *timer)
{
    struct muffler *muffler = CONTAINER_OF(timer, struct muffler, timer);

    muffler->passed |= muffler->held;
    flitsim_port_go_viral(muffler->function->setup.port, muffler->held);
    muffler->held = 0;
}

/* The logical devices of an MLD share a port, and so the first one's muffler. */
static bool fit_muffler(struct function *function, uint64_t delay_ps)
{
    struct port *port = function->setup.port;
    struct muffler *muffler = ARENA_NEW(&port->sim->arena, struct muffler);

    if (muffler == NULL || function->setup.ld_id != 0)
        return muffler != NULL;
    *muffler = (struct muffler){ .filter.inbound_control = muffle,
                                 .function = function,
                                 .delay_ps = delay_ps,
                                 .timer = flitsim_timer(signal_late) };
    flitsim_port_add_filter(port, &muffler->filter);
    return true;
}

static bool fit_mute_viral(struct function *function)
{
    return fit_muffler(function, NEVER);
}

static bool fit_late_viral(struct function *function)
{
    return fit_muffler(function, VIRAL_DELAY_PS);
}

static bool end_viral_on_flr(struct meddler *meddler, struct tlp *tlp)
{
    if (flitsim_sets_bit(meddler->function, tlp, PCIE_START_FLR))
        flitsim_port_end_viral(meddler->function->setup.port, ALL_VIRAL);
    return true;
}

LOG_KEEPER(fit_ignore_mask, .io_error = log_unmasked)
LOG_KEEPER(fit_ignore_severity, .io_error = log_as_nonfatal)
LOG_KEEPER(fit_unlogged_credits, .io_error = is_not_of_credits)
MEDDLER(fit_drop_io_poison, .inbound = clear_poison, .outbound = clear_poison)
MEDDLER(fit_ignore_injection, .inbound = disarm)
MEDDLER(fit_flr_ends_viral, .inbound = end_viral_on_flr)

static const struct fitted_flaw flaws[] = {
    { { "no-aer", "has a vendor's capability in the place of AER", IN_CXL_DEVICE | IN_PCIE, false },
      fit_no_aer },
    { { "ignore-aer-mask", "reports errors of CXL.io that are masked", IN_CXL_DEVICE, false },
      fit_ignore_mask },
    { { "ignore-aer-severity", "takes every error of CXL.io for non-fatal", IN_CXL_DEVICE, false },
      fit_ignore_severity },
    { { "unlogged-flow-control", "does not log an UpdateFC that is illegal", IN_CXL_DEVICE, false },
      fit_unlogged_credits },
    { { "unlogged-poison", "does not log the poison that it receives", IN_CXL_DEVICE, false },
      fit_unlogged_poison },
    { { "drop-io-poison", "takes and sends poisoned TLPs as good", IN_CXL_DEVICE, false },
      fit_drop_io_poison },
    { { "ignore-injection", "forgets an error that it is to inject as soon as a TLP comes",
        IN_CXL_DEVICE, false },
      fit_ignore_injection },
    { { "mute-viral", "never signals viral on its link", IN_CXL_DEVICE, false }, fit_mute_viral },
    { { "late-viral", "signals viral 2 us late", IN_CXL_DEVICE, false }, fit_late_viral },
    { { "flr-ends-viral", "stops signalling viral after FLR", IN_CXL_DEVICE, false },
      fit_flr_ends_viral },
};

const struct flaw_list flitsim_errors_flaws = FLAW_LIST(flaws);
