/* Which addresses a function's CXL.mem serves: those of its HDM decoders (CXL 2.0
 * section 8.2.5.12), or else of its DVSEC's range. */
#include "cxl/function/internal.h"

#define ADDRESS_SPACE_BYTES (UINT64_C(1) << ADDRESS_BITS)
#define NO_ROUTE ((struct route){ .decoder.ways = 1 })

/* Each decoder of a device takes its share of the range from where the one before it ends, after a
 * skip. */
static uint64_t device_base_at(const struct function *device, unsigned index)
{
    uint64_t skip =
        min_u64(get(device, flitsim_reg_copy(HDM_TARGETS, index)), ADDRESS_SPACE_BYTES) &
        -DECODER_ALIGNMENT_BYTES;

    if (index == 0)
        return skip;

    const struct route *before = &device->routes[index - 1];

    return before->device_base + before->decoder.size_bytes / before->decoder.ways + skip;
}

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
    if (is_bridge(function))
        flitsim_store_le64(route.targets, get(function, flitsim_reg_copy(HDM_TARGETS, index)));
    else
        route.device_base = device_base_at(function, index);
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
    return route->device_base < ADDRESS_SPACE_BYTES;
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
        function->routes[index] = NO_ROUTE;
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
static struct route within_capacity(const struct function *device, struct route route)
{
    uint64_t capacity_bytes = device->setup.memory.capacity_bytes;
    uint64_t left_bytes = capacity_bytes - min_u64(route.device_base, capacity_bytes);

    if (route.decoder.ways > 1)
        left_bytes &= UINT64_MAX << route.decoder.granule_shift;
    route.decoder.size_bytes = min_u64(route.decoder.size_bytes, left_bytes * route.decoder.ways);
    return route;
}

static struct route route_of_dvsec(const struct function *device)
{
    return (struct route){ .decoder = {
                               .base = get(device, CXLDEV_BASE_HIGH) << 32 |
                                       get(device, CXLDEV_BASE_LOW) * DECODER_ALIGNMENT_BYTES,
                               .size_bytes = device->setup.memory.capacity_bytes,
                               .granule_shift = 8,
                               .ways = 1,
                           } };
}

static void decode_in_device(const struct function *device)
{
    bool serves = get(device, CXLDEV_HAS_MEM) && get(device, CXLDEV_MEM_ENABLE);
    struct route routes[USUAL_DECODERS];

    for (size_t i = 0; i < device->route_count; i++)
        routes[i] = serves && get(device, HDM_ENABLE) ? within_capacity(device, device->routes[i])
                                                      : NO_ROUTE;
    if (serves && !get(device, HDM_ENABLE))
        routes[0] = route_of_dvsec(device);
    device->setup.decode(device->setup.router, routes, device->route_count);
}

/* HDM Decoder Enable is only for devices, which have their DVSEC's range to choose instead. */
void flitsim_function_decode(struct function *function)
{
    const struct function_setup *setup = &function->setup;

    if (setup->decode == NULL)
        return;
    if (is_bridge(function))
        setup->decode(setup->router, function->routes, function->route_count);
    else
        decode_in_device(function);
}
