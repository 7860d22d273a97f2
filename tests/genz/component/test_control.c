/* Control space as a manager sees it. Offsets are written out, from the linux-genz tools. */
#include "base/random.h"
#include "genz/rig.h"

#define AT(offset, lsb, width) FIELD(8 * (offset) + (lsb), width)

/* A switch with three interfaces, of which the second and third lead to the other two parts. */
struct trio {
    struct genz_rig *rig;
    struct rig_part *relay;
    struct rig_part *memory;
    struct rig_part *requester;
};

static struct trio trio_new(void)
{
    struct trio trio = { .rig = rig_new() };

    trio.relay = rig_add(trio.rig, "switch", GENZ_CLASS_SWITCH);
    trio.memory = rig_add(trio.rig, "memory", GENZ_CLASS_MEMORY);
    trio.requester = rig_add(trio.rig, "requester", GENZ_CLASS_PROCESSOR);
    trio.relay->config.interface_count = 1;
    rig_connect(trio.relay, trio.memory);
    rig_connect(trio.relay, trio.requester);
    return trio;
}

static struct uuid uuid_of(unsigned number)
{
    struct uuid uuid;

    for (unsigned i = 0; i < UUID_BYTES; i++)
        uuid.bytes[i] = (uint8_t)(16 * number + i);
    return uuid;
}

static void assert_uuid_at(const struct rig_part *part, uint64_t address, struct uuid expected)
{
    uint8_t bytes[UUID_BYTES];

    assert_int_equal(flitsim_genz_control_read(part->component, address, bytes, UUID_BYTES), 0);
    assert_memory_equal(bytes, expected.bytes, UUID_BYTES);
}

static uint64_t follow(const struct rig_part *part, uint64_t address, unsigned pointer)
{
    return 16 * rig_peek(part, address, pointer);
}

/* By the nine general pointers; 0 if it is not there. */
static uint64_t find(const struct rig_part *part, unsigned type)
{
    for (unsigned i = 0; i < 9; i++) {
        uint64_t address = follow(part, 0x48 + 4 * i, AT(0, 0, 32));

        if (address != 0 && rig_peek(part, address, AT(0, 0, 12)) == type)
            return address;
    }
    return 0;
}

static void assert_header(const struct rig_part *part, uint64_t address, uint64_t header)
{
    assert_int_equal(rig_peek(part, address, AT(0, 0, 32)), header);
}

/* The whole of control space, in the rig's arena. */
static uint8_t *image_of(const struct rig_part *part, size_t *size_bytes)
{
    *size_bytes = rig_peek(part, 0, AT(0x30, 0, 52));

    uint8_t *image = ARENA_ARRAY(&part->rig->sim.arena, uint8_t, *size_bytes);
    assert_non_null(image);
    assert_int_equal(flitsim_genz_control_read(part->component, 0, image, *size_bytes), 0);
    return image;
}

/* Structures */

TEST(the_core_structure_describes_the_component)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.requester;

    part->config.cid_count = 3;
    part->config.data_bytes = 5 * GIB;
    part->config.uert_ps = 200 * MS;
    rig_build(trio.rig);
    assert_header(part, 0, 0x00201000);
    assert_int_equal(rig_peek(part, 0, AT(0x08, 0, 64)), 1);
    assert_int_equal(rig_peek(part, 0, AT(0x18, 0, 64)), 0x10006);
    assert_int_equal(rig_peek(part, 0, AT(0x20, 20, 20)), 256);
    assert_int_equal(rig_peek(part, 0, AT(0x28, 0, 64)), 5 * GIB);
    assert_int_equal(rig_peek(part, 0, AT(0x88, 0, 64)), 100);
    assert_int_equal(rig_peek(part, 0, AT(0x98, 0, 64)), 200);
    assert_int_equal(rig_peek(part, 0, AT(0xA0, 0, 64)), 586 | 1024 << 20 | UINT64_C(250) << 32);
    assert_int_equal(rig_peek(part, 0, AT(0xA8, 0, 64)), 587 | 976 << 20);
    assert_int_equal(rig_peek(part, 0, AT(0xC0, 0, 64)), 0);
    assert_int_equal(rig_peek(part, 0, AT(0xD0, 0, 64)), UINT64_C(0x271003E803E8));
    assert_int_equal(rig_peek(part, 0, AT(0x150, 0, 64)), UINT64_C(0x0420301000008000));
    assert_int_equal(rig_peek(part, 0, AT(0x1C0, 0, 64)), 3);
    rig_free(trio.rig);
}

