#include "cxl/host/host.h"

static const struct window *find_window(const struct host *host, uint64_t address)
{
    const struct window *first = host->windows;

    for (size_t count = host->window_count; count > 1; count -= count / 2)
        first += first[count / 2].decoder.base <= address ? count / 2 : 0;
    return host->window_count > 0 && flitsim_decoder_claims(&first->decoder, address) ? first
                                                                                      : NULL;
}

static void fail(struct host *host, struct access *access)
{
    access->result = ACCESS_UNREACHABLE;
    flitsim_delay_line_add(&host->undecoded, access,
                           flitsim_now(host->sim) + host->config.latency_ps);
}

NEVER_INLINED static void route_with_care(struct host *host, const struct window *window,
                                          unsigned way, struct access *access)
{
    struct throttle *throttle = window->throttles[way];

    if ((window->undecoded_ways | window->offline_ways) >> way & 1) {
        fail(host, access);
    } else if (flitsim_throttle_has_room(throttle)) {
        throttle->open++;
        flitsim_root_port_submit(window->targets[way], access);
    } else {
        host->throttled++;
        flitsim_fifo_push(&throttle->waiting, &access->node);
    }
}

static inline void route(struct host *host, struct access *access)
{
    if (access->address - host->base < host->config.capacity_bytes) {
        flitsim_local_memory_submit(&host->local, access);
        return;
    }
    const struct window *window = find_window(host, access->address);
    if (UNLIKELY(window == NULL)) {
        fail(host, access);
        return;
    }
    unsigned way = flitsim_decoder_way(&window->decoder, access->address);
    if (LIKELY(!(window->unusual_ways >> way & 1)))
        flitsim_root_port_submit(window->targets[way], access);
    else
        route_with_care(host, window, way, access);
}

ALL_INLINED static void submit(struct memory *memory, struct access *access)
{
    struct host *host = CONTAINER_OF(memory, struct host, memory);

    if (flitsim_line_order_enter(&host->order, access))
        route(host, access);
}

void flitsim_host_submit_alone(struct host *host, struct access *access)
{
    access->claim = NULL;
    route(host, access);
}

void flitsim_host_submit_to(struct host *host, struct root_port *root, struct access *access)
{
    access->claim = NULL;
    if (root != NULL)
        flitsim_root_port_submit(root, access);
    else
        fail(host, access);
}

static void finish(void *owner, struct access *access)
{
    struct host *host = owner;
    struct fifo freed = { 0 };

    if (access->claim != NULL)
        freed = flitsim_line_order_leave(&host->order, access->claim);
    while (UNLIKELY(!flitsim_fifo_empty(&freed))) {
        struct access *next = FIFO_POP(&freed, struct access);
        flitsim_journey_mark(&next->journey, STAGE_ORDER_WAIT, flitsim_now(host->sim));
        route(host, next);
    }
    access->complete(access);
}

/* For a root port that has a throttle on some way. */
static void finish_throttled(void *owner, struct access *access)
{
    struct host *host = owner;
    const struct window *window = find_window(host, access->address);
    unsigned way = flitsim_decoder_way(&window->decoder, access->address);
    struct throttle *throttle = window->throttles[way];

    if (throttle != NULL)
        flitsim_throttle_note(throttle, access->load);
    while (throttle != NULL && flitsim_throttle_has_room(throttle) &&
           !flitsim_fifo_empty(&throttle->waiting)) {
        struct access *next = FIFO_POP(&throttle->waiting, struct access);

        flitsim_journey_mark(&next->journey, STAGE_TAG_WAIT, flitsim_now(host->sim));
        route_with_care(host, window, way, next);
    }
    finish(host, access);
}

struct host *flitsim_host_new(struct sim *sim, const char *name, const struct host_config *config,
                              size_t most_windows)
{
    struct host *host = ARENA_NEW(&sim->arena, struct host);

    if (host == NULL)
        return NULL;
    host->memory.submit = submit;
    host->sim = sim;
    host->name = name;
    host->config = *config;
    host->end = config->capacity_bytes;
    host->windows = ARENA_ARRAY(&sim->arena, struct window, most_windows);
    host->window_capacity = most_windows;
    flitsim_delay_line_init(&host->undecoded, &sim->clock, finish, host);
    flitsim_line_order_init(&host->order, sim);

    bool ready = flitsim_local_memory_init(&host->local, sim, &host->config.media,
                                           config->latency_ps, finish, host);
    return ready && host->windows != NULL ? host : NULL;
}

struct root_port *flitsim_host_add_root_port(struct host *host, struct port *port)
{
    return flitsim_root_port_new(port, host->name, &host->config, finish, host);
}

void flitsim_host_rebase(struct host *host, uint64_t least)
{
    assert(host->end == host->config.capacity_bytes);
    host->base = round_up(least, DECODER_ALIGNMENT_BYTES);
    host->end += host->base;
}

void flitsim_host_reserve(struct host *host, struct decoder *decoder)
{
    decoder->base = round_up(host->end, DECODER_ALIGNMENT_BYTES);
    host->end = decoder->base + decoder->size_bytes;
    assert(host->end <= UINT64_C(1) << ADDRESS_BITS);
}

struct window *flitsim_host_map(struct host *host, struct window *window)
{
    assert(host->window_count < host->window_capacity);
    flitsim_host_reserve(host, &window->decoder);
    host->windows[host->window_count] = *window;
    return &host->windows[host->window_count++];
}

static void set_bit(struct window *window, unsigned *ways, unsigned way, bool is_set)
{
    *ways = (*ways & ~(1U << way)) | (unsigned)is_set << way;
    window->unusual_ways = window->undecoded_ways | window->offline_ways;
    for (unsigned each = 0; each < window->decoder.ways; each++)
        window->unusual_ways |= (unsigned)(window->throttles[each] != NULL) << each;
}

void flitsim_window_set_decoded(struct window *window, unsigned way, bool decoded)
{
    set_bit(window, &window->undecoded_ways, way, !decoded);
}

void flitsim_window_set_online(struct window *window, unsigned way, bool online)
{
    const struct decoder *decoder = &window->decoder;

    if (!online && !(window->offline_ways >> way & 1))
        flitsim_root_port_doom(
            window->targets[way],
            &(struct line_set){ decoder->base, decoder->size_bytes, *decoder, way });
    set_bit(window, &window->offline_ways, way, !online);
}

bool flitsim_window_add_throttle(struct window *window, unsigned way)
{
    struct root_port *root = window->targets[way];
    const struct host *host = root->host;

    window->throttles[way] = ARENA_NEW(&host->sim->arena, struct throttle);
    if (window->throttles[way] == NULL)
        return false;
    *window->throttles[way] = flitsim_throttle(host->config.tags);
    window->unusual_ways |= 1U << way;
    root->finish = root->refused.release = finish_throttled;
    flitsim_root_port_read_load(root);
    return true;
}

const char *flitsim_host_part_at(const void *host, uint64_t address)
{
    const struct window *window = find_window(host, address);

    if (window == NULL)
        return ((const struct host *)host)->name;
    return window->names[flitsim_decoder_way(&window->decoder, address)];
}
