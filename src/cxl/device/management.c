#include "cxl/device/management.h"

#include "cxl/io/mctp.h"

#define MOST_SAMPLE_NS 15U

struct management {
    struct mctp_end end;
    struct mld *mld;      /* either this */
    struct type3 *device; /* or this */
};

/* Capacity */

static enum return_code get_ld_info(void *part, struct fm_call *call)
{
    const struct mld *mld = part;

    flitsim_payload_set(call->out, LD_INFO_SIZE, mld->config.capacity_bytes);
    flitsim_payload_set(call->out, LD_INFO_COUNT, flitsim_mld_count(mld));
    flitsim_payload_set(call->out, LD_INFO_TELEMETRY,
                        mld->queue.qos != NULL ? TELEMETRY_OF_EGRESS : 0);
    call->out_bytes = LD_INFO_BYTES;
    return RETURN_SUCCESS;
}

static enum return_code get_allocations(void *part, struct fm_call *call)
{
    const struct mld *mld = part;

    flitsim_payload_set(call->out, FM_LIST_COUNT, flitsim_mld_count(mld));
    call->out_bytes = FM_LIST_ENTRIES_AT;
    for (unsigned ld = 0; ld < flitsim_mld_count(mld); ld++, call->out_bytes += ALLOCATION_BYTES)
        flitsim_payload_set(call->out + call->out_bytes, ALLOCATION_RANGE1,
                            mld->queue.devices[ld]->config.capacity_bytes / CAPACITY_UNIT_BYTES);
    return RETURN_SUCCESS;
}

/* Those after the list keep what they have. There is no second range. */
static enum return_code set_allocations(void *part, struct fm_call *call)
{
    struct mld *mld = part;
    size_t count = flitsim_payload_get(call->in, FM_LIST_COUNT);
    uint64_t sizes_bytes[MOST_LDS] = { 0 };

    if (call->in_bytes != FM_LIST_ENTRIES_AT + count * ALLOCATION_BYTES)
        return RETURN_INVALID_LENGTH;
    if (count > flitsim_mld_count(mld))
        return RETURN_INVALID_INPUT;
    for (size_t ld = 0; ld < flitsim_mld_count(mld); ld++)
        sizes_bytes[ld] = mld->queue.devices[ld]->config.capacity_bytes;
    for (size_t ld = 0; ld < count; ld++) {
        const uint8_t *entry = call->in + FM_LIST_ENTRIES_AT + ld * ALLOCATION_BYTES;
        uint64_t units = flitsim_payload_get(entry, ALLOCATION_RANGE1);

        if (units > mld->config.capacity_bytes / CAPACITY_UNIT_BYTES ||
            flitsim_payload_get(entry, ALLOCATION_RANGE2) != 0)
            return RETURN_INVALID_INPUT;
        sizes_bytes[ld] = units * CAPACITY_UNIT_BYTES;
    }

    enum return_code code = flitsim_mld_allocate(mld, sizes_bytes);

    return code == RETURN_SUCCESS ? get_allocations(mld, call) : code;
}

/* Quality of service */

static struct qos_control *control_of(void *mld)
{
    return &((struct mld *)mld)->queue.qos->control;
}

static enum return_code get_control(void *part, struct fm_call *call)
{
    const struct qos_control *control = control_of(part);

    flitsim_payload_set(call->out, QOS_TELEMETRY,
                        control->watches_egress ? TELEMETRY_OF_EGRESS : 0);
    flitsim_payload_set(call->out, QOS_MODERATE_PERCENT, control->moderate_percent);
    flitsim_payload_set(call->out, QOS_SEVERE_PERCENT, control->severe_percent);
    flitsim_payload_set(call->out, QOS_SAMPLE_NS, control->sample_ns);
    flitsim_payload_set(call->out, QOS_BASIS, control->basis);
    flitsim_payload_set(call->out, QOS_COLLECTION_NS, control->collection_ns);
    call->out_bytes = QOS_CONTROL_BYTES;
    return RETURN_SUCCESS;
}

static enum return_code set_control(void *part, struct fm_call *call)
{
    struct qos_control *control = control_of(part);
    uint8_t moderate = (uint8_t)flitsim_payload_get(call->in, QOS_MODERATE_PERCENT);
    uint8_t severe = (uint8_t)flitsim_payload_get(call->in, QOS_SEVERE_PERCENT);
    uint8_t sample_ns = (uint8_t)flitsim_payload_get(call->in, QOS_SAMPLE_NS);

    if (moderate == 0 || moderate > 100 || severe == 0 || severe > 100 ||
        sample_ns > MOST_SAMPLE_NS)
        return RETURN_INVALID_INPUT;
    control->watches_egress = flitsim_payload_get(call->in, QOS_TELEMETRY) & TELEMETRY_OF_EGRESS;
    control->moderate_percent = moderate;
    control->severe_percent = severe;
    control->sample_ns = sample_ns;
    control->basis = (uint16_t)flitsim_payload_get(call->in, QOS_BASIS);
    control->collection_ns = (uint8_t)flitsim_payload_get(call->in, QOS_COLLECTION_NS);
    return get_control(part, call);
}

