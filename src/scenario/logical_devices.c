/* Reads how a Type 3 device is divided and shared, and makes each logical device a component. */
#include <string.h>

#include "scenario/topology.h"

#define SHARE_TOLERANCE 1e-9

#define DEVICE(member) offsetof(struct component_spec, member)

/* `logical_devices`. The capacity has been read. */

static enum flitsim_status read_sizes(struct loader *loader, const struct node *list,
                                      struct component_spec *device)
{
    static const struct key size = { "logical_devices", &flitsim_size_type, .least = "256MiB",
                                     .most = "4PiB", .multiple_of = "256MiB" };
    uint64_t total_bytes = 0;

    if (list->count < 2 || list->count > MOST_LDS)
        return REFUSE(loader, list->at,
                      "a device cannot have %zu logical devices; list 2 to %u sizes", list->count,
                      MOST_LDS);
    device->type3.ld_count = list->count;
    for (size_t ld = 0; ld < list->count; ld++) {
        TRY(flitsim_size_type.read(loader, &size, flitsim_tree_at(list, ld),
                                   &device->plan.sizes_bytes[ld]));
        total_bytes += device->plan.sizes_bytes[ld];
    }
    if (total_bytes > device->type3.capacity_bytes)
        return REFUSE(loader, list->at, "these add up to %s; lower them, or raise 'capacity'",
                      flitsim_quantity_format(QUANTITY_SIZE, total_bytes).text);
    return FLITSIM_OK;
}

static enum flitsim_status read_count(struct loader *loader, const struct key *key,
                                      const struct node *value, struct component_spec *device)
{
    struct type3_config *config = &device->type3;

    TRY(flitsim_count_type.read(loader, key, value, &config->ld_count));
    if (config->ld_count == 1) {
        config->ld_count = 0;
        return FLITSIM_OK;
    }
    if (flitsim_even_ld_bytes(config) == 0)
        return REFUSE(
            loader, value->at,
            "a logical device has at least 256MiB; use fewer, or raise 'capacity' to %s",
            flitsim_quantity_format(QUANTITY_SIZE, config->ld_count * CAPACITY_UNIT_BYTES).text);
    for (size_t ld = 0; ld < config->ld_count; ld++)
        device->plan.sizes_bytes[ld] = flitsim_even_ld_bytes(config);
    return FLITSIM_OK;
}

/* What a multi-logical device cannot have; or NULL. */
static const char *obstacle(const struct component_spec *device)
{
    const struct type3_config *config = &device->type3;

    if (device->abilities.version == CXL_1_1)
        return "'version: 1.1'";
    if (!(device->abilities.protocols & PROTOCOL_MEM))
        return "'protocols' without mem";
    if (device->image.path != NULL)
        return "an 'image'";
    if (config->poisoned_count > 0)
        return "'poisoned' lines";
    return config->persistent_bytes % config->capacity_bytes != 0 ? "a part that is 'persistent'"
                                                                  : NULL;
}

static enum flitsim_status read_logical_devices(struct loader *loader, const struct key *key,
                                                const struct node *value, void *field)
{
    struct component_spec *device = field;

    TRY(value->kind == NODE_LIST ? read_sizes(loader, value, device)
                                 : read_count(loader, key, value, device));
    if (flitsim_has_lds(device) && obstacle(device) != NULL)
        return REFUSE(loader, value->at,
                      "a device with logical devices cannot have %s; remove one of the two",
                      obstacle(device));
    for (size_t ld = 0; ld < device->type3.ld_count; ld++)
        device->plan.shares[ld] = 1.0 / (double)device->type3.ld_count;
    return FLITSIM_OK;
}

/* `qos`. The logical devices have been read. */

static enum flitsim_status want_one_for_each(struct loader *loader, const struct key *key,
                                             const struct node *list,
                                             const struct component_spec *device)
{
    TRY(flitsim_want_list(loader, key->name, list));
    if (!flitsim_has_lds(device))
        return REFUSE(loader, list->at,
                      "'%s' are of logical devices; add 'logical_devices', or remove them",
                      key->name);
    if (flitsim_tree_length(list) != device->type3.ld_count)
        return REFUSE(loader, list->at, "'%s' has %zu logical devices; list as many %s",
                      device->entry.name, (size_t)device->type3.ld_count, key->name);
    return FLITSIM_OK;
}

static enum flitsim_status read_shares(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    struct component_spec *device = field;
    double total = 0;

    TRY(want_one_for_each(loader, key, value, device));
    for (size_t ld = 0; ld < device->type3.ld_count; ld++) {
        TRY(flitsim_share_type.read(loader, key, flitsim_tree_at(value, ld),
                                    &device->plan.shares[ld]));
        total += device->plan.shares[ld];
    }
    if (total > 1 + SHARE_TOLERANCE)
        return REFUSE(loader, value->at, "the shares add up to more than 100%%; lower them");
    return FLITSIM_OK;
}

