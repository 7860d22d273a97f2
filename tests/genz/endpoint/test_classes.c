/* Vendor-defined and point-to-point classes. */
#include "genz/pair.h"

static const struct uuid sums = { { 0x5A, 1, 2, 3 } };
static const struct uuid codes = { { 0xC0, 4, 5, 6 } };

static void bind(struct rig_part *part, unsigned slot, unsigned label)
{
    rig_poke(part, rig_structure(part, CORE_OPCODE_SET_POINTER), flitsim_genz_label_field(slot),
             label);
}

static const struct access *through(struct rig_part *part, unsigned slot, struct rig_access *own)
{
    flitsim_submit(&part->requester->vendor[slot].memory, &own->access);
    rig_run(part->rig);
    assert_int_not_equal(own->done_ps, NEVER);
    return &own->access;
}

static struct pair vendor_pair(void)
{
    struct pair pair = pair_new();

    pair.cpu->config.vendor_classes[1] = sums;
    pair.mem->config.vendor_classes[0] = codes;
    pair.mem->config.vendor_classes[7] = sums;
    pair_start(&pair);
    pair.rig->fabric.bytes = true;
    return pair;
}

TEST(peers_need_the_same_label_but_not_the_same_slot)
{
    struct pair pair = vendor_pair();
    struct rig_access *partial = rig_prepare(pair.cpu, 64, true, 4);

    bind(pair.cpu, 1, 0x1D);
    bind(pair.mem, 7, 0x1D);
    flitsim_genz_memory_force(pair.mem->memory, REASON_RNR_EPOCH1, 1);
    assert_int_equal(through(pair.cpu, 1, rig_prepare(pair.cpu, 64, true, 3))->result, ACCESS_DONE);
    assert_int_equal(pair_load(&pair, 64), 3);
    partial->access.mask = 2;
    through(pair.cpu, 1, partial);
    assert_memory_equal(through(pair.cpu, 1, rig_prepare(pair.cpu, 64, false, 0))->data, "\3\4\3",
                        3);

    assert_int_equal(pair.requests->seen[0].fields.ocl, 0x1D);
    assert_int_equal(pair.answers->seen[1].fields.ocl, OCL_CORE64);
    assert_int_equal(pair.answers->seen[4].fields.ocl, 0x1D);
    assert_int_equal(pair.mem->memory->stats.vendor_requests, 3);
    rig_free(pair.rig);
}

TEST(a_label_means_nothing_until_both_ends_have_bound_it_to_one_uuid)
{
    struct pair pair = vendor_pair();

    assert_int_equal(through(pair.cpu, 1, rig_prepare(pair.cpu, 0, true, 3))->result,
                     ACCESS_UNREACHABLE);
    assert_int_equal(pair.requests->count, 0);

    bind(pair.cpu, 1, 0x18);
    assert_int_equal(through(pair.cpu, 1, rig_prepare(pair.cpu, 0, true, 3))->result,
                     ACCESS_REFUSED);
    assert_int_equal(pair.answers->seen[0].fields.reason, 0x02);

    bind(pair.mem, 0, 0x18);
    through(pair.cpu, 1, rig_prepare(pair.cpu, 0, true, 3));
    assert_int_equal(pair.mem->memory->stats.vendor_requests, 1);
    assert_int_equal(pair_load(&pair, 0), 0);
    rig_free(pair.rig);
}

TEST(point_to_point_packets_have_no_cids_and_their_own_acknowledgment)
{
    for (unsigned opclasses = GENZ_P2P_CORE; opclasses <= GENZ_P2P_VENDOR; opclasses++) {
        struct pair pair = pair_new();

        pair.link->config.opclasses = opclasses;
        pair.cpu->config.p2p_vendor_class = pair.mem->config.p2p_vendor_class = sums;
        pair_start(&pair);
        rig_poke(pair.cpu, 0, CORE_CID0, 0x123);
        flitsim_genz_memory_force(pair.mem->memory, REASON_RNR_EPOCH0, 1);
        assert_int_equal(pair_store(&pair, 0, 6), ACCESS_DONE);
        assert_int_equal(pair_load(&pair, 0), 6);
        assert_int_equal(pair.answers->seen[0].fields.reason, 0x0A);
        assert_int_equal(pair.requests->count, 3);
        for (size_t i = 0; i < 6; i++) {
            const struct genz_fields *fields =
                &(i < 3 ? pair.requests : pair.answers)->seen[i % 3].fields;

            assert_int_equal(fields->opclasses, opclasses);
            assert_true(fields->dcid == 0 && fields->scid == 0 && !fields->gc);
        }
        assert_int_equal(pair.mem->memory->stats.vendor_requests,
                         opclasses == GENZ_P2P_VENDOR ? 2 : 0);
        rig_free(pair.rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peers_need_the_same_label_but_not_the_same_slot),
        cmocka_unit_test(a_label_means_nothing_until_both_ends_have_bound_it_to_one_uuid),
        cmocka_unit_test(point_to_point_packets_have_no_cids_and_their_own_acknowledgment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
