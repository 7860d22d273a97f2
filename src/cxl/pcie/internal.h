/* What the files of this folder share. */
#ifndef FLITSIM_CXL_PCIE_INTERNAL_H
#define FLITSIM_CXL_PCIE_INTERNAL_H

#include "cxl/pcie/port.h"

static inline uint64_t flitsim_io_now(const struct io_port *port)
{
    return flitsim_now(port->setup.sim);
}

static inline void flitsim_io_wake(const struct io_port *port)
{
    port->setup.carrier.wake(port->setup.carrier.link);
}

static inline struct io_parcel **flitsim_io_kept(struct io_port *port, uint64_t number)
{
    return &port->unacknowledged[number % COUNT_OF(port->unacknowledged)];
}

static inline void flitsim_io_report(const struct io_port *port, enum io_error error,
                                     const struct tlp_header *header)
{
    port->user.error(port->user.part, error, header);
}

/* Follows each change of its queues, its credits or what is acknowledged. */
void flitsim_io_find_turn(struct io_port *port);

/* Has an UpdateFC of each class with finite credits go by then. */
void flitsim_io_refresh_credits(struct io_port *port, uint64_t due_ps);

/* Starts the replay timer anew, or stops it if no TLP waits for an Ack. */
void flitsim_io_restart_replay_timer(struct io_port *port);

/* Sends again all that is unacknowledged. The fourth time without progress, it retrains first. */
void flitsim_io_replay(struct io_port *port);

#endif
