#include "attach/guest.h"

#include <inttypes.h>

#include "attach/guest_map.h"
#include "cxl/firmware/access.h"

#define RESET_PS (1 * MS)

/* CXL.io */

static bool is_within(uint64_t address, uint64_t base, uint64_t size_bytes)
{
    return address - base < size_bytes;
}

/* The root port that has the request's target, or has it below; or NULL. */
static struct firmware *way_of(const struct guest *guest, struct tlp_header request)
{
    for (size_t i = 0; i < guest->root_count; i++) {
        const struct function *root = guest->roots[i]->port;

        if (flitsim_function_claims(root, &request) || flitsim_bridge_forwards(root, &request))
            return guest->roots[i]->firmware;
    }
    return NULL;
}

static void access_config(const struct guest *guest, struct task *task, struct guest_access *piece)
{
    uint16_t id = (uint16_t)((piece->address - GUEST_ECAM_BASE) >> ECAM_ID_SHIFT);
    unsigned offset = piece->address % CONFIG_SPACE_BYTES;
    struct firmware *way = way_of(guest, flitsim_tlp_config(TLP_CFG_RD0, id, 0, DW_BYTES));

    if (way == NULL)
        return;
    flitsim_firmware_enter(way, task);
    if (piece->writes)
        flitsim_config_write(way, id, offset, piece->size_bytes, (uint32_t)piece->value);
    else
        piece->value = flitsim_config_read(way, id, offset, piece->size_bytes);
    flitsim_firmware_leave(way);
}

static void access_bar(const struct guest *guest, struct task *task, struct guest_access *piece)
{
    struct firmware *way =
        way_of(guest, flitsim_tlp_memory(TLP_MRD, piece->address, piece->size_bytes));

    if (way == NULL)
        return;
    flitsim_firmware_enter(way, task);
    if (piece->writes) {
        flitsim_mmio_write(way, piece->address, piece->size_bytes, piece->value);
        flitsim_firmware_delay(way, way->setup.latency_ps); /* until it has left the host */
    } else {
        piece->value = flitsim_mmio_read(way, piece->address, piece->size_bytes);
    }
    flitsim_firmware_leave(way);
}

static void access_bridge(const struct guest *guest, struct task *task, struct guest_access *piece)
{
    struct tlp_header request =
        flitsim_tlp_memory(piece->writes ? TLP_MWR : TLP_MRD, piece->address, piece->size_bytes);
    unsigned shift = piece->address % DW_BYTES * 8;
    uint8_t data[sizeof(piece->value)];

    (void)task;
    flitsim_store_le64(data, piece->value << shift);
    flitsim_function_perform(guest->bridge, &request, data);
    piece->value = flitsim_load_le64(data) >> shift;
}

/* CXL.mem */

static void access_window(const struct guest *guest, struct task *task, struct guest_access *piece)
{
    uint8_t data[sizeof(piece->value)];

    flitsim_store_le64(data, piece->value);
    flitsim_guest_window_access(guest->window, task, piece->address, piece->size_bytes,
                                piece->writes, data);
    piece->value = flitsim_load_le64(data);
}

/* Any access */

static const struct space {
    uint64_t base;
    uint64_t size_bytes;
    uint64_t unit_bytes; /* an access is split at its multiples */
    /* A read comes with ones for its value. */
    void (*access)(const struct guest *guest, struct task *task, struct guest_access *piece);
} spaces[] = {
    { GUEST_WINDOW_BASE, MOST_WINDOW_BYTES, LINE_BYTES, access_window },
    { GUEST_ECAM_BASE, GUEST_ECAM_BYTES, DW_BYTES, access_config },
    { GUEST_BRIDGE_BASE, COMPONENT_SPACE_BYTES, 2 * DW_BYTES, access_bridge },
    { GUEST_BARS_BASE, GUEST_BARS_BYTES, 2 * DW_BYTES, access_bar },
};

/* Performs as much of an access as one request can hold, and cuts it down to that. */
static void perform_piece(const struct guest *guest, struct task *task, struct guest_access *piece)
{
    const struct space *space = spaces;

    while (!is_within(piece->address, space->base, space->size_bytes)) {
        if (++space == spaces + COUNT_OF(spaces)) {
            piece->size_bytes = 1;
            return;
        }
    }
    piece->size_bytes =
        min_u64(piece->size_bytes, space->unit_bytes - piece->address % space->unit_bytes);
    if (piece->writes && space->access != access_window)
        flitsim_guest_window_forget(guest->window);
    space->access(guest, task, piece);
}

