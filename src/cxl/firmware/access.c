#include "cxl/firmware/access.h"

#define FIRST_POLL_PS (1 * US)
#define MOST_POLLS 64U /* at the longest interval */

/* Transactions */

struct pending {
    struct io_request request;
    struct firmware *firmware;
};

static void complete(struct io_request *request)
{
    flitsim_beacon_light(&CONTAINER_OF(request, struct pending, request)->firmware->answered);
}

static enum io_result cross_link(struct firmware *firmware, struct tlp_header header, uint8_t *data)
{
    struct transactor *transactor = firmware->transactor;
    uint64_t now_ps = flitsim_now(transactor->sim);
    uint64_t ready_ps = now_ps + firmware->setup.latency_ps;

    firmware->transactions++;
    if (flitsim_tlp_class(&header) == POSTED) {
        struct io_parcel *parcel = flitsim_io_parcel_new(transactor->port, header);

        if (parcel != NULL) {
            memcpy(parcel->tlp.payload, data, flitsim_tlp_payload_bytes(&header));
            flitsim_io_post(transactor, parcel, ready_ps);
        }
        return flitsim_io_is_active(transactor) ? IO_DONE : IO_NO_LINK;
    }

    struct pending pending = {
        { .header = header, .data = data, .ready_ps = ready_ps, .complete = complete }, firmware
    };

    flitsim_journey_begin(&pending.request.journey, now_ps);
    flitsim_io_request(transactor, &pending.request);
    (void)flitsim_task_wait(firmware->task, &firmware->answered, NEVER);
    return pending.request.result;
}

/* Returns whether it went well. A port stays in reach when its device has failed, before or
 * meanwhile; but success must not hide that the link of a device has gone. */
static bool send(struct firmware *firmware, enum link_end end, struct tlp_header header,
                 uint8_t *data)
{
    if (end == AT_DEVICE && !flitsim_firmware_is_well(firmware))
        return false;

    enum io_result result = flitsim_bridge_forwards(firmware->setup.root, &header)
                                ? cross_link(firmware, header, data)
                                : IO_UNSUPPORTED;

    if (result != IO_DONE)
        firmware->result = result;
    return end == AT_PORT ? result == IO_DONE : flitsim_firmware_is_well(firmware);
}

/* `address` is that of the first byte. Returns what a read gives. */
static uint64_t transact(struct firmware *firmware, enum link_end end, struct tlp_header header,
                         uint64_t address, size_t size_bytes, uint64_t value)
{
    struct function *root = firmware->setup.root;
    unsigned shift = address % DW_BYTES * 8;
    uint64_t ones = flitsim_ones(8 * (unsigned)size_bytes);
    uint8_t data[sizeof(value)];

    assert(address % DW_BYTES + size_bytes <= sizeof(data));
    flitsim_store_le64(data, value << shift);
    if (flitsim_function_claims(root, &header))
        flitsim_function_perform(root, &header, data);
    else if (!send(firmware, end, header, data))
        return ones;
    return flitsim_load_le64(data) >> shift & ones;
}

/* Of type 1 for the buses beyond a switch's upstream port. */
static struct tlp_header config_request(const struct firmware *firmware, enum tlp_opcode type0,
                                        uint16_t id, unsigned offset, size_t size_bytes)
{
    const struct function *root = firmware->setup.root;
    bool is_beyond = id != root->setup.id && !flitsim_bridge_adjoins(root, id);

    return flitsim_tlp_config(type0 + (is_beyond ? TLP_CFG_RD1 - TLP_CFG_RD0 : 0), id, offset,
                              size_bytes);
}

uint32_t flitsim_config_read(struct firmware *firmware, uint16_t id, unsigned offset,
                             size_t size_bytes)
{
    return (uint32_t)transact(firmware, AT_DEVICE,
                              config_request(firmware, TLP_CFG_RD0, id, offset, size_bytes), offset,
                              size_bytes, 0);
}

void flitsim_config_write(struct firmware *firmware, uint16_t id, unsigned offset,
                          size_t size_bytes, uint32_t value)
{
    (void)transact(firmware, AT_DEVICE,
                   config_request(firmware, TLP_CFG_WR0, id, offset, size_bytes), offset,
                   size_bytes, value);
}

uint64_t flitsim_mmio_read(struct firmware *firmware, uint64_t address, size_t size_bytes)
{
    return transact(firmware, AT_DEVICE, flitsim_tlp_memory(TLP_MRD, address, size_bytes), address,
                    size_bytes, 0);
}

void flitsim_mmio_write(struct firmware *firmware, uint64_t address, size_t size_bytes,
                        uint64_t value)
{
    (void)transact(firmware, AT_DEVICE, flitsim_tlp_memory(TLP_MWR, address, size_bytes), address,
                   size_bytes, value);
}

/* Places */

