/* A device's Data Object Exchange. It answers at once, so it is never busy. */
#include "cxl/function/internal.h"

/* Turns a request into its response, and returns that one's DWs; or 0 for an error. */
typedef size_t protocol_fn(struct function *function, struct doe_object *object);

static protocol_fn discover;
static protocol_fn read_table;

static const struct {
    uint16_t vendor;
    uint8_t type;
    unsigned request_dws; /* 0 if that depends on the request */
    protocol_fn *answer;
} protocols[] = {
    { DOE_PCI_VENDOR, DOE_DISCOVERY, 3, discover },
    { CXL_DVSEC_VENDOR, DOE_TABLE_ACCESS, 3, read_table },
    { CXL_DVSEC_VENDOR, DOE_COMPLIANCE, 0, flitsim_compliance_answer },
};

static size_t discover(struct function *function, struct doe_object *object)
{
    uint64_t index = flitsim_bits_get(object->bits, DISCOVERY_INDEX);

    (void)function;
    if (index >= COUNT_OF(protocols))
        return 0;
    flitsim_bits_set(object->bits, DISCOVERY_VENDOR, protocols[index].vendor);
    flitsim_bits_set(object->bits, DISCOVERY_TYPE, protocols[index].type);
    flitsim_bits_set(object->bits, DISCOVERY_NEXT, (index + 1) % COUNT_OF(protocols));
    return DOE_HEADER_DWS + 1;
}

/* Handle 0 is the table's header, and each entry has the next. */
static size_t read_table(struct function *function, struct doe_object *object)
{
    uint8_t table[CDAT_MOST_BYTES];
    size_t table_bytes = flitsim_cdat_make(&function->setup, table);
    uint64_t handle = flitsim_bits_get(object->bits, TABLE_HANDLE);
    size_t offset = 0;
    size_t size_bytes = CDAT_HEADER_BYTES;

    if (flitsim_bits_get(object->bits, TABLE_CODE) != 0 ||
        flitsim_bits_get(object->bits, TABLE_TYPE) != 0)
        return 0;
    for (uint64_t i = 0; i < handle; i++) {
        offset += size_bytes;
        if (offset == table_bytes)
            return 0;

        uint64_t head = flitsim_load_le32(table + offset);

        size_bytes = flitsim_bits_get(&head, CDAT_ENTRY_LENGTH);
    }
    flitsim_bits_set(object->bits, TABLE_HANDLE,
                     offset + size_bytes < table_bytes ? handle + 1 : DOE_LAST_HANDLE);
    for (unsigned dw = 0; dw < size_bytes / DW_BYTES; dw++)
        flitsim_bits_set(object->bits, DOE_DW(TABLE_ENTRY_DW + dw),
                         flitsim_load_le32(table + offset + dw * DW_BYTES));
    return TABLE_ENTRY_DW + size_bytes / DW_BYTES;
}

static void answer(struct function *function)
{
    struct doe_state *doe = &function->doe;
    uint64_t *bits = doe->object.bits;
    size_t length_dws = 0;

    for (size_t i = 0; i < COUNT_OF(protocols); i++)
        if ((protocols[i].request_dws == 0 || doe->written_dws == protocols[i].request_dws) &&
            doe->written_dws == flitsim_bits_get(bits, DOE_LENGTH) &&
            protocols[i].vendor == flitsim_bits_get(bits, DOE_VENDOR) &&
            protocols[i].type == flitsim_bits_get(bits, DOE_TYPE))
            length_dws = protocols[i].answer(function, &doe->object);
    flitsim_bits_set(bits, DOE_LENGTH, length_dws);
    doe->written_dws = 0;
    doe->read_dws = 0;
    set(function, length_dws > 0 ? DOE_READY : DOE_ERROR, 1);
}

/* After an error it heeds only Abort, and while it has a response it takes no request. */
void flitsim_doe_written(struct function *function, unsigned offset)
{
    struct doe_state *doe = &function->doe;
    uint64_t written = flitsim_reg_take(&function->regs, DOE_WRITE_PORT);
    bool go = flitsim_reg_take(&function->regs, DOE_GO);

    if (flitsim_reg_take(&function->regs, DOE_ABORT)) {
        *doe = (struct doe_state){ 0 };
        set(function, DOE_ERROR, 0);
        set(function, DOE_READY, 0);
    } else if (get(function, DOE_READY)) {
        doe->read_dws += offset == REG_OFFSET(DOE_READ_PORT);
        set(function, DOE_READY, doe->read_dws < flitsim_bits_get(doe->object.bits, DOE_LENGTH));
    } else if (offset == REG_OFFSET(DOE_WRITE_PORT) && doe->written_dws < DOE_MOST_DWS) {
        flitsim_bits_set(doe->object.bits, DOE_DW(doe->written_dws), written);
        doe->written_dws++;
    } else if (go && !get(function, DOE_ERROR)) {
        answer(function);
    }
    set(function, DOE_READ_PORT,
        get(function, DOE_READY) ? flitsim_bits_get(doe->object.bits, DOE_DW(doe->read_dws)) : 0);
}
