#include "report/summary.h"

#include <string.h>

#include "report/summary_internal.h"
#include "sim/journey.h"

#define MOST_VIOLATIONS 3U
#define MOST_MISSES 6U
#define STAGE_LABEL_COLUMNS 28U
#define BAR_COLUMNS 30
#define LEAST_STAGE_NS 0.05

/* The workloads to show. A group stands for its members if there are too many. */
struct selection {
    size_t count;
    size_t left_out;
    bool grouped;
    struct shown {
        const char *name;
        const struct json_object *stats;
        const struct lh_entry *example; /* itself, or the group's first member */
    } shown[MOST_ROWS];
};

static void select_one(struct selection *selection, struct shown shown)
{
    if (selection->count < MOST_ROWS)
        selection->shown[selection->count++] = shown;
    else
        selection->left_out++;
}

static struct selection select_workloads(const struct json_object *result)
{
    const struct json_object *workloads = AT(result, "workloads");
    bool grouped = json_object_object_length(workloads) > (int)MOST_ROWS;
    struct selection selection = { .grouped = grouped };

    FOR_EACH_MEMBER (member, workloads) {
        const struct json_object *stats = MEMBER_VALUE(member);
        const char *name = WORDS(stats, "group");
        const struct json_object *group = grouped ? AT(AT(result, "groups"), name) : NULL;

        if (group == NULL)
            select_one(&selection, (struct shown){ MEMBER_NAME(member), stats, member });
        else if (strcmp(json_object_get_string(json_object_array_get_idx(AT(group, "members"), 0)),
                        MEMBER_NAME(member)) == 0)
            select_one(&selection, (struct shown){ name, group, member });
    }
    return selection;
}

/* Bandwidth and latency */

static const struct {
    const char *name, *bandwidth, *latency, *stages;
} kinds[] = {
    { "reads", "read_gb_per_s", "read_latency_ns", "read_stages_ns" },
    { "writes", "write_gb_per_s", "write_latency_ns", "write_stages_ns" },
};

static void add_rates(struct text *rows, const char *name, const struct json_object *stats)
{
    const struct json_object *members = AT(stats, "members");
    const char *lead = "";

    if (members != NULL)
        flitsim_text_printf(rows, "%s (%zu)", flitsim_clipped(name, NAME_COLUMNS - 8).text,
                            json_object_array_length(members));
    else
        flitsim_text_printf(rows, "%s", flitsim_clipped(name, NAME_COLUMNS).text);
    flitsim_text_printf(rows, "\t%s\t%s", TIME(stats, "run_time_ns"), SHORT(stats, "gb_per_s"));

    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        const struct json_object *latency = AT(stats, kinds[kind].latency);
        if (latency == NULL)
            continue;
        flitsim_text_printf(rows, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", lead, kinds[kind].name,
                            COUNT(stats, kinds[kind].name), SHORT(stats, kinds[kind].bandwidth),
                            TIME(latency, "mean"), TIME(latency, "p50"), TIME(latency, "p99"),
                            TIME(latency, "p999"), TIME(latency, "max"));
        lead = "\n\t\t";
    }
    if (NUMBER(stats, "errors") > 0)
        flitsim_text_printf(rows, "%s\terrors\t%s", lead, COUNT(stats, "errors"));
    flitsim_text_printf(rows, "\n");
}

static void show_rates(struct text *out, const struct selection *selection,
                       const struct json_object *groups)
{
    struct text rows = { 0 };

    flitsim_text_printf(&rows,
                        "\t\ttotal\t\t\t\tlatency\n"
                        "WORKLOAD\trun time\tGB/s\t\tcount\tGB/s\tmean\tp50\tp99\tp99.9\tmax\n");
    for (const struct shown *it = selection->shown; it < selection->shown + selection->count;
         it++) {
        add_rates(&rows, it->name, it->stats);
        if (AT(it->stats, "baseline") != NULL)
            add_rates(&rows, " baseline", AT(it->stats, "baseline"));
    }
    if (!selection->grouped)
        FOR_EACH_MEMBER (group, groups)
            add_rates(&rows, MEMBER_NAME(group), MEMBER_VALUE(group));
    flitsim_end_table(out, &rows, "lrrl", selection->left_out);
}

/* Where the time goes */

struct stage_columns {
    size_t count;
    bool with_bars; /* beside the first */
    struct stage_column {
        const char *owner;
        const char *kind;
        const struct json_object *stages;
    } columns[MOST_ROWS];
};

static void add_column(struct stage_columns *table, const char *owner,
                       const struct json_object *stats, size_t kind)
{
    const struct json_object *stages = AT(stats, kinds[kind].stages);

    if (stages != NULL)
        table->columns[table->count++] = (struct stage_column){ owner, kinds[kind].name, stages };
}

