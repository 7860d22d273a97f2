/* A PCIe function: that of a device, a root port, or a port of a switch. It serves the requests for
 * its registers, and the registers govern the transactor, the link and the decoder beside it.
 *
 * Not modelled: more than one function in a device, INTx, I/O space, and the alternate windows of a
 * port. */
#ifndef FLITSIM_CXL_FUNCTION_FUNCTION_H
#define FLITSIM_CXL_FUNCTION_FUNCTION_H

#include "cxl/function/injection.h"
#include "cxl/io/config.h"
#include "cxl/io/power.h"
#include "cxl/io/transactor.h"
#include "cxl/link/link.h"
#include "cxl/regs/compliance.h"
#include "cxl/regs/layout.h"
#include "cxl/regs/mailbox.h"
#include "sim/decoder.h"

enum function_kind {
    FUNCTION_PCIE,
    FUNCTION_TYPE1,
    FUNCTION_TYPE2,
    FUNCTION_TYPE3,
    FUNCTION_ROOT_PORT,
    FUNCTION_UPSTREAM_PORT,
    FUNCTION_DOWNSTREAM_PORT, /* a vPPB, whose link is that of the port that it is bound to */
    FUNCTION_HOST_BRIDGE,     /* of a guest: only component registers, which route to root ports */
};

/* A write to any of these addresses is an interrupt. */
#define INTERRUPT_RANGE_BYTES MIB

/* What a device says of its memory, from its pins on. */
struct memory_rating {
    uint64_t capacity_bytes;
    uint64_t persistent_bytes; /* at its top */
    uint64_t read_latency_ps;
    uint64_t write_latency_ps;
    uint64_t read_bytes_per_s;
    uint64_t write_bytes_per_s;
    uint64_t drain_ps; /* the longest that its media takes to make every write safe */
};

struct function_setup {
    enum function_kind kind;
    struct port *port; /* its link's configuration says what the function offers */
    struct transactor *transactor;
    struct io_config io;

    /* Of a device. */
    bool lacks_tests;  /* it has no test registers */
    unsigned ld_count; /* of the multi-logical device that it is a part of; or 0 */
    unsigned ld_id;    /* in that. Only MANAGER_LD_ID governs the link. */
    uint64_t serial_number;
    uint64_t latency_ps; /* of an access to a register */
    uint64_t cache_bytes;
    uint64_t flush_power_mw;
    struct memory_rating memory;
    struct mailbox *mailbox; /* or NULL */

    /* Of a port. */
    unsigned slot;
    size_t route_count; /* the decoders that it has at least */

    /* Of a root port. */
    uint16_t id;
    uint64_t host_memory_bytes; /* from address 0: what devices may reach */
    uint64_t interrupt_address;

    /* Hears what the decoders make of CXL.mem. A device's have no targets. May be NULL. */
    void (*decode)(void *router, const struct route *routes, size_t count);
    /* Of a root port: hears the Device Trust Level, 0 to 2. May be NULL. */
    void (*trust)(void *router, unsigned level);
    void *router;
};

/* How the registers reach the part behind them. Each may be NULL; what it would start is then over
 * at once. A mailbox hears of resets and of viral without them. */
struct function_hooks {
    void *part;

    /* The registers have been reset, by FLR or with the link. The function's own requests have
     * ended with IO_NO_LINK. */
    void (*reset)(void *part, enum reset_strength strength);
    /* Software asks for CXL Reset. The part ends it with flitsim_function_end_cxl_reset(). */
    void (*start_cxl_reset)(void *part, bool clear_memory);
    /* Software asks to write back and invalidate. It ends with flitsim_function_end_write_back().
     */
    void (*start_write_back)(void *part);
    /* Cache_Enable or Disable_Caching may have changed. */
    void (*govern_cache)(void *part, bool enabled, bool caching_disabled);
    /* With viral enabled, its partner has signalled that. */
    void (*heard_viral)(void *part);
    /* Of a switch's port: `holds`, or what its slot registers say, may have changed. */
    void (*govern_slot)(void *part);
    /* Of the fabric manager's logical device: a bit for each of the others that is to be reset. */
    void (*reset_lds)(void *part, uint16_t lds);
    /* The test registers may have changed. */
    void (*govern_test)(void *part);
};

/* Stands in front of a device's registers. */
struct register_overlay {
    /* For each DW: after a read, for which `enables` is 0, and before a write. Returns true if
     * *value replaces what was read, or if the write is not to reach the registers. */
    bool (*access)(struct register_overlay *overlay, enum reg_space space, unsigned offset,
                   unsigned enables, uint32_t *value);
    void (*went_viral)(struct register_overlay *overlay);
};

/* The software above a port that faces down. Each may be NULL. */
struct port_listener {
    void *software;

    /* Of a root port. An error is a message of a class that Root Error Command enables. */
    void (*interrupt)(void *software, uint64_t address, uint32_t data);
    void (*error)(void *software, enum error_class class, uint16_t source);

    /* Of a downstream port, by a sideband signal. An interrupt would not do: it waits behind DMA
     * writes, which may be waiting for the very device that has gone. */
    void (*link_lost)(void *software);
};

/* The errors of CXL.cache and CXL.mem, by their bits in the RAS registers. */
enum ras_error {
    RAS_CACHE_DATA_ECC = 3,
    RAS_MEM_DATA_ECC = 7,
    RAS_REINIT_THRESHOLD = 8,
    RAS_RESERVED_ENCODING = 9,
    RAS_POISON_RECEIVED = 10,
    RAS_RECEIVER_OVERFLOW = 11,
    RAS_INTERNAL = 14,
    RAS_IDE_RECEIVE = 16,

