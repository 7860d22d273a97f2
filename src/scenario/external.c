/* The kind `external`: a user's own device. Once it is read it has the kind of its type, so the
 * rest of a scenario treats it as any such device. */
#include "scenario/loader.h"

/* It may have only those keys of a built-in device that its type has. */
static enum flitsim_status check_keys(struct loader *loader, const struct node *body,
                                      const struct component_spec *spec)
{
    const struct key_table *table = flitsim_component_kind_keys(spec->kind);
    const struct key *key = NULL;

    for (size_t i = 0; (key = flitsim_key_at(&flitsim_external_keys, i)) != NULL; i++)
        if (flitsim_tree_get(body, key->name) != NULL &&
            flitsim_key_find(&flitsim_type3_keys, key->name) != NULL &&
            flitsim_key_find(table, key->name) == NULL)
            return REFUSE(loader, flitsim_locate_key(body, key->name),
                          "%s has no '%s'; remove that, or change 'type'", table->noun, key->name);
    if (spec->flaw_count > 0)
        return REFUSE(loader, flitsim_locate_key(body, "flaws"),
                      "an external device cannot have flaws; put the bug in its own code");
    return FLITSIM_OK;
}

enum flitsim_status flitsim_read_external(struct loader *loader, struct member *member,
                                          struct component_spec *spec)
{
    static const enum component_kind kinds[] = { COMPONENT_TYPE1, COMPONENT_TYPE2,
                                                 COMPONENT_TYPE3 };
    struct item kind = *flitsim_tree_item(member->body, "kind");
    const struct node only_kind = {
        .kind = NODE_MAP, .at = member->body->at, .items = &kind, .count = 1
    };
    const struct node *defaults = &only_kind;
    unsigned type = 0;

    TRY(flitsim_read_key(loader, &flitsim_external_keys, "type", member->body, &type));
    spec->kind = kinds[type];
    spec->is_external = loader->scenario->is_driven = true;
    TRY(flitsim_read_map(loader, flitsim_component_kind_keys(spec->kind), &defaults, spec));
    TRY(flitsim_read_member(loader, &flitsim_external_keys, member, spec));
    if (spec->kind == COMPONENT_TYPE2)
        spec->accelerator.capacity_bytes = spec->type3.capacity_bytes;
    if (spec->kind != COMPONENT_TYPE3)
        spec->type3 = (struct type3_config){ 0 };
    return check_keys(loader, member->body, spec);
}
