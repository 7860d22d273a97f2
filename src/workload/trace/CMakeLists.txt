target_sources(flitsim_core PRIVATE
    champsim.c codec.c detect.c format.c gem5.c lackey.c lines.c pin.c ramulator.c scan.c stream.c
    timed.c trace.c)
