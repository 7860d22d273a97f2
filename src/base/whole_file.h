/* Regular files that are either wholly new or wholly old, whatever goes wrong. Symbolic links are
 * followed, even to a file that does not exist yet. Each function returns 0 or an errno value. */
#ifndef FLITSIM_BASE_WHOLE_FILE_H
#define FLITSIM_BASE_WHOLE_FILE_H

#include <limits.h>

#include "base/sink.h"

/* The absolute path without links, which is the same for all ways to spell it. The folder exists,
 * or else this fails; the file need not. */
int flitsim_file_resolve(const char *path, char out[PATH_MAX]);

/* Whether they name one file, which need not exist. This gives no errno value. */
bool flitsim_file_is_same(const char *a, const char *b);

/* Fails where flitsim_file_replace() can be seen to fail, and touches nothing. */
int flitsim_file_check(const char *path);

/* Keeps the mode of a file that it replaces. */
int flitsim_file_replace(const char *path, const void *bytes, size_t size_bytes);

/* A file on its way, for one that is too long to hold in memory. */
struct new_file {
    int descriptor; /* to write to; negative once it is committed or abandoned */
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty while it has no name */
};

/* The steps of flitsim_file_replace(). A commit that fails abandons the file. */
int flitsim_file_begin(struct new_file *file, const char *path);
int flitsim_file_commit(struct new_file *file);
void flitsim_file_abandon(struct new_file *file);

int flitsim_write_all(int descriptor, const void *bytes, size_t size_bytes);

/* A sink into the descriptor of such a file. */
struct file_sink {
    struct new_file file;
    int cause; /* of a write that has failed */
    struct sink sink;
};

/* It is zeroed, and then has no file yet. */
void flitsim_file_sink_init(struct file_sink *sink);
int flitsim_file_sink_commit(struct file_sink *sink);

#endif
