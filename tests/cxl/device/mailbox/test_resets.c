/* What each reset keeps, and a link that goes down under load. */
#include "cxl/device/controls.h"
#include "cxl/device/mailbox/stand.h"

enum kept {
    POLICY = 1,
    ALERTS = 2,
    VOLATILE = 4,   /* data and poison */
    CONTROLLER = 8, /* timestamp, counts, viral, fatal */
    RECORDS = 16,
};

static const unsigned keeps[] = {
    [MEMDEV_FUNCTION_RESET] = ALERTS | VOLATILE | CONTROLLER | RECORDS,
    [MEMDEV_CXL_RESET] = VOLATILE | CONTROLLER | RECORDS,
    [MEMDEV_CXL_RESET_AND_CLEAR] = CONTROLLER | RECORDS,
    [MEMDEV_WARM_RESET] = VOLATILE | RECORDS,
    [MEMDEV_COLD_RESET] = 0,
};

static struct stand *used_device(void)
{
    struct stand *stand = stand_new();

    for (uint64_t at = PERSISTENT_AT - 128; at <= PERSISTENT_AT; at += 128) {
        write_word(stand, at, 5);
        write_poison(stand, at + 64);
    }
    flitsim_memdev_fault(stand->memdev, FAULT_CORRECTABLE, 0);
    assert_answer(stand, 0x0103, "01010101", "");
    assert_answer(stand, 0x4202, "08 08 (6) 0900 0000", "");
    assert_answer(stand, 0x0301, "(7) 01", "");
    assert_answer(stand, 0x4103, "(8) 77", "");
    flitsim_memdev_fail(stand->memdev);
    flitsim_memdev_go_viral(stand->memdev);
    return stand;
}

/* Whether a byte of a command's output is not zero. */
static bool shows(struct stand *stand, unsigned opcode, size_t offset)
{
    assert_int_equal(ask(stand, opcode, ""), 0);
    return stand->payload[offset] != 0;
}

TEST(each_reset_keeps_what_the_manual_says)
{
    for (unsigned reset = 0; reset < COUNT_OF(keeps); reset++) {
        struct stand *stand = used_device();
        bool keeps_volatile = keeps[reset] & VOLATILE;
        bool keeps_controller = keeps[reset] & CONTROLLER;

        stand->device->mailbox->reset(stand->device->mailbox, reset);
        assert_int_equal(shows(stand, 0x0102, 0), !!(keeps[reset] & POLICY));
        assert_int_equal(shows(stand, 0x4201, 0), !!(keeps[reset] & ALERTS));
        assert_int_equal(stand_status(stand).logs_with_events, keeps[reset] & RECORDS ? 0xB : 0);

        assert_int_equal(read_word(stand, PERSISTENT_AT - 128), keeps_volatile ? 5 : 0);
        assert_int_equal(reads_poison(stand, PERSISTENT_AT - 64), keeps_volatile);
        assert_int_equal(count_poison(stand), 1 + keeps_volatile);
        assert_int_equal(read_word(stand, PERSISTENT_AT), 5);
        assert_true(reads_poison(stand, PERSISTENT_AT + 64));
        assert_answer(stand, 0x4102, "(4) 01000000", "77");

        assert_int_equal(shows(stand, 0x0300, 7), keeps_controller);
        assert_int_equal(shows(stand, 0x4200, 0xA), keeps_controller);
        assert_int_equal(stand_status(stand).fatal, keeps_controller);
        write_word(stand, PERSISTENT_AT, 6);
        assert_int_equal(read_word(stand, PERSISTENT_AT), keeps_controller ? 5 : 6);
        stand_free(stand);
    }
}

TEST(a_cold_reset_empties_a_volatile_device)
{
    struct type3_config config = stand_config("ideal");

    config.persistent_bytes = 0;
    struct stand *stand = stand_with(config);

    write_word(stand, STAND_BYTES - 64, 5);
    write_poison(stand, 0);
    flitsim_memdev_reset(stand->memdev, MEMDEV_COLD_RESET);
    assert_int_equal(read_word(stand, STAND_BYTES - 64), 0);
    assert_int_equal(read_word(stand, 0), 0);
    assert_int_equal(count_poison(stand), 0);
    stand_free(stand);
}

