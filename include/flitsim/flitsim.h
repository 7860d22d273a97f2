/**
 * libflitsim: CXL and Gen-Z memory fabrics in software. docs/library.md is the guide.
 *
 * The library never prints, exits or keeps global state. Simulations share nothing; use each
 * from one thread at a time.
 *
 * A function that can fail returns a status. If its `err` is not NULL, a failure also stores an
 * error there, which the caller owns and frees with flitsim_error_free(). A null pointer that is
 * not said to be allowed is FLITSIM_ERR_USAGE; a function without a status then gives 0, NULL or
 * "".
 *
 * The library keeps no pointer that it is given, but for callbacks and their `context`. A callback
 * runs in the caller's thread, inside a call that boots a simulation or moves its time. It must
 * return, and not throw or jump. What it is given lives until then. Of the functions that take that
 * simulation, it may call only those without a status, and those that its description names; the
 * others return FLITSIM_ERR_USAGE.
 *
 * Times are picoseconds from time zero, when the system has booted. Later versions may add values
 * to an enum, and members to the end of flitsim_traffic and flitsim_completion. No other struct
 * grows.
 */
#ifndef FLITSIM_FLITSIM_H
#define FLITSIM_FLITSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define FLITSIM_API __attribute__((visibility("default")))
#else
#define FLITSIM_API
#endif

/* Errors */

enum flitsim_status {
    FLITSIM_OK = 0,
    FLITSIM_ERR_USAGE = 1,       /**< an argument is wrong, or the call is out of turn */
    FLITSIM_ERR_SCENARIO = 2,    /**< the scenario is wrong, or cannot be read */
    FLITSIM_ERR_TRACE = 3,       /**< a trace is wrong, or cannot be read */
    FLITSIM_ERR_MEMORY = 4,      /**< out of memory */
    FLITSIM_ERR_SYSTEM = 5,      /**< the environment failed in another way */
    FLITSIM_ERR_INTERRUPTED = 6, /**< the caller asked for a stop */
    FLITSIM_ERR_BUSY = 7,        /**< there is no room now; move time, and try again */
    FLITSIM_ERR_ACCESS = 8,      /**< a simulated load or store failed; the run goes on */
};

typedef struct flitsim_error flitsim_error;

/** The cause and the remedy. The text lives as long as `err`. */
FLITSIM_API const char *flitsim_error_message(const flitsim_error *err);

/** "file:line:column", as far as known, or "". The text lives as long as `err`. */
FLITSIM_API const char *flitsim_error_location(const flitsim_error *err);

/** Accepts NULL. */
FLITSIM_API void flitsim_error_free(flitsim_error *err);

/** Such as "0.1.0". */
FLITSIM_API const char *flitsim_version(void);

/* Setups: a scenario, and all else that is chosen before the boot.
 *
 * The scenario and its settings are read and checked only by flitsim_sim_new(). One setup can
 * start any number of simulations, and may be changed or freed while they run. */

typedef struct flitsim_setup flitsim_setup;

/** Paths in the scenario are relative to its file. The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_setup_from_file(const char *path, flitsim_setup **out,
                                                        flitsim_error **err);

/**
 * From YAML or JSON, whose paths are relative to the working directory. `name` stands for the file
 * in errors, and may be NULL. The caller owns *out.
 */
FLITSIM_API enum flitsim_status flitsim_setup_from_text(const char *text, const char *name,
                                                        flitsim_setup **out, flitsim_error **err);

/** From a built-in example, such as "expander". The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_setup_from_example(const char *name, flitsim_setup **out,
                                                           flitsim_error **err);

/** The name of a built-in example, from index 0; NULL after the last. The text lives for ever. */
FLITSIM_API const char *flitsim_example_name(size_t index);

/** As `--set PATH=VALUE`: `value` is YAML, and replaces what was there. Later ones win. */
FLITSIM_API enum flitsim_status flitsim_setup_set(flitsim_setup *setup, const char *path,
                                                  const char *value, flitsim_error **err);

