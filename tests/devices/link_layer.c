/* A link layer of CXL.mem, from the figures of CXL 2.0 section 4.2. It shares no code and no table
 * with the library, so the two check each other. It sends one message in a flit. */
#include <stdlib.h>
#include <string.h>

#include "devices/devices.h"

#define SLOT_BITS 128U
#define CHUNK 16U
#define BUFFERS 32U /* of each channel */
#define DEPTH 64U   /* of the retry buffer */
#define FRAMES 5U
#define MOST_TRIES 10U
#define RETRY_TIMEOUT_PS 5000000U

/* Byte 4 of a control flit. */
enum {
    LLCRD = 0x00,
    LLCRD_ACK = 0x10,
    RETRY_IDLE = 0x01,
    RETRY_REQ = 0x11,
    RETRY_ACK = 0x21,
    RETRY_FRAME = 0x31,
    INIT_PARAM = 0x8C,
};

struct flit {
    uint8_t bytes[FLITSIM_FLIT_BYTES];
    bool is_all_data;
};

struct queue {
    struct flitsim_message messages[BUFFERS];
    unsigned first;
    unsigned count;
    unsigned credits; /* that are owed to the host, or that the host has given */
};

struct link_layer {
    const char *bug;
    bool is_up, has_said_idle, has_heard, has_announced;
    bool is_viral, spoils_next;

    struct queue requests, writes; /* the last of the writes may still lack data */
    unsigned writes_whole;
    unsigned chunks_got;
    unsigned chunks_owed_in;

    struct queue completions, reads;
    uint8_t rolling[2 * LINE]; /* data that has yet to leave */
    unsigned chunks_owed_out;

    struct flit kept[DEPTH];
    unsigned write_index, unacknowledged, replay_left;
    bool owes_ack;
    unsigned asked_eseq, asked_num_retry;

    enum {
        NORMAL,
        MUST_ASK,
        HAS_ASKED,
        GIVEN_UP
    } state;
    unsigned eseq, wrap, num_ack, num_retry, num_reinit, frames_got;
    uint64_t asked_ps;
    unsigned frames_sent;
    bool frames_are_for_ack;
};

static bool has(const struct link_layer *layer, const char *bug)
{
    return strcmp(layer->bug, bug) == 0;
}

static uint64_t get(const uint8_t *bytes, unsigned first, unsigned width)
{
    uint64_t value = 0;

    for (unsigned bit = first + width; bit-- > first;)
        value = value << 1 | (bytes[bit / 8] >> bit % 8 & 1);
    return value;
}

static void put(uint8_t *bytes, unsigned first, uint64_t value)
{
    for (unsigned bit = first; value != 0; bit++, value >>= 1)
        bytes[bit / 8] |= (uint8_t)((value & 1) << bit % 8);
}

static unsigned crc_of(const uint8_t *bytes)
{
    unsigned crc = 0;

    for (unsigned byte = LINE; byte-- > 0;) {
        crc ^= (unsigned)bytes[byte] << 8;
        for (unsigned bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc & 0x8000 ? 0x1F053 : 0);
    }
    return crc;
}

void seal_flit(uint8_t flit[FLITSIM_FLIT_BYTES])
{
    unsigned crc = crc_of(flit);

    flit[LINE] = (uint8_t)crc;
    flit[LINE + 1] = (uint8_t)(crc >> 8);
}

static struct flitsim_message *nth(struct queue *queue, unsigned index)
{
    return &queue->messages[(queue->first + index) % BUFFERS];
}

static struct flitsim_message pop(struct queue *queue)
{
    struct flitsim_message message = *nth(queue, 0);

    queue->first = (queue->first + 1) % BUFFERS;
    queue->count--;
    return message;
}

/* Receiving */

static void take_request(struct link_layer *layer, const uint8_t *flit, unsigned at, bool has_data)
{
    struct queue *queue = has_data ? &layer->writes : &layer->requests;

    if (!get(flit, at, 1))
        return;
    *nth(queue, queue->count++) = (struct flitsim_message){
        .channel = has_data ? FLITSIM_M2S_RWD : FLITSIM_M2S_REQ,
        .opcode = (uint32_t)get(flit, at + 1, 4),
        .tag = (uint32_t)get(flit, at + 12, 16),
        .address = get(flit, at + (has_data ? 28 : 29), 46) * LINE,
        .poison = has_data && get(flit, at + 74, 1),
        .partial = has_data && get(flit, 3, 1),
        .byte_enables = UINT64_MAX,
    };
    layer->chunks_owed_in += has_data ? 4 + (unsigned)get(flit, 3, 1) : 0;
}

