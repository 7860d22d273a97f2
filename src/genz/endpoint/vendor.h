/* The operations of every vendor class here: a read and a write of one line. Their layout is ours.
 * The body is mixed with the class's UUID, so it makes sense only to a peer that has bound the
 * label to the same class. */
#ifndef FLITSIM_GENZ_ENDPOINT_VENDOR_H
#define FLITSIM_GENZ_ENDPOINT_VENDOR_H

#include "genz/component/component.h"

struct genz_vendor_class {
    uint8_t label;
    const struct uuid *uuid; /* NULL for no class, or one that has no label */
};

/* The class in one of a component's slots. On a point-to-point link, that link's class. */
struct genz_vendor_class flitsim_genz_vendor_class(const struct genz_component *component,
                                                   enum genz_opclasses opclasses, unsigned slot);

/* The class that a component takes a packet to be of. */
struct genz_vendor_class flitsim_genz_vendor_class_of(const struct genz_component *component,
                                                      const struct genz_fields *fields);

/* Turns a Core 64 read, write or Read Response of one line into a packet of the class. */
void flitsim_genz_vendor_wrap(struct genz_packet *packet, struct genz_vendor_class class);

/* Turns such a request back, or gives the Reason why it cannot. */
unsigned flitsim_genz_vendor_unwrap(struct genz_packet *packet, struct genz_vendor_class class);

/* Mixes bytes with the class's UUID, or unmixes them. */
void flitsim_genz_vendor_mix(uint8_t *bytes, size_t size_bytes, struct genz_vendor_class class);

#endif
