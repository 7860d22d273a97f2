#include "cxl/link/retry.h"

/* ESeq wraps after this until the peer's INIT.Param gives its own value. */
#define FIRST_ESEQ_WRAP 9U

/* The local machine */

enum retry_event {
    BAD_FLIT,
    REQ_SENT,
    OUT_OF_RETRIES,
    OUT_OF_RETRAINS,
    ACK_RECEIVED,       /* that echoes the last request */
    EMPTY_ACK_RECEIVED, /* the same, with nothing to replay */
    TIMED_OUT,
    PHY_DOWN,
    PHY_UP,
};

enum retry_action {
    COUNT_RETRY = 1,
    COUNT_RETRAIN = 2,
    CLEAR_RETRIES = 4,
    CLEAR_RETRAINS = 8,
    CLEAR_TIMEOUT = 16,
};

/* An event without a row changes nothing. The row for a good flit is flitsim_retry_accept(). */
static const struct {
    enum retry_state state;
    enum retry_event event;
    enum retry_state next;
    unsigned actions;
} local_rows[] = {
    /* clang-format off */
    { RETRY_LOCAL_NORMAL, BAD_FLIT,           RETRY_LLRREQ,       0 },
    { RETRY_LOCAL_NORMAL, PHY_DOWN,           RETRY_PHY_REINIT,   0 },
    { RETRY_LLRREQ,       REQ_SENT,           RETRY_LOCAL_IDLE,   COUNT_RETRY },
    { RETRY_LLRREQ,       OUT_OF_RETRIES,     RETRY_PHY_REINIT,   COUNT_RETRAIN },
    { RETRY_LLRREQ,       OUT_OF_RETRAINS,    RETRY_ABORT,        0 },
    { RETRY_LLRREQ,       PHY_DOWN,           RETRY_PHY_REINIT,   0 },
    { RETRY_LOCAL_IDLE,   ACK_RECEIVED,       RETRY_LOCAL_NORMAL, CLEAR_TIMEOUT },
    { RETRY_LOCAL_IDLE,   EMPTY_ACK_RECEIVED, RETRY_LOCAL_NORMAL, CLEAR_TIMEOUT | CLEAR_RETRIES |
                                                                  CLEAR_RETRAINS },
    { RETRY_LOCAL_IDLE,   TIMED_OUT,          RETRY_LLRREQ,       CLEAR_TIMEOUT },
    { RETRY_LOCAL_IDLE,   PHY_DOWN,           RETRY_PHY_REINIT,   0 },
    { RETRY_PHY_REINIT,   PHY_UP,             RETRY_LLRREQ,       CLEAR_TIMEOUT | CLEAR_RETRIES },
    /* clang-format on */
};

static void step(struct retry *retry, enum retry_event event)
{
    for (size_t i = 0; i < COUNT_OF(local_rows); i++) {
        if (local_rows[i].state != retry->state || local_rows[i].event != event)
            continue;
        unsigned actions = local_rows[i].actions;

        retry->state = local_rows[i].next;
        retry->num_retry += (actions & COUNT_RETRY) != 0;
        retry->num_phy_reinit += (actions & COUNT_RETRAIN) != 0;
        if (actions & CLEAR_RETRIES)
            retry->num_retry = 0;
        if (actions & CLEAR_RETRAINS)
            retry->num_phy_reinit = 0;
        if (actions & CLEAR_TIMEOUT)
            retry->timeout = 0;
        return;
    }
}

struct retry flitsim_retry(struct flit_record *buffer, unsigned depth, uint64_t timeout_flits)
{
    return (struct retry){
        .buffer = buffer,
        .depth = depth,
        .free_entries = depth,
        .eseq_wrap = FIRST_ESEQ_WRAP,
        .timeout_limit = timeout_flits,
    };
}

void flitsim_retry_phy_down(struct retry *retry)
{
    step(retry, PHY_DOWN);
    retry->ack_due = false;
    retry->replay_left = 0;
    retry->frames_sent = 0;
    retry->frames_received = 0;
}

void flitsim_retry_phy_up(struct retry *retry)
{
    step(retry, PHY_UP);
}

/* Receiving */

/* How many flits were stored from sequence number `from` on. */
static unsigned stored_since(const struct retry *retry, unsigned from)
{
    return (retry->write_index + retry->depth - from) % retry->depth;
}

void flitsim_retry_reject(struct retry *retry)
{
    retry->frames_received = 0;
    step(retry, BAD_FLIT);
}

static const char *take_request(struct retry *retry, const uint64_t head[2])
{
    unsigned eseq = (unsigned)flitsim_bits_get(head, RETRY_REQ_ESEQ);

    if (eseq >= retry->depth || stored_since(retry, eseq) > retry->depth - retry->free_entries)
        return "a RETRY.Req for a flit that is not in the retry buffer";
    retry->ack_due = true;
    retry->asked_eseq = eseq;
    retry->asked_num_retry = (unsigned)flitsim_bits_get(head, RETRY_REQ_NUM_RETRY);
    return NULL;
}

