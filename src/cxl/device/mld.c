#include "cxl/device/mld.h"

/* All of it is persistent, or none. */
static struct type3_config config_of_ld(const struct mld *mld, uint64_t capacity_bytes)
{
    struct type3_config config = mld->config;

    config.capacity_bytes = capacity_bytes;
    config.persistent_bytes = mld->config.persistent_bytes > 0 ? capacity_bytes : 0;
    return config;
}

static void lay_out(struct mld *mld)
{
    uint64_t base = 0;

    for (unsigned ld = 0; ld < flitsim_mld_count(mld); ld++) {
        mld->media->slices[ld].base = base;
        base += mld->queue.devices[ld]->config.capacity_bytes;
    }
}

struct mld *flitsim_mld_new(struct sim *sim, const struct type3_config *config,
                            const char *const ld_names[])
{
    struct mld *mld = ARENA_NEW(&sim->arena, struct mld);

    if (mld == NULL)
        return NULL;
    mld->config = *config;
    mld->media = flitsim_sliced_media_new(sim, &mld->config.media, (uint8_t)config->ld_count);
    if (mld->media == NULL || !flitsim_type3_queue_init(&mld->queue, sim, config))
        return NULL;

    struct type3_config each = config_of_ld(mld, flitsim_even_ld_bytes(config));

    for (unsigned ld = 0; ld < config->ld_count; ld++)
        if (!flitsim_type3_add_ld(&mld->queue, ld, ld_names[ld], &each,
                                  &mld->media->slices[ld].media))
            return NULL;
    lay_out(mld);
    return mld;
}

/* A logical device's place in the media may move, so nothing may be on its way there. */
static bool is_busy(const struct mld *mld)
{
    bool busy = mld->queue.in_media > 0;

    for (unsigned ld = 0; ld < flitsim_mld_count(mld); ld++) {
        const struct type3 *device = mld->queue.devices[ld];

        busy |= device->memdev.background.pass != NULL ||
                (device->buffer != NULL && device->buffer->line_count > 0);
    }
    return busy;
}

enum return_code flitsim_mld_allocate(struct mld *mld, const uint64_t sizes_bytes[MOST_LDS])
{
    uint64_t left_bytes = mld->config.capacity_bytes;
    unsigned changed = 0;

    for (unsigned ld = 0; ld < flitsim_mld_count(mld); ld++) {
        if (sizes_bytes[ld] > left_bytes)
            return RETURN_INVALID_INPUT;
        left_bytes -= sizes_bytes[ld];
        changed |= (unsigned)(sizes_bytes[ld] != mld->queue.devices[ld]->config.capacity_bytes)
                   << ld;
    }
    if (changed != 0 && is_busy(mld))
        return RETURN_RETRY;
    for (; changed != 0; changed &= changed - 1) {
        unsigned ld = (unsigned)__builtin_ctz(changed);
        struct type3 *device = mld->queue.devices[ld];

        device->config = config_of_ld(mld, sizes_bytes[ld]);
        flitsim_memdev_resize(&device->memdev);
        flitsim_function_resize(mld->functions[ld], device->config.capacity_bytes,
                                device->config.persistent_bytes);
        flitsim_function_reset(mld->functions[ld], RESETS_LINK);
    }
    lay_out(mld);
    return RETURN_SUCCESS;
}

/* CXL.io */

static struct transactor *managers_transactor(const struct mld *mld)
{
    return mld->transactors[flitsim_mld_count(mld)];
}

static void receive_tlp(void *part, struct io_parcel *parcel)
{
    const struct mld *mld = part;
    unsigned ld = flitsim_prefix_ld_id(parcel->tlp.prefix);

    if (ld < flitsim_mld_count(mld))
        flitsim_io_deliver(mld->transactors[ld], parcel);
    else if (ld == MANAGER_LD_ID)
        flitsim_io_deliver(managers_transactor(mld), parcel);
    else
        flitsim_io_refuse(managers_transactor(mld), parcel);
}

static void link_changed(void *part, bool active)
{
    const struct mld *mld = part;

    for (unsigned ld = 0; ld <= flitsim_mld_count(mld); ld++)
        flitsim_io_tell(mld->transactors[ld], active);
}

static void log_error(void *part, enum io_error error, const struct tlp_header *header)
{
    flitsim_io_error(managers_transactor(part), error, header);
}

/* The errors of the link are for the fabric manager alone. */
static void hear_notice(void *registers, enum port_notice notice)
{
    const struct mld *mld = registers;
    unsigned lds = 0;

    if (notice == NOTICE_VIRAL)
        lds = mld->queue.port->retry.peer_viral;
    else if (notice == NOTICE_UP || notice == NOTICE_DOWN || notice == NOTICE_PERST)
        lds = UINT16_MAX;
    for (unsigned ld = 0; ld < flitsim_mld_count(mld); ld++)
        if (lds >> ld & 1)
            flitsim_function_notice(mld->functions[ld], notice);
    if (notice != NOTICE_VIRAL)
        flitsim_function_notice(mld->functions[flitsim_mld_count(mld)], notice);
}

static void reset_lds(void *part, uint16_t lds)
{
    const struct mld *mld = part;

    for (unsigned ld = 0; ld < flitsim_mld_count(mld); ld++)
        if (lds >> ld & 1)
            flitsim_function_reset(mld->functions[ld], RESETS_LINK);
}

bool flitsim_mld_plug(struct mld *mld, struct port *port, const char *name)
{
    unsigned count = flitsim_mld_count(mld);

    flitsim_type3_queue_plug(&mld->queue, port, name);
    port->io->user = (struct io_user){ mld, name, receive_tlp, link_changed, log_error };
    port->owner = (struct port_owner){ mld, hear_notice };
    for (unsigned ld = 0; ld <= count; ld++) {
        mld->transactors[ld] =
            flitsim_transactor_share(port->io, flitsim_ld_prefix(ld < count ? ld : MANAGER_LD_ID));
        if (mld->transactors[ld] == NULL)
            return false;
    }
    return true;
}

struct function *flitsim_mld_add_function(struct mld *mld, unsigned ld_id,
                                          struct function_setup setup)
{
    bool is_managers = ld_id == MANAGER_LD_ID;
    unsigned place = is_managers ? flitsim_mld_count(mld) : ld_id;
    struct type3_config config =
        config_of_ld(mld, is_managers ? 0 : mld->queue.devices[ld_id]->config.capacity_bytes);

    setup.transactor = mld->transactors[place];
    setup.ld_count = flitsim_mld_count(mld);
    setup.ld_id = ld_id;
    setup.memory.capacity_bytes = config.capacity_bytes;
    setup.memory.persistent_bytes = config.persistent_bytes;
    mld->functions[place] = flitsim_function_new(&setup);
    if (mld->functions[place] != NULL && is_managers)
        mld->functions[place]->hooks =
            (struct function_hooks){ .part = mld, .reset_lds = reset_lds };
    return mld->functions[place];
}
