/* The host's driver against a Type 3 device, through MMIO and MSI-X on a system that has booted. */
#include "cxl/firmware/memory_driver.h"

#include "scenario/loading.h"
#include "scenario/system.h"

#define MOST_SEEN 64U

struct machine {
    struct system *system;
    struct firmware *firmware;
    struct memdev *memdev;

    struct near_request request;
    uint64_t timeout_ps;
    struct near_result result;
    unsigned code;
    uint64_t took_ps;

    struct event_driver driver;
    unsigned seen;
    uint8_t records[MOST_SEEN][RECORD_BYTES];
};

static void boot(struct machine *machine)
{
    *machine = (struct machine){ .timeout_ps = NEVER };
    assert_int_equal(
        flitsim_system_new(LOAD(SYSTEM), &(struct system_options){ 0 }, &machine->system, NULL),
        FLITSIM_OK);
    machine->firmware = machine->system->slots[0].firmware;
    machine->firmware->handlers = (struct firmware_handlers){ 0 }; /* the tests bring a driver */
    machine->memdev = &machine->system->components[1].type3->memdev;
}

static void do_nothing(struct timer *timer)
{
    (void)timer;
}

/* NEVER runs until nothing moves. */
static void run_for(struct machine *machine, uint64_t span_ps)
{
    struct clock *clock = &machine->system->sim.clock;
    struct timer end = flitsim_timer(do_nothing);

    if (span_ps != NEVER)
        flitsim_timer_set(clock, &end, clock->now_ps + span_ps);
    flitsim_clock_run(clock, end.at_ps, UINT64_MAX);
}

static void shut_down(struct machine *machine)
{
    assert_int_equal(machine->system->sim.status, FLITSIM_OK);
    assert_int_equal(machine->system->sim.violation_count, 0);
    assert_null(machine->firmware->task);
    flitsim_system_free(machine->system);
}

static void operate(struct task *task, void *context)
{
    struct machine *machine = context;
    uint64_t start_ps = flitsim_now(&machine->system->sim);

    flitsim_firmware_enter(machine->firmware, task);
    machine->code = flitsim_run_near_memory(machine->firmware, &machine->request,
                                            machine->timeout_ps, &machine->result);
    flitsim_firmware_leave(machine->firmware);
    machine->took_ps = flitsim_now(&machine->system->sim) - start_ps;
}

static unsigned run_near(struct machine *machine, struct near_request request)
{
    machine->request = request;
    flitsim_task_start(&machine->system->tasks, operate, machine);
    run_for(machine, NEVER);
    return machine->code;
}

TEST(operations_give_their_results_for_a_few_transactions)
{
    struct machine machine;

    boot(&machine);
    assert_int_equal(run_near(&machine, (struct near_request){ NEAR_FILL, 64, 1000, 0x105 }), 0);
    assert_int_equal(run_near(&machine, (struct near_request){ NEAR_COPY, 64, 500, MIB }), 0);
    flitsim_memdev_fault(machine.memdev, FAULT_POISON, MIB);

    uint64_t transactions = machine.firmware->transactions;

    assert_int_equal(run_near(&machine, (struct near_request){ NEAR_SUM, 0, 4 * MIB / 64 }), 0);
    assert_int_equal(machine.result.value, 1499 * 8 * 0x105);
    assert_int_equal(machine.result.poisoned_lines, 1);
    assert_int_equal(machine.result.first_poisoned, MIB);
    assert_in_range(machine.result.time_ps, 54 * US, 65 * US); /* 76.8 GB/s would take 54.6 */
    assert_in_range(machine.took_ps - machine.result.time_ps, 2 * US, 10 * US);
    assert_in_range(machine.firmware->transactions - transactions, 20, 50);

    assert_int_equal(run_near(&machine, (struct near_request){ NEAR_SEARCH, 0, 99, 5, 0x100 }), 0);
    assert_int_equal(machine.result.value, 98 * 8);
    assert_int_equal(machine.result.first_match, 64);
    shut_down(&machine);
}

