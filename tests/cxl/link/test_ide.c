/* Links with IDE: what an observer sees, what an attacker achieves, and what they live through. */
#include "cxl/link/flex_rig.h"

static const enum ide_mode secure_modes[] = { IDE_CONTAINMENT, IDE_SKID };

static struct link_config config_with(enum ide_mode mode)
{
    struct link_config config = rig_config();

    config.ide = mode;
    return config;
}

static void send_some(struct flex *flex, struct random *random, uint64_t most)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
        flex_send_messages(flex, channel, flitsim_random_below(random, most + 1));
}

static uint64_t ide_errors(const struct link *link)
{
    return link->ports[DOWN].ide->stats.errors + link->ports[UP].ide->stats.errors;
}

/* An observer */

#define SECRET 0x5AU
#define SECRET_LINES 500U

static void count_secret_words(struct rig *rig, enum direction direction, uint8_t flit[FLIT_BYTES])
{
    uint64_t *seen = rig->context;
    uint8_t secret[4];

    (void)direction;
    memset(secret, SECRET, sizeof(secret));
    for (size_t at = 0; at < FLIT_PAYLOAD_BYTES; at += sizeof(secret))
        *seen += memcmp(flit + at, secret, sizeof(secret)) == 0;
}

static uint64_t secret_words_on_wire(enum ide_mode mode)
{
    struct link_config config = config_with(mode);
    struct rig *rig = rig_new(&config, CXL_MEM, true);
    uint64_t seen = 0;

    rig_settle(rig);
    rig->context = &seen;
    rig->tap = count_secret_words;
    for (unsigned i = 0; i < SECRET_LINES; i++) {
        struct message message = { .channel = i % 2 ? M2S_RWD : S2M_DRS, .bits = { 1 } };

        memset(message.data, SECRET, LINE_BYTES);
        rig_send(rig, &message);
    }
    rig_settle(rig);
    assert_int_equal(rig->received_total, SECRET_LINES);
    assert_int_equal(rig_newest(rig)->data[LINE_BYTES - 1], SECRET);
    rig_free(rig);
    return seen;
}

TEST(an_observer_sees_data_only_without_ide)
{
    assert_int_equal(secret_words_on_wire(IDE_NONE), SECRET_LINES * LINE_BYTES / 4);
    assert_int_equal(secret_words_on_wire(IDE_CONTAINMENT), 0);
    assert_int_equal(secret_words_on_wire(IDE_SKID), 0);
}

#define SIGHTINGS 12U

/* The last slot of each protocol flit. */
struct sightings {
    size_t count;
    uint8_t slots[SIGHTINGS][CHUNK_BYTES];
};

static void note_last_slot(struct rig *rig, enum direction direction, uint8_t flit[FLIT_BYTES])
{
    struct sightings *seen = rig->context;

    (void)direction;
    if (flit[0] & 1U << FIELD_LSB(FLIT_TYPE))
        return;
    assert_true(seen->count < COUNT_OF(seen->slots));
    memcpy(seen->slots[seen->count++], flit + FLIT_PAYLOAD_BYTES - CHUNK_BYTES, CHUNK_BYTES);
}

