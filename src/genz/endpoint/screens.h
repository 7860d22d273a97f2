/* Forward progress screens: whom a Responder serves when more ask than it has room for.
 *
 * Those that it refuses join the next epoch, and nobody else is served until the current epoch's
 * have all been. So a request is passed by at most twice as many as ever wait at once. */
#ifndef FLITSIM_GENZ_ENDPOINT_SCREENS_H
#define FLITSIM_GENZ_ENDPOINT_SCREENS_H

#include "genz/link/fabric.h"

/* These go by the notes beside the packets, so they are true with the screens off too. */
struct genz_fairness {
    uint64_t admitted;
    uint64_t waiting; /* refused, and not yet admitted */
    uint64_t most_waiting;
    uint64_t most_passed; /* how many were admitted while one request waited */
    uint64_t starved;     /* requests that were passed by more than the screens would allow */
};

/* Zeroed, nobody waits. */
struct genz_screens {
    unsigned epoch;
    uint64_t waiting[2];
    uint64_t heard_ps; /* when the epoch began, or a request last quoted it */
    uint64_t epochs;   /* that have ended */
    struct genz_fairness fairness;
};

/* Gives REASON_NO_ERROR to admit a request that quotes `screen`, or else its RNR NAK. An epoch is
 * given up when none of its requests has come for `timeout_ps`. */
unsigned flitsim_genz_screen(struct genz_screens *screens, enum genz_screen screen, bool has_room,
                             uint64_t now_ps, uint64_t timeout_ps);

/* Counts a request that has been admitted or refused. */
void flitsim_genz_note_turn(struct genz_fairness *fairness, struct genz_notes *notes,
                            bool admitted);

#endif
