/* Registers that hold the wrong thing, or take a write in the wrong way. */
#include "cxl/flaws/meddler.h"

/* Fields that read wrongly. They do so only with Bus Master Enable, which the firmware sets last,
 * so that the part still boots. */

/* clang-format off */
#define MISREADINGS(X)                                                                             \
    X(vendor,   CONFIG,    REG(CXLDEV, 0x04, 0, 16),   0x8086,   IN_CXL_DEVICE,                    \
      "wrong-dvsec-vendor", "gives DVSEC 0 the vendor 8086h")                                      \
    X(loop,     CONFIG,    REG(CXLDEV, 0x00, 20, 12),  0x150,    IN_CXL_DEVICE,                    \
      "capability-loop", "links DVSEC 0 back to an earlier capability")                            \
    X(aer,      CONFIG,    REG(AER, 0x00, 0, 16),      0,        IN_CXL_DEVICE,                    \
      "unlisted-aer", "lists a null capability in the place of AER")                               \
    X(length,   CONFIG,    REG(CXLDEV, 0x04, 20, 12),  0x34,     IN_CXL_DEVICE,                    \
      "wrong-dvsec-length", "gives DVSEC 0 a length of 34h")                                       \
    X(revision, CONFIG,    REG(CXLDEV, 0x04, 16, 4),   2,        IN_CXL_DEVICE,                    \
      "wrong-dvsec-revision", "gives DVSEC 0 revision 2")                                          \
    X(io,       CONFIG,    CXLDEV_HAS_IO,              0,        IN_CXL_DEVICE,                    \
      "not-io-capable", "shows IO_Capable clear")                                                  \
    X(ranges,   CONFIG,    CXLDEV_RANGES,              3,        IN_CXL_DEVICE,                    \
      "wrong-range-count", "shows an HDM_Count of 3")                                              \
    X(granule,  CONFIG,    CXLDEV_FILTER_GRANULE,      7,        IN_CXL_DEVICE,                    \
      "reserved-granularity", "shows a Cache_SF_Granularity of 7")                                 \
    X(unit,     CONFIG,    CXLDEV_CACHE_UNIT,          3,        IN_CXL_DEVICE,                    \
      "reserved-cache-unit", "shows a Cache Size Unit of 3")                                       \
    X(media,    CONFIG,    CXLDEV_MEDIA,               4,        IN_TYPE2_OR_3,                    \
      "reserved-media-type", "shows a Media_Type of 4")                                            \
    X(flex_bus, CONFIG,    REG(FLEXBUS, 0x0A, 5, 1),   0,        IN_CXL_DEVICE,                    \
      "not-2-0-capable", "shows CXL2p0_Capable clear")                                             \
    X(locator,  CONFIG,    LOCATOR_BAR,                1,        IN_CXL_DEVICE,                    \
      "wrong-locator-bar", "locates its component registers in the upper half of a BAR")           \
    X(gpf,      CONFIG,    DEVGPF_PHASE2_SCALE,        8,        IN_CXL_DEVICE,                    \
      "reserved-gpf-scale", "shows a scale of 8 for the time of GPF's phase 2")                    \
    X(port,     CONFIG,    REG(CXLPORT, 0x04, 20, 12), 0x24,     IN_SWITCH,                        \
      "wrong-port-dvsec-length", "gives DVSEC 3 a length of 24h")                                  \
    X(port_gpf, CONFIG,    PORTGPF_PHASE2_SCALE,       8,        IN_SWITCH,                        \
      "reserved-port-gpf-scale", "shows a scale of 8 for the time-out of GPF's phase 2")           \
    X(mld,      CONFIG,    CXLDEV_IS_LD,               0,        IN_TYPE3,                         \
      "denies-mld", "does not say that it is a logical device")                                    \
    X(class,    CONFIG,    PCI_CLASS,                  0x050000, IN_TYPE3,                         \
      "wrong-class-code", "has the class code of plain RAM")                                       \
    X(membar,   RCRB,      REG(RCRB, 0x10, 0, 1),      1,        IN_CXL_DEVICE,                    \
      "wrong-membar", "shows MEMBAR0 as an I/O BAR; needs CXL 1.1")                                \
    X(cachemem, COMPONENT, REG(SPACE, 0x1000, 20, 4),  0,        IN_CXL_DEVICE,                    \
      "wrong-cachemem-version", "shows a CXL_Cache_Mem_Version of 0")                              \
    X(ras,      COMPONENT, REG(SPACE, 0x1004, 16, 4),  0,        IN_CXL_DEVICE,                    \
      "wrong-ras-version", "lists its RAS capability with version 0")                              \
    X(decoders, COMPONENT, HDM_DECODER_COUNT,          15,       IN_TYPE2_OR_3,                    \
      "reserved-decoder-count", "shows a Decoder Count of 15")                                     \
    X(mailbox,  BAR0,      REG(SPACE, 0x20, 0, 16),    3,        IN_TYPE3,                         \
      "unlisted-mailbox", "lists its only mailbox as the secondary one")
/* clang-format on */

struct misreading {
    enum reg_space space;
    unsigned field;
    uint32_t value;
};

/* The note is 1 more than the tag of a read of the field. */
static bool note_read(struct meddler *meddler, struct tlp *tlp)
{
    const struct misreading *row = meddler->row;

    if (!flitsim_tlp_has_data(&tlp->header) &&
        flitsim_reg_get(&meddler->function->regs, PCI_BUS_MASTER) &&
        flitsim_is_request_for(meddler->function, &tlp->header, row->space, row->field))
        meddler->note = flitsim_tlp_tag(&tlp->header) + 1;
    return true;
}

