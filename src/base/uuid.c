#include "base/uuid.h"

#include <stdio.h>
#include <uuid.h>

#define MOST_URL_BYTES 128U

bool flitsim_uuid_parse(const char *text, struct uuid *out)
{
    return uuid_parse(text, out->bytes) == 0;
}

struct uuid_text flitsim_uuid_format(struct uuid uuid)
{
    struct uuid_text out;

    uuid_unparse_lower(uuid.bytes, out.text);
    return out;
}

struct uuid flitsim_uuid_named(const char *sort, const char *name)
{
    char url[MOST_URL_BYTES];
    int length = snprintf(url, sizeof(url), "flitsim:%s/%s", sort, name);
    struct uuid uuid;

    assert(length > 0 && (size_t)length < sizeof(url));
    uuid_generate_sha1(uuid.bytes, *uuid_get_template("url"), url, (size_t)length);
    return uuid;
}
