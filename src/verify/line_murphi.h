/* What the files of the Murphi export share. */
#ifndef FLITSIM_VERIFY_LINE_MURPHI_H
#define FLITSIM_VERIFY_LINE_MURPHI_H

#include "verify/line_model.h"

/* The fixed text, in the order of the model. */
extern const char flitsim_murphi_state[];
extern const char flitsim_murphi_cache_actions[];
extern const char flitsim_murphi_home_actions[];
extern const char flitsim_murphi_ordering[];
extern const char flitsim_murphi_ending[];

/* Each appends identifiers: "LINE_IS_GD" or "HOME_IDLE"; "C_GO_S" or "H_RdOwn". A set is not
 * empty, and becomes a list. */
void flitsim_murphi_states(const struct protocol *protocol, uint64_t set, struct text *out);
void flitsim_murphi_events(const char *const *names, uint64_t set, struct text *out);

/* Writes a table as the procedure NAME_on(), which runs a row, and the function NAME_offers(),
 * which says whether there is one for an operation, or an alternative for a message. Their `choice`
 * is 0 for the usual row, and counts the alternatives from 1. */
void flitsim_murphi_table(const struct line_system *system, const struct table *table,
                          const char *name, struct text *out);

/* How many values `choice` needs for a set of events; 0 if they have no row that can be used. */
unsigned flitsim_murphi_choices(const struct line_system *system, const struct table *table,
                                uint64_t events);

#endif
