/* PCIe's ordering of the TLPs of one traffic class: whether a later one may pass an earlier one. */
#ifndef FLITSIM_CXL_PCIE_ORDERING_H
#define FLITSIM_CXL_PCIE_ORDERING_H

#include "cxl/wire/tlp.h"

/* What a pair of TLPs may have that relaxes a rule. */
enum order_fact {
    IS_RELAXED = 1,    /* the later has Relaxed Ordering, and is no read request */
    IS_STRANGER = 2,   /* it has ID-based Ordering, and another ID than the earlier */
    OTHER_REQUEST = 4, /* both are completions, of different requests */
    ANY_PAIR = 8,
};

/* By the class of the later, then of the earlier: the facts of which any one lets it pass. */
struct order_table {
    uint8_t passes_if[CREDIT_CLASSES][CREDIT_CLASSES];
};

extern const struct order_table flitsim_pcie_order;

unsigned flitsim_order_facts(const struct tlp_header *later, const struct tlp_header *earlier);

static inline bool flitsim_may_pass(const struct order_table *table, const struct tlp_header *later,
                                    const struct tlp_header *earlier)
{
    return table->passes_if[flitsim_tlp_class(later)][flitsim_tlp_class(earlier)] &
           flitsim_order_facts(later, earlier);
}

#endif
