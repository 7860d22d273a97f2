#include "comply/equipment/dvsecs.h"

/* CXL 2.0 table 124, and each DVSEC's own section. */
/* clang-format off */
static const struct dvsec {
    const char *name;
    unsigned allowed; /* enum role bits */
    uint32_t revision;
    uint32_t length;        /* or 0, if it varies */
    uint32_t length_in_1_1; /* which has revision 0 */
} dvsecs[DVSEC_IDS] = {
    [DVSEC_OF_DEVICE]       = { "the DVSEC for devices",   DEVICE,            1, 0x38, 0x38 },
    [DVSEC_OF_FUNCTION_MAP] = { "the function map",        DEVICE | UPSTREAM, 0, 0x2C, 0x2C },
    [DVSEC_OF_PORT]         = { "the DVSEC for ports",     PORT,              0, 0x28, 0x28 },
    [DVSEC_OF_PORT_GPF]     = { "the port GPF DVSEC",      FACING_DOWN,       0, 0x10, 0x10 },
    [DVSEC_OF_DEVICE_GPF]   = { "the device GPF DVSEC",    DEVICE,            0, 0x10, 0x10 },
    [DVSEC_OF_FLEX_BUS]     = { "the Flex Bus DVSEC",      DEVICE | PORT,     1, 0x14, 0x10 },
    [DVSEC_OF_LOCATOR]      = { "the register locator",    DEVICE | PORT,     0, 0,    0 },
    [DVSEC_OF_MLD]          = { "the MLD DVSEC",           ENDPOINT,          0, 0x10, 0x10 },
    [DVSEC_OF_TESTS]        = { "the test DVSEC",          DEVICE,            0, 0x22, 0x22 },
};
/* clang-format on */

bool flitsim_has_role(const struct inspection *in, unsigned roles)
{
    return roles >> flitsim_peek(in, in->pcie, PORT_TYPE) & 1;
}

bool flitsim_is_set(const struct inspection *in, enum dvsec_id id, struct spec_field field)
{
    return in->dvsecs[id] != 0 && flitsim_peek(in, in->dvsecs[id], field) != 0;
}

void flitsim_want_dvsec(struct inspection *in, enum dvsec_id id)
{
    if (in->dvsecs[id] == 0)
        flitsim_find_fault(in, "none in its list",
                           "%s, with DVSEC Vendor ID 0x1e98 and DVSEC ID %u", dvsecs[id].name, id);
}

unsigned flitsim_find_dvsec(struct inspection *in, enum dvsec_id id)
{
    if (in->dvsecs[id] == 0)
        in->needed = dvsecs[id].name;
    return in->dvsecs[id];
}

/* A dump may be of a later edition, which adds to the end of a DVSEC when it raises the revision.
 */
void flitsim_check_dvsec_header(struct inspection *in, enum dvsec_id id, bool may_be_1_1)
{
    const struct dvsec *dvsec = &dvsecs[id];
    unsigned at = in->dvsecs[id];
    uint32_t revision = flitsim_peek(in, at, REVISION_OF_DVSEC);
    uint32_t length = flitsim_peek(in, at, LENGTH_OF_DVSEC);
    bool is_1_1 = in->sheet != NULL ? in->sheet->link->config.ends[UP].version == CXL_1_1
                                    : may_be_1_1 && revision == 0;

    flitsim_want(in, at, LENGTH_OF_DVSEC, at + length <= CONFIG_SPACE_BYTES, "within config space");
    flitsim_want_value(in, at, SPEC_FIELD("Capability Version", 0, 16, 4), 1);
    if (in->sheet == NULL && revision > dvsec->revision && length > dvsec->length)
        return;
    flitsim_want_value(in, at, REVISION_OF_DVSEC, is_1_1 ? 0 : dvsec->revision);
    if (dvsec->length != 0)
        flitsim_want_value(in, at, LENGTH_OF_DVSEC, is_1_1 ? dvsec->length_in_1_1 : dvsec->length);
}

unsigned flitsim_open_dvsec(struct inspection *in, enum dvsec_id id)
{
    if (flitsim_find_dvsec(in, id) != 0)
        flitsim_check_dvsec_header(in, id, flitsim_has_role(in, INTEGRATED));
    return in->dvsecs[id];
}

void flitsim_want_only_allowed_dvsecs(struct inspection *in)
{
    for (enum dvsec_id id = 0; id < DVSEC_IDS; id++)
        if (in->dvsecs[id] != 0 && dvsecs[id].name != NULL)
            flitsim_want(in, in->dvsecs[id], SPEC_FIELD("DVSEC ID", 8, 0, 16),
                         flitsim_has_role(in, dvsecs[id].allowed),
                         "one that its Device/Port Type may have");
}
