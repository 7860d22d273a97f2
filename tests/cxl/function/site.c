#include "cxl/function/site.h"

struct visit {
    struct site site;
    void (*body)(struct site *site);
    bool ended;
};

static void pay_visit(struct task *task, void *context)
{
    struct visit *visit = context;

    flitsim_firmware_enter(visit->site.firmware, task);
    visit->body(&visit->site);
    flitsim_firmware_leave(visit->site.firmware);
    visit->ended = true;
}

void run_on_site(const char *scenario, void (*body)(struct site *site))
{
    struct scenario_source source = { .path = "site.yaml", .text = scenario };
    struct scenario *loaded = NULL;
    struct system *system = NULL;
    flitsim_error *error = NULL;

    if (flitsim_scenario_load(&source, &loaded, &error) != FLITSIM_OK)
        fail_msg("%s", flitsim_error_message(error));
    assert_int_equal(flitsim_system_new(loaded, &(struct system_options){ 0 }, &system, NULL),
                     FLITSIM_OK);

    struct firmware *firmware = system->slots[0].firmware;
    struct visit visit = {
        .site = { system, firmware, system->slots[0].port,
                  flitsim_device_in(&system->slots[0])->controls->function,
                  .base = firmware->setup.region.base },
        .body = body,
    };

    assert_true(firmware->configured);
    firmware->handlers = (struct firmware_handlers){ 0 };
    visit.site.device_hooks = visit.site.device->hooks;
    visit.site.root->hooks = visit.site.device->hooks = (struct function_hooks){ 0 };
    flitsim_task_start(&system->tasks, pay_visit, &visit);
    flitsim_clock_run(&system->sim.clock, NEVER, UINT64_MAX);
    assert_true(visit.ended);
    if (system->sim.violation_count > 0)
        fail_msg("%s", system->sim.violations[0].message);
    flitsim_system_free(system);
    flitsim_scenario_free(loaded);
}

void poke(const struct site *site, enum link_end end, unsigned field, uint64_t value)
{
    flitsim_field_write(site->firmware, end, field, value);
    (void)peek(site, end, PCI_VENDOR);
}

uint32_t dw_at(const struct site *site, enum link_end end, enum reg_block block, unsigned offset)
{
    return (uint32_t)flitsim_place_read(site->firmware, end,
                                        site->firmware->ends[end].blocks[block], offset, DW_BYTES);
}

struct probe {
    struct access access;
    struct beacon done;
};

static void end_probe(struct access *access)
{
    flitsim_beacon_light(&CONTAINER_OF(access, struct probe, access)->done);
}

enum access_result touch(const struct site *site, uint64_t address, bool write, uint8_t *byte)
{
    struct system *system = site->system;
    struct probe probe = { .access = { .address = address,
                                       .mask = WHOLE_LINE,
                                       .complete = end_probe,
                                       .write = write,
                                       .operation =
                                           write ? OP_STORE_UNCACHED : OP_LOAD_UNCACHED } };
    struct memory *memory = system->components[0].socket != NULL
                                ? flitsim_system_agent(system, &(struct workload_spec){ 0 })
                                : &system->components[0].host->memory;

    memset(probe.access.data, *byte, LINE_BYTES);
    flitsim_journey_begin(&probe.access.journey, flitsim_now(&system->sim));
    flitsim_submit(memory, &probe.access);
    assert_true(flitsim_task_wait(site->firmware->task, &probe.done, NEVER));
    *byte = probe.access.data[0];
    return probe.access.result;
}

void bounce_link(const struct site *site, unsigned field)
{
    flitsim_field_write(site->firmware, AT_PORT, field, 1);
    assert_true(flitsim_firmware_await_link(site->firmware, false, US));
    assert_false(flitsim_firmware_await_link(site->firmware, true, 10 * MS));
    assert_int_equal(peek(site, AT_PORT, PCIE_LINK_ACTIVE), 0);
    flitsim_field_write(site->firmware, AT_PORT, field, 0);
    assert_true(flitsim_firmware_await_link(site->firmware, true, SECOND));
    site->firmware->result = IO_DONE;
}
