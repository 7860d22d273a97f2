/* The exchanges that the host's software has with a device through its registers. A task that has
 * entered the firmware calls these. */
#ifndef FLITSIM_CXL_FIRMWARE_COMMANDS_H
#define FLITSIM_CXL_FIRMWARE_COMMANDS_H

#include "cxl/firmware/access.h"

/* In place of a return code: there is no mailbox, a transaction failed, or the time ran out. */
#define MAILBOX_NO_ANSWER 0xFFFFU

/* Runs or starts a command (CXL 2.0 section 8.2.8.4), and returns its code. `payload` and
 * `*size_bytes` hold its input, and then its output. */
uint16_t flitsim_run_command(struct firmware *firmware, uint16_t opcode,
                             uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes);

/* Sleeps until the interrupt of a background command's end, and returns that command's code. */
uint16_t flitsim_await_background(struct firmware *firmware, uint64_t timeout_ps);

/* Sends an object, whose header gives its length, and replaces it by the response. After an error
 * it aborts the exchange, and returns false. */
bool flitsim_exchange_object(struct firmware *firmware, struct doe_object *object);

/* Returns the size; or 0 if there is no table, or none with a right length and checksum. */
size_t flitsim_read_cdat(struct firmware *firmware, uint8_t table[CDAT_MOST_BYTES]);

#endif
