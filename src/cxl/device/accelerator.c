#include "cxl/device/accelerator.h"

#include "cxl/coherence/encoding.h"

static void send(void *owner, struct parcel *parcel, uint64_t ready_ps)
{
    flitsim_port_send(owner, parcel, ready_ps);
}

/* Any other form of MemSpecRd is illegal. */
static bool is_hint(const struct message *message)
{
    return message->channel == M2S_REQ && flitsim_message_get(message, M2S_OPCODE) == MEM_SPEC_RD &&
           flitsim_message_get(message, M2S_SNP_TYPE) == M2S_SNP_NO_OP &&
           flitsim_message_get(message, M2S_META_FIELD) == META_NO_OP;
}

/* Every message is taken at once. The host's trackers bound how many wait for the media. */
ALL_INLINED static void receive(void *part, struct parcel *parcel)
{
    struct accelerator *device = part;
    const struct message *message = &parcel->message;

    flitsim_port_release(device->port, message->channel);
    flitsim_accelerator_note_poison(device->port, message);
    if (is_hint(message))
        flitsim_fabric_free_parcel(device->port->fabric, parcel);
    else
        flitsim_agent_receive(device->agent, parcel);
}

static void link_changed(void *part, bool up)
{
    struct accelerator *device = part;

    if (device->memory != NULL && !up)
        device->memory->link_losses++;
    flitsim_agent_link_changed(device->agent, up);
}

void flitsim_accelerator_reset(struct accelerator *device, bool clear_memory)
{
    assert(flitsim_agent_is_invalid(device->agent));
    flitsim_agent_disable_caching(device->agent, false);
    if (device->memory != NULL)
        flitsim_type2_memory_reset(device->memory, clear_memory);
}

struct accelerator *flitsim_accelerator_new(struct port *port,
                                            const struct accelerator_setup *setup)
{
    struct accelerator *device = ARENA_NEW(&port->sim->arena, struct accelerator);
    struct agent_setup agent = {
        .name = setup->name,
        .cache = setup->cache,
        .latency_ps = setup->config.latency_ps,
        .habits = setup->habits,
        .fabric = port->link->fabric,
        .monitor = setup->monitor,
        .send = send,
        .owner = port,
    };

    if (device == NULL)
        return NULL;
    device->port = port;
    port->user = (struct port_user){
        .part = device,
        .name = setup->name,
        .receive = receive,
        .link_changed = link_changed,
    };
    if (setup->has_memory) {
        device->memory = flitsim_type2_memory_new(port, &setup->config, &setup->habits);
        if (device->memory == NULL)
            return NULL;
        agent.own = &device->memory->own;
    }
    device->agent = flitsim_agent_new(&agent);
    if (device->memory != NULL)
        device->memory->agent = device->agent;
    return device->agent != NULL ? device : NULL;
}
