/* The management of a memory device: what its mailbox commands read and change, and how it deals
 * with errors and resets (CXL 2.0 sections 8.2.9, 9.7 and 12). Logs, lists and labels take memory
 * only once they are used. Addresses are the device's own.
 *
 * Not modelled: firmware update, the commands for QoS telemetry, wear, temperature. */
#ifndef FLITSIM_CXL_DEVICE_MAILBOX_MEMDEV_H
#define FLITSIM_CXL_DEVICE_MAILBOX_MEMDEV_H

#include "base/pool.h"
#include "cxl/device/config.h"
#include "cxl/regs/mailbox.h"
#include "cxl/wire/commands.h"
#include "media/media.h"
#include "media/store.h"

#define LOG_RECORDS 32U
#define POISON_RECORDS 256U /* in the poison list, and in the results of a scan */
#define LABEL_BYTES (128 * KIB)

struct record_log {
    uint8_t (*records)[RECORD_BYTES]; /* the oldest first */
    unsigned count;
    uint16_t last_handle;
    bool interrupts;

    uint16_t lost;
    uint64_t first_lost_ns;
    uint64_t last_lost_ns;
};

/* Lines in a row. */
struct extent {
    uint64_t address;
    uint64_t lines;
};

struct poison_list {
    uint64_t *entries; /* addresses in rising order, each with its source */
    unsigned count;
    bool overflowed;
    uint64_t overflow_ns;

    /* Of an answer that did not fit into one payload: the question, and where to go on. */
    struct extent asked;
    uint64_t resume_address;
};

struct scan {
    uint64_t *entries; /* as in the poison list */
    unsigned count;
    unsigned fetched;
    struct extent rest; /* that it had no room for */
    bool quiet;
    bool has_results;
};

struct near_memory {
    uint64_t operand;
    uint64_t ignored_bits;

    uint64_t value;
    uint64_t first_match;
    uint64_t poisoned_lines;
    uint64_t first_poisoned;
    uint64_t time_ps;
    bool has_result;
};

/* The latest background command: a pass over an extent of the media. */
struct background {
    const struct pass *pass; /* NULL once it is over */
    uint16_t opcode;
    uint16_t code;
    struct extent extent;
    uint64_t destination;
    uint64_t started_ps;
    uint64_t lines_begun;
    uint64_t lines_done;

    uint64_t aborts;
    struct pool steps;
    struct fifo returning[2]; /* reads, and writes */
    struct timer timer;
};

struct health {
    uint32_t corrected[PARTITION_COUNT];
    uint16_t thresholds[PARTITION_COUNT]; /* zero for no alert */
    uint32_t dirty_shutdowns;
    bool dirty;
    bool fatal;
};

struct security {
    struct passphrase {
        uint8_t bytes[PASSPHRASE_BYTES];
        bool is_set;
        unsigned wrong_attempts; /* in a row */
    } passphrases[PASSPHRASE_TYPES];
    bool frozen;
};

#define NOT_LOCKED UINT64_MAX

/* No reset clears these. */
struct memdev_stats {
    uint64_t corrected_errors;
    uint64_t poisoned_lines; /* after boot, from any source */
    uint64_t event_records;
    uint64_t lost_event_records;
    uint64_t dropped_writes; /* while viral */
    uint64_t background_lines;
};

struct memdev {
    uint64_t locked_from; /* where the memory begins that CXL.mem may not reach; or NOT_LOCKED */
    bool viral;
    struct poison_list poison;

    struct mailbox mailbox;
    struct sim *sim;
    const struct type3_config *config;
    struct media *media;
    struct store *store;

    /* Multiples of CAPACITY_UNIT_BYTES. The volatile partition comes first. */
    uint64_t capacity_bytes;
    uint64_t volatile_only_bytes;
    uint64_t volatile_bytes;
    uint64_t next_volatile_bytes;
    bool partition_pending;
    uint8_t *labels;

    uint64_t timestamp_ns;
    uint64_t timestamp_set_ps; /* NEVER until the host sets it */
    struct record_log logs[SEVERITY_COUNT];
    struct health health;
    struct security security;

    struct background background;
    struct scan scan;
    struct near_memory near;
    struct memdev_stats stats;
};

/* What the device gives to its media. */
struct media_job {
    struct media_request request;
    uint64_t link_life; /* in which the host asked for it, or BACKGROUND_JOB */
};

#define BACKGROUND_JOB 0U

/* Poisons the lines that the configuration names. All that it is given outlives it. */
void flitsim_memdev_init(struct memdev *memdev, const struct type3_config *config,
                         struct media *media, struct store *store);

/* Its configuration has another capacity. All that it held is cleared. */
void flitsim_memdev_resize(struct memdev *memdev);

/* Its store has been filled before the boot: lists the poison there, and takes the first labels. */
void flitsim_memdev_restore(struct memdev *memdev, const uint8_t *labels, size_t label_bytes);

/* Takes what the media says of a BACKGROUND_JOB. */
void flitsim_memdev_job_done(struct memdev *memdev, struct media_job *job, uint64_t done_ps);

/* Unless this holds, a write of good data may go straight to the store. */
static inline bool flitsim_memdev_watches_writes(const struct memdev *memdev)
{
    return (memdev->poison.count | (unsigned)memdev->viral) != 0;
}

/* As flitsim_store_write(), for the host. Poison is listed and logged as it comes and goes, and a
 * viral device drops the write if the line is persistent. Returns whether it is stored. */
RARELY_RUN bool flitsim_memdev_host_write(struct memdev *memdev, uint64_t address,
                                          const uint8_t data[LINE_BYTES], uint64_t mask,
                                          unsigned kept, unsigned added);

enum media_fault {
    FAULT_POISON,        /* as by Inject Poison */
    FAULT_CORRECTABLE,   /* is counted; the data stays good */
    FAULT_UNCORRECTABLE, /* poisons the line */
};

/* The line at `address`, which is below the capacity, is found to have this fault now. */
void flitsim_memdev_fault(struct memdev *memdev, enum media_fault fault, uint64_t address);

/* A fatal error of the controller: a record, and the fatal status until a conventional reset.
 * Whether the device goes viral over it is for its registers to say. */
void flitsim_memdev_fail(struct memdev *memdev);

/* Begins containment, which lasts until a conventional reset. It signals nothing. */
void flitsim_memdev_go_viral(struct memdev *memdev);

/* May come at any moment. It leaves the decoder and the host's requests alone. */
void flitsim_memdev_reset(struct memdev *memdev, enum memdev_reset reset);

#endif