static double time_taken_ns(const struct json_object *stats, size_t kind)
{
    return NUMBER(stats, kinds[kind].name) * NUMBER(AT(stats, kinds[kind].latency), "mean");
}

/* A lone workload gets a column for each kind of access. Several get one each, for the kind that
 * took them longer in all. */
static struct stage_columns choose_columns(const struct selection *selection)
{
    struct stage_columns table = { .with_bars = selection->count == 1 };

    for (const struct shown *it = selection->shown; it < selection->shown + selection->count;
         it++) {
        if (selection->count > 1) {
            add_column(&table, it->name, it->stats,
                       time_taken_ns(it->stats, 1) > time_taken_ns(it->stats, 0));
            continue;
        }
        size_t kind = NUMBER(it->stats, "reads") == 0;

        add_column(&table, "", it->stats, kind);
        if (kind == 0)
            add_column(&table, "", it->stats, 1);
        add_column(&table, "baseline", AT(it->stats, "baseline"), kind);
    }
    return table;
}

static void add_stage_heading(struct text *rows, const struct stage_columns *table)
{
    size_t room = min_u64((LINE_COLUMNS - STAGE_LABEL_COLUMNS) / table->count - 1, NAME_COLUMNS);

    flitsim_text_printf(rows, "WHERE THE TIME GOES, mean ns");
    for (size_t i = 0; i < table->count; i++) {
        const struct stage_column *column = &table->columns[i];

        if (table->with_bars)
            flitsim_text_printf(rows, "\t%s%s%s%s", column->owner,
                                column->owner[0] != '\0' ? " " : "", column->kind,
                                i == 0 ? "\t" : "");
        else
            flitsim_text_printf(rows, "\t%s", flitsim_clipped(column->owner, room).text);
    }
    flitsim_text_printf(rows, "\n");
    for (size_t i = 0; i < table->count && !table->with_bars; i++)
        flitsim_text_printf(rows, "\t%s%s", table->columns[i].kind,
                            i + 1 == table->count ? "\n" : "");
}

static int bar_length(const struct json_object *stages, const char *key)
{
    double total_ns = 0;

    for (size_t i = 0; i < STAGE_COUNT; i++)
        total_ns += NUMBER(stages, flitsim_stages[i].name);
    return total_ns > 0 ? (int)(BAR_COLUMNS * NUMBER(stages, key) / total_ns + 0.5) : 0;
}

static void add_stage_row(struct text *rows, const struct stage_columns *table, size_t stage)
{
    static const char bar[BAR_COLUMNS + 1] = "##############################";
    const char *key = flitsim_stages[stage].name;
    bool matters = false;

    for (size_t i = 0; i < table->count; i++)
        matters |= NUMBER(table->columns[i].stages, key) >= LEAST_STAGE_NS;
    if (!matters)
        return;
    flitsim_text_printf(rows, "%s", flitsim_stages[stage].label);
    for (size_t i = 0; i < table->count; i++) {
        const struct json_object *stages = table->columns[i].stages;
        double time_ns = NUMBER(stages, key);

        flitsim_text_printf(rows, "\t%s", flitsim_figure(time_ns, time_ns < 1e5).text);
        if (i == 0 && table->with_bars)
            flitsim_text_printf(rows, "\t%.*s", bar_length(stages, key), bar);
    }
    flitsim_text_printf(rows, "\n");
}

static void show_stages(struct text *out, const struct selection *selection)
{
    struct stage_columns table = choose_columns(selection);
    struct text rows = { 0 };

    if (table.count == 0)
        return;
    add_stage_heading(&rows, &table);
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        add_stage_row(&rows, &table, stage);
    flitsim_end_table(out, &rows, table.with_bars ? "lrl" : "l", 0);
}

/* Conclusions */

/* "mem0", or "mem0 + cpu". A group has no pages of its own, and gets `otherwise`. */
static void add_target(struct text *out, const struct json_object *stats, const char *otherwise)
{
    const struct json_object *pages = AT(stats, "pages");
    const char *joint = "";

    if (pages == NULL || json_object_object_length(pages) > 3) {
        flitsim_text_printf(out, "%s", otherwise);
        return;
    }
    FOR_EACH_MEMBER (member, pages) {
        flitsim_text_printf(out, "%s%s", joint, MEMBER_NAME(member));
        joint = " + ";
    }
}

static void show_slowdown(struct text *out, const struct shown *shown, bool named)
{
    struct text places = { 0 };

    add_target(&places, shown->stats, "its target");
    flitsim_text_printf(&places, " as on ");
    add_target(&places, AT(shown->stats, "baseline"), "its baseline");
    flitsim_say(out, "Slowdown%s%s: it takes %s times as long on %s.", named ? " of " : "",
                named ? shown->name : "", flitsim_figure(NUMBER(shown->stats, "slowdown"), 2).text,
                flitsim_text_string(&places));
    out->failed |= places.failed;
    flitsim_text_free(&places);
}

