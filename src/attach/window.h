/* A guest's CXL window: its loads and stores go to the root port that the host bridge's decoders
 * name, and are measured as the workload of its host.
 *
 * The guest may move any address elsewhere, or have a device change its contents, by a write to a
 * register. So a load is checked only if the guest has stored all its bytes since the last one. */
#ifndef FLITSIM_ATTACH_WINDOW_H
#define FLITSIM_ATTACH_WINDOW_H

#include "scenario/system.h"

/* Of a served host: all the memory that it can ever have, and the window that it gets for that. */
uint64_t flitsim_guest_memory_bytes(const struct scenario *scenario, size_t host);
uint64_t flitsim_guest_window_bytes(const struct scenario *scenario, size_t host);

struct guest_window;

/* The system owns it. NULL when memory has run out. */
struct guest_window *flitsim_guest_window_new(struct system *system, size_t host,
                                              const struct function *bridge);

/* Within one line. The task stands still until it is over. A load that fails leaves `data`. */
void flitsim_guest_window_access(struct guest_window *window, struct task *task, uint64_t address,
                                 size_t size_bytes, bool writes, uint8_t *data);

/* What the guest has stored so far may no longer be there. */
void flitsim_guest_window_forget(struct guest_window *window);

#endif
