/* What the tests of switches share, as a fabric manager and as software in the hosts. */
#include "comply/equipment/switch_station.h"

#define MARK 0x5AU
#define TRIED_LINES 8U

/* The FM API */

uint16_t flitsim_ld_of(const struct scenario *scenario, const struct slot_spec *slot)
{
    size_t whole = scenario->components[slot->device].whole;

    return whole != NO_INDEX ? (uint16_t)(slot->device - scenario->components[whole].first_ld)
                             : NO_LD;
}

const uint8_t *flitsim_fm_entry(struct station *at, struct fm_message *message,
                                enum fm_opcode opcode, uint8_t id)
{
    flitsim_fm_begin(message, FM_REQUEST, (uint16_t)opcode, FM_LIST_IDS_AT + 1);
    flitsim_payload_set(message->payload, FM_LIST_COUNT, 1);
    message->payload[FM_LIST_IDS_AT] = id;

    uint16_t code = flitsim_fm_ask(at, message);

    if (code != RETURN_SUCCESS)
        flitsim_test_fail(at, flitsim_test_text(at, "command 0x%04x to succeed", opcode),
                          "return code 0x%x", code);
    return message->payload + FM_LIST_ENTRIES_AT;
}

uint8_t flitsim_vcs_in(struct station *at, const struct slot_spec *slot)
{
    size_t port = at->subject.scenario->links[slot->link].ports[UP];
    struct fm_message message;

    for (unsigned id = 0; id < MOST_SWITCH_PORTS; id++) {
        const uint8_t *vcs = flitsim_fm_entry(at, &message, FM_GET_VCS_INFO, (uint8_t)id);

        if (flitsim_payload_get(vcs, VCS_STATE) == VCS_ENABLED &&
            flitsim_payload_get(vcs, VCS_UPSTREAM_PORT) == port)
            return (uint8_t)id;
    }
    flitsim_test_fail(at, flitsim_test_text(at, "a VCS whose upstream port is %zu", port), "none");
}

/* Branches */

static void add_branches(struct station *at, const struct slot_spec *parent,
                         struct branches *branches)
{
    const struct scenario *scenario = at->subject.scenario;
    uint8_t vcs = flitsim_vcs_in(at, parent);

    for (size_t i = 0; i < scenario->slot_count; i++) {
        const struct slot_spec *slot = &scenario->slots[i];

        if (slot->parent != (size_t)(parent - scenario->slots) || !slot->is_bound ||
            !flitsim_station_at(at, i)->firmware->configured)
            continue;
        branches->all[branches->count++] = (struct branch){
            .at = flitsim_station_at(at, i),
            .is_own = parent == at->subject.slot,
            .vcs = vcs,
            .vppb = (uint8_t)slot->number,
            .port = (uint8_t)scenario->links[slot->link].ports[DOWN],
            .ld = flitsim_ld_of(scenario, slot),
        };
    }
}

struct branches flitsim_branches(struct station *at)
{
    const struct scenario *scenario = at->subject.scenario;
    struct branches branches = { .all = flitsim_test_allocate(at, scenario->slot_count *
                                                                      sizeof(struct branch)) };

    for (size_t i = 0; i < scenario->slot_count; i++)
        if (scenario->slots[i].device == at->subject.slot->device)
            add_branches(at, &scenario->slots[i], &branches);
    return branches;
}

bool flitsim_branch_is(const struct branch *branch, unsigned traits)
{
    const struct subject *subject = &branch->at->subject;
    enum component_kind kind = subject->spec->kind;
    unsigned has = (branch->is_own ? BRANCH_OWN : BRANCH_FOREIGN) |
                   (branch->ld == NO_LD ? BRANCH_WHOLE : BRANCH_LOGICAL);

    if (kind != COMPONENT_SWITCH && !branch->at->firmware->restricted)
        has |= BRANCH_MOVABLE;
    if (kind == COMPONENT_TYPE3 && flitsim_has_memory(subject))
        has |= BRANCH_MEMORY;
    if (flitsim_shows_messages(subject))
        has |= BRANCH_LEGIBLE;
    return (has & traits) == traits;
}

struct branch *flitsim_pick_branch(struct station *at, struct branches branches, unsigned traits)
{
    struct branch *chosen = NULL;
    size_t count = 0;

    FOR_EACH_BRANCH (branch, branches)
        if (flitsim_branch_is(branch, traits) && flitsim_random_below(at->random, ++count) == 0)
            chosen = branch;
    return chosen;
}

void flitsim_try_each_sort(struct station *at, unsigned traits, const char *needed,
                           void (*trial)(struct station *at, struct branches branches,
                                         struct branch *chosen))
{
    struct branches branches = flitsim_branches(at);
    struct branch *whole = flitsim_pick_branch(at, branches, traits | BRANCH_OWN | BRANCH_WHOLE);
    struct branch *part = flitsim_pick_branch(at, branches, traits | BRANCH_OWN | BRANCH_LOGICAL);

    if (whole == NULL && part == NULL)
        flitsim_test_skip(at, needed);
    if (whole != NULL)
        trial(at, branches, whole);
    if (part != NULL)
        trial(at, branches, part);
}

/* Devices that go and come */

void flitsim_mark_device(const struct branch *branch)
{
    flitsim_test_write(branch->at, AT_DEVICE, PCI_CACHE_LINE, MARK);
}

void flitsim_expect_reset(const struct branch *branch, bool is_reset)
{
    struct station *at = branch->at;
    uint64_t seen = flitsim_test_read(at, AT_DEVICE, PCI_CACHE_LINE);

    if (seen != (is_reset ? 0 : MARK))
        flitsim_test_fail(at,
                          flitsim_test_text(at, "%s %s", flitsim_branch_name(branch),
                                            is_reset ? "to have been reset" : "to be left alone"),
                          "0x%x in its Cache Line Size, where 0x%x was written", (unsigned)seen,
                          MARK);
}

void flitsim_await_branch_link(const struct branch *branch, bool active)
{
    struct station *at = branch->at;

    if (!flitsim_firmware_await_link(at->firmware, active, SWITCH_PATIENCE_PS))
        flitsim_test_fail(at,
                          flitsim_test_text(at, "vPPB %u to signal that its link is %s",
                                            branch->vppb, active ? "up" : "down"),
                          "a time-out");
}

/* If the switch has been reset, the first configuration may reach only the port. */
void flitsim_welcome_branch(const struct branch *branch)
{
    struct station *at = branch->at;

    if (!at->firmware->port_is_ready)
        (void)flitsim_firmware_configure(at->firmware);
    flitsim_await_branch_link(branch, true);
    if (!at->firmware->configured && !flitsim_firmware_configure(at->firmware))
        flitsim_test_fail(at, flitsim_test_text(at, "%s to boot", flitsim_branch_name(branch)),
                          "the firmware could not configure it");
    flitsim_try_memory(at, TRIED_LINES);
}
