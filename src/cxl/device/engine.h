/* A device's engine for the compliance algorithms 1a, 1b and 2 (CXL 2.0 section 14.3), which the
 * test registers govern. It is built when it is first needed.
 *
 * A run starts when the Algorithm field changes, with what the other registers hold then. Each loop
 * starts again from X and P. The flag of algorithm 2 is the four bytes at the write-back address.
 */
#ifndef FLITSIM_CXL_DEVICE_ENGINE_H
#define FLITSIM_CXL_DEVICE_ENGINE_H

#include "cxl/regs/test_program.h"

struct device_controls;

/* Stands between the registers and the engine, for a flaw. */
struct program_filter {
    void (*change)(struct test_program *program);
    struct program_filter *next;
};

/* Has it follow the registers. */
void flitsim_engine_govern(struct device_controls *controls);

/* It sends nothing more, and judges nothing that it has sent. */
void flitsim_engine_abort(struct device_controls *controls);

#endif
