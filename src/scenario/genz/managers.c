/* Gives each manager its role and each fabric its manager, and checks that they can do the job. */
#include "scenario/genz/loader.h"

static const enum genz_manager_role roles[] = { ROLE_PRIMARY, ROLE_FABRIC, ROLE_SECONDARY,
                                                ROLE_ERROR, ROLE_MECHANICAL };

/* Of one fabric. */
struct staff {
    struct component_spec *holders[ROLE_COUNT];
    struct component_spec *first_requester;
    size_t size; /* in components */
    bool has_subnets;
};

const char *flitsim_role_word(size_t index)
{
    return index < COUNT_OF(roles) ? flitsim_genz_role_name(roles[index]) : NULL;
}

static enum flitsim_status read_role(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    unsigned index = 0;

    TRY(flitsim_enum_type.read(loader, key, value, &index));
    *(enum genz_manager_role *)field = roles[index];
    return FLITSIM_OK;
}

static size_t index_of(const struct loader *loader, const struct component_spec *spec)
{
    return (size_t)(spec - loader->scenario->components);
}

static struct location locate(const struct loader *loader, const struct component_spec *spec,
                              const char *key)
{
    return flitsim_locate_component_key(loader, index_of(loader, spec), key);
}

static bool names_role(const struct loader *loader, const struct component_spec *spec)
{
    return flitsim_tree_get(loader->components.list[index_of(loader, spec)].body, "role") != NULL;
}

static enum flitsim_status appoint(struct loader *loader, struct staff *staff,
                                   struct component_spec *spec, enum genz_manager_role role)
{
    struct genz_component_config *config = &spec->genz.component;

    if (staff->holders[role] != NULL)
        return REFUSE(loader, locate(loader, spec, "role"),
                      "'%s' is the %s manager of this fabric already; give '%s' another 'role'",
                      staff->holders[role]->entry.name, flitsim_genz_role_name(role),
                      spec->entry.name);
    staff->holders[role] = spec;
    spec->genz.manages = true;
    spec->genz.manager.role = role;
    config->services[config->service_count++] = flitsim_genz_role_uuid(role);
    return FLITSIM_OK;
}

/* The steps. Each is taken for every Gen-Z component, before the next is for any. */
typedef enum flitsim_status step(struct loader *loader, struct staff *staff,
                                 struct component_spec *spec);

static enum flitsim_status enrol(struct loader *loader, struct staff *staff,
                                 struct component_spec *spec)
{
    const struct genz_spec *first = &loader->scenario->components[spec->genz.fabric].genz;

    staff->size++;
    staff->has_subnets |= spec->genz.wishes.sid != first->wishes.sid;
    if (spec->kind == COMPONENT_GENZ_REQUESTER && staff->first_requester == NULL)
        staff->first_requester = spec;
    if (!names_role(loader, spec))
        return FLITSIM_OK;
    return appoint(loader, staff, spec, spec->genz.manager.role);
}

static enum flitsim_status take_free_role(struct loader *loader, struct staff *staff,
                                          struct component_spec *spec)
{
    if (spec->kind != COMPONENT_GENZ_MANAGER || names_role(loader, spec))
        return FLITSIM_OK;
    return appoint(loader, staff, spec,
                   staff->holders[ROLE_FABRIC] == NULL ? ROLE_FABRIC : ROLE_SECONDARY);
}

static bool is_led(const struct staff *staff)
{
    return staff->holders[ROLE_PRIMARY] != NULL || staff->holders[ROLE_FABRIC] != NULL;
}

/* The manager inside a requester has a genz-manager's defaults, and a Tag of its own. */
static enum flitsim_status stand_in(struct loader *loader, struct staff *staff,
                                    struct component_spec *spec)
{
    if (spec != staff->first_requester || staff->size == 1 || is_led(staff))
        return FLITSIM_OK;

    const struct node empty = { .kind = NODE_MAP, .at = spec->entry.at };
    const struct node *keys = &empty;
    struct component_spec defaults = { .kind = COMPONENT_GENZ_MANAGER };
    struct genz_component_config *config = &spec->genz.component;

    TRY(flitsim_read_map(loader, &flitsim_genz_manager_keys, &keys, &defaults));
    spec->genz.manager = defaults.genz.manager;
    config->houses_manager = true;
    config->tags = min_u64(config->tags + 1, GENZ_TAGS);
    config->manager_retransmissions = defaults.genz.component.retransmissions;
    return appoint(loader, staff, spec, ROLE_FABRIC);
}

/* Nothing in an unconfigured fabric could tell a fabric manager this. */
static enum flitsim_status defer_to_primary(struct loader *loader, struct staff *staff,
                                            struct component_spec *spec)
{
    (void)loader;
    spec->genz.manager.awaits_primary =
        spec == staff->holders[ROLE_FABRIC] && staff->holders[ROLE_PRIMARY] != NULL;
    return FLITSIM_OK;
}

static enum flitsim_status check_abilities(struct loader *loader, struct staff *staff,
                                           struct component_spec *spec)
{
    const struct genz_component_config *config = &spec->genz.component;
    const char *other_remedy =
        spec->kind == COMPONENT_GENZ_REQUESTER ? ", or add a genz-manager" : "";

    if (spec->genz.manages && !config->in_band)
        return REFUSE(loader, locate(loader, spec, "in_band"),
                      "'%s' manages its fabric, which takes the Control OpClass; "
                      "remove 'in_band'%s",
                      spec->entry.name, other_remedy);
    if (staff->has_subnets && !config->multi_subnet &&
        (spec->genz.manages || spec->kind == COMPONENT_GENZ_SWITCH))
        return REFUSE(loader, locate(loader, spec, "multi_subnet"),
                      "'%s' %s a fabric of several subnets, which takes multi-subnet support; "
                      "remove 'multi_subnet'%s",
                      spec->entry.name, spec->genz.manages ? "manages" : "relays in", other_remedy);
    return FLITSIM_OK;
}

static enum flitsim_status check_reach(struct loader *loader, struct staff *staff,
                                       struct component_spec *spec)
{
    static const enum genz_manager_role leading[] = { ROLE_PRIMARY, ROLE_FABRIC };

    for (size_t i = 0; i < COUNT_OF(leading); i++) {
        const struct component_spec *manager = staff->holders[leading[i]];

        if (manager != NULL && !flitsim_genz_reaches(loader->scenario, index_of(loader, manager),
                                                     index_of(loader, spec)))
            return REFUSE(loader, spec->entry.at,
                          "the manager in '%s' cannot reach '%s', since only switches relay; "
                          "link both to switches that are joined, or use a point-to-point link",
                          manager->entry.name, spec->entry.name);
    }
    return FLITSIM_OK;
}

enum flitsim_status flitsim_appoint_managers(struct loader *loader)
{
    static step *const steps[] = { enrol,           take_free_role, stand_in, defer_to_primary,
                                   check_abilities, check_reach };
    const struct scenario *scenario = loader->scenario;
    struct staff *staffs = ARENA_ARRAY(loader->arena, struct staff, scenario->component_count);

    TRY(GOT(loader, staffs != NULL));
    for (size_t k = 0; k < COUNT_OF(steps); k++) {
        for (size_t i = 0; i < scenario->component_count; i++) {
            struct component_spec *spec = &scenario->components[i];

            if (flitsim_is_genz(spec->kind))
                TRY(steps[k](loader, &staffs[spec->genz.fabric], spec));
        }
    }
    return FLITSIM_OK;
}

const struct key_type flitsim_role_type = { .name = "word", .read = read_role };
