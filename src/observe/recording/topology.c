/* Writes the parts, the links with what filled them, and who uses which. */
#include "observe/recording/internal.h"
#include "report/usage.h"

#define MOST_NAMED_TARGETS 16U

static struct json_node add_entry(struct json_node list, const struct entry *entry)
{
    struct json_node node = flitsim_json_object(list, NULL);

    flitsim_json_string(node, "name", entry->name);
    flitsim_json_string(node, "group", entry->group);
    return node;
}

static void write_parts(struct json_node list, const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->component_count; i++) {
        const struct component_spec *spec = &scenario->components[i];

        if (spec->whole != NO_INDEX)
            continue;

        struct json_node node = add_entry(list, &spec->entry);

        flitsim_json_string(node, "kind", flitsim_component_kind_name(spec->kind));
        flitsim_json_count(node, "logical_devices", spec->type3.ld_count);
    }
}

/* Fills */

/* Shares out the bytes that a direction has sent. */
struct fill {
    struct json_node node;
    uint64_t left_bytes;
};

static void pour(struct fill *fill, const char *key, uint64_t bytes)
{
    bytes = min_u64(bytes, fill->left_bytes);
    fill->left_bytes -= bytes;
    if (bytes > 0)
        flitsim_json_count(fill->node, key, bytes);
}

static void write_cxl_fill(struct json_node node, const struct port *sender)
{
    const struct flit_stats *flits = &sender->stats;
    const struct packer_stats *slots = &sender->packer.stats;
    const struct ide *ide = sender->ide;

    /* The MAC of a full epoch takes a header slot, and that of a shorter one a control flit. */
    uint64_t full_epochs = ide != NULL ? ide->stats.full_epochs : 0;
    uint64_t unsent_macs = ide != NULL ? min_u64(ide->sender.macs_due, full_epochs) : 0;
    uint64_t mac_slots = min_u64(full_epochs - unsent_macs, slots->header_slots);
    uint64_t mac_flits = ide != NULL ? ide->stats.truncated_epochs : 0;
    struct fill cachemem = { node, flitsim_cachemem_flits(flits) * FLIT_PAYLOAD_BYTES };
    struct fill io = { node, flits->io_flits * FLIT_PAYLOAD_BYTES };
    struct fill almps = { node, flits->almp_flits * FLIT_PAYLOAD_BYTES };

    pour(&cachemem, "data", slots->chunk_slots * CHUNK_BYTES);
    pour(&cachemem, "headers", (slots->header_slots - mac_slots) * CHUNK_BYTES);
    pour(&cachemem, "macs", mac_slots * CHUNK_BYTES + mac_flits * FLIT_PAYLOAD_BYTES);
    pour(&cachemem, "control", (flits->control_flits - mac_flits) * FLIT_PAYLOAD_BYTES);
    pour(&cachemem, "replays", flits->replayed_flits * FLIT_PAYLOAD_BYTES);
    pour(&cachemem, "empty", cachemem.left_bytes);
    pour(&io, "io_data", sender->io->stats.payload_bytes);
    pour(&io, "io_other", io.left_bytes);
    pour(&almps, "almps", almps.left_bytes);
}

/* A packet that never arrived counts as headers. */
static void write_genz_fill(struct json_node node, const struct genz_port *sender,
                            const struct genz_fill *seen)
{
    struct fill fill = { node, sender->stats.bytes };

    pour(&fill, "data", seen->data);
    pour(&fill, "control", seen->control);
    pour(&fill, "replays", seen->replays);
    pour(&fill, "headers", fill.left_bytes);
}

/* Links */

static struct json_node add_link(struct json_node list, const struct entry *entry, const char *kind,
                                 const struct component_spec *const ends[DIRECTION_COUNT])
{
    struct json_node node = add_entry(list, entry);

    flitsim_json_string(node, "kind", kind);

    struct json_node names = flitsim_json_array(node, "ends");

    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        flitsim_json_string(names, NULL, ends[i]->entry.name);
    return node;
}

static void write_wire(struct json_node list, const struct recording *recording, size_t link)
{
    const struct system *system = recording->system;
    struct wire_spec spec = flitsim_wire_spec(system->scenario, link);
    struct json_node fills = flitsim_json_object(
        add_link(list, spec.entry, spec.cxl != NULL ? "cxl" : "genz", spec.ends), "fill");
    size_t genz = link - system->scenario->link_count;

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        struct json_node node = flitsim_json_object(fills, i == DOWN ? "down" : "up");

        if (spec.cxl != NULL)
            write_cxl_fill(node, &system->links[link]->ports[i]);
        else
            write_genz_fill(node, &system->genz_links[genz]->ports[i],
                            &recording->genz_fills[genz][i]);
    }
}

static void write_links(struct json_node list, const struct recording *recording)
{
    const struct scenario *scenario = recording->system->scenario;

    for (size_t i = 0; i < flitsim_wire_count(scenario); i++)
        write_wire(list, recording, i);
    for (size_t i = 0; i < scenario->socket_link_count; i++) {
        const struct socket_link_spec *link = &scenario->socket_links[i];
        const struct component_spec *ends[] = { &scenario->components[link->hosts[0]],
                                                &scenario->components[link->hosts[1]] };

        flitsim_json_null(add_link(list, &link->entry, "socket", ends), "fill");
    }
}

/* Workloads */

struct targets {
    size_t parts[MOST_NAMED_TARGETS];
    size_t count;
    size_t visits;
};

static void note_target(void *context, size_t part)
{
    struct targets *targets = context;

    if (targets->visits++ == 0)
        return;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->parts[i] == part)
            return;
    if (targets->count < MOST_NAMED_TARGETS)
        targets->parts[targets->count++] = part;
}

static void write_workloads(struct json_node list, const struct system *system)
{
    const struct component_spec *parts = system->scenario->components;

    for (size_t i = 0; i < system->scenario->workload_count; i++) {
        const struct workload_spec *spec = &system->scenario->workloads[i];
        struct json_node node = add_entry(list, &spec->entry);
        struct json_node names = flitsim_json_array(node, "targets");

        /* An agent that is a device is visited first, as no target. */
        struct targets targets = { .visits = !flitsim_is_device(parts[spec->agent].kind) };

        flitsim_json_string(node, "agent", parts[spec->agent].entry.name);
        flitsim_visit_parts(system, i, note_target, &targets);
        for (size_t k = 0; k < targets.count; k++)
            flitsim_json_string(names, NULL, parts[targets.parts[k]].entry.name);
    }
}

void flitsim_write_topology(struct json_node root, const struct recording *recording)
{
    write_parts(flitsim_json_array(root, "parts"), recording->system->scenario);
    write_links(flitsim_json_array(root, "links"), recording);
    write_workloads(flitsim_json_array(root, "workloads"), recording->system);
}
