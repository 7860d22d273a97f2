/* Flaws in an ARB/MUX and its vLSMs. */
#include "cxl/flaws/wire.h"

#define FOR_EACH_LAYER(layer) for (unsigned(layer) = 0; (layer) < LINK_LAYERS; (layer)++)

/* A good ALMP of a vLSM, or one with a NULL `vlsm`. */
struct almp_view {
    struct vlsm *vlsm;
    uint64_t bits;
    bool is_request;
    enum almp_state state;
};

static struct almp_view view_of(struct wire_filter *filter, const struct wire_flit *flit)
{
    struct almp_view almp = { 0 };

    if (flitsim_wire_protocol(flit) != FLIT_OF_ALMP ||
        !flitsim_almp_unpack(flit->bytes, &almp.bits))
        return almp;

    bool is_io = flitsim_bits_get(&almp.bits, ALMP_VLSM) == VLSM_IO;

    almp.vlsm =
        &flitsim_flawed_port(filter)->mux.layers[is_io ? FLIT_OF_IO : FLIT_OF_CACHEMEM].vlsm;
    almp.is_request = flitsim_bits_get(&almp.bits, ALMP_REQUEST);
    almp.state = (enum almp_state)flitsim_bits_get(&almp.bits, ALMP_STATE);
    return almp;
}

static bool is(const struct almp_view *almp, bool is_request, enum almp_state state)
{
    return almp->vlsm != NULL && almp->is_request == is_request && almp->state == state;
}

static void rewrite(struct wire_flit *flit, struct almp_view almp, enum almp_state state)
{
    flitsim_bits_set(&almp.bits, ALMP_STATE, state);
    flitsim_almp_pack(almp.bits, flit->bytes);
}

/* Changes what a vLSM reports after Recovery. */
static bool misreport(struct wire_filter *filter, struct wire_flit *flit, enum almp_state state,
                      enum almp_state reported)
{
    struct almp_view almp = view_of(filter, flit);

    if (is(&almp, false, state) && almp.vlsm->phase == PHASE_SYNCING)
        rewrite(flit, almp, reported);
    return true;
}

/* Becoming active */

static void ask_at_once(struct wire_filter *filter, enum ltssm_state state)
{
    struct port *port = flitsim_flawed_port(filter);

    FOR_EACH_LAYER (layer)
        if (state == LTSSM_L0 && port->mux.layers[layer].vlsm.phase == PHASE_RESTING)
            flitsim_vlsm_tell(port, layer, WANTS_ACTIVE, VLSM_ACTIVE);
}

WIRE_FLAW(speaks_first, .entered = ask_at_once)

static bool keep_turn(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)flit;
    flitsim_flawed_port(filter)->mux.turn = FLIT_OF_CACHEMEM;
    return true;
}

WIRE_FLAW(starve_io, .outbound = keep_turn)

static void stay_in_l0(struct wire_filter *filter, enum ltssm_state state)
{
    struct port *port = flitsim_flawed_port(filter);

    if (state == LTSSM_DETECT && port->link->holds == HOLD_HOT_RESET)
        port->ltssm.state = LTSSM_L0;
}

WIRE_FLAW(miss_hot_reset, .entered = stay_in_l0)

static bool report_retrain(struct wire_filter *filter, struct wire_flit *flit)
{
    return misreport(filter, flit, VLSM_ACTIVE, VLSM_RETRAIN);
}

WIRE_FLAW(report_retrain, .outbound = report_retrain)

/* `memory` has a bit for each link layer whose peer's status is yet to be thrown away. */
static void resume_at_once(struct wire_filter *filter, enum ltssm_state state)
{
    struct wire_flaw *flaw = flitsim_wire_flaw(filter);

    flaw->memory = 0;
    FOR_EACH_LAYER (layer) {
        const struct vlsm *vlsm = &flaw->port->mux.layers[layer].vlsm;

        if (state != LTSSM_L0 || vlsm->phase != PHASE_SYNCING || vlsm->state != VLSM_ACTIVE)
            continue;
        flitsim_vlsm_tell(flaw->port, layer, SYNCED_ACTIVE, VLSM_ACTIVE);
        flaw->memory |= 1U << layer;
    }
}

