/* flitsim man: prints the man page, from the tables that --help reads. */
#include <ctype.h>
#include <string.h>

#include "cli/help.h"
#include "cli/options.h"

/* What roff would obey, or would set as something that a shell does not take. */
static const char *const escapes[UINT8_MAX + 1] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
    ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

static void write_escaped(struct text *out, const char *text, size_t length)
{
    if (text[0] == '.')
        flitsim_text_printf(out, "\\&");
    for (size_t i = 0; i < length; i++) {
        const char *escape = escapes[(uint8_t)text[i]];

        flitsim_text_append(out, escape != NULL ? escape : &text[i],
                            escape != NULL ? strlen(escape) : 1);
    }
}

static void write_word(struct text *out, const char *before, const char *word, const char *after)
{
    flitsim_text_printf(out, "%s", before);
    write_escaped(out, word, strlen(word));
    flitsim_text_printf(out, "%s", after);
}

static void write_sentence(struct text *out, const char *summary)
{
    flitsim_text_printf(out, "%c", toupper((unsigned char)summary[0]));
    write_word(out, "", summary + 1, ".\n");
}

/* Indented lines are set as they are, and with `is_code` all are. */
static void write_paragraphs(struct text *out, const char *rest, bool is_code)
{
    bool in_code = false;

    flitsim_text_printf(out, ".PP\n");
    while (*rest != '\0') {
        const char *line = rest + strspn(rest, " ");
        bool code = is_code || line != rest;

        rest = line;
        size_t length = cli_take_line(&rest);

        if (code != in_code)
            flitsim_text_printf(out, code ? ".RS 4\n.nf\n" : ".fi\n.RE\n");
        in_code = code;
        write_escaped(out, line, length);
        flitsim_text_printf(out, length == 0 ? ".PP\n" : "\n");
    }
    if (in_code)
        flitsim_text_printf(out, ".fi\n.RE\n");
}

static void write_option(struct text *out, const struct option_info *option)
{
    write_word(out, ".TP\n\\fB", option->name, "\\fR");
    if (option->value != NULL)
        write_word(out, " \\fI", option->value, "\\fR");
    write_word(out, "\n", option->summary, "\n");
}

static void write_command(struct text *out, const struct command *command)
{
    write_word(out, ".SS flitsim ", command->name, command->operands[0] != '\0' ? " " : "");
    write_word(out, "", command->operands, "\n");
    write_sentence(out, command->summary);
    if (command->details != NULL)
        write_paragraphs(out, command->details, false);
    for (size_t id = 0; id < OPTION_COUNT; id++)
        if (command->options & TAKES(id))
            write_option(out, &cli_options[id]);
    flitsim_text_printf(out, ".PP\nExamples:\n");
    write_paragraphs(out, command->examples, true);
}

/* It has no date, so that equal sources give equal packages. */
static void write_page(struct text *out)
{
    flitsim_text_printf(out, ".TH FLITSIM 1 \"\" \"flitsim " FLITSIM_VERSION "\"\n.nh\n.ad l\n");
    write_word(out, ".SH NAME\nflitsim \\- ", PURPOSE, "\n");
    flitsim_text_printf(
        out, ".SH SYNOPSIS\n"
             "\\fBflitsim\\fR \\fICOMMAND\\fR [\\fIOPERAND\\fR]... [\\fIOPTION\\fR]...\n"
             ".SH DESCRIPTION\n"
             "A scenario describes hosts, switches, devices, links and their traffic in YAML.\n"
             "flitsim runs it, checks every load, and reports latency, bandwidth and the\n"
             "bottleneck. The scenario and its seed fix the result.\n"
             ".PP\n"
             "Options may stand anywhere. \\fB\\-\\-help\\fR explains a command, and\n"
             "\\fB\\-\\-version\\fR prints the version. Errors and progress go to standard error.\n"
             ".SH COMMANDS\n");
    for (const struct command *const *command = cli_commands; *command != NULL; command++)
        write_command(out, *command);

    flitsim_text_printf(out, ".SH EXIT STATUS\n");
    for (const struct exit_info *row = cli_exits; row->meaning != NULL; row++) {
        flitsim_text_printf(out, ".TP\n.B %d\n", (int)row->status);
        write_sentence(out, row->meaning);
    }
    flitsim_text_printf(out, ".SH FILES\n"
                             "These are under the prefix of the installation, such as /usr.\n"
                             ".TP\n.I share/doc/flitsim/README.md\n"
                             "The first page of the manual.\n"
                             ".TP\n.I share/flitsim/examples/\n"
                             "Scenarios, programs and a memory trace to start from.\n"
                             ".SH SEE ALSO\n"
                             ".BR lspci (8),\n.BR tshark (1),\n.BR valgrind (1)\n");
}

static enum exit_status run_man(const struct arguments *arguments)
{
    (void)arguments;
    return cli_print_page(write_page);
}

const struct command cli_man_command = {
    .name = "man",
    .operands = "",
    .summary = "print the man page",
    .details = "Prints the help of all commands in roff. 'flitsim man | man -l -' shows it.",
    .examples = "flitsim man > flitsim.1\n",
    .run = run_man,
};
