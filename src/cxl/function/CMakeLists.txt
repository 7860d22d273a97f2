target_sources(flitsim_core PRIVATE
    access.c
    cdat.c
    compliance.c
    decoding.c
    doe.c
    doorbell.c
    effects.c
    errors.c
    function.c
    identity.c
    injection.c
    injection_requests.c
    interrupts.c
    slot.c
    status.c
    test_registers.c)
