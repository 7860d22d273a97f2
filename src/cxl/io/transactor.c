/* What arrives at a transactor, in PCIe's order; and the answers to it. */
#include "cxl/io/transactor.h"

#include "cxl/wire/atomic_op.h"

const struct io_settings flitsim_io_defaults = {
    .relaxed_ordering = true,
    .no_snoop = true,
    .tag_bits = 5,
    .max_payload_bytes = 128,
    .max_read_bytes = 512,
    .timeout_ps = 50 * MS, /* the most that PCIe's default range allows */
};

void flitsim_io_error(const struct transactor *transactor, enum io_error error,
                      const struct tlp_header *header)
{
    if (transactor->owner.error != NULL)
        transactor->owner.error(transactor->owner.registers, error, header);
}

/* Answering */

void flitsim_io_post(struct transactor *transactor, struct io_parcel *parcel, uint64_t ready_ps)
{
    flitsim_tlp_set(&parcel->tlp.header, TLP_REQUESTER, transactor->settings.id);
    parcel->tlp.prefix = transactor->prefix;
    if (flitsim_io_is_active(transactor))
        flitsim_io_send(transactor->port, parcel, ready_ps);
    else
        flitsim_io_settle(transactor->port, parcel, false);
}

void flitsim_io_answer(struct transactor *transactor, struct io_parcel *request,
                       enum completion_status status, const uint8_t *data, uint64_t ready_ps)
{
    struct io_port *port = transactor->port;
    const struct tlp_header *header = &request->tlp.header;
    size_t size_bytes = data != NULL ? flitsim_tlp_length_bytes(header) : 0;
    struct io_parcel *answer =
        flitsim_io_is_stale(port, request)
            ? NULL
            : flitsim_io_parcel_new(port, flitsim_tlp_completion(header, status, 0, size_bytes));

    if (answer != NULL) {
        if (data != NULL)
            memcpy(answer->tlp.payload, data, size_bytes);
        answer->journey = request->journey;
        flitsim_journey_mark(&answer->journey, flitsim_io_stage(transactor), ready_ps);
        flitsim_io_post(transactor, answer, ready_ps);
    }
    flitsim_io_release(port, request);
}

void flitsim_io_refuse(struct transactor *transactor, struct io_parcel *parcel)
{
    flitsim_io_error(transactor, IO_UNSUPPORTED_REQUEST, &parcel->tlp.header);
    if (flitsim_tlp_class(&parcel->tlp.header) == NON_POSTED)
        flitsim_io_answer(transactor, parcel, CPL_UNSUPPORTED, NULL, flitsim_now(transactor->sim));
    else
        flitsim_io_release(transactor->port, parcel);
}

/* Receiving */

/* Sets the parcel's `offset`, since a reset may move the range while a write is held. */
static bool is_for_memory(const struct transactor *transactor, struct io_parcel *parcel)
{
    const struct tlp_header *header = &parcel->tlp.header;
    enum tlp_opcode kind = flitsim_tlp_kind(header);

    parcel->offset = flitsim_tlp_address(header) - transactor->settings.memory_base;
    return transactor->memory != NULL &&
           (kind == TLP_MRD || kind == TLP_MWR || flitsim_is_atomic_op(header)) &&
           flitsim_tlp_get(header, TLP_AT) != AT_TRANSLATION_REQUEST &&
           parcel->offset < transactor->settings.memory_bytes;
}

/* A vendor message of type 1 that nothing takes is dropped without an error. */
static void serve(struct transactor *transactor, struct io_parcel *parcel)
{
    const struct tlp_header *header = &parcel->tlp.header;

    if (flitsim_tlp_class(header) == COMPLETION) {
        flitsim_io_take_completion(transactor, parcel);
        return;
    }
    if (flitsim_tlp_class(header) == NON_POSTED && is_for_memory(transactor, parcel) &&
        transactor->memory->take(transactor->memory, parcel))
        return;
    for (struct io_service *service = transactor->services; service != NULL;
         service = service->next)
        if (service->take != NULL && service->take(service, parcel))
            return;
    if (flitsim_tlp_form(header) == FORM_MESSAGE &&
        flitsim_tlp_get(header, TLP_CODE) == MSG_VENDOR_1)
        flitsim_io_release(transactor->port, parcel);
    else
        flitsim_io_refuse(transactor, parcel);
}

