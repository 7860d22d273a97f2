/* Drives a media as its owner would, and checks the contract of media/media.h on every request. */
#ifndef FLITSIM_TESTS_MEDIA_RIG_H
#define FLITSIM_TESTS_MEDIA_RIG_H

#include "base/random.h"
#include "media/media.h"

#define RIG_ACCESSES 1024U

struct access {
    struct media_request request;
    struct timer timer;
    struct rig *rig;
    uint64_t submitted_ps;
    uint64_t done_ps; /* NEVER until the media says */
};

/* A closed loop. */
struct traffic {
    uint64_t requests;
    uint64_t outstanding;
    uint64_t read_percent;
    uint64_t stride_bytes; /* 0 for random */
    uint64_t footprint_bytes;
    uint64_t pause_ps; /* the most that passes between an answer and the next request */
};

struct rig {
    struct sim sim;
    struct media *media;
    struct random random;
    struct traffic traffic;
    uint64_t submitted, done;
    uint64_t last_done_ps[2]; /* of a read, and of a write */
    uint64_t read_count, read_sum_ps, read_max_ps;
    struct access accesses[RIG_ACCESSES];
};

struct media_config rig_preset(const char *name);
struct rig *rig_new(const struct media_config *config);
void rig_free(struct rig *rig);

/* Runs until `at_ps`, and submits a request then. */
const struct access *rig_read(struct rig *rig, uint64_t at_ps, uint64_t address);
const struct access *rig_write(struct rig *rig, uint64_t at_ps, uint64_t address);

/* Runs until the media is quiet, by when every request must be done. */
void rig_finish(struct rig *rig);

/* Runs traffic on a new rig until it is quiet, and gives its GB/s. */
double rig_run(struct rig *rig, struct traffic traffic);

/* The GB/s of 256 requests outstanding within 1 GiB. */
double rig_saturate(const struct media_config *config, uint64_t stride_bytes,
                    uint64_t read_percent);

struct media_stats rig_stats(const struct rig *rig);
uint64_t rig_counter(const struct rig *rig, const char *name);

#endif
