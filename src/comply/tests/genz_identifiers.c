/* The identifiers of a Gen-Z component: its UUIDs, its CIDs and its SID. */
#include "comply/equipment/genz_station.h"

#define SOURCE "Gen-Z Identifiers"
#define RELAYED_PACKETS 16U

static struct genz_packet control_read(struct station *at)
{
    return flitsim_genz_request_for(at, OCL_CONTROL, GENZ_OP_READ, 0, sizeof(uint64_t));
}

static void expect_no_answer(struct station *at, const struct genz_packet *request,
                             const char *what)
{
    flitsim_genz_put_on_wire(at, flitsim_genz_terms(at)->interface, request);
    flitsim_genz_expect_none(at, GENZ_ANSWERS, GENZ_PATIENCE_PS, what);
}

/* UUIDs */

static void expect_uuid(struct station *at, const char *name, uint64_t address,
                        struct uuid expected)
{
    struct genz_packet write =
        flitsim_genz_request_for(at, OCL_CONTROL, GENZ_OP_WRITE, address, UUID_BYTES);
    struct genz_packet read =
        flitsim_genz_request_for(at, OCL_CONTROL, GENZ_OP_READ, address, UUID_BYTES);

    (void)flitsim_genz_ask(at, &write);

    struct uuid seen = flitsim_uuid_at(
        flitsim_genz_expect_reason(at, "a Control Read", &read, REASON_NO_ERROR)->payload);

    if (!flitsim_uuid_equal(seen, expected))
        flitsim_test_fail(
            at, flitsim_test_text(at, "%s to be %s", name, flitsim_uuid_format(expected).text),
            "%s", flitsim_uuid_format(seen).text);
}

static void expect_list(struct station *at, const char *name, enum structure_type type,
                        const struct uuid *uuids, size_t count)
{
    uint64_t base = flitsim_genz_structure(at, type);

    flitsim_expect_value(at, flitsim_test_text(at, "the count of %ss", name),
                         base != 0 ? flitsim_genz_get(at, base, LIST_COUNT) : 0, count);
    for (size_t i = 0; i < count; i++)
        expect_uuid(at, flitsim_test_text(at, "a %s", name), base + LIST_ROWS + i * LIST_ROW_BYTES,
                    uuids[i]);
}

static void uuids(struct station *at)
{
    const struct genz_component_config *sheet = &at->subject.spec->genz.component;

    expect_uuid(at, "the Z-UUID", CORE_Z_UUID, flitsim_genz_z_uuid);
    expect_uuid(at, "the C-UUID", CORE_C_UUID, sheet->type_uuid);
    expect_uuid(at, "the FRU-UUID", CORE_FRU_UUID, sheet->fru_uuid);
    expect_list(at, "media UUID", TYPE_MEDIA, &sheet->media_uuid,
                !flitsim_uuid_is_nil(sheet->media_uuid));
    expect_list(at, "service UUID", TYPE_SERVICES, sheet->services, sheet->service_count);
}

static void manager_uuid(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);
    uint64_t bit = flitsim_random_below(at->random, 8 * UUID_BYTES);

    flitsim_genz_commission(at);
    flitsim_genz_set(at, 0, CORE_MGR_UUID_LOW, flitsim_load_le64(terms->mgr_uuid.bytes));
    flitsim_genz_set(at, 0, CORE_MGR_UUID_HIGH, flitsim_load_le64(terms->mgr_uuid.bytes + 8));
    flitsim_genz_set(at, 0, CORE_MGR_UUID_ENABLE, 1);

    struct genz_packet write =
        flitsim_genz_request_for(at, OCL_CONTROL, GENZ_OP_WRITE, FIELD_LSB(CORE_UERT) / 8, 1);

    write.payload[0] = UINT8_MAX;
    write.mgr_uuid.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    (void)flitsim_genz_expect_reason(at, "another manager's Control Write", &write,
                                     (unsigned)terms->conventions->foreign_manager_reason);
    flitsim_expect_value(at, "the UERT, which another manager tried to write,",
                         flitsim_genz_get(at, 0, CORE_UERT), terms->uert_ps / MS);
}

/* CIDs and SIDs */