static void take_chunk(struct link_layer *layer, const uint8_t *chunk)
{
    struct flitsim_message *write = nth(&layer->writes, layer->writes_whole);

    if (layer->chunks_got < 4)
        memcpy(write->data + (size_t)CHUNK * layer->chunks_got, chunk, CHUNK);
    else
        write->byte_enables = get(chunk, 0, 64);
    layer->chunks_owed_in--;
    if (++layer->chunks_got == 4 + write->partial) {
        layer->chunks_got = 0;
        layer->writes_whole++;
    }
}

static void take_slots(struct link_layer *layer, const uint8_t *flit)
{
    unsigned header_format = (unsigned)get(flit, 5, 3);

    if (header_format == 4 || header_format == 5)
        take_request(layer, flit, 32, header_format == 4);
    for (unsigned slot = 1; slot < 4; slot++) {
        unsigned format = (unsigned)get(flit, 5 + 3 * slot, 3);

        if (format == 0 && layer->chunks_owed_in > 0)
            take_chunk(layer, flit + (size_t)CHUNK * slot);
        else if (format == 4 || format == 5)
            take_request(layer, flit, SLOT_BITS * slot, format == 5);
    }
}

static unsigned mem_credits(uint64_t nibble)
{
    return nibble > 8 ? 1U << (nibble - 9) : 0;
}

static void take_replayable(struct link_layer *layer, const uint8_t *flit, bool is_all_data)
{
    layer->eseq = layer->eseq == layer->wrap ? 0 : layer->eseq + 1;
    layer->num_ack++;
    layer->num_retry = layer->num_reinit = 0;
    if (is_all_data) {
        for (size_t slot = 0; slot < 4; slot++)
            take_chunk(layer, flit + CHUNK * slot);
        return;
    }
    layer->unacknowledged -= 8 * (unsigned)get(flit, 2, 1);
    layer->completions.credits += mem_credits(get(flit, 20, 4));
    layer->reads.credits += mem_credits(get(flit, 28, 4));
    if (!get(flit, 0, 1))
        take_slots(layer, flit);
    else if (flit[4] == LLCRD_ACK)
        layer->unacknowledged -= flit[8] & 0xF7U;
    else if (flit[4] == INIT_PARAM)
        layer->wrap = flit[11];
}

static void take_retry(struct link_layer *layer, const uint8_t *flit, bool is_framed)
{
    if (is_framed && flit[4] == RETRY_REQ) {
        layer->owes_ack = true;
        layer->asked_eseq = flit[8];
        layer->asked_num_retry = flit[10] & 0x1FU;
    }
    if (is_framed && flit[4] == RETRY_ACK && layer->state == HAS_ASKED &&
        flit[8] >> 3 == (layer->num_retry - 1) % 32) {
        layer->state = NORMAL;
        if (get(flit, 64, 1)) /* Empty */
            layer->num_retry = layer->num_reinit = 0;
    }
}

static void take_flit(struct link_layer *layer, const uint8_t *flit)
{
    bool is_all_data = layer->state == NORMAL && layer->chunks_owed_in >= 4;
    bool is_retry = !is_all_data && get(flit, 0, 1) && flit[4] % 16 == RETRY_IDLE;
    unsigned frames = layer->frames_got;

    layer->frames_got = 0;
    if (crc_of(flit) != get(flit, 8 * LINE, 16) && !has(layer, "ignore-crc")) {
        layer->state = layer->state == NORMAL ? MUST_ASK : layer->state;
        return;
    }
    layer->has_heard = true;
    if (is_retry && flit[4] == RETRY_FRAME)
        layer->frames_got = frames + 1;
    else if (is_retry)
        take_retry(layer, flit, frames >= FRAMES);
    else if (layer->state == NORMAL)
        take_replayable(layer, flit, is_all_data);
}

void link_layer_receive_flits(struct link_layer *layer, flitsim_device *device)
{
    uint8_t flit[FLITSIM_FLIT_BYTES];

    while (flitsim_device_receive_flit(device, flit))
        take_flit(layer, flit);
}

/* Sending. Each of these fills in a flit of zeros. */

static void make_control(struct flit *flit, uint8_t kind)
{
    flit->bytes[0] = 1;
    flit->bytes[4] = kind;
}

