/* The rows of the table of trace formats. */
#include "workload/trace/format.h"

#define MHZ UINT64_C(1000000)

/* The clock of DDR4-3200. */
#define DRAMSIM3_CLOCK_HZ (1600 * MHZ)

/* That of the trace player in DRAMSys's configs/ddr4-example.json. */
#define DRAMSYS_CLOCK_HZ (200 * MHZ)

/* clang-format off */
const struct format flitsim_trace_formats[FORMAT_COUNT] = {
    [FORMAT_LACKEY] = {
        .traits = { "lackey", .above_caches = true, .has_instructions = true },
        .no_access_remedy = "run valgrind with --tool=lackey --trace-mem=yes",
        .shape = "I|L|S|M ADDRESS,SIZE",
        .parse_line = flitsim_parse_lackey,
        .skim = flitsim_skim_lackey,
    },
    [FORMAT_DRAMSIM3] = {
        .traits = { "dramsim3", .has_time = true },
        .default_clock_hz = DRAMSIM3_CLOCK_HZ,
        .shape = "ADDRESS READ|WRITE CYCLE",
        .parse_line = flitsim_parse_dramsim3,
    },
    [FORMAT_DRAMSYS] = {
        .traits = { "dramsys", .has_time = true },
        .default_clock_hz = DRAMSYS_CLOCK_HZ,
        .shape = "CYCLE: [(SIZE)] read|write ADDRESS [DATA]",
        .parse_line = flitsim_parse_dramsys,
    },
    [FORMAT_DRAMSYS_RELATIVE] = {
        .traits = { "dramsys-relative", .has_time = true },
        .default_clock_hz = DRAMSYS_CLOCK_HZ,
        .shape = "GAP: [(SIZE)] read|write ADDRESS [DATA]",
        .parse_line = flitsim_parse_dramsys_relative,
    },
    [FORMAT_RAMULATOR1_DRAM] = {
        .traits = { .format = "ramulator1-dram" },
        .shape = "ADDRESS [R|W]",
        .parse_line = flitsim_parse_ramulator1_dram,
    },
    [FORMAT_RAMULATOR1_CPU] = {
        .traits = { "ramulator1-cpu", .has_instructions = true },
        .shape = "INSTRUCTIONS ADDRESS [WRITE-BACK]",
        .parse_line = flitsim_parse_ramulator1_cpu,
    },
    [FORMAT_RAMULATOR1_UNFILTERED] = {
        .traits = { "ramulator1-cpu-unfiltered", .above_caches = true, .has_instructions = true },
        .shape = "INSTRUCTIONS ADDRESS [R|W]",
        .parse_line = flitsim_parse_ramulator1_unfiltered,
    },
    [FORMAT_RAMULATOR2_INST] = {
        .traits = { "ramulator2-inst", .above_caches = true, .has_instructions = true },
        .shape = "INSTRUCTIONS ADDRESS [WRITE-BACK]",
        .parse_line = flitsim_parse_ramulator2_inst,
    },
    [FORMAT_RAMULATOR2_LOADSTORE] = {
        .traits = { .format = "ramulator2-loadstore" },
        .shape = "LD|ST ADDRESS",
        .parse_line = flitsim_parse_ramulator2_loadstore,
    },
    [FORMAT_PIN] = {
        .traits = { "pin", .above_caches = true },
        .shape = "IP: R|W ADDRESS [SIZE]",
        .parse_line = flitsim_parse_pin,
    },
    [FORMAT_CHAMPSIM] = {
        .traits = { "champsim", .above_caches = true, .has_instructions = true },
        .parse_record = flitsim_parse_champsim,
    },
    [FORMAT_CLOUDSUITE] = {
        .traits = { "champsim-cloudsuite", .above_caches = true, .has_instructions = true },
        .parse_record = flitsim_parse_cloudsuite,
    },
    [FORMAT_GEM5] = {
        .traits = { "gem5", .has_time = true },
        .no_access_remedy = "instruction fetches are not replayed, so probe a port that has data",
        .parse_record = flitsim_parse_gem5,
    },
};
/* clang-format on */

const char *flitsim_trace_format_name(size_t index)
{
    return index < FORMAT_COUNT ? flitsim_trace_formats[index].traits.format : NULL;
}

void flitsim_list_trace_formats(struct text *text)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        flitsim_text_printf(text, "%s%s", i == 0 ? "" : ", ", flitsim_trace_format_name(i));
}

enum flitsim_status flitsim_trace_fail_with(struct text *text, struct location at,
                                            flitsim_error **err)
{
    enum flitsim_status status =
        text->failed ? flitsim_fail_memory(err)
                     : flitsim_fail(err, FLITSIM_ERR_TRACE, at, "%s", flitsim_text_string(text));

    flitsim_text_free(text);
    return status;
}