/** As `--seed`. */
FLITSIM_API enum flitsim_status flitsim_setup_set_seed(flitsim_setup *setup, uint64_t seed,
                                                       flitsim_error **err);

/** As `--trace`. NULL takes it back. */
FLITSIM_API enum flitsim_status flitsim_setup_set_trace(flitsim_setup *setup, const char *path,
                                                        flitsim_error **err);

enum flitsim_output {
    FLITSIM_OUTPUT_PCAP = 0,     /**< as `--pcap` */
    FLITSIM_OUTPUT_TIMELINE = 1, /**< as `--timeline` */
    FLITSIM_OUTPUT_HTML = 2,     /**< as `--html` */
    FLITSIM_OUTPUT_JSON = 3,     /**< as `--json` */
};

/**
 * Asks for a regular file, which is replaced as a whole when the run ends. A simulation that is
 * freed before that leaves the old one. NULL takes it back.
 */
FLITSIM_API enum flitsim_status flitsim_setup_set_output(flitsim_setup *setup,
                                                         enum flitsim_output output,
                                                         const char *path, flitsim_error **err);

enum flitsim_traffic_kind {
    FLITSIM_TRAFFIC_CXL_FLIT = 0,    /**< 68 bytes: the protocol ID, the flit and its CRC */
    FLITSIM_TRAFFIC_PCIE_STREAM = 1, /**< 64 bytes of the stream of a link in PCIe mode */
    FLITSIM_TRAFFIC_GENZ_PACKET = 2, /**< a point-to-point one has a size, but no bytes */
};

/** What has crossed a link, with any errors that struck it. */
struct flitsim_traffic {
    uint64_t sent_ps; /**< both times are 0 during the boot */
    uint64_t arrived_ps;
    const char *link;
    const uint8_t *bytes; /**< in wire order; or NULL */
    size_t size_bytes;
    enum flitsim_traffic_kind kind;
    bool is_up; /**< from the link's second end to its first */
};

typedef void flitsim_traffic_fn(void *context, const struct flitsim_traffic *traffic);

/**
 * Has `observe` called for each flit and packet as it arrives, from power-on. That changes no
 * result. `links` has names of links or their groups, split by commas, or is NULL for all. A later
 * call replaces this one, and a null `observe` takes it back.
 */
FLITSIM_API enum flitsim_status flitsim_setup_observe(flitsim_setup *setup, const char *links,
                                                      flitsim_traffic_fn *observe, void *context,
                                                      flitsim_error **err);

/** Accepts NULL. */
FLITSIM_API void flitsim_setup_free(flitsim_setup *setup);

/* Simulations.
 *
 * A run ends at the scenario's `until`, or else once nothing moves. One with an external workload
 * or component waits for the caller instead, until it is run to FLITSIM_END. The call that ends a
 * run makes the closing checks, and writes the outputs and the devices' images.
 *
 * A failed check is part of the result, not an error. An error in the run, such as a bad line in a
 * trace, ends it: each later call that would act on it returns that error again. */

typedef struct flitsim_sim flitsim_sim;

/** As the seed of flitsim_sim_open(): use the one that the scenario gives. */
#define FLITSIM_SCENARIO_SEED UINT64_MAX

/** As a time: the end of the run. A move to 10 hours or beyond ends it too. */
#define FLITSIM_END UINT64_MAX

/** Builds and boots one. Equal setups and calls give equal results. The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_sim_new(const flitsim_setup *setup, flitsim_sim **out,
                                                flitsim_error **err);

/** The same, straight from a scenario file. */
FLITSIM_API enum flitsim_status flitsim_sim_open(const char *path, uint64_t seed, flitsim_sim **out,
                                                 flitsim_error **err);

/**
 * Runs every event due at or before `until_ps`, and moves the time there, unless the run ends
 * first. Call it again to go further. A time that has passed changes nothing.
 */
FLITSIM_API enum flitsim_status flitsim_sim_run(flitsim_sim *sim, uint64_t until_ps,
                                                flitsim_error **err);

