/* One port's Integrity and Data Encryption (CXL 2.0 section 11.1): when epochs end, where their
 * MACs go, and when keys change. It sits above retry, and knows nothing of time. */
#ifndef FLITSIM_CXL_LINK_IDE_H
#define FLITSIM_CXL_LINK_IDE_H

#include "base/random.h"
#include "cxl/link/config.h"
#include "cxl/link/flit_record.h"
#include "cxl/wire/mac_epoch.h"

/* The IDE.Idle flits that a receiver needs. The specification leaves both to the product. */
#define TRUNCATION_DELAY_FLITS 2U
#define KEY_REFRESH_FLITS 16U

/* The MAC of a full epoch comes within this many protocol flits. */
#define MAC_WINDOW_FLITS 6U

/* By their codes in the IDE Error Status register. */
enum ide_error {
    IDE_NO_ERROR = 0,
    IDE_MAC_MISMATCH = 1,
    IDE_MAC_UNEXPECTED = 3,
    IDE_MAC_MISSING = 4,
    IDE_TMAC_UNEXPECTED = 5,
    IDE_EARLY_AFTER_TMAC = 6,
    IDE_EARLY_AFTER_START = 7,
};

/* What both ends of one direction keep in step. */
struct ide_stream {
    struct random keys;
    unsigned epoch_flits;
    unsigned truncation_delay_flits;
    unsigned idles_owed;
    struct mac_epoch epoch;
};

/* What a sender does on purpose, once, when it next has an epoch (CXL 2.0 section 14.16.4). */
enum mac_fault {
    MAC_AS_DUE,
    MAC_DELAYED,  /* it fills the epoch with empty flits, and sends more ahead of its MAC */
    MAC_INSERTED, /* in the midst of the epoch */
    MAC_DELETED,
};

struct ide_sender {
    struct ide_stream stream;
    bool start_due;

    /* The first goes in the next flit with a header. Only a delay lets a second epoch end. */
    unsigned macs_due;
    uint8_t macs[2][MAC_BYTES];

    enum mac_fault fault;
    unsigned delay_flits; /* that go ahead of a delayed MAC */
};

/* What a receiver has made of an epoch, and cannot trust yet. */
struct ide_yield {
    uint64_t held[CONTAINMENT_EPOCH_FLITS]; /* for each flit, a tally of the messages that wait */
    const char *broken; /* the rule that a flit has broken, in it or before; or NULL */
};

struct ide_receiver {
    struct ide_stream stream;
    enum ide_error error;    /* that has taken the link down */
    enum ide_error if_early; /* for a protocol flit while idles are owed */
    struct ide_yield open;

    /* The full epochs whose MACs have yet to come, oldest first. */
    unsigned full_count;
    struct full_epoch {
        uint8_t mac[MAC_BYTES];
        struct ide_yield yield;
    } full[2];
};

/* Of the flits that a port sends. */
struct ide_stats {
    uint64_t full_epochs;
    uint64_t truncated_epochs;
    uint64_t idle_flits;
    uint64_t keys;
    uint64_t errors; /* that the peer found */
    enum ide_error last_error;
};

struct ide {
    enum ide_mode mode;
    struct ide_sender sender;
    struct ide_receiver receiver;
    struct ide_stats stats;

    /* For the fault that sends a flit twice. */
    bool has_recording;
    uint8_t recording[FLIT_PAYLOAD_BYTES];
};

/* NULL if flitsim_gcm_new() fails. */
struct ide *flitsim_ide_new(struct arena *arena, enum ide_mode mode);

/* Starts afresh, with an IDE.Start to send. The peer has the same two sources of keys. */
void flitsim_ide_open(struct ide *ide, struct random outbound_keys, struct random inbound_keys);

/* Sending */

/* Whether it needs a flit time even if there is no message. */
static inline bool flitsim_ide_has_work(const struct ide_sender *sender)
{
    return sender->start_due || sender->macs_due > 0 || sender->stream.idles_owed > 0 ||
           sender->stream.epoch.flits > 0;
}

/* A delay of more than MAC_WINDOW_FLITS counts as that, since the MAC is then too late already. */
void flitsim_ide_inject(struct ide_sender *sender, enum mac_fault fault, unsigned delay_flits);

/* Whether a fault needs a protocol flit with a free slot 0, and no new message in it. */
static inline bool flitsim_ide_pads(const struct ide_sender *sender)
{
    return (sender->fault == MAC_DELAYED || sender->fault == MAC_INSERTED) &&
           (sender->stream.epoch.flits > 0 || sender->macs_due > 0);
}

/* Encrypts a protocol flit, and fills its H6 slot. */
void flitsim_ide_protect(struct ide *ide, struct flit_record *flit);

/* For a flit time without a protocol flit: makes an IDE flit, which lacks only its bytes. False if
 * none is due. */
bool flitsim_ide_make_control(struct ide *ide, struct flit_record *flit);

/* Receiving. If a flit brings a good MAC, these two set `verified` to the yield of its epoch. */

enum ide_error flitsim_ide_take_control(struct ide_receiver *receiver, enum control_kind kind,
                                        const uint8_t flit[FLIT_PAYLOAD_BYTES],
                                        struct ide_yield *verified);

/* Decrypts in place. Add what the flit holds to `open`, then call flitsim_ide_end_flit(). */
enum ide_error flitsim_ide_take_protocol(struct ide_receiver *receiver,
                                         uint8_t flit[FLIT_PAYLOAD_BYTES], bool all_data,
                                         struct ide_yield *verified);
void flitsim_ide_end_flit(struct ide_receiver *receiver);

/* A tally of all the messages that wait for a MAC. */
uint64_t flitsim_ide_held(const struct ide_receiver *receiver);

#endif
