target_sources(flitsim_core PRIVATE
    requests.c
    transactor.c)
