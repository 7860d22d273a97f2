/* The commands that a switch passes on to a device, by their bytes. Those are typed from the tables
 * of CXL 2.0 section 7.6.7.5. libcxlmi's structs agree, except that CXL 3 has put a range of
 * logical devices before each list. */
#include "cxl/switch/console.h"

#include "cxl/firmware/commands.h"

#define TUNNEL 0x5300
#define LD_INFO 0x5400
#define GET_ALLOCATIONS 0x5401
#define SET_ALLOCATIONS 0x5402
#define GET_CONTROL 0x5403
#define SET_CONTROL 0x5404
#define GET_STATUS 0x5405
#define GET_SHARES 0x5406
#define SET_SHARES 0x5407
#define GET_LIMITS 0x5408
#define SET_LIMITS 0x5409
#define PARTITION_INFO 0x4100
#define SANITIZE 0x4400

/* Their ports */
#define ONE "02"
#define MANY "03"
#define PLAIN "04"

static const char rack[] =
    "components:\n"
    "  a: {kind: host}\n"
    "  b: {kind: host}\n"
    "  sw: {kind: switch}\n"
    "  one: {kind: type3, capacity: 1GiB}\n"
    "  many: {kind: type3, capacity: 2GiB, logical_devices: [256MiB, 512MiB, 1GiB],\n"
    "         qos: {shares: [50%, 25%, 10%], limits: [16GB/s, none, 1MB/s]}}\n"
    "  plain: {kind: type3, capacity: 4GiB, logical_devices: 2}\n"
    "links:\n"
    "  from-a: {ends: [a, sw]}\n"
    "  from-b: {ends: [b, sw]}\n"
    "  to-one: {ends: [sw, one]}\n"
    "  to-many: {ends: [sw, many], credits: 2}\n"
    "  to-plain: {ends: [sw, plain]}\n"
    "workloads:\n"
    "  u: {agent: a, target: one}\n"
    "  v: {agent: a, target: many.ld0}\n"
    "  w: {agent: b, target: many.ld1}\n";

TEST(a_tunnel_carries_whole_messages_with_their_own_tags)
{
    struct console *console = console_open(rack);

    console_send(console, from_hex("00 11 00 0053 100000 0000 0000  03 00 0c00"
                                   "00 22 00 0054 000000 0000 0000"));
    assert_hex(console->response, "01 11 00 0053 1b0000 0000 0000  1700 0000"
                                  "01 22 00 0054 0b0000 0000 0000  0000008000000000 0300 01");
    ASK_THROUGH(console, PLAIN, LD_INFO, "", SUCCESS, "0000000001000000 0200 00");
    console_close(console);
}

TEST(a_tunnel_needs_a_request_and_a_device)
{
    struct console *console = console_open(rack);

    for (unsigned depth = 0; depth <= 1; depth++) {
        const char *way = depth == 0 ? "" : MANY;

        ASK_THROUGH(console, way, TUNNEL, "02 00 0c", BAD_LENGTH, "");
        ASK_THROUGH(console, way, TUNNEL, "02 00 0000", BAD_LENGTH, "");
        ASK_THROUGH(console, way, TUNNEL, "02 00 0d00  00 00 00 0041 000000 00*4", BAD_LENGTH, "");
        ASK_THROUGH(console, way, TUNNEL, "02 00 0c00  00 00 00 0041 010000 00*4", BAD_LENGTH, "");
        ASK_THROUGH(console, way, TUNNEL, "02 00 0c00  01 00 00 0041 000000 00*4", INVALID, "");
        ASK_THROUGH(console, way, TUNNEL, "05 00 0c00  00 00 00 0041 000000 00*4", INVALID, "");
    }
    ASK(console, TUNNEL, "00 00 0c00  00 00 00 0054 00*7", INVALID, "");
    ASK_THROUGH(console, MANY, TUNNEL, "03 00 0c00  00 00 00 0041 00*7", INVALID, "");
    ASK(console, 0x5102, MANY "00", SUCCESS, "");
    ASK(console, TUNNEL, MANY "00 0c00  00 00 00 0054 00*7", RETRY, "");
    console_close(console);
}

TEST(a_tunnel_ends_when_its_link_goes_down)
{
    struct console *console = console_open(rack);
    struct bytes bytes = message_of(0, TUNNEL, 0, from_hex(MANY "00 0c00  00 00 00 0054 00*7"));
    struct fm_message request;

    assert_true(flitsim_fm_read(&request, bytes.at, bytes.count));
    flitsim_switch_command(console->sw, &request);
    yard_run_for(console->system, 500 * NS);
    assert_int_equal(console->responses, 0);
    flitsim_link_hold(link_named(console->system, "to-many"), HOLD_HOT_RESET, true);
    flitsim_link_hold(link_named(console->system, "to-many"), HOLD_HOT_RESET, false);
    yard_settle(console->system);
    assert_int_equal(console->responses, 1);
    assert_hex(console->response, "01 5a 00 0053 000000 0500 0000");
    ASK_THROUGH(console, MANY, GET_SHARES, "", SUCCESS, "7f 3f 19");
    console_close(console);
}

