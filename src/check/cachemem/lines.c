#include "check/cachemem/lines.h"

#include <inttypes.h>

#include "cxl/coherence/table.h"

#define EVICTIONS SET(DIRTY_EVICT, CLEAN_EVICT, CLEAN_EVICT_NO_DATA)

static const char *const right_names[] = { "I", "S", "E", "M" };

/* For each answer: the snoops that may get it, and the states that it may be given in. */
static const struct answer_rule {
    uint64_t snoops;
    enum right least;
    enum right most;
    enum right leaves;  /* at most */
    uint64_t disproves; /* evictions that an owner cannot have begun, if it answers so */
} answer_rules[] = {
    /* clang-format off */
    [RSP_I_HIT_I]  = { SET(SNP_DATA, SNP_INV, SNP_CUR), HOLDS_NOTHING, MAY_OWN, HOLDS_NOTHING,
                       SET(DIRTY_EVICT, CLEAN_EVICT) },
    [RSP_V_HIT_V]  = { SET(SNP_CUR),           MAY_SHARE, MAY_OWN,         MAY_OWN, 0 },
    [RSP_I_HIT_SE] = { SET(SNP_INV),           MAY_SHARE, MAY_OWN,         HOLDS_NOTHING, SET(DIRTY_EVICT) },
    [RSP_S_HIT_SE] = { SET(SNP_DATA, SNP_CUR), MAY_SHARE, MAY_OWN,         MAY_SHARE,     SET(DIRTY_EVICT) },
    [RSP_S_FWD_M]  = { SET(SNP_DATA, SNP_CUR), MAY_OWN,   MUST_WRITE_BACK, MAY_SHARE, 0 },
    [RSP_I_FWD_M]  = { SET(SNP_DATA, SNP_INV, SNP_CUR), MAY_OWN, MUST_WRITE_BACK, HOLDS_NOTHING, 0 },
    [RSP_V_FWD_V]  = { SET(SNP_CUR),           MAY_SHARE, MUST_WRITE_BACK, MUST_WRITE_BACK, 0 },
    /* clang-format on */
};

/* The records that have made its state. */
#define HISTORY(line)                                  \
    { (line)->granted, "the line's last GO" },         \
    {                                                  \
        (line)->answered, "the last answer to a snoop" \
    }

struct held_line *flitsim_line_of(struct referee *referee, uint64_t address)
{
    struct cache_book *book = referee->cache;
    uint64_t *place = flitsim_map_put(&book->places, address >> LINE_SHIFT);

    if (place == NULL) {
        flitsim_check_fail_memory(referee->link);
        return NULL;
    }
    if (*place == 0) {
        assert(book->line_count < MOST_HELD_LINES);
        book->lines[book->line_count++] =
            (struct held_line){ .address = address, .is_known = referee->knows_all };
        *place = book->line_count;
    }
    return &book->lines[*place - 1];
}

void flitsim_lines_flush(struct referee *referee)
{
    struct cache_book *book = referee->cache;

    for (struct held_line *line = book->lines; line < book->lines + book->line_count; line++) {
        line->is_tracked = false;
        line->right = line->snoop == NO_RECORD ? HOLDS_NOTHING : line->right;
    }
}

/* From the device. A request may have passed an answer on its way, or an answer a request. */

void flitsim_line_request(struct referee *referee, const struct record *record,
                          struct held_line *line, unsigned request)
{
    const char *name = flitsim_home_events[request];
    bool is_alone = line->is_known && line->open_requests == 0;

    if (is_alone && (EVICTIONS & ~(uint64_t)line->evictions) >> request & 1)
        flitsim_check_violate(referee->link, BROKEN(RULE_COHERENCE_REQUEST, record, HISTORY(line)),
                              "%s of line 0x%" PRIx64 ", which the device holds at most in %s",
                              name, line->address, right_names[line->right]);
    else if (is_alone && line->right == MUST_WRITE_BACK && line->snoop == NO_RECORD &&
             request != DIRTY_EVICT)
        flitsim_check_violate(referee->link, BROKEN(RULE_COHERENCE_REQUEST, record, HISTORY(line)),
                              "%s of line 0x%" PRIx64
                              ", which the device got in M and has not written back",
                              name, line->address);
    line->open_requests++;
    line->is_tracked = false;
}

