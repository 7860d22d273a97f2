/* The --json option. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/output_file.h"
#include "cli/standard_output.h"

bool cli_json_only(const struct arguments *arguments)
{
    const char *path = arguments->values[OPTION_JSON];

    return path != NULL && strcmp(path, "-") == 0;
}

enum flitsim_status cli_write_json(const struct arguments *arguments, struct json_object *result,
                                   flitsim_error **err)
{
    const char *path = arguments->values[OPTION_JSON];
    struct text contents = { 0 };

    if (path == NULL)
        return FLITSIM_OK;

    const char *json =
        result == NULL ? NULL : json_object_to_json_string_ext(result, JSON_FOR_FILES);

    if (json != NULL)
        flitsim_text_printf(&contents, "%s\n", json);
    if (json == NULL || contents.failed) {
        flitsim_text_free(&contents);
        return flitsim_fail_memory(err);
    }

    enum flitsim_status status = cli_write_file(path, &contents, err);

    flitsim_text_free(&contents);
    return status;
}

/* The summary comes first, so that the results are seen even if the file cannot be written. */
enum flitsim_status cli_report(const struct arguments *arguments, struct json_object *result,
                               void (*summarize)(struct text *, const struct json_object *),
                               flitsim_error **err)
{
    struct text summary = { 0 };

    if (result != NULL && !cli_standard_output_is_taken(arguments))
        summarize(&summary, result);
    bool failed = result == NULL || summary.failed;
    if (!failed)
        cli_print(flitsim_text_string(&summary));
    flitsim_text_free(&summary);
    return failed ? flitsim_fail_memory(err) : cli_write_json(arguments, result, err);
}
