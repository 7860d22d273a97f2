/* The firmware's part in CXL.mem: the decoders of devices, switches and root ports. */
#include "cxl/firmware/internal.h"

#define COMMIT_TIMEOUT_PS (10 * MS)
#define RANGE_ACTIVE_TIMEOUT_PS SECOND

static void write_copy(struct firmware *firmware, enum link_end end, unsigned index, unsigned field,
                       uint64_t value)
{
    flitsim_field_write(firmware, end, flitsim_reg_copy(field, index), value);
}

static bool commit(struct firmware *firmware, enum link_end end, unsigned index,
                   const struct route *route)
{
    const struct decoder *decoder = &route->decoder;
    unsigned committed = flitsim_reg_copy(HDM_COMMITTED, index);

    if (flitsim_field_read(firmware, end, committed))
        return true;
    write_copy(firmware, end, index, HDM_COMMIT, 0);
    write_copy(firmware, end, index, HDM_BASE, decoder->base / DECODER_ALIGNMENT_BYTES);
    write_copy(firmware, end, index, HDM_SIZE,
               round_up(decoder->size_bytes, DECODER_ALIGNMENT_BYTES) / DECODER_ALIGNMENT_BYTES);
    write_copy(firmware, end, index, HDM_GRANULARITY, decoder->granule_shift - 8);
    write_copy(firmware, end, index, HDM_WAYS, flitsim_hdm_ways_code(decoder->ways));
    write_copy(firmware, end, index, HDM_TARGETS, flitsim_load_le64(route->targets));
    write_copy(firmware, end, index, HDM_HOST_ONLY, !route->is_of_type2);
    flitsim_field_write(firmware, end, HDM_ENABLE, 1);
    write_copy(firmware, end, index, HDM_COMMIT, 1);
    return flitsim_field_poll(firmware, end, committed, 1, COMMIT_TIMEOUT_PS);
}

/* The host interleaves before its root ports, so each of them has one way. */
static bool commit_in_root_port(struct firmware *firmware)
{
    bool ok = flitsim_firmware_is_well(firmware);

    if (flitsim_is_behind_switch(firmware))
        return ok;
    for (unsigned i = 0; ok && i < firmware->setup.route_count; i++) {
        const struct route *below = &firmware->setup.routes[i];
        struct route route = {
            .decoder = below->decoder,
            .targets = { (uint8_t)flitsim_field_read(firmware, AT_PORT, PCIE_PORT_NUMBER) },
            .is_of_type2 = below->is_of_type2,
        };

        route.decoder.ways = 1;
        ok = commit(firmware, AT_PORT, i, &route);
    }
    return ok;
}

/* From the device up, so that the host sends nothing before the device can serve it. */
bool flitsim_configure_memory(struct firmware *firmware)
{
    const struct route route = {
        .decoder = firmware->setup.region,
        .is_of_type2 = flitsim_field_read(firmware, AT_DEVICE, CXLDEV_HAS_CACHE),
    };

    if (!flitsim_field_poll(firmware, AT_DEVICE, CXLDEV_RANGE_ACTIVE, 1, RANGE_ACTIVE_TIMEOUT_PS))
        return false;
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_BASE_HIGH, route.decoder.base >> 32);
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_BASE_LOW,
                        (uint32_t)route.decoder.base / DECODER_ALIGNMENT_BYTES);
    if (flitsim_has_block(firmware, AT_DEVICE, REGS_HDM) && !commit(firmware, AT_DEVICE, 0, &route))
        return false;
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_MEM_ENABLE, 1);
    return commit_in_root_port(firmware);
}

/* They stay as they are while devices come and go. */
bool flitsim_configure_routes(struct firmware *firmware)
{
    bool ok = true;

    for (unsigned i = 0; ok && i < firmware->setup.route_count; i++)
        ok = commit(firmware, AT_DEVICE, i, &firmware->setup.routes[i]);
    return ok && commit_in_root_port(firmware);
}

void flitsim_firmware_take_offline(struct firmware *firmware)
{
    const struct slot_listener *listener = &firmware->setup.listener;

    if (flitsim_is_behind_switch(firmware)) {
        listener->set_online(listener->context, false);
    } else if (flitsim_has_block(firmware, AT_PORT, REGS_HDM)) {
        for (unsigned i = (unsigned)firmware->setup.route_count; i-- > 0;)
            write_copy(firmware, AT_PORT, i, HDM_COMMIT, 0);
    }
}
