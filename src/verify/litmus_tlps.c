#include "verify/litmus_tlps.h"

#include <stdio.h>

#include "cxl/flaws/io_order.h"
#include "cxl/wire/atomic_op.h"

static bool is_completion(uint8_t tlp)
{
    return flitsim_litmus_tlp_role(tlp) != REQUEST_TLP;
}

static const struct litmus_operation *operation_of(const struct litmus_plan *plan, uint8_t tlp)
{
    return &plan->operations[flitsim_litmus_tlp_operation(tlp)];
}

static const struct litmus_leg *leg_of(const struct litmus_plan *plan, uint8_t tlp)
{
    return &operation_of(plan, tlp)->route.legs[is_completion(tlp)];
}

/* Planning */

/* With the attributes that the timed model gives it. Only those, and the Tag, bear on its order. */
static struct tlp_header request_of(const struct litmus_operation *operation, size_t index)
{
    const struct script_step *step = operation->step;
    uint8_t payload[LINE_BYTES];
    struct tlp_header header =
        step->operation == OP_ATOMIC
            ? flitsim_atomic_op_pack(&step->data, 0, payload)
            : flitsim_tlp_memory(flitsim_script_writes(step) ? TLP_MWR : TLP_MRD, 0, DW_BYTES);

    flitsim_tlp_set(&header, TLP_RO,
                    operation->workload->requests.relaxed && step->operation != OP_ATOMIC);
    flitsim_tlp_set_tag(&header, (unsigned)index);
    return header;
}

static struct order_table order_at(const struct component_spec *sender, const struct flaw *flaw)
{
    struct order_table order = flitsim_pcie_order;

    flitsim_order_flaw_apply(flaw, &order);
    for (size_t i = 0; i < sender->flaw_count; i++)
        flitsim_order_flaw_apply(sender->flaws[i], &order);
    return order;
}

/* A requester that is an agent too has that column. */
static uint8_t column_of(struct litmus_plan *plan, const char *name, bool is_core)
{
    unsigned agents = plan->options.devices + plan->options.cores;
    unsigned other = 0;

    for (unsigned agent = 0; agent < agents; agent++)
        if (strcmp(plan->agent_names[agent], name) == 0)
            return (uint8_t)agent;
    while (other < plan->requester_count && strcmp(plan->requester_names[other], name) != 0)
        other++;
    if (other == plan->requester_count) {
        plan->requester_names[plan->requester_count++] = name;
        ++*(is_core ? &plan->cores : &plan->devices);
    }
    return (uint8_t)(agents + LINE_OTHER_COLUMNS + other);
}

/* The links are numbered as they are met. `devices` has those so far. */
static uint8_t link_of(struct litmus_plan *plan, size_t *devices, size_t device)
{
    unsigned link = 0;

    while (link < plan->link_count && devices[link] != device)
        link++;
    if (link == plan->link_count)
        devices[plan->link_count++] = device;
    return (uint8_t)link;
}

/* Relaxed Ordering frees nothing from the order of its own line, which a completer keeps. */
static void list_passes(struct litmus_plan *plan, struct litmus_operation *operation,
                        struct litmus_leg *leg)
{
    for (uint64_t rest = plan->on_io; rest != 0; rest &= rest - 1) {
        const struct litmus_operation *other = &plan->operations[__builtin_ctzll(rest)];
        struct tlp_header later = leg->header;

        if (other->line == operation->line && flitsim_tlp_class(&later) == POSTED)
            flitsim_tlp_set(&later, TLP_RO, 0);
        for (size_t back = 0; back < COUNT_OF(leg->passes); back++)
            if (other->route.legs[back].queue != leg->queue ||
                flitsim_may_pass(&leg->order, &later, &other->route.legs[back].header))
                leg->passes[back] |= rest & -rest;
    }
}

bool flitsim_litmus_plan_routes(struct litmus_plan *plan, const struct scenario *scenario,
                                const struct flaw *flaw, struct arena *arena)
{
    size_t devices[MOST_LITMUS_SCRIPTS] = { 0 };

    for (uint64_t rest = plan->on_io; rest != 0; rest &= rest - 1) {
        size_t index = (size_t)__builtin_ctzll(rest);
        struct litmus_operation *operation = &plan->operations[index];
        const struct workload_spec *workload = operation->workload;
        const struct component_spec *requester = &scenario->components[workload->agent];
        bool is_mmio = requester->kind == COMPONENT_HOST;
        size_t device = is_mmio ? plan->lines[operation->line].owner : workload->agent;
        size_t completer = is_mmio ? device : flitsim_host_of(scenario, device);
        unsigned queue = 2U * link_of(plan, devices, device) + is_mmio;
        struct tlp_header request = request_of(operation, index);
        const char *name = is_mmio ? flitsim_arena_printf(arena, "%s.core%zu",
                                                          requester->entry.name, workload->core)
                                   : requester->entry.name;

        if (name == NULL)
            return false;
        operation->route = (struct litmus_route){
            .requester = name,
            .column = column_of(plan, name, is_mmio),
            .legs = { { request, .order = order_at(requester, flaw), .queue = (uint8_t)queue },
                      { flitsim_tlp_completion(&request, CPL_SUCCESS, 0, DW_BYTES),
                        .order = order_at(&scenario->components[completer], flaw),
                        .queue = (uint8_t)(queue ^ 1) } },
        };
    }
    for (uint64_t rest = plan->on_io; rest != 0; rest &= rest - 1) {
        struct litmus_operation *operation = &plan->operations[__builtin_ctzll(rest)];

        list_passes(plan, operation, &operation->route.legs[0]);
        list_passes(plan, operation, &operation->route.legs[1]);
    }
    return true;
}

