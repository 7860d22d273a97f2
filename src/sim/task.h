/* Software that runs in simulated time, such as firmware: a plain function with a stack of its own,
 * which stands still while it waits. Tasks run one at a time, from the clock's timers. */
#ifndef FLITSIM_SIM_TASK_H
#define FLITSIM_SIM_TASK_H

#include "base/fifo.h"
#include "sim/sim.h"

struct task;

/* The stacks of one simulation's tasks. A task that never ends loses its stack with the
 * simulation, so all its other memory comes from the arena. With `sim` set, it is ready. */
struct tasks {
    struct sim *sim;
    struct task *spare;
};

typedef void task_fn(struct task *task, void *context);

/* It begins in a later event. Running out of memory halts the simulation. */
void flitsim_task_start(struct tasks *tasks, task_fn *body, void *context);

/* Gives back the stacks that no task is using. It is not for a task to call. */
void flitsim_tasks_trim(struct tasks *tasks);

/* Something that tasks wait for. Zeroed, it has none waiting. */
struct beacon {
    struct fifo waiting;
};

/* Each task that waits for it goes on, in a later event. */
void flitsim_beacon_light(struct beacon *beacon);

/* These are for the task that is running. */

void flitsim_task_sleep(struct task *task, uint64_t span_ps);

/* Returns false if `until_ps`, which may be NEVER, comes first. */
bool flitsim_task_wait(struct task *task, struct beacon *beacon, uint64_t until_ps);

#endif
