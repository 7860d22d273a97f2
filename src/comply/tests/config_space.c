/* The tests that only read config space, and so also run on a dump; and those of an RCRB, which has
 * the same form. Places and values are the specification's, and owe nothing to cxl/regs. */
#include <inttypes.h>

#include "comply/equipment/dvsecs.h"

/* In DVSEC 0, and in DVSEC 7. */
#define CACHE_CAPABLE SPEC_FIELD("Cache_Capable", 0x0A, 0, 1)
#define IO_CAPABLE SPEC_FIELD("IO_Capable", 0x0A, 1, 1)
#define MEM_CAPABLE SPEC_FIELD("Mem_Capable", 0x0A, 2, 1)

#define HDM_COUNT SPEC_FIELD("HDM_Count", 0x0A, 4, 2)
#define IO_ENABLED SPEC_FIELD("IO_Enabled", 0x0E, 1, 1)
#define BLOCK_IDENTIFIER SPEC_FIELD("Register Block Identifier", 0x0C, 8, 8)

/* What it has */

static void device_present(struct inspection *in)
{
    if (flitsim_has_role(in, PORT) && in->dvsecs[DVSEC_OF_DEVICE] == 0) {
        in->needed = "a CXL device";
        return;
    }
    flitsim_want(in, in->pcie, PORT_TYPE, flitsim_has_role(in, DEVICE), "0 or 9, an endpoint");
    flitsim_want_dvsec(in, DVSEC_OF_DEVICE);
}

static void capability_list(struct inspection *in)
{
    bool is_primary = flitsim_has_role(in, ENDPOINT) && in->is_function_0;
    bool is_cxl_port = flitsim_has_role(in, PORT) &&
                       (in->sheet != NULL || flitsim_is_set(in, DVSEC_OF_FLEX_BUS, IO_ENABLED));

    flitsim_want_aer(in);
    flitsim_want_only_allowed_dvsecs(in);

    /* Above a CXL 1.1 device, a port has this one in its RCRB. */
    if (is_primary || flitsim_has_role(in, UPSTREAM) ||
        (flitsim_has_role(in, PORT) &&
         !flitsim_is_set(in, DVSEC_OF_PORT, SPEC_FIELD("CXL RCRB Enable", 0x20, 0, 1))))
        flitsim_want_dvsec(in, DVSEC_OF_FLEX_BUS);
    if (is_primary || is_cxl_port)
        flitsim_want_dvsec(in, DVSEC_OF_LOCATOR);
    if (is_primary && in->sheet != NULL)
        flitsim_want_dvsec(in, DVSEC_OF_DEVICE_GPF);
    if (is_cxl_port)
        flitsim_want_dvsec(in, DVSEC_OF_PORT);
    if (is_cxl_port && flitsim_has_role(in, FACING_DOWN))
        flitsim_want_dvsec(in, DVSEC_OF_PORT_GPF);
    if (in->dvsecs[DVSEC_OF_FUNCTION_MAP] != 0)
        flitsim_check_dvsec_header(in, DVSEC_OF_FUNCTION_MAP, false);
    if (in->dvsecs[DVSEC_OF_TESTS] != 0)
        flitsim_check_dvsec_header(in, DVSEC_OF_TESTS, false);
}

/* The DVSEC for CXL devices */

static void device_header(struct inspection *in)
{
    (void)flitsim_open_dvsec(in, DVSEC_OF_DEVICE);
}

static void device_capability(struct inspection *in)
{
    unsigned at = flitsim_find_dvsec(in, DVSEC_OF_DEVICE);

    if (at == 0)
        return;

    uint32_t ranges = flitsim_peek(in, at, HDM_COUNT);

    flitsim_want_value(in, at, IO_CAPABLE, 1);
    if (flitsim_peek(in, at, MEM_CAPABLE))
        flitsim_want(in, at, HDM_COUNT, ranges == 1 || ranges == 2, "1 or 2, with Mem_Capable set");
    else
        flitsim_want(in, at, HDM_COUNT, ranges == 0, "0, with Mem_Capable clear");
    if (flitsim_peek(in, at, SPEC_FIELD("CXL Reset Capable", 0x0A, 7, 1)))
        flitsim_want_at_most(in, at, SPEC_FIELD("CXL Reset Timeout", 0x0A, 8, 3), 4);
}

