/* The steps of one access, or the latest of one line, as a journal has them. */
#ifndef FLITSIM_OBSERVE_JOURNAL_STORY_H
#define FLITSIM_OBSERVE_JOURNAL_STORY_H

#include "observe/journal/journal.h"

#define MOST_STORY_STEPS 64U

struct story_step {
    struct journal_entry entry;
    bool is_other; /* it serves another request for the line */
};

/* In the order of arrival, and without hits that change nothing. */
struct story {
    uint64_t address; /* physical, of the line; with ATS, where its page has moved to */
    size_t step_count;
    bool is_cut; /* it has lost some steps */
    struct story_step steps[MOST_STORY_STEPS];
};

/* While the journal tells of the access's end. */
void flitsim_story_of_access(struct story *story, const struct journal *journal, size_t workload,
                             const struct ended_access *ended);

void flitsim_story_of_line(struct story *story, const struct journal *journal, uint64_t key);

/* Gives the keys of at most `most` lines, those with the most steps first. False when memory has
 * run out. */
bool flitsim_busiest_lines(const struct journal *journal, uint64_t *keys, size_t most,
                           size_t *count);

/* In words (wording.c). A *lane* is a part, or a cache in a host. */

struct step_words {
    const char *from;
    const char *to; /* the same lane, for a row that no message inside a host has set off */
    const char *name;
    const char *protocol;
    const char *link;      /* NULL for a row */
    const char *states[2]; /* before and after; NULL unless a cache's state has changed */
    bool has_tag;
    uint64_t tag;
};

/* False for a row that only repeats what a step on a link says. The words last as long as the
 * system. */
bool flitsim_step_words(const struct system *system, const struct journal_entry *entry,
                        struct step_words *words);

/* Adds a line's worth, with its fields. */
void flitsim_step_describe(const struct system *system, const struct journal_entry *entry,
                           struct text *out);

/* Where a workload's accesses begin. */
const char *flitsim_agent_lane(const struct system *system, size_t workload);

const char *flitsim_operation_word(enum operation operation);
const char *flitsim_result_word(enum access_result result);

#endif