/* Its CIDs, and those of the exerciser, differ from each other in at least two bits. */
static uint16_t nth_cid(const struct genz_terms *terms, unsigned nth)
{
    static const uint16_t differences[GENZ_MOST_OWN_CIDS] = { 0, 0x003, 0x00C, 0x00F };

    return terms->cid ^ differences[nth];
}

static void try_cid(struct station *at, uint16_t cid, bool is_its_own)
{
    struct genz_packet read = control_read(at);

    read.fields.dcid = cid;
    if (is_its_own)
        (void)flitsim_genz_expect_reason(at, "a read at its CID", &read, REASON_NO_ERROR);
    else
        expect_no_answer(at, &read, flitsim_test_text(at, "no answer at CID 0x%03x", cid));
}

static void cids(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);
    unsigned count = (unsigned)at->subject.spec->genz.component.cid_count;

    flitsim_expect_value(at, "the valid CIDs after a reset",
                         flitsim_genz_get(at, 0, CORE_CIDS_VALID), 0);
    flitsim_genz_commission(at);
    for (unsigned nth = 1; nth < GENZ_MOST_OWN_CIDS; nth++) {
        flitsim_genz_set(at, 0, flitsim_genz_cid_field(nth), nth_cid(terms, nth));
        try_cid(at, nth_cid(terms, nth), false);
    }
    flitsim_genz_set(at, 0, CORE_CIDS_VALID, flitsim_ones(GENZ_MOST_OWN_CIDS));
    for (unsigned nth = 0; nth < GENZ_MOST_OWN_CIDS; nth++)
        try_cid(at, nth_cid(terms, nth), nth < count);
    for (unsigned bit = 0; bit < GENZ_CID_BITS; bit++)
        try_cid(at, (uint16_t)(terms->cid ^ 1U << bit), false);
}

static void subnets(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);

    flitsim_genz_commission(at);

    struct genz_packet read = control_read(at);

    read.fields.gc = true;
    read.fields.dsid = terms->sid;
    read.fields.ssid = (uint16_t)~terms->sid;
    if (!at->subject.spec->genz.component.multi_subnet) {
        (void)flitsim_genz_expect_reason(at, "a read with SIDs", &read, REASON_UNSUPPORTED);
        return;
    }

    const struct genz_fields *answer =
        &flitsim_genz_expect_reason(at, "a read at its GCID", &read, REASON_NO_ERROR)->fields;

    flitsim_expect_value(at, "the answer's GC bit", answer->gc, true);
    flitsim_expect_value(at, "the answer's DSID", answer->dsid, read.fields.ssid);
    flitsim_expect_value(at, "the answer's SSID", answer->ssid, read.fields.dsid);
    read.fields.dsid ^= (uint16_t)(1U << flitsim_random_below(at->random, FIELD_WIDTH(CORE_SID)));
    expect_no_answer(at, &read, "no answer at its CID in another subnet");
}

/* Switches */

static const char *needs_relay(const struct subject *subject)
{
    if (subject->spec->kind != COMPONENT_GENZ_SWITCH ||
        flitsim_genz_explicit_interface(subject, 1) == GENZ_NO_INTERFACE)
        return "a Gen-Z switch with two links";
    return flitsim_needs_cids(subject);
}

static void relay_one(struct station *at, unsigned ocl, uint16_t dcid, uint16_t egress)
{
    uint64_t address = flitsim_random_next(at->random);
    struct genz_packet sent = flitsim_genz_request_for(at, ocl, GENZ_OP_WRITE, address, LINE_BYTES);
    uint8_t bytes[2][GENZ_MOST_BYTES];

    sent.fields.dcid = dcid;
    sent.fields.deadline = GENZ_MOST_DEADLINE;
    flitsim_genz_put_on_wire(at, flitsim_genz_terms(at)->interface, &sent);

    const struct genz_sighting *seen =
        flitsim_genz_expect(at, GENZ_REQUESTS, GENZ_PATIENCE_PS, "the packet to be relayed");

    flitsim_expect_value(at, "the interface that it leaves by", seen->interface, egress);
    sent.fields.deadline = seen->packet.fields.deadline;

    size_t size_bytes = flitsim_genz_pack(&sent, bytes[0]);

    flitsim_expect_value(at, "the relayed packet's size",
                         flitsim_genz_pack(&seen->packet, bytes[1]), size_bytes);
    for (size_t i = 0; i < size_bytes; i++)
        if (bytes[1][i] != bytes[0][i])
            flitsim_expect_value(at, flitsim_test_text(at, "byte %zu of the relayed packet", i),
                                 bytes[1][i], bytes[0][i]);
}