TEST(one_uuid_marks_every_component_as_gen_z_and_others_give_its_type_and_fru)
{
    const struct uuid z = { { 0x48, 0x13, 0xea, 0x5f, 0x07, 0x4e, 0x4b, 0xe2, 0xa3, 0x55, 0xa3,
                              0x54, 0x14, 0x5c, 0x99, 0x27 } };
    struct trio trio = trio_new();

    trio.memory->config.type_uuid = uuid_of(1);
    trio.memory->config.fru_uuid = uuid_of(2);
    trio.requester->config.z_uuid = uuid_of(3);
    rig_build(trio.rig);
    assert_uuid_at(trio.relay, 0x1D0, z);
    assert_uuid_at(trio.memory, 0x1D0, z);
    assert_uuid_at(trio.memory, 0x1E0, uuid_of(1));
    assert_uuid_at(trio.memory, 0x1F0, uuid_of(2));
    assert_uuid_at(trio.requester, 0x1D0, uuid_of(3));
    rig_free(trio.rig);
}

TEST(uuids_name_the_media_and_the_services)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.memory;

    part->config.media_uuid = uuid_of(20);
    part->config.service_count = 17;
    for (unsigned i = 0; i < 17; i++)
        part->config.services[i] = uuid_of(i);
    rig_build(trio.rig);

    assert_header(part, find(part, 0x06), 0x00021006);
    assert_uuid_at(part, find(part, 0x06) + 0x10, uuid_of(20));
    assert_header(part, find(part, 0x13), 0x00121013);
    assert_int_equal(rig_peek(part, find(part, 0x13), LIST_COUNT), 17);
    for (unsigned i = 0; i < 17; i++)
        assert_uuid_at(part, find(part, 0x13) + 0x10 + 0x10 * i, uuid_of(i));
    assert_int_equal(find(trio.relay, 0x06) | find(trio.relay, 0x13), 0);
    rig_free(trio.rig);
}

TEST(each_sort_of_manager_has_a_uuid_of_its_own)
{
    assert_string_equal(flitsim_uuid_format(flitsim_genz_role_uuid(ROLE_SECONDARY)).text,
                        "d49f0ff4-95b7-5a0a-bc68-c6f645c876fb");
    assert_string_equal(flitsim_genz_role_name(ROLE_MECHANICAL), "mechanical");
    assert_null(flitsim_genz_role_name(ROLE_COUNT));
    for (enum genz_manager_role a = 0; a < ROLE_COUNT; a++) {
        assert_int_equal(flitsim_uuid_is_nil(flitsim_genz_role_uuid(a)), a > 3 && a < 7);
        for (enum genz_manager_role b = 0; b < a && flitsim_genz_role_name(a) != NULL; b++)
            assert_false(flitsim_uuid_equal(flitsim_genz_role_uuid(a), flitsim_genz_role_uuid(b)));
    }
}

TEST(the_opcode_set_has_eight_vendor_uuids_with_labels_and_one_for_p2p_and_multicast)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.memory;

    part->config.p2p_vendor_class = uuid_of(0);
    for (unsigned k = 1; k <= 8; k++)
        part->config.vendor_classes[k - 1] = uuid_of(k);
    trio.requester->config.vendor_classes[4] = uuid_of(1);
    rig_build(trio.rig);

    uint64_t set = follow(part, 0, AT(0x70, 0, 32));
    assert_header(part, set, 0x00031001);
    assert_int_equal(rig_peek(part, set, AT(0x08, 0, 64)), 0x1FF);
    assert_int_equal(rig_peek(trio.requester, set, AT(0x08, 0, 64)), 1 << 5);
    for (unsigned k = 0; k <= 8; k++)
        assert_uuid_at(part, follow(part, set, AT(0x18, 0, 32)) + 0xD0 + 0x10 * k, uuid_of(k));
    for (unsigned k = 1; k <= 8; k++) {
        rig_poke(part, set, AT(0x20, 24 + 5 * (k - 1), 5), 0x20 - k);
        assert_int_equal(
            flitsim_bits_get(part->component->control.opcodes, flitsim_genz_label_field(k - 1)),
            0x20 - k);
    }
    rig_free(trio.rig);
}