static void device_control(struct inspection *in)
{
    unsigned at = flitsim_find_dvsec(in, DVSEC_OF_DEVICE);

    if (at == 0)
        return;
    flitsim_want_value(in, at, SPEC_FIELD("IO_Enable", 0x0C, 1, 1), 1);
    flitsim_want_at_most(in, at, SPEC_FIELD("Cache_SF_Granularity", 0x0C, 8, 3), 6);
}

static void cache_size(struct inspection *in)
{
    const struct spec_field field = { "Cache Size Unit", 0x16, 0, 4 };
    unsigned at = in->dvsecs[DVSEC_OF_DEVICE];

    if (!flitsim_is_set(in, DVSEC_OF_DEVICE, REVISION_OF_DVSEC)) {
        in->needed = "a CXL 2.0 device";
        return;
    }

    uint32_t unit = flitsim_peek(in, at, field);

    if (flitsim_peek(in, at, CACHE_CAPABLE))
        flitsim_want(in, at, field, unit == 1 || unit == 2, "1 or 2, with Cache_Capable set");
    else
        flitsim_want(in, at, field, unit == 0, "0, with Cache_Capable clear");
}

#define RANGE_FIELD(name, lsb, width) \
    SPEC_FIELD(i == 0 ? name " of range 1" : name " of range 2", 0x1C + 0x10 * i, lsb, width)

static void ranges(struct inspection *in)
{
    unsigned at = in->dvsecs[DVSEC_OF_DEVICE];

    if (!flitsim_is_set(in, DVSEC_OF_DEVICE, MEM_CAPABLE)) {
        in->needed = "a device with CXL.mem";
        return;
    }
    for (unsigned i = 0; i < 2; i++) {
        const struct spec_field media = RANGE_FIELD("Media_Type", 2, 3);
        uint32_t type = flitsim_peek(in, at, media);

        if (i == 0 || flitsim_peek(in, at, HDM_COUNT) == 2)
            flitsim_want_value(in, at, RANGE_FIELD("Memory_Info_Valid", 0, 1), 1);
        flitsim_want(in, at, media, type <= 2 || type == 7, "0, 1, 2 or 7");
        flitsim_want_at_most(in, at, RANGE_FIELD("Memory_Class", 5, 3), 2);
        flitsim_want_at_most(in, at, RANGE_FIELD("Desired_Interleave", 8, 5), 7);
        flitsim_want_at_most(in, at, RANGE_FIELD("Memory_Active_Timeout", 13, 3), 4);
    }
}

/* The other DVSECs */

static void check_flex_bus(struct inspection *in, unsigned at)
{
    flitsim_want_value(in, at, IO_CAPABLE, 1);
    if (flitsim_peek(in, at, REVISION_OF_DVSEC) > 0)
        flitsim_want_value(in, at, SPEC_FIELD("CXL2p0_Capable", 0x0A, 5, 1), 1);
    flitsim_want_at_most(in, at, SPEC_FIELD("Cache_Enabled", 0x0E, 0, 1),
                         flitsim_peek(in, at, CACHE_CAPABLE));
    flitsim_want_at_most(in, at, SPEC_FIELD("Mem_Enabled", 0x0E, 2, 1),
                         flitsim_peek(in, at, MEM_CAPABLE));
}

static void flex_bus(struct inspection *in)
{
    if (flitsim_open_dvsec(in, DVSEC_OF_FLEX_BUS) != 0)
        check_flex_bus(in, in->dvsecs[DVSEC_OF_FLEX_BUS]);
}

/* Whether a memory BAR of the header begins at that number. */
static bool is_memory_bar(const struct inspection *in, uint32_t number)
{
    for (uint32_t bar = 0; bar < (flitsim_has_role(in, PORT) ? 2U : 6U); bar++) {
        uint32_t flags = flitsim_peek(in, 4 * bar, SPEC_FIELD("BAR", 0x10, 0, 3));

        if (bar == number)
            return (flags & 1) == 0;
        bar += flags == 4;
    }
    return false;
}

