/* Where each field of an explicit packet lies. Packing, unpacking, decode and encode all come from
 * these rows.
 *
 * A packet is a run of little-endian words, in this order:
 *
 *     DW0 to DW2, the SIDs (if GC), the R-Key (if RK), up to four words of body,
 *     the payload and its padding, the MGR-UUID, the Next Header (if NH), the last word. */
#ifndef FLITSIM_GENZ_WIRE_LAYOUT_H
#define FLITSIM_GENZ_WIRE_LAYOUT_H

#include "genz/wire/packet.h"

#define GENZ_WORD_BYTES 4U
#define GENZ_HEADER_BYTES 12U
#define GENZ_LEAST_BYTES (GENZ_LEAST_WORDS * GENZ_WORD_BYTES)

/* The words that hold numbers. An array of them has zeros for those that a packet lacks. */
enum genz_word {
    WORD_DW0,
    WORD_DW1,
    WORD_DW2,
    WORD_SIDS,
    WORD_RKEY,
    WORD_BODY0,
    WORD_BODY1,
    WORD_BODY2,
    WORD_BODY3,
    WORD_LAST,
    WORD_COUNT,
};

/* X(name, word, lsb, width, from, member) puts `width` bits of a field, starting with its bit
 * `from`, at bit `lsb` of a word. The rows of one field are neighbours. `member` says where the
 * field is kept while a packet is packed or unpacked. Bits without a row are reserved. */
/* clang-format off */
#define GENZ_COMMON_ROWS(X)                                             \
    X("OCL",        WORD_DW1,    3,  5,  0, fields->ocl)                \
    X("OpCode",     WORD_DW0,   24,  2,  0, fields->opcode)             \
    X("OpCode",     WORD_DW1,    0,  3,  2, fields->opcode)             \
    X("DCID",       WORD_DW0,    0,  5,  0, fields->dcid)               \
    X("DCID",       WORD_DW0,    8,  4,  5, fields->dcid)               \
    X("DCID",       WORD_DW0,   16,  3,  9, fields->dcid)               \
    X("SCID",       WORD_DW1,   20, 12,  0, fields->scid)               \
    X("Tag",        WORD_DW1,    8, 12,  0, fields->tag)                \
    X("VC",         WORD_DW0,   19,  5,  0, fields->vc)                 \
    X("AKey",       WORD_DW2,    0,  6,  0, fields->akey)               \
    X("Deadline",   WORD_DW2,    6, 10,  0, fields->deadline)           \
    X("ECN",        WORD_DW2,   16,  1,  0, fields->ecn)                \
    X("GC",         WORD_DW2,   17,  1,  0, fields->gc)                 \
    X("NH",         WORD_DW2,   18,  1,  0, fields->nh)                 \
    X("PM",         WORD_DW2,   19,  1,  0, fields->pm)                 \
    X("DSID",       WORD_SIDS,   0, 16,  0, fields->dsid)               \
    X("SSID",       WORD_SIDS,  16, 16,  0, fields->ssid)

#define GENZ_FRAMING_ROWS(X)                                            \
    X("LEN",        WORD_DW0,    5,  3,  0, derived->len)               \
    X("LEN",        WORD_DW0,   12,  4,  3, derived->len)               \
    X("PCRC",       WORD_DW0,   26,  6,  0, derived->pcrc)              \
    X("ECRC",       WORD_LAST,   8, 24,  0, derived->ecrc)

/* Rows that several formats share. */
#define GENZ_REQUEST_ROWS(X)                                            \
    X("RK",         WORD_DW2,   22,  1,  0, fields->rk)                 \
    X("RKey",       WORD_RKEY,   0, 32,  0, fields->rkey)               \
    X("FPS",        WORD_LAST,   6,  2,  0, fields->fps)

#define GENZ_CORE64_ROWS(X)                                             \
    GENZ_REQUEST_ROWS(X)                                                \
    X("LP",         WORD_DW2,   20,  1,  0, fields->lp)                 \
    X("TA",         WORD_DW2,   21,  1,  0, fields->ta)                 \
    X("PD",         WORD_LAST,   5,  1,  0, fields->pd)                 \
    X("Addr",       WORD_BODY0,  0, 32, 32, fields->address)            \
    X("Addr",       WORD_BODY1,  0, 32,  0, fields->address)

#define GENZ_STORE_ROWS(X)                                              \
    GENZ_CORE64_ROWS(X)                                                 \
    X("TC",         WORD_DW2,   23,  1,  0, fields->tc)                 \
    X("NS",         WORD_DW2,   24,  1,  0, fields->ns)                 \
    X("UN",         WORD_DW2,   25,  1,  0, fields->un)                 \
    X("PU",         WORD_DW2,   26,  1,  0, fields->pu)                 \
    X("RC",         WORD_DW2,   27,  1,  0, fields->rc)

#define GENZ_CONTROL_ROWS(X)                                            \
    GENZ_REQUEST_ROWS(X)                                                \
    X("DR",         WORD_DW2,   23,  1,  0, fields->dr)                 \
    X("DRIface",    WORD_BODY0,  0, 12,  0, fields->dr_interface)       \
    X("Addr",       WORD_BODY0, 12, 20, 32, fields->address)            \
    X("Addr",       WORD_BODY1,  0, 32,  0, fields->address)

