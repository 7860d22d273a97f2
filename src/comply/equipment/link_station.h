/* What the tests of the link layer, the ARB/MUX and the physical layer share. */
#ifndef FLITSIM_COMPLY_LINK_STATION_H
#define FLITSIM_COMPLY_LINK_STATION_H

#include "comply/equipment/jammer.h"
#include "comply/equipment/power.h"
#include "cxl/link/phy.h"

#define GT_PER_S UINT64_C(1000000000)

#define BLOCK_BYTES 16U

#define LINK_EVENTS (SEEN(SEEN_FLIT) | SEEN(SEEN_ALMP) | SEEN(SEEN_STATE))

/* For `needs`. Each asks for what the one before it does. */

const char *flitsim_needs_clean_link(const struct subject *subject);
const char *flitsim_needs_cxl_link(const struct subject *subject);
const char *flitsim_needs_cachemem_link(const struct subject *subject);
const char *flitsim_needs_memory_link(const struct subject *subject);

/* The link */

/* As the port's registers show it now. */
struct link_pace {
    uint64_t lanes;
    uint64_t transfers_per_s;
    bool bypasses_sync_headers;
    double block_ps;
    double flit_ps;
};

struct link_pace flitsim_link_pace(struct station *at);

/* The most that a flit takes to cross it. */
uint64_t flitsim_hop_ps(const struct subject *subject);

/* The device's logs of CXL.io, CXL.cache and CXL.mem are empty. */
void flitsim_expect_no_errors(struct station *at);

/* Turns ASPM off, waits until nothing moves, and has the analyser record LINK_EVENTS. */
void flitsim_calm_link(struct station *at);

/* Until the analyser has recorded nothing for longer than the link is ever silent in training. */
void flitsim_await_quiet(struct station *at);

/* Takes the link through a hot reset and waits until it is quiet. It leaves the device
 * unconfigured. */
void flitsim_restart_link(struct station *at);

/* Reads of the vendor ID that go on while the test does. Each is sent `rounds` times in turn. */
struct background_read {
    struct io_request request;
    struct firmware *firmware;
    unsigned rounds; /* that have yet to start */
    bool is_open;
    struct beacon over;
    uint8_t data[DW_BYTES];
};

void flitsim_start_read(struct station *at, struct background_read *read, unsigned rounds);

/* Starts no more rounds, and waits for those that are open. */
void flitsim_await_reads(struct station *at, struct background_read *reads, size_t count);

/* The analyser records no more, and keeps what it has. */
static inline void flitsim_stop_watching(struct station *at)
{
    at->recorder->kinds = 0;
}

/* What the analyser has recorded. Each gives the first after `after`, which may be NULL for the
 * start; or NULL. */

const struct sighting *flitsim_next_sighting(struct station *at, const struct sighting *after);
const struct sighting *flitsim_find_state(struct station *at, const struct sighting *after,
                                          enum ltssm_state state);
const struct sighting *flitsim_find_flit(struct station *at, const struct sighting *after,
                                         enum direction direction, enum flit_protocol protocol);

/* These fail the test instead of giving NULL. */
const struct sighting *flitsim_expect_state(struct station *at, const struct sighting *after,
                                            enum ltssm_state state);
const struct sighting *flitsim_expect_almp(struct station *at, const struct sighting *after,
                                           enum direction direction, uint64_t almp);

/* The link has stayed in L0. */
void flitsim_expect_no_state(struct station *at, const struct sighting *after);

/* The link next enters that state. Only SEEN_STATE is recorded, and this waits for the nth. */
void flitsim_await_state(struct station *at, size_t index, enum ltssm_state state);

/* The vLSMs of its link are VLSM_IO up to this. */
enum almp_vlsm flitsim_last_vlsm(const struct station *at);

/* After the link has entered L0 at `l0`, the device first reports that state for each vLSM, and
 * holds each link layer back until it has the host's report. */
void flitsim_expect_status_exchange(struct station *at, const struct sighting *l0,
                                    enum almp_state state);

/* After `after`, each vLSM becomes Active by a request and a status each way. */
void flitsim_expect_activation(struct station *at, const struct sighting *after);

#endif
