/* A memory device's QoS telemetry: the DevLoad that each of its responses reports (CXL 2.0 section
 * 3.3.2). It sets no timer, and catches up with time whenever it is asked.
 *
 * Not modelled: temporary throughput reduction, and more than one QoS class. */
#ifndef FLITSIM_CXL_DEVICE_QOS_H
#define FLITSIM_CXL_DEVICE_QOS_H

#include "cxl/device/config.h"
#include "cxl/wire/message.h"

#define QOS_INTERVALS 16U
#define EGRESS_SAMPLES 100U

/* What a fabric manager may set. Fractions count 1/256. */
struct qos_control {
    bool watches_egress;
    uint8_t moderate_percent;
    uint8_t severe_percent;
    uint8_t sample_ns;     /* 0 takes none */
    uint8_t collection_ns; /* 0 keeps no history */
    uint16_t basis;        /* of the limits; 0 for none */
    uint8_t shares[MOST_LDS];
    uint8_t limits[MOST_LDS];
};

struct qos {
    struct qos_config config;
    struct qos_control control;
    unsigned ld_count; /* 0 in a device that is not multi-logical */

    /* By logical device: its open requests and recent responses together; and the latter. */
    uint32_t use[MOST_LDS];
    uint32_t responses[QOS_INTERVALS][MOST_LDS];
    uint64_t interval; /* the latest that has begun */

    bool was_blocked[EGRESS_SAMPLES];
    unsigned blocked_percent;
    uint64_t sample; /* the latest that was taken */

    uint64_t reported[LOAD_SEVERE + 1];
};

/* What the device looks like as it responds, or is asked. */
struct qos_moment {
    uint64_t now_ps;
    uint64_t requests; /* that it holds */
    bool is_blocked;   /* it has a response to send, and no credit */
};

void flitsim_qos_init(struct qos *qos, const struct qos_config *config, unsigned ld_count);

static inline void flitsim_qos_note_request(struct qos *qos, unsigned ld)
{
    qos->use[ld]++;
}

/* That request gets no response. */
static inline void flitsim_qos_drop_request(struct qos *qos, unsigned ld)
{
    qos->use[ld]--;
}

/* Nor does any other that is open. */
void flitsim_qos_forget(struct qos *qos);

/* In how many of the latest EGRESS_SAMPLES it was blocked. */
unsigned flitsim_qos_backpressure(struct qos *qos, struct qos_moment moment);

enum dev_load flitsim_qos_note_response(struct qos *qos, unsigned ld, struct qos_moment moment);

#endif
