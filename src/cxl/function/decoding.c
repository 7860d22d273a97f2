/* Which addresses a function's CXL.mem serves: those of its HDM decoders (CXL 2.0
 * section 8.2.5.12), or else of its DVSEC's range. */
#include "cxl/function/internal.h"

#define ADDRESS_SPACE_BYTES (UINT64_C(1) << ADDRESS_BITS)

static struct route route_at(const struct function *function, unsigned index)
{
    struct route route = { .decoder = {
                               .base = get(function, flitsim_reg_copy(HDM_BASE, index)) *
                                       DECODER_ALIGNMENT_BYTES,
                               .size_bytes = get(function, flitsim_reg_copy(HDM_SIZE, index)) *
                                             DECODER_ALIGNMENT_BYTES,
                               .granule_shift =
                                   8 + (unsigned)get(function,
                                                     flitsim_reg_copy(HDM_GRANULARITY, index)),
                               .ways = flitsim_hdm_ways(
                                   get(function, flitsim_reg_copy(HDM_WAYS, index))),
                           } };

    route.is_of_type2 = !get(function, flitsim_reg_copy(HDM_HOST_ONLY, index));
    flitsim_store_le64(route.targets, get(function, flitsim_reg_copy(HDM_TARGETS, index)));
    return route;
}

/* A root port has one target, which is its link. */
static bool is_possible(const struct function *function, const struct route *route)
{
    const struct decoder *decoder = &route->decoder;

    if (decoder->ways == 0 || decoder->granule_shift > MOST_GRANULE_SHIFT ||
        decoder->base > ADDRESS_SPACE_BYTES ||
        decoder->size_bytes > ADDRESS_SPACE_BYTES - decoder->base)
        return false;
    if (is_root(function))
        return decoder->ways == 1 && route->targets[0] == get(function, PCIE_PORT_NUMBER);
    if (is_bridge(function))
        return is_power_of_two(decoder->ways) && decoder->ways <= MOST_TARGETS;
    return flitsim_load_le64(route->targets) < DECODER_ALIGNMENT_BYTES;
}

/* What is checked of a decoder that is to be locked. */
static bool is_in_order(const struct function *function, unsigned index, const struct route *route)
{
    for (unsigned way = 1; is_bridge(function) && way < route->decoder.ways; way++)
        if (memchr(route->targets, route->targets[way], way) != NULL)
            return false;
    if (index == 0)
        return true;

    const struct decoder *before = &function->routes[index - 1].decoder;

    return get(function, flitsim_reg_copy(HDM_COMMITTED, index - 1)) &&
           route->decoder.base >= before->base + before->size_bytes;
}

/* What is written to a committed decoder counts only from the next commit. */
static void commit(struct function *function, unsigned index)
{
    unsigned committed = flitsim_reg_copy(HDM_COMMITTED, index);
    unsigned error = flitsim_reg_copy(HDM_ERROR, index);
    bool locks = get(function, flitsim_reg_copy(HDM_LOCK_ON_COMMIT, index));

    if (!get(function, flitsim_reg_copy(HDM_COMMIT, index))) {
        set(function, committed, 0);
        set(function, error, 0);
        function->routes[index] = (struct route){ .decoder.ways = 1 };
    } else if (!get(function, committed) && !get(function, error)) {
        struct route route = route_at(function, index);
        bool ok = is_possible(function, &route) && (!locks || is_in_order(function, index, &route));

        set(function, ok ? committed : error, 1);
        if (ok)
            function->routes[index] = route;
    }
    flitsim_regs_lock(&function->regs, REGS_DECODER, index, locks && get(function, committed));
}

void flitsim_function_commit(struct function *function)
{
    for (unsigned i = 0; i < function->route_count; i++)
        commit(function, i);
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
        decoder = device->routes[0].decoder;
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
    const struct function_setup *setup = &function->setup;

    if (setup->decode == NULL)
        return;
    if (is_bridge(function))
        setup->decode(setup->router, function->routes,
                      get(function, HDM_ENABLE) ? function->route_count : 0);
    else
        setup->decode(setup->router, &(struct route){ .decoder = device_decoder(function) }, 1);
}
