/* Damaged traces of every format give records that keep the promises of trace.h, which the fixture
 * checks, or an error that names the file. */
#include "workload/trace/fixture.h"

#include "base/random.h"

#define ROUNDS 200U
#define MAX_BYTES 512U

struct sample {
    size_t length;
    uint8_t bytes[MAX_BYTES];
};

#define SAMPLE(literal) sizeof(literal) - 1, literal

static const struct sample samples[] = {
    { SAMPLE("==1== x\nI  0401ab70,3\n L 1ffefffff8,8\nhi\n M fffffffffffffff0,8\n") },
    { SAMPLE("0x1: R 0x10 8 0x5\n0x2: W (nil); TID: 4\n#eof\n") },
    { SAMPLE("0x10 READ 1\n0x20 P_MEM_WR 5760000000000\n") },
    { SAMPLE("1: read 0x10\n2: (104857) write 0xfffffffffff00000 0xff\n") },
    { SAMPLE("0x10 R\n0x20 W\n") },
    { SAMPLE("1 0x64\n2 0120 192\n") },
    { SAMPLE("1 64 R\n2 128 W\n") },
    { SAMPLE("\xFF\xFEL\0D\0 \0001\0\r\0\n\0") },
    { SAMPLE("gem5\x02\x18\x01\x08\x08\x01\x10\x01\x18\x01\x20\x40\x0A\x08\x02\x10\x04\x18\x01\x20"
             "\x40\x2A\x00") },
    { 192, { [0] = 1, [16] = 2, [64] = 5, [96] = 200, [128] = 9 } },
};

static void mutate(struct sample *sample, struct random *random)
{
    static const char telling[] = "0019fx,:;()# \t\r\n\xFF\x80RWIL";
    size_t at = flitsim_random_below(random, sample->length);
    size_t span = 1 + flitsim_random_below(random, min_u64(sample->length - at, 8));
    uint8_t *spot = sample->bytes + at;

    switch (flitsim_random_below(random, 4)) {
    case 0:
        *spot ^= (uint8_t)(1U << flitsim_random_below(random, 8));
        break;
    case 1:
        *spot = (uint8_t)telling[flitsim_random_below(random, sizeof(telling))];
        break;
    case 2:
        memmove(spot + span, spot, sample->length - at);
        sample->length += span;
        break;
    default:
        memmove(spot, spot + span, sample->length - at - span);
        sample->length -= span;
    }
}

static bool survives(const struct sample *sample, const char *format)
{
    struct reading how = { .format = format, .capacity = 2 };
    struct outcome outcome = read_bytes(sample->bytes, sample->length, how);

    if (outcome.status == FLITSIM_OK)
        assert_true(outcome.counts.reads + outcome.counts.writes > 0);
    else
        assert_refused(outcome, "trace:");
    return outcome.status == FLITSIM_OK;
}

TEST(damage_gives_sound_records_or_an_error)
{
    struct random random = flitsim_random_stream(1, "trace", "mutation");

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct outcome intact = read_bytes(samples[i].bytes, samples[i].length, PLAINLY);
        unsigned survivors = 0;

        assert_int_equal(intact.status, FLITSIM_OK);
        for (unsigned round = 0; round < ROUNDS; round++) {
            struct sample sample = samples[i];

            for (unsigned k = 0; k <= round % 3 && sample.length > 0; k++)
                mutate(&sample, &random);
            survivors += survives(&sample, round % 2 == 0 ? NULL : intact.traits.format);
        }
        assert_in_range(survivors, 1, ROUNDS - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_gives_sound_records_or_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
