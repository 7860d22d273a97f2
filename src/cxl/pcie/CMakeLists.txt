target_sources(flitsim_core PRIVATE
    flow_control.c
    ordering.c
    port.c
    receive.c
    transmit.c)