/* A parcel's `serial` is the number of writes that it waits for. The memory itself keeps its writes
 * in order, so those wait only for other posted requests. */
#define MEMORY_WRITE UINT64_MAX

static bool must_wait(const struct transactor *transactor, const struct io_parcel *parcel)
{
    return parcel->serial != MEMORY_WRITE && parcel->serial > transactor->writes_done;
}

static void pass_on(struct transactor *transactor, struct io_parcel *parcel)
{
    flitsim_journey_mark(&parcel->journey, STAGE_ORDER_WAIT, flitsim_now(transactor->sim));
    if (parcel->serial == MEMORY_WRITE)
        (void)transactor->memory->take(transactor->memory, parcel);
    else
        serve(transactor, parcel);
}

void flitsim_io_write_done(struct transactor *transactor)
{
    transactor->writes_done++;
    while (!flitsim_fifo_empty(&transactor->held) &&
           !must_wait(transactor, FIFO_HEAD(&transactor->held, struct io_parcel))) {
        struct io_parcel *parcel = FIFO_POP(&transactor->held, struct io_parcel);

        transactor->held_posted -= flitsim_tlp_class(&parcel->tlp.header) == POSTED;
        if (parcel->serial != MEMORY_WRITE && flitsim_io_is_stale(transactor->port, parcel))
            flitsim_io_release(transactor->port, parcel);
        else
            pass_on(transactor, parcel);
    }
}

static bool may_pass_writes(const struct transactor *transactor, const struct tlp_header *header)
{
    struct tlp_header write = *header;

    flitsim_tlp_set(&write, TLP_OPCODE, TLP_MWR);
    return flitsim_may_pass(transactor->port->order, header, &write);
}

void flitsim_io_deliver(struct transactor *transactor, struct io_parcel *parcel)
{
    const struct tlp_header *header = &parcel->tlp.header;
    bool posted = flitsim_tlp_class(header) == POSTED;

    if (flitsim_tlp_payload_bytes(header) > transactor->settings.max_payload_bytes) {
        flitsim_io_error(transactor, IO_MALFORMED_TLP, header);
        if (flitsim_tlp_class(header) == COMPLETION)
            flitsim_io_drop_completion(transactor, header);
        flitsim_io_release(transactor->port, parcel);
        return;
    }
    if (posted && is_for_memory(transactor, parcel)) {
        parcel->serial = MEMORY_WRITE;
        transactor->writes_arrived++;
    } else if (may_pass_writes(transactor, header)) {
        serve(transactor, parcel);
        return;
    } else {
        parcel->serial = transactor->writes_arrived;
    }
    if (!must_wait(transactor, parcel) && transactor->held_posted == 0) {
        pass_on(transactor, parcel);
        return;
    }
    transactor->held_posted += posted;
    flitsim_fifo_push(&transactor->held, &parcel->node);
}

void flitsim_io_tell(struct transactor *transactor, bool active)
{
    if (!active)
        flitsim_io_abandon_requests(transactor);
    for (struct io_service *service = transactor->services; service != NULL;
         service = service->next)
        if (service->link_changed != NULL)
            service->link_changed(service, active);
}

/* Building */

static void receive(void *part, struct io_parcel *parcel)
{
    flitsim_io_deliver(part, parcel);
}

static void link_changed(void *part, bool active)
{
    flitsim_io_tell(part, active);
}

static void pass_error_on(void *part, enum io_error error, const struct tlp_header *header)
{
    flitsim_io_error(part, error, header);
}

struct transactor *flitsim_transactor_share(struct io_port *port, uint32_t prefix)
{
    struct transactor *transactor = ARENA_NEW(&port->setup.sim->arena, struct transactor);

    if (transactor == NULL)
        return NULL;
    transactor->port = port;
    transactor->prefix = prefix;
    transactor->sim = port->setup.sim;
    transactor->settings = flitsim_io_defaults;
    transactor->timer = flitsim_timer(flitsim_io_end_requests);
    return transactor;
}

struct transactor *flitsim_transactor_new(struct io_port *port, const char *name)
{
    struct transactor *transactor = flitsim_transactor_share(port, 0);

    if (transactor != NULL)
        port->user = (struct io_user){ transactor, name, receive, link_changed, pass_error_on };
    return transactor;
}