TEST(a_tunnel_reaches_the_mailbox_of_a_device_and_of_a_logical_device)
{
    struct console *console = console_open(rack);
    const struct slot *first = slot_of(console->system, "many.ld0", "a");
    const struct slot *second = slot_of(console->system, "many.ld1", "b");

    ASK_THROUGH(console, ONE, PARTITION_INFO, "", SUCCESS, "04 00*31");
    ASK_THROUGH(console, MANY "01", PARTITION_INFO, "", SUCCESS, "02 00*31");
    ASK_THROUGH(console, MANY "01", PARTITION_INFO, "00*4000", BAD_LENGTH, "");
    ASK_THROUGH(console, ONE, LD_INFO, "", UNSUPPORTED, "");
    ASK_THROUGH(console, MANY, PARTITION_INFO, "", UNSUPPORTED, "");

    assert_int_equal(yard_store(first, 64, 1), ACCESS_DONE);
    assert_int_equal(yard_store(second, 64, 2), ACCESS_DONE);
    ASK_THROUGH(console, MANY "01", SANITIZE, "", SUCCESS, "");
    assert_int_equal(word_at(first, 64), 1);
    assert_int_equal(word_at(second, 64), 0);
    console_close(console);
}

/* Capacity */

#define AT_BOOT "03 000000  01 00*15  02 00*15  04 00*15"

TEST(allocations_change_and_only_a_resized_device_is_cleared)
{
    struct console *console = console_open(rack);
    const struct slot *first = slot_of(console->system, "many.ld0", "a");
    const struct slot *second = slot_of(console->system, "many.ld1", "b");
    const struct mld *mld = part_named(console->system, "many")->mld;
    uint8_t line[LINE_BYTES];

    ASK_THROUGH(console, MANY, GET_ALLOCATIONS, "", SUCCESS, AT_BOOT);
    assert_int_equal(mld->media->slices[2].base, 768 * MIB);
    assert_int_equal(yard_store(first, 0, 1), ACCESS_DONE);
    assert_int_equal(yard_store(second, 0, 2), ACCESS_DONE);

    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, "01 000000  02 00*15", SUCCESS,
                "03 000000  02 00*15  02 00*15  04 00*15");
    ASK_THROUGH(console, MANY "00", PARTITION_INFO, "", SUCCESS, "02 00*31");
    assert_int_equal(mld->media->slices[1].base, 512 * MIB);
    assert_int_equal(mld->media->slices[2].base, GIB);
    assert_int_equal(word_at(second, 0), 2);
    (void)flitsim_store_read(&mld->queue.devices[0]->store, 0, line);
    assert_int_equal(line[0], 0);

    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, "03 000000  00*16  02 00*15  06 00*15", SUCCESS,
                "03 000000  00*16  02 00*15  06 00*15");
    ASK_THROUGH(console, MANY "00", SANITIZE, "", SUCCESS, "");
    console_close(console);
}

TEST(wrong_allocations_change_nothing)
{
    static const char *const invalid[] = {
        "01 000000  03 00*15",               /* with the others, over the capacity */
        "01 000000  00000000 10000000 00*8", /* 2^64 bytes */
        "01 000000  01 00*7 01 00*7",        /* a second range */
        "04 000000  00*64",                  /* too many */
        "03 000000  00*16  00*16  09 00*15",
    };
    struct console *console = console_open(rack);

    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        ASK_THROUGH(console, MANY, SET_ALLOCATIONS, invalid[i], INVALID, "");
    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, "00 0000", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, "02 000000 00*16", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, GET_ALLOCATIONS, "00 03", BAD_LENGTH, "");

    /* The command has no Busy among its codes. */
    part_named(console->system, "many")->mld->queue.in_media++;
    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, "01 000000  02 00*15", RETRY, "");
    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, AT_BOOT, SUCCESS, AT_BOOT);
    console_close(console);
}

/* Quality of service */

/* The link carries 64 GB/s each way, which is 2,048 lines in a history of 1,024 ns. */
TEST(the_manager_has_set_what_the_scenario_asks_for)
{
    struct console *console = console_open(rack);

    ASK_THROUGH(console, MANY, GET_CONTROL, "", SUCCESS, "01 0a 19 08 0008 40");
    ASK_THROUGH(console, MANY, GET_SHARES, "", SUCCESS, "7f 3f 19");
    ASK_THROUGH(console, MANY, GET_LIMITS, "", SUCCESS, "20 ff 01");
    console_close(console);
}

