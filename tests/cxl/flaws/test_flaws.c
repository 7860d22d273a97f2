/* What each flaw does to the messages that pass its port. */
#include "cxl/flaws/flaws.h"

#include "cxl/rig.h"

#define MESSAGES 250U

static struct rig *flawed_rig(const char *name, enum direction end, struct link_config config)
{
    struct rig *rig = rig_new(&config, CXL_MEM, false);
    size_t index = 0;

    while (flitsim_cxl_flaw(index) != NULL && strcmp(flitsim_cxl_flaw(index)->name, name) != 0)
        index++;
    assert_non_null(flitsim_cxl_flaw(index));
    assert_true(flitsim_cxl_flaw(index)->sites & (end == DOWN ? IN_HOST : IN_TYPE3));
    assert_true(flitsim_flaw_install(flitsim_cxl_flaw(index), &rig->link->ports[end]));
    rig_settle(rig);
    return rig;
}

static struct message plain_message(enum channel channel)
{
    struct message message = { .byte_enables = 1 };

    flitsim_message_init(&message, channel);
    return message;
}

static void send_many(struct rig *rig, enum channel channel)
{
    struct message message = plain_message(channel);

    for (unsigned i = 0; i < MESSAGES; i++)
        rig_send(rig, &message);
    rig_settle(rig);
}

static bool is_changed(const struct message *message)
{
    struct message sent = plain_message(message->channel);

    return message->bits[0] != sent.bits[0] || message->byte_enables != sent.byte_enables ||
           memcmp(message->data, sent.data, LINE_BYTES) != 0;
}

TEST(a_flaw_changes_the_first_message_and_every_hundredth)
{
    static const struct {
        const char *flaw;
        enum direction end;
        enum channel channel;
        unsigned period; /* zero for a channel that it leaves alone */
    } cases[] = {
        { "corrupt-data", DOWN, M2S_RWD, 100 }, { "corrupt-data", UP, S2M_DRS, 100 },
        { "corrupt-data", UP, M2S_RWD, 0 },     { "corrupt-data", DOWN, M2S_REQ, 0 },
        { "drop-write", UP, M2S_RWD, 100 },     { "drop-write", UP, M2S_REQ, 0 },
        { "wrong-tag", UP, S2M_NDR, 100 },      { "snoop-type3", DOWN, M2S_REQ, 100 },
        { "snoop-type3", DOWN, M2S_RWD, 0 },    { "ignore-byte-enables", UP, M2S_RWD, 1 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = flawed_rig(cases[i].flaw, cases[i].end, rig_config());

        send_many(rig, cases[i].channel);
        assert_int_equal(rig->received_total, MESSAGES);
        for (unsigned k = 0; k < MESSAGES; k++)
            assert_int_equal(is_changed(&rig->inbox[k]),
                             cases[i].period != 0 && k % cases[i].period == 0);
        rig_free(rig);
    }
}

TEST(a_dropped_response_takes_no_credit)
{
    struct rig *rig = flawed_rig("drop-response", UP, rig_config());

    send_many(rig, S2M_DRS);
    assert_int_equal(rig->received_total, MESSAGES - 3);
    flitsim_link_audit(rig->link);
    assert_no_violation(&rig->sim);
    rig_free(rig);
}

TEST(the_audit_finds_leaked_credits)
{
    struct rig *rig = flawed_rig("leak-credit", UP, rig_config());

    send_many(rig, M2S_REQ);
    flitsim_link_audit(rig->link);
    assert_violation(&rig->sim, "credits", "device never returned 3 of its 256 M2S Req credits");
    rig_free(rig);
}

TEST(a_message_without_a_credit_fails_the_link)
{
    struct link_config config = rig_config();

    config.credits = 4;
    struct rig *rig = flawed_rig("ignore-credits", DOWN, config);
    send_many(rig, M2S_REQ);
    assert_int_equal(rig->received_total, 4);
    assert_violation(&rig->sim, "link", "a message for which it had no credit");
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flaw_changes_the_first_message_and_every_hundredth),
        cmocka_unit_test(a_dropped_response_takes_no_credit),
        cmocka_unit_test(the_audit_finds_leaked_credits),
        cmocka_unit_test(a_message_without_a_credit_fails_the_link),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
