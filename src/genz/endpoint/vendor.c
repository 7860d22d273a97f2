/* A write's body is its data, its address and its mask; a read's is its address. The tail byte is
 * the FPS code. */
#include "genz/endpoint/vendor.h"

#define READ_BODY_BYTES 8U
#define WRITE_BODY_BYTES (LINE_BYTES + 16U)

static struct genz_vendor_class class_in(const struct uuid *uuid, uint64_t label)
{
    bool is_bound = label >= OCL_FIRST_VENDOR && !flitsim_uuid_is_nil(*uuid);

    return (struct genz_vendor_class){ (uint8_t)label, is_bound ? uuid : NULL };
}

struct genz_vendor_class flitsim_genz_vendor_class(const struct genz_component *component,
                                                   enum genz_opclasses opclasses, unsigned slot)
{
    if (opclasses == GENZ_P2P_VENDOR)
        return class_in(&component->config->p2p_vendor_class, OCL_FIRST_VENDOR);
    if (opclasses != GENZ_EXPLICIT || slot >= GENZ_VENDOR_CLASSES)
        return (struct genz_vendor_class){ 0 };
    return class_in(&component->config->vendor_classes[slot],
                    flitsim_bits_get(component->control.opcodes, flitsim_genz_label_field(slot)));
}

struct genz_vendor_class flitsim_genz_vendor_class_of(const struct genz_component *component,
                                                      const struct genz_fields *fields)
{
    for (unsigned slot = 0; slot < GENZ_VENDOR_CLASSES; slot++) {
        struct genz_vendor_class class =
            flitsim_genz_vendor_class(component, fields->opclasses, slot);

        if (class.uuid != NULL && class.label == fields->ocl)
            return class;
    }
    return (struct genz_vendor_class){ 0 };
}

void flitsim_genz_vendor_mix(uint8_t *bytes, size_t size_bytes, struct genz_vendor_class class)
{
    for (size_t i = 0; i < size_bytes; i++)
        bytes[i] ^= class.uuid->bytes[i % UUID_BYTES];
}

void flitsim_genz_vendor_wrap(struct genz_packet *packet, struct genz_vendor_class class)
{
    struct genz_fields *fields = &packet->fields;

    if (fields->opcode == GENZ_OP_READ) {
        flitsim_store_le64(packet->payload, fields->address);
        fields->payload_bytes = READ_BODY_BYTES;
    } else if (flitsim_genz_is_request(fields)) {
        flitsim_store_le64(packet->payload + LINE_BYTES, fields->address);
        flitsim_store_le64(packet->payload + LINE_BYTES + 8,
                           fields->opcode == GENZ_OP_WRITE ? WHOLE_LINE : fields->mask);
        fields->opcode = GENZ_OP_WRITE;
        fields->payload_bytes = WRITE_BODY_BYTES;
    }
    fields->ocl = class.label;
    fields->tail = fields->fps;
    fields->fps = fields->reason = 0;
    fields->address = fields->mask = fields->rd_size = 0;
    flitsim_genz_vendor_mix(packet->payload, fields->payload_bytes, class);
}

unsigned flitsim_genz_vendor_unwrap(struct genz_packet *packet, struct genz_vendor_class class)
{
    struct genz_fields *fields = &packet->fields;
    bool reads = fields->opcode == GENZ_OP_READ;

    if (!reads && fields->opcode != GENZ_OP_WRITE)
        return REASON_UNSUPPORTED;
    if (fields->payload_bytes != (reads ? READ_BODY_BYTES : WRITE_BODY_BYTES))
        return REASON_MALFORMED;
    flitsim_genz_vendor_mix(packet->payload, fields->payload_bytes, class);
    fields->ocl = OCL_CORE64;
    fields->fps = fields->tail;
    fields->address = flitsim_load_le64(packet->payload + (reads ? 0 : LINE_BYTES));
    fields->rd_size = reads ? LINE_BYTES : 0;
    fields->payload_bytes = reads ? 0 : LINE_BYTES;
    if (!reads) {
        fields->mask = flitsim_load_le64(packet->payload + LINE_BYTES + 8);
        fields->opcode = fields->mask == WHOLE_LINE ? GENZ_OP_WRITE : GENZ_OP_WRITE_PARTIAL;
    }
    return REASON_NO_ERROR;
}
