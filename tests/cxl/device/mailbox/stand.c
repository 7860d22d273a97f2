#include "cxl/device/mailbox/stand.h"

#include <stdlib.h>

struct type3_config stand_config(const char *preset)
{
    size_t index = 0;

    while (strcmp(flitsim_media_preset(index)->preset, preset) != 0)
        index++;
    return (struct type3_config){
        .capacity_bytes = STAND_BYTES,
        .persistent_bytes = STAND_BYTES - PERSISTENT_AT,
        .media = *flitsim_media_preset(index),
        .latency_ps = 40 * NS,
        .queue_depth = 512,
        .metadata = true,
    };
}

static void hear_completion(void *registers)
{
    struct stand *stand = registers;

    assert_false(stand_status(stand).running);
    stand->completions++;
}

static void hear_interrupt(void *registers, unsigned vector)
{
    struct stand *stand = registers;

    assert_int_equal(vector, MAILBOX_EVENT_VECTOR);
    assert_int_not_equal(stand_status(stand).logs_with_events, 0);
    stand->interrupts++;
}

static void hear_poison(void *registers)
{
    ((struct stand *)registers)->poisoned_writes++;
}

struct stand *stand_with(struct type3_config config)
{
    struct link_config link = rig_config();
    struct rig *rig = rig_new(&link, CXL_MEM, false);
    struct stand *stand = ARENA_NEW(&rig->sim.arena, struct stand);

    assert_non_null(stand);
    stand->rig = rig;
    stand->device = flitsim_type3_new(&rig->sim, "mem0", &config);
    assert_non_null(stand->device);
    stand->memdev = &stand->device->memdev;
    stand->device->decoder = (struct decoder){ 0, config.capacity_bytes, 8, 1 };
    stand->device->mailbox->owner = (struct mailbox_owner){
        .registers = stand,
        .background_done = hear_completion,
        .interrupt = hear_interrupt,
        .poison_received = hear_poison,
    };
    flitsim_type3_plug(stand->device, &rig->link->ports[UP]);
    rig_settle(rig);
    return stand;
}

struct stand *stand_new(void)
{
    return stand_with(stand_config("ideal"));
}

void stand_free(struct stand *stand)
{
    rig_settle(stand->rig);
    flitsim_link_audit(stand->rig->link);
    assert_no_violation(&stand->rig->sim);
    rig_free(stand->rig);
}

static void do_nothing(struct timer *timer)
{
    (void)timer;
}

void stand_wait(struct stand *stand, uint64_t span_ps)
{
    struct clock *clock = &stand->rig->sim.clock;
    struct timer timer = flitsim_timer(do_nothing);

    flitsim_timer_set(clock, &timer, clock->now_ps + span_ps);
    flitsim_clock_run(clock, timer.at_ps, UINT64_MAX);
}

struct mailbox_status stand_status(const struct stand *stand)
{
    return stand->device->mailbox->status(stand->device->mailbox);
}

