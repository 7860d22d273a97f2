/* The steps of loading that are Gen-Z's alone. Only the loader includes it. */
#ifndef FLITSIM_SCENARIO_GENZ_LOADER_H
#define FLITSIM_SCENARIO_GENZ_LOADER_H

#include "scenario/loader.h"

#define GENZ_KINDS                                                                                \
    (KIND(COMPONENT_GENZ_REQUESTER) | KIND(COMPONENT_GENZ_MEMORY) | KIND(COMPONENT_GENZ_SWITCH) | \
     KIND(COMPONENT_GENZ_MANAGER))

/* In place of a SID, until the links have shown what the default is. */
#define UNSETTLED_SID UINT64_MAX

/* values.c */

extern const struct key_type flitsim_uuid_type;           /* struct uuid */
extern const struct key_type flitsim_services_type;       /* struct genz_component_config */
extern const struct key_type flitsim_vendor_classes_type; /* struct uuid[GENZ_VENDOR_CLASSES] */
extern const struct key_type flitsim_cids_type;           /* struct genz_wishes */
extern const struct key_type flitsim_akeys_type;          /* uint64_t, with a bit for each */
extern const struct key_type flitsim_causes_type;         /* likewise */
extern const struct key_type flitsim_reason_type;         /* uint64_t */

const char *flitsim_cause_word(size_t index);

/* Whether a value that may be a name or a code is the code. */
static inline bool flitsim_is_code(const char *text)
{
    return text[0] >= '0' && text[0] <= '9';
}

/* components.c */

extern const struct key_type flitsim_genz_poisoned_type; /* struct genz_spec */

/* Reads a member whose kind is known, and fills in what follows from its keys. */
enum flitsim_status flitsim_read_genz_component(struct loader *loader, struct member *member,
                                                size_t index);

/* Where a key of a component is, or else its entry. */
struct location flitsim_locate_component_key(const struct loader *loader, size_t component,
                                             const char *key);

/* links.c */

/* Reads the port that an end names after its dot. Without one, it is left to the next step. */
enum flitsim_status flitsim_read_genz_port(struct loader *loader, const struct node *name,
                                           struct genz_end *end);

enum flitsim_status flitsim_add_genz_link(struct loader *loader, struct member *member,
                                          const struct genz_end ends[2]);

/* Gives every end its port. `members` are those of the Gen-Z links. */
enum flitsim_status flitsim_give_out_ports(struct loader *loader, const struct members *members);

/* The component at the other end of an interface's explicit link; or NO_INDEX. */
size_t flitsim_explicit_peer(const struct scenario *scenario, size_t component, size_t interface);

/* topology.c */

/* Finds the fabrics and their subnets, and checks them. */
enum flitsim_status flitsim_find_fabrics(struct loader *loader);

/* Whether a link or switches join two components. `from` is no switch. */
bool flitsim_genz_reaches(const struct scenario *scenario, size_t from, size_t to);

/* managers.c */

extern const struct key_type flitsim_role_type; /* enum genz_manager_role */

const char *flitsim_role_word(size_t index);

/* Gives each manager its role, and each fabric its manager. */
enum flitsim_status flitsim_appoint_managers(struct loader *loader);

/* workloads.c */

/* Refuses a region that a requester cannot use. */
enum flitsim_status flitsim_want_genz_path(struct loader *loader, size_t requester,
                                           const struct region_spec *region, struct location at);

/* Checks a workload whose agent is a requester. */
enum flitsim_status flitsim_check_genz_workload(struct loader *loader, const struct node *body,
                                                struct workload_spec *workload);

/* Tells each requester which regions and memories its workloads use. */
enum flitsim_status flitsim_list_genz_targets(struct loader *loader);

#endif
