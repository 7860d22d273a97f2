/* How a test makes errors and finds them in the logs. The host's driver, which would clear those,
 * waits while a test has a slot's station. */
#ifndef FLITSIM_COMPLY_ERROR_LOGS_H
#define FLITSIM_COMPLY_ERROR_LOGS_H

#include "comply/station.h"

/* That of the root port above the subject. Take it before the error is made. */
struct station *flitsim_root_station(struct station *at);

/* Writes a one to a field that starts an injection, and returns when that has taken effect. */
void flitsim_inject(struct station *at, enum link_end end, unsigned field);

/* These wait for the error's status bit, and clear it. `what` is a phrase: "a poisoned TLP". Poison
 * counts whether software has made it correctable or not. */
void flitsim_expect_io_error(struct station *at, enum link_end end, enum io_error error,
                             const char *what);
void flitsim_expect_ras_error(struct station *at, enum link_end end, enum ras_error error,
                              const char *what);

/* Sets or clears an uncorrectable error's bit in AER_UE_MASK or AER_FATAL. */
void flitsim_set_aer_bit(struct station *at, enum link_end end, unsigned field, enum io_error error,
                         bool value);

/* Has the port poison a write to one of the device's registers, which must keep its value. */
void flitsim_send_poisoned_write(struct station *at);

#endif
