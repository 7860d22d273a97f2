/* What a test of a CXL switch can do besides: it is the fabric manager, and the software of every
 * host on the switch. The subject is one virtual switch. */
#ifndef FLITSIM_COMPLY_SWITCH_STATION_H
#define FLITSIM_COMPLY_SWITCH_STATION_H

#include "comply/station.h"
#include "cxl/wire/fm_api.h"

/* Longer than the slowest link takes to train twice. */
#define SWITCH_PATIENCE_PS (5 * SECOND)

/* The equipment (switch_equipment.c) */

/* Sends a request of the FM API to the subject, replaces it by the response, and returns the code
 * of that. Without a response the test fails. */
uint16_t flitsim_fm_ask(struct station *at, struct fm_message *message);

/* The same through a tunnel, for the device at a port. */
uint16_t flitsim_fm_ask_device(struct station *at, uint8_t port, struct fm_message *message);

/* The software (switch_software.c) */

/* What is bound to a vPPB at boot, and has come up. */
struct branch {
    struct station *at;
    bool is_own; /* it is in the subject, and not in another virtual switch */
    uint8_t vcs;
    uint8_t vppb;
    uint8_t port;
    uint16_t ld; /* or NO_LD */
};

struct branches {
    struct branch *all;
    size_t count;
};

#define FOR_EACH_BRANCH(branch, branches)                                                         \
    for (struct branch * (branch) = (branches).all; (branch) < (branches).all + (branches).count; \
         (branch)++)

/* Those of the whole switch. From now on their firmware does nothing by itself but follow links. */
struct branches flitsim_branches(struct station *at);

/* What a branch may be. A test asks for all of some. */
enum branch_trait {
    BRANCH_OWN = 1,
    BRANCH_FOREIGN = 2,
    BRANCH_WHOLE = 4,
    BRANCH_LOGICAL = 8,
    BRANCH_MOVABLE = 16, /* a device that can be hot-added */
    BRANCH_MEMORY = 32,  /* of Type 3, with addresses in its host */
    BRANCH_LEGIBLE = 64, /* the analyser can read the messages on its link */
};

bool flitsim_branch_is(const struct branch *branch, unsigned traits);

/* One by chance; or NULL. */
struct branch *flitsim_pick_branch(struct station *at, struct branches branches, unsigned traits);

/* Runs `trial` on one whole and one logical device of the subject, where it has such. With neither
 * the test is skipped. */
void flitsim_try_each_sort(struct station *at, unsigned traits, const char *needed,
                           void (*trial)(struct station *at, struct branches branches,
                                         struct branch *chosen));

static inline const char *flitsim_branch_name(const struct branch *branch)
{
    return branch->at->subject.spec->entry.name;
}

/* What a device in a slot is to the FM API: its LD, or NO_LD. */
uint16_t flitsim_ld_of(const struct scenario *scenario, const struct slot_spec *slot);

/* Asks the FM API for one entry of a list, and gives it. It lies in `message`. */
const uint8_t *flitsim_fm_entry(struct station *at, struct fm_message *message,
                                enum fm_opcode opcode, uint8_t id);

/* The VCS that a slot of the switch holds, as the FM API says. */
uint8_t flitsim_vcs_in(struct station *at, const struct slot_spec *slot);

/* A mark is a value in a scratch register of a device, which any reset clears. */
void flitsim_mark_device(const struct branch *branch);
void flitsim_expect_reset(const struct branch *branch, bool is_reset);

/* By the hot-plug driver, which hears of a new link by the slot's interrupt. */
void flitsim_await_branch_link(const struct branch *branch, bool active);

/* Has the firmware configure it after a reset or a hot-add, and tries its memory. */
void flitsim_welcome_branch(const struct branch *branch);

#endif
