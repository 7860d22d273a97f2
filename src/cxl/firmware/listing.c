#include "cxl/firmware/listing.h"

#include <inttypes.h>

#include "base/units.h"

#define ROW_BYTES 16U
#define SIZE(bytes) flitsim_quantity_format(QUANTITY_SIZE, bytes).text

bool flitsim_is_listed(struct firmware *firmware, enum link_end end)
{
    if (end == AT_PORT)
        return flitsim_is_behind_switch(firmware) ? firmware->port_is_ready : !firmware->restricted;
    return flitsim_config_read(firmware, firmware->ends[end].id, 0, 2) != UINT16_MAX;
}

static const char *class_name(uint32_t class)
{
    switch (class >> 8) {
    case CLASS_CODE_ETHERNET >> 8:
        return "Ethernet controller";
    case CLASS_CODE_CXL_MEMORY >> 8:
        return "CXL";
    case CLASS_CODE_BRIDGE >> 8:
        return "PCI bridge";
    default:
        return "Processing accelerators";
    }
}

void flitsim_list_title(struct firmware *firmware, enum link_end end, const char *name,
                        struct text *out)
{
    unsigned segment = firmware->setup.segment;
    uint16_t id = firmware->ends[end].id;

    if (segment > 0)
        flitsim_text_printf(out, "%04x:", segment);
    /* lspci refuses a long line. */
    flitsim_text_printf(out, "%02x:%02x.%u %s: %.128s\n", id >> 8U, id >> 3U & 31U, id & 7U,
                        class_name(flitsim_config_read(firmware, id, REG_BIT(PCI_CLASS) / 8, 3)),
                        name);
}

void flitsim_list_bytes(struct firmware *firmware, enum link_end end, struct text *out)
{
    for (unsigned offset = 0; offset < CONFIG_SPACE_BYTES; offset += DW_BYTES) {
        uint32_t dw = flitsim_config_read(firmware, firmware->ends[end].id, offset, DW_BYTES);

        if (offset % ROW_BYTES == 0)
            flitsim_text_printf(out, "%02x:", offset);
        flitsim_text_printf(out, " %02x %02x %02x %02x%s", dw & 0xFF, dw >> 8 & 0xFF,
                            dw >> 16 & 0xFF, dw >> 24,
                            (offset + DW_BYTES) % ROW_BYTES == 0 ? "\n" : "");
    }
}

/* The summary */

struct lister {
    struct firmware *firmware;
    enum link_end end;
    struct text *out;
};

static uint64_t get(const struct lister *lister, unsigned field)
{
    return flitsim_field_read(lister->firmware, lister->end, field);
}

static bool has(const struct lister *lister, enum reg_block block)
{
    return flitsim_has_block(lister->firmware, lister->end, block);
}

static const char *on_or_off(const struct lister *lister, unsigned field)
{
    return get(lister, field) ? "on" : "off";
}

PRINTF_LIKE(3, 4)
static void say(const struct lister *lister, const char *topic, const char *format, ...)
{
    va_list args;

    flitsim_text_printf(lister->out, "    %-10s", topic);
    va_start(args, format);
    flitsim_text_vprintf(lister->out, format, args);
    va_end(args);
    flitsim_text_printf(lister->out, "\n");
}

static void list_link(const struct lister *lister)
{
    uint64_t width = get(lister, PCIE_WIDTH);
    uint64_t mode = has(lister, REGS_FLEXBUS) ? get(lister, FLEXBUS_MODE) : 0;
    const char *standard = mode & FLEX_CXL_2_0 ? "CXL 2.0: io" : "CXL 1.1: io";

    if (width == 0) {
        say(lister, "link", "down");
        return;
    }
    say(lister, "link", "x%" PRIu64 " at %u GT/s, %s%s%s", width, 1U << get(lister, PCIE_SPEED),
        mode != 0 ? standard : "PCIe", mode & FLEX_CACHE ? ", cache" : "",
        mode & FLEX_MEM ? ", mem" : "");
}

static void list_requests(const struct lister *lister)
{
    uint64_t payload_bytes = 128U << get(lister, PCIE_MAX_PAYLOAD);
    uint64_t read_bytes = 128U << get(lister, PCIE_MAX_READ);
    unsigned narrow_tag_bits = get(lister, PCIE_8_BIT_TAGS) ? 8 : 5;
    unsigned tag_bits = get(lister, PCIE_10_BIT_TAGS) ? 10 : narrow_tag_bits;
    bool ats = has(lister, REGS_ATSCAP) && get(lister, ATSCAP_ENABLE);

    say(lister, "requests", "bus master %s, payloads of %s, reads of %s, %u-bit tags%s",
        on_or_off(lister, PCI_BUS_MASTER), SIZE(payload_bytes), SIZE(read_bytes), tag_bits,
        ats ? ", ATS" : "");
}

static void list_addresses(const struct lister *lister)
{
    uint64_t registers = get(lister, PCI_BAR0) & ~BAR_FLAG_BITS;
    uint64_t memory = has(lister, REGS_ENDPOINT) ? get(lister, ENDPOINT_BAR2) & ~BAR_FLAG_BITS : 0;

    if (registers != 0)
        say(lister, "BAR0", "registers at 0x%" PRIx64, registers);
    if (memory != 0)
        say(lister, "BAR2", "memory at 0x%" PRIx64, memory);
    if (has(lister, REGS_RCRB))
        say(lister, "RCRB", "at 0x%" PRIx64 ", component registers at 0x%" PRIx64,
            lister->firmware->ends[lister->end].rcrb, get(lister, RCRB_MEMBAR0) & ~BAR_FLAG_BITS);
}

