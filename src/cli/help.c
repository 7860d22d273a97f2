#include "cli/help.h"

#include <string.h>

#include "cli/options.h"

#define COMMAND_COLUMN 31
#define OPTION_COLUMN 22

/* `after` may be NULL or empty. */
static int print_pair(FILE *out, const char *word, const char *after)
{
    if (after == NULL || after[0] == '\0')
        return fprintf(out, "%s", word);
    return fprintf(out, "%s %s", word, after);
}

static void print_row(FILE *out, const char *word, const char *after, int column,
                      const char *summary)
{
    int used = fprintf(out, "  ");

    used += print_pair(out, word, after);
    fprintf(out, "%*s%s\n", used + 2 < column ? column - used : 2, "", summary);
}

void cli_print_overview(FILE *out, const struct command *const *commands)
{
    fputs("Usage: flitsim COMMAND [OPERAND]... [OPTION]...\n"
          "\n"
          "Runs CXL memory fabrics in software: real bytes in real flits.\n"
          "\n"
          "Commands:\n",
          out);
    for (; *commands != NULL; commands++) {
        const struct command *command = *commands;

        print_row(out, command->name, command->operands, COMMAND_COLUMN, command->summary);
    }
    fputs("\n"
          "'flitsim COMMAND --help' gives a command's options, 'flitsim --version' the version.\n"
          "\n"
          "Exit status: 0 all is well; 1 a check failed; 2 bad usage or bad input;\n"
          "3 the environment failed.\n",
          out);
}

void cli_print_help(const struct command *command)
{
    printf("Usage: flitsim ");
    print_pair(stdout, command->name, command->operands);
    printf("%s\n\n  %s\n", command->options != 0 ? " [OPTION]..." : "", command->summary);
    if (command->details != NULL) {
        size_t length = strlen(command->details);

        printf("\n%s%s", command->details, command->details[length - 1] == '\n' ? "" : "\n");
    }
    printf("\nOptions:\n");
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        const struct option_info *option = &cli_options[id];

        if (command->options & TAKES(id))
            print_row(stdout, option->name, option->value, OPTION_COLUMN, option->summary);
    }
    print_row(stdout, "-h, --help", NULL, OPTION_COLUMN, "show this help");
}
