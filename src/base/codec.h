/* Packets as lists of named fields, for people and scripts. Simulations do not come this way. */
#ifndef FLITSIM_BASE_CODEC_H
#define FLITSIM_BASE_CODEC_H

#include "base/error.h"
#include "base/text.h"

#define MOST_PACKET_BYTES 4128U
#define MOST_FIELDS 128U
#define FIELD_TEXT_BYTES 48U
#define MEANING_TEXT_BYTES 80U

struct packet {
    uint8_t bytes[MOST_PACKET_BYTES]; /* in wire order */
    size_t size_bytes;                /* a decoder refuses one that is too large for `bytes` */
};

struct decoded_field {
    char name[FIELD_TEXT_BYTES];
    const char *value;                /* "0x1f"; or, past 64 bits, bytes in wire order */
    char meaning[MEANING_TEXT_BYTES]; /* may be empty */
};

/* Every set bit of the packet is in one of the fields. */
struct decoded {
    bool crc_ok;
    const char *broken_rule; /* NULL if none can be seen in this packet alone */
    size_t field_count;
    struct decoded_field fields[MOST_FIELDS];
    size_t text_bytes;
    char text[2 * MOST_PACKET_BYTES + MOST_FIELDS * FIELD_TEXT_BYTES]; /* of their values */
};

/* It then has no fields, and nothing wrong. */
void flitsim_decoded_start(struct decoded *decoded);

/* Each adds a field that has no meaning yet. */
struct decoded_field *flitsim_decoded_add(struct decoded *decoded, const char *name,
                                          const char *value);
struct decoded_field *flitsim_decoded_add_number(struct decoded *decoded, const char *name,
                                                 uint64_t value);
struct decoded_field *flitsim_decoded_add_bytes(struct decoded *decoded, const char *name,
                                                const uint8_t *bytes, size_t size_bytes);

struct assignment {
    const char *name;
    const char *value;
};

typedef enum flitsim_status codec_decode_fn(unsigned variant, const struct packet *packet,
                                            struct decoded *decoded, flitsim_error **err);
typedef enum flitsim_status codec_encode_fn(unsigned variant, const struct assignment *assignments,
                                            size_t count, struct packet *packet,
                                            flitsim_error **err);

/* Takes a packet that could be decoded. */
typedef void codec_draw_fn(unsigned variant, const struct packet *packet, struct text *out);

/* One kind of packet. Encoding what was decoded gives the same bytes. */
struct codec {
    const char *kind;
    unsigned variant; /* tells apart the kinds that share functions */
    codec_decode_fn *decode;
    codec_encode_fn *encode;
    const char *checks;  /* the fields that crc_ok stands for */
    codec_draw_fn *draw; /* or NULL */
};

/* A field of up to 64 bits, as an encoder reads it. */
struct number_field {
    const char *name;
    uint64_t largest;
    bool always_hex; /* even without 0x */

    /* Gives NULL for a value that has no name, and may be NULL itself. */
    const char *(*name_of)(const void *context, uint64_t value);
    const void *context;
};

/* Takes decimal, 0x and hex, or a value's name in any letter case, with hyphens for its spaces if
 * need be. */
enum flitsim_status flitsim_codec_number(const struct number_field *field, const char *text,
                                         uint64_t *value, flitsim_error **err);

/* Takes exactly `size_bytes` in hex, for the field `name`. */
enum flitsim_status flitsim_codec_bytes(const char *name, const char *text, uint8_t *bytes,
                                        size_t size_bytes, flitsim_error **err);

enum flitsim_status flitsim_codec_refuse_repeats(const struct assignment *assignments, size_t count,
                                                 flitsim_error **err);

#endif
