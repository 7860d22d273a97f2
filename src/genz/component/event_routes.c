/* Whom an Unsolicited Event goes to, by which path, and in what packet. */
#include "genz/component/event_delivery.h"

/* Recipients */

/* The fields of the Error and Signal Event structure that choose a category's manager. */
struct category {
    unsigned select, cid, sid;
    enum genz_manager_role role;
    unsigned mask;
};

/* NULL if the component has no structure in which that could be chosen. */
static const struct category *category_of(const struct genz_component *component,
                                          enum genz_cause cause)
{
    static const struct category errors = { EVENT_ERROR_SELECT, EVENT_ERROR_CID, EVENT_ERROR_SID,
                                            ROLE_ERROR, ROLE_ERROR };
    static const struct category events = { EVENT_EVENT_SELECT, EVENT_EVENT_CID, EVENT_EVENT_SID,
                                            ROLE_ERROR, EVENT_MANAGER_MASK };
    static const struct category mechanical = { EVENT_MECHANICAL_SELECT, EVENT_MECHANICAL_CID,
                                                EVENT_MECHANICAL_SID, ROLE_MECHANICAL,
                                                ROLE_MECHANICAL };
    enum genz_status_register status = flitsim_genz_causes[cause].status;

    if (!component->config->has_event_structure)
        return NULL;
    if (status == MECHANICAL_EVENT)
        return component->config->has_mechanical_structure ? &mechanical : NULL;
    /* A link failure goes where a new peer does: to the manager that writes the routes. */
    return status == C_ERROR || cause == CAUSE_RELAY_FAILURE ? &errors : &events;
}

struct recipient_list {
    const struct genz_component *component;
    struct genz_recipient *recipients;
    size_t count;
};

/* A component without multi-subnet support takes every CID to be of its own subnet. */
static uint32_t gcid_from(const struct genz_component *component, bool has_sid, uint64_t sid,
                          uint64_t cid)
{
    bool global = has_sid && component->config->multi_subnet;

    return flitsim_genz_gcid(global ? sid : flitsim_genz_core(component, CORE_SID), cid);
}

/* Adds one of the three managers that the Core structure names, if it is valid. */
static void add_from_core(struct recipient_list *list, enum genz_manager_role role)
{
    static const struct {
        unsigned cid_valid, cid, sid_valid, sid;
    } fields[] = {
        [ROLE_PRIMARY] = { CORE_PM_CID_VALID, CORE_PM_CID, 0, CORE_SID },
        [ROLE_FABRIC] = { CORE_PFM_CID_VALID, CORE_PFM_CID, CORE_PFM_SID_VALID, CORE_PFM_SID },
        [ROLE_SECONDARY] = { CORE_SFM_CID_VALID, CORE_SFM_CID, CORE_SFM_SID_VALID, CORE_SFM_SID },
    };
    const struct genz_component *component = list->component;

    if (flitsim_genz_core(component, fields[role].cid_valid) == 0)
        return;

    bool has_sid = role != ROLE_PRIMARY && flitsim_genz_core(component, fields[role].sid_valid);
    uint32_t gcid = gcid_from(component, has_sid, flitsim_genz_core(component, fields[role].sid),
                              flitsim_genz_core(component, fields[role].cid));
    list->recipients[list->count++] = (struct genz_recipient){ gcid, (uint8_t)role, (uint8_t)role };
}

static void add_selected(struct recipient_list *list, const struct category *category)
{
    const uint64_t *words = list->component->control.event;
    enum manager_select select = (enum manager_select)flitsim_bits_get(words, category->select);

    if (select == TO_PRIMARY || select == TO_FABRIC) {
        add_from_core(list, select == TO_PRIMARY ? ROLE_PRIMARY : ROLE_FABRIC);
        return;
    }

    uint32_t gcid =
        gcid_from(list->component, select == TO_OWN_BY_GCID, flitsim_bits_get(words, category->sid),
                  flitsim_bits_get(words, category->cid));
    list->recipients[list->count++] =
        (struct genz_recipient){ gcid, (uint8_t)category->role, (uint8_t)category->mask };
}

/* On a point-to-point link the Requester is the manager, so it sends no events there itself. */
static bool has_p2p_manager(const struct genz_component *component)
{
    if (component->config->class == GENZ_CLASS_PROCESSOR)
        return false;
    for (size_t i = 0; i < component->config->interface_count; i++) {
        if (flitsim_genz_opclasses_of(&component->interfaces[i]) != GENZ_EXPLICIT)
            return true;
    }
    return false;
}

size_t flitsim_genz_recipients(const struct genz_component *component, enum genz_cause cause,
                               struct genz_recipient recipients[MOST_RECIPIENTS])
{
    struct recipient_list list = { component, recipients, 0 };
    const struct category *category = category_of(component, cause);