void flitsim_line_answer(struct referee *referee, const struct record *record,
                         const struct transaction *snoop, unsigned answer)
{
    const struct answer_rule *rule = &answer_rules[answer];
    const char *name = flitsim_home_events[answer];
    struct held_line *line = snoop->line;
    struct involved asked = { snoop->number, "the snoop" };

    if (!(rule->snoops >> snoop->event & 1))
        flitsim_check_violate(referee->link, BROKEN(RULE_CACHE_RESPONSE, record, asked),
                              "%s is no answer to %s, for line 0x%" PRIx64, name, snoop->name,
                              line->address);
    else if (line->is_known && (line->right < rule->least || line->right > rule->most))
        flitsim_check_violate(referee->link,
                              BROKEN(RULE_COHERENCE_ANSWER, record, HISTORY(line), asked),
                              "%s to %s of line 0x%" PRIx64 ", which the device was left in %s",
                              name, snoop->name, line->address, right_names[line->right]);
    if (line->right >= MAY_OWN)
        line->evictions &= (uint16_t)~rule->disproves;
    line->right = line->right < rule->leaves ? line->right : rule->leaves;
    line->answered = record->number;
}

/* From the host */

static void require_no_snoop(struct referee *referee, const struct record *record,
                             const struct held_line *line, unsigned event)
{
    if (line->snoop != NO_RECORD)
        flitsim_check_violate(referee->link,
                              BROKEN(RULE_COHERENCE_ORDER, record, { line->snoop, "the snoop" }),
                              "%s for line 0x%" PRIx64 ", whose snoop is not yet answered in full",
                              flitsim_cache_events[event], line->address);
}

void flitsim_line_snoop(struct referee *referee, const struct record *record,
                        struct held_line *line, unsigned snoop)
{
    require_no_snoop(referee, record, line, snoop);
    if (line->open_pulls > 0)
        flitsim_check_violate(referee->link,
                              BROKEN(RULE_COHERENCE_ORDER, record, { line->pull, "the pull" }),
                              "%s for line 0x%" PRIx64 ", whose pulled data has not yet come",
                              flitsim_cache_events[snoop], line->address);
    line->snoop = record->number;
}

/* The host cannot know of a silent drop, so it must have snooped whoever it last granted the line.
 */
static void require_no_rival(struct referee *referee, const struct record *record,
                             const struct held_line *line, unsigned response)
{
    const char *host = referee->cache->host.text;

    for (struct referee *other = host[0] != '\0' ? referee->all->caching : NULL; other != NULL;
         other = other->next_caching) {
        uint64_t place = other != referee && other->cache->is_at_device &&
                                 strcmp(other->cache->host.text, host) == 0
                             ? flitsim_map_get(&other->cache->places, line->address >> LINE_SHIFT)
                             : 0;
        struct held_line *rival = place != 0 ? &other->cache->lines[place - 1] : NULL;

        if (rival == NULL || !rival->is_tracked || rival->right == HOLDS_NOTHING ||
            (rival->right == MAY_SHARE && line->right == MAY_SHARE))
            continue;
        if (other->cache->rivalry.link == NULL)
            other->cache->rivalry = (struct rivalry){ referee->link, *record, response, *rival };
        rival->is_tracked = false;
    }
}

void flitsim_lines_prove_rivalry(struct referee *referee)
{
    struct rivalry *rivalry = &referee->cache->rivalry;

    if (LIKELY(rivalry->link == NULL))
        return;
    flitsim_check_violate(rivalry->link,
                          BROKEN(RULE_COHERENCE_OWNER, &rivalry->grant,
                                 { rivalry->line.granted, "the GO on that link" }),
                          "%s for line 0x%" PRIx64 ", which %s still holds in %s",
                          flitsim_cache_events[rivalry->response], rivalry->line.address,
                          referee->link->name, right_names[rivalry->line.right]);
    rivalry->link = NULL;
}

void flitsim_line_respond(struct referee *referee, const struct record *record,
                          struct held_line *line, unsigned response)
{
    static const uint16_t evictions[] = {
        [MAY_SHARE] = SET(CLEAN_EVICT_NO_DATA), [MAY_OWN] = EVICTIONS, [MUST_WRITE_BACK] = EVICTIONS
    };
    bool grants = response >= GO_S && response <= GO_M;

    if (response != EXT_CMP)
        require_no_snoop(referee, record, line, response);
    if (!flitsim_is_go(response) || response == GO_ERR)
        return;
    line->right = grants ? MAY_SHARE + (response - GO_S) : HOLDS_NOTHING;
    line->evictions = evictions[line->right];
    line->granted = record->number;
    line->answered = NO_RECORD;
    line->is_known = true;
    line->is_tracked = grants;
    if (grants)
        require_no_rival(referee, record, line, response);
}
