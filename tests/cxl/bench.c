#include "cxl/bench.h"

#define MOST_FIRED 50000000U
#define MOST_BENCH_WORKLOADS 32U

static struct bench current;

/* Taps */

static void describe(const struct message *message, struct text *words)
{
    static const char *const go_states[16] = { [1] = "S", "E", "I", "Err", [6] = "M" };
    static const char *const snoops[8] = { "-", "SnpData", "SnpCur", "SnpInv" };
    const char *name = flitsim_opcode_name(message);
    unsigned channel = message->channel;

    flitsim_text_printf(words, "%s", name != NULL ? name : "Data");
    if (channel == H2D_RSP && flitsim_message_get(message, H2D_RSP_OPCODE) == 4)
        flitsim_text_printf(words, "-%s", go_states[flitsim_message_get(message, H2D_RSP_DATA)]);
    if (channel == M2S_REQ || channel == M2S_RWD) {
        bool has_meta = flitsim_message_get(message, M2S_META_FIELD) == 0;
        flitsim_text_printf(words, "/%c/%s",
                            has_meta ? "I?AS"[flitsim_message_get(message, M2S_META_VALUE)] : '-',
                            snoops[flitsim_message_get(message, M2S_SNP_TYPE)]);
    }
    if (message->transfer & TRANSFER_ENABLES)
        flitsim_text_printf(words, "+BE");
    if (channel == D2H_DATA && flitsim_message_get(message, D2H_DATA_BOGUS))
        flitsim_text_printf(words, "+Bogus");
    if (channel == H2D_DATA && flitsim_message_get(message, H2D_DATA_GO_ERR))
        flitsim_text_printf(words, "+Err");
    if (flitsim_carries_data(channel) &&
        flitsim_message_get(message, flitsim_poison_field(channel)))
        flitsim_text_printf(words, "+Poison");
}

static bool record(struct port_filter *filter, struct parcel *parcel)
{
    struct tap *tap = CONTAINER_OF(filter, struct tap, filter)->shared;

    if (tap->count > 0)
        flitsim_text_printf(&tap->words, " ");
    describe(&parcel->message, &tap->words);
    if (tap->count < KEPT_MESSAGES)
        tap->messages[tap->count] = parcel->message;
    tap->count++;
    return true;
}

void forget_traffic(struct party party)
{
    flitsim_text_free(&party.tap->words);
    party.tap->words = (struct text){ 0 };
    party.tap->count = 0;
}

/* The system */

int bench_teardown(void **state)
{
    (void)state;
    for (size_t i = 0; current.taps != NULL && i < current.scenario->link_count; i++)
        flitsim_text_free(&current.taps[i][DOWN].words);
    flitsim_system_free(current.system);
    flitsim_scenario_free(current.scenario);
    current = (struct bench){ 0 };
    return 0;
}

static void add_taps(struct bench *bench)
{
    size_t count = bench->scenario->link_count;

    bench->taps = (void *)ARENA_ARRAY(&bench->sim->arena, struct tap, DIRECTION_COUNT * count);
    assert_non_null(bench->taps);
    for (size_t i = 0; i < count; i++) {
        for (size_t end = 0; end < DIRECTION_COUNT; end++) {
            struct tap *tap = &bench->taps[i][end];
            tap->filter.outbound = record;
            tap->shared = &bench->taps[i][DOWN];
            flitsim_port_add_filter(&bench->system->links[i]->ports[end], &tap->filter);
        }
    }
}

struct bench *bench_new_plain(const char *text, const char *const *settings, bool bytes)
{
    struct scenario_source source = { .path = "bench.yaml", .text = text, .settings = settings };
    static struct feed_reader *const no_traces[MOST_BENCH_WORKLOADS];
    struct system_options options = { .bytes = bytes, .readers = no_traces };
    struct bench *bench = &current;
    flitsim_error *error = NULL;

    bench_teardown(NULL);
    while (settings != NULL && settings[source.setting_count] != NULL)
        source.setting_count++;
    if (flitsim_scenario_load(&source, &bench->scenario, &error) != FLITSIM_OK)
        fail_msg("%s: %s", flitsim_error_location(error), flitsim_error_message(error));
    assert_int_equal(flitsim_system_new(bench->scenario, &options, &bench->system, NULL),
                     FLITSIM_OK);
    bench->sim = &bench->system->sim;
    bench->domain = bench->system->components[0].socket->domain;
    return bench;
}

struct bench *bench_new(const char *text, const char *const *settings)
{
    struct bench *bench = bench_new_plain(text, settings, true);

    assert_true(flitsim_monitor_share(&bench->domain->monitor, 0, UINT64_MAX));
    add_taps(bench);
    return bench;
}

void bench_cut(struct link *link, bool cut)
{
    for (size_t end = 0; end < DIRECTION_COUNT; end++)
        link->ports[end].owner.notice = NULL;
    flitsim_link_hold(link, HOLD_CUT, cut);
}

