/* Mishaps with packets that a scenario can bring about. Unlike a flaw, none is the fault of the
 * component, so the monitor does not hold it to them. */
#ifndef FLITSIM_GENZ_FAULTS_FAULTS_H
#define FLITSIM_GENZ_FAULTS_FAULTS_H

#include "genz/component/component.h"

enum genz_sort {
    SORT_ANY,
    SORT_REQUEST, /* but not an Unsolicited Event */
    SORT_RESPONSE,
    SORT_WRITE, /* of data, whole or partial */
    SORT_ACK,
    SORT_EVENT,
    SORT_HALT, /* a Control Write that sets Halt UERT */
    SORT_COUNT,
};

/* Such as "halt"; NULL from SORT_COUNT on. */
const char *flitsim_genz_sort_name(size_t sort);

/* The next `count` packets of that sort to arrive at the component vanish, whether they are for it
 * or to be relayed. Running out of memory halts the simulation. */
void flitsim_genz_lose(struct genz_component *component, enum genz_sort sort, uint64_t count);

/* Sends the bytes of an explicit packet from an interface that is plugged in, whatever they say.
 * `size_bytes` is a whole number of words, from GENZ_LEAST_WORDS to GENZ_MOST_WORDS. With a bad CRC
 * they count as a CRC error of the link, and go no further. */
void flitsim_genz_inject(struct genz_interface *interface, const uint8_t *bytes, size_t size_bytes);

#endif
