/* How an ARB/MUX goes into L1 and L2, and leaves L1. */
#include "comply/equipment/link_station.h"

/* How long a device may stay idle before it asks for L1, beyond what its data sheet says. */
#define L1_PATIENCE_PS MS

static enum almp_state state_of(const struct sighting *almp)
{
    return (enum almp_state)flitsim_bits_get(&almp->almp, ALMP_STATE);
}

static bool is_l1(enum almp_state state)
{
    return state >= VLSM_L1_0 && state <= VLSM_L1_3;
}

static void stay_idle(struct station *at)
{
    flitsim_test_sleep(at, at->subject.link->config.l1_after_ps + L1_PATIENCE_PS);
    flitsim_await_quiet(at);
}

static void allow_l1(struct station *at)
{
    flitsim_test_write(at, AT_PORT, PCIE_ASPM_L1, 1);
    flitsim_test_write(at, AT_DEVICE, PCIE_ASPM_L1, 1);
    stay_idle(at);
}

/* What the ALMPs so far say of one vLSM. */
struct pact {
    bool is_asked;
    const struct sighting *consent; /* NULL while it is awake */
};

static void follow_almp(struct pact *pact, const struct sighting *seen)
{
    bool is_request = flitsim_bits_get(&seen->almp, ALMP_REQUEST);

    if (state_of(seen) == VLSM_ACTIVE)
        pact->consent = NULL;
    else if (is_request && seen->direction == UP)
        pact->is_asked = true;
    else if (seen->direction == DOWN && pact->is_asked)
        *pact = (struct pact){ .consent = seen };
}

/* The physical layer sleeps only when each vLSM does, and a link layer that sleeps is silent. */
static void expect_orderly_sleep(struct station *at)
{
    struct pact pacts[VLSM_CACHEMEM + 1] = { 0 };

    FOR_EACH_SIGHTING (seen, at) {
        for (enum almp_vlsm vlsm = VLSM_IO; vlsm <= flitsim_last_vlsm(at); vlsm++) {
            struct pact *pact = &pacts[vlsm];

            if (seen->kind == SEEN_ALMP && flitsim_bits_get(&seen->almp, ALMP_VLSM) == vlsm)
                follow_almp(pact, seen);
            if (seen->kind == SEEN_FLIT && seen->direction == UP && pact->consent != NULL &&
                seen->flit.protocol == (vlsm == VLSM_IO ? FLIT_OF_IO : FLIT_OF_CACHEMEM))
                flitsim_test_fail(at, "silence from a link layer that sleeps", "a %s",
                                  flitsim_blame(at, seen));
            if (seen->kind == SEEN_STATE && (seen->state == LTSSM_L1 || seen->state == LTSSM_L2) &&
                pact->consent == NULL)
                flitsim_test_fail(
                    at, "the link to sleep only after a request and a status for each vLSM",
                    "%s while %s is active", flitsim_blame(at, seen),
                    vlsm == VLSM_IO ? "CXL.io" : "CXL.cache/mem");
        }
    }
}

static void expect_sleep(struct station *at, enum almp_state wanted, enum ltssm_state state)
{
    for (enum almp_vlsm vlsm = VLSM_IO; vlsm <= flitsim_last_vlsm(at); vlsm++)
        (void)flitsim_expect_almp(at, NULL, UP, flitsim_almp(vlsm, true, wanted));
    expect_orderly_sleep(at);
    (void)flitsim_expect_state(at, NULL, state);
}

/* Of the device's requests for L1, those of one vLSM are lost or ask for another substate. */
struct meddling {
    enum almp_vlsm vlsm;
    enum almp_state substate; /* or VLSM_RESET to lose them */
};

static bool meddle(void *context, struct wire_flit *flit)
{
    const struct meddling *meddling = context;

    if (flit->direction != UP || flitsim_wire_protocol(flit) != FLIT_OF_ALMP ||
        flitsim_load_le32(flit->bytes) != flitsim_almp(meddling->vlsm, true, VLSM_L1_0))
        return true;
    flitsim_almp_pack(flitsim_almp(meddling->vlsm, true, meddling->substate), flit->bytes);
    return meddling->substate != VLSM_RESET;
}

static void l1_entry(struct station *at)
{
    for (enum almp_vlsm vlsm = VLSM_IO; vlsm <= flitsim_last_vlsm(at); vlsm++) {
        struct meddling meddling = { vlsm, VLSM_RESET };

        flitsim_calm_link(at);
        flitsim_jam(at, meddle, &meddling);
        allow_l1(at);
        expect_orderly_sleep(at);
        flitsim_jam(at, NULL, NULL);
    }
    flitsim_calm_link(at);
    allow_l1(at);
    expect_sleep(at, VLSM_L1_0, LTSSM_L1);
    flitsim_expect_no_errors(at);
}

