/* A manager's life: when it starts, whether it is to discover the fabric, and its death. */
#include "genz/manager/internal.h"

/* A component that has a CID and is not enabled shows that a discovery is under way. That gets so
 * many times the usual patience. */
#define PATIENCE_FOR_DISCOVERY 10U

void *flitsim_genz_manager_alloc(struct genz_manager *manager, size_t count, size_t size_bytes)
{
    void *block = flitsim_arena_alloc(&manager->sim->arena, count, size_bytes);

    if (block == NULL)
        flitsim_halt_memory(manager->sim);
    return block;
}

/* A fabric manager that waits steps in before the secondary would. */
static uint64_t patience_ps(const struct genz_manager_config *config)
{
    if (config->role == ROLE_SECONDARY)
        return config->patience_ps;
    return config->role == ROLE_FABRIC && config->awaits_primary ? config->patience_ps / 2 : 0;
}

/* Whether it is time to discover the fabric. If that is too early to say, it sets the timer. */
static bool is_out_of_patience(struct genz_manager *manager)
{
    uint64_t now_ps = flitsim_now(manager->sim);

    if (now_ps >= manager->patient_until_ps) {
        if (manager->waited_longer || flitsim_genz_noted(manager->own, CORE_CIDS_VALID) == 0)
            return true;
        manager->waited_longer = true;
        manager->patient_until_ps = now_ps + PATIENCE_FOR_DISCOVERY * manager->config->patience_ps;
    }
    flitsim_timer_set(&manager->sim->clock, &manager->patience, manager->patient_until_ps);
    return false;
}

/* One that was in charge has been dead, and may have missed events. */
static bool must_sweep(struct genz_manager *manager)
{
    struct genz_survey *survey = &manager->survey;

    if (manager->work.failed || survey->role > ROLE_SECONDARY || survey->deposed)
        return false;
    if (survey->nodes != NULL || survey->in_charge)
        return survey->in_charge;
    if (flitsim_genz_noted(manager->own, CORE_C_STATE) < C_UP)
        return is_out_of_patience(manager);
    survey->in_charge = flitsim_genz_is_named_by(manager, manager->own);
    return false;
}

static void after_look(struct genz_manager *manager)
{
    if (must_sweep(manager))
        flitsim_genz_sweep(manager, NULL, true);
    else
        flitsim_genz_next_job(manager);
}

static const struct step look[] = {
    { flitsim_genz_read_core, ON_OWN },
    { flitsim_genz_identify, ON_OWN },
    { flitsim_genz_heed_successor, ON_OWN },
    { 0 },
};

void flitsim_genz_next_job(struct genz_manager *manager)
{
    manager->busy = true;
    if (manager->owes_look) {
        manager->owes_look = false;
        flitsim_genz_run_steps(manager, look, NULL, after_look);
    } else {
        manager->busy = flitsim_genz_take_up_event(manager);
    }
}

static void wake(struct timer *timer)
{
    struct genz_manager *manager = CONTAINER_OF(timer, struct genz_manager, patience);

    manager->owes_look = true;
    if (!manager->busy)
        flitsim_genz_next_job(manager);
}

void flitsim_genz_manager_set_dead(struct genz_manager *manager, bool dead)
{
    if (manager->survey.dead == dead)
        return;
    manager->survey.dead = dead;
    if (!dead) {
        wake(&manager->patience);
        return;
    }
    flitsim_timer_cancel(&manager->sim->clock, &manager->patience);
    flitsim_genz_drop_work(manager);
    flitsim_genz_clear_desk(manager);
    manager->busy = false;
}

struct genz_manager *flitsim_genz_manager_new(struct genz_component *component,
                                              const struct genz_manager_config *config,
                                              const struct genz_plan *plan)
{
    struct sim *sim = component->sim;
    struct genz_manager *manager = ARENA_NEW(&sim->arena, struct genz_manager);

    if (manager == NULL)
        return NULL;
    manager->component = component;
    manager->sim = sim;
    manager->config = config;
    manager->plan = plan;
    manager->survey.name = component->name;
    manager->survey.role = config->role;
    manager->patient_until_ps = flitsim_now(sim) + patience_ps(config);
    manager->patience = flitsim_timer(wake);

    manager->by_serial = ARENA_ARRAY(&sim->arena, struct node *, plan->count + 1);
    manager->subnets = ARENA_ARRAY(&sim->arena, struct subnet *, SUBNETS);
    manager->own = flitsim_genz_node_new(manager);
    if (manager->by_serial == NULL || manager->subnets == NULL || manager->own == NULL)
        return NULL;
    component->awaits_enable = &manager->patience;
    flitsim_genz_work_init(manager);
    flitsim_genz_desk_init(manager);
    wake(&manager->patience);
    return manager;
}

const struct genz_survey *flitsim_genz_manager_survey(const struct genz_manager *manager)
{
    return &manager->survey;
}
