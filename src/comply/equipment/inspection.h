/* All that a test can do which only reads config space. The same test then serves for a part in a
 * system and for a function in a dump.
 *
 * The first finding stands. The test goes on to its end, and what it finds later is ignored. */
#ifndef FLITSIM_COMPLY_INSPECTION_H
#define FLITSIM_COMPLY_INSPECTION_H

#include "comply/station.h"

#define MOST_PHRASE_BYTES 160U

/* As the specification names and places it. It lies within one DW. */
struct spec_field {
    const char *name;
    unsigned offset; /* in its capability */
    unsigned lsb;
    unsigned width;
};

#define SPEC_FIELD(...) ((struct spec_field){ __VA_ARGS__ })

/* CXL 2.0 table 124. */
enum dvsec_id {
    DVSEC_OF_DEVICE = 0,
    DVSEC_OF_FUNCTION_MAP = 2,
    DVSEC_OF_PORT = 3,
    DVSEC_OF_PORT_GPF = 4,
    DVSEC_OF_DEVICE_GPF = 5,
    DVSEC_OF_FLEX_BUS = 7,
    DVSEC_OF_LOCATOR = 8,
    DVSEC_OF_MLD = 9,
    DVSEC_OF_TESTS = 0xA,
    DVSEC_IDS,
};

struct inspection {
    uint32_t (*read)(const struct inspection *in, unsigned offset); /* a DW of the 4 KiB */
    const struct subject *sheet;                                    /* NULL in a dump */
    bool is_function_0;

    /* What flitsim_survey() has found: offsets, or 0. */
    unsigned pcie;
    unsigned aer;
    unsigned dvsecs[DVSEC_IDS];

    const char *needed;
    char expected[MOST_PHRASE_BYTES]; /* empty unless it has failed */
    char seen[MOST_PHRASE_BYTES];
};

static inline bool flitsim_has_finding(const struct inspection *in)
{
    return in->expected[0] != '\0';
}

/* Walks both lists of capabilities, as far as they are sound. */
void flitsim_survey(struct inspection *in);

/* `seen` is a phrase, and so is what `expected` makes. */
PRINTF_LIKE(3, 4)
void flitsim_find_fault(struct inspection *in, const char *seen, const char *expected, ...);

/* `base` is the offset of the field's capability. */
uint32_t flitsim_peek(const struct inspection *in, unsigned base, struct spec_field field);

/* Fails on the field unless `ok`. `wanted` follows "to be". */
void flitsim_want(struct inspection *in, unsigned base, struct spec_field field, bool ok,
                  const char *wanted);
void flitsim_want_value(struct inspection *in, unsigned base, struct spec_field field,
                        uint32_t value);
void flitsim_want_at_most(struct inspection *in, unsigned base, struct spec_field field,
                          uint32_t most);

void flitsim_want_aer(struct inspection *in);

/* In a system */

/* The `run` of a test that has `inspect`. Of a switch it takes each port that the host sees. */
void flitsim_run_inspection(struct station *at);

#define INSPECT(function) .run = flitsim_run_inspection, .inspect = (function)

/* Of the subject's RCRB, in place of its config space. */
void flitsim_inspect_rcrb(struct station *at, void (*inspect)(struct inspection *in));

#endif
