/* All the kinds of flit and packet that can be decoded and encoded, and their fields as a result.
 */
#ifndef FLITSIM_REPORT_PACKET_H
#define FLITSIM_REPORT_PACKET_H

#include "base/codec.h"
#include "report/json.h"

/* One packet in both its forms. */
struct coding {
    const struct codec *codec;
    struct packet packet;
    struct decoded decoded;
};

/* Such as "tlp". NULL after the last. */
const char *flitsim_codec_kind(size_t index);

enum flitsim_status flitsim_codec_find(const char *kind, const struct codec **found,
                                       flitsim_error **err);

/* Makes `packet` from words of the form FIELD=VALUE. */
enum flitsim_status flitsim_coding_encode(struct coding *coding, const char *const *words,
                                          size_t count, flitsim_error **err);

static inline enum flitsim_status flitsim_coding_decode(struct coding *coding, flitsim_error **err)
{
    return coding->codec->decode(coding->codec->variant, &coding->packet, &coding->decoded, err);
}

/* Once it is decoded. NULL when memory has run out. */
struct json_object *flitsim_coding_json(const struct coding *coding);

#endif
