/* The script is a series of modules. The first are tables, written from the layouts that the
 * simulator uses. The others are the Lua files of this folder, which name no bit's position. */
#include "observe/wireshark/dissector.h"

#include "base/embedded.h"
#include "observe/wireshark/lua.h"

extern const struct embedded_file flitsim_lua_modules[];

static const struct {
    const char *name;
    void (*write)(struct text *out);
} tables[] = {
    { "flit_tables", flitsim_lua_flit_tables },
    { "io_tables", flitsim_lua_io_tables },
    { "genz_tables", flitsim_lua_genz_tables },
};

void flitsim_write_dissector(struct text *out)
{
    flitsim_text_printf(
        out, "-- A Wireshark dissector for CXL, PCIe and Gen-Z, written by 'flitsim dissector'.\n"
             "set_plugin_info({ version = \"" FLITSIM_VERSION "\", description = \"flitsim\" })\n\n"
             "local modules = {}\n"
             "local function require(name) return modules[name] end\n");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        flitsim_text_printf(out, "\nmodules.%s = {\n", tables[i].name);
        tables[i].write(out);
        flitsim_text_printf(out, "}\n");
    }
    for (const struct embedded_file *file = flitsim_lua_modules; file->name != NULL; file++)
        flitsim_text_printf(out, "\nmodules.%s = (function()\n%send)()\n", file->name, file->text);
}
