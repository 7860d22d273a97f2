/* What lies behind the mailbox registers of a memory device (CXL 2.0 section 8.2.8). */
#ifndef FLITSIM_CXL_REGS_MAILBOX_H
#define FLITSIM_CXL_REGS_MAILBOX_H

#include "base/common.h"

#define MAILBOX_PAYLOAD_BYTES 2048U

/* What a command takes to run. An assumption: the specification allows 2 s. */
#define MAILBOX_COMMAND_PS (1 * US)

/* The MSI-X vector that event records use. */
#define MAILBOX_EVENT_VECTOR 1U

/* Each does at least what those before it do, but only two clear the volatile partition. */
enum memdev_reset {
    MEMDEV_FUNCTION_RESET,
    MEMDEV_CXL_RESET,
    MEMDEV_CXL_RESET_AND_CLEAR, /* this one */
    MEMDEV_WARM_RESET,          /* or a hot reset */
    MEMDEV_COLD_RESET,          /* and this one */
};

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
    void (*poison_received)(void *registers);            /* in a write on CXL.mem */
};

struct mailbox {
    /* Runs or starts a command, and returns its code. `payload` and `*size_bytes` hold its input,
     * and then its output. The size that comes in may exceed the payload. */
    uint16_t (*run)(struct mailbox *mailbox, uint16_t opcode,
                    uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes);
    struct mailbox_status (*status)(const struct mailbox *mailbox);
    struct mailbox_owner owner; /* its functions may be NULL */

    /* What the registers pass on to the device. */
    void (*reset)(struct mailbox *mailbox, enum memdev_reset reset);
    void (*go_viral)(struct mailbox *mailbox);
};

#endif
