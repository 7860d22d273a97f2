/* What a Gen-Z requester makes of acknowledgments. The exerciser is its memory. */
#include <inttypes.h>

#include "comply/equipment/genz_station.h"

#define SOURCE "Gen-Z Unsolicited Events and Acknowledgments"
#define RNR_NAKS 4U

/* The time-out that it is given. What it does in a quarter of that is no answer to a time-out. */
#define TIMEOUT_PS (40 * MS)
#define SOON_PS (TIMEOUT_PS / 4)

static const char *needs_requests(const struct subject *subject)
{
    return subject->spec->kind != COMPONENT_GENZ_REQUESTER ||
                   flitsim_genz_far_region(subject) == NO_INDEX
               ? "a Gen-Z requester with a workload on a memory"
               : flitsim_needs_genz(subject);
}

static const char *needs_retries(const struct subject *subject)
{
    const struct genz_component_config *sheet = &subject->spec->genz.component;
    const char *needed = needs_requests(subject);

    return needed != NULL || (sheet->retransmissions > 0 && sheet->rnr_limit > RNR_NAKS)
               ? needed
               : "a requester that tries again";
}

static void become_its_memory(struct station *at)
{
    const struct genz_terms *terms = flitsim_genz_terms(at);

    flitsim_genz_commission(at);
    flitsim_genz_set(at, 0, CORE_LLMUTO, TIMEOUT_PS / US);
    flitsim_genz_set(at, 0, CORE_NLMUTO, TIMEOUT_PS / US);

    uint64_t targets = flitsim_genz_structure(at, TYPE_VENDOR);

    for (size_t i = 0; i < at->subject.spec->genz.component.target_count; i++) {
        uint64_t row = targets + TARGET_ROWS + i * LIST_ROW_BYTES;

        flitsim_genz_set(at, row, TARGET_GCID, flitsim_genz_gcid(terms->sid, terms->own));
        flitsim_genz_set(at, row, TARGET_VALID, 1);
    }
}

static const struct genz_sighting *expect_write(struct station *at, const struct genz_access *store,
                                                uint64_t span_ps, const char *what)
{
    const struct genz_sighting *seen = flitsim_genz_expect(at, GENZ_REQUESTS, span_ps, what);

    flitsim_expect_value(at, "the request's OpCode", seen->packet.fields.opcode, GENZ_OP_WRITE);
    if (memcmp(seen->packet.payload, store->access.data, LINE_BYTES) != 0)
        flitsim_test_fail(at, what, "a write of other data");
    return seen;
}

static const struct genz_sighting *expect_again(struct station *at, const struct genz_access *store,
                                                const struct genz_sighting *first, uint64_t span_ps,
                                                const char *cause)
{
    const struct genz_sighting *seen =
        expect_write(at, store, span_ps, flitsim_test_text(at, "the write again after %s", cause));

    flitsim_expect_value(at, "the retry's Tag", seen->packet.fields.tag, first->packet.fields.tag);
    return seen;
}

static void acknowledge(struct station *at, const struct genz_sighting *request, unsigned reason)
{
    struct genz_fields ack = flitsim_genz_ack_of(request, reason);

    flitsim_genz_put_answer(at, request, &ack);
}

/* Acknowledges the store for good. */
static void end_store(struct station *at, const struct genz_access *store,
                      const struct genz_sighting *request, unsigned reason)
{
    bool is_good = flitsim_genz_terms(at)->conventions->reason_classes[reason] == CLASS_NO_ERROR;
    const char *after = flitsim_test_text(at, "after Reason 0x%02x", reason);

    acknowledge(at, request, reason);
    flitsim_genz_expect_none(at, GENZ_REQUESTS, 2 * TIMEOUT_PS,
                             flitsim_test_text(at, "no more requests %s", after));
    if (!store->is_over || (store->access.result == ACCESS_DONE) != is_good)
        flitsim_test_fail(
            at, flitsim_test_text(at, "the store to %s %s", is_good ? "succeed" : "fail", after),
            "%s",
            !store->is_over ? "a time-out"
            : is_good       ? "a failure"
                            : "success");
}

static void expect_wait(struct station *at, const char *what, uint64_t waited_ps, uint64_t least_ps)
{
    if (waited_ps < least_ps)
        flitsim_test_fail(at,
                          flitsim_test_text(at, "a wait of %" PRIu64 " ns %s", least_ps / NS, what),
                          "a retry after %" PRIu64 " ns", waited_ps / NS);
}

