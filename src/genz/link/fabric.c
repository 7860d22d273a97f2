#include "genz/link/fabric.h"

struct genz_parcel *flitsim_genz_parcel_new(struct genz_fabric *fabric)
{
    struct genz_parcel *parcel = flitsim_pool_take(&fabric->parcels);

    if (UNLIKELY(parcel == NULL)) {
        flitsim_halt_memory(fabric->sim);
        return NULL;
    }
    parcel->port = NULL;
    parcel->occupancy = NULL;
    parcel->misshapen = false;
    parcel->aged_ps = flitsim_now(fabric->sim);
    parcel->notes = (struct genz_notes){ 0 };
    flitsim_genz_clear(&parcel->packet.fields);
    flitsim_journey_begin(&parcel->journey, parcel->aged_ps);
    return parcel;
}

void flitsim_genz_parcel_free(struct genz_fabric *fabric, struct genz_parcel *parcel)
{
    flitsim_genz_release(parcel);
    flitsim_pool_give(&fabric->parcels, parcel);
}
