/* PCIe's ordering table, and TLPs that pass each other by it. */
#include "support/test.h"

#include "cxl/flaws/io_order.h"
#include "cxl/pcie/pipe.h"

static struct tlp_header with(struct tlp_header header, unsigned field)
{
    flitsim_tlp_set(&header, field, 1);
    return header;
}

TEST(the_table_is_that_of_pcie)
{
    const struct tlp_header earlier[] = {
        numbered_tlp(POSTED, 0, 4),
        numbered_tlp(NON_POSTED, 0, 4),
        numbered_tlp(COMPLETION, 0, 4),
    };
    const struct tlp_header config_write = flitsim_tlp_config(TLP_CFG_WR0, 0, 0, 4);
    const struct {
        struct tlp_header later;
        const char *passes;
    } rows[] = {
        { numbered_tlp(POSTED, 1, 4), "-yy" },
        { with(numbered_tlp(POSTED, 0, 4), TLP_RO), "yyy" },
        { with(numbered_tlp(POSTED, 0, 4), TLP_IDO), "-yy" },
        { with(numbered_tlp(POSTED, 1, 4), TLP_IDO), "yyy" },
        { flitsim_tlp_message(ROUTE_LOCAL, MSG_VENDOR_0, 0), "-yy" },
        { numbered_tlp(NON_POSTED, 1, 4), "-yy" },
        { with(numbered_tlp(NON_POSTED, 1, 4), TLP_RO), "-yy" },
        { with(numbered_tlp(NON_POSTED, 1, 4), TLP_IDO), "yyy" },
        { config_write, "-yy" },
        { with(flitsim_tlp_memory(TLP_SWAP, 0, 4), TLP_RO), "yyy" },
        { numbered_tlp(COMPLETION, 0, 4), "-y-" },
        { numbered_tlp(COMPLETION, 1, 4), "-yy" },
        { with(numbered_tlp(COMPLETION, 0, 4), TLP_RO), "yy-" },
        { with(numbered_tlp(COMPLETION, 1, 4), TLP_IDO), "yyy" },
    };

    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        char passes[CREDIT_CLASSES + 1] = "";

        for (size_t i = 0; i < CREDIT_CLASSES; i++)
            passes[i] =
                flitsim_may_pass(&flitsim_pcie_order, &rows[row].later, &earlier[i]) ? 'y' : '-';
        assert_string_equal(passes, rows[row].passes);
    }
}

/* Sends `later` behind a TLP that lacks credits. Both must arrive once there are some. */
static bool passes_one_that_waits(struct tlp_header later, enum credit_class earlier)
{
    struct pipe *pipe = pipe_open(1);

    pipe->host.hoards[earlier] = true;
    end_send(&pipe->device, numbered_tlp(earlier, 1, 4));
    end_send(&pipe->device, numbered_tlp(earlier, 2, 4));
    end_send(&pipe->device, later);
    pipe_rest(pipe);

    bool passed = pipe->host.count == 2;

    end_release_hoard(&pipe->host);
    pipe_rest(pipe);
    assert_int_equal(pipe->host.count, 3);
    assert_int_equal(number_of(&pipe->host.headers[passed ? 2 : 1]), 2);
    assert_int_equal(pipe->device.port.stats.passes, passed);
    pipe_free(pipe);
    return passed;
}

TEST(a_write_and_a_completion_pass_a_read_that_lacks_credits)
{
    assert_true(passes_one_that_waits(numbered_tlp(POSTED, 3, 4), NON_POSTED));
    assert_true(passes_one_that_waits(numbered_tlp(COMPLETION, 3, 4), NON_POSTED));
}

TEST(nothing_passes_a_write_unless_it_is_marked)
{
    for (unsigned class = 0; class < CREDIT_CLASSES; class ++)
        assert_false(passes_one_that_waits(numbered_tlp(class, 3, 4), POSTED));
    assert_false(passes_one_that_waits(with(numbered_tlp(NON_POSTED, 3, 4), TLP_RO), POSTED));
    assert_true(passes_one_that_waits(with(numbered_tlp(NON_POSTED, 3, 4), TLP_IDO), POSTED));
    assert_true(passes_one_that_waits(with(numbered_tlp(COMPLETION, 3, 4), TLP_RO), POSTED));
}

