/* The two jobs of `flitsim verify`. Each gives a verdict as JSON, which the caller owns. */
#ifndef FLITSIM_VERIFY_VERIFY_H
#define FLITSIM_VERIFY_VERIFY_H

#include "scenario/scenario.h"
#include "verify/line_model.h"
#include "verify/verdict.h"

/* Explores all that the agents of one line can do. */
enum flitsim_status flitsim_verify_line(const struct line_model *model,
                                        const struct search_options *options,
                                        struct json_object **verdict, flitsim_error **err);

/* Explores every interleaving of a scenario's scripts, and lists their outcomes. `flaw` may be
 * NULL. `options` has no `at_rest`. */
enum flitsim_status flitsim_verify_scripts(const struct scenario *scenario, const struct flaw *flaw,
                                           const struct search_options *options,
                                           struct json_object **verdict, flitsim_error **err);

#endif
