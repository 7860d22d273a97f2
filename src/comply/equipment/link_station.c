#include "comply/equipment/link_station.h"

/* The analyser could not hold all the flits of a round trip on a much longer link. */
#define LONGEST_HOP_PS (2 * US)

/* Two retimers, and a flit and a SKP on the slowest lane. */
#define MOST_OTHER_DELAYS_PS (100 * NS)

/* It outlasts the timers that return credits and acknowledgments, and the wait for a SKP. */
#define LEAST_QUIET_PS (20 * US)
#define QUIET_HOPS 8U

#define BLOCK_BITS 128.0
#define BLOCK_BITS_WITH_SYNC 130.0

/* What tests need */

uint64_t flitsim_hop_ps(const struct subject *subject)
{
    const struct link_config *config = &subject->link->config;

    return config->port_latency_ps + config->flight_time_ps + MOST_OTHER_DELAYS_PS;
}

const char *flitsim_needs_clean_link(const struct subject *subject)
{
    if (subject->link == NULL || subject->spec->whole != NO_INDEX)
        return "a CXL or PCIe link of its own";
    if (subject->link->config.bit_error_rate > 0)
        return "a link without bit errors";
    return flitsim_hop_ps(subject) > LONGEST_HOP_PS ? "a link of less than 1.9 us each way" : NULL;
}

const char *flitsim_needs_cxl_link(const struct subject *subject)
{
    const char *needed = flitsim_needs_clean_link(subject);

    return needed != NULL ? needed : flitsim_needs_cxl(subject);
}

static bool has_cachemem(const struct subject *subject)
{
    const struct abilities *ends = subject->link->config.ends;

    return (ends[DOWN].protocols & ends[UP].protocols & (PROTOCOL_CACHE | PROTOCOL_MEM)) != 0;
}

const char *flitsim_needs_cachemem_link(const struct subject *subject)
{
    const char *needed = flitsim_needs_cxl_link(subject);

    return needed != NULL || has_cachemem(subject) ? needed : "a link with CXL.cache or CXL.mem";
}

const char *flitsim_needs_memory_link(const struct subject *subject)
{
    const char *needed = flitsim_needs_cachemem_link(subject);

    return needed != NULL ? needed : flitsim_needs_memory(subject);
}

/* The link */

struct link_pace flitsim_link_pace(struct station *at)
{
    struct link_pace pace = {
        .lanes = flitsim_test_read(at, AT_PORT, PCIE_WIDTH),
        .transfers_per_s = GT_PER_S << flitsim_test_read(at, AT_PORT, PCIE_SPEED),
        .bypasses_sync_headers =
            (flitsim_test_read(at, AT_PORT, FLEXBUS_MODE) & FLEX_SYNC_BYPASS) != 0,
    };

    if (pace.lanes == 0)
        flitsim_test_fail(at, "the link to be up", "it is down");
    pace.block_ps = (pace.bypasses_sync_headers ? BLOCK_BITS : BLOCK_BITS_WITH_SYNC) * SECOND /
                    (double)pace.transfers_per_s;
    pace.flit_ps = pace.block_ps * FLIT_WIRE_BYTES / (BLOCK_BYTES * (double)pace.lanes);
    return pace;
}

void flitsim_expect_no_errors(struct station *at)
{
    flitsim_expect_field(at, AT_DEVICE, AER_UE_STATUS, 0);
    if (flitsim_has_block(at->firmware, AT_DEVICE, REGS_RAS)) {
        flitsim_expect_field(at, AT_DEVICE, RAS_UE_STATUS, 0);
        flitsim_expect_field(at, AT_DEVICE, RAS_CE_STATUS, 0);
    }
    flitsim_expect_field(at, AT_DEVICE, AER_CE_STATUS, 0);
}

static uint64_t quiet_ps(const struct station *at)
{
    const struct link_config *config = &at->subject.link->config;

    return LEAST_QUIET_PS + QUIET_HOPS * flitsim_hop_ps(&at->subject) + config->train_time_ps +
           config->retrain_time_ps;
}

void flitsim_await_quiet(struct station *at)
{
    size_t count = 0;

    do {
        count = at->recorder->count;
        flitsim_test_sleep(at, quiet_ps(at));
    } while (flitsim_sighting(at, count, 0) != NULL);
}

