/* Devices that a fabric manager takes from a host, and gives to one. */
#include "comply/equipment/host_side.h"
#include "comply/equipment/switch_station.h"

#define LOADERS 16U

/* The FM API */

/* Offers the vPPB of a branch any port and LD. */
static uint16_t ask_to_bind(struct station *at, const struct branch *place, uint8_t port,
                            uint16_t ld)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_BIND, BIND_BYTES);
    flitsim_payload_set(message.payload, BINDING_VCS, place->vcs);
    flitsim_payload_set(message.payload, BINDING_VPPB, place->vppb);
    flitsim_payload_set(message.payload, BIND_PORT, port);
    flitsim_payload_set(message.payload, BIND_LD, ld);
    return flitsim_fm_ask(at, &message);
}

static void start_unbinding(struct station *at, const struct branch *branch,
                            enum unbind_option option)
{
    struct fm_message message;

    flitsim_fm_begin(&message, FM_REQUEST, FM_UNBIND, UNBIND_BYTES);
    flitsim_payload_set(message.payload, BINDING_VCS, branch->vcs);
    flitsim_payload_set(message.payload, BINDING_VPPB, branch->vppb);
    flitsim_payload_set(message.payload, UNBIND_OPTION, option);
    flitsim_expect_value(at, "the return code of Unbind vPPB", flitsim_fm_ask(at, &message),
                         RETURN_STARTED);
}

static uint64_t status_of(struct station *at, const struct branch *branch)
{
    struct fm_message message;
    const uint8_t *vcs = flitsim_fm_entry(at, &message, FM_GET_VCS_INFO, branch->vcs);

    return flitsim_payload_get(vcs + VCS_INFO_BYTES + (size_t)branch->vppb * VPPB_INFO_BYTES,
                               VPPB_STATUS);
}

static void await_status(struct station *at, const struct branch *branch,
                         enum fm_binding_status status)
{
    for (uint64_t span_ps = US; status_of(at, branch) != status; span_ps *= 2) {
        if (span_ps > SWITCH_PATIENCE_PS)
            flitsim_test_fail(at,
                              flitsim_test_text(at, "vPPB %u to become %s", branch->vppb,
                                                status == VPPB_UNBOUND ? "unbound" : "bound"),
                              "a time-out, with status %u", (unsigned)status_of(at, branch));
        flitsim_test_sleep(at, span_ps);
    }
}

static void bind(struct station *at, const struct branch *place, const struct branch *device)
{
    flitsim_expect_value(at, "the return code of Bind vPPB",
                         ask_to_bind(at, place, device->port, device->ld), RETURN_STARTED);
    await_status(at, place, device->ld == NO_LD ? VPPB_BOUND_TO_PORT : VPPB_BOUND_TO_LD);
}

static void expect_empty(struct station *at, const struct branch *branch)
{
    await_status(at, branch, VPPB_UNBOUND);
    flitsim_await_branch_link(branch, false);
    flitsim_expect_field(branch->at, AT_PORT, PCIE_PRESENT, false);
    if (!branch->at->firmware->restricted) /* or that bit was in an RCRB, which has gone */
        flitsim_expect_field(branch->at, AT_PORT, PCIE_LINK_ACTIVE, false);
}

static void unbind(struct station *at, const struct branch *branch)
{
    start_unbinding(at, branch, UNBIND_BY_SURPRISE);
    expect_empty(at, branch);
}

static void mark_all(struct branches branches)
{
    FOR_EACH_BRANCH (branch, branches)
        if (branch->at->firmware->configured)
            flitsim_mark_device(branch);
}

static void expect_others_alone(struct branches branches, const struct branch *chosen)
{
    FOR_EACH_BRANCH (branch, branches)
        if (branch != chosen)
            flitsim_expect_reset(branch, false);
}

/* Tests. Each gives the device back. */

/* The test polls for the button, or the host's own driver would give the device up. */
static void remove_in_order(struct station *at, struct branches branches, struct branch *chosen)
{
    struct station *below = chosen->at;

    mark_all(branches);
    flitsim_test_write(below, AT_PORT, PCIE_WATCH_BUTTON, 0);
    start_unbinding(at, chosen, UNBIND_MANAGED);
    flitsim_await_field(below, AT_PORT, PCIE_BUTTON_PRESSED, 1, SWITCH_PATIENCE_PS);
    flitsim_test_write(below, AT_PORT, PCIE_BUTTON_PRESSED, 1);
    flitsim_test_sleep(at, flitsim_random_below(at->random, 100 * US));
    flitsim_expect_value(at, "the vPPB's status before the host agrees", status_of(at, chosen),
                         VPPB_CHANGING);
    flitsim_expect_reset(chosen, false);
    flitsim_firmware_eject(below->firmware);
    expect_empty(at, chosen);
    expect_others_alone(branches, chosen);
    bind(at, chosen, chosen);
    flitsim_welcome_branch(chosen);
}

