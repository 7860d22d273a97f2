/* A block is made in place in the sink: its type, its size, its body, its options, and its size
 * again. All is padded to words of four bytes. */
#include "observe/pcapng.h"

#include "base/bits.h"

#define WORD_BYTES 4U
#define MOST_OPTION_BYTES UINT16_MAX

/* Room for two of the longest options, and all else. */
#define MOST_BLOCK_BYTES (2 * MOST_OPTION_BYTES + 4 * KIB)
#define MOST_BARE_PACKET_BLOCK_BYTES KIB

/* The power of ten. Wireshark 4.0 shows nothing finer, and misreads picoseconds after 18 ms. */
#define NANOSECONDS 9U

#define UNKNOWN_SIZE UINT32_MAX
#define NO_SNAP_LIMIT 0U

struct block {
    struct sink *sink;
    uint8_t *start;
    uint8_t *end;
    bool has_options;
};

static void put_word(struct block *block, uint32_t word)
{
    flitsim_store_le32(block->end, word);
    block->end += WORD_BYTES;
}

static void put_padded(struct block *block, const void *bytes, size_t size_bytes)
{
    flitsim_store_le32(block->end + size_bytes, 0);
    memcpy(block->end, bytes, size_bytes);
    block->end += round_up(size_bytes, WORD_BYTES);
}

static void put_time(struct block *block, uint64_t time_ns)
{
    put_word(block, (uint32_t)(time_ns >> 32));
    put_word(block, (uint32_t)time_ns);
}

static void put_option(struct block *block, enum pcapng_option code, const void *value,
                       size_t size_bytes)
{
    put_word(block, (uint32_t)size_bytes << 16 | code);
    put_padded(block, value, size_bytes);
    block->has_options = true;
}

static void put_text(struct block *block, enum pcapng_option code, const char *text)
{
    if (text != NULL)
        put_option(block, code, text, min_u64(strlen(text), MOST_OPTION_BYTES));
}

static struct block begin(struct sink *sink, enum pcapng_block type, size_t most_bytes)
{
    uint8_t *start = flitsim_sink_reserve(sink, most_bytes);
    struct block block = { .sink = sink, .start = start, .end = start };

    put_word(&block, type);
    put_word(&block, 0);
    return block;
}

static void end(struct block *block)
{
    if (block->has_options)
        put_word(block, PCAPNG_END_OF_OPTIONS);

    uint32_t size_bytes = (uint32_t)(block->end - block->start) + WORD_BYTES;

    put_word(block, size_bytes);
    flitsim_store_le32(block->start + WORD_BYTES, size_bytes);
    flitsim_sink_advance(block->sink, size_bytes);
}

void flitsim_pcapng_section(struct sink *sink, const char *application, const char *comment)
{
    struct block block = begin(sink, PCAPNG_SECTION, MOST_BLOCK_BYTES);

    put_word(&block, PCAPNG_BYTE_ORDER);
    put_word(&block, PCAPNG_MAJOR_VERSION);
    put_word(&block, UNKNOWN_SIZE);
    put_word(&block, UNKNOWN_SIZE);
    put_text(&block, PCAPNG_COMMENT, comment);
    put_text(&block, PCAPNG_SHB_APPLICATION, application);
    end(&block);
}

void flitsim_pcapng_interface(struct sink *sink, enum capture_link_type type, const char *name,
                              const char *description)
{
    struct block block = begin(sink, PCAPNG_INTERFACE, MOST_BLOCK_BYTES);

    put_word(&block, type);
    put_word(&block, NO_SNAP_LIMIT);
    put_text(&block, PCAPNG_IF_NAME, name);
    put_text(&block, PCAPNG_IF_DESCRIPTION, description);
    put_option(&block, PCAPNG_IF_RESOLUTION, &(uint8_t){ NANOSECONDS }, 1);
    end(&block);
}

ALL_INLINED void flitsim_pcapng_packet(struct sink *sink, const struct pcapng_packet *packet)
{
    struct block block =
        begin(sink, PCAPNG_PACKET,
              packet->comment != NULL ? MOST_BLOCK_BYTES : MOST_BARE_PACKET_BLOCK_BYTES);

    assert(packet->size_bytes <= MOST_BARE_PACKET_BLOCK_BYTES / 2);
    put_word(&block, packet->interface);
    put_time(&block, packet->time_ns);
    put_word(&block, packet->bytes != NULL ? (uint32_t)packet->size_bytes : 0);
    put_word(&block, (uint32_t)packet->size_bytes);
    if (packet->bytes != NULL)
        put_padded(&block, packet->bytes, packet->size_bytes);
    put_text(&block, PCAPNG_COMMENT, packet->comment);
    end(&block);
}

void flitsim_pcapng_statistics(struct sink *sink, uint32_t interface, uint64_t time_ns,
                               const char *comment)
{
    struct block block = begin(sink, PCAPNG_STATISTICS, MOST_BLOCK_BYTES);

    put_word(&block, interface);
    put_time(&block, time_ns);
    put_text(&block, PCAPNG_COMMENT, comment);
    end(&block);
}
