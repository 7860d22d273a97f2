#include "cxl/link/flex_rig.h"

static void note_arrival(struct flex *flex, struct stream *stream, uint64_t which)
{
    stream->received++;
    assert_true(stream->received <= stream->sent);
    flex->digest = flitsim_mix(flex->digest + flitsim_now(&flex->rig->sim)) + which;
}

/* What was lost must not turn up later, so the new stream differs from the old. */
static void restart(struct stream *stream)
{
    (void)flitsim_random_next(&stream->to_send);
    stream->to_expect = stream->to_send;
    stream->received = stream->sent;
}

/* Messages */

void flex_send_messages(struct flex *flex, enum channel channel, uint64_t count)
{
    struct stream *stream = &flex->messages[channel];

    for (; count > 0 && !flex->link->ports[DOWN].closed; count--) {
        struct message message = random_message(&stream->to_send, channel);

        stream->sent++;
        rig_send(flex->rig, &message);
    }
}

static void take_message(struct rig *rig, const struct message *message)
{
    struct flex *flex = rig->context;
    struct stream *stream = &flex->messages[message->channel];
    struct message expected = random_message(&stream->to_expect, message->channel);

    assert_same_message(message, &expected);
    note_arrival(flex, stream, message->channel);
    if (stream->floods > 0) {
        stream->floods--;
        flex_send_messages(flex, message->channel, 1);
    }
}

/* TLPs */

static void make_write(const struct flex *flex, struct random *random, struct tlp *tlp)
{
    uint64_t dice = flitsim_random_next(random);
    size_t size_bytes = flex->payload_bytes != 0 ? flex->payload_bytes : 8 + dice % 32 * 8;

    tlp->header = flitsim_tlp_memory(TLP_MWR, dice << 12 | UINT64_C(1) << 63, size_bytes);
    for (size_t at = 0; at < size_bytes; at += 8)
        flitsim_store_le64(tlp->payload + at, flitsim_random_next(random));
}

void flex_send_tlps(struct flex *flex, enum direction direction, uint64_t count)
{
    struct flex_end *end = &flex->ends[direction];
    struct io_port *io = end->port->io;

    for (; count > 0 && io->phase == IO_ACTIVE; count--) {
        struct io_parcel *parcel = flitsim_io_parcel_new(io, (struct tlp_header){ 0 });

        assert_non_null(parcel);
        make_write(flex, &end->tlps.to_send, &parcel->tlp);
        end->tlps.sent++;
        flitsim_io_send(io, parcel, flitsim_now(&flex->rig->sim));
    }
}

static void take_tlp(void *part, struct io_parcel *parcel)
{
    struct flex_end *end = part;
    struct flex *flex = end->flex;
    enum direction direction = end->port->peer->direction;
    struct stream *stream = &flex->ends[direction].tlps;
    struct tlp expected;

    make_write(flex, &stream->to_expect, &expected);
    assert_memory_equal(&parcel->tlp.header, &expected.header, sizeof(expected.header));
    assert_memory_equal(parcel->tlp.payload, expected.payload,
                        flitsim_tlp_payload_bytes(&expected.header));
    note_arrival(flex, stream, CHANNEL_COUNT + direction);
    if (flex->holds_tlps)
        flitsim_fifo_push(&end->held, &parcel->node);
    else
        flitsim_io_release(end->port->io, parcel);
    if (stream->floods > 0) {
        stream->floods--;
        flex_send_tlps(flex, direction, 1);
    }
}

void flex_release_tlps(struct flex *flex)
{
    flex->holds_tlps = false;
    for (struct flex_end *end = flex->ends; end < flex->ends + DIRECTION_COUNT; end++)
        while (!flitsim_fifo_empty(&end->held))
            flitsim_io_release(end->port->io, FIFO_POP(&end->held, struct io_parcel));
}

/* The rig */

static void take_notice(void *registers, enum port_notice notice)
{
    struct flex_end *end = registers;

    end->notices[notice]++;
    if (notice == NOTICE_VIRAL)
        end->messages_at_viral = end->flex->rig->received_total;
    if (notice != NOTICE_DOWN)
        return;
    restart(&end->tlps);
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++)
        restart(&end->flex->messages[channel]);
}

struct flex *flex_new(const struct link_config *config, bool bytes)
{
    struct rig *rig = rig_new(config, CXL_MEM | CXL_CACHE, bytes);
    struct flex *flex = ARENA_NEW(&rig->sim.arena, struct flex);

    assert_non_null(flex);
    flex->rig = rig;
    flex->link = rig->link;
    rig->context = flex;
    rig->on_message = take_message;
    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        struct flex_end *end = &flex->ends[i];

        end->flex = flex;
        end->port = &rig->link->ports[i];
        end->port->owner = (struct port_owner){ end, take_notice };
        end->port->io->user.part = end;
        end->port->io->user.receive = take_tlp;
    }
    return flex;
}

struct flex *flex_ready(const struct link_config *config, bool bytes)
{
    struct flex *flex = flex_new(config, bytes);

    rig_settle(flex->rig);
    flitsim_link_clear_stats(flex->link);
    return flex;
}

void flex_free(struct flex *flex)
{
    assert_no_violation(&flex->rig->sim);
    rig_free(flex->rig);
}

static void do_nothing(struct timer *timer)
{
    (void)timer;
}

void flex_run_for(struct flex *flex, uint64_t time_ps)
{
    struct timer end = flitsim_timer(do_nothing);
    uint64_t end_ps = flitsim_now(&flex->rig->sim) + time_ps;

    flitsim_timer_set(&flex->rig->sim.clock, &end, end_ps);
    rig_run_until(flex->rig, end_ps);
    assert_int_equal(end.at_ps, NEVER);
}

void flex_finish(struct flex *flex)
{
    rig_settle(flex->rig);
    flitsim_link_audit(flex->link);
    assert_no_violation(&flex->rig->sim);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        assert_int_equal(flex->ends[i].tlps.received, flex->ends[i].tlps.sent);
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++)
        assert_int_equal(flex->messages[channel].received, flex->messages[channel].sent);
}
