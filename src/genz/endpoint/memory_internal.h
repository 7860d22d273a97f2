/* What the two halves of a memory share: memory.c admits a request, and execute.c performs it. */
#ifndef FLITSIM_GENZ_ENDPOINT_MEMORY_INTERNAL_H
#define FLITSIM_GENZ_ENDPOINT_MEMORY_INTERNAL_H

#include "genz/endpoint/memory.h"
#include "genz/endpoint/vendor.h"

/* A Core 64 read, write or partial write that has been found valid. */
struct admission {
    struct genz_interface *ingress;
    struct genz_parcel *parcel;
    struct genz_vendor_class class; /* that it came in, if any */
    unsigned reason;                /* that acknowledges a write */
};

/* False when memory has run out. */
bool flitsim_genz_execution_init(struct genz_memory *memory);

/* The request takes effect now. The media only says how long its answer takes. */
void flitsim_genz_execute(struct genz_memory *memory, const struct admission *admission);

#endif
