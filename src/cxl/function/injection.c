#include "cxl/link/injection.h"

#include "cxl/coherence/encoding.h"
#include "cxl/function/internal.h"

#define OF_MESSAGES (POISON_ON_CACHE | POISON_ON_MEM)
#define OF_TLPS (POISON_ON_IO | COMPLETION_TWICE | COMPLETION_DROPPED)

/* Filters. One that is taken off keeps its `next`, since the port may be going through the list. */

static void set_armed(struct injector *injector, unsigned armed)
{
    struct port *port = injector->port;
    struct port_filter **messages = &port->filters;
    struct io_filter **tlps = &port->io->filters;

    while (*messages != NULL && *messages != &injector->messages)
        messages = &(*messages)->next;
    while (*tlps != NULL && *tlps != &injector->tlps)
        tlps = &(*tlps)->next;
    if (*messages == NULL && (armed & OF_MESSAGES))
        flitsim_port_add_filter(port, &injector->messages);
    else if (*messages != NULL && !(armed & OF_MESSAGES))
        *messages = injector->messages.next;
    if (*tlps == NULL && (armed & OF_TLPS))
        flitsim_io_add_filter(port->io, &injector->tlps);
    else if (*tlps != NULL && !(armed & OF_TLPS))
        *tlps = injector->tlps.next;
    injector->armed = armed;
}

static bool strikes(struct injector *injector, enum injection injection)
{
    if (!(injector->armed & injection))
        return false;
    set_armed(injector, injector->armed & ~(unsigned)injection);
    return true;
}

/* A logical device shares its link with others, and so does the port that it is bound to. */
static bool is_own(const struct function *function, unsigned ld_id)
{
    return function->setup.ld_count == 0 || ld_id == function->setup.ld_id;
}

static unsigned ld_of(const struct message *data)
{
    return data->channel == M2S_RWD ? (unsigned)flitsim_message_get(data, M2S_LD_ID)
                                    : flitsim_s2m_ld_id(data);
}

static bool pass_message(struct port_filter *filter, struct parcel *parcel)
{
    struct function *function = CONTAINER_OF(filter, struct function, injector.messages);
    struct message *message = &parcel->message;

    if (flitsim_carries_data(message->channel) && is_own(function, ld_of(message)) &&
        strikes(&function->injector,
                flitsim_is_mem_channel(message->channel) ? POISON_ON_MEM : POISON_ON_CACHE))
        flitsim_message_set(message, flitsim_poison_field(message->channel), 1);
    return true;
}

static void send_copy(struct io_port *port, const struct io_parcel *parcel)
{
    struct io_parcel *copy = flitsim_io_parcel_new(port, parcel->tlp.header);

    if (copy == NULL)
        return;
    copy->tlp = parcel->tlp;
    copy->journey = parcel->journey;
    flitsim_io_send(port, copy, parcel->ready_ps);
}

static bool pass_tlp(struct io_filter *filter, struct io_parcel *parcel)
{
    struct function *function = CONTAINER_OF(filter, struct function, injector.tlps);
    struct injector *injector = &function->injector;
    struct tlp_header *header = &parcel->tlp.header;
    bool is_completion = flitsim_tlp_class(header) == COMPLETION;

    if (injector->spares || !is_own(function, flitsim_prefix_ld_id(parcel->tlp.prefix)))
        return true;
    if (is_completion && strikes(injector, COMPLETION_DROPPED))
        return false;
    if (flitsim_tlp_has_data(header) && strikes(injector, POISON_ON_IO))
        flitsim_tlp_set(header, TLP_EP, 1);
    if (is_completion && strikes(injector, COMPLETION_TWICE))
        send_copy(injector->port->io, parcel);
    return true;
}

/* Arming */

void flitsim_function_disarm(struct function *function)
{
    struct injector *injector = &function->injector;

    if (injector->port == NULL)
        return;
    set_armed(injector, 0);
    flitsim_port_end_injection(injector->port);
    injector->port = NULL;
}

static bool has_protocol(const struct function *function, unsigned protocols)
{
    struct port_status status = link_status(function);

    return status.up && (status.mode.protocols & protocols);
}

