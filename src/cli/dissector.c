/* flitsim dissector: prints the script with which Wireshark reads captures. */
#include "observe/wireshark/dissector.h"

#include "cli/cli.h"

static enum exit_status run_dissector(const struct arguments *arguments)
{
    (void)arguments;
    return cli_print_page(flitsim_write_dissector);
}

const struct command cli_dissector_command = {
    .name = "dissector",
    .operands = "",
    .summary = "print the Wireshark dissector for captures",
    .details =
        "Prints a Lua script with which Wireshark and tshark read what 'run --pcap' writes.\n"
        "Save it as ~/.local/lib/wireshark/plugins/flitsim.lua, or name it each time with\n"
        "-X lua_script:FILE.",
    .examples = "flitsim dissector > flitsim.lua\n",
    .run = run_dissector,
};
