#include "cxl/wire/framing.h"

uint32_t flitsim_stp_token(size_t size_bytes, unsigned sequence)
{
    static const unsigned check_masks[] = { 0x4D7, 0x6BC, 0x35E, 0x1AF };
    unsigned dws = (unsigned)(size_bytes / DW_BYTES);
    uint64_t token = STP_NIBBLE;
    unsigned check = 0;

    for (unsigned i = 0; i < COUNT_OF(check_masks); i++)
        check |= (unsigned)__builtin_parity(dws & check_masks[i]) << i;
    flitsim_bits_set(&token, STP_LENGTH, dws);
    flitsim_bits_set(&token, STP_CHECK, check);
    flitsim_bits_set(&token, STP_PARITY, (unsigned)__builtin_parity(dws ^ check));
    flitsim_bits_set(&token, STP_SEQUENCE_HIGH, sequence >> 8);
    flitsim_bits_set(&token, STP_SEQUENCE_LOW, sequence & UINT8_MAX);
    return (uint32_t)token;
}

unsigned flitsim_stp_sequence(uint64_t token)
{
    return (unsigned)(flitsim_bits_get(&token, STP_SEQUENCE_HIGH) << 8 |
                      flitsim_bits_get(&token, STP_SEQUENCE_LOW));
}

size_t flitsim_frame_dllp(uint64_t dllp, uint8_t bytes[FRAMED_DLLP_BYTES])
{
    flitsim_store_le32(bytes, SDP);
    flitsim_dllp_pack(dllp, bytes + FRAMED_DLLP_BYTES - DLLP_BYTES);
    return FRAMED_DLLP_BYTES;
}

size_t flitsim_frame_tlp(const struct tlp *tlp, unsigned sequence,
                         uint8_t bytes[FRAMED_TLP_MOST_BYTES])
{
    uint8_t *body = bytes + DW_BYTES;
    size_t size_bytes = flitsim_tlp_pack(tlp, body);

    flitsim_store_le32(bytes, flitsim_stp_token(size_bytes + TLP_FRAMING_BYTES, sequence));
    flitsim_store_le32(body + size_bytes, flitsim_tlp_lcrc(sequence, body, size_bytes));
    return size_bytes + TLP_FRAMING_BYTES;
}

/* The size of the packet that a token begins, or 0 if it begins none. */
static size_t size_after(uint64_t token)
{
    size_t size_bytes = flitsim_bits_get(&token, STP_LENGTH) * DW_BYTES;

    if ((token & UINT16_MAX) == SDP)
        return FRAMED_DLLP_BYTES;
    bool is_stp = token == flitsim_stp_token(size_bytes, flitsim_stp_sequence(token)) &&
                  size_bytes >= LEAST_FRAMED_TLP_BYTES && size_bytes <= FRAMED_TLP_MOST_BYTES;
    return is_stp ? size_bytes : 0;
}

static bool give_error(struct deframer *deframer, struct frame *frame)
{
    deframer->broken = true;
    *frame = (struct frame){ .kind = FRAME_ERROR };
    return true;
}

static bool give_dllp(struct deframer *deframer, struct frame *frame)
{
    *frame = (struct frame){ .kind = FRAME_DLLP };
    frame->crc_ok =
        flitsim_dllp_unpack(deframer->bytes + FRAMED_DLLP_BYTES - DLLP_BYTES, &frame->dllp);
    flitsim_deframer_restart(deframer);
    return true;
}

/* A TLP that is taken back has its LCRC inverted. */
static bool give_tlp(struct deframer *deframer, bool nullified, struct frame *frame)
{
    *frame = (struct frame){
        .kind = nullified ? FRAME_NULLIFIED : FRAME_TLP,
        .sequence = flitsim_stp_sequence(flitsim_load_le32(deframer->bytes)),
        .bytes = deframer->bytes + DW_BYTES,
        .size_bytes = deframer->wanted_bytes - TLP_FRAMING_BYTES,
    };

    uint32_t lcrc = flitsim_tlp_lcrc(frame->sequence, frame->bytes, frame->size_bytes);

    frame->crc_ok =
        flitsim_load_le32(frame->bytes + frame->size_bytes) == (nullified ? ~lcrc : lcrc);
    flitsim_deframer_restart(deframer);
    return true;
}

/* Skips the rest of a row. False unless all of that is idle. */
static bool skip_idle(const uint8_t *piece, size_t *at)
{
    uint32_t any = 0;

    do {
        any |= flitsim_load_le32(piece + *at);
        *at += DW_BYTES;
    } while (*at % IO_ROW_BYTES != 0);
    return any == 0;
}

bool flitsim_deframe(struct deframer *deframer, const uint8_t piece[IO_PIECE_BYTES], size_t *at,
                     struct frame *frame)
{
    while (*at < IO_PIECE_BYTES && !deframer->broken) {
        uint32_t token = flitsim_load_le32(piece + *at);

        if (deframer->wanted_bytes == 0 && token == 0) {
            if (!skip_idle(piece, at))
                return give_error(deframer, frame);
            continue;
        }
        if (deframer->wanted_bytes == 0)
            deframer->wanted_bytes = size_after(token);
        if (deframer->wanted_bytes == 0)
            return give_error(deframer, frame);
        if (deframer->filled_bytes == deframer->wanted_bytes) {
            *at += token == EDB ? DW_BYTES : 0;
            return give_tlp(deframer, token == EDB, frame);
        }

        size_t size_bytes =
            min_u64(deframer->wanted_bytes - deframer->filled_bytes, IO_PIECE_BYTES - *at);

        memcpy(deframer->bytes + deframer->filled_bytes, piece + *at, size_bytes);
        deframer->filled_bytes += size_bytes;
        *at += size_bytes;
        if (deframer->wanted_bytes == FRAMED_DLLP_BYTES &&
            deframer->filled_bytes == FRAMED_DLLP_BYTES)
            return give_dllp(deframer, frame);
    }
    return false;
}

bool flitsim_holds_only_dllps(const uint8_t piece[IO_PIECE_BYTES])
{
    struct deframer deframer;
    struct frame frame;
    size_t count = 0;

    flitsim_deframer_restart(&deframer);
    for (size_t at = 0; flitsim_deframe(&deframer, piece, &at, &frame); count++)
        if (frame.kind != FRAME_DLLP || !frame.crc_ok)
            return false;
    return count > 0 && deframer.wanted_bytes == 0;
}
