/* IDE while nothing is wrong. An analyser has no keys, so it can only count flits. */
#include "comply/equipment/exercise.h"
#include "comply/equipment/ide_tools.h"
#include "comply/equipment/link_station.h"
#include "comply/equipment/memory_device.h"
#include "comply/equipment/test_control.h"

#define LINES 128U
#define SETTLE_PS (5 * US)

#define IS_IDE_CAPABLE 1U
#define CAN_CONTAIN 4U
#define CAN_SKID 2U

/* Of IDE_RECEIVE_STATE and IDE_TRANSMIT_STATE. */
static const unsigned active_states[] = { [IDE_CONTAINMENT] = 1, [IDE_SKID] = 2 };

static void expect_no_error(struct station *at)
{
    flitsim_expect_field(at, AT_PORT, IDE_RECEIVE_ERROR, IDE_NO_ERROR);
    flitsim_expect_field(at, AT_DEVICE, IDE_RECEIVE_ERROR, IDE_NO_ERROR);
}

/* The host's log tells more than the load that it has failed. */
static void load_a_line(struct station *at)
{
    uint8_t data[LINE_BYTES];

    (void)flitsim_test_load(at, flitsim_subject_line(at, 0), data);
    flitsim_test_sleep(at, SETTLE_PS);
    expect_no_error(at);
}

/* Epochs */

/* The device's flits so far. */
struct epochs {
    unsigned full_flits;
    uint64_t truncation_flits;
    uint64_t refresh_flits;

    unsigned open_flits;
    unsigned mac_window; /* the flits within which a MAC is still to come */
    uint64_t idles_owed;

    unsigned full;
    unsigned truncated;
    unsigned keys;
};

static struct epochs begin_counting(struct station *at)
{
    struct epochs epochs = {
        .full_flits =
            at->subject.link->config.ide == IDE_SKID ? SKID_EPOCH_FLITS : CONTAINMENT_EPOCH_FLITS,
        .truncation_flits = flitsim_test_read(at, AT_DEVICE, IDE_TRUNCATION_SET),
        .refresh_flits = flitsim_test_read(at, AT_DEVICE, IDE_REFRESH_SET),
    };

    flitsim_watch(at, SEEN(SEEN_FLIT));
    flitsim_await_quiet(at);
    flitsim_watch(at, SEEN(SEEN_FLIT));
    return epochs;
}

/* An all-data flit may look as if it had a MAC. The host's port is not fooled. */
static void count_protocol_flit(struct station *at, struct epochs *epochs, const uint8_t *bytes)
{
    flitsim_expect_value(at, "the number of IDE.Idle flits that are still due at a protocol flit",
                         epochs->idles_owed, 0);
    if (flitsim_flit_has_mac(bytes, false))
        epochs->mac_window = 0;
    else if (epochs->mac_window > 0 && --epochs->mac_window == 0)
        flitsim_test_fail(at, "a MAC within 6 protocol flits of a full epoch", "none");
    if (++epochs->open_flits < epochs->full_flits)
        return;
    epochs->open_flits = 0;
    epochs->mac_window = MAC_WINDOW_FLITS;
    epochs->full++;
}

static void count_control_flit(struct station *at, struct epochs *epochs, uint64_t kind)
{
    if (kind == IDE_TMAC) {
        if (epochs->open_flits == 0 || epochs->mac_window > 0)
            flitsim_test_fail(at, "IDE.TMAC only for a short epoch", "one after a full epoch");
        epochs->idles_owed =
            min_u64(epochs->full_flits - epochs->open_flits, epochs->truncation_flits);
        epochs->open_flits = 0;
        epochs->truncated++;
    } else if (kind == IDE_START || kind == IDE_IDLE) {
        flitsim_expect_value(at, "the number of flits without a MAC at IDE.Start or IDE.Idle",
                             epochs->open_flits, 0);
        epochs->idles_owed -= epochs->idles_owed > 0;
    }
    if (kind == IDE_START) {
        epochs->idles_owed = epochs->refresh_flits;
        epochs->keys++;
    }
}

