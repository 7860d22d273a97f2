/* One test of one function in a dump. */
#include "comply/dump.h"
#include "comply/equipment/inspection.h"
#include "comply/trial.h"

struct dump_inspection {
    struct inspection in;
    const uint8_t *bytes;
};

static uint32_t read_dumped(const struct inspection *in, unsigned offset)
{
    return flitsim_load_le32(CONTAINER_OF(in, const struct dump_inspection, in)->bytes + offset);
}

static struct dump_inspection survey(const struct dumped_function *function)
{
    struct dump_inspection dumped = {
        { .read = read_dumped, .is_function_0 = strrchr(function->address, '.')[1] == '0' },
        function->bytes,
    };

    flitsim_survey(&dumped.in);
    return dumped;
}

bool flitsim_is_cxl_function(const struct dumped_function *function)
{
    struct inspection in = survey(function).in;

    for (size_t id = 0; id < DVSEC_IDS; id++)
        if (in.dvsecs[id] != 0)
            return true;
    return flitsim_load_le32(function->bytes + 8) >> 16 == 0x0502;
}

enum flitsim_status flitsim_try_dumped(const struct compliance_test *test,
                                       const struct dumped_function *function,
                                       struct outcome *outcome, flitsim_error **err)
{
    if (test->inspect == NULL) {
        outcome->needed = "a live part, for writes, BARs or traffic";
        return FLITSIM_OK;
    }

    struct dump_inspection dumped = survey(function);

    if (!flitsim_has_finding(&dumped.in))
        test->inspect(&dumped.in);
    if (!flitsim_has_finding(&dumped.in)) {
        outcome->needed = dumped.in.needed;
        outcome->result = outcome->needed == NULL ? TEST_PASS : TEST_SKIP;
        return FLITSIM_OK;
    }
    outcome->result = TEST_FAIL;
    flitsim_text_printf(&outcome->expected, "%s", dumped.in.expected);
    flitsim_text_printf(&outcome->seen, "%s", dumped.in.seen);
    return outcome->expected.failed || outcome->seen.failed ? flitsim_fail_memory(err) : FLITSIM_OK;
}
