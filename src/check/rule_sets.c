#include "check/cachemem/catalogue.h"
#include "check/genz/genz_rules.h"
#include "check/io/io_rules.h"

const struct rule_set *const flitsim_rule_sets[] = {
    &flitsim_cachemem_rules, &flitsim_null_rules, &flitsim_almp_rules,
    &flitsim_io_rules,       &flitsim_genz_rules, NULL,
};
