/* What the files of a dock need of each other. */
#ifndef FLITSIM_CXL_DOCK_INTERNAL_H
#define FLITSIM_CXL_DOCK_INTERNAL_H

#include "cxl/dock/dock.h"

struct queued_notice {
    struct fifo_node node;
    struct flitsim_notice notice;
};

/* NULL unless it is of Type 2. */
static inline struct type2_memory *flitsim_dock_type2(const struct dock *dock)
{
    const struct accelerator *accelerator = dock->setup.controls->accelerator;

    return accelerator != NULL ? accelerator->memory : NULL;
}

/* dock.c */

/* Its cache has been written back, or has gone. */
void flitsim_dock_end_write_backs(struct dock *dock);

/* messages.c */

/* Whether some channel has no room to send. */
bool flitsim_dock_is_full(const struct dock *dock);

/* account.c */

/* False when memory has run out. */
bool flitsim_account_init(struct dock *dock);

/* The device has got the message, which is in the parcel. */
void flitsim_account_enter(struct dock *dock, const struct parcel *parcel, uint64_t arrived_ps);

void flitsim_account_clear(struct account *account);

/* watchdog.c */

/* Whether anything waits for the device. */
bool flitsim_dock_is_awaited(const struct dock *dock);

/* Comes after each change in that. */
void flitsim_dock_watch(struct dock *dock);

/* The same, when it has taken or answered something. */
void flitsim_dock_progress(struct dock *dock);

void flitsim_dock_time_out(struct timer *timer);

/* Reports a violation, whose text follows the device's name, and ends the run. */
PRINTF_LIKE(3, 4)
RARELY_RUN void flitsim_dock_fail(struct dock *dock, const char *check, const char *format, ...);

#endif
