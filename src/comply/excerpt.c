#include "comply/excerpt.h"

#include <inttypes.h>

#include "cxl/coherence/encoding.h"
#include "cxl/coherence/table.h"

#define SHOWN_AFTER_CULPRIT 4U

static size_t oldest(const struct recorder *recorder)
{
    return recorder->history_count - min_u64(recorder->history_count, HISTORY_SIGHTINGS);
}

static const struct sighting *nth(const struct recorder *recorder, size_t index)
{
    return &recorder->history[index % HISTORY_SIGHTINGS];
}

static void write_sighting(const struct sighting *seen, struct text *out)
{
    const char *way = seen->direction == DOWN ? "down" : "up";

    flitsim_text_printf(out, "%11" PRIu64 " ns  %-4s  ", seen->at_ps / NS,
                        seen->kind == SEEN_STATE ? "" : way);
    flitsim_sighting_describe(seen, out);
    flitsim_text_printf(out, "\n");
}

static void write_before(const struct recorder *recorder, size_t end, size_t most, struct text *out)
{
    for (size_t i = end - min_u64(end - oldest(recorder), most); i < end; i++)
        write_sighting(nth(recorder, i), out);
}

static void write_around_culprit(const struct recorder *recorder, struct text *out)
{
    const struct sighting *culprit = recorder->culprit;
    bool is_kept = !flitsim_is_routine(culprit);
    size_t end = recorder->history_count;

    /* A flit comes before what it holds. */
    while (end > oldest(recorder) && nth(recorder, end - 1)->at_ps >= culprit->at_ps + is_kept)
        end--;

    size_t after = min_u64(recorder->history_count - end, SHOWN_AFTER_CULPRIT);

    write_before(recorder, end, EXCERPT_LINES - after, out);
    if (!is_kept)
        write_sighting(culprit, out);
    write_before(recorder, end + after, after, out);
}

/* One line's traffic. A key ties an answer to its request: a kind of identifier, and its value. */

enum key_kind {
    NO_KEY = 0,
    KEY_OF_MEM_TAG = 1 << 16,
    KEY_OF_CQID = 2 << 16,
    KEY_OF_UQID = 3 << 16,
    KEY_OF_DMA_TAG = 4 << 16,
};

static uint64_t key_asked(const struct sighting *seen)
{
    const uint64_t pulls = SET(WRITE_PULL, GO_WRITE_PULL, FAST_GO_WRITE_PULL, GO_ERR_WRITE_PULL);
    const struct message *message = &seen->message;

    if (seen->kind == SEEN_TLP && seen->direction == UP &&
        flitsim_tlp_kind(&seen->tlp.header) == TLP_MRD)
        return KEY_OF_DMA_TAG | flitsim_tlp_tag(&seen->tlp.header);
    if (seen->kind != SEEN_MESSAGE)
        return NO_KEY;
    if (message->channel == D2H_REQ)
        return KEY_OF_CQID | flitsim_message_get(message, D2H_REQ_CQID);
    if (seen->direction == UP)
        return NO_KEY;

    struct signal signal = flitsim_decode_for_cache(message);

    if (flitsim_is_mem_channel(message->channel))
        return flitsim_is_forward(signal.event)
                   ? NO_KEY
                   : KEY_OF_MEM_TAG | flitsim_message_get(message, M2S_TAG);
    return message->channel == H2D_REQ ||
                   (signal.event != ILLEGAL_EVENT && (pulls >> signal.event & 1))
               ? KEY_OF_UQID | signal.uqid
               : NO_KEY;
}

static uint64_t key_answered(const struct sighting *seen)
{
    static const struct {
        enum key_kind kind;
        unsigned field;
    } keys[CHANNEL_COUNT] = {
        [H2D_RSP] = { KEY_OF_CQID, H2D_RSP_CQID }, [H2D_DATA] = { KEY_OF_CQID, H2D_DATA_CQID },
        [D2H_RSP] = { KEY_OF_UQID, D2H_RSP_UQID }, [D2H_DATA] = { KEY_OF_UQID, D2H_DATA_UQID },
        [S2M_NDR] = { KEY_OF_MEM_TAG, S2M_TAG },   [S2M_DRS] = { KEY_OF_MEM_TAG, S2M_TAG },
    };
    const struct message *message = &seen->message;

    if (seen->kind == SEEN_TLP && seen->direction == DOWN &&
        flitsim_tlp_form(&seen->tlp.header) == FORM_COMPLETION)
        return KEY_OF_DMA_TAG | flitsim_tlp_tag(&seen->tlp.header);
    if (seen->kind != SEEN_MESSAGE || keys[message->channel].kind == NO_KEY)
        return NO_KEY;
    return keys[message->channel].kind | flitsim_message_get(message, keys[message->channel].field);
}

/* It follows an answer back to its request, and pulled data back through the pull. */
static bool is_about_suspect(const struct recorder *recorder, size_t index)
{
    for (uint64_t key = NO_KEY; (key = key_answered(nth(recorder, index))) != NO_KEY;) {
        do {
            if (index-- == oldest(recorder))
                return false;
        } while (key_asked(nth(recorder, index)) != key);
    }

    uint64_t address = flitsim_sighting_address(nth(recorder, index));

    return address != NO_ADDRESS_SEEN && address / LINE_BYTES == recorder->suspect / LINE_BYTES;
}

static bool write_about_suspect(const struct recorder *recorder, struct text *out)
{
    size_t found[EXCERPT_LINES];
    size_t count = 0;

    for (size_t i = recorder->history_count; i > oldest(recorder) && count < EXCERPT_LINES; i--)
        if (is_about_suspect(recorder, i - 1))
            found[count++] = i - 1;
    for (size_t i = count; i > 0; i--)
        write_sighting(nth(recorder, found[i - 1]), out);
    return count > 0;
}

void flitsim_write_excerpt(const struct recorder *recorder, struct text *out)
{
    if (recorder->culprit != NULL)
        write_around_culprit(recorder, out);
    else if (recorder->suspect == NO_ADDRESS_SEEN || !write_about_suspect(recorder, out))
        write_before(recorder, recorder->history_count, EXCERPT_LINES, out);
}
