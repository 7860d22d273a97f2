target_sources(flitsim_core PRIVATE
    arbmux.c
    control.c
    credits.c
    faults.c
    ide.c
    link.c
    packer.c
    phy.c
    planner.c
    power.c
    protocol_id.c
    receive.c
    retry.c
    send_queue.c
    training.c
    transmit.c
    vlsm.c)
