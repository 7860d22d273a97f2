/* Writes the blocks of a pcapng file, little-endian. Interfaces are numbered from 0 in the order
 * in which they are written. A comment may be NULL. */
#ifndef FLITSIM_OBSERVE_PCAPNG_H
#define FLITSIM_OBSERVE_PCAPNG_H

#include "base/sink.h"
#include "check/capture_format.h"

struct pcapng_packet {
    uint32_t interface;
    uint64_t time_ns;
    const uint8_t *bytes; /* NULL if only its size is known */
    size_t size_bytes;
    const char *comment;
};

void flitsim_pcapng_section(struct sink *sink, const char *application, const char *comment);
void flitsim_pcapng_interface(struct sink *sink, enum capture_link_type type, const char *name,
                              const char *description);
void flitsim_pcapng_packet(struct sink *sink, const struct pcapng_packet *packet);
void flitsim_pcapng_statistics(struct sink *sink, uint32_t interface, uint64_t time_ns,
                               const char *comment);

#endif
