/* Picks an access's own steps out of all that were taken for its line in its time. */
#include "observe/journal/story.h"

#define NO_EXCHANGE 0U
#define NO_CACHE UINT8_MAX
#define MOST_LINE_STEPS 1024U                        /* that are looked at for one access */
#define MOST_COHERENT_STEPS (MOST_STORY_STEPS - 12U) /* the rest is for TLPs */

/* Goes backwards through the entries of one key. */
struct walk {
    const struct journal *journal;
    uint64_t key;
    uint64_t from_ps;
    uint64_t next; /* 0 at the end */
    bool is_cut;

    uint64_t number; /* of the entry that it gave last */
};

struct search {
    struct story *story;
    const struct journal *journal;
    const struct system *system;
    const struct workload_spec *spec;
    const struct ended_access *ended;
    size_t space;
};

static struct walk walk_of(const struct journal *journal, uint64_t key, uint64_t from_ps)
{
    return (struct walk){ journal, key, from_ps, .next = *flitsim_journal_chain(journal, key) };
}

/* NULL at the end. */
static const struct journal_entry *walk_on(struct walk *walk)
{
    while (walk->next != 0) {
        const struct journal_entry *entry = flitsim_journal_at(walk->journal, walk->next);

        if (entry == NULL) {
            uint64_t oldest = flitsim_journal_oldest(walk->journal);

            walk->is_cut = flitsim_journal_at(walk->journal, oldest)->at_ps >= walk->from_ps;
            break;
        }
        walk->number = walk->next;
        walk->next = entry->previous != 0 ? walk->next - entry->previous : 0;
        if (entry->key != walk->key)
            continue;
        if (entry->at_ps < walk->from_ps)
            break;
        if (entry->sent_ps >= walk->from_ps)
            return entry;
    }
    walk->next = 0;
    return NULL;
}

/* It goes before those that arrived at the same time. */
static void insert(struct story *story, const struct journal_entry *entry, bool is_other)
{
    size_t at = 0;

    if (story->step_count == MOST_STORY_STEPS) {
        story->is_cut = true;
        return;
    }
    while (at < story->step_count && story->steps[at].entry.at_ps < entry->at_ps)
        at++;
    memmove(story->steps + at + 1, story->steps + at,
            (story->step_count++ - at) * sizeof(*story->steps));
    story->steps[at] = (struct story_step){ *entry, is_other };
}

static void add_exchange(struct story *story, struct walk walk, uint64_t opener)
{
    const struct journal_entry *entry = NULL;

    while (opener != NO_EXCHANGE && (entry = walk_on(&walk)) != NULL && walk.number >= opener)
        if (walk.number - entry->opener == opener)
            insert(story, entry, false);
    story->is_cut |= walk.is_cut;
}

static bool is_sent_by_agent(const struct search *search, const struct journal_entry *entry)
{
    const struct scenario *scenario = search->system->scenario;

    return flitsim_wire_spec(scenario, entry->link).ends[entry->direction] ==
           &scenario->components[search->spec->agent];
}

/* CXL.mem and Gen-Z */

/* An answer completes its access as it arrives, so the latest step is the access's own. */
static void add_latest_exchange(const struct search *search)
{
    const struct access *access = search->ended->access;
    struct walk walk = walk_of(search->journal, flitsim_line_key(search->space, access->address),
                               search->ended->issued_ps);
    struct walk ahead = walk;
    const struct journal_entry *latest = walk_on(&ahead);

    if (access->result == ACCESS_DONE && access->journey.spent_ps[STAGE_UP] == 0)
        return; /* a hit */
    search->story->is_cut |= ahead.is_cut;
    if (latest != NULL)
        add_exchange(search->story, walk, ahead.number - latest->opener);
}

/* CXL.io */

static bool covers(const struct tlp_header *header, uint64_t line)
{
    uint64_t first = flitsim_tlp_address(header);

    return first < line + LINE_BYTES && first + flitsim_tlp_length_bytes(header) > line;
}

/* A posted write has no answer to go by, but its journey says when it left at the latest. */
static uint64_t last_departure_ps(const struct search *search)
{
    const uint64_t *spent_ps = search->ended->access->journey.spent_ps;

    return flitsim_now(&search->system->sim) - spent_ps[STAGE_DOWN] - spent_ps[STAGE_UP] -
           spent_ps[STAGE_SWITCHES];
}

static struct walk walk_of_page(const struct search *search, uint64_t address)
{
    return walk_of(search->journal, flitsim_page_key(search->space, address),
                   search->ended->issued_ps);
}

