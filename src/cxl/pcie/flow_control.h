/* One port's PCIe credits, on one virtual channel. A TLP takes one credit for its header, and one
 * for each 16 bytes of its payload, from the pools of its class. It knows nothing of time.
 *
 * Counts run on from the start of the link. Only their low bits cross it. */
#ifndef FLITSIM_CXL_PCIE_FLOW_CONTROL_H
#define FLITSIM_CXL_PCIE_FLOW_CONTROL_H

#include "cxl/wire/dllp.h"
#include "cxl/wire/tlp.h"

/* The most that a flow control packet can give at once, at its largest scale. */
#define MOST_HEADER_CREDITS 2032U

enum credit_unit {
    HEADER_CREDITS,
    DATA_CREDITS,
};

#define CREDIT_UNITS 2U

/* Of what the port sends. */
struct send_pool {
    uint64_t limit; /* UINT64_MAX if it is infinite */
    uint64_t consumed;
    unsigned shift; /* of the peer's scale */
};

/* Of what it receives. */
struct receive_pool {
    uint64_t size; /* 0 if it is infinite */
    uint64_t allocated;
    uint64_t advertised;
    uint64_t received;
};

struct flow_control {
    struct send_pool send[CREDIT_CLASSES][CREDIT_UNITS];
    struct receive_pool receive[CREDIT_CLASSES][CREDIT_UNITS];
    unsigned scale;
    unsigned known_classes; /* a bit for each whose initial credits have come */
};

extern const char *const flitsim_credit_class_names[CREDIT_CLASSES];

/* Each class gets `headers` credits, and data credits for two lines each and the largest TLP. */
struct flow_control flitsim_flow_control(uint64_t headers, bool infinite_completions);

/* Sending */

bool flitsim_flow_allows(const struct flow_control *flow, const struct tlp_header *header);
void flitsim_flow_consume(struct flow_control *flow, const struct tlp_header *header);

/* Takes an InitFC or UpdateFC packet. False if it gives more than the counters can hold. */
bool flitsim_flow_take(struct flow_control *flow, uint64_t dllp);

/* Receiving */

/* False if the TLP had no credit. It counts all the same. */
bool flitsim_flow_admit(struct flow_control *flow, const struct tlp_header *header);
void flitsim_flow_free(struct flow_control *flow, const struct tlp_header *header);

/* Whether an UpdateFC would tell the peer more, and whether the peer is running short of that. */
bool flitsim_flow_has_news(const struct flow_control *flow, enum credit_class class);
bool flitsim_flow_is_urgent(const struct flow_control *flow, enum credit_class class);

uint64_t flitsim_flow_advertise(struct flow_control *flow, enum flow_packet kind,
                                enum credit_class class);

#endif
