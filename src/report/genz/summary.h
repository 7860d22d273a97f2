/* What the terminal's report says of Gen-Z. */
#ifndef FLITSIM_REPORT_GENZ_SUMMARY_H
#define FLITSIM_REPORT_GENZ_SUMMARY_H

#include "report/summary_internal.h"

#define MOST_GENZ_ROWS 10U
#define MOST_SENTENCES 3U /* of one sort */
#define GENZ_NAME_COLUMNS 12U

#define ITEM(list, index) json_object_array_get_idx(list, index)
#define LENGTH(list) json_object_array_length(list)

/* The result has a `genz` section. */
void flitsim_summary_genz_tables(struct text *out, const struct json_object *result);
void flitsim_summary_genz_sentences(struct text *out, const struct json_object *result);

/* Their parts. */
void flitsim_show_fabric(struct text *out, const struct json_object *result);
void flitsim_tell_fabric(struct text *out, const struct json_object *result);
void flitsim_show_events(struct text *out, const struct json_object *events);
void flitsim_tell_events(struct text *out, const struct json_object *result);

#endif
