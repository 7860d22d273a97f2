#include "cxl/link/ide.h"

struct ide *flitsim_ide_new(struct arena *arena, enum ide_mode mode)
{
    struct ide *ide = ARENA_NEW(arena, struct ide);

    if (ide == NULL)
        return NULL;

    struct ide_stream *streams[] = { &ide->sender.stream, &ide->receiver.stream };

    ide->mode = mode;
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        streams[i]->epoch_flits = mode == IDE_SKID ? SKID_EPOCH_FLITS : CONTAINMENT_EPOCH_FLITS;
        streams[i]->truncation_delay_flits = TRUNCATION_DELAY_FLITS;
        streams[i]->epoch.gcm = flitsim_gcm_new(arena);
        if (streams[i]->epoch.gcm == NULL)
            return NULL;
    }
    return ide;
}

void flitsim_ide_open(struct ide *ide, struct random outbound_keys, struct random inbound_keys)
{
    struct ide_sender *sender = &ide->sender;
    struct ide_receiver *receiver = &ide->receiver;

    sender->stream.keys = outbound_keys;
    sender->stream.epoch.flits = 0;
    sender->stream.idles_owed = 0;
    sender->start_due = true;
    sender->macs_due = 0;

    receiver->stream.keys = inbound_keys;
    receiver->stream.epoch.flits = 0;
    receiver->stream.epoch.number = 0; /* until it has a key */
    receiver->stream.idles_owed = 0;
    receiver->open = (struct ide_yield){ 0 };
    receiver->full_count = 0;
    receiver->error = IDE_NO_ERROR;
}

/* At both ends */

static void change_key(struct ide_stream *stream)
{
    uint8_t key[IDE_KEY_BYTES];

    for (size_t at = 0; at < sizeof(key); at += 8)
        flitsim_store_le64(key + at, flitsim_random_next(&stream->keys));
    flitsim_epoch_set_key(&stream->epoch, key);
    stream->idles_owed = KEY_REFRESH_FLITS;
}

static void truncate_epoch(struct ide_stream *stream, uint8_t mac[MAC_BYTES])
{
    stream->idles_owed = (unsigned)min_u64(stream->epoch_flits - stream->epoch.flits,
                                           stream->truncation_delay_flits);
    flitsim_epoch_end(&stream->epoch, mac);
}

/* The protocol flits since the first of that many full epochs ended. */
static unsigned flits_since(const struct ide_stream *stream, unsigned full_epochs)
{
    return (full_epochs - 1) * stream->epoch_flits + stream->epoch.flits;
}

/* Sending */

void flitsim_ide_inject(struct ide_sender *sender, enum mac_fault fault, unsigned delay_flits)
{
    sender->fault = fault;
    sender->delay_flits = (unsigned)min_u64(delay_flits, MAC_WINDOW_FLITS);
}

static bool strikes(struct ide_sender *sender, enum mac_fault fault)
{
    if (sender->fault != fault)
        return false;
    sender->fault = MAC_AS_DUE;
    return true;
}

/* Format H0, with no message in it. */
static void leave_slot_empty(struct flit_record *flit)
{
    flitsim_bits_set(flit->head, FLIT_SLOT0, 0);
    flitsim_store_le32(flit->bytes, (uint32_t)flit->head[0]);
}

static void fill_mac_slot(struct ide_sender *sender, struct flit_record *flit)
{
    if (sender->macs_due == 0) {
        if (!strikes(sender, MAC_INSERTED))
            leave_slot_empty(flit);
        return;
    }
    if (sender->fault == MAC_DELAYED &&
        flits_since(&sender->stream, sender->macs_due) < sender->delay_flits) {
        leave_slot_empty(flit);
        return;
    }
    (void)strikes(sender, MAC_DELAYED);
    if (strikes(sender, MAC_DELETED))
        leave_slot_empty(flit);
    else
        memcpy(flit->bytes + FLIT_HEADER_BYTES, sender->macs[0], MAC_BYTES);
    memcpy(sender->macs[0], sender->macs[1], MAC_BYTES);
    sender->macs_due--;
}

void flitsim_ide_protect(struct ide *ide, struct flit_record *flit)
{
    struct ide_sender *sender = &ide->sender;
    struct mac_epoch *epoch = &sender->stream.epoch;

    if (flitsim_flit_has_mac(flit->bytes, flit->all_data))
        fill_mac_slot(sender, flit);
    flitsim_epoch_encrypt(epoch, flit->bytes, flit->all_data);
    if (epoch->flits < sender->stream.epoch_flits)
        return;
    assert(sender->macs_due < COUNT_OF(sender->macs));
    flitsim_epoch_end(epoch, sender->macs[sender->macs_due++]);
    ide->stats.full_epochs++;
}

static void make_tmac(struct ide_sender *sender, struct flit_record *flit)
{
    bool is_deleted = strikes(sender, MAC_DELETED);
    uint8_t mac[MAC_BYTES];

    flitsim_control_flit(flit, is_deleted ? IDE_IDLE : IDE_TMAC);
    truncate_epoch(&sender->stream, mac);
    if (!is_deleted)
        flitsim_tmac_put(flit->head, mac);
}

