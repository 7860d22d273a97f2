/* The messages of the Fabric Manager API (CXL 2.0 section 7.6). One carries a command of a switch,
 * of a multi-logical device, or of a mailbox. Fields are read and written as in commands.h. */
#ifndef FLITSIM_CXL_WIRE_FM_API_H
#define FLITSIM_CXL_WIRE_FM_API_H

#include "cxl/wire/commands.h"

enum fm_opcode {
    FM_EVENT_NOTIFICATION = 0x5000,
    FM_IDENTIFY_SWITCH = 0x5100,
    FM_GET_PORT_STATE = 0x5101,
    FM_CONTROL_PORT = 0x5102,
    FM_GET_VCS_INFO = 0x5200,
    FM_BIND = 0x5201,
    FM_UNBIND = 0x5202,
    FM_TUNNEL = 0x5300,
    FM_GET_LD_INFO = 0x5400,
    FM_GET_LD_ALLOCATIONS = 0x5401,
    FM_SET_LD_ALLOCATIONS = 0x5402,
    FM_GET_QOS_CONTROL = 0x5403,
    FM_SET_QOS_CONTROL = 0x5404,
    FM_GET_QOS_STATUS = 0x5405,
    FM_GET_QOS_SHARES = 0x5406,
    FM_SET_QOS_SHARES = 0x5407,
    FM_GET_QOS_LIMITS = 0x5408,
    FM_SET_QOS_LIMITS = 0x5409,
};

enum fm_category {
    FM_REQUEST,
    FM_RESPONSE,
    FM_EVENT,
};

/* Table 84 */
enum {
    FM_CATEGORY = BYTES_AT(0, 1), /* in FM_LOW_BITS */
    FM_TAG = BYTES_AT(1, 1),
    FM_OPCODE = BYTES_AT(3, 2),
    FM_LENGTH = BYTES_AT(5, 3), /* with FM_IN_BACKGROUND */
    FM_CODE = BYTES_AT(8, 2),
    FM_HEADER_BYTES = 12,
};

#define FM_API_VERSION 1U
#define FM_IN_BACKGROUND (1U << 23)
#define FM_MOST_PAYLOAD_BYTES 4096U
#define FM_LOW_BITS 0xFU /* of a byte whose others are reserved */

/* Table 87 */
enum {
    NOTIFICATION_LOG = BYTES_AT(0, 1),
    NOTIFICATION_RECORD_AT = 8,
    NOTIFICATION_BYTES = NOTIFICATION_RECORD_AT + RECORD_BYTES,
};

/* Table 89 */
enum {
    SWITCH_API_VERSION = BYTES_AT(0, 1),
    SWITCH_VENDOR = BYTES_AT(2, 2),
    SWITCH_DEVICE = BYTES_AT(4, 2),
    SWITCH_SERIAL_NUMBER = BYTES_AT(12, 8),
    SWITCH_PORT_COUNT = BYTES_AT(22, 1),
    SWITCH_VCS_COUNT = BYTES_AT(23, 1),
    SWITCH_ACTIVE_PORTS_AT = 24, /* a bit for each */
    SWITCH_ACTIVE_VCSS_AT = 56,
    SWITCH_VPPB_COUNT = BYTES_AT(88, 2),
    SWITCH_BOUND_VPPBS = BYTES_AT(90, 2),
    SWITCH_DECODER_COUNT = BYTES_AT(92, 1),
    SWITCH_IDENTITY_BYTES = 93,
};

/* A request for ports or VCSs lists their IDs. Its response, and a list of allocations, has an
 * entry for each. */
enum {
    FM_LIST_COUNT = BYTES_AT(0, 1),
    FM_LIST_IDS_AT = 1,
    FM_LIST_ENTRIES_AT = 4,
};

/* Table 92 */
enum {
    PORT_ID = BYTES_AT(0, 1),
    PORT_STATE = BYTES_AT(1, 1),
    PORT_DEVICE_VERSION = BYTES_AT(2, 1), /* 0 unless the link is of CXL; then 1 or 2 */
    PORT_DEVICE_TYPE = BYTES_AT(4, 1),
    PORT_VERSIONS = BYTES_AT(5, 1), /* a bit for each */
    PORT_MOST_WIDTH = BYTES_AT(6, 1),
    PORT_WIDTH = BYTES_AT(7, 1),
    PORT_SPEEDS = BYTES_AT(8, 1),
    PORT_MOST_SPEED = BYTES_AT(9, 1),
    PORT_SPEED = BYTES_AT(10, 1),
    PORT_LTSSM = BYTES_AT(11, 1),
    PORT_FLAGS = BYTES_AT(13, 2),
    PORT_MORE_LDS = BYTES_AT(15, 1),
    PORT_INFO_BYTES = 16,
};

