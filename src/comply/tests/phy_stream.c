/* The stream of flits: what fills it, what interrupts it, and how it begins and ends. */
#include <inttypes.h>
#include <math.h>

#include "comply/equipment/link_station.h"

#define STREAM (SEEN(SEEN_FLIT) | SEEN(SEEN_STREAM_SET))

#define BLOCKS_BETWEEN_SKPS 340U /* without sync headers */
#define MOST_BLOCKS_BETWEEN_SKPS 375U

#define NULLS_TO_HEAR 4U
#define NULLS_TO_SEND 8U

#define MOST_READS_AT_ONCE 24U

/* The analyser's times are rounded. */
#define TOLERANCE_PS 2.0

static const char *needs_bypass(const struct subject *subject)
{
    const char *needed = flitsim_needs_cxl_link(subject);

    if (needed != NULL)
        return needed;

    const struct link_config *config = &subject->link->config;

    return config->sync_header_bypass && (config->retimers == 0 || config->cxl_retimers)
               ? NULL
               : "a link with sync header bypass";
}

/* Records the stream for so long that it must hold that many SKP ordered sets. */
static void record_stream(struct station *at, const struct link_pace *pace, unsigned skps)
{
    double span_ps = skps * (MOST_BLOCKS_BETWEEN_SKPS + 1) * pace->block_ps;

    flitsim_watch(at, STREAM);
    flitsim_show_idle(at, true);
    flitsim_test_sleep(at, (uint64_t)span_ps + flitsim_hop_ps(&at->subject));
    flitsim_stop_watching(at);
    flitsim_show_idle(at, false);
}

/* The device's next flit or ordered set. */
static const struct sighting *next_up(struct station *at, const struct sighting *after)
{
    while ((after = flitsim_next_sighting(at, after)) != NULL && after->direction != UP) {
    }
    return after;
}

#define FOR_EACH_UP(seen, at)                                               \
    for (const struct sighting *(seen) = next_up(at, NULL); (seen) != NULL; \
         (seen) = next_up(at, seen))

static double gap_ps(const struct sighting *earlier, const struct sighting *later)
{
    return (double)(later->sent_ps - earlier->sent_ps);
}

/* Its flits are back to back, but for one block for each ordered set. */
static void expect_no_gaps(struct station *at, const struct link_pace *pace)
{
    const struct sighting *last = NULL;
    double due_ps = 0;

    FOR_EACH_UP (seen, at) {
        if (seen->kind != SEEN_FLIT) {
            due_ps += pace->block_ps;
            continue;
        }
        if (last != NULL && fabs(gap_ps(last, seen) - due_ps) > TOLERANCE_PS)
            flitsim_test_fail(at, flitsim_test_text(at, "the next flit after %.0f ps", due_ps),
                              "%.0f ps", gap_ps(last, seen));
        last = seen;
        due_ps = pace->flit_ps;
    }
    if (last == NULL)
        flitsim_test_fail(at, "a flit in each flit time", "none");
}

static struct link_pace calm_at(struct station *at, uint64_t transfers_per_s)
{
    flitsim_limit_link(at, at->subject.link->config.lanes, transfers_per_s);
    flitsim_calm_link(at);
    return flitsim_link_pace(at);
}

/* What fills it */

static void null_flits(struct station *at)
{
    static const uint8_t zeros[FLIT_BYTES];
    struct link_pace pace = calm_at(at, UINT64_MAX);

    record_stream(at, &pace, 1);
    expect_no_gaps(at, &pace);
    FOR_EACH_UP (seen, at) {
        if (seen->kind != SEEN_FLIT)
            continue;
        if (seen->flit.protocol != FLIT_OF_NULL || seen->fault != NULL)
            flitsim_test_fail(at, "NULL flits on an idle link", "a %s", flitsim_blame(at, seen));
        if (memcmp(seen->flit.bytes, zeros, FLIT_BYTES) != 0)
            flitsim_test_fail(at, "only zeros in a NULL flit", "other bytes in a %s",
                              flitsim_blame(at, seen));
    }
    flitsim_expect_no_errors(at);
}

static void implied_eds(struct station *at)
{
    struct link_pace pace = calm_at(at, UINT64_MAX);
    struct background_read read;
    unsigned sets = 0;

    flitsim_start_read(at, &read, MOST_READS_AT_ONCE);
    record_stream(at, &pace, 1);
    FOR_EACH_UP (seen, at) {
        const struct sighting *next = next_up(at, seen);
        bool is_last = next != NULL && next->kind == SEEN_STREAM_SET;

        if (seen->kind == SEEN_FLIT && seen->flit.protocol != FLIT_PROTOCOLS &&
            seen->flit.id[0] != flitsim_protocol_id(seen->flit.protocol, is_last))
            flitsim_test_fail(at, "an implied EDS token just before each ordered set",
                              "%s after a %s", is_last ? "an ordered set" : "no ordered set",
                              flitsim_blame(at, seen));
        sets += is_last;
    }
    if (sets == 0)
        flitsim_test_fail(at, "an ordered set within 375 blocks", "none");
    flitsim_await_reads(at, &read, 1);
    flitsim_expect_no_errors(at);
}