TEST(with_credits_the_oldest_goes_first)
{
    struct pipe *pipe = pipe_open(32);

    for (unsigned i = 0; i < 30; i++)
        end_send(&pipe->device, numbered_tlp(i * i % 7 % CREDIT_CLASSES, i, 64));
    pipe_rest(pipe);
    for (unsigned i = 0; i < 30; i++)
        assert_int_equal(number_of(&pipe->host.headers[i]), i);
    pipe_free(pipe);
}

/* In how many of 32 runs with reordering the second of two TLPs arrives first. */
static unsigned swaps(struct tlp_header first, struct tlp_header second)
{
    unsigned count = 0;

    for (uint64_t seed = 0; seed < 32; seed++) {
        struct pipe *pipe = pipe_new(32, 50 * NS, seed);

        pipe_up(pipe);
        pipe_rest(pipe);
        end_send(&pipe->device, first);
        pipe_run_for(pipe, 10 * NS);
        end_send(&pipe->device, second);
        pipe_rest(pipe);
        assert_int_equal(pipe->host.count, 2);
        count += number_of(&pipe->host.headers[0]) == number_of(&second);
        pipe_free(pipe);
    }
    return count;
}

TEST(with_reordering_a_write_may_pass_a_read_but_not_the_reverse)
{
    assert_in_range(swaps(numbered_tlp(NON_POSTED, 1, 4), numbered_tlp(POSTED, 2, 4)), 1, 31);
    assert_int_equal(swaps(numbered_tlp(POSTED, 1, 4), numbered_tlp(NON_POSTED, 2, 4)), 0);
    assert_int_equal(swaps(numbered_tlp(POSTED, 1, 4), numbered_tlp(POSTED, 2, 4)), 0);
}

/* Makes write 1 late. */
static bool delay_one(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)filter;
    parcel->ready_ps += number_of(&parcel->tlp.header) == 1 ? 100 * NS : 0;
    return true;
}

static void expect_arrivals_and_free(struct pipe *pipe, const char *numbers)
{
    char found[16] = "";

    pipe_rest(pipe);
    for (size_t i = 0; i < pipe->host.count; i++)
        found[i] = (char)('0' + number_of(&pipe->host.headers[i]));
    assert_string_equal(found, numbers);
    pipe_free(pipe);
}

TEST(a_relaxed_write_passes_one_that_is_not_ready_and_takes_no_read_along)
{
    struct pipe *pipe = pipe_open(32);
    struct io_filter filter = { .outbound = delay_one };

    flitsim_io_add_filter(&pipe->device.port, &filter);
    end_send(&pipe->device, numbered_tlp(POSTED, 0, 4));
    end_send(&pipe->device, numbered_tlp(POSTED, 1, 4));
    end_send(&pipe->device, numbered_tlp(NON_POSTED, 2, 4));
    end_send(&pipe->device, with(numbered_tlp(POSTED, 3, 4), TLP_RO));
    end_send(&pipe->device, numbered_tlp(POSTED, 4, 4));
    end_send(&pipe->device, with(numbered_tlp(POSTED, 5, 4), TLP_RO));
    expect_arrivals_and_free(pipe, "031245");
}

TEST(the_flaw_lets_plain_writes_pass)
{
    struct pipe *pipe = pipe_open(32);

    assert_true(flitsim_order_flaw_install(&flitsim_write_passes_write, &pipe->device.port));
    end_send(&pipe->device, numbered_tlp(POSTED, 0, 4));
    end_send(&pipe->device, numbered_tlp(POSTED, 1, 4));
    end_send(&pipe->device, numbered_tlp(NON_POSTED, 2, 4));
    expect_arrivals_and_free(pipe, "102");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_is_that_of_pcie),
        cmocka_unit_test(a_write_and_a_completion_pass_a_read_that_lacks_credits),
        cmocka_unit_test(nothing_passes_a_write_unless_it_is_marked),
        cmocka_unit_test(with_credits_the_oldest_goes_first),
        cmocka_unit_test(with_reordering_a_write_may_pass_a_read_but_not_the_reverse),
        cmocka_unit_test(a_relaxed_write_passes_one_that_is_not_ready_and_takes_no_read_along),
        cmocka_unit_test(the_flaw_lets_plain_writes_pass),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
