#include "report/summary.h"

#include <string.h>

#include "report/table.h"
#include "sim/journey.h"

/* What does not fit one screen is left to the JSON. */
#define MOST_ROWS 6U
#define MOST_VIOLATIONS 3U
#define MOST_MISSES 6U
#define NAME_COLUMNS 18U
#define STAGE_LABEL_COLUMNS 28U
#define BAR_COLUMNS 30
#define LEAST_STAGE_NS 0.05

#define AT flitsim_json_at
#define NUMBER flitsim_json_number_at
#define WORDS flitsim_json_text_at
#define COUNT(object, key) flitsim_figure(NUMBER(object, key), 0).text
#define SHORT(object, key) flitsim_short_figure(NUMBER(object, key)).text
#define TIME(object, key) flitsim_time_figure(NUMBER(object, key)).text
#define PERCENT(object, key) flitsim_figure(100 * NUMBER(object, key), 0).text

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

PRINTF_LIKE(2, 3) static void say(struct text *out, const char *format, ...)
{
    struct text sentence = { 0 };
    va_list args;

    va_start(args, format);
    flitsim_text_vprintf(&sentence, format, args);
    va_end(args);
    flitsim_paragraph(out, flitsim_text_string(&sentence));
    out->failed |= sentence.failed;
    flitsim_text_free(&sentence);
}

