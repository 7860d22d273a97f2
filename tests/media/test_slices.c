/* Slices of one media, against that media uncut. */
#include "media/slices.h"

#include "media/rig.h"
#include "support/test.h"

#define SLICES 3U
#define REQUESTS 600U

static const uint64_t bases[SLICES] = { 0, 256 * MIB, GIB };

struct job {
    struct media_request request;
    uint64_t address;
    struct owner *owner;
    uint64_t done_ps;
};

struct owner {
    struct media_witness witness;
    size_t leaving, written;
    uint64_t address; /* that it last heard of */
};

static void note_done(void *owner, struct media_request *request, uint64_t done_ps)
{
    struct job *job = CONTAINER_OF(request, struct job, request);

    assert_ptr_equal(owner, job->owner);
    assert_int_equal(request->address, job->address);
    job->done_ps = done_ps;
}

static struct sliced_media *slice_up(struct rig *rig, const struct media_config *config,
                                     struct owner owners[SLICES])
{
    struct sliced_media *sliced = flitsim_sliced_media_new(&rig->sim, config, SLICES);

    assert_non_null(sliced);
    for (size_t i = 0; i < SLICES; i++) {
        sliced->slices[i].base = bases[i];
        sliced->slices[i].media.done = note_done;
        sliced->slices[i].media.owner = &owners[i];
    }
    return sliced;
}

static void submit(struct media_slice *slice, struct job *job, uint64_t address, bool write)
{
    *job =
        (struct job){ { .address = address, .write = write }, address, slice->media.owner, NEVER };
    flitsim_media_submit(&slice->media, &job->request);
}

TEST(slices_take_the_time_that_the_whole_would_at_their_bases)
{
    static const char *const presets[] = { "ddr5-4800", "3dxp", "ssd" };
    static struct job jobs[REQUESTS];

    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        struct media_config config = rig_preset(presets[i]);
        struct rig *rig = rig_new(&config);
        struct owner owners[SLICES] = { 0 };
        struct sliced_media *sliced = slice_up(rig, &config, owners);
        const struct access *uncut[REQUESTS];
        struct media_stats stats = { 0 };

        for (size_t k = 0; k < REQUESTS; k++) {
            size_t slice = flitsim_random_below(&rig->random, SLICES);
            uint64_t address = flitsim_random_below(&rig->random, 256) * LINE_BYTES;

            uncut[k] = (k % 3 == 0 ? rig_write : rig_read)(rig, 0, bases[slice] + address);
            submit(&sliced->slices[slice], &jobs[k], address, k % 3 == 0);
        }
        rig_finish(rig);
        for (size_t k = 0; k < REQUESTS; k++)
            assert_int_equal(jobs[k].done_ps, uncut[k]->done_ps);
        sliced->slices[2].media.stats(&sliced->slices[2].media, &stats);
        assert_int_equal(stats.busy_ps, rig_stats(rig).busy_ps);
        rig_free(rig);
    }
}

static void hear_leaving(struct media_witness *witness, uint64_t address)
{
    struct owner *owner = CONTAINER_OF(witness, struct owner, witness);

    owner->leaving++;
    owner->address = address;
}

static void hear_written(struct media_witness *witness, uint64_t address, uint64_t left_ps)
{
    struct owner *owner = CONTAINER_OF(witness, struct owner, witness);

    (void)left_ps;
    owner->written++;
    assert_int_equal(address, owner->address);
}

TEST(a_witness_hears_only_of_its_slice_and_by_its_addresses)
{
    static const uint64_t addresses[SLICES] = { 256 * MIB - LINE_BYTES, 0, 4096 };
    struct media_config config = rig_preset("3dxp");
    struct rig *rig = rig_new(&config);
    struct owner owners[SLICES] = { 0 };
    struct sliced_media *sliced = slice_up(rig, &config, owners);
    struct job jobs[SLICES];

    for (size_t i = 0; i < SLICES; i++) {
        struct media *media = &sliced->slices[i].media;

        owners[i].witness = (struct media_witness){ hear_leaving, hear_written };
        media->witness = i < 2 ? &owners[i].witness : NULL;
        submit(&sliced->slices[i], &jobs[i], addresses[i], true);
        flitsim_clock_run(&rig->sim.clock, NEVER, UINT64_MAX);
        media->write_out(media, addresses[i]);
        flitsim_clock_run(&rig->sim.clock, NEVER, UINT64_MAX);
    }
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(owners[i].leaving, 1);
        assert_int_equal(owners[i].written, 1);
        assert_int_equal(owners[i].address, addresses[i]);
    }
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_take_the_time_that_the_whole_would_at_their_bases),
        cmocka_unit_test(a_witness_hears_only_of_its_slice_and_by_its_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
