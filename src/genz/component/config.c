#include "genz/component/config.h"

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_PRIMARY] = "primary", [ROLE_FABRIC] = "fabric",         [ROLE_SECONDARY] = "secondary",
    [ROLE_ERROR] = "error",     [ROLE_MECHANICAL] = "mechanical",
};

const char *flitsim_genz_role_name(enum genz_manager_role role)
{
    return (unsigned)role < ROLE_COUNT ? role_names[role] : NULL;
}

struct uuid flitsim_genz_role_uuid(enum genz_manager_role role)
{
    const char *name = flitsim_genz_role_name(role);

    return name != NULL ? flitsim_uuid_named("manager", name) : (struct uuid){ 0 };
}

struct uuid flitsim_genz_targets_uuid(void)
{
    return flitsim_uuid_named("structure", "targets");
}