/* The exchange that carried the access, or that fetched its translation. */
static uint64_t find_tlp(const struct search *search, uint64_t line, bool is_translation)
{
    struct walk walk = walk_of_page(search, line);
    bool is_posted = !is_translation && flitsim_is_store(search->ended->operation);
    uint64_t by_ps = is_posted ? last_departure_ps(search) : NEVER;

    for (const struct journal_entry *entry = NULL; (entry = walk_on(&walk)) != NULL;) {
        uint64_t number = walk.number - entry->opener;
        const struct journal_entry *opener = flitsim_journal_at(search->journal, number);

        if (opener != NULL && opener->sent_ps <= by_ps && is_sent_by_agent(search, opener) &&
            covers(&opener->tlp, line) &&
            (flitsim_tlp_class(&opener->tlp) == POSTED) == is_posted &&
            (flitsim_tlp_get(&opener->tlp, TLP_AT) == AT_TRANSLATION_REQUEST) == is_translation)
            return number;
    }
    return NO_EXCHANGE;
}

static bool is_mmio(const struct search *search)
{
    return search->spec->path == PATH_IO &&
           search->system->components[search->spec->agent].host != NULL;
}

static const struct component *mmio_target(const struct search *search)
{
    const struct region_spec *regions = search->system->scenario->regions;

    return &search->system->components[regions[search->spec->target.shares[0].region].devices[0]];
}

static uint64_t tlp_address(const struct search *search, uint64_t address)
{
    if (!is_mmio(search))
        return address;
    return address - search->system->zones[search->spec->target.shares[0].region].base +
           mmio_target(search)->slot->firmware->ends[AT_DEVICE].bar2;
}

/* Coherence */

/* The cache that asks the Home agent on the access's behalf. */
static unsigned own_cache(const struct search *search, bool by_io)
{
    const struct component *parts = search->system->components;
    const struct component *agent = &parts[search->spec->agent];
    const struct agent *cache = NULL;

    if (is_mmio(search))
        cache = mmio_target(search)->accelerator->agent;
    else if (by_io)
        cache = parts[flitsim_host_of(search->system->scenario, search->spec->agent)].io_agent;
    else
        cache = agent->host != NULL ? agent->cores[search->spec->core] : agent->accelerator->agent;
    return cache != NULL ? cache->number : NO_CACHE;
}

static bool is_idle_hit(const struct journal_entry *entry)
{
    return entry->kind == ENTRY_ROW && entry->row.sender == entry->row.party &&
           entry->row.state == entry->row.next;
}

static bool begins_service(const struct journal_entry *entry)
{
    return entry->kind == ENTRY_ROW && entry->row.party == PARTY_HOME &&
           (entry->row.event < REQUEST_COUNT || entry->row.event == BACK_INVALIDATE);
}

/* As against an answer to the cache, or what its agent wants. */
static bool is_home_agents_request(unsigned event)
{
    return (event >= SNP_DATA && event <= SNP_CUR) ||
           (event >= FIRST_MEM_REQUEST && !flitsim_is_forward(event));
}

/* `is_served`: the Home agent's latest request for the line is from the access's cache. It serves
 * them one by one, so what it sets off meanwhile is the access's own. Any other step says whose it
 * is. */
static bool is_own(const struct search *search, uint64_t number, unsigned cache, bool is_served)
{
    const struct journal_entry *entry = flitsim_journal_at(search->journal, number);
    const struct journal_entry *opener =
        flitsim_journal_at(search->journal, number - entry->opener);

    if (entry->kind == ENTRY_ROW)
        return entry->row.party == PARTY_HOME || is_home_agents_request(entry->row.event)
                   ? is_served
                   : entry->row.party == cache;
    if (opener == NULL || opener->channel != D2H_REQ)
        return is_served;
    return is_sent_by_agent(search, opener);
}