TEST(controls_and_fractions_are_set_within_their_ranges)
{
    static const char *const invalid[] = {
        "01 00 19 08 0000 40", "01 65 19 08 0000 40", "01 0a 00 08 0000 40",
        "01 0a 65 08 0000 40", "01 0a 19 10 0000 40",
    };
    struct console *console = console_open(rack);
    const struct qos *qos = part_named(console->system, "many")->mld->queue.qos;

    ASK_THROUGH(console, MANY, SET_CONTROL, "fe 01 64 0f 3412 ff", SUCCESS, "00 01 64 0f 3412 ff");
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        ASK_THROUGH(console, MANY, SET_CONTROL, invalid[i], INVALID, "");
    ASK_THROUGH(console, MANY, SET_CONTROL, "01 0a 19 08 0000", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, GET_CONTROL, "", SUCCESS, "00 01 64 0f 3412 ff");
    assert_int_equal(qos->control.basis, 0x1234);

    ASK_THROUGH(console, MANY, SET_SHARES, "01 02 ff", SUCCESS, "01 02 ff");
    ASK_THROUGH(console, MANY, SET_LIMITS, "00 80 03", SUCCESS, "00 80 03");
    ASK_THROUGH(console, MANY, SET_SHARES, "", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, SET_SHARES, "09 09", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, SET_LIMITS, "09 09 09 09", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, GET_SHARES, "09 09 09", BAD_LENGTH, "");
    ASK_THROUGH(console, MANY, GET_SHARES, "", SUCCESS, "01 02 ff");
    ASK_THROUGH(console, MANY, GET_LIMITS, "", SUCCESS, "00 80 03");
    assert_int_equal(qos->control.limits[1], 0x80);

    for (uint16_t opcode = GET_CONTROL; opcode <= SET_LIMITS; opcode++)
        ASK_THROUGH(console, PLAIN, opcode, "", UNSUPPORTED, "");
    console_close(console);
}

static void keep(void *part, struct parcel *parcel)
{
    flitsim_fifo_push(part, &parcel->node);
}

static void ignore(struct access *access)
{
    (void)access;
}

TEST(the_status_shows_the_backpressure_of_the_present)
{
    static struct access reads[16];
    struct console *console = console_open(rack);
    struct system *system = console->system;
    struct port *port = &link_named(system, "to-many")->ports[DOWN];
    struct port_user user = port->user;
    struct fifo kept = { 0 };

    ASK_THROUGH(console, MANY, GET_STATUS, "", SUCCESS, "00");
    port->user = (struct port_user){ .part = &kept, .name = user.name, .receive = keep };
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        reads[i] = (struct access){ slot_of(system, "many.ld1", "b")->region.base + 64 * i,
                                    WHOLE_LINE, .complete = ignore };
        flitsim_journey_begin(&reads[i].journey, flitsim_now(&system->sim));
        flitsim_submit(&part_named(system, "b")->host->memory, &reads[i]);
    }
    yard_run_for(system, 5 * US);
    ASK_THROUGH(console, MANY, GET_STATUS, "", SUCCESS, "64");

    /* Section 3.3.2.3.8: without samples it must be 0. */
    ASK_THROUGH(console, MANY, SET_CONTROL, "01 0a 19 00 0000 40", SUCCESS, "01 0a 19 00 0000 40");
    ASK_THROUGH(console, MANY, GET_STATUS, "", SUCCESS, "00");
    ASK_THROUGH(console, MANY, SET_CONTROL, "01 0a 19 08 0000 40", SUCCESS, "01 0a 19 08 0000 40");
    ASK_THROUGH(console, MANY, GET_STATUS, "", SUCCESS, "64");

    port->user = user;
    while (!flitsim_fifo_empty(&kept))
        user.receive(user.part, FIFO_POP(&kept, struct parcel));
    yard_run_for(system, 5 * US);
    ASK_THROUGH(console, MANY, GET_STATUS, "", SUCCESS, "00");
    console_close(console);
}

/* On the link */

#define MOST_TAPPED 4U

struct tap {
    struct io_filter filter;
    size_t count;
    struct bytes tlps[MOST_TAPPED];
    size_t lost; /* which one does not arrive, counting from 1; or 0 */
};

static bool note_tlp(struct io_filter *filter, struct io_parcel *parcel)
{
    struct tap *tap = CONTAINER_OF(filter, struct tap, filter);
    uint8_t wire[TLP_MOST_BYTES];

    if (tap->count < MOST_TAPPED) {
        tap->tlps[tap->count].count = flitsim_tlp_pack(&parcel->tlp, wire);
        memcpy(tap->tlps[tap->count].at, wire, tap->tlps[tap->count].count);
    }
    return ++tap->count != tap->lost;
}

