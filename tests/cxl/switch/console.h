/* A test in the place of the fabric manager of the switch `sw`. It writes and reads messages as
 * bytes, with none of the library's layouts.
 *
 * In its hex, spaces mean nothing, and `00*31` stands for 31 such bytes. */
#ifndef FLITSIM_TESTS_CXL_SWITCH_CONSOLE_H
#define FLITSIM_TESTS_CXL_SWITCH_CONSOLE_H

#include "cxl/switch/yard.h"

#define MOST_NOTIFICATIONS 16U

/* CXL 2.0 Table 150 */
enum {
    SUCCESS = 0x00,
    STARTED = 0x01,
    INVALID = 0x02,
    UNSUPPORTED = 0x03,
    RETRY = 0x05,
    BUSY = 0x06,
    BAD_LENGTH = 0x16,
};

struct bytes {
    size_t count;
    uint8_t at[sizeof(struct fm_message)];
};

struct console {
    struct system *system;
    struct cxl_switch *sw;
    size_t responses;          /* to the latest request */
    struct bytes response;     /* the latest */
    size_t notification_count; /* since the latest request */
    struct bytes notifications[MOST_NOTIFICATIONS];
};

/* There is one at a time. */
struct console *console_open(const char *scenario);
void console_close(struct console *console);

struct bytes from_hex(const char *hex);
struct bytes message_of(uint8_t category, uint16_t opcode, uint16_t code, struct bytes payload);

/* Sends a whole message, and runs until all is at rest. */
void console_send(struct console *console, struct bytes message);

/* These fail at the line of their caller. */

#define assert_hex(bytes, hex) check_bytes((bytes), from_hex(hex), __FILE__, __LINE__)

/* Sends a command with a payload, and wants one response with that code and payload. */
#define ASK(console, opcode, in, code, out) ASK_THROUGH(console, "", opcode, in, code, out)

/* The same through a tunnel for each byte of `targets`, all of which must succeed. */
#define ASK_THROUGH(console, targets, opcode, in, code, out)                                 \
    check_exchange((console), (struct exchange){ targets, opcode, in, code, out }, __FILE__, \
                   __LINE__)

struct exchange {
    const char *targets;
    uint16_t opcode;
    const char *in;
    uint16_t code;
    const char *out;
};

void check_bytes(struct bytes bytes, struct bytes expected, const char *file, int line);
void check_exchange(struct console *console, struct exchange exchange, const char *file, int line);

#endif
