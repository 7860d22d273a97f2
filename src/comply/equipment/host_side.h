/* The subject's host as test equipment: its threads, cores, memory and page tables. */
#ifndef FLITSIM_COMPLY_HOST_SIDE_H
#define FLITSIM_COMPLY_HOST_SIDE_H

#include "comply/station.h"

#define TEST_PAGE_BYTES (4 * KIB)

/* Device Trust Levels. */
#define FULL_TRUST 0U
#define TRUST_WITH_OWN_MEMORY 1U
#define NO_TRUST 2U

/* Threads */

/* Runs `body` beside the test, until it returns or the test ends. It may fail the test, but may not
 * use registers. */
void flitsim_start_thread(struct station *at, void (*body)(struct station *at, void *context),
                          void *context);

/* For a loop that polls since `since_ps`: sleeps for a share of that time. It fails the test if
 * even the slowest part would have done what is `expected` by now. */
void flitsim_test_pause(struct station *at, uint64_t since_ps, const char *expected);

/* Cores */

/* One more, with a coherent cache of 64 ways. */
struct memory *flitsim_add_core(struct station *at);

/* A load gives the whole line. `data` is NULL for what is neither a load nor a store. */
enum access_result flitsim_core_try(struct station *at, struct memory *core,
                                    enum operation operation, uint64_t address, uint64_t mask,
                                    uint8_t *data);

/* The same, and it must succeed. */
void flitsim_core_do(struct station *at, struct memory *core, enum operation operation,
                     uint64_t address, uint64_t mask, uint8_t *data);

void flitsim_random_line(struct station *at, uint8_t data[LINE_BYTES]);

/* The host's memory */

/* Lets the subject's DMA reach it, and gives its first address. */
uint64_t flitsim_open_host_memory(struct station *at);

/* Sets the Device Trust Level of the root port above the subject. */
void flitsim_set_trust(struct station *at, unsigned level);

/* Gives the subject an address space of small pages. Returns the virtual address of physical 0. */
uint64_t flitsim_map_host_memory(struct station *at, bool is_io_only);

/* The subject has used two pages of that. They are invalidated, and trade their frames. */
void flitsim_trade_pages(struct station *at);

/* Metadata of CXL.mem */

struct metadata {
    unsigned field; /* an enum meta_field */
    unsigned value;
};

/* Reads or writes a line of zeros in a Type 3 device with that metadata, and gives the response's.
 */
struct metadata flitsim_access_with_metadata(struct station *at, uint64_t address, bool write,
                                             struct metadata sent);

#endif
