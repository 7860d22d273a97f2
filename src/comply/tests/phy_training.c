/* What a link trains to: its rate, and its version of CXL. */
#include "comply/equipment/link_station.h"

#define LINES 64U

#define TRAINING (SEEN(SEEN_STATE) | SEEN(SEEN_ORDERED_SET))

#define FIRST_RATE (5 * GT_PER_S / 2)

#define CXL_RATES 0x1CU /* of TS_RATES: 8, 16 and 32 GT/s */

/* In symbols 12 to 14 of a modified TS1 or TS2. */
#define TS_CXL_IO 0x02U
#define TS_CXL_2_0 0x10U

#define TS2_IDENTIFIER 0x4545U
#define CXL_VENDOR 0x1E98U

static bool is_devices_set(const struct sighting *seen)
{
    return seen->kind == SEEN_ORDERED_SET && seen->direction == UP;
}

/* What the device's last modified TS2 agrees to; 0 if it has sent none. */
static uint64_t agreed_mode(struct station *at)
{
    uint64_t mode = 0;

    FOR_EACH_SIGHTING (seen, at)
        if (is_devices_set(seen) &&
            flitsim_bits_get(seen->set.bits, TS_IDENTIFIER) == TS2_IDENTIFIER &&
            flitsim_bits_get(seen->set.bits, TS_VENDOR) == CXL_VENDOR)
            mode = flitsim_bits_get(seen->set.bits, TS_FLEX_BUS);
    return mode;
}

static void advertised_rates(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_watch(at, TRAINING);
    flitsim_restart_link(at);
    FOR_EACH_SIGHTING (seen, at)
        if (is_devices_set(seen) && (~flitsim_bits_get(seen->set.bits, TS_RATES) & CXL_RATES))
            flitsim_test_fail(at, "8, 16 and 32 GT/s in symbol 4 of each TS1 and TS2", "%s",
                              flitsim_blame(at, seen));
    if (!(agreed_mode(at) & TS_CXL_IO))
        flitsim_test_fail(at, "a modified TS2 that agrees to CXL", "none");
}

static void slower_rate(struct station *at)
{
    const struct link_config *config = &at->subject.link->config;
    bool has_memory = flitsim_has_memory(&at->subject);

    flitsim_calm_link(at);

    uint64_t mode = flitsim_test_read(at, AT_DEVICE, FLEXBUS_MODE);
    uint64_t fill = has_memory ? flitsim_fill_memory(at, LINES) : 0;

    for (uint64_t rate = config->transfers_per_s / 2; rate >= LEAST_TRANSFERS_PER_S; rate /= 2) {
        flitsim_watch(at, SEEN(SEEN_STATE));
        flitsim_limit_link(at, config->lanes, rate);
        flitsim_await_state(at, 0, LTSSM_RECOVERY);
        flitsim_await_state(at, 1, LTSSM_L0);
        flitsim_await_quiet(at);
        flitsim_expect_no_state(at, flitsim_sighting(at, 1, 0));
        flitsim_expect_field(at, AT_DEVICE, PCIE_SPEED, log2_u64(rate / GT_PER_S));
        flitsim_expect_field(at, AT_DEVICE, FLEXBUS_MODE, mode);
        if (has_memory)
            flitsim_expect_memory(at, LINES, fill);
    }
}

static void too_slow(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_watch(at, SEEN(SEEN_STATE));
    flitsim_limit_link(at, at->subject.link->config.lanes,
                       FIRST_RATE << flitsim_random_below(at->random, 2));
    flitsim_await_state(at, 0, LTSSM_RECOVERY);
    flitsim_await_state(at, 1, LTSSM_DETECT);
}

/* Training starts over for as long as the rate is held, so this looks only at the first time. */
static void stuck_rate(struct station *at)
{
    const struct link_config *config = &at->subject.link->config;
    const struct sighting *seen = NULL;
    size_t index = 0;

    flitsim_calm_link(at);
    flitsim_pull(at, true);
    flitsim_limit_link(at, config->lanes, FIRST_RATE);
    flitsim_watch(at, TRAINING);
    flitsim_pull(at, false);
    do
        seen = flitsim_sighting(at, index++, flitsim_test_now(at) + config->train_time_ps + MS);
    while (seen != NULL && seen->kind != SEEN_STATE);
    if (seen == NULL || seen->state != LTSSM_DETECT)
        flitsim_test_fail(at, "a return to Detect", "%s",
                          seen != NULL ? flitsim_blame(at, seen) : "training that stops");
    if (!(agreed_mode(at) & TS_CXL_IO))
        flitsim_test_fail(at, "a modified TS2 that agrees to CXL", "none");
}

static const char *mode_name(bool is_cxl, bool is_2_0)
{
    return !is_cxl ? "PCIe" : is_2_0 ? "CXL 2.0" : "CXL 1.1";
}

static void expect_mode(struct station *at, const char *where, const char *seen,
                        const char *expected)
{
    if (strcmp(seen, expected) != 0)
        flitsim_test_fail(at, flitsim_test_text(at, "%s in %s", expected, where), "%s", seen);
}

static void expect_mode_at(struct station *at, enum link_end end, const char *expected)
{
    uint64_t mode = flitsim_test_read(at, end, FLEXBUS_MODE);

    expect_mode(at,
                end == AT_PORT ? "the port's Flex Bus Port Status"
                               : "the device's Flex Bus Port Status",
                mode_name(mode & FLEX_IO, mode & FLEX_CXL_2_0), expected);
}

