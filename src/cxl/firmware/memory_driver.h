/* The host's driver for a memory device: near-memory operations, and event records. */
#ifndef FLITSIM_CXL_FIRMWARE_MEMORY_DRIVER_H
#define FLITSIM_CXL_FIRMWARE_MEMORY_DRIVER_H

#include "cxl/firmware/commands.h"
#include "cxl/wire/commands.h"

/* The fields of docs/mailbox.md. Addresses are the device's own. */
struct near_request {
    enum near_operation operation;
    uint64_t address;
    uint64_t lines;
    uint64_t operand;
    uint64_t ignored_bits;
};

struct near_result {
    uint64_t value;
    uint64_t first_match;
    uint64_t poisoned_lines;
    uint64_t first_poisoned;
    uint64_t time_ps;
};

/* For a task that has entered the firmware, and has flushed the lines from the host's caches.
 * Sleeps until the operation is over. Returns RETURN_SUCCESS with the result, or else the code of
 * the step that failed, which may be MAILBOX_NO_ANSWER. */
uint16_t flitsim_run_near_memory(struct firmware *firmware, const struct near_request *request,
                                 uint64_t timeout_ps, struct near_result *result);

/* Empties a device's event logs whenever it interrupts, in a task of its own. Zero it, and set
 * `deliver` if the records are wanted. */
struct event_driver {
    /* Gets each record before it is cleared, so that none is missed. If the link goes down in
     * between, the record comes and counts again. It cannot wait. */
    void (*deliver)(struct event_driver *driver, enum severity severity,
                    const uint8_t record[RECORD_BYTES]);

    uint64_t records[SEVERITY_COUNT];
    uint64_t lost_records; /* that the device had no room for */

    struct firmware *firmware;
    unsigned vectors; /* a bit for each that the logs use */
    bool must_arm;    /* the device's clock and interrupts are still to be set */
    bool is_called;   /* a task waits for its turn */
};

/* Becomes the `software` of the firmware's handlers, with those for interrupts and configuration.
 * Each time that the device has been configured, the driver sets its clock to the simulation's,
 * turns on its interrupts, and takes the records that are there already. */
void flitsim_event_driver_start(struct event_driver *driver, struct firmware *firmware);

#endif
