/* Reads a component's structures, by following the pointers in its Core structure. */
#include "genz/manager/internal.h"

#define POINTER_BITS 32U
#define ROWS_PER_READ (GENZ_MOST_PAYLOAD_BYTES / LIST_ROW_BYTES)
#define ROW_WORDS WORDS_OF(LIST_ROW_BYTES)

static void take_core(struct genz_manager *manager, const struct errand *errand,
                      const uint64_t *words)
{
    (void)manager;
    memcpy(&errand->to->core[WORDS_OF(errand->control.address)], words, errand->control.size_bytes);
}

void flitsim_genz_read_core(struct genz_manager *manager, struct node *node)
{
    for (size_t at = 0; at < CORE_BYTES; at += GENZ_MOST_PAYLOAD_BYTES)
        flitsim_genz_fetch(manager, node, at, GENZ_MOST_PAYLOAD_BYTES, take_core, 0);
}

void flitsim_genz_learn_core(struct genz_manager *manager, struct node *node)
{
    if (!node->learned)
        flitsim_genz_read_core(manager, node);
}

static void follow(struct genz_manager *manager, struct node *node, uint64_t address,
                   size_t size_bytes, errand_reply *reply, size_t index)
{
    if (address != 0)
        flitsim_genz_fetch(manager, node, address, size_bytes, reply, index);
}

/* Vendor classes */

static void take_class_uuids(struct genz_manager *manager, const struct errand *errand,
                             const uint64_t *words)
{
    (void)manager;
    for (size_t slot = 0; slot < GENZ_VENDOR_CLASSES; slot++)
        errand->to->seen.vendor_classes[slot].uuid =
            flitsim_genz_uuid_in(&words[slot * WORDS_OF(UUID_BYTES)]);
}

static void take_opcodes(struct genz_manager *manager, const struct errand *errand,
                         const uint64_t *words)
{
    uint64_t table = flitsim_genz_pointer(words, OPCODES_UUID_POINTER);

    memcpy(errand->to->opcodes, words, OPCODES_BYTES);
    if (table != 0 && flitsim_genz_has_classes(errand->to))
        flitsim_genz_fetch(manager, errand->to, table + UUID_TABLE_VENDOR_CLASSES,
                           GENZ_VENDOR_CLASSES * UUID_BYTES, take_class_uuids, 0);
}

/* Tables and interfaces */

static uint32_t count_in(const uint64_t *words, unsigned field)
{
    uint32_t count = (uint32_t)flitsim_bits_get(words, field);

    return count != 0 ? count : UINT32_C(1) << FIELD_WIDTH(field);
}

/* A switch's relay tables have the shape of its own. */
static void take_destinations(struct genz_manager *manager, const struct errand *errand,
                              const uint64_t *words)
{
    struct node *node = errand->to;

    (void)manager;
    node->routes = count_in(words, DESTINATIONS_ROUTES);
    if (node->routes > GENZ_MOST_ROUTES)
        return;
    node->tables[BY_CID].rows = count_in(words, DESTINATIONS_SSDT_ROWS);
    node->tables[BY_SID].rows = count_in(words, DESTINATIONS_MSDT_ROWS);
    node->tables[BY_CID].own.address = flitsim_genz_pointer(words, DESTINATIONS_SSDT_POINTER);
    node->tables[BY_SID].own.address = flitsim_genz_pointer(words, DESTINATIONS_MSDT_POINTER);
}

static void take_interface(struct genz_manager *manager, const struct errand *errand,
                           const uint64_t *words)
{
    struct node *node = errand->to;
    struct port *port = &node->ports[errand->index];

    port->address = errand->control.address;
    port->p2p = flitsim_bits_get(words, IFACE_OPCLASS_SELECT) >= SELECT_P2P;
    port->tables[BY_CID].address = flitsim_genz_pointer(words, IFACE_LPRT_POINTER);
    port->tables[BY_SID].address = flitsim_genz_pointer(words, IFACE_MPRT_POINTER);
    if (errand->index + 1 < node->seen.interface_count)
        follow(manager, node, flitsim_genz_pointer(words, IFACE_NEXT_POINTER), IFACE_BYTES,
               take_interface, errand->index + 1);
}

/* Lists */

static size_t rows_in(const struct errand *errand)
{
    return errand->control.size_bytes / LIST_ROW_BYTES;
}