/* The first NAK asks for the longest interval, which a round trip cannot hide. */
static void rnr_retry(struct station *at)
{
    const struct genz_conventions *conventions = flitsim_genz_terms(at)->conventions;

    become_its_memory(at);

    const struct genz_access *store = flitsim_genz_start_access(at, true);
    const struct genz_sighting *request = expect_write(at, store, SOON_PS, "the write");

    for (unsigned i = 0; i < RNR_NAKS; i++) {
        unsigned epoch = (unsigned)flitsim_random_below(at->random, 2);
        struct genz_fields nak = flitsim_genz_ack_of(request, REASON_RNR_EPOCH0 + epoch);
        uint64_t sent_ps = flitsim_test_now(at);

        nak.rnr_qd = (uint8_t)(i == 0 ? GENZ_RNR_CODES - 1
                                      : flitsim_random_below(at->random, GENZ_RNR_CODES));
        flitsim_genz_put_answer(at, request, &nak);
        request = expect_again(at, store, request, SOON_PS, "an RNR NAK");
        expect_wait(at, "after the RNR NAK", request->at_ps - sent_ps,
                    conventions->rnr_intervals_ps[nak.rnr_qd]);
        flitsim_expect_value(at, flitsim_test_text(at, "FPS after an RNR NAK of epoch %u", epoch),
                             request->packet.fields.fps,
                             conventions->fps_codes[SCREEN_EPOCH0 + epoch]);
    }
    end_store(at, store, request, REASON_NO_ERROR);
}

static void reasons(struct station *at)
{
    const uint8_t *classes = flitsim_genz_terms(at)->conventions->reason_classes;

    become_its_memory(at);
    for (unsigned reason = 0; reason < GENZ_REASONS; reason++) {
        if (flitsim_genz_is_rnr(reason) || flitsim_genz_is_of_media(reason))
            continue;

        const struct genz_access *store = flitsim_genz_start_access(at, true);
        const struct genz_sighting *request = expect_write(at, store, SOON_PS, "the write");
        bool is_transient = flitsim_genz_is_transient(classes[reason]);

        if (is_transient) {
            acknowledge(at, request, reason);
            request = expect_again(at, store, request, SOON_PS,
                                   flitsim_test_text(at, "Reason 0x%02x", reason));
        }
        end_store(at, store, request, is_transient ? REASON_NO_ERROR : reason);
    }
}

static void lost_answer(struct station *at)
{
    become_its_memory(at);

    uint64_t start_ps = flitsim_test_now(at);
    const struct genz_access *store = flitsim_genz_start_access(at, true);
    const struct genz_sighting *request = expect_write(at, store, SOON_PS, "the write");
    struct genz_fields forged = flitsim_genz_ack_of(request, REASON_NO_ERROR);

    forged.tag ^= 1;
    flitsim_genz_put_answer(at, request, &forged);
    forged.tag ^= 1;
    forged.scid = flitsim_genz_terms(at)->other;
    if (request->packet.fields.opclasses == GENZ_EXPLICIT)
        flitsim_genz_put_answer(at, request, &forged);
    flitsim_test_sleep(at, SOON_PS);
    if (store->is_over)
        flitsim_test_fail(at, "the store to wait for its own Tag from its own Responder",
                          "it ends with another acknowledgment");
    request = expect_again(at, store, request, 2 * TIMEOUT_PS, "the time-out");
    expect_wait(at, "for an answer", request->at_ps - start_ps, TIMEOUT_PS);
    end_store(at, store, request, REASON_NO_ERROR);
}

static void write_order(struct station *at)
{
    become_its_memory(at);

    const struct genz_access *older = flitsim_genz_start_access(at, true);
    const struct genz_access *newer = flitsim_genz_start_access(at, true);
    const struct genz_sighting *request = expect_write(at, older, SOON_PS, "the older write");

    flitsim_genz_expect_none(at, GENZ_REQUESTS, SOON_PS,
                             "the newer write to wait for the older one's acknowledgment");
    acknowledge(at, request, REASON_NO_ERROR);
    end_store(at, newer, expect_write(at, newer, SOON_PS, "the newer write"), REASON_NO_ERROR);
}

static const struct compliance_test tests[] = {
    { "genz.rnr-retry", SOURCE, .setup = "A Gen-Z requester that stores a line.",
      .steps = "The exerciser answers with four RNR NAKs of random epochs and intervals.",
      .pass = "After each, the write comes again, no sooner than asked, and quotes that epoch.",
      .flaws = "ignore-rnr-interval wrong-epoch rnr-as-success", .needs = needs_retries,
      .run = rnr_retry },
    { "genz.reasons", SOURCE, .setup = "A Gen-Z requester that stores a line, again and again.",
      .steps = "The exerciser answers with each Reason but those of the media and of RNR NAKs.",
      .pass = "The write comes again after a transient Reason only. A non-transient one fails the "
              "store.",
      .flaws = "retry-non-transient", .needs = needs_retries, .run = reasons },
    { "genz.lost-answer", SOURCE, .setup = "A Gen-Z requester that stores a line.",
      .steps = "The exerciser acknowledges only with another Tag, and from another CID.",
      .pass = "The store goes on waiting, and the write comes again when the time-out is over.",
      .flaws = "trust-any-responder", .needs = needs_retries, .run = lost_answer },
    { "genz.write-order", SOURCE, .setup = "A Gen-Z requester that stores twice to one line.",
      .steps = "The exerciser is slow to acknowledge the older write.",
      .pass = "The newer write waits for that, and nothing follows it.", .flaws = "replay-write",
      .needs = needs_requests, .run = write_order },
};

const struct test_list flitsim_genz_requesters_tests = TEST_LIST(tests);
