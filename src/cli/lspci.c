/* flitsim lspci: boots a scenario, and prints what one host finds on its buses. */
#include "cli/scenario_source.h"
#include "cli/standard_output.h"
#include "cxl/firmware/listing.h"
#include "scenario/system.h"

struct bus_scan {
    struct system *system;
    size_t host;
    bool summary;
    struct text out;
};

static void scan_buses(struct task *task, void *context)
{
    struct bus_scan *scan = context;
    const struct scenario *scenario = scan->system->scenario;

    for (size_t i = 0; i < scenario->slot_count; i++) {
        const struct slot_spec *slot = &scenario->slots[i];
        const char *names[] = {
            [AT_PORT] = scenario->links[slot->link].entry.name,
            [AT_DEVICE] = scenario->components[slot->device].entry.name,
        };
        struct firmware *firmware = scan->system->slots[i].firmware;

        if (slot->host != scan->host)
            continue;
        flitsim_firmware_enter(firmware, task);
        for (enum link_end end = AT_PORT; end <= AT_DEVICE; end++) {
            if (!flitsim_is_listed(firmware, end))
                continue;
            flitsim_list_title(firmware, end, names[end], &scan->out);
            (scan->summary ? flitsim_list_summary : flitsim_list_bytes)(firmware, end, &scan->out);
            flitsim_text_printf(&scan->out, "\n");
        }
        flitsim_firmware_leave(firmware);
    }
}

static enum flitsim_status list(const struct arguments *arguments, struct scenario **scenario,
                                struct bus_scan *scan, flitsim_error **err)
{
    struct scenario_source source;
    uint64_t seed = 0;

    TRY(cli_scenario_source(arguments, arguments->operands[0], &source, &seed, err));
    TRY(flitsim_scenario_load(&source, scenario, err));
    TRY(flitsim_find_named_host(*scenario, arguments->values[OPTION_HOST], &scan->host, err));
    TRY(flitsim_system_new(*scenario, &(struct system_options){ 0 }, &scan->system, err));

    struct sim *sim = &scan->system->sim;

    flitsim_task_start(&scan->system->tasks, scan_buses, scan);
    flitsim_clock_run(&sim->clock, NEVER, UINT64_MAX);
    if (sim->status != FLITSIM_OK || scan->out.failed)
        return flitsim_fail_memory(err);
    cli_print(flitsim_text_string(&scan->out));
    return FLITSIM_OK;
}

static enum exit_status run_command(const struct arguments *arguments)
{
    struct scenario *scenario = NULL;
    struct bus_scan scan = { .summary = arguments->values[OPTION_SUMMARY] != NULL };
    flitsim_error *error = NULL;
    enum flitsim_status status = list(arguments, &scenario, &scan, &error);

    flitsim_text_free(&scan.out);
    flitsim_system_free(scan.system);
    flitsim_scenario_free(scenario);
    return status == FLITSIM_OK ? EXIT_WELL : cli_report_error(status, error);
}

const struct command cli_lspci_command = {
    .name = "lspci",
    .operands = "SCENARIO",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OPTION_SET) | TAKES(OPTION_SEED) | TAKES(OPTION_HOST) | TAKES(OPTION_SUMMARY),
    .summary = "print config space after boot, as 'lspci -xxxx' does",
    .details = "SCENARIO is a YAML file, - for standard input, or the name of a built-in example.\n"
               "The real lspci decodes the output, with 'lspci -F dump -vvv'.",
    .examples = "flitsim lspci switch --summary\n"
                "flitsim lspci expander > dump\n",
    .run = run_command,
};