void flitsim_calm_link(struct station *at)
{
    flitsim_watch(at, LINK_EVENTS);
    flitsim_expect_answer(at);

    bool had_aspm = flitsim_test_read(at, AT_DEVICE, PCIE_ASPM_L1);

    flitsim_test_write(at, AT_DEVICE, PCIE_ASPM_L1, 0);
    flitsim_test_write(at, AT_PORT, PCIE_ASPM_L1, 0);
    flitsim_await_quiet(at);
    if (had_aspm) {
        flitsim_force_recovery(at); /* one link layer may still be asleep */
        flitsim_await_quiet(at);
    }
    flitsim_watch(at, LINK_EVENTS);
}

void flitsim_restart_link(struct station *at)
{
    flitsim_begin_reset(at, RESET_HOT, false);
    flitsim_test_write(at, AT_PORT, BRIDGE_BUS_RESET, 0);
    if (!flitsim_firmware_await_link(at->firmware, true, LINK_TIMEOUT_PS))
        flitsim_test_fail(at, "the link to come up after a hot reset", "it stays down");
    flitsim_await_quiet(at);
}

static void read_again(struct io_request *request)
{
    struct background_read *read = CONTAINER_OF(request, struct background_read, request);
    const struct firmware *firmware = read->firmware;
    uint64_t now_ps = flitsim_now(firmware->transactor->sim);

    read->is_open = read->rounds > 0;
    if (!read->is_open) {
        flitsim_beacon_light(&read->over);
        return;
    }
    read->rounds--;
    *request = (struct io_request){
        .header = flitsim_tlp_config(flitsim_is_behind_switch(firmware) ? TLP_CFG_RD1 : TLP_CFG_RD0,
                                     firmware->ends[AT_DEVICE].id, 0, DW_BYTES),
        .data = read->data,
        .ready_ps = now_ps,
        .complete = read_again,
    };
    flitsim_journey_begin(&request->journey, now_ps);
    flitsim_io_request(firmware->transactor, request);
}

void flitsim_start_read(struct station *at, struct background_read *read, unsigned rounds)
{
    *read = (struct background_read){ .firmware = at->firmware, .rounds = rounds };
    read_again(&read->request);
}

void flitsim_await_reads(struct station *at, struct background_read *reads, size_t count)
{
    for (struct background_read *read = reads; read < reads + count; read++) {
        read->rounds = 0;
        if (read->is_open)
            (void)flitsim_task_wait(at->task, &read->over, NEVER);
        if (read->request.result != IO_DONE)
            flitsim_test_fail(at, "a completion for each read of the vendor ID", "%s",
                              read->request.result == IO_TIMED_OUT ? "a time-out" : "an error");
    }
}

/* What the analyser has recorded */

const struct sighting *flitsim_next_sighting(struct station *at, const struct sighting *after)
{
    return flitsim_sighting(at, after != NULL ? (size_t)(after - at->recorder->recorded) + 1 : 0,
                            0);
}

const struct sighting *flitsim_find_state(struct station *at, const struct sighting *after,
                                          enum ltssm_state state)
{
    while ((after = flitsim_next_sighting(at, after)) != NULL)
        if (after->kind == SEEN_STATE && after->state == state)
            break;
    return after;
}

const struct sighting *flitsim_find_flit(struct station *at, const struct sighting *after,
                                         enum direction direction, enum flit_protocol protocol)
{
    while ((after = flitsim_next_sighting(at, after)) != NULL)
        if (after->kind == SEEN_FLIT && after->direction == direction &&
            after->flit.protocol == protocol)
            break;
    return after;
}

static const char *state_text(struct station *at, enum ltssm_state state)
{
    return flitsim_test_text(at, "the link to enter %s", flitsim_state_name(state));
}

const struct sighting *flitsim_expect_state(struct station *at, const struct sighting *after,
                                            enum ltssm_state state)
{
    const struct sighting *seen = flitsim_find_state(at, after, state);

    if (seen == NULL)
        flitsim_test_fail(at, state_text(at, state), "it does not");
    return seen;
}

void flitsim_expect_no_state(struct station *at, const struct sighting *after)
{
    while ((after = flitsim_next_sighting(at, after)) != NULL)
        if (after->kind == SEEN_STATE)
            flitsim_test_fail(at, "the link to stay in L0", "%s", flitsim_blame(at, after));
}

