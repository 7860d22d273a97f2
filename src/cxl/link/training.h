/* One port's link training and status state machine, and how two of them settle on PCIe or CXL
 * (CXL 2.0 section 6.3). It knows nothing of time. One ordered set stands for a run of equal ones.
 *
 * Not modelled: lane numbers, equalisation, loopback, and the time-outs of the states. */
#ifndef FLITSIM_CXL_LINK_TRAINING_H
#define FLITSIM_CXL_LINK_TRAINING_H

#include "base/bits.h"
#include "cxl/link/abilities.h"

/* A TS1 or TS2 at 2.5 GT/s. Symbol n is byte n, from the least significant up. */
struct ordered_set {
    uint64_t bits[2];
};

/* clang-format off */
enum ordered_set_field {
    TS_COMMA        = FIELD(0, 8),
    TS_RATES        = FIELD(33, 5),  /* 2.5, 5, 8, 16 and 32 GT/s */
    TS_RETIMERS     = FIELD(44, 2),  /* a bit for each */
    TS_MODIFIED     = FIELD(46, 2),
    TS_IDENTIFIER   = FIELD(48, 16), /* twice; a standard set repeats it to its end */
    TS_USAGE        = FIELD(64, 3),
    TS_COMMON_CLOCK = FIELD(72, 1),
    TS_VENDOR       = FIELD(80, 16),
    TS_FLEX_BUS     = FIELD(96, 24),
};
/* clang-format on */

/* The ordered sets that go to and fro between Detect and L0. */
#define TRAINING_STEPS 7U

enum ltssm_state {
    LTSSM_DETECT, /* also stands for Hot Reset and Disabled */
    LTSSM_POLLING,
    LTSSM_LANENUM,  /* of Configuration: phase 1, the offers */
    LTSSM_COMPLETE, /* of Configuration: phase 2, the choice */
    LTSSM_RECOVERY,
    LTSSM_L0,
    LTSSM_L1,
    LTSSM_L2,
};

enum ltssm_event {
    ON_PARTNER,
    ON_TS1,
    ON_TS2,
    ON_WRONG_ECHO,
    ON_LOCK, /* Recovery is over */
    ON_RETRAIN,
    ON_L1,
    ON_L2,
    ON_LOSS, /* the link is held down, or has failed */
    ON_PERST,
};

/* Zeroed, with the first three members set, it is in Detect. */
struct ltssm {
    bool is_host;
    struct abilities own;
    bool offers_bypass;
    bool needs_2_0; /* it has no CXL for a host of 1.1, as a switch has not */

    enum ltssm_state state;
    bool negotiates; /* both ends know the modified ordered sets */
    unsigned retimers;
    uint32_t received_offer; /* these two are symbols 12 to 14 */
    uint32_t enabled;
};

/* An event without a row changes nothing. */
void flitsim_ltssm_step(struct ltssm *ltssm, enum ltssm_event event);

/* The host's end finds a partner, and makes the first ordered set. */
struct ordered_set flitsim_ltssm_begin(struct ltssm *host);

/* Takes an ordered set. Returns whether it has put an answer in its place. */
bool flitsim_ltssm_hear(struct ltssm *ltssm, struct ordered_set *set);

/* Marks an ordered set as that many retimers do when it passes them. */
void flitsim_retimers_mark(struct ordered_set *set, unsigned retimers, bool cxl_aware);

/* What was negotiated. */
struct abilities flitsim_ltssm_mode(const struct ltssm *ltssm);
bool flitsim_ltssm_bypasses(const struct ltssm *ltssm);

/* Whether a CXL link has a retimer that did not say that it knows CXL. */
bool flitsim_ltssm_retimers_mismatch(const struct ltssm *ltssm);

#endif
