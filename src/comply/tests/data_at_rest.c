/* How a memory device erases and locks its data. */
#include "comply/equipment/memory_device.h"
#include "comply/equipment/power.h"

struct passphrase {
    uint8_t bytes[PASSPHRASE_BYTES];
};

static struct passphrase any_passphrase(struct station *at)
{
    struct passphrase passphrase;

    memcpy(passphrase.bytes, flitsim_sample(at, 0).data, PASSPHRASE_BYTES);
    return passphrase;
}

/* One bit is wrong. */
static struct passphrase nearly(struct station *at, struct passphrase passphrase)
{
    passphrase.bytes[flitsim_random_below(at->random, PASSPHRASE_BYTES)] ^= 1;
    return passphrase;
}

static void expect_state(struct station *at, const char *what, unsigned state)
{
    struct payload payload = { 0 };

    flitsim_expect_command(at, "Get Security State", CMD_GET_SECURITY_STATE, &payload,
                           RETURN_SUCCESS);
    flitsim_expect_value(at, what, flitsim_payload_get(payload.bytes, SECURITY_STATE), state);
}

/* Sets the user's passphrase; or disables it, if `next` is NULL. */
static void change(struct station *at, const char *what, struct passphrase current,
                   const struct passphrase *next, enum return_code code)
{
    struct payload payload = { .size_bytes =
                                   next != NULL ? SET_PASSPHRASE_BYTES : NEW_PASSPHRASE_AT };

    flitsim_payload_set(payload.bytes, PASSPHRASE_TYPE, USER_PASSPHRASE);
    memcpy(payload.bytes + CURRENT_PASSPHRASE_AT, current.bytes, PASSPHRASE_BYTES);
    if (next != NULL)
        memcpy(payload.bytes + NEW_PASSPHRASE_AT, next->bytes, PASSPHRASE_BYTES);
    flitsim_expect_command(at, what, next != NULL ? CMD_SET_PASSPHRASE : CMD_DISABLE_PASSPHRASE,
                           &payload, code);
}

static struct passphrase set_first(struct station *at)
{
    struct passphrase passphrase = any_passphrase(at);

    expect_state(at, "the security state at first", 0);
    change(at, "Set Passphrase", (struct passphrase){ 0 }, &passphrase, RETURN_SUCCESS);
    expect_state(at, "the security state with a passphrase", USER_IS_SET);
    return passphrase;
}

static void unlock(struct station *at, const char *what, struct passphrase passphrase,
                   enum return_code code)
{
    struct payload payload = { .size_bytes = PASSPHRASE_BYTES };

    memcpy(payload.bytes, passphrase.bytes, PASSPHRASE_BYTES);
    flitsim_expect_command(at, what, CMD_UNLOCK, &payload, code);
}

/* The tests */

static bool labels_show(struct station *at, const struct sample *label)
{
    struct payload payload = { .size_bytes = LSA_HEADER_BYTES };

    flitsim_payload_set(payload.bytes, LSA_LENGTH, LINE_BYTES);
    flitsim_expect_command(at, "Get LSA", CMD_GET_LSA, &payload, RETURN_SUCCESS);
    return flitsim_shows_sample(payload.bytes, LINE_BYTES, label);
}

static void sanitize(struct station *at)
{
    uint64_t lines = flitsim_subject_lines(at);
    struct sample label = flitsim_sample(at, 0);
    struct payload payload = { .size_bytes = LSA_HEADER_BYTES + LINE_BYTES };
    struct sample samples[8];

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        samples[i] = flitsim_sample(at, i * (lines - 1) / (COUNT_OF(samples) - 1));
        flitsim_store_sample(at, &samples[i]);
        flitsim_expect_sample(at, &samples[i], "before Sanitize");
    }
    memcpy(payload.bytes + LSA_HEADER_BYTES, label.data, LINE_BYTES);
    flitsim_expect_command(at, "Set LSA", CMD_SET_LSA, &payload, RETURN_SUCCESS);
    if (!labels_show(at, &label))
        flitsim_test_fail(at, "the label that was set", "other bytes");
    flitsim_expect_command(at, "Sanitize", CMD_SANITIZE, &(struct payload){ 0 }, RETURN_SUCCESS);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        flitsim_expect_no_sample(at, &samples[i], "after Sanitize");
    if (labels_show(at, &label))
        flitsim_test_fail(at, "no label after Sanitize", "the one that was set");
}