TEST(interfaces_form_a_chain_and_those_of_a_switch_have_tables)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.relay;

    trio.memory->config.akey_mask = 0x6;
    rig_build(trio.rig);

    uint64_t address = follow(part, 0, AT(0x78, 32, 32));
    for (unsigned id = 0; id < 3; id++) {
        const struct genz_interface_registers *own = &part->component->interfaces[id].registers;

        assert_header(part, address, 0x000B1002);
        assert_int_equal(rig_peek(part, address, AT(0x00, 32, 17)), id | (id > 0 ? 3 << 12 : 0));
        rig_poke(part, follow(part, address, AT(0x90, 32, 32)) + 4 * 8191, AT(0, 20, 12), 1 + id);
        rig_poke(part, follow(part, address, AT(0x98, 0, 32)) + 4 * 15, AT(0, 20, 12), 4 + id);
        assert_int_equal(own->lprt.entries[8191], (1 + id) << 20);
        assert_int_equal(own->mprt.entries[15], (4 + id) << 20);
        address = follow(part, address, AT(0x70, 0, 32));
    }
    assert_int_equal(address, 0);
    assert_header(part, find(part, 0x07), 0x00071007);
    assert_int_equal(rig_peek(part, find(part, 0x07), AT(0x10, 0, 64)), 2 << 20);
    assert_int_equal(rig_peek(part, find(part, 0x07), AT(0x28, 0, 64)), 8);

    address = rig_interface(trio.memory, 0);
    assert_int_equal(rig_peek(trio.memory, address, AT(0x90, 32, 64)), 0);
    assert_int_equal(rig_peek(trio.memory, address, AT(0x08, 39, 1)), 1);
    assert_int_equal(rig_peek(trio.memory, address, AT(0xA0, 0, 64)), 0x6);
    assert_int_equal(find(trio.memory, 0x07), 0);
    rig_free(trio.rig);
}

TEST(a_component_has_only_the_structures_and_identifiers_that_it_supports)
{
    struct trio trio = trio_new();
    struct rig_part *full = trio.requester;
    struct rig_part *bare = trio.memory;

    full->config.cid_count = 4;
    bare->config.multi_subnet = false;
    bare->config.has_event_structure = false;
    bare->config.has_mechanical_structure = false;
    trio.rig->conventions.structure_version = 2;
    rig_build(trio.rig);

    assert_header(full, follow(full, 0, AT(0x80, 32, 32)), 0x00112005);
    assert_header(full, find(full, 0x11), 0x00042011);
    assert_header(full, follow(full, 0, AT(0x78, 0, 32)), 0x00042012);
    assert_int_equal(follow(bare, 0, AT(0x80, 32, 32)) | find(bare, 0x11), 0);
    assert_int_not_equal(follow(full, follow(full, 0, AT(0x78, 0, 32)), AT(0x20, 32, 32)), 0);
    assert_int_equal(follow(bare, follow(bare, 0, AT(0x78, 0, 32)), AT(0x20, 32, 32)), 0);
    for (size_t i = 1; i < 3; i++) {
        rig_poke(trio.rig->parts[i], 0, AT(0xB8, 0, 16), 0xFEDC);
        rig_poke(trio.rig->parts[i], 0, AT(0xC0, 0, 20), 0xABCFF);
    }
    assert_int_equal(flitsim_genz_own_gcid(full->component), 0xFEDCABC);
    assert_int_equal(flitsim_genz_own_gcid(bare->component), 0xABC);
    assert_int_equal(rig_peek(full, 0, AT(0xC0, 0, 8)), 0xF);
    assert_int_equal(rig_peek(bare, 0, AT(0xC0, 0, 8)), 0x1);
    rig_free(trio.rig);
}

TEST(a_manager_finds_a_requesters_targets_and_can_write_only_their_gcids)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.requester;

    rig_use(part, trio.relay);
    rig_use(part, trio.memory);
    rig_build(trio.rig);

    uint64_t list = find(part, 0x0B);
    assert_int_equal(rig_peek(part, list, AT(0, 0, 64)), UINT64_C(0x20004100B));
    rig_poke(part, list, AT(0x30, 0, 64), UINT64_MAX);
    rig_poke(part, list, AT(0x38, 0, 64), UINT64_MAX);
    assert_int_equal(part->component->control.targets[0].words[1], 0);
    assert_int_equal(part->component->control.targets[1].words[0], 2);
    assert_int_equal(part->component->control.targets[1].words[1], 0x8FFFFFFF);
    rig_free(trio.rig);
}

