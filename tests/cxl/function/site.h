/* A booted system, and a test that runs in it as the host's software. */
#ifndef FLITSIM_TESTS_CXL_FUNCTION_SITE_H
#define FLITSIM_TESTS_CXL_FUNCTION_SITE_H

#include "support/test.h"

#include "cxl/firmware/commands.h"
#include "scenario/system.h"

/* Of its first link. The functions have no hooks, and the firmware no handlers. */
struct site {
    struct system *system;
    struct firmware *firmware;
    struct function *root;
    struct function *device;
    uint64_t base;                      /* of the device's memory */
    struct function_hooks device_hooks; /* that it had */
};

#define PAIR(host, device, link)                                           \
    "components: {cpu: {kind: host, " host "}, dev: {kind: " device "}}\n" \
    "links: {slot: {ends: [cpu, dev], " link "}}\n"
#define DEVICE(keys) PAIR("", keys, "")

/* Fails unless the body ends, and nothing breaks a rule. */
void run_on_site(const char *scenario, void (*body)(struct site *site));

/* Opens a test whose body has `site`. */
#define SITE_TEST(name, scenario)               \
    static void name##_body(struct site *site); \
    TEST(name)                                  \
    {                                           \
        run_on_site(scenario, name##_body);     \
    }                                           \
    static void name##_body(struct site *site)

static inline uint64_t peek(const struct site *site, enum link_end end, unsigned field)
{
    return flitsim_field_read(site->firmware, end, field);
}

/* Returns when the write has taken effect. */
void poke(const struct site *site, enum link_end end, unsigned field, uint64_t value);

/* A DW at an offset from where a block was found. */
uint32_t dw_at(const struct site *site, enum link_end end, enum reg_block block, unsigned offset);

/* An access to a line, past the caches. A store writes `*byte` all over, and a load sets it. */
enum access_result touch(const struct site *site, uint64_t address, bool write, uint8_t *byte);

/* Takes the link down with a root port's field, and waits until it is back. */
void bounce_link(const struct site *site, unsigned field);

#endif
