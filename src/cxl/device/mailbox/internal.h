/* What the files of a memory device's management share. */
#ifndef FLITSIM_CXL_DEVICE_MAILBOX_INTERNAL_H
#define FLITSIM_CXL_DEVICE_MAILBOX_INTERNAL_H

#include "cxl/device/mailbox/memdev.h"

/* One run of a command. The size of its input is within the limits of its row. */
struct call {
    const uint8_t *in;
    size_t in_bytes;
    uint8_t *out;     /* a payload of zeros */
    size_t out_bytes; /* starts as its row has it */
};

typedef enum return_code command_fn(struct memdev *memdev, struct call *call);

/* commands.c */
uint16_t flitsim_memdev_run(struct mailbox *mailbox, uint16_t opcode,
                            uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes);

/* memdev.c */
command_fn flitsim_get_timestamp, flitsim_set_timestamp;

/* Zero if the host has not set it. */
uint64_t flitsim_memdev_time_ns(const struct memdev *memdev);

/* `memory` unless that is NULL, else new zeros. NULL halts the simulation. */
void *flitsim_memdev_need(struct memdev *memdev, void *memory, size_t size_bytes);

/* capacity.c */
command_fn flitsim_identify, flitsim_get_partition_info, flitsim_set_partition_info;
command_fn flitsim_get_lsa, flitsim_set_lsa;

static inline enum partition flitsim_partition_of(const struct memdev *memdev, uint64_t address)
{
    return address < memdev->volatile_bytes ? IN_VOLATILE : IN_PERSISTENT;
}

static inline uint64_t flitsim_line_of(uint64_t address)
{
    return address & ~(uint64_t)(LINE_BYTES - 1);
}

static inline uint64_t flitsim_extent_end(struct extent extent)
{
    return extent.address + extent.lines * LINE_BYTES;
}

enum return_code flitsim_check_extent(const struct memdev *memdev, struct extent extent);

/* Reads and checks the extent that the input starts with. */
enum return_code flitsim_read_extent(const struct memdev *memdev, const struct call *call,
                                     struct extent *extent);

/* Zeros and no poison, from one address up to another. */
void flitsim_memdev_erase(struct memdev *memdev, uint64_t from, uint64_t to);

/* Puts a pending partition into force. */
void flitsim_memdev_repartition(struct memdev *memdev);

/* events.c */
command_fn flitsim_get_event_records, flitsim_clear_event_records;
command_fn flitsim_get_event_policy, flitsim_set_event_policy;

struct media_event {
    enum severity severity;
    unsigned descriptor;
    enum media_event_type type;
    enum media_transaction transaction;
};

void flitsim_log_media_event(struct memdev *memdev, uint64_t address, struct media_event event);
void flitsim_log_module_event(struct memdev *memdev, enum severity severity,
                              enum module_event_type type);

/* health.c */
command_fn flitsim_get_health_info, flitsim_get_alerts, flitsim_set_alerts;
command_fn flitsim_get_shutdown_state, flitsim_set_shutdown_state;

/* `out` is zeroed. */
void flitsim_describe_health(const struct health *health, uint8_t out[HEALTH_BYTES]);

void flitsim_count_corrected_error(struct memdev *memdev, uint64_t address);

/* poison.c */
command_fn flitsim_get_poison_list, flitsim_inject_poison, flitsim_clear_poison;

enum poison_cause {
    CAUSE_HOST_WRITE,
    CAUSE_INJECTION,
    CAUSE_MEDIA_ERROR,
    CAUSE_COPY,
};

/* A line that is poisoned already stays as it is. */
void flitsim_poison_line(struct memdev *memdev, uint64_t address, enum poison_cause cause);

/* Writes a whole line for a command, and keeps its metadata. False if a viral device drops it. */
bool flitsim_replace_line(struct memdev *memdev, uint64_t address, const uint8_t data[LINE_BYTES],
                          bool poisoned);

/* Poisons the lines that the configuration names, without events. */
void flitsim_poison_at_boot(struct memdev *memdev);

/* Makes the list anew from the store. It overflows again if it has to. */
void flitsim_rebuild_poison_list(struct memdev *memdev);

/* What a list holds for a poisoned line with these marks. */
static inline uint64_t flitsim_poison_entry(uint64_t address, unsigned marks)
{
    return address | (marks & MARK_SOURCE) >> MARK_SOURCE_SHIFT;
}

/* Adds as many entries to the output as fit, and returns how many those are. */
unsigned flitsim_put_media_errors(struct call *call, const uint64_t *entries, unsigned first,
                                  unsigned end);

/* background.c */

/* A line on its way through a background command. */
struct line_in_hand {
    uint64_t address;
    unsigned marks;
    uint8_t data[LINE_BYTES];
};

/* The lines that a background command has in the media at once. */
#define BACKGROUND_LINES 256U

/* What the controller takes to turn a line that comes back into the next access. */
#define BACKGROUND_TURN_PS (10 * NS)

/* What a background command does with its extent. */
struct pass {
    bool reads;
    bool writes; /* to the same place in the destination */

    /* Sees each line in rising order, after reading and before writing. False ends the extent
     * before that line. */
    bool (*visit)(struct memdev *memdev, struct line_in_hand *line);
    void (*finish)(struct memdev *memdev);
};

void flitsim_background_init(struct memdev *memdev);

/* None is running, and the extent is not empty. */
enum return_code flitsim_background_start(struct memdev *memdev, enum command_opcode opcode,
                                          const struct pass *pass, struct extent extent,
                                          uint64_t destination);

/* What it has written stays written. None need be running. */
void flitsim_background_abort(struct memdev *memdev);

static inline bool flitsim_background_runs(const struct memdev *memdev, enum command_opcode opcode)
{
    return memdev->background.pass != NULL && memdev->background.opcode == opcode;
}

/* scan.c */
command_fn flitsim_get_scan_capabilities, flitsim_scan_media, flitsim_get_scan_results;

/* security.c */
command_fn flitsim_sanitize, flitsim_secure_erase, flitsim_erase_by_passphrase;
command_fn flitsim_get_security_state, flitsim_set_passphrase, flitsim_disable_passphrase;
command_fn flitsim_unlock, flitsim_freeze_security;

static inline bool flitsim_is_locked(const struct memdev *memdev)
{
    return memdev->locked_from != NOT_LOCKED;
}

/* For a hot, warm or cold reset. */
void flitsim_reset_security(struct memdev *memdev, bool cold);

/* near_memory.c */
command_fn flitsim_start_near_memory, flitsim_get_near_memory_result;

#endif
