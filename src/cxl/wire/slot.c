/* Where each slot format puts its messages. */
#include "cxl/wire/slot.h"

/* clang-format off */
#define AT(channel, lsb) { channel, lsb, 0 }
#define SHORT_NDR(lsb, dev_load_lsb) { S2M_NDR, lsb, dev_load_lsb }
#define HOLDS(...) \
    { true, sizeof((struct place[]){ __VA_ARGS__ }) / sizeof(struct place), { __VA_ARGS__ } }
#define NO_MESSAGES { .defined = true }

const struct slot_format flitsim_slot_formats[DIRECTION_COUNT][2][SLOT_FORMATS] = {
    [DOWN] = { {
        /* H0 */ HOLDS(AT(H2D_REQ, 32), AT(H2D_RSP, 96)),
        /* H1 */ HOLDS(AT(H2D_DATA, 32), AT(H2D_RSP, 56), AT(H2D_RSP, 88)),
        /* H2 */ HOLDS(AT(H2D_REQ, 32), AT(H2D_DATA, 96)),
        /* H3 */ HOLDS(AT(H2D_DATA, 32), AT(H2D_DATA, 56), AT(H2D_DATA, 80), AT(H2D_DATA, 104)),
        /* H4 */ HOLDS(AT(M2S_RWD, 32)),
        /* H5 */ HOLDS(AT(M2S_REQ, 32)),
        /* H6 */ NO_MESSAGES,
    }, {
        /* G0 */ NO_MESSAGES,
        /* G1 */ HOLDS(AT(H2D_RSP, 0), AT(H2D_RSP, 32), AT(H2D_RSP, 64), AT(H2D_RSP, 96)),
        /* G2 */ HOLDS(AT(H2D_REQ, 0), AT(H2D_DATA, 64), AT(H2D_RSP, 88)),
        /* G3 */ HOLDS(AT(H2D_DATA, 0), AT(H2D_DATA, 24), AT(H2D_DATA, 48), AT(H2D_DATA, 72),
                       AT(H2D_RSP, 96)),
        /* G4 */ HOLDS(AT(M2S_REQ, 0), AT(H2D_DATA, 88)),
        /* G5 */ HOLDS(AT(M2S_RWD, 0), AT(H2D_RSP, 88)),
    } },
    [UP] = { {
        /* H0 */ HOLDS(AT(D2H_DATA, 32), AT(D2H_RSP, 49), AT(D2H_RSP, 69), AT(S2M_NDR, 89)),
        /* H1 */ HOLDS(AT(D2H_REQ, 32), AT(D2H_DATA, 111)),
        /* H2 */ HOLDS(AT(D2H_DATA, 32), AT(D2H_DATA, 49), AT(D2H_DATA, 66), AT(D2H_DATA, 83),
                       AT(D2H_RSP, 100)),
        /* H3 */ HOLDS(AT(S2M_DRS, 32), AT(S2M_NDR, 72)),
        /* H4 */ HOLDS(SHORT_NDR(32, 90), AT(S2M_NDR, 60)),
        /* H5 */ HOLDS(AT(S2M_DRS, 32), AT(S2M_DRS, 72)),
        /* H6 */ NO_MESSAGES,
    }, {
        /* G0 */ NO_MESSAGES,
        /* G1 */ HOLDS(AT(D2H_REQ, 0), AT(D2H_RSP, 79), AT(D2H_RSP, 99)),
        /* G2 */ HOLDS(AT(D2H_REQ, 0), AT(D2H_DATA, 79), AT(D2H_RSP, 96)),
        /* G3 */ HOLDS(AT(D2H_DATA, 0), AT(D2H_DATA, 17), AT(D2H_DATA, 34), AT(D2H_DATA, 51)),
        /* G4 */ HOLDS(AT(S2M_DRS, 0), SHORT_NDR(40, 98), AT(S2M_NDR, 68)),
        /* G5 */ HOLDS(SHORT_NDR(0, 58), AT(S2M_NDR, 28)),
        /* G6 */ HOLDS(AT(S2M_DRS, 0), AT(S2M_DRS, 40), AT(S2M_DRS, 80)),
    } },
};
/* clang-format on */
