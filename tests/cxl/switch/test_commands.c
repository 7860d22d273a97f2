/* A switch's commands and notifications, by their bytes. Those are typed from the tables of CXL 2.0
 * section 7.6. libcxlmi's structs agree, but for two payloads that CXL 3 has changed: the response
 * of Identify Switch Device, and the request of Get Virtual CXL Switch Info. */
#include "cxl/switch/console.h"

#define IDENTIFY 0x5100
#define PORT_STATES 0x5101
#define PORT_CONTROL 0x5102
#define VCS_INFO 0x5200
#define BIND 0x5201
#define UNBIND 0x5202

/* VCS 0 is a's, with `one` and many.ld0. VCS 1 is b's, with many.ld1 and free vPPBs for those two.
 */
static const char rack[] = "components:\n"
                           "  a: {kind: host}\n"
                           "  b: {kind: host}\n"
                           "  sw: {kind: switch, ports: 10}\n"
                           "  one: {kind: type3}\n"
                           "  many: {kind: type3, logical_devices: 3}\n"
                           "  old: {kind: type3, version: 1.1}\n"
                           "links:\n"
                           "  from-a: {ends: [a, sw.port0]}\n"
                           "  from-b: {ends: [b, sw.port9], lanes: 8}\n"
                           "  to-one: {ends: [sw.port2, one], lanes: 4, rate: 16GT/s}\n"
                           "  to-many: {ends: [sw.port3, many]}\n"
                           "  to-old: {ends: [sw.port4, old], lanes: 2, rate: 8GT/s}\n"
                           "workloads:\n"
                           "  u: {agent: a, target: one}\n"
                           "  v: {agent: a, target: many.ld0}\n"
                           "  w: {agent: b, target: many.ld1}\n"
                           "events:\n"
                           "  x: {at: 1s, do: bind, part: one, to: b}\n"
                           "  y: {at: 1s, do: bind, part: many.ld0, to: b}\n";

/* A notification up to the handle of its record, and from there to the record's own fields. */
#define NOTIFICATION "02 00 00 0050 880000 0000 0000  00*8 "
#define OF_PORT NOTIFICATION "77cf9271 9c02 470b 9fe4 bc7b75f2da97 80 000000 "
#define OF_VCS NOTIFICATION "40d26425 3396 4c4d a5da 3d47263af425 80 000000 "
#define HANDLE_AT 40U
#define AFTER_HANDLE "0000 00*26 "

/* The nth since the latest request, with 0 for its handle. */
static struct bytes notification(const struct console *console, size_t nth)
{
    struct bytes bytes = console->notifications[nth];

    assert_true(nth < console->notification_count);
    assert_true(bytes.at[HANDLE_AT] != 0);
    bytes.at[HANDLE_AT] = 0;
    return bytes;
}

TEST(a_switch_identifies_itself)
{
    struct console *console = console_open(rack);

    console_send(console, from_hex("00 c7 00 0051 000000 0000 0000"));
    assert_hex(console->response, "01 c7 00 0051 5d0000 0000 0000"
                                  "01 00 17f1 05c0 0000 0000 0000 0200000000000000 00 00"
                                  "0a 02 1d02 00*30 03 00*31 0500 0300 04");
    console_close(console);
}

TEST(each_kind_of_port_has_its_state)
{
    struct console *console = console_open(rack);

    ASK(console, PORT_STATES, "06 09 02 03 04 01 0a", SUCCESS,
        "06 000000"
        "09 04 02 00 00 03 08 08 1f 05 05 04 00 0400 00"
        "02 03 02 00 04 03 04 04 0f 04 04 04 00 0400 00"
        "03 03 02 00 05 03 10 10 1f 05 05 04 00 0400 02"
        "04 03 01 00 04 03 02 02 07 03 03 04 00 0400 00"
        "01 00 00*14 "
        "0a 0f 00*14");
    ASK(console, PORT_STATES, "00", SUCCESS, "00 000000");

    console_send(console, message_of(0, PORT_STATES, 0, from_hex("ff 02*255")));
    assert_int_equal(console->response.count, 12 + 4 + 255 * 16);
    console_close(console);
}

