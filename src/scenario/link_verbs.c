/* The keys of the events that act on links. `link` comes before the keys that depend on it, and the
 * types here take the whole struct event_spec. */
#include <inttypes.h>

#include "scenario/loader.h"

#define EVENT(member) offsetof(struct event_spec, member)

static const struct link_config *config_of(const struct loader *loader,
                                           const struct event_spec *event)
{
    return &loader->scenario->links[event->link].config;
}

static enum flitsim_status read_any_link(struct loader *loader, const struct key *key,
                                         const struct node *value, void *field)
{
    struct event_spec *event = field;
    struct part *link = NULL;

    TRY(flitsim_want_scalar(loader, key->name, value));
    TRY(flitsim_find_link(loader, value->text, value->at, &link));
    event->link_is_genz = link->genz_link != NO_INDEX;
    event->link = event->link_is_genz ? link->genz_link : link->cxl_link;
    if (event->link == NO_INDEX)
        return REFUSE(loader, value->at,
                      "'%s' is a socket link, on which no event acts; name a link to a device",
                      link->name);
    return FLITSIM_OK;
}

static enum flitsim_status read_cxl_link(struct loader *loader, const struct key *key,
                                         const struct node *value, void *field)
{
    const struct event_spec *event = field;

    TRY(read_any_link(loader, key, value, field));
    if (event->link_is_genz)
        return REFUSE(loader, value->at,
                      "'%s' is a Gen-Z link, which can only be cut and restored; name a CXL link",
                      value->text);
    return FLITSIM_OK;
}

static enum flitsim_status want_ide(struct loader *loader, const struct event_spec *event,
                                    const struct node *value)
{
    if (config_of(loader, event)->ide != IDE_NONE)
        return FLITSIM_OK;
    return REFUSE(loader, value->at, "'%s' has no IDE; give it 'ide: containment' or 'ide: skid'",
                  loader->scenario->links[event->link].entry.name);
}

static enum flitsim_status read_ide_link(struct loader *loader, const struct key *key,
                                         const struct node *value, void *field)
{
    TRY(read_cxl_link(loader, key, value, field));
    return want_ide(loader, field, value);
}

static enum flitsim_status read_lanes(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    struct event_spec *event = field;
    uint64_t most = config_of(loader, event)->lanes;

    TRY(flitsim_lanes_type.read(loader, key, value, &event->on_link.lanes));
    if (event->on_link.lanes > most)
        return REFUSE(loader, value->at, "the link is not that wide; use at most %" PRIu64, most);
    return FLITSIM_OK;
}

static enum flitsim_status read_rate(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct event_spec *event = field;
    uint64_t most = config_of(loader, event)->transfers_per_s;

    TRY(flitsim_transfer_rate_type.read(loader, key, value, &event->on_link.transfers_per_s));
    if (event->on_link.transfers_per_s > most)
        return REFUSE(loader, value->at, "the link is not that fast; use at most %s",
                      flitsim_quantity_format(flitsim_transfer_rate_type.quantity, most).text);
    return FLITSIM_OK;
}

WORDS(faults, [BAD_CRC] = "crc", [BAD_ID_BYTE] = "id-byte", [BAD_ID] = "id",
      [UNEXPECTED_ID] = "unexpected-id", [BAD_ALMP] = "almp", [BAD_LCRC] = "lcrc",
      [ALTERED_FLIT] = "alter", [REPLAYED_FLIT] = "replay", [DROPPED_FLIT] = "drop")
WORDS(directions, [DOWN] = "down", [UP] = "up")

