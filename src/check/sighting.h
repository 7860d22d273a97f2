/* One thing that an analyser has found on a link. */
#ifndef FLITSIM_CHECK_SIGHTING_H
#define FLITSIM_CHECK_SIGHTING_H

#include "base/text.h"
#include "cxl/link/tap.h"
#include "cxl/wire/almp.h"
#include "cxl/wire/flit.h"
#include "cxl/wire/framing.h"

/* A flit comes first, and then what it holds or ends. */
enum sighting_kind {
    SEEN_FLIT,
    SEEN_CONTROL, /* a control flit of CXL.cache and CXL.mem */
    SEEN_MESSAGE,
    SEEN_TLP, /* a replay is seen again */
    SEEN_DLLP,
    SEEN_ALMP,
    SEEN_ORDERED_SET,
    SEEN_STATE, /* of both ends */
    SEEN_STREAM_SET,
    SEEN_CREDITS, /* that a flit returns; a replay is not seen again */
};

#define KEPT_PAYLOAD_BYTES 64U

struct sighting {
    enum sighting_kind kind;
    enum direction direction;
    uint64_t at_ps;    /* when it has arrived */
    uint64_t sent_ps;  /* when its flit began to leave; for a stream set, the flit before it */
    const char *fault; /* such as "bad CRC"; or NULL */
    union {
        struct {
            enum flit_protocol protocol; /* FLIT_PROTOCOLS if its ID does not tell */
            bool has_id;
            bool has_sync_headers;
            uint8_t id[PROTOCOL_ID_BYTES];
            uint8_t bytes[FLIT_BYTES];
        } flit;
        uint64_t control[2]; /* slot 0 */
        struct message message;
        struct {
            struct tlp_header header;
            uint32_t prefix;
            unsigned sequence;
            uint8_t payload[KEPT_PAYLOAD_BYTES];
        } tlp;
        uint64_t dllp;
        uint64_t almp;
        struct ordered_set set;
        enum ltssm_state state;
        enum stream_set stream_set;
        struct {
            enum channel channel;
            unsigned count;
        } credits;
    };
};

/* In bytes, of a request for memory in any protocol. */
uint64_t flitsim_sighting_address(const struct sighting *seen);

const char *flitsim_state_name(enum ltssm_state state);
const char *flitsim_stream_set_name(enum stream_set set);

/* Adds a header whose type is not reserved. */
void flitsim_describe_tlp_header(const struct tlp_header *header, struct text *out);

/* Adds it in a few words, without its time and direction. */
void flitsim_sighting_describe(const struct sighting *seen, struct text *out);

#endif
