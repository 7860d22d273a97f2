/* The layout of control space (Gen-Z Core Specification 1.1, as the linux-genz tools have it).
 * Components and managers both go by it.
 *
 * A structure is an array of little-endian 64-bit words. A row is X(CONSTANT, the byte offset of a
 * word, lsb, width, access); the constant suits flitsim_bits_get(). Bits that no row names read as
 * zero. Sizes and pointers count 16-byte units, and a zero pointer means absent. */
#ifndef FLITSIM_GENZ_COMPONENT_REGISTERS_H
#define FLITSIM_GENZ_COMPONENT_REGISTERS_H

#include "base/bits.h"

#define CONTROL_UNIT_BYTES 16U

enum register_access {
    RO,
    RW,
    W1C,   /* writing a one clears the bit */
    PULSE, /* writing a one acts; it reads as zero */
};

enum structure_type {
    TYPE_CORE = 0x0,
    TYPE_OPCODE_SET = 0x1,
    TYPE_INTERFACE = 0x2,
    TYPE_EVENT = 0x5,
    TYPE_MEDIA = 0x6,
    TYPE_SWITCH = 0x7,
    TYPE_VENDOR = 0xB, /* vendor-defined, with a UUID that says what it is */
    TYPE_MECHANICAL = 0x11,
    TYPE_DESTINATIONS = 0x12,
    TYPE_SERVICES = 0x13,
};

enum c_state {
    C_DOWN,
    C_CFG,
    C_UP,
    C_LP,
    C_DLP
};
enum i_state {
    I_DOWN,
    I_CFG,
    I_UP,
    I_LP
};

/* clang-format off */

/* Every structure starts so. */
#define HEADER_FIELDS(X)                              \
    X(HEADER_TYPE,              0x00,  0, 12, RO)     \
    X(HEADER_VERSION,           0x00, 12,  4, RO)     \
    X(HEADER_SIZE,              0x00, 16, 16, RO)

/* The Core structure, at address 0. Its timers count microseconds, but for the UERT, which counts
 * milliseconds, and the Deadline Tick, which counts nanoseconds. Only a reset clears CORE_ENABLE,
 * so Halt UERT can be written without reading its neighbours first. */
