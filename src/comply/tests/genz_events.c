/* The Unsolicited Events of a Gen-Z component. The exerciser is its managers. */
#include <inttypes.h>

#include "comply/equipment/genz_station.h"

#define SOURCE "Gen-Z Unsolicited Events and Acknowledgments"
#define ROUNDS 4U

/* Repeats leave a UERT apart, but one may wait for the wire and the next not. */
#define JITTER_PS (10 * US)

static const char *needs_events(const struct subject *subject)
{
    return subject->spec->kind == COMPONENT_GENZ_MEMORY ? flitsim_needs_genz(subject)
                                                        : flitsim_needs_cids(subject);
}

static const char *needs_selection(const struct subject *subject)
{
    const char *needed = needs_events(subject);

    return needed != NULL || subject->spec->genz.component.has_event_structure
               ? needed
               : "the Error and Signal Event structure";
}

static const char *needs_repeats(const struct subject *subject)
{
    const char *needed = needs_events(subject);

    return needed != NULL || subject->scenario->genz_conventions.event_retransmissions > ROUNDS
               ? needed
               : "more than four retransmissions of an event";
}

/* Registers */

/* Where the structure is that records a cause; 0 if the subject lacks it. */
static uint64_t home_of(struct station *at, enum genz_cause cause)
{
    return flitsim_genz_causes[cause].status == MECHANICAL_EVENT
               ? flitsim_genz_structure(at, TYPE_MECHANICAL)
               : flitsim_genz_follow(at, 0, CORE_EVENT_POINTER);
}

/* Without the structure, every cause is reported. */
static void select_cause(struct station *at, enum genz_cause cause, bool detect, bool report)
{
    const struct genz_cause_info *info = &flitsim_genz_causes[cause];
    const struct genz_status_fields *fields = &flitsim_genz_status_fields[info->status];
    uint64_t base = home_of(at, cause);

    for (uint64_t bits = info->bits; base != 0 && bits != 0; bits &= bits - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(bits);

        flitsim_genz_set(at, base, flitsim_genz_signal_field(fields->targets, bit),
                         report ? SIGNAL_BY_EVENT : 0);
        flitsim_genz_set(at, base, flitsim_genz_nth_field(fields->detect, 1, bit), detect);
    }
}

static void halt(struct station *at)
{
    flitsim_genz_set(at, 0, CORE_HALT_UERT, 1);
}

/* Packets */

static const struct genz_sighting *expect_event(struct station *at, enum genz_cause cause)
{
    const char *what = flitsim_test_text(at, "an event for %s", flitsim_genz_causes[cause].name);
    const struct genz_sighting *seen =
        flitsim_genz_expect(at, GENZ_EVENTS, flitsim_genz_terms(at)->uert_ps * 3 / 2, what);
    const struct genz_fields *fields = &seen->packet.fields;

    if (flitsim_genz_cause_of(fields->event, fields->es) != cause)
        flitsim_test_fail(at, what, "code 0x%02x with details 0x%" PRIx32, fields->event,
                          fields->es);
    return seen;
}

static void expect_silence(struct station *at, const char *what)
{
    flitsim_genz_expect_none(at, GENZ_EVENTS, 3 * flitsim_genz_terms(at)->uert_ps, what);
}

static void report_button(struct station *at)
{
    flitsim_genz_commission(at);
    select_cause(at, CAUSE_ATTENTION_BUTTON, true, true);
}

static const struct genz_sighting *press_button(struct station *at)
{
    flitsim_genz_provoke(at, CAUSE_ATTENTION_BUTTON);
    return expect_event(at, CAUSE_ATTENTION_BUTTON);
}

/* Tests */

static void selection(struct station *at)
{
    const enum genz_cause cause = CAUSE_MEDIA_MAINTENANCE;

    flitsim_genz_commission(at);
    for (unsigned step = 0; step < 3; step++) {
        bool detect = step > 0;
        bool report = step != 1;

        select_cause(at, cause, detect, report);
        flitsim_genz_provoke(at, cause);
        if (detect && report)
            (void)expect_event(at, cause);
        else
            expect_silence(at, detect ? "no event while the signal target is clear"
                                      : "no event while the Detect bit is clear");
        flitsim_expect_value(at, "C-Event Status",
                             flitsim_genz_get(at, home_of(at, cause), EVENT_C_EVENT_STATUS),
                             detect ? flitsim_genz_causes[cause].bits : 0);
    }
}

