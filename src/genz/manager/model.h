/* What a manager knows of the fabric, beyond what the survey shows. All of it came in packets. */
#ifndef FLITSIM_GENZ_MANAGER_MODEL_H
#define FLITSIM_GENZ_MANAGER_MODEL_H

#include "genz/manager/survey.h"

#define WORDS_OF(bytes) ((bytes) / 8)
#define WORD_OF(field) (FIELD_LSB(field) / 64)
#define NO_CID UINT16_MAX
#define SUBNETS (UINT32_C(1) << FIELD_WIDTH(CORE_SID))

/* After so many failures that no lost link explains, a component or a link is done without. */
#define MOST_STRIKES 3U

/* What a table's rows stand for. */
enum table_kind {
    BY_CID, /* the SSDT and the LPRTs */
    BY_SID, /* the MSDT and the MPRTs */
    TABLE_KINDS,
};

/* A table is written in chunks of one packet each. We keep a digest of each chunk, and no copy. */
struct table {
    uint64_t address;  /* 0 if there is none */
    uint64_t *digests; /* NULL while all are zero */
    bool unread;       /* it holds what was written before we came */
};

/* What a component's tables of one kind have in common: their shape, and what we write in them. */
struct table_set {
    struct table own; /* for the packets that the component originates */
    uint32_t rows;
    uint32_t chunks_used; /* beyond them, all are zero */
    uint8_t *inherited;   /* a copy of `own` as we found it */
};

struct cid_list {
    uint16_t cids[GENZ_MOST_OWN_CIDS];
    size_t count;
};

/* An interface. Its node has an edge with the same number. */
struct port {
    uint64_t address;
    uint64_t words[WORD_OF(IFACE_MPRT_ENABLE) + 1]; /* the start of its structure, as last read */
    struct table tables[TABLE_KINDS];
    bool p2p;
    bool live;   /* its link was up when it was last read */
    bool usable; /* we know its peer; the edge is up once routes have been planned with it */
    bool opened; /* we have enabled this end since the link came up */
    uint8_t strikes;

    struct cid_list former; /* of its peer, by the routes that we inherited */

    /* What it last told of its peer. */
    struct {
        uint16_t interface;
        uint16_t class;
        uint16_t cid; /* or NO_CID */
    } found;
};

struct target {
    uint64_t words[WORDS_OF(LIST_ROW_BYTES)];
    uint64_t digest;
};

/* Groups of registers that are written only when they change. */
enum setting {
    SETTING_ENABLE,
    SETTING_RELAY,
    SETTING_LABELS,
    SETTING_MANAGERS,
    SETTING_MANAGERS_VALID,
    SETTING_EVENTS,
    SETTING_COUNT,
};

struct node {
    struct genz_node seen; /* first, for flitsim_genz_node() */
    const struct genz_wishes *wishes;
    struct subnet *subnet;
    struct port *ports;
    bool is_switch;

    /* From its control space. An address is 0 if it lacks the structure. */
    uint64_t core[WORDS_OF(CORE_BYTES)];
    uint64_t opcodes[WORDS_OF(OPCODES_BYTES)];
    uint64_t switch_address;
    uint64_t mechanical_address;
    uint64_t targets_address;
    struct target *targets;
    size_t target_count;
    unsigned roles;  /* a bit for each enum genz_manager_role among its services */
    uint32_t routes; /* in a row */
    struct table_set tables[TABLE_KINDS];
    uint64_t digests[SETTING_COUNT];

    /* How far we have come with it. */
    bool has_cid;          /* in its registers, so that it needs no directed relay */
    bool learned;          /* its structures have been read since it was found, or found again */
    bool named;            /* it has our MGR-UUID, its CIDs and its Deadlines */
    bool checked;          /* its links have been looked at in this sweep */
    bool commissioned;     /* it has been given all that it needs at least once */
    bool inherits;         /* rows for what we have not met yet stay as we found them */
    uint64_t tables_plan;  /* the plan that its tables follow */
    uint64_t settled_plan; /* and that all its other registers do */
    uint8_t strikes;

    /* Its place in the plan. */
    bool routed; /* tables have rows for it */
    struct node *parent;
    uint16_t parent_interface; /* of the parent */
    uint32_t wave;             /* our way to it leads only through earlier waves */
    uint16_t *trunks;          /* its interfaces that lead to switches */
    size_t trunk_count;
    uint16_t *hops; /* of a switch, to each destination */

    struct node *next_walker;
    struct node *next_in_group;
    struct node *next_in_flood;
};

struct subnet {
    struct subnet *next;
    uint16_t sid;
    uint16_t top_cid;    /* the highest in use */
    uint16_t cids_tried; /* in the search for free ones */
    struct node *gate;   /* by which we enter it; NULL if we cannot */
    bool has_switches;   /* that we reach */
    bool reserved[GENZ_CIDS];
    struct node *owners[GENZ_CIDS];
    struct sender *senders[GENZ_CIDS];
};

static inline struct node *flitsim_genz_node(struct genz_node *seen)
{
    return (struct node *)seen;
}

static inline struct node *flitsim_genz_next_node(const struct node *node)
{
    return flitsim_genz_node(node->seen.next);
}

static inline struct node *flitsim_genz_peer_at(const struct node *node, size_t interface)
{
    return flitsim_genz_node(node->seen.edges[interface].peer);
}

/* As last read, or as we are about to write it. */
static inline uint64_t flitsim_genz_noted(const struct node *node, unsigned field)
{
    return flitsim_bits_get(node->core, field);
}

static inline uint64_t flitsim_genz_pointer(const uint64_t *words, unsigned field)
{
    return CONTROL_UNIT_BYTES * flitsim_bits_get(words, field);
}

static inline struct uuid flitsim_genz_uuid_in(const uint64_t *words)
{
    struct uuid uuid;

    flitsim_store_le64(uuid.bytes, words[0]);
    flitsim_store_le64(uuid.bytes + sizeof(words[0]), words[1]);
    return uuid;
}

/* Bit 0 stands for the point-to-point vendor class. */
static inline bool flitsim_genz_has_classes(const struct node *node)
{
    return flitsim_bits_get(node->opcodes, OPCODES_VENDOR_CLASSES) > 1;
}

static inline bool flitsim_genz_has_role(const struct node *node, enum genz_manager_role role)
{
    return node != NULL && (node->roles >> role & 1) != 0;
}

#endif