/* A lone message leaves that slot empty, so it shows the key stream itself. */
TEST(no_key_stream_serves_twice_across_epochs_directions_keys_and_resets)
{
    struct link_config config = config_with(IDE_CONTAINMENT);
    struct rig *rig = rig_new(&config, CXL_MEM, true);
    struct sightings seen = { 0 };

    rig_settle(rig);
    rig->context = &seen;
    rig->tap = note_last_slot;
    for (unsigned i = 1; i <= SIGHTINGS; i++) {
        rig_send(rig, &(struct message){ .channel = i % 2 ? M2S_REQ : S2M_NDR, .bits = { 1 } });
        rig_settle(rig);
        if (i == 4) {
            flitsim_link_rekey(rig->link);
        } else if (i == 8) {
            flitsim_link_hold(rig->link, HOLD_CUT, true);
            rig_settle(rig);
            flitsim_link_hold(rig->link, HOLD_CUT, false);
        }
        rig_settle(rig);
    }
    assert_int_equal(seen.count, SIGHTINGS);
    for (size_t i = 0; i < seen.count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_memory_not_equal(seen.slots[i], seen.slots[earlier], CHUNK_BYTES);
    rig_free(rig);
}

/* Epochs */

TEST(a_lone_flit_is_followed_by_a_tmac_and_idles)
{
    for (size_t i = 0; i < COUNT_OF(secure_modes); i++) {
        struct link_config config = config_with(secure_modes[i]);
        struct flex *flex = flex_ready(&config, false);
        const struct ide_stats *stats = &flex->link->ports[DOWN].ide->stats;

        flex_send_messages(flex, M2S_REQ, 1);
        flex_finish(flex);
        assert_int_equal(stats->full_epochs, 0);
        assert_int_equal(stats->truncated_epochs, 1);
        assert_int_equal(stats->idle_flits, TRUNCATION_DELAY_FLITS);
        flex_free(flex);
    }
}

/* Two requests fill a flit. */
TEST(the_mac_of_a_full_epoch_opens_another)
{
    for (size_t i = 0; i < COUNT_OF(secure_modes); i++) {
        struct link_config config = config_with(secure_modes[i]);
        struct flex *flex = flex_ready(&config, false);
        const struct ide_stats *stats = &flex->link->ports[DOWN].ide->stats;

        flex_send_messages(flex, M2S_REQ, secure_modes[i] == IDE_SKID ? 2 * 128 : 2 * 5);
        flex_finish(flex);
        assert_int_equal(stats->full_epochs, 1);
        assert_int_equal(stats->truncated_epochs, 1);
        flex_free(flex);
    }
}

TEST(containment_keeps_a_snoop_behind_its_go)
{
    struct link_config config = config_with(IDE_CONTAINMENT);
    struct flex *flex = flex_ready(&config, false);

    flex_send_messages(flex, H2D_RSP, 1);
    flex_send_messages(flex, H2D_REQ, 1);
    flex_finish(flex);
    assert_int_equal(rig_newest(flex->rig)->channel, H2D_REQ);
    flex_free(flex);
}

/* The rig holds each message that arrives to the one that was sent. */
TEST(nothing_is_lost_to_noise_recovery_or_new_keys)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct link_config config = config_with(secure_modes[seed % 2]);
        struct random random = { seed };

        config.bit_error_rate = seed % 3 == 0 ? 0 : 2e-5;
        config.retry_buffer = seed % 4 < 2 ? 22 : 128;
        config.credits = seed < 4 ? 2 : 64;

        struct flex *flex = flex_ready(&config, false);

        for (unsigned round = 0; round < 60; round++) {
            uint64_t dice = flitsim_random_below(&random, 20);

            send_some(flex, &random, 20);
            flex_send_tlps(flex, round % 2, 1);
            flex_run_for(flex, flitsim_random_below(&random, 300 * NS));
            if (dice == 0)
                flitsim_link_retrain(flex->link);
            else if (dice < 6)
                flitsim_link_rekey(flex->link);
        }
        flex_finish(flex);
        assert_int_equal(ide_errors(flex->link), 0);
        assert_true(flex->link->ports[UP].ide->stats.keys > 0);
        flex_free(flex);
    }
}

/* An attacker */

static void assert_caught_and_mended(struct flex *flex, struct random *random)
{
    rig_settle(flex->rig);
    assert_true(flex->link->failed);
    assert_int_equal(ide_errors(flex->link), 1);
    assert_int_equal(
        flex->ends[DOWN].notices[NOTICE_IDE_ERROR] + flex->ends[UP].notices[NOTICE_IDE_ERROR], 1);

    flitsim_link_mend(flex->link);
    rig_settle(flex->rig);
    assert_true(flex->link->trained);
    send_some(flex, random, 10);
    flex_finish(flex);
    assert_int_equal(ide_errors(flex->link), 1);
}

