/* The steps of a story in words. */
#include <inttypes.h>

#include "check/sighting.h"
#include "cxl/coherence/encoding.h"
#include "genz/wire/opcodes.h"
#include "observe/journal/story.h"

const char *flitsim_operation_word(enum operation operation)
{
    static const char *const words[] = {
        [OP_ATOMIC] = "atomic",        [OP_PREFETCH_OWN] = "prefetch",   [OP_EVICT] = "evict",
        [OP_FLUSH] = "flush",          [OP_FLUSH_CACHE] = "flush-cache", [OP_RECLAIM] = "reclaim",
        [OP_SET_DEVICE_BIAS] = "flip", [OP_SET_HOST_BIAS] = "flip",
    };

    if (flitsim_is_load(operation))
        return "load";
    return flitsim_is_store(operation) ? "store" : words[operation];
}

const char *flitsim_result_word(enum access_result result)
{
    static const char *const words[] = { [ACCESS_DONE] = "done",
                                         [ACCESS_POISONED] = "poisoned",
                                         [ACCESS_UNREACHABLE] = "unreachable",
                                         [ACCESS_REFUSED] = "refused" };

    return words[result];
}

const char *flitsim_agent_lane(const struct system *system, size_t workload)
{
    const struct workload_spec *spec = &system->scenario->workloads[workload];
    const struct component *agent = &system->components[spec->agent];

    if (agent->host != NULL && spec->coherent && spec->path != PATH_IO)
        return agent->cores[spec->core]->setup.name;
    return system->scenario->components[spec->agent].entry.name;
}

/* On links */

static struct message message_of(const struct journal_entry *entry)
{
    return (struct message){ .bits = { entry->bits[0], entry->bits[1] },
                             .channel = entry->channel };
}

/* A GO is better known with its state. */
static const char *message_name(const struct message *message)
{
    const char *opcode = flitsim_opcode_name(message);
    unsigned event =
        message->channel == H2D_RSP ? flitsim_decode_for_cache(message).event : ILLEGAL_EVENT;

    if (event != ILLEGAL_EVENT)
        return flitsim_cache_events[event];
    return opcode != NULL ? opcode : flitsim_channels[message->channel].name;
}

static const char *genz_name(const struct journal_entry *entry)
{
    const char *opcode = flitsim_genz_opcode_name(entry->genz.ocl, entry->genz.opcode);

    if (flitsim_genz_is_rnr(entry->genz.reason))
        return "RNR NAK";
    if (opcode != NULL)
        return opcode;
    return entry->genz.opcode >= GENZ_FIRST_REQUEST ? "vendor request" : "vendor response";
}

static void word_passage(const struct scenario *scenario, const struct journal_entry *entry,
                         struct step_words *words)
{
    struct wire_spec link = flitsim_wire_spec(scenario, entry->link);

    words->from = link.ends[entry->direction]->entry.name;
    words->to = link.ends[flitsim_opposite(entry->direction)]->entry.name;
    words->link = link.entry->name;
    words->has_tag = true;
    if (entry->kind == ENTRY_MESSAGE) {
        struct message message = message_of(entry);

        words->name = message_name(&message);
        words->protocol = flitsim_is_mem_channel(entry->channel) ? "CXL.mem" : "CXL.cache";
        words->tag = flitsim_message_get(&message, flitsim_identifier_field(entry->channel));
    } else if (entry->kind == ENTRY_TLP) {
        bool translates = flitsim_tlp_form(&entry->tlp) == FORM_MEMORY &&
                          flitsim_tlp_get(&entry->tlp, TLP_AT) == AT_TRANSLATION_REQUEST;

        words->name = translates ? "Translation Request" : flitsim_tlp_name(&entry->tlp);
        words->protocol = "CXL.io";
        words->has_tag = flitsim_tlp_class(&entry->tlp) != POSTED;
        words->tag = flitsim_tlp_tag(&entry->tlp);
    } else {
        words->name = genz_name(entry);
        words->protocol = "Gen-Z";
        words->tag = entry->genz.tag;
    }
}

/* Rows */

/* That of the host whose line it is. */
static const char *home_lane(const struct domain *domain, uint64_t address)
{
    const struct memory_range *range = flitsim_domain_range(domain, address);

    return (range != NULL ? range->socket : domain->sockets)->host->name;
}

