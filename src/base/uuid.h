/* Universally unique identifiers (ITU-T X.667). */
#ifndef FLITSIM_BASE_UUID_H
#define FLITSIM_BASE_UUID_H

#include <string.h>

#include "base/common.h"

#define UUID_BYTES 16U

/* In the order of the text form. Zeroed, it is the nil UUID, which stands for "none". */
struct uuid {
    uint8_t bytes[UUID_BYTES];
};

struct uuid_text {
    char text[sizeof("00112233-4455-6677-8899-aabbccddeeff")];
};

/* Takes the form above, in either letter case. */
bool flitsim_uuid_parse(const char *text, struct uuid *out);

struct uuid_text flitsim_uuid_format(struct uuid uuid);

/* The name-based UUID (version 5) of the URL "flitsim:SORT/NAME". */
struct uuid flitsim_uuid_named(const char *sort, const char *name);

static inline bool flitsim_uuid_equal(struct uuid a, struct uuid b)
{
    return memcmp(a.bytes, b.bytes, UUID_BYTES) == 0;
}

static inline bool flitsim_uuid_is_nil(struct uuid uuid)
{
    return flitsim_uuid_equal(uuid, (struct uuid){ 0 });
}

static inline struct uuid flitsim_uuid_at(const void *bytes)
{
    struct uuid uuid;

    memcpy(uuid.bytes, bytes, UUID_BYTES);
    return uuid;
}

#endif