static void list_cxl_device(const struct lister *lister)
{
    if (get(lister, CXLDEV_HAS_CACHE))
        say(lister, "CXL.cache", "%s", on_or_off(lister, CXLDEV_CACHE_ENABLE));
    if (!get(lister, CXLDEV_HAS_MEM))
        return;

    uint64_t base = get(lister, CXLDEV_BASE_HIGH) << 32;

    base |= get(lister, CXLDEV_BASE_LOW) * DECODER_ALIGNMENT_BYTES;
    if (has(lister, REGS_HDM) || !get(lister, CXLDEV_MEM_ENABLE))
        say(lister, "CXL.mem", "%s", on_or_off(lister, CXLDEV_MEM_ENABLE));
    else
        say(lister, "CXL.mem", "on, at 0x%" PRIx64, base);
}

static void list_targets(const struct lister *lister, uint64_t targets, unsigned ways)
{
    struct text list = { 0 };

    for (unsigned way = 0; way < ways; way++)
        flitsim_text_printf(&list, "%s%" PRIu64, way > 0 ? ", " : "",
                            targets >> 8 * way & UINT8_MAX);
    say(lister, "", "to port%s %s", ways > 1 ? "s" : "", flitsim_text_string(&list));
    lister->out->failed |= list.failed;
    flitsim_text_free(&list);
}

static void list_decoder(const struct lister *lister, unsigned index)
{
    uint64_t base = get(lister, flitsim_reg_copy(HDM_BASE, index)) * DECODER_ALIGNMENT_BYTES;
    uint64_t size_bytes = get(lister, flitsim_reg_copy(HDM_SIZE, index)) * DECODER_ALIGNMENT_BYTES;
    uint64_t granule_bytes = 256U << get(lister, flitsim_reg_copy(HDM_GRANULARITY, index));
    unsigned ways = flitsim_hdm_ways(get(lister, flitsim_reg_copy(HDM_WAYS, index)));

    if (ways == 1)
        say(lister, "decoder", "%s at 0x%" PRIx64, SIZE(size_bytes), base);
    else
        say(lister, "decoder", "%s at 0x%" PRIx64 ", over %u ways of %s", SIZE(size_bytes), base,
            ways, SIZE(granule_bytes));
    if (lister->end == AT_DEVICE && has(lister, REGS_BRIDGE))
        list_targets(lister, get(lister, flitsim_reg_copy(HDM_TARGETS, index)), ways);
}

/* The firmware commits them in order. */
static void list_decoders(const struct lister *lister)
{
    unsigned count = flitsim_hdm_count(get(lister, HDM_DECODER_COUNT));
    unsigned index = 0;

    for (; index < count && get(lister, flitsim_reg_copy(HDM_COMMITTED, index)); index++)
        list_decoder(lister, index);
    if (index == 0)
        say(lister, "decoder", "not committed");
}

/* The figures of a range follow it, and end with the write bandwidth. */
static void list_cdat(const struct lister *lister)
{
    uint8_t table[CDAT_MOST_BYTES + CDAT_LONG_ENTRY_BYTES] = { 0 };
    size_t size_bytes = flitsim_read_cdat(lister->firmware, table);
    double figures[1U << FIELD_WIDTH(DSLBIS_KIND)] = { 0 };

    for (size_t at = CDAT_HEADER_BYTES; at < size_bytes;) {
        uint64_t entry[CDAT_LONG_ENTRY_BYTES / sizeof(uint64_t)];

        for (size_t i = 0; i < COUNT_OF(entry); i++)
            entry[i] = flitsim_load_le64(table + at + i * sizeof(uint64_t));
        at += max_u64(flitsim_bits_get(entry, CDAT_ENTRY_LENGTH), DW_BYTES);
        if (flitsim_bits_get(entry, CDAT_ENTRY_TYPE) == CDAT_DSMAS)
            say(lister, "CDAT", "%s %s", SIZE(flitsim_bits_get(entry, DSMAS_LENGTH)),
                flitsim_bits_get(entry, DSMAS_NON_VOLATILE) ? "persistent" : "volatile");
        if (flitsim_bits_get(entry, CDAT_ENTRY_TYPE) != CDAT_DSLBIS)
            continue;
        figures[flitsim_bits_get(entry, DSLBIS_KIND)] =
            (double)(flitsim_bits_get(entry, DSLBIS_UNIT) * flitsim_bits_get(entry, DSLBIS_VALUE));
        if (flitsim_bits_get(entry, DSLBIS_KIND) == DSLBIS_WRITE_BANDWIDTH)
            say(lister, "", "reads %.0f ns, %.1f GB/s; writes %.0f ns, %.1f GB/s",
                figures[DSLBIS_READ_LATENCY] / 1e3, figures[DSLBIS_READ_BANDWIDTH] / 1e3,
                figures[DSLBIS_WRITE_LATENCY] / 1e3, figures[DSLBIS_WRITE_BANDWIDTH] / 1e3);
    }
}

void flitsim_list_summary(struct firmware *firmware, enum link_end end, struct text *out)
{
    const struct lister lister = { firmware, end, out };

    if (end == AT_DEVICE && !firmware->configured) {
        say(&lister, "firmware", "could not configure it");
        return;
    }
    list_link(&lister);
    if (has(&lister, REGS_ENDPOINT))
        list_requests(&lister);
    list_addresses(&lister);
    if (has(&lister, REGS_CXLDEV))
        list_cxl_device(&lister);
    if (has(&lister, REGS_HDM))
        list_decoders(&lister);
    if (has(&lister, REGS_DOE))
        list_cdat(&lister);
    if (has(&lister, REGS_MBOX))
        say(&lister, "mailbox", "payloads of %s",
            SIZE(UINT64_C(1) << get(&lister, MBOX_PAYLOAD_LOG2)));
}
