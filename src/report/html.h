/* A result as one HTML file that needs nothing else. docs/report.md describes it.
 *
 * The file holds the styles and scripts of report/page/, and the data as JSON. All that is shown is
 * drawn from that data in the browser, so no text of a user is ever part of the markup. */
#ifndef FLITSIM_REPORT_HTML_H
#define FLITSIM_REPORT_HTML_H

#include "base/text.h"
#include "report/json.h"

struct html_report {
    const char *view;    /* the command whose result this is; page/main.js has a view for each */
    const char *subject; /* what it was given, such as the scenario's file; or NULL */
    const char *command; /* that repeats it; or NULL */
    struct json_object *result;
    struct json_object *extra; /* what the view needs beyond the result; or NULL */
};

/* Appends the file. The caller keeps the trees. */
void flitsim_html_write(struct text *out, const struct html_report *report);

#endif
