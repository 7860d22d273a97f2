/* A message on its way between two parts. Whoever holds a parcel passes it on or frees it. */
#ifndef FLITSIM_CXL_LINK_PARCEL_H
#define FLITSIM_CXL_LINK_PARCEL_H

#include <stdalign.h>

#include "base/fifo.h"
#include "cxl/wire/message.h"
#include "sim/journey.h"

struct parcel {
    alignas(64) struct fifo_node node;
    struct journey *journey; /* of the access that the message serves; never NULL */

    /* For whoever holds it. */
    uint64_t due_ps;
    uint32_t responses_ahead; /* of a snoop: the H2D responses that its port had been given */
    uint8_t cache;            /* inside a host: the number of the cache at the far end */
    bool has_waited;
    bool has_repaired; /* of a request: the Home agent has tried to put its lost line right */
    uint8_t epoch;     /* between a Home agent and a cache behind a switch: see shared_port.h */

    struct message message;
};

#endif
