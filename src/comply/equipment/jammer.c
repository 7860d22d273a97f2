#include "comply/equipment/jammer.h"

#include "comply/trial.h"
#include "cxl/link/internal.h"

struct jammer {
    struct link_jammer on_link;
    jam_fn *jam;
    void *context;
};

static struct link *link_of(const struct station *at)
{
    return at->trial->system->links[at->subject.slot->link];
}

static struct port *port_of(const struct station *at)
{
    return &link_of(at)->ports[DOWN];
}

/* The jammer */

static bool pass(struct link_jammer *on_link, struct wire_flit *flit)
{
    const struct jammer *jammer = CONTAINER_OF(on_link, struct jammer, on_link);

    return jammer->jam(jammer->context, flit);
}

void flitsim_jam(struct station *at, jam_fn *jam, void *context)
{
    struct jammer *jammer = jam != NULL ? flitsim_test_allocate(at, sizeof(*jammer)) : NULL;

    if (jammer != NULL)
        *jammer = (struct jammer){ { pass }, jam, context };
    link_of(at)->jammer = jammer != NULL ? &jammer->on_link : NULL;
}

int flitsim_jam_control_kind(const struct wire_flit *flit)
{
    uint64_t header = flitsim_load_le64(flit->bytes);

    return flitsim_wire_protocol(flit) == FLIT_OF_CACHEMEM &&
                   flitsim_looks_like_control(flit->bytes)
               ? (int)flitsim_bits_get(&header, CONTROL_KIND)
               : -1;
}

void flitsim_jam_seal(struct wire_flit *flit)
{
    flitsim_flit_seal(flit->bytes, flitsim_crc16_best());
}

/* The exerciser */

void flitsim_show_idle(struct station *at, bool is_shown)
{
    flitsim_link_show_idle(link_of(at), is_shown);
}

void flitsim_send_almp(struct station *at, uint64_t almp)
{
    flitsim_port_queue_almp(port_of(at), almp);
    flitsim_mux_wake(link_of(at));
}

void flitsim_send_llcrd(struct station *at)
{
    port_of(at)->llcrd_due_ps = flitsim_test_now(at);
    flitsim_mux_wake(link_of(at));
}

void flitsim_force_recovery(struct station *at)
{
    flitsim_link_retrain(link_of(at));
}

void flitsim_force_retrain_alone(struct station *at)
{
    for (unsigned layer = 0; layer < LINK_LAYERS; layer++)
        flitsim_vlsm_tell(port_of(at), layer, PHY_RECOVERED, VLSM_ACTIVE);
    flitsim_mux_wake(link_of(at));
}

void flitsim_offer(struct station *at, struct abilities abilities)
{
    port_of(at)->ltssm.own = abilities;
}

void flitsim_limit_link(struct station *at, uint64_t lanes, uint64_t transfers_per_s)
{
    struct link *link = link_of(at);

    port_of(at)->takes_any_rate = true;
    flitsim_link_degrade(link, lanes, max_u64(transfers_per_s, LEAST_TRANSFERS_PER_S));
    if (transfers_per_s >= LEAST_TRANSFERS_PER_S)
        return;
    link->best_transfers_per_s = transfers_per_s;
    flitsim_link_retrain(link);
}
