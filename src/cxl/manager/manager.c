#include "cxl/manager/manager.h"

#define MOST_FRACTION 255U
#define WHOLE_FRACTION 256U
#define HISTORY_INTERVALS 16U

/* Multi-logical devices */

static uint8_t id_of(const struct managed_port *port)
{
    return (uint8_t)(port - port->manager->ports);
}

static bool ask(const struct managed_port *port, struct fm_message *message)
{
    return flitsim_fm_call_device(&port->manager->channel, id_of(port), NO_LD, message) ==
           RETURN_SUCCESS;
}

static bool allocate(const struct managed_port *port, size_t count)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_SET_LD_ALLOCATIONS,
                     FM_LIST_ENTRIES_AT + count * ALLOCATION_BYTES);
    flitsim_payload_set(message.payload, FM_LIST_COUNT, count);
    for (size_t ld = 0; ld < count; ld++)
        flitsim_payload_set(message.payload + FM_LIST_ENTRIES_AT + ld * ALLOCATION_BYTES,
                            ALLOCATION_RANGE1, port->plan->sizes_bytes[ld] / CAPACITY_UNIT_BYTES);
    return ask(port, &message);
}

/* They add up to a little under one. Otherwise a device that is alone over its share could claim
 * all that it uses. */
static bool share_out(const struct managed_port *port, size_t count)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_SET_QOS_SHARES, count);
    for (size_t ld = 0; ld < count; ld++)
        message.payload[ld] = (uint8_t)(port->plan->shares[ld] * MOST_FRACTION);
    return ask(port, &message);
}

/* A device compares a limit with the requests that are open, and those that it has answered within
 * its history. The basis is what the link could fill that time with, both ways. */
static bool set_limits(const struct managed_port *port, size_t count, uint64_t most_bytes_per_s)
{
    const uint64_t *limits = port->plan->limits_bytes_per_s;
    struct fm_message message;
    bool has_limits = false;

    flitsim_fm_begin(&message, FM_REQUEST, FM_SET_QOS_LIMITS, count);
    for (size_t ld = 0; ld < count; ld++) {
        uint64_t fraction = (limits[ld] * WHOLE_FRACTION + most_bytes_per_s / 2) / most_bytes_per_s;

        has_limits |= limits[ld] != 0;
        message.payload[ld] =
            (uint8_t)(limits[ld] != 0 ? min_u64(max_u64(fraction, 1), MOST_FRACTION)
                                      : MOST_FRACTION);
    }
    if (!ask(port, &message))
        return false;
    flitsim_fm_begin(&message, FM_REQUEST, FM_GET_QOS_CONTROL, 0);
    if (!ask(port, &message))
        return false;

    uint8_t control[QOS_CONTROL_BYTES];
    uint64_t history_ps =
        HISTORY_INTERVALS * flitsim_payload_get(message.payload, QOS_COLLECTION_NS) * NS;
    double basis = (double)most_bytes_per_s / LINE_BYTES * (double)history_ps / (double)SECOND;

    memcpy(control, message.payload, sizeof(control));
    flitsim_payload_set(control, QOS_TELEMETRY, TELEMETRY_OF_EGRESS);
    flitsim_payload_set(control, QOS_BASIS, has_limits ? (uint64_t)basis : 0);
    flitsim_fm_begin(&message, FM_REQUEST, FM_SET_QOS_CONTROL, sizeof(control));
    memcpy(message.payload, control, sizeof(control));
    return ask(port, &message);
}

/* 0 if the switch does not say. */
static uint64_t link_bytes_per_s(const struct managed_port *port)
{
    struct fm_message message;
    const uint8_t *info = message.payload + FM_LIST_ENTRIES_AT;

    flitsim_fm_begin(&message, FM_REQUEST, FM_GET_PORT_STATE, FM_LIST_IDS_AT + 1);
    flitsim_payload_set(message.payload, FM_LIST_COUNT, 1);
    message.payload[FM_LIST_IDS_AT] = id_of(port);
    if (flitsim_fm_call(&port->manager->channel, &message) != RETURN_SUCCESS)
        return 0;
    return (flitsim_payload_get(info, PORT_MOST_WIDTH)
            << flitsim_payload_get(info, PORT_MOST_SPEED)) *
           (UINT64_C(1000000000) / 8);
}

static bool set_up_device(const struct managed_port *port)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_GET_LD_INFO, 0);
    if (!ask(port, &message))
        return false;

    size_t count = min_u64(flitsim_payload_get(message.payload, LD_INFO_COUNT), MOST_LDS);

    if (!allocate(port, count))
        return false;
    if (flitsim_payload_get(message.payload, LD_INFO_TELEMETRY) == 0)
        return true;

    uint64_t bytes_per_s = link_bytes_per_s(port);

    return bytes_per_s > 0 && share_out(port, count) && set_limits(port, count, 2 * bytes_per_s);
}

/* After a failure it tries again when the link next comes up. */
static void set_up(struct task *task, void *context)
{
    struct managed_port *port = context;

    flitsim_fm_enter(&port->manager->channel, task);
    port->is_set_up = set_up_device(port);
    flitsim_fm_leave(&port->manager->channel);
}

/* Events */