TEST(a_port_tells_the_type_of_its_device)
{
    static const uint8_t types[] = { 1, 2, 3, 6 };
    struct console *console = console_open(
        "components: {a: {kind: host}, b: {kind: host}, sw: {kind: switch}, p: {kind: pcie},\n"
        "  t1: {kind: type1}, t2: {kind: type2}, low: {kind: switch}, m: {kind: type3}}\n"
        "links: {p: {ends: [sw, p]}, t1: {ends: [sw, t1]}, t2: {ends: [sw, t2]},\n"
        "  low: {ends: [sw, low]}, m: {ends: [low, m]}, a: {ends: [a, sw]}, b: {ends: [b, sw]}}\n"
        "pools: {all: {hosts: [a, b], devices: [t1, t2]}}\n");

    console_send(console, message_of(0, PORT_STATES, 0, from_hex("04 00 01 02 03")));
    for (size_t port = 0; port < COUNT_OF(types); port++)
        assert_int_equal(console->response.at[16 + 16 * port + 4], types[port]);

    /* None of the last three could answer. */
    ASK(console, 0x5300, "01 00 0c00  00 00 00 0054 00*7", INVALID, "");
    ASK(console, 0x5300, "02 00 0c00  00 00 00 0054 00*7", INVALID, "");
    ASK(console, 0x5300, "03 00 0c00  00 00 00 0054 00*7", INVALID, "");
    console_close(console);
}

TEST(perst_holds_a_port_down_and_each_change_is_notified)
{
    struct console *console = console_open(rack);

    ASK(console, PORT_CONTROL, "04 00", SUCCESS, "");
    assert_int_equal(console->notification_count, 1);
    assert_hex(notification(console, 0), OF_PORT AFTER_HANDLE
               "04 00 0000 00  03 00 00 00 03 02 00 07 03 01 00 00 0600 00*61");

    uint8_t handle = console->notifications[0].at[HANDLE_AT];

    ASK(console, PORT_CONTROL, "04 01", SUCCESS, "");
    assert_int_equal(console->notification_count, 1);
    assert_hex(notification(console, 0), OF_PORT AFTER_HANDLE
               "04 00 0000 00  03 01 00 04 03 02 02 07 03 03 04 00 0400 00*61");
    assert_int_equal(console->notifications[0].at[HANDLE_AT], handle + 1);

    ASK(console, PORT_CONTROL, "04 02", SUCCESS, "");
    assert_int_equal(console->notification_count, 2);

    ASK(console, PORT_CONTROL, "04 03", INVALID, "");
    ASK(console, PORT_CONTROL, "00 00", INVALID, ""); /* upstream */
    ASK(console, PORT_CONTROL, "01 00", INVALID, ""); /* without a link */
    ASK(console, PORT_CONTROL, "0a 00", INVALID, "");
    console_close(console);
}

TEST(each_vcs_lists_its_bindings)
{
    struct console *console = console_open(rack);

    ASK(console, VCS_INFO, "03 01 02 00", SUCCESS,
        "03 000000"
        "01 01 09 03  03 03 01 00  00 00 ff 00  00 00 ff 00"
        "02 ff 00 00"
        "00 01 00 02  02 02 ff 00  03 03 00 00");

    /* A response of 4 KiB has room for 255 of these, and no more. */
    console_send(console, message_of(0, VCS_INFO, 0, from_hex("ff 01*255")));
    assert_int_equal(console->response.count, 12 + 4 + 255 * 16);
    console_close(console);
}

TEST(a_device_and_a_logical_device_move_to_another_host)
{
    struct console *console = console_open(rack);
    const struct slot *from = slot_of(console->system, "many.ld0", "a");
    const struct slot *to = slot_of(console->system, "many.ld0", "b");
    uint64_t word = 0;

    assert_int_equal(yard_load(to, 0, &word), ACCESS_UNREACHABLE);
    ASK(console, UNBIND, "00 01 02", STARTED, "");
    assert_int_equal(console->notification_count, 1);
    assert_hex(notification(console, 0), OF_VCS AFTER_HANDLE "00 01 00  00 00 ff 00*74");
    assert_int_equal(yard_load(from, 0, &word), ACCESS_UNREACHABLE);

    console_send(console, from_hex("00 01 00 0152 060000 0000 0000  01 02 03 00 0000"));
    assert_hex(console->response, "01 01 00 0152 000080 0100 0000");
    assert_hex(notification(console, 0), OF_VCS AFTER_HANDLE "01 02 00  03 03 00 00*74");
    assert_int_equal(yard_load(to, 0, &word), ACCESS_DONE);

    ASK(console, UNBIND, "00 00 02", STARTED, "");
    ASK(console, BIND, "01 01 02 00 ffff", STARTED, "");
    assert_hex(notification(console, 0), OF_VCS AFTER_HANDLE "01 01 00  02 02 ff 00*74");
    assert_int_equal(yard_load(slot_of(console->system, "one", "b"), 0, &word), ACCESS_DONE);
    ASK(console, VCS_INFO, "02 00 01", SUCCESS,
        "02 000000"
        "00 01 00 02  00 00 ff 00  00 00 ff 00"
        "01 01 09 03  03 03 01 00  02 02 ff 00  03 03 00 00");
    console_close(console);
}