/* The story is empty. The steps of others get what room the access's own leave. */
static void add_coherent_steps(const struct search *search, unsigned cache, uint64_t from_ps)
{
    struct story *story = search->story;
    struct walk walk =
        walk_of(search->journal, flitsim_line_key(search->space, story->address), from_ps);
    uint64_t numbers[MOST_LINE_STEPS]; /* the latest first */
    bool owns[MOST_LINE_STEPS];
    size_t count = 0;
    size_t own_count = 0;
    bool is_served = false;

    for (const struct journal_entry *entry = NULL;
         count < MOST_LINE_STEPS && (entry = walk_on(&walk)) != NULL;)
        if (!is_idle_hit(entry))
            numbers[count++] = walk.number;
    for (size_t i = count; i-- > 0;) {
        const struct journal_entry *entry = flitsim_journal_at(search->journal, numbers[i]);

        if (begins_service(entry))
            is_served = entry->row.sender == cache;
        owns[i] = is_own(search, numbers[i], cache, is_served);
        own_count += owns[i];
    }

    size_t room = MOST_COHERENT_STEPS - min_u64(own_count, MOST_COHERENT_STEPS);

    story->is_cut = walk.is_cut || count == MOST_LINE_STEPS || own_count > MOST_COHERENT_STEPS;
    for (size_t i = 0; i < count && story->step_count < MOST_COHERENT_STEPS; i++) {
        if (!owns[i] && room == 0)
            continue;
        room -= !owns[i];
        insert(story, flitsim_journal_at(search->journal, numbers[i]), !owns[i]);
    }
}

/* On CXL.io, coherence begins only once the TLP has arrived. */
static void add_coherent_access(const struct search *search, const struct address_space *space)
{
    bool is_io = search->spec->path == PATH_IO;
    uint64_t on_io = tlp_address(search, search->story->address);
    uint64_t opener = is_io || space != NULL ? find_tlp(search, on_io, false) : NO_EXCHANGE;
    const struct journal_entry *tlp = flitsim_journal_at(search->journal, opener);

    add_coherent_steps(search, own_cache(search, is_io || tlp != NULL),
                       tlp != NULL ? tlp->at_ps : search->ended->issued_ps);
    add_exchange(search->story, walk_of_page(search, on_io), opener);
    if (space != NULL) {
        uint64_t page =
            space->base + (search->ended->access->address & ~flitsim_ones(space->page_shift));

        add_exchange(search->story, walk_of_page(search, page), find_tlp(search, page, true));
    }
}

/* Stories */

void flitsim_story_of_access(struct story *story, const struct journal *journal, size_t workload,
                             const struct ended_access *ended)
{
    const struct scenario *scenario = journal->system->scenario;
    const struct workload_spec *spec = &scenario->workloads[workload];
    struct search search = { story, journal, journal->system,
                             spec,  ended,   flitsim_space_of(scenario, spec->agent) };
    const struct address_space *space = journal->system->spaces[workload];
    uint64_t placed = ended->access->address;

    story->address = space != NULL ? flitsim_moved_to(space, placed) : placed;
    story->step_count = 0;
    story->is_cut = false;
    if (spec->coherent)
        add_coherent_access(&search, space);
    else
        add_latest_exchange(&search);
}

void flitsim_story_of_line(struct story *story, const struct journal *journal, uint64_t key)
{
    struct walk walk = walk_of(journal, key, 0);

    story->address = flitsim_key_address(key);
    story->step_count = 0;
    story->is_cut = false;
    for (const struct journal_entry *entry = NULL;
         !story->is_cut && (entry = walk_on(&walk)) != NULL;)
        if (!is_idle_hit(entry))
            insert(story, entry, false);
    story->is_cut |= walk.is_cut;
}

/* Keeps the keys in the order of their counts. Of two that are level, the earlier stays ahead. */
static void rank(const struct map *counts, uint64_t key, uint64_t *keys, size_t most, size_t *count)
{
    size_t at = 0;

    while (at < *count && keys[at] != key)
        at++;
    if (at == most && flitsim_map_get(counts, keys[most - 1]) >= flitsim_map_get(counts, key))
        return;
    *count = min_u64(max_u64(*count, at + 1), most);
    at = min_u64(at, most - 1);
    for (; at > 0 && flitsim_map_get(counts, keys[at - 1]) < flitsim_map_get(counts, key); at--)
        keys[at] = keys[at - 1];
    keys[at] = key;
}

bool flitsim_busiest_lines(const struct journal *journal, uint64_t *keys, size_t most,
                           size_t *count)
{
    struct map counts = { 0 };
    bool ok = true;

    *count = 0;
    for (uint64_t i = flitsim_journal_oldest(journal); ok && i < journal->next; i++) {
        const struct journal_entry *entry = flitsim_journal_at(journal, i);

        if (entry->kind == ENTRY_TLP || is_idle_hit(entry))
            continue;

        uint64_t *steps = flitsim_map_put(&counts, entry->key);

        ok = steps != NULL;
        if (ok) {
            ++*steps;
            rank(&counts, entry->key, keys, most, count);
        }
    }
    flitsim_map_free(&counts);
    return ok;
}
