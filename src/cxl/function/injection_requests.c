/* The requests of the compliance DOE that inject errors (CXL 2.0 sections 14.16.4.7 to 14.16.4.16).
 * One that is out of range, or that the link cannot carry out, is unsupported. */
#include "cxl/function/internal.h"
#include "cxl/link/injection.h"

#define CACHEMEM (PROTOCOL_CACHE | PROTOCOL_MEM)

struct arguments {
    unsigned first;
    unsigned second;
    unsigned third;
};

/* Returns whether it could. */
typedef bool injection_fn(struct function *function, struct arguments given);

static bool poison(struct function *function, struct arguments given)
{
    static const enum injection injections[] = { [INJECT_ON_IO] = POISON_ON_IO,
                                                 [INJECT_ON_CACHE] = POISON_ON_CACHE,
                                                 [INJECT_ON_MEM] = POISON_ON_MEM };

    return given.first < COUNT_OF(injections) &&
           flitsim_function_arm(function, injections[given.first]);
}

static bool go_viral(struct function *function, struct arguments given)
{
    static const unsigned protocols[] = { [INJECT_ON_IO] = PROTOCOL_IO,
                                          [INJECT_ON_CACHE] = PROTOCOL_CACHE,
                                          [INJECT_ON_MEM] = PROTOCOL_MEM };

    if (given.first >= COUNT_OF(protocols) ||
        !(link_status(function).mode.protocols & protocols[given.first]))
        return false;
    flitsim_function_go_viral(function);
    return function->viral;
}

static bool spoil_crcs(struct function *function, struct arguments given)
{
    struct port *port = flitsim_function_port_to_spoil(function, CACHEMEM);

    if (port == NULL || given.first > CRC_BITS)
        return false;
    if (given.first > 0)
        flitsim_port_spoil_crcs(port, given.first, given.second);
    return true;
}

/* IDE */

static bool spoil_mac(struct function *function, struct arguments given, enum mac_fault fault)
{
    struct port *port = flitsim_function_port_to_spoil(function, CACHEMEM);

    if (port == NULL || port->ide == NULL || given.second != MAC_OF_CACHEMEM)
        return false;
    flitsim_ide_inject(&port->ide->sender, fault, given.third);
    return true;
}

static bool delay_mac(struct function *function, struct arguments given)
{
    return given.first <= 1 && spoil_mac(function, given, given.first ? MAC_DELAYED : MAC_AS_DUE);
}

static bool misplace_mac(struct function *function, struct arguments given)
{
    static const enum mac_fault faults[] = {
        MAC_AS_DUE, [INSERT_MAC] = MAC_INSERTED, [DELETE_MAC] = MAC_DELETED
    };

    return given.first < COUNT_OF(faults) && spoil_mac(function, given, faults[given.first]);
}

/* Those that are only on or off */

static struct port *port_to_switch(struct function *function, struct arguments given)
{
    return given.first <= 1 ? flitsim_function_port_to_spoil(function, PROTOCOL_IO) : NULL;
}

static bool spoil_update(struct function *function, struct arguments given)
{
    struct port *port = port_to_switch(function, given);

    if (port != NULL && given.first)
        flitsim_io_spoil_update(port->io);
    return port != NULL;
}

static bool send_almp(struct function *function, struct arguments given)
{
    struct port *port = port_to_switch(function, given);

    if (port != NULL && given.first)
        flitsim_port_send_stray_almp(port);
    return port != NULL;
}

static bool ignore_almps(struct function *function, struct arguments given)
{
    struct port *port = port_to_switch(function, given);

    if (port != NULL)
        port->mux.ignores_almps = given.first;
    return port != NULL;
}

static bool flip_bit(struct function *function, struct arguments given)
{
    struct port *port = port_to_switch(function, given);

    if (port != NULL)
        flitsim_port_inject(port, BAD_BIT, given.first);
    return port != NULL;
}

enum compliance_status flitsim_injection_serve(struct function *function,
                                               const struct doe_object *request,
                                               struct doe_object *response)
{
    static injection_fn *const injections[COMPLIANCE_CODES] = {
        [COMPLY_POISON] = poison,
        [COMPLY_CRC] = spoil_crcs,
        [COMPLY_FLOW_CONTROL] = spoil_update,
        [COMPLY_DELAY_MAC] = delay_mac,
        [COMPLY_UNEXPECTED_MAC] = misplace_mac,
        [COMPLY_VIRAL] = go_viral,
        [COMPLY_INJECT_ALMP] = send_almp,
        [COMPLY_IGNORE_ALMPS] = ignore_almps,
        [COMPLY_FLIP_BIT] = flip_bit,
    };
    struct arguments given = { (unsigned)flitsim_bits_get(request->bits, COMPLY_FIRST),
                               (unsigned)flitsim_bits_get(request->bits, COMPLY_SECOND),
                               (unsigned)flitsim_bits_get(request->bits, COMPLY_THIRD) };

    (void)response;
    return injections[flitsim_bits_get(request->bits, COMPLY_CODE)](function, given)
               ? COMPLY_SUCCESS
               : COMPLY_UNSUPPORTED;
}