static bool discard_status(struct wire_filter *filter, struct wire_flit *flit)
{
    struct wire_flaw *flaw = flitsim_wire_flaw(filter);
    struct almp_view almp = view_of(filter, flit);

    FOR_EACH_LAYER (layer) {
        if (almp.vlsm == &flaw->port->mux.layers[layer].vlsm && (flaw->memory >> layer & 1)) {
            flaw->memory ^= 1U << layer;
            return false;
        }
    }
    return true;
}

WIRE_FLAW(skip_status_exchange, .entered = resume_at_once, .inbound = discard_status)

/* The ALMP breaks the stream, and the Recovery that mends that brings no other. */
static void sync_in_pcie(struct wire_filter *filter, enum ltssm_state state)
{
    struct wire_flaw *flaw = flitsim_wire_flaw(filter);

    if (state == LTSSM_RECOVERY && flitsim_link_is_pcie(flaw->port->link))
        flaw->memory = !flaw->memory;
    if (state == LTSSM_DETECT)
        flaw->memory = false;
    if (state == LTSSM_L0 && flaw->memory)
        flitsim_port_queue_almp(flaw->port, flitsim_almp(VLSM_IO, false, VLSM_ACTIVE));
}

WIRE_FLAW(almp_in_pcie, .entered = sync_in_pcie)

/* Sleep */

/* The port at the other end follows when the wires go idle. */
static bool sleep_at_first(struct wire_filter *filter, struct wire_flit *flit)
{
    struct link *link = flitsim_flawed_port(filter)->link;
    struct almp_view almp = view_of(filter, flit);

    if (!is(&almp, false, VLSM_L1_0) || almp.vlsm->phase == PHASE_SYNCING)
        return true;
    for (struct port *port = link->ports; port < link->ports + DIRECTION_COUNT; port++)
        FOR_EACH_LAYER (layer)
            if (port->mux.layers[layer].vlsm.phase != PHASE_UNUSED)
                port->mux.layers[layer].vlsm = (struct vlsm){ PHASE_RESTING, VLSM_L1_0, VLSM_L1_0 };
    return false;
}

WIRE_FLAW(early_l1, .inbound = sleep_at_first)

static bool report_deepest(struct wire_filter *filter, struct wire_flit *flit)
{
    return misreport(filter, flit, VLSM_L1_0, VLSM_L1_3);
}

WIRE_FLAW(deepest_l1, .outbound = report_deepest)

static bool note_substate(struct wire_filter *filter, struct wire_flit *flit)
{
    struct almp_view almp = view_of(filter, flit);

    if (almp.is_request && almp.state > VLSM_L1_0 && almp.state <= VLSM_L1_3)
        flitsim_wire_flaw(filter)->memory = almp.state;
    return true;
}

static bool echo_substate(struct wire_filter *filter, struct wire_flit *flit)
{
    struct almp_view almp = view_of(filter, flit);

    if (is(&almp, false, VLSM_L1_0) && flitsim_wire_flaw(filter)->memory != 0)
        rewrite(flit, almp, (enum almp_state)flitsim_wire_flaw(filter)->memory);
    return true;
}

static bool fit_echo_l1_substate(struct function *function)
{
    return flitsim_fit_wire_filter(
        function, DOWN,
        (struct wire_filter){ .inbound = note_substate, .outbound = echo_substate });
}

static bool withhold_l2(struct wire_filter *filter, struct wire_flit *flit)
{
    struct almp_view almp = view_of(filter, flit);

    return !is(&almp, true, VLSM_L2);
}

WIRE_FLAW(no_l2, .outbound = withhold_l2)

static bool report_retrain_for_l1(struct wire_filter *filter, struct wire_flit *flit)
{
    return misreport(filter, flit, VLSM_L1_0, VLSM_RETRAIN);
}

WIRE_FLAW(forget_l1, .outbound = report_retrain_for_l1)

