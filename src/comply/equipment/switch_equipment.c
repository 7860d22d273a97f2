/* What a test of a switch borrows from the system: the fabric manager's channel. */
#include "comply/equipment/switch_station.h"
#include "comply/trial.h"

static struct fm_channel *enter_channel(struct station *at)
{
    struct fm_channel *channel =
        &at->trial->system->components[at->subject.slot->device].manager->channel;

    flitsim_fm_enter(channel, at->task);
    return channel;
}

static uint16_t leave_channel(struct station *at, struct fm_channel *channel, uint16_t code)
{
    flitsim_fm_leave(channel);
    if (code == FM_NO_ANSWER)
        flitsim_test_fail(at, "a response of the FM API", "a time-out, or a broken message");
    return code;
}

uint16_t flitsim_fm_ask(struct station *at, struct fm_message *message)
{
    struct fm_channel *channel = enter_channel(at);

    return leave_channel(at, channel, flitsim_fm_call(channel, message));
}

uint16_t flitsim_fm_ask_device(struct station *at, uint8_t port, struct fm_message *message)
{
    struct fm_channel *channel = enter_channel(at);

    return leave_channel(at, channel, flitsim_fm_call_device(channel, port, NO_LD, message));
}
