/* The result of a run on one screen of a terminal. */
#ifndef FLITSIM_REPORT_SUMMARY_H
#define FLITSIM_REPORT_SUMMARY_H

#include "base/text.h"
#include "report/json.h"

void flitsim_summary(struct text *out, const struct json_object *result);

#endif