static bool word_row(const struct system *system, const struct journal_entry *entry,
                     struct step_words *words)
{
    const struct domain *domain = flitsim_space_domain(system, flitsim_key_space(entry->key));
    const struct protocol *protocol = entry->row.protocol;
    const char *home = home_lane(domain, flitsim_key_address(entry->key));
    bool is_home = entry->row.party == PARTY_HOME;
    unsigned cache = is_home ? entry->row.sender : entry->row.party;
    bool is_message = entry->row.sender != entry->row.party && cache < MOST_CACHES;
    const struct attachment *far = is_message ? domain->caches[cache] : NULL;
    bool is_by_link = far != NULL && far->port != NULL;

    words->protocol = "coherence";
    words->name = entry->row.event < protocol->event_count ? protocol->events[entry->row.event]
                                                           : "a reserved encoding";
    words->from = words->to = is_home ? home : domain->monitor.names[cache];
    if (!is_home && entry->row.next != entry->row.state) {
        words->states[0] = protocol->states[entry->row.state].name;
        words->states[1] =
            entry->row.next != NO_ROW ? protocol->states[entry->row.next].name : "illegal";
    }
    if (is_by_link && is_home)
        words->from = far->socket->host->name; /* which passes it on over a socket link */
    else if (is_message && !is_by_link)
        words->from = is_home ? domain->monitor.names[cache] : home;
    return !is_by_link || words->states[0] != NULL || strcmp(words->from, words->to) != 0;
}

bool flitsim_step_words(const struct system *system, const struct journal_entry *entry,
                        struct step_words *words)
{
    *words = (struct step_words){ 0 };
    if (entry->kind == ENTRY_ROW)
        return word_row(system, entry, words);
    word_passage(system->scenario, entry, words);
    return true;
}

/* Whole lines */

static void describe_genz(const struct journal_entry *entry, struct text *out)
{
    const char *reason = flitsim_genz_reasons[entry->genz.reason].name;

    flitsim_text_printf(out, "%s Tag=0x%x", genz_name(entry), entry->genz.tag);
    if (entry->genz.opcode >= GENZ_FIRST_REQUEST && entry->genz.ocl == OCL_CORE64)
        flitsim_text_printf(out, " Addr=0x%" PRIx64, entry->genz.address);
    if (entry->genz.reason != REASON_NO_ERROR)
        flitsim_text_printf(out, " Reason=%s", reason != NULL ? reason : "reserved");
    if (entry->genz.is_repeat && entry->genz.opcode >= GENZ_FIRST_REQUEST)
        flitsim_text_printf(out, " (sent again)");
    if (entry->is_dropped)
        flitsim_text_printf(out, " (bad CRC)");
}

/* The journal has not kept its data. */
static void describe_tlp(const struct tlp_header *header, struct text *out)
{
    flitsim_describe_tlp_header(header, out);
    if (flitsim_tlp_form(header) == FORM_MEMORY || flitsim_tlp_has_data(header))
        flitsim_text_printf(out, ", %zu bytes", flitsim_tlp_length_bytes(header));
}

static void describe_row(const struct system *system, const struct journal_entry *entry,
                         struct text *out)
{
    const struct domain *domain = flitsim_space_domain(system, flitsim_key_space(entry->key));
    uint64_t address = flitsim_key_address(entry->key);
    struct step_words words;

    (void)flitsim_step_words(system, entry, &words);
    flitsim_text_printf(out, "%s%s Addr=0x%" PRIx64, words.name,
                        entry->row.sender == PARTY_MEMORY ? " from memory" : "", address);
    if (entry->row.party == PARTY_HOME)
        flitsim_text_printf(out, ", at the Home agent of %s", home_lane(domain, address));
}

void flitsim_step_describe(const struct system *system, const struct journal_entry *entry,
                           struct text *out)
{
    if (entry->kind == ENTRY_MESSAGE)
        flitsim_sighting_describe(
            &(struct sighting){ .kind = SEEN_MESSAGE, .message = message_of(entry) }, out);
    else if (entry->kind == ENTRY_TLP)
        describe_tlp(&entry->tlp, out);
    else if (entry->kind == ENTRY_GENZ)
        describe_genz(entry, out);
    else
        describe_row(system, entry, out);
}
