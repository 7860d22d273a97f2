/* Prints a SystemVerilog module that holds the package's structs and enums to the layout tables and
 * to the public header. A name that the package lacks stops its compilation. */
#include <ctype.h>
#include <flitsim/flitsim.h>
#include <stdio.h>

#include "cxl/wire/message.h"

#define NAME_BYTES 32U

/* "SnpType" is snp_type, "LD-ID" ld_id, and "M2S RwD" m2s_rwd. */
static const char *snake_case(const char *name, char out[NAME_BYTES])
{
    char *at = out;

    for (size_t i = 0; name[i] != '\0'; i++) {
        if (i > 0 && islower(name[i - 1]) && isupper(name[i]) && islower(name[i + 1]))
            *at++ = '_';
        *at++ = (char)(isalnum(name[i]) ? tolower(name[i]) : '_');
    }
    *at = '\0';
    return out;
}

static void check_field(const char *type, const char *name, unsigned field)
{
    printf("begin automatic %s_t it = '0; it.%s = ~it.%s;\n", type, name, name);
    printf("same(\"%s_t.%s\", 128'(it), 128'({%u{1'b1}}) << %u); end\n", type, name,
           FIELD_WIDTH(field), FIELD_LSB(field));
}

static void check_constant(const char *name, unsigned value)
{
    printf("same(\"%s\", 128'(%s), %u);\n", name, name, value);
}

static void check_opcodes(enum channel channel, const char *type, unsigned field)
{
    unsigned count = 0;

    for (unsigned opcode = 0; opcode < 1U << FIELD_WIDTH(field); opcode++) {
        const char *known = flitsim_opcode_name_of(channel, opcode);
        char name[NAME_BYTES];

        if (known == NULL)
            continue;
        snprintf(name, sizeof name, "%.3s_%s", flitsim_channels[channel].name, known);
        for (char *hyphen = strchr(name, '-'); hyphen != NULL; hyphen = strchr(name, '-'))
            *hyphen = '_';
        check_constant(name, opcode);
        count++;
    }
    printf("begin %s_opcode_e it; same(\"opcodes of %s\", 128'(it.num()), %u); end\n", type, type,
           count);
}

static void check_channel(enum channel channel)
{
    const struct channel_info *info = &flitsim_channels[channel];
    char type[NAME_BYTES];
    char name[NAME_BYTES];

    snake_case(info->name, type);
    printf("same(\"%s_t\", 128'($bits(%s_t)), %u);\n", type, type, info->width);
    check_field(type, "valid", MESSAGE_VALID);
    for (const struct named_field *row = info->fields; row->name != NULL; row++) {
        check_field(type, snake_case(row->name, name), row->field);
        if (strcmp(name, "opcode") == 0)
            check_opcodes(channel, type, row->field);
    }
}

/* clang-format off */
#define SAME(name) { #name, name }
#define PUBLIC(name) { #name, FLITSIM_##name }
#define OUTPUT(name) { "flitsim_pkg::" #name, FLITSIM_OUTPUT_##name }

static const struct {
    const char *name;
    unsigned value;
} constants[] = {
    { "SNP_NO_OP", M2S_SNP_NO_OP }, { "SNP_DATA", M2S_SNP_DATA },
    { "SNP_CUR", M2S_SNP_CUR }, { "SNP_INV", M2S_SNP_INV },
    SAME(META_STATE), SAME(META_NO_OP), SAME(META_INVALID), SAME(META_ANY), SAME(META_SHARED),
    SAME(LOAD_LIGHT), SAME(LOAD_OPTIMAL), SAME(LOAD_MODERATE), SAME(LOAD_SEVERE),
    PUBLIC(H2D_REQ), PUBLIC(H2D_RSP), PUBLIC(H2D_DATA), PUBLIC(M2S_REQ), PUBLIC(M2S_RWD),
    PUBLIC(D2H_REQ), PUBLIC(D2H_RSP), PUBLIC(D2H_DATA), PUBLIC(S2M_NDR), PUBLIC(S2M_DRS),
    PUBLIC(FLITS), PUBLIC(NOTICE_POWER_ON), PUBLIC(NOTICE_LINK_UP), PUBLIC(NOTICE_LINK_DOWN),
    PUBLIC(NOTICE_RETRAINED), PUBLIC(NOTICE_ERASE), PUBLIC(NOTICE_POISON), PUBLIC(NOTICE_REPLACE),
    PUBLIC(NOTICE_VIRAL), PUBLIC(NOTICE_WRITE_BACK), OUTPUT(PCAP), OUTPUT(HTML), OUTPUT(JSON),
};
/* clang-format on */

int main(void)
{
    puts("module layout_checks;\n"
         "timeunit 1ns; timeprecision 1ps;\n"
         "import flitsim_cxl_pkg::*, flitsim_message_pkg::*, checks_pkg::*;\n"
         "initial begin");
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        check_channel(channel);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        check_constant(constants[i].name, constants[i].value);
    puts("$display(\"layouts checked\");\nend\nendmodule");
    return fflush(stdout) != 0;
}
