/* The host's firmware for one slot: a root port, or a downstream port of a switch. Whenever the
 * link comes up, it finds the device and configures it by real transactions. Other software of the
 * host uses the same means, in access.h and commands.h, from a task of its own:
 *
 *     flitsim_firmware_enter(firmware, task);
 *     flitsim_field_write(firmware, AT_DEVICE, PCIE_START_FLR, 1);
 *     flitsim_firmware_configure(firmware);
 *     flitsim_firmware_leave(firmware);
 *
 * Each root port is a host bridge of its own. The device in a slot may be the upstream port of a
 * switch, whose slots are then configured in their turn. */
#ifndef FLITSIM_CXL_FIRMWARE_FIRMWARE_H
#define FLITSIM_CXL_FIRMWARE_FIRMWARE_H

#include "cxl/function/function.h"
#include "sim/task.h"

/* At power-on, the slots of all hosts take turns. That comes before time zero, so no result shows
 * it, and a few at a time stay in our own caches. */
struct boot_queue {
    struct fifo waiting; /* of firmware */
    unsigned tasks;
    bool is_over;
};

/* What the root ports of a domain share. */
struct platform {
    struct tasks *tasks;
    struct boot_queue *boot;
    uint64_t memory_bytes; /* from address 0 */
    uint64_t interrupt_address;
    uint64_t next_address; /* for a BAR */
    bool is_served;        /* a guest does all: the firmware only carries its accesses */
};

/* The addresses of interrupts and BARs lie above the memory. */
struct platform flitsim_platform(struct tasks *tasks, struct boot_queue *boot,
                                 uint64_t memory_bytes);

/* No device reaches a guest's memory, and its interrupts go where an x86 has them. */
struct platform flitsim_guest_platform(struct tasks *tasks);

/* What the host's other software hears of a slot behind a switch. They are called from events. */
struct slot_listener {
    void *context;
    void (*link_changed)(void *context, bool up);
    void (*set_online)(void *context, bool online); /* of its device's memory */
    /* Its button asks for a removal. flitsim_firmware_eject() ends that. */
    void (*attention)(void *context);
};

struct firmware_setup {
    struct platform *platform;
    struct function *root;
    struct function *port; /* its own: the root port, or a downstream port */
    uint64_t latency_ps;   /* from the core to the root port, and back */

    /* Where it is. What is behind a switch is reserved at boot, so that devices can come later. */
    struct firmware *parent; /* the slot of that switch; NULL for a root port */
    struct slot_listener listener;
    unsigned segment;
    uint16_t port_id;
    uint8_t bus; /* of its device */
    uint8_t last_bus;
    uint64_t reserved_bytes; /* of addresses, for the slots of a switch in it */

    /* What it is to configure. */
    uint64_t max_payload_bytes; /* that all below its root port can take */
    uint64_t max_read_bytes;
    unsigned io_weight;
    unsigned cachemem_weight;
    bool aspm;
    unsigned trust_level;
    uint64_t gpf_timeout_ps;
    struct decoder region; /* that the device's memory is a part of; or of size 0 */

    /* All that is decoded below its port, in order of address, and as a switch in it routes. */
    const struct route *routes;
    size_t route_count;
};

/* The ID of the nth downstream port of a switch in a slot. */
static inline uint16_t flitsim_vppb_id(unsigned slot_bus, unsigned number)
{
    return flitsim_pci_id(slot_bus + 1, number % 32, number / 32);
}

/* The two functions of a link. */
enum link_end {
    AT_PORT = DOWN,
    AT_DEVICE = UP,
};

/* Where a block of registers was found. */
struct block_place {
    enum {
        BLOCK_ABSENT,
        BLOCK_IN_CONFIG,
        BLOCK_IN_MEMORY
    } space;
    uint64_t address;
};

/* What it knows of a function. The addresses stay the same after a reset; 0 stands for none. */
struct known_function {
    uint16_t id;
    uint64_t bar0;
    uint64_t bar2;
    uint64_t rcrb;
    uint64_t membar0;
    uint64_t test_base; /* is kept free for test software to assign */
    struct block_place blocks[REG_BLOCK_COUNT];
    struct block_place link_registers; /* the PCIe capability that has them */
};

/* Each may be NULL. They are called from events, so they cannot wait; they can start a task. */
struct firmware_handlers {
    void *software;
    void (*interrupt)(void *software, unsigned vector);
    void (*error)(void *software, enum error_class class, uint16_t source);
    void (*configured)(void *software);
};

struct firmware {
    struct fifo_node node;
    struct firmware_setup setup;
    struct firmware_handlers handlers;
    struct transactor *transactor;
    struct io_service service;

    struct firmware *top;  /* the slot of its root port */
    struct firmware *next; /* below that, in the order of making */
    unsigned ordinal;      /* in that list */

    struct known_function ends[DIRECTION_COUNT]; /* by enum link_end */
    uint64_t window_base;
    uint64_t window_bytes;
    uint64_t next_address; /* for the slots of a switch */
    unsigned mode; /* the enum flex_bus_mode bits of all links from the host to its device */
    bool link_active;
    bool port_is_ready;   /* a downstream port has been set up since it was last reset */
    unsigned slot_calls;  /* its interrupts that have yet to be looked into */
    uint64_t link_losses; /* that it has signalled */
    bool restricted;      /* the link has trained as CXL 1.1 */
    bool configured;      /* since the link last came up */
    bool welcoming;       /* a task waits for its turn to do that */

    struct task *task; /* that has entered; or NULL */
    /* IO_DONE, or how a transaction or the link has failed. From then on none crosses the link,
     * and reads give ones, until this is set back. Entering and configuring do that. */
    enum io_result result;
    uint64_t transactions; /* that have crossed the link */

    uint64_t interrupts[MSIX_VECTORS]; /* so far */
    struct beacon news;                /* of an interrupt, an error message or the link */
    struct beacon answered;
    struct beacon left;
};

/* Becomes the listener of its port, unless that is a guest's. A parent is made before its slots.
 * NULL when memory has run out. */
struct firmware *flitsim_firmware_new(const struct firmware_setup *setup);

/* One task at a time uses a slot. This waits for its turn. */
void flitsim_firmware_enter(struct firmware *firmware, struct task *task);
void flitsim_firmware_leave(struct firmware *firmware);

/* Waits until the data link is active, or until it is not. False if the time runs out, or if the
 * switch above has been reset. */
bool flitsim_firmware_await_link(struct firmware *firmware, bool active, uint64_t timeout_ps);

/* Configures the port and, if the link is active, its device, after whatever reset. It leaves
 * a decoder alone that is still committed. Returns whether the device is ready. */
bool flitsim_firmware_configure(struct firmware *firmware);

/* Has the host send nothing to the memory in a slot, or below it, until that is configured again.
 * This happens by itself when the link goes down. It needs no task. */
void flitsim_firmware_take_offline(struct firmware *firmware);

/* Takes the memory of a slot behind a switch offline, and turns its power off. */
void flitsim_firmware_eject(struct firmware *firmware);

static inline bool flitsim_is_behind_switch(const struct firmware *firmware)
{
    return firmware->setup.parent != NULL;
}

#endif
