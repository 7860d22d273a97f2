/* Where instruments and flaws sit on the wires of a link. A link that has any gets other timer
 * functions, so the plain path knows nothing of them. */
#ifndef FLITSIM_CXL_LINK_TAP_H
#define FLITSIM_CXL_LINK_TAP_H

#include "cxl/link/protocol_id.h"
#include "cxl/link/training.h"
#include "cxl/wire/message.h"

struct link;

/* The ordered sets that interrupt or end the stream of flits. Their symbols are not modelled. */
enum stream_set {
    NO_SET,
    SET_SKP,
    SET_CONTROL_SKP,
    SET_EIOS,
    SET_EIEOS,
};

/* A flit between two ports. */
struct wire_flit {
    enum direction direction;
    uint64_t sent_ps;      /* when it began to leave */
    bool has_sync_headers; /* on the blocks that it lies in */

    /* On a PCIe link `id` is NULL, and it is 64 bytes of the stream. One of CXL.cache and CXL.mem
     * has bytes only on a link that runs on them. */
    uint8_t *id;
    uint8_t *bytes;
    uint8_t *followed_by; /* an enum stream_set */
};

/* As a receiver takes it; FLIT_PROTOCOLS if its ID does not tell. */
enum flit_protocol flitsim_wire_protocol(const struct wire_flit *flit);

/* An instrument, on a link that runs on bytes. */
struct link_tap {
    /* As it arrives, with its errors. */
    void (*flit)(struct link_tap *tap, const struct wire_flit *flit);
    void (*ordered_set)(struct link_tap *tap, enum direction direction,
                        const struct ordered_set *set); /* or NULL */
    void (*state)(struct link_tap *tap, enum ltssm_state state);
    struct link_tap *next;
};

/* Before time moves. A link may have any number, and does exactly as it would without them. */
void flitsim_link_listen(struct link *link, struct link_tap *tap);

/* The same, but the link is then tapped: it stays with its ARB/MUX, which shifts a flit now and
 * then.
 */
void flitsim_link_tap(struct link *link, struct link_tap *tap);

/* While this is set, a tapped link in CXL mode sends all that it otherwise only counts: NULL flits,
 * SKP ordered sets, and what begins and ends a stream. Each flit time is then an event. */
void flitsim_link_show_idle(struct link *link, bool is_shown);

/* Stands on the wires of a tapped link, before the tap. It may change a flit, and returns whether
 * that goes on. */
struct link_jammer {
    bool (*pass)(struct link_jammer *jammer, struct wire_flit *flit);
};

/* Stands between a port and the wires, from before time moves. Each function may be NULL. Those for
 * flits are like the jammer's. */
struct wire_filter {
    bool (*inbound)(struct wire_filter *filter, struct wire_flit *flit);
    bool (*outbound)(struct wire_filter *filter, struct wire_flit *flit);
    void (*outbound_set)(struct wire_filter *filter, struct ordered_set *set);
    void (*entered)(struct wire_filter *filter, enum ltssm_state state);
    struct wire_filter *next;
};

#endif
