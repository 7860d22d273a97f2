#include "check/findings.h"

#include "base/text.h"

/* NULL when memory has run out. */
static struct tally *tally_of(struct findings *findings, struct tally **list,
                              const struct rule *rule, const char *what)
{
    for (; *list != NULL; list = &(*list)->next)
        if (rule != NULL ? (*list)->rule == rule : strcmp((*list)->what, what) == 0)
            return *list;
    *list = ARENA_NEW(findings->arena, struct tally);
    findings->lacks_memory |= *list == NULL;
    if (*list != NULL)
        **list = (struct tally){ .rule = rule, .what = what, .first = UINT64_MAX };
    return *list;
}

/* Returns the count so far. */
static uint64_t count_rule(struct findings *findings, struct tally **list, const struct rule *rule,
                           record_number number)
{
    struct tally *tally = tally_of(findings, list, rule, "");

    if (tally == NULL)
        return UINT64_MAX;
    tally->first = min_u64(tally->first, number);
    tally->last = max_u64(tally->last, number);
    return ++tally->count;
}

static void keep(const struct checked_link *link, struct breach breach, struct text *message)
{
    struct findings *findings = link->findings;
    struct finding *finding = ARENA_NEW(findings->arena, struct finding);
    struct finding **place = &findings->kept;

    flitsim_text_make_printable(message);

    const char *copy = flitsim_arena_printf(findings->arena, "%s", flitsim_text_string(message));

    if (finding == NULL || copy == NULL || message->failed) {
        findings->lacks_memory = true;
        return;
    }
    while (*place != NULL && (*place)->breach.number <= breach.number)
        place = &(*place)->next;
    *finding = (struct finding){ *place, link, breach, copy };
    *place = finding;
}

void flitsim_check_violate(struct checked_link *link, struct breach breach, const char *format, ...)
{
    struct findings *findings = link->findings;
    struct text message = { 0 };
    va_list args;

    findings->violation_count++;
    if (count_rule(findings, &findings->broken, breach.rule, breach.number) > KEPT_OF_EACH_RULE)
        return;
    va_start(args, format);
    flitsim_text_vprintf(&message, format, args);
    va_end(args);
    keep(link, breach, &message);
    flitsim_text_free(&message);
}

void flitsim_check_omit(struct checked_link *link, const struct rule *omission,
                        record_number number)
{
    (void)count_rule(link->findings, &link->omitted, omission, number);
}

void flitsim_findings_omit(struct findings *findings, const struct rule *omission,
                           record_number number)
{
    (void)count_rule(findings, &findings->omitted, omission, number);
}

void flitsim_check_count(struct checked_link *link, const char *what, uint64_t count)
{
    struct tally *tally = count > 0 ? tally_of(link->findings, &link->checked, NULL, what) : NULL;

    if (tally != NULL)
        tally->count += count;
}

void flitsim_check_fail_memory(struct checked_link *link)
{
    link->findings->lacks_memory = true;
}
