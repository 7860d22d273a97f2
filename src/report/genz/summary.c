/* What the terminal's report says of Gen-Z links, Reasons, and requests that met trouble. */
#include "report/genz/summary.h"

#include <string.h>

#define END_COLUMNS 9U

/* Links */

static double both_ways(const struct json_object *link, const char *key)
{
    return NUMBER(AT(link, "down"), key) + NUMBER(AT(link, "up"), key);
}

/* Trouble goes first, and then the busiest. */
static double interest_of(const struct json_object *link)
{
    double down = NUMBER(AT(link, "down"), "utilization");
    double up = NUMBER(AT(link, "up"), "utilization");
    double trouble =
        NUMBER(link, "outages") + both_ways(link, "crc_errors") + both_ways(link, "lost");

    return (down > up ? down : up) + (trouble > 0 ? 2 : 0);
}

struct ranking {
    size_t count; /* of all that were ranked */
    const struct lh_entry *best[MOST_ROWS];
};

static void rank_link(struct ranking *ranking, const struct lh_entry *link)
{
    double interest = interest_of(MEMBER_VALUE(link));
    size_t at = min_u64(ranking->count++, MOST_ROWS);

    for (; at > 0 && interest_of(MEMBER_VALUE(ranking->best[at - 1])) < interest; at--)
        if (at < MOST_ROWS)
            ranking->best[at] = ranking->best[at - 1];
    if (at < MOST_ROWS)
        ranking->best[at] = link;
}

static void add_link(struct text *rows, const char *name, const struct json_object *link)
{
    const struct json_object *ways[] = { AT(link, "down"), AT(link, "up") };
    double rate = NUMBER(link, "gt_per_s");

    flitsim_text_printf(
        rows, "%s\t%s - %s\tx%s %s GT/s", flitsim_clipped(name, GENZ_NAME_COLUMNS).text,
        flitsim_clipped(WORDS(ways[0], "from"), END_COLUMNS).text,
        flitsim_clipped(WORDS(ways[1], "from"), END_COLUMNS).text, COUNT(link, "lanes"),
        flitsim_figure(rate, rate != (double)(uint64_t)rate).text);
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        flitsim_text_printf(rows, "\t%s\t%s", flitsim_share_at(ways[i], "utilization").text,
                            flitsim_share_at(ways[i], "data_utilization").text);
    flitsim_text_printf(
        rows, "\t%s\t%s\t%s\n", flitsim_figure(both_ways(link, "crc_errors"), 0).text,
        flitsim_figure(both_ways(link, "lost") + both_ways(link, "expired"), 0).text,
        NUMBER(link, "failed") != 0                ? "DOWN"
        : strcmp(WORDS(link, "mode"), "genz") != 0 ? "P2P"
                                                   : "");
}

/* Without workloads, only those that met trouble are worth a row. */
static void show_links(struct text *out, const struct json_object *result)
{
    bool has_load = json_object_object_length(AT(result, "workloads")) > 0;
    struct ranking ranking = { 0 };
    struct text rows = { 0 };

    FOR_EACH_MEMBER (member, AT(result, "links"))
        if (flitsim_is_genz_link(MEMBER_VALUE(member)) &&
            (has_load || interest_of(MEMBER_VALUE(member)) > 1))
            rank_link(&ranking, member);
    if (ranking.count == 0)
        return;

    size_t shown = min_u64(ranking.count, MOST_ROWS);

    flitsim_text_printf(&rows,
                        "GEN-Z LINK\t\t\tdown: busy\tdata\tup: busy\tdata\tCRC errors\tlost\n");
    for (size_t i = 0; i < shown; i++)
        add_link(&rows, MEMBER_NAME(ranking.best[i]), MEMBER_VALUE(ranking.best[i]));
    flitsim_end_table(out, &rows, "lllrrrrrrl", ranking.count - shown);
}

/* Reasons */

static const char *class_of(const struct json_object *genz, const char *reason)
{
    const char *class = WORDS(AT(genz, "reason_classes"), reason);

    return class[0] != '\0' ? class : "unassigned";
}

