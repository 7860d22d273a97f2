/* Memory devices that get poison, viral or security wrong. */
#include "cxl/device/type3.h"
#include "cxl/flaws/meddler.h"

/* Stands between the registers and the real mailbox. */
struct proxy {
    struct mailbox mailbox;
    struct mailbox *real;
    struct memdev *memdev;
};

static struct mailbox *real_of(const struct mailbox *mailbox)
{
    return CONTAINER_OF(mailbox, const struct proxy, mailbox)->real;
}

static struct memdev *memdev_of(const struct mailbox *mailbox)
{
    return CONTAINER_OF(mailbox, const struct proxy, mailbox)->memdev;
}

static uint16_t run(struct mailbox *mailbox, uint16_t opcode,
                    uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    return real_of(mailbox)->run(real_of(mailbox), opcode, payload, size_bytes);
}

static struct mailbox_status status(const struct mailbox *mailbox)
{
    return real_of(mailbox)->status(real_of(mailbox));
}

static void reset(struct mailbox *mailbox, enum memdev_reset kind)
{
    real_of(mailbox)->reset(real_of(mailbox), kind);
}

static void go_viral(struct mailbox *mailbox)
{
    real_of(mailbox)->go_viral(real_of(mailbox));
}

/* What `how` leaves out is passed on. */
static bool fit(struct function *function, struct mailbox how)
{
    struct function_setup *setup = &function->setup;
    struct proxy *proxy = ARENA_NEW(&setup->transactor->sim->arena, struct proxy);

    if (proxy == NULL || setup->mailbox == NULL)
        return proxy != NULL;
    proxy->mailbox = (struct mailbox){ .run = how.run != NULL ? how.run : run,
                                       .status = status,
                                       .reset = how.reset != NULL ? how.reset : reset,
                                       .go_viral = how.go_viral != NULL ? how.go_viral : go_viral };
    proxy->real = setup->mailbox;
    proxy->memdev = &((struct type3 *)setup->router)->memdev;
    setup->mailbox = &proxy->mailbox;
    return true;
}

#define PROXY(name, ...)                                       \
    static bool name(struct function *function)                \
    {                                                          \
        return fit(function, (struct mailbox){ __VA_ARGS__ }); \
    }

/* Errors */

static uint16_t list_nothing(struct mailbox *mailbox, uint16_t opcode,
                             uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    uint16_t code = run(mailbox, opcode, payload, size_bytes);

    if (opcode == CMD_GET_POISON_LIST && code == RETURN_SUCCESS) {
        memset(payload, 0, MEDIA_ERRORS_AT);
        *size_bytes = MEDIA_ERRORS_AT;
    }
    return code;
}

static uint16_t record_nothing(struct mailbox *mailbox, uint16_t opcode,
                               uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    struct record_log *log = &memdev_of(mailbox)->logs[SEVERITY_INFORMATION];
    unsigned count = log->count;
    uint16_t code = run(mailbox, opcode, payload, size_bytes);

    if (opcode == CMD_INJECT_POISON)
        log->count = count;
    return code;
}

static void ignore_viral(struct mailbox *mailbox)
{
    (void)mailbox;
}

/* Security */

static uint16_t skip_sanitize(struct mailbox *mailbox, uint16_t opcode,
                              uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    return opcode == CMD_SANITIZE ? RETURN_SUCCESS : run(mailbox, opcode, payload, size_bytes);
}

static uint16_t take_any(struct mailbox *mailbox, uint16_t opcode,
                         uint8_t payload[MAILBOX_PAYLOAD_BYTES], size_t *size_bytes)
{
    const uint8_t *right = memdev_of(mailbox)->security.passphrases[USER_PASSPHRASE].bytes;

    if (opcode == CMD_UNLOCK)
        memcpy(payload, right, PASSPHRASE_BYTES);
    else if (opcode == CMD_SET_PASSPHRASE || opcode == CMD_DISABLE_PASSPHRASE)
        memcpy(payload + CURRENT_PASSPHRASE_AT, right, PASSPHRASE_BYTES);
    return run(mailbox, opcode, payload, size_bytes);
}

static void stay_open(struct mailbox *mailbox, enum memdev_reset kind)
{
    reset(mailbox, kind);
    memdev_of(mailbox)->locked_from = NOT_LOCKED;
}

PROXY(fit_empty_list, .run = list_nothing)
PROXY(fit_no_record, .run = record_nothing)
PROXY(fit_write_while_viral, .go_viral = ignore_viral)
PROXY(fit_skip_sanitize, .run = skip_sanitize)
PROXY(fit_any_passphrase, .run = take_any)
PROXY(fit_never_lock, .reset = stay_open)

static const struct fitted_flaw flaws[] = {
    { { "empty-poison-list", "gives a poison list without records", IN_TYPE3, false },
      fit_empty_list },
    { { "no-poison-record", "writes no event record for Inject Poison", IN_TYPE3, false },
      fit_no_record },
    { { "write-while-viral", "stores writes to persistent memory while it is viral", IN_TYPE3,
        false },
      fit_write_while_viral },
    { { "skip-sanitize", "completes Sanitize without erasing anything", IN_TYPE3, false },
      fit_skip_sanitize },
    { { "any-passphrase", "takes any passphrase for the user's", IN_TYPE3, false },
      fit_any_passphrase },
    { { "never-lock", "stays unlocked after a reset, despite a passphrase", IN_TYPE3, false },
      fit_never_lock },
};

const struct flaw_list flitsim_mailbox_flaws = FLAW_LIST(flaws);
