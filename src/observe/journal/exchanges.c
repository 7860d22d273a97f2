/* Enters what crosses the links, and finds the exchange that each message belongs to. Messages and
 * TLPs are taken as their receivers get them: once each, and decrypted. */
#include "cxl/coherence/encoding.h"
#include "observe/journal/journal.h"

/* What can name an exchange. A switch changes none of these, so each is unique below a root port.
 */
enum naming {
    BY_TAG,
    BY_CQID,
    BY_UQID,
    BY_DOWN_TLP_TAG,
    BY_UP_TLP_TAG,
    BY_GENZ_TAG, /* at one requester */
};

/* At the end of one direction of a CXL link. */
struct checkpoint {
    struct port_filter messages;
    struct io_filter tlps;
    struct journal *journal;
    const struct port *receiver;
    const struct link_spec *spec;
    uint32_t link;
    enum direction direction;
    bool is_first_hop;
    uint64_t last_flit;
};

/* Names */

/* It is odd, unlike the address of a parcel, which serves as a name too. */
static uint64_t name_of(enum naming naming, size_t scope, uint64_t identifier)
{
    return (((uint64_t)scope << 32 | identifier) << 3 | naming) << 1 | 1;
}

static void give_name(struct journal *journal, uint64_t name, uint64_t opener)
{
    uint64_t *value = flitsim_map_put(&journal->openers, name);

    if (LIKELY(value != NULL))
        *value = opener;
    else
        flitsim_halt_memory(&journal->system->sim);
}

static struct journal_entry *open_exchange(struct journal *journal, uint64_t name, uint64_t key)
{
    give_name(journal, name, journal->next);
    return flitsim_journal_add(journal, key, journal->next);
}

/* NULL if the journal does not have that exchange. */
static struct journal_entry *join_exchange(struct journal *journal, uint64_t name)
{
    uint64_t number = flitsim_map_get(&journal->openers, name);
    const struct journal_entry *opener = flitsim_journal_at(journal, number);

    return opener != NULL ? flitsim_journal_add(journal, opener->key, number) : NULL;
}

static uint64_t opener_of_latest(const struct journal *journal, const struct journal_entry *entry)
{
    return journal->next - 1 - entry->opener;
}

/* CXL */

/* The slot that a link's traffic belongs to now; or NULL. */
static const struct slot_spec *slot_served(const struct checkpoint *at, unsigned ld_id)
{
    const struct system *system = at->journal->system;
    const struct component_spec *lower = &system->scenario->components[at->spec->lower];
    size_t device = at->spec->lower;

    if (at->spec->slot != NO_INDEX)
        return &system->scenario->slots[at->spec->slot];
    if (flitsim_has_lds(lower)) {
        if (ld_id >= lower->type3.ld_count)
            return NULL;
        device = lower->first_ld + ld_id;
    }
    return system->components[device].slot != NULL ? system->components[device].slot->spec : NULL;
}

static void stamp(struct journal_entry *entry, const struct checkpoint *at, uint64_t sent_ps)
{
    entry->link = at->link;
    entry->direction = (uint8_t)at->direction;
    entry->sent_ps = sent_ps;
    entry->at_ps = flitsim_now(at->receiver->sim);
}

/* To ask which protocol it is of would cost more than to keep it. */
void flitsim_journal_hear_flit(struct wire_listener *listener, size_t link,
                               const struct wire_flit *flit)
{
    struct journal *journal = CONTAINER_OF(listener, struct journal, listener);

    if (journal->checkpoints == NULL || flit->id == NULL)
        return;

    struct checkpoint *at = &journal->checkpoints[DIRECTION_COUNT * link + flit->direction];
    struct kept_packet *kept = flitsim_packet_room(&journal->packets);

    kept->sent_ps = flit->sent_ps;
    kept->previous = at->last_flit;
    kept->size_bytes = FLIT_WIRE_BYTES;
    kept->kind = flit->direction == DOWN ? PACKET_FLIT_DOWN : PACKET_FLIT_UP;
    kept->is_all_data = flitsim_unpacker_expects_all_data(&at->receiver->unpacker);
    kept->is_encrypted = at->receiver->ide != NULL;
    memcpy(kept->bytes, flit->id, PROTOCOL_ID_BYTES);
    memcpy(kept->bytes + PROTOCOL_ID_BYTES, flit->bytes, FLIT_BYTES);
    at->last_flit = flitsim_packet_keep(&journal->packets);
}

