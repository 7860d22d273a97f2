/* The registers behind a part's BARs, and its DOE. The values are the specification's. */
#include <inttypes.h>

#include "comply/station.h"
#include "cxl/firmware/commands.h"

#define LOCATOR_ENTRIES_AT 0x0CU

static uint32_t bits_of(uint64_t value, unsigned lsb, unsigned width)
{
    return (uint32_t)(value >> lsb & flitsim_ones(width));
}

static uint32_t read_at(struct station *at, uint64_t address)
{
    return flitsim_test_read_dw(at, AT_DEVICE, (struct block_place){ BLOCK_IN_MEMORY, address }, 0);
}

/* The address of the block that the register locator lists with that identifier. */
static uint64_t locate(struct station *at, unsigned identifier)
{
    const struct known_function *known = &at->firmware->ends[AT_DEVICE];
    struct block_place locator = known->blocks[REGS_LOCATOR];
    unsigned length = bits_of(flitsim_test_read_dw(at, AT_DEVICE, locator, 4), 20, 12);

    if (locator.address + length > CONFIG_SPACE_BYTES)
        flitsim_test_fail(at, "the register locator's DVSEC Length to be within config space",
                          "0x%x", length);
    for (unsigned entry = LOCATOR_ENTRIES_AT; entry + 8 <= length; entry += 8) {
        uint32_t low = flitsim_test_read_dw(at, AT_DEVICE, locator, entry);

        if (bits_of(low, 8, 8) == identifier)
            return known->bar0 + (low & 0xFFFF0000) +
                   ((uint64_t)flitsim_test_read_dw(at, AT_DEVICE, locator, entry + 4) << 32);
    }
    flitsim_test_fail(at, flitsim_test_text(at, "a Register Block Identifier of %u", identifier),
                      "none in the register locator");
}

/* Component registers */

static uint64_t cachemem_address(struct station *at)
{
    return (at->firmware->restricted ? at->firmware->ends[AT_DEVICE].membar0 : locate(at, 1)) +
           4 * KIB;
}

static void component_header(struct station *at)
{
    uint32_t header = read_at(at, cachemem_address(at));

    flitsim_expect_value(at, "CXL_Capability_ID", bits_of(header, 0, 16), 1);
    flitsim_expect_value(at, "CXL_Capability_Version", bits_of(header, 16, 4), 1);
    flitsim_expect_value(at, "CXL_Cache_Mem_Version", bits_of(header, 20, 4), 1);
}

/* CXL 2.0 table 142, by ID. The size is the least that each structure has. */
/* clang-format off */
static const struct capability {
    const char *name;
    uint32_t version; /* in CXL 1.1, each has 1 */
    uint32_t size_bytes;
    bool is_of_hosts;
} capabilities[] = {
    [2] = { "RAS",               2, 0x58, false },
    [3] = { "security",          1, 0x04, true },
    [4] = { "link",              1, 0x38, false },
    [5] = { "HDM decoder",       1, 0x30, false },
    [6] = { "extended security", 1, 0x04, true },
    [7] = { "IDE",               1, 0x20, false },
    [8] = { "snoop filter",      1, 0x08, true },
};
/* clang-format on */

static bool must_have(const struct subject *subject, unsigned id)
{
    const struct abilities *own = &subject->link->config.ends[UP];

    if (id == 5)
        return own->version == CXL_2_0 && (own->protocols & PROTOCOL_MEM) &&
               subject->spec->kind != COMPONENT_TYPE2;
    return id == 2 || id == 4 || (id == 7 && subject->link->config.ide != IDE_NONE);
}

/* `places` has the pointer of each capability before it, by ID. */
static void check_pointer(struct station *at, const uint32_t places[], unsigned id,
                          uint32_t array_bytes)
{
    const struct capability *own = &capabilities[id];
    bool is_clear =
        places[id] >= array_bytes && places[id] % 4 == 0 && places[id] + own->size_bytes <= 4 * KIB;

    for (unsigned other = 0; other < COUNT_OF(capabilities); other++)
        is_clear &= other == id || places[other] == 0 ||
                    places[other] + capabilities[other].size_bytes <= places[id] ||
                    places[id] + own->size_bytes <= places[other];
    if (!is_clear)
        flitsim_test_fail(
            at,
            flitsim_test_text(at, "the %s capability's pointer to lead to free space", own->name),
            "0x%" PRIx32, places[id]);
}

