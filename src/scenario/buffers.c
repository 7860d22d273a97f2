/* Reads the buffers: memory that workloads share. */
#include "scenario/topology.h"

static enum flitsim_status read_home(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    size_t *region = field;
    struct part *part = NULL;

    TRY(flitsim_want_scalar(loader, key->name, value));
    TRY(flitsim_find_single(loader, value->text, value->at, &part));
    if (part->is_buffer)
        return REFUSE(loader, value->at, "'%s' is a buffer; name a host, a device or a region",
                      part->name);
    TRY(flitsim_region_for(loader, part, ANY_HOST, value->at, region));
    if (flitsim_is_genz_region(loader->scenario, &loader->scenario->regions[*region]))
        return REFUSE(loader, value->at,
                      "'%s' is Gen-Z memory, and a buffer needs coherence; name a host or a CXL "
                      "device, or make '%s' the workloads' target",
                      part->name, part->name);
    return FLITSIM_OK;
}

/* `taken_bytes` is by region. */
static enum flitsim_status add_buffer(struct loader *loader, struct member *member,
                                      uint64_t *taken_bytes)
{
    struct scenario *scenario = loader->scenario;
    struct buffer_spec *buffer = &scenario->buffers[scenario->buffer_count];

    buffer->entry = member->entry;
    TRY(flitsim_read_member(loader, &flitsim_buffer_keys, member, buffer));

    const struct region_spec *region = &scenario->regions[buffer->region];
    uint64_t free_bytes = region->size_bytes - taken_bytes[buffer->region];

    if (flitsim_buffer_span_bytes(buffer) > free_bytes)
        return REFUSE(loader, flitsim_locate_key(member->body, "size"),
                      "'%s' does not fit: '%s' has %s left; lower its size, or raise a capacity",
                      buffer->entry.name, region->entry.name,
                      flitsim_quantity_format(QUANTITY_SIZE, free_bytes).text);
    taken_bytes[buffer->region] += flitsim_buffer_span_bytes(buffer);
    return flitsim_add_member(loader, &loader->parts, member,
                              (struct part){ .component = NO_INDEX,
                                             .region = buffer->region,
                                             .is_buffer = true,
                                             .buffer = scenario->buffer_count++ });
}

static enum flitsim_status read_buffers(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    struct scenario *scenario = field;
    struct members members;

    TRY(flitsim_expand(loader, key, value, &members));

    /* A buffer may be the first use of a region. */
    uint64_t *taken_bytes =
        ARENA_ARRAY(loader->arena, uint64_t, scenario->region_count + members.count);

    scenario->buffers = ARENA_ARRAY(loader->arena, struct buffer_spec, members.count);
    TRY(GOT(loader, scenario->buffers != NULL && taken_bytes != NULL));
    for (size_t i = 0; i < members.count; i++)
        TRY(add_buffer(loader, &members.list[i], taken_bytes));
    return FLITSIM_OK;
}

const struct key_type flitsim_buffers_type = { .name = "entries", .read = read_buffers };
const struct key_type flitsim_home_type = { .name = "name", .read = read_home };