/* Once the link is at rest again. */
static void count_epochs(struct station *at, struct epochs *epochs)
{
    flitsim_await_quiet(at);
    FOR_EACH_SIGHTING (seen, at) {
        if (seen->direction != UP || seen->flit.protocol != FLIT_OF_CACHEMEM)
            continue;

        uint64_t header = flitsim_load_le64(seen->flit.bytes);

        if (flitsim_looks_like_control(seen->flit.bytes))
            count_control_flit(at, epochs, flitsim_bits_get(&header, CONTROL_KIND));
        else
            count_protocol_flit(at, epochs, seen->flit.bytes);
    }
    flitsim_expect_value(at, "the number of flits that are left without a MAC", epochs->open_flits,
                         0);
    flitsim_expect_value(at, "the number of IDE.Idle flits that never came", epochs->idles_owed, 0);
}

static void expect_some(struct station *at, const char *what, unsigned count)
{
    if (count == 0)
        flitsim_test_fail(at, what, "none");
}

/* The tests */

/* A device that is slower than its link would never fill an epoch by itself. */
static void run_in_mode(struct station *at)
{
    enum ide_mode mode = at->subject.link->config.ide;
    unsigned needed = IS_IDE_CAPABLE | (mode == IDE_SKID ? CAN_SKID : CAN_CONTAIN);

    flitsim_expect_value(at, "the bits of IDE_CAPABLE for this mode",
                         flitsim_test_read(at, AT_DEVICE, IDE_CAPABLE) & needed, needed);
    flitsim_expect_field(at, AT_DEVICE, IDE_RECEIVE_STATE, active_states[mode]);
    flitsim_expect_field(at, AT_DEVICE, IDE_TRANSMIT_STATE, active_states[mode]);
    flitsim_calm_link(at);

    struct exercise *exercise = flitsim_needs_cache_engine(&at->subject) == NULL
                                    ? flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE)
                                    : NULL;

    flitsim_send_short_request(at, COMPLY_DELAY_MAC, 1, MAC_OF_CACHEMEM, 0);

    struct epochs epochs = begin_counting(at);

    if (flitsim_has_memory(&at->subject)) {
        load_a_line(at);
        flitsim_try_memory(at, LINES);
    }
    if (exercise != NULL)
        flitsim_exercise_run(at, exercise, true);
    count_epochs(at, &epochs);
    expect_some(at, "a full epoch", epochs.full);
    expect_no_error(at);
}

static void end_early(struct station *at)
{
    flitsim_calm_link(at);

    struct epochs epochs = begin_counting(at);

    load_a_line(at);
    count_epochs(at, &epochs);
    expect_some(at, "an IDE.TMAC flit", epochs.truncated);
    epochs = begin_counting(at);
    for (size_t lines = 1; lines <= CONTAINMENT_EPOCH_FLITS; lines++)
        flitsim_try_memory(at, lines);
    count_epochs(at, &epochs);
    expect_no_error(at);
}

static void refresh_keys(struct station *at)
{
    flitsim_calm_link(at);

    struct epochs epochs = begin_counting(at);

    for (unsigned round = 0; round < 2; round++) {
        uint64_t fill = flitsim_fill_memory(at, LINES / 4);

        flitsim_refresh_keys(at);
        load_a_line(at);
        flitsim_expect_memory(at, LINES / 4, fill);
    }
    count_epochs(at, &epochs);
    flitsim_expect_value(at, "the number of IDE.Start flits", epochs.keys, 2);
    expect_no_error(at);
}

