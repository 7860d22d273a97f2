#include "genz/component/event_bench.h"

struct halt {
    struct genz_control_request request;
    struct listener *listener;
};

static void halt_done(struct genz_control_request *request)
{
    struct halt *halt = CONTAINER_OF(request, struct halt, request);

    flitsim_pool_give(&halt->listener->halts, halt);
}

static void hear(void *owner, struct genz_interface *interface, struct genz_parcel *parcel)
{
    struct listener *listener = owner;
    struct genz_component *component = interface->component;
    uint32_t sender = flitsim_genz_sender(component, &parcel->packet.fields);

    listener->heard[listener->count++ % MOST_HEARD] = parcel->packet.fields;
    flitsim_genz_parcel_free(component->fabric, parcel);
    if (listener->dead)
        return;

    struct halt *halt = flitsim_pool_take(&listener->halts);
    assert_non_null(halt);
    halt->listener = listener;
    halt->request = (struct genz_control_request){ .done = halt_done,
                                                   .gcid = sender,
                                                   .beyond = GENZ_NO_INTERFACE,
                                                   .egress = GENZ_NO_INTERFACE,
                                                   .write = true,
                                                   .address = 0x10,
                                                   .size_bytes = 1,
                                                   .data = { 0x10 } };
    flitsim_genz_control_request(component, &halt->request);
}

void bench_listen(struct listener *listener, struct rig_part *part)
{
    listener->part = part;
    listener->halts = POOL_OF(struct halt, &part->rig->sim.arena);
    part->component->event = (struct genz_hook){ hear, listener };
}

static bool record_event(struct genz_filter *filter, struct genz_interface *interface,
                         struct genz_parcel *parcel)
{
    struct rig_tap *tap = CONTAINER_OF(filter, struct rig_tap, filter);

    if (flitsim_genz_format(&parcel->packet.fields) != GENZ_EVENT)
        return true;
    if (tap->count < RIG_MOST_SIGHTINGS)
        tap->seen[tap->count] = (struct rig_sighting){ flitsim_now(interface->component->sim),
                                                       interface->id, parcel->packet.fields };
    tap->count++;
    return true;
}

struct rig_tap *bench_tap_events(struct rig_part *part)
{
    struct rig_tap *tap = rig_tap_outbound(part);

    tap->filter.outbound = record_event;
    return tap;
}

void bench_manage(struct rig_part *part, unsigned pfm_cid)
{
    uint64_t structure = rig_structure(part, CORE_EVENT_POINTER);

    rig_poke(part, 0, CORE_PFM_CID, pfm_cid);
    rig_poke(part, 0, CORE_PFM_CID_VALID, 1);
    rig_poke(part, 0, CORE_FABRIC_MANAGED, 1);
    flitsim_genz_report_everything(part->component);
    if (structure == 0)
        return;
    rig_poke(part, structure, EVENT_ERROR_SELECT, TO_FABRIC);
    rig_poke(part, structure, EVENT_EVENT_SELECT, TO_FABRIC);
    rig_poke(part, structure, EVENT_MECHANICAL_SELECT, TO_FABRIC);
}

struct event_bench *bench_new(void)
{
    struct genz_rig *rig = rig_new();
    struct event_bench *bench = ARENA_NEW(&rig->sim.arena, struct event_bench);

    assert_non_null(bench);
    bench->rig = rig;
    bench->memory = rig_add(rig, "memory", GENZ_CLASS_MEMORY);
    bench->relay = rig_add(rig, "switch", GENZ_CLASS_SWITCH);
    bench->requester = rig_add(rig, "requester", GENZ_CLASS_PROCESSOR);
    bench->links[0] = rig_connect(bench->memory, bench->relay);
    bench->links[1] = rig_connect(bench->memory, bench->relay);
    rig_connect(bench->requester, bench->relay);
    rig_use(bench->requester, bench->memory);
    for (size_t cid = CID_PM; cid < CID_END; cid++)
        rig_connect(rig_add(rig, "manager", GENZ_CLASS_PROCESSOR), bench->relay);
    return bench;
}

void bench_start(struct event_bench *bench)
{
    rig_build(bench->rig);
    rig_configure(bench->rig);
    for (size_t cid = CID_PM; cid < CID_END; cid++)
        bench_listen(&bench->managers[cid], bench->rig->parts[cid - 1]);
    bench->sent = bench_tap_events(bench->memory);
    bench->structure = rig_structure(bench->memory, CORE_EVENT_POINTER);

    bench_manage(bench->memory, CID_PFM);
    rig_poke(bench->memory, 0, CORE_SFM_CID, CID_SFM);
    rig_poke(bench->memory, 0, CORE_SFM_CID_VALID, 1);
    rig_poke(bench->memory, 0, CORE_PM_CID, CID_PM);
    rig_poke(bench->memory, 0, CORE_PM_CID_VALID, 1);
}

struct event_bench *bench_running(void)
{
    struct event_bench *bench = bench_new();

    bench_start(bench);
    return bench;
}

void bench_free(struct event_bench *bench)
{
    const struct sim *sim = &bench->rig->sim;

    if (sim->violation_count != 0)
        fail_msg("%s", sim->violations[0].message);
    rig_free(bench->rig);
}

void bench_signal_at(struct rig_part *part, enum genz_cause cause, uint16_t interface)
{
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    what.interface = interface;
    flitsim_genz_signal(part->component, &what);
}

void bench_signal(struct rig_part *part, enum genz_cause cause)
{
    bench_signal_at(part, cause, GENZ_NO_INTERFACE);
}

void bench_add_path(struct event_bench *bench, unsigned path, unsigned interface, unsigned mask)
{
    unsigned field = flitsim_genz_path_mask_field(mask);

    rig_poke(bench->memory, bench->structure, flitsim_genz_path_field(path),
             1 | 3 << 1 | interface << 6);
    rig_poke(bench->memory, bench->structure, field,
             rig_peek(bench->memory, bench->structure, field) | 1U << path);
}
