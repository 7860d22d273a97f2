/* What the files of the Murphi export share. */
#ifndef FLITSIM_VERIFY_LINE_MURPHI_H
#define FLITSIM_VERIFY_LINE_MURPHI_H

#include "verify/line_model.h"

/* The set of the states or events from `first` to `last`. */
#define RANGE(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))

extern const char *const flitsim_murphi_accesses[ACCESS_NO_DATA + 1];

/* The fixed text, in the order of the model. */
extern const char flitsim_murphi_state[];
extern const char flitsim_murphi_cache_actions[];
extern const char flitsim_murphi_home_actions[];
extern const char flitsim_murphi_ordering[];
extern const char flitsim_murphi_ending[];

/* Appends an identifier: "MemRd(S,SnpData)" becomes "MemRd_S_SnpData". */
void flitsim_murphi_name(const char *prefix, const char *name, struct text *out);

/* Each appends identifiers: "LINE_IS_GD" or "HOME_IDLE"; "C_GO_S" or "H_RdOwn". A set is not
 * empty, and becomes a list. */
void flitsim_murphi_states(const struct protocol *protocol, uint64_t set, struct text *out);
void flitsim_murphi_events(const char *const *names, uint64_t set, struct text *out);

/* Each appends statements for the rows of a set of events: those of a function that says whether a
 * row applies, or those of a rule that runs it. They use the agent `a`; the event `e`; its value
 * `v`; its MetaValue `m`, or for the Home agent `own`; and the variables `s` and `next`. `choice`
 * is 0 for the usual row, and counts the alternatives from 1. */
void flitsim_murphi_offers(const struct line_system *system, const struct table *table,
                           uint64_t events, struct text *out);
void flitsim_murphi_rows(const struct line_system *system, const struct table *table,
                         uint64_t events, struct text *out);

/* How many values `choice` needs for a set of events; 0 if they have no row that can be used. */
unsigned flitsim_murphi_choices(const struct line_system *system, const struct table *table,
                                uint64_t events);

/* Appends the rules that run the tables. */
void flitsim_murphi_rules(const struct line_system *system, struct text *out);

#endif
