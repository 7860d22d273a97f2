/* How an ARB/MUX makes its link layers active, and shares the link between them. */
#include <inttypes.h>

#include "comply/equipment/link_station.h"
#include "report/table.h"

#define LINES 256U
#define READS 16U
#define MOST_WEIGHT 15U

/* A completion may lie in two flits, and have an Ack before it. */
#define TURNS_FOR_COMPLETION 3U

static void reset_to_active(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_restart_link(at);

    const struct sighting *l0 = flitsim_expect_state(at, NULL, LTSSM_L0);
    const struct sighting *hosts = flitsim_find_flit(at, l0, DOWN, FLIT_OF_ALMP);
    const struct sighting *own = flitsim_find_flit(at, l0, UP, FLIT_OF_ALMP);

    if (own != NULL && (hosts == NULL || own->sent_ps < hosts->at_ps))
        flitsim_test_fail(at, "the first ALMP to be the host's", "the device's %s",
                          flitsim_blame(at, own));
    flitsim_expect_activation(at, l0);
    flitsim_expect_no_state(at, l0);
    flitsim_expect_answer(at);
}

/* The longest from a read's arrival until its completion leaves. They come one at a time. */
static uint64_t longest_turnaround_ps(struct station *at)
{
    uint64_t asked_ps = NEVER;
    uint64_t longest_ps = 0;

    FOR_EACH_SIGHTING (seen, at) {
        if (seen->kind != SEEN_TLP)
            continue;
        if (seen->direction == DOWN && flitsim_tlp_kind(&seen->tlp.header) == TLP_CFG_RD0)
            asked_ps = min_u64(asked_ps, seen->at_ps);
        if (seen->direction == UP && flitsim_tlp_kind(&seen->tlp.header) == TLP_CPL_D &&
            asked_ps <= seen->sent_ps) {
            longest_ps = max_u64(longest_ps, seen->sent_ps - asked_ps);
            asked_ps = NEVER;
        }
    }
    return longest_ps;
}

static void multiplexing(struct station *at)
{
    uint64_t weight = 1 + flitsim_random_below(at->random, MOST_WEIGHT);
    struct background_read read;

    flitsim_calm_link(at);

    uint64_t fill = flitsim_fill_memory(at, LINES);

    flitsim_limit_link(at, 1, LEAST_TRANSFERS_PER_S);
    flitsim_test_write(at, AT_DEVICE, ARBMUX_CACHEMEM_WEIGHT, weight);
    flitsim_test_write(at, AT_DEVICE, ARBMUX_IO_WEIGHT,
                       1 + flitsim_random_below(at->random, MOST_WEIGHT));
    flitsim_calm_link(at);

    struct link_pace pace = flitsim_link_pace(at);

    flitsim_watch(at, SEEN(SEEN_TLP));
    flitsim_expect_answer(at);

    uint64_t most_ps = longest_turnaround_ps(at) +
                       (uint64_t)(TURNS_FOR_COMPLETION * (double)(weight + 2) * pace.flit_ps);

    flitsim_start_read(at, &read, READS);
    flitsim_expect_memory(at, LINES, fill);
    flitsim_await_reads(at, &read, 1);
    if (longest_turnaround_ps(at) > most_ps)
        flitsim_test_fail(
            at,
            flitsim_test_text(
                at, "each completion to leave within %s, at a weight of %" PRIu64 " for CXL.mem",
                flitsim_time_figure((double)most_ps / NS).text, weight),
            "one takes %s", flitsim_time_figure((double)longest_turnaround_ps(at) / NS).text);
}

/* Only from Detect does a port answer the ordered sets of Polling. */
static void hot_reset(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_watch(at, SEEN(SEEN_STATE) | SEEN(SEEN_ORDERED_SET));
    flitsim_restart_link(at);

    const struct sighting *poll =
        flitsim_next_sighting(at, flitsim_expect_state(at, NULL, LTSSM_DETECT));
    const struct sighting *answer = flitsim_next_sighting(at, poll);

    if (answer == NULL || answer->kind != SEEN_ORDERED_SET || answer->direction != UP)
        flitsim_test_fail(at, "the device to be in Detect, and to answer in Polling", "no answer");
    flitsim_expect_no_state(at, flitsim_expect_state(at, answer, LTSSM_L0));
    flitsim_expect_answer(at);
}

