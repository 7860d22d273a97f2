#include "cxl/wire/atomic_op.h"

#include <string.h>

static const enum tlp_opcode opcodes[] = {
    [ATOMIC_ADD] = TLP_FETCH_ADD,
    [ATOMIC_SWAP] = TLP_SWAP,
    [ATOMIC_COMPARE_SWAP] = TLP_CAS,
};

static bool is_word(size_t offset, size_t size_bytes)
{
    return (size_bytes == 4 || size_bytes == 8) && offset % size_bytes == 0;
}

bool flitsim_has_atomic_op(const struct atomic *atomic)
{
    return atomic->kind < COUNT_OF(opcodes) && is_word(atomic->offset, atomic->size);
}

/* The value to compare with comes first. The byte enables are reserved. */
struct tlp_header flitsim_atomic_op_pack(const struct atomic *atomic, uint64_t line,
                                         uint8_t *payload)
{
    size_t compare_bytes = atomic->kind == ATOMIC_COMPARE_SWAP ? atomic->size : 0;

    assert(flitsim_has_atomic_op(atomic));
    memcpy(payload, atomic->compare, compare_bytes);
    memcpy(payload + compare_bytes, atomic->operand, atomic->size);

    struct tlp_header header =
        flitsim_tlp_memory(opcodes[atomic->kind], line + atomic->offset, atomic->size);

    flitsim_tlp_set(&header, TLP_LENGTH, (compare_bytes + atomic->size) / DW_BYTES);
    flitsim_tlp_set(&header, TLP_FIRST_BE, 0);
    flitsim_tlp_set(&header, TLP_LAST_BE, 0);
    return header;
}

bool flitsim_atomic_op_unpack(const struct tlp *tlp, struct atomic *atomic)
{
    size_t offset = flitsim_tlp_address(&tlp->header) % LINE_BYTES;
    size_t size_bytes = flitsim_atomic_op_bytes(&tlp->header);
    size_t compare_bytes = flitsim_tlp_length_bytes(&tlp->header) - size_bytes;

    if (!is_word(offset, size_bytes))
        return false;
    *atomic = (struct atomic){ .offset = (uint8_t)offset, .size = (uint8_t)size_bytes };
    while (opcodes[atomic->kind] != flitsim_tlp_kind(&tlp->header))
        atomic->kind++;
    memcpy(atomic->compare, tlp->payload, compare_bytes);
    memcpy(atomic->operand, tlp->payload + compare_bytes, size_bytes);
    return true;
}
