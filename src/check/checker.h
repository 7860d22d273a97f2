/* Checks a capture: a reader gives it records, and it passes them to the sets of rules. */
#ifndef FLITSIM_CHECK_CHECKER_H
#define FLITSIM_CHECK_CHECKER_H

#include "base/error.h"
#include "base/map.h"
#include "check/findings.h"

#define MOST_CHECKED_LINKS 4096U
#define MOST_LINK_NAME_BYTES 200U
#define MOST_RULE_SETS 8U

struct capture_link {
    struct checked_link link;
    struct checker *checker;
    struct capture_link *next;
    uint64_t total[DIRECTION_COUNT]; /* of the records of the sections that have ended */

    /* Of this section. */
    void *states[MOST_RULE_SETS];
    uint64_t latest_ps[DIRECTION_COUNT];
    record_number latest[DIRECTION_COUNT];
};

/* flitsim_checker_init() makes one, which then may not move. */
struct checker {
    struct arena arena;
    struct findings findings;
    struct capture_link *links; /* in the order in which they were named */
    size_t link_count;
    struct map by_name;

    const char *file;
    const char *format; /* "pcapng" or "text" */
    const char *unit;   /* what numbers count: "packet" or "line" */

    /* Of this section. */
    struct arena section;
    void *shared[MOST_RULE_SETS];
};

void flitsim_checker_init(struct checker *checker);
void flitsim_checker_free(struct checker *checker);

/* Reads a file, or standard input for "-", to its end. A violation is no error, but a capture in
 * which nothing could be checked is. */
enum flitsim_status flitsim_check_file(struct checker *checker, const char *path,
                                       flitsim_error **err);

/* For readers */

/* The link of that name, which is made if it is new. */
enum flitsim_status flitsim_checker_link(struct checker *checker, const char *name, size_t length,
                                         struct capture_link **link, flitsim_error **err);

/* Sets a record's kind, ID and bytes from a flit of FLIT_BYTES, or of FLIT_WIRE_BYTES. */
void flitsim_record_flit(struct record *record, const uint8_t *bytes, size_t size_bytes);

enum flitsim_status flitsim_checker_take(struct capture_link *link, const struct record *record,
                                         flitsim_error **err);

/* What follows is another capture, as far as the rules can know. */
void flitsim_checker_end_section(struct checker *checker);

/* What is wrong with a file and no fault of a link. The list ends with a null name. */
enum file_omission {
    OMIT_CUT_SHORT,
    OMIT_OTHER_PACKETS,
    OMIT_INCOMPLETE,
    OMIT_ONE_DIRECTION,
};

extern const struct rule flitsim_file_omissions[];

#endif
