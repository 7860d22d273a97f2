/* What the tests of the public interface share. */
#ifndef FLITSIM_TESTS_API_CLIENT_H
#define FLITSIM_TESTS_API_CLIENT_H

#include <flitsim/flitsim.h>

#include "base/common.h"
#include "support/test.h"

#define EXPANDER                                                            \
    "components: {cpu: {kind: host}, mem: {kind: type3, capacity: 4GiB}}\n" \
    "links: {slot: {ends: [cpu, mem]}}\n"                                   \
    "workloads: {app: {agent: cpu, target: mem, pattern: external, outstanding: 4}}\n"

/* The call passes `&error`. */
#define OK(call)                                          \
    do {                                                  \
        flitsim_error *error = NULL;                      \
        enum flitsim_status gave = (call);                \
        check_status(gave, error, FLITSIM_OK, "", #call); \
    } while (0)

#define FAILS(call, status, part)                       \
    do {                                                \
        flitsim_error *error = NULL;                    \
        enum flitsim_status gave = (call);              \
        check_status(gave, error, status, part, #call); \
    } while (0)

#define MISUSED(call, part) FAILS(call, FLITSIM_ERR_USAGE, part)

/* It frees the error. */
void check_status(enum flitsim_status gave, flitsim_error *error, enum flitsim_status wanted,
                  const char *part, const char *call);

flitsim_setup *setup_of(const char *text);

/* It frees the setup. */
flitsim_sim *boot(flitsim_setup *setup);

/* EXPANDER with one setting, or with none if `path` is NULL. */
flitsim_sim *expander(const char *path, const char *value);

flitsim_memory *memory_of(flitsim_sim *sim, const char *workload);
double number(flitsim_sim *sim, const char *path);
uint64_t count(flitsim_sim *sim, const char *path);
uint64_t digest(flitsim_sim *sim);

/* Runs it to its end, and says whether it has passed. */
bool finish(flitsim_sim *sim);

#endif
