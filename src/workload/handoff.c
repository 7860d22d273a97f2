/* The sharing patterns in which one workload hands data to others, round after round. It sets the
 * buffer's first line to the round's number; each of the others adds 1 to the second when done. */
#include "workload/program.h"
#include "workload/source.h"

#define WORD_BYTES 8U
#define READY_ADDRESS 0U
#define DONE_ADDRESS LINE_BYTES

enum phase {
    END_OF_ROUND,
    WRITE_INPUT,
    READ_INPUT,
    WRITE_OUTPUT,
    READ_OUTPUT,
    FLIP_TO_DEVICE,
    FLIP_TO_HOST,
    FENCE,
    SAY_READY,
    AWAIT_READY,
    SAY_DONE,
    AWAIT_DONE,
};

static const enum phase rounds[][8] = {
    [PATTERN_PRODUCER] = { WRITE_INPUT, FENCE, SAY_READY, AWAIT_DONE },
    [PATTERN_CONSUMER] = { AWAIT_READY, READ_INPUT, FENCE, SAY_DONE },
    [PATTERN_OFFLOAD_HOST] = { WRITE_INPUT, FENCE, SAY_READY, AWAIT_DONE, READ_OUTPUT },
    [PATTERN_OFFLOAD] = { AWAIT_READY, FLIP_TO_DEVICE, READ_INPUT, WRITE_OUTPUT, FLIP_TO_HOST,
                          SAY_DONE },
};

static const struct phase_info {
    enum verb verb;
    enum operation operation; /* OP_LOAD and OP_STORE stand for the workload's choice */
    uint64_t stride_bytes;    /* through the data; 0 for a single step */
    uint64_t flag_address;    /* of that */
    const char *text;
} phases[] = {
    [WRITE_INPUT] = { VERB_ACCESS, OP_STORE, LINE_BYTES, 0, "store the data" },
    [READ_INPUT] = { VERB_ACCESS, OP_LOAD, LINE_BYTES, 0, "load the data" },
    [WRITE_OUTPUT] = { VERB_ACCESS, OP_STORE, LINE_BYTES, 0, "store the result" },
    [READ_OUTPUT] = { VERB_ACCESS, OP_LOAD, LINE_BYTES, 0, "load the result" },
    [FLIP_TO_DEVICE] = { VERB_FLIP, OP_SET_DEVICE_BIAS, BIAS_PAGE_BYTES, 0, "flip to device" },
    [FLIP_TO_HOST] = { VERB_FLIP, OP_SET_HOST_BIAS, BIAS_PAGE_BYTES, 0, "flip to host" },
    [FENCE] = { VERB_FENCE, OP_LOAD, 0, 0, "fence" },
    [SAY_READY] = { VERB_ACCESS, OP_STORE, 0, READY_ADDRESS, "say that the data is ready" },
    [AWAIT_READY] = { VERB_WAIT, OP_LOAD, 0, READY_ADDRESS, "wait for the data" },
    [SAY_DONE] = { VERB_ACCESS, OP_ATOMIC, 0, DONE_ADDRESS, "say that the round is done" },
    [AWAIT_DONE] = { VERB_WAIT, OP_LOAD, 0, DONE_ADDRESS, "wait for the round to be done" },
};

struct handoff {
    struct program program;
    struct sharing_setup setup;
    uint64_t round; /* from 1 */
    const enum phase *phase;
    uint64_t data_offset;
    uint64_t address; /* the next in the data */
};

/* What the step stores or adds, or must load. Data differs by round, line and direction. */
static void give_value(const struct handoff *handoff, enum phase phase, uint8_t value[LINE_BYTES])
{
    bool is_output = phase == WRITE_OUTPUT || phase == READ_OUTPUT;

    if (phases[phase].stride_bytes != 0)
        flitsim_fill_line(flitsim_mix(flitsim_mix(handoff->round) + handoff->address + is_output),
                          value);
    else if (phase == AWAIT_DONE)
        flitsim_store_le64(value, handoff->round * handoff->setup.pattern.peers);
    else
        flitsim_store_le64(value, phase == SAY_DONE ? 1 : handoff->round);
}

static void advance(struct handoff *handoff, uint64_t stride_bytes)
{
    handoff->address += stride_bytes;
    if (stride_bytes != 0 && handoff->address < handoff->setup.pattern.footprint_bytes)
        return;
    handoff->address = handoff->data_offset;
    if (*++handoff->phase == END_OF_ROUND) {
        handoff->phase = rounds[handoff->setup.pattern.kind];
        handoff->round++;
    }
}

static const struct script_step *next_step(struct program *program, struct script_step *step)
{
    struct handoff *handoff = CONTAINER_OF(program, struct handoff, program);
    const struct sharing_setup *setup = &handoff->setup;
    const struct phase_info *info = &phases[*handoff->phase];

    if (handoff->round > setup->pattern.rounds)
        return NULL;
    step->verb = info->verb;
    step->operation = info->operation == OP_STORE ? setup->requests.store : info->operation;
    step->buffer = OWN_TARGET;
    step->address = info->stride_bytes != 0 ? handoff->address : info->flag_address;
    step->data.kind = ATOMIC_ADD;
    step->data.offset = 0;
    step->data.size = info->stride_bytes != 0 ? LINE_BYTES : WORD_BYTES;
    step->has_expected = info->operation == OP_LOAD;
    step->text = info->text;
    step->at = setup->at;
    if (step->has_expected)
        step->operation = setup->requests.load;
    give_value(handoff, *handoff->phase, step->has_expected ? step->expected : step->data.operand);
    advance(handoff, info->stride_bytes);
    return step;
}

struct program *flitsim_handoff_new(struct sim *sim, const struct sharing_setup *setup)
{
    struct handoff *handoff = ARENA_NEW(&sim->arena, struct handoff);
    uint64_t data_offset = flitsim_handoff_data_offset(setup->pattern.kind);

    assert(flitsim_is_handoff(setup->pattern.kind) && setup->pattern.footprint_bytes > data_offset);
    if (handoff == NULL)
        return NULL;
    *handoff = (struct handoff){
        .program = { next_step },
        .setup = *setup,
        .round = 1,
        .phase = rounds[setup->pattern.kind],
        .data_offset = data_offset,
        .address = data_offset,
    };
    return &handoff->program;
}
