/* One port's ARB/MUX: the two link layers above it, and whose turn it is (CXL 2.0 chapter 5). */
#ifndef FLITSIM_CXL_LINK_ARBMUX_H
#define FLITSIM_CXL_LINK_ARBMUX_H

#include "cxl/link/protocol_id.h"
#include "cxl/link/vlsm.h"

/* FLIT_OF_IO and FLIT_OF_CACHEMEM. */
#define LINK_LAYERS 2U

/* A vLSM sends at most three before it needs an answer. */
#define MOST_WAITING_ALMPS (4 * LINK_LAYERS)

struct link_layer {
    struct vlsm vlsm;
    unsigned weight;
    bool paused; /* it has not been active since the physical layer last stopped */
};

struct arbmux {
    struct link_layer layers[LINK_LAYERS];
    enum flit_protocol turn;
    unsigned sent_in_turn;

    uint32_t almps[MOST_WAITING_ALMPS]; /* they go before any other flit, the first one first */
    unsigned almp_count;

    bool allows_l1;
    bool ignores_almps; /* as test software has asked */
};

#endif
