/* What the actions of the Home agent's table mean in a timed system. */
#include "cxl/host/home.h"

static struct parcel *new_message(const struct transaction *transaction, unsigned event)
{
    struct parcel *parcel = flitsim_fabric_new_parcel(transaction->socket->domain->fabric);

    if (parcel != NULL)
        flitsim_encode_for_cache(&parcel->message,
                                 (struct signal){
                                     .event = (uint8_t)event,
                                     .meta = (uint8_t)flitsim_home_view(&transaction->line),
                                     .cqid = transaction->cqid,
                                     .uqid = transaction->uqid,
                                     .address = transaction->access.address,
                                 });
    return parcel;
}

static void snoop(struct transaction *transaction, unsigned event)
{
    struct socket *socket = transaction->socket;

    for (uint64_t left = transaction->line.snooped; left != 0; left &= left - 1) {
        struct parcel *parcel = new_message(transaction, event);
        if (parcel == NULL)
            return;
        socket->stats.snoops++;
        flitsim_domain_send(socket, socket->domain->caches[__builtin_ctzll(left)], parcel);
    }
}

/* The first response that the requester cannot finish without takes its journey along. */
static void respond(struct transaction *transaction, unsigned event, bool takes_journey)
{
    struct domain *domain = transaction->socket->domain;
    struct parcel *parcel = new_message(transaction, event);

    if (parcel == NULL)
        return;
    if (event == DATA) {
        memcpy(parcel->message.data, transaction->access.data, LINE_BYTES);
        flitsim_message_set(&parcel->message, H2D_DATA_POISON, transaction->access.poisoned);
    }
    if (event == DATA_ERR)
        memset(parcel->message.data, 0xFF, LINE_BYTES);
    if (takes_journey) {
        parcel->journey = transaction->journey;
        transaction->journey = &domain->fabric->no_journey;
    }
    flitsim_domain_send(transaction->socket, domain->caches[transaction->line.requester], parcel);
}

static void ask_type2(struct transaction *transaction, unsigned event)
{
    const struct mem_service *service = flitsim_mem_service(event);
    struct access *access = &transaction->access;
    const struct host *host = transaction->socket->host;
    struct parcel *parcel = new_message(transaction, event);
    uint64_t ready_ps = flitsim_now(host->sim) + host->config.latency_ps;

    if (parcel == NULL)
        return;
    if (service->writes) {
        memcpy(parcel->message.data, access->data, LINE_BYTES);
        flitsim_message_set(&parcel->message, M2S_RWD_POISON, access->poisoned);
    }
    if (service->writes && access->mask != WHOLE_LINE) {
        flitsim_message_set(&parcel->message, M2S_OPCODE, MEM_WR_PTL);
        parcel->message.transfer = TRANSFER_ENABLES;
        parcel->message.byte_enables = access->mask;
    }
    transaction->owes_ndr = true;
    transaction->owes_drs = service->reads;
    access->result = ACCESS_DONE;
    flitsim_journey_begin(&access->journey, flitsim_now(host->sim));
    parcel->journey = &access->journey;
    flitsim_journey_mark(parcel->journey, STAGE_HOST, ready_ps);
    flitsim_port_send(transaction->range->type2->port, parcel, ready_ps);
}

/* A memory without a cache has nothing to give up, so only reads and writes go to it. */
static void ask_plain_memory(struct transaction *transaction, unsigned event)
{
    const struct mem_service *service = flitsim_mem_service(event);
    struct access *access = &transaction->access;
    struct host *host = transaction->socket->host;

    transaction->memory_event = service->reply;
    transaction->answered_at_once = !service->reads && !service->writes;
    if (transaction->answered_at_once)
        return;
    access->write = service->writes;
    flitsim_journey_begin(&access->journey, flitsim_now(host->sim));
    flitsim_host_submit_alone(host, access);
}

/* A memory that has missed a write must give nobody the line, until all of it has been written. */
RARELY_RUN static bool is_out_of_reach(const struct transaction *transaction, unsigned event)
{
    const struct attachment *type2 = transaction->range->type2;
    bool cures = flitsim_mem_service(event)->writes && transaction->access.mask == WHOLE_LINE;

    return (type2 != NULL && type2->link_is_down) || (flitsim_home_is_lost(transaction) && !cures);
}

void flitsim_home_ask_memory(struct transaction *transaction, unsigned event)
{
    const struct attachment *type2 = transaction->range->type2;

    if (flitsim_is_forward(event)) {
        respond(transaction, event, true);
    } else if ((UNLIKELY(transaction->socket->domain->wary) &&
                is_out_of_reach(transaction, event)) ||
               UNLIKELY(type2 != NULL && type2->memory_closed)) {
        flitsim_journey_begin(&transaction->access.journey,
                              flitsim_now(transaction->socket->host->sim));
        flitsim_home_fail_access(transaction);
    } else if (type2 != NULL) {
        ask_type2(transaction, event);
    } else {
        ask_plain_memory(transaction, event);
    }
}

/* Data from the memory is in place already. */
static void take_data(struct access *access, const struct message *incoming)
{
    if (incoming == NULL) {
        access->poisoned = access->result == ACCESS_POISONED;
        return;
    }
    access->poisoned = flitsim_message_get(incoming, D2H_DATA_POISON);
    memcpy(access->data, incoming->data, LINE_BYTES);
    access->mask = incoming->transfer == TRANSFER_LINE ? WHOLE_LINE : incoming->byte_enables;
}

static uint64_t caches_for(const struct transaction *transaction)
{
    const struct attachment *owner = transaction->range->type2;

    return transaction->socket->domain->active_caches &
           ~(owner != NULL ? UINT64_C(1) << owner->number : 0);
}

void flitsim_home_run_row(struct transaction *transaction, const struct row *row, unsigned sender,
                          const struct message *incoming)
{
    for (const struct action *action = row->actions; action->kind != 0; action++) {
        flitsim_home_act(&transaction->line, *action, sender,
                         action->kind == ASSUME_ALL ? caches_for(transaction) : 0);
        switch (action->kind) {
        case SNOOP:
            snoop(transaction, action->argument);
            break;
        case TAKE_DATA:
            take_data(&transaction->access, incoming);
            break;
        case RESPOND:
        case SEND_DATA:
            respond(transaction, action->argument, action[1].kind != SEND_DATA);
            break;
        case ASK_MEMORY:
            flitsim_home_ask_memory(transaction, action->argument);
            break;
        case ADD_SHARER:
            transaction->granted = GRANTED_TO_SHARE;
            break;
        case ADD_OWNER:
            transaction->granted = GRANTED_TO_OWNER + transaction->line.requester;
            break;
        default:
            break;
        }
    }
    flitsim_home_advance(&transaction->line, row);
}
