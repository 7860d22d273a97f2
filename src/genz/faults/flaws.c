#include "genz/faults/flaws.h"

#include "genz/component/component.h"

/* A flaw strikes the first packet that it applies to, and then one in this many. */
#define PERIOD 100U

struct genz_flaw {
    struct flaw flaw;
    struct genz_filter filter;
};

struct installed_flaw {
    struct genz_filter filter;
    uint64_t chances;
};

static bool strikes(struct genz_filter *filter)
{
    return CONTAINER_OF(filter, struct installed_flaw, filter)->chances++ % PERIOD == 0;
}

/* The same bit of every byte, so that a load of any size sees it. */
static bool corrupt_payload(struct genz_filter *filter, struct genz_interface *interface,
                            struct genz_parcel *parcel)
{
    struct genz_packet *packet = &parcel->packet;

    (void)interface;
    if (packet->fields.ocl == OCL_CORE64 && packet->fields.payload_bytes > 0 && strikes(filter))
        for (size_t i = 0; i < packet->fields.payload_bytes; i++)
            packet->payload[i] ^= 0x10;
    return true;
}

static const struct genz_flaw flaws[] = {
    { { "corrupt-payload", "flips bits in one of every 100 payloads of data that it sends",
        IN_GENZ_MEMORY, false },
      { .outbound = corrupt_payload } },
};

const struct flaw *flitsim_genz_flaw(size_t index)
{
    return index < COUNT_OF(flaws) ? &flaws[index].flaw : NULL;
}

bool flitsim_genz_flaw_install(const struct flaw *flaw, struct genz_component *component)
{
    struct installed_flaw *installed = ARENA_NEW(&component->sim->arena, struct installed_flaw);

    if (installed == NULL)
        return false;
    installed->filter = CONTAINER_OF(flaw, const struct genz_flaw, flaw)->filter;
    installed->filter.next = component->filters;
    component->filters = &installed->filter;
    return true;
}
