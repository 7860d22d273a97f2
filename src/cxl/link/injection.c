#include "cxl/link/injection.h"

#include "cxl/link/internal.h"

void flitsim_port_spoil_crcs(struct port *port, unsigned bits, uint64_t flits)
{
    assert(bits > 0 && bits <= CRC_BITS);
    port->crc_damage = (uint16_t)flitsim_ones(bits);
    flitsim_port_inject(port, BAD_CRC, flits);
}

/* The vLSMs need the rest of the queue. */
void flitsim_port_send_stray_almp(struct port *port)
{
    if (port->mux.almp_count == 0)
        flitsim_port_queue_almp(port, flitsim_almp(VLSM_IO, false, VLSM_ACTIVE));
    flitsim_mux_wake(port->link);
}

void flitsim_port_end_injection(struct port *port)
{
    flitsim_faults_clear(port);
    port->crc_damage = 0;
    port->mux.ignores_almps = false;
    port->io->spoils_update = false;
    if (port->ide != NULL)
        flitsim_ide_inject(&port->ide->sender, MAC_AS_DUE, 0);
}