static size_t parse(const char *hex, uint8_t bytes[MAILBOX_PAYLOAD_BYTES])
{
    size_t size_bytes = 0;

    memset(bytes, 0, MAILBOX_PAYLOAD_BYTES);
    for (; *hex != '\0'; hex++) {
        if (*hex == '(') {
            size_bytes += strtoul(hex + 1, NULL, 10);
            hex = strchr(hex, ')');
        } else if (*hex != ' ') {
            bytes[size_bytes++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
            hex++;
        }
    }
    return size_bytes;
}

unsigned ask_as_is(struct stand *stand, unsigned opcode)
{
    struct mailbox *mailbox = stand->device->mailbox;
    unsigned code = mailbox->run(mailbox, (uint16_t)opcode, stand->payload, &stand->size_bytes);

    assert_in_range(stand->size_bytes, 0, code == 0 ? MAILBOX_PAYLOAD_BYTES : 0);
    return code;
}

unsigned ask(struct stand *stand, unsigned opcode, const char *hex)
{
    stand->size_bytes = parse(hex, stand->payload);
    memset(stand->payload + stand->size_bytes, 0xA5, MAILBOX_PAYLOAD_BYTES - stand->size_bytes);
    return ask_as_is(stand, opcode);
}

unsigned ask_words(struct stand *stand, unsigned opcode, size_t size_bytes, const uint64_t *words)
{
    for (size_t i = 0; 8 * i < size_bytes; i++)
        flitsim_store_le64(stand->payload + 8 * i, words[i]);
    stand->size_bytes = size_bytes;
    return ask_as_is(stand, opcode);
}

void check_output(const struct stand *stand, size_t offset, const char *hex, bool is_all)
{
    uint8_t expected[MAILBOX_PAYLOAD_BYTES];
    size_t size_bytes = parse(hex, expected);

    assert_in_range(stand->size_bytes, offset + size_bytes, is_all ? size_bytes : SIZE_MAX);
    assert_memory_equal(stand->payload + offset, expected, size_bytes);
}

uint64_t output_word(const struct stand *stand, size_t offset)
{
    assert_true(offset + 8 <= stand->size_bytes);
    return flitsim_load_le64(stand->payload + offset);
}

unsigned count_records(struct stand *stand, unsigned log)
{
    assert_int_equal(ASK_WORDS(stand, 0x0100, 1, log), 0);
    assert_int_equal(stand->size_bytes, 0x20 + 0x80 * stand->payload[0x14]);
    return stand->payload[0x14];
}

unsigned count_poison(struct stand *stand)
{
    assert_int_equal(ASK_WORDS(stand, 0x4300, 16, 0, stand->device->config.capacity_bytes / 64), 0);
    assert_int_equal(stand->size_bytes, 0x20 + 0x10 * stand->payload[0xA]);
    return stand->payload[0xA];
}

struct message read_request(uint64_t address)
{
    struct message message = { 0 };

    flitsim_message_init(&message, M2S_REQ);
    flitsim_message_set(&message, M2S_OPCODE, MEM_RD);
    flitsim_message_set(&message, M2S_META_FIELD, META_NO_OP);
    flitsim_message_set(&message, M2S_REQ_ADDR, address >> 6 << 1);
    return message;
}

struct message write_request(uint64_t address, uint64_t word)
{
    struct message message = { 0 };

    flitsim_message_init(&message, M2S_RWD);
    flitsim_message_set(&message, M2S_OPCODE, MEM_WR);
    flitsim_message_set(&message, M2S_META_FIELD, META_NO_OP);
    flitsim_message_set(&message, M2S_RWD_ADDR, address >> 6);
    for (size_t i = 0; i < LINE_BYTES; i += 8)
        flitsim_store_le64(message.data + i, word);
    return message;
}

const struct message *exchange(struct stand *stand, struct message request)
{
    uint64_t before = stand->rig->received_total;

    rig_send(stand->rig, &request);
    rig_settle(stand->rig);
    assert_int_equal(stand->rig->received_total, before + 1);
    return rig_newest(stand->rig);
}

void write_word(struct stand *stand, uint64_t address, uint64_t word)
{
    assert_int_equal(exchange(stand, write_request(address, word))->channel, S2M_NDR);
}

void write_poison(struct stand *stand, uint64_t address)
{
    struct message request = write_request(address, 0xBAD);

    flitsim_message_set(&request, M2S_RWD_POISON, 1);
    assert_int_equal(exchange(stand, request)->channel, S2M_NDR);
}

bool reads_poison(struct stand *stand, uint64_t address)
{
    return flitsim_message_get(exchange(stand, read_request(address)), S2M_DRS_POISON);
}

uint64_t read_word(struct stand *stand, uint64_t address)
{
    assert_false(reads_poison(stand, address));
    return flitsim_load_le64(rig_newest(stand->rig)->data + address % LINE_BYTES);
}
