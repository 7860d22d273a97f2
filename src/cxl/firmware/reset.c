/* The steps of each kind of reset, as the host's software takes them (CXL 2.0 chapter 9). */
#include "cxl/firmware/driver.h"

#define RESETPREP_TIMEOUT_PS SECOND
#define TURN_OFF_TIMEOUT_PS (10 * MS)       /* the longest that PCIe recommends */
#define CXL_RESET_TIMEOUT_PS (100 * SECOND) /* the longest that a device can ask for */

struct warning {
    struct power_request request;
    struct beacon answered;
};

static void hear_answer(struct power_request *request)
{
    flitsim_beacon_light(&CONTAINER_OF(request, struct warning, request)->answered);
}

static void turn_off(struct firmware *firmware)
{
    struct transactor *transactor = firmware->transactor;
    struct io_parcel *parcel = flitsim_io_parcel_new(
        transactor->port, flitsim_tlp_message(ROUTE_BROADCAST, MSG_PME_TURN_OFF, 0));

    if (parcel != NULL)
        flitsim_io_post(transactor, parcel, flitsim_now(transactor->sim));
    (void)flitsim_firmware_await_link(firmware, false, TURN_OFF_TIMEOUT_PS);
}

/* A switch would pass RESETPREP on to all of its devices. */
static void write_back_by_registers(struct firmware *firmware)
{
    if (!(firmware->mode & FLEX_CACHE) ||
        !flitsim_field_read(firmware, AT_DEVICE, CXLDEV_HAS_WRITE_BACK))
        return;
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_DISABLE_CACHING, 1);
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_START_WRITE_BACK, 1);
    (void)flitsim_field_poll(firmware, AT_DEVICE, CXLDEV_CACHE_INVALID, 1, RESETPREP_TIMEOUT_PS);
}

/* The memory stays online until the answer, since the device's write-backs may go there. */
void flitsim_announce_reset(struct driver *driver, enum reset_kind kind)
{
    struct warning warning = {
        .request = {
            .message = flitsim_pm_reset_prep(kind == RESET_SLEEP ? PM_TO_S3 : PM_TO_RESET),
            .patience_ps = RESETPREP_TIMEOUT_PS,
            .complete = hear_answer,
        },
    };

    if (!flitsim_takes_link_down(kind))
        return;
    if (flitsim_is_behind_switch(driver->firmware)) {
        write_back_by_registers(driver->firmware);
        return;
    }
    flitsim_power_ask(driver->power, &warning.request);
    (void)flitsim_task_wait(driver->firmware->task, &warning.answered, NEVER);
    if (kind == RESET_SLEEP)
        turn_off(driver->firmware);
}

static bool reset_cxl(struct firmware *firmware, bool clear_memory)
{
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_DISABLE_CACHING, 1);
    flitsim_firmware_take_offline(firmware);
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_CLEAR_ON_RESET, clear_memory);
    flitsim_field_write(firmware, AT_DEVICE, CXLDEV_START_RESET, 1);
    return flitsim_field_poll(firmware, AT_DEVICE, CXLDEV_RESET_DONE, 1, CXL_RESET_TIMEOUT_PS);
}

/* A root port's PERST# is a pin, and no register. */
static void hold_link(struct firmware *firmware, enum reset_kind kind, bool held)
{
    if (kind == RESET_HOT)
        flitsim_field_write(firmware, AT_PORT, BRIDGE_BUS_RESET, held);
    else if (flitsim_is_behind_switch(firmware))
        flitsim_field_write(firmware, AT_PORT, PCIE_POWER_OFF, held);
    else
        flitsim_link_hold(firmware->setup.root->setup.port->link, HOLD_PERST, held);
}

void flitsim_strike_link(struct driver *driver, enum reset_kind kind)
{
    assert(flitsim_takes_link_down(kind));
    if (!flitsim_is_behind_switch(driver->firmware))
        hold_link(driver->firmware, kind, true);
}

bool flitsim_assert_reset(struct driver *driver, enum reset_kind kind, bool clear_memory)
{
    struct firmware *firmware = driver->firmware;

    if (kind == RESET_CXL)
        return reset_cxl(firmware, clear_memory);
    firmware->configured = false;
    if (kind == RESET_FUNCTION) {
        flitsim_field_write(firmware, AT_DEVICE, PCIE_START_FLR, 1);
        return flitsim_firmware_is_well(firmware);
    }
    hold_link(firmware, kind, true);
    return flitsim_firmware_await_link(firmware, false, LINK_TIMEOUT_PS);
}

bool flitsim_release_reset(struct driver *driver, enum reset_kind kind)
{
    struct firmware *firmware = driver->firmware;

    if (flitsim_is_behind_switch(firmware) && !firmware->port_is_ready &&
        flitsim_firmware_configure(firmware))
        return true; /* the switch has been reset meanwhile */
    if (flitsim_takes_link_down(kind)) {
        hold_link(firmware, kind, false);
        (void)flitsim_firmware_await_link(firmware, true, LINK_TIMEOUT_PS);
    }
    return flitsim_firmware_configure(firmware);
}
