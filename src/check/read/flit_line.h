/* Finds the flit in a line of a log: [time] [link] direction hex, with whatever else around it. */
#ifndef FLITSIM_CHECK_READ_FLIT_LINE_H
#define FLITSIM_CHECK_READ_FLIT_LINE_H

#include "cxl/wire/flit.h"

enum line_verdict {
    LINE_OF_OTHER_TEXT,
    LINE_OF_FLIT,
    LINE_WITH_UNKNOWN_BITS, /* x or z */
    LINE_WITH_NO_DIRECTION,
    LINE_WITH_WRONG_LENGTH, /* near enough to be meant as a flit */
};

struct flit_line {
    enum direction direction;
    uint64_t at_ps;   /* NEVER if it has no time with a unit */
    const char *link; /* in the line */
    size_t link_length;
    size_t digits;
    uint8_t bytes[FLIT_WIRE_BYTES]; /* as written */
};

/* `end` points at the line's CR, LF or NUL. */
enum line_verdict flitsim_flit_line_parse(const char *text, const char *end,
                                          struct flit_line *line);

#endif