bool flitsim_ide_make_control(struct ide *ide, struct flit_record *flit)
{
    struct ide_sender *sender = &ide->sender;
    struct ide_stream *stream = &sender->stream;

    assert(sender->macs_due == 0);
    if (stream->idles_owed > 0) {
        flitsim_control_flit(flit, IDE_IDLE);
        stream->idles_owed--;
        ide->stats.idle_flits++;
    } else if (stream->epoch.flits > 0) {
        make_tmac(sender, flit);
        ide->stats.truncated_epochs++;
    } else if (sender->start_due) {
        flitsim_control_flit(flit, IDE_START);
        change_key(stream);
        sender->start_due = false;
        ide->stats.keys++;
    } else {
        return false;
    }
    flitsim_bits_set(flit->head, CONTROL_FORMAT, CONTROL_FORMAT_OF_IDE);
    return true;
}

/* Receiving */

static enum ide_error take_tmac(struct ide_receiver *receiver, const uint8_t *flit,
                                struct ide_yield *verified)
{
    uint8_t sent[MAC_BYTES];
    uint8_t own[MAC_BYTES];

    if (receiver->stream.epoch.flits == 0 || receiver->full_count > 0)
        return IDE_TMAC_UNEXPECTED;
    flitsim_tmac_get(flit, sent);
    truncate_epoch(&receiver->stream, own);
    if (memcmp(sent, own, MAC_BYTES) != 0)
        return IDE_MAC_MISMATCH;
    *verified = receiver->open;
    memset(receiver->open.held, 0, sizeof(receiver->open.held));
    receiver->if_early = IDE_EARLY_AFTER_TMAC;
    return IDE_NO_ERROR;
}

enum ide_error flitsim_ide_take_control(struct ide_receiver *receiver, enum control_kind kind,
                                        const uint8_t flit[FLIT_PAYLOAD_BYTES],
                                        struct ide_yield *verified)
{
    struct ide_stream *stream = &receiver->stream;

    if (kind == IDE_TMAC)
        return take_tmac(receiver, flit, verified);
    if (stream->epoch.flits > 0 || receiver->full_count > 0)
        return IDE_MAC_MISSING;
    if (kind == IDE_START) {
        change_key(stream);
        receiver->if_early = IDE_EARLY_AFTER_START;
    } else if (stream->idles_owed > 0) {
        stream->idles_owed--;
    }
    return IDE_NO_ERROR;
}

static enum ide_error take_mac(struct ide_receiver *receiver, const uint8_t *mac,
                               struct ide_yield *verified)
{
    if (receiver->full_count == 0)
        return IDE_MAC_UNEXPECTED;
    if (memcmp(mac, receiver->full[0].mac, MAC_BYTES) != 0)
        return IDE_MAC_MISMATCH;
    *verified = receiver->full[0].yield;
    receiver->full[0] = receiver->full[1];
    receiver->full_count--;
    return IDE_NO_ERROR;
}

static bool is_last_chance_for_mac(const struct ide_receiver *receiver)
{
    return receiver->full_count > 0 &&
           flits_since(&receiver->stream, receiver->full_count) + 1 >= MAC_WINDOW_FLITS;
}

enum ide_error flitsim_ide_take_protocol(struct ide_receiver *receiver,
                                         uint8_t flit[FLIT_PAYLOAD_BYTES], bool all_data,
                                         struct ide_yield *verified)
{
    enum ide_error error = IDE_NO_ERROR;

    if (receiver->stream.epoch.number == 0)
        error = IDE_EARLY_AFTER_START;
    else if (receiver->stream.idles_owed > 0)
        error = receiver->if_early;
    else if (flitsim_flit_has_mac(flit, all_data))
        error = take_mac(receiver, flit + FLIT_HEADER_BYTES, verified);
    else if (is_last_chance_for_mac(receiver))
        error = IDE_MAC_MISSING;
    if (error == IDE_NO_ERROR)
        flitsim_epoch_decrypt(&receiver->stream.epoch, flit, all_data);
    return error;
}

void flitsim_ide_end_flit(struct ide_receiver *receiver)
{
    if (receiver->stream.epoch.flits < receiver->stream.epoch_flits)
        return;
    assert(receiver->full_count < COUNT_OF(receiver->full));

    struct full_epoch *full = &receiver->full[receiver->full_count++];

    flitsim_epoch_end(&receiver->stream.epoch, full->mac);
    full->yield = receiver->open;
    memset(receiver->open.held, 0, sizeof(receiver->open.held));
}

uint64_t flitsim_ide_held(const struct ide_receiver *receiver)
{
    uint64_t held = 0;

    for (size_t flit = 0; flit < CONTAINMENT_EPOCH_FLITS; flit++) {
        held += receiver->open.held[flit];
        for (unsigned i = 0; i < receiver->full_count; i++)
            held += receiver->full[i].yield.held[flit];
    }
    return held;
}
