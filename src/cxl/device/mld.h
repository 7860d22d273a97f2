/* A multi-logical device: up to 16 Type 3 devices that share a port, a queue and a media (CXL 2.0
 * section 2.4.1). Each has its own registers, mailbox and contents. One more logical device belongs
 * to the fabric manager, and has no memory. */
#ifndef FLITSIM_CXL_DEVICE_MLD_H
#define FLITSIM_CXL_DEVICE_MLD_H

#include "cxl/device/type3.h"
#include "cxl/function/function.h"
#include "media/slices.h"

struct mld {
    struct type3_config config;
    struct type3_queue queue; /* which has the logical devices */
    struct sliced_media *media;

    /* Those of the fabric manager come after the others. */
    struct transactor *transactors[MOST_LDS + 1];
    struct function *functions[MOST_LDS + 1];
};

static inline unsigned flitsim_mld_count(const struct mld *mld)
{
    return (unsigned)mld->config.ld_count;
}

/* Its capacity starts shared out evenly. The names outlive it. NULL when memory has run out. */
struct mld *flitsim_mld_new(struct sim *sim, const struct type3_config *config,
                            const char *const ld_names[]);

/* Becomes the user of `port` and of its CXL.io. False when memory has run out. */
bool flitsim_mld_plug(struct mld *mld, struct port *port, const char *name);

/* Adds the function of a logical device, or of MANAGER_LD_ID. It fills in what `setup` says of its
 * transactor and its capacity. NULL when memory has run out. */
struct function *flitsim_mld_add_function(struct mld *mld, unsigned ld_id,
                                          struct function_setup setup);

/* Each size is a multiple of CAPACITY_UNIT_BYTES. A logical device whose size changes is cleared
 * and reset. */
enum return_code flitsim_mld_allocate(struct mld *mld, const uint64_t sizes_bytes[MOST_LDS]);

#endif