/* Goes through the locator's entries, each as the base for the fields of the first. */
#define FOR_EACH_ENTRY(entry, in, at)                                                \
    for (unsigned(entry) = (at), end = (at) + flitsim_peek(in, at, LENGTH_OF_DVSEC); \
         (entry) + 0x14 <= end; (entry) += 8)

static void locator(struct inspection *in)
{
    const struct spec_field bir = { "Register BIR", 0x0C, 0, 3 };
    unsigned at = flitsim_open_dvsec(in, DVSEC_OF_LOCATOR);
    bool is_located[4] = { false };

    if (at == 0)
        return;

    uint32_t length = flitsim_peek(in, at, LENGTH_OF_DVSEC);

    flitsim_want(in, at, LENGTH_OF_DVSEC, length >= 0x14 && length % 8 == 4,
                 "12, and 8 for each block");
    FOR_EACH_ENTRY (entry, in, at) {
        uint32_t kind = flitsim_peek(in, entry, BLOCK_IDENTIFIER);

        if (kind != 0)
            flitsim_want(in, entry, bir, is_memory_bar(in, flitsim_peek(in, entry, bir)),
                         "the number of a memory BAR");
        if (kind == 0 || kind >= COUNT_OF(is_located))
            continue;
        flitsim_want(in, entry, BLOCK_IDENTIFIER, !is_located[kind], "that of no earlier entry");
        is_located[kind] = true;
    }
    if (!is_located[1] && !flitsim_has_role(in, INTEGRATED) && in->is_function_0)
        flitsim_find_fault(in, "none", "a Register Block Identifier of 1, for component registers");
}

static void device_gpf(struct inspection *in)
{
    unsigned at = flitsim_open_dvsec(in, DVSEC_OF_DEVICE_GPF);

    if (at != 0)
        flitsim_want_at_most(in, at, SPEC_FIELD("Device GPF Phase 2 Time Scale", 0x0A, 8, 4), 7);
}

static void port_extensions(struct inspection *in)
{
    (void)flitsim_open_dvsec(in, DVSEC_OF_PORT);
}

static void port_gpf(struct inspection *in)
{
    unsigned at = flitsim_open_dvsec(in, DVSEC_OF_PORT_GPF);

    if (at == 0)
        return;
    flitsim_want_at_most(in, at, SPEC_FIELD("Port GPF Phase 1 Timeout Scale", 0x0C, 8, 4), 7);
    flitsim_want_at_most(in, at, SPEC_FIELD("Port GPF Phase 2 Timeout Scale", 0x0E, 8, 4), 7);
}

/* Only the fabric manager's logical device has the MLD DVSEC. */
static void multi_logical(struct inspection *in)
{
    const struct spec_field is_ld = { "Multiple Logical Device", 0x0A, 13, 1 };
    const struct spec_field count = { "Number of LDs Supported", 0x0A, 0, 16 };
    unsigned at = in->dvsecs[DVSEC_OF_MLD];

    if (in->sheet == NULL && flitsim_find_dvsec(in, DVSEC_OF_MLD) == 0)
        return;
    flitsim_want_dvsec(in, DVSEC_OF_DEVICE);
    flitsim_want_value(in, in->dvsecs[DVSEC_OF_DEVICE], is_ld, 1);
    if (at == 0)
        return;
    flitsim_check_dvsec_header(in, DVSEC_OF_MLD, false);
    flitsim_want(in, at, count, flitsim_peek(in, at, count) - 1 < 16, "1 to 16");
}

static void class_code(struct inspection *in)
{
    const struct spec_field code = { "Class Code", 0x09, 0, 24 };
    unsigned at = in->dvsecs[DVSEC_OF_LOCATOR];
    bool has_registers = false;

    if (at != 0)
        FOR_EACH_ENTRY (entry, in, at)
            has_registers |= flitsim_peek(in, entry, BLOCK_IDENTIFIER) == 3;
    if (in->sheet == NULL && flitsim_peek(in, 0, code) != 0x050210 &&
        (!has_registers || flitsim_is_set(in, DVSEC_OF_DEVICE, CACHE_CAPABLE))) {
        in->needed = "a memory device";
        return;
    }
    flitsim_want_value(in, 0, code, 0x050210);
    if (!has_registers)
        flitsim_find_fault(in, "none",
                           "a Register Block Identifier of 3, for a memory device's registers");
}

