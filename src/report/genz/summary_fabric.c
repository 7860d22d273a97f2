/* What the terminal's report says of a Gen-Z fabric as it was discovered. */
#include <string.h>

#include "report/genz/summary.h"

#define KIND_PREFIX "genz-"
#define MOST_LISTED_HOPS 8U

/* The table. Where there are many components, a row stands for a group. */

struct fabric_row {
    const struct lh_entry *first; /* in `fabric` */
    const char *group;            /* "" if it stands for no group */
    size_t count;
    const char *lowest, *highest; /* GCIDs, whose text is in their order */
};

/* "sw0, sw1"; or, where names would not tell the links apart or not fit, "5 links". */
static void add_peers(struct text *rows, const struct json_object *found)
{
    const char *peers[2] = { "", "" };
    size_t count = 0;

    FOR_EACH_MEMBER (port, AT(found, "ports"))
        if (NUMBER(MEMBER_VALUE(port), "in_use") != 0)
            peers[count++ % 2] = WORDS(MEMBER_VALUE(port), "peer");
    if (NUMBER(found, "reachable") == 0)
        flitsim_text_printf(rows, "LOST");
    else if (count > 2 || strcmp(peers[0], peers[1]) == 0 ||
             strlen(peers[0]) + strlen(peers[1]) > GENZ_NAME_COLUMNS)
        flitsim_text_printf(rows, "%s", flitsim_counted((double)count, "link").text);
    else
        flitsim_text_printf(rows, "%s%s%s", peers[0], count > 1 ? ", " : "", peers[1]);
}

static void add_row(struct text *rows, const struct json_object *components,
                    const struct fabric_row *row)
{
    const char *name = MEMBER_NAME(row->first);
    const struct json_object *found = MEMBER_VALUE(row->first);
    const char *kind = WORDS(AT(components, name), "kind") + strlen(KIND_PREFIX);
    size_t cid_count = LENGTH(AT(found, "cids"));

    if (row->count > 1) {
        flitsim_text_printf(
            rows, "%s (%s)\t%s\t%s..%s\t", flitsim_clipped(row->group, GENZ_NAME_COLUMNS - 4).text,
            flitsim_figure((double)row->count, 0).text, kind, row->lowest, row->highest);
    } else {
        flitsim_text_printf(rows, "%s\t%s\t%s", flitsim_clipped(name, GENZ_NAME_COLUMNS).text, kind,
                            row->lowest);
        if (cid_count > 1)
            flitsim_text_printf(rows, " +%zu", cid_count - 1);
        flitsim_text_printf(rows, "\t");
        add_peers(rows, found);
    }
    flitsim_text_printf(rows, "\t%s\n", WORDS(found, "type_uuid"));
}

static void join_row(struct fabric_row *row, const char *gcid)
{
    if (row->count++ == 0 || strcmp(gcid, row->lowest) < 0)
        row->lowest = gcid;
    if (row->count == 1 || strcmp(gcid, row->highest) > 0)
        row->highest = gcid;
}

void flitsim_show_fabric(struct text *out, const struct json_object *result)
{
    const struct json_object *components = AT(result, "components");
    const struct json_object *fabric = AT(AT(result, "genz"), "fabric");
    bool grouped = json_object_object_length(fabric) > (int)MOST_GENZ_ROWS;
    struct fabric_row shown[MOST_GENZ_ROWS];
    size_t count = 0;
    size_t left_out = 0;
    struct text rows = { 0 };

    FOR_EACH_MEMBER (member, fabric) {
        const char *group = grouped ? WORDS(AT(components, MEMBER_NAME(member)), "group") : "";
        bool joins = count > 0 && group[0] != '\0' && strcmp(group, shown[count - 1].group) == 0;

        if (!joins && count == MOST_GENZ_ROWS) {
            left_out++;
            continue;
        }
        if (!joins)
            shown[count++] = (struct fabric_row){ .first = member, .group = group };
        join_row(&shown[count - 1], WORDS(MEMBER_VALUE(member), "gcid"));
    }
    if (count == 0)
        return;
    flitsim_text_printf(&rows, "FABRIC\tkind\tGCID\tlinked to\ttype UUID\n");
    for (size_t i = 0; i < count; i++)
        add_row(&rows, components, &shown[i]);
    flitsim_end_table(out, &rows, "lllll", left_out);
}

/* Sentences */

static void tell_discovery(struct text *out, const struct json_object *genz)
{
    const struct json_object *undiscovered = AT(genz, "undiscovered");
    struct listing missing = { .most = MOST_ROWS };
    struct listing lost = { .most = MOST_ROWS };

    if (NUMBER(genz, "discovered") > 0)
        flitsim_say(out, "Discovered: %s in %s, with %s in use. The boot took %s.",
                    flitsim_counted(NUMBER(genz, "discovered"), "component").text,
                    flitsim_counted(NUMBER(genz, "subnets"), "subnet").text,
                    flitsim_counted(NUMBER(genz, "links"), "link").text,
                    TIME(genz, "boot_time_ns"));
    for (size_t i = 0; i < LENGTH(undiscovered); i++)
        flitsim_list(&missing, "%s (%s)", WORDS(ITEM(undiscovered, i), "component"),
                     WORDS(ITEM(undiscovered, i), "why"));
    flitsim_tell_list(out, "Not discovered", &missing);
    FOR_EACH_MEMBER (member, AT(genz, "fabric"))
        if (NUMBER(MEMBER_VALUE(member), "reachable") == 0)
            flitsim_list(&lost, "%s", MEMBER_NAME(member));
    flitsim_tell_list(out, "No longer reachable", &lost);
}

