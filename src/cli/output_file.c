/* A file is written under another name in its folder, synced, and renamed.
 * The static functions return 0 or an errno value. */
#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/standard_output.h"

#define MOST_LINKS 40 /* as in Linux */

struct destination {
    FILE *stream;        /* if it is standard output or error, under any name */
    bool special;        /* a device or FIFO */
    mode_t mode;         /* for a regular file */
    char path[PATH_MAX]; /* of a regular file: past all symbolic links */
};

/* The path of `name` in the folder of `path`. `out` may be `path`. */
static int beside(const char *path, const char *name, char out[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    size_t folder_length = slash == NULL || name[0] == '/' ? 0 : (size_t)(slash - path) + 1;

    if (folder_length + strlen(name) >= PATH_MAX)
        return ENAMETOOLONG;
    memmove(out, path, folder_length);
    memcpy(out + folder_length, name, strlen(name) + 1);
    return 0;
}

/* Unlike realpath(), it also follows a link to a file that does not exist yet. */
static int follow_links(char path[PATH_MAX])
{
    for (int links = 0; links <= MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof(target) - 1);

        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        target[length] = '\0';
        if (beside(path, target, path) != 0)
            return ENAMETOOLONG;
    }
    return ELOOP;
}

static bool is_open_as(const struct stat *file, FILE *stream)
{
    struct stat open_file;

    return fstat(fileno(stream), &open_file) == 0 && open_file.st_dev == file->st_dev &&
           open_file.st_ino == file->st_ino;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);

    umask(mask);
    return 0666 & ~mask;
}

static int find_destination(const char *path, struct destination *to)
{
    struct stat file;

    *to = (struct destination){ .mode = new_file_mode() };
    if (strcmp(path, "-") == 0) {
        to->stream = stdout;
        return 0;
    }
    if (beside("", path, to->path) != 0)
        return ENAMETOOLONG;
    if (stat(path, &file) != 0)
        return errno == ENOENT ? follow_links(to->path) : errno;

    /* Replacing the file behind /dev/stdout would lose what else is printed to it. */
    if (is_open_as(&file, stdout) || is_open_as(&file, stderr)) {
        to->stream = is_open_as(&file, stdout) ? stdout : stderr;
        return 0;
    }
    if (S_ISDIR(file.st_mode))
        return EISDIR;
    if (access(path, W_OK) != 0)
        return errno;
    to->special = !S_ISREG(file.st_mode);
    to->mode = file.st_mode & ACCESSPERMS;
    return to->special ? 0 : follow_links(to->path);
}

static int check_folder(const char *path)
{
    char folder[PATH_MAX];

    if (beside(path, ".", folder) != 0)
        return ENAMETOOLONG;
    return access(folder, W_OK | X_OK) == 0 ? 0 : errno;
}

static int write_all(int descriptor, const struct text *contents)
{
    for (size_t done = 0; done < contents->length;) {
        ssize_t written = write(descriptor, contents->bytes + done, contents->length - done);

        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int write_special(const char *path, const struct text *contents)
{
    int descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);

    if (descriptor < 0)
        return errno;

    int cause = write_all(descriptor, contents);

    return close(descriptor) != 0 && cause == 0 ? errno : cause;
}

static int write_and_rename(const struct destination *to, const struct text *contents)
{
    char temporary[PATH_MAX];

    if (beside(to->path, ".flitsim-XXXXXX", temporary) != 0)
        return ENAMETOOLONG;

    int descriptor = mkstemp(temporary);

    if (descriptor < 0)
        return errno;
    (void)fchmod(descriptor, to->mode); /* some file systems have no modes */

    int cause = write_all(descriptor, contents);

    if (cause == 0 && fsync(descriptor) != 0)
        cause = errno;
    if (close(descriptor) != 0 && cause == 0)
        cause = errno;
    if (cause == 0 && rename(temporary, to->path) != 0)
        cause = errno;
    if (cause != 0)
        unlink(temporary);
    return cause;
}

/* Signals wait until the temporary file is gone. */
static int replace(const struct destination *to, const struct text *contents)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    int cause = write_and_rename(to, contents);

    sigprocmask(SIG_SETMASK, &before, NULL);
    return cause;
}

static enum flitsim_status conclude(const char *path, int cause, flitsim_error **err)
{
    if (cause == 0)
        return FLITSIM_OK;
    return flitsim_fail(err, FLITSIM_ERR_SYSTEM, NOWHERE, "cannot write '%s': %s", path,
                        strerror(cause));
}

enum flitsim_status cli_check_file(const char *path, flitsim_error **err)
{
    struct destination to;
    int cause = find_destination(path, &to);

    if (cause == 0 && to.stream == NULL && !to.special)
        cause = check_folder(to.path);
    return conclude(path, cause, err);
}

enum flitsim_status cli_write_file(const char *path, const struct text *contents,
                                   flitsim_error **err)
{
    struct destination to;
    int cause = find_destination(path, &to);

    if (cause != 0)
        return conclude(path, cause, err);
    if (to.stream != NULL) {
        if (to.stream == stdout)
            cli_print(flitsim_text_string(contents));
        else
            fputs(flitsim_text_string(contents), stderr); /* its failure cannot be reported */
        return FLITSIM_OK;
    }
    cause = to.special ? write_special(path, contents) : replace(&to, contents);
    return conclude(path, cause, err);
}
