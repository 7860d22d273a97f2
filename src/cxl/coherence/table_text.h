/* The tables in words. */
#ifndef FLITSIM_CXL_COHERENCE_TABLE_TEXT_H
#define FLITSIM_CXL_COHERENCE_TABLE_TEXT_H

#include "base/text.h"
#include "cxl/coherence/table.h"

/* Names a row: "home: RdCurr in IDLE if not own-memory -> SNOOP_CURRENT". */
void flitsim_describe_row(const struct protocol *protocol, const struct row *row, struct text *out);

/* The manual's page of all three protocols, as Markdown. */
void flitsim_describe_tables(struct text *out);

#endif
