/* A Type 1 or Type 2 device, from the tables of CXL 2.0 chapter 3. It owns a line to count in, and
 * gives that up to each snoop. Its own memory is always in host bias, and it never caches that. */
#include <stdlib.h>
#include <string.h>

#include "devices/devices.h"

#define STEP_PS 100000U

enum {
    RD_OWN = 0x02, /* D2H Req */
    DIRTY_EVICT = 0x0A,
    CACHE_FLUSHED = 0x10,
    RSP_I_HIT_I = 0x04, /* D2H Rsp */
    RSP_I_FWD_M = 0x0F,
    GO = 0x4,   /* H2D Rsp */
    MEM_RD = 1, /* M2S Req */
    MEM_RD_DATA = 2,
    MEM_SPEC_RD = 8,
    META_ANY = 2,
    META_SHARED = 3,
    META_NO_OP = 3,
    CMP_S = 1, /* S2M NDR */
    CMP_E = 2,
};

struct counter {
    struct counter_setup *setup;
    uint8_t *lines;
    uint8_t *poisoned;

    enum {
        INVALID,
        FETCHING,
        MODIFIED,
        EVICTING,
        FLUSHING
    } state;
    bool has_go, has_data, is_snooped, must_flush;
    uint8_t line[LINE];
    uint64_t next_ps;
};

static void send(flitsim_device *device, struct flitsim_message message)
{
    if (flitsim_device_send(device, &message, NULL) != FLITSIM_OK)
        abort();
}

static void send_line(const struct counter *self, flitsim_device *device, uint32_t uqid, bool bogus)
{
    struct flitsim_message data = { .channel = FLITSIM_D2H_DATA, .tag = uqid, .bogus = bogus };

    memcpy(data.data, self->line, LINE);
    send(device, data);
}

static void request(const struct counter *self, flitsim_device *device, uint32_t opcode)
{
    send(device, (struct flitsim_message){ .channel = FLITSIM_D2H_REQ,
                                           .opcode = opcode,
                                           .address = self->setup->address });
}

/* CXL.cache */

static void take_responses(struct counter *self, flitsim_device *device)
{
    struct flitsim_message message;

    while (flitsim_device_receive(device, FLITSIM_H2D_RSP, &message)) {
        if (message.opcode != GO)
            send_line(self, device, message.rsp_data, self->is_snooped);
        self->has_go = self->state == FETCHING;
        self->state = self->state == FETCHING ? FETCHING : INVALID;
    }
    while (flitsim_device_receive(device, FLITSIM_H2D_DATA, &message)) {
        memcpy(self->line, message.data, LINE);
        self->has_data = true;
    }
    if (self->has_go && self->has_data) {
        self->has_go = self->has_data = false;
        self->state = MODIFIED;
        self->next_ps = 0;
    }
}

/* After a GO, a snoop waits for the data. */
static void take_snoops(struct counter *self, flitsim_device *device)
{
    struct flitsim_message snoop;

    while (!self->has_go && strcmp(self->setup->bug, "ignore-snoops") != 0 &&
           flitsim_device_can_send(device, FLITSIM_D2H_RSP) &&
           flitsim_device_receive(device, FLITSIM_H2D_REQ, &snoop)) {
        bool hits = snoop.address == self->setup->address &&
                    (self->state == MODIFIED || (self->state == EVICTING && !self->is_snooped));

        send(device, (struct flitsim_message){ .channel = FLITSIM_D2H_RSP,
                                               .opcode = hits ? RSP_I_FWD_M : RSP_I_HIT_I,
                                               .tag = snoop.tag });
        if (!hits)
            continue;
        send_line(self, device, snoop.tag, false);
        self->is_snooped = self->state == EVICTING;
        self->state = self->state == MODIFIED ? INVALID : self->state;
    }
}

static void work(struct counter *self, flitsim_device *device, uint64_t now_ps)
{
    bool counts = self->setup->increments > 0 && !self->must_flush;

    if (self->state == MODIFIED && counts && now_ps >= self->next_ps) {
        for (size_t byte = 0; byte < 8 && ++self->line[byte] == 0; byte++)
            continue;
        counts = --self->setup->increments > 0;
        self->next_ps = now_ps + STEP_PS;
    }
    if ((self->state == MODIFIED && counts) || !flitsim_device_can_send(device, FLITSIM_D2H_REQ))
        return;
    if (self->state == MODIFIED) {
        self->state = EVICTING;
        self->is_snooped = false;
        request(self, device, DIRTY_EVICT);
    } else if (self->state == INVALID && (counts || self->must_flush)) {
        self->state = counts ? FETCHING : FLUSHING;
        self->must_flush = false;
        request(self, device, counts ? RD_OWN : CACHE_FLUSHED);
    }
}

