/* The driver's making, and its handling of errors. */
#include "cxl/firmware/driver.h"

#define CORRECTABLE_BIT(error) (1U << ((error)-FIRST_CORRECTABLE))

/* The corrected errors of a noisy link are masked once they are seen. Otherwise each visit to the
 * logs could meet new ones, and cause the next. */
#define IO_NOISE                                                          \
    (CORRECTABLE_BIT(IO_RECEIVER_ERROR) | CORRECTABLE_BIT(IO_BAD_TLP) |   \
     CORRECTABLE_BIT(IO_BAD_DLLP) | CORRECTABLE_BIT(IO_REPLAY_ROLLOVER) | \
     CORRECTABLE_BIT(IO_REPLAY_TIMEOUT))
#define RAS_NOISE                                                                \
    (CORRECTABLE_BIT(RAS_CRC_THRESHOLD) | CORRECTABLE_BIT(RAS_RETRY_THRESHOLD) | \
     CORRECTABLE_BIT(RAS_PHYSICAL))

struct log_fields {
    enum reg_block block;
    unsigned uncorrectable;
    unsigned correctable;
    unsigned mask;
    uint64_t noise;
};

/* Reads a status register, and clears what it shows. */
static uint64_t take_status(struct firmware *firmware, enum link_end end, unsigned field)
{
    uint64_t status = flitsim_field_read(firmware, end, field);

    if (status == 0 || !flitsim_firmware_is_well(firmware))
        return 0;
    flitsim_field_write(firmware, end, field, status);
    return status;
}

static uint64_t empty_log(struct firmware *firmware, enum link_end end,
                          const struct log_fields *log)
{
    if (!flitsim_has_block(firmware, end, log->block))
        return 0;

    uint64_t corrected = take_status(firmware, end, log->correctable);

    if (corrected & log->noise)
        flitsim_field_write(firmware, end, log->mask,
                            flitsim_field_read(firmware, end, log->mask) |
                                (corrected & log->noise));
    return corrected << FIRST_CORRECTABLE | take_status(firmware, end, log->uncorrectable);
}

/* AER comes first, so that an error that follows the reading of CXL's logs is reported anew. */
static void read_logs(struct task *task, void *context)
{
    static const struct log_fields aer = { REGS_AER, AER_UE_STATUS, AER_CE_STATUS, AER_CE_MASK,
                                           IO_NOISE };
    static const struct log_fields ras = { REGS_RAS, RAS_UE_STATUS, RAS_CE_STATUS, RAS_CE_MASK,
                                           RAS_NOISE };
    struct driver *driver = context;
    struct firmware *firmware = driver->firmware;

    flitsim_firmware_enter(firmware, task);

    enum link_end last = firmware->configured && !driver->met_silence ? AT_DEVICE : AT_PORT;

    driver->is_called = false;
    flitsim_field_write(firmware->top, AT_PORT, AER_ROOT_STATUS,
                        flitsim_field_read(firmware->top, AT_PORT, AER_ROOT_STATUS));
    for (enum link_end end = AT_PORT; end <= last; end++) {
        driver->errors.io_errors |= empty_log(firmware, end, &aer);
        driver->errors.ras_errors |= empty_log(firmware, end, &ras);
    }
    driver->met_silence = firmware->result == IO_TIMED_OUT;
    flitsim_firmware_leave(firmware);
}

static void hear_error(void *software, enum error_class class, uint16_t source)
{
    struct driver *driver = CONTAINER_OF(software, struct driver, events);

    (void)source;
    driver->errors.correctable += class == CLASS_CORRECTABLE;
    driver->errors.nonfatal += class == CLASS_NONFATAL;
    driver->errors.fatal += class == CLASS_FATAL;
    if (!driver->is_called)
        flitsim_task_start(driver->firmware->setup.platform->tasks, read_logs, driver);
    driver->is_called = true;
}

/* What counts is that the link then goes to sleep. */
static bool take_turn_off_ack(struct io_service *service, struct io_parcel *parcel)
{
    if (!flitsim_is_message(&parcel->tlp.header, MSG_PME_TO_ACK))
        return false;
    flitsim_io_release(CONTAINER_OF(service, struct driver, service)->firmware->transactor->port,
                       parcel);
    return true;
}

static bool is_in_cxl_mode(void *part)
{
    return !flitsim_link_is_pcie(
        ((const struct driver *)part)->firmware->setup.root->setup.port->link);
}

struct driver *flitsim_driver_new(struct firmware *firmware, bool has_mailbox)
{
    struct transactor *transactor = firmware->transactor;
    struct driver *driver = ARENA_NEW(&transactor->sim->arena, struct driver);

    if (driver == NULL)
        return NULL;
    driver->firmware = firmware;
    if (has_mailbox)
        flitsim_event_driver_start(&driver->events, firmware);
    firmware->handlers.software = &driver->events;
    firmware->handlers.error = hear_error;
    if (flitsim_is_behind_switch(firmware))
        return driver;
    driver->service.take = take_turn_off_ack;
    flitsim_io_add_service(transactor, &driver->service);
    driver->power = flitsim_power_agent_new(
        transactor,
        &(struct power_owner){ .part = driver,
                               .has_gpf = flitsim_function_has_gpf(firmware->setup.root),
                               .is_in_cxl_mode = is_in_cxl_mode });
    return driver->power != NULL ? driver : NULL;
}