TEST(containment_delivers_nothing_that_a_fault_has_touched)
{
    static const enum link_fault faults[] = { ALTERED_FLIT, REPLAYED_FLIT, DROPPED_FLIT };
    static const uint64_t counts[] = { 1, 1, 2, 7, UINT64_MAX };

    for (uint64_t seed = 0; seed < 150; seed++) {
        struct link_config config = config_with(IDE_CONTAINMENT);
        struct random random = { seed };

        config.retry_buffer = seed % 7 == 0 ? 22 : 128;

        struct flex *flex = flex_ready(&config, false);

        send_some(flex, &random, 30);
        flex_run_for(flex, flitsim_random_below(&random, 100 * NS));
        flitsim_port_inject(&flex->link->ports[seed % 2], faults[seed % 3], counts[seed % 5]);
        flex_send_messages(flex, M2S_RWD, 4);
        flex_send_messages(flex, S2M_DRS, 8);
        assert_caught_and_mended(flex, &random);
        flex_free(flex);
    }
}

/* Flips any bit after the header of one protocol flit, MACs included, and repairs the CRC. */
TEST(containment_delivers_nothing_with_a_flipped_bit)
{
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct link_config config = config_with(IDE_CONTAINMENT);
        struct flex *flex = flex_ready(&config, false);
        struct wire *wire = &flex->link->wire;
        struct random random = { seed };
        uint64_t bit = 32 + flitsim_random_below(&random, 480);
        struct flit_record *victim = NULL;

        send_some(flex, &random, 30);
        flex_send_messages(flex, M2S_RWD, 60);
        flex_send_messages(flex, S2M_DRS, 60);
        flex_run_for(flex, flitsim_random_below(&random, 40 * NS));
        while (victim == NULL || flitsim_bits_get(victim->head, FLIT_TYPE)) {
            flex_run_for(flex, 2 * NS);

            struct beat *beat = &wire->beats[(wire->head + wire->length - 1) & wire->mask];

            assert_true(wire->length > 0);
            victim = beat->holds[seed % 2] ? &beat->flits[seed % 2] : NULL;
        }
        victim->bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        flitsim_flit_seal(victim->bytes, flitsim_crc16_portable);
        assert_caught_and_mended(flex, &random);
        assert_int_equal(flex->link->ports[seed % 2].ide->stats.last_error, IDE_MAC_MISMATCH);
        flex_free(flex);
    }
}

TEST(skid_delivers_altered_data_before_it_knows)
{
    struct link_config config = config_with(IDE_SKID);
    struct rig *rig = rig_new(&config, CXL_MEM, false);
    const struct message message = { .channel = M2S_RWD, .bits = { 1 } };

    rig_settle(rig);
    flitsim_port_inject(&rig->link->ports[DOWN], ALTERED_FLIT, 1);
    rig_send(rig, &message);
    rig_settle(rig);
    assert_int_equal(rig_newest(rig)->data[47], 0x80);
    assert_int_equal(rig->link->ports[DOWN].ide->stats.last_error, IDE_MAC_MISMATCH);
    assert_true(rig->link->failed);
    rig_free(rig);
}

/* The order of flits. In a script, S is IDE.Start with its idles and s is one without, I is
 * IDE.Idle, T a good IDE.TMAC, P a protocol flit, and M one with an H6 slot. */

static enum ide_error play(struct ide_receiver *receiver, char step)
{
    uint8_t flit[FLIT_PAYLOAD_BYTES] = { step == 'M' ? FORMAT_H6 << 5 : 0 };
    struct ide_yield verified;

