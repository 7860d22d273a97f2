/* What lies behind the mailbox registers of a memory device (CXL 2.0 section 8.2.8). */
#ifndef FLITSIM_CXL_REGS_MAILBOX_H
#define FLITSIM_CXL_REGS_MAILBOX_H

#include "base/common.h"

#define MAILBOX_PAYLOAD_BYTES 2048U

/* What the status registers show. */
struct mailbox_status {
    unsigned logs_with_events; /* a bit for each */
    bool media_ready;
    bool fatal;

    /* Of the latest background command. */
    bool running;
    uint16_t opcode;
    unsigned percent;
    uint16_t code;
};

/* The registers, as the commands reach them. */
struct mailbox_owner {
    void *registers;
    void (*background_done)(void *registers);
    void (*interrupt)(void *registers, unsigned vector); /* for an event record */
};

struct mailbox {
    /* Runs or starts a command, and returns its code. `payload` and `*size_bytes` hold its input,
     * and then its output. The size that comes in may exceed the payload. */
    uint16_t (*run)(struct mailbox *mailbox, uint16_t opcode,
                    uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes);
    struct mailbox_status (*status)(const struct mailbox *mailbox);
    struct mailbox_owner owner; /* its functions may be NULL */
};

#endif