/* The queues */

void flitsim_litmus_tlp_send(const struct litmus_plan *plan, uint8_t *tlps, size_t operation,
                             enum tlp_role role)
{
    uint8_t tlp = (uint8_t)(role * (size_t)MOST_LITMUS_OPERATIONS + operation);
    size_t place = 0;

    while (tlps[place] != 0 && leg_of(plan, tlps[place])->queue <= leg_of(plan, tlp)->queue)
        place++;
    memmove(&tlps[place + 1], &tlps[place], flitsim_litmus_tlp_room(plan) - place - 1);
    tlps[place] = tlp;
}

static size_t place_of(const uint8_t *tlps, size_t operation)
{
    size_t place = 0;

    while (flitsim_litmus_tlp_operation(tlps[place]) != operation)
        place++;
    assert(tlps[place] != 0);
    return place;
}

enum tlp_role flitsim_litmus_tlp_remove(const struct litmus_plan *plan, uint8_t *tlps,
                                        size_t operation)
{
    size_t last = flitsim_litmus_tlp_room(plan) - 1;
    size_t place = place_of(tlps, operation);
    enum tlp_role role = flitsim_litmus_tlp_role(tlps[place]);

    memmove(&tlps[place], &tlps[place + 1], last - place);
    tlps[last] = 0;
    return role;
}

bool flitsim_litmus_tlp_may_arrive(const struct litmus_plan *plan, const uint8_t *tlps,
                                   size_t place)
{
    const struct litmus_leg *leg = leg_of(plan, tlps[place]);

    for (const uint8_t *ahead = tlps; ahead < tlps + place; ahead++)
        if (!(leg->passes[is_completion(*ahead)] >> flitsim_litmus_tlp_operation(*ahead) & 1))
            return false;
    return true;
}

uint64_t flitsim_litmus_tlps_in_flight(const struct litmus_plan *plan, const uint8_t *tlps)
{
    uint64_t operations = 0;

    for (size_t place = 0; place < flitsim_litmus_tlp_room(plan) && tlps[place] != 0; place++)
        operations |= UINT64_C(1) << flitsim_litmus_tlp_operation(tlps[place]);
    return operations;
}

/* Reports */

struct tlp_text {
    char text[128];
};

/* "MWr flag (RO)" */
static struct tlp_text text_of(const struct litmus_plan *plan, uint8_t tlp)
{
    const struct tlp_header *header = &leg_of(plan, tlp)->header;
    struct tlp_text out;

    (void)snprintf(out.text, sizeof(out.text), "%s %s%s", flitsim_tlp_name(header),
                   plan->lines[operation_of(plan, tlp)->line].name,
                   flitsim_tlp_get(header, TLP_RO) ? " (RO)" : "");
    return out;
}

void flitsim_litmus_describe_sending(const struct litmus_plan *plan, size_t operation,
                                     const struct narration *narration)
{
    const struct litmus_route *route = &plan->operations[operation].route;
    struct tlp_text tlp =
        text_of(plan, (uint8_t)((size_t)REQUEST_TLP * MOST_LITMUS_OPERATIONS + operation));

    flitsim_sequence_note(narration->diagram, route->column, "sends %s", tlp.text);
    flitsim_text_printf(narration->step, "%s sends %s", route->requester, tlp.text);
}

void flitsim_litmus_describe_arrival(const struct litmus_plan *plan, const uint8_t *tlps,
                                     size_t operation, const struct narration *narration)
{
    const struct litmus_operation *own = &plan->operations[operation];
    size_t place = place_of(tlps, operation);
    size_t back = is_completion(tlps[place]);
    const size_t columns[] = { own->route.column, own->agent };
    const char *const names[] = { own->route.requester, plan->agent_names[own->agent] };
    struct tlp_text tlp = text_of(plan, tlps[place]);
    const char *joint = ", which passes";

    flitsim_sequence_arrow(narration->diagram, columns[back], columns[1 - back], "%s", tlp.text);
    flitsim_text_printf(narration->step, "%s takes %s from %s", names[1 - back], tlp.text,
                        names[back]);
    for (size_t ahead = 0; ahead < place; ahead++) {
        if (leg_of(plan, tlps[ahead])->queue == leg_of(plan, tlps[place])->queue) {
            flitsim_text_printf(narration->step, "%s %s", joint, text_of(plan, tlps[ahead]).text);
            joint = " and";
        }
    }
}
