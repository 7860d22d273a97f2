/* How far a reset reaches in a switch. */
#include "comply/equipment/power.h"
#include "comply/equipment/switch_station.h"

#define LINES 8U

/* A reset that is to reach one branch, or else all of the subject's. */
struct scope {
    struct branches branches;
    const struct branch *only; /* or NULL */
    uint64_t *fills;           /* of the memories that it is to leave alone; 0 for other branches */
};

static bool is_within(const struct scope *scope, const struct branch *branch)
{
    return scope->only != NULL ? branch == scope->only : branch->is_own;
}

static struct scope prepare(struct station *at, struct branches branches, const struct branch *only)
{
    struct scope scope = { branches, only,
                           flitsim_test_allocate(at, (branches.count + 1) * sizeof(uint64_t)) };

    if (flitsim_pick_branch(at, branches, BRANCH_OWN) == NULL)
        flitsim_test_skip(at, "a device behind a switch");
    FOR_EACH_BRANCH (branch, branches) {
        flitsim_mark_device(branch);
        flitsim_watch(branch->at, SEEN(SEEN_STATE));
        if (!is_within(&scope, branch) && flitsim_branch_is(branch, BRANCH_MEMORY))
            scope.fills[branch - branches.all] = flitsim_fill_memory(branch->at, LINES);
    }
    return scope;
}

static bool has_lost_link(const struct branch *branch)
{
    bool lost = false;

    FOR_EACH_SIGHTING (seen, branch->at)
        lost |= seen->state == LTSSM_DETECT;
    return lost;
}

/* The link of a multi-logical device belongs to no host. */
static void check_the_rest(const struct scope *scope)
{
    FOR_EACH_BRANCH (branch, scope->branches) {
        uint64_t fill = scope->fills[branch - scope->branches.all];

        if ((branch->ld != NO_LD || !is_within(scope, branch)) && has_lost_link(branch))
            flitsim_test_fail(branch->at,
                              flitsim_test_text(branch->at, "the link of %s to stay up",
                                                flitsim_branch_name(branch)),
                              "it goes to Detect");
        if (!is_within(scope, branch))
            flitsim_expect_reset(branch, false);
        if (fill != 0)
            flitsim_expect_memory(branch->at, LINES, fill);
    }
}

static void check_all(const struct scope *scope)
{
    FOR_EACH_BRANCH (branch, scope->branches) {
        if (!is_within(scope, branch))
            continue;
        flitsim_welcome_branch(branch);
        flitsim_expect_reset(branch, true);
    }
    check_the_rest(scope);
}

/* `at` is the station of the switch, or of a branch. */
static void reset_slot(struct station *at, const struct scope *scope, enum reset_kind kind)
{
    flitsim_begin_reset(at, kind, false);
    check_the_rest(scope);
    flitsim_end_reset(at, kind);
    check_all(scope);
}

static void perst(struct station *at)
{
    struct scope scope = prepare(at, flitsim_branches(at), NULL);

    reset_slot(at, &scope, RESET_WARM);
}

static void hot_reset(struct station *at)
{
    struct scope scope = prepare(at, flitsim_branches(at), NULL);

    reset_slot(at, &scope, RESET_HOT);
}

static void upstream_bus_reset(struct station *at)
{
    struct scope scope = prepare(at, flitsim_branches(at), NULL);

    flitsim_test_write(at, AT_DEVICE, BRIDGE_BUS_RESET, 1);
    FOR_EACH_BRANCH (branch, scope.branches)
        if (branch->is_own)
            flitsim_await_branch_link(branch, false);
    check_the_rest(&scope);
    flitsim_test_write(at, AT_DEVICE, BRIDGE_BUS_RESET, 0);
    check_all(&scope);
}

static void reset_branch(struct station *at, struct branches branches, struct branch *chosen)
{
    struct scope scope = prepare(at, branches, chosen);

    reset_slot(chosen->at, &scope, RESET_HOT);
}

static void vppb_bus_reset(struct station *at)
{
    flitsim_try_each_sort(at, 0, "a device behind a switch", reset_branch);
}

#define SETUP "A switch whose devices, in all hosts, have a mark in a register."
#define PASS                                                                                       \
    "Each device and logical device of this host loses its mark, and works again. Those of other " \
    "hosts keep their marks, links and data throughout."

static const struct compliance_test tests[] = {
    { "switch.perst", "CXL 2.0 14.7.2.1", .setup = SETUP,
      .steps = "The host asserts PERST#, which takes the upstream link down, and releases it.",
      .pass = PASS, .flaws = "reset-all-hosts skip-ld-reset", .needs = flitsim_needs_cxl_switch,
      .run = perst },
    { "switch.hot-reset", "CXL 2.0 14.7.2.2", .setup = SETUP,
      .steps = "The host sends a hot reset down the upstream link.", .pass = PASS,
      .flaws = "reset-all-hosts reset-all-lds", .needs = flitsim_needs_cxl_switch,
      .run = hot_reset },
    { "switch.upstream-bus-reset", "CXL 2.0 14.7.2.3.1", .setup = SETUP,
      .steps = "The host sets Secondary Bus Reset in the upstream port, and clears it.",
      .pass = PASS, .flaws = "ignore-bus-reset reset-all-lds", .needs = flitsim_needs_cxl_switch,
      .run = upstream_bus_reset },
    { "switch.vppb-bus-reset", "CXL 2.0 14.7.2.3.3", .setup = SETUP,
      .steps = "The host sets and clears Secondary Bus Reset in the vPPB of a whole device, and in "
               "that of a logical one.",
      .pass = "That device alone loses its mark, and works again. A shared link stays up.",
      .flaws = "ignore-bus-reset skip-ld-reset reset-all-lds", .needs = flitsim_needs_cxl_switch,
      .run = vppb_bus_reset },
};

const struct test_list flitsim_switch_resets_tests = TEST_LIST(tests);
