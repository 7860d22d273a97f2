/* Whatever a device sends, the run ends, and a violation says what it was. */
#include "base/random.h"
#include "devices/rig.h"

#define SEEDS 60U
#define MOST_MISCHIEF 200U

struct vandal {
    struct flitsim_device_hooks good; /* zeroed for one that answers at random */
    struct random random;
    uint64_t from_ps;
    uint64_t buffer;
    unsigned mischief;
    uint32_t next_cqid;
};

static uint32_t below(struct vandal *vandal, uint64_t limit)
{
    return (uint32_t)flitsim_random_below(&vandal->random, limit);
}

static bool is_due(struct vandal *vandal, uint64_t now_ps)
{
    return now_ps >= vandal->from_ps && vandal->mischief++ < MOST_MISCHIEF;
}

/* Messages */

static void send_any(struct vandal *vandal, flitsim_device *device, uint32_t channel, uint32_t tag)
{
    static const uint32_t legal_answers[] = { 0x01, 0x04, 0x05, 0x06, 0x07, 0x0F, 0x16 };
    struct flitsim_message message = {
        .channel = channel,
        .opcode = below(vandal, channel == FLITSIM_D2H_REQ   ? 18
                                : channel == FLITSIM_S2M_NDR ? 3
                                                             : 1),
        .tag = tag,
        .poison = below(vandal, 30) == 0,
        .bogus = below(vandal, 8) == 0,
        .partial = below(vandal, 8) == 0,
        .byte_enables = flitsim_random_next(&vandal->random),
        .address = vandal->buffer + (uint64_t)LINE * below(vandal, 4),
    };

    if (channel == FLITSIM_D2H_RSP)
        message.opcode = legal_answers[below(vandal, 7)];
    if (below(vandal, 20) == 0)
        message.opcode = below(vandal, 40);
    if (below(vandal, 40) == 0)
        message.address = flitsim_random_next(&vandal->random) >> 18 << 6;
    assert_true(flitsim_device_send(device, &message, NULL) != FLITSIM_ERR_MEMORY);
}

/* With the right tags, its answers get as far as the Home agent. */
static void answer_at_random(struct vandal *vandal, flitsim_device *device)
{
    struct flitsim_notice notice;
    struct flitsim_message got;

    while (flitsim_device_receive_notice(device, &notice))
        continue;
    for (int channel = FLITSIM_H2D_REQ; channel <= FLITSIM_M2S_RWD; channel++) {
        while (flitsim_device_receive(device, (enum flitsim_channel)channel, &got)) {
            if (channel == FLITSIM_H2D_REQ)
                send_any(vandal, device, FLITSIM_D2H_RSP, got.tag);
            if (channel == FLITSIM_H2D_REQ && below(vandal, 3) == 0)
                send_any(vandal, device, FLITSIM_D2H_DATA, got.tag);
            if (channel == FLITSIM_H2D_RSP && got.opcode % 2 == 1)
                send_any(vandal, device, FLITSIM_D2H_DATA, got.rsp_data);
            if (channel == FLITSIM_M2S_REQ)
                send_any(vandal, device, FLITSIM_S2M_DRS, got.tag);
            if (channel >= FLITSIM_M2S_REQ)
                send_any(vandal, device, FLITSIM_S2M_NDR, got.tag);
        }
    }
}

static uint64_t send_messages(void *context, flitsim_device *device, uint64_t now_ps)
{
    struct vandal *vandal = context;

    if (vandal->good.wake == NULL) {
        answer_at_random(vandal, device);
        if (is_due(vandal, now_ps))
            send_any(vandal, device, FLITSIM_D2H_REQ, vandal->next_cqid++);
        return vandal->mischief < MOST_MISCHIEF ? now_ps + 100000 : FLITSIM_END;
    }
    if (now_ps >= vandal->from_ps && vandal->from_ps % 4 == 0)
        return FLITSIM_END; /* silence */

    uint64_t next_ps = vandal->good.wake(vandal->good.context, device, now_ps);

    for (unsigned burst = below(vandal, 20); burst > 0 && is_due(vandal, now_ps); burst--)
        send_any(vandal, device, FLITSIM_D2H_REQ + below(vandal, 5), below(vandal, 80));
    return next_ps;
}

/* Flits */

