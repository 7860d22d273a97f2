/* Keeps two users from one file that each would read, change and replace. It binds only those who
 * ask, within a process or across several, and ends with its process. */
#ifndef FLITSIM_BASE_FILE_LOCK_H
#define FLITSIM_BASE_FILE_LOCK_H

#include "base/arena.h"

/* Zeroed, it is not held. */
struct file_lock {
    const char *path; /* of the lock's own file, while it is held */
    int descriptor;
};

enum lock_result {
    LOCK_GRANTED, /* also where no lock can be made, such as in a folder that is read-only */
    LOCK_BUSY,
    LOCK_NO_MEMORY,
};

/* `path` comes from flitsim_file_resolve(), and the file need not exist. It does not wait. `lock`
 * lives in the arena, whose end releases it. */
enum lock_result flitsim_file_lock(struct file_lock *lock, struct arena *arena, const char *path);

/* Accepts one that is not held. */
void flitsim_file_unlock(struct file_lock *lock);

#endif
