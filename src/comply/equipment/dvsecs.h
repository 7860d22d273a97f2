/* For an inspection: who may have each of CXL's DVSECs, and what its header must say. */
#ifndef FLITSIM_COMPLY_DVSECS_H
#define FLITSIM_COMPLY_DVSECS_H

#include "comply/equipment/inspection.h"

#define PORT_TYPE SPEC_FIELD("Device/Port Type", 0x02, 4, 4)
#define REVISION_OF_DVSEC SPEC_FIELD("DVSEC Revision", 0x04, 16, 4)
#define LENGTH_OF_DVSEC SPEC_FIELD("DVSEC Length", 0x04, 20, 12)

/* A bit for each Device/Port Type. */
enum role {
    ENDPOINT = 1 << 0,
    ROOT_PORT = 1 << 4,
    UPSTREAM = 1 << 5,
    DOWNSTREAM = 1 << 6,
    INTEGRATED = 1 << 9, /* a device whose link has trained as CXL 1.1 */

    DEVICE = ENDPOINT | INTEGRATED,
    FACING_DOWN = ROOT_PORT | DOWNSTREAM,
    PORT = FACING_DOWN | UPSTREAM,
};

bool flitsim_has_role(const struct inspection *in, unsigned roles);

/* False without that DVSEC. */
bool flitsim_is_set(const struct inspection *in, enum dvsec_id id, struct spec_field field);

void flitsim_want_dvsec(struct inspection *in, enum dvsec_id id);
void flitsim_want_only_allowed_dvsecs(struct inspection *in);

/* Of one that it has. */
void flitsim_check_dvsec_header(struct inspection *in, enum dvsec_id id, bool may_be_1_1);

/* Its offset; or 0, and then the test does not apply. The second checks its header too. */
unsigned flitsim_find_dvsec(struct inspection *in, enum dvsec_id id);
unsigned flitsim_open_dvsec(struct inspection *in, enum dvsec_id id);

#endif