/* Messages */

static bool is_forward(const struct message *message)
{
    uint64_t opcode = flitsim_message_get(message, M2S_OPCODE);

    return message->channel == M2S_REQ && (opcode == MEM_RD_FWD || opcode == MEM_WR_FWD);
}

struct message_naming {
    unsigned field;
    enum naming naming;
    bool is_request;
};

static const struct message_naming message_namings[CHANNEL_COUNT] = {
    [H2D_REQ] = { H2D_REQ_UQID, BY_UQID, true },    [H2D_RSP] = { H2D_RSP_CQID, BY_CQID, false },
    [H2D_DATA] = { H2D_DATA_CQID, BY_CQID, false }, [M2S_REQ] = { M2S_TAG, BY_TAG, true },
    [M2S_RWD] = { M2S_TAG, BY_TAG, true },          [D2H_REQ] = { D2H_REQ_CQID, BY_CQID, true },
    [D2H_RSP] = { D2H_RSP_UQID, BY_UQID, false },   [D2H_DATA] = { D2H_DATA_UQID, BY_UQID, false },
    [S2M_NDR] = { S2M_TAG, BY_TAG, false },         [S2M_DRS] = { S2M_TAG, BY_TAG, false },
};

unsigned flitsim_identifier_field(enum channel channel)
{
    return message_namings[channel].field;
}

static unsigned ld_id_of(const struct message *message)
{
    if (message->channel == S2M_NDR || message->channel == S2M_DRS)
        return flitsim_s2m_ld_id(message);
    return flitsim_is_mem_channel(message->channel)
               ? (unsigned)flitsim_message_get(message, M2S_LD_ID)
               : 0;
}

/* The data that a write pull asks for comes under a UQID. */
static void name_pulled_data(struct journal *journal, const struct message *response, size_t root,
                             const struct journal_entry *entry)
{
    struct signal signal = flitsim_decode_for_cache(response);

    if (signal.event >= GO_WRITE_PULL && signal.event <= WRITE_PULL)
        give_name(journal, name_of(BY_UQID, root, signal.uqid), opener_of_latest(journal, entry));
}

ALL_INLINED static bool see_message(struct port_filter *filter, struct parcel *parcel)
{
    const struct checkpoint *at = CONTAINER_OF(filter, struct checkpoint, messages);
    struct journal *journal = at->journal;
    const struct message *message = &parcel->message;
    const struct slot_spec *slot = slot_served(at, ld_id_of(message));

    if (slot == NULL)
        return true;

    /* A forward answers the device's own request, and has its CQID for a Tag. */
    struct message_naming naming = is_forward(message)
                                       ? (struct message_naming){ M2S_TAG, BY_CQID, false }
                                       : message_namings[message->channel];
    uint64_t name = name_of(naming.naming, slot->top, flitsim_message_get(message, naming.field));
    size_t space = journal->system->scenario->components[slot->host].domain;

    flitsim_journal_read_rows(journal, space);

    struct journal_entry *entry =
        naming.is_request && at->is_first_hop
            ? open_exchange(journal, name,
                            flitsim_line_key(space, flitsim_message_address(message)))
            : join_exchange(journal, name);

    if (entry == NULL)
        return true;
    stamp(entry, at, flitsim_port_sent_ps(at->receiver, message->channel));
    entry->kind = ENTRY_MESSAGE;
    entry->channel = message->channel;
    entry->packet = at->last_flit;
    memcpy(entry->bits, message->bits, sizeof(entry->bits));
    if (message->channel == H2D_RSP)
        name_pulled_data(journal, message, slot->top, entry);
    return true;
}

