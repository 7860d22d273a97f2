/* Devices that boot, and then stop answering. */
#include "cxl/flaws/flaws.h"
#include "cxl/function/function.h"

struct dying {
    struct io_filter io;
    struct port_filter filter;
    const struct function *function;
    bool is_dead;
};

/* The firmware's last step enables bus mastering, and that write is still answered. */
static bool watch_boot(struct io_filter *filter, struct io_parcel *parcel)
{
    struct dying *dying = CONTAINER_OF(filter, struct dying, io);

    (void)parcel;
    dying->is_dead |= flitsim_reg_get(&dying->function->regs, PCI_BUS_MASTER) != 0;
    return true;
}

static bool swallow_tlp(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)parcel;
    return !CONTAINER_OF(filter, struct dying, io)->is_dead;
}

static bool swallow_message(struct port_filter *filter, struct parcel *parcel)
{
    (void)filter, (void)parcel;
    return false;
}

static bool ones_in_tlp(struct io_filter *filter, struct io_parcel *parcel)
{
    if (CONTAINER_OF(filter, struct dying, io)->is_dead &&
        flitsim_tlp_kind(&parcel->tlp.header) == TLP_CPL_D)
        memset(parcel->tlp.payload, 0xFF, flitsim_tlp_payload_bytes(&parcel->tlp.header));
    return true;
}

static bool ones_in_message(struct port_filter *filter, struct parcel *parcel)
{
    (void)filter;
    memset(parcel->message.data, 0xFF, LINE_BYTES);
    return true;
}

static bool fit(struct function *function, struct dying how)
{
    struct port *port = function->setup.port;
    struct dying *dying = ARENA_NEW(&port->sim->arena, struct dying);

    if (dying == NULL)
        return false;
    *dying = how;
    dying->io.inbound = watch_boot;
    dying->function = function;
    flitsim_io_add_filter(port->io, &dying->io);
    flitsim_port_add_filter(port, &dying->filter);
    return true;
}

static bool fit_hang(struct function *function)
{
    return fit(function,
               (struct dying){ .io.outbound = swallow_tlp, .filter.outbound = swallow_message });
}

static bool fit_all_ones(struct function *function)
{
    return fit(function,
               (struct dying){ .io.outbound = ones_in_tlp, .filter.outbound = ones_in_message });
}

#define IN_ANY_DEVICE (IN_TYPE1 | IN_TYPE2 | IN_TYPE3 | IN_PCIE)

static const struct fitted_flaw flaws[] = {
    { { "hang", "answers nothing once it has booted", IN_ANY_DEVICE, false }, fit_hang },
    { { "all-ones", "answers every read with ones once it has booted", IN_ANY_DEVICE, false },
      fit_all_ones },
};

const struct flaw_list flitsim_silence_flaws = FLAW_LIST(flaws);
