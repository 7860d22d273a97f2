/* Whether a read gives what was written, as the requesters see it.
 *
 * A line is known by its address alone, since two CIDs may be one memory. It is checked only for
 * the requester and the memory of its last write, and only while no write can be on its way. */
#include <inttypes.h>
#include <stdio.h>

#include "check/genz/internal.h"

#define SLOT_BITS 16

/* The last line to be written, of those that share a slot. */
struct genz_line {
    uint64_t address;
    uint64_t way;   /* from which requester to which memory */
    uint64_t known; /* a bit for each byte */
    uint64_t generation;
    record_number written;
    uint32_t version;     /* rises with each write to the slot */
    uint32_t open_writes; /* to the slot. One that is lost stays open */
    uint8_t data[LINE_BYTES];
};

#define FOR_EACH_LINE(line, exchange)                                           \
    for (uint64_t(line) = (exchange)->address / LINE_BYTES,                     \
        last = ((exchange)->address + (exchange)->size_bytes - 1) / LINE_BYTES; \
         (exchange)->size_bytes > 0 && (line) <= last; (line)++)

static struct genz_line *slot_of(const struct genz_fabric_rules *fabric, uint64_t line)
{
    return &fabric->lines[line * GOLDEN_RATIO_64 >> (64 - SLOT_BITS)];
}

static uint64_t way_of(const struct genz_seen *seen)
{
    const struct genz_fields *fields = &seen->packet->fields;

    return seen->sender->key ^ flitsim_genz_gcid(fields->dsid, fields->dcid);
}

static bool is_write(const struct genz_exchange *exchange)
{
    return exchange->format == GENZ_WRITE || exchange->format == GENZ_WRITE_PARTIAL;
}

/* Requests */

static void write_line(const struct genz_seen *seen, uint64_t line)
{
    const struct genz_fields *fields = &seen->packet->fields;
    struct genz_line *slot = slot_of(seen->fabric, line);
    uint64_t address = line * LINE_BYTES;
    bool is_partial = fields->opcode == GENZ_OP_WRITE_PARTIAL;

    if (slot->address != address || slot->way != way_of(seen) ||
        slot->generation != seen->fabric->generation)
        slot->known = 0;
    if (LIKELY(fields->address == address && fields->payload_bytes == LINE_BYTES && !is_partial)) {
        memcpy(slot->data, seen->packet->payload, LINE_BYTES);
        slot->known = WHOLE_LINE;
    } else {
        for (unsigned i = 0; i < LINE_BYTES; i++) {
            uint64_t at = address + i - fields->address;

            if (at < fields->payload_bytes && (!is_partial || (fields->mask >> at & 1))) {
                slot->data[i] = seen->packet->payload[at];
                slot->known |= UINT64_C(1) << i;
            }
        }
    }
    if (slot->open_writes++ > 0)
        slot->known = 0;
    slot->address = address;
    slot->way = way_of(seen);
    slot->generation = seen->fabric->generation;
    slot->written = seen->record->number;
    slot->version++;
}

/* Of a read within one line whose bytes are beyond doubt; else 0. */
static uint32_t version_read(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    const struct genz_line *slot = slot_of(seen->fabric, exchange->address / LINE_BYTES);
    uint64_t offset = exchange->address - slot->address;

    return slot->open_writes == 0 && slot->way == way_of(seen) && offset < LINE_BYTES &&
                   offset + exchange->size_bytes <= LINE_BYTES
               ? slot->version
               : 0;
}

void flitsim_genz_begin_access(const struct genz_seen *seen, struct genz_exchange *exchange)
{
    struct genz_fabric_rules *fabric = seen->fabric;

    if (exchange->format == GENZ_READ) {
        if (fabric->lines != NULL && seen->sender->is_origin)
            exchange->version = version_read(seen, exchange);
        return;
    }
    fabric->has_unknown_writes |=
        !is_write(exchange) || !seen->sender->is_origin || seen->packet->fields.ta;
    if (fabric->has_unknown_writes)
        return;
    if (fabric->lines == NULL)
        fabric->lines = ARENA_ARRAY(seen->link->arena, struct genz_line, 1U << SLOT_BITS);
    if (fabric->lines == NULL) {
        flitsim_check_fail_memory(seen->link);
        return;
    }
    FOR_EACH_LINE(line, exchange)
    write_line(seen, line);
}

/* Answers */

RARELY_RUN static void compare(const struct genz_seen *seen, const struct genz_exchange *exchange,
                               struct genz_line *slot)
{
    size_t offset = exchange->address % LINE_BYTES;

    for (size_t i = 0; i < exchange->size_bytes; i++) {
        char deed[128];

        if (!(slot->known >> (offset + i) & 1) ||
            seen->packet->payload[i] == slot->data[offset + i])
            continue;
        (void)snprintf(deed, sizeof(deed),
                       "gave 0x%02x for the byte at 0x%" PRIx64 ", where 0x%02x was written",
                       seen->packet->payload[i], exchange->address + i, slot->data[offset + i]);
        flitsim_genz_blame(seen,
                           GENZ_BREACH(GENZ_RULE_DATA, seen->record, { slot->written, "the write" },
                                       { exchange->request, "the read" }),
                           deed);
        slot->known = 0;
    }
}

static void end_read(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    const struct genz_fabric_rules *fabric = seen->fabric;
    struct genz_line *slot = exchange->version != 0 && !fabric->has_unknown_writes
                                 ? slot_of(fabric, exchange->address / LINE_BYTES)
                                 : NULL;

    if (slot == NULL || slot->version != exchange->version || slot->known == 0 ||
        slot->generation != fabric->generation)
        GENZ_OMIT(seen, GENZ_OMIT_DATA);
    else if (memcmp(seen->packet->payload, slot->data + exchange->address % LINE_BYTES,
                    exchange->size_bytes) != 0)
        compare(seen, exchange, slot);
}

void flitsim_genz_end_access(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    const struct genz_fields *fields = &seen->packet->fields;

    if (exchange->format == GENZ_READ && flitsim_genz_format(fields) == GENZ_READ_RESPONSE &&
        fields->reason == REASON_NO_ERROR)
        end_read(seen, exchange);
    if (!is_write(exchange) || seen->fabric->has_unknown_writes)
        return;
    FOR_EACH_LINE(line, exchange)
    {
        struct genz_line *slot = slot_of(seen->fabric, line);

        slot->open_writes--;
        if (fields->reason != REASON_NO_ERROR)
            slot->known = 0;
    }
}
