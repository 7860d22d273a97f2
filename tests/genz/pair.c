#include "genz/pair.h"

struct pair pair_new(void)
{
    struct pair pair = { .rig = rig_new() };

    pair.cpu = rig_add(pair.rig, "cpu", GENZ_CLASS_PROCESSOR);
    pair.mem = rig_add(pair.rig, "mem", GENZ_CLASS_MEMORY);
    pair.link = rig_connect(pair.cpu, pair.mem);
    rig_use(pair.cpu, pair.mem);
    return pair;
}

void pair_start(struct pair *pair)
{
    rig_build(pair->rig);
    if (pair->link->config.opclasses == GENZ_EXPLICIT)
        rig_configure(pair->rig);
    pair->requests = rig_tap_inbound(pair->mem);
    pair->answers = rig_tap_inbound(pair->cpu);
}

enum access_result pair_store(struct pair *pair, uint64_t address, uint8_t value)
{
    const struct rig_access *store = rig_store(pair->cpu, address, value);

    rig_run(pair->rig);
    assert_int_not_equal(store->done_ps, NEVER);
    return store->access.result;
}

uint8_t pair_load(struct pair *pair, uint64_t address)
{
    const struct rig_access *load = rig_load(pair->cpu, address);

    rig_run(pair->rig);
    assert_int_not_equal(load->done_ps, NEVER);
    assert_int_equal(load->access.result, ACCESS_DONE);
    assert_memory_equal(load->access.data, load->access.data + 1, LINE_BYTES - 1);
    return load->access.data[0];
}

struct genz_parcel *pair_forge(struct pair *pair, unsigned ocl, unsigned opcode)
{
    struct genz_parcel *parcel = flitsim_genz_parcel_new(&pair->rig->fabric);

    assert_non_null(parcel);
    parcel->packet.fields = (struct genz_fields){
        .ocl = (uint8_t)ocl, .opcode = (uint8_t)opcode, .vc = 1, .dcid = 2, .scid = 1, .tag = 0x123
    };
    return parcel;
}

const struct genz_fields *pair_send(struct pair *pair, struct genz_parcel *parcel)
{
    size_t before = pair->answers->count;

    flitsim_genz_send(pair->cpu->component, &pair->cpu->component->interfaces[0], parcel);
    rig_run(pair->rig);
    assert_int_equal(pair->answers->count, before + 1);
    return &pair->answers->seen[before].fields;
}
