target_sources(flitsim_core PRIVATE
    agent.c
    agent_actions.c
    chooser.c
    history.c
    monitor.c
    pipe.c
    reorder.c)
