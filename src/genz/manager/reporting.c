/* Tells a component which events to report, to whom, and by which paths. */
#include "genz/manager/internal.h"

void flitsim_genz_choose_staff(struct genz_manager *manager)
{
    struct node **staff = manager->staff;

    memset(staff, 0, sizeof(manager->staff));
    for (struct node *node = manager->own; node != NULL; node = flitsim_genz_next_node(node))
        for (enum genz_manager_role role = 0; node->roles != 0 && role < ROLE_COUNT; role++)
            if (staff[role] == NULL && node->routed && flitsim_genz_has_role(node, role))
                staff[role] = node;

    /* Only a Primary Manager hands the fabric on. */
    if (staff[ROLE_FABRIC] == NULL || manager->config->role != ROLE_PRIMARY)
        staff[ROLE_FABRIC] = manager->own;
    if (staff[ROLE_SECONDARY] == staff[ROLE_FABRIC])
        staff[ROLE_SECONDARY] = NULL;
}

/* The manager of that role, if the node can send to it; or NULL. */
static const struct node *contact(const struct genz_manager *manager, const struct node *node,
                                  enum genz_manager_role role)
{
    const struct node *holder = manager->staff[role];
    uint16_t ways[EVENT_WAYS];

    /* The secondary would take its first event for a failure of the one in charge. */
    if (holder == NULL || (role == ROLE_SECONDARY && contact(manager, node, ROLE_FABRIC) == NULL))
        return NULL;
    return holder == node || flitsim_genz_ways_out(manager, node, holder, ways) > 0 ? holder : NULL;
}

/* The registers have no SID for a Primary Manager, so to other subnets it is a fabric manager. */
static enum genz_manager_role chief_role(const struct genz_manager *manager,
                                         const struct node *node)
{
    return manager->config->role == ROLE_PRIMARY && manager->staff[ROLE_FABRIC] == manager->own &&
                   node->subnet == manager->own->subnet
               ? ROLE_PRIMARY
               : ROLE_FABRIC;
}

/* The Core structure */

static void set_gcid(uint64_t *words, unsigned cid, unsigned sid, const struct node *holder)
{
    flitsim_bits_set(words, cid, flitsim_genz_cid_of(holder->seen.gcids[0]));
    flitsim_bits_set(words, sid, holder->subnet->sid);
}

void flitsim_genz_name_managers(struct genz_manager *manager, struct node *node)
{
    const struct node *chief = manager->staff[ROLE_FABRIC];
    const struct node *secondary = manager->staff[ROLE_SECONDARY];

    if (chief_role(manager, node) == ROLE_PRIMARY)
        flitsim_bits_set(node->core, CORE_PM_CID, flitsim_genz_cid_of(chief->seen.gcids[0]));
    else
        set_gcid(node->core, CORE_PFM_CID, CORE_PFM_SID, chief);
    if (secondary != NULL)
        set_gcid(node->core, CORE_SFM_CID, CORE_SFM_SID, secondary);
    flitsim_genz_put(manager, node, 0, node->core, CORE_SFM_SID, CORE_SFM_CID,
                     &node->digests[SETTING_MANAGERS]);
}

/* The MGR-UUID is enforced only now that all have it. So if we die, whoever carries on either has
 * it too, or does not need it. */
void flitsim_genz_validate_managers(struct genz_manager *manager, struct node *node)
{
    bool fabric = chief_role(manager, node) == ROLE_FABRIC;
    bool has_chief = contact(manager, node, ROLE_FABRIC) != NULL;
    bool has_secondary = contact(manager, node, ROLE_SECONDARY) != NULL;
    bool global = node->seen.multi_subnet;

    flitsim_bits_set(node->core, CORE_MGR_UUID_ENABLE, 1);
    flitsim_bits_set(node->core, CORE_FABRIC_MANAGED, fabric);
    flitsim_bits_set(node->core, CORE_PM_CID_VALID, has_chief && !fabric);
    flitsim_bits_set(node->core, CORE_PFM_CID_VALID, has_chief && fabric);
    flitsim_bits_set(node->core, CORE_PFM_SID_VALID, has_chief && fabric && global);
    flitsim_bits_set(node->core, CORE_SFM_CID_VALID, has_secondary);
    flitsim_bits_set(node->core, CORE_SFM_SID_VALID, has_secondary && global);
    flitsim_genz_put(manager, node, 0, node->core, CORE_FABRIC_MANAGED, CORE_SFM_SID_VALID,
                     &node->digests[SETTING_MANAGERS_VALID]);
}

/* Causes */