TEST(a_refusal_a_timeout_and_a_lost_link_each_have_their_code)
{
    struct near_request long_sum = { NEAR_SUM, 0, 4 * MIB / 64 };
    struct machine machine;

    boot(&machine);
    assert_int_equal(run_near(&machine, (struct near_request){ NEAR_SUM, TIB, 1 }), 0xF);
    machine.timeout_ps = 10 * US;
    assert_int_equal(run_near(&machine, long_sum), MAILBOX_NO_ANSWER);

    machine.timeout_ps = NEVER;
    machine.code = 0;
    flitsim_task_start(&machine.system->tasks, operate, &machine);
    run_for(&machine, 20 * US);
    flitsim_link_hold(machine.system->links[0], HOLD_CUT, true);
    run_for(&machine, NEVER);
    assert_int_equal(machine.code, MAILBOX_NO_ANSWER);

    flitsim_link_hold(machine.system->links[0], HOLD_CUT, false);
    run_for(&machine, NEVER);
    assert_int_equal(run_near(&machine, long_sum), 0);
    shut_down(&machine);
}

static void keep(struct event_driver *driver, enum severity severity,
                 const uint8_t record[RECORD_BYTES])
{
    struct machine *machine = CONTAINER_OF(driver, struct machine, driver);

    assert_int_equal(record[0x11], severity);
    assert_true(machine->seen < MOST_SEEN);
    memcpy(machine->records[machine->seen++], record, RECORD_BYTES);
}

static void start_driver(struct machine *machine)
{
    machine->driver.deliver = keep;
    flitsim_event_driver_start(&machine->driver, machine->firmware);
    run_for(machine, NEVER);
}

static unsigned logs_with_events(const struct machine *machine)
{
    return machine->memdev->mailbox.status(&machine->memdev->mailbox).logs_with_events;
}

TEST(an_interrupt_brings_the_records_gravest_first)
{
    struct machine machine;

    boot(&machine);
    flitsim_memdev_fault(machine.memdev, FAULT_POISON, 0x40);
    start_driver(&machine);
    assert_int_equal(machine.seen, 1);

    uint64_t now_ns = flitsim_now(&machine.system->sim) / NS;

    for (uint64_t line = 0; line < 40; line++)
        flitsim_memdev_fault(machine.memdev, FAULT_CORRECTABLE, 64 * line);
    flitsim_memdev_fault(machine.memdev, FAULT_UNCORRECTABLE, 0x1000);
    run_for(&machine, NEVER);
    assert_int_equal(machine.seen, 2 + 32);
    assert_int_equal(machine.driver.records[SEVERITY_FAILURE], 1);
    assert_int_equal(machine.driver.lost_records, 8);
    assert_int_equal(logs_with_events(&machine), 0);

    assert_int_equal(flitsim_load_le64(machine.records[1] + 0x30), 0x1001);
    assert_in_range(flitsim_load_le64(machine.records[1] + 0x18), now_ns - 3000, now_ns);
    for (uint64_t line = 0; line < 32; line++)
        assert_int_equal(flitsim_load_le64(machine.records[2 + line] + 0x30), 64 * line + 1);
    shut_down(&machine);
}

/* Errors come while the driver is at work, while the link is down, and after it is back. */
TEST(no_record_is_missed_and_only_a_lost_link_repeats_one)
{
    struct random random = { 3 };
    struct machine machine;

    boot(&machine);
    start_driver(&machine);
    for (uint64_t i = 0; i < 300; i++) {
        bool cuts = i % 2 == 0;
        unsigned lines_seen = 0;

        machine.seen = 0;
        for (uint64_t line = 0; line < 4; line++) {
            flitsim_memdev_fault(machine.memdev, FAULT_CORRECTABLE, 64 * line);
            run_for(&machine, flitsim_random_below(&random, 15 * US));
            if (cuts && line < 2)
                flitsim_link_hold(machine.system->links[0], HOLD_CUT, line == 0);
        }
        run_for(&machine, NEVER);
        assert_int_equal(logs_with_events(&machine), 0);
        assert_in_range(machine.seen, 4, 4 + cuts);
        for (unsigned k = 0; k < machine.seen; k++)
            lines_seen |= 1U << machine.records[k][0x30] / 64;
        assert_int_equal(lines_seen, 0xF);
    }
    shut_down(&machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_give_their_results_for_a_few_transactions),
        cmocka_unit_test(a_refusal_a_timeout_and_a_lost_link_each_have_their_code),
        cmocka_unit_test(an_interrupt_brings_the_records_gravest_first),
        cmocka_unit_test(no_record_is_missed_and_only_a_lost_link_repeats_one),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}