    if (!component->config->in_band)
        return 0;
    if (flitsim_genz_own_gcid(component) != GENZ_NO_GCID) {
        if (category != NULL)
            add_selected(&list, category);
        add_from_core(&list, flitsim_genz_core(component, CORE_FABRIC_MANAGED) ? ROLE_FABRIC
                                                                               : ROLE_PRIMARY);
        add_from_core(&list, ROLE_SECONDARY);
    }
    if (has_p2p_manager(component))
        recipients[list.count++] = (struct genz_recipient){ GENZ_NO_GCID, ROLE_PRIMARY, 0 };
    return list.count;
}

/* Paths */

/* Those that work take turns. If none does, the packet is lost on one that is down. */
static struct genz_interface *take_p2p_link(struct genz_component *component, unsigned turn)
{
    struct genz_interface *working[GENZ_MOST_INTERFACES];
    struct genz_interface *down = NULL;
    size_t count = 0;

    for (size_t i = 0; i < component->config->interface_count; i++) {
        struct genz_interface *interface = &component->interfaces[i];

        if (flitsim_genz_opclasses_of(interface) == GENZ_EXPLICIT)
            continue;
        if (flitsim_genz_iface(interface, IFACE_I_STATE) == I_UP)
            working[count++] = interface;
        else
            down = interface;
    }
    return count != 0 ? working[turn % count] : down;
}

/* A path brings its own VC. Without one that works, the component's tables choose. */
static struct genz_interface *take_path(struct genz_component *component, unsigned mask,
                                        unsigned turn, struct genz_fields *fields)
{
    const uint64_t *words = component->control.event; /* zero, if it lacks the structure */
    uint64_t allowed = flitsim_bits_get(words, flitsim_genz_path_mask_field(mask));
    uint64_t working[EVENT_PATH_COUNT];
    size_t count = 0;

    for (unsigned i = 0; i < EVENT_PATH_COUNT; i++) {
        uint64_t path = flitsim_bits_get(words, flitsim_genz_path_field(i));
        uint64_t interface = flitsim_bits_get(&path, PATH_INTERFACE);

        if ((allowed >> i & flitsim_bits_get(&path, PATH_VALID)) != 0 &&
            interface < component->config->interface_count &&
            flitsim_genz_can_route(&component->interfaces[interface], fields))
            working[count++] = path;
    }
    if (count == 0)
        return flitsim_genz_route(component, fields, turn);

    const uint64_t *path = &working[turn % count];
    fields->vc = (uint8_t)flitsim_bits_get(path, PATH_VC);
    return &component->interfaces[flitsim_bits_get(path, PATH_INTERFACE)];
}

/* Packets */

/* What the packets of all classes have. */
static void describe(struct genz_fields *fields, const struct genz_event *event, uint16_t event_id)
{
    fields->ocl = OCL_CONTROL;
    fields->opcode = GENZ_OP_EVENT;
    fields->vc = GENZ_CONTROL_VC;
    fields->event = event->code;
    fields->event_id = event_id;
    fields->es = event->es;
    fields->iv = event->interface != GENZ_NO_INTERFACE;
    fields->interface = fields->iv ? event->interface : 0;
}

static void name_culprit(const struct genz_component *component, struct genz_fields *fields,
                         uint32_t culprit)
{
    fields->cv = culprit != GENZ_NO_GCID;
    fields->sv = fields->cv && component->config->multi_subnet;
    fields->rc_cid = fields->cv ? flitsim_genz_cid_of(culprit) : 0;
    fields->rc_sid = fields->sv ? flitsim_genz_sid_of(culprit) : 0;
}

struct genz_transmission flitsim_genz_send_event(struct genz_component *component,
                                                 const struct genz_event *event, uint16_t event_id,
                                                 struct genz_recipient recipient, unsigned turn,
                                                 uint32_t transmission)
{
    struct genz_transmission record = {
        .at_ps = flitsim_now(component->sim),
        .manager = recipient.gcid,
        .interface = GENZ_NO_INTERFACE,
        .event_id = event_id,
        .role = recipient.role,
    };
    struct genz_fields fields = { 0 };
    struct genz_interface *interface = NULL;

    describe(&fields, event, event_id);
    if (recipient.gcid == GENZ_NO_GCID) {
        interface = take_p2p_link(component, turn);
        fields.deadline = (uint16_t)flitsim_genz_core(component, CORE_REQUEST_DEADLINE);
    } else {
        name_culprit(component, &fields, event->culprit);
        flitsim_genz_address(component, &fields, recipient.gcid);
        record.looped_back = flitsim_genz_is_addressee(component, &fields);
        if (!record.looped_back)
            interface = take_path(component, recipient.mask, turn, &fields);
    }
    if (interface != NULL)
        record.interface = interface->id;

    struct genz_parcel *parcel = flitsim_genz_parcel_new(component->fabric);
    if (parcel != NULL) {
        parcel->packet.fields = fields;
        parcel->notes.transmission = transmission;
        flitsim_genz_send(component, interface, parcel);
    }
    return record;
}
