/* What a manager finds in an unconfigured fabric, and the identifiers and labels that it gives. */
#include "genz/component/control_map.h"
#include "genz/manager/site.h"

static struct uuid uuid_of(unsigned number)
{
    return (struct uuid){ { 0xA5, (uint8_t)number } };
}

/* The switch of a new fabric manager. */
static struct rig_part *managed_switch(struct site *site)
{
    return site_switch(site, site_manager(site, ROLE_FABRIC, NULL)->part);
}

static struct rig_part *switch_of_subnet(struct site *site, struct rig_part *to, uint64_t sid)
{
    struct rig_part *part = site_switch(site, to);

    site_wishes(site, part)->sid = sid;
    return part;
}

static void wish_cid(struct site *site, const struct rig_part *part, uint16_t cid)
{
    struct genz_wishes *wishes = site_wishes(site, part);

    wishes->cids[wishes->cid_count++] = cid;
}

/* Identifiers */

TEST(each_component_gets_cids_that_no_other_of_its_subnet_has)
{
    struct site *site = site_new();
    struct rig_part *hub = managed_switch(site);
    bool taken[GENZ_CIDS] = { false };

    for (uint64_t count = 1; count <= 4; count++)
        site_memory(site, hub)->config.cid_count = count;

    struct rig_part *last = site_memory(site, hub);
    wish_cid(site, last, 2);
    site_boot(site);
    for (size_t i = 0; i < site->rig->part_count; i++) {
        const struct rig_part *part = site->rig->parts[i];

        assert_int_equal(rig_peek(part, 0, CORE_CIDS_VALID), (1U << part->config.cid_count) - 1);
        for (unsigned k = 0; k < part->config.cid_count; k++) {
            uint64_t cid = rig_peek(part, 0, flitsim_genz_cid_field(k));

            assert_false(taken[cid]);
            taken[cid] = true;
        }
    }
    assert_int_equal(site_gcid(last), 2);
    site_check_routes(site);
    site_free(site);
}

TEST(two_subnets_use_one_cid_and_a_gcid_tells_them_apart)
{
    struct site *site = site_new();
    struct rig_part *hub = managed_switch(site);
    struct rig_part *cpu = site_requester(site, hub);
    struct rig_part *memories[] = { site_memory(site, hub),
                                    site_memory(site, switch_of_subnet(site, hub, 5)) };

    for (size_t i = 0; i < 2; i++) {
        wish_cid(site, memories[i], 0x20);
        rig_use(cpu, memories[i]);
    }
    site_boot(site);
    assert_int_equal(site_gcid(memories[0]), 0x0020);
    assert_int_equal(site_gcid(memories[1]), 0x5020);
    for (size_t i = 0; i < 2; i++) {
        const struct rig_tap *tap = rig_tap_inbound(memories[i]);

        assert_true(site_carries(cpu, i * RIG_WINDOW_BYTES));
        assert_int_equal(tap->count, 2);
        assert_int_equal(tap->seen[0].fields.gc, i);
    }
    site_free(site);
}

TEST(a_component_without_multi_subnet_support_works_inside_its_own_subnet_only)
{
    struct site *site = site_new();
    struct rig_part *hub = managed_switch(site);
    struct rig_part *far_hub = switch_of_subnet(site, hub, 3);
    struct rig_part *old = site_memory(site, far_hub);
    struct rig_part *neighbour = site_requester(site, far_hub);
    struct rig_part *stranger = site_requester(site, hub);

    old->config.multi_subnet = false;
    rig_use(neighbour, old);
    rig_use(stranger, old);
    site_boot(site);
    assert_int_equal(rig_peek(old, 0, CORE_SID), 0);

    const struct rig_tap *tap = rig_tap_inbound(old);
    assert_true(site_carries(neighbour, 0));
    assert_false(tap->seen[0].fields.gc);
    assert_false(site_carries(stranger, 0));
    assert_int_equal(tap->count, 2);
    site_free(site);
}

/* UUIDs */

TEST(a_manager_learns_the_uuids_of_type_fru_media_and_services)
{
    struct site *site = site_new();
    struct rig_part *memory = site_memory(site, managed_switch(site));

    memory->config.type_uuid = uuid_of(1);
    memory->config.fru_uuid = uuid_of(2);
    memory->config.media_uuid = uuid_of(3);
    memory->config.services[memory->config.service_count++] = uuid_of(4);
    site_boot(site);

    const struct genz_node *node = site_node(site, memory);
    assert_true(flitsim_uuid_equal(node->type_uuid, uuid_of(1)));
    assert_true(flitsim_uuid_equal(node->fru_uuid, uuid_of(2)));
    assert_true(flitsim_uuid_equal(node->media_uuid, uuid_of(3)));
    assert_int_equal(node->service_count, 1);
    assert_true(flitsim_uuid_equal(node->services[0], uuid_of(4)));
    site_free(site);
}

TEST(the_z_uuid_alone_decides_whether_a_component_is_taken_in)
{
    struct site *site = site_new();
    struct rig_part *hub = managed_switch(site);
    struct rig_part *alien = site_memory(site, hub);
    struct rig_part *novel = site_memory(site, hub);

    alien->config.z_uuid = flitsim_genz_z_uuid;
    alien->config.z_uuid.bytes[UUID_BYTES - 1] ^= 1;
    novel->config.type_uuid = uuid_of(99);
    site->plan.count--; /* so that no list names it */
    site_boot(site);
    assert_int_equal(site_node(site, alien)->rejection, REJECTED_Z_UUID);
    assert_int_equal(alien->component->stats.control_writes, 0);
    assert_int_equal(rig_peek(novel, 0, CORE_C_STATE), C_UP);
    site_check_routes(site);
    site_free(site);
}

