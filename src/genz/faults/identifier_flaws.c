/* Gen-Z components that are careless with CIDs, SIDs and UUIDs. */
#include "genz/faults/filter.h"

/* As firmware would that took the UUID for a little-endian number. */
FILTER(reversed_uuid)
{
    struct genz_component *component = interface->component;
    uint64_t *words = &component->control.core[CORE_C_UUID / 8];
    const uint8_t *bytes = component->config->type_uuid.bytes;

    (void)parcel;
    words[0] = __builtin_bswap64(flitsim_load_le64(bytes + 8));
    words[1] = __builtin_bswap64(flitsim_load_le64(bytes));
    return true;
}

FILTER(short_cid)
{
    struct genz_fields alias = parcel->packet.fields;

    alias.dcid ^= GENZ_CIDS / 2;
    if (flitsim_genz_is_addressee(interface->component, &alias))
        parcel->packet.fields.dcid = alias.dcid;
    return true;
}

FILTER(ignore_dsid)
{
    struct genz_fields alias = parcel->packet.fields;

    alias.dsid = (uint16_t)flitsim_genz_core(interface->component, CORE_SID);
    if (alias.gc && !alias.dr && flitsim_genz_is_addressee(interface->component, &alias))
        parcel->packet.fields.dsid = alias.dsid;
    return true;
}

FILTER(obey_any_manager)
{
    if (flitsim_genz_is_addressee(interface->component, &parcel->packet.fields))
        parcel->packet.mgr_uuid = flitsim_genz_mgr_uuid(interface->component);
    return true;
}

FILTER(trust_any_responder)
{
    const struct genz_requests *requests = &interface->component->requests;
    struct genz_fields *fields = &parcel->packet.fields;

    if (!flitsim_genz_is_request(fields) && fields->tag < requests->tags_used &&
        requests->tags[fields->tag].request != NULL)
        fields->scid = flitsim_genz_cid_of(requests->tags[fields->tag].request->gcid);
    return true;
}

FILTER(wrong_culprit)
{
    struct genz_fields *fields = &parcel->packet.fields;

    if (is_own_event(parcel) && fields->cv)
        fields->rc_cid = fields->scid;
    return true;
}

static const struct genz_flaw flaws[] = {
    { { "reversed-uuid", "shows the UUID of its type back to front", IN_ANY_GENZ_PART, false },
      { .inbound = reversed_uuid } },
    { { "short-cid", "compares only 11 bits of a DCID with its own", IN_ANY_GENZ_PART, false },
      { .inbound = short_cid } },
    { { "ignore-dsid", "takes packets for its CID in any subnet", IN_ANY_GENZ_PART, false },
      { .inbound = ignore_dsid } },
    { { "obey-any-manager", "takes Control requests with any MGR-UUID", IN_ANY_GENZ_PART, false },
      { .inbound = obey_any_manager } },
    { { "trust-any-responder", "takes an answer with the right Tag from any CID", IN_GENZ_REQUESTER,
        false },
      { .inbound = trust_any_responder } },
    { { "wrong-culprit", "names itself as the culprit in its events", IN_ANY_GENZ_PART, false },
      { .outbound = wrong_culprit } },
};

const struct flaw *flitsim_genz_identifier_flaw(size_t index)
{
    return index < COUNT_OF(flaws) ? &flaws[index].flaw : NULL;
}
