/**
 * libflitsim: CXL memory fabrics in software.
 *
 * The library never prints, exits or keeps global state. Simulations share nothing; use each
 * from one thread at a time.
 *
 * A function that can fail returns a status. If its `err` is not NULL, a failure also stores an
 * error there, which the caller owns and frees with flitsim_error_free().
 */
#ifndef FLITSIM_FLITSIM_H
#define FLITSIM_FLITSIM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define FLITSIM_API __attribute__((visibility("default")))
#else
#define FLITSIM_API
#endif

/** Later versions may add values. */
enum flitsim_status {
    FLITSIM_OK = 0,
    FLITSIM_ERR_USAGE = 1,       /**< an argument is wrong */
    FLITSIM_ERR_SCENARIO = 2,    /**< the scenario is wrong, or cannot be read */
    FLITSIM_ERR_TRACE = 3,       /**< a trace is wrong, or cannot be read */
    FLITSIM_ERR_MEMORY = 4,      /**< out of memory */
    FLITSIM_ERR_SYSTEM = 5,      /**< the environment failed in another way */
    FLITSIM_ERR_INTERRUPTED = 6, /**< the caller asked for a stop */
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

typedef struct flitsim_sim flitsim_sim;

/** As a seed: use the one that the scenario gives. */
#define FLITSIM_SCENARIO_SEED UINT64_MAX

/** As a time: the end of the run. */
#define FLITSIM_END UINT64_MAX

/**
 * Builds and boots a simulation from a scenario file. Equal scenarios and seeds give equal
 * results. The caller owns *out.
 */
FLITSIM_API enum flitsim_status flitsim_sim_open(const char *path, uint64_t seed, flitsim_sim **out,
                                                 flitsim_error **err);

/**
 * Runs every event due at or before `until_ps`, in picoseconds from time zero. Call it again to
 * go further. A failed check is part of the result, not an error. An error ends the run.
 */
FLITSIM_API enum flitsim_status flitsim_sim_run(flitsim_sim *sim, uint64_t until_ps,
                                                flitsim_error **err);

/**
 * Gives the result so far, as `flitsim run --json` writes it. The text lives until the next call
 * of this function, or until `sim` is freed.
 */
FLITSIM_API enum flitsim_status flitsim_sim_result_json(flitsim_sim *sim, const char **json,
                                                        flitsim_error **err);

/** Accepts NULL. */
FLITSIM_API void flitsim_sim_free(flitsim_sim *sim);

#ifdef __cplusplus
}
#endif

#endif
