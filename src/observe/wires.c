#include "observe/wires.h"

/* One listener's tap on one link. */
struct probe {
    union {
        struct link_tap cxl;
        struct genz_tap genz;
    };
    struct wire_listener *listener;
    size_t link;
};

struct wire_spec flitsim_wire_spec(const struct scenario *scenario, size_t link)
{
    const struct component_spec *parts = scenario->components;

    if (link < scenario->link_count) {
        const struct link_spec *cxl = &scenario->links[link];

        return (struct wire_spec){ .entry = &cxl->entry,
                                   .ends = { &parts[cxl->upper], &parts[cxl->lower] },
                                   .cxl = cxl };
    }

    const struct genz_link_spec *genz = &scenario->genz_links[link - scenario->link_count];

    return (struct wire_spec){
        .entry = &genz->entry,
        .ends = { &parts[genz->ends[DOWN].component], &parts[genz->ends[UP].component] },
        .genz = genz,
    };
}

static void tell_state(const struct probe *probe, enum ltssm_state state)
{
    if (probe->listener->state != NULL)
        probe->listener->state(probe->listener, probe->link, state);
}

static void hear_flit(struct link_tap *tap, const struct wire_flit *flit)
{
    const struct probe *probe = CONTAINER_OF(tap, struct probe, cxl);

    if (probe->listener->flit != NULL)
        probe->listener->flit(probe->listener, probe->link, flit);
}

static void hear_state(struct link_tap *tap, enum ltssm_state state)
{
    tell_state(CONTAINER_OF(tap, struct probe, cxl), state);
}

static void hear_packet(struct genz_tap *tap, const struct genz_wire_packet *packet)
{
    const struct probe *probe = CONTAINER_OF(tap, struct probe, genz);

    if (probe->listener->packet != NULL)
        probe->listener->packet(probe->listener, probe->link, packet);
}

static void hear_genz_state(struct genz_tap *tap, bool is_up)
{
    tell_state(CONTAINER_OF(tap, struct probe, genz), is_up ? LTSSM_L0 : LTSSM_DETECT);
}

static bool listen_to(struct system *system, size_t link, struct wire_listener *listener)
{
    size_t cxl_links = system->scenario->link_count;
    struct probe *probe = ARENA_NEW(&system->sim.arena, struct probe);

    if (probe == NULL)
        return false;
    probe->listener = listener;
    probe->link = link;
    if (link >= cxl_links) {
        probe->genz = (struct genz_tap){ .packet = hear_packet, .state = hear_genz_state };
        return flitsim_genz_link_tap(system->genz_links[link - cxl_links], &probe->genz);
    }
    probe->cxl = (struct link_tap){ .flit = hear_flit, .state = hear_state };
    flitsim_link_listen(system->links[link], &probe->cxl);
    return true;
}

bool flitsim_wires_listen(struct system *system, const bool *chosen, struct wire_listener *listener)
{
    for (size_t link = 0; link < flitsim_wire_count(system->scenario); link++)
        if ((chosen == NULL || chosen[link]) && !listen_to(system, link, listener))
            return false;
    return true;
}

size_t flitsim_wire_flit_bytes(const struct wire_flit *flit,
                               uint8_t bytes[PROTOCOL_ID_BYTES + FLIT_BYTES])
{
    if (flit->id == NULL) {
        memcpy(bytes, flit->bytes, IO_PIECE_BYTES);
        return IO_PIECE_BYTES;
    }
    memcpy(bytes, flit->id, PROTOCOL_ID_BYTES);
    memcpy(bytes + PROTOCOL_ID_BYTES, flit->bytes, FLIT_BYTES);
    return PROTOCOL_ID_BYTES + FLIT_BYTES;
}
