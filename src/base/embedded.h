/* Text files that cmake/Embed.cmake builds into the library. */
#ifndef FLITSIM_BASE_EMBEDDED_H
#define FLITSIM_BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *name; /* without folder and extension; NULL ends a table */
    const char *text;
};

#endif
