/* What the terminal's report says of links, switches, caches, Home agents and Type 2 memories. */
#include <stdio.h>
#include <string.h>

#include "report/genz/summary.h"

#define MOST_COUNTERS 5U

void flitsim_end_table(struct text *out, struct text *rows, const char *alignment, size_t left_out)
{
    flitsim_table(out, rows, alignment);
    if (left_out > 0)
        flitsim_say(out, "(and %s more; --json gives them all)",
                    flitsim_figure((double)left_out, 0).text);
    flitsim_text_printf(out, "\n");
}

/* Links */

struct figure flitsim_share_at(const struct json_object *object, const char *key)
{
    double percent = 100 * NUMBER(object, key);
    struct figure figure = { "<1%" };

    if (percent == 0 || percent >= 0.5)
        (void)snprintf(figure.text, sizeof(figure.text), "%u%%", (unsigned)(percent + 0.5));
    return figure;
}

/* Of both ways and both link layers. */
static struct figure link_total(const struct json_object *const ways[2], const char *key)
{
    double total = 0;

    for (size_t i = 0; i < 2; i++)
        total += NUMBER(ways[i], key) + NUMBER(AT(ways[i], "io"), key);
    return flitsim_figure(total, 0);
}

static const char *link_remark(const struct json_object *link)
{
    if (NUMBER(link, "failed") != 0)
        return "\tFAILED";
    if (strcmp(WORDS(link, "state"), "down") == 0)
        return "\tDOWN";
    if (strcmp(WORDS(link, "mode"), "pcie") == 0)
        return "\tPCIe";

    /* Which explains retries without errors. */
    return NUMBER(link, "retrains") != 0 ? "\tretrained" : "";
}

/* A link that is in trouble comes before any other, and a busy one before an idle one. */
static double interest_of(const struct json_object *link)
{
    double down = NUMBER(AT(link, "down"), "slot_utilization");
    double up = NUMBER(AT(link, "up"), "slot_utilization");

    if (NUMBER(link, "failed") != 0 || strcmp(WORDS(link, "state"), "down") == 0)
        return 2;
    return AT(link, "lanes") == NULL ? NUMBER(AT(link, "down"), "utilization")
           : down > up               ? down
                                     : up;
}

/* The links that get a row, from the most interesting down. */
struct link_choice {
    const struct json_object *links[MOST_ROWS + 1];
    size_t count; /* of all */
};

static struct link_choice choose_links(const struct json_object *links)
{
    struct link_choice choice = { 0 };

    FOR_EACH_MEMBER (member, links) {
        const struct json_object *link = MEMBER_VALUE(member);

        if (flitsim_is_genz_link(link))
            continue;

        size_t at = min_u64(choice.count++, MOST_ROWS);

        for (; at > 0 && interest_of(choice.links[at - 1]) < interest_of(link); at--)
            choice.links[at] = choice.links[at - 1];
        choice.links[at] = link;
    }
    return choice;
}

static bool is_chosen(const struct link_choice *choice, const struct json_object *link)
{
    bool found = false;

    for (size_t i = 0; i < MOST_ROWS; i++)
        found |= choice->links[i] == link;
    return found;
}

static void show_links(struct text *out, const struct json_object *links)
{
    const struct link_choice choice = choose_links(links);
    struct text rows = { 0 };

    flitsim_text_printf(&rows, "LINK\t\tslots down: used\tby data\tup: used\tby data\t"
                               "CRC errors\tretries\n");
    FOR_EACH_MEMBER (member, links) {
        const struct json_object *link = MEMBER_VALUE(member);
        const struct json_object *ways[] = { AT(link, "down"), AT(link, "up") };

        if (!is_chosen(&choice, link))
            continue;
        if (AT(link, "lanes") == NULL) {
            flitsim_text_printf(&rows, "%s\t%s\t%s\t\t%s\n",
                                flitsim_clipped(MEMBER_NAME(member), NAME_COLUMNS).text,
                                WORDS(link, "mode"), flitsim_share_at(ways[0], "utilization").text,
                                flitsim_share_at(ways[1], "utilization").text);
            continue;
        }
        flitsim_text_printf(&rows, "%s\tx%s %s GT/s",
                            flitsim_clipped(MEMBER_NAME(member), NAME_COLUMNS).text,
                            COUNT(link, "lanes"), COUNT(link, "gt_per_s"));
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            flitsim_text_printf(&rows, "\t%s\t%s",
                                flitsim_share_at(ways[i], "slot_utilization").text,
                                flitsim_share_at(ways[i], "data_utilization").text);
        flitsim_text_printf(&rows, "\t%s\t%s%s\n", link_total(ways, "crc_errors").text,
                            link_total(ways, "retries").text, link_remark(link));
    }
    if (choice.count > 0)
        flitsim_end_table(out, &rows, "ll", choice.count - min_u64(choice.count, MOST_ROWS));
    flitsim_text_free(&rows);
}

