/* What describes a Gen-Z component. Defaults and limits are in the scenario's key tables. */
#ifndef FLITSIM_GENZ_COMPONENT_CONFIG_H
#define FLITSIM_GENZ_COMPONENT_CONFIG_H

#include "genz/wire/packet.h"

#define GENZ_MOST_INTERFACES 256U
#define GENZ_MOST_ROUTES 8U /* in a row of a table */
#define GENZ_MOST_SERVICES 16U

/* Base classes. */
enum genz_class {
    GENZ_CLASS_MEMORY = 2,
    GENZ_CLASS_SWITCH = 5,
    GENZ_CLASS_PROCESSOR = 6,
};

/* In the order of the path masks in the Error and Signal Event structure. */
enum genz_manager_role {
    ROLE_PRIMARY,
    ROLE_FABRIC,
    ROLE_SECONDARY,
    ROLE_ERROR,
    ROLE_MECHANICAL = 7,
    ROLE_COUNT,
};

/* What the hardware is, and what its registers hold after a reset. */
struct genz_component_config {
    enum genz_class class;
    uint64_t serial; /* unique, and not zero */
    uint64_t interface_count;
    uint64_t cid_count; /* 1 to GENZ_MOST_OWN_CIDS */
    bool multi_subnet;
    uint64_t subnet_rows;     /* of its MSDT and MPRTs: above every SID in use */
    uint64_t routes;          /* in each row of its tables: 1 to GENZ_MOST_ROUTES */
    bool has_event_structure; /* the Error and Signal Event structure */
    bool has_mechanical_structure;
    bool in_band; /* it has the Control OpClass, without which it sends no events */

    struct uuid z_uuid; /* nil for the right one */
    struct uuid type_uuid;
    struct uuid fru_uuid;
    struct uuid media_uuid;                       /* nil unless it has media */
    struct uuid services[GENZ_MOST_SERVICES + 1]; /* a manager's role is one more */
    size_t service_count;
    struct uuid vendor_classes[GENZ_VENDOR_CLASSES]; /* by slot; nil in an empty one */
    struct uuid p2p_vendor_class;                    /* or nil; also that of multicast */

    uint64_t akey;       /* that its data requests carry */
    uint64_t akey_mask;  /* of those that it accepts; all ones turns the check off */
    uint64_t data_bytes; /* Max Data */

    uint64_t uert_ps;            /* whole milliseconds */
    uint64_t timeout_ps;         /* LLMUTO; this and the next three are whole microseconds */
    uint64_t slow_timeout_ps;    /* NLMUTO, for block media */
    uint64_t control_timeout_ps; /* ControlTO and ControlDRTO */
    uint64_t screen_timeout_ps;  /* FPST */
    bool screens;                /* it has forward progress screens */

    /* As a Requester. */
    uint64_t tags;            /* up to GENZ_TAGS; 0 if it makes no requests */
    uint64_t retransmissions; /* of one request, other than for an RNR NAK */
    uint64_t rnr_limit;       /* the RNR NAKs at which it gives a request up */
    const uint64_t *targets;  /* the serial numbers of the memories that it uses */
    size_t target_count;

    /* Of a requester with a manager inside. Its data requests may be waiting for a new route, so
     * the last of its Tags is kept for Control requests, and those have a limit of their own. */
    bool houses_manager;
    uint64_t manager_retransmissions;
};

/* The service by which a manager shows its role; nil for a number that is no role. */
struct uuid flitsim_genz_role_uuid(enum genz_manager_role role);

/* Of the vendor-defined structure that lists a requester's memories. */
struct uuid flitsim_genz_targets_uuid(void);

/* Such as "secondary"; NULL for a number that is no role. */
const char *flitsim_genz_role_name(enum genz_manager_role role);

#endif