struct port *flitsim_function_port_to_spoil(struct function *function, unsigned protocols)
{
    struct injector *injector = &function->injector;

    if (!has_protocol(function, protocols))
        return NULL;
    if (injector->port != function->setup.port)
        flitsim_function_disarm(function); /* it has been bound to another */
    injector->port = function->setup.port;
    injector->messages.outbound = pass_message;
    injector->tlps.outbound = pass_tlp;
    return injector->port;
}

bool flitsim_function_arm(struct function *function, enum injection injection)
{
    unsigned protocol = injection == POISON_ON_CACHE ? PROTOCOL_CACHE
                        : injection == POISON_ON_MEM ? PROTOCOL_MEM
                                                     : PROTOCOL_IO;

    if (flitsim_function_port_to_spoil(function, protocol) == NULL)
        return false;
    set_armed(&function->injector, function->injector.armed | injection);
    return true;
}

/* The registers */

static const struct {
    unsigned start;
    unsigned busy;
    enum injection injection;
} triggers[] = {
    { INJECT_CACHE_POISON, INJECT_CACHE_POISON_BUSY, POISON_ON_CACHE },
    { INJECT_MEM_POISON, INJECT_MEM_POISON_BUSY, POISON_ON_MEM },
    { INJECT_IO_POISON_ALIAS, INJECT_IO_ALIAS_BUSY, POISON_ON_IO },
    { INJECT_IO_POISON, INJECT_IO_POISON_BUSY, POISON_ON_IO },
    { TEST_REPEAT_CPL, TEST_REPEAT_CPL_BUSY, COMPLETION_TWICE },
    { TEST_DROP_CPL, TEST_DROP_CPL_BUSY, COMPLETION_DROPPED },
};

static const struct {
    unsigned start;
    enum link_fault fault;
} id_triggers[] = {
    { INJECT_ID_CORRECTABLE, BAD_ID_BYTE },
    { INJECT_ID_UNCORRECTABLE, BAD_ID },
    { INJECT_ID_UNEXPECTED, UNEXPECTED_ID },
};

/* A link with CXL.cache or CXL.mem expects every protocol ID. */
static void spoil_id(struct function *function, enum link_fault fault)
{
    struct port *port = flitsim_function_port_to_spoil(function, PROTOCOL_IO);

    if (port != NULL && !(fault == UNEXPECTED_ID && flitsim_link_has_cachemem(port->link)))
        flitsim_port_inject(port, fault, 1);
}

void flitsim_injection_obey(struct function *function)
{
    unsigned bits = (unsigned)flitsim_reg_take(&function->regs, INJECT_CRC_BITS);

    for (size_t i = 0; i < COUNT_OF(triggers); i++)
        if (flitsim_reg_take(&function->regs, triggers[i].start))
            (void)flitsim_function_arm(function, triggers[i].injection);
    for (size_t i = 0; i < COUNT_OF(id_triggers); i++)
        if (flitsim_reg_take(&function->regs, id_triggers[i].start))
            spoil_id(function, id_triggers[i].fault);
    if (bits > 0 && flitsim_function_port_to_spoil(function, PROTOCOL_CACHE | PROTOCOL_MEM))
        flitsim_port_spoil_crcs(function->setup.port, bits, get(function, INJECT_CRC_FLITS));
    if (flitsim_reg_take(&function->regs, INJECT_FLOW_CONTROL) &&
        flitsim_function_port_to_spoil(function, PROTOCOL_IO))
        flitsim_io_spoil_update(function->setup.port->io);
}

void flitsim_injection_refresh(struct function *function)
{
    const struct port *port = function->injector.port;
    bool spoils_id = false;

    for (size_t i = 0; i < COUNT_OF(triggers); i++)
        set(function, triggers[i].busy, (function->injector.armed & triggers[i].injection) != 0);
    for (size_t i = 0; i < COUNT_OF(id_triggers); i++)
        spoils_id |= port != NULL && port->faults[id_triggers[i].fault] > 0;
    set(function, INJECT_ID_BUSY, spoils_id);
    set(function, INJECT_CRC_BUSY, port != NULL && port->faults[BAD_CRC] > 0);
    set(function, INJECT_FLOW_CONTROL_BUSY, port != NULL && port->io->spoils_update);
}
