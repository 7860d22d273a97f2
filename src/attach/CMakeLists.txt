target_sources(flitsim_core PRIVATE acpi.c aml.c guest.c proxy.c qemu_words.c window.c)
