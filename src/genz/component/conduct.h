/* The rules that a component's packets can be held to from outside. Its monitor applies them, and
 * so does the checker of captures. Each decides for itself when it has seen enough. */
#ifndef FLITSIM_GENZ_COMPONENT_CONDUCT_H
#define FLITSIM_GENZ_COMPONENT_CONDUCT_H

#include "genz/wire/conventions.h"
#include "genz/wire/packet.h"

enum genz_misconduct {
    RETRY_TOO_SOON,
    RETRY_IN_WRONG_EPOCH,
    RETRY_IN_VAIN,
    READ_REASON_NOT_OF_MEDIA,
    EVENT_AFTER_HALT,
    EVENT_TOO_SOON,
    EVENT_TOO_OFTEN,
    EVENT_BESIDE_ANOTHER,
    EVENT_ID_NOT_NEXT,
};

struct genz_judge {
    const struct genz_conventions *conventions;
    uint64_t now_ps;

    /* `deed` can follow the name of the component: "sent Event ID 1 again ...". */
    void (*blame)(void *context, enum genz_misconduct what, const char *deed);
    void *context;
};

/* What a request was last told. */
struct genz_answer {
    uint64_t at_ps;
    uint8_t reason;
    uint8_t rnr_code;
};

/* The request is sent again because of that answer. */
void flitsim_genz_judge_retry(const struct genz_judge *judge, const struct genz_fields *request,
                              struct genz_answer answer);

void flitsim_genz_judge_read_response(const struct genz_judge *judge,
                                      const struct genz_fields *response);

/* The last Unsolicited Event that a component sent. Zeroed, it has just been reset. */
struct genz_watched_event {
    bool seen; /* there has been one since the reset */
    uint64_t sent_to_manager;
    uint32_t manager;
    uint16_t id;
    uint8_t code;
    uint64_t last_ps;
    uint64_t uert_ps; /* as it was then */
    bool may_be_over; /* a Control Write has arrived, which may have halted it or its manager */
    bool halted;      /* the component has acknowledged a write of Halt UERT */

    /* The last such write to arrive. */
    bool halting;
    uint16_t halt_cid;
    uint16_t halt_tag;
};

/* Whether it is a Control Write that sets Halt UERT. */
bool flitsim_genz_is_halt(const struct genz_packet *packet);

/* A Control Write to the component, and a Control acknowledgment from it. */
void flitsim_genz_note_control_write(struct genz_watched_event *event,
                                     const struct genz_packet *write);
void flitsim_genz_note_control_ack(struct genz_watched_event *event, const struct genz_fields *ack);

/* The component sends an event to the GCID `manager`. */
void flitsim_genz_judge_event(const struct genz_judge *judge, struct genz_watched_event *event,
                              const struct genz_fields *fields, uint32_t manager, uint64_t uert_ps);

#endif