static void manage_passphrases(struct station *at)
{
    struct passphrase first = set_first(at);
    struct passphrase second = any_passphrase(at);

    change(at, "Set Passphrase with a wrong one", nearly(at, first), &second,
           RETURN_INCORRECT_PASSPHRASE);
    change(at, "Set Passphrase with the right one", first, &second, RETURN_SUCCESS);
    change(at, "Disable Passphrase with the old one", first, NULL, RETURN_INCORRECT_PASSPHRASE);
    change(at, "Disable Passphrase with the new one", second, NULL, RETURN_SUCCESS);
    expect_state(at, "the security state without a passphrase", 0);
    flitsim_expect_command(at, "Freeze Security State", CMD_FREEZE_SECURITY, &(struct payload){ 0 },
                           RETURN_SUCCESS);
    expect_state(at, "the security state after a freeze", IS_FROZEN);
    change(at, "Set Passphrase while frozen", second, &first, RETURN_INVALID_SECURITY_STATE);
}

static void lock_and_unlock(struct station *at)
{
    uint64_t line = flitsim_persistent_line(at);
    struct sample secret = flitsim_sample(at, line);
    struct sample intruding = flitsim_sample(at, line);
    struct passphrase passphrase = set_first(at);

    flitsim_store_sample(at, &secret);
    flitsim_reset_subject(at, RESET_HOT, WITHOUT_WARNING);
    flitsim_expect_no_sample(at, &secret, "while it is locked");
    flitsim_expect_poison(at, &secret, "while it is locked");
    expect_state(at, "the security state after a reset", USER_IS_SET | IS_LOCKED);
    flitsim_store_sample(at, &intruding);
    unlock(at, "Unlock with a wrong passphrase", nearly(at, passphrase),
           RETURN_INCORRECT_PASSPHRASE);
    flitsim_expect_no_sample(at, &secret, "after a wrong passphrase");
    unlock(at, "Unlock", passphrase, RETURN_SUCCESS);
    expect_state(at, "the security state after Unlock", USER_IS_SET);
    flitsim_expect_sample(at, &secret, "after Unlock");
}

static const struct compliance_test tests[] = {
    { "security.sanitize", "CXL 2.0 8.2.9.5.5.1", .setup = "A Type 3 device.",
      .steps =
          "The host stores a label, and 8 lines from the first to the last. It sends Sanitize.",
      .pass = "None of that can be read any more.", .flaws = "skip-sanitize",
      .needs = flitsim_needs_mailbox, .run = sanitize },
    { "security.passphrase", "CXL 2.0 8.2.9.5.6",
      .setup = "A Type 3 device with persistent memory.",
      .steps = "Software sets, changes and disables the user's passphrase, with right and wrong "
               "ones. It freezes the security state, and tries again.",
      .pass = "Only the current passphrase is taken, and none while frozen. The security state "
              "follows each step.",
      .flaws = "any-passphrase", .needs = flitsim_needs_persistence, .run = manage_passphrases },
    { "security.locked", "CXL 2.0 8.2.9.5.6.4", .setup = "A Type 3 device with persistent memory.",
      .steps = "Software sets a passphrase, stores a line and resets the device. It loads and "
               "stores, and unlocks with a wrong passphrase and the right one.",
      .pass = "Until the right one, loads give poison and stores change nothing. Then the line is "
              "as it was.",
      .flaws = "never-lock any-passphrase", .needs = flitsim_needs_persistence,
      .run = lock_and_unlock },
};

const struct test_list flitsim_data_at_rest_tests = TEST_LIST(tests);
