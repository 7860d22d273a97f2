/* Where a user's own device sits on a link. docs/external.md describes what it sees.
 *
 * The system first builds a device of the same type. That one keeps CXL.io, the registers and the
 * mailbox, and its memory becomes the reference for the user's. The dock then takes over CXL.cache
 * and CXL.mem. All that the user's code sends is vetted as it reaches the other end of the link,
 * and the first violation ends the run, so no other part meets garbage. */
#ifndef FLITSIM_CXL_DOCK_DOCK_H
#define FLITSIM_CXL_DOCK_DOCK_H

#include "cxl/device/controls.h"
#include "cxl/dock/config.h"
#include "cxl/host/domain.h"
#include "cxl/link/raw_end.h"

/* A clock that is paused while its device is idle runs on for this long, so that a reset or a
 * pipeline can end. */
#define LINGER_PS (1 * US)

/* The user's handle. It outlives the systems that it is plugged into, one at a time. */
struct flitsim_device {
    struct flitsim_device_hooks hooks;
    struct dock *dock; /* or NULL */
    bool is_in_hook;
    bool has_been_plugged;
    size_t references;
    char name[]; /* of its component */
};

/* Whoever runs a system for the user. Each function may be NULL. */
struct dock_driver {
    void *owner;
    void (*guard)(void *owner, bool is_in_hook); /* before and after each hook */
    /* In place of the `wake` of a device that has none. */
    uint64_t (*wake)(void *owner, const struct dock *dock, uint64_t now_ps);
};

/* The devices that are at hand for a scenario's external components. */
struct device_list {
    flitsim_device *const *devices;
    size_t count;
    struct dock_driver driver;
};

struct dock_setup {
    flitsim_device *device;
    struct dock_driver driver;
    struct dock_config config;
    struct device_controls *controls;
    struct type3 *type3;   /* either this, or the controls have an accelerator */
    struct domain *domain; /* with an accelerator */
};

/* What a device has been asked, and has yet to answer. */
struct debt {
    struct debt *older;
    struct debt *newer;
    uint64_t key;
    struct message request; /* its data is what a read must return */
    struct journey *journey;
    uint64_t arrived_ps;
    uint64_t address; /* of the line; or NO_ADDRESS_SEEN */
    unsigned owed;    /* a bit for each channel */
    bool has_data;    /* of a snoop: that has come ahead of the response */
    bool is_judged;   /* of a read: its data and poison are known */
    bool is_poisoned;
};

#define RECENT_MESSAGES 64U

struct account {
    struct pool pool;
    struct map debts;
    struct debt *oldest;
    struct debt *newest;
    uint64_t count;
    struct map requests; /* the device's own that have no response yet: from CQID to address + 1 */
    uint64_t flush_cqid; /* of its latest CacheFlushed, while that is among them; or QUEUE_IDS */

    /* A ring of what it has sent to a Home agent. */
    struct {
        uint64_t address;
        struct message message;
    } recent[RECENT_MESSAGES];
    uint64_t sent_count;
    struct informant informant;
};

struct dock {
    struct dock_setup setup;
    struct sim *sim;
    struct port *port;
    struct raw_end *raw; /* NULL at the level of messages */
    bool is_started;

    struct fifo inbox[CHANNELS_PER_DIRECTION];
    struct fifo notices;
    struct pool notice_pool;
    unsigned link_notices; /* of those: until it has taken them, what it sends is stale */
    struct join *write_backs[WRITE_BACK_CAUSES];

    struct account account;
    struct timer wake;
    struct timer alarm; /* that the device has asked for */
    struct timer watchdog;
    uint64_t progress_ps; /* when it last took or answered anything */
    uint64_t stirred_ps;  /* when anything last came or went, be it a flit */

    struct port_filter vetting;
    struct store_witness witness;
    struct register_overlay overlay;
    struct foreign_cache cache;
};

/* Becomes the user of the device's port. NULL when memory has run out. */
struct dock *flitsim_dock_new(const struct dock_setup *setup);

/* At time zero. Until then the user's code is asked only about registers. */
void flitsim_dock_start(struct dock *dock);

/* Whether the device owes anything, or has only just been busy. */
bool flitsim_dock_is_busy(const struct dock *dock);

/* What the functions of the public header do with a device in a system that runs */

bool flitsim_dock_notice(struct dock *dock, struct flitsim_notice *out);
bool flitsim_dock_receive(struct dock *dock, unsigned channel, struct flitsim_message *out);
bool flitsim_dock_can_send(const struct dock *dock, unsigned channel);
enum flitsim_status flitsim_dock_send(struct dock *dock, const struct flitsim_message *message,
                                      flitsim_error **err);
bool flitsim_dock_receive_flit(struct dock *dock, uint8_t flit[FLIT_BYTES]);
enum flitsim_status flitsim_dock_send_flit(struct dock *dock, const uint8_t flit[FLIT_BYTES],
                                           flitsim_error **err);
bool flitsim_dock_decode(const struct dock *dock, uint64_t address, uint64_t *offset);
void flitsim_dock_retry_failed(struct dock *dock, bool aborts);

#endif
