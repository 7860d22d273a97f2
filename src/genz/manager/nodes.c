/* The nodes and subnets that a manager knows, and the GCIDs that it gives out. A GCID never
 * goes to another, so a component that returns finds its own still free. */
#include "genz/manager/internal.h"

const char *const flitsim_genz_rejection_names[REJECTION_COUNT] = {
    [REJECTED_Z_UUID] = "wrong-z-uuid",
    [REJECTED_NO_IN_BAND] = "no-in-band",
    [REJECTED_NO_CID] = "no-cid-left",
};

static const struct genz_wishes no_wishes = { 0 };

struct node *flitsim_genz_node_new(struct genz_manager *manager)
{
    struct node *node = flitsim_genz_manager_alloc(manager, 1, sizeof(*node));

    if (node != NULL)
        node->wishes = &no_wishes;
    return node;
}

void flitsim_genz_enrol(struct genz_manager *manager, struct node *node, uint64_t class)
{
    if (class == GENZ_CLASS_SWITCH)
        node->hops = flitsim_genz_manager_alloc(manager, HOPS_PER_SWITCH, sizeof(*node->hops));
    node->is_switch = node->hops != NULL;
    node->seen.class = (uint16_t) class;
    manager->survey.node_count++;
    *(manager->last == NULL ? &manager->survey.nodes : &manager->last->seen.next) = &node->seen;
    manager->last = node;
}

void flitsim_genz_retire_gcids(struct node *node)
{
    for (size_t i = 0; i < node->seen.gcid_count; i++) {
        uint16_t cid = flitsim_genz_cid_of(node->seen.gcids[i]);

        node->subnet->owners[cid] = NULL;
        node->subnet->reserved[cid] = true;
    }
}

void flitsim_genz_strike_off(struct genz_manager *manager, struct node *node)
{
    struct node *before = manager->own;

    while (before->seen.next != &node->seen)
        before = flitsim_genz_next_node(before);
    before->seen.next = node->seen.next;
    if (manager->last == node)
        manager->last = before;
    manager->survey.node_count--;
    for (size_t i = 0; i < manager->plan->count; i++)
        if (manager->by_serial[i] == node)
            manager->by_serial[i] = NULL;
    node->seen.reachable = node->routed = node->learned = false;
    flitsim_genz_retire_gcids(node);
}

/* A link to a node is known before the number of its interfaces is. */
bool flitsim_genz_make_ports(struct genz_manager *manager, struct node *node, size_t count)
{
    size_t old_count = node->seen.interface_count;

    if (count <= old_count)
        return true;

    struct port *ports = flitsim_genz_manager_alloc(manager, count, sizeof(*ports));
    struct genz_edge *edges = flitsim_genz_manager_alloc(manager, count, sizeof(*edges));
    uint16_t *trunks = flitsim_genz_manager_alloc(manager, count, sizeof(*trunks));
    if (ports == NULL || edges == NULL || trunks == NULL)
        return false;
    for (size_t i = 0; i < old_count; i++) {
        ports[i] = node->ports[i];
        edges[i] = node->seen.edges[i];
        trunks[i] = node->trunks[i];
    }
    node->ports = ports;
    node->seen.edges = edges;
    node->trunks = trunks;
    node->seen.interface_count = count;
    return true;
}

static bool is_planned(const struct genz_manager *manager, uint64_t serial)
{
    return serial != 0 && serial <= manager->plan->count;
}

struct node *flitsim_genz_node_by_serial(const struct genz_manager *manager, uint64_t serial)
{
    if (is_planned(manager, serial))
        return manager->by_serial[serial - 1];

    struct node *node = flitsim_genz_first_node(manager);
    while (node != NULL && node->seen.serial != serial)
        node = flitsim_genz_next_node(node);
    return node;
}

static struct uuid uuid_in_core(const struct node *node, size_t offset)
{
    return flitsim_genz_uuid_in(&node->core[WORDS_OF(offset)]);
}

