target_sources(flitsim_core PRIVATE
    line.c
    line_describe.c
    line_model.c
    line_murphi.c
    line_murphi_rules.c
    line_murphi_table.c
    line_murphi_text.c
    line_packing.c
    line_step.c)
