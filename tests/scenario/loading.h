/* Loads scenarios from text, for the tests of this folder. */
#ifndef FLITSIM_TESTS_SCENARIO_LOADING_H
#define FLITSIM_TESTS_SCENARIO_LOADING_H

#include "support/test.h"

#include "scenario/scenario.h"

#define MOST_SETTINGS 4

/* Lines 1 and 2: a host with a device. */
#define SYSTEM                                              \
    "components: {cpu: {kind: host}, mem: {kind: type3}}\n" \
    "links: {slot: {ends: [cpu, mem]}}\n"

/* The same with the workload `w`, whose further keys start line 4. */
#define WORKLOAD(keys) SYSTEM "workloads: {w: {agent: cpu, target: mem,\n" keys "}}\n"

struct input {
    const char *text; /* its file is named s.yaml */
    const char *settings[MOST_SETTINGS];
    const char *trace;
};

/* An input that must be refused. */
struct refusal {
    const char *text;
    const char *at; /* line:column; or, for an error in the last setting, NULL */
    const char *says;
    const char *settings[MOST_SETTINGS];
};

/* The same, where a ^ in the text marks the place of the error. */
struct mistake {
    const char *text;
    const char *says;
};

/* Rows leave out the settings where they have none. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* Fails the test unless the scenario loads. It lasts until the next load. */
const struct scenario *load_source(const struct scenario_source *source);
const struct scenario *load_input(struct input input);

#define LOAD(...) load_input((struct input){ .text = __VA_ARGS__ })

/* Fails the test unless the error is at exactly `location`, says that much, and has a remedy. */
void check_refused(const struct scenario_source *source, const char *location, const char *says);
void check_refusals(const struct refusal *refusals, size_t count);
void check_mistakes(const struct mistake *mistakes, size_t count);

/* The group teardown. */
int unload(void **state);

#endif
