/* Stands between the example's memory and the library, to add a bug or a link layer. */
#include <stdlib.h>
#include <string.h>

#include "devices/devices.h"

#define FIRST_BAD_RESPONSE 40U

struct test_memory {
    struct flitsim_device_hooks memory;
    const char *bug;
    struct link_layer *layer;
    bool has_flits;
    unsigned responses;
};

/* The example's calls take only its device. */
static _Thread_local struct test_memory *awake;

static bool has(const char *bug)
{
    return strcmp(awake->bug, bug) == 0;
}

bool memory_notice(flitsim_device *device, struct flitsim_notice *out);
bool memory_receive(flitsim_device *device, enum flitsim_channel channel,
                    struct flitsim_message *out);
enum flitsim_status memory_send(flitsim_device *device, const struct flitsim_message *message,
                                flitsim_error **err);

bool memory_notice(flitsim_device *device, struct flitsim_notice *out)
{
    while (flitsim_device_receive_notice(device, out)) {
        if (out->kind == FLITSIM_NOTICE_POWER_ON) {
            awake->has_flits = flitsim_device_can_send(device, FLITSIM_FLITS);
            awake->responses = 0;
        }
        link_layer_hear(awake->layer, out);
        if (!(has("no-erase") && out->kind == FLITSIM_NOTICE_ERASE))
            return true;
    }
    link_layer_receive_flits(awake->layer, device);
    return false;
}

bool memory_receive(flitsim_device *device, enum flitsim_channel channel,
                    struct flitsim_message *out)
{
    if (has("deaf") || !(awake->has_flits ? link_layer_receive(awake->layer, channel, out)
                                          : flitsim_device_receive(device, channel, out)))
        return false;
    if (has("ignore-enables"))
        out->byte_enables = UINT64_MAX;
    if (has("drop-poison"))
        out->poison = 0;
    return true;
}

enum flitsim_status memory_send(flitsim_device *device, const struct flitsim_message *message,
                                flitsim_error **err)
{
    struct flitsim_message sent = *message;

    if (awake->responses >= FIRST_BAD_RESPONSE) {
        sent.tag ^= has("wrong-tag") ? 0x8000 : 0;
        sent.opcode |= has("reserved-opcode") ? 7 : 0;
        sent.data[9] ^= has("corrupt-data") ? 0x10 : 0;
        sent.channel = has("wrong-channel") ? FLITSIM_S2M_NDR : sent.channel;
    }
    if (!(has("drop-response") && awake->responses == FIRST_BAD_RESPONSE) &&
        !(awake->has_flits ? link_layer_send(awake->layer, &sent)
                           : flitsim_device_send(device, &sent, err) == FLITSIM_OK))
        return FLITSIM_ERR_BUSY;
    awake->responses++;
    return FLITSIM_OK;
}

/* Each flit that leaves wakes it again, so what has found no room is tried in time. */
static uint64_t wake(void *context, flitsim_device *device, uint64_t now_ps)
{
    awake = context;

    uint64_t memory_ps = awake->memory.wake(awake->memory.context, device, now_ps);
    uint64_t layer_ps = link_layer_send_flits(awake->layer, device, now_ps);

    return memory_ps < layer_ps ? memory_ps : layer_ps;
}

static void release(void *context)
{
    struct test_memory *self = context;

    self->memory.release(self->memory.context);
    free(self->layer);
    free(self);
}

/* Its class code is not that of a CXL memory device. */
static bool access_register(void *context, struct flitsim_register_access *access)
{
    const struct test_memory *self = context;

    if (strcmp(self->bug, "wrong-class") != 0 || access->space != FLITSIM_SPACE_CONFIG ||
        access->offset != 8 || access->byte_enables != 0)
        return false;
    access->value ^= 0x100;
    return true;
}

bool make_test_memory(const char *bug, struct flitsim_device_hooks *hooks)
{
    struct test_memory *self = calloc(1, sizeof(*self));

    if (self == NULL || !make_memory("", &self->memory))
        abort();
    self->bug = bug;
    self->layer = link_layer_new(bug);
    *hooks = (struct flitsim_device_hooks){ self, wake, access_register, release };
    return self->layer != NULL;
}
