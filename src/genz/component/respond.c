/* A component as a Responder: how it validates and answers a request, and its Control requests. */
#include "genz/component/component.h"

static bool lacks_access_key(const struct genz_interface *ingress, const struct genz_fields *fields)
{
    return flitsim_genz_iface(ingress, IFACE_CHECK_AKEY) && fields->opclasses == GENZ_EXPLICIT &&
           fields->ocl != OCL_CONTROL &&
           !(flitsim_genz_iface(ingress, IFACE_AKEY_MASK) >> fields->akey & 1);
}

enum genz_screen flitsim_genz_screen_of(const struct genz_component *component, unsigned fps)
{
    enum genz_screen screen = SCREEN_NONE;

    while (screen < SCREEN_COUNT && component->fabric->conventions->fps_codes[screen] != fps)
        screen++;
    return screen;
}

struct genz_findings flitsim_genz_validate(const struct genz_interface *ingress,
                                           const struct genz_parcel *parcel)
{
    const struct genz_component *component = ingress->component;
    const struct genz_fields *fields = &parcel->packet.fields;
    struct genz_findings findings = { 0 };

    if (parcel->misshapen || flitsim_genz_screen_of(component, fields->fps) == SCREEN_COUNT)
        findings.reasons[VALIDATE_FORM] = REASON_MALFORMED;
    if (fields->lp || fields->ms != 0 ||
        (fields->gc && !fields->dr && !component->config->multi_subnet))
        findings.reasons[VALIDATE_SUPPORT] = REASON_UNSUPPORTED;
    if (lacks_access_key(ingress, fields))
        findings.reasons[VALIDATE_AKEY] = REASON_AKEY;
    return findings;
}

unsigned flitsim_genz_verdict(const struct genz_component *component, struct genz_findings findings)
{
    const uint8_t *order = component->fabric->conventions->validation_order;
    unsigned any = 0;

#pragma GCC unroll 8
    for (size_t i = 0; i < VALIDATION_COUNT; i++)
        any |= findings.reasons[i];
    if (LIKELY(any == REASON_NO_ERROR))
        return REASON_NO_ERROR;
    while (findings.reasons[*order] == REASON_NO_ERROR)
        order++;
    return findings.reasons[*order];
}

void flitsim_genz_turn_round(struct genz_component *component, struct genz_parcel *parcel,
                             unsigned opcode, unsigned reason)
{
    struct genz_fields *fields = &parcel->packet.fields;
    const struct genz_fields request = *fields;

    flitsim_genz_clear(fields);
    fields->opclasses = request.opclasses;
    fields->ocl = request.ocl == OCL_CONTROL ? OCL_CONTROL : OCL_CORE64;
    fields->opcode = (uint8_t)opcode;
    fields->vc = request.vc & (uint8_t)~1U;
    fields->akey = request.akey;
    fields->gc = request.gc;
    fields->dcid = request.scid;
    fields->scid = request.dcid;
    fields->dsid = request.ssid;
    fields->ssid = request.dsid;
    fields->tag = request.tag;
    fields->deadline = (uint16_t)flitsim_genz_core(component, CORE_RESPONSE_DEADLINE);
    fields->reason = (uint8_t)reason;
    parcel->misshapen = false;
    component->stats.reasons_sent[reason]++;
}

/* A Control response goes back as its request came, since a manager may not yet have written a
 * route for it, or may be mending one. */
void flitsim_genz_respond(struct genz_component *component, struct genz_interface *ingress,
                          struct genz_parcel *parcel)
{
    const struct genz_fields *fields = &parcel->packet.fields;
    bool retraces = fields->ocl == OCL_CONTROL || fields->opclasses != GENZ_EXPLICIT ||
                    (fields->gc && !component->config->multi_subnet);

    flitsim_genz_send(component, retraces ? ingress : flitsim_genz_route(component, fields, 0),
                      parcel);
}

void flitsim_genz_signal_packet(struct genz_component *component, const struct genz_fields *fields,
                                enum genz_cause cause, unsigned reason)
{
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    what.code = (uint8_t)reason;
    what.culprit = flitsim_genz_sender(component, fields);
    flitsim_genz_signal(component, &what);
}

