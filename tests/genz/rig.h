/* Gen-Z fabrics that are built by hand, without a scenario.
 *
 * Add parts and links, change their configurations, and build. Then give the fabric a manager, or
 * configure it from outside. Everything lives in the rig's arena. */
#ifndef FLITSIM_TESTS_GENZ_RIG_H
#define FLITSIM_TESTS_GENZ_RIG_H

#include "genz/endpoint/memory.h"
#include "genz/endpoint/requester.h"
#include "genz/switch/switch.h"
#include "support/test.h"

#define RIG_MOST_PARTS 4200U
#define RIG_MOST_LINKS 8400U
#define RIG_MOST_WINDOWS 8U
#define RIG_WINDOW_BYTES GIB

struct rig_part {
    struct genz_rig *rig;
    const char *name;
    struct genz_component_config config; /* each link adds an interface */
    struct genz_requester_config requester_config;
    struct genz_memory_config memory_config;

    size_t window_count;
    struct genz_window windows[RIG_MOST_WINDOWS];
    struct genz_way ways[RIG_MOST_WINDOWS];
    uint64_t targets[RIG_MOST_WINDOWS];

    /* Once it is built. */
    struct genz_component *component;
    struct genz_requester *requester;
    struct genz_memory *memory;
    struct genz_switch *relay;
};

struct rig_link {
    struct genz_link_config config;
    struct rig_part *ends[2];
    size_t interfaces[2];
    struct genz_link *link; /* once it is built */
};

struct genz_rig {
    struct genz_conventions conventions;
    struct genz_fabric fabric;
    struct genz_event_log log;
    size_t part_count;
    size_t link_count;
    struct rig_part *parts[RIG_MOST_PARTS]; /* by serial number, less one */
    struct rig_link *links[RIG_MOST_LINKS];
    struct sim sim;
};

struct genz_rig *rig_new(void);
void rig_free(struct genz_rig *rig);

/* A processor is a requester, or the component of a manager. A memory's media is ideal. */
struct rig_part *rig_add(struct genz_rig *rig, const char *name, enum genz_class class);
struct rig_link *rig_connect(struct rig_part *a, struct rig_part *b);

/* Gives the requester a window on the memory, and returns its base. */
uint64_t rig_use(struct rig_part *requester, const struct rig_part *memory);

void rig_build(struct genz_rig *rig);

/* Does a manager's work straight in the registers, for one subnet: each part gets its serial number
 * as its CID, a route by each interface that leads closer, and its targets. Events go nowhere. */
void rig_configure(struct genz_rig *rig);

/* One field of the structure at `address` in control space, as a Control Read or Write has it. */
uint64_t rig_peek(const struct rig_part *part, uint64_t address, unsigned field);
void rig_poke(struct rig_part *part, uint64_t address, unsigned field, uint64_t value);

/* The address that a pointer in the Core structure leads to. */
uint64_t rig_structure(const struct rig_part *part, unsigned pointer);
uint64_t rig_interface(const struct rig_part *part, size_t interface);

/* Until no timer is left; or for a time, to its very end. */
void rig_run(struct genz_rig *rig);
void rig_run_for(struct genz_rig *rig, uint64_t span_ps);

/* A load or a store of a line whose bytes all have one value. */
struct rig_access {
    struct access access;
    struct genz_rig *rig;
    uint64_t issued_ps;
    uint64_t done_ps; /* NEVER until then */
};

struct rig_access *rig_prepare(struct rig_part *part, uint64_t address, bool write, uint8_t value);
struct rig_access *rig_load(struct rig_part *part, uint64_t address);
struct rig_access *rig_store(struct rig_part *part, uint64_t address, uint8_t value);

/* Records the packets that pass a component's interfaces in one direction. */
struct rig_sighting {
    uint64_t at_ps;
    uint16_t interface;
    struct genz_fields fields;
};

#define RIG_MOST_SIGHTINGS 1024U

struct rig_tap {
    struct genz_filter filter;
    size_t count;     /* of all; only the first are kept */
    uint64_t to_lose; /* it takes this many more of the packets that it records */
    struct rig_sighting seen[RIG_MOST_SIGHTINGS];
};

struct rig_tap *rig_tap_inbound(struct rig_part *part);
struct rig_tap *rig_tap_outbound(struct rig_part *part);

#endif
