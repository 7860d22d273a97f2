/* The model of one line on which every agent may begin any operation at any time.
 *
 * There are two values, and a store writes the one that is not the latest. Beside the invariants of
 * flitsim_line_step() it checks "data-value": a load returns a value that was the latest at some
 * time since it began, and a store to a part of the line finds the latest. */
#ifndef FLITSIM_VERIFY_LINE_MODEL_H
#define FLITSIM_VERIFY_LINE_MODEL_H

#include "verify/line.h"

/* It holds nothing that needs freeing. */
struct line_model {
    struct model model;
    struct line_system system;
};

/* The devices are symmetric, but for one of Type 2, and so are the cores. A flaw of the DCOH shows
 * only with `type2`. */
void flitsim_line_model_init(struct line_model *model, const struct line_options *options);

/* The events that an agent may begin, as a set. */
unsigned flitsim_line_model_events(enum line_table table);

/* Appends the same model in the Murphi language, for rumur. */
void flitsim_line_model_murphi(const struct line_model *model, struct text *out);

#endif
