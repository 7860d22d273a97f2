/* CXL's power-management messages, between a host's agent and a device's. */
#include "support/test.h"

#include "base/hex.h"
#include "cxl/io/power.h"
#include "cxl/pcie/pipe.h"

#define HEADER_BYTES 16U

static struct {
    struct pipe *pipe;
    struct power_agent *host;
    struct power_agent *device;
    bool pcie_mode;

    struct text wire; /* "v" or "^", and the first bytes of the data, of each message */
    unsigned asked;
    uint64_t ticket;
    struct pm_message request;
    unsigned completed;
    unsigned errors[ERROR_BITS];
} rig;

static bool is_in_cxl_mode(void *part)
{
    (void)part;
    return !rig.pcie_mode;
}

static void note_request(void *part, const struct pm_message *request, uint64_t ticket)
{
    (void)part;
    rig.asked++;
    rig.request = *request;
    rig.ticket = ticket;
}

static void note_error(void *registers, enum io_error error, const struct tlp_header *header)
{
    (void)registers, (void)header;
    rig.errors[error]++;
}

static void note_completion(struct power_request *request)
{
    (void)request;
    rig.completed++;
}

static bool note_message(struct end *sender, const struct frame *frame)
{
    char hex[2 * HEADER_BYTES + 1];

    if (frame->kind != FRAME_TLP)
        return false;
    flitsim_hex_format(frame->bytes + DW_BYTES, HEADER_BYTES - DW_BYTES, hex);
    assert_string_equal(hex, "0000007e00001e9800000068");
    flitsim_hex_format(frame->bytes + HEADER_BYTES, 7, hex);
    flitsim_text_printf(&rig.wire, "%c%s ", sender == &rig.pipe->host ? 'v' : '^', hex);
    return false;
}

static struct power_agent *make_agent(struct end *end, struct power_owner owner)
{
    struct transactor *transactor = flitsim_transactor_new(&end->port, end->port.user.name);

    assert_non_null(transactor);
    transactor->owner.error = note_error;
    owner.is_in_cxl_mode = is_in_cxl_mode;
    return flitsim_power_agent_new(transactor, &owner);
}

static int set_up(void **state)
{
    (void)state;
    memset(&rig, 0, sizeof(rig));
    rig.pipe = pipe_new(4, 0, 1);
    rig.pipe->tap = note_message;
    rig.host = make_agent(&rig.pipe->host, (struct power_owner){ .has_gpf = true });
    rig.device = make_agent(&rig.pipe->device,
                            (struct power_owner){ .has_gpf = true, .asked = note_request });
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    flitsim_text_free(&rig.wire);
    pipe_free(rig.pipe);
    return 0;
}

static void come_up(void)
{
    pipe_up(rig.pipe);
    pipe_rest(rig.pipe);
    flitsim_text_free(&rig.wire);
}

static void expect_on_wire(const char *messages)
{
    pipe_rest(rig.pipe);
    assert_string_equal(flitsim_text_string(&rig.wire), messages);
    flitsim_text_free(&rig.wire);
}

static struct power_request request_of(struct pm_message message)
{
    return (struct power_request){ .message = message, .complete = note_completion };
}

TEST(the_host_speaks_first_and_both_introduce_themselves)
{
    pipe_up(rig.pipe);
    expect_on_wire("vfe000000010100 ^fe010000010000 v00000100030000 ^fe010000010000 "
                   "^00010000030000 vfe000000010000 ");
    assert_true(rig.host->introduced && rig.device->introduced);
    assert_true(rig.host->credits == 1 && rig.device->credits == 1);
    assert_int_equal(rig.asked, 0);
}

TEST(a_request_completes_when_the_device_has_answered)
{
    struct power_request request = request_of(flitsim_pm_reset_prep(PM_TO_S3));

    come_up();
    flitsim_power_ask(rig.host, &request);
    expect_on_wire("v02000100030000 ^fe010000010000 ");
    assert_true(rig.asked == 1 && rig.completed == 0);
    assert_int_equal(flitsim_pm_get(&rig.request, PM_RESET_TYPE), PM_TO_S3);
    flitsim_power_answer(rig.device, rig.ticket, rig.request);
    flitsim_power_answer(rig.device, rig.ticket, rig.request);
    expect_on_wire("^02010000030000 vfe000000010000 ");
    assert_true(rig.completed == 1 && request.result == POWER_ANSWERED);
}

TEST(gpf_needs_no_credit_and_reports_an_error)
{
    struct power_request request = request_of(flitsim_pm_message(PM_GPF));

    come_up();
    rig.host->credits = rig.device->credits = 0;
    flitsim_pm_set(&request.message, PM_PHASE, 1);
    flitsim_pm_set(&request.message, PM_FLUSH_CACHES, 1);
    flitsim_power_ask(rig.host, &request);
    expect_on_wire("v06000100020001 ");
    flitsim_pm_set(&rig.request, PM_PHASE1_ERROR, 1);
    flitsim_power_answer(rig.device, rig.ticket, rig.request);
    expect_on_wire("^06010000020101 ");
    assert_int_equal(flitsim_pm_get(&request.message, PM_PHASE1_ERROR), 1);
}

