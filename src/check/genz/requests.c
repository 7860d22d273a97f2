/* Requests, their answers, and their retries.
 *
 * A request that comes again may be a new one, or may follow a time-out. So a retry is judged only
 * where its FPS field shows what it is. */
#include "check/genz/internal.h"
#include "genz/wire/opcodes.h"

/* The shortest that a component's timers can be set to. */
#define LEAST_TIMEOUT_PS US

/* Over four times what the Deadlines at reset allow a request and its answer. */
#define LONGEST_LIFE_PS (10 * MS)

static uint64_t key_of(const struct genz_side *requester, const struct genz_fields *fields,
                       bool is_request)
{
    uint64_t source = flitsim_genz_gcid(fields->ssid, fields->scid);
    uint64_t destination = flitsim_genz_gcid(fields->dsid, fields->dcid);
    uint64_t pair = is_request ? source << 32 | destination : destination << 32 | source;

    return flitsim_mix(requester->key ^ pair) + fields->tag;
}

static uint16_t size_of(const struct genz_fields *request)
{
    return flitsim_genz_format(request) == GENZ_CONTROL_READ
               ? flitsim_genz_control_read_bytes(request)
               : (uint16_t)flitsim_genz_access_bytes(request);
}

static bool is_muddled(const struct genz_exchange *exchange, const struct record *record)
{
    return exchange->muddled_until_ps != 0 &&
           (record->at_ps == NEVER || record->at_ps <= exchange->muddled_until_ps);
}

/* Requests */

struct retry_case {
    const struct genz_seen *seen;
    const struct genz_exchange *exchange;
};

static void blame_retry(void *context, enum genz_misconduct what, const char *deed)
{
    static const enum genz_rule broken[] = { [RETRY_TOO_SOON] = GENZ_RULE_RNR_INTERVAL,
                                             [RETRY_IN_WRONG_EPOCH] = GENZ_RULE_RNR_EPOCH,
                                             [RETRY_IN_VAIN] = GENZ_RULE_RETRY };
    const struct retry_case *retry = context;

    if (what != RETRY_TOO_SOON ||
        (flitsim_has_time(retry->seen->record) && retry->exchange->told.at_ps != 0))
        flitsim_genz_blame(retry->seen,
                           GENZ_BREACH(broken[what], retry->seen->record,
                                       { retry->exchange->request, "the copy before" },
                                       { retry->exchange->answer, "its answer" }),
                           deed);
}

static bool is_before_any_timeout(const struct genz_exchange *exchange, const struct record *record)
{
    return flitsim_has_time(record) && exchange->sent_ps != 0 &&
           record->at_ps - exchange->sent_ps < LEAST_TIMEOUT_PS;
}

/* A new epoch proves that the requester has had the RNR NAK. */
static void check_retry(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    const struct genz_fields *fields = &seen->packet->fields;
    bool is_heard = flitsim_genz_is_rnr(exchange->told.reason)
                        ? fields->fps != exchange->fps
                        : is_before_any_timeout(exchange, seen->record);

    if (is_heard && !exchange->has_repeated && !is_muddled(exchange, seen->record))
        flitsim_genz_judge_retry(&(struct genz_judge){ seen->conventions, seen->record->at_ps,
                                                       blame_retry,
                                                       &(struct retry_case){ seen, exchange } },
                                 fields, exchange->told);
}

static void check_reuse(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    const struct genz_fields *fields = &seen->packet->fields;

    if (seen->sender->is_origin && !fields->dr && exchange->format != GENZ_OPAQUE &&
        exchange->generation == seen->fabric->generation &&
        is_before_any_timeout(exchange, seen->record))
        flitsim_genz_blame(
            seen,
            GENZ_BREACH(GENZ_RULE_TAG, seen->record, { exchange->request, "the open request" }),
            "sent a request with the Tag of another that is still open");
}

/* Holds a request to the one before with its Tag. Returns whether they may be copies of one. */
static bool follow(const struct genz_seen *seen, struct genz_exchange *exchange)
{
    const struct genz_fields *fields = &seen->packet->fields;
    const struct record *record = seen->record;
    bool is_alike = exchange->ocl == fields->ocl && exchange->opcode == fields->opcode &&
                    exchange->address == fields->address && exchange->size_bytes == size_of(fields);

    if (exchange->answer == NO_RECORD) {
        if (!is_alike)
            check_reuse(seen, exchange);
        exchange->muddled_until_ps =
            record->at_ps == NEVER ? NEVER : record->at_ps + LONGEST_LIFE_PS;
        return is_alike;
    }
    if (!is_alike || exchange->told.reason == REASON_NO_ERROR)
        return false;
    if (seen->has_conventions && seen->sender->is_origin && exchange->format != GENZ_OPAQUE &&
        fields->fps != seen->conventions->fps_codes[SCREEN_NONE])
        check_retry(seen, exchange);
    else if (flitsim_genz_is_rnr(exchange->told.reason))
        GENZ_OMIT(seen, GENZ_OMIT_RETRIES);
    return true;
}

