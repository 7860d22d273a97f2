target_sources(flitsim_core PRIVATE
    dma.c
    dtlb.c
    mctp.c
    power.c
    requests.c
    target.c
    transactor.c)
