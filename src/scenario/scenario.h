/* A scenario, read and checked: groups are expanded, defaults filled in and names resolved.
 * Whatever it describes can be built. */
#ifndef FLITSIM_SCENARIO_SCENARIO_H
#define FLITSIM_SCENARIO_SCENARIO_H

#include "base/arena.h"
#include "base/error.h"
#include "cxl/device/config.h"
#include "cxl/flaws/flaws.h"
#include "cxl/host/config.h"
#include "cxl/io/config.h"
#include "cxl/link/config.h"
#include "scenario/entry.h"
#include "scenario/event_spec.h"
#include "scenario/flaws.h"
#include "scenario/genz/spec.h"
#include "sim/decoder.h"
#include "workload/config.h"
#include "workload/script.h"

#define MOST_COHERENT_MISSES 4096U /* CQID, the tag of a CXL.cache request, has 12 bits */
#define MOST_ATS_PAGE_BYTES (2 * MIB)

enum component_kind {
    COMPONENT_HOST,
    COMPONENT_TYPE3,
    COMPONENT_TYPE1,
    COMPONENT_TYPE2,
    COMPONENT_PCIE,
    COMPONENT_GENZ_REQUESTER,
    COMPONENT_GENZ_MEMORY,
    COMPONENT_GENZ_SWITCH,
    COMPONENT_GENZ_MANAGER,
};

static inline bool flitsim_is_genz(enum component_kind kind)
{
    return kind >= COMPONENT_GENZ_REQUESTER;
}

static inline bool flitsim_is_device(enum component_kind kind)
{
    return kind != COMPONENT_HOST && !flitsim_is_genz(kind);
}

static inline bool flitsim_has_cxl_cache(enum component_kind kind)
{
    return kind == COMPONENT_TYPE1 || kind == COMPONENT_TYPE2;
}

/* As a scenario writes it, such as "genz-memory". NULL after the last. */
const char *flitsim_component_kind_name(size_t kind);

struct image_spec {
    const char *path; /* or NULL */
    struct location at;
};

struct component_spec {
    struct entry entry;
    enum component_kind kind;
    const struct flaw **flaws;
    size_t flaw_count;

    /* Of a host. */
    struct host_config host;
    struct home_config home;
    uint64_t cores;
    size_t domain; /* the first of the hosts that socket links join it with, or itself */

    /* Of a host or a Gen-Z requester. */
    struct core_config core;

    /* Of all that can be an agent. Each core of a host has such a cache. */
    struct cache_config cache;
    bool random_choices; /* among the legal ones of the coherence tables */

    /* Of a host, and of any CXL or PCIe device. */
    struct abilities abilities;
    struct io_config io;
    uint64_t flush_power_mw;

    /* Of a Type 1 or Type 2 device. A PCIe device has only the latency. */
    struct accelerator_config accelerator;
    unsigned trust_level; /* that its host gives it: 0 to 2, as the security policy has it */

    /* Of a Type 3 device. */
    struct type3_config type3;
    struct image_spec image;

    /* Of any CXL or PCIe device. */
    size_t link; /* NO_INDEX if it is not plugged in */

    struct genz_spec genz;
};

struct link_spec {
    struct entry entry;
    size_t host; /* in `components` */
    size_t device;
    struct link_config config;
};

/* The hosts of a domain are each linked to each. */
struct socket_link_spec {
    struct entry entry;
    size_t hosts[2]; /* in `components` */
    struct socket_link_config config;
};

/* Memory that a host or a Gen-Z requester can address: its own, an interleave set, or a plugged-in
 * device that is in no set. The first and the last have the name of their component. */
struct region_spec {
    struct entry entry;
    size_t host; /* in `components`; NO_INDEX for Gen-Z memories, which any requester may use */
    size_t devices[MOST_DECODER_WAYS]; /* in `components`, in the order of the interleave */
    size_t ways;                       /* 0 for the host's own memory */
    uint64_t granularity_bytes;
    uint64_t size_bytes;
};

/* Memory that workloads share. It takes whole pages of BIAS_PAGE_BYTES from its region. */
struct buffer_spec {
    struct entry entry;
    size_t region;
    uint64_t size_bytes;
};

static inline uint64_t flitsim_buffer_span_bytes(const struct buffer_spec *buffer)
{
    return round_up(buffer->size_bytes, BIAS_PAGE_BYTES);
}

struct share_spec {
    size_t region;
    double weight; /* above 0; the weights of a target add up to 1 */
};

struct target_spec {
    struct share_spec *shares;
    size_t share_count;               /* 0 for a baseline that was not asked for */
    const struct buffer_spec *buffer; /* or NULL; its region is then the only share */
    struct location at;
};

