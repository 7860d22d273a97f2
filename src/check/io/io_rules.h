/* The rules of NULL flits, of the ARB/MUX, and of CXL.io and PCIe. */
#ifndef FLITSIM_CHECK_IO_IO_RULES_H
#define FLITSIM_CHECK_IO_IO_RULES_H

#include "check/rules.h"

extern const struct rule_set flitsim_null_rules;
extern const struct rule_set flitsim_almp_rules;
extern const struct rule_set flitsim_io_rules;

#endif