static void capability_headers(struct station *at)
{
    uint64_t base = cachemem_address(at);
    uint32_t count = bits_of(read_at(at, base), 24, 8);
    bool is_2_0 = at->subject.link->config.ends[UP].version == CXL_2_0;
    uint32_t places[COUNT_OF(capabilities)] = { 0 };

    for (uint64_t i = 1; i <= count; i++) {
        uint32_t header = read_at(at, base + 4 * i);
        unsigned id = bits_of(header, 0, 16);

        if (id >= COUNT_OF(capabilities) || capabilities[id].name == NULL)
            continue;
        if (capabilities[id].is_of_hosts || places[id] != 0)
            flitsim_test_fail(at, "each CXL_Capability_ID once, and none that only hosts have",
                              "%u in entry %" PRIu64, id, i);
        flitsim_expect_value(at,
                             flitsim_test_text(at, "the %s capability's CXL_Capability_Version",
                                               capabilities[id].name),
                             bits_of(header, 16, 4), is_2_0 ? capabilities[id].version : 1);
        places[id] = bits_of(header, 20, 12);
        check_pointer(at, places, id, 4 * (count + 1));
    }
    for (unsigned id = 0; id < COUNT_OF(capabilities); id++)
        if (must_have(&at->subject, id) && places[id] == 0)
            flitsim_test_fail(at, flitsim_test_text(at, "a %s capability", capabilities[id].name),
                              "none among %" PRIu32 " headers", count);
}

/* Later editions have counts up to code Ch. */
static void decoder_capability(struct station *at)
{
    uint64_t decoders = flitsim_test_read(at, AT_DEVICE, HDM_DECODER_COUNT);
    uint64_t targets = flitsim_test_read(at, AT_DEVICE, HDM_TARGET_COUNT);

    if (decoders > 0xC)
        flitsim_test_fail(at, "Decoder Count to be at most 0xc", "0x%" PRIx64, decoders);
    if (at->subject.spec->kind != COMPONENT_SWITCH)
        flitsim_expect_value(at, "a device's Target Count", targets, 0);
    else if (targets > 8 || !is_power_of_two(targets))
        flitsim_test_fail(at, "Target Count to be 1, 2, 4 or 8", "%" PRIu64, targets);
}

/* Device registers */

static void device_array(struct station *at)
{
    static const struct {
        uint32_t id;
        const char *name;
        uint32_t least_bytes;
        bool is_optional;
    } blocks[] = {
        { 0x0001, "device status", 8, false },
        { 0x0002, "primary mailbox", 0x20 + 256, false },
        { 0x0003, "secondary mailbox", 0x20 + 256, true },
        { 0x4000, "memory device status", 8, false },
    };
    uint64_t base = locate(at, 3);
    uint32_t header = read_at(at, base);

    flitsim_expect_value(at, "the array's Capability ID", bits_of(header, 0, 16), 0);
    flitsim_expect_value(at, "the array's Version", bits_of(header, 16, 8), 1);

    uint64_t end = base + UINT64_C(16) * (bits_of(read_at(at, base + 4), 0, 16) + 1);

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        const char *name = flitsim_test_text(at, "the %s registers", blocks[i].name);
        uint64_t entry = base + 16;

        while (entry < end && bits_of(read_at(at, entry), 0, 16) != blocks[i].id)
            entry += 16;
        if (entry == end && blocks[i].is_optional)
            continue;
        if (entry == end)
            flitsim_test_fail(
                at, flitsim_test_text(at, "Capability ID 0x%" PRIx32 ", of %s", blocks[i].id, name),
                "none in the array");
        flitsim_expect_value(at, flitsim_test_text(at, "the Version of %s", name),
                             bits_of(read_at(at, entry), 16, 8), 1);

        uint32_t offset = read_at(at, entry + 4);
        uint32_t length = read_at(at, entry + 8);

        if (base + offset < end || length < blocks[i].least_bytes)
            flitsim_test_fail(
                at, flitsim_test_text(at, "an Offset and a Length that can hold %s", name),
                "0x%" PRIx32 " and 0x%" PRIx32, offset, length);
    }
}

/* Data Object Exchange */

/* A request of one DW after its header, whose response has at least that. */
static struct doe_object exchange(struct station *at, uint32_t protocol, uint32_t request)
{
    struct doe_object object = { { UINT64_C(3) << 32 | protocol, request } };

    if (!flitsim_exchange_object(at->firmware, &object))
        flitsim_test_fail(at, "a response from its DOE", "%s",
                          at->firmware->result == IO_TIMED_OUT ? "a time-out" : "an error");
    flitsim_expect_value(at, "the response's Vendor ID and Data Object Type",
                         bits_of(object.bits[0], 0, 24), protocol);
    if (bits_of(object.bits[0], 32, 18) < 3)
        flitsim_test_fail(at, "a Length of at least 3", "%" PRIu32,
                          bits_of(object.bits[0], 32, 18));
    return object;
}

/* Each is a Data Object Type above a Vendor ID. */
#define DISCOVERY 0x000001U
#define COMPLIANCE 0x001E98U
#define TABLE_ACCESS 0x021E98U