    RAS_CACHE_CORRECTED = FIRST_CORRECTABLE + 0,
    RAS_MEM_CORRECTED = FIRST_CORRECTABLE + 1,
    RAS_CRC_THRESHOLD = FIRST_CORRECTABLE + 2,
    RAS_RETRY_THRESHOLD = FIRST_CORRECTABLE + 3,
    RAS_CACHE_POISON = FIRST_CORRECTABLE + 4, /* RAS_POISON_RECEIVED, if software says so */
    RAS_MEM_POISON = FIRST_CORRECTABLE + 5,   /* likewise */
    RAS_PHYSICAL = FIRST_CORRECTABLE + 6,
};

struct doe_state {
    struct doe_object object; /* the request, and then the response */
    unsigned written_dws;
    unsigned read_dws;
};

struct test_state {
    bool is_running; /* the engine says so */
    bool counts_ticks;
    uint64_t counted_ps;
    unsigned bogus_writes; /* that the DOE has asked for */
};

struct function {
    struct function_setup setup;
    struct function_hooks hooks;
    struct port_listener listener;
    struct register_overlay *overlay; /* or NULL */
    const struct power_agent *power;  /* of its end of the link, or NULL */
    struct io_service service;
    unsigned traits;
    struct reg_file regs;

    struct route *routes; /* one for each decoder */
    size_t route_count;
    bool governs_link;  /* otherwise a fabric manager does */
    bool is_bound;      /* false for a downstream port without a link */
    bool link_active;   /* of a port that faces down */
    uint64_t rcrb_base; /* of a device: 0 until its first memory read */
    unsigned holds;     /* enum link_hold bits that a port has set for what is below it */
    bool in_cxl_reset;
    bool is_flushed;    /* it has answered phase 2 of GPF, and tells of nothing until its reset */
    bool clears_memory; /* in that */
    bool viral;
    uint64_t reported; /* the enum io_errors whose message has gone, until software clears them */

    struct injector injector;
    struct doe_state doe;
    struct test_state test;
    uint8_t *payload; /* of the mailbox */
    struct timer doorbell;
};

/* Becomes the owner of the transactor and the mailbox; and of the port, unless it is a logical
 * device or a downstream port. NULL when memory has run out. */
struct function *flitsim_function_new(const struct function_setup *setup);

/* A device does this itself for FLR, and with RESETS_LINK when its link goes down. */
void flitsim_function_reset(struct function *function, enum reset_strength strength);

/* Resets a host bridge, and has its registers lie at that address. */
void flitsim_host_bridge_reset(struct function *bridge, uint64_t base);

static inline bool flitsim_function_has_gpf(const struct function *function)
{
    return (function->traits & TRAIT_2_0) != 0;
}

/* PCIe's generation. */
unsigned flitsim_speed_code(uint64_t transfers_per_s);

/* For the part behind it */

/* The capacity of a logical device has been changed. */
void flitsim_function_resize(struct function *function, uint64_t capacity_bytes,
                             uint64_t persistent_bytes);

/* What the port's owner hears. */
void flitsim_function_notice(struct function *function, enum port_notice notice);

void flitsim_function_end_write_back(struct function *function);
void flitsim_function_end_cxl_reset(struct function *function, bool failed);

/* Logs an error, and reports it as the masks say. `header` is the message at fault, or NULL. The
 * errors of CXL.io come by flitsim_io_error(). */
void flitsim_function_log(struct function *function, enum ras_error error,
                          const uint64_t header[2]);

/* Signals viral on its link, if that is enabled. A device's fatal errors do so by themselves. */
void flitsim_function_go_viral(struct function *function);

/* Sends a device's MSI-X message, or leaves it pending while the vector is masked. */
void flitsim_function_interrupt(struct function *function, unsigned vector);

/* For the event counter of the test registers. An event without conditions has 0. */
void flitsim_function_count(struct function *function, enum test_event event, unsigned conditions);

/* For a switch, about a downstream port (slot.c) */

/* Shows the link of that port from now on, or none for NULL. */
void flitsim_bridge_bind(struct function *bridge, struct port *port, bool governs_link);

/* These two set the bits of Slot Status, and interrupt as Slot Control says. */
void flitsim_slot_show(struct function *bridge, bool present, bool link_active);
void flitsim_slot_press_button(struct function *bridge);

/* Whether software has asked for the interrupts of hot-plug. */
bool flitsim_slot_is_watched(const struct function *bridge);

/* For the host, which reaches its root ports without a link, and for a switch */

/* Whether a config or memory request is for the function's own registers. */
bool flitsim_function_claims(const struct function *function, const struct tlp_header *request);

/* Performs one that is, of one or two DWs. */
void flitsim_function_perform(struct function *function, const struct tlp_header *request,
                              uint8_t *data);

/* Whether a port's bus numbers and windows send a TLP on downwards. */
bool flitsim_bridge_forwards(const struct function *bridge, const struct tlp_header *header);

/* How long a port that faces down waits in phase 1 or 2 of a flush; 0 is for ever. */
uint64_t flitsim_bridge_gpf_timeout_ps(const struct function *bridge, unsigned phase);

/* Whether the bus of that ID is the one right below a port. */
static inline bool flitsim_bridge_adjoins(const struct function *bridge, uint64_t id)
{
    return id >> 8 == flitsim_reg_get(&bridge->regs, BRIDGE_SECONDARY_BUS);
}

#endif