/** flitsim_sim_run() until `span_ps` from now: a tick of the caller's clock. */
FLITSIM_API enum flitsim_status flitsim_sim_advance(flitsim_sim *sim, uint64_t span_ps,
                                                    flitsim_error **err);

/**
 * A few milliseconds' work of flitsim_sim_run(), for a caller that shows progress or handles
 * signals. *reached says whether that was all.
 */
FLITSIM_API enum flitsim_status flitsim_sim_step(flitsim_sim *sim, uint64_t until_ps, bool *reached,
                                                 flitsim_error **err);

/** The present time. */
FLITSIM_API uint64_t flitsim_sim_now_ps(const flitsim_sim *sim);

/** When something next happens; FLITSIM_END if nothing will unless the caller acts. */
FLITSIM_API uint64_t flitsim_sim_next_ps(const flitsim_sim *sim);

/** Whether the run has ended, be it with an error. */
FLITSIM_API bool flitsim_sim_is_over(const flitsim_sim *sim);

/** Does the entry `name` of the scenario's `events` now, besides any time that it has. */
FLITSIM_API enum flitsim_status flitsim_sim_fire_event(flitsim_sim *sim, const char *name,
                                                       flitsim_error **err);

/**
 * Adds an entry to `events`, such as "{do: cut, link: slot0}". Without `at`, it is done now. A run
 * takes up to 1024. `bind`, `unbind` and `power-loss` shape the system at its boot, so they must be
 * in the scenario.
 */
FLITSIM_API enum flitsim_status flitsim_sim_add_event(flitsim_sim *sim, const char *name,
                                                      const char *yaml, flitsim_error **err);

/**
 * Gives the result so far, as `flitsim run --json` writes it. The text lives until the next call
 * of this function, or until `sim` is freed.
 */
FLITSIM_API enum flitsim_status flitsim_sim_result_json(flitsim_sim *sim, const char **json,
                                                        flitsim_error **err);

/** Likewise, as `flitsim run` prints it. */
FLITSIM_API enum flitsim_status flitsim_sim_result_text(flitsim_sim *sim, const char **text,
                                                        flitsim_error **err);

/**
 * One number of the result so far, such as "workloads.load.gb_per_s". A flag is 0 or 1, and a
 * statistic of no samples is NaN.
 */
FLITSIM_API enum flitsim_status flitsim_sim_result_number(flitsim_sim *sim, const char *path,
                                                          double *value, flitsim_error **err);

/** Whether no check has failed so far and, once the run is over, all of `expect` is met. */
FLITSIM_API enum flitsim_status flitsim_sim_passed(flitsim_sim *sim, bool *passed,
                                                   flitsim_error **err);

/** Accepts NULL. Inside one of its callbacks it does nothing. */
FLITSIM_API void flitsim_sim_free(flitsim_sim *sim);

/* Memories: a target as an agent sees it.
 *
 * A workload with `pattern: external` issues what the caller gives it, from its `agent` to its
 * `target`. Its accesses are checked, measured and reported like those of any other. Accesses to
 * one line take effect in the order of their submission. */

typedef struct flitsim_memory flitsim_memory;

/** No request crosses a multiple of this. */
#define FLITSIM_LINE_BYTES 64

/** Gives the handle of an external workload. `sim` owns it. */
FLITSIM_API enum flitsim_status flitsim_sim_memory(flitsim_sim *sim, const char *workload,
                                                   flitsim_memory **out, flitsim_error **err);

/** Offsets are below this. */
FLITSIM_API uint64_t flitsim_memory_size_bytes(const flitsim_memory *memory);

/**
 * Each takes any range, and runs the simulation until all its lines have completed. If one fails,
 * or never completes, the status is FLITSIM_ERR_ACCESS; other lines may have taken effect.
 */
FLITSIM_API enum flitsim_status flitsim_memory_read(flitsim_memory *memory, uint64_t offset,
                                                    void *data, size_t size_bytes,
                                                    flitsim_error **err);
FLITSIM_API enum flitsim_status flitsim_memory_write(flitsim_memory *memory, uint64_t offset,
                                                     const void *data, size_t size_bytes,
                                                     flitsim_error **err);

