/* Which addresses a function's CXL.mem serves: those of its HDM decoder (CXL 2.0 section 8.2.5.12),
 * or else of its DVSEC's range. */
#include "cxl/function/internal.h"

#define MOST_GRANULARITY_CODE 6U
#define ADDRESS_SPACE_BYTES (UINT64_C(1) << ADDRESS_BITS)

/* A root port has one target, which is its link. */
static bool is_legal(const struct function *function, const struct decoder *decoder)
{
    if (decoder->ways == 0 || get(function, HDM_GRANULARITY) > MOST_GRANULARITY_CODE ||
        decoder->base > ADDRESS_SPACE_BYTES ||
        decoder->size_bytes > ADDRESS_SPACE_BYTES - decoder->base)
        return false;
    if (is_root(function))
        return decoder->ways == 1 &&
               (uint8_t)get(function, HDM_TARGETS) == get(function, PCIE_PORT_NUMBER);
    return get(function, HDM_TARGETS) < DECODER_ALIGNMENT_BYTES;
}

/* What is written to a committed decoder counts only from the next commit. */
void flitsim_function_commit(struct function *function)
{
    struct decoder decoder = {
        .base = get(function, HDM_BASE) * DECODER_ALIGNMENT_BYTES,
        .size_bytes = get(function, HDM_SIZE) * DECODER_ALIGNMENT_BYTES,
        .granule_shift = 8 + (unsigned)get(function, HDM_GRANULARITY),
        .ways = flitsim_hdm_ways(get(function, HDM_WAYS)),
    };

    if (!get(function, HDM_COMMIT)) {
        set(function, HDM_COMMITTED, 0);
        set(function, HDM_ERROR, 0);
    } else if (!get(function, HDM_COMMITTED) && !get(function, HDM_ERROR)) {
        set(function, is_legal(function, &decoder) ? HDM_COMMITTED : HDM_ERROR, 1);
        function->committed = decoder;
    }
    flitsim_regs_lock(&function->regs, REGS_HDM,
                      get(function, HDM_COMMITTED) && get(function, HDM_LOCK_ON_COMMIT));
    flitsim_function_decode(function);
}

/* A device serves no more than its capacity, though its registers count whole 256 MiB. */
static struct decoder device_decoder(const struct function *device)
{
    uint64_t capacity_bytes = device->setup.memory.capacity_bytes;
    struct decoder decoder = {
        .base = get(device, CXLDEV_BASE_HIGH) << 32 |
                get(device, CXLDEV_BASE_LOW) * DECODER_ALIGNMENT_BYTES,
        .size_bytes = capacity_bytes,
        .granule_shift = 8,
        .ways = 1,
    };
    bool serves = get(device, CXLDEV_HAS_MEM) && get(device, CXLDEV_MEM_ENABLE);

    if (get(device, HDM_ENABLE) && get(device, HDM_COMMITTED)) {
        decoder = device->committed;
        if (decoder.ways > 1)
            capacity_bytes &= UINT64_MAX << decoder.granule_shift;
        decoder.size_bytes = min_u64(decoder.size_bytes, capacity_bytes * decoder.ways);
    } else if (get(device, HDM_ENABLE)) {
        serves = false;
    }
    return serves ? decoder : (struct decoder){ .ways = 1 };
}

void flitsim_function_decode(struct function *function)
{
    struct decoder decoder = { .ways = 1 };

    if (!is_root(function))
        decoder = device_decoder(function);
    else if (get(function, HDM_ENABLE) && get(function, HDM_COMMITTED))
        decoder = function->committed;
    if (function->setup.decode != NULL)
        function->setup.decode(function->setup.router, &decoder);
}
