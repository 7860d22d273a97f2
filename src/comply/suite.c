#include "comply/suite.h"

#include <string.h>

/* One for each file of tests/, in the order of the areas. */
#define TEST_LISTS(X)    \
    /* transaction */    \
    X(streaming)         \
    X(opcodes)           \
    X(producer)          \
    X(access_rights)     \
    X(engine_controls)   \
    X(memory_traffic)    \
    /* link */           \
    X(link_retry)        \
    X(link_credits)      \
    /* arbmux */         \
    X(arbmux_active)     \
    X(arbmux_sleep)      \
    X(arbmux_errors)     \
    /* phy */            \
    X(phy_ids)           \
    X(phy_stream)        \
    X(phy_training)      \
    /* registers */      \
    X(config_space)      \
    X(mapped_registers)  \
    X(register_writes)   \
    /* reset */          \
    X(resets)            \
    X(write_backs)       \
    X(gpf)               \
    X(flr_during_test)   \
    /* ras */            \
    X(ras_aer)           \
    X(ras_poison)        \
    X(ras_traffic)       \
    X(ras_viral)         \
    /* switch */         \
    X(switch_management) \
    X(switch_routing)    \
    X(switch_resets)     \
    X(switch_hot_plug)   \
    /* security */       \
    X(ide_traffic)       \
    X(ide_errors)        \
    X(trust)             \
    X(data_at_rest)      \
    /* genz */           \
    X(genz_identifiers)  \
    X(genz_responders)   \
    X(genz_requesters)   \
    X(genz_events)

#define DECLARE(name) extern const struct test_list flitsim_##name##_tests;
TEST_LISTS(DECLARE)

#define POINT_TO(name) &flitsim_##name##_tests,
static const struct test_list *const lists[] = { TEST_LISTS(POINT_TO) };

const char *flitsim_test_area(size_t index)
{
    static const char *const areas[] = { "transaction", "link", "arbmux", "phy",      "registers",
                                         "reset",       "ras",  "switch", "security", "genz" };

    return index < COUNT_OF(areas) ? areas[index] : NULL;
}

const struct compliance_test *flitsim_test(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(lists); index -= lists[i++]->count)
        if (index < lists[i]->count)
            return &lists[i]->tests[index];
    return NULL;
}

const char *flitsim_test_id(size_t index)
{
    return flitsim_test(index) != NULL ? flitsim_test(index)->id : NULL;
}

const char *flitsim_area_of(const struct compliance_test *test)
{
    size_t index = 0;

    while (strncmp(flitsim_test_area(index), test->id, strcspn(test->id, ".")) != 0)
        index++;
    return flitsim_test_area(index);
}
