/* What a port's registers see of its link, and what they and outside events do to it.
 *
 * These functions may be called from anywhere, and call nobody back: what they set off happens in
 * an event of its own, in the same picosecond. */
#ifndef FLITSIM_CXL_LINK_CONTROL_H
#define FLITSIM_CXL_LINK_CONTROL_H

#include "cxl/link/abilities.h"

struct link;
struct port;

/* How long software waits for a link: twice the longest training that a scenario can ask for. */
#define LINK_TIMEOUT_PS (2 * SECOND)

struct port_status {
    bool present;  /* a partner is there and has power */
    bool up;       /* trained; it stays so in Recovery and in L1 */
    bool training; /* in Configuration or Recovery */

    /* As last negotiated. With no protocols, the link is plain PCIe. */
    struct abilities mode;
    bool sync_header_bypass;
    uint64_t lanes;
    uint64_t transfers_per_s;
    unsigned retimers;
    uint32_t received_offer; /* symbols 12 to 14 of the partner's modified TS1 */
};

enum port_notice {
    NOTICE_UP,
    NOTICE_DOWN,          /* at the device's end this is a reset, of whatever kind */
    NOTICE_SURPRISE_DOWN, /* at the host's end, before NOTICE_DOWN, unless that end asked for it */
    NOTICE_PERST,         /* at the device's end: PERST# is asserted; before any NOTICE_DOWN */
    NOTICE_DEGRADED,      /* it is back from Recovery at another width or rate */
    NOTICE_VIRAL,         /* the partner has signalled it */

    NOTICE_ID_CORRECTED, /* errors in a protocol ID */
    NOTICE_ID_UNCORRECTABLE,
    NOTICE_ID_UNEXPECTED,
    NOTICE_RETIMER_MISMATCH,
    NOTICE_PHASE2_MISMATCH,

    NOTICE_CRC_ERROR, /* errors of CXL.cache and CXL.mem flits */
    NOTICE_RETRY_THRESHOLD,
    NOTICE_REINIT_THRESHOLD,
    NOTICE_IDE_ERROR,
    NOTICE_CACHE_POISON, /* these two come from the part, which has received such data */
    NOTICE_MEM_POISON,
    NOTICE_ILLEGAL_FLIT,
    NOTICE_OVERFLOW,
};

/* The registers of a port. */
struct port_owner {
    void *registers;
    void (*notice)(void *registers, enum port_notice notice); /* or NULL */
};

struct port_status flitsim_port_status(const struct port *port);

/* The flits that each side may send in turn while both have some. Zero counts as one. */
void flitsim_port_set_weights(struct port *port, unsigned io, unsigned cachemem);

/* ASPM: the device's end asks for L1 when it has been idle, and the host's end agrees. */
void flitsim_port_allow_l1(struct port *port, bool allowed);

/* The device's end asks for L2, which only PERST# leaves. */
void flitsim_port_request_l2(struct port *port);

#define ALL_VIRAL UINT16_MAX

/* It signals viral ahead of all later messages, until the link goes down. `lds` has a bit for each
 * logical device that this is about, or is ALL_VIRAL. */
void flitsim_port_go_viral(struct port *port, uint16_t lds);

/* These logical devices have been reset, which both ends know. */
void flitsim_port_end_viral(struct port *port, uint16_t lds);

/* Each of these holds the link down for as long as it is set. It trains again afterwards,
 * even if it had failed. */
enum link_hold {
    HOLD_HOT_RESET = 1,
    HOLD_DISABLE = 2,
    HOLD_PERST = 4,
    HOLD_CUT = 8,
};

void flitsim_link_hold(struct link *link, enum link_hold hold, bool set);

/* Goes through Recovery, which loses the flits on the wires. */
void flitsim_link_retrain(struct link *link);

/* Both directions of a link with IDE change to new keys. */
void flitsim_link_rekey(struct link *link);

/* From now on the link can do no better than this, or than it was built. It changes in Recovery.
 * A rate below 8 GT/s is not kept, but sends it back to Detect. */
void flitsim_link_degrade(struct link *link, uint64_t lanes, uint64_t transfers_per_s);

/* Undoes what has befallen the wires: a cut, degradation, faults that are still to come, failure.
 */
void flitsim_link_mend(struct link *link);

enum link_fault {
    BAD_CRC,       /* of a CXL.cache and CXL.mem flit */
    BAD_ID_BYTE,   /* one copy of the protocol ID */
    BAD_ID,        /* both */
    UNEXPECTED_ID, /* that of CXL.cache and CXL.mem, on a link that has neither */
    BAD_ALMP,
    BAD_LCRC, /* of a TLP */

    /* Of a protocol flit on a link with IDE. Its CRC is made good. */
    ALTERED_FLIT,
    REPLAYED_FLIT,
    DROPPED_FLIT,

    BAD_BIT, /* in the first 16 bytes of a flit that is not of CXL.io */
    LINK_FAULTS,
};

/* The next `count` flits or TLPs that the port sends, of those that can, have the fault. */
void flitsim_port_inject(struct port *port, enum link_fault fault, uint64_t count);

#endif
