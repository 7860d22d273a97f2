/* The parts of a recording. */
#ifndef FLITSIM_OBSERVE_RECORDING_INTERNAL_H
#define FLITSIM_OBSERVE_RECORDING_INTERNAL_H

#include "observe/journal/story.h"
#include "observe/marks.h"
#include "observe/recording.h"
#include "observe/recording/series.h"
#include "report/json.h"

/* A group of workloads, or a single one. */
struct subject {
    const char *name;
    bool is_group;
    size_t *members;
    size_t member_count;
    struct sampler *sampler; /* NULL for a member of a group, which has the group's */
};

#define MOST_SUBJECTS 32U

/* What only its packets tell of one direction of a Gen-Z link, in bytes. */
struct genz_fill {
    uint64_t data;
    uint64_t control;
    uint64_t replays;
};

struct recording {
    struct watcher watcher;
    struct arena arena;
    struct system *system;

    struct subject subjects[MOST_SUBJECTS];
    size_t subject_count;
    uint64_t omitted_subjects;
    struct sampler **samplers; /* by workload; NULL if its subject is omitted */

    struct journal journal;
    struct marks marks;
    struct series series;

    struct wire_listener genz_listener;
    struct genz_fill (*genz_fills)[DIRECTION_COUNT];
    struct epoch_log **epoch_logs; /* by component; NULL until it has sent an RNR NAK */
    size_t epoch_log_count;
    uint64_t *asked_ps; /* by component: when it last got a packet */
};

/* What the limits on size leave out of the JSON. */
struct omissions {
    uint64_t links;
    uint64_t queues;
    uint64_t samples;
};

static inline void flitsim_json_time(struct json_node parent, const char *key,
                                     const struct system *system, uint64_t clock_ps)
{
    flitsim_json_ns(parent, key, (double)flitsim_system_time_ps(system, clock_ps));
}

/* Functions that make something give false or NULL when memory has run out. */

/* series_json.c */

void flitsim_write_series(struct json_node root, const struct recording *recording,
                          struct omissions *omitted);

/* samples.c */

#define SLOWEST_SAMPLES 6U
#define FAILED_SAMPLES 2U
#define EVEN_SAMPLES 8U

#define STEP_PACKETS 2U

/* One of a sample's packets, which it has copied. */
struct packet_copy {
    uint64_t place; /* that it had in the journal; or NO_PACKET */
    size_t offset;  /* in the sample's `bytes` */
};

struct told_story {
    struct story story;
    struct packet_copy packets[MOST_STORY_STEPS][STEP_PACKETS];
    struct text bytes; /* of struct kept_packets */
};

struct sample {
    size_t workload;
    uint64_t number; /* among the accesses of its subject, from 1, as they ended */
    uint64_t issued_ps;
    uint64_t latency_ps;
    enum operation operation;
    enum access_result result;
    struct journey journey;
    struct told_story told;
};

struct sampler {
    uint64_t seen;
    uint64_t stride;   /* of the even samples: a power of two */
    uint64_t worth_ps; /* the least latency that is among the slowest */

    /* They point into `room`, and those past their count are spare. */
    struct sample *slowest[SLOWEST_SAMPLES]; /* the very slowest first */
    struct sample *failed[FAILED_SAMPLES];
    struct sample *even[EVEN_SAMPLES];
    size_t slowest_count;
    size_t failed_count;
    size_t even_count;
    struct sample room[SLOWEST_SAMPLES + FAILED_SAMPLES + EVEN_SAMPLES];
};

struct sampler *flitsim_sampler_new(struct arena *arena);
void flitsim_sampler_offer(struct sampler *sampler, const struct journal *journal, size_t workload,
                           const struct ended_access *ended);

/* Those of its story. If memory runs out, its `bytes` have failed. */
void flitsim_copy_packets(struct told_story *told, const struct journal *journal);

/* stories.c */

void flitsim_write_stories(struct json_node root, const struct recording *recording,
                           struct omissions *omitted);

/* latency.c */

void flitsim_write_latencies(struct json_node root, const struct recording *recording);

/* topology.c */

void flitsim_write_topology(struct json_node root, const struct recording *recording);

/* genz.c */

bool flitsim_genz_recording_attach(struct recording *recording);
bool flitsim_genz_recording_finish(struct recording *recording);
void flitsim_write_epochs(struct json_node root, const struct recording *recording);

#endif
