target_sources(flitsim_core PRIVATE
    binding.c
    commands.c
    messages.c
    power.c
    switch.c
    tlps.c)
