#include "cli/check_result.h"

#include <inttypes.h>
#include <stdio.h>

#include "report/table.h"

#define MOST_LISTED_LINKS 16U

static const char *const direction_names[DIRECTION_COUNT] = { "down", "up" };

/* JSON */

static void add_link(struct json_node links, const struct capture_link *link)
{
    struct json_node node = flitsim_json_object(links, link->link.name);

    for (enum direction direction = DOWN; direction <= UP; direction++)
        flitsim_json_count(node, direction_names[direction], link->total[direction]);
    node = flitsim_json_object(node, "checked");
    for (const struct tally *tally = link->link.checked; tally != NULL; tally = tally->next)
        flitsim_json_count(node, tally->what, tally->count);
}

static void add_violation(struct json_node list, const struct finding *finding)
{
    const struct breach *breach = &finding->breach;
    struct json_node node = flitsim_json_object(list, NULL);

    flitsim_json_string(node, "rule", breach->rule->name);
    flitsim_json_string(node, "description", breach->rule->description);
    flitsim_json_string(node, "link", finding->link->name);
    flitsim_json_string(node, "direction", direction_names[breach->direction]);
    flitsim_json_count(node, "number", breach->number);
    flitsim_json_ns(node, "time_ns", breach->at_ps != NEVER ? (double)breach->at_ps : -1);
    flitsim_json_string(node, "message", finding->message);
    list = flitsim_json_array(node, "earlier");
    for (const struct involved *each = breach->earlier; each < breach->earlier + MOST_INVOLVED;
         each++) {
        if (each->number == NO_RECORD)
            continue;
        node = flitsim_json_object(list, NULL);
        flitsim_json_count(node, "number", each->number);
        flitsim_json_string(node, "role", each->role);
    }
}

static void add_omissions(struct json_node list, const char *link, const struct tally *tally)
{
    for (; tally != NULL; tally = tally->next) {
        struct json_node node = flitsim_json_object(list, NULL);

        flitsim_json_string(node, "name", tally->rule->name);
        flitsim_json_string(node, "description", tally->rule->description);
        flitsim_json_string(node, "link", link);
        flitsim_json_count(node, "count", tally->count);
        flitsim_json_count(node, "first", tally->first);
        flitsim_json_count(node, "last", tally->last);
    }
}

struct json_object *cli_check_result(const struct checker *checker)
{
    const struct findings *findings = &checker->findings;
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);

    flitsim_json_bool(root, "ok", findings->violation_count == 0);
    flitsim_json_string(root, "format", checker->format);
    flitsim_json_string(root, "unit", checker->unit);
    flitsim_json_count(root, "violation_count", findings->violation_count);

    struct json_node rules = flitsim_json_object(root, "rules");
    struct json_node violations = flitsim_json_array(root, "violations");
    struct json_node unchecked = flitsim_json_array(root, "unchecked");
    struct json_node links = flitsim_json_object(root, "links");

    for (const struct tally *tally = findings->broken; tally != NULL; tally = tally->next)
        flitsim_json_count(rules, tally->rule->name, tally->count);
    for (const struct finding *each = findings->kept; each != NULL; each = each->next)
        add_violation(violations, each);
    add_omissions(unchecked, NULL, findings->omitted);
    for (const struct capture_link *link = checker->links; link != NULL; link = link->next) {
        add_omissions(unchecked, link->link.name, link->link.omitted);
        add_link(links, link);
    }
    return flitsim_json_finish(root);
}

/* For people */

/* Numbers of records have no commas, so that they can be pasted into Wireshark or an editor. */
static uint64_t number_at(const struct json_object *object, const char *key)
{
    return json_object_get_uint64(flitsim_json_at(object, key));
}

static void tell_violation(struct text *out, const struct json_object *violation, const char *unit)
{
    const struct json_object *earlier = flitsim_json_at(violation, "earlier");
    bool has_time = flitsim_json_at(violation, "time_ns") != NULL;

    flitsim_say(
        out, "- %s %" PRIu64 " (%s %s%s%s) breaks %s: %s.", unit, number_at(violation, "number"),
        flitsim_json_text_at(violation, "link"), flitsim_json_text_at(violation, "direction"),
        has_time ? ", " : "",
        has_time ? flitsim_time_figure(flitsim_json_number_at(violation, "time_ns")).text : "",
        flitsim_json_text_at(violation, "rule"), flitsim_json_text_at(violation, "message"));
    for (size_t i = 0; i < json_object_array_length(earlier); i++) {
        const struct json_object *each = json_object_array_get_idx(earlier, i);

        flitsim_text_printf(out, "    %s %" PRIu64 ": %s\n", unit, number_at(each, "number"),
                            flitsim_json_text_at(each, "role"));
    }
}

