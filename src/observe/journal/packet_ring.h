/* The bytes of the latest packets. A packet is known by its place, which no later one gets. */
#ifndef FLITSIM_OBSERVE_JOURNAL_PACKET_RING_H
#define FLITSIM_OBSERVE_JOURNAL_PACKET_RING_H

#include "base/arena.h"
#include "base/codec.h"

#define NO_PACKET 0U

enum packet_kind {
    PACKET_FLIT_DOWN,
    PACKET_FLIT_UP,
    PACKET_FLIT_DATA,
    PACKET_TLP,
    PACKET_GENZ,
};

struct kept_packet {
    uint64_t sent_ps;
    uint64_t previous; /* of a flit: the place of the one before it on its wire */
    uint32_t size_bytes;
    uint8_t kind;     /* an enum packet_kind */
    bool is_all_data; /* as far as its receiver could tell */
    bool is_encrypted;
    uint8_t bytes[];
};

#define MOST_KEPT_PACKET_BYTES (sizeof(struct kept_packet) + MOST_PACKET_BYTES)

/* No packet wraps: the last one runs on into some slack. */
struct packet_ring {
    uint8_t *bytes;
    uint64_t mask;
    uint64_t next;
};

/* `size_bytes` is a power of two. False when memory has run out. */
static inline bool flitsim_packet_ring_init(struct packet_ring *ring, struct arena *arena,
                                            size_t size_bytes)
{
    ring->bytes = ARENA_ARRAY(arena, uint8_t, size_bytes + MOST_KEPT_PACKET_BYTES);
    ring->mask = size_bytes - 1;
    ring->next = size_bytes; /* so that NO_PACKET is long gone */
    return ring->bytes != NULL;
}

static inline size_t flitsim_kept_size(const struct kept_packet *packet)
{
    return round_up(offsetof(struct kept_packet, bytes) + packet->size_bytes, sizeof(uint64_t));
}

/* Room for the next packet, which the caller fills in and then keeps. */
static inline struct kept_packet *flitsim_packet_room(const struct packet_ring *ring)
{
    return (struct kept_packet *)(void *)(ring->bytes + (ring->next & ring->mask));
}

/* Returns its place. */
static inline uint64_t flitsim_packet_keep(struct packet_ring *ring)
{
    uint64_t place = ring->next;

    ring->next += flitsim_kept_size(flitsim_packet_room(ring));
    return place;
}

/* NULL once it is gone. */
static inline const struct kept_packet *flitsim_packet_at(const struct packet_ring *ring,
                                                          uint64_t place)
{
    if (ring->next - place > ring->mask)
        return NULL;
    return (const struct kept_packet *)(const void *)(ring->bytes + (place & ring->mask));
}

#endif
