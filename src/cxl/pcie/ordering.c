#include "cxl/pcie/ordering.h"

/* A posted request and a completion must be able to pass a non-posted request, or two ports could
 * wait for each other. The other passes are only allowed. */
/* clang-format off */
const struct order_table flitsim_pcie_order = { {
    /*  later        earlier: posted           non-posted  completion */
    [POSTED]     = { IS_RELAXED | IS_STRANGER, ANY_PAIR,   ANY_PAIR },
    [NON_POSTED] = { IS_RELAXED | IS_STRANGER, ANY_PAIR,   ANY_PAIR },
    [COMPLETION] = { IS_RELAXED | IS_STRANGER, ANY_PAIR,   OTHER_REQUEST },
} };
/* clang-format on */

static bool is_completion(const struct tlp_header *header)
{
    return flitsim_tlp_class(header) == COMPLETION;
}

static bool answer_one_request(const struct tlp_header *a, const struct tlp_header *b)
{
    return flitsim_tlp_get(a, CPL_REQUESTER) == flitsim_tlp_get(b, CPL_REQUESTER) &&
           flitsim_tlp_tag(a) == flitsim_tlp_tag(b);
}

unsigned flitsim_order_facts(const struct tlp_header *later, const struct tlp_header *earlier)
{
    static_assert((int)TLP_REQUESTER == (int)CPL_COMPLETER, "one field is the sender's ID");
    bool is_read = flitsim_tlp_class(later) == NON_POSTED && !flitsim_tlp_has_data(later);
    unsigned facts = ANY_PAIR;

    if (flitsim_tlp_get(later, TLP_RO) && !is_read)
        facts |= IS_RELAXED;
    if (flitsim_tlp_get(later, TLP_IDO) &&
        flitsim_tlp_get(later, TLP_REQUESTER) != flitsim_tlp_get(earlier, TLP_REQUESTER))
        facts |= IS_STRANGER;
    if (is_completion(later) && is_completion(earlier) && !answer_one_request(later, earlier))
        facts |= OTHER_REQUEST;
    return facts;
}