/* Accesses */

TEST(a_write_keeps_read_only_bits_and_clears_status_bits_by_ones)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.memory;

    rig_build(trio.rig);
    rig_poke(part, 0, AT(0x1C0, 0, 64), 99);
    rig_poke(part, 0, AT(0xB0, 0, 64), UINT64_MAX);
    assert_int_equal(rig_peek(part, 0, AT(0x1C0, 0, 64)), 2);
    assert_int_equal(rig_peek(part, 0, AT(0xB0, 0, 64)), UINT64_C(0xFFFFFFFFFF000FFF));
    assert_int_equal(flitsim_genz_control_write(part->component, 0x1B0, uuid_of(7).bytes, 16), 0);
    assert_true(flitsim_uuid_equal(flitsim_genz_mgr_uuid(part->component), uuid_of(7)));

    uint64_t status = rig_structure(part, CORE_EVENT_POINTER) + 0x30;
    flitsim_bits_set(part->component->control.event, EVENT_C_ERROR_STATUS, 0xFFFF);
    rig_poke(part, status + 1, AT(0, 0, 8), 0x81);
    assert_int_equal(rig_peek(part, status, AT(0, 0, 64)), 0x7EFF);
    rig_free(trio.rig);
}

TEST(an_access_must_lie_wholly_inside_control_space)
{
    struct trio trio = trio_new();
    uint8_t bytes[2] = { 0xFF, 0xFF };

    rig_build(trio.rig);

    struct genz_component *component = trio.relay->component;
    uint64_t end = rig_peek(trio.relay, 0, CORE_MAX_CTL);
    assert_int_equal(flitsim_genz_control_write(component, end - 1, bytes, 2), 0x15);
    assert_int_equal(flitsim_genz_control_read(component, end - 1, bytes, 2), 0x15);
    assert_int_equal(flitsim_genz_control_read(component, end, bytes, 1), 0x15);
    assert_int_equal(flitsim_genz_control_read(component, UINT64_MAX, bytes, 2), 0x15);
    assert_int_equal(flitsim_genz_control_read(component, end - 2, bytes, 2), 0);
    assert_int_equal(bytes[0] | bytes[1], 0);
    rig_free(trio.rig);
}

TEST(a_table_takes_memory_only_once_a_route_is_written_and_has_no_entry_in_its_padding)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.memory;

    part->config.routes = 1;
    part->config.subnet_rows = 1;
    rig_build(trio.rig);

    uint64_t msdt = follow(part, follow(part, 0, AT(0x78, 0, 32)), AT(0x20, 32, 32));
    rig_poke(part, msdt, AT(0, 0, 64), 0);
    rig_poke(part, msdt, AT(8, 0, 64), UINT64_MAX);
    assert_null(part->component->control.msdt.entries);
    rig_poke(part, msdt, AT(0, 0, 64), UINT64_MAX);
    assert_int_equal(rig_peek(part, msdt, AT(0, 0, 64)), 0xFFFFFF3F);
    assert_null(part->component->control.ssdt.entries);
    rig_free(trio.rig);
}

static struct trio small_trio(void)
{
    struct trio trio = trio_new();

    trio.relay->config.routes = 1;
    trio.relay->config.subnet_rows = 3;
    rig_build(trio.rig);
    return trio;
}

