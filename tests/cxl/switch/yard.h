/* A booted system without its workloads and later events, whose clock the test runs. Those entries
 * of the scenario only say which host has a slot for which device. */
#ifndef FLITSIM_TESTS_CXL_SWITCH_YARD_H
#define FLITSIM_TESTS_CXL_SWITCH_YARD_H

#include "support/test.h"

#include "scenario/system.h"

/* Fails unless the scenario loads. There is one at a time. */
struct system *yard_boot(const char *scenario);

/* Fails if anything has broken a rule. */
void yard_free(struct system *system);

/* Runs until no timer is set, which must come to pass. */
void yard_settle(struct system *system);
void yard_run_for(struct system *system, uint64_t span_ps);

/* Each of these fails unless there is one of that name. */
struct component *part_named(struct system *system, const char *name);
struct link *link_named(struct system *system, const char *name);
struct slot *slot_of(struct system *system, const char *device, const char *host);

/* Both go past the caches, and return when all is at rest. A store writes its word to the start of
 * the line, and zeros to the rest. */
enum access_result yard_store(const struct slot *slot, uint64_t offset, uint64_t word);
enum access_result yard_load(const struct slot *slot, uint64_t offset, uint64_t *word);

/* Fails unless the load is good. */
uint64_t word_at(const struct slot *slot, uint64_t offset);

#endif