#define CORE_BYTES 0x200U
#define CORE_POINTERS 0x48U /* nine of 32 bits, to structures of any type */
#define CORE_POINTER_COUNT 9U
#define CORE_MGR_UUID 0x1B0U
#define CORE_Z_UUID 0x1D0U
#define CORE_C_UUID 0x1E0U
#define CORE_FRU_UUID 0x1F0U
#define CORE_FIELDS(X)                                \
    X(CORE_C_STATE,             0x08,  0,  3, RO)     \
    X(CORE_UE_STATUS,           0x08,  3,  1, RO)     \
    X(CORE_THERMAL_STATUS,      0x08,  8,  2, RO)     \
    X(CORE_CONTAINED,           0x08, 10,  1, W1C)    \
    X(CORE_ENABLE,              0x10,  0,  1, RW)     \
    X(CORE_HALT_UERT,           0x10,  4,  1, PULSE)  \
    X(CORE_BASE_CLASS,          0x18,  0, 16, RO)     \
    X(CORE_MAX_INTERFACE,       0x18, 16, 12, RO)     \
    X(CORE_REQUESTER_REQUESTS,  0x20, 20, 20, RO)     \
    X(CORE_MAX_DATA,            0x28,  0, 64, RO)     \
    X(CORE_MAX_CTL,             0x30,  0, 52, RO)     \
    X(CORE_OPCODE_SET_POINTER,  0x70,  0, 32, RO)     \
    X(CORE_DESTINATION_POINTER, 0x78,  0, 32, RO)     \
    X(CORE_INTERFACE_POINTER,   0x78, 32, 32, RO)     \
    X(CORE_EVENT_POINTER,       0x80, 32, 32, RO)     \
    X(CORE_LLMUTO,              0x88,  0, 16, RW)     \
    X(CORE_UERT,                0x98,  0, 16, RW)     \
    X(CORE_REQUEST_DEADLINE,    0xA0,  0, 10, RW)     \
    X(CORE_DEADLINE_TICK,       0xA0, 20, 12, RW)     \
    X(CORE_FPST,                0xA0, 32, 16, RW)     \
    X(CORE_RESPONSE_DEADLINE,   0xA8,  0, 10, RW)     \
    X(CORE_RESPONDER_DEADLINE,  0xA8, 20, 10, RW)     \
    X(CORE_SFM_SID,             0xA8, 48, 16, RW)     \
    X(CORE_PM_CID,              0xB0,  0, 12, RW)     \
    X(CORE_PFM_CID,             0xB0, 24, 12, RW)     \
    X(CORE_PFM_SID,             0xB0, 36, 16, RW)     \
    X(CORE_SFM_CID,             0xB0, 52, 12, RW)     \
    X(CORE_SID,                 0xB8,  0, 16, RW)     \
    X(CORE_CIDS_VALID,          0xC0,  0,  8, RW)     \
    X(CORE_CID0,                0xC0,  8, 12, RW)     \
    X(CORE_CID1,                0xC0, 20, 12, RW)     \
    X(CORE_CID2,                0xC0, 32, 12, RW)     \
    X(CORE_CID3,                0xC0, 44, 12, RW)     \
    X(CORE_CONTROL_TO,          0xD0,  0, 16, RW)     \
    X(CORE_CONTROL_DR_TO,       0xD0, 16, 16, RW)     \
    X(CORE_NLMUTO,              0xD0, 32, 16, RW)     \
    X(CORE_HAS_IN_BAND,        0x150, 15,  1, RO)     \
    X(CORE_HAS_MULTI_SUBNET,   0x150, 36,  1, RO)     \
    X(CORE_CONTROL_TIMER_UNIT, 0x150, 42,  2, RO)     \
    X(CORE_TIMER_UNIT,         0x150, 44,  4, RO)     \
    X(CORE_HAS_FPS,            0x150, 53,  1, RO)     \
    X(CORE_EXTRA_CIDS,         0x150, 57,  3, RO)     \
    X(CORE_FABRIC_MANAGED,     0x158,  5,  1, RW)     \
    X(CORE_MGR_UUID_ENABLE,    0x158, 38,  1, RW)     \
    X(CORE_PM_CID_VALID,       0x168,  1,  1, RW)     \
    X(CORE_PFM_CID_VALID,      0x168,  2,  1, RW)     \
    X(CORE_SFM_CID_VALID,      0x168,  3,  1, RW)     \
    X(CORE_PFM_SID_VALID,      0x168,  4,  1, RW)     \
    X(CORE_SFM_SID_VALID,      0x168,  5,  1, RW)     \
    X(CORE_MGR_UUID_LOW,       0x1B0,  0, 64, RW)     \
    X(CORE_MGR_UUID_HIGH,      0x1B8,  0, 64, RW)     \
    X(CORE_SERIAL,             0x1C0,  0, 64, RO)