/* Sees what arrives at the end that sends in `direction`. */
static void start_tap(struct tap *tap, struct system *system, const char *link,
                      enum direction direction)
{
    *tap = (struct tap){ .filter.inbound = note_tlp };
    flitsim_io_add_filter(link_named(system, link)->ports[direction].io, &tap->filter);
}

/* After the prefix: MsgD, the padding, code 7Fh, the DMTF's ID, and MCTP's header. The bits are
 * where Linux's MCTP drivers have them. */
TEST(a_message_goes_in_mctp_packets_of_64_bytes)
{
    static struct tap down;
    static struct tap up;
    static struct tap whole;
    struct console *console = console_open(rack);

    start_tap(&down, console->system, "to-many", UP);
    start_tap(&up, console->system, "to-many", DOWN);
    ASK_THROUGH(console, MANY, SET_ALLOCATIONS, AT_BOOT, SUCCESS, AT_BOOT);
    assert_int_equal(down.count, 2);
    assert_hex(down.tlps[0], "8effff00 72000010 0000007f 00001ab4 01000088"
                             "07 00 5a 00 0254 340000 00*4 03000000 01 00*15 02 00*15 04 00*14");
    assert_hex(down.tlps[1], "8effff00 72000001 0000307f 00001ab4 01000058 00 000000");
    assert_int_equal(up.count, 2);
    assert_hex(up.tlps[1], "8effff00 70000001 0000307f 00001ab4 01000050 00 000000");

    /* A whole device needs no prefix, and a mailbox command has a type of its own. */
    start_tap(&whole, console->system, "to-one", UP);
    ASK_THROUGH(console, ONE, PARTITION_INFO, "", SUCCESS, "04 00*31");
    assert_hex(whole.tlps[0], "72000004 0000307f 00001ab4 010000c8 08 00 5a 00 0041 00*7 000000");
    console_close(console);
}

TEST(a_message_that_lacks_a_packet_is_dropped_and_the_next_is_not)
{
    static struct tap tap;

    for (size_t lost = 1; lost <= 3; lost++) {
        struct console *console = console_open(rack);

        start_tap(&tap, console->system, "to-many", UP);
        tap.lost = lost;
        console_send(console, message_of(0, TUNNEL, 0,
                                         from_hex(MANY "00 a000  00 00 00 0054 940000 00*152")));
        assert_int_equal(tap.count, 3);
        assert_int_equal(console->responses, 0);
        ASK_THROUGH(console, MANY, LD_INFO, "00*148", BAD_LENGTH, "");
        console_close(console);
    }
}

static void read_vendor(struct task *task, void *context)
{
    const struct slot *slot = context;

    flitsim_firmware_enter(slot->firmware, task);
    (void)flitsim_field_read(slot->firmware, AT_DEVICE, PCI_VENDOR);
    flitsim_firmware_leave(slot->firmware);
}

/* CXL 2.0 Table 3 */
TEST(only_the_link_of_a_multi_logical_device_has_prefixes)
{
    static struct tap taps[4];
    struct console *console = console_open(rack);
    struct system *system = console->system;

    for (size_t i = 0; i < COUNT_OF(taps); i++)
        start_tap(&taps[i], system, i < 2 ? "to-many" : "from-b", i % 2 == 0 ? UP : DOWN);
    flitsim_task_start(&system->tasks, read_vendor, slot_of(system, "many.ld1", "b"));
    yard_settle(system);
    for (size_t i = 0; i < COUNT_OF(taps); i++) {
        static const char *const starts[] = { "8e000100 04", "8e000100 4a", "05", "4a" };

        assert_int_equal(taps[i].count, 1);
        taps[i].tlps[0].count = i < 2 ? 5 : 1;
        assert_hex(taps[i].tlps[0], starts[i]);
    }
    console_close(console);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tunnel_carries_whole_messages_with_their_own_tags),
        cmocka_unit_test(a_tunnel_needs_a_request_and_a_device),
        cmocka_unit_test(a_tunnel_ends_when_its_link_goes_down),
        cmocka_unit_test(a_tunnel_reaches_the_mailbox_of_a_device_and_of_a_logical_device),
        cmocka_unit_test(allocations_change_and_only_a_resized_device_is_cleared),
        cmocka_unit_test(wrong_allocations_change_nothing),
        cmocka_unit_test(the_manager_has_set_what_the_scenario_asks_for),
        cmocka_unit_test(controls_and_fractions_are_set_within_their_ranges),
        cmocka_unit_test(the_status_shows_the_backpressure_of_the_present),
        cmocka_unit_test(a_message_goes_in_mctp_packets_of_64_bytes),
        cmocka_unit_test(a_message_that_lacks_a_packet_is_dropped_and_the_next_is_not),
        cmocka_unit_test(only_the_link_of_a_multi_logical_device_has_prefixes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
