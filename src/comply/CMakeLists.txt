target_sources(flitsim_core PRIVATE
    built_in.c
    catalogue.c
    comply.c
    exercise.c
    exercise_data.c
    dump.c
    dump_trial.c
    dvsecs.c
    error_logs.c
    genz_exerciser.c
    genz_software.c
    ide_tools.c
    inspection.c
    jammer.c
    host_side.c
    junit.c
    link_station.c
    memory_device.c
    power.c
    recorder.c
    referee.c
    station.c
    suite.c
    summary.c
    switch_equipment.c
    switch_software.c
    test_control.c
    trial.c)

file(GLOB tests CONFIGURE_DEPENDS tests/*.c)
target_sources(flitsim_core PRIVATE ${tests})