/* An empty vector stands for every logical device. */
static uint16_t viral_of(const uint64_t head[2])
{
    uint16_t lds = (uint16_t)flitsim_bits_get(head, RETRY_ACK_VIRAL_LDS);

    if (!flitsim_bits_get(head, RETRY_ACK_VIRAL))
        return 0;
    return lds != 0 ? lds : ALL_VIRAL;
}

static const char *take_answer(struct retry *retry, const uint64_t head[2])
{
    if (retry->state == RETRY_LOCAL_NORMAL)
        return "a RETRY.Ack that nobody asked for";
    retry->peer_viral = viral_of(head);
    /* NUM_RETRY went up by one when the last request left. */
    if (flitsim_bits_get(head, RETRY_ACK_NUM_RETRY) + 1 == retry->num_retry)
        step(retry, flitsim_bits_get(head, RETRY_ACK_EMPTY) ? EMPTY_ACK_RECEIVED : ACK_RECEIVED);
    return NULL;
}

const char *flitsim_retry_observe(struct retry *retry, const uint64_t head[2])
{
    bool control = flitsim_bits_get(head, FLIT_TYPE);
    bool framed = control && retry->frames_received >= FRAMES_PER_SEQUENCE;
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);

    retry->frames_received = control && kind == RETRY_FRAME ? retry->frames_received + 1 : 0;
    if (framed && kind == RETRY_REQ)
        return take_request(retry, head);
    if (framed && kind == RETRY_ACK)
        return take_answer(retry, head);
    return NULL;
}

/* Sending */

static void make_request(struct retry *retry, struct flit_record *flit)
{
    flitsim_control_flit(flit, RETRY_REQ);
    flitsim_bits_set(flit->head, RETRY_REQ_ESEQ, retry->eseq);
    flitsim_bits_set(flit->head, RETRY_REQ_NUM_RETRY, retry->num_retry);
    flitsim_bits_set(flit->head, RETRY_REQ_NUM_PHY_REINIT, retry->num_phy_reinit);
    step(retry, REQ_SENT);
}

static void make_answer(struct retry *retry, struct flit_record *flit)
{
    retry->ack_due = false;
    retry->replay_left = stored_since(retry, retry->asked_eseq);
    flitsim_control_flit(flit, RETRY_ACK);
    flitsim_bits_set(flit->head, RETRY_ACK_EMPTY, retry->replay_left == 0);
    flitsim_bits_set(flit->head, RETRY_ACK_VIRAL, retry->viral != 0);
    flitsim_bits_set(flit->head, RETRY_ACK_VIRAL_LDS, retry->viral != ALL_VIRAL ? retry->viral : 0);
    flitsim_bits_set(flit->head, RETRY_ACK_NUM_RETRY, retry->asked_num_retry);
    flitsim_bits_set(flit->head, RETRY_ACK_WR_PTR, retry->write_index);
    flitsim_bits_set(flit->head, RETRY_ACK_ESEQ, retry->asked_eseq);
    flitsim_bits_set(flit->head, RETRY_ACK_NUM_FREE_BUF, retry->free_entries);
}

static enum retry_turn send_sequence(struct retry *retry, enum control_kind kind,
                                     struct flit_record *flit)
{
    retry->sequence = kind;
    if (retry->frames_sent++ < FRAMES_PER_SEQUENCE) {
        flitsim_control_flit(flit, RETRY_FRAME);
        return TURN_CONTROL;
    }
    retry->frames_sent = 0;
    if (kind == RETRY_REQ)
        make_request(retry, flit);
    else
        make_answer(retry, flit);
    return TURN_CONTROL;
}

static enum retry_turn ask_again(struct retry *retry, struct flit_record *flit)
{
    if (retry->num_retry < MAX_NUM_RETRY)
        return send_sequence(retry, RETRY_REQ, flit);
    step(retry, retry->num_phy_reinit < MAX_NUM_PHY_REINIT ? OUT_OF_RETRIES : OUT_OF_RETRAINS);
    return retry->state == RETRY_ABORT ? TURN_GIVE_UP : TURN_RETRAIN;
}

enum retry_turn flitsim_retry_turn(struct retry *retry, bool owes_all_data,
                                   struct flit_record *flit)
{
    const struct flit_record *replay = NULL;

    if (retry->replay_left > 0)
        replay = &retry->buffer[stored_since(retry, retry->replay_left)];
    if (retry->state == RETRY_LOCAL_IDLE && ++retry->timeout >= retry->timeout_limit)
        step(retry, TIMED_OUT);
    if (retry->frames_sent > 0)
        return send_sequence(retry, retry->sequence, flit);

    bool in_data_run = replay != NULL ? replay->all_data : owes_all_data;
    if (!in_data_run && retry->ack_due)
        return send_sequence(retry, RETRY_ACK, flit);
    if (!in_data_run && retry->state == RETRY_LLRREQ)
        return ask_again(retry, flit);
    if (replay == NULL)
        return TURN_NEW_FLIT;
    *flit = *replay;
    retry->replay_left--;
    return TURN_REPLAY;
}
