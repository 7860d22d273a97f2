/* The jammer and exerciser at the host's end of the subject's link. As a jammer it changes flits on
 * the wires, before the analyser sees them. As an exerciser it has the port there do what no
 * software could ask for. */
#ifndef FLITSIM_COMPLY_JAMMER_H
#define FLITSIM_COMPLY_JAMMER_H

#include "comply/station.h"

/* The jammer */

/* It may change the flit, and returns whether that goes on. It is called from an event, so it can
 * neither wait nor fail the test. */
typedef bool jam_fn(void *context, struct wire_flit *flit);

/* From now on each flit of either direction goes through `jam`, unless that is NULL. */
void flitsim_jam(struct station *at, jam_fn *jam, void *context);

/* For a jam_fn: the kind of a control flit of CXL.cache and CXL.mem, or else -1. */
int flitsim_jam_control_kind(const struct wire_flit *flit);

/* Makes its CRC good again. */
void flitsim_jam_seal(struct wire_flit *flit);

/* The exerciser */

/* See flitsim_link_show_idle(). The analyser has room for some 50 us of that. */
void flitsim_show_idle(struct station *at, bool is_shown);

/* These go past the state machines that would decide on them. */
void flitsim_send_almp(struct station *at, uint64_t almp);
void flitsim_send_llcrd(struct station *at);

/* Takes the physical layer through Recovery; or only the port's own vLSMs through Retrain. */
void flitsim_force_recovery(struct station *at);
void flitsim_force_retrain_alone(struct station *at);

/* What the port offers when the link next trains. */
void flitsim_offer(struct station *at, struct abilities abilities);

/* The most that the port does from now on, with Recovery if that is a change. It would itself run
 * CXL at any rate. */
void flitsim_limit_link(struct station *at, uint64_t lanes, uint64_t transfers_per_s);

#endif