TEST(gpf_is_not_sent_to_a_device_without_it)
{
    struct power_request request = request_of(flitsim_pm_message(PM_GPF));

    rig.device->owner.has_gpf = false;
    come_up();
    flitsim_power_ask(rig.host, &request);
    expect_on_wire("");
    assert_true(rig.completed == 1 && request.result == POWER_UNSUPPORTED);
}

TEST(requests_take_turns_and_go_has_no_response)
{
    struct power_request requests[] = { request_of(flitsim_pm_message(PM_PMREQ)),
                                        request_of(flitsim_pm_message(PM_PMREQ)),
                                        request_of(flitsim_pm_reset_prep(PM_TO_RESET)) };

    rig.device->owner.asked = NULL;
    come_up();
    flitsim_pm_set(&requests[1].message, PM_GO, 1);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        flitsim_power_ask(rig.host, &requests[i]);
    expect_on_wire("v04000100000000 ^fe010000010000 ^04010000000000 vfe000000010000 "
                   "v04000500000000 ^fe010000010000 "
                   "v02000100100000 ^fe010000010000 ^02010000100000 vfe000000010000 ");
    assert_int_equal(rig.completed, 3);
}

TEST(a_late_answer_does_not_serve_the_next_request)
{
    struct power_request request = request_of(flitsim_pm_reset_prep(PM_TO_RESET));

    come_up();
    request.patience_ps = US;
    flitsim_power_ask(rig.host, &request);
    pipe_run_for(rig.pipe, US - 1);
    assert_int_equal(rig.completed, 0);
    pipe_run_for(rig.pipe, 1);
    assert_true(rig.completed == 1 && request.result == POWER_TIMED_OUT);

    uint64_t old_ticket = rig.ticket;

    request.patience_ps = 0;
    flitsim_power_ask(rig.host, &request);
    pipe_rest(rig.pipe);
    flitsim_power_answer(rig.device, old_ticket, rig.request);
    pipe_rest(rig.pipe);
    assert_true(rig.asked == 2 && rig.completed == 1);
}

static bool poison(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)filter;
    flitsim_tlp_set(&parcel->tlp.header, TLP_EP, 1);
    return true;
}

TEST(a_poisoned_message_is_dropped_and_reported)
{
    struct power_request request = request_of(flitsim_pm_reset_prep(PM_TO_RESET));
    struct io_filter filter = { .outbound = poison };

    come_up();
    flitsim_io_add_filter(&rig.pipe->host.port, &filter);
    flitsim_power_ask(rig.host, &request);
    pipe_rest(rig.pipe);
    assert_true(rig.asked == 0 && rig.errors[IO_POISONED_TLP] == 1);
}

TEST(in_pcie_mode_nothing_is_said)
{
    struct power_request request = request_of(flitsim_pm_reset_prep(PM_TO_RESET));

    rig.pcie_mode = true;
    pipe_up(rig.pipe);
    pipe_rest(rig.pipe);
    flitsim_power_ask(rig.host, &request);
    assert_int_equal(rig.completed, 0);
    expect_on_wire("");
    assert_true(rig.completed == 1 && request.result == POWER_NO_LINK);
}

TEST(link_loss_at_any_moment_ends_each_request_once)
{
    unsigned results[POWER_NO_LINK + 1] = { 0 };

    rig.device->owner.asked = NULL;
    for (uint64_t at_ps = 0; at_ps < 250 * NS; at_ps += NS) {
        struct power_request first = request_of(flitsim_pm_reset_prep(PM_TO_RESET));
        struct power_request second = first;

        rig.completed = 0;
        pipe_up(rig.pipe);
        pipe_run_for(rig.pipe, 2 * PIPE_LATENCY_PS);
        flitsim_power_ask(rig.host, &first);
        flitsim_power_ask(rig.host, &second);
        pipe_run_for(rig.pipe, at_ps);
        pipe_down(rig.pipe);
        flitsim_power_answer(rig.device, rig.device->ticket - 1, first.message);
        pipe_rest(rig.pipe);
        assert_int_equal(rig.completed, 2);
        results[second.result]++;
    }
    assert_true(results[POWER_ANSWERED] > 0 && results[POWER_NO_LINK] > 0);
    assert_int_equal(results[POWER_ANSWERED] + results[POWER_NO_LINK], 250);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_host_speaks_first_and_both_introduce_themselves),
        CASE(a_request_completes_when_the_device_has_answered),
        CASE(gpf_needs_no_credit_and_reports_an_error),
        CASE(gpf_is_not_sent_to_a_device_without_it),
        CASE(requests_take_turns_and_go_has_no_response),
        CASE(a_late_answer_does_not_serve_the_next_request),
        CASE(a_poisoned_message_is_dropped_and_reported),
        CASE(in_pcie_mode_nothing_is_said),
        CASE(link_loss_at_any_moment_ends_each_request_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
