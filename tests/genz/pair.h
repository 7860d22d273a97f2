/* The smallest rig: a requester and a memory on one link. */
#ifndef FLITSIM_TESTS_GENZ_PAIR_H
#define FLITSIM_TESTS_GENZ_PAIR_H

#include "genz/rig.h"

struct pair {
    struct genz_rig *rig;
    struct rig_part *cpu; /* CID 1; its window on the memory starts at 0 */
    struct rig_part *mem; /* CID 2 */
    struct rig_link *link;

    /* Once it has started: what reaches the memory, and what reaches the requester. */
    struct rig_tap *requests;
    struct rig_tap *answers;
};

/* Its configurations may be changed before it starts. */
struct pair pair_new(void);
void pair_start(struct pair *pair);

/* These run until nothing moves. A load must succeed, and gives the value of the line's bytes. */
enum access_result pair_store(struct pair *pair, uint64_t address, uint8_t value);
uint8_t pair_load(struct pair *pair, uint64_t address);

/* A request from the requester's CID with Tag 0x123, to be changed and then sent past its Tags. */
struct genz_parcel *pair_forge(struct pair *pair, unsigned ocl, unsigned opcode);

/* Runs until nothing moves. Gives the last answer, which there must be. */
const struct genz_fields *pair_send(struct pair *pair, struct genz_parcel *parcel);

#endif
