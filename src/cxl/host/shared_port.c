#include "cxl/host/shared_port.h"

#include "cxl/link/link.h"

struct shared_port {
    struct port_user memory;
    struct port_user coherent;
    const struct attachment *attachment;
};

/* What the device sent before the host gave it up may still arrive. */
static void receive(void *part, struct parcel *parcel)
{
    const struct shared_port *shared = part;
    const struct message *message = &parcel->message;
    struct port *port = shared->attachment->port;

    if (flitsim_is_mem_channel(message->channel) &&
        flitsim_message_get(message, S2M_TAG) >= QUEUE_IDS) {
        shared->memory.receive(shared->memory.part, parcel);
    } else if (!shared->attachment->link_is_down) {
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

bool flitsim_share_root_port(struct root_port *root, struct attachment *attachment)
{
    struct port *port = attachment->port;
    struct shared_port *shared = ARENA_NEW(&port->sim->arena, struct shared_port);

    if (shared == NULL)
        return false;
    shared->attachment = attachment;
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