/* The Peer fields are as they were when IFACE_FETCH_PEER was last written. */
#define IFACE_BYTES 0xB0U
#define IFACE_FIELDS(X)                               \
    X(IFACE_ID,                 0x00, 32, 12, RO)     \
    X(IFACE_HIGHEST_VC,         0x00, 44,  5, RO)     \
    X(IFACE_I_STATE,            0x08,  0,  3, RO)     \
    X(IFACE_ENABLE,             0x08, 32,  1, RW)     \
    X(IFACE_FETCH_PEER,         0x08, 38,  1, PULSE)  \
    X(IFACE_CHECK_AKEY,         0x08, 39,  1, RW)     \
    X(IFACE_INGRESS_DR,         0x08, 51,  1, RW)     \
    X(IFACE_OPCLASS_SELECT,     0x10, 38,  3, RO)     \
    X(IFACE_LPRT_ENABLE,        0x10, 43,  1, RW)     \
    X(IFACE_MPRT_ENABLE,        0x10, 44,  1, RW)     \
    X(IFACE_ERROR_STATUS,       0x20,  0, 16, W1C)    \
    X(IFACE_ERROR_DETECT,       0x20, 16, 16, RW)     \
    X(IFACE_ERROR_TARGETS,      0x28,  0, 48, RW)     \
    X(IFACE_PEER_INTERFACE,     0x30, 32, 12, RO)     \
    X(IFACE_PEER_CLASS,         0x30, 48, 16, RO)     \
    X(IFACE_PEER_CID,           0x38,  0, 12, RO)     \
    X(IFACE_PEER_SID,           0x38, 16, 16, RO)     \
    X(IFACE_PEER_C_STATE,       0x38, 32,  3, RO)     \
    X(IFACE_PEER_CID_VALID,     0x38, 36,  1, RO)     \
    X(IFACE_PEER_SID_VALID,     0x38, 37,  1, RO)     \
    X(IFACE_PEER_IFACE_VALID,   0x38, 38,  1, RO)     \
    X(IFACE_PEER_CLASS_VALID,   0x38, 49,  1, RO)     \
    X(IFACE_PEER_NO_IN_BAND,    0x38, 50,  1, RO)     \
    X(IFACE_NEXT_POINTER,       0x70,  0, 32, RO)     \
    X(IFACE_MECHANICAL_POINTER, 0x88,  0, 32, RO)     \
    X(IFACE_LPRT_POINTER,       0x90, 32, 32, RO)     \
    X(IFACE_MPRT_POINTER,       0x98,  0, 32, RO)     \
    X(IFACE_AKEY_MASK,          0xA0,  0, 64, RW)

enum opclass_select { SELECT_NONE, SELECT_EXPLICIT, SELECT_P2P, SELECT_P2P_VENDOR };

/* Vendor classes count from 0 here. Class k has bit k + 1 of OPCODES_VENDOR_CLASSES, the label
 * flitsim_genz_label_field(k), and a UUID in the UUID table. */
#define OPCODES_BYTES 0x30U
#define OPCODES_FIELDS(X)                             \
    X(OPCODES_VENDOR_CLASSES,   0x08,  0,  9, RO)     \
    X(OPCODES_UUID_POINTER,     0x18,  0, 32, RO)     \
    X(OPCODES_LABELS,           0x20, 24, 40, RW)
#define UUID_TABLE_BYTES 0x160U
#define UUID_TABLE_P2P_VENDOR 0xD0U
#define UUID_TABLE_VENDOR_CLASSES 0xE0U

/* A count of 0 rows stands for the field's whole range. */
#define SWITCH_BYTES 0x70U
#define SWITCH_FIELDS(X)                              \
    X(SWITCH_RELAY_ENABLE,      0x08, 48,  1, RW)     \
    X(SWITCH_LPRT_ROWS,         0x10,  0, 12, RO)     \
    X(SWITCH_ROUTES,            0x10, 20, 12, RO)     \
    X(SWITCH_MPRT_ROWS,         0x28,  0, 16, RO)

#define DESTINATIONS_BYTES 0x40U
#define DESTINATIONS_FIELDS(X)                        \
    X(DESTINATIONS_SSDT_ROWS,   0x08, 32, 12, RO)     \
    X(DESTINATIONS_ROUTES,      0x08, 52, 12, RO)     \
    X(DESTINATIONS_MSDT_ROWS,   0x10, 48, 16, RO)     \
    X(DESTINATIONS_SSDT_POINTER,0x20,  0, 32, RO)     \
    X(DESTINATIONS_MSDT_POINTER,0x20, 32, 32, RO)