void flitsim_genz_check_request(const struct genz_seen *seen)
{
    const struct genz_fields *fields = &seen->packet->fields;
    struct genz_fabric_rules *fabric = seen->fabric;

    if (flitsim_genz_is_judged_elsewhere(seen, seen->sender, fields->scid))
        return;
    fabric->lacks_requests |= flitsim_ledger_make_room(&fabric->requests);

    struct genz_exchange *exchange =
        flitsim_ledger_enter(&fabric->requests, seen->link, key_of(seen->sender, fields, true));

    if (exchange == NULL)
        return;

    bool is_copy = exchange->request != NO_RECORD && follow(seen, exchange);

    *exchange = (struct genz_exchange){
        .request = seen->record->number,
        .sent_ps = seen->record->at_ps,
        .address = fields->address,
        .generation = fabric->generation,
        .muddled_until_ps = exchange->muddled_until_ps,
        .unanswered = exchange->unanswered + 1,
        .size_bytes = size_of(fields),
        .ocl = fields->ocl,
        .opcode = fields->opcode,
        .fps = fields->fps,
        .format = (uint8_t)flitsim_genz_format(fields),
        .has_repeated = is_copy && (exchange->has_repeated || exchange->fps == fields->fps),
    };
    if (fields->un)
        exchange->answer = exchange->request; /* it wants none */
    if (fields->ocl != OCL_CONTROL)
        flitsim_genz_begin_access(seen, exchange);
}

/* Answers */

/* NULL if it suits the request. */
static const char *fault_of(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    const struct genz_fields *fields = &seen->packet->fields;
    enum genz_format format = flitsim_genz_format(fields);
    bool is_read = exchange->format == GENZ_READ || exchange->format == GENZ_CONTROL_READ;
    bool succeeds =
        format == GENZ_ACK && seen->conventions->reason_classes[fields->reason] == CLASS_NO_ERROR;

    if (exchange->format == GENZ_OPAQUE)
        return succeeds && exchange->ocl <= OCL_CONTROL &&
                       flitsim_genz_kind_name(exchange->ocl, exchange->opcode) == NULL
                   ? "acknowledged a request with an unassigned OpCode as done"
                   : NULL;
    if (format != GENZ_READ_RESPONSE)
        return is_read && succeeds ? "acknowledged a read as done, without its data" : NULL;
    if (!is_read)
        return "sent a Read Response to a write";
    return fields->reason == REASON_NO_ERROR && fields->payload_bytes != exchange->size_bytes &&
                   exchange->size_bytes != 0 && exchange->size_bytes <= GENZ_MOST_PAYLOAD_BYTES
               ? "sent a Read Response with another amount of data than was asked for"
               : NULL;
}

static void take_stray(const struct genz_seen *seen, const struct genz_exchange *exchange)
{
    seen->fabric->generation++; /* its request may have been a write */
    if (!seen->receiver->is_origin || seen->fabric->lacks_requests) {
        GENZ_OMIT(seen, GENZ_OMIT_RESPONSES);
        return;
    }
    flitsim_genz_blame(
        seen,
        GENZ_BREACH(
            GENZ_RULE_RESPONSE, seen->record,
            { exchange != NULL ? exchange->request : NO_RECORD, "the last request with that Tag" },
            { exchange != NULL ? exchange->answer : NO_RECORD, "its answer" }),
        "sent a response to no open request");
}

void flitsim_genz_check_answer(const struct genz_seen *seen)
{
    const struct genz_fields *fields = &seen->packet->fields;

    if (flitsim_genz_is_judged_elsewhere(seen, seen->receiver, fields->dcid))
        return;

    struct genz_exchange *exchange =
        flitsim_ledger_find(&seen->fabric->requests, key_of(seen->receiver, fields, false));

    if (UNLIKELY(exchange == NULL || exchange->unanswered == 0)) {
        take_stray(seen, exchange);
        return;
    }

    /* After a time-out, another request with that Tag may have gone another way. */
    const char *fault = fault_of(seen, exchange);
    bool may_be_another = fault != NULL && !seen->receiver->is_origin &&
                          !is_before_any_timeout(exchange, seen->record);

    if (UNLIKELY(may_be_another || is_muddled(exchange, seen->record) ||
                 exchange->answer != NO_RECORD))
        GENZ_OMIT(seen, GENZ_OMIT_RESPONSES);
    else if (UNLIKELY(fault != NULL))
        flitsim_genz_blame(
            seen,
            GENZ_BREACH(GENZ_RULE_RESPONSE, seen->record, { exchange->request, "the request" }),
            fault);
    else if (exchange->ocl == OCL_CORE64)
        flitsim_genz_end_access(seen, exchange);
    exchange->unanswered--;
    exchange->answer = seen->record->number;
    exchange->told = (struct genz_answer){ seen->record->at_ps, fields->reason, fields->rnr_qd };
}