static void culprit(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);
    bool has_sids = at->subject.spec->genz.component.multi_subnet;

    flitsim_genz_commission(at);
    select_cause(at, CAUSE_PROTOCOL_ERROR, true, true);

    uint64_t end = flitsim_genz_get(at, 0, CORE_MAX_CTL);
    struct genz_packet bad = flitsim_genz_request_for(at, OCL_CONTROL, GENZ_OP_READ, end, 1);

    bad.fields.scid = terms->other;
    bad.fields.gc = has_sids;
    bad.fields.dsid = terms->sid;
    bad.fields.ssid = has_sids ? (uint16_t)flitsim_random_next(at->random) : 0;
    (void)flitsim_genz_ask(at, &bad);

    const struct genz_fields *event = &expect_event(at, CAUSE_PROTOCOL_ERROR)->packet.fields;

    flitsim_expect_value(at, "the event's SCID", event->scid, terms->cid);
    flitsim_expect_value(at, "the event's DCID", event->dcid, terms->own);
    flitsim_expect_value(at, "the Reason in its details", event->es, REASON_BAD_ADDRESS);
    flitsim_expect_value(at, "its CV bit", event->cv, true);
    flitsim_expect_value(at, "its RC CID", event->rc_cid, bad.fields.scid);
    flitsim_expect_value(at, "its SV bit", event->sv, has_sids);
    flitsim_expect_value(at, "its RC SID", event->rc_sid, bad.fields.ssid);
}

static void repeats(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);
    bool has_two_ways = flitsim_genz_explicit_interface(&at->subject, 1) != GENZ_NO_INTERFACE &&
                        at->subject.spec->genz.component.routes > 1;

    report_button(at);

    const struct genz_sighting *last = press_button(at);

    for (unsigned i = 0; i < ROUNDS; i++) {
        const struct genz_sighting *seen = expect_event(at, CAUSE_ATTENTION_BUTTON);

        if (seen->at_ps + JITTER_PS < last->at_ps + terms->uert_ps)
            flitsim_test_fail(
                at, flitsim_test_text(at, "a UERT of %" PRIu64 " ms", terms->uert_ps / MS),
                "a repeat after %" PRIu64 " ns", (seen->at_ps - last->at_ps) / NS);
        flitsim_expect_value(at, "the repeat's Event ID", seen->packet.fields.event_id,
                             last->packet.fields.event_id);
        if (has_two_ways && seen->interface == last->interface)
            flitsim_test_fail(at, "the repeat to take the other way", "both by interface %u",
                              seen->interface);
        last = seen;
    }
}

static void halting(struct station *at)
{
    report_button(at);
    (void)press_button(at);
    flitsim_expect_value(at, "UE Status before Halt UERT", flitsim_genz_get(at, 0, CORE_UE_STATUS),
                         1);
    halt(at);
    expect_silence(at, "no repeat after Halt UERT");
    flitsim_expect_value(at, "UE Status after Halt UERT", flitsim_genz_get(at, 0, CORE_UE_STATUS),
                         0);
}

static void event_ids(struct station *at)
{
    report_button(at);

    uint16_t id = press_button(at)->packet.fields.event_id;

    for (unsigned i = 0; i < ROUNDS; i++) {
        halt(at);
        flitsim_expect_value(at, "the next Event ID", press_button(at)->packet.fields.event_id,
                             ++id);
    }
}

/* One for each level, highest first. */
static const enum genz_cause ranks[LEVEL_COUNT] = { CAUSE_POWER_FAULT, CAUSE_MALICIOUS_PACKET,
                                                    CAUSE_THROTTLING_BEGAN,
                                                    CAUSE_ATTENTION_BUTTON };

static const char *needs_levels(const struct subject *subject)
{
    const struct genz_conventions *conventions = &subject->scenario->genz_conventions;
    const char *needed = needs_repeats(subject);

    for (unsigned level = 0; needed == NULL && level < LEVEL_COUNT; level++)
        if (conventions->events_displace ||
            conventions->event_levels[flitsim_genz_causes[ranks[level]].code] != level)
            needed = "the default conventions about the precedence of events";
    return needed;
}

