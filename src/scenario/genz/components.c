/* Reads a Gen-Z component, and fills in what follows from its kind and its keys. */
#include <inttypes.h>

#include "scenario/genz/loader.h"

/* A longer queue before slow media would only make answers miss their deadline. */
#define BLOCK_QUEUE_DEPTH 64U

/* The capacity has been read. */
static enum flitsim_status read_poisoned(struct loader *loader, const struct key *key,
                                         const struct node *value, void *field)
{
    struct genz_spec *genz = field;

    return flitsim_read_addresses(loader, key, value, genz->memory.capacity_bytes, &genz->poisoned,
                                  &genz->poisoned_count);
}

static enum flitsim_status settle_cids(struct loader *loader, const struct node *body,
                                       struct genz_spec *genz)
{
    uint64_t *count = &genz->component.cid_count;

    if (*count == 0)
        *count = max_u64(genz->wishes.cid_count, 1);
    if (*count < genz->wishes.cid_count)
        return REFUSE(loader, flitsim_locate_key(body, "cid_count"),
                      "'cid' lists %zu CIDs, but 'cid_count' is %" PRIu64 "; raise or remove it",
                      genz->wishes.cid_count, *count);
    return FLITSIM_OK;
}

/* Screens that give an epoch up before its requests may come back would never serve one. */
static enum flitsim_status check_screens(struct loader *loader, const struct node *body,
                                         const struct genz_spec *genz)
{
    const struct genz_conventions *conventions = &loader->scenario->genz_conventions;
    uint8_t code = flitsim_genz_rnr_code(conventions, genz->memory.rnr_interval_ps);
    uint64_t interval_ps = conventions->rnr_intervals_ps[code];

    if (genz->component.screens && genz->component.screen_timeout_ps <= interval_ps)
        return REFUSE(loader, flitsim_locate_key(body, "screen_timeout"),
                      "'%s' would give each epoch up while its requests wait out their RNR "
                      "interval; raise 'screen_timeout' above %" PRIu64
                      "us, or lower 'rnr_interval'",
                      genz->wishes.name, interval_ps / US);
    return FLITSIM_OK;
}

static enum flitsim_status settle_memory(struct loader *loader, const struct node *body,
                                         struct genz_spec *genz)
{
    genz->component.data_bytes = genz->memory.capacity_bytes;
    genz->component.media_uuid = flitsim_uuid_named("media", genz->memory.media.preset);
    if (genz->memory.media.kind == MEDIA_BLOCK && flitsim_tree_get(body, "queue_depth") == NULL)
        genz->memory.queue_depth = BLOCK_QUEUE_DEPTH;
    return check_screens(loader, body, genz);
}

enum flitsim_status flitsim_read_genz_component(struct loader *loader, struct member *member,
                                                size_t index)
{
    static const enum genz_class classes[] = {
        [COMPONENT_GENZ_REQUESTER] = GENZ_CLASS_PROCESSOR,
        [COMPONENT_GENZ_MEMORY] = GENZ_CLASS_MEMORY,
        [COMPONENT_GENZ_SWITCH] = GENZ_CLASS_SWITCH,
        [COMPONENT_GENZ_MANAGER] = GENZ_CLASS_PROCESSOR,
    };
    struct component_spec *spec = &loader->scenario->components[index];
    const char *name = spec->entry.name;
    const struct node defaults = { .kind = NODE_MAP, .at = spec->entry.at };

    loader->scenario->has_genz = true;
    spec->genz = (struct genz_spec){
        .component = { .class = classes[spec->kind],
                       .serial = flitsim_serial_of(index),
                       .type_uuid =
                           flitsim_uuid_named("component", flitsim_component_kind_name(spec->kind)),
                       .fru_uuid = flitsim_uuid_named("fru", name),
                       .akey_mask = UINT64_MAX },
        .wishes = { .name = name, .sid = UNSETTLED_SID },
        .manages = spec->kind == COMPONENT_GENZ_MANAGER,
    };

    /* A manager has no such key, but its requests may get an RNR NAK too. */
    TRY(flitsim_read_key(loader, &flitsim_genz_requester_keys, "rnr_limit", &defaults,
                         &spec->genz.component.rnr_limit));
    TRY(flitsim_read_member(loader, flitsim_component_kind_keys(spec->kind), member, spec));
    if (spec->kind == COMPONENT_GENZ_MEMORY)
        TRY(settle_memory(loader, member->body, &spec->genz));
    return settle_cids(loader, member->body, &spec->genz);
}

struct location flitsim_locate_component_key(const struct loader *loader, size_t component,
                                             const char *key)
{
    const struct member *member = &loader->components.list[component];
    const struct node *value = flitsim_tree_get(member->body, key);

    return value != NULL ? value->at : member->entry.at;
}

const struct key_type flitsim_genz_poisoned_type = { "list of addresses", read_poisoned,
                                                     QUANTITY_ADDRESS };