enum flitsim_outcome {
    FLITSIM_DONE = 0,
    FLITSIM_POISONED = 1,
    FLITSIM_UNREACHABLE = 2, /**< nothing claims the address, or the way there has failed */
    FLITSIM_REFUSED = 3,     /**< the memory would not do it */
};

/** A submitted request that has come back. */
struct flitsim_completion {
    uint64_t tag;
    uint64_t offset;
    uint64_t submitted_ps;
    uint64_t completed_ps;
    const uint8_t *data; /**< of a read that is done; otherwise NULL */
    size_t size_bytes;
    enum flitsim_outcome outcome;
    bool is_write;
};

/** It may submit requests. */
typedef void flitsim_completion_fn(void *context, const struct flitsim_completion *completion);

/** Sets who hears of the submitted requests that complete from now on; NULL for nobody. */
FLITSIM_API enum flitsim_status flitsim_memory_on_completion(flitsim_memory *memory,
                                                             flitsim_completion_fn *completed,
                                                             void *context, flitsim_error **err);

/**
 * False while the workload has its `outstanding` requests in flight, while a reset or the like
 * holds it, and once the run is over.
 */
FLITSIM_API bool flitsim_memory_can_accept(const flitsim_memory *memory);

/**
 * Each issues a request within one line now, or gives FLITSIM_ERR_BUSY. `tag` comes back with its
 * completion. If a write's `data` is NULL, the library makes some up, and still checks later reads.
 */
FLITSIM_API enum flitsim_status flitsim_memory_submit_read(flitsim_memory *memory, uint64_t offset,
                                                           size_t size_bytes, uint64_t tag,
                                                           flitsim_error **err);
FLITSIM_API enum flitsim_status flitsim_memory_submit_write(flitsim_memory *memory, uint64_t offset,
                                                            const void *data, size_t size_bytes,
                                                            uint64_t tag, flitsim_error **err);

/* Devices: your own code in a component of kind `external`. docs/external.md is the guide.
 *
 * The code either polls the device between the calls that move time, or has hooks. */

typedef struct flitsim_device flitsim_device;

/** A device receives on the first five, and sends on the next five. */
enum flitsim_channel {
    FLITSIM_H2D_REQ = 0,
    FLITSIM_H2D_RSP = 1,
    FLITSIM_H2D_DATA = 2,
    FLITSIM_M2S_REQ = 3,
    FLITSIM_M2S_RWD = 4,
    FLITSIM_D2H_REQ = 5,
    FLITSIM_D2H_RSP = 6,
    FLITSIM_D2H_DATA = 7,
    FLITSIM_S2M_NDR = 8,
    FLITSIM_S2M_DRS = 9,
    FLITSIM_FLITS = 10, /**< no channel: for flitsim_device_can_send() with `level: flits` */
};

/** Fields have the encodings of CXL 2.0. Those that a channel lacks are 0, and are ignored. */
struct flitsim_message {
    uint32_t channel; /**< an enum flitsim_channel */
    uint32_t opcode;
    uint32_t tag; /**< Tag, CQID or UQID. An H2D Rsp has its CQID here */
    uint32_t snp_type;
    uint32_t meta_field;
    uint32_t meta_value;
    uint32_t tc;
    uint32_t ld_id;
    uint32_t dev_load;
    uint32_t rsp_data;
    uint32_t rsp_pre;
    uint32_t nt;
    uint32_t poison;
    uint32_t bogus;
    uint32_t go_err;
    uint32_t partial;      /**< 1 if byte enables travel with the data */
    uint64_t address;      /**< the host's, in bytes, of the line */
    uint64_t byte_enables; /**< on receipt, all ones for data that is not partial */
    uint8_t data[64];
};