TEST(a_reset_at_any_moment_aborts_a_command_and_the_next_one_is_right)
{
    static const char *const presets[] = { "ideal", "ddr5-4800", "rram" };
    struct random random = { 1 };

    for (unsigned i = 0; i < 150; i++) {
        struct stand *stand = stand_with(stand_config(presets[i % COUNT_OF(presets)]));

        assert_int_equal(ASK_WORDS(stand, 0xC000, 0x28, PERSISTENT_AT, 300, 0, 3), 1);
        rig_settle(stand->rig);
        assert_int_equal(ASK_WORDS(stand, 0xC000, 0x28, 0, MIB, i % 4, 128 * MIB), 1);
        stand_wait(stand, flitsim_random_below(&random, 2 * US));
        flitsim_memdev_reset(stand->memdev, i % COUNT_OF(keeps));
        assert_false(stand_status(stand).running);
        assert_int_equal(stand_status(stand).code, 0x12);
        assert_int_equal(ask(stand, 0xC001, ""), 3);

        assert_int_equal(ASK_WORDS(stand, 0xC000, 0x28, PERSISTENT_AT, 600, 2), 1);
        rig_settle(stand->rig);
        assert_int_equal(stand->completions, 2);
        assert_int_equal(ask(stand, 0xC001, ""), 0);
        assert_int_equal(output_word(stand, 0), 300 * 8 * 3);
        stand_free(stand);
    }
}

static size_t count_spare(const struct pool *pool)
{
    size_t count = 0;

    for (void *object = pool->free; object != NULL; count++)
        memcpy(&object, object, sizeof(object));
    return count;
}

#define BURST 400U
#define SPARE_PARCELS 2000U

/* With enough spare ones no more are made, so that a lost one shows. */
static void stock_parcels(struct fabric *fabric)
{
    struct fifo parcels = { 0 };

    for (size_t i = 0; i < SPARE_PARCELS; i++)
        flitsim_fifo_push(&parcels, &flitsim_fabric_new_parcel(fabric)->node);
    while (!flitsim_fifo_empty(&parcels))
        flitsim_fabric_free_parcel(fabric, FIFO_POP(&parcels, struct parcel));
}

static void send_burst(struct stand *stand, struct random *random, uint64_t tag)
{
    for (unsigned i = 0; i < BURST; i++) {
        uint64_t address = flitsim_random_below(random, STAND_BYTES / 64) * 64;
        struct message request = i % 3 == 0 ? write_request(address, i) : read_request(address);

        flitsim_message_set(&request, M2S_TAG, tag);
        rig_send(stand->rig, &request);
    }
}

static void expect_second_life(struct rig *rig, const struct message *response)
{
    (void)rig;
    assert_int_equal(flitsim_message_get(response, S2M_TAG), 2);
}

/* An SSD still holds the old requests long after the link is back. */
TEST(a_link_that_comes_back_carries_nothing_old_and_loses_no_parcel)
{
    static const char *const presets[] = { "ideal", "ddr5-4800", "3dxp", "ssd" };
    struct random random = { 2 };

    for (unsigned i = 0; i < 200; i++) {
        struct type3_config config = stand_config(presets[i % COUNT_OF(presets)]);

        config.queue_depth = 1 + flitsim_random_below(&random, 64);
        struct stand *stand = stand_with(config);
        struct rig *rig = stand->rig;

        stock_parcels(&rig->fabric);
        send_burst(stand, &random, 1);
        assert_int_equal(ASK_WORDS(stand, 0xC000, 0x28, 0, 300, 2), 1);
        stand_wait(stand, flitsim_random_below(&random, 600 * NS));
        flitsim_link_hold(rig->link, HOLD_CUT, true);
        stand_wait(stand, 10 * NS);
        flitsim_link_hold(rig->link, HOLD_CUT, false);
        rig->on_message = expect_second_life;
        rig->received_total = 0;
        while (rig->link->ports[DOWN].closed)
            flitsim_clock_run(&rig->sim.clock, NEVER, 1);

        send_burst(stand, &random, 2);
        rig_settle(rig);
        assert_int_equal(rig->received_total, BURST);
        assert_int_equal(stand->completions, 1);
        assert_int_equal(count_spare(&rig->fabric.parcels), SPARE_PARCELS);
        stand_free(stand);
    }
}

TEST(a_write_after_the_flush_makes_the_shutdown_dirty)
{
    for (unsigned writes = 0; writes < 2; writes++) {
        struct stand *stand = stand_with(stand_config("3dxp"));
        struct type3 *device = stand->device;
        struct device_controls controls = { .persistent = device, .drain.is_clean = true };

        device->buffer = flitsim_write_buffer_new(device->media, &device->store);
        assert_non_null(device->buffer);
        if (writes > 0)
            write_word(stand, PERSISTENT_AT, 7);
        assert_int_equal(flitsim_device_cut_power(&controls), writes == 0);
        assert_int_equal(stand->memdev->health.dirty, writes > 0);
        stand_free(stand);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reset_keeps_what_the_manual_says),
        cmocka_unit_test(a_cold_reset_empties_a_volatile_device),
        cmocka_unit_test(a_reset_at_any_moment_aborts_a_command_and_the_next_one_is_right),
        cmocka_unit_test(a_link_that_comes_back_carries_nothing_old_and_loses_no_parcel),
        cmocka_unit_test(a_write_after_the_flush_makes_the_shutdown_dirty),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
