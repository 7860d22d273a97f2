/* What a device is told, and what is said of it when it breaks a rule. */
#include <inttypes.h>

#include "api/handles.h"
#include "cxl/dock/internal.h"
#include "devices/rig.h"

#define READ "load 0"
#define WRITE "store 0 1"

/* A polled device, for which an uncached access of each core has been waiting. */
static struct rig start_asked(struct rig_plan plan, const char *access, const char *events)
{
    struct rig rig = rig_new(plan, NULL);
    struct text load = { 0 };

    flitsim_text_printf(&load,
                        "{agent: cpu.core*, target: %s, cached: false, script: [delay 1us, %s]}",
                        plan.type > 1 ? "dut" : "shared", access);
    rig_set(&rig, "workloads.load", flitsim_text_string(&load));
    flitsim_text_free(&load);
    if (events != NULL)
        rig_set(&rig, "events", events);
    rig_start(&rig);
    assert_int_equal(flitsim_sim_advance(rig.sim, 2 * US, NULL), FLITSIM_OK);
    rig_take_notices(&rig);
    return rig;
}

/* Gives the tag of the one for its first line. Each core has a page of its own. */
static uint32_t take_requests(const struct rig *rig)
{
    struct flitsim_message request;
    uint64_t offset = 0;
    uint32_t tag = 0;

    while (flitsim_device_receive(rig->device, FLITSIM_M2S_REQ, &request) ||
           flitsim_device_receive(rig->device, FLITSIM_M2S_RWD, &request))
        if (flitsim_device_decode(rig->device, request.address, &offset) && offset == 0)
            tag = request.tag;
    return tag;
}

static void expect_violation(struct rig *rig, const char *check, const char *part)
{
    assert_contains(rig_finish(rig), part);
    assert_string_equal(rig->sim->system->sim.violations[0].check, check);
    rig_free(rig);
}

/* Violations */