static size_t index_of(const struct bench *bench, const char *name)
{
    size_t index = 0;

    while (strcmp(bench->scenario->components[index].entry.name, name) != 0)
        assert_true(++index < bench->scenario->component_count);
    return index;
}

struct component *bench_part(const struct bench *bench, const char *name)
{
    return &bench->system->components[index_of(bench, name)];
}

uint64_t bench_base(const struct bench *bench, const char *region)
{
    size_t index = 0;

    while (strcmp(bench->system->zones[index].name, region) != 0)
        assert_true(++index < bench->scenario->region_count);
    return bench->system->zones[index].base;
}

struct party bench_device(struct bench *bench, const char *name)
{
    const struct accelerator *device = bench_part(bench, name)->accelerator;
    size_t link = bench->scenario->components[index_of(bench, name)].link;

    return (struct party){ bench, device != NULL ? device->agent : NULL, bench->system->links[link],
                           &bench->taps[link][DOWN] };
}

struct party bench_core(struct bench *bench, const char *host, size_t core)
{
    struct workload_spec spec = { .agent = index_of(bench, host), .core = core };
    struct memory *memory = flitsim_system_agent(bench->system, &spec);

    assert_non_null(memory);
    return (struct party){ .bench = bench, .agent = CONTAINER_OF(memory, struct agent, memory) };
}

void bench_run(struct bench *bench)
{
    flitsim_clock_run(&bench->sim->clock, NEVER, MOST_FIRED);
    assert_int_equal(bench->sim->status, FLITSIM_OK);
}

void bench_settle(struct bench *bench)
{
    const struct violation *first = &bench->sim->violations[0];

    bench_run(bench);
    if (bench->sim->violation_count > 0)
        fail_msg("%s\n%s", first->message, first->history != NULL ? first->history : "");
    assert_int_equal(bench->open_ops, 0);
}

/* Accesses */

static void complete(struct access *access)
{
    struct op *op = CONTAINER_OF(access, struct op, access);
    uint64_t sum_ps = 0;

    assert_false(op->done);
    op->done = true;
    op->latency_ps = flitsim_now(op->bench->sim) - op->begun_ps;
    op->bench->open_ops--;
    /* A stage that went below zero would wrap, and still add up. */
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        assert_in_range(access->journey.spent_ps[stage], 0, op->latency_ps);
        sum_ps += access->journey.spent_ps[stage];
    }
    assert_int_equal(sum_ps, op->latency_ps);
    if (op->then != NULL)
        op->then(op);
}

struct op *op_new(struct party party, enum operation operation, uint64_t address, uint64_t mask,
                  uint8_t fill)
{
    struct op *op = ARENA_NEW(&party.bench->sim->arena, struct op);

    assert_non_null(op);
    op->bench = party.bench;
    op->access.address = address;
    op->access.mask = mask;
    op->access.complete = complete;
    op->access.atomic = &op->atomic;
    op->access.operation = (uint8_t)operation;
    memset(op->access.data, fill, LINE_BYTES);
    return op;
}

void op_submit(struct party party, struct op *op)
{
    op->done = false;
    op->begun_ps = flitsim_now(party.bench->sim);
    op->access.write = flitsim_is_store(op->access.operation);
    party.bench->open_ops++;
    flitsim_journey_begin(&op->access.journey, op->begun_ps);
    flitsim_submit(&party.agent->memory, &op->access);
    assert_false(op->done);
}

struct op *op_start(struct party party, enum operation operation, uint64_t address, uint8_t fill)
{
    struct op *op = op_new(party, operation, address, WHOLE_LINE, fill);

    op_submit(party, op);
    return op;
}

struct op *op_do(struct party party, enum operation operation, uint64_t address, uint8_t fill)
{
    struct op *op = op_start(party, operation, address, fill);

    bench_settle(party.bench);
    return op;
}

const char *state_in(struct party party, uint64_t address)
{
    const struct witness *witness = &party.bench->domain->monitor.caches[party.agent->number];

    return witness->state_of(witness->cache, address)->name;
}

void assert_bytes(const uint8_t *line, uint64_t mask, uint8_t inside, uint8_t outside)
{
    for (size_t i = 0; i < LINE_BYTES; i++)
        assert_int_equal(line[i], mask >> i & 1 ? inside : outside);
}

/* A scripted end */

static void ignore(void *part, struct parcel *parcel)
{
    flitsim_port_release(part, parcel->message.channel);
    flitsim_fabric_free_parcel(((struct port *)part)->fabric, parcel);
}

void unplug_host(struct party device)
{
    struct port *port = &device.link->ports[DOWN];

    port->user = (struct port_user){ .part = port, .name = "script", .receive = ignore };
}

void inject(struct party device, const struct message *message)
{
    struct parcel *parcel = flitsim_fabric_new_parcel(device.link->fabric);

    assert_non_null(parcel);
    parcel->message = *message;
    flitsim_port_send(&device.link->ports[message->channel / CHANNELS_PER_DIRECTION], parcel,
                      flitsim_now(device.bench->sim));
}
