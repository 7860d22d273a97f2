#include "cxl/switch/console.h"

#include <stdlib.h>

#define HEADER_BYTES 12U
#define TAG 0x5AU
#define TUNNEL 0x5300U

static void record(void *part, const struct fm_message *message)
{
    struct console *console = part;
    const uint8_t *header = message->header;
    struct bytes *bytes = &console->response;

    if (header[0] == 2) {
        assert_true(console->notification_count < MOST_NOTIFICATIONS);
        bytes = &console->notifications[console->notification_count++];
    } else {
        console->responses++;
    }
    bytes->count = HEADER_BYTES + header[5] + 256U * header[6];
    assert_true(bytes->count <= sizeof(bytes->at));
    memcpy(bytes->at, message, bytes->count);
}

struct console *console_open(const char *scenario)
{
    static struct console console;

    console = (struct console){ .system = yard_boot(scenario) };
    console.sw = part_named(console.system, "sw")->cxl_switch;
    console.sw->manager = (struct switch_manager){ &console, record };
    return &console;
}

void console_close(struct console *console)
{
    yard_free(console->system);
}

void console_send(struct console *console, struct bytes message)
{
    struct fm_message request;

    assert_true(flitsim_fm_read(&request, message.at, message.count));
    console->responses = console->notification_count = 0;
    flitsim_switch_command(console->sw, &request);
    yard_settle(console->system);
}

/* Bytes */

static void append(struct bytes *bytes, const uint8_t *more, size_t count)
{
    assert_true(bytes->count + count <= sizeof(bytes->at));
    memcpy(bytes->at + bytes->count, more, count);
    bytes->count += count;
}

struct bytes from_hex(const char *hex)
{
    struct bytes bytes = { 0 };

    for (hex += strspn(hex, " "); *hex != '\0'; hex += strspn(hex, " ")) {
        char *end = NULL;
        uint8_t byte = (uint8_t)strtoul((char[]){ hex[0], hex[1], '\0' }, &end, 16);
        size_t count = 1;

        assert_true(strspn(hex, "0123456789abcdef") >= 2);
        hex += 2;
        if (*hex == '*') {
            count = strtoul(hex + 1, &end, 10);
            hex = end;
        }
        while (count-- > 0)
            append(&bytes, &byte, 1);
    }
    return bytes;
}

/* Table 84 */
struct bytes message_of(uint8_t category, uint16_t opcode, uint16_t code, struct bytes payload)
{
    struct bytes message = {
        HEADER_BYTES,
        { category, TAG, 0, (uint8_t)opcode, (uint8_t)(opcode >> 8), (uint8_t)payload.count,
          (uint8_t)(payload.count >> 8), code == STARTED ? 0x80 : 0, (uint8_t)code },
    };

    append(&message, payload.at, payload.count);
    return message;
}

void check_bytes(struct bytes bytes, struct bytes expected, const char *file, int line)
{
    if (bytes.count == expected.count && memcmp(bytes.at, expected.at, bytes.count) == 0)
        return;
    for (const struct bytes *each = &bytes; each != NULL;
         each = each == &bytes ? &expected : NULL) {
        print_error(each == &bytes ? "     got" : "expected");
        for (size_t i = 0; i < each->count; i++)
            print_error(" %02x", each->at[i]);
        print_error("\n");
    }
    _fail(file, line);
}

/* Tables 104 and 105 */
static void wrap(struct bytes *request, struct bytes *response, uint8_t target)
{
    struct bytes in = { 4, { target, 0, (uint8_t)request->count, (uint8_t)(request->count >> 8) } };
    struct bytes out = { 4, { (uint8_t)response->count, (uint8_t)(response->count >> 8) } };

    append(&in, request->at, request->count);
    append(&out, response->at, response->count);
    *request = message_of(0, TUNNEL, 0, in);
    *response = message_of(1, TUNNEL, SUCCESS, out);
}

void check_exchange(struct console *console, struct exchange exchange, const char *file, int line)
{
    struct bytes targets = from_hex(exchange.targets);
    struct bytes request = message_of(0, exchange.opcode, 0, from_hex(exchange.in));
    struct bytes response = message_of(1, exchange.opcode, exchange.code, from_hex(exchange.out));

    while (targets.count > 0)
        wrap(&request, &response, targets.at[--targets.count]);
    console_send(console, request);
    _assert_int_equal(console->responses, 1, file, line);
    check_bytes(console->response, response, file, line);
}
