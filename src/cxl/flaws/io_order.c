#include "cxl/flaws/io_order.h"

/* The first write is held back, and then one in this many: for longer than a reader needs to see
 * the next and come for this one. */
#define PERIOD 100U
#define HOLD_PS (2 * US)

struct holder {
    struct io_filter filter;
    uint64_t writes;
    struct order_table order;
};

const struct flaw flitsim_write_passes_write = {
    .name = "write-passes-write",
    .description = "lets a write on CXL.io pass earlier ones, and holds one of every 100 back",
    .sites = IN_ANY_CXL_PART | IN_PCIE,
};

bool flitsim_is_order_flaw(const struct flaw *flaw)
{
    return flaw == &flitsim_write_passes_write;
}

void flitsim_order_flaw_apply(const struct flaw *flaw, struct order_table *table)
{
    if (flitsim_is_order_flaw(flaw))
        table->passes_if[POSTED][POSTED] = ANY_PAIR;
}

static bool hold_back(struct io_filter *filter, struct io_parcel *parcel)
{
    struct holder *holder = CONTAINER_OF(filter, struct holder, filter);

    if (flitsim_tlp_kind(&parcel->tlp.header) == TLP_MWR && holder->writes++ % PERIOD == 0)
        parcel->ready_ps += HOLD_PS;
    return true;
}

bool flitsim_order_flaw_install(const struct flaw *flaw, struct io_port *port)
{
    struct holder *holder = ARENA_NEW(&port->setup.sim->arena, struct holder);

    if (holder == NULL)
        return false;
    holder->filter.outbound = hold_back;
    flitsim_io_add_filter(port, &holder->filter);
    holder->order = *port->order;
    flitsim_order_flaw_apply(flaw, &holder->order);
    port->order = &holder->order;
    return true;
}
