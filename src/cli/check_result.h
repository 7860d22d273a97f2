/* What flitsim check has found, as JSON and for people; and the page of its rules. */
#ifndef FLITSIM_CLI_CHECK_RESULT_H
#define FLITSIM_CLI_CHECK_RESULT_H

#include "base/text.h"
#include "check/checker.h"
#include "report/json.h"

/* NULL when memory has run out. */
struct json_object *cli_check_result(const struct checker *checker);

void cli_check_summary(struct text *out, const struct json_object *result);

#endif
