/* What IDE makes of traffic that is wrong. An error ends the secure traffic until a reset, which
 * the logs outlast. */
#include "comply/equipment/error_logs.h"
#include "comply/equipment/ide_tools.h"
#include "comply/equipment/link_station.h"
#include "comply/equipment/memory_device.h"
#include "comply/equipment/power.h"
#include "comply/equipment/test_control.h"

#define LINES 16U
#define SETTLE_PS (20 * US)

static void expect_ide_error(struct station *at, enum link_end end, enum ide_error error)
{
    flitsim_test_sleep(at, SETTLE_PS);
    flitsim_reset_subject(at, RESET_HOT, WITHOUT_WARNING);
    flitsim_expect_field(at, end, IDE_RECEIVE_ERROR, error);
    flitsim_test_write(at, end, IDE_RECEIVE_ERROR, error);
    flitsim_expect_ras_error(at, end, RAS_IDE_RECEIVE, "an IDE error");
}

static void expect_recovery(struct station *at)
{
    flitsim_try_memory(at, LINES);
    flitsim_expect_field(at, AT_DEVICE, IDE_RECEIVE_ERROR, IDE_NO_ERROR);
    flitsim_expect_field(at, AT_PORT, IDE_RECEIVE_ERROR, IDE_NO_ERROR);
}

static struct sample any_sample(struct station *at)
{
    return flitsim_sample(at, flitsim_random_below(at->random, LINES));
}

/* The port's next epoch is spoilt. In skid mode its data may be used before that is known. */
static void store_in_vain(struct station *at, enum ide_error error)
{
    struct sample sample = any_sample(at);

    (void)flitsim_test_store(at, sample.address, WHOLE_LINE, sample.data);
    expect_ide_error(at, AT_DEVICE, error);
    if (at->subject.link->config.ide == IDE_CONTAINMENT)
        flitsim_expect_no_sample(at, &sample, "after an IDE error");
    expect_recovery(at);
}

/* The device's next epoch is spoilt. */
static void load_in_vain(struct station *at, enum ide_error error)
{
    uint8_t data[LINE_BYTES];

    (void)flitsim_test_load(at, any_sample(at).address, data);
    expect_ide_error(at, AT_PORT, error);
    expect_recovery(at);
}

static void use_wrong_key(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_send_by_wrong_key(at);
    store_in_vain(at, IDE_MAC_MISMATCH);
}

/* MACs */

static void spoil_both_ways(struct station *at, enum mac_fault fault, enum mac_injection injection,
                            enum ide_error error)
{
    flitsim_calm_link(at);
    flitsim_spoil_mac(at, fault, 0);
    store_in_vain(at, error);
    flitsim_calm_link(at);
    flitsim_send_short_request(at, COMPLY_UNEXPECTED_MAC, (uint8_t)injection, MAC_OF_CACHEMEM, 0);
    load_in_vain(at, error);
}

static void insert_mac(struct station *at)
{
    spoil_both_ways(at, MAC_INSERTED, INSERT_MAC, IDE_MAC_UNEXPECTED);
}

static void delete_mac(struct station *at)
{
    spoil_both_ways(at, MAC_DELETED, DELETE_MAC, IDE_MAC_MISSING);
}

static void delay_mac(struct station *at)
{
    flitsim_calm_link(at);
    flitsim_spoil_mac(at, MAC_DELAYED, MAC_WINDOW_FLITS - 1);
    flitsim_send_short_request(at, COMPLY_DELAY_MAC, 1, MAC_OF_CACHEMEM, MAC_WINDOW_FLITS - 1);
    expect_recovery(at);
    flitsim_test_sleep(at, SETTLE_PS);
    flitsim_spoil_mac(at, MAC_DELAYED, MAC_WINDOW_FLITS);
    store_in_vain(at, IDE_MAC_MISSING);
    flitsim_calm_link(at);
    flitsim_send_short_request(at, COMPLY_DELAY_MAC, 1, MAC_OF_CACHEMEM, MAC_WINDOW_FLITS);
    load_in_vain(at, IDE_MAC_MISSING);
}