static void perform(struct task *task, void *context)
{
    struct guest *guest = context;
    const struct guest_access whole = guest->access;

    guest->access.value = 0;
    for (size_t done = 0; done < whole.size_bytes;) {
        struct guest_access piece = { whole.address + done, whole.size_bytes - done, whole.writes,
                                      whole.writes ? whole.value >> 8 * done : UINT64_MAX };

        perform_piece(guest, task, &piece);
        if (!whole.writes)
            guest->access.value |= (piece.value & flitsim_ones(8 * (unsigned)piece.size_bytes))
                                   << 8 * done;
        done += piece.size_bytes;
    }
    guest->is_busy = false;
}

void flitsim_guest_access(struct guest *guest, const struct guest_access *access)
{
    assert(!guest->is_busy);
    guest->access = *access;
    guest->is_busy = guest->has_begun = true;
    flitsim_task_start(&guest->system->tasks, perform, guest);
}

/* The window's workload says so itself when the run ends. */
void flitsim_guest_give_up(struct guest *guest)
{
    if (!is_within(guest->access.address, GUEST_WINDOW_BASE, MOST_WINDOW_BYTES))
        flitsim_violation(&guest->system->sim, "progress", guest->name,
                          "deadlock: the guest of %s waits for the register at 0x%" PRIx64,
                          guest->name, guest->access.address);
}

/* Resets */

static void hold_links(const struct guest *guest, bool held)
{
    for (size_t i = 0; i < guest->root_count; i++)
        flitsim_link_hold(guest->roots[i]->port->setup.port->link, HOLD_PERST, held);
}

static void reset(struct task *task, void *context)
{
    struct guest *guest = context;

    hold_links(guest, true);
    flitsim_task_sleep(task, RESET_PS);
    for (size_t i = 0; i < guest->root_count; i++)
        flitsim_function_reset(guest->roots[i]->port, RESETS_LINK);
    flitsim_host_bridge_reset(guest->bridge, GUEST_BRIDGE_BASE);
    hold_links(guest, false);
    guest->is_busy = false;
}

/* QEMU resets its machine when it starts, too. */
void flitsim_guest_reset(struct guest *guest)
{
    assert(!guest->is_busy);
    if (!guest->has_begun)
        return;
    guest->has_begun = false;
    guest->is_busy = true;
    flitsim_task_start(&guest->system->tasks, reset, guest);
}

/* Building */

static struct function *new_bridge(const struct guest *guest)
{
    const struct function_setup *root = &guest->roots[0]->port->setup;
    struct function_setup setup = {
        .kind = FUNCTION_HOST_BRIDGE,
        .port = root->port,
        .transactor = flitsim_transactor_share(root->transactor->port, 0),
        .io = root->io,
        .route_count = MOST_WINDOW_BYTES / DECODER_ALIGNMENT_BYTES,
    };
    struct function *bridge = setup.transactor != NULL ? flitsim_function_new(&setup) : NULL;

    if (bridge != NULL)
        flitsim_host_bridge_reset(bridge, GUEST_BRIDGE_BASE);
    return bridge;
}

struct guest *flitsim_guest_new(struct system *system, size_t host, struct guest_listener listener)
{
    const struct scenario *scenario = system->scenario;
    struct guest *guest = ARENA_NEW(&system->sim.arena, struct guest);

    if (guest == NULL)
        return NULL;
    guest->system = system;
    guest->name = scenario->components[host].entry.name;
    for (struct slot *slot = system->slots; slot < system->slots + scenario->slot_count; slot++) {
        if (slot->spec->host != host || slot->spec->parent != NO_INDEX)
            continue;
        guest->roots[guest->root_count++] = slot;
        slot->port->listener =
            (struct port_listener){ .software = listener.context, .interrupt = listener.interrupt };
    }
    guest->bridge = new_bridge(guest);
    if (guest->bridge != NULL)
        guest->window = flitsim_guest_window_new(system, host, guest->bridge);
    return guest->window != NULL ? guest : NULL;
}
