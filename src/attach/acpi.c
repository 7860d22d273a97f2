#include "attach/acpi.h"

#include "attach/guest_map.h"
#include "cxl/regs/layout.h"

#define SEGMENT 1U
#define BRIDGE_UID 1U

/* Resources (ACPI 6.5 section 6.4) */

enum {
    FIXED_MEMORY_TAG = 0x86,
    DWORD_RANGE_TAG = 0x87,
    WORD_RANGE_TAG = 0x88,
    END_TAG = 0x79,

    RANGE_OF_MEMORY = 0,
    RANGE_OF_BUSES = 2,
    ENDS_ARE_FIXED = 0x0C,
    WRITABLE = 1,
};

static void add_fixed_memory(struct acpi_table *list, uint64_t base, uint64_t size_bytes)
{
    flitsim_acpi_put(list, FIXED_MEMORY_TAG, 1);
    flitsim_acpi_put(list, 9, 2);
    flitsim_acpi_put(list, WRITABLE, 1);
    flitsim_acpi_put(list, base, 4);
    flitsim_acpi_put(list, size_bytes, 4);
}

/* One that a bridge passes on. */
static void add_range(struct acpi_table *list, unsigned type, uint64_t first, uint64_t count)
{
    const uint64_t numbers[] = { 0, first, first + count - 1, 0, count };
    bool is_memory = type == RANGE_OF_MEMORY;
    size_t number_bytes = is_memory ? 4 : 2;

    flitsim_acpi_put(list, is_memory ? DWORD_RANGE_TAG : WORD_RANGE_TAG, 1);
    flitsim_acpi_put(list, 3 + COUNT_OF(numbers) * number_bytes, 2);
    flitsim_acpi_put(list, type, 1);
    flitsim_acpi_put(list, ENDS_ARE_FIXED, 1);
    flitsim_acpi_put(list, is_memory ? WRITABLE : 0, 1);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        flitsim_acpi_put(list, numbers[i], number_bytes);
}

static void name_resources(struct acpi_table *table, struct acpi_table *list)
{
    flitsim_acpi_put(list, END_TAG, 2);
    flitsim_aml_put(table, AML_NAME, "_CRS");

    size_t buffer = flitsim_aml_open(table, AML_BUFFER, "");

    flitsim_aml_put_number(table, list->size_bytes);
    for (size_t i = 0; i < list->size_bytes; i++)
        flitsim_acpi_put(table, list->bytes[i], 1);
    flitsim_aml_close(table, buffer);
}

/* The SSDT */

static void name_number(struct acpi_table *table, const char *name, uint64_t value)
{
    flitsim_aml_put(table, AML_NAME, name);
    flitsim_aml_put_number(table, value);
}

static size_t open_device(struct acpi_table *table, const char *name, const char *hardware_id)
{
    size_t device = flitsim_aml_open(table, AML_DEVICE, name);

    flitsim_aml_put(table, AML_NAME, "_HID");
    flitsim_aml_put_string(table, hardware_id);
    return device;
}

/* The DWs of the carrier's header, up to its last BAR. */
static const char *const header_names[] = { "IDEN", "CMND", "CLAS", "TYPE",
                                            "BAR0", "BAR1", "BAR2", "BAR3" };

static_assert(COUNT_OF(header_names) == FIRST_BAR_OFFSET / 4 + CARRIER_BAR_COUNT, "one for each");

static void declare_carrier(struct acpi_table *table)
{
    enum {
        IN_SYSTEM_MEMORY = 0,
        BY_DWORDS = 3
    };

    flitsim_aml_put(table, AML_REGION, "HEAD");
    flitsim_acpi_put(table, IN_SYSTEM_MEMORY, 1);
    flitsim_aml_put_number(table, Q35_ECAM_BASE + (CARRIER_DEVICE * 8 << ECAM_ID_SHIFT));
    flitsim_aml_put_number(table, COUNT_OF(header_names) * 4);

    size_t fields = flitsim_aml_open(table, AML_FIELD, "HEAD");

    flitsim_acpi_put(table, BY_DWORDS, 1);
    for (size_t i = 0; i < COUNT_OF(header_names); i++) {
        flitsim_acpi_put_text(table, header_names[i]);
        flitsim_acpi_put(table, 32, 1);
    }
    flitsim_aml_close(table, fields);
}

static void store(struct acpi_table *table, unsigned header_offset, uint64_t value)
{
    flitsim_aml_put(table, AML_STORE, "");
    flitsim_aml_put_number(table, value);
    flitsim_acpi_put_text(table, header_names[header_offset / 4]);
}

/* No firmware finds the carrier, so _INI places its BARs. Linux uses an ECAM only if a resource of
 * the motherboard reserves it. */
