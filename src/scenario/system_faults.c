/* Gives each device its controls and its driver, and does the events that strike at once. */
#include "scenario/system.h"

/* Viral */

/* The root ports of one domain. */
static void spread_viral(struct system *system, size_t host)
{
    const struct scenario *scenario = system->scenario;

    for (size_t i = 0; i < scenario->link_count; i++)
        if (scenario->components[scenario->links[i].host].domain ==
            scenario->components[host].domain)
            flitsim_function_go_viral(system->functions[i][DOWN]);
}

struct viral_watch {
    struct system *system;
    size_t link;
};

static void hear_viral(void *part)
{
    const struct viral_watch *watch = part;
    struct system *system = watch->system;
    const struct link_spec *link = &system->scenario->links[watch->link];

    if (system->root_ports[watch->link] != NULL)
        flitsim_root_port_contain_viral(system->root_ports[watch->link]);
    if (system->components[link->device].attachment != NULL)
        flitsim_domain_contain_viral(system->components[link->device].attachment);
    spread_viral(system, link->host);
}

bool flitsim_system_add_drivers(struct system *system)
{
    const struct scenario *scenario = system->scenario;
    struct viral_watch *watches =
        ARENA_ARRAY(&system->sim.arena, struct viral_watch, scenario->link_count);
    bool ok = watches != NULL;

    for (size_t i = 0; ok && i < scenario->link_count; i++) {
        struct component *device = &system->components[scenario->links[i].device];

        watches[i] = (struct viral_watch){ system, i };
        system->functions[i][DOWN]->hooks =
            (struct function_hooks){ .part = &watches[i], .heard_viral = hear_viral };
        device->controls =
            flitsim_device_controls_new(system->functions[i][UP], device->accelerator);
        device->driver = flitsim_driver_new(system->firmware[i], device->type3 != NULL);
        ok = device->controls != NULL && device->driver != NULL;
        if (ok) {
            system->functions[i][UP]->power = device->controls->power;
            system->functions[i][DOWN]->power = device->driver->power;
        }
    }
    return ok && flitsim_system_add_write_buffers(system);
}

void flitsim_do_viral(struct system *system, const struct event_spec *event)
{
    const struct component *part = &system->components[event->part];

    if (part->host != NULL)
        spread_viral(system, event->part);
    else
        flitsim_function_go_viral(part->controls->function);
}

/* Poison and errors */

static void poison(const struct component *part, uint64_t offset)
{
    if (part->host != NULL)
        flitsim_local_memory_poison(&part->host->local, part->host->base + offset);
    else if (part->type3 != NULL)
        flitsim_memdev_fault(&part->type3->memdev, FAULT_POISON, offset);
    else
        flitsim_type2_memory_poison(part->accelerator->memory, offset);
}

void flitsim_do_poison(struct system *system, const struct event_spec *event)
{
    const struct scenario *scenario = system->scenario;
    const struct device_event_spec *spec = &event->on_device;

    if (spec->buffer == NULL) {
        poison(&system->components[event->part], spec->address);
        return;
    }

    const struct region_spec *region = &scenario->regions[spec->buffer->region];
    uint64_t address = flitsim_buffer_lines(system, spec->buffer).base + spec->address;

    if (region->ways == 0) {
        poison(&system->components[region->host],
               address - system->zones[spec->buffer->region].base);
        return;
    }

    const struct decoder *decoder =
        &system->components[region->devices[0]].driver->firmware->setup.region;

    poison(&system->components[region->devices[flitsim_decoder_way(decoder, address)]],
           flitsim_decoder_offset(decoder, address));
}

/* An uncorrectable error of the media is told by its event record, and by the poison. */
void flitsim_do_error(struct system *system, const struct event_spec *event)
{
    const struct device_event_spec *spec = &event->on_device;
    const struct component *device = &system->components[event->part];
    struct function *function = device->controls->function;
    bool fatal = spec->severity == ERROR_FATAL;

    if (device->type3 != NULL && fatal)
        flitsim_memdev_fail(&device->type3->memdev);
    else if (device->type3 != NULL)
        flitsim_memdev_fault(&device->type3->memdev,
                             spec->severity == ERROR_CORRECTABLE ? FAULT_CORRECTABLE
                                                                 : FAULT_UNCORRECTABLE,
                             spec->address);
    if (spec->severity == ERROR_UNCORRECTABLE)
        return;
    if (flitsim_link_is_pcie(function->setup.port->link))
        flitsim_io_error(function->setup.transactor,
                         fatal ? IO_UNCORRECTABLE_INTERNAL : IO_CORRECTED_INTERNAL, NULL);
    else if (fatal)
        flitsim_function_log(function, RAS_INTERNAL, NULL);
    else
        flitsim_function_log(
            function,
            function->setup.kind == FUNCTION_TYPE1 ? RAS_CACHE_CORRECTED : RAS_MEM_CORRECTED, NULL);
}

/* Pages */

void flitsim_do_remap(struct system *system, const struct event_spec *event)
{
    size_t workload = event->on_device.workload;

    if (system->workloads[workload]->pauses == 0)
        flitsim_remap(system->spaces[workload]);
}
