#include "sim/journey.h"

const struct stage_info flitsim_stages[STAGE_COUNT] = {
    [STAGE_TRANSLATION_WAIT] = { "translation_wait", "waiting for a translation", true },
    [STAGE_CACHE_WAIT] = { "cache_wait", "waiting for the cache", true },
    [STAGE_CACHE] = { "cache", "cache", false },
    [STAGE_ORDER_WAIT] = { "order_wait", "waiting for its turn", true },
    [STAGE_TAG_WAIT] = { "tag_wait", "waiting for a tag", true },
    [STAGE_RETRY_WAIT] = { "retry_wait", "waiting to be sent again", true },
    [STAGE_HOST] = { "host", "host", false },
    [STAGE_DOWN_WAIT] = { "link_down_wait", "waiting for the link down", true },
    [STAGE_DOWN] = { "link_down", "link down", false },
    [STAGE_SWITCHES] = { "switches", "switches", false },
    [STAGE_SOCKET] = { "socket_link", "socket link", false },
    [STAGE_SNOOPS] = { "snoops", "snoops", false },
    [STAGE_DEVICE_WAIT] = { "device_wait", "waiting for the device", true },
    [STAGE_MEDIA_WAIT] = { "media_wait", "waiting for the media", true },
    [STAGE_MEDIA] = { "media", "media", false },
    [STAGE_DEVICE] = { "device", "device controller", false },
    [STAGE_UP_WAIT] = { "link_up_wait", "waiting for the link up", true },
    [STAGE_UP] = { "link_up", "link up", false },
};

void flitsim_journey_break_off(struct journey *journey, enum stage stage, uint64_t now_ps)
{
    uint64_t begun_ps = journey->reached_ps;

    for (size_t each = 0; each < STAGE_COUNT; each++)
        begun_ps -= journey->spent_ps[each];
    flitsim_journey_begin(journey, begun_ps);
    flitsim_journey_mark(journey, stage, now_ps);
}
