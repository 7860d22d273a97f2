#include "sim/join.h"

static void call_back(struct timer *timer)
{
    struct join *join = CONTAINER_OF(timer, struct join, timer);

    join->done(join->context);
}

void flitsim_join_begin(struct join *join, struct clock *clock, void (*done)(void *context),
                        void *context)
{
    *join = (struct join){ flitsim_timer(call_back), clock, 1, done, context };
}

void flitsim_join_end_job(struct join *join)
{
    assert(join->open > 0);
    if (--join->open == 0)
        flitsim_timer_set(join->clock, &join->timer, join->clock->now_ps);
}