static void end_table(struct text *out, struct text *rows, const char *alignment, size_t left_out)
{
    flitsim_table(out, rows, alignment);
    if (left_out > 0)
        say(out, "(and %zu more; --json gives them all)", left_out);
    flitsim_text_printf(out, "\n");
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
    end_table(out, &rows, "lrrl", selection->left_out);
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

/* A lone workload gets a column for each kind of access. Several get one each: for their reads,
 * if they have any. */
static struct stage_columns choose_columns(const struct selection *selection)
{
    struct stage_columns table = { .with_bars = selection->count == 1 };

    for (const struct shown *it = selection->shown; it < selection->shown + selection->count;
         it++) {
        size_t kind = NUMBER(it->stats, "reads") == 0;

        add_column(&table, selection->count > 1 ? it->name : "", it->stats, kind);
        if (selection->count > 1)
            continue;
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
    end_table(out, &rows, table.with_bars ? "lrl" : "l", 0);
}

/* Links */

static void show_links(struct text *out, const struct json_object *links)
{
    struct text rows = { 0 };
    size_t count = 0;

    if (json_object_object_length(links) == 0)
        return;
    flitsim_text_printf(&rows, "LINK\t\tslots down: used\tby data\tup: used\tby data\t"
                               "CRC errors\tretries\n");
    FOR_EACH_MEMBER (member, links) {
        const struct json_object *link = MEMBER_VALUE(member);
        const struct json_object *ways[] = { AT(link, "down"), AT(link, "up") };

        if (count++ >= MOST_ROWS)
            continue;
        if (AT(link, "lanes") == NULL) {
            flitsim_text_printf(&rows, "%s\t%s\t%s%%\t\t%s%%\n",
                                flitsim_clipped(MEMBER_NAME(member), NAME_COLUMNS).text,
                                WORDS(link, "mode"), PERCENT(ways[0], "utilization"),
                                PERCENT(ways[1], "utilization"));
            continue;
        }
        flitsim_text_printf(&rows, "%s\tx%s %s GT/s",
                            flitsim_clipped(MEMBER_NAME(member), NAME_COLUMNS).text,
                            COUNT(link, "lanes"), COUNT(link, "gt_per_s"));
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            flitsim_text_printf(&rows, "\t%s%%\t%s%%", PERCENT(ways[i], "slot_utilization"),
                                PERCENT(ways[i], "data_utilization"));
        flitsim_text_printf(
            &rows, "\t%s\t%s%s\n",
            flitsim_figure(NUMBER(ways[0], "crc_errors") + NUMBER(ways[1], "crc_errors"), 0).text,
            flitsim_figure(NUMBER(ways[0], "retries") + NUMBER(ways[1], "retries"), 0).text,
            NUMBER(link, "failed") != 0 ? "\tFAILED" : "");
    }
    end_table(out, &rows, "ll", count - min_u64(count, MOST_ROWS));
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
    say(out, "Slowdown%s%s: it takes %s times as long on %s.", named ? " of " : "",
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
        say(out, "Trace%s%s: %s, with %s reads, %s writes and %s fetches.", of, name,
            WORDS(trace, "format"), COUNT(trace, "reads"), COUNT(trace, "writes"),
            COUNT(trace, "fetches"));
    if (AT(shown->stats, "slowdown") != NULL)
        show_slowdown(out, shown, named);
    if (bottleneck != NULL)
        say(out, "Bottleneck%s%s: %s.", of, name, WORDS(bottleneck, "summary"));
}

/* `*count` is of the caches shown so far. */
static void show_cache(struct text *out, const char *part, const char *core,
                       const struct json_object *cache, size_t *count)
{
    if (AT(cache, "hit_rate") != NULL && (*count)++ < MOST_ROWS)
        say(out, "Cache of %s%s%s: %s%% hits, %s misses, %s write-backs.", part,
            *core != '\0' ? "." : "", core, flitsim_figure(100 * NUMBER(cache, "hit_rate"), 1).text,
            COUNT(cache, "misses"), COUNT(cache, "writebacks"));
}

static void show_caches(struct text *out, const struct json_object *components)
{
    size_t count = 0;

    FOR_EACH_MEMBER (part, components) {
        const struct json_object *cores = AT(MEMBER_VALUE(part), "cores");

        show_cache(out, MEMBER_NAME(part), "", AT(MEMBER_VALUE(part), "cache"), &count);
        if (cores != NULL)
            FOR_EACH_MEMBER (core, cores)
                show_cache(out, MEMBER_NAME(part), MEMBER_NAME(core),
                           AT(MEMBER_VALUE(core), "cache"), &count);
    }
}

static void show_homes(struct text *out, const struct json_object *components)
{
    size_t count = 0;

    FOR_EACH_MEMBER (part, components) {
        const struct json_object *home = AT(MEMBER_VALUE(part), "home");
        if (NUMBER(home, "requests") > 0 && count++ < MOST_ROWS)
            say(out,
                "Home agent of %s: %s requests, %s conflicts, %s snoops (%s needless), %s "
                "back-invalidations.",
                MEMBER_NAME(part), COUNT(home, "requests"), COUNT(home, "conflicts"),
                COUNT(home, "snoops"), COUNT(home, "needless_snoops"),
                COUNT(home, "back_invalidations"));
    }
}

static void show_history(struct text *out, const struct json_object *lines, const char *seed)
{
    if (json_object_array_length(lines) == 0)
        return;
    say(out, "  The line's last messages, each when it took effect. --seed %s repeats them.", seed);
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
        say(out, "Checks: %s loads checked, no violation.", COUNT(checks, "reads_checked"));
    else
        say(out, "Checks: FAILED. Violations: %s. Loads checked: %s.",
            COUNT(checks, "violation_count"), COUNT(checks, "reads_checked"));
    for (size_t i = 0; i < min_u64(count, MOST_VIOLATIONS); i++) {
        const struct json_object *violation = json_object_array_get_idx(violations, i);
        say(out, "- At %s%s, %s.", TIME(violation, "time_ns"),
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
        say(out, "Expectations: %s%zu of %zu met.", met < count ? "FAILED. " : "", met, count);
    for (size_t i = 0, misses = 0; i < count; i++) {
        const struct json_object *entry = json_object_array_get_idx(list, i);
        if (NUMBER(entry, "met") == 0 && misses++ < MOST_MISSES)
            say(out, "- Expected %s, but %s", WORDS(entry, "expect"), WORDS(entry, "detail"));
    }
}

void flitsim_summary(struct text *out, const struct json_object *result)
{
    struct selection selection = select_workloads(result);
    const struct json_object *speed = AT(result, "speed");

    if (selection.count > 0) {
        show_rates(out, &selection, AT(result, "groups"));
        show_stages(out, &selection);
    }
    show_links(out, AT(result, "links"));
    show_caches(out, AT(result, "components"));
    show_homes(out, AT(result, "components"));
    for (size_t i = 0; i < selection.count; i++)
        show_findings(out, &selection.shown[i], selection.count > 1);
    show_checks(out, AT(result, "checks"), WORDS(result, "seed"));
    show_expectations(out, AT(result, "expectations"));
    say(out, "Simulated %s in %s of CPU time. Seed %s, digest %s.", TIME(result, "sim_time_ns"),
        flitsim_time_figure(1e9 * NUMBER(speed, "cpu_s")).text, WORDS(result, "seed"),
        WORDS(result, "digest"));
    if (NUMBER(result, "partial") != 0)
        say(out, "PARTIAL: the run was interrupted, and these are the results so far.");
}
