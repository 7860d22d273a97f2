/* The host's driver for the device in one slot. It reads and clears the logs when an error is
 * reported, and takes the device through its resets. */
#ifndef FLITSIM_CXL_FIRMWARE_DRIVER_H
#define FLITSIM_CXL_FIRMWARE_DRIVER_H

#include "cxl/firmware/memory_driver.h"
#include "cxl/firmware/reset_kind.h"
#include "cxl/io/power.h"
#include "sim/join.h"

/* What it has learnt of errors, from both ends of the link. */
struct error_tally {
    uint64_t correctable; /* messages */
    uint64_t nonfatal;
    uint64_t fatal;
    uint64_t io_errors;  /* a bit for each enum io_error that a log has shown */
    uint64_t ras_errors; /* likewise, for each enum ras_error */
};

/* The latest phase of a Global Persistent Flush. */
struct flush_phase {
    struct power_request request;
    struct join *over;
    bool failed;
};

struct driver {
    struct firmware *firmware;
    struct power_agent *power; /* NULL behind a switch, which speaks for its devices */
    struct io_service service;
    struct event_driver events; /* at work only for a memory device */
    struct error_tally errors;
    struct flush_phase flush;
    bool is_called; /* a task waits for its turn to read the logs */
    /* The last reading timed out. The next is about that, and must not ask the device again. */
    bool met_silence;
};

/* Takes over the firmware's handlers. NULL when memory has run out. */
struct driver *flitsim_driver_new(struct firmware *firmware, bool has_mailbox);

/* Resets (reset.c) */

/* Takes the link of a root port down at once, whoever is using the firmware. The steps below still
 * follow. They are for a task that has entered it. */
void flitsim_strike_link(struct driver *driver, enum reset_kind kind);

/* Warns the device, and waits until it has written its cache back. Silence only ends the wait. */
void flitsim_announce_reset(struct driver *driver, enum reset_kind kind);

/* Returns when the link is down; or when a reset that leaves it up is over, and then false if that
 * has failed. Only a CXL Reset heeds `clear_memory`. The power of a cold reset is the caller's. */
bool flitsim_assert_reset(struct driver *driver, enum reset_kind kind, bool clear_memory);

/* Lets the link train, and configures the device. False if that does not come back. */
bool flitsim_release_reset(struct driver *driver, enum reset_kind kind);

/* Global Persistent Flush (flush.c) */

/* Starts phase 1 or 2, unless the link is down or one of its ends has no GPF. The root port does
 * this by itself, whoever is using the firmware. A time-out of zero waits for ever. */
void flitsim_start_flush_phase(struct driver *driver, unsigned number, bool after_error,
                               struct join *over);

/* By Get Health Info, for a task that has entered the firmware. False without an answer. */
bool flitsim_read_dirty_shutdowns(struct driver *driver, uint64_t *count);

#endif