static void relay(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);
    const uint16_t ways[] = { terms->interface, flitsim_genz_explicit_interface(&at->subject, 1) };

    flitsim_genz_commission(at);

    uint64_t ingress = flitsim_genz_interface_structure(at, terms->interface);
    uint64_t lprt = flitsim_genz_follow(at, ingress, IFACE_LPRT_POINTER);

    for (unsigned i = 0; i < COUNT_OF(ways); i++)
        flitsim_genz_set_route(at, lprt, nth_cid(terms, i + 1), 0, ways[i]);
    flitsim_genz_set(at, ingress, IFACE_LPRT_ENABLE, 1);
    flitsim_genz_set(at, flitsim_genz_structure(at, TYPE_SWITCH), SWITCH_RELAY_ENABLE, 1);
    for (unsigned i = 0; i < RELAYED_PACKETS; i++) {
        unsigned way = (unsigned)flitsim_random_below(at->random, COUNT_OF(ways));
        unsigned label = OCL_FIRST_VENDOR + i / 2 % GENZ_VENDOR_CLASSES;

        relay_one(at, i % 2 == 0 ? OCL_CORE64 : label, nth_cid(terms, way + 1), ways[way]);
    }

    struct genz_packet stray = flitsim_genz_request_for(at, OCL_CORE64, GENZ_OP_READ, 0, 1);

    stray.fields.dcid = nth_cid(terms, COUNT_OF(ways) + 1);
    flitsim_genz_put_on_wire(at, terms->interface, &stray);
    flitsim_genz_expect_none(at, GENZ_REQUESTS, GENZ_PATIENCE_PS, "no relay without a route");
}

static const struct compliance_test tests[] = {
    { "genz.uuids", SOURCE, .setup = "A Gen-Z component that has no CID yet.",
      .steps = "By directed requests, the exerciser tries to overwrite each UUID, and reads it.",
      .pass = "It shows the Z-UUID, and its data sheet's UUIDs of type, FRU, media and services.",
      .flaws = "reversed-uuid", .needs = flitsim_needs_genz, .run = uuids },
    { "genz.manager-uuid", SOURCE, .setup = "A Gen-Z component with MGR-UUID checks enabled.",
      .steps = "The exerciser sends a Control Write whose MGR-UUID has one wrong bit.",
      .pass = "The write is refused, and has no effect.", .flaws = "obey-any-manager",
      .needs = flitsim_needs_cids, .run = manager_uuid },
    { "genz.cids", SOURCE, .setup = "A Gen-Z component that has no CID yet.",
      .steps = "The exerciser writes four CIDs, and reads at each before and after it is valid. "
               "Then it reads at each CID that is one bit off the first.",
      .pass = "It answers at the valid CIDs that it has room for, in their name, and at no other.",
      .flaws = "short-cid", .needs = flitsim_needs_cids, .run = cids },
    { "genz.subnets", SOURCE, .setup = "A Gen-Z component with a CID and a SID.",
      .steps = "From another subnet, the exerciser reads at its GCID, and at its CID under another "
               "SID.",
      .pass = "Only the first is answered, with the SIDs swapped. A component without multi-subnet "
              "support refuses it.",
      .flaws = "ignore-dsid", .needs = flitsim_needs_cids, .run = subnets },
    { "genz.relay", SOURCE, .setup = "A Gen-Z switch with routes to two CIDs by two interfaces.",
      .steps = "The exerciser sends them packets of Core 64 and of each vendor label, and one to a "
               "CID without a route.",
      .pass = "Each leaves by its route with only its Deadline changed, and the last not at all.",
      .flaws = "alter-address", .needs = needs_relay, .run = relay },
};

const struct test_list flitsim_genz_identifiers_tests = TEST_LIST(tests);