/* TLPs */

static uint64_t tlp_name(const struct checkpoint *at, const struct io_parcel *sent, size_t root)
{
    const struct tlp_header *header = &sent->tlp.header;
    bool answers = flitsim_tlp_class(header) == COMPLETION;
    uint64_t requester = flitsim_tlp_get(header, answers ? CPL_REQUESTER : TLP_REQUESTER);

    if (flitsim_tlp_class(header) == POSTED)
        return (uintptr_t)sent->owner;
    return name_of((at->direction == DOWN) != answers ? BY_DOWN_TLP_TAG : BY_UP_TLP_TAG, root,
                   requester * IO_TAG_VALUES + flitsim_tlp_tag(header));
}

static uint64_t keep_tlp(struct packet_ring *ring, const struct tlp *tlp, uint64_t sent_ps)
{
    struct kept_packet *kept = flitsim_packet_room(ring);

    *kept = (struct kept_packet){ .sent_ps = sent_ps, .kind = PACKET_TLP };
    kept->size_bytes = (uint32_t)flitsim_tlp_pack(tlp, kept->bytes);
    return flitsim_packet_keep(ring);
}

static bool see_tlp(struct io_filter *filter, struct io_parcel *parcel)
{
    const struct checkpoint *at = CONTAINER_OF(filter, struct checkpoint, tlps);
    struct journal *journal = at->journal;
    const struct tlp_header *header = &parcel->tlp.header;
    const struct slot_spec *slot = slot_served(at, flitsim_prefix_ld_id(parcel->tlp.prefix));
    const struct io_parcel *sent = flitsim_io_as_sent(at->receiver->io);
    enum tlp_form form = flitsim_tlp_form(header);

    if (slot == NULL || sent == NULL || form == FORM_MESSAGE)
        return true;

    uint64_t name = tlp_name(at, sent, slot->top);
    size_t space = journal->system->scenario->components[slot->host].domain;

    if (form != FORM_MEMORY && form != FORM_COMPLETION) {
        flitsim_map_remove(&journal->openers, name); /* its Tag was another's */
        return true;
    }

    struct journal_entry *entry =
        form == FORM_MEMORY && at->is_first_hop
            ? open_exchange(journal, name, flitsim_page_key(space, flitsim_tlp_address(header)))
            : join_exchange(journal, name);

    if (entry == NULL)
        return true;
    stamp(entry, at, sent->journey.reached_ps);
    entry->kind = ENTRY_TLP;
    entry->tlp = *header;
    if (journal->setup.keeps_packets)
        entry->packet = keep_tlp(&journal->packets, &parcel->tlp, entry->sent_ps);
    return true;
}

bool flitsim_journal_add_checkpoints(struct journal *journal)
{
    const struct scenario *scenario = journal->system->scenario;

    journal->checkpoints = ARENA_ARRAY(journal->setup.arena, struct checkpoint,
                                       DIRECTION_COUNT * scenario->link_count);
    for (size_t i = 0; journal->checkpoints != NULL && i < scenario->link_count; i++) {
        for (enum direction direction = DOWN; direction <= UP; direction++) {
            struct checkpoint *at = &journal->checkpoints[DIRECTION_COUNT * i + direction];
            struct port *receiver = journal->system->links[i]->ports[direction].peer;
            size_t sender = flitsim_end_of(&scenario->links[i], direction);

            *at = (struct checkpoint){
                .messages.inbound = see_message,
                .tlps.inbound = see_tlp,
                .journal = journal,
                .receiver = receiver,
                .spec = &scenario->links[i],
                .link = (uint32_t)i,
                .direction = direction,
                .is_first_hop = scenario->components[sender].kind != COMPONENT_SWITCH,
            };
            flitsim_port_add_filter(receiver, &at->messages);
            flitsim_io_add_filter(receiver->io, &at->tlps);
        }
    }
    return journal->checkpoints != NULL;
}

