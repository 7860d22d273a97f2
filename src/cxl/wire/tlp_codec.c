/* Between a TLP's bytes and its named fields: what lies around its header. */
#include <stdio.h>

#include "cxl/wire/framing.h"
#include "cxl/wire/io_codec.h"
#include "cxl/wire/tlp_fields.h"

#define SEQUENCE_BYTES 2U
#define SEQUENCE_BITS 12U
#define LEAST_TLP_BYTES (3 * DW_BYTES)

static_assert(FRAMED_TLP_MOST_BYTES <= MOST_PACKET_BYTES, "a codec's packet holds any TLP");

/* What a packet has beside the bits of its walk. Its payload need not be what Length says. */
struct parts {
    bool framed;
    bool numbered;
    unsigned sequence; /* with the reserved bits above it */
    struct tlp tlp;
    size_t payload_bytes;
    uint32_t ecrc;
    uint32_t lcrc;
};

static size_t lead_bytes(const struct parts *parts)
{
    if (parts->framed)
        return DW_BYTES;
    return parts->numbered ? SEQUENCE_BYTES : 0;
}

static size_t head_bytes(const struct tlp *tlp)
{
    return (tlp->prefix != 0 ? DW_BYTES : 0) + flitsim_tlp_header_bytes(&tlp->header);
}

static uint64_t walk_optional(struct walk *walk, const char *name, unsigned width, uint64_t value)
{
    const struct number_field field = { name, .largest = flitsim_ones(width) };

    return flitsim_walk_has(walk, name, value != 0) ? flitsim_walk_number(walk, &field, value) : 0;
}

static void walk_lead(struct walk *walk, struct parts *parts)
{
    const struct number_field field = { "Seq", .largest = SEQUENCE_NUMBERS - 1 };

    parts->framed = walk_optional(walk, "Framed", 1, parts->framed);
    parts->numbered = flitsim_walk_has(walk, field.name, parts->numbered) || parts->framed;
    if (!parts->numbered)
        return;

    uint64_t number = flitsim_walk_number(walk, &field, parts->sequence % SEQUENCE_NUMBERS);
    uint64_t reserved =
        parts->framed ? 0 : walk_optional(walk, "Reserved", 4, parts->sequence >> SEQUENCE_BITS);

    parts->sequence = (unsigned)(reserved << SEQUENCE_BITS | number);
}

static void walk_prefix(struct walk *walk, struct tlp *tlp)
{
    tlp->prefix = (uint32_t)walk_optional(walk, "Prefix", 32, tlp->prefix);
    if (tlp->prefix != 0 && tlp->prefix >> FIELD_LSB(TLP_FMT) != TLP_PREFIX_FMT)
        flitsim_walk_refuse(walk, "a Prefix has Fmt 4; give one from 0x80000000 to 0x9fffffff");
    if (tlp->prefix >> 24 == LD_ID_PREFIX)
        flitsim_walk_mean(walk, "LD-ID %u", flitsim_prefix_ld_id(tlp->prefix));
}

static void walk_payload(struct walk *walk, struct parts *parts)
{
    struct tlp *tlp = &parts->tlp;
    uint64_t *bits = &walk->bits[PM_FIRST_WORD];
    bool as_bytes = flitsim_walk_has(walk, "payload", parts->payload_bytes != PM_MESSAGE_BYTES);

    if (flitsim_is_pm_message(&tlp->header) && !as_bytes) {
        flitsim_walk_pm_message(walk);
        flitsim_pm_pack(&(struct pm_message){ { bits[0], bits[1] } }, tlp->payload);
        parts->payload_bytes = PM_MESSAGE_BYTES;
    } else if (parts->payload_bytes > 0 || flitsim_tlp_has_data(&tlp->header)) {
        flitsim_walk_bytes(walk, "payload", tlp->payload, parts->payload_bytes,
                           sizeof(tlp->payload));
    }
}

/* Makes the bytes as it goes, since the CRCs are of those. */
static void walk_checks(struct walk *walk, const struct parts *parts, struct packet *packet)
{
    const struct tlp *tlp = &parts->tlp;
    uint8_t *body = packet->bytes + lead_bytes(parts);
    size_t size_bytes = head_bytes(tlp) + parts->payload_bytes;

    flitsim_tlp_pack(tlp, body);
    memcpy(body + head_bytes(tlp), tlp->payload, parts->payload_bytes);
    if (flitsim_tlp_get(&tlp->header, TLP_TD)) {
        uint32_t right = flitsim_tlp_ecrc(body, size_bytes);

        flitsim_store_le32(body + size_bytes,
                           (uint32_t)flitsim_walk_check(walk, "ECRC", 32, parts->ecrc, right));
        size_bytes += DW_BYTES;
    }
    if (parts->numbered) {
        uint32_t right = flitsim_tlp_lcrc(parts->sequence, body, size_bytes);

        flitsim_store_le32(body + size_bytes,
                           (uint32_t)flitsim_walk_check(walk, "LCRC", 32, parts->lcrc, right));
        if (parts->lcrc == ~right)
            flitsim_walk_mean(walk, "inverted, as in a nullified TLP");
        size_bytes += DW_BYTES;
    }
    packet->size_bytes = lead_bytes(parts) + size_bytes;
    if (parts->framed) {
        flitsim_store_le32(packet->bytes, flitsim_stp_token(packet->size_bytes, parts->sequence));
    } else if (parts->numbered) {
        packet->bytes[0] = (uint8_t)(parts->sequence >> 8);
        packet->bytes[1] = (uint8_t)parts->sequence;
    }
}