static void make_garbage(struct vandal *vandal, uint8_t flit[FLITSIM_FLIT_BYTES])
{
    static const uint8_t controls[] = {
        0x00, 0x10, 0x01, 0x11, 0x21, 0x31, 0x31, 0x02, 0x8C, 0x77
    };
    unsigned style = (unsigned)(vandal->from_ps % 4);

    memset(flit, 0, FLITSIM_FLIT_BYTES);
    if (style == 0) {
        flit[0] = 1;
        flit[4] = controls[below(vandal, sizeof(controls))];
        flit[8] = (uint8_t)(below(vandal, 4) == 0 ? below(vandal, 256) : 0);
    } else if (style == 1) { /* legal formats, so that messages are found */
        flit[0] = (uint8_t)(0x10 | below(vandal, 6) << 5);
        flit[4] = (uint8_t)below(vandal, 2);
        flit[5] = (uint8_t)below(vandal, 64);
        if ((flit[0] >> 5) % 3 == 1 || flit[4] == 0) {
            flit[1] = 0x6D;
            flit[2] = 1;
        }
    }
    for (unsigned bits = style >= 2 ? below(vandal, 200) : 0; bits > 0; bits--)
        flit[below(vandal, LINE)] ^= (uint8_t)(1U << below(vandal, 8));
    if (style != 3)
        seal_flit(flit);
}

static uint64_t send_flits(void *context, flitsim_device *device, uint64_t now_ps)
{
    struct vandal *vandal = context;
    uint8_t flit[FLITSIM_FLIT_BYTES];

    if (vandal->good.wake != NULL && now_ps < vandal->from_ps)
        return vandal->good.wake(vandal->good.context, device, now_ps);
    while (flitsim_device_receive_notice(device, &(struct flitsim_notice){ 0 }) ||
           flitsim_device_receive_flit(device, flit))
        continue;
    while (flitsim_device_can_send(device, FLITSIM_FLITS) && is_due(vandal, now_ps)) {
        make_garbage(vandal, flit);
        assert_int_equal(flitsim_device_send_flit(device, flit, NULL), FLITSIM_OK);
    }
    if (below(vandal, 2000) == 0)
        flitsim_device_retry_failed(device, below(vandal, 4) == 0);
    return FLITSIM_END;
}

/* Running */

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts != NULL && strstr(text, *parts) == NULL)
        parts++;
    return *parts != NULL;
}

/* Gives how many runs ended in a violation. */
static unsigned fuzz(struct rig_plan plan, bool is_wild, const char *const *names)
{
    unsigned violations = 0;

    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct counter_setup counter = { .increments = 20, .bug = "" };
        struct vandal vandal = { .random = flitsim_random_stream(seed, "vandal", "") };
        struct flitsim_device_hooks hooks = { &vandal, plan.has_flits ? send_flits : send_messages,
                                              NULL, NULL };

        if (!is_wild)
            assert_true(plan.type == 3 ? make_test_memory("", &vandal.good)
                                       : make_counter(&counter, &vandal.good));
        vandal.from_ps = is_wild ? below(&vandal, 4) : below(&vandal, 900000);
        plan.has_switch = seed % 2;

        struct rig rig = rig_new(plan, &hooks);

        rig_start(&rig);
        counter.address = vandal.buffer = rig_buffer(&rig);

        const char *violation = rig_finish(&rig);

        if (violation[0] != '\0' && !holds_any(violation, names))
            fail_msg("type %u, seed %u: %s", plan.type, seed, violation);
        violations += violation[0] != '\0';
        rig_free(&rig);
        if (!is_wild)
            vandal.good.release(vandal.good.context);
    }
    return violations;
}

static const char *const of_messages[] = { "Tag=0x", "CQID=0x", "UQID=0x", NULL };

TEST(stray_messages_and_silence_are_named)
{
    for (unsigned type = 1; type <= 3; type++)
        assert_true(fuzz((struct rig_plan){ .type = type }, false, of_messages) > SEEDS * 3 / 4);
}

TEST(answers_and_requests_at_random_are_named)
{
    for (unsigned type = 1; type <= 3; type++)
        assert_true(fuzz((struct rig_plan){ .type = type }, true, of_messages) > SEEDS * 3 / 4);
}

TEST(garbage_flits_are_named)
{
    static const char *const of_flits[] = { "Tag=0x",         "CQID=0x",
                                            "UQID=0x",        "; the flit is ",
                                            "dut has not ",   "dut has given up",
                                            "dut in 10 retr", NULL };

    assert_int_equal(fuzz((struct rig_plan){ .type = 3, .has_flits = true }, false, of_flits),
                     SEEDS);
    assert_int_equal(fuzz((struct rig_plan){ .type = 2, .has_flits = true }, true, of_flits),
                     SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_messages_and_silence_are_named),
        cmocka_unit_test(answers_and_requests_at_random_are_named),
        cmocka_unit_test(garbage_flits_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