static enum return_code get_status(void *part, struct fm_call *call)
{
    const struct type3_queue *queue = &((const struct mld *)part)->queue;

    flitsim_payload_set(call->out, QOS_BACKPRESSURE_PERCENT,
                        flitsim_qos_backpressure(queue->qos, flitsim_type3_moment(queue)));
    call->out_bytes = QOS_STATUS_BYTES;
    return RETURN_SUCCESS;
}

/* Sets them if there is any input. */
static enum return_code exchange_fractions(const struct mld *mld, struct fm_call *call,
                                           uint8_t fractions[MOST_LDS])
{
    if (call->in_bytes != 0 && call->in_bytes != flitsim_mld_count(mld))
        return RETURN_INVALID_LENGTH;
    memcpy(fractions, call->in, call->in_bytes);
    call->out_bytes = flitsim_mld_count(mld);
    memcpy(call->out, fractions, call->out_bytes);
    return RETURN_SUCCESS;
}

static enum return_code exchange_shares(void *part, struct fm_call *call)
{
    return exchange_fractions(part, call, control_of(part)->shares);
}

static enum return_code exchange_limits(void *part, struct fm_call *call)
{
    return exchange_fractions(part, call, control_of(part)->limits);
}

/* A device without telemetry has only the last three. */
/* clang-format off */
static const struct fm_command commands[] = {
    { FM_GET_QOS_CONTROL,    get_control,     0,                 0 },
    { FM_SET_QOS_CONTROL,    set_control,     QOS_CONTROL_BYTES, QOS_CONTROL_BYTES },
    { FM_GET_QOS_STATUS,     get_status,      0,                 0 },
    { FM_GET_QOS_SHARES,     exchange_shares, 0,                 0 },
    { FM_SET_QOS_SHARES,     exchange_shares, 1,                 MOST_LDS },
    { FM_GET_QOS_LIMITS,     exchange_limits, 0,                 0 },
    { FM_SET_QOS_LIMITS,     exchange_limits, 1,                 MOST_LDS },
    { FM_GET_LD_INFO,        get_ld_info,     0,                 0 },
    { FM_GET_LD_ALLOCATIONS, get_allocations, 0,                 0 },
    { FM_SET_LD_ALLOCATIONS, set_allocations, FM_LIST_ENTRIES_AT,   FM_MOST_PAYLOAD_BYTES },
    { 0 },
};
/* clang-format on */

#define WITHOUT_TELEMETRY (COUNT_OF(commands) - 4)

/* Serving */

/* Turns a request into its response. */
static void run_in_mailbox(struct mailbox *mailbox, struct fm_message *message)
{
    size_t size_bytes = flitsim_fm_payload_bytes(message);
    uint16_t code = mailbox->run(mailbox, (uint16_t)flitsim_fm_get(message, FM_OPCODE),
                                 message->payload, &size_bytes);

    flitsim_fm_answer(message, message->header, code, size_bytes);
}

static void tunnel(const struct mld *mld, const struct fm_message *request,
                   struct fm_message *response)
{
    enum return_code code = flitsim_fm_open_tunnel(response, request);

    if (code == RETURN_SUCCESS &&
        flitsim_payload_get(request->payload, TUNNEL_TARGET) >= flitsim_mld_count(mld))
        code = RETURN_INVALID_INPUT;
    if (code != RETURN_SUCCESS) {
        flitsim_fm_answer(response, request->header, (uint16_t)code, 0);
        return;
    }
    run_in_mailbox(
        mld->queue.devices[flitsim_payload_get(request->payload, TUNNEL_TARGET)]->mailbox,
        response);
    flitsim_fm_wrap_response(response, request->header);
}

static void serve(struct mctp_end *end, struct fm_message *request)
{
    const struct management *management = CONTAINER_OF(end, struct management, end);
    struct mld *mld = management->mld;
    struct fm_message response;

    if (!flitsim_fm_wants_answer(request))
        return;
    if (mld == NULL)
        run_in_mailbox(management->device->mailbox, request);
    else if (flitsim_fm_get(request, FM_OPCODE) == FM_TUNNEL)
        tunnel(mld, request, &response);
    else
        flitsim_fm_serve(commands + (mld->queue.qos != NULL ? 0 : WITHOUT_TELEMETRY), mld, request,
                         &response);
    flitsim_mctp_send(end, mld != NULL ? &response : request,
                      flitsim_now(end->transactor->sim) + MAILBOX_COMMAND_PS);
}

static bool manage(struct management what, struct transactor *transactor)
{
    struct management *management = ARENA_NEW(&transactor->sim->arena, struct management);

    if (management == NULL)
        return false;
    *management = what;
    flitsim_mctp_init(&management->end, transactor, serve);
    return true;
}

bool flitsim_manage_mld(struct mld *mld)
{
    return manage((struct management){ .mld = mld }, mld->transactors[flitsim_mld_count(mld)]);
}

bool flitsim_manage_type3(struct type3 *device, struct transactor *transactor)
{
    return manage((struct management){ .device = device }, transactor);
}
