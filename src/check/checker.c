#include "check/checker.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"

/* No answer is this quick, so two directions that are merged no worse still show cause first. */
#define MOST_SKEW_PS (20 * NS)

const struct rule flitsim_file_omissions[] = {
    [OMIT_CUT_SHORT] = { "cut-short", "The file ends in the middle of a record." },
    [OMIT_OTHER_PACKETS] = { "other-packets", "Packets whose link type is not 147, 148 or 149." },
    [OMIT_INCOMPLETE] = { "incomplete", "Records whose bytes are missing, unknown (x or z) or of "
                                        "no flit's size." },
    [OMIT_ONE_DIRECTION] = { "one-direction",
                             "The capture has one direction of the link, so rules "
                             "that need both. If the other is there too, give the two one name." },
    { 0 },
};

void flitsim_checker_init(struct checker *checker)
{
    *checker = (struct checker){ .findings.arena = &checker->arena };
}

void flitsim_checker_free(struct checker *checker)
{
    flitsim_arena_free(&checker->section);
    flitsim_map_free(&checker->by_name);
    flitsim_arena_free(&checker->arena);
}

/* Links */

static struct capture_link *add_link(struct checker *checker, const char *name, size_t length)
{
    struct capture_link *link = ARENA_NEW(&checker->arena, struct capture_link);
    struct capture_link **end = &checker->links;
    struct text printable = { 0 };

    flitsim_text_append(&printable, name, length);
    flitsim_text_make_printable(&printable);
    name = flitsim_arena_printf(&checker->arena, "%s", flitsim_text_string(&printable));
    link = name == NULL || printable.failed ? NULL : link;
    flitsim_text_free(&printable);
    if (link == NULL)
        return NULL;
    link->checker = checker;
    link->link = (struct checked_link){ name, &checker->section, .findings = &checker->findings };
    while (*end != NULL)
        end = &(*end)->next;
    *end = link;
    checker->link_count++;
    return link;
}

/* Names are told apart by their hashes, of which any two are equal once in 2^64. */
enum flitsim_status flitsim_checker_link(struct checker *checker, const char *name, size_t length,
                                         struct capture_link **link, flitsim_error **err)
{
    struct location at = { .file = checker->file };
    uint64_t key = XXH3_64bits(name, length);
    uint64_t known = flitsim_map_get(&checker->by_name, key);

    static_assert(sizeof(uintptr_t) <= sizeof(known), "a map holds a pointer");
    *link = (struct capture_link *)(uintptr_t)known; /* NOLINT(performance-no-int-to-ptr) */
    if (*link != NULL)
        return FLITSIM_OK;
    if (length > MOST_LINK_NAME_BYTES)
        return flitsim_fail(err, FLITSIM_ERR_TRACE, at,
                            "a link's name is longer than the limit of %u bytes; shorten it",
                            MOST_LINK_NAME_BYTES);
    if (checker->link_count == MOST_CHECKED_LINKS)
        return flitsim_fail(err, FLITSIM_ERR_TRACE, at,
                            "the capture names more than the limit of %u links; split it",
                            MOST_CHECKED_LINKS);
    *link = add_link(checker, name, length);

    uint64_t *entry = *link != NULL ? flitsim_map_put(&checker->by_name, key) : NULL;

    if (entry == NULL)
        return flitsim_fail_memory(err);
    *entry = (uintptr_t)*link;
    return FLITSIM_OK;
}

/* Records */

void flitsim_record_flit(struct record *record, const uint8_t *bytes, size_t size_bytes)
{
    static const enum record_kind kinds[] = {
        [FLIT_OF_IO] = RECORD_IO,          [FLIT_OF_CACHEMEM] = RECORD_CACHEMEM,
        [FLIT_OF_ALMP] = RECORD_ALMP,      [FLIT_OF_NULL] = RECORD_NULL,
        [FLIT_PROTOCOLS] = RECORD_DROPPED,
    };
    bool has_id = size_bytes == FLIT_WIRE_BYTES;

    record->kind = has_id ? kinds[flitsim_protocol_of_id(bytes)] : RECORD_CACHEMEM;
    record->id = has_id ? bytes : NULL;
    record->bytes = bytes + size_bytes - FLIT_BYTES;
    record->size_bytes = FLIT_BYTES;
}

static bool has_bytes(const struct record *record)
{
    return record->kind != RECORD_STATE && record->kind != RECORD_GAP;
}

