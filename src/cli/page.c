/* Prints a page of the manual that the library writes. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/standard_output.h"

enum exit_status cli_print_page(void (*write)(struct text *out))
{
    struct text text = { 0 };
    flitsim_error *error = NULL;

    write(&text);

    enum flitsim_status status = text.failed ? flitsim_fail_memory(&error) : FLITSIM_OK;

    if (status == FLITSIM_OK)
        cli_print(flitsim_text_string(&text));
    flitsim_text_free(&text);
    return status == FLITSIM_OK ? EXIT_WELL : cli_report_error(status, error);
}
