/* What the files of Gen-Z flaws share. */
#ifndef FLITSIM_GENZ_FAULTS_FILTER_H
#define FLITSIM_GENZ_FAULTS_FILTER_H

#include "genz/component/component.h"
#include "sim/flaw.h"

struct genz_flaw {
    struct flaw flaw;
    struct genz_filter filter;
};

/* Most filters have no use for all their parameters. */
#define FILTER(name)                                                           \
    static bool name(struct genz_filter *filter __attribute__((unused)),       \
                     struct genz_interface *interface __attribute__((unused)), \
                     struct genz_parcel *parcel)

static inline bool is(const struct genz_parcel *parcel, enum genz_format format)
{
    return flitsim_genz_format(&parcel->packet.fields) == format;
}

/* A packet that a switch relays still holds a receive buffer. */
static inline bool is_own_event(const struct genz_parcel *parcel)
{
    return is(parcel, GENZ_EVENT) && parcel->port == NULL;
}

/* Those of identifier_flaws.c in turn, then NULL. */
const struct flaw *flitsim_genz_identifier_flaw(size_t index);

#endif