static void precedence(struct station *at)
{
    unsigned first = (unsigned)flitsim_random_below(at->random, LEVEL_COUNT);

    flitsim_genz_commission(at);
    for (unsigned level = 0; level < LEVEL_COUNT; level++)
        select_cause(at, ranks[level], true, true);
    flitsim_genz_provoke(at, ranks[first]);
    (void)expect_event(at, ranks[first]);
    for (unsigned level = LEVEL_COUNT; level-- > 0;)
        if (level != first)
            flitsim_genz_provoke(at, ranks[level]);
    (void)expect_event(at, ranks[first]);
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        if (level == first)
            continue;
        halt(at);
        (void)expect_event(at, ranks[level]);
    }
}

/* A point-to-point peer may come after the managers of the fabric. */
static void failover(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);
    uint64_t turns = 1 + terms->conventions->event_retransmissions;
    const struct genz_sighting *seen = NULL;

    report_button(at);
    flitsim_genz_set(at, 0, CORE_SFM_CID, terms->other);
    flitsim_genz_set(at, 0, CORE_SFM_CID_VALID, 1);
    flitsim_genz_provoke(at, CAUSE_ATTENTION_BUTTON);
    for (uint64_t i = 0; i < 2 * turns; i++)
        flitsim_expect_value(at, flitsim_test_text(at, "the DCID of transmission %" PRIu64, i + 1),
                             expect_event(at, CAUSE_ATTENTION_BUTTON)->packet.fields.dcid,
                             i < turns ? terms->own : terms->other);
    for (uint64_t i = 0; (seen = flitsim_genz_next(at, GENZ_EVENTS, 3 * terms->uert_ps)) != NULL;
         i++)
        if (seen->packet.fields.opclasses == GENZ_EXPLICIT || i == turns)
            flitsim_test_fail(at, "it to give up after the last manager", "one more transmission");
    flitsim_expect_value(at, "UE Status at the end", flitsim_genz_get(at, 0, CORE_UE_STATUS), 0);
}

static const struct compliance_test tests[] = {
    { "genz.event-selection", SOURCE,
      .setup = "A Gen-Z component with the Error and Signal Event structure.",
      .steps = "A cause arises three times: with only its signal target set, with only its Detect "
               "bit, and with both.",
      .pass = "Its status bit needs Detect, and its event needs both.",
      .flaws = "report-unselected", .needs = needs_selection, .run = selection },
    { "genz.event-culprit", SOURCE, .setup = "A Gen-Z component that reports protocol errors.",
      .steps = "The exerciser sends it a bad request from a CID that is not its manager's.",
      .pass = "The manager gets an event with the Reason, and with the sender's CID and SID.",
      .flaws = "wrong-culprit", .needs = flitsim_needs_cids, .run = culprit },
    { "genz.event-repeats", SOURCE, .setup = "A Gen-Z component with a UERT of 8 to 15 ms.",
      .steps = "Its attention button is pressed, and the manager hears nothing.",
      .pass = "The event comes again after each UERT with the same Event ID, and by another "
              "interface if there is one.",
      .flaws = "hasty-event renumber-event", .needs = needs_repeats, .run = repeats },
    { "genz.event-halt", SOURCE, .setup = "A Gen-Z component with an event outstanding.",
      .steps = "The exerciser writes Halt UERT, and waits for three UERTs.",
      .pass = "The event does not come again, and UE Status is clear.", .flaws = "ignore-halt",
      .needs = needs_events, .run = halting },
    { "genz.event-ids", SOURCE, .setup = "A Gen-Z component that reports its attention button.",
      .steps = "The button is pressed five times, and each event halted.",
      .pass = "Each Event ID is one more than the last.", .flaws = "skip-event-id",
      .needs = needs_events, .run = event_ids },
    { "genz.event-precedence", SOURCE, .setup = "A Gen-Z component with an event outstanding.",
      .steps = "Causes of the three other levels arise, lowest first. The exerciser lets the event "
               "repeat, and then halts one after another.",
      .pass = "None goes out before the first is halted. Then all do, highest first.",
      .flaws = "halt-all-events", .needs = needs_levels, .run = precedence },
    { "genz.event-failover", SOURCE,
      .setup = "A Gen-Z component with a primary and a secondary manager.",
      .steps = "Its attention button is pressed, and neither manager answers.",
      .pass = "The event goes to the primary 33 times, and then as often to the secondary. Then it "
              "is dropped.",
      .flaws = "no-failover", .needs = flitsim_needs_cids, .run = failover },
};

const struct test_list flitsim_genz_events_tests = TEST_LIST(tests);