    if (step == 'P' || step == 'M') {
        memcpy(flit + FLIT_HEADER_BYTES, receiver->full[0].mac, MAC_BYTES);

        enum ide_error error = flitsim_ide_take_protocol(receiver, flit, false, &verified);

        flitsim_ide_end_flit(receiver);
        return error;
    }
    if (step == 'T' && receiver->stream.epoch.flits > 0) {
        struct mac_epoch copy = receiver->stream.epoch;
        uint64_t slot[2] = { 0 };
        uint8_t mac[MAC_BYTES];

        flitsim_epoch_end(&copy, mac);
        flitsim_tmac_put(slot, mac);
        flitsim_slot_store(flit, flitsim_slot_join(slot));
    }
    if (step == 'T' || step == 'I')
        return flitsim_ide_take_control(receiver, step == 'T' ? IDE_TMAC : IDE_IDLE, flit,
                                        &verified);

    enum ide_error error = flitsim_ide_take_control(receiver, IDE_START, flit, &verified);

    for (unsigned i = 0; step == 'S' && i < KEY_REFRESH_FLITS; i++)
        (void)flitsim_ide_take_control(receiver, IDE_IDLE, flit, &verified);
    return error;
}

TEST(a_receiver_holds_flits_to_their_order)
{
    static const struct {
        const char *script;
        enum ide_error last;
    } cases[] = {
        { "SPTIIP", IDE_NO_ERROR },          { "SPPPPTIP", IDE_NO_ERROR },
        { "SPPPPPPPPPPMMT", IDE_NO_ERROR },  { "SM", IDE_MAC_UNEXPECTED },
        { "SPPPPPPPPPPP", IDE_MAC_MISSING }, { "SPI", IDE_MAC_MISSING },
        { "ST", IDE_TMAC_UNEXPECTED },       { "SPPPPPPT", IDE_TMAC_UNEXPECTED },
        { "SPTIP", IDE_EARLY_AFTER_TMAC },   { "sIP", IDE_EARLY_AFTER_START },
        { "P", IDE_EARLY_AFTER_START },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = { 0 };
        struct ide *ide = flitsim_ide_new(&arena, IDE_CONTAINMENT);

        assert_non_null(ide);
        flitsim_ide_open(ide, (struct random){ 1 }, (struct random){ 2 });
        for (const char *step = cases[i].script; *step != '\0'; step++)
            assert_int_equal(play(&ide->receiver, *step),
                             step[1] == '\0' ? cases[i].last : IDE_NO_ERROR);
        flitsim_arena_free(&arena);
    }
}

TEST(nothing_is_lost_to_macs_that_are_as_late_as_they_may_be)
{
    for (size_t i = 0; i < COUNT_OF(secure_modes); i++) {
        struct link_config config = config_with(secure_modes[i]);
        struct flex *flex = flex_ready(&config, true);
        struct random random = { i };

        for (unsigned round = 0; round < 400; round++) {
            struct port *port = &flex->link->ports[round % DIRECTION_COUNT];

            flitsim_ide_inject(&port->ide->sender, MAC_DELAYED,
                               (unsigned)flitsim_random_below(&random, MAC_WINDOW_FLITS));
            send_some(flex, &random, 6);
            flex_run_for(flex, flitsim_random_below(&random, 60 * NS));
            if (round % 50 == 0)
                flitsim_link_rekey(flex->link);
        }
        flex_finish(flex);
        assert_int_equal(ide_errors(flex->link), 0);
        flex_free(flex);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_observer_sees_data_only_without_ide),
        cmocka_unit_test(no_key_stream_serves_twice_across_epochs_directions_keys_and_resets),
        cmocka_unit_test(a_lone_flit_is_followed_by_a_tmac_and_idles),
        cmocka_unit_test(the_mac_of_a_full_epoch_opens_another),
        cmocka_unit_test(containment_keeps_a_snoop_behind_its_go),
        cmocka_unit_test(nothing_is_lost_to_noise_recovery_or_new_keys),
        cmocka_unit_test(containment_delivers_nothing_that_a_fault_has_touched),
        cmocka_unit_test(containment_delivers_nothing_with_a_flipped_bit),
        cmocka_unit_test(skid_delivers_altered_data_before_it_knows),
        cmocka_unit_test(a_receiver_holds_flits_to_their_order),
        cmocka_unit_test(nothing_is_lost_to_macs_that_are_as_late_as_they_may_be),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