/* An entry of an SSDT, MSDT, LPRT or MPRT has 32 bits, and is at 4 x (row x routes + route). */
#define ROUTE_BYTES 4U
#define ROUTE_FIELDS(X)                               \
    X(ROUTE_LEAST_HOPS,         0x00,  0,  6, RW)     \
    X(ROUTE_VALID,              0x00,  8,  1, RW)     \
    X(ROUTE_HOPS,               0x00,  9,  6, RW)     \
    X(ROUTE_VC_ACTION,          0x00, 15,  5, RW)     \
    X(ROUTE_INTERFACE,          0x00, 20, 12, RW)

/* The Component Error and Signal Event structure. Signal targets take three words. */
#define EVENT_BYTES 0x110U
#define EVENT_FIELDS(X)                               \
    X(EVENT_ERROR_SELECT,       0x00, 39,  2, RW)     \
    X(EVENT_EVENT_SELECT,       0x00, 41,  2, RW)     \
    X(EVENT_MECHANICAL_SELECT,  0x00, 43,  2, RW)     \
    X(EVENT_ERROR_CID,          0x08,  0, 12, RW)     \
    X(EVENT_ERROR_SID,          0x08, 12, 16, RW)     \
    X(EVENT_EVENT_CID,          0x10,  0, 12, RW)     \
    X(EVENT_EVENT_SID,          0x10, 12, 16, RW)     \
    X(EVENT_C_ERROR_STATUS,     0x30,  0, 64, W1C)    \
    X(EVENT_C_ERROR_DETECT,     0x38,  0, 64, RW)     \
    X(EVENT_C_ERROR_TARGETS,    0x58,  0, 64, RW)     \
    X(EVENT_C_ERROR_TARGETS_1,  0x60,  0, 64, RW)     \
    X(EVENT_C_ERROR_TARGETS_2,  0x68,  0, 64, RW)     \
    X(EVENT_C_EVENT_DETECT,     0x70,  0, 64, RW)     \
    X(EVENT_C_EVENT_TARGETS,    0x80,  0, 64, RW)     \
    X(EVENT_C_EVENT_TARGETS_1,  0x88,  0, 64, RW)     \
    X(EVENT_C_EVENT_TARGETS_2,  0x90,  0, 64, RW)     \
    X(EVENT_I_EVENT_DETECT,     0x98,  0, 64, RW)     \
    X(EVENT_I_EVENT_TARGETS,    0xA8,  0, 64, RW)     \
    X(EVENT_I_EVENT_TARGETS_1,  0xB0,  0, 64, RW)     \
    X(EVENT_I_EVENT_TARGETS_2,  0xB8,  0, 64, RW)     \
    X(EVENT_PATHS,              0xC0,  0, 54, RW)     \
    X(EVENT_PATHS_1,            0xC8,  0, 54, RW)     \
    X(EVENT_PATHS_2,            0xD0,  0, 36, RW)     \
    X(EVENT_PATH_MASKS,         0xD8,  0, 64, RW)     \
    X(EVENT_MECHANICAL_CID,     0xE0,  0, 12, RW)     \
    X(EVENT_MECHANICAL_SID,     0xE0, 12, 16, RW)     \
    X(EVENT_C_EVENT_STATUS,     0xF8,  0, 64, W1C)    \
    X(EVENT_I_EVENT_STATUS,    0x100,  0, 64, W1C)

/* Whom a category of events goes to. */
enum manager_select { TO_PRIMARY, TO_FABRIC, TO_OWN_BY_CID, TO_OWN_BY_GCID };

#define EVENT_PATH_COUNT 8U
#define PATH_FIELDS(X)                                \
    X(PATH_VALID,               0x00,  0,  1, RW)     \
    X(PATH_VC,                  0x00,  1,  5, RW)     \
    X(PATH_INTERFACE,           0x00,  6, 12, RW)

