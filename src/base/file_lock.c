/* A file that is replaced by a rename cannot carry a lock, so an empty one beside it does. */
#include "base/file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_ATTEMPTS 100U

/* NFS locks only what is open for writing, but another user's file may be open only to read. */
static int open_lock(const char *path)
{
    int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int descriptor = open(path, O_RDWR | O_CREAT | flags, 0666);

    return descriptor < 0 && errno == EACCES ? open(path, O_RDONLY | flags) : descriptor;
}

static bool is_still_at(int descriptor, const char *path)
{
    struct stat held;
    struct stat named;

    return fstat(descriptor, &held) == 0 && stat(path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* The last holder may remove the file between our opening and our locking it. */
static enum lock_result take(struct file_lock *lock, const char *path)
{
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        int descriptor = open_lock(path);

        if (descriptor < 0)
            return LOCK_GRANTED;

        bool is_busy = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;

        if (!is_busy && is_still_at(descriptor, path)) {
            *lock = (struct file_lock){ path, descriptor };
            return LOCK_GRANTED;
        }
        (void)close(descriptor);
        if (is_busy)
            break;
    }
    return LOCK_BUSY;
}

void flitsim_file_unlock(struct file_lock *lock)
{
    if (lock->path == NULL)
        return;
    if (is_still_at(lock->descriptor, lock->path))
        (void)unlink(lock->path);
    (void)close(lock->descriptor);
    lock->path = NULL;
}

static void release(void *lock)
{
    flitsim_file_unlock(lock);
}

enum lock_result flitsim_file_lock(struct file_lock *lock, struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    const char *own =
        flitsim_arena_printf(arena, "%.*s.flitsim-lock-%s", (int)(name - path), path, name);

    if (own == NULL || !flitsim_arena_defer(arena, release, lock))
        return LOCK_NO_MEMORY;
    return take(lock, own);
}
