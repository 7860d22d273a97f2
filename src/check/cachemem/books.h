/* What the parts of a referee share: its books of open transactions. */
#ifndef FLITSIM_CHECK_CACHEMEM_BOOKS_H
#define FLITSIM_CHECK_CACHEMEM_BOOKS_H

#include "check/cachemem/referee.h"

/* The parts of an answer. */
enum part {
    PART_RESPONSE = 1, /* an NDR, a GO, or the answer to a snoop */
    PART_LOW_HALF = 2,
    PART_HIGH_HALF = 4,
    PART_DATA = PART_LOW_HALF | PART_HIGH_HALF,
    PART_PULL = 8,
    PART_EXT_CMP = 16,
    ALL_PARTS = 31,
};

struct id {
    enum id_kind {
        TAG,
        CQID,
        UQID
    } kind;
    unsigned value; /* above its 16 bits a Tag has the LD-ID */
};

/* What a Tag, a CQID or a UQID stands for. */
struct transaction {
    record_number number; /* NO_RECORD if its start was not seen */
    record_number answered;
    uint64_t at_ps;
    uint64_t address;
    const char *name;
    struct held_line *line; /* in CXL.cache */
    uint32_t life;          /* of the referee; with another it is void */
    uint8_t owed;           /* enum part bits */
    uint8_t allowed;        /* those and more */
    uint8_t event;
    uint8_t traits; /* which each book defines */
};

static inline bool flitsim_is_open(const struct referee *referee, const struct transaction *open)
{
    return open->life == referee->life && open->owed != 0;
}

/* Begins one in the place of another, which is a violation if that is open. */
void flitsim_transaction_open(struct referee *referee, const struct record *record,
                              struct transaction *place, struct transaction opened, struct id id);

/* Takes a message as that part of the answer. False if its start was not seen, or if nothing awaits
 * the message, which is a violation. */
bool flitsim_transaction_answer(struct referee *referee, const struct record *record,
                                const struct message *message, struct transaction *open,
                                unsigned part, struct id id);

/* At the capture's end. `direction` is that of its start. */
void flitsim_transaction_end(struct referee *referee, const struct transaction *open,
                             enum direction direction, enum cachemem_rule rule);

/* Its opcode, or else its channel. */
const char *flitsim_message_title(const struct message *message);

/* mem.c */

/* False if it breaks a rule by itself. */
bool flitsim_mem_book_allows(struct referee *referee, const struct record *record,
                             const struct message *message);
void flitsim_mem_book_take(struct referee *referee, const struct record *record,
                           const struct message *message);
void flitsim_mem_book_forget(struct referee *referee);
void flitsim_mem_book_end(struct referee *referee);

/* cache.c; as above */

bool flitsim_cache_book_allows(struct referee *referee, const struct record *record,
                               const struct message *message);
void flitsim_cache_book_take(struct referee *referee, const struct record *record,
                             const struct message *message); /* also a forward of CXL.mem */
void flitsim_cache_book_forget(struct referee *referee);
void flitsim_cache_book_end(struct referee *referee);

#endif