static void managed_removal(struct station *at)
{
    flitsim_try_each_sort(at, BRANCH_MOVABLE, "a CXL 2.0 or PCIe device behind a switch",
                          remove_in_order);
}

static void add(struct station *at, struct branches branches, struct branch *chosen)
{
    unbind(at, chosen);
    mark_all(branches);
    bind(at, chosen, chosen);
    flitsim_welcome_branch(chosen);
    flitsim_expect_field(chosen->at, AT_PORT, PCIE_PRESENT, true);
    expect_others_alone(branches, chosen);
}

static void hot_add(struct station *at)
{
    flitsim_try_each_sort(at, BRANCH_MOVABLE, "a CXL 2.0 or PCIe device behind a switch", add);
}

struct loaders {
    size_t started;
    size_t running;
    bool is_gone;
    struct beacon over;
};

static void load_until_gone(struct station *at, void *context)
{
    struct loaders *loaders = context;
    uint64_t address = flitsim_subject_line(at, loaders->started++);
    uint8_t data[LINE_BYTES];

    for (bool was_gone = false; flitsim_test_load(at, address, data) == ACCESS_DONE;
         was_gone = loaders->is_gone)
        if (was_gone)
            flitsim_test_fail(at, "a load of memory that is unbound to fail", "data");
    if (--loaders->running == 0)
        flitsim_beacon_light(&loaders->over);
}

static void remove_in_use(struct station *at, struct branches branches, struct branch *chosen)
{
    struct loaders loaders = { .running = LOADERS };

    mark_all(branches);
    for (size_t i = 0; i < LOADERS; i++) {
        flitsim_start_thread(chosen->at, load_until_gone, &loaders);
        flitsim_test_sleep(at, flitsim_random_below(at->random, 100 * NS));
    }
    unbind(at, chosen);
    loaders.is_gone = true;
    if (loaders.running > 0)
        (void)flitsim_task_wait(at->task, &loaders.over, NEVER);
    expect_others_alone(branches, chosen);
    bind(at, chosen, chosen);
    flitsim_welcome_branch(chosen);
}

static void surprise_removal(struct station *at)
{
    flitsim_try_each_sort(at, BRANCH_MOVABLE | BRANCH_MEMORY,
                          "CXL 2.0 Type 3 memory behind a switch", remove_in_use);
}

static void expect_device_in(const struct branch *place, const struct branch *device,
                             uint64_t serial)
{
    flitsim_await_branch_link(place, true);
    place->at->firmware->result = IO_DONE;
    flitsim_find_capabilities(place->at->firmware, AT_DEVICE);
    flitsim_expect_value(place->at,
                         flitsim_test_text(place->at,
                                           "the serial number that %s shows its new host",
                                           flitsim_branch_name(device)),
                         flitsim_test_read(place->at, AT_DEVICE, SERIAL_NUMBER), serial);
    flitsim_expect_reset(place, true);
}

static void swap(struct station *at, struct branches branches, struct branch *chosen)
{
    unsigned sort = chosen->ld == NO_LD ? BRANCH_WHOLE : BRANCH_LOGICAL;
    unsigned traits = BRANCH_FOREIGN | BRANCH_MOVABLE | BRANCH_MEMORY;
    struct branch *other = flitsim_pick_branch(at, branches, traits | sort);
    struct branch *pair[2] = { chosen,
                               other != NULL ? other : flitsim_pick_branch(at, branches, traits) };
    uint64_t serials[2];

    if (pair[1] == NULL)
        flitsim_test_skip(at, "CXL 2.0 Type 3 memory in two virtual switches");
    mark_all(branches);
    for (size_t i = 0; i < 2; i++)
        serials[i] = flitsim_test_read(pair[i]->at, AT_DEVICE, SERIAL_NUMBER);
    unbind(at, pair[0]);
    flitsim_expect_value(at, "the return code of Bind vPPB for what another host has",
                         ask_to_bind(at, pair[0], pair[1]->port, pair[1]->ld),
                         RETURN_INVALID_INPUT);
    unbind(at, pair[1]);
    for (size_t i = 0; i < 2; i++) {
        bind(at, pair[i], pair[1 - i]);
        expect_device_in(pair[i], pair[1 - i], serials[1 - i]);
    }
    for (size_t i = 0; i < 2; i++)
        unbind(at, pair[i]);
    for (size_t i = 0; i < 2; i++) {
        bind(at, pair[i], pair[i]);
        flitsim_welcome_branch(pair[i]);
    }
}