enum choice {
    CHOICE_DEFAULT,
    CHOICE_NO,
    CHOICE_YES,
};

struct trace_spec {
    const char *path;   /* NULL for a pattern; "-" for standard input; else fit to open */
    const char *format; /* NULL to go by the content */
    uint64_t clock_hz;  /* 0 for the format's default */
    struct location at;
};

/* How the accesses of a workload cross a link. */
enum path {
    PATH_AUTO, /* by CXL.cache or CXL.mem; no workload that must use CXL.io keeps this */
    PATH_IO,
};

struct workload_spec {
    struct entry entry;
    size_t agent; /* in `components` */
    size_t core;  /* of a host */
    /* It goes through a coherent cache and the Home agent, even if it is not `cached`: the agent
     * is a device or a named core, or it runs a script, chooses a request or is `ordered`, or its
     * target or baseline has a buffer, a Type 2 device or another socket's memory. On CXL.io, that
     * cache is at the far end of the link. A domain has at most MOST_CACHES of them. */
    bool coherent;
    enum path path;
    bool ats;
    double io_only_share;     /* of its pages, with `ats` */
    struct uuid vendor_class; /* of a Gen-Z requester's accesses; or nil */
    struct target_spec target;
    struct target_spec baseline;
    uint64_t page_bytes; /* a power of two */
    enum choice cached;
    struct pattern_config pattern;
    struct trace_spec trace;
    struct script script;
    struct request_config requests;
    struct schedule_config schedule;
};

/* Whether others may use its addresses, or a script names them. */
static inline bool flitsim_shares_memory(const struct workload_spec *workload)
{
    return workload->target.buffer != NULL || workload->baseline.buffer != NULL ||
           workload->script.step_count > 0;
}

enum comparison {
    COMPARE_LESS,
    COMPARE_LESS_EQUAL,
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_GREATER_EQUAL,
    COMPARE_GREATER,
};

/* PATH OP VALUE. */
struct expectation {
    const char *text; /* as it was written */
    struct location at;
    const char *path;
    enum comparison comparison;
    const char *value; /* a number, a word or a path */
    bool is_number;
    double number;
};

/* Entries are in file order. */
struct scenario {
    struct arena arena;      /* owns all that it points to */
    const char *description; /* or NULL */
    uint64_t seed;
    uint64_t until_ps; /* or UNLIMITED */

    struct component_spec *components;
    size_t component_count;
    struct link_spec *links;
    size_t link_count;
    struct socket_link_spec *socket_links;
    size_t socket_link_count;
    struct genz_link_spec *genz_links;
    size_t genz_link_count;
    struct buffer_spec *buffers;
    size_t buffer_count;
    struct region_spec *regions;
    size_t region_count;
    struct workload_spec *workloads;
    size_t workload_count;
    struct event_spec *events;
    size_t event_count;
    struct expectation *expectations;
    size_t expectation_count;

    bool has_genz; /* some component is of Gen-Z */
    struct genz_conventions genz_conventions;
};

/* The host that a CXL device is plugged into. Any other component stands for itself. */
static inline size_t flitsim_host_of(const struct scenario *scenario, size_t component)
{
    const struct component_spec *spec = &scenario->components[component];

    return spec->link == NO_INDEX ? component : scenario->links[spec->link].host;
}

/* The protocols that both ends of a device's link have. */
static inline unsigned flitsim_shared_protocols(const struct scenario *scenario, size_t device)
{
    const struct abilities *ends = scenario->links[scenario->components[device].link].config.ends;

    return ends[0].protocols & ends[1].protocols;
}

static inline bool flitsim_is_genz_region(const struct scenario *scenario,
                                          const struct region_spec *region)
{
    return region->host == NO_INDEX || flitsim_is_genz(scenario->components[region->host].kind);
}

/* The first point-to-point link between two Gen-Z components, in `genz_links`; or NO_INDEX. Their
 * accesses take it, even if the explicit fabric joins them too. */
size_t flitsim_p2p_link(const struct scenario *scenario, size_t requester, size_t memory);

/* Where a scenario comes from, and what the command line changes in it. */
struct scenario_source {
    /* The file; "-" is standard input. With `text` it only names the scenario in messages. */
    const char *path;
    const char *text; /* or NULL to read `path` */

    const char *trace;           /* replaces the source of the only workload; or NULL */
    const char *const *settings; /* PATH=VALUE, applied in order after that */
    size_t setting_count;
    const uint64_t *seed; /* replaces the scenario's; or NULL */
};

/* On success the caller frees *out. Nothing in it points into `source`. */
enum flitsim_status flitsim_scenario_load(const struct scenario_source *source,
                                          struct scenario **out, flitsim_error **err);

/* Accepts NULL. */
void flitsim_scenario_free(struct scenario *scenario);

#endif