/* Gives the entry into L0. */
static const struct sighting *wake(struct station *at)
{
    (void)flitsim_expect_state(at, NULL, LTSSM_L1);
    flitsim_watch(at, LINK_EVENTS);
    flitsim_expect_answer(at);
    return flitsim_expect_state(at, flitsim_expect_state(at, NULL, LTSSM_RECOVERY), LTSSM_L0);
}

static void l1_substates(struct station *at)
{
    struct meddling meddling = {
        (enum almp_vlsm)(VLSM_IO + flitsim_random_below(at->random, flitsim_last_vlsm(at))),
        (enum almp_state)(VLSM_L1_1 + flitsim_random_below(at->random, VLSM_L1_3 - VLSM_L1_0)),
    };

    flitsim_calm_link(at);
    flitsim_jam(at, meddle, &meddling);
    allow_l1(at);
    flitsim_jam(at, NULL, NULL);
    (void)flitsim_expect_almp(at, NULL, UP, flitsim_almp(meddling.vlsm, true, meddling.substate));
    FOR_EACH_SIGHTING (seen, at)
        if (seen->kind == SEEN_ALMP && seen->direction == DOWN && is_l1(state_of(seen)) &&
            state_of(seen) != VLSM_L1_0)
            flitsim_test_fail(at, "the port to answer with L1.0, the shallower", "%s",
                              flitsim_blame(at, seen));
    expect_orderly_sleep(at);
    flitsim_expect_status_exchange(at, wake(at), VLSM_L1_0);
}

static void l2_entry(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_warn_of_reset(at, RESET_SLEEP);
    expect_sleep(at, VLSM_L2, LTSSM_L2);
}

static void l1_exit(struct station *at)
{
    flitsim_calm_link(at);
    allow_l1(at);

    const struct sighting *l0 = wake(at);

    flitsim_expect_status_exchange(at, l0, VLSM_L1_0);
    flitsim_expect_activation(at, l0);
    flitsim_expect_no_errors(at);
}

static void sleep_refused(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_test_write(at, AT_DEVICE, PCIE_ASPM_L1, 1);
    stay_idle(at);
    (void)flitsim_expect_almp(at, NULL, UP, flitsim_almp(VLSM_IO, true, VLSM_L1_0));
    flitsim_expect_no_errors(at);
    flitsim_try_memory(at, 1);
    flitsim_expect_no_state(at, NULL);
}

/* PME_Turn_Off is for all that is below a root port. */
static const char *needs_own_root_port(const struct subject *subject)
{
    const char *needed = flitsim_needs_cxl_link(subject);

    return needed != NULL ? needed : flitsim_needs_device_in_root_port(subject);
}

#define IN_CXL_MODE "A link in CXL mode."

static const struct compliance_test tests[] = {
    { "arbmux.l1-entry", "CXL 1.1 14.4.3", .setup = IN_CXL_MODE,
      .steps = "The host enables ASPM and leaves the link idle. At first the jammer loses the "
               "requests of one vLSM, and then of the other.",
      .pass = "The device asks for L1 for each vLSM. A link layer is silent once the host agrees, "
              "and the link enters L1 only when all sleep.",
      .flaws = "early-l1", .needs = flitsim_needs_cxl_link, .run = l1_entry },
    { "arbmux.l1-substates", "CXL 1.1 14.4.4",
      .setup = "A link in CXL mode. Parts ask only for L1.0, since CXL 2.0 reserves the others.",
      .steps = "The jammer makes the request of one vLSM ask for a deeper substate. The link "
               "sleeps, and the host wakes it.",
      .pass = "The port answers with L1.0, and the device then reports that it was in L1.0.",
      .flaws = "deepest-l1 echo-l1-substate", .needs = flitsim_needs_cxl_link,
      .run = l1_substates },
    { "arbmux.l2-entry", "CXL 1.1 14.4.5", .setup = "A device on a root port, in CXL mode.",
      .steps = "The host sends RESETPREP and PME_Turn_Off.",
      .pass = "The device asks for L2 for each vLSM, and the link enters L2 when the host has "
              "agreed to all.",
      .flaws = "no-l2", .needs = needs_own_root_port, .run = l2_entry },
    { "arbmux.l1-exit", "CXL 1.1 14.4.6", .setup = "A link in CXL mode, in L1.",
      .steps = "The host reads a register.",
      .pass = "The link goes through Recovery. The device reports L1 for each vLSM before it asks "
              "for Active, and answers the read after that handshake.",
      .flaws = "forget-l1", .needs = flitsim_needs_cxl_link, .run = l1_exit },
    { "arbmux.sleep-refused", "CXL 1.1 14.4.9.3", .setup = IN_CXL_MODE,
      .steps = "The host enables ASPM only in the device, so that the port ignores its request "
               "for L1. Then it uses the device.",
      .pass = "The link stays in L0, the device answers, and no error is logged.",
      .flaws = "wait-for-l1", .needs = flitsim_needs_cxl_link, .run = sleep_refused },
};

const struct test_list flitsim_arbmux_sleep_tests = TEST_LIST(tests);
