/* A file is written under another name in its folder, synced, and renamed. */
#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in Linux */
#define MOST_TEMPORARY_NAMES 10000U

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
static int follow_links(const char *path, char out[PATH_MAX])
{
    if (beside("", path, out) != 0)
        return ENAMETOOLONG;
    for (int links = 0; links <= MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(out, target, sizeof(target) - 1);

        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        target[length] = '\0';
        if (beside(out, target, out) != 0)
            return ENAMETOOLONG;
    }
    return ELOOP;
}

int flitsim_file_resolve(const char *path, char out[PATH_MAX])
{
    char file[PATH_MAX] = "";
    char folder[PATH_MAX];
    int cause = follow_links(path, file);

    if (cause != 0)
        return cause;
    if (beside(file, ".", folder) != 0)
        return ENAMETOOLONG;
    if (realpath(folder, out) == NULL)
        return errno;

    const char *slash = strrchr(file, '/');
    size_t used = strlen(out);
    int length = snprintf(out + used, PATH_MAX - used, "/%s", slash != NULL ? slash + 1 : file);

    return (size_t)length < PATH_MAX - used ? 0 : ENAMETOOLONG;
}

/* A rename would replace a file that is read-only, so that is looked for. */
static int find_file(const char *path, char file[PATH_MAX], char folder[PATH_MAX])
{
    int cause = follow_links(path, file);

    if (cause != 0)
        return cause;
    if (access(file, W_OK) != 0 && errno != ENOENT)
        return errno;
    return beside(file, ".", folder);
}

int flitsim_file_check(const char *path)
{
    char file[PATH_MAX] = "";
    char folder[PATH_MAX] = "";
    int cause = find_file(path, file, folder);

    if (cause != 0)
        return cause;
    return access(folder, W_OK | X_OK) == 0 ? 0 : errno;
}

int flitsim_write_all(int descriptor, const void *bytes, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size_bytes - done);

        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* mkstemp() ignores the umask, which cannot be read without changing it for every thread. */
static int create_beside(const char *file, char temporary[PATH_MAX], int *descriptor)
{
    for (unsigned attempt = 0; attempt < MOST_TEMPORARY_NAMES; attempt++) {
        char name[48];

        (void)snprintf(name, sizeof(name), ".flitsim-%ld-%u", (long)getpid(), attempt);
        if (beside(file, name, temporary) != 0)
            return ENAMETOOLONG;
        *descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*descriptor >= 0)
            return 0;
        if (errno != EEXIST)
            return errno;
    }
    return EEXIST;
}

static int write_and_rename(const char *file, const void *bytes, size_t size_bytes)
{
    char temporary[PATH_MAX] = "";
    struct stat old;
    int descriptor = -1;
    int cause = create_beside(file, temporary, &descriptor);

    if (descriptor < 0)
        return cause;
    if (stat(file, &old) == 0)
        (void)fchmod(descriptor, old.st_mode & ACCESSPERMS); /* some file systems have no modes */
    cause = flitsim_write_all(descriptor, bytes, size_bytes);
    if (cause == 0 && fsync(descriptor) != 0)
        cause = errno;
    if (close(descriptor) != 0 && cause == 0)
        cause = errno;
    if (cause == 0 && rename(temporary, file) != 0)
        cause = errno;
    if (cause != 0)
        unlink(temporary);
    return cause;
}

/* Makes the rename last. Where that cannot be done, a crash leaves the old file, which is whole. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (descriptor < 0)
        return;
    (void)fsync(descriptor);
    (void)close(descriptor);
}

/* This thread's signals wait until the temporary file is gone. */
int flitsim_file_replace(const char *path, const void *bytes, size_t size_bytes)
{
    char file[PATH_MAX] = "";
    char folder[PATH_MAX] = "";
    sigset_t all;
    sigset_t before;
    int cause = find_file(path, file, folder);

    if (cause != 0)
        return cause;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    cause = write_and_rename(file, bytes, size_bytes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause == 0)
        sync_folder(folder);
    return cause;
}