RARELY_RUN static bool begin_set(struct capture_link *link, size_t index)
{
    const struct rule_set *set = flitsim_rule_sets[index];
    struct checker *checker = link->checker;

    assert(index < MOST_RULE_SETS);
    if (checker->shared[index] == NULL)
        checker->shared[index] = flitsim_arena_alloc(&checker->section, 1, set->shared_bytes + 1);
    if (checker->shared[index] != NULL)
        link->states[index] = flitsim_arena_alloc(&checker->section, 1, set->state_bytes);
    if (link->states[index] != NULL)
        set->begin(link->states[index], &link->link);
    return link->states[index] != NULL && !checker->findings.lacks_memory;
}

RARELY_RUN static enum flitsim_status refuse_order(const struct capture_link *link,
                                                   const struct record *record, flitsim_error **err)
{
    const struct checker *checker = link->checker;

    return flitsim_fail(err, FLITSIM_ERR_TRACE, (struct location){ .file = checker->file },
                        "%s %" PRIu64 " has an earlier time than %s %" PRIu64
                        ", which goes the other way on %s; sort the capture by time, with "
                        "reordercap or sort",
                        checker->unit, record->number, checker->unit,
                        link->latest[flitsim_opposite(record->direction)], link->link.name);
}

enum flitsim_status flitsim_checker_take(struct capture_link *link, const struct record *record,
                                         flitsim_error **err)
{
    const struct findings *findings = &link->checker->findings;

    if (has_bytes(record)) {
        uint64_t other_ps = link->latest_ps[flitsim_opposite(record->direction)];

        if (UNLIKELY(record->at_ps < other_ps && other_ps - record->at_ps > MOST_SKEW_PS))
            return refuse_order(link, record, err);
        link->latest_ps[record->direction] = record->at_ps != NEVER ? record->at_ps : 0;
        link->latest[record->direction] = record->number;
        link->link.records[record->direction]++;
    }
    for (size_t i = 0; flitsim_rule_sets[i] != NULL; i++) {
        const struct rule_set *set = flitsim_rule_sets[i];

        if (!(set->records & RECORDS(record->kind)))
            continue;
        if (link->states[i] == NULL && has_bytes(record) && !begin_set(link, i))
            return flitsim_fail_memory(err);
        if (link->states[i] != NULL)
            set->take(link->states[i], record);
        if (UNLIKELY(findings->lacks_memory))
            return flitsim_fail_memory(err);
    }
    return FLITSIM_OK;
}

/* For the sets */

void *flitsim_check_shared(struct checked_link *link, const struct rule_set *set)
{
    size_t index = 0;

    while (flitsim_rule_sets[index] != set)
        index++;
    return CONTAINER_OF(link, struct capture_link, link)->checker->shared[index];
}

void flitsim_check_pass_request(struct checked_link *link, const struct record *record,
                                const struct message *request)
{
    void *const *states = CONTAINER_OF(link, struct capture_link, link)->states;

    for (size_t i = 0; flitsim_rule_sets[i] != NULL; i++)
        if (states[i] != NULL && flitsim_rule_sets[i]->take_request != NULL)
            flitsim_rule_sets[i]->take_request(states[i], record, request);
}

/* The end */

static void end_link(struct capture_link *link)
{
    struct checked_link *checked = &link->link;

    for (size_t i = 0; flitsim_rule_sets[i] != NULL; i++)
        if (link->states[i] != NULL && !checked->findings->lacks_memory)
            flitsim_rule_sets[i]->end(link->states[i]);
    if ((checked->records[DOWN] == 0) != (checked->records[UP] == 0))
        flitsim_check_omit(checked, &flitsim_file_omissions[OMIT_ONE_DIRECTION],
                           link->latest[DOWN] + link->latest[UP]);
}

static void clear_link(struct capture_link *link)
{
    const struct checked_link *old = &link->link;

    *link = (struct capture_link){
        .link = { old->name, old->arena, old->findings, .omitted = old->omitted,
                  .checked = old->checked },
        .checker = link->checker,
        .next = link->next,
        .total = { link->total[DOWN] + old->records[DOWN], link->total[UP] + old->records[UP] },
    };
}

void flitsim_checker_end_section(struct checker *checker)
{
    for (struct capture_link *link = checker->links; link != NULL; link = link->next)
        end_link(link);
    for (struct capture_link *link = checker->links; link != NULL; link = link->next)
        clear_link(link);
    memset(checker->shared, 0, sizeof(checker->shared));
    flitsim_arena_free(&checker->section);
}