/* Counters. A few parts of one kind get a table; one, or many together, get a sentence. */

static const struct part_kind {
    const char *member; /* of a component or a core, that has the counters; NULL for itself */
    const char *heading, *one, *many;
    bool has_hit_rate; /* then the first two counters are hits and misses */
    struct counter {
        const char *key, *one, *many;
    } counters[MOST_COUNTERS];
} part_kinds[] = {
    { "cache",
      "CACHE",
      "Cache",
      "caches",
      true,
      { { "hits", "hits", "hits" },
        { "misses", "miss", "misses" },
        { "writebacks", "write-back", "write-backs" },
        { "snoops", "snoop", "snoops" } } },
    { "dtlb",
      "DTLB",
      "DTLB",
      "DTLBs",
      true,
      { { "hits", "hits", "hits" },
        { "misses", "miss", "misses" },
        { "invalidations", "invalidation", "invalidations" },
        { "io_only_accesses", "access kept to CXL.io", "accesses kept to CXL.io" } } },
    { "home",
      "HOME AGENT",
      "Home agent",
      "Home agents",
      false,
      { { "requests", "request", "requests" },
        { "conflicts", "conflict", "conflicts" },
        { "snoops", "snoop", "snoops" },
        { "needless_snoops", "needless", "needless" },
        { "back_invalidations", "back-invalidation", "back-invalidations" } } },
    { NULL,
      "SWITCH",
      "Traffic",
      "switches",
      false,
      { { "messages", "message", "messages" },
        { "blocked", "blocked", "blocked" },
        { "tlps", "TLP", "TLPs" },
        { "unreachable", "unreachable", "unreachable" } } },
    { NULL,
      "TYPE 2 MEMORY",
      "Memory",
      "Type 2 memories",
      false,
      { { "host_requests", "host request", "host requests" },
        { "forwards", "forward", "forwards" },
        { "flips_to_device", "flip to device bias", "flips to device bias" },
        { "flips_to_host", "flip to host bias", "flips to host bias" } } },
};

struct tally {
    const struct part_kind *kind;
    size_t counter_count; /* that any of the parts has */
    size_t count;         /* of the parts that did anything */
    double totals[MOST_COUNTERS];
    struct tally_row {
        struct figure name;
        double values[MOST_COUNTERS];
    } rows[MOST_ROWS];
};

static struct figure part_name(const char *component, const char *core)
{
    struct figure name = flitsim_clipped(component, NAME_COLUMNS);
    size_t length = strlen(name.text);

    if (core != NULL)
        (void)snprintf(name.text + length, sizeof(name.text) - length, ".%s", core);
    return name;
}

static void count_part(struct tally *tally, const struct json_object *part, struct figure name)
{
    const struct part_kind *kind = tally->kind;
    const struct json_object *counters = kind->member != NULL ? AT(part, kind->member) : part;
    struct tally_row row = { .name = name };
    bool active = false;
    size_t i = 0;

    for (; i < MOST_COUNTERS && kind->counters[i].key != NULL; i++) {
        if (AT(counters, kind->counters[i].key) == NULL)
            break;
        row.values[i] = NUMBER(counters, kind->counters[i].key);
        tally->totals[i] += row.values[i];
        active |= row.values[i] > 0;
    }
    if (!active)
        return;
    tally->counter_count = max_u64(tally->counter_count, i);
    if (tally->count < MOST_ROWS)
        tally->rows[tally->count] = row;
    tally->count++;
}

