/* The counting of PCIe's credits, between a sender and a receiver that need no link. */
#include "support/test.h"

#include "base/random.h"
#include "cxl/pcie/flow_control.h"

static void introduce(struct flow_control *sender, struct flow_control *receiver)
{
    for (unsigned class = 0; class < CREDIT_CLASSES; class ++)
        assert_true(flitsim_flow_take(sender, flitsim_flow_advertise(receiver, INIT_FC1, class)));
}

TEST(the_scale_is_the_least_that_holds_the_credits)
{
    static const struct {
        uint64_t headers;
        uint64_t dllp;
    } rows[] = {
        { 32, 0x40 << 24 | 1 << 22 | 32 << 14 | 1 << 12 | 512 },
        { 127, 0x40 << 24 | 1 << 22 | 127 << 14 | 1 << 12 | 1272 },
        { 128, 0x40 << 24 | 2 << 22 | 32 << 14 | 2 << 12 | 320 },
        { 512, 0x40 << 24 | 3 << 22 | 32 << 14 | 3 << 12 | 272 },
        { 9999, 0x40 << 24 | 3 << 22 | 127 << 14 | 3 << 12 | 1032 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct flow_control flow = flitsim_flow_control(rows[i].headers, false);

        assert_int_equal(flitsim_flow_advertise(&flow, INIT_FC1, POSTED), rows[i].dllp);
    }
}

TEST(a_data_credit_is_16_bytes_rounded_up)
{
    struct flow_control flow = flitsim_flow_control(1, false);
    const struct tlp_header fits = flitsim_tlp_memory(TLP_MWR, 0, 32);
    const struct tlp_header too_long = flitsim_tlp_memory(TLP_MWR, 0, 36);

    assert_true(flitsim_flow_take(&flow, 0x40000002)); /* infinite headers, two data credits */
    assert_true(flitsim_flow_allows(&flow, &fits));
    assert_false(flitsim_flow_allows(&flow, &too_long));
    assert_false(flitsim_flow_take(&flow, 0x80004003)); /* a count for what is infinite */
}

/* With updates lost at random, it sends only what fits, and an update lets it fill the room. */
static void exchange(uint64_t headers, struct random *random)
{
    struct flow_control sender = flitsim_flow_control(1, false);
    struct flow_control receiver = flitsim_flow_control(headers, false);
    const struct tlp_header write =
        flitsim_tlp_memory(TLP_MWR, 0, DW_BYTES * (1 + flitsim_random_below(random, 32)));
    uint64_t held = 0;

    introduce(&sender, &receiver);
    for (unsigned round = 0; round < 300; round++) {
        bool updated = flitsim_random_below(random, 4) != 0;
        uint64_t update = flitsim_flow_advertise(&receiver, UPDATE_FC, POSTED);

        assert_true(!updated || flitsim_flow_take(&sender, update));
        for (; flitsim_flow_allows(&sender, &write); held++) {
            flitsim_flow_consume(&sender, &write);
            assert_true(flitsim_flow_admit(&receiver, &write));
        }
        assert_true(held <= headers);
        assert_true(!updated || held + (headers < 128 ? 0 : 15) >= headers);
        for (uint64_t freed = flitsim_random_below(random, held + 1); freed > 0; freed--, held--)
            flitsim_flow_free(&receiver, &write);
    }
}

TEST(counters_wrap_without_overrunning_the_receiver)
{
    static const uint64_t headers[] = { 1, 7, 127, 128, 508, 512, MOST_HEADER_CREDITS };
    struct random random = flitsim_random_stream(1, "flow", "test");

    for (size_t i = 0; i < COUNT_OF(headers); i++)
        exchange(headers[i], &random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scale_is_the_least_that_holds_the_credits),
        cmocka_unit_test(a_data_credit_is_16_bytes_rounded_up),
        cmocka_unit_test(counters_wrap_without_overrunning_the_receiver),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