TEST(an_unbinding_can_wait_for_the_link_and_the_switch_is_busy_meanwhile)
{
    struct console *console = console_open(rack);

    ASK(console, UNBIND, "00 00 f0", STARTED, ""); /* the high bits are reserved */
    assert_int_equal(console->notification_count, 0);
    assert_int_equal(word_at(slot_of(console->system, "one", "a"), 0), 0);
    ASK(console, VCS_INFO, "01 00", SUCCESS, "01 000000 00 01 00 02  01 02 ff 00  03 03 00 00");
    ASK(console, PORT_STATES, "01 02", SUCCESS,
        "01 000000 02 02 02 00 04 03 04 04 0f 04 04 04 00 0400 00");
    ASK(console, UNBIND, "01 00 02", BUSY, "");
    ASK(console, BIND, "01 01 02 00 ffff", BUSY, "");
    ASK(console, BIND, "00 00 03 00 0200", BUSY, "");

    ASK(console, PORT_CONTROL, "02 00", SUCCESS, "");
    assert_hex(notification(console, 0), OF_VCS AFTER_HANDLE "00 00 00  00 00 ff 00*74");
    ASK(console, BIND, "01 01 02 00 ffff", STARTED, "");

    /* With the link down already, it is over at once. */
    ASK(console, UNBIND, "01 01 00", STARTED, "");
    assert_hex(notification(console, 0), OF_VCS AFTER_HANDLE "01 01 00  00 00 ff 00*74");
    console_close(console);
}

TEST(a_managed_unbinding_takes_the_consent_of_the_host)
{
    for (unsigned consents = 0; consents <= 1; consents++) {
        struct console *console = console_open(rack);
        struct slot *slot = slot_of(console->system, "many.ld0", "a");
        uint64_t word = 0;

        slot->is_leaving = consents;
        ASK(console, UNBIND, "00 01 01", STARTED, "");
        assert_int_equal(console->notification_count, consents);
        assert_int_equal(yard_load(slot, 0, &word), consents ? ACCESS_UNREACHABLE : ACCESS_DONE);
        ASK(console, BIND, "01 02 03 00 0000", consents ? STARTED : BUSY, "");
        console_close(console);
    }
}

TEST(a_binding_presses_the_button_of_a_slot_that_is_off_and_deaf_to_presence)
{
    for (unsigned deaf = 0; deaf <= 1; deaf++) {
        struct console *console = console_open(rack);
        struct reg_file *regs = &slot_of(console->system, "one", "b")->port->regs;

        flitsim_reg_set(regs, PCIE_SLOT_INTERRUPTS, 0);
        flitsim_reg_set(regs, PCIE_POWER_OFF, 1);
        flitsim_reg_set(regs, PCIE_WATCH_PRESENCE, !deaf);
        ASK(console, UNBIND, "00 00 02", STARTED, "");
        ASK(console, BIND, "01 01 02 00 ffff", STARTED, "");
        assert_int_equal(flitsim_reg_get(regs, PCIE_PRESENT), 1);
        assert_int_equal(flitsim_reg_get(regs, PCIE_BUTTON_PRESSED), deaf);
        console_close(console);
    }
}