static void sync_header_bypass(struct station *at)
{
    for (uint64_t rate = at->subject.link->config.transfers_per_s; rate >= LEAST_TRANSFERS_PER_S;
         rate /= 2) {
        struct link_pace pace = calm_at(at, rate);

        flitsim_expect_value(at, "Sync_Hdr_Bypass_Enabled of the port", pace.bypasses_sync_headers,
                             1);
        record_stream(at, &pace, 1);
        FOR_EACH_UP (seen, at)
            if (seen->kind == SEEN_FLIT && seen->flit.has_sync_headers)
                flitsim_test_fail(at, "blocks without sync headers",
                                  "some with them at %" PRIu64 " GT/s", rate / GT_PER_S);
        expect_no_gaps(at, &pace);
    }
}

/* What interrupts it */

static void expect_next_skp(struct station *at, const struct link_pace *pace,
                            const struct sighting *last, const struct sighting *seen,
                            uint64_t flits)
{
    bool is_control = pace->transfers_per_s > LEAST_TRANSFERS_PER_S && last->stream_set == SET_SKP;
    enum stream_set due = is_control ? SET_CONTROL_SKP : SET_SKP;
    uint64_t block_bytes = BLOCK_BYTES * pace->lanes;

    if (flits * FLIT_WIRE_BYTES != BLOCKS_BETWEEN_SKPS * block_bytes)
        flitsim_test_fail(at, "340 data blocks between SKP ordered sets", "%g",
                          (double)(flits * FLIT_WIRE_BYTES) / (double)block_bytes);
    if (seen->stream_set != due)
        flitsim_test_fail(at,
                          flitsim_test_text(at, "a %s after a %s", flitsim_stream_set_name(due),
                                            flitsim_stream_set_name(last->stream_set)),
                          "a %s", flitsim_stream_set_name(seen->stream_set));
}

static void skp_schedule(struct station *at)
{
    const unsigned skps = 3;

    for (uint64_t rate = at->subject.link->config.transfers_per_s; rate >= LEAST_TRANSFERS_PER_S;
         rate /= 2) {
        struct link_pace pace = calm_at(at, rate);
        const struct sighting *last = NULL;
        uint64_t flits = 0;
        unsigned sets = 0;

        record_stream(at, &pace, skps);
        FOR_EACH_UP (seen, at) {
            if (seen->kind == SEEN_FLIT) {
                flits++;
                continue;
            }
            if (last != NULL)
                expect_next_skp(at, &pace, last, seen, flits);
            last = seen;
            flits = 0;
            sets++;
        }
        if (sets < skps)
            flitsim_test_fail(at, "a SKP ordered set after every 340 data blocks",
                              "%u in %u blocks", sets, skps * MOST_BLOCKS_BETWEEN_SKPS);
    }
}

/* How it ends */

static bool is_skp(const struct sighting *seen)
{
    return seen->stream_set == SET_SKP || seen->stream_set == SET_CONTROL_SKP;
}

/* Only ordered sets are recorded. Gives the device's next. */
static struct sighting await_set(struct station *at, size_t *index, uint64_t until_ps)
{
    for (;;) {
        const struct sighting *seen = flitsim_sighting(at, (*index)++, until_ps);

        if (seen == NULL)
            flitsim_test_fail(at, "an ordered set that ends the stream", "none");
        if (seen->direction == UP)
            return *seen;
    }
}