/* The RCRB */

static void check_rcrb(struct inspection *in)
{
    const struct spec_field low = { "MEMBAR0", 0x10, 0, 32 };
    uint32_t flags = flitsim_peek(in, 0, low) & 0xFFF7;

    flitsim_want(in, 0, low, flags == 0 || flags == 4, "a memory BAR on a multiple of 64 KiB");
    flitsim_want_dvsec(in, DVSEC_OF_FLEX_BUS);
    if (flitsim_has_finding(in))
        return;
    flitsim_check_dvsec_header(in, DVSEC_OF_FLEX_BUS, true);
    check_flex_bus(in, in->dvsecs[DVSEC_OF_FLEX_BUS]);
}

static void rcrb(struct station *at)
{
    uint64_t rcrbs = at->firmware->ends[AT_PORT].rcrb;
    uint64_t bars[DIRECTION_COUNT];

    flitsim_inspect_rcrb(at, check_rcrb);
    for (enum link_end end = AT_PORT; end <= AT_DEVICE; end++) {
        bars[end] = flitsim_test_read(at, end, RCRB_MEMBAR0) & ~UINT64_C(0xF);
        if (bars[end] == 0 || (bars[end] < rcrbs + 8 * KIB && rcrbs < bars[end] + 64 * KIB) ||
            (end == AT_DEVICE && bars[AT_DEVICE] == bars[AT_PORT]))
            flitsim_test_fail(at, "each MEMBAR0 to hold an address of its own, clear of the RCRBs",
                              "0x%" PRIx64 " in the %s, with the RCRBs at 0x%" PRIx64, bars[end],
                              end == AT_PORT ? "port" : "device", rcrbs);
    }
}

/* Who is tested */

static const char *needs_logical_device(const struct subject *subject)
{
    return flitsim_needs_cxl_2_0(subject) == NULL && subject->spec->whole != NO_INDEX
               ? NULL
               : "a multi-logical device";
}

static const char *needs_cxl_1_1(const struct subject *subject)
{
    return flitsim_needs_cxl_device(subject) == NULL && flitsim_needs_cxl_2_0(subject) != NULL
               ? NULL
               : "a link that trains as CXL 1.1";
}

