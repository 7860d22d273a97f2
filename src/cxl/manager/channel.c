#include "cxl/manager/channel.h"

/* As long as a mailbox may take. */
#define TIMEOUT_PS (2 * SECOND)

static void receive(void *part, const struct fm_message *message)
{
    struct fm_channel *channel = part;

    if (flitsim_fm_is(message, FM_EVENT)) {
        channel->hear_event(channel, message->payload + NOTIFICATION_RECORD_AT);
    } else if (channel->awaited != NULL &&
               flitsim_fm_get(message, FM_TAG) == flitsim_fm_get(channel->awaited, FM_TAG)) {
        memcpy(channel->awaited, message, flitsim_fm_bytes(message));
        channel->awaited = NULL;
        flitsim_beacon_light(&channel->answered);
    }
}

void flitsim_fm_channel_init(struct fm_channel *channel, struct cxl_switch *sw,
                             void (*hear_event)(struct fm_channel *, const uint8_t *))
{
    *channel = (struct fm_channel){ .sw = sw, .hear_event = hear_event };
    sw->manager = (struct switch_manager){ channel, receive };
}

void flitsim_fm_enter(struct fm_channel *channel, struct task *task)
{
    while (channel->task != NULL)
        (void)flitsim_task_wait(task, &channel->left, NEVER);
    channel->task = task;
}

void flitsim_fm_leave(struct fm_channel *channel)
{
    channel->task = NULL;
    flitsim_beacon_light(&channel->left);
}

uint16_t flitsim_fm_call(struct fm_channel *channel, struct fm_message *message)
{
    const struct sim *sim = channel->sw->fabric->sim;

    flitsim_payload_set(message->header, FM_TAG, channel->commands++ & UINT8_MAX);
    flitsim_task_sleep(channel->task, MAILBOX_COMMAND_PS);
    channel->awaited = message;
    flitsim_switch_command(channel->sw, message);
    if (channel->awaited != NULL &&
        !flitsim_task_wait(channel->task, &channel->answered, flitsim_now(sim) + TIMEOUT_PS)) {
        channel->awaited = NULL;
        return FM_NO_ANSWER;
    }
    return (uint16_t)flitsim_fm_get(message, FM_CODE);
}

static uint16_t leave_tunnel(struct fm_message *message, uint16_t code)
{
    if (code != RETURN_SUCCESS)
        return code;
    return flitsim_fm_unwrap(message, message) ? (uint16_t)flitsim_fm_get(message, FM_CODE)
                                               : FM_NO_ANSWER;
}

uint16_t flitsim_fm_call_device(struct fm_channel *channel, uint8_t port, unsigned ld,
                                struct fm_message *message)
{
    if (ld != NO_LD)
        flitsim_fm_wrap_request(message, (uint8_t)ld);
    flitsim_fm_wrap_request(message, port);

    uint16_t code = leave_tunnel(message, flitsim_fm_call(channel, message));

    return ld != NO_LD ? leave_tunnel(message, code) : code;
}
