/* A fabric manager's way to one switch. It is outside the fabric, as an SMBus would be, and carries
 * the bytes of the FM API. One task at a time uses it, and stands still while it waits. */
#ifndef FLITSIM_CXL_MANAGER_CHANNEL_H
#define FLITSIM_CXL_MANAGER_CHANNEL_H

#include "cxl/switch/switch.h"
#include "sim/task.h"

/* In place of a return code. */
#define FM_NO_ANSWER 0xFFFFU

struct fm_channel {
    struct cxl_switch *sw;
    struct task *task; /* that has entered; or NULL */
    struct beacon left;

    struct fm_message *awaited; /* the request, which its response replaces; or NULL */
    struct beacon answered;
    uint64_t commands;

    /* Hears each event record. It cannot wait. */
    void (*hear_event)(struct fm_channel *channel, const uint8_t record[RECORD_BYTES]);
};

/* Becomes the switch's manager. */
void flitsim_fm_channel_init(struct fm_channel *channel, struct cxl_switch *sw,
                             void (*hear_event)(struct fm_channel *, const uint8_t *));

void flitsim_fm_enter(struct fm_channel *channel, struct task *task);
void flitsim_fm_leave(struct fm_channel *channel);

/* Sends a request, replaces it by the response, and returns the code of that. */
uint16_t flitsim_fm_call(struct fm_channel *channel, struct fm_message *message);

/* The same for the device at a port, or for the mailbox of one of its logical devices. `ld` may be
 * NO_LD. The code is that of the first on the way that fails. */
uint16_t flitsim_fm_call_device(struct fm_channel *channel, uint8_t port, unsigned ld,
                                struct fm_message *message);

#endif