static struct tally take_tally(const struct part_kind *kind, const struct json_object *components)
{
    struct tally tally = { .kind = kind };

    FOR_EACH_MEMBER (part, components) {
        const struct json_object *cores = AT(MEMBER_VALUE(part), "cores");

        count_part(&tally, MEMBER_VALUE(part), part_name(MEMBER_NAME(part), NULL));
        if (cores != NULL)
            FOR_EACH_MEMBER (core, cores)
                count_part(&tally, MEMBER_VALUE(core),
                           part_name(MEMBER_NAME(part), MEMBER_NAME(core)));
    }
    return tally;
}

/* Parts that differ only in their first counter are not worth a table. */
static bool is_table(const struct tally *tally)
{
    double others = 0;

    for (size_t i = 1; i < tally->counter_count; i++)
        others += tally->totals[i];
    return tally->count > 1 && tally->count <= MOST_ROWS && others > 0;
}

static void add_value(struct text *out, const struct tally *tally, const double *values,
                      size_t index)
{
    if (index > 0 || !tally->kind->has_hit_rate)
        flitsim_text_printf(out, "%s", flitsim_figure(values[index], 0).text);
    else if (values[0] == 0)
        flitsim_text_printf(out, "0%%");
    else
        flitsim_text_printf(out, "%s%%",
                            flitsim_figure(100 * values[0] / (values[0] + values[1]), 1).text);
}

static void show_as_table(struct text *out, const struct tally *tally)
{
    struct text rows = { 0 };

    flitsim_text_printf(&rows, "%s", tally->kind->heading);
    for (size_t i = 0; i < tally->counter_count; i++)
        flitsim_text_printf(&rows, "\t%s", tally->kind->counters[i].many);
    for (const struct tally_row *row = tally->rows; row < tally->rows + tally->count; row++) {
        flitsim_text_printf(&rows, "\n%s", row->name.text);
        for (size_t i = 0; i < tally->counter_count; i++) {
            flitsim_text_printf(&rows, "\t");
            add_value(&rows, tally, row->values, i);
        }
    }
    flitsim_text_printf(&rows, "\n");
    flitsim_end_table(out, &rows, "l", 0);
}

static void show_as_sentence(struct text *out, const struct tally *tally)
{
    const struct part_kind *kind = tally->kind;
    struct text list = { 0 };

    for (size_t i = 0; i < tally->counter_count; i++) {
        flitsim_text_printf(&list, "%s", i > 0 ? ", " : "");
        add_value(&list, tally, tally->totals, i);
        flitsim_text_printf(&list, " %s",
                            tally->totals[i] == 1 ? kind->counters[i].one : kind->counters[i].many);
    }
    if (tally->count == 1)
        flitsim_say(out, "%s of %s: %s.", kind->one, tally->rows[0].name.text,
                    flitsim_text_string(&list));
    else
        flitsim_say(out, "Sum of %zu %s: %s.", tally->count, kind->many,
                    flitsim_text_string(&list));
    out->failed |= list.failed;
    flitsim_text_free(&list);
}

void flitsim_summary_parts(struct text *out, const struct json_object *result)
{
    struct tally tallies[COUNT_OF(part_kinds)];

    show_links(out, AT(result, "links"));
    if (AT(result, "genz") != NULL)
        flitsim_summary_genz_tables(out, result);
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        tallies[i] = take_tally(&part_kinds[i], AT(result, "components"));
        if (is_table(&tallies[i]))
            show_as_table(out, &tallies[i]);
    }
    for (size_t i = 0; i < COUNT_OF(tallies); i++)
        if (tallies[i].count > 0 && !is_table(&tallies[i]))
            show_as_sentence(out, &tallies[i]);
    if (AT(result, "genz") != NULL)
        flitsim_summary_genz_sentences(out, result);
}