static void discovery(struct station *at)
{
    bool is_seen[UINT8_MAX + 1] = { false };
    bool has_tables = false;
    bool has_compliance = false;
    uint32_t index = 0;

    do {
        uint64_t answer = exchange(at, DISCOVERY, index).bits[1];

        is_seen[index] = true;
        if (index == 0)
            flitsim_expect_value(at, "the first protocol", bits_of(answer, 0, 24), DISCOVERY);
        has_tables |= bits_of(answer, 0, 24) == TABLE_ACCESS;
        has_compliance |= bits_of(answer, 0, 24) == COMPLIANCE;
        index = bits_of(answer, 24, 8);
    } while (!is_seen[index]);
    flitsim_expect_value(at, "the last Next Index", index, 0);
    if (!has_tables)
        flitsim_test_fail(at, "table access, type 2 of vendor 1E98h", "no such protocol");
    if (!has_compliance && at->subject.spec->whole != NO_INDEX)
        flitsim_test_fail(at, "compliance, type 0 of vendor 1E98h", "no such protocol");
}

static void table_access(struct station *at)
{
    uint64_t stated_bytes = 0;
    uint64_t table_bytes = 0;
    uint64_t memory_bytes = 0;
    uint8_t sum = 0;

    for (uint32_t handle = 0; handle != 0xFFFF && table_bytes <= stated_bytes;) {
        struct doe_object object = exchange(at, TABLE_ACCESS, handle << 16);
        uint64_t first_dw = flitsim_bits_get(object.bits, DOE_DW(3));
        unsigned size_bytes = 4 * (bits_of(object.bits[0], 32, 18) - 3);

        flitsim_expect_value(at, "Table Access Response Code", bits_of(object.bits[1], 0, 8), 0);
        flitsim_expect_value(at, "Table Type", bits_of(object.bits[1], 8, 8), 0);
        flitsim_expect_value(at, "the bytes of an entry", size_bytes,
                             table_bytes == 0 ? 16 : max_u64(bits_of(first_dw, 16, 16), 4));
        if (table_bytes == 0)
            stated_bytes = first_dw;
        else if (bits_of(first_dw, 0, 8) == 0)
            memory_bytes += flitsim_bits_get(object.bits, FIELD(8 * (12 + 0x10), 64U));
        for (unsigned i = 0; i < size_bytes; i++)
            sum = (uint8_t)(sum + flitsim_bits_get(object.bits, FIELD(8 * (12 + i), 8U)));
        table_bytes += size_bytes;
        handle = bits_of(object.bits[1], 16, 16);
    }
    flitsim_expect_value(at, "the CDAT's Length", stated_bytes, table_bytes);
    flitsim_expect_value(at, "the sum of the CDAT's bytes, with its Checksum,", sum, 0);
    if (flitsim_has_memory(&at->subject) && memory_bytes == 0)
        flitsim_test_fail(at, "a DSMAS for its memory", "none in the CDAT");
}

static const struct compliance_test tests[] = {
    { "registers.doe-discovery", "CXL 2.0 14.8.3", .setup = "A CXL 2.0 device.",
      .steps = "Ask its DOE for each protocol in turn.",
      .pass = "The list starts with discovery, and ends. It has table access; and compliance, in a "
              "logical device.",
      .flaws = "short-discovery", .needs = flitsim_needs_cxl_2_0_device, .run = discovery },
    { "registers.table-access", "CXL 2.0 14.8.23", .setup = "A CXL 2.0 device.",
      .steps = "Read its CDAT through the DOE, entry by entry.",
      .pass = "Each response has code 0 and table type 0. The lengths and the checksum are right, "
              "and memory has a DSMAS.",
      .flaws = "no-cdat-checksum", .needs = flitsim_needs_cxl_2_0_device, .run = table_access },
    { "registers.component-header", "CXL 2.0 14.13.1", .setup = "A CXL device or switch.",
      .steps = "Read the CXL Capability Header, 4 KiB into its component registers.",
      .pass = "Its ID and both versions are 1.", .flaws = "wrong-cachemem-version",
      .needs = flitsim_needs_cxl, .run = component_header },
    { "registers.capability-headers", "CXL 2.0 14.13.2 to 14.13.7, 14.13.11",
      .setup = "A CXL device or switch.", .steps = "Read each header of that array.",
      .pass = "It lists RAS and link; HDM decoders and IDE where they are due; and none that only "
              "hosts have. The versions are those of table 142, and no two structures overlap.",
      .flaws = "wrong-ras-version", .needs = flitsim_needs_cxl, .run = capability_headers },
    { "registers.decoder-capability", "CXL 2.0 14.13.8",
      .setup = "A CXL 2.0 device with CXL.mem, or a switch.",
      .steps = "Read HDM Decoder Capability.",
      .pass = "Decoder Count is not reserved. Target Count is 1, 2, 4 or 8 in a switch, and 0 in a "
              "device.",
      .flaws = "reserved-decoder-count", .needs = flitsim_needs_decoder,
      .run = decoder_capability },
    { "registers.device-array", "CXL 2.0 14.13.12 to 14.13.16", .setup = "A Type 3 device.",
      .steps = "Read the array that heads its device registers.",
      .pass = "It has ID 0 and version 1. It lists device status, a primary mailbox and memory "
              "device status, each with version 1 and room for its registers.",
      .flaws = "unlisted-mailbox", .needs = flitsim_needs_type3, .run = device_array },
};

const struct test_list flitsim_mapped_registers_tests = TEST_LIST(tests);
