/* What a capture may say beside its packets: words of the form key=value, among any others. */
#ifndef FLITSIM_CHECK_NOTES_H
#define FLITSIM_CHECK_NOTES_H

#include "check/rules.h"

/* The value; or "", also for one that is too long. The text need not end with a NUL. */
struct note flitsim_note_in(const char *text, size_t length, const char *key);

/* Whether a word, in any letter case, names a direction. "tx" and "rx" are the host's. */
bool flitsim_direction_named(const char *word, size_t length, enum direction *direction);

/* For errors. */
#define DIRECTION_WORDS "down, dn, h2d, m2s or tx; up, d2h, s2m or rx"

/* `lower` is in lower case. */
bool flitsim_word_is(const char *word, size_t length, const char *lower);

#endif
