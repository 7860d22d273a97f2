/* Events that the caller does to a running system. */
#include "api/handles.h"

enum flitsim_status flitsim_sim_fire_event(flitsim_sim *sim, const char *name, flitsim_error **err)
{
    TRY(flitsim_sim_admit(sim, __func__, err));
    if (name == NULL)
        return flitsim_refuse_null(__func__, err);
    TRY(flitsim_system_fire_named(sim->system, name, err));
    return flitsim_sim_settle(sim, err);
}

enum flitsim_status flitsim_sim_add_event(flitsim_sim *sim, const char *name, const char *yaml,
                                          flitsim_error **err)
{
    TRY(flitsim_sim_admit(sim, __func__, err));
    if (name == NULL || yaml == NULL)
        return flitsim_refuse_null(__func__, err);
    TRY(flitsim_run_add_event(sim->run, name, yaml, err));
    return flitsim_sim_settle(sim, err);
}
