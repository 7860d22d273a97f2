/* Flits and packets as named fields. */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "base/suggest.h"
#include "report/packet.h"

struct flitsim_packet {
    struct coding coding;
    struct json_object *json;
    const char *json_text;
};

/* `status` is that of giving the packet its bytes. */
static enum flitsim_status hand_out(flitsim_packet *packet, enum flitsim_status status,
                                    flitsim_packet **out, flitsim_error **err)
{
    if (status == FLITSIM_OK)
        status = flitsim_coding_decode(&packet->coding, err);
    if (status == FLITSIM_OK) {
        packet->json = flitsim_coding_json(&packet->coding);
        if (packet->json != NULL)
            packet->json_text =
                json_object_to_json_string_ext(packet->json, JSON_C_TO_STRING_PLAIN);
        if (packet->json_text == NULL)
            status = flitsim_fail_memory(err);
    }
    if (status == FLITSIM_OK)
        *out = packet;
    else
        flitsim_packet_free(packet);
    return status;
}

static enum flitsim_status begin(const char *kind, flitsim_packet **packet, flitsim_error **err)
{
    const struct codec *codec = NULL;

    TRY(flitsim_codec_find(kind, &codec, err));
    *packet = calloc(1, sizeof(**packet));
    if (*packet == NULL)
        return flitsim_fail_memory(err);
    (*packet)->coding.codec = codec;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_packet_decode(const char *kind, const void *bytes, size_t size_bytes,
                                          flitsim_packet **out, flitsim_error **err)
{
    flitsim_packet *packet = NULL;

    if (kind == NULL || bytes == NULL || out == NULL)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;
    TRY(begin(kind, &packet, err));
    memcpy(packet->coding.packet.bytes, bytes, min_u64(size_bytes, MOST_PACKET_BYTES));
    packet->coding.packet.size_bytes = size_bytes;
    return hand_out(packet, FLITSIM_OK, out, err);
}

enum flitsim_status flitsim_packet_encode(const char *kind, const char *const *fields,
                                          size_t field_count, flitsim_packet **out,
                                          flitsim_error **err)
{
    flitsim_packet *packet = NULL;
    bool has_null = kind == NULL || out == NULL || (fields == NULL && field_count > 0);

    for (size_t i = 0; !has_null && i < field_count; i++)
        has_null = fields[i] == NULL;
    if (has_null)
        return flitsim_refuse_null(__func__, err);
    *out = NULL;
    TRY(begin(kind, &packet, err));
    return hand_out(packet, flitsim_coding_encode(&packet->coding, fields, field_count, err), out,
                    err);
}

const uint8_t *flitsim_packet_bytes(const flitsim_packet *packet)
{
    return packet != NULL ? packet->coding.packet.bytes : NULL;
}

size_t flitsim_packet_size_bytes(const flitsim_packet *packet)
{
    return packet != NULL ? packet->coding.packet.size_bytes : 0;
}

bool flitsim_packet_crc_ok(const flitsim_packet *packet)
{
    return packet != NULL && packet->coding.decoded.crc_ok;
}

const char *flitsim_packet_field(const flitsim_packet *packet, const char *name)
{
    if (packet == NULL || name == NULL)
        return NULL;

    const struct decoded *decoded = &packet->coding.decoded;

    for (size_t i = 0; i < decoded->field_count; i++)
        if (flitsim_same_word(decoded->fields[i].name, name))
            return decoded->fields[i].value;
    return NULL;
}

const char *flitsim_packet_json(const flitsim_packet *packet)
{
    return packet != NULL ? packet->json_text : NULL;
}

void flitsim_packet_free(flitsim_packet *packet)
{
    if (packet != NULL)
        json_object_put(packet->json);
    free(packet);
}