static void repay(struct queue *queue, struct flit *flit, unsigned at)
{
    unsigned code = 0;

    while (code < 7 && queue->credits >> code != 0)
        code++;
    if (code > 0) {
        queue->credits -= 1U << (code - 1);
        put(flit->bytes, at, 8 + code);
    }
}

static void put_response(struct flit *flit, unsigned at, const struct flitsim_message *message)
{
    put(flit->bytes, at, 1 | message->opcode << 1 | message->meta_field << 4 | message->tag << 8);
    put(flit->bytes, at + 24, message->poison);
}

static void put_chunks(struct link_layer *layer, uint8_t *to, unsigned count)
{
    memcpy(to, layer->rolling, (size_t)CHUNK * count);
    layer->chunks_owed_out -= count;
    memmove(layer->rolling, layer->rolling + (size_t)CHUNK * count,
            (size_t)CHUNK * layer->chunks_owed_out);
}

static bool may_go(const struct link_layer *layer, const struct queue *queue)
{
    return queue->count > 0 && (queue->credits > 0 || has(layer, "ignore-credits"));
}

/* Slot 0 is H3, which has room for a DRS and an NDR. The others are data, or an empty G5. */
static void make_protocol(struct link_layer *layer, struct flit *flit)
{
    put(flit->bytes, 5, 3);
    if (may_go(layer, &layer->completions)) {
        struct flitsim_message completion = pop(&layer->completions);

        layer->completions.credits -= layer->completions.credits > 0;
        put_response(flit, 72, &completion);
    }
    if (may_go(layer, &layer->reads)) {
        struct flitsim_message read = pop(&layer->reads);

        layer->reads.credits -= layer->reads.credits > 0;
        put(flit->bytes, 4, 1);
        put_response(flit, 32, &read);
        memcpy(layer->rolling + (size_t)CHUNK * layer->chunks_owed_out, read.data, LINE);
        layer->chunks_owed_out += 4;
    }
    for (unsigned slot = 1; slot < 4; slot++) {
        if (layer->chunks_owed_out > 0)
            put_chunks(layer, flit->bytes + (size_t)CHUNK * slot, 1);
        else
            put(flit->bytes, 5 + 3 * slot, 5);
    }
    if (layer->num_ack >= 8) {
        layer->num_ack -= 8;
        put(flit->bytes, 2, 1);
    }
}

static bool make_new(struct link_layer *layer, struct flit *flit)
{
    unsigned room = DEPTH - layer->unacknowledged;
    bool has_messages = layer->chunks_owed_out > 0 || may_go(layer, &layer->completions) ||
                        may_go(layer, &layer->reads);
    bool owes = layer->num_ack > 1 || layer->requests.credits + layer->writes.credits > 0;

    if (!layer->has_announced) {
        layer->has_announced = true;
        make_control(flit, INIT_PARAM);
        put(flit->bytes, 64, 2 | (DEPTH - 1) << 24);
        return true;
    }
    if (layer->chunks_owed_out >= 4) {
        flit->is_all_data = true;
        put_chunks(layer, flit->bytes, 4);
        return true;
    }
    if (has_messages && room >= 7 && layer->num_ack < 16) {
        make_protocol(layer, flit);
    } else if (owes && room >= (layer->num_ack > 0 ? 2 : 3)) {
        make_control(flit, LLCRD_ACK);
        put(flit->bytes, 2, layer->num_ack >> 3 & 1);
        put(flit->bytes, 64, layer->num_ack & 0xF7);
        layer->num_ack = 0;
    } else {
        return false;
    }
    repay(&layer->requests, flit, 24);
    repay(&layer->writes, flit, 28);
    return true;
}

static void make_sequence(struct link_layer *layer, struct flit *flit, uint64_t now_ps)
{
    if (layer->frames_sent == 0)
        layer->frames_are_for_ack = layer->owes_ack;
    if (layer->frames_sent++ < FRAMES) {
        make_control(flit, RETRY_FRAME);
        return;
    }
    layer->frames_sent = 0;
    if (!layer->frames_are_for_ack) {
        make_control(flit, RETRY_REQ);
        put(flit->bytes, 64, layer->eseq | layer->num_retry++ % 32 << 16 | layer->num_reinit << 21);
        layer->state = HAS_ASKED;
        layer->asked_ps = now_ps;
        return;
    }
    layer->owes_ack = false;
    layer->replay_left = (layer->write_index + DEPTH - layer->asked_eseq) % DEPTH;
    make_control(flit, RETRY_ACK);
    put(flit->bytes, 64,
        (layer->replay_left == 0) | (unsigned)layer->is_viral << 1 | layer->asked_num_retry << 3 |
            layer->write_index << 8 | layer->asked_eseq << 16 |
            (DEPTH - layer->unacknowledged) << 24);
    if (has(layer, "no-replay"))
        layer->replay_left = 0;
}

