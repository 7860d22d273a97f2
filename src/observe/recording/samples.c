/* Chooses the accesses that are told in full: the slowest, the first that failed, and every nth. */
#include "observe/recording/internal.h"

/* Packets */

/* The flit that held a message's header, if the journal has it. */
static uint64_t first_flit(const struct packet_ring *ring, const struct journal_entry *entry)
{
    uint64_t place = entry->packet;
    const struct kept_packet *flit = flitsim_packet_at(ring, place);

    while (flit != NULL && flit->sent_ps > entry->sent_ps) {
        place = flit->previous;
        flit = flitsim_packet_at(ring, place);
    }
    return flit != NULL && flit->sent_ps == entry->sent_ps ? place : NO_PACKET;
}

static void copy_packet(struct told_story *told, struct packet_copy *copy,
                        const struct packet_ring *ring, uint64_t place)
{
    const struct kept_packet *packet = flitsim_packet_at(ring, place);

    *copy = (struct packet_copy){ packet != NULL ? place : NO_PACKET, told->bytes.length };
    if (packet != NULL)
        flitsim_text_append(&told->bytes, (const char *)packet, flitsim_kept_size(packet));
}

void flitsim_copy_packets(struct told_story *told, const struct journal *journal)
{
    const struct packet_ring *ring = &journal->packets;

    flitsim_text_cut(&told->bytes, 0);
    for (size_t i = 0; i < told->story.step_count; i++) {
        const struct journal_entry *entry = &told->story.steps[i].entry;
        uint64_t first = entry->kind == ENTRY_MESSAGE ? first_flit(ring, entry) : entry->packet;

        copy_packet(told, &told->packets[i][0], ring, first);
        copy_packet(told, &told->packets[i][1], ring,
                    entry->packet != first ? entry->packet : NO_PACKET);
    }
}

/* Samples */

struct offer {
    struct sampler *sampler;
    const struct journal *journal;
    size_t workload;
    const struct ended_access *ended;
    uint64_t latency_ps;
};

NEVER_INLINED static void take(struct sample *sample, const struct offer *offer)
{
    const struct access *access = offer->ended->access;

    sample->workload = offer->workload;
    sample->number = offer->sampler->seen;
    sample->issued_ps = offer->ended->issued_ps;
    sample->latency_ps = offer->latency_ps;
    sample->operation = offer->ended->operation;
    sample->result = access->result;
    sample->journey = access->journey;
    flitsim_story_of_access(&sample->told.story, offer->journal, offer->workload, offer->ended);
    flitsim_copy_packets(&sample->told, offer->journal);
    if (sample->told.bytes.failed)
        flitsim_halt_memory(&offer->journal->system->sim);
}

NEVER_INLINED static void take_slow(const struct offer *offer)
{
    struct sampler *sampler = offer->sampler;
    size_t at = min_u64(sampler->slowest_count, SLOWEST_SAMPLES - 1);
    struct sample *sample = sampler->slowest[at];

    take(sample, offer);
    sampler->slowest_count = at + 1;
    for (; at > 0 && sampler->slowest[at - 1]->latency_ps < sample->latency_ps; at--)
        sampler->slowest[at] = sampler->slowest[at - 1];
    sampler->slowest[at] = sample;
    if (sampler->slowest_count == SLOWEST_SAMPLES)
        sampler->worth_ps = sampler->slowest[SLOWEST_SAMPLES - 1]->latency_ps + 1;
}

/* When there is no room, every second sample goes, and the stride doubles. */
NEVER_INLINED static void take_even(const struct offer *offer)
{
    struct sampler *sampler = offer->sampler;

    if (sampler->even_count == EVEN_SAMPLES) {
        for (size_t i = 1; i < EVEN_SAMPLES / 2; i++) {
            struct sample *spare = sampler->even[i];

            sampler->even[i] = sampler->even[2 * i];
            sampler->even[2 * i] = spare;
        }
        sampler->even_count = EVEN_SAMPLES / 2;
        sampler->stride *= 2;
    }
    take(sampler->even[sampler->even_count++], offer);
}

void flitsim_sampler_offer(struct sampler *sampler, const struct journal *journal, size_t workload,
                           const struct ended_access *ended)
{
    struct offer offer = { sampler, journal, workload, ended,
                           flitsim_now(&journal->system->sim) - ended->issued_ps };

    if (UNLIKELY((sampler->seen++ & (sampler->stride - 1)) == 0))
        take_even(&offer);
    if (UNLIKELY(ended->access->result != ACCESS_DONE)) {
        if (sampler->failed_count < FAILED_SAMPLES)
            take(sampler->failed[sampler->failed_count++], &offer);
    } else if (UNLIKELY(offer.latency_ps >= sampler->worth_ps)) {
        take_slow(&offer);
    }
}

static void release(void *object)
{
    struct sampler *sampler = object;

    for (size_t i = 0; i < COUNT_OF(sampler->room); i++)
        flitsim_text_free(&sampler->room[i].told.bytes);
}

struct sampler *flitsim_sampler_new(struct arena *arena)
{
    struct sampler *sampler = ARENA_NEW(arena, struct sampler);

    if (sampler == NULL || !flitsim_arena_defer(arena, release, sampler))
        return NULL;

    struct sample *next = sampler->room;

    sampler->stride = 1;
    for (size_t i = 0; i < SLOWEST_SAMPLES; i++)
        sampler->slowest[i] = next++;
    for (size_t i = 0; i < FAILED_SAMPLES; i++)
        sampler->failed[i] = next++;
    for (size_t i = 0; i < EVEN_SAMPLES; i++)
        sampler->even[i] = next++;
    return sampler;
}
