/* Streams what crosses the links to a pcapng file, in the format of docs/captures.md. */
#ifndef FLITSIM_OBSERVE_CAPTURE_H
#define FLITSIM_OBSERVE_CAPTURE_H

#include "base/sink.h"
#include "observe/selection.h"
#include "observe/watcher.h"

struct capture {
    struct watcher watcher;
    struct wire_listener listener;
    struct selection selection;
    struct sink *sink;

    /* From when it is attached. The system's arena owns the arrays. */
    struct system *system;
    const bool *chosen;
    struct captured_link *links;
    uint32_t interface_count;
};

/* It then hears of a run by its `watcher`; of several in turn, as a section each. The caller
 * flushes the sink. */
void flitsim_capture_init(struct capture *capture, struct sink *sink,
                          const struct selection *selection);

#endif
