/* What a user's QEMU command needs added, so that its guest sees a served host. */
#ifndef FLITSIM_ATTACH_QEMU_WORDS_H
#define FLITSIM_ATTACH_QEMU_WORDS_H

#include "base/arena.h"
#include "base/error.h"

/* The descriptors that QEMU inherits. */
enum qemu_channel {
    CHANNEL_PROXY,      /* a socket for attach/proxy.h */
    CHANNEL_INTERRUPTS, /* one for flitsim_qemu_interrupt() */
    CHANNEL_EVENTS,     /* one for the guest's fourth serial port; or -1 */
    CHANNEL_SSDT,
    CHANNEL_CEDT,
    QEMU_CHANNEL_COUNT,
};

/* Gives all the words, with NULL after the last; or says which of the user's stand in the way. */
enum flitsim_status flitsim_qemu_words(struct arena *arena, char *const *given, size_t count,
                                       const int fds[QEMU_CHANNEL_COUNT], char ***words,
                                       flitsim_error **err);

struct qemu_line {
    char text[48];
};

/* The line that has QEMU deliver an MSI. It answers with one of its own, which says nothing. */
struct qemu_line flitsim_qemu_interrupt(uint64_t address, uint32_t data);

#endif
