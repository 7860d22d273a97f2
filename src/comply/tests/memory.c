/* What a memory device does with the host's loads and stores. */
#include "comply/station.h"

#define LINES 256U

static void read_back(struct station *at)
{
    flitsim_expect_memory(at, LINES, flitsim_fill_memory(at, LINES));
}

static const struct compliance_test tests[] = {
    { "transaction.mem-read-back", "CXL 2.0 3.3", .setup = "A device with CXL.mem.",
      .steps = "The host stores random data in 256 lines at once, and loads them.",
      .pass = "Each request is answered, and each load gives what was stored.",
      .flaws = "corrupt-data drop-write drop-response wrong-tag false-poison hang all-ones",
      .needs = flitsim_needs_memory, .run = read_back },
};

const struct test_list flitsim_memory_tests = TEST_LIST(tests);