static void expect_exit(struct station *at, const struct link_pace *pace, enum stream_set expected)
{
    const uint64_t patience_ps = 50 * US;
    uint64_t l1_after_ps = expected == SET_EIOS ? at->subject.link->config.l1_after_ps : 0;
    double period_ps = (BLOCKS_BETWEEN_SKPS + 1) * pace->block_ps;
    size_t index = 0;

    flitsim_watch(at, SEEN(SEEN_STREAM_SET));
    flitsim_show_idle(at, true);

    struct sighting skp = await_set(at, &index, flitsim_test_now(at) + patience_ps);
    struct sighting last = skp;

    if (expected == SET_EIOS) {
        flitsim_test_write(at, AT_PORT, PCIE_ASPM_L1, 1);
        flitsim_test_write(at, AT_DEVICE, PCIE_ASPM_L1, 1);
    } else {
        flitsim_test_sleep(at, flitsim_random_below(at->random, (uint64_t)period_ps));
        flitsim_force_recovery(at);
    }
    if (l1_after_ps > patience_ps) {
        flitsim_show_idle(at, false);
        flitsim_test_sleep(at, l1_after_ps - patience_ps / 2);
        flitsim_show_idle(at, true);
    }
    for (uint64_t until_ps = flitsim_test_now(at) + 2 * patience_ps; is_skp(&last);)
        last = await_set(at, &index, until_ps);
    flitsim_show_idle(at, false);
    if (last.stream_set != expected)
        flitsim_test_fail(at,
                          expected == SET_EIOS ? "an EIOS before L1" : "an EIEOS before Recovery",
                          "an %s", flitsim_stream_set_name(last.stream_set));
    if (fabs(remainder(gap_ps(&skp, &last), period_ps)) > TOLERANCE_PS)
        flitsim_test_fail(at, "the stream to end in the place of a SKP ordered set",
                          "an %s %.0f blocks after one", flitsim_stream_set_name(expected),
                          fmod(gap_ps(&skp, &last), period_ps) / pace->block_ps);
}

static void stream_exit(struct station *at)
{
    struct link_pace pace = calm_at(at, UINT64_MAX);

    expect_exit(at, &pace, SET_EIEOS);
    flitsim_calm_link(at);
    expect_exit(at, &pace, SET_EIOS);
    flitsim_expect_no_errors(at);
}

/* How it begins */

/* After three of the host's NULL flits, so many are lost. */
struct pause {
    uint64_t passed;
    uint64_t to_lose;
};

static bool interrupt_nulls(void *context, struct wire_flit *flit)
{
    struct pause *pause = context;

    if (flit->direction != DOWN || flitsim_wire_protocol(flit) != FLIT_OF_NULL ||
        pause->passed++ < NULLS_TO_HEAR - 1 || pause->to_lose == 0)
        return true;
    pause->to_lose--;
    return false;
}

/* What the device had sent and received when its first other flit left. */
static void expect_idle_exchange(struct station *at, const struct link_pace *pace)
{
    const struct sighting *end = flitsim_find_flit(at, NULL, UP, FLIT_OF_ALMP);
    const struct sighting *first = flitsim_find_flit(at, NULL, DOWN, FLIT_OF_NULL);
    const struct sighting *last = first;
    unsigned sent = 0;
    unsigned in_a_row = 0;

    if (end == NULL || first == NULL)
        flitsim_test_fail(at, "the device to enter L0 and send an ALMP", "only NULL flits");
    FOR_EACH_SIGHTING (seen, at) {
        if (seen->flit.protocol != FLIT_OF_NULL)
            continue;
        if (seen->direction == UP) {
            sent += seen->sent_ps >= first->at_ps && seen->sent_ps < end->sent_ps;
        } else if (seen->at_ps <= end->sent_ps && in_a_row < NULLS_TO_HEAR) {
            in_a_row = gap_ps(last, seen) < pace->flit_ps + TOLERANCE_PS ? in_a_row + 1 : 1;
            last = seen;
        }
    }
    if (sent < NULLS_TO_SEND || in_a_row < NULLS_TO_HEAR)
        flitsim_test_fail(
            at, "L0 after 4 NULL flits in a row have come, and 8 have gone since the first",
            "an ALMP after %u have come and %u have gone", in_a_row, sent);
}

static void idle_to_l0(struct station *at)
{
    const uint64_t most_lost = 32;

    for (unsigned round = 0; round < 2; round++) {
        struct link_pace pace = calm_at(at, UINT64_MAX);
        struct pause pause = { .to_lose = round * (most_lost - flitsim_random_below(
                                                                   at->random, most_lost / 2)) };

        flitsim_watch(at, SEEN(SEEN_STATE));
        flitsim_force_recovery(at);
        flitsim_show_idle(at, true);
        flitsim_await_state(at, 0, LTSSM_RECOVERY);
        flitsim_await_state(at, 1, LTSSM_L0);
        flitsim_watch(at, SEEN(SEEN_FLIT));
        flitsim_jam(at, interrupt_nulls, &pause);
        flitsim_test_sleep(at, 3 * flitsim_hop_ps(&at->subject) +
                                   (uint64_t)(2 * (double)most_lost * pace.flit_ps));
        flitsim_jam(at, NULL, NULL);
        flitsim_show_idle(at, false);
        expect_idle_exchange(at, &pace);
    }
    flitsim_expect_no_errors(at);
}

/* CXL.io */