/* Gen-Z. One parcel carries a request over all its hops, and then its answer. */

static bool continues(const struct journal *journal, uint64_t name,
                      const struct genz_parcel *parcel)
{
    const struct journal_entry *opener =
        flitsim_journal_at(journal, flitsim_map_get(&journal->openers, name));

    return opener != NULL && opener->kind == ENTRY_GENZ &&
           opener->genz.request == (uint16_t)parcel->notes.request &&
           opener->genz.tag == parcel->packet.fields.tag;
}

/* A repeat joins the exchange of its first transmission, if that got anywhere. */
static struct journal_entry *enter_request(struct journal *journal, size_t requester,
                                           const struct genz_parcel *parcel)
{
    const struct access *access =
        flitsim_genz_access_of(journal->system->components[requester].genz_requester, parcel);
    uint64_t name = name_of(BY_GENZ_TAG, requester, parcel->packet.fields.tag);
    struct journal_entry *entry = NULL;

    if (parcel->notes.transmission > 0 && continues(journal, name, parcel))
        entry = join_exchange(journal, name);
    else if (access != NULL)
        entry = open_exchange(journal, name, flitsim_line_key(requester, access->address));
    if (entry != NULL)
        give_name(journal, (uintptr_t)parcel, opener_of_latest(journal, entry));
    return entry;
}

static uint64_t keep_genz(struct packet_ring *ring, const struct genz_wire_packet *packet)
{
    struct kept_packet *kept = flitsim_packet_room(ring);

    *kept = (struct kept_packet){ .sent_ps = packet->sent_ps,
                                  .size_bytes = (uint32_t)packet->size_bytes,
                                  .kind = PACKET_GENZ };
    memcpy(kept->bytes, packet->bytes, packet->size_bytes);
    return flitsim_packet_keep(ring);
}

ALL_INLINED void flitsim_journal_hear_packet(struct wire_listener *listener, size_t link,
                                             const struct genz_wire_packet *packet)
{
    struct journal *journal = CONTAINER_OF(listener, struct journal, listener);
    const struct scenario *scenario = journal->system->scenario;
    const struct genz_parcel *parcel = packet->parcel;
    const struct genz_fields *fields = &parcel->packet.fields;
    size_t sender = scenario->genz_links[link - scenario->link_count].ends[packet->side].component;
    struct journal_entry *entry = NULL;

    if (journal->checkpoints == NULL || fields->ocl == OCL_CONTROL)
        return;
    if (scenario->components[sender].kind == COMPONENT_GENZ_REQUESTER)
        entry = flitsim_genz_is_request(fields) ? enter_request(journal, sender, parcel) : NULL;
    else if (continues(journal, (uintptr_t)parcel, parcel))
        entry = join_exchange(journal, (uintptr_t)parcel);
    if (entry == NULL)
        return;
    entry->kind = ENTRY_GENZ;
    entry->link = (uint32_t)link;
    entry->direction = (uint8_t)packet->side;
    entry->sent_ps = packet->sent_ps;
    entry->at_ps = parcel->aged_ps; /* the receiver has spent its own delay since */
    entry->is_dropped = parcel->doomed;
    entry->genz.address = fields->address;
    entry->genz.request = (uint16_t)parcel->notes.request;
    entry->genz.tag = fields->tag;
    entry->genz.ocl = fields->ocl;
    entry->genz.opcode = fields->opcode;
    entry->genz.reason = fields->reason;
    entry->genz.is_repeat = parcel->notes.transmission > 0;
    if (journal->setup.keeps_packets && packet->bytes != NULL)
        entry->packet = keep_genz(&journal->packets, packet);
}