enum flitsim_notice_kind {
    FLITSIM_NOTICE_POWER_ON = 0,   /**< a new system: start afresh, with `size_bytes` of zeros */
    FLITSIM_NOTICE_LINK_UP = 1,    /**< a link layer of your own begins to initialise */
    FLITSIM_NOTICE_LINK_DOWN = 2,  /**< drop all that is open and all that is cached */
    FLITSIM_NOTICE_RETRAINED = 3,  /**< a link layer of your own has lost flits, and must retry */
    FLITSIM_NOTICE_ERASE = 4,      /**< the range becomes zeros, without poison or metadata */
    FLITSIM_NOTICE_POISON = 5,     /**< the line becomes poisoned */
    FLITSIM_NOTICE_REPLACE = 6,    /**< the line becomes `data`, without poison */
    FLITSIM_NOTICE_VIRAL = 7,      /**< until LINK_DOWN, writes to the range are not stored */
    FLITSIM_NOTICE_WRITE_BACK = 8, /**< evict every line, and then send CacheFlushed */
};

/** What the link, the registers and the mailbox ask of your code. */
struct flitsim_notice {
    uint32_t kind;    /**< an enum flitsim_notice_kind */
    uint64_t address; /**< the device's own */
    uint64_t size_bytes;
    uint8_t data[64];
};

enum flitsim_register_space {
    FLITSIM_SPACE_CONFIG = 0,
    FLITSIM_SPACE_BAR0 = 1, /**< also MEMBAR0, on a link that has trained as CXL 1.1 */
    FLITSIM_SPACE_RCRB = 2,
};

/** A read or write of four bytes of registers. */
struct flitsim_register_access {
    uint32_t space;        /**< an enum flitsim_register_space */
    uint32_t offset;       /**< a multiple of 4 */
    uint32_t byte_enables; /**< of a write; 0 for a read */
    uint32_t value;        /**< what is written, or what the standard registers would answer */
};

/**
 * Each may be NULL. A hook may call the functions that take its device, but not free it. In
 * compliance tests it runs on a stack of 512 KiB.
 */
struct flitsim_device_hooks {
    void *context;
    /**
     * Something has arrived, there is room to send again, or the time that it last returned has
     * come. It returns when to be called next in any case, or FLITSIM_END. A time that has come
     * counts as 1 ns from now, and a device that has been idle for its `timeout` sleeps on.
     */
    uint64_t (*wake)(void *context, flitsim_device *device, uint64_t now_ps);
    /** Returns true to take the access over, having set the `value` of a read. */
    bool (*access)(void *context, struct flitsim_register_access *access);
    /** The device is being freed. */
    void (*release)(void *context);
};

/**
 * A shared object for `--plug` defines such a function, named flitsim_make_device. It fills in the
 * zeroed hooks for one component, or returns false.
 */
typedef bool flitsim_make_device_fn(const char *component, struct flitsim_device_hooks *hooks);

/** For the component of that name. `hooks` may be NULL. The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_device_new(const char *component,
                                                   const struct flitsim_device_hooks *hooks,
                                                   flitsim_device **out, flitsim_error **err);

/** Accepts NULL. Where it is still plugged in, it falls silent. In its hooks it does nothing. */
FLITSIM_API void flitsim_device_free(flitsim_device *device);

/**
 * Puts it into each simulation and suite that the setup starts, one at a time. It replaces any
 * other for its component. The caller still owns it.
 */
FLITSIM_API enum flitsim_status flitsim_setup_plug(flitsim_setup *setup, flitsim_device *device,
                                                   flitsim_error **err);

/** Takes the next notice, if there is one. Take them all before any message or flit. */
FLITSIM_API bool flitsim_device_receive_notice(flitsim_device *device, struct flitsim_notice *out);

/** Takes the next message of a channel, if there is one. That returns its link credit. */
FLITSIM_API bool flitsim_device_receive(flitsim_device *device, enum flitsim_channel channel,
                                        struct flitsim_message *out);

/** Once this is true, the next send on the channel is not FLITSIM_ERR_BUSY. */
FLITSIM_API bool flitsim_device_can_send(const flitsim_device *device,
                                         enum flitsim_channel channel);

/**
 * Sends it now. It is FLITSIM_ERR_USAGE if no flit of this device could carry it. One that breaks
 * the protocol is sent, and is a violation when it arrives.
 */