static void hear_of_port(struct fabric_manager *manager, const uint8_t record[RECORD_BYTES])
{
    struct managed_port *port = &manager->ports[flitsim_payload_get(record, PORT_EVENT_PORT)];
    uint64_t type = flitsim_payload_get(record + PORT_EVENT_INFO_AT, PORT_DEVICE_TYPE);

    port->is_up = type != FOUND_NOTHING;
    if (type != FOUND_POOLED || port->plan == NULL || port->is_set_up)
        return;
    port->is_set_up = true;
    flitsim_task_start(manager->tasks, set_up, port);
}

static void hear_event(struct fm_channel *channel, const uint8_t *record)
{
    struct fabric_manager *manager = CONTAINER_OF(channel, struct fabric_manager, channel);

    if (flitsim_uuid_equal(flitsim_uuid_at(record), PORT_EVENT_UUID))
        hear_of_port(manager, record);
    else if (flitsim_uuid_equal(flitsim_uuid_at(record), VCS_EVENT_UUID))
        manager->unbinds +=
            flitsim_payload_get(record + VCS_EVENT_INFO_AT, VPPB_STATUS) == VPPB_UNBOUND;
    flitsim_beacon_light(&manager->news);
}

struct fabric_manager *flitsim_manager_new(struct cxl_switch *sw, struct tasks *tasks)
{
    struct fabric_manager *manager = ARENA_NEW(&tasks->sim->arena, struct fabric_manager);

    if (manager == NULL)
        return NULL;
    flitsim_fm_channel_init(&manager->channel, sw, hear_event);
    manager->tasks = tasks;
    manager->ports = ARENA_ARRAY(&tasks->sim->arena, struct managed_port, sw->port_count);
    for (size_t i = 0; manager->ports != NULL && i < sw->port_count; i++)
        manager->ports[i].manager = manager;
    return manager->ports != NULL ? manager : NULL;
}

/* Binding */

/* Its first use of a switch finds out whether that speaks its language. */
static bool knows_switch(struct fabric_manager *manager)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_IDENTIFY_SWITCH, 0);
    manager->knows_switch =
        manager->knows_switch ||
        (flitsim_fm_call(&manager->channel, &message) == RETURN_SUCCESS &&
         flitsim_payload_get(message.payload, SWITCH_API_VERSION) == FM_API_VERSION);
    return manager->knows_switch;
}

/* The switch has bound it by the time that it responds. */
const char *flitsim_manager_bind(struct fabric_manager *manager, struct task *task,
                                 struct binding binding)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_BIND, BIND_BYTES);
    flitsim_payload_set(message.payload, BINDING_VCS, binding.vcs);
    flitsim_payload_set(message.payload, BINDING_VPPB, binding.vppb);
    flitsim_payload_set(message.payload, BIND_PORT, binding.port);
    flitsim_payload_set(message.payload, BIND_LD, binding.ld);
    flitsim_fm_enter(&manager->channel, task);

    uint16_t code =
        knows_switch(manager) ? flitsim_fm_call(&manager->channel, &message) : FM_NO_ANSWER;

    flitsim_fm_leave(&manager->channel);
    if (code == RETURN_UNSUPPORTED)
        return "a CXL 1.1 device cannot be hot-added";
    return code == RETURN_STARTED ? NULL : "the switch refused the binding";
}

/* A switch does one thing at a time in the background, so the channel stays taken. */
const char *flitsim_manager_unbind(struct fabric_manager *manager, struct task *task,
                                   struct binding binding, enum unbind_option option)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_UNBIND, UNBIND_BYTES);
    flitsim_payload_set(message.payload, BINDING_VCS, binding.vcs);
    flitsim_payload_set(message.payload, BINDING_VPPB, binding.vppb);
    flitsim_payload_set(message.payload, UNBIND_OPTION, option);
    flitsim_fm_enter(&manager->channel, task);

    uint64_t unbinds = manager->unbinds;
    uint16_t code = flitsim_fm_call(&manager->channel, &message);

    while (code == RETURN_STARTED && manager->unbinds == unbinds)
        (void)flitsim_task_wait(task, &manager->news, NEVER);
    flitsim_fm_leave(&manager->channel);
    return code == RETURN_STARTED ? NULL : "the switch refused to unbind";
}

/* To unbind a whole device has reset its link. */
const char *flitsim_manager_clear(struct fabric_manager *manager, struct task *task,
                                  struct binding binding)
{
    uint64_t until_ps = flitsim_now(manager->tasks->sim) + LINK_TIMEOUT_PS;
    struct fm_message message;
    uint16_t code = RETURN_RETRY;

    while (code == RETURN_RETRY) {
        while (!manager->ports[binding.port].is_up)
            if (!flitsim_task_wait(task, &manager->news, until_ps))
                return "the device's link is down, so its memory cannot be cleared";
        flitsim_fm_begin(&message, FM_REQUEST, CMD_SANITIZE, 0);
        flitsim_fm_enter(&manager->channel, task);
        code = flitsim_fm_call_device(&manager->channel, binding.port, binding.ld, &message);
        flitsim_fm_leave(&manager->channel);
    }
    return code == RETURN_SUCCESS ? NULL : "the device did not clear its memory";
}
