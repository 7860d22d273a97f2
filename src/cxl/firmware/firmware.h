/* The host's firmware for one root port. Whenever the link comes up, it finds the device and
 * configures it by real transactions. Other software of the host uses the same means, in access.h
 * and commands.h, from a task of its own:
 *
 *     flitsim_firmware_enter(firmware, task);
 *     flitsim_field_write(firmware, AT_DEVICE, PCIE_START_FLR, 1);
 *     flitsim_firmware_configure(firmware);
 *     flitsim_firmware_leave(firmware);
 *
 * Each root port is a host bridge of its own, with two buses. */
#ifndef FLITSIM_CXL_FIRMWARE_FIRMWARE_H
#define FLITSIM_CXL_FIRMWARE_FIRMWARE_H

#include "cxl/function/function.h"
#include "sim/task.h"

/* What the root ports of a domain share. */
struct platform {
    struct tasks *tasks;
    uint64_t memory_bytes; /* from address 0 */
    uint64_t interrupt_address;
    uint64_t next_address; /* for a BAR */
    unsigned booting;      /* tasks */
    struct fifo unbooted;  /* of firmware whose link has come up for the first time */
};

/* The addresses of interrupts and BARs lie above the memory. */
struct platform flitsim_platform(struct tasks *tasks, uint64_t memory_bytes);

/* Where a host's nth root port is. */
static inline unsigned flitsim_slot_segment(unsigned slot)
{
    return slot / 128;
}

static inline uint16_t flitsim_slot_id(unsigned slot)
{
    return flitsim_pci_id(slot % 128 * 2, 0, 0);
}

struct firmware_setup {
    struct platform *platform;
    struct function *root;
    uint64_t latency_ps; /* from the core to the root port, and back */

    /* What it is to configure. */
    uint64_t max_read_bytes;
    unsigned io_weight;
    unsigned cachemem_weight;
    bool aspm;
    unsigned trust_level;
    uint64_t gpf_timeout_ps;
    struct decoder region; /* that the device's memory is a part of; or of size 0 */
};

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

    struct known_function ends[DIRECTION_COUNT]; /* by enum link_end */
    uint64_t window_base;
    uint64_t window_bytes;
    bool restricted; /* the link has trained as CXL 1.1 */
    bool configured; /* since the link last came up */
    bool welcoming;  /* a task waits for its turn to do that */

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

/* Becomes the root port's listener. NULL when memory has run out. */
struct firmware *flitsim_firmware_new(const struct firmware_setup *setup);

/* One task at a time uses a root port. This waits for its turn. */
void flitsim_firmware_enter(struct firmware *firmware, struct task *task);
void flitsim_firmware_leave(struct firmware *firmware);

/* Waits until the data link is active, or until it is not. False if the time runs out. */
bool flitsim_firmware_await_link(struct firmware *firmware, bool active, uint64_t timeout_ps);

/* Configures the root port and, if the link is active, its device, after whatever reset. It leaves
 * a decoder alone that is still committed. Returns whether the device is ready. */
bool flitsim_firmware_configure(struct firmware *firmware);

/* Uncommits the root port's decoder, so that the host sends nothing to the device's memory until it
 * is configured again. This happens by itself when the link goes down. It needs no task. */
void flitsim_firmware_take_offline(struct firmware *firmware);

#endif