/* CXL.mem */

static uint32_t completion_of(const struct flitsim_message *request)
{
    if (request->channel == FLITSIM_M2S_RWD)
        return 0;
    if (request->opcode == MEM_RD_DATA)
        return CMP_E;
    if (request->meta_field == META_NO_OP)
        return 0;
    return request->meta_value == META_ANY ? CMP_E : request->meta_value == META_SHARED ? CMP_S : 0;
}

static void serve(struct counter *self, flitsim_device *device, const struct flitsim_message *asked)
{
    struct flitsim_message data = {
        .channel = FLITSIM_S2M_DRS, .tag = asked->tag, .poison = 1, .meta_field = META_NO_OP
    };
    bool writes = asked->channel == FLITSIM_M2S_RWD;
    uint64_t at = 0;

    if (!writes && asked->opcode == MEM_SPEC_RD)
        return;
    if (flitsim_device_decode(device, asked->address, &at)) {
        for (size_t byte = 0; writes && byte < LINE; byte++)
            if (asked->byte_enables >> byte & 1)
                self->lines[at + byte] = asked->data[byte];
        if (writes && (asked->poison || !asked->partial))
            self->poisoned[at / LINE] = (uint8_t)asked->poison;
        memcpy(data.data, self->lines + at, LINE);
        data.poison = self->poisoned[at / LINE];
        data.data[0] ^= strcmp(self->setup->bug, "corrupt-data") == 0;
    }
    if (!writes && (asked->opcode == MEM_RD || asked->opcode == MEM_RD_DATA))
        send(device, data);
    send(device, (struct flitsim_message){ .channel = FLITSIM_S2M_NDR,
                                           .opcode = completion_of(asked),
                                           .tag = asked->tag,
                                           .meta_field = META_NO_OP });
}

static void obey(struct counter *self, const struct flitsim_notice *notice)
{
    if (notice->kind == FLITSIM_NOTICE_POWER_ON || notice->kind == FLITSIM_NOTICE_LINK_DOWN) {
        self->state = INVALID;
        self->has_go = self->has_data = self->must_flush = false;
    }
    if (notice->kind == FLITSIM_NOTICE_POWER_ON || notice->kind == FLITSIM_NOTICE_ERASE) {
        free(self->lines);
        self->lines = calloc(notice->size_bytes / LINE + 1, LINE + 1);
        if (self->lines == NULL)
            abort();
        self->poisoned = self->lines + notice->size_bytes;
    }
    if (notice->kind == FLITSIM_NOTICE_POISON)
        self->poisoned[notice->address / LINE] = 1;
    self->must_flush |=
        notice->kind == FLITSIM_NOTICE_WRITE_BACK && strcmp(self->setup->bug, "no-flush") != 0;
}

static uint64_t wake(void *context, flitsim_device *device, uint64_t now_ps)
{
    struct counter *self = context;
    struct flitsim_notice notice;
    struct flitsim_message asked;

    while (flitsim_device_receive_notice(device, &notice))
        obey(self, &notice);
    take_responses(self, device);
    work(self, device, now_ps);
    take_snoops(self, device);
    work(self, device, now_ps);
    while (flitsim_device_can_send(device, FLITSIM_S2M_NDR) &&
           flitsim_device_can_send(device, FLITSIM_S2M_DRS) &&
           (flitsim_device_receive(device, FLITSIM_M2S_RWD, &asked) ||
            flitsim_device_receive(device, FLITSIM_M2S_REQ, &asked)))
        serve(self, device, &asked);
    return self->state == MODIFIED ? self->next_ps : FLITSIM_END;
}

static void release(void *context)
{
    free(((struct counter *)context)->lines);
    free(context);
}

bool make_counter(struct counter_setup *setup, struct flitsim_device_hooks *hooks)
{
    struct counter *self = calloc(1, sizeof(*self));

    *hooks = (struct flitsim_device_hooks){ .context = self, .wake = wake, .release = release };
    if (self != NULL)
        self->setup = setup;
    return self != NULL;
}
