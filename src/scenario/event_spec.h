/* An entry of a scenario's `events`. */
#ifndef FLITSIM_SCENARIO_EVENT_SPEC_H
#define FLITSIM_SCENARIO_EVENT_SPEC_H

#include "cxl/firmware/reset_kind.h"
#include "cxl/link/control.h"
#include "cxl/wire/commands.h"
#include "cxl/wire/message.h"
#include "scenario/entry.h"
#include "scenario/genz/spec.h"

/* A new verb is a row here, a table of keys, and an action. Verbs that share a table stand
 * together. */
/* clang-format off */
#define EVENT_VERBS(X)                                                  \
    X(DO_CUT,     "cut",     flitsim_cut_keys,     flitsim_do_cut)      \
    X(DO_RESTORE, "restore", flitsim_cut_keys,     flitsim_do_restore)  \
    X(DO_RETRAIN, "retrain", flitsim_retrain_keys, flitsim_do_retrain)  \
    X(DO_DEGRADE, "degrade", flitsim_degrade_keys, flitsim_do_degrade)  \
    X(DO_CORRUPT, "corrupt", flitsim_corrupt_keys, flitsim_do_corrupt)  \
    X(DO_REKEY,   "rekey",   flitsim_rekey_keys,   flitsim_do_rekey)    \
    X(DO_RESET,   "reset",   flitsim_reset_keys,   flitsim_do_reset)    \
    X(DO_POWER_LOSS, "power-loss", flitsim_power_loss_keys, flitsim_do_power_loss) \
    X(DO_BIND,    "bind",    flitsim_bind_keys,    flitsim_do_bind)     \
    X(DO_UNBIND,  "unbind",  flitsim_unbind_keys,  flitsim_do_unbind)   \
    X(DO_POISON,  "poison",  flitsim_poison_keys,  flitsim_do_poison)   \
    X(DO_ERROR,   "error",   flitsim_error_keys,   flitsim_do_error)    \
    X(DO_VIRAL,   "viral",   flitsim_viral_keys,   flitsim_do_viral)    \
    X(DO_COMPUTE, "compute", flitsim_compute_keys, flitsim_do_compute)  \
    X(DO_REMAP,   "remap",   flitsim_remap_keys,   flitsim_do_remap)    \
    X(DO_REMOVE,  "remove",  flitsim_remove_keys,  flitsim_do_remove)   \
    X(DO_INSERT,  "insert",  flitsim_remove_keys,  flitsim_do_insert)   \
    X(DO_KILL,    "kill",    flitsim_kill_keys,    flitsim_do_kill)     \
    X(DO_REVIVE,  "revive",  flitsim_kill_keys,    flitsim_do_revive)   \
    X(DO_RAISE,   "raise",   flitsim_raise_keys,   flitsim_do_raise)    \
    X(DO_ANSWER,  "answer",  flitsim_answer_keys,  flitsim_do_answer)   \
    X(DO_SPOIL,   "spoil",   flitsim_spoil_keys,   flitsim_do_spoil)    \
    X(DO_LOSE,    "lose",    flitsim_lose_keys,    flitsim_do_lose)     \
    X(DO_SEND,    "send",    flitsim_send_keys,    flitsim_do_send)

#define VERB_CONSTANT(verb, name, keys, action) verb,
enum event_verb { EVENT_VERBS(VERB_CONSTANT) DO_COUNT };
/* clang-format on */

/* As a scenario writes it, such as "cut". NULL after the last. */
const char *flitsim_event_verb_name(size_t verb);

/* Of a verb for a CXL or PCIe link. */
struct link_event_spec {
    uint64_t lanes; /* these two are 0 if they stay as they are */
    uint64_t transfers_per_s;
    enum link_fault fault;
    enum direction direction;
    uint64_t count;
};

enum error_severity {
    ERROR_CORRECTABLE,
    ERROR_UNCORRECTABLE,
    ERROR_FATAL,
};

/* Of a verb for a CXL or PCIe device, for memory, or for a page table. */
struct device_event_spec {
    enum reset_kind reset;
    bool warning;
    bool clear;
    uint64_t duration_ps;
    uint64_t budget_ps;
    uint64_t energy_nj; /* 0 for no limit */

    enum error_severity severity;
    const struct buffer_spec *buffer; /* or NULL */
    uint64_t address;                 /* of a line in that, or else in the part's memory */

    enum near_operation operation;
    uint64_t value;
    const struct buffer_spec *to; /* or NULL */

    size_t workload; /* in `workloads` */
};

/* Of `bind` and `unbind`. */
struct binding_spec {
    const char *name;      /* of what moves */
    const size_t *devices; /* in `components` */
    size_t *slots;         /* that `bind` puts each in */
    size_t count;
};

/* Something that is done to the system from outside. */
struct event_spec {
    struct entry entry;
    enum event_verb verb;
    bool at_boot;    /* at power-on, in place of `at_ps` */
    uint64_t at_ps;  /* NEVER if it is done only on demand */
    uint64_t repeat; /* how often in all */
    uint64_t every_ps;
    size_t part; /* in `components`, if the verb has one */
    size_t link; /* in `links` or `genz_links`, likewise */
    bool link_is_genz;
    struct link_event_spec on_link;
    struct device_event_spec on_device;
    struct binding_spec binding;
    struct genz_event_spec genz;
};

#endif
