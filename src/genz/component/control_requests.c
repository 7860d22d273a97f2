/* Control Reads and Writes, as their Requester makes them. */
#include "genz/component/component.h"

static struct genz_control_request *control_of(struct genz_request *request)
{
    return CONTAINER_OF(request, struct genz_control_request, request);
}

/* The sender is its own relay, and the target of its own requests, without any table. */
static struct genz_interface *interface_for(struct genz_component *component,
                                            const struct genz_control_request *control,
                                            const struct genz_fields *fields)
{
    size_t id = control->egress;

    if (id == GENZ_NO_INTERFACE &&
        (control->gcid == GENZ_NO_GCID || flitsim_genz_is_addressee(component, fields))) {
        if (control->beyond == GENZ_NO_INTERFACE)
            return &component->loopback;
        id = control->beyond;
    }
    return id < component->config->interface_count ? &component->interfaces[id] : NULL;
}

static struct genz_interface *build(struct genz_request *request, struct genz_packet *packet)
{
    const struct genz_control_request *control = control_of(request);
    struct genz_component *component = request->component;
    struct genz_fields *fields = &packet->fields;
    uint32_t own = flitsim_genz_gcid(flitsim_genz_core(component, CORE_SID),
                                     flitsim_genz_core(component, CORE_CID0));

    fields->ocl = OCL_CONTROL;
    fields->opcode = control->write ? GENZ_OP_WRITE : GENZ_OP_READ;
    fields->vc = GENZ_CONTROL_VC;
    fields->address = control->address;
    fields->dr = control->beyond != GENZ_NO_INTERFACE;
    fields->dr_interface = fields->dr ? control->beyond : 0;
    if (control->write) {
        fields->payload_bytes = control->size_bytes;
        memcpy(packet->payload, control->data, control->size_bytes);
    } else {
        fields->rd_size = control->size_bytes % GENZ_MOST_PAYLOAD_BYTES;
    }
    packet->mgr_uuid = flitsim_genz_mgr_uuid(component);
    flitsim_genz_address(component, fields, control->gcid != GENZ_NO_GCID ? control->gcid : own);
    return interface_for(component, control, fields);
}

static void done(struct genz_request *request, const struct genz_parcel *answer, unsigned reason)
{
    struct genz_control_request *control = control_of(request);

    control->reason = (uint8_t)reason;
    if (!control->write && reason == REASON_NO_ERROR) {
        if (answer->packet.fields.payload_bytes == control->size_bytes)
            memcpy(control->data, answer->packet.payload, control->size_bytes);
        else
            control->reason = REASON_MALFORMED;
    }
    control->done(control);
}

void flitsim_genz_control_request(struct genz_component *component,
                                  struct genz_control_request *request)
{
    static const struct genz_request_type type = { .build = build,
                                                   .done = done,
                                                   .is_control = true };
    unsigned timer = request->beyond != GENZ_NO_INTERFACE ? CORE_CONTROL_DR_TO : CORE_CONTROL_TO;

    assert(request->size_bytes > 0 && request->size_bytes <= GENZ_MOST_PAYLOAD_BYTES);
    request->request.type = &type;
    request->request.timeout_ps = flitsim_genz_timer_ps(component, timer);
    request->request.ready_ps = 0;
    flitsim_genz_request(component, &request->request);
}