/* Containment and a fatal media error have causes of their own, and are signalled only once. */
void flitsim_genz_signal_reason(struct genz_component *component, const struct genz_fields *fields,
                                unsigned reason)
{
    static const enum genz_cause causes[] = { CAUSE_ACCESS_VIOLATION, CAUSE_PROTOCOL_ERROR };
    const struct genz_reason *known = &flitsim_genz_reasons[reason];

    if (known->name == NULL || known->error_bit == NO_ERROR_BIT)
        return;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (flitsim_genz_causes[causes[i]].bits >> known->error_bit & 1)
            flitsim_genz_signal_packet(component, fields, causes[i], reason);
}

void flitsim_genz_refuse(struct genz_component *component, struct genz_interface *ingress,
                         struct genz_parcel *parcel, unsigned reason)
{
    flitsim_genz_signal_reason(component, &parcel->packet.fields, reason);
    flitsim_genz_turn_round(component, parcel, GENZ_OP_ACK, reason);
    flitsim_genz_respond(component, ingress, parcel);
}

/* Control requests */

static bool is_from_stranger(const struct genz_interface *ingress, const struct genz_packet *packet)
{
    const struct genz_component *component = ingress->component;

    return ingress != &component->loopback && packet->fields.opclasses == GENZ_EXPLICIT &&
           flitsim_genz_core(component, CORE_MGR_UUID_ENABLE) &&
           !flitsim_uuid_equal(flitsim_genz_mgr_uuid(component), packet->mgr_uuid);
}

static unsigned validate_control(struct genz_interface *ingress, const struct genz_parcel *parcel)
{
    struct genz_component *component = ingress->component;
    const struct genz_fields *fields = &parcel->packet.fields;
    enum genz_format format = flitsim_genz_format(fields);
    struct genz_findings findings = flitsim_genz_validate(ingress, parcel);

    if ((format != GENZ_CONTROL_READ && format != GENZ_CONTROL_WRITE) ||
        !component->config->in_band) {
        findings.reasons[VALIDATE_SUPPORT] = REASON_UNSUPPORTED;
    } else if (!parcel->misshapen && is_from_stranger(ingress, &parcel->packet)) {
        findings.reasons[VALIDATE_PERMISSION] =
            (uint8_t)component->fabric->conventions->foreign_manager_reason;
        flitsim_genz_signal_packet(component, fields, CAUSE_MALICIOUS_PACKET, 0);
    }
    return flitsim_genz_verdict(component, findings);
}

static unsigned execute_control(struct genz_component *component, struct genz_packet *packet,
                                size_t read_bytes)
{
    const struct genz_fields *fields = &packet->fields;

    if (read_bytes > 0) {
        component->stats.control_reads++;
        return flitsim_genz_control_read(component, fields->address, packet->payload, read_bytes);
    }
    component->stats.control_writes++;
    return flitsim_genz_control_write(component, fields->address, packet->payload,
                                      fields->payload_bytes);
}

void flitsim_genz_take_control_request(struct genz_interface *ingress, struct genz_parcel *parcel)
{
    struct genz_component *component = ingress->component;
    struct genz_fields *fields = &parcel->packet.fields;
    unsigned reason = validate_control(ingress, parcel);
    uint16_t read_bytes = 0;

    if (fields->opcode == GENZ_OP_READ)
        read_bytes = flitsim_genz_control_read_bytes(fields);
    if (reason == REASON_NO_ERROR)
        reason = execute_control(component, &parcel->packet, read_bytes);
    if (reason != REASON_NO_ERROR) {
        flitsim_genz_refuse(component, ingress, parcel, reason);
        return;
    }
    flitsim_genz_turn_round(component, parcel, read_bytes > 0 ? GENZ_OP_READ_RESPONSE : GENZ_OP_ACK,
                            reason);
    fields->payload_bytes = read_bytes;
    flitsim_genz_respond(component, ingress, parcel);
}
