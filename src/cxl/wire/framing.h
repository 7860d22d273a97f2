/* How TLPs and DLLPs lie in the stream of CXL.io: by PCIe's 128b/130b rules for 16 lanes, whatever
 * the width (CXL 2.0 section 4.1). The stream travels in pieces of 64 bytes, one to a flit. */
#ifndef FLITSIM_CXL_WIRE_FRAMING_H
#define FLITSIM_CXL_WIRE_FRAMING_H

#include "cxl/wire/dllp.h"
#include "cxl/wire/tlp.h"

#define IO_PIECE_BYTES 64U

/* A row has at most one DLLP's token, and is idle from its first idle byte on. */
#define IO_ROW_BYTES 16U

#define FRAMED_DLLP_BYTES (2 + DLLP_BYTES)
#define TLP_FRAMING_BYTES (2 * DW_BYTES) /* the STP token and the LCRC */
#define FRAMED_TLP_MOST_BYTES (TLP_FRAMING_BYTES + TLP_MOST_BYTES)

#define SEQUENCE_NUMBERS 4096U

/* Tokens, as the little-endian number of their bytes. */
#define SDP 0xACF0U
#define EDB 0xC0C0C0C0U
#define STP_NIBBLE 0xFU

/* clang-format off */
enum {
    STP_LENGTH = FIELD(4, 11), /* in DWs, from the token through the LCRC */
    STP_PARITY = FIELD(15, 1),
    STP_SEQUENCE_HIGH = FIELD(16, 4),
    STP_CHECK = FIELD(20, 4),
    STP_SEQUENCE_LOW = FIELD(24, 8),
};
/* clang-format on */

#define LEAST_FRAMED_TLP_BYTES (TLP_FRAMING_BYTES + 3 * DW_BYTES)

/* The token before a TLP, as the little-endian number of its bytes. The size is with the framing.
 */
uint32_t flitsim_stp_token(size_t size_bytes, unsigned sequence);
unsigned flitsim_stp_sequence(uint64_t token);

/* Each returns the size. */
size_t flitsim_frame_dllp(uint64_t dllp, uint8_t bytes[FRAMED_DLLP_BYTES]);
size_t flitsim_frame_tlp(const struct tlp *tlp, unsigned sequence,
                         uint8_t bytes[FRAMED_TLP_MOST_BYTES]);

enum frame_kind {
    FRAME_DLLP,
    FRAME_TLP,
    FRAME_NULLIFIED, /* a TLP that its sender took back */
    FRAME_ERROR,     /* nothing that follows can be read, until the link retrains */
};

struct frame {
    enum frame_kind kind;
    bool crc_ok;
    uint64_t dllp;

    /* Of a TLP, without its framing. */
    unsigned sequence;
    const uint8_t *bytes;
    size_t size_bytes;
};

/* Zeroed, it is at the start of a stream. */
struct deframer {
    size_t filled_bytes;
    size_t wanted_bytes; /* of the packet that has begun; or 0 */
    bool broken;
    uint8_t bytes[FRAMED_TLP_MOST_BYTES];
};

static inline void flitsim_deframer_restart(struct deframer *deframer)
{
    deframer->filled_bytes = deframer->wanted_bytes = 0;
    deframer->broken = false;
}

/* Reads on from `*at` in a piece, to the end of the next frame. False if the piece ends first. A
 * TLP ends only when what follows it shows that it stands. Safe on any bytes; the frame is valid
 * until the next call. */
bool flitsim_deframe(struct deframer *deframer, const uint8_t piece[IO_PIECE_BYTES], size_t *at,
                     struct frame *frame);

/* Whether a piece, read by itself, is one or more intact DLLPs and idle bytes. */
bool flitsim_holds_only_dllps(const uint8_t piece[IO_PIECE_BYTES]);

#endif
