#include "genz/wire/samples.h"

#include <stdio.h>

#include "base/bits.h"
#include "base/hex.h"
#include "genz/wire/layout.h"
#include "support/test.h"

#define VECTOR_FILE SHARED_DIR "/reference/genz-vectors.tsv"

/* Ends the text at the next separator, moves *rest past it, and returns what came before. */
static char *cut(char **rest, const char *separators)
{
    char *start = *rest;

    *rest += strcspn(start, separators);
    if (**rest != '\0')
        *(*rest)++ = '\0';
    return start;
}

static void add(struct vector *vector, const char *name, const char *value)
{
    if (strcmp(value, "-") != 0)
        vector->fields[vector->field_count++] = (struct assignment){ name, value };
}

static void parse_vector(char *heading, struct vector *vector)
{
    char *rest = vector->line;

    vector->field_count = 0;
    while (*heading != '\0') {
        const char *column = cut(&heading, "\t\n");
        char *value = cut(&rest, "\t\n");

        if (strcmp(column, "kind") == 0) {
            vector->kind = value;
        } else if (strcmp(column, "packet") == 0) {
            vector->packet = packet_of_hex(value);
        } else if (strcmp(column, "other") == 0) {
            while (*value != '\0') {
                const char *name = cut(&value, "=");

                add(vector, name, cut(&value, ";"));
            }
        } else if (strcmp(column, "id") != 0) {
            add(vector, column, value);
        }
    }
}

void for_each_vector(void (*check)(const struct vector *vector))
{
    FILE *file = fopen(VECTOR_FILE, "r");
    struct vector vector = { 0 };
    char heading[sizeof(vector.line)] = "";
    unsigned count = 0;

    if (file == NULL) {
        print_message("there is no %s\n", VECTOR_FILE);
        skip();
        return;
    }
    while (fgets(vector.line, sizeof(vector.line), file) != NULL) {
        char columns[sizeof(heading)];

        if (strncmp(vector.line, "id\t", 3) == 0) {
            memcpy(heading, vector.line, sizeof(heading));
        } else if (vector.line[0] != '#') {
            memcpy(columns, heading, sizeof(columns));
            parse_vector(columns, &vector);
            check(&vector);
            count++;
        }
    }
    fclose(file);
    assert_true(count >= VECTORS);
}

const char *vector_field(const struct vector *vector, const char *name)
{
    for (size_t i = 0; i < vector->field_count; i++) {
        if (strcmp(vector->fields[i].name, name) == 0)
            return vector->fields[i].value;
    }
    return NULL;
}

struct packet packet_of_hex(const char *hex)
{
    struct packet packet = { 0 };

    assert_int_equal(
        flitsim_hex_parse(hex, packet.bytes, sizeof(packet.bytes), &packet.size_bytes, NULL),
        FLITSIM_OK);
    return packet;
}

static const struct {
    uint8_t ocl, opcode;
} operations[] = {
    { 0, 0x00 }, { 0, 0x01 }, { 0, 0x04 }, { 0, 0x13 }, { 0, 0x1B },    { 1, 0x00 },
    { 1, 0x01 }, { 1, 0x04 }, { 1, 0x0A }, { 1, 0x1B }, { 0x1A, 0x07 },
};

static void fill(struct random *random, uint8_t *bytes, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i++)
        bytes[i] = (uint8_t)flitsim_random_next(random);
}

#define RANDOM(name, word, lsb, width, from, member) \
    (member) |= (__typeof__(member))((flitsim_random_next(random) & flitsim_ones(width)) << (from));
#define RANDOM_FORMAT(format, ...) \
    case format:                   \
        format##_ROWS(RANDOM) break;

static void random_fields(struct random *random, size_t operation, struct genz_fields *fields)
{
    struct {
        uint32_t pad_bytes;
    } unused = { 0 }, *derived = &unused;

    GENZ_COMMON_ROWS(RANDOM)
    fields->ocl = operations[operation].ocl;
    fields->opcode = operations[operation].opcode;
    switch (flitsim_genz_format(fields)) {
        GENZ_FORMATS(RANDOM_FORMAT)
    case GENZ_FORMAT_COUNT:
        fail();
    }
    if (!fields->gc)
        fields->dsid = fields->ssid = 0;
    if (!fields->rk)
        fields->rkey = 0;
}

static struct genz_packet random_packet(struct random *random, size_t operation,
                                        unsigned payload_bytes)
{
    struct genz_packet packet;

    do {
        memset(&packet, 0, sizeof(packet));
        random_fields(random, operation, &packet.fields);
        packet.fields.payload_bytes = (uint16_t)payload_bytes;
    } while (flitsim_genz_words(&packet.fields) > GENZ_MOST_WORDS);
    fill(random, packet.payload, payload_bytes);
    if (flitsim_genz_shapes[flitsim_genz_format(&packet.fields)].has_mgr_uuid)
        fill(random, packet.mgr_uuid.bytes, UUID_BYTES);
    if (packet.fields.nh)
        fill(random, packet.next_header, GENZ_NEXT_HEADER_BYTES);
    return packet;
}

void for_random_packets(struct random *random, void (*check)(const struct genz_packet *packet))
{
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        enum genz_format format = flitsim_genz_format(
            &(struct genz_fields){ .ocl = operations[i].ocl, .opcode = operations[i].opcode });
        unsigned least = flitsim_genz_shapes[format].least_payload_bytes;
        unsigned most = flitsim_genz_shapes[format].most_payload_bytes;
        unsigned repeats = least == most ? 32 : 1; /* to meet each mix of optional parts */

        for (unsigned size_bytes = least; size_bytes <= most; size_bytes += 4) {
            bool padded = format != GENZ_OPAQUE && size_bytes > least;

            for (unsigned repeat = 0; repeat < repeats; repeat++) {
                unsigned pad_bytes = padded ? (unsigned)flitsim_random_below(random, 4) : 0;
                struct genz_packet packet = random_packet(random, i, size_bytes - pad_bytes);

                check(&packet);
            }
        }
    }
}

struct packet random_bytes(struct random *random)
{
    size_t operation = flitsim_random_below(random, COUNT_OF(operations) + 1);
    uint64_t lengths = flitsim_random_below(random, 4) == 0 ? 123 : 12;
    struct packet packet = { .size_bytes = 4 * (4 + flitsim_random_below(random, lengths)) };

    fill(random, packet.bytes, packet.size_bytes);
    if (operation < COUNT_OF(operations)) {
        packet.bytes[3] = (uint8_t)((packet.bytes[3] & 0xFC) | (operations[operation].opcode & 3));
        packet.bytes[4] =
            (uint8_t)(operations[operation].ocl << 3 | operations[operation].opcode >> 2);
    }
    return packet;
}
