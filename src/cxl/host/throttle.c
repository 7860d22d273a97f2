#include "cxl/host/throttle.h"

/* The specification leaves the steps open. These are shares of the limit. */
#define NORMAL_STEP 8U
#define LARGE_STEP 2U

static uint64_t step(const struct throttle *throttle, uint64_t share)
{
    return max_u64(throttle->limit / share, 1);
}

static void begin_period(struct throttle *throttle, bool has_tightened)
{
    throttle->responses_left = throttle->open;
    throttle->worst = LOAD_LIGHT;
    throttle->has_tightened = has_tightened;
}

/* Overload acts at once, but then not again until that can have had its effect. */
void flitsim_throttle_note(struct throttle *throttle, enum dev_load load)
{
    throttle->open--;
    if (load >= LOAD_MODERATE && !throttle->has_tightened) {
        uint64_t cut = step(throttle, load == LOAD_SEVERE ? LARGE_STEP : NORMAL_STEP);

        throttle->limit = max_u64(throttle->limit - cut, 1);
        begin_period(throttle, true);
        return;
    }
    throttle->worst = load > throttle->worst ? load : throttle->worst;
    if (throttle->responses_left > 1) {
        throttle->responses_left--;
        return;
    }
    if (throttle->worst == LOAD_LIGHT)
        throttle->limit = min_u64(throttle->limit + step(throttle, NORMAL_STEP), throttle->most);
    begin_period(throttle, false);
}