static void expect_agreement(struct station *at, const char *where, const char *expected)
{
    uint64_t mode = agreed_mode(at);

    expect_mode(at, where, mode_name(mode & TS_CXL_IO, mode & TS_CXL_2_0), expected);
}

static void expect_return_in(struct station *at, const char *mode)
{
    flitsim_expect_return(at);
    expect_mode_at(at, AT_PORT, mode);
    expect_mode_at(at, AT_DEVICE, mode);
}

/* CXL 2.0 table 69. */
static void resolve(struct station *at, struct abilities offer)
{
    bool is_2_0 = offer.version == CXL_2_0 && at->subject.spec->abilities.version == CXL_2_0;
    bool is_cxl = is_2_0 || at->subject.spec->kind != COMPONENT_SWITCH;

    flitsim_calm_link(at);
    flitsim_watch(at, TRAINING);
    flitsim_offer(at, offer);
    flitsim_restart_link(at);
    expect_agreement(at,
                     flitsim_test_text(at, "the device's TS2 to a host of %s",
                                       mode_name(true, offer.version == CXL_2_0)),
                     mode_name(is_cxl, is_2_0));
    if (is_cxl)
        expect_return_in(at, mode_name(is_cxl, is_2_0));
}

/* There is no switch of CXL 1.1. */
static void version_resolution(struct station *at)
{
    struct abilities offer = at->subject.link->config.ends[DOWN];

    resolve(at, offer);
    if (offer.version == CXL_1_1 || at->subject.partner->kind == COMPONENT_SWITCH)
        return;
    offer.version = CXL_1_1;
    resolve(at, offer);
}

static void hot_add_resolution(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_pull(at, true);
    (void)flitsim_firmware_await_link(at->firmware, false, LINK_TIMEOUT_PS);
    flitsim_watch(at, TRAINING);
    flitsim_pull(at, false);
    (void)flitsim_firmware_await_link(at->firmware, true, LINK_TIMEOUT_PS);
    expect_agreement(at, "the device's TS2 after a hot-add", mode_name(true, true));
    expect_return_in(at, mode_name(true, true));
}

static const char *needs_2_0_link(const struct subject *subject)
{
    const char *needed = flitsim_needs_cxl_link(subject);

    return needed != NULL ? needed : flitsim_needs_cxl_2_0(subject);
}

static const char *needs_fast_link(const struct subject *subject)
{
    const char *needed = flitsim_needs_cxl_link(subject);

    return needed != NULL || subject->link->config.transfers_per_s > LEAST_TRANSFERS_PER_S
               ? needed
               : "a link of 16 GT/s or more";
}

#define IN_CXL_MODE "A link in CXL mode."

static const struct compliance_test tests[] = {
    { "phy.advertised-rates", "CXL 1.1 14.5.8", .setup = IN_CXL_MODE,
      .steps = "The link trains after a hot reset.",
      .pass = "Each TS1 and TS2 of the device advertises 8, 16 and 32 GT/s, whatever it can do.",
      .flaws = "hide-32gt", .needs = flitsim_needs_cxl_link, .run = advertised_rates },
    { "phy.slower-rate", "CXL 1.1 14.5.13", .setup = "A link in CXL mode, at 16 GT/s or more.",
      .steps = "The exerciser halves the rate, down to 8 GT/s.",
      .pass = "The link goes only through Recovery. The device shows the new rate and the same "
              "mode, and its memory is intact.",
      .flaws = "renegotiate", .needs = needs_fast_link, .run = slower_rate },
    { "phy.too-slow", "CXL 1.1 14.5.14", .setup = IN_CXL_MODE,
      .steps = "The exerciser lowers the rate to 2.5 or 5 GT/s, and would go on in CXL mode.",
      .pass = "The device takes the link from Recovery to Detect.", .flaws = "slow-cxl",
      .needs = flitsim_needs_cxl_link, .run = too_slow },
    { "phy.stuck-rate", "CXL 1.1 14.5.15.2", .setup = IN_CXL_MODE,
      .steps = "The device is plugged in anew. The exerciser negotiates CXL but stays at 2.5 GT/s.",
      .pass = "The device takes the link back to Detect, and never to L0.", .flaws = "slow-cxl",
      .needs = flitsim_needs_cxl_link, .run = stuck_rate },
    { "phy.version-resolution", "CXL 2.0 14.6.16", .setup = IN_CXL_MODE,
      .steps = "The link trains after a hot reset, which stands for a boot. A root port of CXL 2.0 "
               "then offers only CXL 1.1, and it trains again.",
      .pass = "The device's TS2 and both ends' registers show the older of the two versions. A "
              "switch refuses CXL to a host of 1.1.",
      .flaws = "refuse-cxl-1-1", .needs = flitsim_needs_cxl_link, .run = version_resolution },
    { "phy.hot-add-resolution", "CXL 2.0 14.6.17", .setup = "A link in CXL 2.0 mode.",
      .steps = "The device or the switch is pulled while the host runs, and plugged in again.",
      .pass = "Its TS2 and both ends' registers show CXL 2.0.", .flaws = "hot-add-as-1-1",
      .needs = needs_2_0_link, .run = hot_add_resolution },
};

const struct test_list flitsim_phy_training_tests = TEST_LIST(tests);
