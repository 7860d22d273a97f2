#include "cli/help.h"

#include <string.h>

#include "cli/options.h"

#define COMMAND_COLUMN 14
#define OPTION_COLUMN 26
#define PAGE_COLUMNS 80

const struct exit_info cli_exits[] = {
    { EXIT_WELL, "all is well" },
    { EXIT_CHECK_FAILED, "a check, a test or an expectation failed" },
    { EXIT_BAD_INPUT, "bad usage or bad input" },
    { EXIT_ENVIRONMENT, "the environment failed, as when a file cannot be written" },
    { EXIT_INTERRUPTED, "interrupted" },
    { 0 },
};

size_t cli_take_line(const char **text)
{
    size_t length = strcspn(*text, "\n");

    *text += length + ((*text)[length] == '\n');
    return length;
}

/* `after` may be NULL or empty. */
static int print_pair(const char *word, const char *after)
{
    if (after == NULL || after[0] == '\0')
        return printf("%s", word);
    return printf("%s %s", word, after);
}

static void print_option(const struct option_info *option)
{
    int used = printf("  ");

    used += print_pair(option->name, option->value);
    printf("%*s%s\n", used + 2 < OPTION_COLUMN ? OPTION_COLUMN - used : 2, "", option->summary);
}

/* Adds the words of a line to a paragraph that has reached `column`, and gives the new one. */
static size_t fill(const char *line, size_t length, size_t column)
{
    for (const char *word = line; word < line + length; word += strspn(word, " ")) {
        size_t size = strcspn(word, " \n");

        if (column > 0) {
            bool fits = column + 1 + size <= PAGE_COLUMNS;

            putchar(fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        printf("%.*s", (int)size, word);
        column += size;
        word += size;
    }
    return column;
}

static void print_details(const char *rest)
{
    size_t column = 0;

    while (*rest != '\0') {
        const char *line = rest;
        size_t length = cli_take_line(&rest);

        if (length > 0 && line[0] != ' ') {
            column = fill(line, length, column);
        } else {
            printf("%s%.*s\n", column > 0 ? "\n" : "", (int)length, line);
            column = 0;
        }
    }
    if (column > 0)
        putchar('\n');
}

void cli_print_overview(FILE *out)
{
    fputs("Usage: flitsim COMMAND [OPERAND]... [OPTION]...\n\n  " PURPOSE "\n\nCommands:\n", out);
    for (const struct command *const *command = cli_commands; *command != NULL; command++)
        fprintf(out, "  %-*s%s\n", COMMAND_COLUMN - 2, (*command)->name, (*command)->summary);
    fputs("\n"
          "Start with 'flitsim run expander'. 'flitsim COMMAND --help' explains a command,\n"
          "with examples, and 'flitsim --version' gives the version.\n"
          "\n"
          "Exit status:\n",
          out);
    for (const struct exit_info *row = cli_exits; row->meaning != NULL; row++)
        fprintf(out, "  %-5d%s\n", (int)row->status, row->meaning);
}

void cli_print_help(const struct command *command)
{
    printf("Usage: flitsim ");
    print_pair(command->name, command->operands);
    printf("%s\n\n  %s\n", command->options != 0 ? " [OPTION]..." : "", command->summary);
    if (command->details != NULL) {
        putchar('\n');
        print_details(command->details);
    }

    printf("\nOptions:\n");
    for (size_t id = 0; id < OPTION_COUNT; id++)
        if (command->options & TAKES(id))
            print_option(&cli_options[id]);
    print_option(&(struct option_info){ "-h, --help", NULL, "show this help" });

    printf("\nExamples:\n");
    for (const char *rest = command->examples; *rest != '\0';) {
        const char *line = rest;

        printf("  %.*s\n", (int)cli_take_line(&rest), line);
    }
}