void flitsim_genz_identify(struct genz_manager *manager, struct node *node)
{
    struct genz_node *seen = &node->seen;

    seen->serial = flitsim_genz_noted(node, CORE_SERIAL);
    seen->multi_subnet = flitsim_genz_noted(node, CORE_HAS_MULTI_SUBNET);
    seen->z_uuid = uuid_in_core(node, CORE_Z_UUID);
    seen->type_uuid = uuid_in_core(node, CORE_C_UUID);
    seen->fru_uuid = uuid_in_core(node, CORE_FRU_UUID);
    if (is_planned(manager, seen->serial)) {
        node->wishes = &manager->plan->wishes[seen->serial - 1];
        seen->name = node->wishes->name;
        manager->by_serial[seen->serial - 1] = node;
    }
}

/* Subnets and GCIDs */

static void reserve_wished_cids(const struct genz_plan *plan, struct subnet *subnet)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct genz_wishes *wishes = &plan->wishes[i];

        for (size_t k = 0; wishes->sid == subnet->sid && k < wishes->cid_count; k++)
            subnet->reserved[wishes->cids[k]] = true;
    }
}

struct subnet *flitsim_genz_subnet(struct genz_manager *manager, uint64_t sid)
{
    if (manager->subnets[sid] != NULL)
        return manager->subnets[sid];

    struct subnet *subnet = flitsim_genz_manager_alloc(manager, 1, sizeof(*subnet));
    if (subnet == NULL)
        return NULL;
    subnet->sid = (uint16_t)sid;
    reserve_wished_cids(manager->plan, subnet);

    subnet->next = manager->first_subnet;
    manager->first_subnet = manager->subnets[sid] = subnet;
    manager->top_sid = (uint16_t)max_u64(manager->top_sid, sid);
    return subnet;
}

struct node *flitsim_genz_node_by_gcid(const struct genz_manager *manager, uint32_t gcid)
{
    const struct subnet *subnet = manager->subnets[flitsim_genz_sid_of(gcid)];

    return subnet != NULL ? subnet->owners[flitsim_genz_cid_of(gcid)] : NULL;
}

bool flitsim_genz_claim_gcid(struct genz_manager *manager, struct node *node, uint32_t gcid)
{
    struct subnet *subnet = flitsim_genz_subnet(manager, flitsim_genz_sid_of(gcid));
    uint16_t cid = flitsim_genz_cid_of(gcid);

    if (subnet == NULL || subnet->owners[cid] != NULL ||
        node->seen.gcid_count == GENZ_MOST_OWN_CIDS)
        return false;
    subnet->owners[cid] = node;
    subnet->top_cid = (uint16_t)max_u64(subnet->top_cid, cid);
    node->subnet = subnet;
    node->seen.gcids[node->seen.gcid_count++] = gcid;
    return true;
}

static bool lacks_cids(const struct node *node)
{
    return node->seen.gcid_count <= flitsim_genz_noted(node, CORE_EXTRA_CIDS) &&
           node->seen.gcid_count < GENZ_MOST_OWN_CIDS;
}

static void offer(struct genz_manager *manager, struct node *node, const uint16_t *cids,
                  size_t count)
{
    for (size_t i = 0; i < count && lacks_cids(node); i++)
        flitsim_genz_claim_gcid(manager, node, flitsim_genz_gcid(node->wishes->sid, cids[i]));
}

/* One who has adopted a running fabric counts down. It knows nothing of components that were cut
 * off before it came, which have low CIDs and may return. A secondary begins lower, since the one
 * that it replaces may be alive, and counting down too. */
static uint16_t next_cid(const struct genz_manager *manager, struct subnet *subnet)
{
    unsigned top = GENZ_CIDS - 1;
    unsigned tried = subnet->cids_tried++;
    unsigned skipped = manager->config->role == ROLE_SECONDARY ? GENZ_CIDS / 4 : 0;

    return (uint16_t)(manager->adopted ? top - (skipped + tried) % top : 1 + tried);
}

void flitsim_genz_choose_gcids(struct genz_manager *manager, struct node *node,
                               const struct cid_list *former)
{
    struct subnet *subnet = flitsim_genz_subnet(manager, node->wishes->sid);

    offer(manager, node, node->wishes->cids, node->wishes->cid_count);
    if (former != NULL)
        offer(manager, node, former->cids, former->count);
    while (subnet != NULL && subnet->cids_tried < GENZ_CIDS - 1 && lacks_cids(node)) {
        uint16_t cid = next_cid(manager, subnet);

        if (!subnet->reserved[cid])
            offer(manager, node, &cid, 1);
    }
    if (node->seen.gcid_count == 0)
        node->seen.rejection = REJECTED_NO_CID;
}
