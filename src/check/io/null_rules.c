/* The NULL flits of an idle link, where a capture holds them (CXL 2.0 section 6.2.2). */
#include <string.h>

#include "check/io/io_rules.h"

/* Bit errors do not strike so many flits in a row alike. */
#define ALIKE_BEYOND_CHANCE 4U

static const struct rule rules[] = {
    { "null-contents", "A NULL flit is all zeros, but for bit errors." },
    { 0 },
};

static const struct rule omissions[] = { { 0 } };

struct null_rules {
    struct checked_link *link;
    uint8_t last[DIRECTION_COUNT][FLIT_BYTES];
    uint64_t alike[DIRECTION_COUNT]; /* in a row, with the last */
    uint64_t nulls;
};

static void take(void *state, const struct record *record)
{
    static const uint8_t zeros[FLIT_BYTES];
    struct null_rules *self = state;
    uint8_t *last = self->last[record->direction];
    uint64_t *alike = &self->alike[record->direction];

    self->nulls++;
    *alike = memcmp(last, record->bytes, FLIT_BYTES) == 0 ? *alike + 1 : 1;
    memcpy(last, record->bytes, FLIT_BYTES);
    if (*alike == ALIKE_BEYOND_CHANCE && memcmp(last, zeros, FLIT_BYTES) != 0)
        flitsim_check_violate(self->link, BREACH(&rules[0], record),
                              "%u NULL flits in a row have the same bits set", ALIKE_BEYOND_CHANCE);
}

static void begin(void *state, struct checked_link *link)
{
    ((struct null_rules *)state)->link = link;
}

static void end(void *state)
{
    struct null_rules *self = state;

    flitsim_check_count(self->link, "null_flits", self->nulls);
}

const struct rule_set flitsim_null_rules = {
    .title = "NULL flits",
    .rules = rules,
    .omissions = omissions,
    .records = RECORDS(RECORD_NULL),
    .state_bytes = sizeof(struct null_rules),
    .begin = begin,
    .take = take,
    .end = end,
};