static enum flitsim_status read_limits(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    struct component_spec *device = field;

    TRY(want_one_for_each(loader, key, value, device));
    for (size_t ld = 0; ld < device->type3.ld_count; ld++)
        if (!flitsim_same_word(flitsim_tree_at(value, ld)->text, "none"))
            TRY(flitsim_bandwidth_type.read(loader, key, flitsim_tree_at(value, ld),
                                            &device->plan.limits_bytes_per_s[ld]));
    return FLITSIM_OK;
}

static enum flitsim_status read_qos(struct loader *loader, const struct key *key,
                                    const struct node *value, void *field)
{
    struct component_spec *device = field;
    struct qos_config *qos = &device->type3.qos;
    const struct node defaults = { .kind = NODE_MAP, .at = value->at };
    const struct node *map = value->kind == NODE_MAP ? value : &defaults;

    qos->enabled = true;
    if (value->kind != NODE_MAP)
        TRY(flitsim_flag_type.read(loader, key, value, &qos->enabled));
    TRY(flitsim_read_map(loader, key->table, &map, device));
    if (qos->enabled && device->abilities.version == CXL_1_1)
        return REFUSE(loader, value->at,
                      "a CXL 1.1 device reports no load; give it version 2.0, or remove 'qos'");
    if (qos->optimal_requests > qos->moderate_requests ||
        qos->moderate_requests > qos->severe_requests)
        return REFUSE(loader, value->at,
                      "'optimal', 'moderate' and 'severe' must rise in this order; change one");
    return FLITSIM_OK;
}

static const struct key_type shares_type = { "list of shares", read_shares, QUANTITY_SHARE };
static const struct key_type limits_type = { "list of bandwidths", read_limits,
                                             QUANTITY_BANDWIDTH };

#define LOAD_KEY(name, member, count, what)                                     \
    {                                                                           \
        name, &flitsim_count_type, DEVICE(type3.qos.member),                    \
            .fallback = (count), .least = "1", .most = "1e6",                   \
            .meaning = "The requests in the device from which it reports " what \
    }

static const struct key qos_keys[] = {
    LOAD_KEY("optimal", optimal_requests, "64", "an optimal load, so that hosts send no more."),
    LOAD_KEY("moderate", moderate_requests, "128", "moderate overload."),
    LOAD_KEY("severe", severe_requests, "256", "severe overload."),
    { "shares", &shares_type, WHOLE, .most = "100%",
      .meaning = "What each logical device keeps in an overload. Without it, they are equal." },
    { "limits", &limits_type, WHOLE, .least = "1MB/s", .most = "10TB/s",
      .meaning = "The most that each logical device may take, or `none`." },
};

const struct key_table flitsim_qos_keys = { "Quality of service", "a device's qos",
                                            KEYS(qos_keys) };
const struct key_type flitsim_qos_type = { .name = "true, false or map", .read = read_qos };
const struct key_type flitsim_logical_devices_type = { "count or list of sizes",
                                                       read_logical_devices, QUANTITY_COUNT };

/* The components */

static enum flitsim_status add_ld(struct loader *loader, size_t whole, unsigned ld_id)
{
    struct scenario *scenario = loader->scenario;
    size_t index = scenario->component_count++;
    struct component_spec *ld = &scenario->components[index];

    *ld = scenario->components[whole];
    ld->entry.name = flitsim_arena_printf(loader->arena, "%s.ld%u", ld->entry.name, ld_id);
    ld->entry.group = NULL;
    ld->whole = whole;
    ld->domain = index;
    ld->flush_power_mw /= ld->type3.ld_count;
    ld->type3.ld_count = 0;
    ld->type3.capacity_bytes = ld->plan.sizes_bytes[ld_id];
    ld->type3.persistent_bytes = ld->type3.persistent_bytes > 0 ? ld->type3.capacity_bytes : 0;
    TRY(GOT(loader, ld->entry.name != NULL));
    return flitsim_add_part(
        loader,
        (struct part){ .name = ld->entry.name, .component = index, .count = 1, .region = NO_INDEX },
        ld->entry.at);
}

enum flitsim_status flitsim_add_logical_devices(struct loader *loader)
{
    struct scenario *scenario = loader->scenario;
    const struct component_spec *named = scenario->components;
    size_t named_count = scenario->component_count;
    size_t count = named_count;

    for (size_t i = 0; i < named_count; i++) {
        count += named[i].type3.ld_count;
        if (count > MOST_ENTRIES)
            return REFUSE(loader, named[i].entry.at,
                          "with logical devices, there are over %u components; use fewer",
                          MOST_ENTRIES);
    }
    if (count == named_count)
        return FLITSIM_OK;
    scenario->components = ARENA_ARRAY(loader->arena, struct component_spec, count);
    TRY(GOT(loader, scenario->components != NULL));
    memcpy(scenario->components, named, named_count * sizeof(*named));
    for (size_t i = 0; i < named_count; i++) {
        scenario->components[i].first_ld = scenario->component_count;
        for (unsigned ld = 0; ld < named[i].type3.ld_count; ld++)
            TRY(add_ld(loader, i, ld));
    }
    return FLITSIM_OK;
}
