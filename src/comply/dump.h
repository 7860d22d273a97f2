/* The config spaces of a real machine, from the output of `lspci -xxxx`. */
#ifndef FLITSIM_COMPLY_DUMP_H
#define FLITSIM_COMPLY_DUMP_H

#include "base/arena.h"
#include "base/error.h"

#define MOST_DUMPED_FUNCTIONS 16384U

struct compliance_test;
struct outcome;

struct dumped_function {
    const char *address; /* as the dump has it */
    uint64_t line;       /* of its title */
    size_t size_bytes;
    uint8_t *bytes; /* of a whole config space */
};

/* Its CXL functions. Each is whole, and there is at least one. */
struct dump {
    struct dumped_function *functions;
    size_t count;
};

/* Reads a file, or standard input for "-". `address` picks one function, unless it is NULL. The
 * arena owns the result. */
enum flitsim_status flitsim_dump_read(const char *path, const char *address, struct arena *arena,
                                      struct dump *out, flitsim_error **err);

/* By its class code, or by any DVSEC of CXL's: one corrupt field does not hide it. */
bool flitsim_is_cxl_function(const struct dumped_function *function);

/* As flitsim_try(). */
enum flitsim_status flitsim_try_dumped(const struct compliance_test *test,
                                       const struct dumped_function *function,
                                       struct outcome *outcome, flitsim_error **err);

#endif
