/* Sanitize, secure erase and passphrases (CXL 2.0 sections 8.2.9.5.5 and 8.2.9.5.6). The media
 * counts as encrypted, so that to erase it takes only a new key. */
#include "cxl/device/mailbox/internal.h"

#define MOST_WRONG_ATTEMPTS 3U

/* Passphrases */

static bool is_exhausted(const struct passphrase *passphrase)
{
    return passphrase->wrong_attempts == MOST_WRONG_ATTEMPTS;
}

/* One that is not set takes any attempt. */
static enum return_code try_passphrase(struct passphrase *passphrase, const uint8_t *attempt)
{
    if (!passphrase->is_set)
        return RETURN_SUCCESS;
    if (is_exhausted(passphrase))
        return RETURN_INVALID_SECURITY_STATE;
    if (memcmp(passphrase->bytes, attempt, PASSPHRASE_BYTES) != 0) {
        passphrase->wrong_attempts++;
        return RETURN_INCORRECT_PASSPHRASE;
    }
    passphrase->wrong_attempts = 0;
    return RETURN_SUCCESS;
}

static enum return_code check_changeable(const struct memdev *memdev)
{
    if (memdev->volatile_only_bytes == memdev->capacity_bytes)
        return RETURN_UNSUPPORTED;
    if (memdev->security.frozen)
        return RETURN_INVALID_SECURITY_STATE;
    return memdev->viral ? RETURN_INTERNAL_ERROR : RETURN_SUCCESS;
}

/* The same, and finds the passphrase that the input names. */
static enum return_code choose(struct memdev *memdev, const struct call *call,
                               struct passphrase **out)
{
    uint64_t type = flitsim_payload_get(call->in, PASSPHRASE_TYPE);

    if (type >= PASSPHRASE_TYPES)
        return RETURN_INVALID_INPUT;
    *out = &memdev->security.passphrases[type];
    return check_changeable(memdev);
}

enum return_code flitsim_get_security_state(struct memdev *memdev, struct call *call)
{
    const struct security *security = &memdev->security;
    const struct passphrase *user = &security->passphrases[USER_PASSPHRASE];
    const struct passphrase *master = &security->passphrases[MASTER_PASSPHRASE];

    flitsim_payload_set(call->out, SECURITY_STATE,
                        (user->is_set ? USER_IS_SET : 0U) | (master->is_set ? MASTER_IS_SET : 0U) |
                            (flitsim_is_locked(memdev) ? IS_LOCKED : 0U) |
                            (security->frozen ? IS_FROZEN : 0U) |
                            (is_exhausted(user) ? USER_IS_EXHAUSTED : 0U) |
                            (is_exhausted(master) ? MASTER_IS_EXHAUSTED : 0U));
    return RETURN_SUCCESS;
}

enum return_code flitsim_set_passphrase(struct memdev *memdev, struct call *call)
{
    const struct passphrase *user = &memdev->security.passphrases[USER_PASSPHRASE];
    struct passphrase *passphrase = NULL;
    enum return_code code = choose(memdev, call, &passphrase);

    if (code != RETURN_SUCCESS)
        return code;
    if (passphrase != user && user->is_set)
        return RETURN_INVALID_SECURITY_STATE;
    code = try_passphrase(passphrase, call->in + CURRENT_PASSPHRASE_AT);
    if (code == RETURN_SUCCESS) {
        passphrase->is_set = true;
        memcpy(passphrase->bytes, call->in + NEW_PASSPHRASE_AT, PASSPHRASE_BYTES);
    }
    return code;
}

static void disable(struct memdev *memdev, struct passphrase *passphrase)
{
    *passphrase = (struct passphrase){ 0 };
    if (passphrase == &memdev->security.passphrases[USER_PASSPHRASE])
        memdev->locked_from = NOT_LOCKED;
}

enum return_code flitsim_disable_passphrase(struct memdev *memdev, struct call *call)
{
    struct passphrase *passphrase = NULL;
    enum return_code code = choose(memdev, call, &passphrase);

