/* Names come from our own tables, and need no escapes. */
#include "observe/wireshark/lua.h"

#include <inttypes.h>

void flitsim_lua_open(struct text *out, const char *key)
{
    flitsim_text_printf(out, "%s%s{ ", key != NULL ? key : "", key != NULL ? " = " : "");
}

void flitsim_lua_open_at(struct text *out, uint64_t index)
{
    flitsim_text_printf(out, "[%" PRIu64 "] = { ", index);
}

void flitsim_lua_close(struct text *out)
{
    flitsim_text_printf(out, "},\n");
}

void flitsim_lua_number(struct text *out, const char *key, uint64_t value)
{
    flitsim_text_printf(out, "%s = %" PRIu64 ", ", key, value);
}

void flitsim_lua_flag(struct text *out, const char *key, bool value)
{
    if (value)
        flitsim_text_printf(out, "%s = true, ", key);
}

void flitsim_lua_string(struct text *out, const char *key, const char *value)
{
    flitsim_text_printf(out, "%s = \"%s\", ", key, value);
}

void flitsim_lua_item(struct text *out, uint64_t value)
{
    flitsim_text_printf(out, "%" PRIu64 ", ", value);
}

void flitsim_lua_names(struct text *out, const char *key, const struct value_names *names)
{
    bool is_open = false;

    for (size_t value = 0; names != NULL && value < names->count; value++) {
        if (names->names[value] == NULL)
            continue;
        if (!is_open)
            flitsim_lua_open(out, key);
        is_open = true;
        flitsim_text_printf(out, "[%zu] = \"%s\", ", value, names->names[value]);
    }
    if (is_open)
        flitsim_text_printf(out, "}, ");
}

void flitsim_lua_row(struct text *out, const char *name, unsigned field, unsigned from,
                     const struct value_names *names)
{
    flitsim_text_printf(out, "{ \"%s\", %u, %u, %u, ", name, FIELD_LSB(field), FIELD_WIDTH(field),
                        from);
    flitsim_lua_names(out, "names", names);
    flitsim_lua_close(out);
}