static bool make_flit(struct link_layer *layer, struct flit *flit, uint64_t now_ps)
{
    const struct flit *replay =
        &layer->kept[(layer->write_index + DEPTH - layer->replay_left) % DEPTH];
    bool is_in_data = layer->replay_left > 0 ? replay->is_all_data : layer->chunks_owed_out >= 4;

    if (layer->frames_sent > 0 || (!is_in_data && (layer->owes_ack || layer->state == MUST_ASK))) {
        make_sequence(layer, flit, now_ps);
    } else if (layer->replay_left > 0) {
        *flit = *replay;
        layer->replay_left--;
    } else if (!layer->has_said_idle) {
        layer->has_said_idle = true;
        make_control(flit, RETRY_IDLE);
    } else if (layer->has_heard && make_new(layer, flit)) {
        layer->kept[layer->write_index] = *flit;
        layer->write_index = (layer->write_index + 1) % DEPTH;
        layer->unacknowledged++;
    } else if (layer->spoils_next) {
        make_control(flit, RETRY_IDLE);
    } else {
        return false;
    }
    return true;
}

/* Its time-out counts time and not flits, so it need not fill the link while it waits. */
uint64_t link_layer_send_flits(struct link_layer *layer, flitsim_device *device, uint64_t now_ps)
{
    if (layer->state == HAS_ASKED && now_ps >= layer->asked_ps + RETRY_TIMEOUT_PS)
        layer->state = MUST_ASK;
    if (layer->state == MUST_ASK && layer->num_retry == MOST_TRIES &&
        !has(layer, "endless-retry")) {
        layer->state = GIVEN_UP;
        flitsim_device_retry_failed(device, layer->num_reinit++ == MOST_TRIES);
    }
    while (layer->is_up && flitsim_device_can_send(device, FLITSIM_FLITS)) {
        struct flit flit = { 0 };

        if (!make_flit(layer, &flit, now_ps))
            break;
        seal_flit(flit.bytes);
        flit.bytes[LINE] ^= layer->spoils_next;
        layer->spoils_next = false;
        if (flitsim_device_send_flit(device, flit.bytes, NULL) != FLITSIM_OK)
            abort();
    }
    return layer->state == HAS_ASKED ? layer->asked_ps + RETRY_TIMEOUT_PS : FLITSIM_END;
}

/* For the memory above it */

struct link_layer *link_layer_new(const char *bug)
{
    struct link_layer *layer = calloc(1, sizeof(*layer));

    if (layer != NULL)
        layer->bug = bug;
    return layer;
}

void link_layer_hear(struct link_layer *layer, const struct flitsim_notice *notice)
{
    if (notice->kind <= FLITSIM_NOTICE_LINK_DOWN) {
        *layer = (struct link_layer){ .bug = layer->bug,
                                      .is_up = notice->kind == FLITSIM_NOTICE_LINK_UP,
                                      .requests.credits = BUFFERS,
                                      .writes.credits = BUFFERS,
                                      .wrap = 9 };
    } else if (notice->kind == FLITSIM_NOTICE_RETRAINED) {
        layer->state = MUST_ASK;
        layer->num_retry = layer->frames_sent = layer->frames_got = layer->replay_left = 0;
        layer->owes_ack = false;
    } else if (notice->kind == FLITSIM_NOTICE_VIRAL) {
        layer->is_viral = layer->spoils_next = true;
    }
}

bool link_layer_receive(struct link_layer *layer, enum flitsim_channel channel,
                        struct flitsim_message *out)
{
    bool is_write = channel == FLITSIM_M2S_RWD;
    struct queue *queue = is_write ? &layer->writes : &layer->requests;

    if ((is_write ? layer->writes_whole : queue->count) == 0)
        return false;
    *out = pop(queue);
    layer->writes_whole -= is_write;
    queue->credits += !(has(layer, "leak-credit") && out->address % 0x10000 == 0);
    return true;
}

bool link_layer_send(struct link_layer *layer, const struct flitsim_message *message)
{
    struct queue *queue = message->channel == FLITSIM_S2M_DRS ? &layer->reads : &layer->completions;

    if (queue->count == BUFFERS)
        return false;
    *nth(queue, queue->count++) = *message;
    return true;
}