TEST(a_wrong_binding_is_refused_and_changes_nothing)
{
    static const char *const binds[] = {
        "02 00 03 00 0200", /* no such VCS */
        "01 03 03 00 0200", /* no such vPPB */
        "01 00 03 00 0200", /* the vPPB is bound */
        "01 01 0a 00 ffff", /* no such port */
        "01 01 01 00 ffff", /* it has no link */
        "01 01 00 00 ffff", /* it is upstream */
        "01 01 02 00 ffff", /* it is bound */
        "01 01 04 00 0000", /* it has no logical devices */
        "01 01 03 00 ffff", /* it has some */
        "01 01 03 00 0300", /* but not that one */
        "01 01 03 00 0201", /* nor that */
        "01 01 03 00 0000", /* that one is bound */
    };
    static const char *const unbinds[] = { "02 00 02", "00 02 02", "01 01 02", "00 00 03" };
    struct console *console = console_open(rack);

    for (size_t i = 0; i < COUNT_OF(binds); i++)
        ASK(console, BIND, binds[i], INVALID, "");
    for (size_t i = 0; i < COUNT_OF(unbinds); i++)
        ASK(console, UNBIND, unbinds[i], INVALID, "");
    ASK(console, BIND, "01 01 04 00 ffff", UNSUPPORTED, ""); /* of CXL 1.1 */
    assert_int_equal(console->sw->stats.binds, 0);
    assert_int_equal(console->sw->stats.unbinds, 0);
    console_close(console);
}

TEST(wrong_lengths_and_unknown_opcodes_are_refused)
{
    static const struct {
        uint16_t opcode;
        const char *in;
    } rows[] = {
        { IDENTIFY, "00" },        { PORT_STATES, "" },
        { PORT_STATES, "02 00" },  { PORT_STATES, "01 00 00" },
        { PORT_CONTROL, "02" },    { PORT_CONTROL, "02 00 00" },
        { VCS_INFO, "" },          { VCS_INFO, "01" },
        { VCS_INFO, "00*4096" },   { BIND, "01 01 03 00 02" },
        { BIND, "00*7" },          { UNBIND, "00 00" },
        { UNBIND, "00 00 02 00" },
    };
    static const uint16_t unknown[] = { 0x0000, 0x4000, 0x5103, 0x5203, 0x5301, 0x5400, 0xFFFF };
    struct console *console = console_open(rack);

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        ASK(console, rows[i].opcode, rows[i].in, BAD_LENGTH, "");
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        ASK(console, unknown[i], "", UNSUPPORTED, "");
    console_close(console);
}

TEST(only_a_request_gets_a_response)
{
    struct console *console = console_open(rack);

    for (uint8_t category = 1; category < 16; category++) {
        console_send(console, message_of(category, IDENTIFY, 0, from_hex("")));
        assert_int_equal(console->responses, 0);
    }
    console_send(console, message_of(0, 0x5000, 0, from_hex("00*136"))); /* section 7.6.7.1.1 */
    assert_int_equal(console->responses, 0);

    /* Reserved bits of the category and of the length. */
    console_send(console, from_hex("f0 09 ff 0151 010060 0000 0000  00"));
    assert_int_equal(console->responses, 1);
    assert_hex(console->response, "01 09 00 0151 040000 0000 0000  00 000000");
    console_close(console);
}

TEST(a_message_is_whole_or_is_not_read)
{
    static const char *const broken[] = {
        "",
        "00 00 00 0051 000000 0000 00",
        "00 00 00 0051 000000 0000 0000 00",
        "00 00 00 0051 020000 0000 0000 00",
        "00 00 00 0051 000010 0000 0000",
    };
    static const uint8_t huge[12 + 4097] = { [5] = 0x01, [6] = 0x10 };
    struct fm_message message;

    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        struct bytes bytes = from_hex(broken[i]);

        assert_false(flitsim_fm_read(&message, bytes.at, bytes.count));
    }
    assert_false(flitsim_fm_read(&message, huge, sizeof(huge)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_switch_identifies_itself),
        cmocka_unit_test(each_kind_of_port_has_its_state),
        cmocka_unit_test(a_port_tells_the_type_of_its_device),
        cmocka_unit_test(perst_holds_a_port_down_and_each_change_is_notified),
        cmocka_unit_test(each_vcs_lists_its_bindings),
        cmocka_unit_test(a_device_and_a_logical_device_move_to_another_host),
        cmocka_unit_test(an_unbinding_can_wait_for_the_link_and_the_switch_is_busy_meanwhile),
        cmocka_unit_test(a_managed_unbinding_takes_the_consent_of_the_host),
        cmocka_unit_test(a_binding_presses_the_button_of_a_slot_that_is_off_and_deaf_to_presence),
        cmocka_unit_test(a_wrong_binding_is_refused_and_changes_nothing),
        cmocka_unit_test(wrong_lengths_and_unknown_opcodes_are_refused),
        cmocka_unit_test(only_a_request_gets_a_response),
        cmocka_unit_test(a_message_is_whole_or_is_not_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
