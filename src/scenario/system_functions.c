/* Gives both ends of each link their registers, and each root port its firmware. */
#include "cxl/firmware/firmware.h"
#include "scenario/system.h"

/* Where the decoders take effect */

/* What belongs to one link, and is known only when all memory has its addresses. */
struct slot {
    struct platform *platform;
    unsigned number;
    struct decoder region;

    /* How the host reaches the device. Type 3 has the first two, and Types 1 and 2 the third. */
    struct window *window;
    unsigned way;
    struct attachment *attachment;
};

static void decode_in_type3(void *router, const struct decoder *decoder)
{
    ((struct type3 *)router)->decoder = *decoder;
}

/* Its memory has the one place that its Home agent knows. */
static void decode_in_type2(void *router, const struct decoder *decoder)
{
    struct own_memory *own = router;

    own->closed = !flitsim_decoder_covers(decoder, &own->decoder);
}

static void decode_in_host(void *router, const struct decoder *decoder)
{
    const struct slot *slot = router;

    if (slot->window != NULL)
        flitsim_window_follow(slot->window, slot->way, decoder);
    else if (slot->attachment != NULL && slot->region.size_bytes > 0)
        flitsim_domain_close_memory(slot->attachment,
                                    !flitsim_decoder_covers(decoder, &slot->region));
}

static void trust_in_host(void *router, unsigned level)
{
    const struct slot *slot = router;

    if (slot->attachment != NULL)
        flitsim_domain_set_trust(slot->attachment, level);
}

/* Functions */

/* The link bounds what the media could give. */
static struct memory_rating rating_of(const struct media_config *media, uint64_t latency_ps,
                                      const struct link_config *link)
{
    uint64_t link_bytes_per_s = link->lanes * link->transfers_per_s / 8;
    struct media_rating rating = flitsim_media_rating(media);

    return (struct memory_rating){
        .read_latency_ps = latency_ps + rating.read_latency_ps,
        .write_latency_ps = latency_ps + rating.write_latency_ps,
        .read_bytes_per_s = min_u64(rating.read_bytes_per_s, link_bytes_per_s),
        .write_bytes_per_s = min_u64(rating.write_bytes_per_s, link_bytes_per_s),
        .drain_ps = rating.drain_ps,
    };
}

static struct function_setup device_setup(struct system *system, size_t index)
{
    static const enum function_kind kinds[] = {
        [COMPONENT_PCIE] = FUNCTION_PCIE,
        [COMPONENT_TYPE1] = FUNCTION_TYPE1,
        [COMPONENT_TYPE2] = FUNCTION_TYPE2,
        [COMPONENT_TYPE3] = FUNCTION_TYPE3,
    };
    const struct link_spec *link = &system->scenario->links[index];
    const struct component_spec *spec = &system->scenario->components[link->device];
    const struct component *device = &system->components[link->device];
    struct function_setup setup = {
        .kind = kinds[spec->kind],
        .port = &system->links[index]->ports[UP],
        .transactor = system->transactors[index][UP],
        .io = spec->io,
        .serial_number = link->device,
        .latency_ps =
            spec->kind == COMPONENT_TYPE3 ? spec->type3.latency_ps : spec->accelerator.latency_ps,
        .cache_bytes = flitsim_has_cxl_cache(spec->kind) ? spec->cache.size_bytes : 0,
        .flush_power_mw = spec->flush_power_mw,
    };

    if (spec->kind == COMPONENT_TYPE3) {
        setup.memory = rating_of(&spec->type3.media, setup.latency_ps, &link->config);
        setup.memory.capacity_bytes = spec->type3.capacity_bytes;
        setup.memory.persistent_bytes = spec->type3.persistent_bytes;
        setup.mailbox = device->type3->mailbox;
        setup.decode = decode_in_type3;
        setup.router = device->type3;
    } else if (spec->kind == COMPONENT_TYPE2) {
        setup.memory = rating_of(&spec->accelerator.media, setup.latency_ps, &link->config);
        setup.memory.capacity_bytes = spec->accelerator.capacity_bytes;
        setup.decode = decode_in_type2;
        setup.router = &device->accelerator->memory->own;
    }
    return setup;
}

