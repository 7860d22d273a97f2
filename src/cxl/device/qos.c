#include "cxl/device/qos.h"

#define WHOLE_FRACTION 256U

void flitsim_qos_init(struct qos *qos, const struct qos_config *config, unsigned ld_count)
{
    *qos = (struct qos){
        .config = *config,
        .control = { .watches_egress = ld_count == 0,
                     .moderate_percent = 10,
                     .severe_percent = 25,
                     .sample_ns = 8,
                     .collection_ns = 64 },
        .ld_count = ld_count,
    };
}

void flitsim_qos_forget(struct qos *qos)
{
    memset(qos->use, 0, sizeof(qos->use));
    memset(qos->responses, 0, sizeof(qos->responses));
}

/* The whole device */

static enum dev_load internal_load(const struct qos_config *config, uint64_t requests)
{
    if (requests >= config->severe_requests)
        return LOAD_SEVERE;
    if (requests >= config->moderate_requests)
        return LOAD_MODERATE;
    return requests >= config->optimal_requests ? LOAD_OPTIMAL : LOAD_LIGHT;
}

/* The samples since it was last asked all take the state that holds now. */
unsigned flitsim_qos_backpressure(struct qos *qos, struct qos_moment moment)
{
    const struct qos_control *control = &qos->control;

    if (!control->watches_egress || control->sample_ns == 0)
        return 0;

    uint64_t sample = moment.now_ps / (control->sample_ns * NS);

    for (uint64_t back = min_u64(sample - qos->sample, EGRESS_SAMPLES); back-- > 0;) {
        bool *was_blocked = &qos->was_blocked[(sample - back) % EGRESS_SAMPLES];

        qos->blocked_percent += (unsigned)moment.is_blocked - *was_blocked;
        *was_blocked = moment.is_blocked;
    }
    qos->sample = sample;
    return qos->blocked_percent;
}

static enum dev_load egress_load(struct qos *qos, struct qos_moment moment)
{
    unsigned percent = flitsim_qos_backpressure(qos, moment);

    if (percent >= qos->control.severe_percent)
        return LOAD_SEVERE;
    return percent >= qos->control.moderate_percent ? LOAD_MODERATE : LOAD_LIGHT;
}

/* Its logical devices */

static void count_response(struct qos *qos, unsigned ld, uint64_t now_ps)
{
    uint64_t span_ps = qos->control.collection_ns * NS;
    uint64_t interval = span_ps != 0 ? now_ps / span_ps : qos->interval + QOS_INTERVALS;

    for (uint64_t back = min_u64(interval - qos->interval, QOS_INTERVALS); back-- > 0;) {
        uint32_t *expired = qos->responses[(interval - back) % QOS_INTERVALS];

        for (unsigned each = 0; each < MOST_LDS; each++) {
            qos->use[each] -= expired[each];
            expired[each] = 0;
        }
    }
    qos->interval = interval;
    qos->responses[interval % QOS_INTERVALS][ld]++;
}

/* Those that are over their shares divide what the others leave, in proportion to those shares. */
static bool is_over_share(const struct qos *qos, unsigned ld)
{
    const uint8_t *shares = qos->control.shares;
    uint64_t total = 0;
    uint64_t claimed = 0;
    uint64_t surplus = 0;

    for (unsigned each = 0; each < qos->ld_count; each++)
        total += qos->use[each];
    for (unsigned each = 0; each < qos->ld_count; each++) {
        uint64_t use = (uint64_t)qos->use[each] * WHOLE_FRACTION;

        if (use > shares[each] * total)
            claimed += shares[each] * total;
        else
            surplus += shares[each] * total - use;
    }

    uint64_t own = shares[ld] * total;
    uint64_t use = (uint64_t)qos->use[ld] * WHOLE_FRACTION;

    return use > own && (own == 0 || use * claimed > own * (claimed + surplus));
}

/* Table 28 */
static enum dev_load load_for(const struct qos *qos, unsigned ld, enum dev_load load)
{
    const struct qos_control *control = &qos->control;
    bool is_over_limit = control->basis != 0 && (uint64_t)qos->use[ld] * WHOLE_FRACTION >
                                                    (uint64_t)control->limits[ld] * control->basis;

    if (load >= LOAD_MODERATE && !is_over_share(qos, ld))
        load--;
    return is_over_limit && load < LOAD_MODERATE ? LOAD_MODERATE : load;
}

enum dev_load flitsim_qos_note_response(struct qos *qos, unsigned ld, struct qos_moment moment)
{
    enum dev_load load = (enum dev_load)max_u64(internal_load(&qos->config, moment.requests),
                                                egress_load(qos, moment));

    if (qos->ld_count > 0) {
        count_response(qos, ld, moment.now_ps);
        load = load_for(qos, ld, load);
    } else {
        flitsim_qos_drop_request(qos, ld);
    }
    qos->reported[load]++;
    return load;
}
