/* Advanced Error Reporting, and the errors of CXL.io. */
#include "comply/equipment/error_logs.h"
#include "comply/equipment/inspection.h"
#include "comply/equipment/test_control.h"

#define ROUNDS 3U
#define SETTLE_PS (20 * US)

/* Masks and severity */

/* Makes an error in the device, and returns the enum error_class of each message about it. */
static unsigned reports_of_poison(struct station *at)
{
    unsigned classes = 0;

    flitsim_watch(at, SEEN(SEEN_TLP));
    flitsim_send_poisoned_write(at);
    flitsim_test_sleep(at, SETTLE_PS);
    FOR_EACH_SIGHTING (seen, at) {
        const struct tlp_header *header = &seen->tlp.header;

        if (seen->fault == NULL &&
            flitsim_tlp_get(header, TLP_REQUESTER) == at->firmware->ends[AT_DEVICE].id)
            classes |= (flitsim_is_message(header, MSG_ERR_NONFATAL) ? CLASS_NONFATAL : 0U) |
                       (flitsim_is_message(header, MSG_ERR_FATAL) ? CLASS_FATAL : 0U);
    }
    return classes;
}

static void expect_report(struct station *at, const char *error, unsigned class)
{
    static const char *const names[] = { [0] = "no message",
                                         [CLASS_NONFATAL] = "ERR_NONFATAL",
                                         [CLASS_FATAL] = "ERR_FATAL",
                                         [CLASS_NONFATAL | CLASS_FATAL] = "both messages" };
    unsigned seen = reports_of_poison(at);

    if (seen != class)
        flitsim_test_fail(at, flitsim_test_text(at, "%s for %s", names[class], error), "%s",
                          names[seen]);
}

static void mask_error(struct station *at)
{
    flitsim_set_aer_bit(at, AT_DEVICE, AER_UE_MASK, IO_POISONED_TLP, true);
    expect_report(at, "a masked error", 0);
    flitsim_expect_field(at, AT_DEVICE, AER_HEADER_LOW, 0);
    flitsim_expect_io_error(at, AT_DEVICE, IO_POISONED_TLP, "a masked error");

    flitsim_set_aer_bit(at, AT_DEVICE, AER_UE_MASK, IO_POISONED_TLP, false);
    expect_report(at, "an error that is not masked", CLASS_NONFATAL);
    flitsim_expect_field(at, AT_DEVICE, AER_FIRST_ERROR, IO_POISONED_TLP);

    struct tlp_header logged = { { flitsim_test_read(at, AT_DEVICE, AER_HEADER_LOW),
                                   flitsim_test_read(at, AT_DEVICE, AER_HEADER_HIGH) } };

    flitsim_expect_value(at, "the address in the header log", flitsim_tlp_address(&logged),
                         at->firmware->ends[AT_DEVICE].blocks[REGS_RAS].address +
                             REG_OFFSET(RAS_CE_MASK));
}

static void choose_severity(struct station *at)
{
    struct station *root = flitsim_root_station(at);

    flitsim_test_write(at, AT_DEVICE, CXLDEV_VIRAL_ENABLE, 0);
    for (unsigned class = CLASS_NONFATAL; class <= CLASS_FATAL; class <<= 1) {
        flitsim_test_write(at, AT_DEVICE, PCIE_DETECTED, CLASS_NONFATAL | CLASS_FATAL);
        flitsim_set_aer_bit(at, AT_DEVICE, AER_FATAL, IO_POISONED_TLP, class == CLASS_FATAL);
        expect_report(at, "an error of that severity", class);
        flitsim_expect_value(at, "the uncorrectable bits of Device Status",
                             flitsim_test_read(at, AT_DEVICE, PCIE_DETECTED) &
                                 (CLASS_NONFATAL | CLASS_FATAL),
                             class);
        flitsim_expect_field(root, AT_PORT,
                             class == CLASS_FATAL ? AER_ROOT_FATAL : AER_ROOT_NONFATAL, 1);
        flitsim_expect_field(root, AT_PORT, AER_UE_SOURCE, at->firmware->ends[AT_DEVICE].id);
        flitsim_expect_io_error(at, AT_DEVICE, IO_POISONED_TLP, "a poisoned TLP");
    }
}

/* Injection */

/* Of a register whose completion injection does not spare. */
static void expect_read(struct station *at, enum io_result expected)
{
    static const char *const names[] = { [IO_DONE] = "a good completion",
                                         [IO_POISONED] = "a poisoned completion",
                                         [IO_TIMED_OUT] = "a time-out" };

    at->firmware->result = IO_DONE;
    (void)flitsim_field_read(at->firmware, AT_DEVICE, RAS_CE_MASK);

    enum io_result seen = at->firmware->result;

    if (seen != expected)
        flitsim_test_fail(at, flitsim_test_text(at, "%s for the next read", names[expected]), "%s",
                          seen < COUNT_OF(names) && names[seen] != NULL ? names[seen] : "an error");
}