/* Flits */

static void tamper(struct station *at, enum link_fault fault, enum ide_error error)
{
    flitsim_calm_link(at);
    flitsim_tamper(at, fault);
    store_in_vain(at, error);
}

static void alter_flit(struct station *at)
{
    tamper(at, ALTERED_FLIT, IDE_MAC_MISMATCH);
}

static void replay_flit(struct station *at)
{
    tamper(at, REPLAYED_FLIT, IDE_MAC_MISMATCH);
}

/* A Type 2 device first gets a request, which is alone in its epoch. */
static void drop_flit(struct station *at)
{
    tamper(at, DROPPED_FLIT,
           at->subject.spec->kind == COMPONENT_TYPE2 ? IDE_TMAC_UNEXPECTED : IDE_MAC_MISMATCH);
}

#define SETUP "A device with CXL.mem and IDE."
#define CONTAINED " In containment mode it stores none of the data."
#define FINDS_MISMATCH "The device logs a MAC mismatch, and works again after a reset." CONTAINED

static const struct compliance_test tests[] = {
    { "security.ide-wrong-key", "CXL 2.0 14.11.3.5.1", .setup = SETUP,
      .steps =
          "The port changes to a key that the device does not have, and the host stores a line.",
      .pass = FINDS_MISMATCH, .flaws = "ide-unlogged", .needs = flitsim_needs_ide_memory,
      .run = use_wrong_key },
    { "security.ide-misplaced-mac", "CXL 2.0 14.11.3.5.2", .setup = SETUP,
      .steps = "The port puts a MAC in the midst of an epoch. After a reset the device does, as "
               "the DOE asks.",
      .pass = "Each receiver logs an unexpected MAC, and the link works again after a reset.",
      .flaws = "ide-one-code ignore-injection", .needs = flitsim_needs_ide_memory,
      .run = insert_mac },
    { "security.ide-missing-mac", "CXL 2.0 14.11.3.5.3", .setup = SETUP,
      .steps = "The port leaves out the MAC of an epoch. After a reset the device does, as the DOE "
               "asks.",
      .pass = "Each receiver logs a missing MAC, and the link works again after a reset." CONTAINED,
      .flaws = "ide-one-code ide-no-containment", .needs = flitsim_needs_ide_memory,
      .run = delete_mac },
    { "security.ide-late-mac", "CXL 2.0 14.11.3.5.2", .setup = SETUP,
      .steps = "Each end delays the MAC of a full epoch by 5 flits, and then by 6.",
      .pass = "A delay of 5 does no harm. For one of 6 the receiver logs a missing MAC.",
      .flaws = "ide-one-code", .needs = flitsim_needs_ide_memory, .run = delay_mac },
    { "security.ide-altered-flit", "CXL 2.0 11.1.4", .setup = SETUP,
      .steps = "One bit in the flits of a store is flipped, and the CRC is made good.",
      .pass = FINDS_MISMATCH, .flaws = "ide-no-containment ide-unlogged",
      .needs = flitsim_needs_ide_memory, .run = alter_flit },
    { "security.ide-replayed-flit", "CXL 2.0 11.1.4", .setup = SETUP,
      .steps = "A flit of a store gives way to a copy of the one before.", .pass = FINDS_MISMATCH,
      .flaws = "ide-unlogged", .needs = flitsim_needs_ide_memory, .run = replay_flit },
    { "security.ide-dropped-flit", "CXL 2.0 11.1.4", .setup = SETUP,
      .steps = "A flit of a store is taken out, so that the link layer notices nothing.",
      .pass = "The device logs a MAC mismatch, or an unexpected IDE.TMAC if the epoch had no other "
              "flit. It works again after a reset.",
      .flaws = "ide-unlogged", .needs = flitsim_needs_ide_memory, .run = drop_flit },
};

const struct test_list flitsim_ide_errors_tests = TEST_LIST(tests);
