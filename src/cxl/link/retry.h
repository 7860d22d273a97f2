/* One port's link-layer retry (CXL 2.0 section 4.2.8): the buffer of flits that await an
 * acknowledgment, and the two state machines. It knows nothing of time.
 *
 * The local machine asks for a replay after a bad flit. The remote machine answers such requests.
 */
#ifndef FLITSIM_CXL_LINK_RETRY_H
#define FLITSIM_CXL_LINK_RETRY_H

#include "cxl/link/control.h"
#include "cxl/link/flit_record.h"

/* The specification's suggested least values. */
#define MAX_NUM_RETRY 10U
#define MAX_NUM_PHY_REINIT 10U
#define LEAST_RETRY_TIMEOUT_FLITS 4096U

/* A RETRY.Req or RETRY.Ack counts only after this many RETRY.Frame flits. That is one more than
 * the longest run of all-data flits, so data can never pass for one. */
#define FRAMES_PER_SEQUENCE 5U

enum retry_state {
    RETRY_LOCAL_NORMAL,
    RETRY_LLRREQ,
    RETRY_LOCAL_IDLE,
    RETRY_PHY_REINIT,
    RETRY_ABORT,
};

struct retry {
    /* As the sender of flits. */
    struct flit_record
        *buffer; /* NULL while the link has lost no flit and cannot: it only counts */
    unsigned depth;
    unsigned free_entries;
    unsigned write_index;
    unsigned replay_left; /* the entries just before write_index that go again */
    bool ack_due;         /* the remote machine is in LLRACK */
    unsigned asked_eseq;
    unsigned asked_num_retry;
    uint16_t viral; /* a bit for each logical device, or ALL_VIRAL; each RETRY.Ack says so */

    /* As their receiver. */
    enum retry_state state;
    unsigned eseq;
    unsigned eseq_wrap;
    unsigned num_ack;
    unsigned num_retry;
    unsigned num_phy_reinit;
    unsigned frames_received;
    uint16_t peer_viral; /* as of the last RETRY.Ack */
    uint64_t timeout;
    uint64_t timeout_limit;

    /* The RETRY.Req or RETRY.Ack sequence that is going out. */
    unsigned frames_sent;
    enum control_kind sequence;
};

struct retry flitsim_retry(struct flit_record *buffer, unsigned depth, uint64_t timeout_flits);

/* Whether the port sends only new flits. */
static inline bool flitsim_retry_at_rest(const struct retry *retry)
{
    return ((unsigned)retry->state | retry->replay_left | retry->ack_due) == 0;
}

static inline void flitsim_retry_store(struct retry *retry, const struct flit_record *flit)
{
    retry->buffer[retry->write_index] = *flit;
    retry->write_index = retry->write_index + 1 == retry->depth ? 0 : retry->write_index + 1;
}

/* A new replayable flit goes out. */
static inline void flitsim_retry_keep(struct retry *retry, const struct flit_record *flit)
{
    assert(retry->free_entries > 1);
    retry->free_entries--;
    if (retry->buffer != NULL)
        flitsim_retry_store(retry, flit);
}

/* A good replayable flit came in RETRY_LOCAL_NORMAL. False if it acknowledges more flits than
 * were sent. */
static inline bool flitsim_retry_accept(struct retry *retry, unsigned acknowledged)
{
    if (retry->buffer != NULL) {
        retry->eseq = retry->eseq == retry->eseq_wrap ? 0 : retry->eseq + 1;
        retry->num_retry = 0;
        retry->num_phy_reinit = 0;
        retry->frames_received = 0;
    }
    retry->num_ack++;
    retry->free_entries += acknowledged;
    return retry->free_entries <= retry->depth;
}

/* A flit with a bad CRC came. */
RARELY_RUN void flitsim_retry_reject(struct retry *retry);

/* A good RETRY flit came, or any good flit outside RETRY_LOCAL_NORMAL. Returns NULL, or the rule
 * that it breaks. */
const char *flitsim_retry_observe(struct retry *retry, const uint64_t head[2]);

enum retry_turn {
    TURN_NEW_FLIT, /* retry has nothing to send */
    TURN_CONTROL,  /* it made a RETRY flit, which lacks only its bytes */
    TURN_REPLAY,   /* it copied a flit from the buffer */
    TURN_RETRAIN,  /* it wants the physical layer retrained */
    TURN_GIVE_UP,  /* the link has failed */
};

/* Decides one flit time. `owes_all_data` says that the next new flit is an all-data one, which
 * nothing may hold back. */
enum retry_turn flitsim_retry_turn(struct retry *retry, bool owes_all_data,
                                   struct flit_record *flit);

/* The physical layer goes down to retrain, and is back. */
void flitsim_retry_phy_down(struct retry *retry);
void flitsim_retry_phy_up(struct retry *retry);

#endif
