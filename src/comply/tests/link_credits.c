/* The credits of CXL.mem, as an analyser counts them. */
#include <inttypes.h>

#include "comply/equipment/link_station.h"

#define LINES 256U

#define ACCOUNTS (SEEN(SEEN_MESSAGE) | SEEN(SEEN_CREDITS))

static const char *needs_visible_link(const struct subject *subject)
{
    const char *needed = flitsim_needs_memory_link(subject);

    return needed != NULL ? needed : flitsim_needs_visible_memory(subject);
}

static void use_memory(struct station *at)
{
    flitsim_try_memory(at, LINES);
    flitsim_await_quiet(at);
}

static void credit_return(struct station *at)
{
    uint64_t used[CHANNEL_COUNT] = { 0 };
    uint64_t returned[CHANNEL_COUNT] = { 0 };

    flitsim_calm_link(at);
    flitsim_watch(at, ACCOUNTS);
    use_memory(at);
    FOR_EACH_SIGHTING (seen, at) {
        if (seen->kind == SEEN_MESSAGE && seen->direction == DOWN)
            used[seen->message.channel]++;
        if (seen->kind == SEEN_CREDITS && seen->direction == UP)
            returned[seen->credits.channel] += seen->credits.count;
    }
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++)
        if (returned[channel] != used[channel])
            flitsim_test_fail(at,
                              flitsim_test_text(at, "the %" PRIu64 " credits for %s to come back",
                                                used[channel], flitsim_channels[channel].name),
                              "%" PRIu64, returned[channel]);
}

/* Each field that grants credits grants one. */
static bool ration(void *context, struct wire_flit *flit)
{
    static const unsigned fields[] = { FLIT_REQ_CRD, FLIT_DATA_CRD, FLIT_RSP_CRD };
    int kind = flitsim_jam_control_kind(flit);
    uint64_t header[2] = { flitsim_load_le64(flit->bytes) };

    (void)context;
    if (flit->direction != DOWN || (kind != LLCRD && kind != LLCRD_ACK))
        return true;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        uint64_t field = flitsim_bits_get(header, fields[i]);

        if (flitsim_credit_count(field) > 0)
            flitsim_bits_set(header, fields[i], (field & CREDIT_MEM) | flitsim_credit_code(1));
    }
    flitsim_store_le64(flit->bytes, header[0]);
    flitsim_jam_seal(flit);
    return true;
}

/* A message is seen when its last flit has come, so no sooner than its credit was taken. */
static void expect_credits(struct station *at, enum channel channel)
{
    const struct sighting *grant = flitsim_next_sighting(at, NULL);
    uint64_t granted = 0;
    uint64_t sent = 0;

    FOR_EACH_SIGHTING (seen, at) {
        if (seen->kind != SEEN_MESSAGE || seen->message.channel != channel)
            continue;
        for (; grant != NULL && grant->at_ps <= seen->sent_ps;
             grant = flitsim_next_sighting(at, grant))
            if (grant->kind == SEEN_CREDITS && grant->credits.channel == channel)
                granted += grant->credits.count;
        if (++sent > granted)
            flitsim_test_fail(
                at, flitsim_test_text(at, "a credit for each %s", flitsim_channels[channel].name),
                "%" PRIu64 " of them on %" PRIu64 " credits", sent, granted);
    }
}

static void credit_limit(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_watch(at, ACCOUNTS);
    flitsim_jam(at, ration, NULL);
    flitsim_restart_link(at);
    flitsim_jam(at, NULL, NULL);
    flitsim_expect_return(at);
    use_memory(at);
    expect_credits(at, S2M_NDR);
    expect_credits(at, S2M_DRS);
}

#define SETUP "A device with CXL.mem, on a link without IDE."

static const struct compliance_test tests[] = {
    { "link.credit-return", "CXL 2.0 4.2.2", .setup = SETUP,
      .steps = "The host stores and loads 256 lines, and the link comes to rest.",
      .pass = "The device has returned one credit for each message, on each channel.",
      .flaws = "leak-credit", .needs = needs_visible_link, .run = credit_return },
    { "link.credit-limit", "CXL 2.0 4.2.2", .setup = SETUP,
      .steps = "After a hot reset, the jammer cuts each first grant of the host to one credit. The "
               "host stores and loads 256 lines.",
      .pass = "The device sends no response before a credit for it has come.",
      .flaws = "ignore-credits", .needs = needs_visible_link, .run = credit_limit },
};

const struct test_list flitsim_link_credits_tests = TEST_LIST(tests);
