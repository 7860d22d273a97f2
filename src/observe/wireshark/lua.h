/* Writes the entries of Lua tables, in the forms that fields.lua describes. */
#ifndef FLITSIM_OBSERVE_WIRESHARK_LUA_H
#define FLITSIM_OBSERVE_WIRESHARK_LUA_H

#include "base/codec_walk.h"

/* What follows goes into the table `key`, or into the next one of a list if that is NULL. */
void flitsim_lua_open(struct text *out, const char *key);
void flitsim_lua_open_at(struct text *out, uint64_t index);
void flitsim_lua_close(struct text *out);

void flitsim_lua_number(struct text *out, const char *key, uint64_t value);
void flitsim_lua_flag(struct text *out, const char *key, bool value);
void flitsim_lua_string(struct text *out, const char *key, const char *value);

/* A number that has no key. */
void flitsim_lua_item(struct text *out, uint64_t value);

/* The names of values from 0 up; nothing if none has one. */
void flitsim_lua_names(struct text *out, const char *key, const struct value_names *names);

/* The bits at `field` are those of the value from bit `from` on. `names` may be NULL. */
void flitsim_lua_row(struct text *out, const char *name, unsigned field, unsigned from,
                     const struct value_names *names);

/* Each writes the entries of one module. */
void flitsim_lua_flit_tables(struct text *out);
void flitsim_lua_io_tables(struct text *out);
void flitsim_lua_genz_tables(struct text *out);

#endif
