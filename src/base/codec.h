/* Packets as lists of named fields, for people and scripts. Simulations do not come this way. */
#ifndef FLITSIM_BASE_CODEC_H
#define FLITSIM_BASE_CODEC_H

#include "base/error.h"

#define MOST_PACKET_BYTES 68U
#define MOST_FIELDS 128U
#define FIELD_TEXT_BYTES 48U

struct packet {
    uint8_t bytes[MOST_PACKET_BYTES]; /* in wire order */
    size_t size_bytes;                /* a decoder refuses one that is too large for `bytes` */
};

struct decoded_field {
    char name[FIELD_TEXT_BYTES];
    char value[FIELD_TEXT_BYTES];   /* "0x1f"; or, past 64 bits, bytes in wire order */
    char meaning[FIELD_TEXT_BYTES]; /* may be empty */
};

/* Every set bit of the packet is in one of the fields. */
struct decoded {
    bool crc_ok;
    const char *broken_rule; /* NULL if none can be seen in this packet alone */
    size_t field_count;
    struct decoded_field fields[MOST_FIELDS];
};

struct assignment {
    const char *name;
    const char *value;
};

typedef enum flitsim_status codec_decode_fn(unsigned variant, const struct packet *packet,
                                            struct decoded *decoded, flitsim_error **err);
typedef enum flitsim_status codec_encode_fn(unsigned variant, const struct assignment *assignments,
                                            size_t count, struct packet *packet,
                                            flitsim_error **err);

/* One kind of packet. Encoding what was decoded gives the same bytes. */
struct codec {
    const char *kind;
    unsigned variant; /* tells apart the kinds that share functions */
    codec_decode_fn *decode;
    codec_encode_fn *encode;
};

#endif