TEST(a_message_that_breaks_the_protocol_is_told_why)
{
    static const struct {
        unsigned type;
        const char *access;
        struct flitsim_message message;
        const char *reason;
    } cases[] = {
        { 1, READ, { FLITSIM_D2H_REQ, .opcode = 0x1F }, "but that opcode is reserved" },
        { 1,
          READ,
          { FLITSIM_D2H_REQ, .opcode = 2, .address = UINT64_C(1) << 51 },
          "but no memory holds that address" },
        { 1,
          READ,
          { FLITSIM_D2H_RSP, .opcode = 4 },
          "but no snoop or pull that waits has that UQID" },
        { 1,
          READ,
          { FLITSIM_D2H_DATA, .opcode = 0 },
          "but no snoop or pull that waits has that UQID" },
        { 2, READ, { FLITSIM_S2M_NDR, .opcode = 7 }, "but that opcode is reserved" },
        { 3,
          WRITE,
          { FLITSIM_S2M_NDR, .opcode = 2 },
          "Addr=0x1000000000, but a Type 3 device does not use that opcode" },
        { 3,
          WRITE,
          { FLITSIM_S2M_DRS, .opcode = 0 },
          "but that waits for an answer on another channel" },
        { 3,
          READ,
          { FLITSIM_S2M_NDR, .opcode = 0 },
          "but that waits for an answer on another channel" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig rig =
            start_asked((struct rig_plan){ .type = cases[i].type }, cases[i].access, NULL);
        struct flitsim_message message = cases[i].message;

        message.tag = take_requests(&rig);
        assert_int_equal(flitsim_device_send(rig.device, &message, NULL), FLITSIM_OK);
        expect_violation(&rig, "protocol", cases[i].reason);
    }
}

TEST(wrong_data_is_told_how_it_differs)
{
    static const char spoil[] = "{spoil: {do: poison, part: dut, address: 0}}";
    static const struct {
        const char *events;
        struct flitsim_message data;
        const char *fault;
    } cases[] = {
        { NULL, { FLITSIM_S2M_DRS, .poison = 1 }, ": the line is not poisoned" },
        { spoil, { FLITSIM_S2M_DRS, .poison = 0 }, ": the line is poisoned" },
        { NULL,
          { FLITSIM_S2M_DRS, .data[63] = 0xAB },
          ": byte 63 is 0xab, where the line holds 0x00" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig rig = start_asked((struct rig_plan){ .type = 3 }, READ, cases[i].events);
        struct flitsim_message data = cases[i].data;

        data.tag = take_requests(&rig);
        assert_int_equal(flitsim_device_send(rig.device, &data, NULL), FLITSIM_OK);
        expect_violation(&rig, "data", cases[i].fault);
    }
}

/* Only a flit can say that it holds half a line, so this hands over what one would unpack to. */
TEST(half_a_line_is_refused)
{
    struct rig rig = start_asked((struct rig_plan){ .type = 3 }, READ, NULL);
    struct port_filter *vetting = &rig.device->dock->vetting;
    struct parcel half = { 0 };

    flitsim_message_init(&half.message, S2M_DRS);
    flitsim_message_set(&half.message, S2M_TAG, take_requests(&rig));
    half.message.transfer = TRANSFER_HALF;
    assert_false(vetting->inbound(vetting, &half));
    expect_violation(&rig, "protocol", "but this host takes only whole lines");
}

TEST(silence_is_told_what_waits)
{
    struct rig rig = start_asked((struct rig_plan){ .type = 3 }, READ, NULL);
    uint8_t flit[FLITSIM_FLIT_BYTES];

    (void)take_requests(&rig);
    expect_violation(&rig, "progress",
                     "with S2M DRS, the oldest of 2 that wait, and has made no progress for 20us; "
                     "if it is only slow, raise its 'timeout'");

    rig = start_asked((struct rig_plan){ .type = 3, .has_flits = true }, READ, NULL);
    while (flitsim_sim_now_ps(rig.sim) < 30 * US && flitsim_sim_next_ps(rig.sim) != FLITSIM_END) {
        while (flitsim_device_receive_flit(rig.device, flit))
            continue;
        assert_int_equal(flitsim_sim_advance(rig.sim, US, NULL), FLITSIM_OK);
    }
    expect_violation(&rig, "progress", "dut has not sent a flit with a good CRC, and");
}

/* Refusals */

TEST(a_device_sends_only_what_its_type_its_level_and_its_room_allow)
{
    struct rig rig = start_asked((struct rig_plan){ .type = 3 }, READ, NULL);
    struct flitsim_message request = { .channel = FLITSIM_D2H_REQ };
    uint8_t flit[FLITSIM_FLIT_BYTES] = { 0 };
    flitsim_error *error = NULL;

    expect_error(flitsim_device_send(rig.device, &request, &error), FLITSIM_ERR_USAGE, &error,
                 "(D2H Req); use one that its 'type' sends on");
    rig_free(&rig);

    rig = start_asked((struct rig_plan){ .type = 3, .has_flits = true }, READ, NULL);
    expect_error(flitsim_device_send(rig.device, &request, &error), FLITSIM_ERR_USAGE, &error,
                 "'dut' cannot send messages; give it 'level: messages'");
    while (flitsim_device_can_send(rig.device, FLITSIM_FLITS))
        assert_int_equal(flitsim_device_send_flit(rig.device, flit, NULL), FLITSIM_OK);
    expect_error(flitsim_device_send_flit(rig.device, flit, &error), FLITSIM_ERR_BUSY, &error,
                 "'dut' has no room to send a flit");
    rig_free(&rig);
}

/* Notices */

static uint64_t list_notices(void *context, flitsim_device *device, uint64_t now_ps)
{
    static const char *const names[] = { "on",     "up",      "down",  "retrained", "erase",
                                         "poison", "replace", "viral", "write-back" };
    struct flitsim_notice notice;

    (void)now_ps;
    while (flitsim_device_receive_notice(device, &notice)) {
        flitsim_text_printf(context, " %s", names[notice.kind]);
        if (notice.size_bytes > 0)
            flitsim_text_printf(context, " %" PRIx64 "+%" PRIx64, notice.address,
                                notice.size_bytes);
        if (notice.kind == FLITSIM_NOTICE_REPLACE)
            flitsim_text_printf(context, "=%x", notice.data[0]);
    }
    return FLITSIM_END;
}

TEST(each_event_comes_as_its_notices)
{
    static const char *const cases[][2] = {
        { "{do: poison, part: dut, address: 0x40}", " poison 40+40" },
        { "{do: viral, part: cpu}", " viral 10000000+20000000" },
        { "{do: cut, link: slot}", " down" },
        { "{do: reset, part: dut, kind: hot}", " down up" },
        { "{do: reset, part: dut, kind: cold}", " down erase 0+10000000 up" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text heard = { 0 };
        struct flitsim_device_hooks hooks = { .context = &heard, .wake = list_notices };
        struct rig rig = rig_new((struct rig_plan){ .type = 3 }, &hooks);

        rig_set(&rig, "components.dut.capacity", "768MiB");
        rig_set(&rig, "components.dut.persistent", "512MiB");
        rig_set(&rig, "workloads.load", "{agent: cpu.core0, target: shared, script: [delay 5s]}");
        rig_set(&rig, "events.it", cases[i][0]);
        rig_set(&rig, "events.it.at", "1us");
        rig_start(&rig);
        assert_int_equal(flitsim_sim_advance(rig.sim, NS, NULL), FLITSIM_OK);
        assert_string_equal(flitsim_text_string(&heard), " on 0+30000000 up");
        flitsim_text_free(&heard);
        heard = (struct text){ 0 };
        assert_string_equal(rig_finish(&rig), "");
        assert_string_equal(flitsim_text_string(&heard), cases[i][1]);
        flitsim_text_free(&heard);
        rig_free(&rig);
    }
}

TEST(a_link_layer_of_its_own_hears_of_a_retrain)
{
    struct rig rig = start_asked((struct rig_plan){ .type = 3, .has_flits = true }, READ,
                                 "{blip: {do: retrain, link: slot, at: 3us}}");
    struct text heard = { 0 };

    assert_int_equal(flitsim_sim_advance(rig.sim, 4 * US, NULL), FLITSIM_OK);
    (void)list_notices(&heard, rig.device, 0);
    assert_string_equal(flitsim_text_string(&heard), " retrained");
    flitsim_text_free(&heard);
    rig_free(&rig);
}

/* As the mailbox does them, which counts 1 MiB as a whole unit of 256. */
TEST(changes_to_its_memory_are_told_as_far_as_it_reaches)
{
    static const uint8_t line[LINE_BYTES] = { 0x5A };
    struct rig rig = start_asked((struct rig_plan){ .type = 3 }, READ, NULL);
    struct store *store = &rig.device->dock->setup.type3->store;
    struct text heard = { 0 };

    flitsim_store_put(store, 0x80, line, WHOLE_LINE, false);
    flitsim_store_announce(store, 0x80);
    flitsim_store_poison(store, MIB);
    flitsim_store_erase(store, 0x1000, 256 * MIB);
    flitsim_store_erase(store, 2 * MIB, 256 * MIB);
    (void)list_notices(&heard, rig.device, 0);
    assert_string_equal(flitsim_text_string(&heard), " replace 80+40=5a erase 1000+ff000");
    flitsim_text_free(&heard);
    rig_free(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_that_breaks_the_protocol_is_told_why),
        cmocka_unit_test(wrong_data_is_told_how_it_differs),
        cmocka_unit_test(half_a_line_is_refused),
        cmocka_unit_test(silence_is_told_what_waits),
        cmocka_unit_test(a_device_sends_only_what_its_type_its_level_and_its_room_allow),
        cmocka_unit_test(each_event_comes_as_its_notices),
        cmocka_unit_test(a_link_layer_of_its_own_hears_of_a_retrain),
        cmocka_unit_test(changes_to_its_memory_are_told_as_far_as_it_reaches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
