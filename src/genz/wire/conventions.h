/* The choices that the public sources on Gen-Z leave open. They are ours and not Gen-Z's, so a
 * scenario can change each. Their defaults are in its key table. */
#ifndef FLITSIM_GENZ_WIRE_CONVENTIONS_H
#define FLITSIM_GENZ_WIRE_CONVENTIONS_H

#include "genz/wire/causes.h"
#include "genz/wire/reasons.h"

#define GENZ_RNR_CODES 8U

/* What a request's FPS field says. */
enum genz_screen {
    SCREEN_NONE,
    SCREEN_EPOCH0,
    SCREEN_EPOCH1,
    SCREEN_COUNT,
};

/* What a Responder checks before it sees whether it is ready. */
enum genz_validation {
    VALIDATE_FORM,
    VALIDATE_SUPPORT,
    VALIDATE_AKEY,
    VALIDATE_PERMISSION,
    VALIDATION_COUNT,
};

/* Among the valid routes of a row that have the fewest hops. */
enum genz_route_choice {
    ROUTE_FIRST,
    ROUTE_SPREAD, /* by the packet's source and Tag */
};

struct genz_conventions {
    uint64_t rnr_intervals_ps[GENZ_RNR_CODES];  /* rising, up to 100 us */
    uint8_t fps_codes[SCREEN_COUNT];            /* distinct, below 4; the fourth is malformed */
    uint8_t reason_classes[GENZ_REASONS];       /* of enum reason_class */
    uint8_t validation_order[VALIDATION_COUNT]; /* each enum genz_validation once */
    bool timeouts_double;                       /* each time-out of a request doubles its next */
    uint64_t unbound_label_reason;
    uint64_t foreign_manager_reason;

    uint8_t event_levels[GENZ_EVENT_CODES]; /* of enum genz_level */
    uint64_t first_event_id;
    uint64_t event_retransmissions; /* to one manager, after the first transmission: up to 32 */
    bool new_id_for_next_manager;
    bool events_displace; /* one of higher precedence takes the outstanding one's place */

    enum genz_route_choice route_choice;
    uint64_t structure_version;
    uint64_t p2p_overhead_bytes; /* of each point-to-point packet, beside address and data */
};

/* The code of the shortest interval that is at least `interval_ps`, or else of the longest. */
static inline uint8_t flitsim_genz_rnr_code(const struct genz_conventions *conventions,
                                            uint64_t interval_ps)
{
    uint8_t code = 0;

    while (code + 1U < GENZ_RNR_CODES && conventions->rnr_intervals_ps[code] < interval_ps)
        code++;
    return code;
}

#endif
