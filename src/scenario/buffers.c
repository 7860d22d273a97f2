/* Reads the buffers: memory that workloads share. */
#include "scenario/topology.h"

static enum flitsim_status read_home(struct loader *loader, const struct key *key,
                                     const struct node *value, void *field)
{
    struct buffer_spec *buffer = field;
    struct part *part = NULL;

    TRY(flitsim_want_scalar(loader, key->name, value));
    TRY(flitsim_find_single(loader, value->text, value->at, &part));
    if (part->is_buffer)
        return REFUSE(loader, value->at, "'%s' is a buffer; name a host, a device or a region",
                      part->name);
    buffer->home = part->name;
    buffer->home_at = value->at;
    return FLITSIM_OK;
}

static enum flitsim_status add_buffer(struct loader *loader, struct member *member)
{
    struct scenario *scenario = loader->scenario;
    struct buffer_spec *buffer = &scenario->buffers[scenario->buffer_count];

    buffer->entry = member->entry;
    buffer->region = NO_INDEX;
    TRY(flitsim_read_member(loader, &flitsim_buffer_keys, member, buffer));
    buffer->size_at = flitsim_locate_key(member->body, "size");
    return flitsim_add_member(loader, &loader->parts, member,
                              (struct part){ .component = NO_INDEX,
                                             .region = NO_INDEX,
                                             .is_buffer = true,
                                             .buffer = scenario->buffer_count++ });
}

static enum flitsim_status read_buffers(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    struct scenario *scenario = field;
    struct members members;

    TRY(flitsim_expand(loader, key, value, &members));
    scenario->buffers = ARENA_ARRAY(loader->arena, struct buffer_spec, members.count);
    TRY(GOT(loader, scenario->buffers != NULL));
    for (size_t i = 0; i < members.count; i++)
        TRY(add_buffer(loader, &members.list[i]));
    return FLITSIM_OK;
}

enum flitsim_status flitsim_place_buffer(struct loader *loader, struct buffer_spec *buffer,
                                         size_t host)
{
    if (buffer->region != NO_INDEX)
        return FLITSIM_OK;
    TRY(flitsim_region_for(loader, flitsim_part(loader, buffer->home), host, buffer->home_at,
                           &buffer->region));

    struct region_spec *region = &loader->scenario->regions[buffer->region];
    uint64_t free_bytes = region->size_bytes - region->buffer_bytes;

    if (flitsim_is_genz_region(loader->scenario, region))
        return REFUSE(loader, buffer->home_at,
                      "'%s' is Gen-Z memory, and a buffer needs coherence; name a host or a CXL "
                      "device, or make '%s' the workloads' target",
                      buffer->home, buffer->home);
    if (flitsim_buffer_span_bytes(buffer) > free_bytes)
        return REFUSE(loader, buffer->size_at,
                      "'%s' does not fit: '%s' has %s left; lower its size, or raise a capacity",
                      buffer->entry.name, region->entry.name,
                      flitsim_quantity_format(QUANTITY_SIZE, free_bytes).text);
    region->buffer_bytes += flitsim_buffer_span_bytes(buffer);
    flitsim_part(loader, buffer->entry.name)->region = buffer->region;
    return FLITSIM_OK;
}

const struct key_type flitsim_buffers_type = { .name = "entries", .read = read_buffers };
const struct key_type flitsim_home_type = { .name = "name", .read = read_home };
