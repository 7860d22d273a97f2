/* What an agent can do to a line. A plain memory takes only OP_LOAD and OP_STORE; a coherent cache
 * takes them all. The comments name the CXL.cache request that a miss sends. */
#ifndef FLITSIM_SIM_OPERATION_H
#define FLITSIM_SIM_OPERATION_H

#include "base/common.h"

enum operation {
    OP_LOAD,           /* RdShared */
    OP_STORE,          /* RdOwn; RdOwnNoData for a whole line, or one that is shared */
    OP_LOAD_ANY,       /* RdAny */
    OP_LOAD_OWN,       /* RdOwn */
    OP_LOAD_UNCACHED,  /* RdCurr */
    OP_STORE_UNCACHED, /* ItoMWr; WrInv for part of a line */
    OP_STORE_THROUGH,  /* MemWr; WrInv for part of a line */
    OP_STORE_ORDERED,  /* WrInv */
    OP_STORE_WEAK,     /* WOWrInvF; WOWrInv for part of a line */
    OP_ATOMIC,         /* as a store, but it returns the old data */
    OP_PREFETCH_OWN,   /* RdOwn; it returns nothing */
    OP_EVICT,          /* from the agent's own cache */
    OP_FLUSH,          /* from every cache: CLFlush */
    OP_FLUSH_CACHE,    /* evicts every line, then sends CacheFlushed */

    /* Only for a Type 2 device, on its own memory. A flip to device bias reclaims each line of the
     * page from the host, waits for those, and then sets the bias. The other way only sets it. */
    OP_RECLAIM, /* RdOwnNoData */
    OP_SET_DEVICE_BIAS,
    OP_SET_HOST_BIAS,
};

#define BIAS_PAGE_BYTES (4 * KIB)

static inline bool flitsim_is_load(enum operation operation)
{
    return operation == OP_LOAD || (operation >= OP_LOAD_ANY && operation <= OP_LOAD_UNCACHED);
}

/* An atomic is neither a load nor a store here. */
static inline bool flitsim_is_store(enum operation operation)
{
    return operation == OP_STORE || (operation >= OP_STORE_UNCACHED && operation <= OP_STORE_WEAK);
}

enum atomic_kind {
    ATOMIC_ADD,
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_MIN,
    ATOMIC_MAX,
    /* On three 8-byte numbers, a count, a sum and a maximum, it records one 8-byte sample. */
    ATOMIC_RECORD,
};

#define ATOMIC_RECORD_BYTES 24U

/* It works on `size` bytes from `offset` in the line, as one unsigned little-endian number. */
struct atomic {
    enum atomic_kind kind;
    uint8_t offset;
    uint8_t size; /* 1 to 64, and within the line */
    uint8_t operand[LINE_BYTES];
    uint8_t compare[LINE_BYTES];
};

void flitsim_atomic_apply(const struct atomic *atomic, uint8_t line[LINE_BYTES]);

#endif
