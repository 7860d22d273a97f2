#include "comply/equipment/error_logs.h"

#include <inttypes.h>

#define LOGGING_TIMEOUT_PS MS

struct station *flitsim_root_station(struct station *at)
{
    return flitsim_station_at(at, at->subject.slot->top);
}

void flitsim_inject(struct station *at, enum link_end end, unsigned field)
{
    flitsim_test_write(at, end, field, 1);
    (void)flitsim_test_read(at, end, field);
}

static const char *logger_of(const struct station *at, enum link_end end)
{
    return (end == AT_PORT ? at->subject.partner : at->subject.spec)->entry.name;
}

static void expect_logged(struct station *at, enum link_end end, unsigned status, unsigned bit,
                          const char *what)
{
    uint64_t until_ps = flitsim_test_now(at) + LOGGING_TIMEOUT_PS;
    const char *place = flitsim_test_text(at, "bit %u of %s of %s", bit, flitsim_reg_name(status),
                                          logger_of(at, end));
    uint64_t seen = flitsim_test_read(at, end, status);

    for (uint64_t pause_ps = US; !(seen >> bit & 1); pause_ps *= 2) {
        if (flitsim_test_now(at) >= until_ps)
            flitsim_test_fail(at, flitsim_test_text(at, "%s to be logged in %s", what, place),
                              "0x%" PRIx64 " there", seen);
        flitsim_test_sleep(at, pause_ps);
        seen = flitsim_test_read(at, end, status);
    }
    flitsim_test_write(at, end, status, UINT64_C(1) << bit);
    if (flitsim_test_read(at, end, status) >> bit & 1)
        flitsim_test_fail(at, flitsim_test_text(at, "a written one to clear %s", place),
                          "it stays set");
}

void flitsim_expect_io_error(struct station *at, enum link_end end, enum io_error error,
                             const char *what)
{
    expect_logged(at, end, error >= FIRST_CORRECTABLE ? AER_CE_STATUS : AER_UE_STATUS,
                  error % FIRST_CORRECTABLE, what);
}

void flitsim_expect_ras_error(struct station *at, enum link_end end, enum ras_error error,
                              const char *what)
{
    if ((error == RAS_CACHE_POISON || error == RAS_MEM_POISON) &&
        !flitsim_test_read(at, end, RAS_POISON_CORRECTABLE))
        error = RAS_POISON_RECEIVED;
    expect_logged(at, end, error >= FIRST_CORRECTABLE ? RAS_CE_STATUS : RAS_UE_STATUS,
                  error % FIRST_CORRECTABLE, what);
}

void flitsim_set_aer_bit(struct station *at, enum link_end end, unsigned field, enum io_error error,
                         bool value)
{
    uint64_t others = flitsim_test_read(at, end, field) & ~(UINT64_C(1) << error);

    flitsim_test_write(at, end, field, others | (uint64_t)value << error);
}

void flitsim_send_poisoned_write(struct station *at)
{
    uint64_t before = flitsim_test_read(at, AT_DEVICE, RAS_CE_MASK);

    flitsim_inject(at, AT_PORT, INJECT_IO_POISON);
    flitsim_test_write(at, AT_DEVICE, RAS_CE_MASK, before ^ 1);
    flitsim_expect_value(at, "RAS_CE_MASK after a poisoned write",
                         flitsim_test_read(at, AT_DEVICE, RAS_CE_MASK), before);
}
