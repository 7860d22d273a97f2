#include "attach/window.h"

#include "attach/guest_map.h"
#include "workload/external.h"

struct guest_window {
    struct memory memory;
    struct system *system;
    size_t host;
    uint64_t size_bytes;
    const struct function *bridge;
    struct workload *workload;
    struct map stored; /* from a line to the mask of its bytes that the shadow knows */

    uint8_t *data; /* of the open access */
    struct beacon completed;
};

uint64_t flitsim_guest_memory_bytes(const struct scenario *scenario, size_t host)
{
    uint64_t size_bytes = 0;

    for (size_t i = 0; i < scenario->slot_count; i++) {
        const struct component_spec *device = &scenario->components[scenario->slots[i].device];

        if (scenario->slots[i].host == host && device->kind == COMPONENT_TYPE3)
            size_bytes += round_up(device->type3.capacity_bytes, DECODER_ALIGNMENT_BYTES);
    }
    return size_bytes;
}

uint64_t flitsim_guest_window_bytes(const struct scenario *scenario, size_t host)
{
    return min_u64(flitsim_guest_memory_bytes(scenario, host), MOST_WINDOW_BYTES);
}

/* Routing */

/* The slot that the decoders of the switch in `above` send an address to, or those of the host
 * bridge if that is NULL. NULL if there is none. */
static const struct slot *slot_for(const struct guest_window *window, const struct slot *above,
                                   uint64_t address)
{
    const struct system *system = window->system;
    const struct function *bridge = above != NULL ? above->vcs->function : window->bridge;
    const struct route *route = bridge->routes;
    const struct route *end = route + bridge->route_count;
    size_t parent = above != NULL ? (size_t)(above - system->slots) : NO_INDEX;
    const struct slot *last = NULL;
    size_t count = 0;

    while (route < end && !flitsim_decoder_claims(&route->decoder, address))
        route++;
    for (size_t i = 0; i < system->scenario->slot_count; i++) {
        const struct slot *slot = &system->slots[i];

        if (slot->spec->host != window->host || slot->spec->parent != parent)
            continue;
        if (route < end &&
            slot->port->setup.slot == route->targets[flitsim_route_way(&route->decoder, address)])
            return slot;
        last = slot;
        count++;
    }

    /* Linux 6.1 programs no decoder in a host bridge that has one root port. */
    return above == NULL && route == end && count == 1 ? last : NULL;
}

static struct root_port *root_port_for(const struct guest_window *window, uint64_t address)
{
    const struct slot *slot =
        address - GUEST_WINDOW_BASE < window->size_bytes ? slot_for(window, NULL, address) : NULL;

    if (slot == NULL ||
        !(flitsim_port_status(slot->port->setup.port).mode.protocols & PROTOCOL_MEM))
        return NULL;
    return window->system->root_ports[slot->spec->link];
}

static void submit(struct memory *memory, struct access *access)
{
    const struct guest_window *window = CONTAINER_OF(memory, struct guest_window, memory);

    flitsim_host_submit_to(window->system->components[window->host].host,
                           root_port_for(window, access->address), access);
}

static const char *part_at(const void *context, uint64_t address)
{
    const struct guest_window *window = context;
    size_t part = window->host;

    for (const struct slot *slot = slot_for(window, NULL, address); slot != NULL;
         slot = slot->vcs != NULL ? slot_for(window, slot, address) : NULL)
        part = slot->spec->device;
    return window->system->scenario->components[part].entry.name;
}

/* Accesses */

static void complete(void *context, const struct flitsim_completion *completion)
{
    struct guest_window *window = context;

    if (completion->data != NULL)
        memcpy(window->data, completion->data, completion->size_bytes);
    flitsim_beacon_light(&window->completed);
}

void flitsim_guest_window_access(struct guest_window *window, struct task *task, uint64_t address,
                                 size_t size_bytes, bool writes, uint8_t *data)
{
    uint64_t mask = flitsim_ones((unsigned)size_bytes) << address % LINE_BYTES;
    uint64_t known = flitsim_map_get(&window->stored, address >> LINE_SHIFT);

    if (writes) {
        uint64_t *entry = flitsim_map_put(&window->stored, address >> LINE_SHIFT);

        if (entry == NULL) {
            flitsim_halt_memory(&window->system->sim);
            return;
        }
        *entry = known | mask;
    }
    window->workload->setup.shared = !writes && (mask & ~known) != 0;
    window->data = data;
    flitsim_external_issue(window->workload, &(struct external_request){ .offset = address,
                                                                         .size_bytes = size_bytes,
                                                                         .is_write = writes,
                                                                         .data = data,
                                                                         .completed = complete,
                                                                         .context = window });
    (void)flitsim_task_wait(task, &window->completed, NEVER);
}

void flitsim_guest_window_forget(struct guest_window *window)
{
    flitsim_map_free(&window->stored);
    window->stored = (struct map){ 0 };
}

struct guest_window *flitsim_guest_window_new(struct system *system, size_t host,
                                              const struct function *bridge)
{
    struct guest_window *window = ARENA_NEW(&system->sim.arena, struct guest_window);
    size_t index = 0;

    if (window == NULL)
        return NULL;
    while (system->scenario->workloads[index].agent != host)
        index++;
    *window = (struct guest_window){
        .memory.submit = submit,
        .system = system,
        .host = host,
        .size_bytes = flitsim_guest_window_bytes(system->scenario, host),
        .bridge = bridge,
        .workload = system->workloads[index],
    };
    window->workload->setup.memory = &window->memory;
    window->workload->setup.locator = (struct locator){ part_at, window };
    return flitsim_arena_defer(&system->sim.arena, flitsim_map_free, &window->stored) ? window
                                                                                      : NULL;
}
