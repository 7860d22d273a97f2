/* What a part offers on its ports when a link trains. */
#ifndef FLITSIM_CXL_LINK_ABILITIES_H
#define FLITSIM_CXL_LINK_ABILITIES_H

#include "base/common.h"

enum cxl_version {
    CXL_1_1,
    CXL_2_0,
};

/* Without CXL.io a port has neither of the others, and is a plain PCIe port. */
enum cxl_protocol {
    PROTOCOL_IO = 1,
    PROTOCOL_CACHE = 2,
    PROTOCOL_MEM = 4,
};

struct abilities {
    enum cxl_version version;
    unsigned protocols; /* enum cxl_protocol bits */
    bool multi_logical; /* a multi-logical device, or a port that can serve one */
};

#endif