static bool alter_completion(struct meddler *meddler, struct tlp *tlp)
{
    const struct misreading *row = meddler->row;

    if (flitsim_tlp_kind(&tlp->header) == TLP_CPL_D &&
        meddler->note == flitsim_tlp_tag(&tlp->header) + 1) {
        meddler->note = 0;
        flitsim_replace_field(tlp, row->field, row->value);
    }
    return true;
}

#define MISREADER(key, space, field, value, sites, name, description)           \
    static const struct misreading key##_row = { SPACE_##space, field, value }; \
    MEDDLER(misread_##key, .inbound = note_read, .outbound = alter_completion, .row = &key##_row)
MISREADINGS(MISREADER)

/* Registers that behave wrongly. Each of these acts before every request. */

static bool unlock_config(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    flitsim_regs_lock(&meddler->function->regs, REGS_CXLDEV, 0, false);
    return true;
}

static bool unlock_decoder(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    flitsim_regs_lock(&meddler->function->regs, REGS_DECODER, 0, false);
    return true;
}

static bool hide_commit_error(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    if (flitsim_reg_take(&meddler->function->regs, HDM_ERROR))
        flitsim_reg_set(&meddler->function->regs, HDM_COMMITTED, 1);
    return true;
}

static bool refuse_empty_decoder(struct meddler *meddler, struct tlp *tlp)
{
    struct reg_file *regs = &meddler->function->regs;

    (void)tlp;
    if (flitsim_reg_get(regs, HDM_SIZE) == 0 && flitsim_reg_take(regs, HDM_COMMITTED))
        flitsim_reg_set(regs, HDM_ERROR, 1);
    return true;
}

static bool unmask_bus_reset(struct meddler *meddler, struct tlp *tlp)
{
    if (flitsim_sets_bit(meddler->function, tlp, BRIDGE_BUS_RESET))
        flitsim_reg_set(&meddler->function->regs, CXLPORT_UNMASK_RESET, 1);
    return true;
}

/* These two change a response that waits in the DOE, before software reads it. */

static bool is_waiting(const struct function *function, unsigned vendor, unsigned type)
{
    const uint64_t *bits = function->doe.object.bits;

    return flitsim_reg_get(&function->regs, DOE_READY) &&
           flitsim_bits_get(bits, DOE_VENDOR) == vendor && flitsim_bits_get(bits, DOE_TYPE) == type;
}

static bool end_discovery(struct meddler *meddler, struct tlp *tlp)
{
    (void)tlp;
    if (is_waiting(meddler->function, DOE_PCI_VENDOR, DOE_DISCOVERY))
        flitsim_bits_set(meddler->function->doe.object.bits, DISCOVERY_NEXT, 0);
    return true;
}

static bool spoil_checksum(struct meddler *meddler, struct tlp *tlp)
{
    uint64_t *bits = meddler->function->doe.object.bits;

    (void)tlp;
    if (is_waiting(meddler->function, CXL_DVSEC_VENDOR, DOE_TABLE_ACCESS) &&
        flitsim_bits_get(bits, TABLE_HANDLE) == 1)
        flitsim_bits_set(bits, FIELD(32 * TABLE_ENTRY_DW, 0) + CDAT_CHECKSUM, 0);
    return true;
}

MEDDLER(fit_ignore_lock, .inbound = unlock_config)
MEDDLER(fit_ignore_decoder_lock, .inbound = unlock_decoder)
MEDDLER(fit_commit_anything, .inbound = hide_commit_error)
MEDDLER(fit_refuse_empty, .inbound = refuse_empty_decoder)
MEDDLER(fit_ignore_mask, .inbound = unmask_bus_reset)
MEDDLER(fit_short_discovery, .inbound = end_discovery)
MEDDLER(fit_wrong_checksum, .inbound = spoil_checksum)

#define MISREADING_FLAW(key, space, field, value, sites, name, description) \
    { { name, description, sites, false }, misread_##key },

/* clang-format off */
static const struct fitted_flaw flaws[] = {
    MISREADINGS(MISREADING_FLAW)
    { { "ignore-config-lock", "takes writes to what CONFIG_LOCK has frozen", IN_CXL_DEVICE, false },
      fit_ignore_lock },
    { { "ignore-decoder-lock", "takes writes to a decoder that is locked", IN_TYPE2_OR_3, false },
      fit_ignore_decoder_lock },
    { { "commit-anything", "commits a decoder whose range wraps round", IN_TYPE2_OR_3, false },
      fit_commit_anything },
    { { "refuse-empty-decoder", "does not commit a decoder of size 0", IN_TYPE2_OR_3, false },
      fit_refuse_empty },
    { { "ignore-reset-mask", "obeys Secondary Bus Reset while that is masked", IN_SWITCH, false },
      fit_ignore_mask },
    { { "short-discovery", "lists no DOE protocol but discovery", IN_CXL_DEVICE, false },
      fit_short_discovery },
    { { "no-cdat-checksum", "leaves the checksum of its CDAT at 0", IN_CXL_DEVICE, false },
      fit_wrong_checksum },
};
/* clang-format on */

const struct flaw_list flitsim_registers_flaws = FLAW_LIST(flaws);