TEST(a_manager_uses_a_vendor_defined_structure_only_if_it_knows_its_uuid)
{
    for (uint64_t flipped = 0; flipped < 2; flipped++) {
        struct site *site = site_new();
        struct rig_part *hub = managed_switch(site);
        struct rig_part *cpu = site_requester(site, hub);

        rig_use(cpu, site_memory(site, hub));
        site_build(site);
        cpu->component->control.map->target_head[VENDOR_UUID / 8] ^= flipped;
        rig_run(site->rig);
        assert_int_equal(site_carries(cpu, 0), !flipped);
        site_free(site);
    }
}

/* Labels */

static uint64_t label_at(const struct rig_part *part, unsigned slot)
{
    return rig_peek(part, rig_structure(part, CORE_OPCODE_SET_POINTER),
                    flitsim_genz_label_field(slot));
}

/* Stores in the class of that slot, and loads the line back in Core 64. */
static void check_class(struct rig_part *cpu, unsigned slot)
{
    uint8_t value = (uint8_t)(1 + slot);

    flitsim_submit(&cpu->requester->vendor[slot].memory, &rig_prepare(cpu, 0, true, value)->access);
    rig_run(cpu->rig);

    const struct rig_access *load = rig_load(cpu, 0);
    rig_run(cpu->rig);
    assert_int_equal(load->access.data[0], value);
}

TEST(peers_get_a_common_label_for_each_uuid_whatever_its_slots)
{
    struct site *site = site_new();
    struct rig_part *hub = managed_switch(site);
    struct rig_part *cpu = site_requester(site, hub);
    struct rig_part *memory = site_memory(site, hub);
    uint64_t labels = 0;

    for (unsigned slot = 0; slot < 8; slot++)
        cpu->config.vendor_classes[slot] = memory->config.vendor_classes[7 - slot] = uuid_of(slot);
    rig_use(cpu, memory);
    site_boot(site);
    for (unsigned slot = 0; slot < 8; slot++) {
        assert_int_equal(label_at(cpu, slot), label_at(memory, 7 - slot));
        labels |= UINT64_C(1) << label_at(cpu, slot);
        check_class(cpu, slot);
    }
    assert_int_equal(labels, 0xFF000000);
    site_free(site);
}

TEST(more_classes_than_labels_run_at_once_since_pairs_reuse_a_label)
{
    struct site *site = site_new();
    struct rig_part *hub = managed_switch(site);
    struct rig_part *cpus[12];

    for (unsigned i = 0; i < COUNT_OF(cpus); i++) {
        struct rig_part *memory = site_memory(site, hub);

        cpus[i] = site_requester(site, hub);
        cpus[i]->config.vendor_classes[0] = memory->config.vendor_classes[i % 8] = uuid_of(i);
        rig_use(cpus[i], memory);
    }
    site_boot(site);
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        assert_int_equal(label_at(cpus[i], 0), 0x18);
        check_class(cpus[i], 0);
    }
    site_free(site);
}

/* Losses */

struct nth_loss {
    struct genz_filter filter;
    uint64_t countdown;
};

static bool lose_nth(struct genz_filter *filter, struct genz_interface *interface,
                     struct genz_parcel *parcel)
{
    if (CONTAINER_OF(filter, struct nth_loss, filter)->countdown-- != 0)
        return true;
    flitsim_genz_parcel_free(interface->component->fabric, parcel);
    return false;
}

/* The manager's second route to each of its switches leads through one that it has not yet
 * configured, which would take a directed request for its own. Says whether a packet was lost. */
static bool discover_ring(uint64_t lost)
{
    struct site *site = site_new();
    struct rig_part *manager = site_manager(site, ROLE_FABRIC, NULL)->part;
    struct rig_part *left = site_switch(site, manager);
    struct rig_part *right = site_switch(site, manager);
    struct nth_loss loss = { { .outbound = lose_nth }, lost };

    rig_connect(site_switch(site, left), right);
    rig_connect(site_switch(site, right), left);
    site_build(site);
    flitsim_genz_add_filter(manager->component, &loss.filter);
    rig_run(site->rig);
    assert_int_equal(site_surveyor(site)->node_count, 5);
    assert_int_equal(site_surveyor(site)->stats.control_failures, 0);
    site_check_routes(site);
    site_free(site);
    return loss.countdown > lost;
}

TEST(discovery_survives_the_loss_of_any_one_request)
{
    uint64_t lost = 0;

    while (discover_ring(lost))
        lost++;
    assert_true(lost > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_component_gets_cids_that_no_other_of_its_subnet_has),
        cmocka_unit_test(two_subnets_use_one_cid_and_a_gcid_tells_them_apart),
        cmocka_unit_test(a_component_without_multi_subnet_support_works_inside_its_own_subnet_only),
        cmocka_unit_test(a_manager_learns_the_uuids_of_type_fru_media_and_services),
        cmocka_unit_test(the_z_uuid_alone_decides_whether_a_component_is_taken_in),
        cmocka_unit_test(a_manager_uses_a_vendor_defined_structure_only_if_it_knows_its_uuid),
        cmocka_unit_test(peers_get_a_common_label_for_each_uuid_whatever_its_slots),
        cmocka_unit_test(more_classes_than_labels_run_at_once_since_pairs_reuse_a_label),
        cmocka_unit_test(discovery_survives_the_loss_of_any_one_request),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