static void add_carrier(struct acpi_table *table)
{
    struct acpi_table resources = { 0 };
    size_t device = open_device(table, "FLTC", "PNP0C02");

    flitsim_aml_put(table, AML_NAME, "_UID");
    flitsim_aml_put_string(table, "flitsim");
    add_fixed_memory(&resources, GUEST_ECAM_BASE, GUEST_BARS_BASE - GUEST_ECAM_BASE);
    name_resources(table, &resources);
    declare_carrier(table);

    size_t method = flitsim_aml_open(table, AML_METHOD, "_INI");

    flitsim_acpi_put(table, 0, 1); /* arguments */
    for (unsigned i = 0; i < CARRIER_BAR_COUNT; i++)
        store(table, FIRST_BAR_OFFSET + 4 * i, flitsim_carrier_bars[i].base);
    store(table, REG_OFFSET(PCI_MEMORY_ENABLE), 1U << REG_BIT(PCI_MEMORY_ENABLE) % 32);
    flitsim_aml_close(table, method);
    flitsim_aml_close(table, device);
}

/* CXL 2.0 section 9.14.2. Its _OSC grants whatever is asked for. */
static void add_host_bridge(struct acpi_table *table)
{
    struct acpi_table resources = { 0 };
    size_t device = open_device(table, "FLTB", "ACPI0016");

    flitsim_aml_put(table, AML_NAME, "_CID");

    size_t ids = flitsim_aml_open(table, AML_PACKAGE, "");

    flitsim_acpi_put(table, 2, 1);
    flitsim_aml_put_string(table, "PNP0A08");
    flitsim_aml_put_string(table, "PNP0A03");
    flitsim_aml_close(table, ids);
    name_number(table, "_UID", BRIDGE_UID);
    name_number(table, "_SEG", SEGMENT);
    name_number(table, "_BBN", 0);
    name_number(table, "_CBA", GUEST_ECAM_BASE);
    add_range(&resources, RANGE_OF_BUSES, 0, GUEST_ECAM_BYTES >> (ECAM_ID_SHIFT + 8));
    add_range(&resources, RANGE_OF_MEMORY, GUEST_BARS_BASE, GUEST_BARS_BYTES);
    name_resources(table, &resources);

    size_t method = flitsim_aml_open(table, AML_METHOD, "_OSC");

    flitsim_acpi_put(table, 4, 1); /* arguments */
    flitsim_aml_put(table, AML_RETURN, "");
    flitsim_aml_put(table, AML_ARG3, "");
    flitsim_aml_close(table, method);
    flitsim_aml_close(table, device);
}

void flitsim_write_ssdt(struct acpi_table *table)
{
    flitsim_acpi_begin(table, "SSDT", 2);

    size_t scope = flitsim_aml_open(table, AML_SCOPE, "\\_SB_");

    add_carrier(table);
    flitsim_aml_close(table, open_device(table, "FLTR", "ACPI0017")); /* "there is a CEDT" */
    add_host_bridge(table);
    flitsim_aml_close(table, scope);
    flitsim_acpi_end(table);
}

/* The CEDT (CXL 2.0 section 9.14.1, and the ECN that added its CFMWS) */

enum {
    CEDT_HOST_BRIDGE = 0,
    CEDT_WINDOW = 1,

    BRIDGE_OF_2_0 = 1,
    FOR_TYPE3 = 2,
    FOR_VOLATILE = 4,
    FOR_PERSISTENT = 8,
};

struct entry_field {
    uint64_t value;
    size_t size_bytes;
};

static void add_entry(struct acpi_table *table, unsigned type, const struct entry_field *fields,
                      size_t count)
{
    size_t size_bytes = 4;

    for (size_t i = 0; i < count; i++)
        size_bytes += fields[i].size_bytes;
    flitsim_acpi_put(table, type, 2);
    flitsim_acpi_put(table, size_bytes, 2);
    for (size_t i = 0; i < count; i++)
        flitsim_acpi_put(table, fields[i].value, fields[i].size_bytes);
}

void flitsim_write_cedt(struct acpi_table *table, uint64_t window_bytes)
{
    static const struct entry_field bridge[] = {
        { BRIDGE_UID, 4 },        { BRIDGE_OF_2_0, 4 },         { 0, 4 },
        { GUEST_BRIDGE_BASE, 8 }, { COMPONENT_SPACE_BYTES, 8 },
    };
    const struct entry_field window[] = {
        { 0, 4 },
        { GUEST_WINDOW_BASE, 8 },
        { window_bytes, 8 },
        { 0, 8 }, /* one way, of 256 bytes */
        { FOR_TYPE3 | FOR_VOLATILE | FOR_PERSISTENT, 2 },
        { 0, 2 }, /* its QoS throttling group */
        { BRIDGE_UID, 4 },
    };

    flitsim_acpi_begin(table, "CEDT", 1);
    add_entry(table, CEDT_HOST_BRIDGE, bridge, COUNT_OF(bridge));
    if (window_bytes > 0)
        add_entry(table, CEDT_WINDOW, window, COUNT_OF(window));
    flitsim_acpi_end(table);
}
