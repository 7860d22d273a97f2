/* What may pass what on the way to a device (CXL 2.0 section 3.4): on the wire, and in the filter
 * that shuffles messages. */
#include "cxl/rig.h"

#include "cxl/cache/reorder.h"
#include "cxl/coherence/encoding.h"
#include "cxl/coherence/flaws.h"

#define MESSAGES 2000U

/* A message's number travels as its CQID or UQID. */
struct trial {
    uint8_t events[MESSAGES];
    uint64_t arrivals_ps[MESSAGES];
    unsigned ranks[MESSAGES];
    unsigned arrived;
};

static void note_arrival(struct rig *rig, const struct message *message)
{
    struct trial *trial = rig->context;
    struct signal signal = flitsim_decode_for_cache(message);
    unsigned number = message->channel == H2D_REQ ? signal.uqid : signal.cqid;

    assert_int_equal(signal.event, trial->events[number]);
    trial->arrivals_ps[number] = flitsim_now(&rig->sim);
    trial->ranks[number] = trial->arrived++;
}

static struct rig *start(struct trial *trial, uint64_t credits, bool bytes)
{
    struct link_config config = rig_config();

    config.credits = credits;
    struct rig *rig = rig_new(&config, CXL_CACHE | CXL_MEM, bytes);
    *trial = (struct trial){ 0 };
    rig->context = trial;
    rig->on_message = note_arrival;
    rig_settle(rig);
    return rig;
}

static void send(struct rig *rig, uint16_t number, uint8_t event, uint64_t delay_ps)
{
    struct message message = { 0 };

    ((struct trial *)rig->context)->events[number] = event;
    flitsim_encode_for_cache(&message,
                             (struct signal){ .event = event, .cqid = number, .uqid = number });
    rig_send_at(rig, &message, flitsim_now(&rig->sim) + delay_ps);
}

static void send_a_mix(struct rig *rig)
{
    static const uint8_t events[] = { SNP_INV,      GO_E,      GO_WRITE_PULL,    EXT_CMP, DATA,
                                      MEM_READ_OWN, MEM_WRITE, MEM_READ_FORWARD, SNP_INV };
    struct random random = { 1 };

    for (uint16_t i = 0; i < MESSAGES; i++) {
        send(rig, i, events[flitsim_random_below(&random, COUNT_OF(events))],
             flitsim_random_below(&random, 10 * NS));
        if (i % 16 == 0)
            rig_run_until(rig, flitsim_now(&rig->sim) + 50 * NS);
    }
    rig_settle(rig);
    assert_int_equal(((struct trial *)rig->context)->arrived, MESSAGES);
}

/* How often a `later` arrived before an `earlier` that was sent first. */
static unsigned passes(const struct trial *trial, unsigned later, unsigned earlier)
{
    unsigned last = 0;
    unsigned count = 0;

    for (size_t i = 0; i < MESSAGES; i++) {
        count += trial->events[i] == later && trial->ranks[i] < last;
        if (trial->events[i] == earlier && trial->ranks[i] > last)
            last = trial->ranks[i];
    }
    return count;
}

TEST(a_snoop_goes_in_a_later_flit_than_every_earlier_go)
{
    static const uint64_t credits[] = { 1, 3, 256 };
    struct trial trial;

    for (size_t run = 0; run < 2 * COUNT_OF(credits); run++) {
        struct rig *rig = start(&trial, credits[run / 2], run % 2);
        uint64_t go_ps = 0;

        send_a_mix(rig);
        for (size_t i = 0; i < MESSAGES; i++) {
            if (flitsim_is_go(trial.events[i]))
                go_ps = trial.arrivals_ps[i];
            assert_true(trial.events[i] != SNP_INV || trial.arrivals_ps[i] > go_ps);
        }
        rig_free(rig);
    }
}

TEST(a_snoop_waits_with_a_go_that_has_no_credit)
{
    struct trial trial;
    struct rig *rig = start(&trial, 2, true);

    rig->holds = true;
    send(rig, 0, GO_S, 0);
    send(rig, 1, GO_S, 0);
    send(rig, 2, SNP_INV, 0);
    send(rig, 3, GO_S, 0);
    send(rig, 4, SNP_INV, 0);
    send(rig, 5, GO_S, 0);
    send(rig, 6, DATA, 0);
    rig_settle(rig);
    assert_int_equal(rig->received[H2D_REQ], 1);
    assert_int_equal(rig->received[H2D_DATA], 1);

    /* The last GO is later than the snoop, so that does not wait for it. */
    rig_release(rig, H2D_RSP);
    rig_settle(rig);
    assert_int_equal(rig->received[H2D_RSP], 3);
    assert_int_equal(rig->received[H2D_REQ], 2);
    assert_true(trial.arrivals_ps[4] > trial.arrivals_ps[3]);
    rig_free(rig);
}

TEST(the_filter_reorders_all_but_what_an_unbroken_rule_protects)
{
    struct trial trial;

    for (unsigned broken = 0; broken <= (SNOOP_PUSHES_GO | REQUEST_PUSHES_FORWARD); broken++) {
        struct rig *rig = start(&trial, 256, false);

        assert_true(flitsim_reorder_install(&rig->link->ports[UP], 100 * NS, broken));
        send_a_mix(rig);
        assert_int_equal(passes(&trial, SNP_INV, GO_E) > 0, (broken & SNOOP_PUSHES_GO) != 0);
        assert_int_equal(passes(&trial, SNP_INV, GO_WRITE_PULL) > 0,
                         (broken & SNOOP_PUSHES_GO) != 0);
        assert_int_equal(passes(&trial, MEM_READ_OWN, MEM_READ_FORWARD) > 0,
                         (broken & REQUEST_PUSHES_FORWARD) != 0);

        /* The link keeps each channel in order, so these are the filter's work. */
        assert_true(passes(&trial, GO_E, GO_E) > 20);
        assert_true(passes(&trial, DATA, DATA) > 20);
        assert_true(passes(&trial, SNP_INV, SNP_INV) > 5);
        assert_true(passes(&trial, MEM_READ_OWN, MEM_READ_OWN) > 5);
        assert_true(passes(&trial, MEM_WRITE, MEM_WRITE) > 20);
        assert_true(passes(&trial, MEM_WRITE, MEM_READ_FORWARD) > 20);
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snoop_goes_in_a_later_flit_than_every_earlier_go),
        cmocka_unit_test(a_snoop_waits_with_a_go_that_has_no_credit),
        cmocka_unit_test(the_filter_reorders_all_but_what_an_unbroken_rule_protects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