static const char *standing_of(const struct json_object *manager)
{
    if (NUMBER(manager, "dead") != 0)
        return ", dead";
    if (NUMBER(manager, "took_over") != 0)
        return ", took over";
    return NUMBER(manager, "in_charge") != 0 ? ", in charge" : "";
}

static void tell_managers(struct text *out, const struct json_object *components)
{
    struct listing managers = { .most = MOST_ROWS };

    FOR_EACH_MEMBER (member, components) {
        const struct json_object *manager = AT(MEMBER_VALUE(member), "manager");
        double reroutes = NUMBER(manager, "reroutes");

        if (manager != NULL)
            flitsim_list(&managers, "%s (%s%s%s%s)", MEMBER_NAME(member), WORDS(manager, "role"),
                         standing_of(manager), reroutes > 0 ? ", " : "",
                         reroutes > 0 ? flitsim_counted(reroutes, "reroute").text : "");
    }
    flitsim_tell_list(out, managers.count == 1 ? "Manager" : "Managers", &managers);
}

static void tell_vendor_class(struct text *out, const struct json_object *fabric, const char *uuid)
{
    struct listing holders = { .most = MOST_ROWS };
    struct text heading = { 0 };

    FOR_EACH_MEMBER (member, fabric) {
        const struct json_object *class = AT(AT(MEMBER_VALUE(member), "vendor_classes"), uuid);

        if (AT(class, "label") != NULL)
            flitsim_list(&holders, "0x%02x in %s (slot %s)", (unsigned)NUMBER(class, "label"),
                         MEMBER_NAME(member), COUNT(class, "slot"));
        else if (class != NULL)
            flitsim_list(&holders, "none in %s (%s)", MEMBER_NAME(member), WORDS(class, "binding"));
    }
    flitsim_text_printf(&heading, "Labels of %s", uuid);
    flitsim_tell_list(out, flitsim_text_string(&heading), &holders);
    out->failed |= heading.failed;
    flitsim_text_free(&heading);
}

static bool is_among(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(words[i], word) == 0)
            return true;
    return false;
}

static void tell_vendor_classes(struct text *out, const struct json_object *fabric)
{
    const char *told[MOST_SENTENCES];
    size_t count = 0;

    FOR_EACH_MEMBER (member, fabric) {
        FOR_EACH_MEMBER (class, AT(MEMBER_VALUE(member), "vendor_classes")) {
            if (is_among(MEMBER_NAME(class), told, count))
                continue;
            if (count == MOST_SENTENCES) {
                flitsim_say(out, "(and more vendor classes; --json gives them all)");
                return;
            }
            told[count++] = MEMBER_NAME(class);
            tell_vendor_class(out, fabric, MEMBER_NAME(class));
        }
    }
}

static void list_route(struct listing *routes, const char *from, const char *to,
                       const struct json_object *route)
{
    const struct json_object *path = AT(route, "path");
    struct text hops = { 0 };

    for (size_t i = 0; i < min_u64(LENGTH(path), MOST_LISTED_HOPS); i++)
        flitsim_text_printf(&hops, "%s > ", json_object_get_string(ITEM(path, i)));
    flitsim_text_printf(&hops, "%s%s", LENGTH(path) > MOST_LISTED_HOPS ? "... > " : "", to);
    if (NUMBER(route, "choices") > 1)
        flitsim_text_printf(&hops, " (1 of %s)", COUNT(route, "choices"));
    if (LENGTH(path) > 0)
        flitsim_list(routes, "%s", flitsim_text_string(&hops));
    else
        flitsim_list(routes, "none from %s to %s", from, to);
    routes->text.failed |= hops.failed;
    flitsim_text_free(&hops);
}

/* Only those that workloads use. */
static void tell_routes(struct text *out, const struct json_object *result)
{
    struct listing routes = { .most = 2 };

    FOR_EACH_MEMBER (from, AT(AT(result, "genz"), "routes")) {
        FOR_EACH_MEMBER (to, MEMBER_VALUE(from)) {
            const char *kind = WORDS(AT(AT(result, "components"), MEMBER_NAME(to)), "kind");

            if (strcmp(kind, KIND_PREFIX "memory") == 0)
                list_route(&routes, MEMBER_NAME(from), MEMBER_NAME(to), MEMBER_VALUE(to));
        }
    }
    flitsim_tell_list(out, routes.count == 1 ? "Route" : "Routes", &routes);
}

void flitsim_tell_fabric(struct text *out, const struct json_object *result)
{
    tell_discovery(out, AT(result, "genz"));
    tell_managers(out, AT(result, "components"));
    tell_vendor_classes(out, AT(AT(result, "genz"), "fabric"));
    tell_routes(out, result);
}