/* A run in which all went well needs no table. */
static void show_reasons(struct text *out, const struct json_object *genz)
{
    const struct json_object *sent = AT(AT(genz, "reasons_sent"), "by_name");
    const struct json_object *received = AT(AT(genz, "reasons_received"), "by_name");
    struct text rows = { 0 };
    size_t count = 0;
    bool all_well = true;

    flitsim_text_printf(&rows, "REASON\tclass\tsent\treceived\n");
    FOR_EACH_MEMBER (member, sent) {
        const char *name = MEMBER_NAME(member);

        if (NUMBER(sent, name) + NUMBER(received, name) == 0)
            continue;
        all_well &= strcmp(name, "no-error") == 0;
        if (count++ < MOST_GENZ_ROWS)
            flitsim_text_printf(&rows, "%s\t%s\t%s\t%s\n", name, class_of(genz, name),
                                COUNT(sent, name), COUNT(received, name));
    }
    if (!all_well)
        flitsim_end_table(out, &rows, "ll", count - min_u64(count, MOST_GENZ_ROWS));
    flitsim_text_free(&rows);
}

/* Requests */

static void tell_retransmissions(struct text *out, const struct json_object *genz)
{
    if (NUMBER(genz, "retransmissions") == 0)
        return;
    flitsim_say(out, "Retransmissions: %s. Time-outs: %s. The longest wait for an answer was %s.",
                COUNT(genz, "retransmissions"), COUNT(genz, "timeouts"),
                TIME(genz, "longest_wait_ns"));
}

static void tell_screens_of(struct text *out, const char *name, const struct json_object *screens)
{
    bool enabled = NUMBER(screens, "enabled") != 0;

    if (NUMBER(screens, "starved") > 0)
        flitsim_say(out,
                    "Starvation at %s, whose screens are %s: %s starved. One was passed by %s "
                    "others, though at most %s waited at once.",
                    name, enabled ? "on" : "off",
                    flitsim_counted(NUMBER(screens, "starved"), "request").text,
                    COUNT(screens, "most_passed"), COUNT(screens, "most_waiting"));
    else
        flitsim_say(out, "Screens of %s: %s. Up to %s waited, each passed by at most %s.", name,
                    enabled ? flitsim_counted(NUMBER(screens, "epochs"), "epoch").text : "off",
                    flitsim_counted(NUMBER(screens, "most_waiting"), "request").text,
                    COUNT(screens, "most_passed"));
}

/* If requests starved anywhere, those are the memories to tell of. */
static void tell_screens(struct text *out, const struct json_object *result)
{
    bool starved = NUMBER(AT(result, "genz"), "starved") > 0;
    size_t count = 0;

    FOR_EACH_MEMBER (member, AT(result, "components")) {
        const struct json_object *screens = AT(MEMBER_VALUE(member), "screens");

        if (NUMBER(screens, starved ? "starved" : "most_waiting") > 0 && count++ < MOST_SENTENCES)
            tell_screens_of(out, MEMBER_NAME(member), screens);
    }
    if (count > MOST_SENTENCES)
        flitsim_say(out, "(and likewise at %zu more; --json gives them all)",
                    count - MOST_SENTENCES);
}

static void tell_failures(struct text *out, const struct json_object *genz)
{
    const struct json_object *received = AT(AT(genz, "reasons_received"), "by_name");
    struct listing causes = { .most = MOST_ROWS };

    FOR_EACH_MEMBER (member, received) {
        const char *name = MEMBER_NAME(member);
        const char *class = class_of(genz, name);

        if (NUMBER(received, name) > 0 &&
            (strstr(class, "non-transient") != NULL || strcmp(class, "unassigned") == 0))
            flitsim_list(&causes, "%s by the Reason %s", COUNT(received, name), name);
    }
    if (NUMBER(genz, "given_up") > 0)
        flitsim_list(&causes, "%s given up after too many tries", COUNT(genz, "given_up"));
    if (NUMBER(genz, "unsent") > 0)
        flitsim_list(&causes, "%s never sent, for want of a GCID or a label",
                     COUNT(genz, "unsent"));
    flitsim_tell_list(out, "Failed requests", &causes);
}

void flitsim_summary_genz_tables(struct text *out, const struct json_object *result)
{
    show_links(out, result);
    flitsim_show_fabric(out, result);
    show_reasons(out, AT(result, "genz"));
    flitsim_show_events(out, AT(AT(result, "genz"), "events"));
}

void flitsim_summary_genz_sentences(struct text *out, const struct json_object *result)
{
    flitsim_tell_fabric(out, result);
    flitsim_tell_events(out, result);
    tell_retransmissions(out, AT(result, "genz"));
    tell_screens(out, result);
    tell_failures(out, AT(result, "genz"));
}