TEST(an_access_of_any_size_and_alignment_is_as_good_as_its_bytes_one_by_one)
{
    struct trio whole = small_trio();
    struct trio split = small_trio();
    size_t size_bytes = 0;
    const uint8_t *fresh = image_of(whole.relay, &size_bytes);

    for (uint64_t step = 0; step < 3000; step++) {
        uint64_t draw = flitsim_mix(step);
        size_t count = 1 + draw % 256;
        uint64_t near = (draw >> 16) % 0xA00;
        uint64_t address = step % 2 == 0 ? near : size_bytes - count - near / 8;
        uint8_t bytes[256];
        uint8_t back[256];

        for (size_t i = 0; i < count; i++) {
            bytes[i] = (uint8_t)flitsim_mix(draw + i);
            flitsim_genz_control_write(split.relay->component, address + i, &bytes[i], 1);
        }
        assert_int_equal(flitsim_genz_control_write(whole.relay->component, address, bytes, count),
                         0);
        flitsim_genz_control_read(whole.relay->component, address, back, count);
        for (size_t i = 0; i < count; i++)
            flitsim_genz_control_read(split.relay->component, address + i, &bytes[i], 1);
        assert_memory_equal(back, bytes, count);
    }
    assert_memory_not_equal(image_of(whole.relay, &size_bytes), fresh, size_bytes);

    flitsim_genz_power_on(whole.relay->component);
    assert_memory_equal(image_of(whole.relay, &size_bytes), fresh, size_bytes);
    rig_free(whole.rig);
    rig_free(split.rig);
}

/* Effects */

TEST(peer_attributes_are_as_they_were_when_they_were_last_fetched)
{
    struct trio trio = trio_new();
    struct rig_part *part = trio.memory;

    trio.relay->config.in_band = false;
    rig_build(trio.rig);

    uint64_t address = rig_interface(part, 0);
    rig_poke(part, address, AT(0x08, 38, 1), 1);
    assert_int_equal(rig_peek(part, address, AT(0x08, 38, 1)), 0);
    assert_int_equal(rig_peek(part, address, AT(0x30, 32, 32)), 5 << 16 | 1);
    assert_int_equal(rig_peek(part, address, AT(0x38, 0, 64)), UINT64_C(0x6004100000000));

    rig_configure(trio.rig);
    rig_poke(trio.relay, 0, CORE_SID, 7);
    assert_int_equal(rig_peek(part, address, IFACE_PEER_CID_VALID), 0);
    rig_poke(part, address, AT(0x08, 38, 1), 1);
    assert_int_equal(rig_peek(part, address, AT(0x38, 0, 64)), UINT64_C(0x6007200070001));

    flitsim_genz_link_set_fault(trio.rig->links[0]->link, FAULT_CUT, true);
    rig_poke(part, address, AT(0x08, 38, 1), 1);
    assert_int_equal(rig_peek(part, address, AT(0x38, 0, 64)), 0);
    rig_free(trio.rig);
}

TEST(the_ports_follow_the_deadline_tick)
{
    struct trio trio = trio_new();

    rig_build(trio.rig);

    const struct genz_port *port = trio.relay->component->interfaces[2].port;
    assert_int_equal(port->tick_ps, 1024 * NS);
    rig_poke(trio.relay, 0, AT(0xA0, 20, 12), 50);
    assert_int_equal(port->tick_ps, 50 * NS);
    rig_poke(trio.relay, 0, AT(0xA0, 20, 12), 0);
    assert_int_equal(port->tick_ps, NS);
    rig_free(trio.rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_core_structure_describes_the_component),
        cmocka_unit_test(one_uuid_marks_every_component_as_gen_z_and_others_give_its_type_and_fru),
        cmocka_unit_test(uuids_name_the_media_and_the_services),
        cmocka_unit_test(each_sort_of_manager_has_a_uuid_of_its_own),
        cmocka_unit_test(
            the_opcode_set_has_eight_vendor_uuids_with_labels_and_one_for_p2p_and_multicast),
        cmocka_unit_test(interfaces_form_a_chain_and_those_of_a_switch_have_tables),
        cmocka_unit_test(a_component_has_only_the_structures_and_identifiers_that_it_supports),
        cmocka_unit_test(a_manager_finds_a_requesters_targets_and_can_write_only_their_gcids),
        cmocka_unit_test(a_write_keeps_read_only_bits_and_clears_status_bits_by_ones),
        cmocka_unit_test(an_access_must_lie_wholly_inside_control_space),
        cmocka_unit_test(
            a_table_takes_memory_only_once_a_route_is_written_and_has_no_entry_in_its_padding),
        cmocka_unit_test(an_access_of_any_size_and_alignment_is_as_good_as_its_bytes_one_by_one),
        cmocka_unit_test(peer_attributes_are_as_they_were_when_they_were_last_fetched),
        cmocka_unit_test(the_ports_follow_the_deadline_tick),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
