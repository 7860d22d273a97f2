/* What a device may hold of each line, by the GOs that it has had and its answers to snoops
 * (CXL 2.0 sections 3.2.4 and 3.2.5). */
#ifndef FLITSIM_CHECK_CACHEMEM_LINES_H
#define FLITSIM_CHECK_CACHEMEM_LINES_H

#include "base/map.h"
#include "check/cachemem/books.h"
#include "cxl/coherence/encoding.h"

#define MOST_HELD_LINES (1U << 18)

/* The most that a device may hold of a line. It may drop a clean one in silence. */
enum right {
    HOLDS_NOTHING,
    MAY_SHARE,
    MAY_OWN,
    MUST_WRITE_BACK, /* after GO-M */
};

struct held_line {
    uint64_t address;
    record_number granted;  /* the latest GO */
    record_number answered; /* the latest answer to a snoop since */
    record_number snoop;    /* that is open */
    record_number pull;     /* the latest */
    uint32_t open_pulls;
    uint32_t open_requests;
    enum right right;
    uint16_t evictions; /* the requests by which it may give the line up */
    bool is_known;
    bool is_tracked; /* the host must reckon with its right: it has not asked for the line since */
};

/* Another link has got a line that this one holds. That is legal if this one has gone down, which a
 * capture tells only with its next flit. */
struct rivalry {
    struct checked_link *link; /* the other; or NULL */
    struct record grant;
    unsigned response;
    struct held_line line; /* as this one held it */
};

struct cache_book {
    struct note host;  /* if the link is at its root port */
    bool is_at_device; /* and not at a switch, below which a cache may go unseen */
    struct rivalry rivalry;
    struct transaction by_cqid[QUEUE_IDS];
    struct transaction by_uqid[QUEUE_IDS];
    unsigned open_snoops;
    struct map places; /* of lines, from 1 */
    size_t line_count;
    struct held_line lines[MOST_HELD_LINES];
};

/* The book has room for it. NULL when memory has run out. */
struct held_line *flitsim_line_of(struct referee *referee, uint64_t address);

/* Each takes a message about the line, and holds it to the line's state. */
void flitsim_line_request(struct referee *referee, const struct record *record,
                          struct held_line *line, unsigned request);
void flitsim_line_respond(struct referee *referee, const struct record *record,
                          struct held_line *line, unsigned response);
void flitsim_line_snoop(struct referee *referee, const struct record *record,
                        struct held_line *line, unsigned snoop);
void flitsim_line_answer(struct referee *referee, const struct record *record,
                         const struct transaction *snoop, unsigned answer);

/* The link has stayed up. */
void flitsim_lines_prove_rivalry(struct referee *referee);

/* The device has sent CacheFlushed. */
void flitsim_lines_flush(struct referee *referee);

#endif
