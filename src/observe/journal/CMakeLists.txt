target_sources(flitsim_core PRIVATE
    exchanges.c
    journal.c
    story.c
    wording.c)
