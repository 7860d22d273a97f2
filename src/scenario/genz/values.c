/* The types of value that only Gen-Z has: UUIDs, CIDs, Access Keys, causes and Reasons. */
#include <string.h>

#include "scenario/genz/loader.h"

static enum flitsim_status read_uuid(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct uuid *uuid = field;

    TRY(flitsim_want_scalar(loader, key->name, value));
    if (!flitsim_uuid_parse(value->text, uuid))
        return REFUSE(loader, value->at,
                      "%s: '%s' is no UUID; write 32 hex digits in groups of 8-4-4-4-12, such as "
                      "6f1c2a9e-3b7d-4c58-9e21-0a4d5f6b7c8d",
                      key->name, value->text);
    if (flitsim_uuid_is_nil(*uuid))
        return REFUSE(loader, value->at, "%s: the UUID of all zeros stands for none; use another",
                      key->name);
    return FLITSIM_OK;
}

/* Reads a UUID that is not among those before it in `uuids`. */
static enum flitsim_status read_new_uuid(struct loader *loader, const struct key *key,
                                         const struct node *value, struct uuid *uuids, size_t index)
{
    TRY(read_uuid(loader, key, value, &uuids[index]));
    for (size_t i = 0; i < index; i++)
        if (flitsim_uuid_equal(uuids[i], uuids[index]))
            return REFUSE(loader, value->at, "'%s' lists %s twice; keep one", key->name,
                          value->text);
    return FLITSIM_OK;
}

/* Refuses the first item that a component has no room for. */
static enum flitsim_status want_at_most(struct loader *loader, const struct key *key,
                                        const struct node *value, unsigned most, const char *what)
{
    TRY(flitsim_want_list(loader, key->name, value));
    if (flitsim_tree_length(value) > most)
        return REFUSE(loader, flitsim_tree_at(value, most)->at,
                      "a component has at most %u %s, and '%s' lists %zu; remove the rest", most,
                      what, key->name, flitsim_tree_length(value));
    return FLITSIM_OK;
}

static enum flitsim_status read_services(struct loader *loader, const struct key *key,
                                         const struct node *value, void *field)
{
    struct genz_component_config *config = field;

    TRY(want_at_most(loader, key, value, GENZ_MOST_SERVICES, "services"));
    config->service_count = flitsim_tree_length(value);
    for (size_t i = 0; i < config->service_count; i++)
        TRY(read_new_uuid(loader, key, flitsim_tree_at(value, i), config->services, i));
    return FLITSIM_OK;
}

static enum flitsim_status read_vendor_classes(struct loader *loader, const struct key *key,
                                               const struct node *value, void *field)
{
    TRY(want_at_most(loader, key, value, GENZ_VENDOR_CLASSES, "vendor classes"));
    for (size_t slot = 0; slot < flitsim_tree_length(value); slot++) {
        const struct node *item = flitsim_tree_at(value, slot);

        if (!flitsim_same_word(item->text, "none"))
            TRY(read_new_uuid(loader, key, item, field, slot));
    }
    return FLITSIM_OK;
}

/* Reads a CID that is not among those before it in `cids`. */
static enum flitsim_status read_new_cid(struct loader *loader, const struct key *key,
                                        const struct node *value, uint16_t *cids, size_t index)
{
    union amount cid;

    TRY(flitsim_want_scalar(loader, key->name, value));
    if (strchr(value->text, ':') != NULL)
        return REFUSE(loader, value->at,
                      "%s: '%s' is written as a GCID; give its parts apart, as in "
                      "'subnet: 0x0001, cid: 0x00a'",
                      key->name, value->text);
    TRY(flitsim_read_amount(loader, key, QUANTITY_COUNT, value, &cid));
    cids[index] = (uint16_t)cid.whole;
    for (size_t i = 0; i < index; i++)
        if (cids[i] == cids[index])
            return REFUSE(loader, value->at, "CID %s is used twice in this list; keep one",
                          value->text);
    return FLITSIM_OK;
}

static enum flitsim_status read_cids(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct genz_wishes *wishes = field;

    TRY(want_at_most(loader, key, value, GENZ_MOST_OWN_CIDS, "CIDs"));
    wishes->cid_count = flitsim_tree_length(value);
    for (size_t i = 0; i < wishes->cid_count; i++)
        TRY(read_new_cid(loader, key, flitsim_tree_at(value, i), wishes->cids, i));
    return FLITSIM_OK;
}

static enum flitsim_status read_akeys(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    uint64_t *mask = field;

    TRY(flitsim_want_list(loader, key->name, value));
    *mask = 0;
    for (size_t i = 0; i < flitsim_tree_length(value); i++) {
        union amount akey;

        TRY(flitsim_read_amount(loader, key, QUANTITY_COUNT, flitsim_tree_at(value, i), &akey));
        *mask |= UINT64_C(1) << akey.whole;
    }
    return FLITSIM_OK;
}

const char *flitsim_cause_word(size_t index)
{
    return index < CAUSE_COUNT ? flitsim_genz_causes[index].name : NULL;
}

static enum flitsim_status read_causes(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    uint64_t *mask = field;

    TRY(flitsim_want_list(loader, key->name, value));
    for (size_t i = 0; i < flitsim_tree_length(value); i++) {
        unsigned cause = 0;

        TRY(flitsim_enum_type.read(loader, key, flitsim_tree_at(value, i), &cause));
        *mask |= UINT64_C(1) << cause;
    }
    return FLITSIM_OK;
}

static enum flitsim_status read_reason(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    const struct key codes = { key->name, &flitsim_count_type, .most = "0x3F" };
    uint64_t *reason = field;

    TRY(flitsim_want_scalar(loader, key->name, value));
    if (flitsim_is_code(value->text))
        return codes.type->read(loader, &codes, value, reason);

    struct hint hint = HINT_FOR(value->text);

    for (*reason = 0; *reason < GENZ_REASONS; ++*reason) {
        const char *name = flitsim_genz_reasons[*reason].name;

        if (name == NULL)
            continue;
        if (flitsim_same_word(value->text, name))
            return FLITSIM_OK;
        flitsim_hint_offer(&hint, name);
    }
    return REFUSE(loader, value->at, "%s: no Reason is named '%s'; %s", key->name, value->text,
                  flitsim_hint_remedy(&hint));
}

const struct key_type flitsim_uuid_type = { .name = "UUID", .read = read_uuid };
const struct key_type flitsim_services_type = { .name = "list of UUIDs", .read = read_services };
const struct key_type flitsim_vendor_classes_type = { .name = "list of UUIDs",
                                                      .read = read_vendor_classes };
const struct key_type flitsim_cids_type = { "list of counts", read_cids, QUANTITY_COUNT };
const struct key_type flitsim_akeys_type = { "list of counts", read_akeys, QUANTITY_COUNT };
const struct key_type flitsim_causes_type = { .name = "list of words", .read = read_causes };
const struct key_type flitsim_reason_type = { .name = "Reason", .read = read_reason };
