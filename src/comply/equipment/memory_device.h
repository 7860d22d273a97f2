/* How a test uses a memory device's mailbox, and single lines of its memory. */
#ifndef FLITSIM_COMPLY_MEMORY_DEVICE_H
#define FLITSIM_COMPLY_MEMORY_DEVICE_H

#include "comply/station.h"
#include "cxl/wire/commands.h"

/* The input of a command, and then its output. */
struct payload {
    size_t size_bytes;
    uint8_t bytes[MAILBOX_PAYLOAD_BYTES];
};

/* Runs it to its end, which must have that code. `what` is a phrase: "Unlock". */
void flitsim_expect_command(struct station *at, const char *what, enum command_opcode opcode,
                            struct payload *payload, enum return_code code);

/* A line of the subject, and data that it held or is to hold. */
struct sample {
    uint64_t address;
    uint64_t device_address;
    uint8_t data[LINE_BYTES];
};

/* The line of that number, with new random data. Nothing is stored. */
struct sample flitsim_sample(struct station *at, uint64_t number);

/* The number of one of its first persistent lines. It skips the test if the host has none. */
uint64_t flitsim_persistent_line(struct station *at);

/* The store must be completed. */
void flitsim_store_sample(struct station *at, const struct sample *sample);

/* A load gives its data; or poison; or none of its data, as `when` says: "after Sanitize". */
void flitsim_expect_sample(struct station *at, const struct sample *sample, const char *when);
void flitsim_expect_poison(struct station *at, const struct sample *sample, const char *when);
void flitsim_expect_no_sample(struct station *at, const struct sample *sample, const char *when);

/* Whether any 8-byte word of its data is somewhere in these. */
bool flitsim_shows_sample(const uint8_t *bytes, size_t size_bytes, const struct sample *sample);

const char *flitsim_needs_mailbox(const struct subject *subject);
const char *flitsim_needs_persistence(const struct subject *subject);

#endif
