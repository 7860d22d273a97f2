#include <inttypes.h>
#include <stdio.h>

#include "check/cachemem/lines.h"

static enum memory_kind kind_in_notes(const struct checked_link *link)
{
    struct note kind = flitsim_link_note(link, DOWN, "receiver_kind");

    if (strcmp(kind.text, "type3") == 0)
        return PLAIN_MEMORY;
    return strcmp(kind.text, "type2") == 0 ? COHERENT_MEMORY : ANY_DEVICE;
}

void flitsim_referee_init(struct referee *referee, struct checked_link *link, struct referees *all)
{
    *referee = (struct referee){ .link = link,
                                 .all = all,
                                 .device = kind_in_notes(link),
                                 .index = all != NULL ? all->count++ : 0,
                                 .life = 1 };
}

RARELY_RUN void flitsim_referee_forget(struct referee *referee)
{
    flitsim_mem_book_forget(referee);
    flitsim_cache_book_forget(referee);
    referee->life++;
    referee->knows_all = false;
    flitsim_referee_doubt_data(referee, UINT64_MAX); /* until the next message */
}

void flitsim_referee_restart(struct referee *referee)
{
    flitsim_referee_forget(referee);
    referee->device = kind_in_notes(referee->link);
    referee->keeps_poison = false;
    referee->is_viral = false;
    referee->takes_writes = true;
    referee->has_coherent_memory = false;
    referee->has_plain_memory = false;
}

/* Software may have reset the device, or one below a switch may have gone. What was open and cached
 * then ends with no message. Only for Type 3 memory does a switch answer in the device's place. */
RARELY_RUN static void heed_config_writes(struct referee *referee)
{
    referee->config_writes = referee->link->config_writes;
    if (referee->cache == NULL && !referee->has_coherent_memory)
        return;
    flitsim_cachemem_omit(referee->link, OMIT_RECONFIGURED, referee->latest);
    flitsim_referee_forget(referee);
}

static bool is_legal(struct referee *referee, const struct record *record,
                     const struct message *message)
{
    bool is_mem = flitsim_is_mem_channel(message->channel);

    referee->mem_count += is_mem;
    referee->cache_count += !is_mem;
    return is_mem ? flitsim_mem_book_allows(referee, record, message)
                  : flitsim_cache_book_allows(referee, record, message);
}

void flitsim_referee_take(struct referee *referee, const struct record *record,
                          const struct message *message)
{
    bool is_mem = flitsim_is_mem_channel(message->channel);

    if (UNLIKELY(referee->config_writes != referee->link->config_writes))
        heed_config_writes(referee);
    if (referee->cache != NULL)
        flitsim_lines_prove_rivalry(referee);
    referee->latest = record->number;
    referee->data_known_after = min_u64(referee->data_known_after, record->number - 1);
    referee->poison_known_after = min_u64(referee->poison_known_after, record->number - 1);
    if (is_mem) {
        (void)is_legal(referee, record, message);
        flitsim_mem_book_take(referee, record, message);
    } else if (is_legal(referee, record, message)) {
        flitsim_cache_book_take(referee, record, message);
    } else {
        flitsim_referee_forget(referee);
    }
}

void flitsim_referee_take_alone(struct referee *referee, const struct record *record,
                                const struct message *message)
{
    (void)is_legal(referee, record, message);
}

void flitsim_referee_end(struct referee *referee)
{
    if (referee->config_writes != referee->link->config_writes)
        heed_config_writes(referee);
    if (referee->cache != NULL && referee->link->ends_up)
        flitsim_lines_prove_rivalry(referee);
    flitsim_mem_book_end(referee);
    flitsim_cache_book_end(referee);
    flitsim_check_count(referee->link, "mem_messages", referee->mem_count);
    flitsim_check_count(referee->link, "reads_compared", referee->read_count);
    flitsim_check_count(referee->link, "cache_messages", referee->cache_count);
}

/* Transactions */

const char *flitsim_message_title(const struct message *message)
{
    const char *name = flitsim_opcode_name(message);

    return name != NULL ? name : flitsim_channels[message->channel].name;
}

struct id_text {
    char text[40];
};

static struct id_text id_text(struct id id)
{
    static const char *const names[] = { [TAG] = "Tag", [CQID] = "CQID", [UQID] = "UQID" };
    struct id_text words;
    int length =
        snprintf(words.text, sizeof(words.text), "%s 0x%x", names[id.kind], id.value & UINT16_MAX);

    if (id.value > UINT16_MAX)
        (void)snprintf(words.text + length, sizeof(words.text) - (size_t)length, " of LD-ID %u",
                       id.value >> 16);
    return words;
}

static enum cachemem_rule rule_of(struct id id)
{
    return id.kind == TAG ? RULE_MEM_TAG : RULE_CACHE_ID;
}

void flitsim_transaction_open(struct referee *referee, const struct record *record,
                              struct transaction *place, struct transaction opened, struct id id)
{
    if (UNLIKELY(flitsim_is_open(referee, place)))
        flitsim_check_violate(
            referee->link,
            BROKEN(rule_of(id), record, { place->number, "the one that is still open" }),
            "%s takes %s, which the %s of line 0x%" PRIx64 " still has", opened.name,
            id_text(id).text, place->name, place->address);
    *place = opened;
    place->number = record->number;
    place->at_ps = record->at_ps;
    place->life = referee->life;
    place->allowed |= opened.owed;
}

bool flitsim_transaction_answer(struct referee *referee, const struct record *record,
                                const struct message *message, struct transaction *open,
                                unsigned part, struct id id)
{
    if (UNLIKELY(open->life != referee->life))
        *open = (struct transaction){ .life = referee->life,
                                      .allowed = referee->knows_all ? 0 : ALL_PARTS };
    if (part == PART_DATA && (message->transfer & TRANSFER_HALF))
        part = open->allowed & PART_LOW_HALF ? PART_LOW_HALF : PART_HIGH_HALF;
    if (UNLIKELY((open->allowed & part) != part)) {
        flitsim_check_violate(referee->link,
                              BROKEN(rule_of(id), record, { open->number, "the ID's last use" },
                                     { open->answered, "the last answer with that ID" }),
                              "nothing awaits this %s with %s", flitsim_message_title(message),
                              id_text(id).text);
        return false;
    }
    open->owed &= (uint8_t)~part;
    open->allowed &= (uint8_t)~part;
    open->answered = record->number;
    if (UNLIKELY(open->number == NO_RECORD))
        flitsim_cachemem_omit(referee->link, OMIT_EARLIER_REQUEST, record->number);
    return open->number != NO_RECORD;
}

void flitsim_transaction_end(struct referee *referee, const struct transaction *open,
                             enum direction direction, enum cachemem_rule rule)
{
    struct record start = { .direction = direction, .number = open->number, .at_ps = open->at_ps };

    if (!flitsim_is_open(referee, open))
        return;
    if (referee->link->ends_at_rest)
        flitsim_check_violate(referee->link, BROKEN(rule, &start),
                              "this %s of line 0x%" PRIx64 " never gets its %s", open->name,
                              open->address, open->owed & PART_DATA ? "data" : "response");
    else
        flitsim_cachemem_omit(referee->link, OMIT_OPEN_REQUEST, open->number);
}
