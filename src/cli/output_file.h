/* Output files that are either wholly new or wholly old, whatever goes wrong. */
#ifndef FLITSIM_CLI_OUTPUT_FILE_H
#define FLITSIM_CLI_OUTPUT_FILE_H

#include "base/error.h"
#include "base/text.h"

/* Fails where cli_write_file() can be seen to fail, and touches nothing. */
enum flitsim_status cli_check_file(const char *path, flitsim_error **err);

/* Follows symbolic links, and keeps the mode of a file that it replaces. A device, a FIFO and "-",
 * which is standard output, are written directly. */
enum flitsim_status cli_write_file(const char *path, const struct text *contents,
                                   flitsim_error **err);

#endif