static void look_for_plaintext(struct station *at)
{
    unsigned flits[DIRECTION_COUNT] = { 0 };
    struct sample samples[8];

    flitsim_watch(at, SEEN(SEEN_FLIT));
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        samples[i] = flitsim_sample(at, i);
        flitsim_store_sample(at, &samples[i]);
        flitsim_expect_sample(at, &samples[i], "under IDE");
    }
    flitsim_test_sleep(at, SETTLE_PS);
    FOR_EACH_SIGHTING (seen, at) {
        flits[seen->direction]++;
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            if (flitsim_shows_sample(seen->flit.bytes, FLIT_PAYLOAD_BYTES, &samples[i]))
                flitsim_test_fail(at, "no plaintext on the wires", "some in a flit of %s going %s",
                                  seen->flit.protocol == FLIT_OF_IO ? "CXL.io"
                                                                    : "CXL.cache and CXL.mem",
                                  seen->direction == DOWN ? "down" : "up");
    }
    expect_some(at, "flits from the device", flits[UP]);
}

static const char *needs_mode(const struct subject *subject, enum ide_mode mode, const char *name)
{
    const char *needed = flitsim_needs_ide(subject);

    if (needed != NULL || subject->link->config.ide != mode)
        return needed != NULL ? needed : name;
    return flitsim_has_memory(subject) ? NULL : flitsim_needs_cache_engine(subject);
}

static const char *needs_containment(const struct subject *subject)
{
    return needs_mode(subject, IDE_CONTAINMENT, "IDE in containment mode");
}

static const char *needs_skid(const struct subject *subject)
{
    return needs_mode(subject, IDE_SKID, "IDE in skid mode");
}

#define MODE_STEPS                                                                              \
    "Software reads the IDE registers, and has the device fill one epoch. The host stores and " \
    "loads 128 lines of its memory, and it runs algorithm 1a on its cache, as far as it has "   \
    "those."

static const struct compliance_test tests[] = {
    { "security.ide-containment", "CXL 2.0 14.11.3.1",
      .setup = "A device with IDE in containment mode.", .steps = MODE_STEPS,
      .pass = "The registers show that mode, and each epoch of 5 flits gets its MAC in time. The "
              "data is intact, and neither end logs an IDE error.",
      .flaws = "ide-no-containment ide-wrong-epoch", .needs = needs_containment,
      .run = run_in_mode },
    { "security.ide-skid", "CXL 2.0 14.11.3.2", .setup = "A device with IDE in skid mode.",
      .steps = MODE_STEPS,
      .pass = "The registers show that mode, and each epoch of 128 flits gets its MAC in time. The "
              "data is intact, and neither end logs an IDE error.",
      .flaws = "ide-wrong-epoch", .needs = needs_skid, .run = run_in_mode },
    { "security.ide-ciphertext", "CXL 2.0 11.1.3", .setup = "A device with CXL.mem and IDE.",
      .steps = "The host stores and loads 8 lines of random data.",
      .pass = "No flit of any protocol shows 8 bytes of that data.", .flaws = "ide-leak",
      .needs = flitsim_needs_ide_memory, .run = look_for_plaintext },
    { "security.ide-key-refresh", "CXL 2.0 14.11.3.3", .setup = "A device with CXL.mem and IDE.",
      .steps =
          "Twice, the host stores 32 lines, changes the keys of both directions, and loads them.",
      .pass = "The device sends IDE.Start, and as many IDE.Idle flits as its register says. The "
              "data is intact, and neither end logs an IDE error.",
      .flaws = "ide-lose-key", .needs = flitsim_needs_ide_memory, .run = refresh_keys },
    { "security.ide-early-mac", "CXL 2.0 14.11.3.4", .setup = "A device with CXL.mem and IDE.",
      .steps = "The host stores and loads from 1 to 5 lines at a time.",
      .pass = "The device ends each short epoch with IDE.TMAC, and as many IDE.Idle flits as its "
              "register says. Neither end logs an IDE error.",
      .flaws = "ide-no-idles", .needs = flitsim_needs_ide_memory, .run = end_early },
};

const struct test_list flitsim_ide_traffic_tests = TEST_LIST(tests);