static void read_rows(struct genz_manager *manager, const struct errand *head, size_t offset,
                      size_t count, errand_reply *reply)
{
    for (size_t row = 0; row < count; row += ROWS_PER_READ)
        flitsim_genz_fetch(manager, head->to, head->control.address + offset + row * LIST_ROW_BYTES,
                           min_u64(count - row, ROWS_PER_READ) * LIST_ROW_BYTES, reply, row);
}

static void take_media(struct genz_manager *manager, const struct errand *errand,
                       const uint64_t *words)
{
    (void)manager;
    errand->to->seen.media_uuid = flitsim_genz_uuid_in(words);
}

static void take_services(struct genz_manager *manager, const struct errand *errand,
                          const uint64_t *words)
{
    struct node *node = errand->to;

    (void)manager;
    for (size_t row = 0; row < rows_in(errand); row++) {
        struct uuid service = flitsim_genz_uuid_in(&words[row * ROW_WORDS]);

        node->seen.services[errand->index + row] = service;
        for (enum genz_manager_role role = 0; role < ROLE_COUNT; role++)
            if (flitsim_uuid_equal(service, flitsim_genz_role_uuid(role)))
                node->roles |= 1U << role;
    }
}

static void take_targets(struct genz_manager *manager, const struct errand *errand,
                         const uint64_t *words)
{
    (void)manager;
    for (size_t row = 0; row < rows_in(errand); row++)
        memcpy(errand->to->targets[errand->index + row].words, &words[row * ROW_WORDS],
               LIST_ROW_BYTES);
}

/* A general pointer may lead to any structure. A component's lists never change in length. */
static void take_head(struct genz_manager *manager, const struct errand *errand,
                      const uint64_t *words)
{
    struct node *node = errand->to;
    struct genz_node *seen = &node->seen;
    size_t count = flitsim_bits_get(words, LIST_COUNT);

    switch (flitsim_bits_get(words, HEADER_TYPE)) {
    case TYPE_SWITCH:
        node->switch_address = errand->control.address;
        break;
    case TYPE_MECHANICAL:
        node->mechanical_address = errand->control.address;
        break;
    case TYPE_MEDIA:
        read_rows(manager, errand, LIST_ROWS, min_u64(count, 1), take_media);
        break;
    case TYPE_SERVICES:
        if (seen->services == NULL && count != 0) {
            seen->services = flitsim_genz_manager_alloc(manager, count, sizeof(*seen->services));
            seen->service_count = seen->services != NULL ? count : 0;
        }
        read_rows(manager, errand, LIST_ROWS, seen->service_count, take_services);
        break;
    case TYPE_VENDOR:
        if (!flitsim_uuid_equal(flitsim_genz_uuid_in(&words[WORDS_OF(VENDOR_UUID)]),
                                flitsim_genz_targets_uuid()))
            break;
        if (node->targets == NULL && count != 0) {
            node->targets = flitsim_genz_manager_alloc(manager, count, sizeof(*node->targets));
            node->target_count = node->targets != NULL ? count : 0;
        }
        node->targets_address = errand->control.address;
        read_rows(manager, errand, TARGET_ROWS, node->target_count, take_targets);
        break;
    default:
        break;
    }
}

void flitsim_genz_learn_structures(struct genz_manager *manager, struct node *node)
{
    const uint64_t *core = node->core;
    size_t interfaces = min_u64(flitsim_bits_get(core, CORE_MAX_INTERFACE), GENZ_MOST_INTERFACES);

    if (node->learned || !flitsim_genz_make_ports(manager, node, interfaces))
        return;
    if (interfaces != 0)
        follow(manager, node, flitsim_genz_pointer(core, CORE_INTERFACE_POINTER), IFACE_BYTES,
               take_interface, 0);
    follow(manager, node, flitsim_genz_pointer(core, CORE_OPCODE_SET_POINTER), OPCODES_BYTES,
           take_opcodes, 0);
    follow(manager, node, flitsim_genz_pointer(core, CORE_DESTINATION_POINTER), DESTINATIONS_BYTES,
           take_destinations, 0);
    for (unsigned i = 0; i < CORE_POINTER_COUNT; i++) {
        unsigned pointer =
            flitsim_genz_nth_field(FIELD(8 * CORE_POINTERS, POINTER_BITS), POINTER_BITS, i);

        follow(manager, node, flitsim_genz_pointer(core, pointer), VENDOR_UUID + UUID_BYTES,
               take_head, 0);
    }
}
