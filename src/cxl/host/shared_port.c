#include "cxl/host/shared_port.h"

#include "cxl/link/link.h"

struct shared_port {
    struct port_user memory;
    struct port_user coherent;
    const struct attachment *attachment;
    struct port *far_port;
    struct port_filter at_host;
    struct port_filter at_device;
};

static bool stamp(const struct shared_port *shared, struct parcel *parcel)
{
    parcel->epoch = (uint8_t)shared->far_port->epoch;
    return true;
}

static bool is_current(const struct shared_port *shared, const struct parcel *parcel)
{
    return parcel->epoch == (uint8_t)shared->far_port->epoch;
}

static bool leave_host(struct port_filter *filter, struct parcel *parcel)
{
    return stamp(CONTAINER_OF(filter, struct shared_port, at_host), parcel);
}

static bool leave_device(struct port_filter *filter, struct parcel *parcel)
{
    return stamp(CONTAINER_OF(filter, struct shared_port, at_device), parcel);
}

static bool reach_device(struct port_filter *filter, struct parcel *parcel)
{
    const struct shared_port *shared = CONTAINER_OF(filter, struct shared_port, at_device);

    if (!is_current(shared, parcel))
        flitsim_port_release(shared->far_port, parcel->message.channel);
    return is_current(shared, parcel);
}

static void receive(void *part, struct parcel *parcel)
{
    const struct shared_port *shared = part;
    const struct message *message = &parcel->message;
    struct port *port = shared->attachment->port;

    if (flitsim_is_mem_channel(message->channel) &&
        flitsim_message_get(message, S2M_TAG) >= QUEUE_IDS) {
        shared->memory.receive(shared->memory.part, parcel);
    } else if (!shared->attachment->link_is_down && is_current(shared, parcel)) {
        shared->coherent.receive(shared->coherent.part, parcel);
    } else {
        flitsim_port_release(port, message->channel);
        flitsim_fabric_free_parcel(port->fabric, parcel);
    }
}

static void link_changed(void *part, bool up)
{
    const struct shared_port *shared = part;

    shared->memory.link_changed(shared->memory.part, up);
    if (!up)
        shared->coherent.link_changed(shared->coherent.part, up);
}

static void foresee(void *part, const struct message *message)
{
    const struct shared_port *shared = part;

    shared->coherent.foresee(shared->coherent.part, message);
}

bool flitsim_share_root_port(struct root_port *root, struct attachment *attachment,
                             struct port *far_port)
{
    struct port *port = attachment->port;
    struct shared_port *shared = ARENA_NEW(&port->sim->arena, struct shared_port);

    if (shared == NULL)
        return false;
    shared->attachment = attachment;
    shared->far_port = far_port;
    shared->at_host.outbound = leave_host;
    shared->at_device = (struct port_filter){ .inbound = reach_device, .outbound = leave_device };
    flitsim_port_add_filter(port, &shared->at_host);
    flitsim_port_add_filter(far_port, &shared->at_device);
    shared->coherent = *attachment->user;
    attachment->user = &shared->coherent;
    port->user = (struct port_user){
        .part = shared,
        .name = port->user.name,
        .receive = receive,
        .link_changed = link_changed,
        .foresee = foresee,
    };
    return flitsim_root_port_move(root, &shared->memory, QUEUE_IDS);
}