/* The first entry of a list that has this value. */
static const struct json_object *first_with(const struct json_object *list, const char *key,
                                            const char *value)
{
    for (size_t i = 0; i < json_object_array_length(list); i++)
        if (strcmp(flitsim_json_text_at(json_object_array_get_idx(list, i), key), value) == 0)
            return json_object_array_get_idx(list, i);
    return NULL;
}

static void tell_violations(struct text *out, const struct json_object *result)
{
    const struct json_object *violations = flitsim_json_at(result, "violations");

    for (size_t i = 0; i < json_object_array_length(violations); i++)
        tell_violation(out, json_object_array_get_idx(violations, i),
                       flitsim_json_text_at(result, "unit"));
    if (json_object_array_length(violations) > 0)
        flitsim_text_printf(out, "\nRules broken:\n");
    FOR_EACH_MEMBER (rule, flitsim_json_at(result, "rules"))
        flitsim_say(
            out, "- %s (%s): %s", MEMBER_NAME(rule),
            flitsim_counted(json_object_get_double(MEMBER_VALUE(rule)), "time").text,
            flitsim_json_text_at(first_with(violations, "rule", MEMBER_NAME(rule)), "description"));
    if (json_object_array_length(violations) > 0)
        flitsim_text_printf(out, "\n");
}

static void tell_link(struct text *out, const char *name, const struct json_object *link)
{
    struct listing checked = { .most = SIZE_MAX };

    FOR_EACH_MEMBER (what, flitsim_json_at(link, "checked"))
        flitsim_list(&checked, "%s %s", MEMBER_NAME(what),
                     flitsim_figure(json_object_get_double(MEMBER_VALUE(what)), 0).text);
    flitsim_say(out, "- %s (%s down, %s up): %s.", name,
                flitsim_figure(flitsim_json_number_at(link, "down"), 0).text,
                flitsim_figure(flitsim_json_number_at(link, "up"), 0).text,
                checked.count > 0 ? flitsim_text_string(&checked.text) : "nothing");
    out->failed |= checked.text.failed;
    flitsim_text_free(&checked.text);
}

static void tell_links(struct text *out, const struct json_object *links)
{
    size_t count = 0;

    flitsim_text_printf(out, "Checked:\n");
    FOR_EACH_MEMBER (link, links)
        if (count++ < MOST_LISTED_LINKS)
            tell_link(out, MEMBER_NAME(link), MEMBER_VALUE(link));
    if (count > MOST_LISTED_LINKS)
        flitsim_say(out, "- and %s.",
                    flitsim_counted((double)(count - MOST_LISTED_LINKS), "more link").text);
}

/* Once for all the links that have it. */
static void tell_omission(struct text *out, const struct json_object *all,
                          const struct json_object *omission, const char *unit)
{
    const char *name = flitsim_json_text_at(omission, "name");
    const char *link = flitsim_json_text_at(omission, "link");
    uint64_t first = UINT64_MAX;
    double count = 0;
    double links = 0;

    for (size_t i = 0; i < json_object_array_length(all); i++) {
        const struct json_object *each = json_object_array_get_idx(all, i);

        if (strcmp(flitsim_json_text_at(each, "name"), name) != 0)
            continue;
        first = min_u64(first, number_at(each, "first"));
        count += flitsim_json_number_at(each, "count");
        links++;
    }
    flitsim_say(out, "- %s (%s%s%s%s %s %" PRIu64 "): %s", name,
                links > 1 ? flitsim_counted(links, "link").text : link, link[0] != '\0' ? ", " : "",
                count > 1 ? flitsim_counted(count, "time").text : "", count > 1 ? " from" : "at",
                unit, first, flitsim_json_text_at(omission, "description"));
}

void cli_check_summary(struct text *out, const struct json_object *result)
{
    const struct json_object *unchecked = flitsim_json_at(result, "unchecked");
    double count = flitsim_json_number_at(result, "violation_count");
    size_t shown = json_object_array_length(flitsim_json_at(result, "violations"));

    tell_violations(out, result);
    tell_links(out, flitsim_json_at(result, "links"));
    if (json_object_array_length(unchecked) > 0)
        flitsim_text_printf(out, "\nNot checked:\n");
    for (size_t i = 0; i < json_object_array_length(unchecked); i++) {
        const struct json_object *each = json_object_array_get_idx(unchecked, i);

        if (first_with(unchecked, "name", flitsim_json_text_at(each, "name")) == each)
            tell_omission(out, unchecked, each, flitsim_json_text_at(result, "unit"));
    }
    flitsim_text_printf(out, "\n%s%s.\n",
                        count > 0 ? flitsim_counted(count, "violation").text : "No violations",
                        count > (double)shown ? "; the first few of each rule are shown" : "");
}
