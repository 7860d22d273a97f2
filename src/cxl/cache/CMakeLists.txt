target_sources(flitsim_core PRIVATE
    agent.c
    agent_actions.c
    agent_control.c
    chooser.c
    far_loads.c
    history.c
    monitor.c
    pipe.c
    reorder.c)
