/* The fields of a TLP's header, and of a power-management message, as the codec walks them. A
 * walk's bits are the header, and then the message. */
#ifndef FLITSIM_CXL_WIRE_TLP_FIELDS_H
#define FLITSIM_CXL_WIRE_TLP_FIELDS_H

#include "base/codec_walk.h"
#include "cxl/wire/power.h"

#define PM_FIRST_WORD 2U

static inline struct tlp_header flitsim_walked_header(const struct walk *walk)
{
    return (struct tlp_header){ { walk->bits[0], walk->bits[1] } };
}

/* Of an encoding: starts the bits as those of the kind that is named, for a payload of this size.
 */
void flitsim_choose_tlp_kind(struct walk *walk, size_t payload_bytes);

void flitsim_walk_tlp_header(struct walk *walk);
void flitsim_walk_pm_message(struct walk *walk);

/* The names of a field's values; or NULL. */
const struct value_names *flitsim_tlp_value_names(unsigned field);
const struct value_names *flitsim_pm_value_names(unsigned field);

/* The fields of a power-management message, beside the common ones; NULL for a reserved opcode. */
const struct named_field *flitsim_pm_rows(unsigned opcode);

#endif
