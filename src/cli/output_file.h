/* Output files that are either wholly new or wholly old, whatever goes wrong. */
#ifndef FLITSIM_CLI_OUTPUT_FILE_H
#define FLITSIM_CLI_OUTPUT_FILE_H

#include "base/error.h"
#include "base/sink.h"
#include "base/text.h"

/* Fails where cli_write_file() can be seen to fail, and touches nothing. */
enum flitsim_status cli_check_file(const char *path, flitsim_error **err);

/* Follows symbolic links, and keeps the mode of a file that it replaces. A device, a FIFO and "-",
 * which is standard output, are written directly. */
enum flitsim_status cli_write_file(const char *path, const struct text *contents,
                                   flitsim_error **err);

/* As "-", or under any other name. */
bool cli_is_standard_output(const char *path);

/* Whether writing to `output` would replace the file that `other` names, however each is spelled.
 * Neither need exist yet. */
bool cli_would_replace(const char *output, const char *other);

/* Whether what is written to both would end up in one place that exists, such as a FIFO.
 * /dev/null does not count. */
bool cli_would_mingle(const char *output, const char *other);

/* Such a file, written piece by piece. */
struct output_stream;

/* `path` outlives it. The caller frees *out, even on failure. */
enum flitsim_status cli_stream_open(const char *path, struct output_stream **out,
                                    flitsim_error **err);

struct sink *cli_stream_sink(struct output_stream *stream);

/* Fails if a write has. */
enum flitsim_status cli_stream_check(const struct output_stream *stream, flitsim_error **err);

/* Only this replaces a regular file. */
enum flitsim_status cli_stream_commit(struct output_stream *stream, flitsim_error **err);

/* Accepts NULL. */
void cli_stream_free(struct output_stream *stream);

#endif
