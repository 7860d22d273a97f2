/* What the terminal's report says of Unsolicited Events. */
#include <string.h>

#include "report/genz/summary.h"

/* "33 to fm0 by port0/port1" */
static void add_turn(struct text *rows, const struct lh_entry *turn)
{
    const struct json_object *ports = AT(MEMBER_VALUE(turn), "by_port");
    const char *joint = " by ";

    flitsim_text_printf(rows, "%s to %s", COUNT(MEMBER_VALUE(turn), "sent"),
                        flitsim_clipped(MEMBER_NAME(turn), GENZ_NAME_COLUMNS).text);
    if (AT(ports, "itself") != NULL)
        return;
    if (json_object_object_length(ports) > 2) {
        flitsim_text_printf(rows, " by %d ports", json_object_object_length(ports));
        return;
    }
    FOR_EACH_MEMBER (port, ports) {
        flitsim_text_printf(rows, "%s%s", joint, MEMBER_NAME(port));
        joint = "/";
    }
}

/* A row for each manager that it was sent to. */
static void add_life(struct text *rows, const struct json_object *life, bool in_boot)
{
    const char *lead = "";

    flitsim_text_printf(rows, "%s\t%s\t%s\t%s\t%s\t", in_boot ? "boot" : TIME(life, "raised_ns"),
                        flitsim_clipped(WORDS(life, "component"), GENZ_NAME_COLUMNS).text,
                        WORDS(life, "cause"), WORDS(life, "level"), WORDS(life, "event_id"));
    FOR_EACH_MEMBER (turn, AT(life, "managers")) {
        flitsim_text_printf(rows, "%s", lead);
        add_turn(rows, turn);
        lead = "\n\t\t\t\t\t";
    }
    flitsim_text_printf(rows, "\t%s", WORDS(life, "fate"));
    if (NUMBER(life, "sent") > 0 && AT(life, "ended_ns") != NULL && !in_boot)
        flitsim_text_printf(rows, "\t%s", TIME(life, "ended_ns"));
    flitsim_text_printf(rows, "\n");
}

static bool was_held(const struct json_object *life)
{
    const char *fate = WORDS(life, "fate");

    return strcmp(fate, "no-slot") != 0 && strcmp(fate, "not-reported") != 0;
}

/* Where not all fit, those that were never held make way. */
void flitsim_show_events(struct text *out, const struct json_object *events)
{
    const struct json_object *lists[] = { AT(events, "boot_lives"), AT(events, "lives") };
    bool all_fit = LENGTH(lists[0]) + LENGTH(lists[1]) <= MOST_GENZ_ROWS;
    struct text rows = { 0 };
    size_t count = 0;

    flitsim_text_printf(&rows, "EVENT\tfrom\tcause\tlevel\tID\tsent\tend\tat\n");
    for (size_t list = !all_fit && LENGTH(lists[1]) > 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < LENGTH(lists[list]); i++) {
            if ((all_fit || was_held(ITEM(lists[list], i))) && count++ < MOST_GENZ_ROWS)
                add_life(&rows, ITEM(lists[list], i), list == 0);
        }
    }
    if (count > 0)
        flitsim_end_table(out, &rows, "rlllrll", count - min_u64(count, MOST_GENZ_ROWS));
    flitsim_text_free(&rows);
}

void flitsim_tell_events(struct text *out, const struct json_object *result)
{
    const struct json_object *events = AT(AT(result, "genz"), "events");
    struct listing fates = { .most = MOST_ROWS };

    if (NUMBER(events, "raised") == 0)
        return;
    FOR_EACH_MEMBER (fate, AT(events, "by_fate"))
        if (json_object_get_double(MEMBER_VALUE(fate)) > 0)
            flitsim_list(&fates, "%s %s", COUNT(AT(events, "by_fate"), MEMBER_NAME(fate)),
                         MEMBER_NAME(fate));
    flitsim_say(out, "Events: %s raised and %s sent; %s.", COUNT(events, "raised"),
                flitsim_counted(NUMBER(events, "sent"), "packet").text,
                flitsim_text_string(&fates.text));
    out->failed |= fates.text.failed;
    flitsim_text_free(&fates.text);
}