static const struct compliance_test tests[] = {
    { "registers.device-present", "CXL 2.0 14.8.1", .setup = "A CXL device.",
      .steps = "Walk its lists of capabilities.",
      .pass = "The lists end. It is an endpoint, with one DVSEC of vendor 1E98h and ID 0.",
      .flaws = "wrong-dvsec-vendor capability-loop hang all-ones",
      .needs = flitsim_needs_cxl_device, INSPECT(device_present) },
    { "registers.capability-list", "CXL 2.0 14.8.2, 14.8.9", .setup = "A CXL device or switch.",
      .steps = "List the capabilities of the device, or of each port.",
      .pass = "It has AER and the DVSECs that its type must have, and none that it must not. A "
              "function map or a test capability has the right revision and length.",
      .flaws = "unlisted-aer", .needs = flitsim_needs_cxl, INSPECT(capability_list) },
    { "registers.device-header", "CXL 2.0 14.8.4", .setup = "A CXL device.",
      .steps = "Read the header of DVSEC 0.",
      .pass = "Its length is 38h. Its revision is 1, or 0 in a CXL 1.1 device.",
      .flaws = "wrong-dvsec-length wrong-dvsec-revision", .needs = flitsim_needs_cxl_device,
      INSPECT(device_header) },
    { "registers.device-capability", "CXL 2.0 14.8.5", .setup = "A CXL device.",
      .steps = "Read DVSEC CXL Capability.",
      .pass = "IO_Capable is set. HDM_Count is 1 or 2 with Mem_Capable, and 0 without. CXL Reset "
              "Timeout is not reserved.",
      .flaws = "not-io-capable wrong-range-count", .needs = flitsim_needs_cxl_device,
      INSPECT(device_capability) },
    { "registers.device-control", "CXL 2.0 14.8.6", .setup = "A CXL device.",
      .steps = "Read DVSEC CXL Control.",
      .pass = "IO_Enable is set, and Cache_SF_Granularity is not 7.",
      .flaws = "reserved-granularity", .needs = flitsim_needs_cxl_device, INSPECT(device_control) },
    { "registers.cache-size", "CXL 2.0 14.8.8", .setup = "A CXL 2.0 device.",
      .steps = "Read DVSEC CXL Capability2.",
      .pass = "Cache Size Unit is 1 or 2 with Cache_Capable, and 0 without.",
      .flaws = "reserved-cache-unit", .needs = flitsim_needs_cxl_device, INSPECT(cache_size) },
    { "registers.ranges", "CXL 2.0 14.14", .setup = "A device with CXL.mem.",
      .steps = "Read Size Low of ranges 1 and 2.",
      .pass = "Each range in use is valid. No media type, class, interleave or time-out has a "
              "reserved code.",
      .flaws = "reserved-media-type", .needs = flitsim_needs_memory, INSPECT(ranges) },
    { "registers.flex-bus", "CXL 2.0 14.8.18, 14.8.19", .setup = "A CXL 2.0 device or switch.",
      .steps = "Read DVSEC 7.",
      .pass = "It has revision 1 and length 14h, is capable of CXL.io and CXL 2.0, and has enabled "
              "no protocol that it lacks.",
      .flaws = "not-2-0-capable", .needs = flitsim_needs_cxl_2_0, INSPECT(flex_bus) },
    { "registers.locator", "CXL 2.0 14.8.20", .setup = "A device or switch with DVSEC 8.",
      .steps = "Read DVSEC 8.",
      .pass = "It has revision 0 and whole entries, each in a memory BAR. It lists the component "
              "registers, and no block twice.",
      .flaws = "wrong-locator-bar", .needs = flitsim_needs_cxl, INSPECT(locator) },
    { "registers.device-gpf", "CXL 2.0 14.8.15, 14.8.16", .setup = "A CXL 2.0 device.",
      .steps = "Read DVSEC 5.",
      .pass = "It has revision 0 and length 10h, and a time scale of at most 7.",
      .flaws = "reserved-gpf-scale", .needs = flitsim_needs_cxl_device, INSPECT(device_gpf) },
    { "registers.port-extensions", "CXL 2.0 14.8.10", .setup = "A switch.",
      .steps = "Read the header of DVSEC 3 in each port.",
      .pass = "It has revision 0 and length 28h.", .flaws = "wrong-port-dvsec-length",
      .needs = flitsim_needs_cxl_switch, INSPECT(port_extensions) },
    { "registers.port-gpf", "CXL 2.0 14.8.12 to 14.8.14", .setup = "A switch.",
      .steps = "Read DVSEC 4 in each downstream port.",
      .pass = "It has revision 0 and length 10h, and time scales of at most 7.",
      .flaws = "reserved-port-gpf-scale", .needs = flitsim_needs_cxl_switch, INSPECT(port_gpf) },
    { "registers.multi-logical", "CXL 2.0 14.8.21, 14.8.22", .setup = "A logical device.",
      .steps = "Read DVSEC 0, and DVSEC 9 where it can be seen.",
      .pass = "It says that it is part of an MLD. DVSEC 9 has revision 0, length 10h and 1 to 16 "
              "logical devices.",
      .flaws = "denies-mld", .needs = needs_logical_device, INSPECT(multi_logical) },
    { "registers.class-code", "CXL 2.0 14.8.24", .setup = "A Type 3 device.",
      .steps = "Read its class code and its register locator.",
      .pass = "The class code is 050210h, and the locator lists a memory device's registers.",
      .flaws = "wrong-class-code", .needs = flitsim_needs_type3, INSPECT(class_code) },
    { "registers.rcrb", "CXL 1.1 14.7", .setup = "A device on a link that trains as CXL 1.1.",
      .steps = "Read MEMBAR0 in the RCRB of each end, and the device's DVSEC 7 there.",
      .pass = "Each MEMBAR0 is a memory BAR, clear of the other and of the RCRBs. DVSEC 7 has the "
              "revision and the length of the device's version.",
      .flaws = "wrong-membar", .needs = needs_cxl_1_1, .run = rcrb },
};

const struct test_list flitsim_config_space_tests = TEST_LIST(tests);