static void retrain_sync(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_test_write(at, AT_PORT, PCIE_RETRAIN, 1);
    flitsim_await_quiet(at);

    const struct sighting *l0 = flitsim_expect_state(at, NULL, LTSSM_L0);

    flitsim_expect_status_exchange(at, l0, VLSM_ACTIVE);
    flitsim_expect_no_state(at, l0);
    flitsim_expect_no_errors(at);
}

static void bypass(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_offer(at, (struct abilities){ .protocols = 0 });
    flitsim_restart_link(at);
    flitsim_force_recovery(at);
    flitsim_await_quiet(at);
    (void)flitsim_expect_state(at, flitsim_expect_state(at, NULL, LTSSM_RECOVERY), LTSSM_L0);
    for (const struct sighting *seen = flitsim_expect_state(at, NULL, LTSSM_L0); seen != NULL;
         seen = flitsim_find_flit(at, seen, UP, FLIT_OF_IO)) {
        uint64_t almp = 0;

        if (seen->kind == SEEN_FLIT && flitsim_almp_unpack(seen->flit.bytes, &almp) &&
            flitsim_bits_get(&almp, ALMP_MESSAGE) == ALMP_ABOUT_VLSM)
            flitsim_test_fail(
                at, "no ALMP in PCIe mode", "%s",
                flitsim_sighting_text(at, &(struct sighting){ .kind = SEEN_ALMP, .almp = almp }));
    }
    flitsim_expect_answer(at);
}

#define IN_CXL_MODE "A link in CXL mode."

static const struct compliance_test tests[] = {
    { "arbmux.reset-to-active", "CXL 1.1 14.4.1", .setup = IN_CXL_MODE,
      .steps = "The link trains after a hot reset.",
      .pass = "The host's ALMP comes first. For each vLSM the device asks for Active, answers the "
              "host's request, and sends no flit of that link layer before both answers.",
      .flaws = "speaks-first", .needs = flitsim_needs_cxl_link, .run = reset_to_active },
    { "arbmux.multiplexing", "CXL 1.1 14.4.2",
      .setup =
          "A device with CXL.mem, with random weights that are not zero, on one lane at 8 GT/s.",
      .steps = "The host fills the link with 256 loads, and reads a register again and again.",
      .pass =
          "Every load is answered, and no completion waits for more than three turns of CXL.mem.",
      .flaws = "starve-io", .needs = flitsim_needs_memory_link, .run = multiplexing },
    { "arbmux.hot-reset", "CXL 1.1 14.4.7", .setup = "Any link.",
      .steps = "The host sets and clears Secondary Bus Reset.",
      .pass = "The device is in Detect: it answers the first ordered set of Polling, and the link "
              "trains.",
      .flaws = "miss-hot-reset", .needs = flitsim_needs_clean_link, .run = hot_reset },
    { "arbmux.retrain-sync", "CXL 1.1 14.4.8", .setup = IN_CXL_MODE,
      .steps = "The host retrains the active link.",
      .pass = "The device's first flits are a status ALMP of Active for each vLSM, and each link "
              "layer waits for the host's. No error is logged.",
      .flaws = "report-retrain skip-status-exchange", .needs = flitsim_needs_cxl_link,
      .run = retrain_sync },
    { "arbmux.bypass", "CXL 1.1 14.4.9.1", .setup = "Any link.",
      .steps = "The host offers only PCIe after a hot reset, and then retrains the link.",
      .pass = "The device's stream holds no ALMP, and the device answers a read.",
      .flaws = "almp-in-pcie", .needs = flitsim_needs_clean_link, .run = bypass },
};

const struct test_list flitsim_arbmux_active_tests = TEST_LIST(tests);