FLITSIM_API enum flitsim_status flitsim_device_send(flitsim_device *device,
                                                    const struct flitsim_message *message,
                                                    flitsim_error **err);

/** Four slots and the CRC, in wire order. */
#define FLITSIM_FLIT_BYTES 66

/** With `level: flits`: takes the next flit of CXL.cache and CXL.mem, if there is one. */
FLITSIM_API bool flitsim_device_receive_flit(flitsim_device *device,
                                             uint8_t flit[FLITSIM_FLIT_BYTES]);

/** Likewise: queues a flit for the ARB/MUX. */
FLITSIM_API enum flitsim_status flitsim_device_send_flit(flitsim_device *device,
                                                         const uint8_t flit[FLITSIM_FLIT_BYTES],
                                                         flitsim_error **err);

/**
 * Likewise: its retries are used up. The link goes through Recovery; or, if the link layer
 * `aborts`, it fails. The registers log either.
 */
FLITSIM_API void flitsim_device_retry_failed(flitsim_device *device, bool aborts);

/** Gives the device's own address for one of the host's. False if its decoders do not serve it. */
FLITSIM_API bool flitsim_device_decode(const flitsim_device *device, uint64_t address,
                                       uint64_t *device_address);

/* Suites: the tests of `flitsim comply`, on the devices that are plugged into a setup. Each test
 * boots a system of its own. A setup with an output, an observer or a trace is refused. */

typedef struct flitsim_suite flitsim_suite;

/** `only` is an area or the id of a test, or NULL for all. The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_suite_new(const flitsim_setup *setup, const char *only,
                                                  flitsim_suite **out, flitsim_error **err);

/**
 * For polled devices it stands for flitsim_sim_advance(), but time in which none is busy is
 * skipped. With a `wake` hook in each, it does one test, or all with FLITSIM_END.
 */
FLITSIM_API enum flitsim_status flitsim_suite_run(flitsim_suite *suite, uint64_t span_ps,
                                                  bool *is_over, flitsim_error **err);

/**
 * Once it is over: whether no test has failed, and what `flitsim comply` would print and write as
 * JSON. Each may be NULL. The texts live until the next call.
 */
FLITSIM_API enum flitsim_status flitsim_suite_result(flitsim_suite *suite, bool *passed,
                                                     const char **text, const char **json,
                                                     flitsim_error **err);

/** Accepts NULL, and one that is not over. Inside a hook it does nothing. */
FLITSIM_API void flitsim_suite_free(flitsim_suite *suite);

/* Packets: flits and packets as named fields. `kind` is as for `flitsim decode`: flit-down,
 * flit-up, flit-data, tlp, dllp, almp or genz. */

typedef struct flitsim_packet flitsim_packet;

/** A bad CRC is no error. The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_packet_decode(const char *kind, const void *bytes,
                                                      size_t size_bytes, flitsim_packet **out,
                                                      flitsim_error **err);

/** Each field is "NAME=VALUE", as for `flitsim encode`. The caller owns *out. */
FLITSIM_API enum flitsim_status flitsim_packet_encode(const char *kind, const char *const *fields,
                                                      size_t field_count, flitsim_packet **out,
                                                      flitsim_error **err);

/** What these give lives as long as the packet. The bytes are in wire order. */
FLITSIM_API const uint8_t *flitsim_packet_bytes(const flitsim_packet *packet);
FLITSIM_API size_t flitsim_packet_size_bytes(const flitsim_packet *packet);
FLITSIM_API bool flitsim_packet_crc_ok(const flitsim_packet *packet);

/** In hex, such as "0x7" for "Slot0.M2SReq0.Tag"; NULL if it has no such field. */
FLITSIM_API const char *flitsim_packet_field(const flitsim_packet *packet, const char *name);

/** As `flitsim decode --json` writes it. */
FLITSIM_API const char *flitsim_packet_json(const flitsim_packet *packet);

/** Accepts NULL. */
FLITSIM_API void flitsim_packet_free(flitsim_packet *packet);

#ifdef __cplusplus
}
#endif

#endif