static void poison_up(struct station *at)
{
    struct station *root = flitsim_root_station(at);

    flitsim_inject(at, AT_DEVICE, INJECT_IO_POISON);
    expect_read(at, IO_POISONED);
    flitsim_expect_io_error(root, AT_PORT, IO_POISONED_TLP, "a poisoned TLP");
    flitsim_expect_field(at, AT_DEVICE, INJECT_IO_POISON_BUSY, 0);
    expect_read(at, IO_DONE);
}

static void poison_down(struct station *at)
{
    flitsim_send_poisoned_write(at);
    flitsim_expect_io_error(at, AT_DEVICE, IO_POISONED_TLP, "a poisoned TLP");
    flitsim_expect_field(at, AT_DEVICE, PCI_DETECTED_POISON, 1);
}

static void repeat_completion(struct station *at)
{
    struct station *root = flitsim_root_station(at);

    flitsim_open_test_registers(at);
    if (!flitsim_test_read(at, AT_DEVICE, TESTCAP_REPEATS_CPL))
        flitsim_test_skip(at, "a device that can send a completion twice");
    for (unsigned round = 0; round < ROUNDS; round++) {
        flitsim_inject(at, AT_DEVICE, TEST_REPEAT_CPL);
        expect_read(at, IO_DONE);
        flitsim_expect_field(at, AT_DEVICE, TEST_REPEAT_CPL_BUSY, 0);
        flitsim_expect_io_error(root, AT_PORT, IO_UNEXPECTED_COMPLETION,
                                "an unexpected completion");
    }
}

static void drop_completion(struct station *at)
{
    struct station *root = flitsim_root_station(at);

    flitsim_open_test_registers(at);
    if (!flitsim_test_read(at, AT_DEVICE, TESTCAP_DROPS_CPL))
        flitsim_test_skip(at, "a device that can drop a completion");
    flitsim_inject(at, AT_DEVICE, TEST_DROP_CPL);
    expect_read(at, IO_TIMED_OUT);
    flitsim_expect_io_error(root, AT_PORT, IO_COMPLETION_TIMEOUT, "a completion time-out");
    flitsim_expect_field(root, AT_PORT, AER_ROOT_NONFATAL, 1);
    flitsim_expect_field(at, AT_DEVICE, TEST_DROP_CPL_BUSY, 0);
    expect_read(at, IO_DONE);
}

static const char *needs_slot(const struct subject *subject)
{
    return subject->slot != NULL ? NULL : "a CXL or PCIe part";
}

static const char *needs_whole_device(const struct subject *subject)
{
    return flitsim_needs_cxl_device(subject) != NULL ? flitsim_needs_cxl_device(subject)
                                                     : flitsim_needs_test_registers(subject);
}

#define ON_CXL "A device on a CXL link."

static const struct compliance_test tests[] = {
    { "ras.aer", "CXL 2.0 14.12.1.1", .setup = "A device or a switch.",
      .steps = "Software walks the extended capabilities.", .pass = "One of them is AER.",
      .flaws = "no-aer", .needs = needs_slot, INSPECT(flitsim_want_aer) },
    { "ras.aer-mask", "CXL 2.0 12.2.3", .setup = ON_CXL,
      .steps = "The port poisons a write while that error is masked, and another while it is not.",
      .pass = "Both set the status bit. Only the second sends a message and fills the header log.",
      .flaws = "ignore-aer-mask", .needs = flitsim_needs_cxl_device, .run = mask_error },
    { "ras.aer-severity", "CXL 2.0 12.2.3", .setup = ON_CXL,
      .steps = "The port poisons a write while that error is non-fatal, and another while it is "
               "fatal.",
      .pass = "The message, Device Status and the root port's status show the chosen severity.",
      .flaws = "ignore-aer-severity", .needs = flitsim_needs_cxl_device, .run = choose_severity },
    { "ras.io-poison-up", "CXL 2.0 14.12.1.2", .setup = ON_CXL,
      .steps = "Software has the device inject poison on CXL.io, and reads a register twice.",
      .pass = "Only the first completion is poisoned, and the root port logs it.",
      .flaws = "drop-io-poison ignore-injection", .needs = flitsim_needs_cxl_device,
      .run = poison_up },
    { "ras.io-poison-down", "CXL 2.0 12.2.3", .setup = ON_CXL,
      .steps = "The port poisons a write to a register.",
      .pass = "The register keeps its value, and the device logs a poisoned TLP.",
      .flaws = "drop-io-poison unlogged-poison", .needs = flitsim_needs_cxl_device,
      .run = poison_down },
    { "ras.unexpected-completion", "CXL 2.0 14.12.1.8.1", .setup = "A device with test registers.",
      .steps = "Three times, software has the device send the completion of a read twice.",
      .pass = "Each read succeeds, and the root port logs an unexpected completion.",
      .flaws = "ignore-injection", .needs = needs_whole_device, .run = repeat_completion },
    { "ras.completion-timeout", "CXL 2.0 14.12.1.9.1", .setup = "A device with test registers.",
      .steps = "Software has the device drop the completion of a read.",
      .pass = "The root port logs and reports a completion time-out. The next read succeeds.",
      .flaws = "ignore-injection", .needs = needs_whole_device, .run = drop_completion },
};

const struct test_list flitsim_ras_aer_tests = TEST_LIST(tests);
