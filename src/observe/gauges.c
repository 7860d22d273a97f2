#include "observe/gauges.h"

#include "report/usage.h"

uint64_t flitsim_busy_ps(const struct system *system, size_t link, enum direction direction)
{
    size_t cxl_links = system->scenario->link_count;

    if (link >= cxl_links)
        return system->genz_links[link - cxl_links]->ports[direction].stats.busy_ps;

    const struct port *sender = &system->links[link]->ports[direction];

    return (uint64_t)((double)sender->stats.flits * flitsim_port_flit_ps(sender) + 0.5);
}

uint64_t flitsim_crc_errors(const struct system *system, size_t link)
{
    size_t cxl_links = system->scenario->link_count;
    uint64_t errors = 0;

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        const struct port *sender = link < cxl_links ? &system->links[link]->ports[i] : NULL;

        errors += sender != NULL ? sender->stats.crc_errors + sender->io->stats.crc_errors
                                 : system->genz_links[link - cxl_links]->ports[i].stats.crc_errors;
    }
    return errors;
}

uint64_t flitsim_queue_capacity(const struct system *system, size_t component)
{
    const struct component *part = &system->components[component];
    const struct type3_queue *queue = flitsim_queue_of(part);

    if (part->genz_memory != NULL)
        return part->genz_memory->config->queue_depth;
    if (queue == NULL || queue->port == NULL ||
        system->scenario->components[component].whole != NO_INDEX)
        return 0;
    return queue->depth;
}

uint64_t flitsim_queue_depth(const struct component *part)
{
    return part->genz_memory != NULL ? part->genz_memory->queued
                                     : flitsim_type3_moment(flitsim_queue_of(part)).requests;
}
