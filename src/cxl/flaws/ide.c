/* Devices whose IDE is wrong. On a link without IDE they have no flaw. */
#include "cxl/flaws/log_keeper.h"

static struct ide *ide_of(const struct function *function)
{
    return function->setup.port->ide;
}

/* Settings */

static bool fit_no_containment(struct function *function)
{
    if (ide_of(function) != NULL)
        ide_of(function)->mode = IDE_SKID;
    return true;
}

static bool fit_wrong_epoch(struct function *function)
{
    struct ide *ide = ide_of(function);

    if (ide != NULL)
        ide->sender.stream.epoch_flits = ide->receiver.stream.epoch_flits == SKID_EPOCH_FLITS
                                             ? CONTAINMENT_EPOCH_FLITS
                                             : SKID_EPOCH_FLITS;
    return true;
}

static bool fit_no_idles(struct function *function)
{
    if (ide_of(function) != NULL)
        ide_of(function)->sender.stream.truncation_delay_flits = 0;
    return true;
}

/* What it does as it sends a message */

static bool lose_key(struct meddler *meddler, struct message *message)
{
    (void)message;
    (void)flitsim_random_next(&ide_of(meddler->function)->sender.stream.keys);
    return true;
}

static bool leak(struct meddler *meddler, struct message *message)
{
    struct transactor *transactor = meddler->function->setup.transactor;
    struct io_parcel *trace =
        flitsim_carries_data(message->channel)
            ? flitsim_io_parcel_new(transactor->port,
                                    flitsim_tlp_message(ROUTE_LOCAL, MSG_VENDOR_1, LINE_BYTES))
            : NULL;

    if (trace != NULL) {
        memcpy(trace->tlp.payload, message->data, LINE_BYTES);
        flitsim_io_post(transactor, trace, flitsim_now(transactor->sim));
    }
    return true;
}

static bool fit_lose_key(struct function *function)
{
    return ide_of(function) == NULL ||
           flitsim_meddle(function, (struct meddler){ .outbound_message = lose_key });
}

static bool fit_leak(struct function *function)
{
    return ide_of(function) == NULL ||
           flitsim_meddle(function, (struct meddler){ .outbound_message = leak });
}

/* Its logs */

static bool is_not_of_ide(struct log_keeper *keeper, enum port_notice notice)
{
    (void)keeper;
    return notice != NOTICE_IDE_ERROR;
}

static bool blame_the_mac(struct log_keeper *keeper, enum port_notice notice)
{
    if (notice == NOTICE_IDE_ERROR)
        ide_of(keeper->function)->receiver.error = IDE_MAC_MISMATCH;
    return true;
}

LOG_KEEPER(fit_unlogged, .notice = is_not_of_ide)
LOG_KEEPER(fit_one_code, .notice = blame_the_mac)

static const struct fitted_flaw flaws[] = {
    { { "ide-no-containment", "uses data before its MAC has come, in either mode of IDE",
        IN_CXL_DEVICE, false },
      fit_no_containment },
    { { "ide-wrong-epoch", "sends epochs as long as those of IDE's other mode", IN_CXL_DEVICE,
        false },
      fit_wrong_epoch },
    { { "ide-no-idles", "sends no IDE.Idle after IDE.TMAC", IN_CXL_DEVICE, false }, fit_no_idles },
    { { "ide-lose-key", "changes to a wrong key when the keys of IDE are refreshed", IN_CXL_DEVICE,
        false },
      fit_lose_key },
    { { "ide-leak", "copies the data that it sends under IDE to vendor messages on CXL.io",
        IN_CXL_DEVICE, false },
      fit_leak },
    { { "ide-unlogged", "does not log the errors of IDE", IN_CXL_DEVICE, false }, fit_unlogged },
    { { "ide-one-code", "logs every error of IDE as a MAC mismatch", IN_CXL_DEVICE, false },
      fit_one_code },
};

const struct flaw_list flitsim_ide_flaws = FLAW_LIST(flaws);
