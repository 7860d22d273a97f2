#include "cxl/flaws/wire.h"

#include "cxl/function/function.h"

static bool is_same(const struct wire_filter *one, const struct wire_filter *other)
{
    return one->inbound == other->inbound && one->outbound == other->outbound &&
           one->outbound_set == other->outbound_set && one->entered == other->entered;
}

/* Logical devices share a port. */
bool flitsim_fit_wire_filter(struct function *function, enum direction sends,
                             struct wire_filter filter)
{
    struct port *port = function->setup.port;

    if (port == NULL || port->direction != sends)
        return true;
    for (const struct wire_filter *other = port->wire_filters; other != NULL; other = other->next)
        if (is_same(other, &filter))
            return true;

    struct wire_flaw *flaw = ARENA_NEW(&port->sim->arena, struct wire_flaw);

    if (flaw == NULL)
        return false;
    *flaw = (struct wire_flaw){ .filter = filter, .port = port };
    flitsim_port_add_wire_filter(port, &flaw->filter);
    return true;
}
