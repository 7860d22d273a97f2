/* Requests and their completions, between two transactors. */
#include "support/test.h"

#include "cxl/io/stand.h"

struct read {
    struct io_request request;
    bool done;
    uint8_t data[TLP_MOST_PAYLOAD_BYTES];
};

/* The completions that reach the device. */
struct watch {
    struct io_filter filter;
    size_t count;
    struct tlp_header headers[MOST_LOGGED];
};

static bool note(struct io_filter *filter, struct io_parcel *parcel)
{
    struct watch *watch = CONTAINER_OF(filter, struct watch, filter);

    watch->headers[watch->count++ % MOST_LOGGED] = parcel->tlp.header;
    return true;
}

static void complete(struct io_request *request)
{
    CONTAINER_OF(request, struct read, request)->done = true;
}

static void start_read(struct stand *stand, struct read *read, uint64_t address, size_t size_bytes)
{
    read->done = false;
    read->request = (struct io_request){
        .header = flitsim_tlp_memory(TLP_MRD, address, size_bytes),
        .data = read->data,
        .ready_ps = flitsim_now(&stand->pipe->sim),
        .complete = complete,
    };
    flitsim_io_request(stand->device, &read->request);
}

static enum io_result read_now(struct stand *stand, struct read *read, uint64_t address,
                               size_t size_bytes)
{
    start_read(stand, read, address, size_bytes);
    pipe_rest(stand->pipe);
    assert_true(read->done);
    return read->request.result;
}

static void post_write(struct stand *stand, uint64_t address, size_t size_bytes, unsigned flag)
{
    struct io_parcel *parcel = flitsim_io_parcel_new(
        stand->device->port, flitsim_tlp_memory(TLP_MWR, address, size_bytes));

    if (flag != 0)
        flitsim_tlp_set(&parcel->tlp.header, flag, 1);
    memset(parcel->tlp.payload, 0xFF, flitsim_tlp_payload_bytes(&parcel->tlp.header));
    flitsim_io_post(stand->device, parcel, flitsim_now(&stand->pipe->sim));
}

TEST(a_long_read_completes_in_parts_that_end_on_lines)
{
    /* Length in bytes, Byte Count and Lower Address of 300 bytes from 1032h. */
    static const unsigned parts[][3] = { { 80, 300, 0x32 }, { 128, 222, 0 }, { 96, 94, 0 } };
    struct stand *stand = stand_new(8, 0, 1);
    struct watch watch = { .filter.inbound = note };
    struct read read;

    flitsim_io_add_filter(stand->device->port, &watch.filter);
    assert_int_equal(read_now(stand, &read, 0x1032, 300), IO_DONE);
    assert_memory_equal(read.data + 2, stand->bytes + 0x1032, 300);
    assert_int_equal(watch.count, COUNT_OF(parts));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_int_equal(flitsim_tlp_payload_bytes(&watch.headers[i]), parts[i][0]);
        assert_int_equal(flitsim_tlp_get(&watch.headers[i], CPL_BYTE_COUNT), parts[i][1]);
        assert_int_equal(flitsim_tlp_get(&watch.headers[i], CPL_LOWER_ADDRESS), parts[i][2]);
    }
    stand_free(stand);
}

TEST(poison_spoils_only_its_own_line)
{
    struct stand *stand = stand_new(8, 0, 1);
    struct read read;

    stand->results[3] = ACCESS_POISONED;
    assert_int_equal(read_now(stand, &read, 0, 512), IO_POISONED);
    assert_int_equal(read.request.poisoned_lines, 1 << 3);
    assert_int_equal(stand->errors[UP][IO_POISONED_TLP], 1);
    stand_free(stand);
}

TEST(a_request_that_memory_cannot_serve_is_refused_and_logged)
{
    struct stand *stand = stand_new(8, 0, 1);
    struct read read;

    stand->results[1] = ACCESS_UNREACHABLE;
    assert_int_equal(read_now(stand, &read, STAND_BYTES, 4), IO_UNSUPPORTED);
    assert_int_equal(read_now(stand, &read, 0, 128), IO_ABORTED);
    post_write(stand, STAND_BYTES, 4, 0);
    post_write(stand, 0, 4, TLP_EP);
    post_write(stand, 0, 132, 0);
    assert_int_equal(read_now(stand, &read, 0, 4), IO_DONE);
    assert_int_equal(stand->store_count, 0);
    assert_int_equal(stand->errors[DOWN][IO_UNSUPPORTED_REQUEST], 2);
    assert_int_equal(stand->errors[DOWN][IO_COMPLETER_ABORT], 1);
    assert_int_equal(stand->errors[DOWN][IO_POISONED_TLP], 1);
    assert_int_equal(stand->errors[DOWN][IO_MALFORMED_TLP], 1);
    stand_free(stand);
}

