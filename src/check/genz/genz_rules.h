/* The rules of Gen-Z's explicit OpClasses. */
#ifndef FLITSIM_CHECK_GENZ_GENZ_RULES_H
#define FLITSIM_CHECK_GENZ_GENZ_RULES_H

#include "check/rules.h"

extern const struct rule_set flitsim_genz_rules;

#endif
