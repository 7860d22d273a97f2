target_sources(flitsim_core PRIVATE
    arena.c
    codec.c
    codec_walk.c
    error.c
    hex.c
    histogram.c
    map.c
    pages.c
    portable_math.c
    random.c
    resources.c
    sequence.c
    suggest.c
    text.c
    units.c
    uuid.c
    whole_file.c)
