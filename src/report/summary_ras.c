/* What the terminal's report says of errors, resets and near-memory operations. */
#include "report/summary_internal.h"

static void add_item(struct text *list, double count, const char *one, const char *many)
{
    if (count > 0)
        flitsim_text_printf(list, "%s%s %s", list->length > 0 ? ", " : "",
                            flitsim_figure(count, 0).text, count == 1 ? one : many);
}

static void list_errors(struct text *list, const struct json_object *ras)
{
    const struct json_object *records = AT(ras, "event_records");
    const struct json_object *logged = AT(ras, "logged");
    double record_count = 0;

    add_item(list, NUMBER(ras, "correctable"), "correctable error", "correctable errors");
    add_item(list, NUMBER(ras, "nonfatal"), "non-fatal error", "non-fatal errors");
    add_item(list, NUMBER(ras, "fatal"), "fatal error", "fatal errors");
    for (size_t i = 0, count = json_object_array_length(logged); i < count; i++)
        flitsim_text_printf(list, "%s%s%s", i == 0 ? " (" : ", ",
                            json_object_get_string(json_object_array_get_idx(logged, i)),
                            i + 1 == count ? ")" : "");
    if (records != NULL)
        FOR_EACH_MEMBER (log, records)
            record_count += json_object_get_double(MEMBER_VALUE(log));
    add_item(list, record_count, "event record", "event records");
    add_item(list, NUMBER(ras, "dropped_writes"), "dropped write", "dropped writes");
    if (NUMBER(ras, "was_viral") != 0)
        flitsim_text_printf(list, "%s%s viral", list->length > 0 ? "; " : "",
                            NUMBER(ras, "viral") != 0 ? "is" : "was");
}

static void list_outcome(struct text *list, const struct json_object *event)
{
    double done = NUMBER(event, "done");

    flitsim_text_printf(list, "%s %s %s", WORDS(event, "do"),
                        AT(event, "device_time_ns") != NULL ? "in" : "of", WORDS(event, "part"));
    if (AT(event, "to") != NULL)
        flitsim_text_printf(list, " to %s", WORDS(event, "to"));
    if (done == 1)
        flitsim_text_printf(list, ", in %s", TIME(event, "time_ns"));
    else if (done > 1)
        flitsim_text_printf(list, ", %s times, in %s each", COUNT(event, "done"),
                            TIME(event, "time_ns"));
    if (AT(event, "value") != NULL)
        flitsim_text_printf(list, ", gives %s", WORDS(event, "value"));
    if (AT(event, "clean") != NULL)
        flitsim_text_printf(list, ", with %s flush of %s",
                            NUMBER(event, "clean") != 0 ? "a clean" : "an UNCLEAN",
                            TIME(event, "flush_time_ns"));
    if (AT(event, "flush_energy_uj") != NULL)
        flitsim_text_printf(list, " on %.4g mJ", NUMBER(event, "flush_energy_uj") / 1000);
    add_item(list, NUMBER(event, "lost_lines"), "lost line", "lost lines");
    add_item(list, NUMBER(event, "poisoned_lines"), "poisoned line", "poisoned lines");
    add_item(list, NUMBER(event, "failed"), "FAILED", "FAILED");
    if (AT(event, "reason") != NULL)
        flitsim_text_printf(list, " (%s)", WORDS(event, "reason"));
    add_item(list, NUMBER(event, "skipped"), "skipped", "skipped");
    if (done + NUMBER(event, "failed") == 0)
        flitsim_text_printf(list, ", not done");
}

static void list_awaited(struct text *list, const struct json_object *workload)
{
    if (AT(workload, "waits_for") != NULL)
        flitsim_text_printf(list, "left waiting for %s to come online",
                            WORDS(workload, "waits_for"));
}

/* A sentence for each member that has something to say in its `part`, or else in itself. */
static void show_members(struct text *out, const struct json_object *members, const char *part,
                         const char *heading,
                         void (*describe)(struct text *list, const struct json_object *object))
{
    size_t count = 0;

    FOR_EACH_MEMBER (member, members) {
        const struct json_object *object =
            part != NULL ? AT(MEMBER_VALUE(member), part) : MEMBER_VALUE(member);
        struct text list = { 0 };

        if (object != NULL)
            describe(&list, object);
        if (list.length > 0 && count++ < MOST_ROWS)
            flitsim_say(out, "%s %s: %s.", heading, MEMBER_NAME(member),
                        flitsim_text_string(&list));
        out->failed |= list.failed;
        flitsim_text_free(&list);
    }
    if (count > MOST_ROWS)
        flitsim_say(out, "(and %s more; --json gives them all)",
                    flitsim_figure((double)(count - MOST_ROWS), 0).text);
}

void flitsim_summary_ras(struct text *out, const struct json_object *result)
{
    show_members(out, AT(result, "events"), NULL, "Event", list_outcome);
    show_members(out, AT(result, "workloads"), NULL, "Workload", list_awaited);
    show_members(out, AT(result, "components"), "ras", "Logs of", list_errors);
}