static bool is_there(struct firmware *firmware, struct block_place place)
{
    if (place.space == BLOCK_ABSENT && flitsim_firmware_is_well(firmware))
        firmware->result = IO_UNSUPPORTED;
    return place.space != BLOCK_ABSENT;
}

static uint64_t transact_at(struct firmware *firmware, enum link_end end, struct block_place place,
                            bool writes, size_t size_bytes, uint64_t value)
{
    struct tlp_header header =
        place.space == BLOCK_IN_MEMORY
            ? flitsim_tlp_memory(writes ? TLP_MWR : TLP_MRD, place.address, size_bytes)
            : config_request(firmware, writes ? TLP_CFG_WR0 : TLP_CFG_RD0, firmware->ends[end].id,
                             (unsigned)place.address, size_bytes);

    return transact(firmware, end, header, place.address, size_bytes, value);
}

uint64_t flitsim_place_read(struct firmware *firmware, enum link_end end, struct block_place place,
                            unsigned offset, size_t size_bytes)
{
    if (!is_there(firmware, place))
        return flitsim_ones(8 * (unsigned)size_bytes);
    place.address += offset;
    return transact_at(firmware, end, place, false, size_bytes, 0);
}

static void write_at(struct firmware *firmware, enum link_end end, struct block_place place,
                     unsigned offset, size_t size_bytes, uint32_t value)
{
    place.address += offset;
    if (is_there(firmware, place))
        (void)transact_at(firmware, end, place, true, size_bytes, value);
}

/* Fields */

/* The part of a field that lies in one DW. */
struct piece {
    unsigned offset;
    unsigned lsb;
    unsigned width;
};

static struct piece piece_of(unsigned field, unsigned done)
{
    unsigned bit = REG_BIT(field) + done;

    return (struct piece){ bit / 32 * DW_BYTES, bit % 32,
                           (unsigned)min_u64(FIELD_WIDTH(field) - done, 32 - bit % 32) };
}

static struct block_place place_of(const struct firmware *firmware, enum link_end end,
                                   unsigned field)
{
    const struct known_function *known = &firmware->ends[end];
    bool is_of_link = REG_BLOCK(field) == REGS_PCIE && (PCIE_LINK_DWS >> REG_OFFSET(field) / 4 & 1);

    return is_of_link ? known->link_registers : known->blocks[REG_BLOCK(field)];
}

uint64_t flitsim_field_read(struct firmware *firmware, enum link_end end, unsigned field)
{
    struct block_place place = place_of(firmware, end, field);
    uint64_t value = 0;

    for (unsigned done = 0; done < FIELD_WIDTH(field); done += piece_of(field, done).width) {
        struct piece piece = piece_of(field, done);
        uint64_t dw = flitsim_place_read(firmware, end, place, piece.offset, DW_BYTES);

        value |= (dw >> piece.lsb & flitsim_ones(piece.width)) << done;
    }
    return value;
}

void flitsim_field_write(struct firmware *firmware, enum link_end end, unsigned field,
                         uint64_t value)
{
    struct block_place place = place_of(firmware, end, field);

    assert(value <= flitsim_ones(FIELD_WIDTH(field)));
    for (unsigned done = 0; done < FIELD_WIDTH(field); done += piece_of(field, done).width) {
        struct piece piece = piece_of(field, done);
        unsigned first_byte = piece.lsb / 8;
        unsigned end_byte = (piece.lsb + piece.width + 7) / 8;
        uint64_t dw = 0;

        if (piece.width != 8 * (end_byte - first_byte)) {
            dw = flitsim_place_read(firmware, end, place, piece.offset, DW_BYTES);
            if (dw == UINT32_MAX && !flitsim_firmware_is_well(firmware))
                return;
            dw &= ~flitsim_regs_acting_bits(REG_BLOCK(field), piece.offset);
        }
        dw &= ~(flitsim_ones(piece.width) << piece.lsb);
        dw |= (value >> done & flitsim_ones(piece.width)) << piece.lsb;
        write_at(firmware, end, place, piece.offset + first_byte, end_byte - first_byte,
                 (uint32_t)(dw >> 8 * first_byte));
    }
}

bool flitsim_field_poll(struct firmware *firmware, enum link_end end, unsigned field,
                        uint64_t value, uint64_t timeout_ps)
{
    const struct sim *sim = firmware->transactor->sim;
    uint64_t until_ps = flitsim_now(sim) + timeout_ps;

    for (uint64_t pause_ps = FIRST_POLL_PS;;) {
        bool has_value = flitsim_field_read(firmware, end, field) == value;

        if (!flitsim_is_local(firmware, end) && !flitsim_firmware_is_well(firmware))
            return false;
        if (has_value || flitsim_now(sim) >= until_ps)
            return has_value;
        flitsim_firmware_delay(firmware, pause_ps);
        pause_ps *= pause_ps < timeout_ps / MOST_POLLS ? 2 : 1;
    }
}