static void walk_tlp(struct walk *walk, struct parts *parts, struct packet *packet)
{
    walk_lead(walk, parts);
    walk_prefix(walk, &parts->tlp);
    flitsim_walk_tlp_header(walk);
    parts->tlp.header = flitsim_walked_header(walk);
    walk_payload(walk, parts);
    walk_checks(walk, parts, packet);
}

/* The sequence number leaves two bytes over, and a token holds the packet's size. */
static void find_lead(const struct packet *packet, struct parts *parts)
{
    uint32_t token = flitsim_load_le32(packet->bytes);

    parts->sequence = flitsim_stp_sequence(token);
    parts->framed = packet->size_bytes % DW_BYTES == 0 &&
                    token == flitsim_stp_token(packet->size_bytes, parts->sequence);
    parts->numbered = parts->framed || packet->size_bytes % DW_BYTES == SEQUENCE_BYTES;
    if (!parts->framed)
        parts->sequence = (unsigned)packet->bytes[0] << 8 | packet->bytes[1];
}

static enum flitsim_status split(struct walk *walk, const struct packet *packet,
                                 struct parts *parts, flitsim_error **err)
{
    struct tlp *tlp = &parts->tlp;

    find_lead(packet, parts);

    const uint8_t *body = packet->bytes + lead_bytes(parts);
    size_t size_bytes = packet->size_bytes - lead_bytes(parts) - (parts->numbered ? DW_BYTES : 0);

    flitsim_walk_breaks(walk, flitsim_tlp_unpack(body, size_bytes, tlp));

    size_t ecrc_bytes = flitsim_tlp_get(&tlp->header, TLP_TD) * DW_BYTES;
    size_t least_bytes = head_bytes(tlp) + ecrc_bytes;

    if (size_bytes < least_bytes || size_bytes > least_bytes + TLP_MOST_PAYLOAD_BYTES) {
        return MISUSE(err, "a TLP that begins so has %zu bytes, and up to %u of payload; found %zu",
                      least_bytes, TLP_MOST_PAYLOAD_BYTES, size_bytes);
    }
    parts->payload_bytes = size_bytes - least_bytes;
    memcpy(tlp->payload, body + head_bytes(tlp), parts->payload_bytes);
    parts->ecrc = flitsim_load_le32(body + size_bytes - DW_BYTES);
    parts->lcrc = flitsim_load_le32(packet->bytes + packet->size_bytes - DW_BYTES);
    memcpy(walk->bits, tlp->header.bits, sizeof(tlp->header.bits));
    memcpy(&walk->bits[PM_FIRST_WORD], flitsim_pm_unpack(tlp->payload).bits, PM_MESSAGE_BYTES);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_tlp_decode(unsigned variant, const struct packet *packet,
                                       struct decoded *decoded, flitsim_error **err)
{
    struct walk walk = flitsim_walk_decoding(decoded);
    struct parts parts = { 0 };
    struct packet again;

    (void)variant;
    if (packet->size_bytes % SEQUENCE_BYTES != 0 || packet->size_bytes < LEAST_TLP_BYTES ||
        packet->size_bytes > FRAMED_TLP_MOST_BYTES) {
        return MISUSE(err,
                      "a TLP has %u to %u bytes in whole DWs of 4, and 6 more with its sequence "
                      "number and LCRC; found %zu",
                      LEAST_TLP_BYTES, TLP_MOST_BYTES, packet->size_bytes);
    }
    TRY(split(&walk, packet, &parts, err));
    walk_tlp(&walk, &parts, &again);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_tlp_encode(unsigned variant, const struct assignment *assignments,
                                       size_t count, struct packet *packet, flitsim_error **err)
{
    struct walk walk = flitsim_walk_encoding(assignments, count, err);
    struct parts parts = { 0 };
    const struct tlp_header *header = &parts.tlp.header;
    char what[FIELD_TEXT_BYTES] = "a TLP of a reserved kind";

    (void)variant;
    parts.payload_bytes =
        flitsim_walk_bytes(&walk, "payload", parts.tlp.payload, 0, sizeof(parts.tlp.payload));
    if (parts.payload_bytes % DW_BYTES != 0) {
        flitsim_walk_refuse(&walk, "payload has %zu bytes; give whole DWs of 4, and byte enables",
                            parts.payload_bytes);
    }
    flitsim_choose_tlp_kind(&walk, parts.payload_bytes);
    walk_tlp(&walk, &parts, packet);
    if (flitsim_tlp_name(header) != NULL)
        snprintf(what, sizeof(what), "this %s", flitsim_tlp_name(header));
    TRY(flitsim_walk_finish(&walk, what, "kind, or Fmt and Type, decide which it has"));
    if (flitsim_tlp_has_data(header) && parts.payload_bytes == 0 &&
        flitsim_walk_given(&walk, "payload") == NULL)
        return MISUSE(err, "%s carries data; give its bytes, as in payload=12345678", what);
    return FLITSIM_OK;
}
