/* Where libyaml is too strict for files as editors save them, or too terse about a mistake. */
#ifndef FLITSIM_SCENARIO_SYNTAX_H
#define FLITSIM_SCENARIO_SYNTAX_H

#include <yaml.h>

#include "base/error.h"
#include "base/text.h"

/* Makes plain spaces of the tabs that open a blank line or a comment, which libyaml refuses, and of
 * the no-break spaces in text that was copied from a web page. Gives the new length. */
size_t flitsim_syntax_tidy(char *bytes, size_t length);

/* Adds the text in UTF-8, without a byte order mark. Only libyaml checks that it is valid. */
void flitsim_syntax_to_utf8(const char *bytes, size_t length, struct text *out);

/* A mark as a location. An `origin` without a line stands for all of its text. */
struct location flitsim_syntax_locate(struct location origin, yaml_mark_t mark);

/* The error of a parser that failed on these bytes, with its place and a remedy. */
void flitsim_syntax_explain(const yaml_parser_t *parser, const char *bytes, size_t length,
                            struct location origin, flitsim_error **err);

#endif