void flitsim_await_state(struct station *at, size_t index, enum ltssm_state state)
{
    const struct sighting *seen =
        flitsim_sighting(at, index, flitsim_test_now(at) + 2 * quiet_ps(at));

    if (seen == NULL || seen->state != state)
        flitsim_test_fail(at, state_text(at, state), "%s",
                          seen != NULL ? flitsim_blame(at, seen) : "it does not");
}

/* The vLSMs */

static const char *almp_text(struct station *at, enum direction direction, uint64_t almp)
{
    return flitsim_test_text(
        at, "the %s's %s", direction == UP ? "device" : "host",
        flitsim_sighting_text(at, &(struct sighting){ .kind = SEEN_ALMP, .almp = almp }));
}

const struct sighting *flitsim_expect_almp(struct station *at, const struct sighting *after,
                                           enum direction direction, uint64_t almp)
{
    while ((after = flitsim_next_sighting(at, after)) != NULL)
        if (after->kind == SEEN_ALMP && after->direction == direction && after->almp == almp)
            return after;
    flitsim_test_fail(at, almp_text(at, direction, almp), "none");
}

enum almp_vlsm flitsim_last_vlsm(const struct station *at)
{
    return has_cachemem(&at->subject) ? VLSM_CACHEMEM : VLSM_IO;
}

/* The device's next ALMP about that vLSM; or the host's. */
static const struct sighting *next_about(struct station *at, const struct sighting *after,
                                         enum direction direction, enum almp_vlsm vlsm)
{
    while ((after = flitsim_next_sighting(at, after)) != NULL)
        if (after->kind == SEEN_ALMP && after->direction == direction &&
            flitsim_bits_get(&after->almp, ALMP_VLSM) == vlsm)
            break;
    return after;
}

/* The device has not sent `later`, which may be NULL, before the ALMP has come or gone. */
static void expect_after(struct station *at, const struct sighting *later,
                         const struct sighting *almp)
{
    if (later != NULL && later->sent_ps < (almp->direction == UP ? almp->sent_ps : almp->at_ps))
        flitsim_test_fail(
            at, flitsim_test_text(at, "%s first", almp_text(at, almp->direction, almp->almp)),
            "the device's %s", flitsim_blame(at, later));
}

static const struct sighting *first_flit_of(struct station *at, const struct sighting *after,
                                            enum almp_vlsm vlsm)
{
    return flitsim_find_flit(at, after, UP, vlsm == VLSM_IO ? FLIT_OF_IO : FLIT_OF_CACHEMEM);
}

void flitsim_expect_status_exchange(struct station *at, const struct sighting *l0,
                                    enum almp_state state)
{
    for (enum almp_vlsm vlsm = VLSM_IO; vlsm <= flitsim_last_vlsm(at); vlsm++) {
        const struct sighting *own = next_about(at, l0, UP, vlsm);
        const struct sighting *hosts = next_about(at, l0, DOWN, vlsm);
        uint64_t status = flitsim_almp(vlsm, false, state);

        if (own == NULL || own->almp != status)
            flitsim_test_fail(at,
                              flitsim_test_text(at, "%s after Recovery", almp_text(at, UP, status)),
                              "%s", own != NULL ? flitsim_blame(at, own) : "no ALMP");
        expect_after(at, first_flit_of(at, l0, VLSM_IO), own);
        expect_after(at, first_flit_of(at, l0, VLSM_CACHEMEM), own);
        if (hosts == NULL)
            continue;
        expect_after(at, first_flit_of(at, l0, vlsm), hosts);
        expect_after(at, next_about(at, own, UP, vlsm), hosts);
    }
}

void flitsim_expect_activation(struct station *at, const struct sighting *after)
{
    for (enum almp_vlsm vlsm = VLSM_IO; vlsm <= flitsim_last_vlsm(at); vlsm++) {
        uint64_t request = flitsim_almp(vlsm, true, VLSM_ACTIVE);
        uint64_t status = flitsim_almp(vlsm, false, VLSM_ACTIVE);
        const struct sighting *answer = flitsim_expect_almp(at, after, UP, status);
        const struct sighting *flit = first_flit_of(at, after, vlsm);

        expect_after(at, answer, flitsim_expect_almp(at, after, DOWN, request));
        expect_after(at, flit, answer);
        expect_after(at, flit, flitsim_expect_almp(at, after, UP, request));
        expect_after(at, flit, flitsim_expect_almp(at, after, DOWN, status));
    }
}
