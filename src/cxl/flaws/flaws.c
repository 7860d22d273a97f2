#include "cxl/flaws/flaws.h"

#include "cxl/coherence/flaws.h"
#include "cxl/flaws/io_order.h"
#include "cxl/flaws/port_filters.h"
#include "cxl/link/port.h"

/* One for each file of fitted flaws, by what those are in. */
#define FLAW_LISTS(X)    \
    /* transactions */   \
    X(transactions)      \
    /* the link */       \
    X(link_layer)        \
    X(arbmux)            \
    X(phy)               \
    /* registers */      \
    X(registers)         \
    X(silence)           \
    /* resets, errors */ \
    X(resets)            \
    X(errors)            \
    X(mailbox)           \
    /* switches, IDE */  \
    X(switching)         \
    X(ide)

#define DECLARE(name) extern const struct flaw_list flitsim_##name##_flaws;
FLAW_LISTS(DECLARE)

#define POINT_TO(name) &flitsim_##name##_flaws,
static const struct flaw_list *const lists[] = { FLAW_LISTS(POINT_TO) };

/* NULL unless it is one of those. */
static const struct fitted_flaw *as_fitted(const struct flaw *flaw)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t k = 0; k < lists[i]->count; k++)
            if (&lists[i]->flaws[k].flaw == flaw)
                return &lists[i]->flaws[k];
    return NULL;
}

bool flitsim_flaw_fit(const struct flaw *flaw, struct function *function)
{
    return as_fitted(flaw) == NULL || as_fitted(flaw)->fit(function);
}

const struct flaw *flitsim_cxl_flaw(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(lists); index -= lists[i++]->count)
        if (index < lists[i]->count)
            return &lists[i]->flaws[index].flaw;
    if (index < flitsim_port_flaw_count)
        return flitsim_port_flaw(index);
    if (index == flitsim_port_flaw_count)
        return &flitsim_write_passes_write;
    const struct coherence_flaw *other =
        flitsim_coherence_flaw(index - flitsim_port_flaw_count - 1);
    return other != NULL ? &other->flaw : NULL;
}

bool flitsim_flaw_install(const struct flaw *flaw, struct port *port)
{
    if (flaw->in_coherence || as_fitted(flaw) != NULL)
        return true;
    if (flitsim_is_order_flaw(flaw))
        return flitsim_order_flaw_install(flaw, port->io);
    return flitsim_port_flaw_install(flaw, port);
}