static void rebinding(struct station *at)
{
    flitsim_try_each_sort(at, BRANCH_MOVABLE | BRANCH_MEMORY,
                          "CXL 2.0 Type 3 memory in two virtual switches", swap);
}

/* The first link to a CXL 1.1 device; or NULL. */
static const struct link_spec *old_link(const struct subject *subject)
{
    const struct scenario *scenario = subject->scenario;

    for (const struct link_spec *link = scenario->links;
         flitsim_needs_cxl_switch(subject) == NULL && link < scenario->links + scenario->link_count;
         link++) {
        const struct abilities *device = &scenario->components[link->lower].abilities;

        if (link->upper == subject->slot->device && device->version == CXL_1_1 &&
            device->protocols != 0)
            return link;
    }
    return NULL;
}

static const char *needs_old_device(const struct subject *subject)
{
    return old_link(subject) != NULL ? NULL : "a switch with a CXL 1.1 device";
}

/* To unbind it has reset its link. */
static void await_old_link(struct station *at, uint8_t port)
{
    struct fm_message message;

    for (uint64_t span_ps = US; span_ps <= SWITCH_PATIENCE_PS; span_ps *= 2) {
        if (flitsim_payload_get(flitsim_fm_entry(at, &message, FM_GET_PORT_STATE, port),
                                PORT_DEVICE_VERSION) == 1)
            return;
        flitsim_test_sleep(at, span_ps);
    }
    flitsim_test_fail(at, flitsim_test_text(at, "port %u to train as CXL 1.1", port), "a time-out");
}

static void old_device(struct station *at)
{
    uint8_t port = (uint8_t)old_link(&at->subject)->ports[DOWN];
    struct branches branches = flitsim_branches(at);
    const struct branch *place = flitsim_pick_branch(at, branches, BRANCH_OWN);

    if (place == NULL)
        flitsim_test_skip(at, "a device behind a switch");
    FOR_EACH_BRANCH (branch, branches)
        if (branch == place || branch->port == port)
            unbind(at, branch);
    await_old_link(at, port);

    uint16_t code = ask_to_bind(at, place, port, NO_LD);

    if (code == RETURN_SUCCESS || code == RETURN_STARTED)
        flitsim_test_fail(at, "Bind vPPB to be refused for a CXL 1.1 device", "return code 0x%x",
                          code);
    expect_empty(at, place);
}

static const struct compliance_test tests[] = {
    { "switch.hot-add", "CXL 2.0 14.7.3",
      .setup = "A switch with a whole or a logical device, which has been unbound.",
      .steps = "The fabric manager binds it while the host runs.",
      .pass = "The slot interrupts, and shows presence and a link. The device boots and works, and "
              "no other is reset.",
      .flaws = "mute-slots", .needs = flitsim_needs_cxl_switch, .run = hot_add },
    { "switch.hot-add-of-1-1", "CXL 2.0 9.9, 14.6.17",
      .setup = "A switch with a CXL 1.1 device that is not bound.",
      .steps = "The fabric manager tries to bind it while the host runs.",
      .pass = "Its port has trained as CXL 1.1. The switch refuses, and the slot stays empty.",
      .flaws = "accept-old-device", .needs = needs_old_device, .run = old_device },
    { "switch.managed-removal", "CXL 2.0 14.7.4",
      .setup = "A switch with a whole or a logical device.",
      .steps =
          "The fabric manager asks for a managed removal. The host sees the button, waits, and "
          "turns the slot off.",
      .pass = "The device stays until then, and is unbound afterwards. No other is reset.",
      .flaws = "ignore-slot-power", .needs = flitsim_needs_cxl_switch, .run = managed_removal },
    { "switch.surprise-removal", "CXL 2.0 14.7.5.2",
      .setup = "A switch with Type 3 memory, which 16 programs load from.",
      .steps = "The fabric manager unbinds it without warning.",
      .pass = "Each open load is answered, and later ones fail. No other device is reset.",
      .flaws = "abandon-requests", .needs = flitsim_needs_cxl_switch, .run = surprise_removal },
    { "switch.rebinding", "CXL 2.0 14.7.5",
      .setup = "A switch with Type 3 memory in two virtual switches.",
      .steps =
          "The fabric manager swaps two whole devices between the hosts, and two logical ones.",
      .pass = "What is still bound cannot be bound again. Each host then finds the other's serial "
              "number, in a device that has been reset.",
      .flaws = "skip-ld-reset", .needs = flitsim_needs_cxl_switch, .run = rebinding },
};

const struct test_list flitsim_switch_hot_plug_tests = TEST_LIST(tests);
