/* The numbers here are those of CXL 2.0 sections 3.2, 3.3 and 4.2.3 and of appendix B. No constant
 * of the encoder's is used for them. */
#include "support/test.h"

#include "cxl/coherence/encoding.h"

#define CQID UINT64_C(0xA53)
#define UQID UINT64_C(0xC35)
#define LINE UINT64_C(0x2B3456789ABD) /* address bits 51:6 */

struct code {
    uint8_t event;
    uint64_t code;
};

static struct signal signal_of(unsigned event)
{
    return (struct signal){
        .event = (uint8_t)event, .meta = 3, .cqid = CQID, .uqid = UQID, .address = LINE << 6
    };
}

static void assert_bits(const struct message *message, unsigned channel, uint64_t low,
                        uint64_t high)
{
    assert_int_equal(message->channel, channel);
    assert_int_equal(message->bits[0], low);
    assert_int_equal(message->bits[1], high);
}

static struct signal to_home(unsigned event, unsigned channel, uint64_t low, uint64_t high)
{
    struct message message;

    flitsim_encode_for_home(&message, signal_of(event));
    assert_bits(&message, channel, low, high);
    assert_int_equal(flitsim_decode_for_home(&message).event, event);
    return flitsim_decode_for_home(&message);
}

static struct signal to_cache(unsigned event, unsigned channel, uint64_t low, uint64_t high)
{
    struct message message;

    flitsim_encode_for_cache(&message, signal_of(event));
    assert_bits(&message, channel, low, high);
    assert_int_equal(flitsim_decode_for_cache(&message).event, event);
    return flitsim_decode_for_cache(&message);
}

/* Of the `count` values of the field at `lsb`, how many decode. */
static size_t legal_codes(unsigned channel, uint64_t others, unsigned lsb, uint64_t count)
{
    size_t legal = 0;

    for (uint64_t code = 0; code < count; code++) {
        struct message message = { .bits = { others | code << lsb }, .channel = (uint8_t)channel };
        struct signal signal = channel >= D2H_REQ ? flitsim_decode_for_home(&message)
                                                  : flitsim_decode_for_cache(&message);
        legal += signal.event != ILLEGAL_EVENT;
    }
    return legal;
}

TEST(d2h_requests)
{
    /* clang-format off */
    static const struct code codes[] = {
        { RD_CURR, 1 }, { RD_OWN, 2 }, { RD_SHARED, 3 }, { RD_ANY, 4 }, { RD_OWN_NO_DATA, 5 },
        { ITOM_WR, 6 }, { WR_CUR, 7 }, { CL_FLUSH, 8 }, { CLEAN_EVICT, 9 }, { DIRTY_EVICT, 10 },
        { CLEAN_EVICT_NO_DATA, 11 }, { WO_WR_INV, 12 }, { WO_WR_INV_F, 13 }, { WR_INV, 14 },
        { CACHE_FLUSHED, 16 },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        struct signal signal = to_home(codes[i].event, D2H_REQ,
                                       1 | codes[i].code << 1 | CQID << 6 | LINE << 26, LINE >> 38);
        assert_int_equal(signal.cqid, CQID);
        assert_int_equal(signal.address, LINE << 6);
    }
    assert_int_equal(legal_codes(D2H_REQ, 1, 1, 32), 15);
}

TEST(d2h_answers_and_data)
{
    static const struct code codes[] = {
        { RSP_I_HIT_I, 4 }, { RSP_V_HIT_V, 6 },  { RSP_I_HIT_SE, 5 }, { RSP_S_HIT_SE, 1 },
        { RSP_S_FWD_M, 7 }, { RSP_I_FWD_M, 15 }, { RSP_V_FWD_V, 22 },
    };

    for (size_t i = 0; i < COUNT_OF(codes); i++)
        assert_int_equal(
            to_home(codes[i].event, D2H_RSP, 1 | codes[i].code << 1 | UQID << 6, 0).uqid, UQID);
    assert_int_equal(legal_codes(D2H_RSP, 1, 1, 32), 7);
    assert_int_equal(to_home(LINE_DATA, D2H_DATA, 1 | UQID << 1, 0).uqid, UQID);
    assert_int_equal(to_home(BOGUS_DATA, D2H_DATA, 1 | UQID << 1 | 1 << 14, 0).uqid, UQID);
}

TEST(h2d_snoops_and_data)
{
    static const struct code codes[] = { { SNP_DATA, 1 }, { SNP_INV, 2 }, { SNP_CUR, 3 } };

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        struct signal signal =
            to_cache(codes[i].event, H2D_REQ, 1 | codes[i].code << 1 | LINE << 4 | UQID << 50, 0);
        assert_int_equal(signal.uqid, UQID);
        assert_int_equal(signal.address, LINE << 6);
    }
    assert_int_equal(legal_codes(H2D_REQ, 1, 1, 8), 3);
    assert_int_equal(to_cache(DATA, H2D_DATA, 1 | CQID << 1, 0).cqid, CQID);
    assert_int_equal(to_cache(DATA_ERR, H2D_DATA, 1 | CQID << 1 | 1 << 15, 0).cqid, CQID);
}