enum fm_port_state {
    PORT_DISABLED = 0,
    PORT_UNBINDING = 2,
    PORT_DOWNSTREAM = 3,
    PORT_UPSTREAM = 4,
    PORT_INVALID = 0xF,
};

enum fm_device_type {
    FOUND_NOTHING,
    FOUND_PCIE,
    FOUND_TYPE1,
    FOUND_TYPE2,
    FOUND_TYPE3,
    FOUND_POOLED,
    FOUND_SWITCH,
};

enum fm_port_flag {
    PORT_IN_PERST = 2,
    PORT_HAS_PARTNER = 4,
};

/* Table 93 */
enum {
    CONTROL_PORT = BYTES_AT(0, 1),
    CONTROL_OPERATION = BYTES_AT(1, 1),
    CONTROL_PORT_BYTES = 2,
};

enum fm_port_operation {
    ASSERT_PERST,
    RELEASE_PERST,
    RESET_PORT,
};

/* Table 99. An entry for each vPPB follows. */
enum {
    VCS_ID = BYTES_AT(0, 1),
    VCS_STATE = BYTES_AT(1, 1),
    VCS_UPSTREAM_PORT = BYTES_AT(2, 1),
    VCS_VPPB_COUNT = BYTES_AT(3, 1),
    VCS_INFO_BYTES = 4,

    VPPB_STATUS = BYTES_AT(0, 1),
    VPPB_PORT = BYTES_AT(1, 1),
    VPPB_LD = BYTES_AT(2, 1),
    VPPB_INFO_BYTES = 4,
};

enum fm_vcs_state {
    VCS_ENABLED = 1,
    VCS_INVALID = 0xFF,
};

enum fm_binding_status {
    VPPB_UNBOUND,
    VPPB_CHANGING,
    VPPB_BOUND_TO_PORT,
    VPPB_BOUND_TO_LD,
};

/* Tables 100 and 101 */
enum {
    BINDING_VCS = BYTES_AT(0, 1),
    BINDING_VPPB = BYTES_AT(1, 1),
    BIND_PORT = BYTES_AT(2, 1),
    BIND_LD = BYTES_AT(4, 2), /* NO_LD for a whole device */
    BIND_BYTES = 6,

    UNBIND_OPTION = BYTES_AT(2, 1), /* in FM_LOW_BITS */
    UNBIND_BYTES = 3,
};

#define NO_LD 0xFFFFU

enum unbind_option {
    UNBIND_WHEN_DOWN,
    UNBIND_MANAGED,
    UNBIND_BY_SURPRISE,
};

/* Tables 104 and 105. A whole message follows. */
enum {
    TUNNEL_TARGET = BYTES_AT(0, 1), /* a switch's port; or, as later editions have it, an LD */
    TUNNEL_REQUEST_SIZE = BYTES_AT(2, 2),
    TUNNEL_RESPONSE_SIZE = BYTES_AT(0, 2),
    TUNNEL_BYTES = 4,
};

/* Tables 111 to 117. Sizes count CAPACITY_UNIT_BYTES, and fractions 1/256. */
enum {
    LD_INFO_SIZE = BYTES_AT(0, 8), /* in bytes */
    LD_INFO_COUNT = BYTES_AT(8, 2),
    LD_INFO_TELEMETRY = BYTES_AT(10, 1),
    LD_INFO_BYTES = 11,

    ALLOCATION_RANGE1 = BYTES_AT(0, 8),
    ALLOCATION_RANGE2 = BYTES_AT(8, 8),
    ALLOCATION_BYTES = 16,

    QOS_TELEMETRY = BYTES_AT(0, 1),
    QOS_MODERATE_PERCENT = BYTES_AT(1, 1),
    QOS_SEVERE_PERCENT = BYTES_AT(2, 1),
    QOS_SAMPLE_NS = BYTES_AT(3, 1),
    QOS_BASIS = BYTES_AT(4, 2),
    QOS_COLLECTION_NS = BYTES_AT(6, 1),
    QOS_CONTROL_BYTES = 7,

