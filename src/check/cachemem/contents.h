/* What Type 3 memory must hold, by the writes and reads that a link has shown. One table of a fixed
 * size serves all links, and a line is forgotten when another takes its place. */
#ifndef FLITSIM_CHECK_CACHEMEM_CONTENTS_H
#define FLITSIM_CHECK_CACHEMEM_CONTENTS_H

#include "check/cachemem/books.h"

/* False if the referee keeps no contents. Only otherwise may the others be called. */
bool flitsim_contents_prepare(struct referee *referee, unsigned ld, uint64_t address);

void flitsim_contents_begin_write(struct referee *referee, unsigned ld, const struct record *record,
                                  const struct message *write);

/* For each write that has begun: at its completion, or when it is given up. */
void flitsim_contents_end_write(struct referee *referee, unsigned ld,
                                const struct transaction *write);

/* `data` is the whole line. */
void flitsim_contents_read(struct referee *referee, unsigned ld, const struct transaction *read,
                           const struct record *record, const struct message *data);

#endif
