/* PCIe's AtomicOps: FetchAdd, Swap and CAS. Not modelled: a CAS of 16 bytes. */
#ifndef FLITSIM_CXL_WIRE_ATOMIC_OP_H
#define FLITSIM_CXL_WIRE_ATOMIC_OP_H

#include "cxl/wire/tlp.h"
#include "sim/operation.h"

static inline bool flitsim_is_atomic_op(const struct tlp_header *header)
{
    enum tlp_opcode kind = flitsim_tlp_kind(header);

    return kind == TLP_FETCH_ADD || kind == TLP_SWAP || kind == TLP_CAS;
}

/* Of the operand, and so of the answer. */
static inline size_t flitsim_atomic_op_bytes(const struct tlp_header *header)
{
    return flitsim_tlp_length_bytes(header) / (flitsim_tlp_kind(header) == TLP_CAS ? 2 : 1);
}

/* Whether an AtomicOp can do it. */
bool flitsim_has_atomic_op(const struct atomic *atomic);

/* `line` is the address of the atomic's line, and `payload` has room for 16 bytes. */
struct tlp_header flitsim_atomic_op_pack(const struct atomic *atomic, uint64_t line,
                                         uint8_t *payload);

/* False if its size or its alignment is not allowed. */
bool flitsim_atomic_op_unpack(const struct tlp *tlp, struct atomic *atomic);

#endif