static void show_findings(struct text *out, const struct shown *shown, bool named)
{
    const struct json_object *example = MEMBER_VALUE(shown->example);
    const struct json_object *trace = AT(example, "trace");
    const struct json_object *bottleneck = AT(example, "bottleneck");
    const char *name = named || example != shown->stats ? MEMBER_NAME(shown->example) : "";
    const char *of = name[0] != '\0' ? " of " : "";

    if (trace != NULL)
        flitsim_say(out, "Trace%s%s: %s, with %s reads, %s writes and %s fetches.", of, name,
                    WORDS(trace, "format"), COUNT(trace, "reads"), COUNT(trace, "writes"),
                    COUNT(trace, "fetches"));
    if (AT(shown->stats, "slowdown") != NULL)
        show_slowdown(out, shown, named);
    if (bottleneck != NULL)
        flitsim_say(out, "Bottleneck%s%s: %s.", of, name, WORDS(bottleneck, "summary"));
}

static void show_history(struct text *out, const struct json_object *lines, const char *seed)
{
    if (json_object_array_length(lines) == 0)
        return;
    flitsim_say(
        out, "  The line's last messages, each when it took effect. --seed %s repeats them.", seed);
    flitsim_text_printf(out, "\n");
    for (size_t i = 0; i < json_object_array_length(lines); i++)
        flitsim_text_printf(out, "%s\n",
                            json_object_get_string(json_object_array_get_idx(lines, i)));
    flitsim_text_printf(out, "\n");
}

static void show_checks(struct text *out, const struct json_object *checks, const char *seed)
{
    const struct json_object *violations = AT(checks, "violations");
    size_t count = json_object_array_length(violations);

    if (count == 0)
        flitsim_say(out, "Checks: %s checked, no violation.",
                    flitsim_counted(NUMBER(checks, "reads_checked"), "load").text);
    else
        flitsim_say(out, "Checks: FAILED. Violations: %s. Loads checked: %s.",
                    COUNT(checks, "violation_count"), COUNT(checks, "reads_checked"));
    for (size_t i = 0; i < min_u64(count, MOST_VIOLATIONS); i++) {
        const struct json_object *violation = json_object_array_get_idx(violations, i);
        flitsim_say(out, "- At %s%s, %s.", TIME(violation, "time_ns"),
                    NUMBER(violation, "in_baseline") != 0 ? " of the baseline" : "",
                    WORDS(violation, "message"));
        show_history(out, AT(violation, "history"), seed);
    }
}

static void show_expectations(struct text *out, const struct json_object *list)
{
    size_t count = list != NULL ? json_object_array_length(list) : 0;
    size_t met = 0;

    for (size_t i = 0; i < count; i++)
        met += NUMBER(json_object_array_get_idx(list, i), "met") != 0;
    if (count > 0)
        flitsim_say(out, "Expectations: %s%zu of %zu met.", met < count ? "FAILED. " : "", met,
                    count);
    for (size_t i = 0, misses = 0; i < count; i++) {
        const struct json_object *entry = json_object_array_get_idx(list, i);
        if (NUMBER(entry, "met") == 0 && misses++ < MOST_MISSES)
            flitsim_say(out, "- Expected %s, but %s", WORDS(entry, "expect"),
                        WORDS(entry, "detail"));
    }
}

static void show_figures(struct text *out, const struct json_object *result)
{
    struct selection selection = select_workloads(result);

    if (selection.count > 0) {
        show_rates(out, &selection, AT(result, "groups"));
        show_stages(out, &selection);
    }
    flitsim_summary_parts(out, result);
    flitsim_summary_ras(out, result);
    for (size_t i = 0; i < selection.count; i++)
        show_findings(out, &selection.shown[i], selection.count > 1);
}

/* A violation that has a history has stopped the run. The figures up to then mean little, and would
 * push its diagram off the screen. */
static bool opens_with_diagram(const struct json_object *checks)
{
    const struct json_object *first = json_object_array_get_idx(AT(checks, "violations"), 0);

    return first != NULL && json_object_array_length(AT(first, "history")) > 0;
}

void flitsim_summary(struct text *out, const struct json_object *result)
{
    const struct json_object *speed = AT(result, "speed");

    if (!opens_with_diagram(AT(result, "checks")))
        show_figures(out, result);
    show_checks(out, AT(result, "checks"), WORDS(result, "seed"));
    show_expectations(out, AT(result, "expectations"));
    flitsim_say(out, "Simulated %s in %s of CPU time. Seed %s, digest %s.",
                TIME(result, "sim_time_ns"), flitsim_time_figure(1e9 * NUMBER(speed, "cpu_s")).text,
                WORDS(result, "seed"), WORDS(result, "digest"));
    if (NUMBER(result, "partial") != 0)
        flitsim_say(out, "PARTIAL: the run was interrupted, and these are the results so far.");
}
