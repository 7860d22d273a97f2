/* The list of CXL's flaws, and how a part gets one. The correct code knows nothing of them. */
#ifndef FLITSIM_CXL_FLAWS_FLAWS_H
#define FLITSIM_CXL_FLAWS_FLAWS_H

#include "sim/flaw.h"

struct function;
struct port;

/* A flaw that goes anywhere in a part. It is fitted to each of the part's functions before
 * power-on, and `fit` gives false when memory has run out. */
struct fitted_flaw {
    struct flaw flaw;
    bool (*fit)(struct function *function);
};

/* Those of one file. */
struct flaw_list {
    const struct fitted_flaw *flaws;
    size_t count;
};

#define FLAW_LIST(flaws)       \
    {                          \
        flaws, COUNT_OF(flaws) \
    }

/* The flaws in turn, then NULL. */
const struct flaw *flitsim_cxl_flaw(size_t index);

/* Each does nothing for a flaw of another sort, and gives false when memory has run out. */
bool flitsim_flaw_install(const struct flaw *flaw, struct port *port);
bool flitsim_flaw_fit(const struct flaw *flaw, struct function *function);

#endif
