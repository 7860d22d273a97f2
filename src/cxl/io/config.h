/* What describes a part's CXL.io. Defaults and limits are in the scenario's key table. */
#ifndef FLITSIM_CXL_IO_CONFIG_H
#define FLITSIM_CXL_IO_CONFIG_H

#include "base/common.h"

struct io_config {
    uint64_t max_payload_bytes; /* that it supports; a link uses the smaller of its two ends' */

    uint64_t page_walk_ps; /* only of a host */

    /* Only of a device. */
    uint64_t max_read_bytes; /* that firmware lets it ask for at once */
    uint64_t dtlb_entries;
};

#endif