TEST(a_posted_write_that_fails_leaves_poison)
{
    struct stand *stand = stand_new(8, 0, 1);
    struct read read;

    stand->results[1] = ACCESS_UNREACHABLE;
    post_write(stand, 0, 128, 0);
    assert_int_equal(read_now(stand, &read, 0, 128), IO_POISONED);
    assert_int_equal(read.request.poisoned_lines, 2);
    stand_free(stand);
}

TEST(a_completion_that_comes_after_the_time_out_is_unexpected)
{
    struct stand *stand = stand_new(8, 0, 1);
    struct read read;

    stand->device->settings.timeout_ps = 50 * US;
    stand->least_ps = 60 * US;
    start_read(stand, &read, 0, 4);
    pipe_run_for(stand->pipe, 50 * US - 1);
    assert_false(read.done);
    pipe_rest(stand->pipe);
    assert_int_equal(read.request.result, IO_TIMED_OUT);
    assert_int_equal(stand->errors[UP][IO_COMPLETION_TIMEOUT], 1);
    assert_int_equal(stand->errors[UP][IO_UNEXPECTED_COMPLETION], 1);
    stand_free(stand);
}

TEST(five_bit_tags_allow_32_open_reads)
{
    static struct read reads[40];
    struct stand *stand = stand_new(64, 0, 1);

    stand->least_ps = 10 * US;
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        start_read(stand, &reads[i], i * LINE_BYTES, 4);
    pipe_run_for(stand->pipe, 5 * US);
    assert_int_equal(stand->device->port->stats.tlps[NON_POSTED], 32);
    pipe_rest(stand->pipe);
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        assert_memory_equal(reads[i].data, stand->bytes + i * LINE_BYTES, 4);
    stand_free(stand);
}

static bool stores_keep_order(unsigned flag)
{
    struct stand *stand = stand_new(64, 0, 1);
    struct read read;
    bool in_order = true;

    for (size_t i = 0; i < 16; i++)
        post_write(stand, i * 128 + 1, 126, flag);
    assert_int_equal(read_now(stand, &read, 0, 2048), IO_DONE);
    for (size_t i = 0; i < 2048; i++)
        assert_int_equal(read.data[i], i % 128 == 0 || i % 128 == 127 ? i % 251 : 0xFF);
    for (size_t i = 0; i < 32; i++)
        in_order &= stand->stores[i] == i * LINE_BYTES;
    stand_free(stand);
    return in_order;
}

TEST(writes_take_effect_in_order_unless_relaxed_and_a_read_pushes_them)
{
    assert_true(stores_keep_order(0));
    assert_false(stores_keep_order(TLP_RO));
}

TEST(a_link_that_goes_down_ends_the_open_reads)
{
    struct stand *stand = stand_new(8, 0, 1);
    struct read read;

    stand->least_ps = US;
    start_read(stand, &read, 0, 512);
    pipe_run_for(stand->pipe, 500 * NS);
    pipe_down(stand->pipe);
    pipe_up(stand->pipe);
    pipe_rest(stand->pipe);
    assert_int_equal(read.request.result, IO_NO_LINK);
    assert_int_equal(stand->errors[UP][IO_UNEXPECTED_COMPLETION], 0);
    assert_int_equal(read_now(stand, &read, 0, 512), IO_DONE);
    stand_free(stand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_read_completes_in_parts_that_end_on_lines),
        cmocka_unit_test(poison_spoils_only_its_own_line),
        cmocka_unit_test(a_request_that_memory_cannot_serve_is_refused_and_logged),
        cmocka_unit_test(a_posted_write_that_fails_leaves_poison),
        cmocka_unit_test(a_completion_that_comes_after_the_time_out_is_unexpected),
        cmocka_unit_test(five_bit_tags_allow_32_open_reads),
        cmocka_unit_test(writes_take_effect_in_order_unless_relaxed_and_a_read_pushes_them),
        cmocka_unit_test(a_link_that_goes_down_ends_the_open_reads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