/* The rows of each format, beside the common ones and the framing. */
#define GENZ_OPAQUE_ROWS(X)                                             \
    X("Opaque",     WORD_DW2,   20, 12,  0, fields->opaque)             \
    X("Tail",       WORD_LAST,   0,  8,  0, fields->tail)

#define GENZ_READ_ROWS(X)                                               \
    GENZ_CORE64_ROWS(X)                                                 \
    X("RDSize",     WORD_DW2,   23,  9,  0, fields->rd_size)

#define GENZ_WRITE_ROWS(X)                                              \
    GENZ_STORE_ROWS(X)                                                  \
    X("MS",         WORD_DW2,   28,  2,  0, fields->ms)                 \
    X("PadCNT",     WORD_DW2,   30,  2,  0, derived->pad_bytes)

#define GENZ_WRITE_PARTIAL_ROWS(X)                                      \
    GENZ_STORE_ROWS(X)                                                  \
    X("Mask",       WORD_BODY2,  0, 32,  0, fields->mask)               \
    X("Mask",       WORD_BODY3,  0, 32, 32, fields->mask)

#define GENZ_READ_RESPONSE_ROWS(X)                                      \
    X("LP",         WORD_DW2,   20,  1,  0, fields->lp)                 \
    X("MS",         WORD_DW2,   26,  2,  0, fields->ms)                 \
    X("RRSPReason", WORD_DW2,   28,  4,  0, fields->reason)             \
    X("PadCNT",     WORD_DW2,   24,  2,  0, derived->pad_bytes)

#define GENZ_ACK_ROWS(X)                                                \
    X("Reason",     WORD_DW2,   26,  6,  0, fields->reason)             \
    X("RNR_QD",     WORD_DW2,   20,  3,  0, fields->rnr_qd)             \
    X("RS",         WORD_DW2,   23,  3,  0, fields->rs)                 \
    X("RS",         WORD_LAST,   0,  8,  3, fields->rs)

#define GENZ_CONTROL_READ_ROWS(X)                                       \
    GENZ_CONTROL_ROWS(X)                                                \
    X("RDSize",     WORD_DW2,   24,  8,  0, fields->rd_size)

#define GENZ_CONTROL_WRITE_ROWS(X)                                      \
    GENZ_CONTROL_ROWS(X)                                                \
    X("PadCNT",     WORD_LAST,   0,  2,  0, derived->pad_bytes)

#define GENZ_EVENT_ROWS(X)                                              \
    X("Event",      WORD_DW2,   23,  8,  0, fields->event)              \
    X("EventID",    WORD_BODY1, 16, 16,  0, fields->event_id)           \
    X("ES",         WORD_BODY2,  0, 32,  0, fields->es)                 \
    X("IV",         WORD_DW2,   22,  1,  0, fields->iv)                 \
    X("IfaceID",    WORD_BODY0, 12, 12,  0, fields->interface)          \
    X("CV",         WORD_DW2,   20,  1,  0, fields->cv)                 \
    X("RCCID",      WORD_BODY0,  0, 12,  0, fields->rc_cid)             \
    X("SV",         WORD_DW2,   21,  1,  0, fields->sv)                 \
    X("RCSID",      WORD_BODY0, 24,  8,  0, fields->rc_sid)             \
    X("RCSID",      WORD_BODY1,  0,  8,  8, fields->rc_sid)

/* X(format, words of body, least and most bytes of payload, whether it has a MGR-UUID) */
#define GENZ_FORMATS(X)                                                  \
    X(GENZ_OPAQUE,        0, 0,          GENZ_MOST_BODY_BYTES,    false) \
    X(GENZ_READ,          2, 0,          0,                       false) \
    X(GENZ_WRITE,         2, 0,          GENZ_MOST_PAYLOAD_BYTES, false) \
    X(GENZ_WRITE_PARTIAL, 4, LINE_BYTES, LINE_BYTES,              false) \
    X(GENZ_READ_RESPONSE, 0, 0,          GENZ_MOST_PAYLOAD_BYTES, false) \
    X(GENZ_ACK,           0, 0,          0,                       false) \
    X(GENZ_CONTROL_READ,  2, 0,          0,                       true)  \
    X(GENZ_CONTROL_WRITE, 2, 0,          GENZ_MOST_PAYLOAD_BYTES, true)  \
    X(GENZ_EVENT,         3, 0,          0,                       false)
/* clang-format on */

struct genz_shape {
    uint8_t body_words;
    bool has_mgr_uuid;
    uint16_t least_payload_bytes, most_payload_bytes;
};

extern const struct genz_shape flitsim_genz_shapes[GENZ_FORMAT_COUNT];

/* The halves of packing and unpacking that know nothing of CRCs, for tools that must also handle
 * bad packets. */

/* Lays `words` out with the byte strings of `packet`, and returns the size. Of its fields only gc,
 * rk, nh and payload_bytes count. */
size_t flitsim_genz_join(enum genz_format format, const uint32_t words[WORD_COUNT],
                         const struct genz_packet *packet, uint8_t bytes[GENZ_MOST_BYTES]);

/* Goes by `size_bytes`, and not by LEN. If that suits no packet of the format, gives false and
 * only the common header's fields. The padding follows the payload in *packet. */
bool flitsim_genz_split(const uint8_t *bytes, size_t size_bytes, uint32_t words[WORD_COUNT],
                        struct genz_packet *packet);

/* Sets the ECRC. */
void flitsim_genz_seal(uint8_t *bytes, size_t size_bytes);

#endif