TEST(h2d_responses)
{
    static const struct code pulls[] = {
        { WRITE_PULL, 1 },         { GO_WRITE_PULL, 5 },       { EXT_CMP, 6 },
        { GO_WRITE_PULL_DROP, 8 }, { FAST_GO_WRITE_PULL, 13 }, { GO_ERR_WRITE_PULL, 15 },
    };
    static const struct code states[] = {
        { GO_S, 1 }, { GO_E, 2 }, { GO_I, 3 }, { GO_ERR, 4 }, { GO_M, 6 },
    };

    for (size_t i = 0; i < COUNT_OF(pulls); i++) {
        struct signal signal =
            to_cache(pulls[i].event, H2D_RSP, 1 | pulls[i].code << 1 | UQID << 5 | CQID << 19, 0);
        assert_int_equal(signal.uqid, UQID);
        assert_int_equal(signal.cqid, CQID);
    }
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        uint64_t bits = 1 | 4 << 1 | states[i].code << 5 | CQID << 19;
        assert_int_equal(to_cache(states[i].event, H2D_RSP, bits, 0).cqid, CQID);
    }
    assert_int_equal(legal_codes(H2D_RSP, 1 | 1 << 5, 1, 16), 7);
    assert_int_equal(legal_codes(H2D_RSP, 1 | 4 << 1, 5, 16), 5);
}

TEST(completions)
{
    static const struct code codes[] = { { CMP, 0 }, { CMP_S, 1 }, { CMP_E, 2 } };
    struct message message;

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        flitsim_encode_completion(&message, codes[i].event, 0xBEEF);
        assert_bits(&message, S2M_NDR, 1 | codes[i].code << 1 | 3 << 4 | 0xBEEF << 8, 0);
        assert_int_equal(flitsim_decode_for_home(&message).event, codes[i].event);
        assert_int_equal(flitsim_decode_for_home(&message).uqid, 0xBEEF);
    }
    assert_int_equal(legal_codes(S2M_NDR, 1, 1, 8), 3);
}

TEST(m2s_requests)
{
    static const struct {
        uint64_t event, has_data, opcode, snoop, field, value, tag;
    } rows[] = {
        { MEM_READ_OWN, 0, 1, 3, 0, 2, UQID },        { MEM_READ_SHARED, 0, 1, 1, 0, 3, UQID },
        { MEM_READ_ANY, 0, 2, 1, 3, 0, UQID },        { MEM_READ_CURRENT, 0, 1, 2, 3, 0, UQID },
        { MEM_READ_INVALIDATE, 0, 1, 3, 3, 0, UQID }, { MEM_READ_UNSNOOPED, 0, 1, 0, 3, 0, UQID },
        { MEM_INV_OWN, 0, 0, 3, 0, 2, UQID },         { MEM_INV_SHARED, 0, 0, 1, 0, 3, UQID },
        { MEM_INV_FLUSH, 0, 0, 3, 0, 0, UQID },       { MEM_INV_KEEP, 0, 0, 3, 3, 0, UQID },
        { MEM_WRITE, 1, 1, 0, 0, 3, UQID },           { MEM_WRITE_INVALIDATE, 1, 1, 3, 0, 0, UQID },
        { MEM_READ_FORWARD, 0, 3, 0, 0, 3, CQID },    { MEM_WRITE_FORWARD, 0, 4, 0, 0, 3, CQID },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        unsigned lsb = rows[i].has_data ? 28 : 29;
        uint64_t low = 1 | rows[i].opcode << 1 | rows[i].snoop << 5 | rows[i].field << 8 |
                       rows[i].value << 10 | rows[i].tag << 12 | LINE << lsb;
        struct signal signal = to_cache(
            (unsigned)rows[i].event, rows[i].has_data ? M2S_RWD : M2S_REQ, low, LINE >> (64 - lsb));
        assert_int_equal(signal.address, LINE << 6);
        assert_int_equal(signal.meta, rows[i].value);
        assert_int_equal(rows[i].tag == CQID ? signal.cqid : signal.uqid, rows[i].tag);
    }
}

/* Bits 11:8 are MetaField and MetaValue. With No-Op, the value does not matter. */
TEST(reserved_metadata_is_illegal_except_where_it_is_ignored)
{
    assert_int_equal(legal_codes(M2S_REQ, 1 | 1 << 1, 8, 16), 4);           /* MemRd, No-Op */
    assert_int_equal(legal_codes(M2S_REQ, 1 | 2 << 1 | 1 << 5, 8, 16), 16); /* MemRdData */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(d2h_requests),
        cmocka_unit_test(d2h_answers_and_data),
        cmocka_unit_test(h2d_snoops_and_data),
        cmocka_unit_test(h2d_responses),
        cmocka_unit_test(completions),
        cmocka_unit_test(m2s_requests),
        cmocka_unit_test(reserved_metadata_is_illegal_except_where_it_is_ignored),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