    if (code != RETURN_SUCCESS)
        return code;
    if (!passphrase->is_set)
        return RETURN_INVALID_SECURITY_STATE;
    code = try_passphrase(passphrase, call->in + CURRENT_PASSPHRASE_AT);
    if (code == RETURN_SUCCESS)
        disable(memdev, passphrase);
    return code;
}

enum return_code flitsim_unlock(struct memdev *memdev, struct call *call)
{
    enum return_code code = check_changeable(memdev);

    if (code != RETURN_SUCCESS)
        return code;
    if (!flitsim_is_locked(memdev))
        return RETURN_INVALID_SECURITY_STATE;
    code = try_passphrase(&memdev->security.passphrases[USER_PASSPHRASE], call->in);
    if (code == RETURN_SUCCESS)
        memdev->locked_from = NOT_LOCKED;
    return code;
}

enum return_code flitsim_freeze_security(struct memdev *memdev, struct call *call)
{
    enum return_code code = check_changeable(memdev);

    (void)call;
    memdev->security.frozen |= code == RETURN_SUCCESS;
    return code;
}

void flitsim_reset_security(struct memdev *memdev, bool cold)
{
    struct security *security = &memdev->security;

    if (security->passphrases[USER_PASSPHRASE].is_set)
        memdev->locked_from = memdev->volatile_bytes;
    security->frozen &= !cold;
    for (size_t i = 0; cold && i < PASSPHRASE_TYPES; i++)
        security->passphrases[i].wrong_attempts = 0;
}

/* Erasing. A background command would go on with data that it has in hand. */

static enum return_code check_erasable(const struct memdev *memdev)
{
    if (memdev->background.pass != NULL)
        return RETURN_BUSY;
    return memdev->viral ? RETURN_INTERNAL_ERROR : RETURN_SUCCESS;
}

static void erase_from(struct memdev *memdev, uint64_t address)
{
    flitsim_memdev_erase(memdev, address, memdev->capacity_bytes);
    memdev->near.has_result = false;
}

/* A master passphrase that is not set opens nothing. */
enum return_code flitsim_erase_by_passphrase(struct memdev *memdev, struct call *call)
{
    struct passphrase *user = &memdev->security.passphrases[USER_PASSPHRASE];
    struct passphrase *passphrase = NULL;
    enum return_code code = choose(memdev, call, &passphrase);

    if (code == RETURN_SUCCESS)
        code = check_erasable(memdev);
    if (code != RETURN_SUCCESS)
        return code;
    if (passphrase != user && !passphrase->is_set)
        return RETURN_INVALID_INPUT;
    code = try_passphrase(passphrase, call->in + CURRENT_PASSPHRASE_AT);
    if (code == RETURN_SUCCESS) {
        erase_from(memdev, memdev->volatile_bytes);
        disable(memdev, user);
    }
    return code;
}

enum return_code flitsim_secure_erase(struct memdev *memdev, struct call *call)
{
    enum return_code code = check_erasable(memdev);

    (void)call;
    if (code == RETURN_SUCCESS)
        erase_from(memdev, 0);
    return code;
}

enum return_code flitsim_sanitize(struct memdev *memdev, struct call *call)
{
    if (memdev->security.passphrases[USER_PASSPHRASE].is_set)
        return RETURN_INVALID_SECURITY_STATE;

    enum return_code code = flitsim_secure_erase(memdev, call);

    if (code != RETURN_SUCCESS)
        return code;
    if (memdev->labels != NULL)
        memset(memdev->labels, 0, LABEL_BYTES);
    for (struct record_log *log = memdev->logs; log < memdev->logs + SEVERITY_COUNT; log++)
        *log = (struct record_log){ .records = log->records,
                                    .last_handle = log->last_handle,
                                    .interrupts = log->interrupts };
    return RETURN_SUCCESS;
}
