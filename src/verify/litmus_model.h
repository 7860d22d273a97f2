/* The model of a litmus test: each line runs the protocol, and the scripts begin its operations,
 * or send the TLPs that do.
 *
 * Beside the invariants of flitsim_line_step() it checks "data-value", as the model of one line
 * does, and "expected-value". It is quiescent only once every script has ended. */
#ifndef FLITSIM_VERIFY_LITMUS_MODEL_H
#define FLITSIM_VERIFY_LITMUS_MODEL_H

#include "verify/litmus_values.h"

#define EXPECTED_VALUE "expected-value"

struct litmus_model {
    struct model model;
    const struct litmus_plan *plan;
    struct litmus_values *values;
    bool checks_expectations;
};

void flitsim_litmus_model_init(struct litmus_model *model, const struct litmus_plan *plan,
                               struct litmus_values *values);

/* The number of the value that each observed operation has returned, by its slot. */
const uint8_t *flitsim_litmus_returned(const struct litmus_model *model, const uint64_t *state);

#endif
