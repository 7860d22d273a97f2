#include "check/rules.h"

const struct rule_set *const flitsim_rule_sets[] = {
    NULL,
};
