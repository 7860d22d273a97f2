/* A device's Coherent Device Attribute Table: its memory, how fast that is, and its initiator. */
#include "cxl/function/internal.h"

#define DSIS_BYTES 8U
#define MOST_DSLBIS_VALUE 0xFFFEU
#define MB 1000000U

struct entry {
    uint64_t bits[CDAT_LONG_ENTRY_BYTES / sizeof(uint64_t)];
};

static size_t put(uint8_t *at, struct entry entry, enum cdat_type type)
{
    size_t size_bytes = type == CDAT_DSIS ? DSIS_BYTES : CDAT_LONG_ENTRY_BYTES;

    flitsim_bits_set(entry.bits, CDAT_ENTRY_TYPE, type);
    flitsim_bits_set(entry.bits, CDAT_ENTRY_LENGTH, size_bytes);
    for (size_t i = 0; i < size_bytes / sizeof(uint64_t); i++)
        flitsim_store_le64(at + i * sizeof(uint64_t), entry.bits[i]);
    return size_bytes;
}

static size_t put_figure(uint8_t *at, unsigned handle, enum dslbis_kind kind, uint64_t figure)
{
    struct entry entry = { 0 };
    uint64_t unit = 1;

    while (figure / unit > MOST_DSLBIS_VALUE)
        unit *= 10;
    flitsim_bits_set(entry.bits, CDAT_RANGE_HANDLE, handle);
    flitsim_bits_set(entry.bits, DSLBIS_KIND, kind);
    flitsim_bits_set(entry.bits, DSLBIS_UNIT, unit);
    flitsim_bits_set(entry.bits, DSLBIS_VALUE, figure / unit);
    return put(at, entry, CDAT_DSLBIS);
}

/* The volatile range, if there is one, has handle 0, and the persistent range handle 1. */
static size_t put_range(uint8_t *at, const struct memory_rating *memory, bool persistent)
{
    uint64_t volatile_bytes = memory->capacity_bytes - memory->persistent_bytes;
    uint64_t length_bytes = persistent ? memory->persistent_bytes : volatile_bytes;
    struct entry range = { 0 };

    if (length_bytes == 0)
        return 0;
    flitsim_bits_set(range.bits, CDAT_RANGE_HANDLE, persistent);
    flitsim_bits_set(range.bits, DSMAS_NON_VOLATILE, persistent);
    flitsim_bits_set(range.bits, DSMAS_BASE, persistent ? volatile_bytes : 0);
    flitsim_bits_set(range.bits, DSMAS_LENGTH, length_bytes);

    size_t size = put(at, range, CDAT_DSMAS);

    size += put_figure(at + size, persistent, DSLBIS_READ_LATENCY, memory->read_latency_ps);
    size += put_figure(at + size, persistent, DSLBIS_WRITE_LATENCY, memory->write_latency_ps);
    size += put_figure(at + size, persistent, DSLBIS_READ_BANDWIDTH, memory->read_bytes_per_s / MB);
    size +=
        put_figure(at + size, persistent, DSLBIS_WRITE_BANDWIDTH, memory->write_bytes_per_s / MB);
    return size;
}

size_t flitsim_cdat_make(const struct function_setup *setup, uint8_t table[CDAT_MOST_BYTES])
{
    bool has_memory = setup->memory.capacity_bytes > 0;
    size_t size_bytes = CDAT_HEADER_BYTES;
    uint64_t header = 0;
    uint8_t sum = 0;

    memset(table, 0, CDAT_MOST_BYTES);
    size_bytes += put_range(table + size_bytes, &setup->memory, false);
    size_bytes += put_range(table + size_bytes, &setup->memory, true);
    if (setup->cache_bytes > 0) {
        struct entry initiator = { 0 };

        flitsim_bits_set(initiator.bits, DSIS_HAS_MEMORY, has_memory);
        size_bytes += put(table + size_bytes, initiator, CDAT_DSIS);
    }
    flitsim_bits_set(&header, CDAT_LENGTH, size_bytes);
    flitsim_bits_set(&header, CDAT_REVISION, 1);
    flitsim_store_le64(table, header);
    for (size_t i = 0; i < size_bytes; i++)
        sum = (uint8_t)(sum + table[i]);
    table[FIELD_LSB(CDAT_CHECKSUM) / 8] = (uint8_t)-sum;
    return size_bytes;
}
