/* What an ARB/MUX does with an ALMP that is damaged or out of place. */
#include "comply/equipment/link_station.h"

#define COPY_BITS (UINT64_C(8) * ALMP_BYTES)
#define ALMP_BITS (ALMP_COPIES * COPY_BITS)

/* The link has gone through Recovery once more, and is in step again. */
static void expect_repair(struct station *at, const struct sighting *after, const char *cause)
{
    const struct sighting *recovery = flitsim_find_state(at, after, LTSSM_RECOVERY);

    if (recovery == NULL)
        flitsim_test_fail(at, flitsim_test_text(at, "Recovery after %s", cause),
                          "the link stays in L0");

    const struct sighting *l0 = flitsim_expect_state(at, recovery, LTSSM_L0);

    flitsim_expect_status_exchange(at, l0, VLSM_ACTIVE);
    flitsim_expect_no_state(at, l0);
    flitsim_expect_no_errors(at);
}

static void send_out_of_place(struct station *at, bool is_request, const char *cause)
{
    for (enum almp_vlsm vlsm = VLSM_IO; vlsm <= flitsim_last_vlsm(at); vlsm++) {
        flitsim_calm_link(at);
        flitsim_send_almp(at, flitsim_almp(vlsm, is_request, VLSM_ACTIVE));
        flitsim_await_quiet(at);
        expect_repair(at, NULL, cause);
    }
}

static void repeated_request(struct station *at)
{
    send_out_of_place(at, true, "a request for the state that it is in");
}

static void stray_status(struct station *at)
{
    send_out_of_place(at, false, "a status that it has not asked for");
}

struct flips {
    uint64_t bits[2];
    unsigned count;
};

static bool flip_almp(void *context, struct wire_flit *flit)
{
    struct flips *flips = context;

    if (flit->direction != DOWN || flitsim_wire_protocol(flit) != FLIT_OF_ALMP)
        return true;
    for (; flips->count > 0; flips->count--) {
        uint64_t bit = flips->bits[flips->count - 1];

        flit->bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    return true;
}

static void almp_error(struct station *at)
{
    for (unsigned round = 0; round < 2 * ALMP_COPIES; round++) {
        uint64_t bit = round / 2 * COPY_BITS + flitsim_random_below(at->random, COPY_BITS);
        uint64_t other = (bit + 1 + flitsim_random_below(at->random, ALMP_BITS - 1)) % ALMP_BITS;
        struct flips flips = { { bit, other }, 1 + round % 2 };

        flitsim_calm_link(at);
        flitsim_jam(at, flip_almp, &flips);
        flitsim_force_recovery(at);
        flitsim_await_quiet(at);
        flitsim_jam(at, NULL, NULL);
        expect_repair(at, flitsim_expect_state(at, NULL, LTSSM_L0),
                      round % 2 == 0 ? "an ALMP with one bad bit" : "an ALMP with two bad bits");
    }
}

static bool mute_host(void *context, struct wire_flit *flit)
{
    (void)context;
    return flit->direction == UP;
}

static void missed_retrain(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_force_retrain_alone(at);
    flitsim_await_quiet(at);
    expect_repair(at, NULL, "the status ALMPs of a Retrain that it has missed");

    /* A host that has missed it sends no status, and answers the device's with Recovery. */
    flitsim_calm_link(at);
    flitsim_watch(at, SEEN(SEEN_STATE));
    flitsim_jam(at, mute_host, NULL);
    flitsim_force_recovery(at);
    flitsim_await_state(at, 0, LTSSM_RECOVERY);
    flitsim_await_state(at, 1, LTSSM_L0);
    flitsim_test_sleep(at, 2 * flitsim_hop_ps(&at->subject));
    flitsim_watch(at, LINK_EVENTS);
    flitsim_force_recovery(at);
    flitsim_test_sleep(at, 1);
    flitsim_jam(at, NULL, NULL);
    flitsim_await_quiet(at);
    expect_repair(at, NULL, "the host has asked for it");
}

#define SETUP "An active link in CXL mode."
#define REPAIRS "The device takes the link through Recovery once, and works as before."

static const struct compliance_test tests[] = {
    { "arbmux.repeated-request", "CXL 1.1 14.4.9.2", .setup = SETUP,
      .steps = "The exerciser asks for Active again, for each vLSM in turn. CXL 2.0 has dropped "
               "this test.",
      .pass = REPAIRS, .flaws = "ignore-stray-request", .needs = flitsim_needs_cxl_link,
      .run = repeated_request },
    { "arbmux.stray-status", "CXL 1.1 14.4.9.4", .setup = SETUP,
      .steps = "The exerciser sends a status ALMP that was not asked for, for each vLSM in turn.",
      .pass = REPAIRS, .flaws = "ignore-stray-status", .needs = flitsim_needs_cxl_link,
      .run = stray_status },
    { "arbmux.almp-error", "CXL 1.1 14.4.9.5", .setup = SETUP,
      .steps = "The host retrains the link, and the jammer flips one bit of its first ALMP, or "
               "two. Each of the four copies has its turn.",
      .pass = REPAIRS, .flaws = "trust-first-almp", .needs = flitsim_needs_cxl_link,
      .run = almp_error },
    { "arbmux.missed-retrain", "CXL 1.1 14.4.9.6", .setup = SETUP,
      .steps = "The port's vLSMs go through Retrain without the device's. Then the port acts as if "
               "it had missed one: it sends no status, and starts Recovery again.",
      .pass = "The device answers the first with Recovery. After both it reports Active, and works "
              "as before.",
      .flaws = "ignore-stray-status lose-snapshot", .needs = flitsim_needs_cxl_link,
      .run = missed_retrain },
};

const struct test_list flitsim_arbmux_errors_tests = TEST_LIST(tests);
