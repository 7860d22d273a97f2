/* How the host's software reaches the registers of a port and of its device. A task that has
 * entered the firmware calls these, and stands still until each is over. The root port's own
 * registers answer at once. */
#ifndef FLITSIM_CXL_FIRMWARE_ACCESS_H
#define FLITSIM_CXL_FIRMWARE_ACCESS_H

#include "cxl/firmware/firmware.h"

static inline bool flitsim_firmware_is_well(const struct firmware *firmware)
{
    return firmware->result == IO_DONE;
}

static inline void flitsim_firmware_delay(struct firmware *firmware, uint64_t span_ps)
{
    flitsim_task_sleep(firmware->task, span_ps);
}

static inline bool flitsim_is_local(const struct firmware *firmware, enum link_end end)
{
    return end == AT_PORT && !flitsim_is_behind_switch(firmware);
}

/* By address */

/* Of one to four bytes within a DW. */
uint32_t flitsim_config_read(struct firmware *firmware, uint16_t id, unsigned offset,
                             size_t size_bytes);
void flitsim_config_write(struct firmware *firmware, uint16_t id, unsigned offset,
                          size_t size_bytes, uint32_t value);

/* Of one to eight bytes within two DWs. A write is posted, so it may still be on its way. */
uint64_t flitsim_mmio_read(struct firmware *firmware, uint64_t address, size_t size_bytes);
void flitsim_mmio_write(struct firmware *firmware, uint64_t address, size_t size_bytes,
                        uint64_t value);

/* Either of those, at an offset from a place. An earlier failure keeps no port out of reach. */
uint64_t flitsim_place_read(struct firmware *firmware, enum link_end end, struct block_place place,
                            unsigned offset, size_t size_bytes);

/* By field. To use a block that was not found is an IO_UNSUPPORTED. */

static inline bool flitsim_has_block(const struct firmware *firmware, enum link_end end,
                                     enum reg_block block)
{
    return firmware->ends[end].blocks[block].space != BLOCK_ABSENT;
}

static inline bool flitsim_holds_switch(const struct firmware *firmware)
{
    return flitsim_has_block(firmware, AT_DEVICE, REGS_BRIDGE);
}

uint64_t flitsim_field_read(struct firmware *firmware, enum link_end end, unsigned field);

/* Leaves the other fields as they are. It reads first only if they share a byte. */
void flitsim_field_write(struct firmware *firmware, enum link_end end, unsigned field,
                         uint64_t value);

/* Reads, at growing intervals, until the field has the value. False if the time runs out or a read
 * fails. */
bool flitsim_field_poll(struct firmware *firmware, enum link_end end, unsigned field,
                        uint64_t value, uint64_t timeout_ps);

/* Finding blocks (discovery.c). Each walks lists, and notes in `ends` what it knows. */

/* Those of config space. It forgets all others. */
void flitsim_find_capabilities(struct firmware *firmware, enum link_end end);

/* Those of a CXL 1.1 port's RCRB, whose address is known. */
void flitsim_find_in_rcrb(struct firmware *firmware, enum link_end end);

/* Those behind BAR0 and MEMBAR0, which decode. */
void flitsim_find_in_bars(struct firmware *firmware, enum link_end end);

#endif