/* Gives the number of TLPs that end with their flit. */
static unsigned expect_tlps_followed(struct station *at, const struct link_pace *pace)
{
    struct deframer deframer = { 0 };
    struct frame frame;
    unsigned count = 0;

    for (const struct sighting *seen = flitsim_find_flit(at, NULL, UP, FLIT_OF_IO); seen != NULL;) {
        const struct sighting *next = flitsim_find_flit(at, seen, UP, FLIT_OF_IO);

        for (size_t place = 0; flitsim_deframe(&deframer, seen->flit.bytes, &place, &frame);) {
        }
        if (deframer.wanted_bytes > 0 && deframer.filled_bytes == deframer.wanted_bytes) {
            if (next == NULL || gap_ps(seen, next) > pace->flit_ps + pace->block_ps + TOLERANCE_PS)
                flitsim_test_fail(at, "a flit of CXL.io right after one that ends with a TLP",
                                  "a pause, in which the host cannot use that TLP");
            count++;
        }
        seen = next;
    }
    return count;
}

static void tlp_at_flit_end(struct station *at)
{
    struct background_read reads[MOST_READS_AT_ONCE];
    struct link_pace pace = calm_at(at, UINT64_MAX);

    for (size_t burst = 1; burst <= MOST_READS_AT_ONCE; burst++) {
        for (size_t i = 0; i < burst; i++)
            flitsim_start_read(at, &reads[i], 1);
        flitsim_await_reads(at, reads, burst);
        flitsim_await_quiet(at);
    }

    unsigned count = expect_tlps_followed(at, &pace);

    flitsim_expect_no_errors(at);
    if (count == 0)
        flitsim_test_skip(at, "completions that follow each other closely enough to fill a flit");
}

#define IDLE "An idle link in CXL mode."
#define BYPASSED "A link with sync header bypass."

static const struct compliance_test tests[] = {
    { "phy.null-flits", "CXL 1.1 14.5.2", .setup = IDLE,
      .steps = "The analyser records 375 blocks.",
      .pass = "Each flit time holds a NULL flit, with its ID and only zeros.",
      .flaws = "dirty-null", .needs = flitsim_needs_cxl_link, .run = null_flits },
    { "phy.implied-eds", "CXL 1.1 14.5.3", .setup = "A link in CXL mode.",
      .steps = "The analyser records 375 blocks, while the host reads a register.",
      .pass = "An ordered set follows each flit with an implied EDS token, and no other flit.",
      .flaws = "no-eds", .needs = flitsim_needs_cxl_link, .run = implied_eds },
    { "phy.sync-header-bypass", "CXL 1.1 14.5.7", .setup = BYPASSED,
      .steps = "The analyser records the stream at each rate from the link's own down to 8 GT/s.",
      .pass = "The blocks have no sync headers, and the flits follow each other as fast as that "
              "allows.",
      .flaws = "keep-sync-headers", .needs = needs_bypass, .run = sync_header_bypass },
    { "phy.idle-to-l0", "CXL 1.1 14.5.9", .setup = IDLE,
      .steps = "The link goes through Recovery twice. The second time, the jammer loses a run of "
               "the host's NULL flits after the third.",
      .pass = "The device sends its first ALMP only when 4 NULL flits in a row have come, and it "
              "has sent 8 since the first came.",
      .flaws = "few-nulls-sent few-nulls-heard", .needs = flitsim_needs_cxl_link,
      .run = idle_to_l0 },
    { "phy.skp-schedule", "CXL 1.1 14.5.11", .setup = BYPASSED,
      .steps = "The analyser records three SKP ordered sets at each rate from the link's own down "
               "to 8 GT/s.",
      .pass = "They are 340 data blocks apart. Every second one is a control SKP, but at 8 GT/s "
              "none is.",
      .flaws = "late-skp no-control-skp", .needs = needs_bypass, .run = skp_schedule },
    { "phy.stream-exit", "CXL 1.1 14.5.12", .setup = BYPASSED,
      .steps = "The host retrains the link at a random time, and then lets it enter L1.",
      .pass = "The device ends its stream in the place of a SKP ordered set: with an EIEOS for "
              "Recovery, and an EIOS for L1.",
      .flaws = "early-exit no-eios", .needs = needs_bypass, .run = stream_exit },
    { "phy.tlp-at-flit-end", "CXL 1.1 14.5.15.1", .setup = IDLE,
      .steps =
          "The host sends bursts of 1 to 24 reads, so that some completion ends with its flit.",
      .pass = "Another flit of CXL.io follows such a flit at once, and no error is logged.",
      .flaws = "no-idle-after-tlp", .needs = flitsim_needs_cxl_link, .run = tlp_at_flit_end },
};

const struct test_list flitsim_phy_stream_tests = TEST_LIST(tests);