static bool add_functions(struct system *system, size_t index, struct slot *slot)
{
    const struct link_spec *link = &system->scenario->links[index];
    const struct component_spec *host = &system->scenario->components[link->host];
    struct function_setup device = device_setup(system, index);
    struct function_setup root = {
        .kind = FUNCTION_ROOT_PORT,
        .port = &system->links[index]->ports[DOWN],
        .transactor = system->transactors[index][DOWN],
        .io = host->io,
        .id = flitsim_slot_id(slot->number),
        .slot = slot->number,
        .host_memory_bytes = slot->platform->memory_bytes,
        .interrupt_address = slot->platform->interrupt_address,
        .decode = decode_in_host,
        .router = slot,
    };
    struct function **functions = system->functions[index];

    functions[UP] = flitsim_function_new(&device);
    functions[DOWN] = flitsim_function_new(&root);
    if (functions[UP] == NULL || functions[DOWN] == NULL)
        return false;
    /* No device asks for a line before the firmware trusts it. To tell the Home agent of the level
     * at power-on would only make it check every request of the run. */
    functions[DOWN]->setup.trust = trust_in_host;

    struct firmware_setup firmware = {
        .platform = slot->platform,
        .root = functions[DOWN],
        .latency_ps = host->host.latency_ps,
        .max_read_bytes = device.io.max_read_bytes,
        .io_weight = (unsigned)link->config.io_weight,
        .cachemem_weight = (unsigned)link->config.cachemem_weight,
        .aspm = link->config.l1_after_ps > 0,
        .trust_level = system->scenario->components[link->device].trust_level,
        .gpf_timeout_ps = host->host.gpf_timeout_ps,
        .region = slot->region,
    };

    system->firmware[index] = flitsim_firmware_new(&firmware);
    return system->firmware[index] != NULL;
}

/* Addresses */

/* Gives a region its addresses, and returns their base. Only firmware makes them work. */
static uint64_t place_region(struct system *system, const struct region_spec *spec,
                             struct slot *slots)
{
    const struct component_spec *components = system->scenario->components;
    struct host *host = system->components[spec->host].host;

    if (spec->ways == 0)
        return host->base;

    const struct accelerator *type2 = system->components[spec->devices[0]].accelerator;
    struct window *mapped = NULL;
    struct window window = { .decoder = { .size_bytes = spec->size_bytes,
                                          .granule_shift = log2_u64(spec->granularity_bytes),
                                          .ways = (unsigned)spec->ways } };

    if (type2 != NULL) {
        flitsim_host_reserve(host, &window.decoder);
        type2->memory->own.decoder = window.decoder;
    } else {
        for (size_t way = 0; way < spec->ways; way++)
            window.targets[way] = system->root_ports[components[spec->devices[way]].link];
        mapped = flitsim_host_map(host, &window);
    }
    for (unsigned way = 0; way < spec->ways; way++) {
        struct slot *slot = &slots[components[spec->devices[way]].link];

        slot->region = window.decoder;
        slot->window = mapped;
        slot->way = way;
    }
    return window.decoder.base;
}

/* The sockets of a domain share one address space, each after the one before. */
static void place_regions(struct system *system, size_t host, struct slot *slots)
{
    struct socket *socket = system->components[host].socket;

    if (socket != NULL && socket->number > 0)
        flitsim_host_rebase(socket->host, socket[-1].host->end);
    for (size_t i = 0; i < system->scenario->region_count; i++) {
        const struct region_spec *spec = &system->scenario->regions[i];
        if (spec->host != host)
            continue;
        struct zone *zone = &system->zones[i];
        *zone = (struct zone){ spec->entry.name, place_region(system, spec, slots),
                               spec->size_bytes, 0 };
        if (socket != NULL)
            flitsim_domain_add_range(
                socket->domain,
                (struct memory_range){
                    zone->base, zone->size_bytes, zone->name, socket,
                    spec->ways > 0 ? system->components[spec->devices[0]].attachment : NULL });
    }
}

bool flitsim_system_add_functions(struct system *system)
{
    const struct scenario *scenario = system->scenario;
    struct arena *arena = &system->sim.arena;
    struct slot *slots = ARENA_ARRAY(arena, struct slot, scenario->link_count);
    struct platform *platforms = ARENA_ARRAY(arena, struct platform, scenario->component_count);
    unsigned *used_slots = ARENA_ARRAY(arena, unsigned, scenario->component_count);

    system->functions =
        flitsim_arena_alloc(arena, scenario->link_count, sizeof(*system->functions));
    system->tasks.sim = &system->sim;
    system->firmware = ARENA_ARRAY(arena, struct firmware *, scenario->link_count);

    bool ok = slots != NULL && platforms != NULL && used_slots != NULL &&
              system->functions != NULL && system->firmware != NULL;

    /* The last host of a domain has its highest addresses. */
    for (size_t i = 0; ok && i < scenario->component_count; i++) {
        if (system->components[i].host == NULL)
            continue;
        place_regions(system, i, slots);
        platforms[scenario->components[i].domain] =
            flitsim_platform(&system->tasks, system->components[i].host->end);
    }
    for (size_t i = 0; ok && i < scenario->link_count; i++) {
        size_t host = scenario->links[i].host;

        slots[i].platform = &platforms[scenario->components[host].domain];
        slots[i].attachment = system->components[scenario->links[i].device].attachment;
        slots[i].number = used_slots[host]++;
        ok = add_functions(system, i, &slots[i]);
    }
    return ok;
}
