/* What the analyser makes of known bytes. The CRCs are by the masks of CXL 2.0 section 4.2.8.7. */
#include "check/analyser.h"
#include "support/test.h"

struct known_flit {
    uint8_t id;
    uint8_t start[32]; /* the rest is zero */
    uint16_t crc;
};

/* clang-format off */
static const struct known_flit init_param  = { 0x55, { 1, 0, 0, 0, 0x8C, 0, 0, 0, 2, 0, 0, 0x3F }, 0x57E5 };
static const struct known_flit retry_frame = { 0x55, { 1, 0, 0, 0, 0x31 }, 0x4198 };
static const struct known_flit retry_req   = { 0x55, { 1, 0, 0, 0, 0x11, 0, 0, 0, 5, 0, 1 }, 0xBE8F };
static const struct known_flit mem_rd      = { 0x55, { 0xA0, 0x24, 1, 0, 3, 0x43, 0x23, 0x21, 0, 0, 0x80 }, 0x2B96 };
static const struct known_flit ask_active  = { 0xCC, { 0, 8, 0x81, 2, 0, 8, 0x81, 2, 0, 8, 0x81, 2, 0, 8, 0x81, 2 }, 0 };

/* Ack 1, and a CfgRd0 of 01:00.0 with its STP token and LCRC. */
static const struct known_flit ack_and_read = { 0xFF, {
    0xF0, 0xAC, 0, 0, 0, 1, 0x12, 0x79,
    0x5F, 0, 0x60, 0, 4, 0, 0, 1, 0, 0, 0, 0x0F, 1, 0, 0, 0, 0x4F, 0xA6, 0x2A, 0xFF }, 0 };
/* clang-format on */

struct bench {
    struct clock clock;
    struct analyser analyser;
    struct text found; /* but for good flits */
    uint8_t id[PROTOCOL_ID_BYTES];
    uint8_t bytes[FLIT_BYTES];
    uint8_t followed_by;
};

static void note(void *context, const struct sighting *seen)
{
    struct bench *bench = context;

    if (seen->kind == SEEN_FLIT && seen->fault == NULL)
        return;
    flitsim_sighting_describe(seen, &bench->found);
    flitsim_text_printf(&bench->found, "; ");
}

static void set_up(struct bench *bench)
{
    *bench = (struct bench){ 0 };
    flitsim_analyser_init(&bench->analyser,
                          &(struct analyser_setup){ &bench->clock, false, note, bench });
}

static void load(struct bench *bench, struct known_flit flit)
{
    memset(bench->bytes, 0, FLIT_BYTES);
    memcpy(bench->bytes, flit.start, sizeof(flit.start));
    bench->bytes[FLIT_PAYLOAD_BYTES] = (uint8_t)flit.crc;
    bench->bytes[FLIT_PAYLOAD_BYTES + 1] = (uint8_t)(flit.crc >> 8);
    bench->id[0] = bench->id[1] = flit.id;
}

/* Sends what is loaded down. */
static void check(struct bench *bench, const char *expected)
{
    struct link_tap *tap = &bench->analyser.tap;

    tap->flit(tap, &(struct wire_flit){ DOWN, .id = bench->id, .bytes = bench->bytes,
                                        .followed_by = &bench->followed_by });
    assert_string_equal(flitsim_text_string(&bench->found), expected);
    flitsim_text_free(&bench->found);
    bench->found = (struct text){ 0 };
}

static void check_flit(struct bench *bench, struct known_flit flit, const char *expected)
{
    load(bench, flit);
    check(bench, expected);
}

/* For a control flit that has no published CRC. */
static void check_sealed(struct bench *bench, struct known_flit flit, const char *expected)
{
    load(bench, flit);
    flitsim_flit_seal(bench->bytes, flitsim_crc16_best());
    check(bench, expected);
}

#define MEM_RD_TEXT "M2S Req MemRd MetaField=0x3 Tag=0x1234 Addr=0x100000040; "

TEST(each_kind_of_flit_gives_what_it_holds)
{
    struct bench bench;

    set_up(&bench);
    check_flit(&bench, init_param, "INIT.Param; ");
    check_flit(&bench, retry_req, "RETRY.Req; ");
    check_flit(&bench, mem_rd, MEM_RD_TEXT);
    check_flit(&bench, ask_active, "ALMP request of CXL.cache/mem: Active; ");
    check_flit(&bench, ack_and_read, "DLLP Ack 0x00000001; CfgRd0 ID=0x100 Offset=0x0 Tag=0x0; ");
    bench.followed_by = SET_CONTROL_SKP;
    check_flit(&bench, (struct known_flit){ .id = 0x4B }, "control SKP ordered set; ");
}

TEST(credits_are_for_the_other_direction)
{
    struct bench bench;

    set_up(&bench);
    check_sealed(&bench, (struct known_flit){ 0x55, { 1, 0, 0xB0, 0xF1, 0x10 }, 0 },
                 "LLCRD; credits for 1 D2H Req; credits for 4 S2M NDR; credits for 64 S2M DRS; ");
}

TEST(damage_is_named)
{
    struct bench bench;

    set_up(&bench);
    load(&bench, ask_active);
    bench.bytes[15] ^= 1;
    check(&bench, "ALMP request of CXL.cache/mem: Active (its copies differ); ");
    load(&bench, ack_and_read);
    bench.bytes[7] ^= 1;
    bench.bytes[27] ^= 1;
    check(&bench, "DLLP Ack 0x00000001 (bad CRC); CfgRd0 ID=0x100 Offset=0x0 Tag=0x0 (bad LCRC); ");
    load(&bench, ack_and_read);
    bench.bytes[9] ^= 1;
    check(&bench, "DLLP Ack 0x00000001; a TLP (bad framing); ");
    load(&bench, init_param);
    bench.id[0] = 0x54;
    check(&bench, "CXL.cache/mem flit, ID 5455 (bad protocol ID); INIT.Param; ");
    bench.id[0] = 0xFF;
    check(&bench, "unknown flit, ID ff55 (bad protocol ID); ");
}

TEST(after_a_bad_crc_nothing_counts_until_a_framed_ack)
{
    static const struct known_flit retry_ack = { 0x55, { 1, 0, 0, 0, 0x21 }, 0 };
    struct bench bench;

    set_up(&bench);
    load(&bench, mem_rd);
    bench.bytes[40] ^= 1;
    check(&bench, "CXL.cache/mem flit, ID 5555 (bad CRC); ");
    for (unsigned frames = 4; frames <= 5; frames++) {
        check_flit(&bench, mem_rd, "");
        for (unsigned i = 0; i < frames; i++)
            check_flit(&bench, retry_frame, "RETRY.Frame; ");
        check_sealed(&bench, retry_ack, "RETRY.Ack; ");
    }
    check_flit(&bench, mem_rd, MEM_RD_TEXT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_flit_gives_what_it_holds),
        cmocka_unit_test(credits_are_for_the_other_direction),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(after_a_bad_crc_nothing_counts_until_a_framed_ack),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
