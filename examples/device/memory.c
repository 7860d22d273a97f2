/* A Type 3 memory for a component of kind `external`, at the level of messages. It has up to 64
 * requests in a pipeline of 50 ns. docs/external.md says how to build and run it. */
#include <flitsim/flitsim.h>

#include <stdlib.h>
#include <string.h>

#define LINE_BYTES 64
#define DEPTH 64
#define LATENCY_PS 50000

/* Encodings of CXL 2.0 section 3.3. MemData and Cmp are both 0. */
enum {
    MEM_RD = 1,
    MEM_RD_DATA = 2,
    MEM_SPEC_RD = 8,
    META_NO_OP = 3,
};

struct line {
    uint8_t data[LINE_BYTES];
    bool poisoned;
};

struct memory {
    struct line *lines; /* the system backs only the pages that are touched */
    uint64_t size_bytes;
    uint64_t writable_bytes; /* a viral device spares its persistent memory */
    struct {
        struct flitsim_message response;
        uint64_t due_ps;
    } pipeline[DEPTH];
    unsigned first;
    unsigned count;
};

/* It writes only to lines that hold something, so that the others stay unbacked. */
static void erase(struct memory *memory, uint64_t address, uint64_t size_bytes)
{
    static const struct line blank;

    if (size_bytes == memory->size_bytes) {
        free(memory->lines);
        memory->lines = calloc(size_bytes / LINE_BYTES, sizeof(struct line));
        if (memory->lines == NULL)
            abort();
        return;
    }
    for (uint64_t i = address / LINE_BYTES; i < (address + size_bytes) / LINE_BYTES; i++)
        if (memcmp(&memory->lines[i], &blank, sizeof(blank)) != 0)
            memory->lines[i] = blank;
}

static void obey(struct memory *memory, const struct flitsim_notice *notice)
{
    switch (notice->kind) {
    case FLITSIM_NOTICE_POWER_ON:
        memory->count = 0;
        memory->size_bytes = memory->writable_bytes = notice->size_bytes;
        erase(memory, 0, notice->size_bytes);
        break;
    case FLITSIM_NOTICE_LINK_DOWN:
        memory->count = 0;
        memory->writable_bytes = memory->size_bytes;
        break;
    case FLITSIM_NOTICE_VIRAL:
        memory->writable_bytes = notice->address;
        break;
    case FLITSIM_NOTICE_ERASE:
        erase(memory, notice->address, notice->size_bytes);
        break;
    case FLITSIM_NOTICE_POISON:
    case FLITSIM_NOTICE_REPLACE:
        memory->lines[notice->address / LINE_BYTES].poisoned =
            notice->kind == FLITSIM_NOTICE_POISON;
        memcpy(memory->lines[notice->address / LINE_BYTES].data, notice->data, LINE_BYTES);
        break;
    default:
        break;
    }
}

/* Only a whole line of good data cures poison. */
static void write_line(struct line *line, const struct flitsim_message *request)
{
    for (unsigned byte = 0; byte < LINE_BYTES; byte++)
        if (request->byte_enables >> byte & 1)
            line->data[byte] = request->data[byte];
    line->poisoned = request->poison || (line->poisoned && request->byte_enables != UINT64_MAX);
}

/* A request takes effect at once. Only its response waits. */
static void serve(struct memory *memory, flitsim_device *device,
                  const struct flitsim_message *request, uint64_t now_ps)
{
    bool writes = request->channel == FLITSIM_M2S_RWD;
    bool reads = !writes && (request->opcode == MEM_RD || request->opcode == MEM_RD_DATA);
    struct flitsim_message response = { .channel = reads ? FLITSIM_S2M_DRS : FLITSIM_S2M_NDR,
                                        .tag = request->tag,
                                        .meta_field = META_NO_OP };
    uint64_t address = 0;

    if (!writes && request->opcode == MEM_SPEC_RD)
        return;
    if (!flitsim_device_decode(device, request->address, &address)) {
        memset(response.data, 0xFF, LINE_BYTES);
        response.poison = reads;
    } else if (writes && address < memory->writable_bytes) {
        write_line(&memory->lines[address / LINE_BYTES], request);
    } else if (reads) {
        memcpy(response.data, memory->lines[address / LINE_BYTES].data, LINE_BYTES);
        response.poison = memory->lines[address / LINE_BYTES].poisoned;
    }

    unsigned last = (memory->first + memory->count++) % DEPTH;

    memory->pipeline[last].response = response;
    memory->pipeline[last].due_ps = now_ps + LATENCY_PS;
}

static void respond(struct memory *memory, flitsim_device *device, uint64_t now_ps)
{
    for (; memory->count > 0; memory->count--, memory->first = (memory->first + 1) % DEPTH) {
        const struct flitsim_message *response = &memory->pipeline[memory->first].response;

        if (memory->pipeline[memory->first].due_ps > now_ps ||
            flitsim_device_send(device, response, NULL) == FLITSIM_ERR_BUSY)
            break;
    }
}

/* Takes from the two channels in turn. What it leaves holds its link credit. */
static void admit(struct memory *memory, flitsim_device *device, uint64_t now_ps)
{
    struct flitsim_message request;
    bool has_taken = true;

    while (has_taken && memory->count + 2 <= DEPTH) {
        has_taken = false;
        for (int channel = FLITSIM_M2S_REQ; channel <= FLITSIM_M2S_RWD; channel++) {
            if (flitsim_device_receive(device, (enum flitsim_channel)channel, &request)) {
                serve(memory, device, &request, now_ps);
                has_taken = true;
            }
        }
    }
}

/* A response that has found no room needs no time: room wakes the device too. */
static uint64_t wake(void *context, flitsim_device *device, uint64_t now_ps)
{
    struct memory *memory = context;
    struct flitsim_notice notice;

    while (flitsim_device_receive_notice(device, &notice))
        obey(memory, &notice);
    respond(memory, device, now_ps);
    admit(memory, device, now_ps);

    uint64_t due_ps = memory->pipeline[memory->first].due_ps;

    return memory->count > 0 && due_ps > now_ps ? due_ps : FLITSIM_END;
}

static void release(void *context)
{
    free(((struct memory *)context)->lines);
    free(context);
}

FLITSIM_API flitsim_make_device_fn flitsim_make_device;

bool flitsim_make_device(const char *component, struct flitsim_device_hooks *hooks)
{
    (void)component;
    hooks->context = calloc(1, sizeof(struct memory));
    hooks->wake = wake;
    hooks->release = release;
    return hooks->context != NULL;
}