static void select_causes(const struct node *node, enum genz_status_register which, uint64_t *words)
{
    const struct genz_status_fields *fields = &flitsim_genz_status_fields[which];
    uint64_t bits = 0;

    for (enum genz_cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (flitsim_genz_causes[cause].status == which && !(node->wishes->unreported >> cause & 1))
            bits |= flitsim_genz_causes[cause].bits;
    flitsim_bits_set(words, fields->detect, bits);
    for (unsigned bit = 0; bit < FIELD_WIDTH(fields->detect); bit++)
        if ((bits >> bit & 1) != 0)
            flitsim_bits_set(words, flitsim_genz_signal_field(fields->targets, bit),
                             SIGNAL_BY_EVENT);
}

static void select_local_causes(struct genz_manager *manager, struct node *node)
{
    uint64_t interface[WORDS_OF(IFACE_BYTES)] = { 0 };
    uint64_t mechanical[WORDS_OF(MECHANICAL_BYTES)] = { 0 };

    select_causes(node, I_ERROR, interface);
    select_causes(node, MECHANICAL_EVENT, mechanical);
    for (size_t i = 0; i < node->seen.interface_count; i++)
        if (node->ports[i].address != 0 && !node->ports[i].p2p)
            flitsim_genz_put(manager, node, node->ports[i].address, interface, IFACE_ERROR_DETECT,
                             IFACE_ERROR_TARGETS, NULL);
    if (node->mechanical_address != 0)
        flitsim_genz_put(manager, node, node->mechanical_address, mechanical, MECHANICAL_DETECT,
                         MECHANICAL_TARGETS_1, NULL);
}

/* The Error and Signal Event structure */

static void lay_paths(const struct genz_manager *manager, const struct node *node, uint64_t *words)
{
    static const enum genz_manager_role roles[EVENT_PATH_COUNT / EVENT_WAYS] = {
        ROLE_FABRIC, ROLE_SECONDARY, ROLE_ERROR, ROLE_MECHANICAL
    };

    for (unsigned i = 0; i < COUNT_OF(roles); i++) {
        const struct node *holder = manager->staff[roles[i]];
        unsigned mask = flitsim_genz_path_mask_field(i == 0 ? chief_role(manager, node) : roles[i]);
        uint16_t ways[EVENT_WAYS];
        size_t count = holder != NULL ? flitsim_genz_ways_out(manager, node, holder, ways) : 0;

        for (unsigned k = 0; k < count; k++) {
            uint64_t path = 0;

            flitsim_bits_set(&path, PATH_VALID, 1);
            flitsim_bits_set(&path, PATH_VC, GENZ_CONTROL_VC);
            flitsim_bits_set(&path, PATH_INTERFACE, ways[k]);
            flitsim_bits_set(words, flitsim_genz_path_field(i * EVENT_WAYS + k), path);
            flitsim_bits_set(words, flitsim_genz_nth_field(mask, 1, i * EVENT_WAYS + k), 1);
        }
    }
}

static void choose_recipients(const struct genz_manager *manager, const struct node *node,
                              uint64_t *words)
{
    static const struct {
        enum genz_manager_role role;
        unsigned select, cid, sid;
    } categories[] = {
        { ROLE_ERROR, EVENT_ERROR_SELECT, EVENT_ERROR_CID, EVENT_ERROR_SID },
        { ROLE_MECHANICAL, EVENT_MECHANICAL_SELECT, EVENT_MECHANICAL_CID, EVENT_MECHANICAL_SID },
    };
    enum manager_select chief = chief_role(manager, node) == ROLE_PRIMARY ? TO_PRIMARY : TO_FABRIC;

    flitsim_bits_set(words, EVENT_EVENT_SELECT, chief);
    for (size_t i = 0; i < COUNT_OF(categories); i++) {
        const struct node *holder = contact(manager, node, categories[i].role);
        enum manager_select select = chief;

        if (holder != NULL) {
            select = holder->subnet == node->subnet ? TO_OWN_BY_CID : TO_OWN_BY_GCID;
            set_gcid(words, categories[i].cid, categories[i].sid, holder);
        }
        flitsim_bits_set(words, categories[i].select, select);
    }
}

void flitsim_genz_select_events(struct genz_manager *manager, struct node *node)
{
    uint64_t address = flitsim_genz_pointer(node->core, CORE_EVENT_POINTER);
    uint64_t words[WORDS_OF(EVENT_BYTES)] = { 0 };

    if (address != 0) {
        select_causes(node, C_ERROR, words);
        select_causes(node, C_EVENT, words);
        select_causes(node, I_EVENT, words);
        choose_recipients(manager, node, words);
        lay_paths(manager, node, words);
        flitsim_genz_put(manager, node, address, words, EVENT_ERROR_SELECT, EVENT_MECHANICAL_SID,
                         &node->digests[SETTING_EVENTS]);
    }
    if (!node->commissioned)
        select_local_causes(manager, node);
}

/* Status */

/* 0 if the node lacks it. */
static uint64_t structure_of(const struct node *node, enum genz_status_register which,
                             uint16_t interface)
{
    if (which == I_ERROR)
        return interface < node->seen.interface_count ? node->ports[interface].address : 0;
    if (which == MECHANICAL_EVENT)
        return node->mechanical_address;
    return flitsim_genz_pointer(node->core, CORE_EVENT_POINTER);
}

/* It writes the one byte, since Detect may be in the same word. */
void flitsim_genz_clear_status(struct genz_manager *manager, struct node *node,
                               const struct genz_event *event)
{
    enum genz_status_register which = flitsim_genz_causes[event->cause].status;
    uint64_t structure = structure_of(node, which, event->interface);
    unsigned bit = flitsim_genz_status_bit(event);

    if (structure == 0 || bit == NO_STATUS_BIT)
        return;

    unsigned position = FIELD_LSB(flitsim_genz_status_fields[which].status) + bit;
    uint8_t byte = (uint8_t)(1U << position % 8);
    flitsim_genz_put_bytes(manager, node, structure + position / 8, &byte, 1, NULL, 0);
}
