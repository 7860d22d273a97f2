target_sources(flitsim_core PRIVATE crc16.c message.c slot.c unpacker.c)