static bool stop_timer(struct wire_filter *filter, struct wire_flit *flit)
{
    struct link *link = flitsim_flawed_port(filter)->link;
    struct almp_view almp = view_of(filter, flit);

    if (is(&almp, true, VLSM_L1_0))
        flitsim_timer_cancel(link->clock, &link->power.answer);
    return true;
}

WIRE_FLAW(wait_for_l1, .outbound = stop_timer)

/* ALMPs that are damaged or out of place */

static bool drop_stray_request(struct wire_filter *filter, struct wire_flit *flit)
{
    struct almp_view almp = view_of(filter, flit);

    return !is(&almp, true, VLSM_ACTIVE) || almp.vlsm->phase != PHASE_RUNNING;
}

WIRE_FLAW(ignore_stray_request, .inbound = drop_stray_request)

static bool drop_stray_status(struct wire_filter *filter, struct wire_flit *flit)
{
    struct almp_view almp = view_of(filter, flit);

    return !is(&almp, false, VLSM_ACTIVE) || almp.vlsm->phase != PHASE_RUNNING;
}

WIRE_FLAW(ignore_stray_status, .inbound = drop_stray_status)

static bool use_first_copy(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)filter;
    if (flitsim_wire_protocol(flit) == FLIT_OF_ALMP)
        flitsim_almp_pack(flitsim_load_le32(flit->bytes), flit->bytes);
    return true;
}

WIRE_FLAW(trust_first_almp, .inbound = use_first_copy)

static void take_new_snapshot(struct wire_filter *filter, enum ltssm_state state)
{
    FOR_EACH_LAYER (layer) {
        struct vlsm *vlsm = &flitsim_flawed_port(filter)->mux.layers[layer].vlsm;

        if (state == LTSSM_RECOVERY && vlsm->phase == PHASE_SYNCING && vlsm->state == VLSM_ACTIVE)
            vlsm->state = VLSM_RETRAIN;
    }
}

WIRE_FLAW(lose_snapshot, .entered = take_new_snapshot)

static const struct fitted_flaw flaws[] = {
    WIRE_ROW("speaks-first", speaks_first, "asks for Active after training before the host has"),
    WIRE_ROW("starve-io", starve_io, "sends CXL.io only when CXL.cache and CXL.mem have nothing"),
    WIRE_ROW("miss-hot-reset", miss_hot_reset,
             "goes to Detect after a hot reset only once training has failed"),
    WIRE_ROW("report-retrain", report_retrain,
             "reports Retrain after Recovery, where it was Active"),
    WIRE_ROW("skip-status-exchange", skip_status_exchange,
             "goes on after Recovery without waiting for the host's status"),
    { { "almp-in-pcie", "sends an ALMP after Recovery in PCIe mode", IN_CXL_PORT | IN_PCIE, false },
      fit_almp_in_pcie },
    WIRE_ROW("early-l1", early_l1, "enters L1 as soon as the host has agreed for one vLSM"),
    WIRE_ROW("deepest-l1", deepest_l1, "reports L1.3 on waking, where L1.0 was agreed"),
    { { "echo-l1-substate", "agrees to a deeper L1 substate than its own", IN_HOST, false },
      fit_echo_l1_substate },
    WIRE_ROW("no-l2", no_l2, "never asks for L2"),
    WIRE_ROW("forget-l1", forget_l1, "reports Retrain on waking, where it was in L1"),
    WIRE_ROW("wait-for-l1", wait_for_l1, "waits for ever for an answer to its request for L1"),
    WIRE_ROW("ignore-stray-request", ignore_stray_request,
             "ignores a request for Active while it is active"),
    WIRE_ROW("ignore-stray-status", ignore_stray_status,
             "ignores a status ALMP that it has not asked for"),
    WIRE_ROW("trust-first-almp", trust_first_almp, "does not compare the four copies of an ALMP"),
    WIRE_ROW("lose-snapshot", lose_snapshot,
             "reports Retrain when Recovery interrupts the exchange of status"),
};

const struct flaw_list flitsim_arbmux_flaws = FLAW_LIST(flaws);
