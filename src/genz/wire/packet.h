/* A Gen-Z packet as a record of fields, and its bytes (Gen-Z Core Specification 1.1, as the
 * linux-genz tools lay it out). Nothing here knows of time.
 *
 * Packets of the point-to-point classes are the same records without CIDs. They have no bytes,
 * since no layout of theirs is public. */
#ifndef FLITSIM_GENZ_WIRE_PACKET_H
#define FLITSIM_GENZ_WIRE_PACKET_H

#include <string.h>

#include "genz/wire/ids.h"

#define GENZ_LEAST_WORDS 4U
#define GENZ_MOST_WORDS 126U
#define GENZ_MOST_BYTES (4 * GENZ_MOST_WORDS)
#define GENZ_MOST_PAYLOAD_BYTES 256U
#define GENZ_MOST_BODY_BYTES (4 * (GENZ_MOST_WORDS - GENZ_LEAST_WORDS)) /* if it is opaque */
#define GENZ_NEXT_HEADER_BYTES 16U
#define GENZ_MOST_DEADLINE 1023U

/* What a link carries. */
enum genz_opclasses {
    GENZ_EXPLICIT, /* the classes that have a label and CIDs */
    GENZ_P2P_CORE,
    GENZ_P2P_COHERENCY,
    GENZ_P2P_VENDOR,
};

/* OpClass labels. */
enum {
    OCL_CORE64 = 0,
    OCL_CONTROL = 1,
    OCL_FIRST_VENDOR = 0x18,
};
#define GENZ_VENDOR_CLASSES 8U

/* The OpCodes that are modelled. Core 64 and Control number them alike. */
enum {
    GENZ_OP_ACK = 0x00,
    GENZ_OP_READ_RESPONSE = 0x01,
    GENZ_FIRST_REQUEST = 0x04,
    GENZ_OP_WRITE = 0x04,
    GENZ_OP_EVENT = 0x0A,         /* Control only */
    GENZ_OP_WRITE_PARTIAL = 0x13, /* Core 64 only */
    GENZ_OP_READ = 0x1B,
};

/* The layouts. */
enum genz_format {
    GENZ_OPAQUE, /* a vendor-defined packet, or one whose layout is not known */
    GENZ_READ,
    GENZ_WRITE,
    GENZ_WRITE_PARTIAL,
    GENZ_READ_RESPONSE,
    GENZ_ACK,
    GENZ_CONTROL_READ,
    GENZ_CONTROL_WRITE,
    GENZ_EVENT,
    GENZ_FORMAT_COUNT,
};

/* Fields have the names that the specification gives them. Those that a format lacks are zero.
 * LEN, PadCNT and the CRCs follow from the rest. */
struct genz_fields {
    uint8_t opclasses; /* an enum genz_opclasses; it is the link's, and not in the bytes */

    /* The common header. */
    uint8_t ocl, opcode, vc, akey;
    bool ecn, gc, nh, pm;
    uint16_t dcid, scid, tag, deadline;
    uint16_t dsid, ssid; /* if `gc` */

    uint16_t payload_bytes; /* without padding; of an opaque body, whole words */

    /* Of requests. */
    uint8_t fps, ms;
    bool rk, lp, ta, tc, ns, un, pu, rc, pd, dr;
    uint16_t rd_size; /* as it is on the wire: in a Control Read, 0 stands for 256 */
    uint16_t dr_interface;
    uint32_t rkey; /* if `rk` */
    uint64_t address;
    uint64_t mask;

    /* Of responses. `reason` is also RRSPReason. */
    uint8_t reason, rnr_qd;
    uint16_t rs;

    /* Of an Unsolicited Event. */
    bool cv, sv, iv;
    uint8_t event;
    uint16_t rc_cid, rc_sid, interface, event_id;
    uint32_t es;

    /* Of an opaque packet: bits 31:20 of the third word, and the byte before the ECRC. */
    uint16_t opaque;
    uint8_t tail;
};

/* What follows the fields counts only where they say so, and need not be cleared. */
struct genz_packet {
    struct genz_fields fields;
    uint8_t payload[GENZ_MOST_BODY_BYTES];
    struct uuid mgr_uuid; /* of a Control Read or Write */
    uint8_t next_header[GENZ_NEXT_HEADER_BYTES];
};

static inline void flitsim_genz_clear(struct genz_fields *fields)
{
    /* In two halves, because gcc clears a block this large with a slow string instruction. */
    size_t half_bytes = sizeof(*fields) / 32 * 16;

    memset(fields, 0, half_bytes);
    memset((uint8_t *)fields + half_bytes, 0, sizeof(*fields) - half_bytes);
}

extern const uint8_t flitsim_genz_formats[OCL_CONTROL + 1][32];

/* The words of each format, without payload and optional parts. */
extern const uint8_t flitsim_genz_base_words[GENZ_FORMAT_COUNT];

static inline enum genz_format flitsim_genz_format(const struct genz_fields *fields)
{
    return fields->ocl <= OCL_CONTROL ? flitsim_genz_formats[fields->ocl][fields->opcode]
                                      : GENZ_OPAQUE;
}

static inline bool flitsim_genz_is_request(const struct genz_fields *fields)
{
    return fields->opcode >= GENZ_FIRST_REQUEST;
}

/* What a read or a write of Core 64 covers. */
static inline size_t flitsim_genz_access_bytes(const struct genz_fields *fields)
{
    return fields->opcode == GENZ_OP_READ ? fields->rd_size : fields->payload_bytes;
}

/* What a Control Read asks for. */
static inline uint16_t flitsim_genz_control_read_bytes(const struct genz_fields *fields)
{
    return fields->rd_size != 0 ? fields->rd_size : GENZ_MOST_PAYLOAD_BYTES;
}

/* LEN. */
static inline unsigned flitsim_genz_words(const struct genz_fields *fields)
{
    return flitsim_genz_base_words[flitsim_genz_format(fields)] + (fields->payload_bytes + 3U) / 4 +
           fields->gc + fields->rk + fields->nh * (GENZ_NEXT_HEADER_BYTES / 4);
}

/* Without the SID word, the sender is in the receiver's subnet. */
static inline uint32_t flitsim_genz_source(const struct genz_fields *fields, uint16_t own_sid)
{
    return flitsim_genz_gcid(fields->gc ? fields->ssid : own_sid, fields->scid);
}

/* Makes the bytes of an explicit packet, with both CRCs, and returns how many. Its fields fit. */
size_t flitsim_genz_pack(const struct genz_packet *packet, uint8_t bytes[GENZ_MOST_BYTES]);

enum genz_reception {
    GENZ_RECEIVED,
    GENZ_BAD_PCRC,
    GENZ_BAD_ECRC,  /* or LEN is not the size that came */
    GENZ_MISSHAPEN, /* the CRCs are good and the common header is read, but LEN suits no packet
                     * of its format */
};

/* `size_bytes` is a whole number of words, from GENZ_LEAST_WORDS to GENZ_MOST_WORDS. After a bad
 * CRC, *packet is as it was. */
enum genz_reception flitsim_genz_unpack(const uint8_t *bytes, size_t size_bytes,
                                        struct genz_packet *packet);

#endif