static enum flitsim_status read_fault(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    struct event_spec *event = field;
    const struct link_config *config = config_of(loader, event);
    unsigned shared = config->ends[0].protocols & config->ends[1].protocols;

    TRY(flitsim_enum_type.read(loader, key, value, &event->on_link.fault));

    enum link_fault fault = event->on_link.fault;

    if (fault == ALTERED_FLIT || fault == REPLAYED_FLIT || fault == DROPPED_FLIT)
        return want_ide(loader, event, value);
    if (shared == 0 && fault != BAD_LCRC)
        return REFUSE(loader, value->at, "the link trains to PCIe, which has no flits; use lcrc");
    if (shared == PROTOCOL_IO && fault == BAD_CRC)
        return REFUSE(loader, value->at,
                      "the link carries only CXL.io, whose flits have no CRC; use lcrc");
    if (shared != PROTOCOL_IO && fault == UNEXPECTED_ID)
        return REFUSE(loader, value->at,
                      "the link expects every protocol ID; use id, or give it only CXL.io");
    return FLITSIM_OK;
}

static const struct key_type any_link_type = { .name = "name", .read = read_any_link };
static const struct key_type cxl_link_type = { .name = "name", .read = read_cxl_link };
static const struct key_type ide_link_type = { .name = "name", .read = read_ide_link };
static const struct key_type lanes_type = { "count", read_lanes, QUANTITY_COUNT };
static const struct key_type rate_type = { "transfer rate", read_rate, QUANTITY_TRANSFER_RATE };
static const struct key_type fault_type = { .name = "word", .read = read_fault };

#define LINK_KEY(type, what)                                                               \
    {                                                                                      \
        "link", &(type), WHOLE, .required = true, .repeats = OVER_LINKS, .meaning = (what) \
    }

static const struct key cut_keys[] = {
    LINK_KEY(any_link_type, "The link that goes down and loses what it holds; or that comes up "
                            "again, at its full width and rate."),
};

static const struct key retrain_keys[] = {
    LINK_KEY(cxl_link_type, "The CXL or PCIe link that goes through Recovery."),
};

static const struct key degrade_keys[] = {
    LINK_KEY(cxl_link_type, "The CXL or PCIe link that changes, in Recovery."),
    { "lanes", &lanes_type, WHOLE, .required = true, .unless = "rate", .one_of = "1, 2, 4, 8, 16",
      .meaning = "Its width from then on." },
    { "rate", &rate_type, WHOLE, .one_of = "2.5GT/s, 5GT/s, 8GT/s, 16GT/s, 32GT/s",
      .meaning = "Its rate from then on. Below 8GT/s it goes down instead, and trains again." },
};

static const struct key corrupt_keys[] = {
    LINK_KEY(cxl_link_type, "The CXL or PCIe link on which the next flits or TLPs go bad."),
    { "what", &fault_type, WHOLE, .required = true, .words = faults,
      .meaning = "A flit's CRC, one byte of its protocol ID or both, the ID of a protocol that the "
                 "link lacks, an ALMP, or a TLP's LCRC. With IDE, also a protocol flit that "
                 "is altered, replayed or dropped under a good CRC." },
    { "direction", &flitsim_enum_type, EVENT(on_link.direction), .fallback = "down",
      .words = directions, .meaning = "In which they travel." },
    { "count", &flitsim_count_type, EVENT(on_link.count), .fallback = "1", .least = "1",
      .most = "1e18", .meaning = "How many." },
};

static const struct key rekey_keys[] = {
    LINK_KEY(ide_link_type, "The link with IDE that changes both its keys."),
};

const struct key_table flitsim_rekey_keys =
    VERB_TABLE("Event `rekey`", "a 'rekey' event", rekey_keys);
const struct key_table flitsim_cut_keys =
    VERB_TABLE("Events `cut` and `restore`", "an event on a link", cut_keys);
const struct key_table flitsim_retrain_keys =
    VERB_TABLE("Event `retrain`", "a 'retrain' event", retrain_keys);
const struct key_table flitsim_degrade_keys =
    VERB_TABLE("Event `degrade`", "a 'degrade' event", degrade_keys);
const struct key_table flitsim_corrupt_keys =
    VERB_TABLE("Event `corrupt`", "a 'corrupt' event", corrupt_keys);
