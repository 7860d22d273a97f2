#include "cxl/firmware/commands.h"

#define DOORBELL_TIMEOUT_PS (2 * SECOND)
#define DOE_TIMEOUT_PS SECOND
#define PIECE_BYTES sizeof(uint64_t)

/* The mailbox */

static uint16_t code_in(struct firmware *firmware, unsigned field)
{
    uint64_t code = flitsim_field_read(firmware, AT_DEVICE, field);

    return flitsim_firmware_is_well(firmware) ? (uint16_t)code : MAILBOX_NO_ANSWER;
}

uint16_t flitsim_run_command(struct firmware *firmware, uint16_t opcode,
                             uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    uint64_t address = firmware->ends[AT_DEVICE].blocks[REGS_MBOX].address + MBOX_PAYLOAD_OFFSET;
    size_t input_bytes = *size_bytes;

    assert(input_bytes <= MAILBOX_PAYLOAD_BYTES);
    *size_bytes = 0;
    if (!flitsim_field_poll(firmware, AT_DEVICE, MBOX_DOORBELL, 0, DOORBELL_TIMEOUT_PS))
        return MAILBOX_NO_ANSWER;
    for (size_t at = 0; at < input_bytes; at += PIECE_BYTES) {
        size_t piece_bytes = min_u64(PIECE_BYTES, input_bytes - at);
        uint8_t piece[PIECE_BYTES] = { 0 };

        memcpy(piece, payload + at, piece_bytes);
        flitsim_mmio_write(firmware, address + at, piece_bytes, flitsim_load_le64(piece));
    }
    flitsim_field_write(firmware, AT_DEVICE, MBOX_OPCODE, opcode);
    flitsim_field_write(firmware, AT_DEVICE, MBOX_LENGTH, input_bytes);
    flitsim_field_write(firmware, AT_DEVICE, MBOX_DOORBELL, 1);
    if (!flitsim_field_poll(firmware, AT_DEVICE, MBOX_DOORBELL, 0, DOORBELL_TIMEOUT_PS))
        return MAILBOX_NO_ANSWER;

    *size_bytes =
        min_u64(flitsim_field_read(firmware, AT_DEVICE, MBOX_LENGTH), MAILBOX_PAYLOAD_BYTES);
    for (size_t at = 0; at < *size_bytes; at += PIECE_BYTES)
        flitsim_store_le64(payload + at, flitsim_mmio_read(firmware, address + at, PIECE_BYTES));
    return code_in(firmware, MBOX_CODE);
}

/* The interrupt may come while a read is on its way. */
uint16_t flitsim_await_background(struct firmware *firmware, uint64_t timeout_ps)
{
    uint64_t now_ps = flitsim_now(firmware->transactor->sim);
    uint64_t until_ps = timeout_ps == NEVER ? NEVER : now_ps + timeout_ps;
    const uint64_t *interrupts =
        &firmware->interrupts[flitsim_field_read(firmware, AT_DEVICE, MBOX_VECTOR)];

    for (;;) {
        uint64_t seen = *interrupts;

        if (!flitsim_field_read(firmware, AT_DEVICE, MBOX_RUNNING) ||
            !flitsim_firmware_is_well(firmware))
            return code_in(firmware, MBOX_BACKGROUND_CODE);
        if (*interrupts == seen && !flitsim_task_wait(firmware->task, &firmware->news, until_ps))
            return MAILBOX_NO_ANSWER;
    }
}

/* Data Object Exchange */

static bool take_response(struct firmware *firmware, struct doe_object *object)
{
    if (flitsim_field_read(firmware, AT_DEVICE, DOE_ERROR) ||
        !flitsim_field_poll(firmware, AT_DEVICE, DOE_READY, 1, DOE_TIMEOUT_PS))
        return false;
    for (unsigned dw = 0; dw < DOE_HEADER_DWS || dw < flitsim_bits_get(object->bits, DOE_LENGTH);
         dw++) {
        if (dw == DOE_MOST_DWS)
            return false;
        flitsim_bits_set(object->bits, DOE_DW(dw),
                         flitsim_field_read(firmware, AT_DEVICE, DOE_READ_PORT));
        flitsim_field_write(firmware, AT_DEVICE, DOE_READ_PORT, 0);
    }
    return flitsim_firmware_is_well(firmware);
}

bool flitsim_exchange_object(struct firmware *firmware, struct doe_object *object)
{
    uint64_t length_dws = flitsim_bits_get(object->bits, DOE_LENGTH);

    assert(length_dws <= DOE_MOST_DWS);
    for (unsigned dw = 0; dw < length_dws; dw++)
        flitsim_field_write(firmware, AT_DEVICE, DOE_WRITE_PORT,
                            flitsim_bits_get(object->bits, DOE_DW(dw)));
    flitsim_field_write(firmware, AT_DEVICE, DOE_GO, 1);
    if (take_response(firmware, object))
        return true;
    flitsim_field_write(firmware, AT_DEVICE, DOE_ABORT, 1);
    return false;
}

size_t flitsim_read_cdat(struct firmware *firmware, uint8_t table[CDAT_MOST_BYTES])
{
    size_t size_bytes = 0;
    uint8_t sum = 0;

    if (!flitsim_has_block(firmware, AT_DEVICE, REGS_DOE))
        return 0;
    for (uint64_t handle = 0; handle != DOE_LAST_HANDLE;) {
        struct doe_object object = { 0 };

        flitsim_bits_set(object.bits, DOE_VENDOR, CXL_DVSEC_VENDOR);
        flitsim_bits_set(object.bits, DOE_TYPE, DOE_TABLE_ACCESS);
        flitsim_bits_set(object.bits, DOE_LENGTH, TABLE_ENTRY_DW);
        flitsim_bits_set(object.bits, TABLE_HANDLE, handle);
        if (!flitsim_exchange_object(firmware, &object))
            return 0;

        uint64_t length_dws = flitsim_bits_get(object.bits, DOE_LENGTH);

        if (length_dws <= TABLE_ENTRY_DW ||
            size_bytes + (length_dws - TABLE_ENTRY_DW) * DW_BYTES > CDAT_MOST_BYTES)
            return 0;
        for (unsigned dw = TABLE_ENTRY_DW; dw < length_dws; dw++, size_bytes += DW_BYTES)
            flitsim_store_le32(table + size_bytes,
                               (uint32_t)flitsim_bits_get(object.bits, DOE_DW(dw)));
        handle = flitsim_bits_get(object.bits, TABLE_HANDLE);
    }
    for (size_t i = 0; i < size_bytes; i++)
        sum = (uint8_t)(sum + table[i]);
    return sum == 0 && flitsim_load_le32(table) == size_bytes ? size_bytes : 0;
}
