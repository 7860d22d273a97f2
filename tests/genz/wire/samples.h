/* Gen-Z packets to test with: the vectors that linux-genz/genz-utils made, and random ones. */
#ifndef FLITSIM_TESTS_GENZ_WIRE_SAMPLES_H
#define FLITSIM_TESTS_GENZ_WIRE_SAMPLES_H

#include "base/codec.h"
#include "base/random.h"
#include "genz/wire/packet.h"

#define VECTORS 18U

/* A row of the file. Its text is as written there: numbers are hex without 0x. */
struct vector {
    char line[4096];
    const char *kind;
    struct assignment fields[MOST_FIELDS]; /* less those that are absent */
    size_t field_count;
    struct packet packet;
};

/* Skips the test where the file is absent. */
void for_each_vector(void (*check)(const struct vector *vector));

/* NULL if the vector does not list it. */
const char *vector_field(const struct vector *vector, const char *name);

struct packet packet_of_hex(const char *hex);

/* A good packet of each format at each length in words that it can have, with random contents and
 * optional parts. What it does not use is zero. */
void for_random_packets(struct random *random, void (*check)(const struct genz_packet *packet));

/* Random bytes of a size that a packet can have, mostly with an OpCode that has a layout. */
struct packet random_bytes(struct random *random);

#endif
