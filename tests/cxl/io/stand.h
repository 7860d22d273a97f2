/* Two transactors on a pipe. The host's has a small memory, which takes a random time for each
 * access and keeps only those of one line in order. */
#ifndef FLITSIM_TESTS_CXL_IO_STAND_H
#define FLITSIM_TESTS_CXL_IO_STAND_H

#include "cxl/pcie/pipe.h"

#include "cxl/io/transactor.h"
#include "sim/access.h"

#define STAND_BYTES (16 * KIB)
#define STAND_LINES (STAND_BYTES / LINE_BYTES)
#define MOST_LOGGED 64U

struct stand {
    struct pipe *pipe;
    struct transactor *host;
    struct transactor *device;
    unsigned errors[DIRECTION_COUNT][ERROR_BITS]; /* by the way in which each end sends */

    struct memory memory;
    struct random random;
    uint64_t least_ps;
    uint64_t free_ps[STAND_LINES];
    enum access_result results[STAND_LINES];
    uint8_t bytes[STAND_BYTES];

    size_t store_count;
    uint64_t stores[MOST_LOGGED]; /* their lines, as they took effect */
};

/* It is up, and the device is a bus master. Byte n of its memory holds n mod 251. */
struct stand *stand_new(uint64_t header_credits, uint64_t reorder_ps, uint64_t seed);
void stand_free(struct stand *stand);

#endif