    QOS_BACKPRESSURE_PERCENT = BYTES_AT(0, 1),
    QOS_STATUS_BYTES = 1,
};

#define TELEMETRY_OF_EGRESS 1U

/* Tables 120 and 121, after the head that all records have. */
enum {
    PORT_EVENT_PORT = BYTES_AT(0x30, 1),
    PORT_EVENT_INFO_AT = 0x34, /* as Table 92, without the ID and the LDs */

    VCS_EVENT_VCS = BYTES_AT(0x30, 1),
    VCS_EVENT_VPPB = BYTES_AT(0x31, 1),
    VCS_EVENT_INFO_AT = 0x33, /* as an entry for a vPPB */
};

/* clang-format off */
#define PORT_EVENT_UUID ((struct uuid){ { 0x77, 0xCF, 0x92, 0x71, 0x9C, 0x02, 0x47, 0x0B, \
                                          0x9F, 0xE4, 0xBC, 0x7B, 0x75, 0xF2, 0xDA, 0x97 } })
#define VCS_EVENT_UUID  ((struct uuid){ { 0x40, 0xD2, 0x64, 0x25, 0x33, 0x96, 0x4C, 0x4D, \
                                          0xA5, 0xDA, 0x3D, 0x47, 0x26, 0x3A, 0xF4, 0x25 } })
/* clang-format on */

struct fm_message {
    uint8_t header[FM_HEADER_BYTES];
    uint8_t payload[FM_MOST_PAYLOAD_BYTES];
};

static_assert(sizeof(struct fm_message) == FM_HEADER_BYTES + FM_MOST_PAYLOAD_BYTES,
              "a message is its bytes");

static inline uint64_t flitsim_fm_get(const struct fm_message *message, unsigned field)
{
    return flitsim_payload_get(message->header, field);
}

static inline bool flitsim_fm_is(const struct fm_message *message, enum fm_category category)
{
    return (flitsim_fm_get(message, FM_CATEGORY) & FM_LOW_BITS) == category;
}

/* Any other message is dropped, as is a notification that calls itself a request. */
static inline bool flitsim_fm_wants_answer(const struct fm_message *message)
{
    return flitsim_fm_is(message, FM_REQUEST) &&
           flitsim_fm_get(message, FM_OPCODE) != FM_EVENT_NOTIFICATION;
}

static inline size_t flitsim_fm_payload_bytes(const struct fm_message *message)
{
    return flitsim_fm_get(message, FM_LENGTH) & flitsim_ones(21);
}

static inline size_t flitsim_fm_bytes(const struct fm_message *message)
{
    return FM_HEADER_BYTES + flitsim_fm_payload_bytes(message);
}

/* With tag 0, and a payload of zeros. */
void flitsim_fm_begin(struct fm_message *message, enum fm_category category, uint16_t opcode,
                      size_t payload_bytes);

/* Gives `response` its header. Only success has a payload, which is in place. */
void flitsim_fm_answer(struct fm_message *response, const uint8_t request[FM_HEADER_BYTES],
                       uint16_t code, size_t payload_bytes);

/* Safe on any bytes, which may lie in `message`. False unless they are one whole message. */
bool flitsim_fm_read(struct fm_message *message, const uint8_t *bytes, size_t size_bytes);

/* Puts a request into one for a tunnel, or a response into the answer to `request`. */
void flitsim_fm_wrap_request(struct fm_message *message, uint8_t target);
void flitsim_fm_wrap_response(struct fm_message *message, const uint8_t request[FM_HEADER_BYTES]);

/* Takes the message out of a tunnel's. False if there is none. */
bool flitsim_fm_unwrap(struct fm_message *inner, const struct fm_message *outer);

/* Serving */

/* Takes the request out of a tunnel's, and returns success or the code with which to refuse. */
enum return_code flitsim_fm_open_tunnel(struct fm_message *inner, const struct fm_message *outer);

/* One run of a command. The size of its input is within the limits of its row. */
struct fm_call {
    const uint8_t *in;
    size_t in_bytes;
    uint8_t *out; /* FM_MOST_PAYLOAD_BYTES of zeros */
    size_t out_bytes;
};

struct fm_command {
    enum fm_opcode opcode; /* 0 ends a table */
    enum return_code (*run)(void *part, struct fm_call *call);
    uint16_t least_in_bytes;
    uint16_t most_in_bytes;
};

void flitsim_fm_serve(const struct fm_command *commands, void *part,
                      const struct fm_message *request, struct fm_message *response);

#endif