#define MECHANICAL_BYTES 0x40U
#define MECHANICAL_FIELDS(X)                          \
    X(MECHANICAL_STATUS,        0x00, 32, 32, W1C)    \
    X(MECHANICAL_DETECT,        0x20,  0, 32, RW)     \
    X(MECHANICAL_TARGETS,       0x28,  0, 64, RW)     \
    X(MECHANICAL_TARGETS_1,     0x30,  0, 32, RW)

/* No layout is public for the Media and Service UUID structures, so theirs is ours: a count, and
 * from LIST_ROWS on that many UUIDs. The list of targets, which stands in for a Requester's page
 * table, has the same head and then its UUID. Its rows tell the manager which memories the Requester uses, and the Requester what GCIDs they have. */
#define VENDOR_UUID 0x10U
#define TARGET_ROWS 0x20U
#define LIST_ROWS 0x10U
#define LIST_ROW_BYTES 16U
#define LIST_FIELDS(X)                                \
    X(LIST_COUNT,               0x00, 32, 16, RO)
#define TARGET_FIELDS(X)                              \
    X(TARGET_SERIAL,            0x00,  0, 64, RO)     \
    X(TARGET_GCID,              0x08,  0, 28, RW)     \
    X(TARGET_VALID,             0x08, 31,  1, RW)

#define REGISTER_CONSTANT(constant, offset, lsb, width, access) \
    constant = FIELD(8 * (offset) + (lsb), width),

enum {
    HEADER_FIELDS(REGISTER_CONSTANT)
    CORE_FIELDS(REGISTER_CONSTANT)
    IFACE_FIELDS(REGISTER_CONSTANT)
    OPCODES_FIELDS(REGISTER_CONSTANT)
    SWITCH_FIELDS(REGISTER_CONSTANT)
    DESTINATIONS_FIELDS(REGISTER_CONSTANT)
    ROUTE_FIELDS(REGISTER_CONSTANT)
    EVENT_FIELDS(REGISTER_CONSTANT)
    PATH_FIELDS(REGISTER_CONSTANT)
    MECHANICAL_FIELDS(REGISTER_CONSTANT)
    LIST_FIELDS(REGISTER_CONSTANT)
    TARGET_FIELDS(REGISTER_CONSTANT)
};

/* clang-format on */

#define THERMAL_EXCEEDED 2U /* in CORE_THERMAL_STATUS */
#define THERMAL_SHUTDOWN 3U
#define SIGNAL_BY_EVENT 4U /* in a signal target: send an Unsolicited Event */

/* The path mask of the manager that EVENT_EVENT_CID names. The others go by role. */
#define EVENT_MANAGER_MASK 4U

/* The fields that come in rows. */

static inline unsigned flitsim_genz_nth_field(unsigned first, unsigned width, unsigned index)
{
    return FIELD(FIELD_LSB(first) + index * width, width);
}

static inline unsigned flitsim_genz_cid_field(unsigned index)
{
    return flitsim_genz_nth_field(CORE_CID0, FIELD_WIDTH(CORE_CID0), index);
}

static inline unsigned flitsim_genz_label_field(unsigned slot)
{
    return flitsim_genz_nth_field(OPCODES_LABELS, 5, slot);
}

/* `targets` is the first field of a register's signal targets. */
static inline unsigned flitsim_genz_signal_field(unsigned targets, unsigned bit)
{
    return flitsim_genz_nth_field(targets, 3, bit);
}

static inline unsigned flitsim_genz_path_field(unsigned path)
{
    return flitsim_genz_nth_field(flitsim_genz_nth_field(EVENT_PATHS, 64, path / 3), 18, path % 3);
}

/* `role` is an enum genz_manager_role. Bit k of the field allows path k. */
static inline unsigned flitsim_genz_path_mask_field(unsigned role)
{
    return flitsim_genz_nth_field(EVENT_PATH_MASKS, 8, role);
}

#endif
